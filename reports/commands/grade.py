"""`shrinkproof grade`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..readers.dialect import Dialect
from ..render.records import Format, printable
from . import options
from .common import Status, emit, say

if TYPE_CHECKING:
    from ...numerics.quantities.grading import GradedRow, Grades

_MOST_LISTED = 20


def command(
    file: Annotated[Path, options.read("One result a row; - for standard input.")],
    quantity: Annotated[str | None, typer.Option(help="If the file has no such column.")] = None,
    prior: Annotated[str | None, typer.Option(help="If the file has no such column.")] = None,
    p: options.Dimension = None,
    column: Annotated[str | None, typer.Option(help="The column that holds the results.")] = None,
    digits: Annotated[float, typer.Option(help="Correct digits that each result needs.")] = 8,
    by_region: Annotated[bool, typer.Option("--by-region", help="One record a region.")] = False,
    format: options.OutFormat = None,
    out: options.Out = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    header: options.Header = None,
    decimal: options.Decimal = None,
    skip_comments: options.SkipComments = False,
    all_rows: options.AllRows = False,
) -> None:
    """Count the correct digits in another program's results.

    Example: grade results.csv --prior horseshoe --digits 6

    Each row needs these:

    \b
    the prior      A column `prior`, or --prior. Columns named after its
                   parameters fill it in.
    the quantity   A column `quantity`, --quantity, or the name of the result's
                   column.
    the dimension  A column `p`, or -p, if the quantity needs one.
    the point      Columns named as for `value --at`, or a column `at` that holds
                   text such as w=5.
    the result     --column; or else `result`; or else the one column of numbers
                   that is not an input.

    Correct digits are -log10 of the relative error, or of the absolute error where the truth is 0.
    A 0 or an Inf for a value beyond the range of doubles is listed, but is not a failure. With
    --format or --out, there is a record for each row.

    Exit status: 0 all have enough digits; 1 one has too few, or is NaN, missing or infinite; 2 bad
    input; 3 a reference could not be computed.
    """
    from ..api.grades import grade

    dialect = Dialect(encoding, sheet, header, decimal, skip_comments, all_rows)
    grades = grade(
        file,
        quantity=quantity,
        prior=prior,
        p=p,
        column=column,
        least_digits=digits,
        dialect=dialect,
    )
    if out is None and not by_region and Format.of(format, out) is Format.text:
        _show(grades)
    else:
        records = grades.by_region() if by_region else [row.record() for row in grades.rows]
        emit(records, format, out)
        say(repr(grades))
    if not grades.passed:
        raise typer.Exit(Status.REFUTED if any(r.failed for r in grades.rows) else Status.UNDECIDED)


def _show(grades: "Grades") -> None:
    print(printable(repr(grades)), end="\n\n")
    emit(grades.by_region(), Format.text)
    _list("NaN, missing or infinite", [row for row in grades.rows if row.status == "not-finite"])
    _list("Worst cases", grades.worst())
    _list("No reference value reached", [row for row in grades.rows if row.status == "undecided"])


def _list(title: str, rows: list["GradedRow"]) -> None:
    if rows:
        shown = ("row", "quantity", "prior", "p", "at", "result", "reference", "correct_digits")
        records = [row.record() for row in rows[:_MOST_LISTED]]
        print(f"\n{title}" + (f" (the first {_MOST_LISTED})" if rows[_MOST_LISTED:] else ""))
        emit([{name: record[name] for name in shown} for record in records], Format.text)
