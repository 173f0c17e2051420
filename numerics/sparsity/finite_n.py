"""A prior's risk at finite n, for a rule that ties tau to the sparsity."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import sympy as sy

from ...theory.errors import InputError, PrecisionError
from ...theory.formulas.functions import power, substitute
from ...theory.formulas.lists import exact_list
from ...theory.formulas.numbers import exact_number
from ...theory.formulas.printing import formula_text
from ...theory.formulas.symbols import P
from ...theory.limits import TABLE_ROWS
from ...theory.priors.prior import Prior
from ...theory.sparsity import measures
from ...theory.sparsity.measures import MEASURES, PART, PARTS, PSI2, TAU, N, Setting, parts_of
from ...theory.sparsity.sharp import STEP, with_plain_powers
from ...theory.sparsity.theorems import provenance
from ..quantities.admit import require_values
from .asymptotics import Use, limit_of_uses
from .model import Model, model_of, require_scale, with_a_scale
from .risk_row import Limit, RiskRow, shown

Limits = dict[str, Limit | None]

_WITHOUT_LIMIT = {"worst_theta", "eb_tau", "benchmark", "total_mse", "total_variance"}
_LIGHT_TAIL = (
    "the prior's tail falls faster than any power, so it shrinks signals as large as 1/tau, and "
    "the quadrature does not reach that far"
)
DEFAULT_SPARSITY = "1e-2,1e-4,1e-8,1e-16,1e-50,1e-100,1e-300"
_COUNTABLE = 10**15
_RANGES: dict[str, tuple[str, Callable[[sy.Expr], bool]]] = {
    "sparsity": ("lie between 0 and 1", lambda p: 0 < p < 1),
    "n": ("be a whole number, at least 2", lambda n: n.is_Integer and n >= 2),
    "q": ("be positive", lambda q: q > 0),
    "beta": ("be from 0.001 to 1", lambda beta: 1 <= 1000 * beta <= 1000),
}


class Size(NamedTuple):
    """n means at sparsity p = q/n = n^(-beta). A row's limits are taken with its beta fixed."""

    n: sy.Expr
    p: sy.Expr
    beta: sy.Expr


def risk_rows(
    prior: Prior,
    formulas: Setting,
    sizes: list[Size],
    names: list[str],
    progress: Callable[[list[Setting]], Iterable[Setting]],
) -> tuple[RiskRow, ...]:
    """The named columns at each size. `formulas` has the rule for tau, and the options."""
    settings = [_setting(formulas, size.n, size.p) for size in sizes]
    for setting in settings:
        require_scale(setting[TAU], f"tau at p = {_plain(setting[P])}")
    model, betas = model_of(prior), dict.fromkeys(size.beta for size in sizes)
    limits = {beta: _limits(model, names, formulas, beta) for beta in betas}
    return tuple(
        _row(model, names, setting, limits[size.beta])
        for setting, size in zip(progress(settings), sizes, strict=True)
    )


def prior_and_rule(prior: Prior, tau: object) -> tuple[Prior, sy.Expr]:
    own = prior.tau or sy.S.One
    if own != 1 and tau is not None:
        raise InputError(f"tau is given twice: as a rule, and in {prior}")
    unit = with_a_scale(prior) if prior.tau else prior
    if P.name in unit.parameters:
        raise InputError(f"only tau may depend on the sparsity p, but {unit} does")
    require_values(unit)
    return unit, measures.read_rule(tau if tau is not None else P if own == 1 else own)


def read_options(C: object, **typed: object) -> dict[sy.Symbol, sy.Expr]:
    numbers = {name: exact_number(value, name) for name, value in {"C": C, **typed}.items()}
    for name, number in numbers.items():
        least, most = {"level": (1e-300, 1), "c1": (2, 1000), "c2": (1, 1e6)}.get(name, (1e-6, 1e6))
        if not least <= float(number) <= most:
            got = formula_text(number)
            raise InputError(f"{name} must be from {least:g} to {most:g}; got {got}")
    inputs = {s: numbers[s.name] for s in measures.INPUTS if s.name in numbers}
    return {PSI2: measures.DEFAULTS[PSI2] / numbers["C"], **inputs}


def _setting(formulas: Setting, n: sy.Expr, p: sy.Expr) -> Setting:
    size = {N: n, P: p}
    return {**{symbol: substitute(f, size) for symbol, f in formulas.items()}, **size}


