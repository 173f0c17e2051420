"""Finite-n tables of a prior's risk, for a rule that ties tau to the sparsity."""

from collections.abc import Callable, Iterable, Sequence

import sympy as sy

from ...theory.errors import InputError, PrecisionError
from ...theory.formulas.build import suggestion
from ...theory.formulas.functions import power, substitute
from ...theory.formulas.numbers import exact_number
from ...theory.formulas.printing import formula_text
from ...theory.formulas.symbols import P
from ...theory.precision import working_precision
from ...theory.priors.parse import as_prior
from ...theory.priors.prior import Prior
from ...theory.sparsity import measures
from ...theory.sparsity.measures import MEASURES, PART, PARTS, PSI2, TAU, N, Setting, parts_of
from ...theory.sparsity.rule import provenance, read_rule
from ...theory.sparsity.sharp import STEP, with_plain_powers
from ..quantities.admit import require_values
from .asymptotics import Use, limit_of_uses
from .model import Model, model_of, require_scale, with_a_scale
from .sizes import Size, read_sizes
from .table import Block, Limit, Row, SparseTable, shown


def _block(title: str, columns: str) -> Block:
    return Block(title, ("p", *columns.split()))


_TOTALS = _block(
    "Worst case over vectors with q non-zero means; the benchmark is 2 q log(n/q)",
    "n q benchmark total_mse total_variance",
)
TABLES = {
    "estimation": (
        _block(
            "Estimation: worst-case MSE and posterior variance, over 2 q log(n/q)",
            "tau worst_theta mse_ratio variance_ratio null_variance_ratio",
        ),
        _block(
            "Contraction: bounds on the expected posterior mass beyond a squared distance of "
            "{radius} q log(n/q)",
            "contraction_truth contraction_mean",
        ),
    ),
    "testing": (
        _block(
            "Testing at psi^2 = {psi2}: the Bayes risk over n p, and over the oracle's",
            "tau cutoff type1 type2 bayes_risk risk_ratio",
        ),
        _block("The Bayes oracle", "oracle_cutoff oracle_type1 oracle_type2 oracle_risk"),
        _block(
            "Bonferroni at level {level}",
            "n bonferroni_cutoff bonferroni_type1 bonferroni_type2 bonferroni_risk_ratio",
        ),
    ),
    "empirical-bayes": (
        _block(
            "Empirical Bayes at psi^2 = {psi2}, c1 = {c1}, c2 = {c2}: eb_tau is the mean estimate",
            "n eb_tau eb_type1 eb_type2 eb_risk eb_risk_ratio",
        ),
    ),
}
_WITHOUT_LIMIT = {"worst_theta", "eb_tau", *_TOTALS.columns}
_LIGHT_TAIL = (
    "the prior's tail falls faster than any power, so it shrinks signals as large as 1/tau, and "
    "the quadrature does not reach that far"
)


def sparse(
    prior: Prior | str,
    tau: object = None,
    *,
    sparsity: object = None,
    n: object = None,
    q: object = None,
    beta: object = None,
    table: str | Sequence[str] | None = None,
    C: object = 1,
    level: object = measures.DEFAULTS[measures.LEVEL],
    c1: object = measures.DEFAULTS[measures.C1],
    c2: object = measures.DEFAULTS[measures.C2],
    radius: object = measures.DEFAULTS[measures.RADIUS],
    progress: Callable[[list[Setting]], Iterable[Setting]] = iter,
) -> SparseTable:
    """The risk in estimation and in testing at each sparsity p = q/n, beside its limit.

    `tau` is a formula in p, l = log(1/p), n and q; by default the prior's own, or else p. Rows are
    fixed by two of `sparsity`, `n`, `q` and `beta` (p = n^-beta), each a number or a list.
    `table` picks from "estimation", "testing" and "empirical-bayes". Signals have the variance
    2 l/C; `level` is Bonferroni's, `c1` and `c2` tune the empirical Bayes estimate, and `radius` is
    the M of the contraction bounds. A value out of reach is None, and its row's `note` says why.

    >>> result = sparse("horseshoe", "p^0.9", sparsity=[1e-8, 1e-300], table="testing")
    >>> [str(ratio) for ratio in result["risk_ratio"]], result.rows[0].limits["risk_ratio"]
    (['1.00000', '1.65982e+25'], Limit(value=oo, mark='own'))
    """
    with working_precision(80):
        prior, rule = _prior_and_rule(as_prior(prior), tau)
        sizes = read_sizes(sparsity, n, q, beta)
        formulas = {TAU: rule, **_options(C, level=level, c1=c1, c2=c2, radius=radius)}
        blocks = _blocks(table, formulas, with_totals=n is not None or q is not None)
        settings = [_setting(formulas, size.n, size.p) for size in sizes]
        for setting in settings:
            require_scale(setting[TAU], f"tau at p = {_plain(setting[P])}")
        model = model_of(prior)
        names = list(dict.fromkeys(name for block in blocks for name in block.columns))
        limits = {size.beta: _limits(model, names, formulas, size) for size in sizes}
        rows = [
            _row(model, names, setting, limits[size.beta])
            for setting, size in zip(progress(settings), sizes, strict=True)
        ]
        return SparseTable(f"{prior.in_full('tau')} with tau = {_in_l(rule)}", blocks, tuple(rows))


