"""The library's function for each quantity, and the same by name for `value` and `grade`.

With `digits`, a function returns a `Value` (a list for several points): an mpmath number that is
proven where a proof is in reach, and says if it is not. Without, it returns a float or a float64
array, and `p` broadcasts against the points. `method` picks an engine by name.
"""

from collections.abc import Mapping
from functools import partial
from typing import Any, TypedDict, Unpack

import sympy as sy

from ...theory import limits
from ...theory.errors import InputError
from ...theory.formulas.evidence import Number, resting_on
from ...theory.formulas.numbers import exact_number, whole_number
from ...theory.formulas.symbols import X
from ...theory.precision import exclusive, working_precision
from ...theory.priors.families import u_shaped
from ...theory.priors.prior import Prior
from ...theory.quantities import M0, Quantity
from .admit import admit, dimension
from .digits import with_bits
from .evaluate import Method, digits_wanted, evaluate, point_by_point, read_points, variables_of

_TAUBERIAN = {"tauberian_ratio": ("w", "y2"), "tauberian_limit": ()}
TAKE_K = ("moment", *_TAUBERIAN)
DENSITIES = ("density", "log_density")


class Accuracy(TypedDict, total=False):
    digits: int | None
    method: Method | None


def delta(
    prior: Prior | str, p: object, w: object = None, *, y2: object = None, **how: Unpack[Accuracy]
) -> Any:
    """Stein's Delta at w = |y|^2/2. If it is never negative, the estimator is minimax.

    >>> delta("half_cauchy", p=10, w=5, digits=20)
    5.5226153416068228481 (proven, 20 digits)
    >>> print(delta("half_cauchy", p=5, w=1e30, digits=5))  # 30 digits cancel here.
    -2.5000e-30
    """
    return evaluate("delta", prior, p, {"w": w, "y2": y2}, **how)


def delta1(
    prior: Prior | str, p: object, w: object = None, *, y2: object = None, **how: Unpack[Accuracy]
) -> Any:
    """Delta_1 of (3.14), in Delta = p/2 - a - 2 + (1 - b) Delta_1 + Delta_2."""
    return evaluate("delta1", prior, p, {"w": w, "y2": y2}, **how)


def delta2(
    prior: Prior | str, p: object, w: object = None, *, y2: object = None, **how: Unpack[Accuracy]
) -> Any:
    """Delta_2 of (3.15)."""
    return evaluate("delta2", prior, p, {"w": w, "y2": y2}, **how)


def phi(
    prior: Prior | str, p: object, w: object = None, *, y2: object = None, **how: Unpack[Accuracy]
) -> Any:
    """The shrinkage factor: the estimator is (1 - phi/|y|^2) y."""
    return evaluate("phi", prior, p, {"w": w, "y2": y2}, **how)


def marginal(
    prior: Prior | str,
    p: object = None,
    w: object = None,
    *,
    y2: object = None,
    x: object = None,
    **how: Unpack[Accuracy],
) -> Any:
    """The marginal density of y, at w = |y|^2/2, or of one observation x."""
    return evaluate("marginal", prior, p, {"w": w, "y2": y2, "x": x}, **how)


def log_marginal(
    prior: Prior | str,
    p: object = None,
    w: object = None,
    *,
    y2: object = None,
    x: object = None,
    **how: Unpack[Accuracy],
) -> Any:
    """The logarithm of `marginal`, for where that leaves the range of doubles."""
    return evaluate("log_marginal", prior, p, {"w": w, "y2": y2, "x": x}, **how)


def moment(prior: Prior | str, p: object, w: object, k: int = 0, **how: Unpack[Accuracy]) -> Any:
    """M_k(w), the integral of kappa^(p/2 + k) exp(-w kappa) against the prior."""
    return evaluate("moment", prior, p, {"w": w}, k=whole_number(k, "k", 0, limits.EXPONENT), **how)


def risk(prior: Prior | str, p: object, norm: object, **how: Unpack[Accuracy]) -> Any:
    """The quadratic risk of the Bayes estimator where |beta| = norm."""
    return evaluate("risk", prior, p, {"norm": norm}, **how)


def posterior_mean(prior: Prior | str, x: object, **how: Unpack[Accuracy]) -> Any:
    """E[theta | x] for one observation with unit noise.

    >>> print(posterior_mean("horseshoe(tau=1e-6)", 5, digits=5))
    0.035465
    """
    return evaluate("mean", prior, None, {"x": x}, **how)


def posterior_variance(prior: Prior | str, x: object, **how: Unpack[Accuracy]) -> Any:
    """Var[theta | x] for one observation with unit noise."""
    return evaluate("variance", prior, None, {"x": x}, **how)


def shrinkage_weight(prior: Prior | str, x: object, **how: Unpack[Accuracy]) -> Any:
    """E[1 - kappa | x]: the posterior mean is this times x."""
    return evaluate("weight", prior, None, {"x": x}, **how)


def threshold(prior: Prior | str, **how: Unpack[Accuracy]) -> Any:
    """The |x| beyond which the shrinkage weight exceeds 1/2; 0 if it always does."""
    return evaluate("threshold", prior, **how)


def prior_density(
    prior: Prior | str,
    theta: object = None,
    *,
    lambda_: object = None,
    kappa: object = None,
    **how: Unpack[Accuracy],
) -> Any:
    """The prior density of theta, of the local scale lambda, or of kappa.

    >>> prior_density("horseshoe", 1, digits=22)
    0.1171979033975241002873 (proven, 22 digits)
    """
    return _density(
        "density", prior, None, {"theta": theta, "lambda": lambda_, "kappa": kappa}, **how
    )