def _plain(number: sy.Expr) -> object:
    """An input, as short as it was typed."""
    if number.is_Integer and number < 10**16:
        return int(number)
    digits = 15 if number.is_Rational and not pow(10, number.q.bit_length(), number.q) else 6
    is_double = 1e-307 < float(number) < 1e307
    return float(f"{float(number):.{digits}g}") if is_double else shown(number)


def _row(model: Model, names: list[str], setting: Setting, limits: Limits) -> RiskRow:
    """A value out of reach leaves its cell empty, and the others standing."""
    inputs = {"p": setting[P], "n": setting[N], "q": setting[N] * setting[P], "tau": setting[TAU]}
    values: dict[str, object] = dict.fromkeys(names)
    note = None
    for name in names:
        try:
            is_input = name in inputs
            values[name] = _plain(inputs[name]) if is_input else shown(model.measure(name, setting))
        except PrecisionError as error:
            note = note or (_LIGHT_TAIL if model.has_light_tail else str(error))
    return RiskRow(values, limits, note)


def _limits(model: Model, names: list[str], formulas: Setting, beta: sy.Expr) -> Limits:
    path = _setting(formulas, power(STEP, -1 / beta), STEP)
    path = {symbol: with_plain_powers(f) for symbol, f in path.items()}
    limits: Limits = {}
    for name in (name for name in names if name in MEASURES and name not in _WITHOUT_LIMIT):
        paths = {part: {symbol: path[symbol] for symbol in PARTS[part]} for part in parts_of(name)}
        uses = {PART[part]: Use(model, part, its_path) for part, its_path in paths.items()}
        limit = limit_of_uses(substitute(MEASURES[name], path), uses)
        limits[name] = None if limit is None else Limit(limit, provenance(name, model.tail, path))
    return limits


def read_sizes(sparsity: object, n: object, q: object, beta: object) -> list[Size]:
    """Any two of the four fix a row; beta is 1/2 unless two others are given.

    >>> read_sizes("1e-2", None, None, None)
    [Size(n=10000, p=1/100, beta=1/2)]
    """
    typed = {"sparsity": sparsity, "n": n, "q": q, "beta": beta}
    given = {name: value for name, value in typed.items() if value is not None}
    if given.keys() <= {"beta"}:
        given["sparsity"] = DEFAULT_SPARSITY
    if len(given) == 1:
        given["beta"] = sy.S.Half
    if len(given) > 2:
        raise InputError(f"give two of sparsity, n, q and beta at most; got {', '.join(given)}")
    lists = {name: _numbers(name, value) for name, value in given.items()}
    rows = max(map(len, lists.values()))
    if any(len(numbers) not in (1, rows) for numbers in lists.values()):
        raise InputError(f"{' and '.join(lists)} need lists of one length, or a single value")
    return [_size({name: x[row % len(x)] for name, x in lists.items()}) for row in range(rows)]


def _numbers(name: str, value: object) -> list[sy.Expr]:
    numbers = exact_list(value, name, TABLE_ROWS)
    wanted, is_valid = _RANGES[name]
    for number in numbers:
        if not is_valid(number):
            raise InputError(f"{name} must {wanted}; got {formula_text(number)}")
    return numbers


def _size(given: dict[str, sy.Expr]) -> Size:
    sparsity, n, q, beta = map(given.get, ("sparsity", "n", "q", "beta"))
    if n is None and q is not None and sparsity is not None:
        n = q / sparsity
    elif n is None and beta is not None:
        if q is not None and not (beta < 1 < q):
            raise InputError("q and beta fix n only if q > 1 and beta < 1")
        n = power(sparsity, -1 / beta) if q is None else power(q, 1 / (1 - beta))
    assert n is not None
    if n.evalf(15) < _COUNTABLE:
        n = sy.Integer(round(n.evalf(30)))
    if n < 2:
        raise InputError(f"these values give n = {n}; it must be at least 2")
    p = sparsity or (q / n if q else power(n, -sy.S(beta)))
    if not p < 1:
        raise InputError(f"q must be below n; got q = {formula_text(n * p)} and n = {n}")
    return Size(n, p, sy.log(1 / p) / sy.log(n) if beta is None else beta)
