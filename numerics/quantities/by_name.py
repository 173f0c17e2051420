"""Every quantity that `value` and `grade` know by name."""

from collections.abc import Mapping
from typing import Any

from ...theory import limits
from ...theory.errors import InputError
from ...theory.formulas.numbers import whole_number
from ...theory.priors.prior import Prior
from .evaluate import Method, evaluate, variables_of

_TAUBERIAN = {"tauberian_ratio": ("w", "y2"), "tauberian_limit": ()}
TAKE_K = ("moment", *_TAUBERIAN)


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
) -> Any:
    """Like `evaluate`; `k` is the order of the moment in the quantities that take one."""
    order = whole_number(k, "k", 0, limits.EXPONENT)
    if quantity not in _TAUBERIAN:
        return evaluate(quantity, prior, p, at, digits, method, k=order)
    from .tauberian import tauberian_limit, tauberian_ratio

    for name in at.keys() - _TAUBERIAN[quantity]:
        raise InputError(f"{quantity} does not take {name}=")
    if quantity == "tauberian_limit":
        return tauberian_limit(prior, p, order, digits)
    return tauberian_ratio(prior, p, k=order, digits=digits, method=method, **at)
