"""Reference values as records that say exactly what was computed, and how."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

import sympy as sy

from ... import __version__
from ...theory import limits
from ...theory.errors import InputError
from ...theory.formulas.functions import substitute
from ...theory.formulas.numbers import exact, exact_number
from ...theory.formulas.printing import decimal_text
from ...theory.formulas.symbols import P
from ...theory.priors.parse import as_prior
from ...theory.priors.prior import Prior
from ..evaluate import POINT_NAMES, Method, evaluate, variables_of
from .hard_points import hard_points, hard_settings

Record = dict[str, object]


def reference_values(
    quantity: str,
    prior: Prior | str,
    p: object = None,
    at: Mapping[str, Sequence[object]] | None = None,
    *,
    digits: int | None = None,
    method: Method = "ball",
    hard: bool = False,
) -> list[Record]:
    """One record for each combination in `at`, which may list points, p and parameters.

    With `hard`, whatever was left out takes values at which other software tends to fail.

    >>> [record["value"] for record in reference_values("variance", "horseshoe", at={"x": [0]})]
    [0.333333333333333 (proven, 15 digits)]
    """
    prior = as_prior(prior)
    lists = {name: [exact_number(v, name) for v in values] for name, values in (at or {}).items()}
    if p is not None and "p" in lists:
        raise InputError("p is given twice")
    lists |= {} if p is None else {"p": [exact(p)]}
    if math.prod(map(len, lists.values())) > limits.POINTS:
        raise InputError(f"the lists give more than the limit of {limits.POINTS:,} points")
    points = {name: lists.pop(name) for name in list(lists) if name in POINT_NAMES}
    variable = next(iter(points), None) or _usual_variable(quantity, prior, lists)
    records = []
    for setting in _settings(prior, lists, hard, needs_p=variable not in ("x", None)):
        dimension = setting.get("p", None if variable not in ("x", None) else sy.S.One)
        known = {} if dimension is None else {P: dimension}
        bound = prior.bind(**{name: substitute(value, known) for name, value in setting.items()})
        where = points
        if hard and variable and not points:
            where = {variable: hard_points(variable, bound.bind(p=dimension), int(dimension))}
        records += _records(quantity, bound, dimension, where, digits, method)
    return records


def _usual_variable(quantity: str, prior: Prior, lists: Mapping[str, object]) -> str | None:
    variables = variables_of(quantity)
    return (
        "x" if "x" in variables and prior.tail and "p" not in lists else next(iter(variables), None)
    )


def _settings(
    prior: Prior, lists: dict[str, list[sy.Expr]], hard: bool, needs_p: bool
) -> Iterator[dict[str, sy.Expr]]:
    extras = list(hard_settings(prior, set(lists), needs_p)) if hard else [{}]
    for *values, extra in product(*lists.values(), extras):
        yield dict(zip(lists, values, strict=True)) | extra


def _records(
    quantity: str,
    prior: Prior,
    p: sy.Expr | None,
    points: dict[str, list[sy.Expr]],
    digits: int | None,
    method: Method,
) -> list[Record]:
    result = evaluate(quantity, prior, p, points, digits, method)
    values = [result] if not points else result.tolist() if method == "float" else result
    # Numeric parameters get a column each, so that another program need not read the prior.
    parameters = {name: decimal_text(value) for name, value in prior.arguments if value.is_Rational}
    shared = {"quantity": quantity, "prior": str(prior), **parameters, "p": p}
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