def prior_log_density(
    prior: Prior | str,
    theta: object = None,
    *,
    lambda_: object = None,
    kappa: object = None,
    **how: Unpack[Accuracy],
) -> Any:
    """The logarithm of `prior_density`, also where that would leave the range of doubles."""
    at = {"theta": theta, "lambda": lambda_, "kappa": kappa}
    return _density("log_density", prior, None, at, **how)


def _density(
    name: str,
    prior: Prior | str,
    p: object,
    at: Mapping[str, object],
    digits: int | None = None,
    method: Method | None = None,
) -> Any:
    from .densities import density_doubles, density_number

    variable, points = read_points(name, at)
    assert variable is not None
    if (size := 1 if p is None else dimension(p)) != 1 and variable == "theta":
        raise InputError(f"{name} at theta is defined for p = 1; got p = {p}")
    with exclusive():
        request = admit(prior, size), variable, name == "log_density"
        if (digits := digits_wanted(digits, method)) is None:
            return density_doubles(*request, points)
        return point_by_point(partial(density_number, *request), variable, points, digits, method)


def posterior_quantile(prior: Prior | str, x: object, q: object, **how: Unpack[Accuracy]) -> Any:
    """The value below which the mean behind x lies with posterior probability q.

    In doubles, `x` and `q` broadcast, and the error is about 1e-9 of the result, or of the upper
    quartile at x = 0 if that is larger. With `digits`, q is one number.

    >>> posterior_quantile("horseshoe(tau=0.1)", 3, [0.025, 0.975]).round(6)
    array([-0.137622,  3.953308])
    """
    from .posterior import quantile

    with exclusive():
        prior = admit(prior, 1)
        if (digits := digits_wanted(how.get("digits"), how.get("method"))) is None:
            return quantile(prior, x, q)
        from .quantiles import quantile_number

        number_at = partial(quantile_number, prior, exact_number(q, "q"), partial(quantile, prior))
        return point_by_point(number_at, "x", x, digits, how.get("method"))


def james_stein_risk(
    p: object,
    norm: object,
    digits: int | None = None,
    method: Method | None = None,
    *,
    positive_part: bool = False,
) -> Any:
    """The quadratic risk of the James-Stein estimator (1 - (p - 2)/|y|^2) y where |beta| = norm.

    It is p - (p - 2) 1F1(1; p/2; -w), with w = norm^2/2. By parts, that is

        2 + (p - 2) w * integral over (0, 1) of (1 - kappa)^(p/2 - 1) exp(-w kappa),

    in which nothing cancels. The integral is a moment, so every engine can supply it.
    With `positive_part`, the estimator's factor is cut off at 0.

    >>> james_stein_risk(4, 2, digits=20)  # 3 + exp(-2)
    3.1353352832366126919 (proven, 20 digits)
    """
    p = size = dimension(p)
    if p < 3:
        raise InputError(f"the James-Stein estimator needs p >= 3; got p = {p}")
    formula = Quantity("James-Stein risk", 2 + (p - 2) * X**2 / 2 * M0, X)
    weight = u_shaped(a=sy.S.Half, b=sy.Rational(p, 2))
    if not positive_part:
        return evaluate("risk", weight, 1, {"norm": norm}, digits, method, formula=formula)
    from .positive_part import gain

    def number_at(point: sy.Expr, bits: int, engine: str) -> Number:
        (plain,) = with_bits(formula, admit(weight, 1), 1, [point], bits + 4, engine)
        with working_precision(bits + 64):
            return resting_on([plain], plain.ball - gain(size, point, bits + 4))

    with exclusive():
        if (digits := digits_wanted(digits, method)) is not None:
            return point_by_point(number_at, "norm", norm, digits, method)
        from .doubles import as_array, plain

        norms = as_array(norm, "norm", signed=False)
        gains = as_array([float(gain(p, sy.Rational(r), 56)) for r in norms.flat], "norm")
        return plain(james_stein_risk(p, norms) - gains.reshape(norms.shape))


def point_names(quantity: str) -> tuple[str, ...]:
    return _TAUBERIAN[quantity] if quantity in _TAUBERIAN else variables_of(quantity)


def compute(
    quantity: str,
    prior: Prior,
    p: object,
    at: Mapping[str, Any],
    digits: int | None,
    method: Method,
    k: object = 0,
    q: object = None,
) -> Any:
    """Like `evaluate`; `k` is the order of the moment in the quantities that take one."""
    if quantity in DENSITIES:
        return _density(quantity, prior, p, at, digits, method)
    if quantity == "quantile":
        if q is None or (p is not None and dimension(p) != 1):
            raise InputError("quantile is defined for p = 1, and needs x= and q=")
        return posterior_quantile(
            prior, read_points(quantity, at)[1], q, digits=digits, method=method
        )
    order = whole_number(k, "k", 0, limits.EXPONENT)
    if quantity not in _TAUBERIAN:
        return evaluate(quantity, prior, p, at, digits, method, k=order)
    from .tauberian import tauberian_limit, tauberian_ratio

    for name in at.keys() - _TAUBERIAN[quantity]:
        raise InputError(f"{quantity} does not take {name}=")
    if quantity == "tauberian_limit":
        return tauberian_limit(prior, p, order, digits)
    return tauberian_ratio(prior, p, k=order, digits=digits, method=method, **at)
