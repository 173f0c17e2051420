"""`shrinkproof value`."""

from enum import StrEnum
from typing import Annotated

import typer

from .common import DimensionOption, FormatOption, OutOption, PriorArgument, emit, say


class Method(StrEnum):
    ball = "ball"
    mpmath = "mpmath"
    float = "float"


def command(
    quantity: Annotated[str, typer.Argument(metavar="QUANTITY")],
    prior: PriorArgument,
    p: DimensionOption = None,
    at: Annotated[list[str] | None, typer.Option(metavar="NAME=LIST", help="The points.")] = None,
    digits: Annotated[int | None, typer.Option(help="Significant digits; 15 by default.")] = None,
    method: Annotated[Method, typer.Option(help="The engine.")] = Method.ball,
    format: FormatOption = None,
    out: OutOption = None,
) -> None:
    """Compute a quantity, with proven digits where a proof is in reach."""
    from ...numerics.evaluate import evaluate
    from ...theory.formulas.numbers import parse_assignments

    points = parse_assignments(at or [])
    result = evaluate(quantity, prior, p, points, digits, method.value)
    values = list(result) if points else [result]
    for note in {getattr(value, "note", "") for value in values} - {""}:
        say(note)
    records = [
        {
            **{name: numbers[row] for name, numbers in points.items()},
            "value": value,
            "method": getattr(value, "method", "float"),
            "proven": getattr(value, "proven", False),
        }
        for row, value in enumerate(values)
    ]
    emit(records, format, out)
