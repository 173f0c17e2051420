"""h and h H at a node, with an endless oscillation such as sin(1/kappa) replaced by its mean.

Let h = F(kappa, phase), with the phase unbounded at an end. Far out, F less its mean over a period
is a fast wave of slow amplitude. Faded in by erfc((centre - phase)/sigma), it integrates to about
exp(-sigma^2/4), and so may be left out. Two such windows are used, and must agree.
"""

import math
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

import sympy as sy

from ....theory.errors import PrecisionError
from ....theory.formulas.functions import substitute
from ....theory.formulas.symbols import KAPPA
from ....theory.priors.ends import order_at
from ....theory.priors.prior import Prior
from ....theory.priors.split import ENDS, log_derivative, monomial_part
from ...arithmetic.multiprecision import Real, context, number
from ...arithmetic.roots import root_between
from ..formula import GUARD_BITS, Formula, LogitPoint, magnification
from ..landmarks import landmarks
from .integrals import monomial
from .pieces import KEPT_NODES

_THETA = sy.Dummy("theta", real=True)
_MOST_ANGLES = 1024
_MOST_PHASE = 20_000

Pair = tuple[Real, Real]


class _Wave(NamedTuple):
    """`h` is the prior's `split_h` with `_THETA` in place of `phase`."""

    phase: sy.Expr
    h: sy.Expr

    @property
    def amplitude(self) -> sy.Expr:
        return substitute(self.h, {_THETA: sy.S.One})


class Factor:
    """A prior's h, less its powers of kappa and 1 - kappa.

    Each of `versions` gives (h, h H) at a point. There is one, or two if h is averaged.
    `marks` are the u at which to cut the integral.
    """

    def __init__(self, prior: Prior, powers: Pair, bits: int, *, with_H: bool) -> None:
        h = Formula(monomial_part(prior.split_h)[2], bits)
        H = Formula(prior.split_H, bits, may_vanish=True) if with_H else None

        def exact(point: LogitPoint) -> Pair:
            value = _remembered(h, point)
            return value, value * (H(point) if H and value else 0)

        self._H = H
        self.marks = landmarks(h.expr, bits)
        self.versions: list[Callable[[LogitPoint], Pair]] = [exact]
        if wave := _endless_wave(prior.split_h):
            start = _first_phase(wave, powers, self.marks, bits)
            means = (_Mean(wave, angles, bits, with_H=with_H) for angles in (2, 3))
            near, far = (_Window(wave, exact, next(means), start + s, bits) for s in (0, 31))
            self.versions = [near, far]
            self.marks += far.cuts()

    @property
    def slack(self) -> Real:
        """The largest H that has been taken for 0."""
        return self._H.slack if self._H else 0


_remembered = lru_cache(KEPT_NODES)(Formula.__call__)


def _endless_wave(h: sy.Expr) -> _Wave | None:
    """The oscillation of h, if all unbounded phases are multiples of one c kappa^x (1-kappa)^y."""
    phases = {}
    for term in h.atoms(sy.sin, sy.cos):
        shift, phase = term.args[0].as_independent(*ENDS, as_Add=True)
        x, y, rest = monomial_part(phase)
        if rest.is_number and min(x, y) < 0:
            phases[term] = (shift, phase)
    if not phases:
        return None
    first = next(iter(phases.values()))[1]
    ratios = [phase / first for _, phase in phases.values()]
    if not all(ratio.is_Rational for ratio in ratios):
        return None
    unit = first * sy.gcd_list(ratios)
    unit = unit if monomial_part(unit)[2] > 0 else -unit
    slow = {w: w.func(shift + phase / unit * _THETA) for w, (shift, phase) in phases.items()}
    wave = _Wave(unit, substitute(h, slow))
    # An amplitude such as exp(-1/kappa) is no slower than the wave, but then it ends the wave too.
    wild_ends = (end for end in (0, 1) if monomial_part(unit)[end] < 0)
    orders = (order_at(wave.amplitude, end) for end in wild_ends)
    return wave if all(o and all(e.is_finite for e in o.decay) for o in orders) else None


def _depth(bits: int) -> float:
    """What is left out is of the order exp(-depth)."""
    return (bits + 48) * math.log(2)


