"""The tail section of a derivation."""

from ...numerics.sparsity.tail_findings import TailFinding, tail_findings
from ...theory.priors.parse import as_prior
from ...theory.priors.prior import Prior
from ...theory.sparsity.theorems import MEANINGS, NOTICE
from ..render.records import aligned


class TailReport(dict[str, TailFinding]):
    """The findings in display order; `report["horseshoe_type"]` picks one by its key."""

    def record(self) -> dict[str, str]:
        """The answers as flat fields, and one more that sorts them by their marks."""
        named = {key.removeprefix("tail_"): finding for key, finding in self.items()}
        keys = {mark: [k for k, f in named.items() if f.mark == mark] for mark in MEANINGS}
        groups = "; ".join(f"{mark}: {', '.join(names)}" for mark, names in keys.items() if names)
        answers = {f"tail_{key}": finding.answer for key, finding in named.items()}
        return answers | {"tail_provenance": f"reconstructed, not quoted; {groups}"}

    def __repr__(self) -> str:
        reasons = {key: f" ({f.reason})" if f.reason else "" for key, f in self.items()}
        lines = [(f.label, f"{f.answer} [{f.mark}]{reasons[key]}") for key, f in self.items()]
        return "\n".join([*aligned(lines), NOTICE])


def describe_tail(prior: Prior | str) -> TailReport | None:
    """The second paper's view of the prior; None if it has no density in lambda.

    >>> report = describe_tail("gdp(eta=1)")
    >>> report["horseshoe_type"].answer, report["theorem_3_1"].answer
    ('if alpha == 1', 'if 1 <= alpha and alpha < 2')
    >>> describe_tail("horseshoe_plus")["assumption_2_1"].value
    False
    """
    findings = tail_findings(as_prior(prior))
    return TailReport(findings) if findings else None
