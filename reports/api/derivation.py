"""`derive`: a prior's conditions for minimaxity, in words and as flat records."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

import sympy as sy
from sympy.logic.boolalg import Boolean

from ...numerics.arithmetic.value import Value
from ...numerics.conditions import columns
from ...numerics.conditions import derive as conditions
from ...numerics.conditions.bounded import describe
from ...numerics.conditions.derive import Case, Conclusions
from ...numerics.conditions.profile import pieces_of
from ...numerics.conditions.readings import answer, cell, decimal, reading, text, truth
from ...numerics.conditions.square_root import SquareRoot
from ...theory.formulas.symbols import KAPPA
from ...theory.minimax import choices
from ...theory.minimax.assumptions import overshoot
from ...theory.minimax.existence import BROWN
from ...theory.minimax.factors import tidy, vanishes
from ...theory.minimax.profile import Bounds, Piece, limit_at
from ...theory.minimax.signs import Facts, sign_of_infinite
from ...theory.minimax.theorems import Condition
from ...theory.precision import exclusive
from ...theory.priors.parse import as_prior
from ...theory.priors.prior import Prior
from . import bounded

if TYPE_CHECKING:
    from .tail_report import TailReport

Line = tuple[str, str]

_MOST_PIECES = 12
_TAIL = "Tail, for sparse signals (the horseshoe paper's theorems; here p is the sparsity)"
_CAUTION = (
    "These conditions are sufficient only. Where they fail, the estimator may still be minimax; "
    "`certify` decides."
)


class Derivation(Conclusions):
    """What `derive` found. `print` shows all of it, and `records()` gives one record a case."""

    @cached_property
    def tail(self) -> "TailReport | None":
        from .tail_report import describe_tail

        return describe_tail(self.prior)

    @exclusive()
    def records(self) -> list[dict[str, object]]:
        given, prior = self.assumptions, self.prior
        if prior.support:
            return [bounded.record(self)]
        shared = {
            "prior": prior.in_full(),
            "p": self.p,
            "a": prior.a,
            "b": prior.b,
            "h": prior.h,
            "H": self.H,
            "assuming": text(sy.And(*self.standing)) if self.standing else None,
            "A1": cell(given.A1),
            "A2": cell(given.A2),
            "proper": cell(given.proper),
            "finite_marginal": cell(given.finite_marginal),
            "admissible": cell(self.brown),
            "condition_3_39": cell(self.overshoots),
            "phi_monotone": columns.phi_cell(self),
        }
        tail = self.tail.record() if self.tail else {}
        return [shared | _case_record(self, case) | tail for case in self.cases]

    def __repr__(self) -> str:
        with exclusive():
            return _as_text(self)


def derive(prior: Prior | str, p: object = None) -> Derivation:
    """H, H1 and H2, the assumptions, and the closed-form conditions for minimaxity.

    Parameters that are left out stay symbolic, and so does p.

    >>> derive("u_shaped(a=1/2)", p=7).b_min
    10/11
    >>> derive("log_adjusted(a=0, c1=(p-4)/16, c2=-2)").b_min
    (5*p + 4)/(6*p)
    >>> derive("u_shaped(a=0, b=0.9, h=2+sin(6*kappa))", p=40).max_H2
    5.53249215648110 (proven, 15 digits)
    >>> steep = derive("u_shaped(a=-4, b=2/5, h=exp(-7*kappa))", p=10)
    >>> steep.theorem, steep.sharper
    (False, True)
    """
    if (prior := as_prior(prior)).support:
        with exclusive():
            return Derivation(**vars(describe(prior, p)))
    return Derivation(**vars(conditions.derive(prior, p)))


def _as_text(found: Derivation) -> str:
    title = found.prior.in_full() + (f" at p = {found.p}" if found.p.is_number else "")
    if found.prior.support:
        return bounded.as_text(title, found)
    sections = [(title, [*_model(found)]), ("Assumptions", [*_assumptions(found)])]
    for number, case in enumerate(found.cases, 1):
        lines = [*_shape(found, case)], [*_conditions(found, case)]
        if len(found.cases) == 1:
            sections += zip(("H, H1 and H2", "Minimaxity"), lines, strict=True)
        else:
            sections.append((f"Case {number}: {text(case.profile.when)}", lines[0] + lines[1]))
    sections.append((f"Admissibility, by {BROWN}", [("admissible", answer(found.brown))]))
    sections += [("Shrinkage factor", [*_phi(found)]), ("Section 4", [*_printed_choices(found)])]
    width = max(len(label) for _, lines in sections for label, _ in lines)
    blocks = [
        "\n".join([heading, *(f"  {label:{width}}  {value}" for label, value in lines)])
        for heading, lines in sections
        if lines
    ]
    if found.tail:
        blocks.append(_TAIL + "\n  " + repr(found.tail).replace("\n", "\n  "))
    is_minimax = any(x is True for x in (found.sharper, found.large_b, found.square_root))
    return "\n\n".join(blocks if is_minimax else [*blocks, _CAUTION])


def _case_record(found: Derivation, case: Case) -> dict[str, object]:
    profile, pieces = case.profile, pieces_of(found.prior, case.profile)
    root = found.square_roots[profile]
    return {
        "case": text(profile.when) if len(found.cases) > 1 else None,
        "shape": profile.shape,
        "H1": "; ".join(_piecewise([p.H1 for p in pieces], pieces)) or None,
        "H2": "; ".join(_piecewise([_H2(found, p) for p in pieces], pieces)) or None,
        **columns.number_cells("max_H2", profile.max_H2),
        **columns.number_cells("H1_at_1", profile.H1_at_1),
        **columns.number_cells("b_min", case.theorem.b_min),
        **columns.number_cells("b_min_sharper", case.sharper.b_min),
        "theorem": cell(case.theorem.holds),
        "sharper": cell(case.sharper.holds),
        **columns.number_cells("a_max", case.large_b.a_max),
        "large_b": cell(case.large_b.holds),
        "square_root_bound": root.bound and reading(root.bound),
        "square_root": cell(root.holds),
        "square_root_from": found.square_root_from,
        "corollary": columns.corollary_cell(found, case),
        "region": columns.region_cell(found, case),
        "evidence": found.evidence,
    }


def _model(found: Derivation) -> Iterator[Line]:
    prior = found.prior
    yield from (("a", text(prior.a)), ("b", text(prior.b)), ("h", text(prior.h)))
    yield "H = kappa h'/h", text(found.H)
    taken = [text(condition) for condition in found.standing]
    has_parameters = prior.h.free_symbols - {KAPPA}
    if has_parameters and Facts().given(*found.standing).positive(prior.h) != sy.true:
        taken.append("h positive and finite on (0, 1)")
    if taken:
        yield "assuming", "; ".join(taken)


def _assumptions(found: Derivation) -> Iterator[Line]:
    given = found.assumptions
    start = limit_at(found.prior.split_H, 0) if given.slowly_varying == sy.false else None
    is_power = start is not None and start.is_finite
    hint = f" (it is {text(start)}: move that power of kappa from h into a)" if is_power else ""
    yield "A.1: a < 1", answer(given.a_below_one)
    yield "A.1: H(0+) = 0", answer(given.slowly_varying) + hint
    yield "A.2: 0 < b < 1", answer(given.b_below_one)
    yield "A.2: 0 < h(1) < oo", answer(given.regular_at_one)
    if not found.is_continuous:
        yield "h continuous", "undecided: it may jump, as where a divisor vanishes"
    yield "proper", answer(given.proper)
    yield "finite marginal", answer(given.finite_marginal)


def _shape(found: Derivation, case: Case) -> Iterator[Line]:
    profile, pieces = case.profile, pieces_of(found.prior, case.profile)
    yield "shape", profile.shape or "undecided"
    if not found.is_continuous:
        yield "H1, H2", "undecided: H does not describe an h that jumps"
        return
    if region := columns.region_cell(found, case):
        yield "Lemma 4.1 region", region
    if profile.course and profile.course.turns:
        yield "turns at", ", ".join(_with_decimal(Bounds(x, x)) for x in profile.course.turns)
    if found.prior.h.free_symbols - {KAPPA} and not profile.course:
        yield "H1, H2", "no closed form was found; give h's parameters values to get numbers"
        return
    if not profile.course:
        yield "closed form", "none was found; max H2 and H1(1) are proven, the rest is numerical"
    if not pieces and (pieces := pieces_of(found.prior, profile, estimated=True)):
        yield "", "the pieces below are estimates, which may have missed a turn of H"
    for name, formulas in (("H1", [p.H1 for p in pieces]), ("H2", [_H2(found, p) for p in pieces])):
        shown = ["H" if f == found.H and f != 0 else f for f in formulas]
        lines = _piecewise(shown, pieces) or ["could not be followed over the whole of (0, 1)"]
        if len(lines) > _MOST_PIECES:
            lines[_MOST_PIECES - 2 : -1] = [f"... {len(lines) - _MOST_PIECES + 1} more pieces"]
        yield from zip([name] + [""] * len(lines), lines, strict=False)
    yield "max H2", _with_decimal(profile.max_H2)
    yield "H1(1)", _with_decimal(profile.H1_at_1)


def _with_decimal(bounds: Bounds) -> str:
    """Such as `10/11 = 0.909090909090909`."""
    digits = decimal(bounds) if bounds.is_exact and not bounds.low.is_Integer else None
    return text(reading(bounds)) + (f" = {digits}" if isinstance(digits, Value) else "")


def _H2(found: Derivation, piece: Piece) -> sy.Expr:
    if piece.H1 == found.H:
        return sy.S.Zero
    H = sy.Symbol("H")
    if piece.H1.has(KAPPA):  # min(level, H)
        (level,) = set(piece.H1.args) - {found.H}
        return sy.Max(0, H - level, evaluate=False)
    return H - piece.H1


def _piecewise(formulas: list[object], pieces: tuple[Piece, ...]) -> list[str]:
    if len(pieces) < 2:
        return [text(formula) for formula in formulas]
    ends = pairwise([sy.S.Zero, *(piece.end for piece in pieces)])
    spans = (f"{text(start)} < kappa <= {text(end)}" for start, end in ends)
    return [f"{text(formula)}  for {span}" for formula, span in zip(formulas, spans, strict=True)]


def _conditions(found: Derivation, case: Case) -> Iterator[Line]:
    for name, condition in (("Theorem 3.1", case.theorem), ("sharper form (ours)", case.sharper)):
        yield name, columns.obstacle(condition) or _outcome(condition, found.prior.b)
        if condition.b_min is not None and found.is_continuous:
            yield "  b_min", _with_decimal(condition.b_min)
    corollary = columns.corollary_cell(found, case)
    without = "none applies" if case.profile.shape else "none was shown to apply"
    yield "corollaries", corollary or without
    if corollary and "4.2(1)" in corollary and case.corollaries.get("3.1(1)") != sy.true:
        yield "", "(4.20) does not follow from Corollary 3.1; the sharper form gives its conclusion"
    yield from _large_b(found, case)
    yield from _square_root(found.square_roots[case.profile], found.square_root_from)


def _large_b(found: Derivation, case: Case) -> Iterator[Line]:
    form = case.large_b
    if found.assumptions.b_below_one == sy.true:
        return
    outcome = _verdict(form.holds, "a <= a_max = p/2 - 2 - 2 max H2")
    yield "form for b >= 1 (ours)", columns.unmet(form.hypotheses) or outcome
    if form.a_max is not None and found.is_continuous:
        yield "  a_max", _with_decimal(form.a_max)
        if found.H == 0:
            yield "", "with h constant, this is Strawderman's result at b = 1, and Faith's beyond"


def _square_root(form: SquareRoot, least_p: int | None) -> Iterator[Line]:
    name = "square-root bound (ours)"
    if (reason := columns.unmet(form.hypotheses)) or form.bound is None:
        yield name, reason or "is undecided: it could not be evaluated"
        return
    if form.bound.low.is_number:
        yield name, _verdict(form.holds, "p - 2*Y + L >= 0")
        yield "  Delta >=", text(reading(form.bound))
    else:
        proviso = truth(sy.And(*form.hypotheses.values()))
        rest = "" if proviso is True else f" and {text(proviso)}"
        yield name, f"minimax if {text(form.p)} - 2*Y + L >= 0{rest}"
        yield from zip(("  Y", "  L"), map(text, form.terms), strict=True)
    yield "  using", f"{text(form.low)} <= H <= {text(form.high)}"
    if least_p is not None:
        yield "  least p", f"{least_p}: minimax for every p >= {least_p} (proven)"


def _verdict(condition: Boolean, need: str) -> str:
    holds = truth(condition)
    if holds is None or isinstance(holds, bool):
        words = {True: "minimax, since", False: "is not met: it needs", None: "undecided whether"}
        return f"{words[holds]} {need}"
    return f"minimax if {text(holds)}"


def _outcome(condition: Condition, b: sy.Expr) -> str:
    if truth(condition.holds) in (True, False, None):
        return _verdict(condition.holds, "b_min <= b < 1")
    return f"minimax {columns.condition_cell(condition, b, 'b_min')}"


def _phi(found: Derivation) -> Iterator[Line]:
    margin = overshoot(found.prior)
    value = "" if margin is None else f"; 1 - b + liminf h'/h = {text(tidy(margin))}"
    if margin is not None and margin.has(sy.oo, -sy.oo) and margin.free_symbols:
        infinite = (term for term in sy.Add.make_args(margin) if term.has(sy.oo, -sy.oo))
        factors = (sign_of_infinite(term).as_coeff_Mul()[1] for term in infinite)
        value += "".join(f", for {text(c)} != 0" for c in factors if c.free_symbols)
    yield "(3.39)", answer(found.overshoots) + value
    above = f"not monotone: it comes down to p + 2a = {text(found.p + 2 * found.prior.a)}"
    verdicts = []
    for is_monotone, when in columns.phi_cases(found):
        verdict = "non-decreasing" if is_monotone else above
        verdicts.append(verdict if when is True else f"{verdict}, if {text(when)}")
    if not verdicts and found.phi_fall:
        verdicts = ["not monotone: it falls from w = {} to w = {} (proven)".format(*found.phi_fall)]
    yield from (("phi", verdict) for verdict in verdicts or ["undecided whether it is monotone"])


def _printed_choices(found: Derivation) -> Iterator[Line]:
    """The paper's own formulas for this kind of prior, beside those found by solving."""
    prior, family, least = found.prior, found.prior.family.name, found.cases[0].sharper.b_min
    if found.p.is_number or not least:
        return
    if found.H == 0 and (prior.a.is_Symbol or prior.a == prior.b):
        yield "least a = b", _compared(choices.a_star())
    elif family == "log_adjusted" and vanishes(least.low - choices.proper_choice().derived):
        yield "least b", _compared(choices.proper_choice())
    elif family == "inverted_beta" and len(found.cases) > 1:
        for region in choices.lemma_4_1():
            where = f"{text(region.derived)} for {text(region.case)}"
            yield region.shape, f"{where}; ({region.equation}) {region.comparison}"


def _compared(comparison: choices.Comparison) -> str:
    verdict = "agrees" if comparison.agrees else f"has {text(comparison.printed)}"
    return f"{text(comparison.derived)}; ({comparison.equation}) {verdict}"
