"""The parts of the risk once more, by a route that shares no code with the doubles.

The posterior comes from the ball engine, and a mean over x from the trapezoid rule.
"""

import math
from contextlib import suppress
from functools import lru_cache

import mpmath
import numpy as np
import sympy as sy
from scipy.optimize import minimize_scalar

from ...theory.errors import InputError, PrecisionError
from ...theory.formulas.symbols import P
from ...theory.precision import working_precision
from ...theory.priors.prior import Prior
from ...theory.sparsity.measures import LEVEL, PSI2, TAU, N, Setting
from ..arithmetic.doubles import Array
from ..quantities.evaluate import evaluate
from .model import Model
from .risk_row import ACCURACY

_DIGITS = 13
_SPREAD = 8  # The normal density is below 1e-14 beyond it.
_MOST_NODES = 4_000


def is_confirmed(model: Model, part: str, setting: Setting) -> bool:
    """Whether a second method gives the same value, well within its stated accuracy."""
    with suppress(InputError, PrecisionError), working_precision(80):
        first = mpmath.mpf(model.part(part, setting))
        second = _again(model.prior, part, setting, first)
        return second is not None and bool(abs(first - second) <= ACCURACY / 4 * first)
    return False


def _again(prior: Prior, part: str, setting: Setting, first: mpmath.mpf) -> mpmath.mpf | None:
    at = {symbol: mpmath.mpf(value.evalf(25)) for symbol, value in setting.items()}
    if part == "bonferroni_cutoff":  # One step of Newton's method.
        return first + (mpmath.ncdf(-first) - at[LEVEL] / (2 * at[N])) / mpmath.npdf(first)
    if part.startswith("oracle_"):
        square = (1 + 1 / at[PSI2]) * mpmath.log((1 + at[PSI2]) * (1 / at[P] - 1) ** 2)
        cutoff = mpmath.sqrt(max(square, 0))
    elif part in ("cutoff", "type1"):
        cutoff = _cutoff(prior.bind(tau=setting[TAU]))
    elif part.endswith(("_mse", "_variance")):
        return _risk(prior.bind(tau=setting[TAU]), *part.split("_"))
    else:
        return None
    return 2 * mpmath.ncdf(-cutoff) if part.endswith("type1") else cutoff


@lru_cache(maxsize=256)
def _cutoff(prior: Prior) -> mpmath.mpf:
    return evaluate("threshold", prior, digits=_DIGITS + 3).value


@lru_cache(maxsize=256)
def _posterior(prior: Prior, name: str) -> tuple[Array, Array]:
    """The mean or variance on a grid. Its poles lie about pi/cutoff from the real line."""
    cutoff = min(float(_cutoff(prior)), _MOST_NODES)
    step = sy.Rational(1, math.ceil(1.5 * cutoff + 3))
    count = math.ceil((cutoff + 2 * _SPREAD) * step.q)
    if count > _MOST_NODES:
        raise PrecisionError("the grid would be too fine")
    x = [step * n for n in range(1, count)]
    half = np.array([float(v.value) for v in evaluate(name, prior, at={"x": x}, digits=_DIGITS)])
    grid = float(step) * np.arange(1 - count, count)
    if name == "mean":
        return grid, np.r_[-half[::-1], 0, half]
    centre = float(evaluate(name, prior, at={"x": 0}, digits=_DIGITS).value)
    return grid, np.r_[half[::-1], centre, half]


def _risk(prior: Prior, case: str, loss: str) -> float:
    x, values = _posterior(prior, "mean" if loss == "mse" else "variance")
    step = x[-1] / (len(x) // 2)

    def risk(theta: float) -> float:
        losses = (values - theta) ** 2 if loss == "mse" else values
        return float(step * losses @ np.exp(-((x - theta) ** 2) / 2)) / math.sqrt(2 * math.pi)

    if case == "null":
        return risk(0)
    best = max(x[(x >= 0) & (x <= x[-1] - _SPREAD)], key=risk)
    near = (best - step, best + step)
    return float(-minimize_scalar(lambda t: -risk(t), bounds=near, options={"xatol": 1e-7}).fun)
