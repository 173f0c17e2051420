"""The prior's part of each moment, sampled on panels of z, where log(kappa/(1-kappa)) = sinh z.

In z both singular ends are decaying tails, logarithmic ones included. A panel is sampled in
doubles, or, if it is marked sharp, in ball arithmetic, which loses nothing to cancellation.
"""

import math
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
import sympy as sy
from flint import arb, fmpq

from ....theory.errors import PrecisionError
from ....theory.formulas.mixtures import Mixture
from ....theory.formulas.symbols import KAPPA_BAR
from ....theory.precision import working_precision
from ....theory.priors.prior import Prior
from ....theory.priors.split import ENDS, monomial_part
from ....theory.quantities import Moment
from ...arithmetic.balls import REAL, extended
from ...arithmetic.doubles import DOUBLES, EPS, Array, Mask, TrackedDouble
from ...arithmetic.mixtures import for_doubles
from ...arithmetic.multiprecision import context, number
from ...arithmetic.program import Program
from ..formula import INPUTS
from .chebyshev import DEGREE, nodes_on

LOG_KAPPA, LOG_KAPPA_BAR = INPUTS[2:]
_PRECISIONS = (96, 192, 512, 2048, 8192)
_LARGEST = 1e300
_KEPT_MESHES = 4
_NUDGE = 2.0**-100  # Off a removable singularity, such as one at kappa = 1/2.
_BALLS = extended(REAL, {sy.log: lambda x: abs(x).log()}).with_functions(
    {Mixture: for_doubles}
)  # As in DOUBLES.


class Sample(NamedTuple):
    """Arrays indexed by node, moment (or a single entry for all), a single entry, and panel.

    The integrand is factor * exp(whole + fraction), to a relative `error`; the factor is
    (1-kappa) H or 1. Kappa is kappa + kappa_rest. The pairs hold more digits than one double could.
    """

    whole: Array
    fraction: Array
    error: Array
    factor: Array
    factor_error: Array
    u: Array
    kappa: Array
    kappa_rest: Array
    kappa_error: Array
    kappa_bar: Array


def log_sigmoid(u: Array) -> Array:
    """log(kappa) at u, and log(1 - kappa) at -u."""
    return np.minimum(u, 0.0) - np.log1p(np.exp(-abs(u)))


def rough_inputs(u: Array, doubt: Any = 0.0) -> list[TrackedDouble]:
    """The values of `INPUTS`, where u itself may be off by `doubt`."""
    small = np.exp(-abs(u))
    kappa, kappa_bar = (np.where(side, 1.0, small) / (1 + small) for side in (u > 0, u < 0))
    values = kappa, kappa_bar, log_sigmoid(u), log_sigmoid(-u)
    slopes = kappa * kappa_bar, kappa * kappa_bar, kappa_bar, kappa
    errors = (EPS * abs(x) + doubt * slope for x, slope in zip(values, slopes, strict=True))
    return list(map(TrackedDouble.rounded, values, errors))


def _log_of(product: sy.Expr) -> sy.Expr:
    pairs = (factor.as_base_exp() for factor in sy.Mul.make_args(product) if factor != 1)
    return sy.Add(*(n if base is sy.E else n * sy.log(base, evaluate=False) for base, n in pairs))


def _with_log_inputs(expr: sy.Expr) -> sy.Expr:
    """Write kappa^c as exp(c log kappa), which survives an underflow of kappa."""
    return expr.replace(
        lambda e: e.is_Pow and e.base in ENDS and not e.exp.is_Integer,
        lambda e: sy.exp(e.exp * sy.log(e.base), evaluate=False),
    )


def _constant_and_rest(expr: sy.Expr) -> tuple[sy.Expr, set[sy.Expr]]:
    """A sum's or a product's constant part, and its other operands. `as_independent` is slow."""
    rest = {argument for argument in expr.args if not argument.is_number}
    return expr.func(*(argument for argument in expr.args if argument not in rest)), rest


