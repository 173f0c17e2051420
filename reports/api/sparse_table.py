"""`sparse`: finite-n tables of a prior's risk, each value beside its limit."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import sympy as sy

from ...numerics.conditions.readings import text
from ...numerics.sparsity.finite_n import prior_and_rule, read_options, read_sizes, risk_rows
from ...numerics.sparsity.risk_row import RiskRow
from ...theory.errors import InputError
from ...theory.formulas.build import suggestion
from ...theory.formulas.symbols import P
from ...theory.precision import working_precision
from ...theory.priors.parse import as_prior
from ...theory.priors.prior import Prior
from ...theory.sparsity import measures
from ...theory.sparsity.measures import TAU, Setting
from ...theory.sparsity.theorems import NOTICE
from ..render.records import Format, aligned, latex_text, markdown_text, render


class Block(NamedTuple):
    title: str
    columns: tuple[str, ...]


# Each block's title, and its columns after p.
_TOTALS = {
    "Worst case over vectors with q non-zero means; the benchmark is 2 q log(n/q)": (
        "n q benchmark total_mse total_variance"
    ),
}
TABLES = {
    "estimation": {
        "Estimation: worst-case MSE and posterior variance, over 2 q log(n/q)": (
            "tau worst_theta mse_ratio variance_ratio null_variance_ratio"
        ),
        "Contraction: bounds on the expected posterior mass beyond a squared distance of "
        "{radius} q log(n/q)": "contraction_truth contraction_mean",
    },
    "testing": {
        "Testing at psi^2 = {psi2}: the Bayes risk over n p, and over the oracle's": (
            "tau cutoff type1 type2 bayes_risk risk_ratio"
        ),
        "The Bayes oracle": "oracle_cutoff oracle_type1 oracle_type2 oracle_risk",
        "Bonferroni at level {level}": (
            "n bonferroni_cutoff bonferroni_type1 bonferroni_type2 bonferroni_risk_ratio"
        ),
    },
    "empirical-bayes": {
        "Empirical Bayes at psi^2 = {psi2}, c1 = {c1}, c2 = {c2}: eb_tau is the mean estimate": (
            "n eb_tau eb_type1 eb_type2 eb_risk eb_risk_ratio"
        ),
    },
}


@dataclass(frozen=True, repr=False)
class SparseTable:
    """`table["mse_ratio"]` is a column, and `table.rows[0].limits["mse_ratio"]` its limit."""

    heading: str
    blocks: tuple[Block, ...]
    rows: tuple[RiskRow, ...]

    def __bool__(self) -> bool:
        """False if a value was out of reach."""
        return all(row.note is None for row in self.rows)

    def __getitem__(self, name: str) -> list[Any]:
        return [row.values[name] for row in self.rows]

    def records(self) -> list[dict[str, object]]:
        """A flat record a row, with NAME_limit and NAME_provenance beside each measure NAME."""
        records: list[dict[str, object]] = [{} for _ in self.rows]
        for record, row in zip(records, self.rows, strict=True):
            for name, value in row.values.items():
                record[name] = value
                if name in row.limits:
                    record[f"{name}_limit"], record[f"{name}_provenance"] = row.limit_cells(name)
            record |= {"note": row.note, "prior": self.heading}
        return records

    def block_records(self, block: Block) -> list[dict[str, object]]:
        """A block for reading: under each run of rows, the limits that they share."""

        def footer(row: RiskRow) -> list[dict[str, object]]:
            limits, marks = zip(*map(row.limit_cells, block.columns), strict=True)
            lines = {"limit": limits, "provenance": marks}
            return [dict(zip(block.columns, lines[label], strict=True), p=label) for label in lines]

        records: list[dict[str, object]] = []
        for _, group in groupby(self.rows, lambda row: str(footer(row))):
            rows = list(group)
            for row in rows:
                cells = ((name, row.values[name]) for name in block.columns)
                records.append({name: "out of reach" if x is None else x for name, x in cells})
            if rows[0].limits.keys() & block.columns:
                records += footer(rows[0])
        return records

    @property
    def notes(self) -> list[str]:
        """First why values are missing: a line for each run of rows with the same cause."""
        runs = groupby((row for row in self.rows if row.note), lambda row: row.note)
        obstacles = (
            f"Out of reach at p = {', '.join(str(row.values['p']) for row in rows)}: {note}."
            for note, rows in runs
        )
        return [
            *obstacles,
            "Values are by quadrature in doubles, and worst cases by a search: none is proven. "
            "Limits are as p -> 0, with log(n)/log(1/p) held fixed.",
            NOTICE,
        ]

    def document(self, format: Format) -> str:
        """The tables with their titles and notes, as text, Markdown or LaTeX."""
        if format is Format.text:
            parts = [self.heading]
            for block in self.blocks:
                cells = ([*map(text, record.values())] for record in self.block_records(block))
                parts.append("\n".join([block.title, *aligned([block.columns, *cells])]))
            return "\n\n".join([*parts, "\n".join(self.notes)])
        escape = markdown_text if format is Format.markdown else latex_text
        parts = [escape(self.heading)]
        for block in self.blocks:
            parts += [escape(block.title), render(self.block_records(block), format).rstrip()]
        return "\n\n".join([*parts, *map(escape, self.notes)])

    def __repr__(self) -> str:
        return self.document(Format.text)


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
        prior, rule = prior_and_rule(as_prior(prior), tau)
        sizes = read_sizes(sparsity, n, q, beta)
        formulas = {TAU: rule, **read_options(C, level=level, c1=c1, c2=c2, radius=radius)}
        blocks = _blocks(table, formulas, with_totals=n is not None or q is not None)
        names = list(dict.fromkeys(name for block in blocks for name in block.columns))
        rows = risk_rows(prior, formulas, sizes, names, progress)
        return SparseTable(f"{prior.in_full('tau')} with tau = {_in_l(rule)}", blocks, rows)


def _blocks(
    table: str | Sequence[str] | None, formulas: Setting, with_totals: bool
) -> tuple[Block, ...]:
    names = [table] if isinstance(table, str) else list(table or TABLES)
    for name in names:
        if name not in TABLES:
            hint = suggestion(str(name), TABLES) or f"; the tables are {', '.join(TABLES)}"
            raise InputError(f"unknown table {name!r}{hint}")
    blocks = [*_TOTALS.items()] if with_totals and "estimation" in names else []
    blocks += [block for name in TABLES if name in names for block in TABLES[name].items()]
    texts = {symbol.name: _in_l(formula) for symbol, formula in formulas.items()}
    return tuple(Block(title.format(**texts), ("p", *shown.split())) for title, shown in blocks)


def _in_l(formula: sy.Expr) -> str:
    return text(formula.xreplace({sy.log(1 / P): sy.Symbol("l")}))
