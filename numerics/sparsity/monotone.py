"""Whether L is non-decreasing, by enclosures, where the exact rules do not reach."""

import sympy as sy
from flint import fmpq

from ...theory.formulas.symbols import T
from ...theory.minimax.signs import Facts
from ...theory.precision import working_precision
from ...theory.priors.split import in_kappa, log_derivative
from ...theory.sparsity.tail import Answer, TailForm
from ..conditions.continuity import is_continuous
from ..enclosures.bisection import HALF_LINES, Bisection, halfway

_MOST_CELLS = 400
_PROBES = [fmpq(k, 2) for k in sorted(range(-100, 101), key=abs)]


def non_decreasing(form: TailForm) -> Answer:
    """Either answer is proven."""
    answer = _by_slope(form)
    facts = Facts().given(*(symbol > 0 for symbol in form.positive))
    if answer.holds is sy.true and not is_continuous(in_kappa(form.L), facts):
        return Answer(None, "L' >= 0, but L was not shown to be continuous")
    return answer


def _by_slope(form: TailForm) -> Answer:
    exact = form.non_decreasing
    if exact.holds is not None or form.L.free_symbols - {T}:
        return exact
    with working_precision(128):
        return _by_enclosures(form.L) or exact


def _by_enclosures(L: sy.Expr) -> Answer | None:
    from ..enclosures.ranges import Ranges

    # This has the sign of L'. It is enclosed over ranges of u = logit(kappa) = -log(t).
    slope = Ranges(-log_derivative(in_kappa(L)))

    def falls_at(u: fmpq) -> Answer | None:
        if slope.between(u, u).high < 0:
            return Answer(sy.false, f"L' < 0 at t = {sy.exp(sy.Float(-float(u), 4))}")
        return None

    for u in _PROBES:
        if witness := falls_at(u):
            return witness
    cells = Bisection(HALF_LINES, _MOST_CELLS, widest_first=True)
    for start, end in cells:
        if not slope.between(start, end).low >= 0:
            middle = halfway(start, end)
            if witness := falls_at(middle):
                return witness
            cells.divide((start, middle), (middle, end))
    return Answer(sy.true, "L' >= 0 by enclosures") if cells.is_complete else None
