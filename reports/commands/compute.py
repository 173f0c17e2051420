"""`shrinkproof compute`."""

from functools import partial
from typing import Annotated

import typer

from ...theory.errors import InputError
from ..render.records import Format
from . import options
from .common import Status, emit, say, with_progress

SETTINGS = options.FOR_A_FORMULA

_AT = "A name's values; again for each other name."
_REPEATS_THE_COMMAND = ("formula", "prior", "version")
Repeated = list[str] | None


def command(
    context: typer.Context,
    words: Annotated[list[str], typer.Argument(metavar="FORMULA")],
    at: Annotated[Repeated, options.text("NAME=LIST", _AT)] = None,
    digits: Annotated[int | None, typer.Option(help="Significant digits; 15 by default.")] = None,
    prior: Annotated[str | None, options.text("PRIOR", "Use its quantities.", "--prior")] = None,
    let: Annotated[Repeated, options.text("NAME=FORMULA", "Define a name.")] = None,
    integer: Annotated[Repeated, options.text("NAME", "An integer name.")] = None,
    seconds: Annotated[float | None, typer.Option(help="For each value; 60 by default.")] = None,
    format: options.OutFormat = None,
    out: options.Out = None,
) -> None:
    """Evaluate an integral, sum, limit or other term, with proven digits where possible.

    Example: compute 'integral(exp(-a*x)/(1+x), x, 0, oo)' --at a=1,2 --digits 30
    """
    if words == ["-h"]:
        print(context.get_help())
        return
    options.refuse_unknown(context, words)
    if len(words) > 1:
        raise InputError("give one formula, in quotes; each name needs its own --at or --let")
    from ...numerics.claims.compute import computed
    from ...theory.formulas.lists import parse_assignments
    from ...theory.latex.delimiters import as_definition

    lists, names = (
        parse_assignments(at or []),
        options.definitions([*map(as_definition, let or [])]),
    )
    progress = partial(with_progress, "Computing")
    result = computed(words[0], lists, digits, prior, names, integer or (), seconds, progress)
    records = result.records()
    if Format.of(format, out).is_for_programs:
        emit(records, format, out)
    else:
        hidden = {*_REPEATS_THE_COMMAND, *([] if result.is_short else ["digits"])}
        filled = {name for record in records for name in record if record[name] is not None}
        emit([{n: r[n] for n in r if n in filled - hidden} for r in records], format, out)
        if result.prior:
            say(f"prior: {result.prior}")
    for typed, plain in result.readings:
        say(f"read: {typed}  as  {plain}")
    if result.is_short:
        say(f"undecided: a value has fewer than {result.digits} digits; see its note")
        raise typer.Exit(Status.UNDECIDED)
