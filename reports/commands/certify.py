"""`shrinkproof certify`."""

import json
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ..output_files import write_text
from ..render.records import Format, Record, printable
from . import options
from .common import Status, emit, say, with_progress

_BUDGET_HELP = "Enclose each prior's moments at N points at most: 20000 by default, up to 100000."
_P_HELP = "The dimensions; by default every p >= 3 that the conditions allow."
_GIVEN_HELP = "A condition on p or on the free parameters; repeat it for more."
_SAVE_HELP = "Write the certificate, as JSON."
_STATUS = {"minimax": Status.DONE, "not-minimax": Status.REFUTED, "undecided": Status.UNDECIDED}


def emit_result(
    result: object, records: Sequence[Record], format: Format | None, out: Path | None
) -> None:
    """As text, the result's own lines; in any other format, its records."""
    if Format.of(format, out) is Format.text:
        write_text(out, "".join(f"{printable(line)}\n" for line in str(result).split("\n")))
    else:
        emit(records, format, out)


def command(
    prior: options.Prior,
    p: Annotated[str | None, options.text("LIST", _P_HELP, "-p")] = None,
    given: Annotated[list[str] | None, options.text("COND", _GIVEN_HELP)] = None,
    save: Annotated[Path | None, options.saved(_SAVE_HELP, Format.json)] = None,
    budget: Annotated[str | None, options.text("N", _BUDGET_HELP)] = None,
    format: options.OutFormat = None,
    out: options.Out = None,
) -> None:
    """Prove that the Bayes estimator is minimax, or that it is not.

    Example: certify 'u_shaped(b=1)' --given 'a <= p/2 - 2' --save proof.json

    A condition is a closed form, written as for `check`. Naming a parameter that has a default,
    such as tau, frees it. The search of a region gives up after 1000 attempts, after cutting a box
    24 times for each parameter, or beyond 300 in the size of an unbounded parameter. The part that
    is left is named, and the certificate covers the rest.

    As LaTeX, the result is a theorem with a short proof, which compiles with pdflatex. Its body,
    between two comments, can be pasted into a paper that has amsmath, amsthm and a theorem
    environment; add the references to your own bibliography. What is undecided follows the proof. A
    parameter is set in sans-serif if its name is a word, or a letter that the proof uses for
    something else.

    Exit status: 0 minimax throughout; 1 not minimax somewhere; 2 bad input, such as an empty
    region; 3 undecided.
    """
    from ...numerics.certificates.certify import DEFAULT_BUDGET, certify
    from ...numerics.certificates.decision import Decision

    points, progress = DEFAULT_BUDGET if budget is None else budget, partial(with_progress, "boxes")
    decision = certify(prior, p, given or (), budget=points, progress=progress)
    if save and decision.certificate:
        write_text(save, _certificate_text(decision.certificate))
    elif save:
        say(f"{save} was not written: an undecided case has no certificate")
    records = [decision.record()] if isinstance(decision, Decision) else decision.records()
    if Format.of(format, out) is Format.latex:
        from ..render.theorem import latex

        write_text(out, latex(decision))
    else:
        emit_result(decision, records, format, out)
    raise typer.Exit(_STATUS[decision.verdict])


def _certificate_text(certificate: Mapping[str, object]) -> str:
    """As JSON that a person can read: one cell to a line."""
    entries = (f"  {json.dumps(key)}: {_value(value)}" for key, value in certificate.items())
    return "{\n" + ",\n".join(entries) + "\n}\n"


def _value(value: object) -> str:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[\n" + ",\n".join(f"    {json.dumps(entry)}" for entry in value) + "\n  ]"
    return json.dumps(value)