def _prior_and_rule(prior: Prior, tau: object) -> tuple[Prior, sy.Expr]:
    own = prior.tail.tau if prior.tail else sy.S.One
    if own != 1 and tau is not None:
        raise InputError(f"tau is given twice: as a rule, and in {prior}")
    unit = with_a_scale(prior) if prior.tail else prior
    if P.name in unit.parameters:
        raise InputError(f"only tau may depend on the sparsity p, but {unit} does")
    require_values(unit)
    return unit, read_rule(tau if tau is not None else P if own == 1 else own)


def _options(C: object, **typed: object) -> dict[sy.Symbol, sy.Expr]:
    numbers = {name: exact_number(value, name) for name, value in {"C": C, **typed}.items()}
    for name, number in numbers.items():
        least, most = {"level": (1e-300, 1), "c1": (2, 1000), "c2": (1, 1e6)}.get(name, (1e-6, 1e6))
        if not least <= float(number) <= most:
            raise InputError(
                f"{name} must be from {least:g} to {most:g}; got {formula_text(number)}"
            )
    inputs = {s: numbers[s.name] for s in measures.INPUTS if s.name in numbers}
    return {PSI2: measures.DEFAULTS[PSI2] / numbers["C"], **inputs}


def _blocks(
    table: str | Sequence[str] | None, formulas: Setting, with_totals: bool
) -> tuple[Block, ...]:
    names = [table] if isinstance(table, str) else list(table or TABLES)
    for name in names:
        if name not in TABLES:
            hint = suggestion(str(name), TABLES) or f"; the tables are {', '.join(TABLES)}"
            raise InputError(f"unknown table {name!r}{hint}")
    blocks = [_TOTALS] * (with_totals and "estimation" in names)
    blocks += [block for name in TABLES if name in names for block in TABLES[name]]
    texts = {symbol.name: _in_l(formula) for symbol, formula in formulas.items()}
    return tuple(block._replace(title=block.title.format(**texts)) for block in blocks)


def _in_l(formula: sy.Expr) -> str:
    return formula_text(formula.xreplace({sy.log(1 / P): sy.Symbol("l")}))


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


def _row(model: Model, names: list[str], setting: Setting, limits: dict[str, Limit | None]) -> Row:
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
    return Row(values, limits, note)


def _limits(
    model: Model, names: list[str], formulas: Setting, size: Size
) -> dict[str, Limit | None]:
    path = _setting(formulas, power(STEP, -1 / size.beta), STEP)
    path = {symbol: with_plain_powers(f) for symbol, f in path.items()}
    wanted = (name for name in names if name in MEASURES and name not in _WITHOUT_LIMIT)
    return {name: _limit(model, name, path) for name in wanted}


def _limit(model: Model, name: str, path: Setting) -> Limit | None:
    uses = {
        PART[part]: Use(model, part, {s: path[s] for s in PARTS[part]}) for part in parts_of(name)
    }
    limit = limit_of_uses(substitute(MEASURES[name], path), uses)
    return None if limit is None else Limit(limit, provenance(name, model.tail, path))
