"""One prior at every global scale: the values of the parts, and the constants in their limits."""

import math
from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from typing import TypeVar

import numpy as np
import sympy as sy
from scipy.special import ndtri_exp

from ...theory.errors import InputError, PrecisionError
from ...theory.formulas.numbers import exact
from ...theory.formulas.symbols import P
from ...theory.priors.ends import order_at
from ...theory.priors.families import density
from ...theory.priors.prior import Prior
from ...theory.quantities import M0, M, Moment, Quantity
from ...theory.sparsity import measures
from ...theory.sparsity.measures import C1, C2, LEVEL, PART, PSI2, RHO, TAU, N, Setting, parts_of
from ...theory.sparsity.sharp import CONSTANT, MEAN_T
from ...theory.sparsity.tail import TailForm
from ..engines.floats.scales import Scales
from ..quantities.admit import admit
from ..quantities.doubles import values
from .empirical import empirical, log_two_tails
from .estimation import Estimation, estimation, log_worst_bias
from .tail_findings import at_unit_scale, tail_constant

_LOG_TAU = (-1e5, 700.0)

Result = TypeVar("Result")


def with_a_scale(prior: Prior) -> Prior:
    """The prior at tau = 1. One of the first paper's families is given a tau by `density`."""
    if prior.tau is not None:
        return at_unit_scale(prior)
    return density(prior.density) if prior.density.free_symbols else density("1/(1 + t)^2")


@lru_cache(maxsize=64)
def model_of(prior: Prior, fine: bool = False) -> "Model":
    return Model(admit(with_a_scale(prior), 1), fine)


def log_of(number: sy.Expr, name: str) -> float:
    value = number.evalf(20)
    if not (value.is_Float and value > 0):
        shown = value.evalf(3) if value.is_extended_real else "no real number"
        raise InputError(f"{name} must be positive and finite; got {shown}")
    return float(sy.log(value))


def require_scale(tau: sy.Expr, name: str = "tau") -> float:
    """log tau, if the quadrature reaches that far."""
    log_tau = log_of(tau, name)
    if not _LOG_TAU[0] <= log_tau <= _LOG_TAU[1]:
        raise InputError(f"{name} must lie between exp({_LOG_TAU[0]:g}) and exp({_LOG_TAU[1]:g})")
    return log_tau


def _remembered(compute: Callable[..., Result]) -> Callable[..., Result]:
    """A cache that keeps failures too: they cost the most, and several measures share each."""

    @lru_cache(maxsize=4096)
    def outcome(*arguments: float) -> Result | str:
        try:
            return compute(*arguments)
        except PrecisionError as error:
            return str(error)

    def recall(*arguments: float) -> Result:
        if isinstance(found := outcome(*arguments), str):
            raise PrecisionError(found)
        return found

    return recall


class Model:
    """For an admitted prior at tau = 1. With `fine`, the quadrature in x takes half the step."""

    def __init__(self, prior: Prior, fine: bool) -> None:
        self.prior, self._fine, self._scales = prior, fine, Scales(prior)
        self._cutoff = _remembered(self._scales.threshold)
        self._estimation = _remembered(self._estimate)
        self._empirical = _remembered(partial(empirical, self._cutoff))

    @cached_property
    def tail(self) -> TailForm | None:
        """K t^(-a-1) L(t) with no power of t left in L, if the prior is proper and has it."""
        typed = TailForm.of(self.prior)
        return typed.regular if typed and self.prior.has_finite_marginal(0) else None

    @property
    def has_light_tail(self) -> bool:
        order = order_at(self.prior.shape.h, 0)
        return order is not None and order.power == sy.oo

    def measure(self, name: str, setting: Setting) -> sy.Float:
        parts = {PART[part]: self.part(part, setting) for part in parts_of(name)}
        inputs = {symbol: value.evalf(25) for symbol, value in setting.items()}
        return measures.MEASURES[name].xreplace(parts | inputs).evalf(20)

    def part(self, name: str, setting: Setting) -> sy.Float:
        """A SymPy Float, whose exponent has no bounds."""
        return sy.exp(sy.Float(self._log_part(name, setting), 20))

    def with_constants(self, formula: sy.Expr) -> sy.Expr:
        """Put in the prior's K and E[t]."""
        if formula.has(CONSTANT):
            formula = formula.xreplace({CONSTANT: self._constant})
        return formula.xreplace({MEAN_T: self._mean_t}) if formula.has(MEAN_T) else formula

    @cached_property
    def _constant(self) -> sy.Expr:
        return exact(tail_constant(self.prior))

    @cached_property
    def _mean_t(self) -> sy.Expr:
        mean_t = Quantity("E[t]", M(Moment(-1, 1)) / M0)
        return exact(float(values(mean_t, self.prior, 0, np.zeros(1))[0]))

    def _log_part(self, name: str, setting: Setting) -> float:
        if name.startswith("eb_"):
            logs = (log_of(setting[symbol], symbol.name) for symbol in (N, P))
            rest = (float(setting[symbol]) for symbol in (PSI2, C1, C2))
            return float(getattr(self._empirical(*logs, *rest), name))
        if name == "worst_bias":
            return self._log_worst_bias(require_scale(setting[TAU]), float(setting[RHO]))
        if name.startswith(("null_", "worst_")):
            log = float(getattr(self._estimation(require_scale(setting[TAU])), name))
            if math.isnan(log):
                raise PrecisionError("the variance is bounded, so the worst error is infinite")
            return log
        cutoff = self._cutoff_of(name.rpartition("_")[0], setting)
        if name.endswith("type1"):
            return float(log_two_tails(cutoff))
        return math.log(cutoff) if cutoff else -math.inf

    def _log_worst_bias(self, log_tau: float, rho: float) -> float:
        if self.tail is None or log_tau > 0:
            raise InputError("worst_bias needs a proper prior with a polynomial tail, and tau <= 1")
        start = rho * math.sqrt(-4 * float(self.tail.a) * log_tau)
        return log_worst_bias(self._scales, log_tau, self._cutoff(log_tau), start)

    def _cutoff_of(self, procedure: str, setting: Setting) -> float:
        if procedure == "oracle":
            u, log_odds = float(setting[PSI2]), log_of(1 / setting[P] - 1, "1/p - 1")
            return math.sqrt(max((1 + 1 / u) * (math.log1p(u) + 2 * log_odds), 0))
        if procedure == "bonferroni":
            return -float(ndtri_exp(log_of(setting[LEVEL] / (2 * setting[N]), "level/n")))
        return self._cutoff(require_scale(setting[TAU]))

    def _estimate(self, log_tau: float) -> Estimation:
        return estimation(self._scales, log_tau, self._cutoff(log_tau), 1.0 if self._fine else 2.0)
