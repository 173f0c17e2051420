"""The inputs at which quadrature scripts go wrong, for any family."""

from collections.abc import Iterator

import sympy as sy

from ...theory.formulas.lists import parse_list
from ...theory.formulas.symbols import P
from ...theory.priors.prior import Prior

# Each list starts with an ordinary value. The others are tried one at a time, against it.
_DIMENSIONS = "10, 3, 1000"
_SCALES = "1, 0.1, 1e-4, 1e-12, 1e-100, 1e-300"
_POSITIVE = "0.5, 0.001, 20"
_REAL = "-2, 1.5, -50, 50"


def hard_settings(prior: Prior, fixed: set[str], needs_p: bool) -> Iterator[dict[str, sy.Expr]]:
    """Values for p, for tau, and for each parameter that was left out."""
    names = [*prior.parameters, *sorted(prior.defaulted & {"tau"}), *(["p"] if needs_p else [])]
    choices = {name: _choices(prior, name) for name in dict.fromkeys(names) if name not in fixed}
    usual = {name: values[0] for name, values in choices.items()}
    yield usual
    for name, values in choices.items():
        yield from (usual | {name: value} for value in values[1:])


def _choices(prior: Prior, name: str) -> list[sy.Expr]:
    if name in prior.family.positive or name == "p":
        return parse_list({"p": _DIMENSIONS, "tau": _SCALES}.get(name, _POSITIVE))
    if prior.a.is_Symbol and prior.a.name == name:  # The marginal is barely finite near -p/2.
        return [sy.S.Half, sy.S.Zero, sy.Rational(1, 100) - P / 2]
    return parse_list(_REAL)


def hard_points(variable: str, prior: Prior, p: int) -> list[sy.Expr]:
    """Zero, the stretch where the posterior leaves kappa = 1, and the far tail."""
    if variable == "x":
        tau = prior.tail.tau if prior.tail else sy.S.One
        # The weight passes 1/2 near sqrt(4 a log(1/tau)).
        jump = int(sy.sqrt(abs(4 * prior.a * sy.log(tau)).evalf()))
        points = [*parse_list("0, 1e-8, 0.5, 2, 5, 40, 1000, 1e6"), jump, jump + 1, jump + 2]
    elif variable == "norm":
        points = [0, sy.S.Half, sy.floor(sy.sqrt(p)) + 1, 4 * sy.floor(sy.sqrt(p)) + 10]
    else:
        points = [*parse_list("0, 1e-12, 1, 1e6, 1e12, 1e30"), sy.Rational(p, 2), p + 5, 10 * p]
    return sorted({sy.S(point) for point in points})
