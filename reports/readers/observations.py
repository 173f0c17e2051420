"""Which columns of a table hold the observations and their standard errors."""

import re
from pathlib import Path
from typing import NamedTuple

import polars as pl

from ...numerics.arithmetic.doubles import Array
from ...theory.errors import InputError
from .datafile import DataFile, read_table
from .dialect import Dialect

_SUMMARY = r"(?i)^\s*((grand |sub-?)?totals?|sum|average|mean|median|overall{})\s*:?\s*$"
_AT_THE_END = "|avg|sd|std|st\\.? ?dev|variance|count"  # Elsewhere these are ordinary labels.
# Headings are matched in lower case, with _ between their words.
_ERROR = re.compile(
    r"s|sd|sigma|err(or)?s?|uncertainty|lfcse|se(beta|hat|betahat|b|m|i|te)|(\w+_)?"
    r"(se|s_e|sem|stderr(or)?|(std|st|standard)_(err(or)?s?|dev(iation)?)|stdev|std|sd|err)(_\w+)?"
)
_STATISTIC = re.compile(
    r"(\w+_)?([zt]_?(scores?|stat(istic)?s?|val(ue)?s?|ratio)?|stat(istic)?|wald)"
)


class Observations(NamedTuple):
    column: str
    x: Array
    se: Array | None
    labels: pl.DataFrame


def read_observations(
    path: Path | str,
    column: str | None = None,
    se: str | None = None,
    dialect: Dialect | None = None,
    is_noise_given: bool = False,
) -> Observations:
    """Without `column`, take the only column of numbers, or else the only one called x or z."""
    file = read_table(path, dialect)
    errors = None if se is None else file.require(se)
    name = file.require(column or _obvious_column(file, errors))
    if name == errors:
        raise InputError(f"{name} cannot be both the observations and their standard errors")
    labels = {other: cells for other, cells in file.cells.items() if other != name}
    if not file.dialect.all_rows:
        _refuse_summaries(file, labels)
    x = file.numbers(name)
    if errors is None:
        if not is_noise_given:
            _refuse_unused_errors(file, name)
        return Observations(name, x, None, pl.DataFrame(labels))
    sizes = file.numbers(errors)
    file.require_each(errors, pl.Series(sizes > 0), "a positive standard error")
    return Observations(name, x, sizes, pl.DataFrame(labels))


def _obvious_column(file: DataFile, errors: str | None) -> str:
    if len(file.cells) == 1:
        return next(iter(file.cells))
    # A z has been divided by its standard error already.
    named = [column for name in ("x", "z")[: 1 if errors else 2] if (column := file.find(name))]
    numeric = [column for column in file.numeric_columns() if column != errors]
    # A column z of text is a fault to report, unless it is x, R's usual name for row labels.
    named = [column for column in named if column in numeric or column.lower() == "z"]
    for candidates in (named, numeric):
        if len(candidates) == 1:
            return candidates[0]
    choices = file.listing(numeric)
    raise InputError(f"{file.name}: say with --column which of {choices} holds the observations")


def _refuse_summaries(file: DataFile, labels: dict[str, pl.Series]) -> None:
    """A label that recurs is a category."""
    for column in labels.values():
        rows = column.str.contains(_SUMMARY.format("")).arg_true().to_list()
        rows += [len(column) - 1] * column.tail(1).str.contains(_SUMMARY.format(_AT_THE_END)).item()
        found = column.gather(sorted({*rows}))
        for row, is_lone in zip(sorted({*rows}), found.is_unique(), strict=True):
            if is_lone and (column == column[row]).sum() == 1:
                problem = "looks like a summary; remove it, or give --all-rows if it is data"
                raise file.fault(row, f"{column[row]!r} {problem}")


def _refuse_unused_errors(file: DataFile, fitted: str) -> None:
    if not _STATISTIC.fullmatch(_words(fitted)):
        for name in file.numeric_columns():
            if name != fitted and _ERROR.fullmatch(_words(name)):
                raise InputError(
                    f"{file.name}: the column {name!r} looks like standard errors; give --se to "
                    f"use it, or --sigma if every {fitted} has the same noise"
                )


def _words(heading: str) -> str:
    """
    >>> [*map(_words, ["Std. Error", "log2FoldChangeSE", "z-score"])]
    ['std_error', 'log2_fold_change_se', 'z_score']
    """
    spaced = re.sub(r"(?<=[a-z\d])(?=[A-Z])", "_", heading)
    return re.sub(r"[\W_]+", "_", spaced).strip("_").lower()
