"""A prior's risk at finite n, for a rule that ties tau to the sparsity."""

from collections.abc import Callable, Iterable

import sympy as sy

from ...theory.errors import InputError, PrecisionError
from ...theory.formulas.functions import power, substitute
from ...theory.formulas.numbers import exact_number
from ...theory.formulas.printing import formula_text
from ...theory.formulas.symbols import P
from ...theory.priors.prior import Prior
from ...theory.sparsity import measures
from ...theory.sparsity.measures import MEASURES, PART, PARTS, PSI2, TAU, N, Setting, parts_of
from ...theory.sparsity.sharp import STEP, with_plain_powers
from ...theory.sparsity.theorems import provenance
from ..quantities.admit import require_values
from .asymptotics import Use, limit_of_uses
from .model import Model, model_of, require_scale, with_a_scale
from .risk_row import Limit, RiskRow, shown
from .sizes import Size

_WITHOUT_LIMIT = {"worst_theta", "eb_tau", "benchmark", "total_mse", "total_variance"}
_LIGHT_TAIL = (
    "the prior's tail falls faster than any power, so it shrinks signals as large as 1/tau, and "
    "the quadrature does not reach that far"
)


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
    own = prior.tail.tau if prior.tail else sy.S.One
    if own != 1 and tau is not None:
        raise InputError(f"tau is given twice: as a rule, and in {prior}")
    unit = with_a_scale(prior) if prior.tail else prior
    if P.name in unit.parameters:
        raise InputError(f"only tau may depend on the sparsity p, but {unit} does")
    require_values(unit)
    return unit, measures.read_rule(tau if tau is not None else P if own == 1 else own)


def read_options(C: object, **typed: object) -> dict[sy.Symbol, sy.Expr]:
    numbers = {name: exact_number(value, name) for name, value in {"C": C, **typed}.items()}
    for name, number in numbers.items():
        least, most = {"level": (1e-300, 1), "c1": (2, 1000), "c2": (1, 1e6)}.get(name, (1e-6, 1e6))
        if not least <= float(number) <= most:
            raise InputError(
                f"{name} must be from {least:g} to {most:g}; got {formula_text(number)}"
            )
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


def _row(
    model: Model, names: list[str], setting: Setting, limits: dict[str, Limit | None]
) -> RiskRow:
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


def _limits(
    model: Model, names: list[str], formulas: Setting, beta: sy.Expr
) -> dict[str, Limit | None]:
    path = _setting(formulas, power(STEP, -1 / beta), STEP)
    path = {symbol: with_plain_powers(f) for symbol, f in path.items()}
    wanted = (name for name in names if name in MEASURES and name not in _WITHOUT_LIMIT)
    return {name: _limit(model, name, path) for name in wanted}


def _limit(model: Model, name: str, path: Setting) -> Limit | None:
    uses = {
        PART[part]: Use(model, part, {s: path[s] for s in PARTS[part]}) for part in parts_of(name)
    }
    limit = limit_of_uses(substitute(MEASURES[name], path), uses)
    return None if limit is None else Limit(limit, provenance(name, model.tail, path))
