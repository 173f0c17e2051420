"""The pieces into which the line of u = logit(kappa) is cut, each with nodes and an error bound.

They integrate f(u) kappa^k (1-kappa)^j exp(-w kappa) du, for every w and several pairs (k, j).
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import sympy as sy
from flint import acb, arb, ctx

from ....theory.priors.split import ENDS, derivative, monomial_part
from ...arithmetic.balls import INFINITY, PLUS_MINUS, enclose
from ...enclosures import gauss
from ...enclosures.expansion import NoExpansionError
from ...enclosures.logit import InLogit, Place, fall_and_rest, place, with_jumps_allowed
from ...enclosures.tails import Tail


class Node(NamedTuple):
    kappa: arb
    kappa_bar: arb
    weight: arb


class Integrand:
    """f = exp(K) rest, with the pairs (k, j) of whole numbers that multiply it.

    K = s log(kappa) + b log(1 - kappa) + g, where g is free of functions, and so has no kink.
    """

    def __init__(self, f: sy.Expr, powers: Sequence[tuple[int, int]]) -> None:
        s, b, others = monomial_part(f)
        g, rest = sy.S.Zero, []
        for factor in sy.Mul.make_args(others):
            fall, slow = fall_and_rest(factor)
            is_algebraic = fall.has(*ENDS) and not fall.has(sy.Function, sy.Min, sy.Max)
            g += fall if is_algebraic else 0
            rest.append(slow if is_algebraic else factor)
        self.expr, self.powers = f, powers
        self.s, self.b = enclose(s), enclose(b)
        self.rest = InLogit(with_jumps_allowed(sy.Mul(*rest)))
        self._g = InLogit(sy.exp(g, evaluate=False)) if g else None
        self._g_slope = InLogit(sy.Mul(*ENDS, derivative(g))) if g else None

    def __call__(self, at: Place) -> arb:
        exponent, factor = self.rest(at)
        return arb((self.K(at) + exponent).exp() * factor)

    def K(self, at: Place) -> Any:
        powers = self.s * at.log_kappa + self.b * at.log_kappa_bar
        return powers + self._g(at)[0] if self._g else powers

    def K_slope(self, at: Place) -> Any:
        """dK/du."""
        slope = self.s * at.kappa_bar - self.b * at.kappa
        if self._g_slope:
            exponent, factor = self._g_slope(at)
            slope += exponent.exp() * factor
        return slope


class Panel:
    """The interval centre +/- radius, both exact, on which f is evaluated at `precision`."""

    def __init__(self, f: Integrand, centre: arb, radius: arb, precision: int) -> None:
        self.f, self.centre, self.radius, self._precision = f, centre, radius, precision
        self._middle = place(centre)
        self._box, self.nodes = cache(self._new_box), cache(self._new_nodes)

    def log_bounds(self, rho: int, ws: Sequence[arb]) -> list[arb]:
        """For each w and (k, j), log(radius sup |integrand|) over the ellipse rho, from above.

        The ellipse 1 is the panel itself.
        """
        return self._box(rho).log_bounds(ws)

    def _new_box(self, rho: int) -> "_Box":
        with ctx.workprec(self._precision):
            across, up = (axis * self.radius * PLUS_MINUS for axis in gauss.semi_axes(rho))
            offset = across if rho == 1 else acb(across, up)
            return _Box(self.f, self.centre, self._middle, offset, self.radius)

    def _new_nodes(self, degree: int) -> list[Node]:
        with ctx.workprec(self._precision):
            points = ((place(self.centre + self.radius * x), c) for x, c in gauss.nodes(degree))
            return [Node(*at[:2], self.radius * weight * self.f(at)) for at, weight in points]


class _Box:
    """The integrand on the ball centre + offset, real or complex."""

    def __init__(self, f: Integrand, centre: arb, middle: Place, offset: Any, radius: arb) -> None:
        at = place(centre + offset)
        exponent, factor = f.rest(at)
        size = factor.abs_upper() * radius
        rest = exponent.real + (-INFINITY if size.is_zero() else size.log())
        K = f.K(at)
        self._is_finite = all(part.is_finite() for part in (*at, K, exponent, factor))
        self._logs = [rest + k * at.log_kappa.real + j * at.log_kappa_bar.real for k, j in f.powers]
        self._offset, self._kappa, self._middle_kappa = offset, at.kappa.real, middle.kappa
        self._K, self._middle_K, self._K_slope = K.real, f.K(middle), f.K_slope(at)
        self._kappa_slope = at.kappa * at.kappa_bar
        # A real ball over many decades of kappa has lost its lower end; the logarithm has not.
        kappa = at.log_kappa.lower().exp() if isinstance(offset, arb) else self._kappa
        self._least_kappa = kappa.lower()

    def log_bounds(self, ws: Sequence[arb]) -> list[arb]:
        if not self._is_finite:
            return [INFINITY] * (len(ws) * len(self._logs))
        return [(kernel + log).upper() for kernel in map(self._kernel, ws) for log in self._logs]

    def _kernel(self, w: arb) -> arb:
        """The mean-value form sees K and w kappa cancel at a peak; the plain one is better afar."""
        plain = self._K - w * (self._least_kappa if w >= 0 else self._kappa)
        change = ((self._K_slope - w * self._kappa_slope) * self._offset).real
        centred = (self._middle_K - w * self._middle_kappa + change).upper()
        return arb(centred if centred < plain.upper() else plain.upper())


class End:
    """All of u beyond -cut (end 0) or cut (end 1), as one node at the end itself."""

    def __init__(self, f: Integrand, end: int, cut: arb, terms: int) -> None:
        self.f, self.end, self.cut = f, end, cut
        depth = -place(-cut).log_kappa
        self._x = (-depth).exp().upper()
        mass, self._size = _tail_integral(f.expr, end, depth, terms)
        self.is_finite = mass.is_finite() and self._size.is_finite()
        self.doubt = mass.rad()
        self.node = Node(arb(end), arb(1 - end), mass.mid())

    def log_errors(self, ws: Sequence[arb]) -> list[arb]:
        """The multiplier of f differs from its value at the end by `drift` times the kernel."""
        if not self.is_finite:
            return [INFINITY] * (len(ws) * len(self.f.powers))
        steepest = max(w.abs_upper() for w in ws)
        logs = []
        for powers in self.f.powers:
            own, other = powers[self.end], powers[1 - self.end]
            drift = self._x**own if own else self._x * (other + steepest)
            error = drift * self._size + (0 if own else self.doubt)
            logs.append(-INFINITY if error.is_zero() else error.upper().log())
        edges = (arb(0), self._x) if self.end == 0 else (1 - self._x, arb(1))
        kernels = [max((-w * kappa).upper() for kappa in edges) for w in ws]
        return [(kernel + log).upper() for kernel in kernels for log in logs]


def _tail_integral(f: sy.Expr, end: int, depth: arb, terms: int) -> tuple[arb, arb]:
    """The integral of f du over a tail, and a bound on that of |f|. Here du = dx/(x (1-x))."""
    try:
        tail = Tail(f / ENDS[1 - end], end, depth, terms)
    except NoExpansionError:
        return INFINITY, INFINITY
    parts = [c * tail.scale.integral(m) for m, c in tail.expansion.items()]
    return sum(parts, arb(0)), sum((part.abs_upper() for part in parts), arb(0))
