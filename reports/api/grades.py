"""`grade`: read another program's results, and count the digits that are right."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal, InvalidOperation
from functools import lru_cache
from pathlib import Path

from ...numerics.quantities.evaluate import POINT_NAMES, VARIABLES
from ...numerics.quantities.functions import TAKE_K, point_names
from ...numerics.quantities.grading import SPARE_DIGITS, Grades, Request, Result, grade_rows
from ...theory import limits
from ...theory.errors import InputError
from ...theory.formulas.numbers import exact_number
from ...theory.priors.parse import parse_prior
from ...theory.priors.prior import Prior
from ..readers.datafile import DataFile, read_table
from ..readers.dialect import Dialect

_POINTS = (*POINT_NAMES, *point_names("density"), "q")
_WORDS = ("quantity", "prior", "at")
_DESCRIPTIVE = {"id", "quantity", "prior", "p", "k", "at", "digits", "method", "proven", "version"}
_MISSING = re.compile(r"(?i)|nan?|#?n/a|null|none|missing|#[a-z/0]+[!?]")


def grade(
    path: Path | str,
    *,
    quantity: str | None = None,
    prior: Prior | str | None = None,
    p: object = None,
    column: str | None = None,
    least_digits: float = 8,
    dialect: Dialect | None = None,
) -> Grades:
    """Compare a file of results with values computed afresh; no reference in it is trusted."""
    if not 0 <= least_digits <= limits.DIGITS - SPARE_DIGITS:
        raise InputError(f"the digits required must lie from 0 to {limits.DIGITS - SPARE_DIGITS}")
    file = read_table(path, dialect)
    if max(map(len, file.cells.values())) > limits.POINTS:
        raise InputError(f"{file.name} has more than the limit of {limits.POINTS:,} results")
    reader = ResultsReader(file, {"quantity": quantity, "prior": prior, "p": p}, column)
    return Grades(reader.column, least_digits, grade_rows(reader, least_digits, file.fault))


class ResultsReader:
    """`given` holds the quantity, prior and p for a file that has no such column."""

    def __init__(self, file: DataFile, given: Mapping[str, object], column: str | None) -> None:
        self.file = file
        self.given = {name: str(value) for name, value in given.items() if value is not None}
        for name in self.given:
            if file.find(name):
                raise InputError(f"{file.name} has a column for {name}, so do not give it as well")
        self.texts: dict[str, list[str]] = {}
        for name in (*_POINTS, "p", "k", *_WORDS):
            if found := file.find(name):
                cells = file.cells[found] if name in _WORDS else file.number_texts(found)
                self.texts[name] = cells.str.strip_chars().to_list()
        self.parse = lru_cache(maxsize=1024)(self._parse)
        if "prior" not in self.texts | self.given:
            raise InputError(f"{file.name} has no prior column; name the prior with --prior")
        self.parameters = self._parameter_columns()
        self.column = file.require(column) if column else self._result_column()
        if "quantity" not in self.texts | self.given:
            if self.column.lower() not in VARIABLES:
                raise InputError(f"{file.name} has no quantity column; name it with --quantity")
            self.given["quantity"] = self.column.lower()

    def __iter__(self) -> Iterator[Result]:
        for row, got in enumerate(self.file.number_texts(self.column)):
            try:
                yield self._result(row, got)
            except InputError as error:
                raise self.file.fault(row, str(error)) from None

    def _parameter_columns(self) -> dict[str, list[str]]:
        names: set[str] = set()
        for row, text in enumerate(self.texts.get("prior") or [self.given["prior"]]):
            if not text:
                raise self.file.fault(row, "prior is empty")
            try:
                prior = self.parse(text, ())
            except InputError as error:
                raise self.file.fault(row, str(error)) if "prior" in self.texts else error from None
            names |= {*prior.parameters, *dict(prior.arguments)} - {"p"}
        found = {name: self.file.find(name) for name in sorted(names)}
        return {name: self.file.number_texts(c).to_list() for name, c in found.items() if c}

    def _result_column(self) -> str:
        file = self.file
        for name in ("result", self.given.get("quantity")):
            if name and (found := file.find(name)):
                return found
        inputs = {file.find(name) for name in (*_DESCRIPTIVE, *_POINTS, *self.parameters)}
        value = file.find("value")
        others = [name for name in file.numeric_columns() if name not in inputs | {value}]
        # In one of our fixtures, `value` is the reference, and a column added to it is the result.
        if value and not (others and file.find("digits")):
            return value
        if len(others) != 1:
            choices = file.listing(others)
            raise InputError(f"{file.name}: say with --column which of {choices} holds the results")
        return others[0]

    def _cell(self, name: str, row: int) -> str:
        text = self.texts[name][row] if name in self.texts else self.given.get(name, "")
        return "" if _MISSING.fullmatch(text) else text

    @staticmethod
    def _parse(text: str, columns: tuple[tuple[str, str], ...]) -> Prior:
        """Columns fill in what the prior's text leaves out, and must agree with the rest."""
        prior, values = parse_prior(text), {}
        stated = {n: v for n, v in prior.arguments if n not in prior.defaulted and v.is_number}
        for name, cell in columns:
            if name in stated:
                if abs(exact_number(cell, name) - stated[name]) > abs(stated[name]) / 10**9:
                    raise InputError(f"the column {name} has {cell}, but the prior is {prior}")
            elif name in {*prior.parameters, *dict(prior.arguments)}:
                values[name] = exact_number(cell, name)
        return prior.bind(**values)

    def _result(self, row: int, got: str) -> Result:
        cells = ((name, column[row]) for name, column in self.parameters.items())
        columns = tuple((name, cell) for name, cell in cells if not _MISSING.fullmatch(cell))
        prior = self.parse(self._cell("prior", row), columns)
        for name in sorted(self.parameters.keys() & prior.defaulted - dict(columns).keys()):
            raise InputError(f"{name} is empty; write it, even if it is the default")
        quantity = self._cell("quantity", row).lower()
        points = {name: self._cell(name, row) for name in point_names(quantity)}
        level = ""
        if at := self._cell("at", row):
            at, _, level = at.partition(", q=")
            name, _, text = at.partition("=")
            points = {name.strip(): text.strip()}
        points = {name: text for name, text in points.items() if text}
        if len(points) != min(1, len(point_names(quantity))):
            raise InputError(f"{quantity} needs one of {' or '.join(point_names(quantity))}")
        variable = next(iter(points), None)
        p = exact_number(self._cell("p", row), "p") if self._cell("p", row) else None
        point = exact_number(points[variable], variable) if variable else None
        if quantity in TAKE_K and "k" in self.texts and not self._cell("k", row):
            raise InputError("k is empty; write it, even if it is 0")
        k = exact_number((self._cell("k", row) or 0) if quantity in TAKE_K else 0, "k")
        level = (level or self._cell("q", row)) if quantity == "quantile" else ""
        request = Request(
            quantity, prior, p, variable, k, exact_number(level, "q") if level else None
        )
        return Result(row, request, point, _number(got, self.column))


def _number(text: str, column: str) -> Decimal:
    try:
        number = Decimal("nan" if _MISSING.fullmatch(text) else text.replace("oo", "inf"))
    except InvalidOperation:
        raise InputError(f"{column} is {text[:40]!r}, which is not a number") from None
    return Decimal("nan") if number.is_nan() else number
