"""The findings that a derivation's summary and a table's row both show."""

import sympy as sy
from sympy.logic.boolalg import Boolean

from ...theory.minimax.profile import CONSTANT, FALLING, RISING, Bounds
from ...theory.minimax.signs import Facts
from ...theory.minimax.theorems import Condition, Hypotheses, InvertedBeta, recognise
from .derive import Case, Conclusions
from .readings import Truth, cell, decimal, reading, text, truth

_REGIONS = {
    CONSTANT: "constant (4.16, 4.17)",
    FALLING: "non-increasing (4.16)",
    RISING: "non-decreasing (4.17)",
}


def number_cells(name: str, bounds: Bounds | None) -> dict[str, object]:
    """The decimal, and the formula beside it; loose bounds stand in for a formula."""
    formula = None if bounds is None else reading(bounds)
    if isinstance(formula, Bounds):
        formula = text(formula)
    elif bounds is not None and not bounds.is_exact:
        formula = "no closed form found"
    return {name: decimal(bounds), f"{name}_formula": formula}


def phi_cell(found: Conclusions) -> bool | str:
    """Whether phi is monotone, so far as that is established."""
    is_conditional = truth(found.assumptions.finite_marginal) not in (True, None)
    if found.phi_monotone is not None and not is_conditional:
        return found.phi_monotone
    parts = (f"{str(verdict).lower()} if {text(when)}" for verdict, when in phi_cases(found))
    return "; ".join(parts) or "undecided"


def phi_cases(found: Conclusions) -> list[tuple[bool, Truth]]:
    increases = found.in_any_case(lambda case: case.phi_increases)
    exists = found.assumptions.finite_marginal
    cases = (False, truth(found.phi_overshoots & exists)), (True, truth(increases & exists))
    return [(is_monotone, when) for is_monotone, when in cases if when not in (False, None)]


def condition_cell(condition: Condition, b: sy.Expr, least: str) -> bool | str:
    """Whether it holds. If b is free, its range is written with the name `least` for its end."""
    holds = truth(condition.holds)
    if holds is None or isinstance(holds, bool) or condition.b_min is None:
        return cell(condition.holds)
    on_b = _range_of(b, holds)
    if len(on_b) != 2 or (b < 1) not in on_b or condition.b_min.low.has(b):
        return cell(condition.holds)
    rest = sy.And(*sy.And.make_args(holds) - on_b)
    return f"if {least} <= {b} < 1" + ("" if rest == sy.true else f" and {text(rest)}")


def large_b_cell(found: Conclusions) -> bool | str | None:
    """Whether the form for b >= 1 shows minimaxity; empty where b < 1."""
    if found.assumptions.b_below_one == sy.true:
        return None
    return cell(found.in_any_case(lambda case: case.large_b.holds))


def region_cell(found: Conclusions, case: Case) -> str | None:
    """Where Lemma 4.1 puts an inverted-beta h."""
    if not isinstance(recognise(found.prior, Facts().given(*found.standing)), InvertedBeta):
        return None
    shape = case.profile.shape
    return _REGIONS.get(shape, f"neither ({shape})") if shape else "undecided"


def corollary_cell(found: Conclusions, case: Case) -> str | None:
    """The corollaries whose hypotheses hold, given the sharper form's range of a free b."""
    shared = truth(case.sharper.holds & found.assumptions.A1)
    if shared in (False, None):
        return None
    rest = sy.And(*sy.And.make_args(shared) - _range_of(found.prior.b, shared))
    parts = {name: truth(extra) for name, extra in case.corollaries.items()}
    named = [n if x is True else f"{n} if {text(x)}" for n, x in parts.items() if x is not None]
    proviso = "" if rest == sy.true else f"; provided that {text(rest)}"
    return ", ".join(named) + proviso if named else None


def _range_of(b: sy.Expr, holds: Truth) -> set[Boolean]:
    """The parts b >= ... and b < 1, if b is a name."""
    parts = sy.And.make_args(holds) if b.is_Symbol else ()
    lower_bounds = {part for part in parts if isinstance(part, sy.Ge) and part.lhs == b}
    return lower_bounds | {part for part in parts if part == (b < 1)}


def obstacle(condition: Condition) -> str | None:
    """Why the condition gives no verdict, if that is not simply a matter of the parameters."""
    if reason := unmet(condition.hypotheses):
        return reason
    if condition.b_min is None or Facts().positive(1 - condition.b_min.low) == sy.false:
        return "is not met by any b < 1"
    return None


def unmet(hypotheses: Hypotheses) -> str | None:
    answers = {name: truth(value) for name, value in hypotheses.items()}
    if failed := [name for name, value in answers.items() if value is False]:
        return f"does not apply: it needs {', '.join(failed)}"
    if unknown := [name for name, value in answers.items() if value is None]:
        return f"is undecided: it needs {', '.join(unknown)}, which was not established"
    return None