class Integrand:
    """kappa^(p/2 + k) (1-kappa)^j [H] density dkappa/dz for some moments, less the constant.

    For the "excess" kernel a factor 1 - kappa is moved here from the kernel, to tame j = -1 and H.
    """

    def __init__(self, prior: Prior, p: int, moments: tuple[Moment, ...]) -> None:
        self.prior, self.p, self.moments = prior, p, moments
        # Powers of kappa are collected exactly: at a = -p/2 they must cancel to nothing.
        a, b, rest = monomial_part(prior.split_h.as_independent(*ENDS, as_Add=False)[1])
        s, b = sy.Rational(p, 2) + prior.a + a, prior.b + b
        self.log_rest = _with_log_inputs(_log_of(rest))
        self._outputs = [
            (s + m.k) * LOG_KAPPA
            + (b + m.j + int(m.kernel == "excess") - int(m.times_H)) * LOG_KAPPA_BAR
            for m in moments
        ]
        self._times_H = np.array([m.times_H for m in moments])[:, None, None]
        self.has_H = any(m.times_H for m in moments)
        H = sy.Add.make_args(prior.split_H) if self.has_H else ()
        self._outputs += [self.log_rest, _with_log_inputs(sy.Add(*(KAPPA_BAR * t for t in H)))]
        self._in_doubles = Program(self._outputs, INPUTS, DOUBLES)
        self._in_balls = cache(lambda bits: Program(self._outputs, INPUTS, _BALLS))
        self._kept_sharp_rows = cache(self._sharp_rows)
        self._kept_rough_rows = lru_cache(_KEPT_MESHES)(
            lambda *ends: self._rough_rows(nodes_on(*map(np.frombuffer, ends)))
        )

    @cached_property
    def scales(self) -> Array:
        """Far values of u at which h may turn, as c + kappa^n does at log(c)/n."""
        ctx, parts = context(64), set(sy.preorder_traversal(self.log_rest))
        pairs = [_constant_and_rest(part) for part in parts if part.is_Mul or part.is_Add]
        constants = {*(part for part in parts if part.is_number), *(c for c, _ in pairs)}
        found = {c: abs(number(c, ctx)) for c in constants}
        sizes = [min(abs(float(ctx.ln(size))), _LARGEST) for size in found.values() if size]
        powers = {max(float(found[n]), 1e-290) for n, rest in pairs if rest & {*INPUTS[2:]}}
        places = np.outer(sizes, [1.0, *(1 / n for n in powers if n < 1)])
        return np.outer([-1, 1], places[places > 12]).ravel()

    def sample(self, lo: Array, hi: Array, sharp: Mask) -> tuple[Sample, Mask]:
        """Also says which panels are sharp: those asked for, and those that doubles fail on."""
        rows = self._kept_rough_rows(lo.tobytes(), hi.tobytes()).copy()
        sharp = sharp | ~self._is_sound(rows).all(axis=0)
        for panel in np.flatnonzero(sharp):
            rows[..., panel] = self._kept_sharp_rows(float(lo[panel]), float(hi[panel]))
        sample = self._named(rows[:, :, None])
        factor = np.where(self._times_H, sample.factor, 1.0)
        factor_error = self._times_H * sample.factor_error
        return sample._replace(factor=factor, factor_error=factor_error), sharp

    def log_at(self, u: Array) -> Array:
        """The first moment's log integrand at any points, as a density in u rather than z."""
        z = np.arcsinh(u)
        rows = self._rough_rows(z[:, None])[..., 0]
        with working_precision(_PRECISIONS[1]):
            for node in np.flatnonzero(~self._is_sound(rows)):
                rows[node] = self._sharp_row(arb(z[node]) + _NUDGE, _PRECISIONS[1])
        sample = self._named(rows)
        log: Array = sample.whole[:, 0] + sample.fraction[:, 0] - np.log(np.cosh(z))
        return log

    def _named(self, rows: Array) -> Sample:
        """Axis 1 holds the fields of `Sample` in order, the first three once for each moment."""
        count = len(self.moments)
        return Sample(*np.split(rows, [count, 2 * count, *range(3 * count, rows.shape[1])], axis=1))

    def _is_sound(self, rows: Array) -> Mask:
        sample = self._named(rows)
        is_close = sample.error < 1e-8 * (1 + abs(sample.whole))
        return np.asarray(is_close.all(axis=1) & np.isfinite(rows).all(axis=1))

    def _rough_rows(self, z: Array) -> Array:
        u = np.sinh(z)
        kappa, kappa_bar, *_ = inputs = rough_inputs(u)
        *powers, rest, H = (x.plain() for x in self._in_doubles(*inputs))
        shared = rest + TrackedDouble.rounded(np.log(np.cosh(z)))
        logs = [power + shared for power in powers]
        wholes = [np.rint(log.value) for log in logs]
        rows = [
            *wholes,
            *(log.value - whole for log, whole in zip(logs, wholes, strict=True)),
            *(log.error for log in logs),
            *(H.value, H.error, u, kappa.value, 0.0, kappa.error, kappa_bar.value),
        ]
        return np.stack(np.broadcast_arrays(*rows), axis=1)

    def _sharp_rows(self, lo: float, hi: float) -> Array:
        for bits in _PRECISIONS:
            with working_precision(bits):
                centre, radius = (arb(lo) + hi) / 2 + _NUDGE, (arb(hi) - lo) / 2
                rows = np.array([self._sharp_row(centre + radius * x, bits) for x in _nodes(bits)])
            found = self._named(rows)
            has_log = found.error < EPS * (1 + EPS * abs(found.whole))
            if has_log.all() and (found.factor_error < EPS * (1 + abs(found.factor))).all():
                return rows
        if np.isnan(rows).any():
            where = f"log(kappa/(1-kappa)) is near {np.sinh((lo + hi) / 2):.3g}"
            raise PrecisionError(f"{self.prior} could not be evaluated where {where}")
        return rows

    def _sharp_row(self, z: arb, bits: int) -> list[float]:
        u = z.sinh()
        small = (-abs(u)).exp()
        near, log_near = 1 / (1 + small), -small.log1p()
        far, log_far = small * near, log_near - abs(u)
        inputs = (near, far, log_near, log_far) if z.mid() > 0 else (far, near, log_far, log_near)
        *powers, rest, H = self._in_balls(bits)(*inputs)
        shared = rest + z.cosh().log()
        wholes, fractions, errors = zip(*(_parts(power + shared) for power in powers), strict=True)
        kappa = float(inputs[0])
        return [
            *(*wholes, *fractions, *errors, _clipped(H), min(float(H.rad()), _LARGEST)),
            *(_clipped(u), kappa, float(inputs[0] - kappa), 0.0, float(inputs[1])),
        ]


@lru_cache
def _nodes(bits: int) -> list[arb]:
    return [arb.sin_pi_fmpq(fmpq(i, 2 * DEGREE)) for i in range(-DEGREE, DEGREE + 1, 2)]


def _clipped(ball: arb) -> float:
    return min(max(float(ball), -_LARGEST), _LARGEST)  # In this order, NaN stays NaN.


def _parts(log: Any) -> tuple[float, float, float]:
    """The nearest whole number, what remains, and the error."""
    value = float(log)
    if abs(value) < 2.0**53:
        return round(value), float(log - round(value)), float(log.rad())
    if log < -(2**52):
        return max(value, -_LARGEST), 0.0, 0.0
    return math.nan, math.nan, math.inf


def constant_of(prior: Prior) -> TrackedDouble:
    """What `Integrand` leaves out, as a number of any size."""
    in_h, _ = prior.split_h.as_independent(*ENDS, as_Add=False)
    with working_precision(256):
        (log,) = Program([_log_of(prior.constant) + _log_of(in_h)], [], _BALLS)()
        whole, fraction, error = _parts(log)
    return TrackedDouble.rounded(np.exp(fraction), 2 * (error + EPS), float(whole))
