"""Whether L is non-decreasing, by enclosures, where the exact rules do not reach."""

from collections import deque

import sympy as sy
from flint import fmpq

from ...theory.formulas.symbols import T
from ...theory.minimax.signs import Facts
from ...theory.precision import working_precision
from ...theory.priors.conversion import in_kappa
from ...theory.priors.split import log_derivative
from ...theory.sparsity.tail import Answer, TailForm
from ..conditions.continuity import is_continuous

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
        if slope.between(u, u)[1] < 0:
            return Answer(sy.false, f"L' < 0 at t = {sy.exp(sy.Float(-float(u), 4))}")
        return None

    for u in _PROBES:
        if witness := falls_at(u):
            return witness
    cells: deque[tuple[fmpq | None, fmpq | None]] = deque([(None, fmpq(0)), (fmpq(0), None)])
    for _ in range(_MOST_CELLS):
        start, end = cells.popleft()
        if not slope.between(start, end)[0] >= 0:
            middle = _middle(start, end)
            if witness := falls_at(middle):
                return witness
            cells += [(start, middle), (middle, end)]
        if not cells:
            return Answer(sy.true, "L' >= 0 by enclosures")
    return None


def _middle(start: fmpq | None, end: fmpq | None) -> fmpq:
    """A cell with an open end is cut twice as far out."""
    if start is not None and end is not None:
        return (start + end) / 2
    return 2 * (start or end or fmpq(0)) + (1 if end is None else -1)
