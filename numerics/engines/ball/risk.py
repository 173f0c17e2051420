"""The risk, as p - E g(W): a proven integral over r = |Y| of Stein's gain against r's density."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import sympy as sy
from flint import arb

from ....theory.errors import ProofError
from ....theory.formulas.symbols import W
from ....theory.priors.families import u_shaped
from ....theory.priors.prior import Prior
from ....theory.quantities import GAIN, M0, M1, M2
from ...arithmetic.balls import INFINITY, PLUS_MINUS, REAL, enclose
from ...arithmetic.program import Program
from ...enclosures import gauss
from .bounded import MomentsAt, moments_of
from .mesh import risk_panels
from .moments import Moments, proving
from .rule import require_tiling

_RHO = 4
_MOST_BITS = 800
_LARGEST_NORM = 2**14_000


def _cheaper_route(moments: MomentsAt, p: int) -> Callable[[arb], list[arb]]:
    """For a large p, a cell is too narrow to hold many of the points."""
    return moments.at if p < 10_000 else moments.once


class Risk:
    """Enclosures of risk - p, to about `bits` bits of the terms of the gain.

    >>> from shrinkproof import half_cauchy
    >>> Risk(half_cauchy(), 3, 30).excess(4).str(6, radius=False)
    '0.562820'
    """

    def __init__(self, prior: Prior, p: int, bits: int, gain: sy.Expr | None = None) -> None:
        """`gain` may keep only some terms of g."""
        self._p, self._bits = p, bits
        if bits > _MOST_BITS:
            raise ProofError("the integral for the risk would take too many digits")
        moments = moments_of(prior, p, bits + 16, [(k, 0) for k in range(3)])
        self._precision, self._moments = moments.precision, _cheaper_route(moments, p)
        self._sphere = _sphere(p, bits + 16)
        formula = sy.expand(GAIN.for_prior(prior, p) if gain is None else gain)
        with proving(self._precision):
            self._terms = Program(sy.Add.make_args(formula), [W, M0, M1, M2], REAL)
        self._gains: dict[Any, list[arb]] = {}

    def excess(self, norm: Any) -> arb:
        """risk - p where |beta| = norm."""
        with proving(64):
            if not enclose(norm) < _LARGEST_NORM:
                raise ProofError("the norm is too large for the integral for the risk")
            size = int(float((1 + self._p + enclose(norm) ** 2).log()) / math.log(2))
        with proving(self._precision + size):
            radial = _Radial(self._p, enclose(norm), self._sphere)
            w = radial.mean_square / 2
            typical = sum(map(abs, self._terms(w, *self._moments(w))), arb(0))
            tolerance = (typical / 2 ** (self._bits + 6)).mid()
            return -self._mean_gain(radial, tolerance)

    def _mean_gain(self, radial: "_Radial", tolerance: arb) -> arb:
        @cache
        def bound(centre: arb, radius: arb) -> arb:
            reach = (radius * gauss.semi_axes(_RHO)[0]).upper()
            return radius * self._gain_bound(centre, reach) * radial.bound(centre, reach)

        low, high, error = radial.bulk(tolerance)
        panels = risk_panels(bound, range(low, high), tolerance, _RHO, self._bits)
        require_tiling([(centre, radius) for centre, radius, _ in panels], arb(low), arb(high))
        for centre, radius, degree in panels:
            error += bound(centre, radius) * gauss.error(degree, _RHO)
        return sum((self._integral(radial, *panel) for panel in panels), error * PLUS_MINUS)

    def _gain_bound(self, r: arb, reach: arb) -> arb:
        """A bound on |g(z^2/2)| for complex z within `reach` of r.

        Put F_k(v) = exp(c (v - w)) M_k(v)/M_0(w), with c = M_1(w)/M_0(w). On a disc about w, |F_k|
        is at most its larger value at the two real ends, and |F_0 - 1| is at most
        F_0(left) + F_0(right) - 2.
        """
        w, disc = r * r / 2, reach * (r + reach / 2)
        m0, m1, _ = self._moments(w)
        left, right = (
            [(m1 / m0 * step).exp() * m / m0 for m in self._moments(w + step)]
            for step in (-disc, disc)
        )
        least = 3 - left[0] - right[0]
        if not least > 0:
            return INFINITY
        largest = [a.max(b) for a, b in zip(left[1:], right[1:], strict=True)]
        return sum(map(abs, self._terms(w + disc, least, *largest)), arb(0))

    def _integral(self, radial: "_Radial", centre: arb, radius: arb, degree: int) -> arb:
        points = [(centre + radius * x, weight) for x, weight in gauss.nodes(degree)]
        key = centre, radius, degree
        if key not in self._gains:
            ws = [r * r / 2 for r, _ in points]
            self._gains[key] = [sum(self._terms(w, *self._moments(w)), arb(0)) for w in ws]
        pairs = zip(points, self._gains[key], strict=True)
        terms = (weight * gain * radial.density(r) for (r, weight), gain in pairs)
        return radius * sum(terms, arb(0))


class _Radial:
    """The law of r = |Y|: its density is C r^(p-1) exp(-r^2/2) S(r), with S(r) = sphere(r norm)."""

    def __init__(self, p: int, norm: arb, sphere: Callable[[arb], arb]) -> None:
        self._p, self._norm, self._sphere = p, norm, sphere
        self.mean_square = p + norm * norm
        self._log_C = (2 - p) * arb(2).log() / 2 - (arb(p) / 2).lgamma() - norm * norm / 2

    def density(self, r: arb) -> arb:
        return self._without_S(r) * self._S(r)

    def bound(self, r: arb, reach: arb) -> arb:
        """A bound on |density| within `reach` of r.

        The log of |z^(p-1) exp(-z^2/2)| lies below its tangent at r plus a square, and S times any
        exponential is largest at a real end of the disc.
        """
        slope = (self._p - 1) / r - r
        square = reach * reach / 2 * (1 + (self._p - 1) / (r * r))
        left, right = (self._S(r + d) * (slope * d + square).exp() for d in (-reach, reach))
        return self._without_S(r) * left.max(right)

    def bulk(self, tolerance: arb) -> tuple[int, int, arb]:
        """Whole numbers between which nearly all of r lies, and a bound on E|g| outside them.

        D = |r - E r| exceeds t with probability at most 2 exp(-t^2/2), and q - 1 <= (E r)^2 <= q
        for q = E r^2. Also |g| <= 2p + 2r^2 <= 2p + 4q + 4D^2.
        """
        q = self.mean_square
        t = (2 * (1000 * q / tolerance).log().max(arb(1))).sqrt().upper()
        outside = 2 * (-t * t / 2).exp() * (2 * self._p + 4 * q + 4 * (t * t + 2))
        low = ((q - 1).nonnegative_part().sqrt() - t).lower().floor()
        high = (q.sqrt() + t).upper().fmpq().ceil()
        return max(int(low.lower().fmpq().floor()), 0), int(high), outside

    def _without_S(self, r: arb) -> arb:
        return (self._log_C + (self._p - 1) * r.log() - r * r / 2).exp()

    def _S(self, r: arb) -> arb:
        return self._sphere(abs(r) * self._norm)


def _sphere(p: int, bits: int) -> Callable[[arb], arb]:
    """The mean of exp(x t), where t is a coordinate of a uniform point on the unit sphere.

    (1 - t)/2 has a beta law, so this is a moment. Arb's 0F1 fails when p and x are both large.
    """
    if p <= 1:
        return arb.cosh
    shape = sy.Rational(p - 1, 2)
    moment = _cheaper_route(Moments(u_shaped(shape, shape), 0, bits, [(0, 0)]), p)
    (mass,) = moment(arb(0))
    return lambda x: x.exp() * moment(2 * x)[0] / mass
