"""`shrinkproof check`."""

import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...theory.errors import InputError
from ..render.records import Format
from . import options
from .common import Status, say, with_progress

if TYPE_CHECKING:
    from ...theory.claims.claim import Claim

SETTINGS = options.FOR_A_FORMULA

_REPORT = "Write a report here: HTML, Markdown, JSON, and a note in LaTeX."
_SECONDS = "Of processor time for each claim; 60 by default."
Repeated = list[str] | None


def command(
    context: typer.Context,
    what: Annotated[list[str], typer.Argument(metavar="STATEMENT | FILE.toml")],
    given: Annotated[Repeated, options.text("COND", "A hypothesis; repeat for more.")] = None,
    integer: Annotated[Repeated, options.text("NAME", "An integer name.")] = None,
    let: Annotated[Repeated, options.text("NAME=FORMULA", "Define a name.")] = None,
    prior: Annotated[Repeated, options.text("PRIOR", "Use its quantities.", "--prior")] = None,
    as_: Annotated[
        Repeated, options.text("'NAME -> LIMIT'", "It holds in the end.", "--as")
    ] = None,
    uniform: Annotated[Repeated, options.text("NAME", "For all its values at once.")] = None,
    function: Annotated[Repeated, options.text("NAME", "Claim it for every such function.")] = None,
    by: Annotated[Repeated, options.text("HINT", "A hint for the proof.")] = None,
    seconds: Annotated[float | None, typer.Option(help=_SECONDS)] = None,
    only: Annotated[Repeated, options.text("ID", "Only this claim of the file.")] = None,
    proved: Annotated[bool, typer.Option("--proved", help="Exit 3 unless proved.")] = False,
    jobs: options.Jobs = None,
    format: Annotated[Format, typer.Option(help="Of standard output.")] = Format.text,
    out: Annotated[Path | None, options.written("DIR", _REPORT, options.report_folder)] = None,
) -> None:
    """Prove or refute a statement, or each claim of a TOML file.

    Example: check 'log(1+x) <= x' --given 'x > -1'

    A formula between $ signs is LaTeX. With --format latex, it prints a note for the author.
    It exits with 1 if a claim is refuted, and otherwise with 3 if one is undecided.
    """
    if what == ["-h"]:
        print(context.get_help())
        return
    from ...numerics.claims.check import Findings, check_claims
    from ...theory.claims.files import select
    from ..render.findings import render_findings

    typed = {
        "given": given,
        "integer": integer,
        "prior": prior,
        "let": let,
        "as": as_,
        "uniform": uniform,
        "function": function,
        "by": by,
    }
    setting = {key: values or [] for key, values in typed.items()}
    options.refuse_unknown(context, what)
    claims = select(_claims(context, _single(what), setting), only or ())
    pending = check_claims(claims, seconds, jobs, proved=proved)
    findings = list(with_progress("Checking", pending, len(claims)))
    if format is Format.latex:
        from ..render.report import claims_note

        print(claims_note(findings), end="")
    else:
        print(render_findings(findings, format), end="")
    if out is not None:
        from ..render.report import write_report

        words = ["shrinkproof", "check", *what]
        words += [word for key in setting for v in setting[key] for word in (f"--{key}", v)]
        words += ["--proved"] if proved else []
        source = claims[0].source
        rerun = {f.id: shlex.join([*words, "--only", f.id] if source else words) for f in findings}
        written = write_report(findings, out, "check", lambda finding: rerun[finding.id])
        say(f"wrote {', '.join(map(str, written))}")
    if any(finding.verdict == "refuted" for finding in findings):
        raise typer.Exit(Status.REFUTED)
    if unproved := [finding.id for finding in findings if finding.lacks_required_proof]:
        say(f"supported, but a proof is required: {', '.join(unproved)}")
    if not Findings(findings):
        raise typer.Exit(Status.UNDECIDED)


def _single(what: list[str]) -> str:
    if len(what) > 1:
        hint = "each hypothesis needs its own --given"
        raise InputError(f"give one statement, in quotes, or one file; {hint}")
    return what[0]


def _claims(context: typer.Context, what: str, setting: dict[str, list[str]]) -> list["Claim"]:
    from ...numerics.claims.check import claim_of
    from ...theory.claims.files import read_claims
    from ...theory.latex.delimiters import as_definition

    is_statement = any(sign in what for sign in "<>=(~$")
    if what.lower().endswith(".toml") or (not is_statement and os.path.exists(what)):  # noqa: PTH110
        for key in (key for key, values in setting.items() if values):
            raise InputError(f"--{key} goes with a statement; in {what}, use the key {key}")
        return read_claims(options.source(context, Path(what)))
    names = options.definitions([*map(as_definition, setting["let"])])
    if len(setting["as"]) > 1:
        raise InputError("only one name can tend to a limit; make the others --uniform")
    rest = "".join(setting["as"]), setting["uniform"], setting["function"], setting["by"]
    return [claim_of(what, setting["given"], setting["integer"], setting["prior"], names, *rest)]
