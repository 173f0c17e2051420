"""Whether L is non-decreasing, by enclosures, where the exact rules do not reach."""

from collections import deque

import sympy as sy
from flint import fmpq

from ...theory.formulas.symbols import T
from ...theory.priors.conversion import in_kappa
from ...theory.priors.split import log_derivative
from ...theory.sparsity.tail import Answer, TailForm
from ..precision import working_precision
from ..program import UnsupportedError

_MOST_CELLS = 600
_PROBES = [fmpq(3, 2) ** k for k in sorted(range(-120, 121), key=abs)]


def non_decreasing(form: TailForm) -> Answer:
    """Either answer is proven."""
    exact = form.non_decreasing
    if exact.holds is not None or form.L.free_symbols - {T}:
        return exact
    try:
        with working_precision(256):
            return _by_enclosures(form.L) or exact
    except UnsupportedError:
        return exact


def _by_enclosures(L: sy.Expr) -> Answer | None:
    from ..ball.ranges import Ranges

    slope = Ranges(-log_derivative(in_kappa(L)))  # It has the sign of L'; kappa = 1/(1 + t).

    def falls_at(kappa: fmpq) -> Answer | None:
        reason = f"L' < 0 at t = {float(1 / kappa - 1):.4g}"
        return Answer(sy.false, reason) if slope.over(kappa, kappa) < 0 else None

    for t in _PROBES:
        if witness := falls_at(1 / (1 + t)):
            return witness
    cells = deque([(fmpq(0), fmpq(1))])
    for _ in range(_MOST_CELLS):
        start, end = cells.popleft()
        if not slope.bounds(start, end)[0] >= 0:
            middle = (start + end) / 2
            if witness := falls_at(middle):
                return witness
            cells += [(start, middle), (middle, end)]
        if not cells:
            return Answer(sy.true, "L' >= 0 by enclosures")
    return None
