"""What `certify` found, as a theorem and its proof in LaTeX. Only what is proven is stated."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2
import sympy as sy
from sympy.printing.precedence import PRECEDENCE

from ... import __version__
from ...numerics.certificates.decision import Decision
from ...numerics.certificates.theorem import Part, Run, Theorem
from ...numerics.certificates.verifier.document import Document
from ...numerics.certificates.verifier.question import Span
from ...numerics.certificates.verifier.regions import EMPTY, OPEN
from ...theory.errors import InputError
from ...theory.formulas.conditions import AllOf, Condition, Relation
from ...theory.formulas.functions import substitute
from ...theory.formulas.symbols import KAPPA, KAPPA_BAR, P, named
from ...theory.priors.parse import parse_prior
from ...theory.priors.prior import Prior
from ...theory.priors.split import split
from .latex_math import MathPrinter, number_latex
from .records import latex_text, printable

# The template's own letters, beside a and b.
_NOTATION = frozenset([*"EGHILMNQRYfghkmrswxy", "beta", "phi", "pi", "sigma", "epsilon"])
_MOST_LISTED = 5


@dataclass(frozen=True)
class _Step:
    """A box and its proof: the box's own, or the certificate of one prior in it."""

    part: Part
    proof: Document

    @property
    def is_for_one_prior(self) -> bool:
        return "version" in self.proof


@dataclass(frozen=True)
class _Result:
    """All that the page shows, alike for one prior and for a region."""

    prior: Prior
    hypotheses: Sequence[Condition]
    arguments: Sequence[str]
    reason: str
    runs: Sequence[Run] = ()
    steps: Sequence[_Step] = ()
    assuming: Sequence[Condition] = ()
    admissible: bool | Condition | None = None


def latex(result: Decision | Theorem) -> str:
    """A result of `certify` as a LaTeX document: a theorem, and a short proof, to paste.

    It needs only amsmath and amsthm. What is undecided is said after the proof, and a result of
    which nothing is proven has no theorem.

    >>> from shrinkproof import certify
    >>> "is minimax for $p = 7$" in latex(certify("half_cauchy", 7))
    True
    """
    if not isinstance(result, Decision | Theorem):
        raise InputError(f"latex needs a result of certify; got {type(result).__name__}")
    found = _of_decision(result) if isinstance(result, Decision) else _of_theorem(result)
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<",
        variable_end_string=">>",
        comment_start_string="<#",
        comment_end_string="#>",
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    page = _Page(found)
    environment.filters.update(
        text=latex_text, number=number_latex, listed=_listed, point=page.point
    )
    environment.filters["negated"] = lambda fraction: -sy.Rational(fraction)
    command = printable(shlex.join(["shrinkproof", "certify", *found.arguments]))
    template = environment.get_template("theorem.tex")
    return template.render(page=page, result=found, command=command, version=__version__)


def _of_decision(decision: Decision) -> _Result:
    p, arguments = sy.Integer(decision.p), [decision.prior, "-p", str(decision.p)]
    part = Part({"p": (p, p)}, decision.verdict, decision.route or OPEN, {"p": p}, decision.witness)
    return _Result(
        prior=parse_prior(decision.prior),
        hypotheses=[Relation("==", P, p)],
        arguments=arguments,
        reason=decision.explanation.removesuffix("."),
        runs=[Run(p, p, decision.verdict, (part,))],
        steps=[_Step(part, decision.certificate)] if decision.certificate else [],
        admissible=decision.admissible,
    )


def _of_theorem(theorem: Theorem) -> _Result:
    if theorem.certificate["claim"] != "minimax":
        raise InputError("only a result on minimaxity can be written as LaTeX")
    saved = (part for part in theorem.certificate["parts"] if part["verdict"] != EMPTY)
    steps = [_Step(p, s.get("proof", s)) for p, s in zip(theorem.parts, saved, strict=True)]
    # A proof for a box speaks of the prior with the powers of kappa and 1 - kappa out of h.
    is_reshaped = any(step.part.route != OPEN and not step.is_for_one_prior for step in steps)
    return _Result(
        prior=theorem.question.shape
        if is_reshaped and theorem.question.prior.is_whole
        else theorem.question.prior,
        hypotheses=theorem.question.conditions,
        arguments=[theorem.prior, *(f"--given={text}" for text in theorem.given)],
        reason=f"No proof was found either way{theorem.reason and ': '}{theorem.reason}",
        runs=theorem.dimensions,
        steps=steps,
        assuming=theorem.assuming,
        admissible=theorem.admissible,
    )


def _listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def _hull(parts: Sequence[Part]) -> dict[str, Span]:
    return {
        name: (min(part.box[name][0] for part in parts), max(part.box[name][1] for part in parts))
        for name in parts[0].box
    }


def _left(run: Run) -> list[dict[str, Span]]:
    """Boxes that hold all that is not proven minimax in these dimensions."""
    parts = [part for part in run.parts if part.verdict != "minimax"]
    boxes = [part.box for part in parts] if len(parts) <= _MOST_LISTED else [_hull(parts)]
    return [{name: span for name, span in box.items() if name != "p"} for box in boxes]


def _is_partly_proven(run: Run) -> bool:
    def is_within(part: Part, box: dict[str, Span]) -> bool:
        return all(lo <= part.box[x][0] and part.box[x][1] <= hi for x, (lo, hi) in box.items())

    proven = (part for part in run.parts if part.verdict == "minimax")
    return any(not any(is_within(part, box) for box in _left(run)) for part in proven)


