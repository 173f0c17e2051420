"""What a certificate for a region says. All of it is read from the certificate."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

import sympy as sy

from ...theory.errors import PrecisionError
from ...theory.formulas.conditions import AllOf, AnyOf, Condition, Relation
from ...theory.formulas.printing import formula_text
from ...theory.formulas.signs import constant_truth
from ...theory.formulas.symbols import P
from ...theory.minimax.existence import admissibility
from ...theory.precision import exclusive
from ...theory.priors.parse import parse_prior
from ..enclosures.solver import solve
from ..engines.ball.moments import proving
from .decision import ONE_SCALE, Verdict, Witness, admissibility_text
from .verifier.document import Document, Rejected, exact_fraction
from .verifier.families import require_regular
from .verifier.question import Question, Span, edges, follows, read_condition
from .verifier.regions import AIMS, COUNTEREXAMPLE, EMPTY, OPEN

_MOST_LISTED = 5  # Dimensions in a row, or boxes that are left.
_MOST_SIFTED, _FARTHEST = 10_000, 10**12


class Part(NamedTuple):
    """A box, and what is proven of the region's priors in it.

    A `counterexample` fails at the point `at`; a verdict such as `not-minimax` holds throughout.
    """

    box: dict[str, Span]
    verdict: str
    route: str
    at: dict[str, sy.Expr]
    witness: Witness | None

    @classmethod
    def of(cls, part: Document) -> "Part":
        box = {name: _span(name, ends) for name, ends in part["box"].items()}
        at = {name: sy.Rational(value) for name, value in part.get("at", {}).items()}
        proof, witness = part.get("proof", part), None
        if proof["route"] == "witness":
            witness = Witness(*(Fraction(proof[key]) for key in ("norm", "excess_at_least")))
        return cls(box, part["verdict"], proof["route"], at, witness)

    @property
    def where(self) -> str:
        return ", ".join(filter(None, (span_text(*pair) for pair in self.box.items())))


class Run(NamedTuple):
    """Consecutive dimensions with one verdict. With free parameters, one point can refute."""

    first: sy.Expr
    last: sy.Expr
    verdict: str
    parts: tuple[Part, ...]

    @property
    def where(self) -> str:
        if 0 < self.last - self.first < _MOST_LISTED:
            return f"p = {', '.join(map(str, range(self.first, self.last + 1)))}"
        return span_text("p", (self.first, self.last))

    @property
    def routes(self) -> list[str]:
        return [*dict.fromkeys(part.route for part in self.parts)]


def _span(name: str, ends: list[str]) -> Span:
    lo, hi = (exact_fraction(end, name, may_be_infinite=True) for end in ends)
    return lo, hi


def span_text(name: str, span: Span) -> str:
    lo, hi = map(formula_text, span)
    if lo == hi:
        return f"{name} = {lo}"
    if not span[0].is_finite:
        return f"{name} <= {hi}" if span[1].is_finite else ""
    return f"{lo} <= {name} <= {hi}" if span[1].is_finite else f"{name} >= {lo}"


@dataclass(frozen=True, repr=False)
class Theorem:
    """What `certify` found for several dimensions, or for a region of parameters.

    The `verdict` is "minimax" only if every prior in the region is, and "not-minimax" if some prior
    is not. `dimensions` says which. `reason` says why any part was left undecided.
    """

    certificate: Document = field(hash=False)
    reason: str = ""

    @property
    def prior(self) -> str:
        return str(self.certificate["prior"])

    @property
    def given(self) -> tuple[str, ...]:
        return tuple(self.certificate["given"])

    @property
    def verdict(self) -> Verdict:
        verdict: Verdict = self.certificate["verdict"]
        return verdict

    @cached_property
    def question(self) -> Question:
        return Question(parse_prior(self.prior), tuple(map(read_condition, self.given)))

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        return tuple(
            Part.of(part) for part in self.certificate["parts"] if part["verdict"] != EMPTY
        )

    @cached_property
    def assuming(self) -> tuple[Condition, ...]:
        """What the existence of the estimator adds to the conditions that were given."""
        return tuple(need.mapped(_tidy) for need in self.question.unstated())

    @cached_property
    def admissible(self) -> bool | Condition | None:
        """Throughout the region, or exactly where a condition holds; None if that is not known."""
        question, criterion = self.question, admissibility(self.question.prior)
        if criterion is None or not follows(AllOf(*criterion.presumed), question, {}):
            return None
        runs = self.dimensions
        box = {P: (runs[0].first, runs[-1].last)} if runs else {}
        try:
            with exclusive(), proving(96):
                require_regular(question, box)
        except (Rejected, PrecisionError):
            return None
        for answer, condition in (
            (True, criterion.condition),
            (False, criterion.condition.negated()),
        ):
            if follows(condition, question, box):
                return answer
        beyond_two: Condition = criterion.condition.args[-1]
        return (beyond_two if runs and runs[0].first > 2 else criterion.condition).mapped(_tidy)

    @cached_property
    def dimensions(self) -> tuple[Run, ...]:
        """The verdict by dimension, from the least."""
        runs: list[Run] = []
        for run in self._stretches():
            if runs and runs[-1].verdict == run.verdict and runs[-1].last + 1 == run.first:
                before = runs.pop()
                new = (part for part in run.parts if part not in before.parts)
                run = before._replace(last=run.last, parts=(*before.parts, *new))
            runs.append(run)
        return tuple(runs)

    @cached_property
    def _on_p(self) -> Condition:
        return AllOf(*(c for c in self.question.region.conditions if c.free_symbols == {P}))

    def _stretches(self) -> Iterator[Run]:
        holds, fails, _ = AIMS[self.certificate["claim"]]
        starts = {end for part in self.parts for end in (part.box["p"][0], part.box["p"][1] + 1)}
        for first, stop in pairwise(sorted(starts)):
            parts = tuple(
                part for part in self.parts if part.box["p"][0] <= first <= part.box["p"][1]
            )
            verdicts = {part.verdict for part in parts}
            is_refuted = any(self._refutes(part, first, stop) for part in parts)
            verdict = fails if is_refuted else holds if verdicts == {holds} else OPEN
            for span in _allowed(self._on_p, first, stop - 1) if parts else ():
                yield from (Run(*ends, verdict, parts) for ends in self._inhabited(*span))

    def _inhabited(self, first: sy.Expr, last: sy.Expr) -> Iterator[Span]:
        """Without the dimensions at either end in which the region is shown to have no point."""

        def is_empty(lo: sy.Expr, hi: sy.Expr) -> bool:
            return follows(AnyOf(), self.question, {P: (sy.S(lo), sy.S(hi))})

        if is_empty(first, last):
            return
        ps = range(first, min(last, first + _FARTHEST) + 1)
        if is_empty(first, first):
            first += bisect_left(ps, True, key=lambda p: not is_empty(ps[0], p))
        if is_empty(ps[-1], last):
            last = sy.Integer(ps[0] - 1 + bisect_left(ps, True, key=lambda p: is_empty(p, last)))
        yield first, last

    @cached_property
    def _fails_throughout(self) -> bool:
        """Whether one proof refutes every prior, and each dimension has the same priors."""
        names = (condition.free_symbols for condition in self.question.region.conditions)
        is_product = all(own == {P} or P not in own for own in names)
        return is_product and [(p.route, bool(p.at)) for p in self.parts] == [("bounded", True)]

    def _refutes(self, part: Part, first: sy.Expr, stop: sy.Expr) -> bool:
        """Whether it shows a prior that fails in each of these dimensions."""
        fails = AIMS[self.certificate["claim"]].fails
        if part.verdict == fails and (len(part.box) == 1 or self._fails_throughout):
            return True
        return part.verdict in (fails, COUNTEREXAMPLE) and part.at.get("p") == first == stop - 1

    @property
    def counterexamples(self) -> list[Part]:
        holds = AIMS[self.certificate["claim"]].holds
        return [part for part in self.parts if part.at and part.verdict != holds]

    @property
    def left(self) -> list[Part]:
        """The boxes that are undecided."""
        return [part for part in self.parts if part.verdict == OPEN]

    def __bool__(self) -> bool:
        """So that `assert certify(...)` passes only on a proof for the whole region."""
        return bool(self.verdict == AIMS[self.certificate["claim"]].holds)

    def words(self, run: Run) -> str:
        is_family = len(self.question.names) > 1 and run.verdict == "not-minimax"
        is_family &= not self._fails_throughout
        return "not always minimax" if is_family else run.verdict.replace("-", " ")

    @property
    def summary(self) -> str:
        def clause(verdict: str, runs: list[Run]) -> str:
            places = (f"every {run.where}" if run.last == sy.oo else run.where for run in runs)
            return f"{verdict} for {' and '.join(places)}"

        text = "; ".join(clause(key, [*runs]) for key, runs in groupby(self.dimensions, self.words))
        long = (run for run in self.dimensions if run.last - run.first > _MOST_SIFTED)
        is_whole = all(_allows_all(self._on_p, run.first, run.last) for run in long)
        return text if is_whole else f"{text}, as far as the conditions allow"

    def explanation(self, run: Run) -> str:
        if run.verdict == OPEN:
            left = [
                part.where
                for part in run.parts
                if part.verdict != AIMS[self.certificate["claim"]].holds
            ]
            more = f"; and {len(left) - _MOST_LISTED} more" if len(left) > _MOST_LISTED else ""
            reason = self.reason or "no proof was found"
            return f"{reason}. Left: {'; '.join(left[:_MOST_LISTED])}{more}"
        if run.verdict != AIMS[self.certificate["claim"]].holds:
            points = [] if self._fails_throughout else self.counterexamples
            failing = [part for part in run.parts if part in points]
            return "; ".join(map(_failure_text, failing)) or f"by {run.routes[0]}"
        count = f"{len(run.parts)} boxes, by " if len(run.parts) > 1 else "by "
        return count + ", ".join(run.routes)

    def records(self) -> list[dict[str, object]]:
        """A row for each run of dimensions."""
        admissible = self.admissible
        return [
            {
                "prior": self.prior,
                "given": "; ".join(self.given),
                "assuming": "; ".join(map(str, self.assuming)) or None,
                "p_from": int(run.first),
                "p_to": None if run.last == sy.oo else int(run.last),
                "verdict": run.verdict,
                "admissible": str(admissible) if isinstance(admissible, Condition) else admissible,
                "explanation": self.explanation(run),
            }
            for run in self.dimensions
        ]

    def __repr__(self) -> str:
        lines = [f"{self.prior}: {self.summary}", f"  given: {', '.join(self.given)}"]
        if self.assuming:
            lines.append(f"  assuming: {AllOf(*self.assuming)}")
        for run in self.dimensions:
            for index, text in enumerate(self.explanation(run).split("; at ")):
                lines.append(f"    at {text}" if index else f"  {run.where}: {text}")
        return "\n".join([*lines, ONE_SCALE, admissibility_text(self.admissible)])


def _tidy(relation: Relation) -> Relation:
    """With the number on the right, and no leading minus sign."""
    number, rest = (relation.left - relation.right).as_coeff_Add()
    if rest.could_extract_minus_sign():
        return Relation(relation.op.translate(str.maketrans("<>", "><")), -rest, number)
    return Relation(relation.op, rest, -number)


def _failure_text(part: Part) -> str:
    point = ", ".join(f"{name} = {formula_text(value)}" for name, value in part.at.items())
    return f"at {point}, {part.witness or f'it fails (route: {part.route})'}"


def _allows_all(own: Condition, first: sy.Expr, last: sy.Expr) -> bool:
    return solve([own.negated(), *edges({P: (first, last)})], frozenset({P})) == "none"


def _allowed(own: Condition, first: sy.Expr, last: sy.Expr) -> Iterator[Span]:
    """The runs of dimensions that the conditions on p alone do not rule out."""

    def is_allowed(p: int) -> bool:
        return constant_truth(own.at({P: sy.Integer(p)})) is not False

    if last - first > _MOST_SIFTED or _allows_all(own, first, last):
        yield first, last
        return
    for allowed, group in groupby(range(first, last + 1), is_allowed):
        if allowed:
            run = [*group]
            yield sy.Integer(run[0]), sy.Integer(run[-1])
