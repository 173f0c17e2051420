"""Findings for a terminal: what needs attention first, then a count of the rest."""

from collections import Counter
from collections.abc import Sequence

from ...numerics.claims.finding import VERDICTS, Finding
from .records import Format, printable, render, with_labels
from .review import is_notable

_LONGEST_LIST = 12
_MOST_NAMES = 8


def render_findings(findings: Sequence[Finding], format: Format) -> str:
    """A short run shows every claim; in a long one, those that simply hold are only counted."""
    if format is not Format.text:
        return render(
            [with_labels(f.record(), ("id", "title", "remark")) for f in findings], format
        )
    ordered = sorted(findings, key=lambda f: (not is_notable(f), VERDICTS.index(f.verdict)))
    shown = [f for f in ordered if is_notable(f) or len(findings) <= _LONGEST_LIST]
    blocks = [_block(finding) for finding in shown]
    if len(findings) > 1:
        counts = Counter(finding.verdict for finding in findings)
        tally = ", ".join(f"{counts[v]} {v}" for v in VERDICTS if counts[v])
        rest = len(findings) - len(shown)
        hidden = f" The {rest} not shown need no attention." if rest and shown else ""
        blocks.append(f"{len(findings)} claims: {tally}.{hidden}")
    return "\n\n".join(blocks) + "\n"


def _block(finding: Finding) -> str:
    claim = finding.claim
    verdict = finding.status + (f" ({finding.evidence})" if finding.evidence else "")
    if claim.source:
        head = f"{claim.id}: {verdict}" + (f": {claim.title}" if claim.title else "")
        given = "; ".join((*claim.shared, *claim.given))
        rows = [("claim", "" if finding.step else claim.text), ("given", given)]
    else:
        head, rows = f"{verdict}: {claim.text}", []
    if finding.verdict in ("refuted", "undecided"):
        rows += [("where", definition) for definition in finding.definitions[:_MOST_NAMES]]
    rows += [*finding.details(), (claim.remark_kind or "remark", claim.remark)]
    rows.append(("provenance", claim.origin))
    lines = [head, *(f"  {label}: {text}" for label, text in rows if text)]
    return "\n".join(map(printable, lines))
