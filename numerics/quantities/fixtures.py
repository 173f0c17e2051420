"""Reference values as records that say exactly what was computed, and how."""

import math
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import product, starmap
from typing import Any, NamedTuple

import sympy as sy

from ... import __version__
from ...theory import limits
from ...theory.errors import InputError
from ...theory.formulas.functions import substitute
from ...theory.formulas.lists import exact_list, parse_list
from ...theory.formulas.printing import decimal_text
from ...theory.formulas.symbols import P, named
from ...theory.priors.parse import as_prior
from ...theory.priors.prior import Prior
from .admit import dimension
from .densities import is_in_range
from .evaluate import POINT_NAMES, Method
from .functions import DENSITIES, TAKE_K, compute, james_stein_risk, point_names

Record = dict[str, object]
Lists = dict[str, list[sy.Expr]]


class Setting(NamedTuple):
    """All that a record holds but its point. `order` has k or q, if the quantity takes one."""

    prior: Prior
    p: int
    order: dict[str, Any]
    shared: Record


class Fixture(NamedTuple):
    columns: list[str]
    batches: Iterator[list[Record]]


Part = tuple[Setting, Lists]  # With some of the points.

_RESULTS = ("value", "digits", "method", "proven", "version")
# Few enough that each part repays its preparation.
_MOST_PARTS = 50
_LEAST_NORMS, _LEAST_POINTS = 25, 5_000
# Where quadrature scripts go wrong. A list starts with an ordinary value, and the others are tried
# one at a time, against it.
_DIMENSIONS = "10, 3, 1000"
_SCALES = "1, 0.1, 1e-4, 1e-12, 1e-100, 1e-300"
_POSITIVE = "0.5, 0.001, 20"
_REAL = "-2, 1.5, -50, 50"
_LEVELS = "1e-10, 0.025, 0.5"
_ENDS_OF = {  # theta is in units of tau.
    "theta": "1e-100, 1e-8, 0.5, 3, 40, 1000, 1e6",
    "lambda": "1e-100, 1e-8, 0.5, 1, 40, 1e8, 1e100",
    "kappa": "1e-300, 1e-8, 0.25, 0.5, 0.9990234375, 1 - 2^-40",
}


def reference_values(
    quantity: str,
    prior: Prior | str,
    p: object = None,
    at: Mapping[str, object] | None = None,
    *,
    digits: int | None = None,
    method: Method = "ball",
    hard: bool = False,
    progress: Callable[[list[Part]], Iterable[Part]] = iter,
) -> list[Record]:
    """One record for each combination in `at`, which may list points, p, k and parameters.

    Each entry of `at` is a number, several, or a LIST as text.
    With `hard`, whatever was left out takes values at which other software tends to fail.
    `progress` may wrap the parts of the work, as a progress bar does.

    >>> [record["value"] for record in reference_values("variance", "horseshoe", at={"x": [0]})]
    [0.333333333333333 (proven, 15 digits)]
    """
    fixture = fixture_for(quantity, prior, p, at, digits, method, hard, progress)
    return [record for batch in fixture.batches for record in batch]


def fixture_for(
    quantity: str,
    prior: Prior | str,
    p: object,
    at: Mapping[str, object] | None,
    digits: int | None,
    method: Method,
    hard: bool,
    progress: Callable[[list[Part]], Iterable[Part]],
) -> Fixture:
    """As `reference_values`, but each batch is computed only when it is asked for."""
    lists = {name: exact_list(values, name) for name, values in (at or {}).items()}
    if p is not None and "p" in lists:
        raise InputError("p is given twice")
    lists |= {} if p is None else {"p": [sy.Integer(dimension(p))]}
    if math.prod(map(len, lists.values())) > limits.POINTS:
        raise InputError(f"the lists give more than the limit of {limits.POINTS:,} points")
    own = (*POINT_NAMES, *point_names(quantity))
    points = {name: lists.pop(name) for name in list(lists) if name in own}
    if prior in ("james_stein", "james_stein_plus"):
        records = list(_james_stein(quantity, str(prior), lists, points, digits, method))
        return Fixture([*records[0]], iter([records]))
    prior = as_prior(prior)
    variable = next(iter(points), None) or _usual_variable(quantity, prior, lists)
    needs_p = variable != "x" and quantity not in ("threshold", *DENSITIES)
    if hard and quantity == "quantile":
        lists.setdefault("q", parse_list(_LEVELS))
    extras = list(_hard_settings(prior, set(lists), needs_p)) if hard else [{}]
    given = (dict(zip(lists, row, strict=True)) for row in product(*lists.values()))
    settings = [
        _setting(quantity, prior, one | extra, needs_p) for one, extra in product(given, extras)
    ]

    def batch(setting: Setting, where: Lists) -> list[Record]:
        bound, size, order, shared = setting
        if hard and variable and not points:
            where = {variable: _hard_points(variable, bound, size)}
        return _records(
            shared, where, compute(quantity, bound, size, where, digits, method, **order)
        )

    shares = [points] if method == "float" else _shares(points)
    places = [*points] or ([variable] if variable else [])
    names = (name for setting in settings for name in (*setting.shared, *places, *_RESULTS))
    return Fixture([*dict.fromkeys(names)], starmap(batch, progress([*product(settings, shares)])))


