"""The pieces into which the line of u = logit(kappa) is cut, each with nodes and an error bound.

They integrate f(u) kappa^k (1-kappa)^j exp(-w kappa) du, for every w and several pairs (k, j).
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import sympy as sy
from flint import acb, arb, ctx

from ....theory.priors.split import ENDS, derivative, monomial_part
from ...arithmetic.balls import INFINITY, NAN, PLUS_MINUS, enclose
from ...enclosures import gauss
from ...enclosures.expansion import NoExpansionError
from ...enclosures.logit import InLogit, Place, place, with_jumps_allowed
from ...enclosures.tails import Tail

_PRECISION_DOUBLINGS = 4


class Node(NamedTuple):
    kappa: arb
    kappa_bar: arb
    weight: arb


class Integrand:
    """f = exp(K) rest, with the pairs (k, j) of whole numbers that multiply it.

    K = s log(kappa) + b log(1 - kappa) + g, where g is free of functions, and so has no kink.
    """

    def __init__(self, f: sy.Expr, powers: Sequence[tuple[int, int]], bits: int) -> None:
        s, b, others = monomial_part(f)
        g, rest = sy.S.Zero, []
        for factor in sy.Mul.make_args(others):
            base, exponent = factor.as_base_exp()
            if (
                base is sy.E
                and exponent.has(*ENDS)
                and not exponent.has(sy.Function, sy.Min, sy.Max)
            ):
                g += exponent
            else:
                rest.append(factor)
        self.expr, self.powers, self.bits = f, powers, bits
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
    """The interval centre +/- radius, both exact."""

    def __init__(self, f: Integrand, centre: arb, radius: arb) -> None:
        self.f, self.centre, self.radius = f, centre, radius
        self._middle = place(centre)
        self._boxes: dict[int, _Box] = {}
        self._nodes: dict[int, list[Node]] = {}
        # h may cancel towards an end of (0, 1), so the outer edge sets the panel's precision.
        for doubling in range(_PRECISION_DOUBLINGS + 1):
            self._precision = ctx.prec << doubling
            with ctx.workprec(self._precision):
                self._edge = place(centre + centre.sgn() * radius)
                exponent, factor = f.rest(self._edge)
            if factor.rel_accuracy_bits() > f.bits + 8 and exponent.is_finite():
                break
        self._log_f = f.K(self._edge) + exponent + abs(factor).log()

    @cached_property
    def halves(self) -> list["Panel"]:
        half = self.radius / 2
        return [Panel(self.f, self.centre + side, half) for side in (-half, half)]

    def log_samples(self, ws: Sequence[arb]) -> list[arb]:
        """The integrands' logarithms at one point. They guide the search and prove nothing."""
        at = self._edge
        logs = [k * at.log_kappa + j * at.log_kappa_bar for k, j in self.f.powers]
        return [self._log_f + log - w * at.kappa for w in ws for log in logs]

    def log_bounds(self, rho: int, ws: Sequence[arb]) -> list[arb]:
        """For each w and (k, j), log(radius sup |integrand|) over the ellipse rho, from above.

        The ellipse 1 is the panel itself.
        """
        if rho not in self._boxes:
            with ctx.workprec(self._precision):
                across, up = (axis * self.radius * PLUS_MINUS for axis in gauss.semi_axes(rho))
                offset = across if rho == 1 else acb(across, up)
                self._boxes[rho] = _Box(self.f, self.centre, self._middle, offset, self.radius)
        return self._boxes[rho].log_bounds(ws)

    def nodes(self, degree: int) -> list[Node]:
        if degree not in self._nodes:
            nodes = []  # Kept only when whole: a time limit may strike in the loop.
            with ctx.workprec(self._precision):
                for x, weight in gauss.nodes(degree):
                    at = place(self.centre + self.radius * x)
                    nodes.append(Node(*at[:2], self.radius * weight * self.f(at)))
            self._nodes[degree] = nodes
        return self._nodes[degree]


class _Box:
    """The integrand on the ball centre + offset, real or complex."""

    def __init__(self, f: Integrand, centre: arb, middle: Place, offset: Any, radius: arb) -> None:
        at = place(centre + offset)
        exponent, factor = f.rest(at)
        size = factor.abs_upper() * radius
        rest = exponent.real + (-INFINITY if size.is_zero() else size.log())
        K = f.K(at)
        self._is_finite = all(part.is_finite() for part in (*at, K, exponent, factor))
        self._logs = [
            (rest + k * at.log_kappa.real + j * at.log_kappa_bar.real) for k, j in f.powers
        ]
        self._offset, self._kappa, self._middle_kappa = offset, at.kappa.real, middle.kappa
        self._K, self._middle_K, self._K_slope = K.real, f.K(middle), f.K_slope(at)
        self._kappa_slope = at.kappa * at.kappa_bar
        # A real ball over many decades of kappa has lost its lower end; the logarithm has not.
        self._least_kappa = (
            at.log_kappa.lower().exp() if isinstance(offset, arb) else self._kappa
        ).lower()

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
        self._doubt = mass.rad()
        self.node = Node(arb(end), arb(1 - end), mass.mid())

    def log_samples(self, ws: Sequence[arb]) -> list[arb]:
        """What the node adds to each integral, if its weight is well known."""
        known = self._doubt < abs(self.node.weight) / 2
        log = abs(self.node.weight).log() if known else NAN
        return [NAN if pair[self.end] else log - w * self.end for w in ws for pair in self.f.powers]

    def log_errors(self, ws: Sequence[arb]) -> list[arb]:
        """The multiplier of f differs from its value at the end by `drift` times the kernel."""
        if not self.is_finite:
            return [INFINITY] * (len(ws) * len(self.f.powers))
        steepest = max(w.abs_upper() for w in ws)
        logs = []
        for powers in self.f.powers:
            own, other = powers[self.end], powers[1 - self.end]
            drift = self._x**own if own else self._x * (other + steepest)
            error = drift * self._size + (0 if own else self._doubt)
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
