"""The column of a file that holds the observations, and the labels beside it."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...theory.errors import InputError
from .datafile import DataFile, read_table


class Observations(NamedTuple):
    column: str
    x: NDArray[np.float64]
    labels: pl.DataFrame


def read_observations(path: Path | str, column: str | None = None) -> Observations:
    """Without `column`, take the only column of numbers, or else the only one called x or z."""
    file = read_table(path)
    name = file.require(column) if column else _obvious_column(file)
    return Observations(name, file.numbers(name), file.cells.drop(name))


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
