"""Sharp forms of the parts of the risk, and the limits that follow from them.

The forms in tau come from Laplace's method. They are ours, and are not proved. A path is a setting
whose values are formulas in STEP, which tends to 0.
"""

from collections.abc import Mapping
from functools import lru_cache

import sympy as sy

from ..formulas.branches import gamma
from ..formulas.functions import exp, power, substitute
from ..formulas.symbols import KAPPA, P
from ..minimax.profile import limit_at
from ..priors.ends import order_at
from ..work import MILLION, at_most
from .measures import C1, C2, LEVEL, PSI2, RHO, TAU, N, Setting
from .tail import TailForm

STEP = KAPPA
# The prior's K, and its E[t] if a > 1, may take an integral: the caller puts them in.
CONSTANT, MEAN_T = sy.symbols("K mean_t", positive=True)
HALF = sy.S.Half
_STEPS = 12 * MILLION


@lru_cache(maxsize=1024)
def tends_to(f: sy.Expr) -> sy.Expr | None:
    """The limit along a path, or None if there is none or it was not found."""
    if f.is_Add:  # Term by term, unless that leaves oo - oo.
        limits = [limit_at(term, 0) for term in f.args]
        if None not in limits and (total := sy.Add(*limits)).is_extended_real:
            return total
    return limit_at(f, 0)


def with_plain_powers(f: sy.Expr) -> sy.Expr:
    """p^(1 + 1/sqrt(l)) as p exp(-sqrt(l)), whose order can be read off.

    >>> with_plain_powers(STEP ** (1 - 1 / sy.log(1 / STEP)))
    E*kappa
    """
    varying = (g for g in f.atoms(sy.Pow) if g.base == STEP and g.exp.has(STEP))
    return substitute(f, {g: exp(sy.expand_mul(-g.exp * sy.log(1 / STEP))) for g in varying})


def leading_log(f: sy.Expr) -> sy.Expr:
    """A formula whose ratio to log f tends to 1, with as few nested logarithms as may be."""
    order = order_at(f, 0) if f.has(STEP) else None
    if order and order.power.is_nonzero:
        return order.power * sy.log(STEP)
    factors = sy.Mul.make_args(f)  # SymPy leaves log(exp(z)) alone, as z might not be real.
    exponents = (factor.exp for factor in factors if isinstance(factor, sy.exp))
    return sy.Add(*exponents, sy.log(sy.Mul(*(g for g in factors if not isinstance(g, sy.exp)))))


def sharp_form(part: str, tail: TailForm | None, setting: Setting) -> sy.Expr | None:
    """A formula whose ratio to the part tends to 1 where `is_asymptotic`; None if none is known."""
    if part.startswith("oracle_"):
        u = setting[PSI2]
        v = u / setting[P] ** 2
        if part == "oracle_cutoff":
            return sy.sqrt(sy.log(v))
        return sy.exp(-sy.log(v) / (2 * u)) * sy.sqrt(2 / (sy.pi * v * sy.log(v)))
    if part == "bonferroni_cutoff":
        return sy.sqrt(2 * sy.log(setting[N] / setting[LEVEL]))
    if part == "worst_bias":
        return _worst_bias(tail, setting[TAU], setting[RHO])
    if not part.startswith("eb_"):
        return _in_tau(tail, setting[TAU]).get(part)
    tau = _typical_estimate(setting)
    forms = _in_tau(tail, tau)
    if part == "eb_type2" and forms:
        return sy.erf(forms["cutoff"] / sy.sqrt(2 * (1 + setting[PSI2])))
    return tau if part == "eb_tau" else forms.get("type1")


