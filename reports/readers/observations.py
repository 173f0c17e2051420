"""The column of a file that holds the observations, and the labels beside it."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...theory.errors import InputError
from .datafile import DataFile, read_table

_SUMMARY = re.compile(r"(?i)\s*(grand )?(totals?|sum|average)\s*:?\s*")


class Observations(NamedTuple):
    column: str
    x: NDArray[np.float64]
    labels: pl.DataFrame


def read_observations(path: Path | str, column: str | None = None) -> Observations:
    """Without `column`, take the only column of numbers, or else the only one called x or z."""
    file = read_table(path)
    name = file.require(column) if column else _obvious_column(file)
    x, labels = file.numbers(name), file.cells.drop(name)
    for label in filter(_SUMMARY.fullmatch, file.cells.row(-1)):
        if not file.cells.head(-1).select(pl.any_horizontal(pl.all() == label).any()).item():
            problem = f"{label!r} looks like a summary, not an observation; remove or rename it"
            raise file.fault(len(x) - 1, problem)
    return Observations(name, x, labels)


def _obvious_column(file: DataFile) -> str:
    if file.cells.width == 1:
        return file.cells.columns[0]
    named = [column for name in ("x", "z") if (column := file.find(name))]
    numeric = file.numeric_columns()
    # A column z of text is a fault to report, unless it is x, R's usual name for row labels.
    named = [column for column in named if column in numeric or column.lower() == "z"]
    for candidates in (named, numeric):
        if len(candidates) == 1:
            return candidates[0]
    choices = file.listing(numeric)
    raise InputError(f"{file.path}: say with --column which of {choices} holds the observations")
