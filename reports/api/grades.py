"""`grade`: how many digits are right in another program's file."""

from pathlib import Path

from ...numerics.quantities.grading import SPARE_DIGITS, Grades, grade_rows
from ...theory import limits
from ...theory.errors import InputError
from ...theory.priors.prior import Prior
from ..readers.datafile import read_table
from ..readers.results import ResultsReader


def grade(
    path: Path | str,
    *,
    quantity: str | None = None,
    prior: Prior | str | None = None,
    p: object = None,
    column: str | None = None,
    least_digits: float = 8,
) -> Grades:
    """Compare a file of results with values computed afresh; no reference in it is trusted."""
    if not 0 <= least_digits <= limits.DIGITS - SPARE_DIGITS:
        raise InputError(f"the digits required must lie from 0 to {limits.DIGITS - SPARE_DIGITS}")
    file = read_table(path)
    if file.cells.height > limits.POINTS:
        raise InputError(f"{path} has more than the limit of {limits.POINTS:,} results")
    reader = ResultsReader(file, {"quantity": quantity, "prior": prior, "p": p}, column)
    return Grades(reader.column, least_digits, grade_rows(reader, least_digits, file.fault))