def _setting(quantity: str, prior: Prior, given: dict[str, sy.Expr], needs_p: bool) -> Setting:
    order = {"k": given.pop("k", 0)} if quantity in TAKE_K else {}
    order |= {"q": given.pop("q")} if quantity == "quantile" and "q" in given else {}
    size = dimension(given.setdefault("p", None if needs_p else sy.S.One))
    values = {n: substitute(v, {P: given["p"]}) for n, v in given.items()}
    bound = prior.bind(**values)
    # Numeric parameters get a column each, so that another program need not read the prior.
    free = (
        (n, x) for n, x in values.items() if n in {*prior.parameters} - {"p", "prior", "quantity"}
    )
    numbers = {n: decimal_text(x) for n, x in (*bound.arguments, *free) if x.is_Rational}
    shared = {"quantity": quantity, "prior": bound.in_full(), **numbers, "p": size, **order}
    shared |= {"q": decimal_text(order["q"])} if "q" in order else {}
    return Setting(bound, size, order, shared)


def _shares(points: Lists) -> list[Lists]:
    count = max(map(len, points.values()), default=1)
    size = max(_LEAST_NORMS if "norm" in points else _LEAST_POINTS, math.ceil(count / _MOST_PARTS))
    starts = range(0, count, size)
    return [{name: numbers[i : i + size] for name, numbers in points.items()} for i in starts]


def _james_stein(
    quantity: str, name: str, lists: Lists, points: Lists, digits: int | None, method: Method
) -> Iterator[Record]:
    if (quantity, list(lists), list(points)) != ("risk", ["p"], ["norm"]):
        raise InputError(f"{name} has only a risk, which takes p and norm=")
    for p in lists["p"]:
        risks = james_stein_risk(
            p, points["norm"], digits, method, positive_part=name.endswith("plus")
        )
        yield from _records({"quantity": quantity, "prior": name, "p": p}, points, risks)


def _usual_variable(quantity: str, prior: Prior, lists: Lists) -> str | None:
    names = point_names(quantity)
    return "x" if "x" in names and prior.tau and "p" not in lists else next(iter(names), None)


def _records(shared: Record, points: Lists, result: Any) -> list[Record]:
    values = [result] if not points else result if isinstance(result, list) else result.tolist()
    return [
        {
            **shared,
            **{name: decimal_text(numbers[row]) for name, numbers in points.items()},
            "value": value,
            "digits": getattr(value, "digits", None),
            "method": getattr(value, "method", "float"),
            "proven": getattr(value, "proven", False),
            "version": __version__,
        }
        for row, value in enumerate(values)
    ]


def _hard_settings(prior: Prior, fixed: set[str], needs_p: bool) -> Iterator[dict[str, sy.Expr]]:
    """Values for p, for tau, and for each parameter that was left out."""
    names = [*prior.parameters, *sorted(prior.defaulted & {"tau"}), *(["p"] if needs_p else [])]
    choices = {name: _choices(prior, name) for name in dict.fromkeys(names) if name not in fixed}
    usual = {name: values[0] for name, values in choices.items()}
    yield usual
    for name, values in choices.items():
        yield from (usual | {name: value} for value in values[1:])


def _choices(prior: Prior, name: str) -> list[sy.Expr]:
    if name in prior.family.positive or name == "p" or prior.found is None:
        return parse_list({"p": _DIMENSIONS, "tau": _SCALES}.get(name, _POSITIVE))
    if prior.shape.a == named(name):  # The marginal is barely finite near -p/2.
        return [sy.S.Half, sy.S.Zero, sy.Rational(1, 100) - P / 2]
    return parse_list(_REAL)


def _hard_points(variable: str, prior: Prior, p: int) -> list[sy.Expr]:
    """Zero, the stretch where the posterior leaves kappa = 1, and the far tail."""
    if variable == "x":
        tau = prior.tau or sy.S.One
        # The weight passes 1/2 near sqrt(4 a log(1/tau)).
        jump = int(sy.sqrt(abs(4 * prior.shape.a * sy.log(tau)).evalf()))
        points = [*parse_list("0, 1e-8, 0.5, 2, 5, 40, 1000, 1e6"), jump, jump + 1, jump + 2]
    elif variable in _ENDS_OF:
        scale = prior.tau if prior.tau and variable == "theta" else 1
        points = [scale * point for point in parse_list(_ENDS_OF[variable])]
        points = [x for x in points if variable == "theta" or is_in_range(prior, variable, x)]
        # A program under test could not read any other.
        points = [x for x in points if sys.float_info.min <= x <= sys.float_info.max]
    elif variable == "norm":
        points = [0, sy.S.Half, sy.floor(sy.sqrt(p)) + 1, 4 * sy.floor(sy.sqrt(p)) + 10]
    else:
        points = [*parse_list("0, 1e-12, 1, 1e6, 1e12, 1e30"), sy.Rational(p, 2), p + 5, 10 * p]
    return sorted({sy.S(point) for point in points})
