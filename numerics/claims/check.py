"""Check statements and claim files, from Python or pytest."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ...theory.claims.claim import Claim
from ...theory.claims.files import read_claims, select, time_limit, with_setting
from ...theory.claims.plain import in_plain
from ...theory.errors import InputError
from ...theory.precision import exclusive
from ...theory.priors.prior import Prior
from ...theory.work import backstop
from ..workers.pool import Failure, process_pool, processors, run_in_order
from .decide import SECONDS, decide, require_readable
from .finding import Finding
from .unconfirmed import softened

Texts = str | Iterable[str]

# A worker stops itself at the time limit. It is killed this much later, if a library hangs.
_GRACE = 3.0
_SECONDS_TO_PARSE = 3.0


class Findings(list[Finding]):
    """A list that is true only if no claim failed, so that it can stand in an `assert`."""

    def __bool__(self) -> bool:
        return all(finding or finding.verdict == "not-checkable" for finding in self)


def check(
    statement: Texts,
    given: Texts = (),
    integer: Texts = (),
    prior: Prior | str | Iterable[Prior | str] | None = None,
    let: Mapping[str, object] | None = None,
    seconds: float | None = None,
    proved: bool = False,
    as_: str = "",
    uniform: Texts = (),
    function: Texts = (),
    by: Texts = (),
) -> Finding:
    """Decide a statement, or a list of steps, for all real values that meet the hypotheses.

    The finding is true if the statement is proved or, unless `proved` is set, supported. With
    `as_`, such as "n -> oo", the statement is to hold in the end, at once for all `uniform` names.
    It is claimed for each `function` that meets the hypotheses, and `by` gives hints for its proof.
    Any formula may be LaTeX, between $ signs.

    >>> check("log(1 + x) <= x", given="x > -1").verdict
    'proved'
    >>> check("2^n > n^2", given="n >= 1", integer="n")
    refuted (exact): 2^n > n^2
      witness: n = 2: left = 4, right = 4
    """
    claim = claim_of(statement, given, integer, prior, let, as_, uniform, function, by)
    (finding,) = check_claims([claim], seconds, proved=proved)
    return finding


def check_file(
    path: Path | str,
    only: Texts = (),
    seconds: float | None = None,
    jobs: int | None = None,
    proved: bool = False,
) -> Findings:
    """Decide each claim of a TOML file, or those whose ids are in `only`."""
    claims = select(read_claims(path), map(str, listed(only)))
    return Findings(check_claims(claims, seconds, jobs, proved=proved))


def assert_holds(
    statement: Texts,
    given: Texts = (),
    integer: Texts = (),
    prior: Prior | str | Iterable[Prior | str] | None = None,
    let: Mapping[str, object] | None = None,
    seconds: float | None = None,
    proved: bool = False,
    as_: str = "",
    uniform: Texts = (),
    function: Texts = (),
    by: Texts = (),
) -> Finding:
    """For a test: fail, with the witness, unless the statement is supported (or `proved`).

    >>> assert_holds("x + 1/x >= 2", given="x > 0", proved=True).evidence
    'exact'
    """
    __tracebackhide__ = True
    finding = check(
        statement, given, integer, prior, let, seconds, proved, as_, uniform, function, by
    )
    if not finding:
        raise AssertionError(repr(finding))
    return finding


def claim_of(
    statement: Texts,
    given: Texts = (),
    integer: Texts = (),
    prior: Prior | str | Iterable[Prior | str] | None = None,
    let: Mapping[str, object] | None = None,
    as_: str = "",
    uniform: Texts = (),
    function: Texts = (),
    by: Texts = (),
    at: Iterable[str] = (),
) -> Claim:
    """`at` has names that will be given values."""
    if not isinstance(statement, str | Iterable):
        raise InputError(f"a statement is text, such as 'x >= 0'; got {type(statement).__name__}")
    table = {
        "states" if isinstance(statement, str) else "steps": listed(statement),
        "given": listed(given),
        "integer": listed(integer),
        "prior": listed(prior or ()),
        "let": let or {},
        "as": as_,
        "uniform": listed(uniform),
        "function": listed(function),
        "by": listed(by),
    }
    claim = in_plain(with_setting(Claim(at=tuple((name, "") for name in at)), table))
    if claim.uses:
        raise InputError("only the claims of a file can cite each other")
    return replace(claim, at=())


def check_claims(
    claims: Sequence[Claim],
    seconds: float | None = None,
    jobs: int | None = None,
    unneeded: bool = True,
    proved: bool = False,
) -> Iterator[Finding]:
    """Each claim's finding, in order. All are parsed before any is decided."""
    seconds = None if seconds is None else time_limit(seconds)
    claims = [replace(claim, proved=claim.proved or proved) for claim in claims]
    everything = [c for claim in claims for c in (claim, claim.correction) if c is not None]
    with exclusive():
        for claim in everything:
            if not claim.not_checkable:
                with backstop(_SECONDS_TO_PARSE):  # What is slower is left to the worker's limit.
                    require_readable(claim)
    longest = seconds or max((claim.seconds or SECONDS for claim in everything), default=SECONDS)
    longest *= 1 + max((len(claim.lemmas) for claim in everything), default=0)
    cited = {lemma.id for claim in everything for _, lemma in claim.lemmas}

    def in_order() -> Iterator[Finding]:
        with process_pool(min(jobs or processors(), len(everything)), longest + _GRACE) as pool:
            task = partial(decide, seconds=seconds, unneeded=unneeded)
            outcomes = run_in_order(
                pool, task, everything, lambda c: bool(c.lemmas) or c.id in cited
            )
            findings = (
                _failed(claim, o) if isinstance(o, Failure) else o
                for claim, o in zip(everything, outcomes, strict=True)
            )
            for claim in claims:
                finding = next(findings)
                yield replace(finding, correction=next(findings)) if claim.correction else finding

    return in_order()


def _failed(claim: Claim, failure: Failure) -> Finding:
    finding = Finding(claim, "undecided", reason=failure.reason)
    return finding if claim.confirmed else softened(finding, lambda _: None)


def listed(value: object) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