def _first_phase(wave: _Wave, powers: Pair, marks: tuple[Real, ...], bits: int) -> Real:
    """A phase beyond which everything else in the integrand is slow beside the wave."""
    phase = Formula(wave.phase, 32)
    exponents = monomial_part(wave.phase)[:2]
    amplitude = wave.amplitude
    places = [*marks] if magnification(amplitude) else []
    if max(exponents) <= 0:  # The phase does not start from 0.
        places.append(phase.ctx.zero)
    start = max((phase(LogitPoint(u, phase.ctx)) for u in places), default=0)
    # A power x^-s of the phase has its peak resolved from here on, whatever w is.
    inner_powers = (f for f in amplitude.atoms(sy.Pow) if f.has(*ENDS) and f.exp.is_number)
    inner = sum(abs(float(f.exp)) for f in inner_powers)
    at_ends = zip(powers, exponents, strict=True)
    steepness = max((abs(s) + inner) / float(e) ** 2 for s, e in at_ends if e < 0)
    start += 2 * math.sqrt(_depth(bits) * steepness)
    others = [w for w in amplitude.atoms(sy.sin, sy.cos) if w.has(*ENDS)]
    start += sum(8 << magnification(other.args[0] * other) for other in others)
    if start > _MOST_PHASE:
        raise PrecisionError("h oscillates too fast, too early, to be followed or averaged")
    return start


class _Mean:
    """(h, h H) averaged over a period, by the trapezoid rule on as many angles as it takes.

    The phase's own part of h H is a derivative in the angle, whose mean is 0.
    """

    def __init__(self, wave: _Wave, angles: int, bits: int, *, with_H: bool) -> None:
        h = monomial_part(wave.h)[2]
        self._exprs = (h, h * KAPPA * log_derivative(wave.h) if with_H else sy.S.Zero)
        self._angles, self._bits = angles, bits
        self._rules = [self._rule(), self._rule()]

    def _rule(self) -> list[Formula]:
        n = self._angles
        if n > _MOST_ANGLES:
            raise PrecisionError("the mean of h over its oscillation did not settle")
        self._angles *= 2
        # Each rule starts at another angle, so that a high harmonic cannot fool two alike.
        angles = [(2 * sy.pi * j + 1) / n for j in range(n)]
        sums = (sy.Add(*(substitute(f, {_THETA: a}) for a in angles)) for f in self._exprs)
        return [Formula(total / n, self._bits, may_vanish=i > 0) for i, total in enumerate(sums)]

    def __call__(self, point: LogitPoint) -> Pair:
        while True:
            (rough, rough_slope), (h, slope) = ([f(point) for f in rule] for rule in self._rules)
            change = abs(h - rough) + abs(slope - rough_slope)
            if change <= h.context.ldexp(abs(h) + abs(slope), -self._bits - 24):
                return h, slope
            self._rules = [self._rules[1], self._rule()]


class _Window:
    """The exact (h, h H) up to the phase `start`, fading into the mean."""

    def __init__(
        self, wave: _Wave, exact: Callable[[LogitPoint], Pair], mean: _Mean, start: Real, bits: int
    ) -> None:
        self._exact, self._mean, self._ctx = exact, mean, context(bits + GUARD_BITS)
        self._x, self._y, self._c = (number(e, self._ctx) for e in monomial_part(wave.phase))
        self._sigma, self._reach = 2 * math.sqrt(_depth(bits)), 2 * _depth(bits)
        self._centre = float(start) + self._reach

    def _phase(self, point: LogitPoint) -> Real:
        return self._c * monomial(point, self._x, self._y)

    def __call__(self, point: LogitPoint) -> Pair:
        beyond = self._phase(point) - self._centre
        if abs(beyond) >= self._reach:
            return (self._mean if beyond > 0 else self._exact)(point)
        share = self._ctx.erfc(beyond / self._sigma) / 2
        (h, slope), (mean_h, mean_slope) = self._exact(point), self._mean(point)
        return mean_h + share * (h - mean_h), mean_slope + share * (slope - mean_slope)

    def cuts(self) -> tuple[Real, ...]:
        """Where the wave ends, and where it is still slow: between them the nodes must be dense."""
        ctx, end = self._ctx, self._centre + self._reach
        sides = [(ctx.mpf(-(2**16)), ctx.zero), (ctx.zero, ctx.mpf(2**16))]
        excesses = [partial(self._log_excess, level) for level in (end, end / 8)]
        brackets = ((f, a, b) for f in excesses for a, b in sides if f(a) * f(b) < 0)
        return tuple(root_between(f, a, b, 0.01) for f, a, b in brackets)

    def _log_excess(self, level: float, u: Real) -> Real:
        return self._ctx.ln(self._phase(LogitPoint(u, self._ctx)) / level)