class _Page:
    """The phrases that the template puts together."""

    def __init__(self, result: _Result) -> None:
        self._result, prior = result, result.prior
        moved = {name for name in "ab" if getattr(prior.shape, name) != named(name)}
        self.math = MathPrinter(_NOTATION | moved)
        self.is_family = len(result.runs[0].parts[0].box) > 1
        self.open_runs = [run for run in result.runs if run.verdict == OPEN]
        self._proven_runs = [
            run
            for run in result.runs
            if run.verdict == "minimax" or (run.verdict == OPEN and _is_partly_proven(run))
        ]
        stated = [part for run in self._proven_runs for part in run.parts]
        self.holding = [s for s in result.steps if s.part.verdict == "minimax" and s.part in stated]
        self.failing = [
            step
            for step in result.steps
            if step.part.verdict not in ("minimax", OPEN) and (step.part.at or not self.is_family)
        ]
        self.has_sandwich = any("upper" in s.proof for s in (*self.holding, *self.failing))

    def by(self, route: str) -> list[_Step]:
        return [step for step in (*self.holding, *self.failing) if step.part.route == route]

    @property
    def density(self) -> str:
        prior, formula = self._result.prior, self.math.formula
        if prior.support:
            lo, gap, hi_bar, _ = prior.support
            z = {KAPPA: (KAPPA - lo) / gap, KAPPA_BAR: (1 - hi_bar - KAPPA) / gap}
            whole = sy.factor(substitute(split(prior.inside().density), z))
            return formula(whole.as_independent(KAPPA, as_Add=False)[1])
        powers = ((r"\kappa", prior.a - 1), (r"(1 - \kappa)", prior.b - 1))
        factors = [base if e == 1 else f"{base}^{{{formula(e)}}}" for base, e in powers if e != 0]
        if prior.h != 1:
            factors.append(self.math.parenthesize(prior.h, PRECEDENCE["Mul"], strict=True))
        return r" \, ".join(factors) or "1"

    @property
    def span(self) -> str:
        lo, _, hi_bar, _ = self._result.prior.support or (sy.S.Zero,) * 4
        return rf"{self.math.formula(lo)} < \kappa < {self.math.formula(1 - hi_bar)}"

    @property
    def shape(self) -> list[str]:
        """What a, b and h stand for, unless they are the parameters themselves."""
        prior = self._result.prior
        values = ((name, getattr(prior, name)) for name in "ab")
        exponents = [f"${x} = {self.math.formula(v)}$" for x, v in values if v != named(x)]
        return [*exponents, rf"$h(\kappa) = {self.math.formula(prior.h)}$"]

    def conditions(self, conditions: Sequence[Condition]) -> str:
        if len(conditions) == 1:
            return self.math.condition(conditions[0])
        return _listed(map(self.math.clause, conditions))

    @property
    def conclusions(self) -> list[str]:
        found = []
        for run in self._result.runs:
            if run.verdict == "minimax":
                found.append(f"is minimax for {self.dimensions(run)}")
            elif run in self._proven_runs:
                found.append(
                    f"is minimax for {self.dimensions(run)}, except perhaps{self.left(run)}"
                )
            elif run.verdict != OPEN and not self.is_family:
                found.append(f"is not minimax for {self.dimensions(run)}")
        if self.is_family and self.failing:
            found.append(f"is not minimax at {_listed(map(self.point, self.failing))}")
        return found

    def dimensions(self, run: Run) -> str:
        if 0 < run.last - run.first < _MOST_LISTED:
            return f"$p = {', '.join(map(str, range(run.first, run.last + 1)))}$"
        where = self._box({"p": (run.first, run.last)})
        if run.last != sy.oo:
            return where
        return f"every {where}" if run.verdict == "minimax" else f"any {where}"

    def left(self, run: Run) -> str:
        boxes = [self._box(box) for box in _left(run)]
        return f" where {', or where '.join(boxes)}" if all(boxes) else ""

    def point(self, step: _Step) -> str:
        if not self.is_family:
            return self._box(step.part.box)
        names = (self.math.formula(named(name)) for name in step.part.at)
        values = map(self.math.formula, step.part.at.values())
        return f"$({', '.join(names)}) = ({', '.join(values)})$"

    def cover(self, steps: Sequence[_Step]) -> str:
        """Where these steps apply."""
        spans: list[Span] = []
        for lo, hi in sorted({step.part.box["p"] for step in steps}):
            if spans and lo <= spans[-1][1] + 1:
                start, end = spans.pop()
                lo, hi = start, max(end, hi)
            spans.append((lo, hi))
        where = _listed(self._box({"p": span}) for span in spans)
        if not self.is_family:
            return f"for {where}"
        return f"on {len(steps)} {'boxes' if steps[1:] else 'box'} with {where}"

    def _box(self, box: dict[str, Span]) -> str:
        def edges(x: sy.Expr, lo: sy.Expr, hi: sy.Expr) -> Iterator[Condition]:
            if lo == hi:
                yield Relation("==", x, lo)
            elif lo.is_finite and hi.is_finite:
                yield AllOf(Relation("<=", lo, x), Relation("<=", x, hi))
            elif lo.is_finite or hi.is_finite:
                yield Relation(">=", x, lo) if lo.is_finite else Relation("<=", x, hi)

        found = (edge for name, span in box.items() for edge in edges(named(name), *span))
        return " and ".join(map(self.math.condition, found))