def is_asymptotic(part: str, path: Setting) -> bool:
    """Whether the path leads where the part's sharp form holds, without oscillating."""
    if part.startswith("oracle_"):
        vanishing = [path[P], 1 / path[PSI2]]
    elif part == "bonferroni_cutoff":
        vanishing = [path[LEVEL] / path[N]]
    elif part.startswith("eb_"):  # The count of large observations must settle on its mean.
        tau = _typical_estimate(path)
        vanishing = [tau, 1 / (path[N] * tau), power(path[N], -path[C1] / 2) / tau]
    else:
        vanishing = [path[TAU]]
    return all(tends_to(f) == 0 and not f.has(sy.sin, sy.cos) for f in vanishing)


def _worst_bias(tail: TailForm | None, tau: sy.Expr, rho: sy.Expr) -> sy.Expr | None:
    """Just below the cutoff x is shrunk to 0; well above it, by (2a + 1)/x."""
    cutoff = _in_tau(tail, tau).get("cutoff")
    if tail is None or cutoff is None or rho.has(STEP):
        return None
    return (2 * tail.a + 1) / (rho * cutoff) if rho > 1 else cutoff


def _typical_estimate(setting: Setting) -> sy.Expr:
    """The share of observations beyond sqrt(c1 log n), over c2, when signals outnumber the rest."""
    reach = setting[C1] * sy.log(setting[N]) / (2 * (1 + setting[PSI2]))
    return setting[P] * sy.erfc(sy.sqrt(reach)) / setting[C2]


@lru_cache(maxsize=256)
def _in_tau(tail: TailForm | None, tau: sy.Expr) -> Mapping[str, sy.Expr]:
    order = tail and tail.order
    if not (tail and order and tail.a.is_positive and order.coefficient.is_positive):
        return {}
    if order.coefficient.has(sy.AccumBounds) or not all(e.is_finite for e in order.decay):
        return {}
    a, log_t = tail.a, -2 * leading_log(tau)  # The posterior's heavy component sits near 1/tau^2.
    y = a * log_t
    L = order.coefficient * power(log_t, order.log_power) * power(sy.log(log_t), order.loglog_power)
    heavy = CONSTANT * L * power(tau, 2 * a)
    A = heavy * gamma(a + HALF) / sy.sqrt(sy.pi)
    forms = {
        "cutoff": sy.sqrt(2 * y),
        "type1": A * power(y, -a - 1),
        "null_mse": 2 * A * power(y, -a),
        # The worst theta lies a little short of the cutoff. No limit depends on by how much.
        "worst_mse": (sy.sqrt(2 * y) - sy.sqrt(sy.log(y))) ** 2 if y.is_number else 2 * y,
        "worst_variance": sy.sqrt(y / sy.pi),
    }
    if (1 - a).is_positive:
        forms["null_variance"] = 2 * A * power(y, 1 - a) / (1 - a)
    elif (a - 1).is_positive:  # Near x = 0 the weight is now tau^2 E[t], which can dominate.
        forms["null_variance"] = MEAN_T * tau**2
        forms["null_mse"] += (MEAN_T * tau**2) ** 2
    elif a == 1 and (order.log_power + 1).is_positive:
        forms["null_variance"] = heavy * log_t / (order.log_power + 1)
    return forms


def limit_by_forms(f: sy.Expr, forms: Mapping[sy.Expr, sy.Expr]) -> sy.Expr | None:
    """The limit of f, given the sharp forms of its parts; None if these do not settle it.

    A form is right only up to a factor that tends to 1. So each is given an unknown factor, and
    the limit counts only if it stays the same as these go to 1.

    >>> c = sy.Symbol("c")
    >>> limit_by_forms(c * STEP + STEP, {c: 2 / STEP}), limit_by_forms(c - 2 / STEP, {c: 2 / STEP})
    (2, None)
    """
    factors = {part: sy.Symbol(f"factor {i}", positive=True) for i, part in enumerate(forms)}
    ones = dict.fromkeys(factors.values(), sy.S.One)
    loose = substitute(f, {part: factors[part] * form for part, form in forms.items()})
    plain = substitute(loose, ones)
    with at_most(_STEPS):
        limit = tends_to(loose)
        if limit is not None and substitute(limit, ones) == tends_to(plain):
            return substitute(limit, ones)
    return None
