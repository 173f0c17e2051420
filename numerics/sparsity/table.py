"""The result of `sparse`: finite values, each beside its limit."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import mpmath
import sympy as sy

from ...theory.formulas.evidence import Number
from ...theory.sparsity.marks import NOTICE, Mark
from ..arithmetic.value import Value
from ..conditions.readings import aligned, text

DIGITS = 6
ACCURACY = 1e-8  # The estimated relative error of a value.
NOT_KNOWN, OUT_OF_REACH = "not known", "out of reach"


def shown(number: sy.Expr) -> Value | float:
    """A `Value` has room for 1e-456, which a double would turn into 0."""
    if number.is_infinite:
        return float(number)
    value = mpmath.mp.make_mpf(sy.Float(number.evalf(20), 20)._mpf_)
    return Value(Number.near(value, abs(value) * ACCURACY), DIGITS, "float")


class Limit(NamedTuple):
    """A limit as the sparsity vanishes, and who vouches for it."""

    value: sy.Expr
    mark: Mark

    @property
    def cell(self) -> object:
        return int(self.value) if self.value.is_Integer else shown(self.value)


class Row(NamedTuple):
    """`limits` has the measures for which one was sought; None says that it is not known.

    `note` says why some of the values are None.
    """

    values: dict[str, Any]
    limits: dict[str, Limit | None]
    note: str | None = None

    def cell(self, name: str) -> object:
        return OUT_OF_REACH if self.values[name] is None else self.values[name]

    def limit_cells(self, name: str) -> tuple[object, str | None]:
        limit = self.limits.get(name)
        return (limit.cell, limit.mark) if limit else (NOT_KNOWN * (name in self.limits), None)


class Block(NamedTuple):
    title: str
    columns: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class SparseTable:
    """`table["mse_ratio"]` is a column, and `table.rows[0].limits["mse_ratio"]` its limit."""

    heading: str
    blocks: tuple[Block, ...]
    rows: tuple[Row, ...]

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

        def footer(row: Row) -> list[dict[str, object]]:
            cells = {name: row.limit_cells(name) for name in block.columns}
            labels = enumerate(("limit", "provenance"))
            return [
                {**{n: cell[i] for n, cell in cells.items()}, "p": label} for i, label in labels
            ]

        records: list[dict[str, object]] = []
        for _, group in groupby(self.rows, lambda row: str(footer(row))):
            rows = list(group)
            records += [{name: row.cell(name) for name in block.columns} for row in rows]
            if rows[0].limits.keys() & block.columns:
                records += footer(rows[0])
        return records

    @property
    def obstacles(self) -> list[str]:
        """Why values are missing: a line for each run of rows with the same cause."""
        runs = groupby((row for row in self.rows if row.note), lambda row: row.note)
        return [
            f"Out of reach at p = {', '.join(str(row.values['p']) for row in rows)}: {note}."
            for note, rows in runs
        ]

    @property
    def notes(self) -> list[str]:
        return [
            *self.obstacles,
            "Values are by quadrature in doubles, and worst cases by a search: none is proven. "
            "Limits are as p -> 0, with log(n)/log(1/p) held fixed.",
            NOTICE,
        ]

    def __repr__(self) -> str:
        parts = ["\n".join([block.title, *self._lines(block)]) for block in self.blocks]
        return "\n\n".join([self.heading, *parts, "\n".join(self.notes)])

    def _lines(self, block: Block) -> list[str]:
        cells = ([*map(text, record.values())] for record in self.block_records(block))
        return aligned([block.columns, *cells])
