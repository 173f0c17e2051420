"""`shrinkproof check`."""

import os
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...theory.errors import InputError
from ..render.records import Format
from . import paths
from .common import JobsOption, Status, emit, say, with_progress

if TYPE_CHECKING:
    from ...numerics.claims.finding import Finding
    from ...theory.claims.claim import Claim

# A statement may start with a minus sign, and none of its letters is then an option.
SETTINGS = {"ignore_unknown_options": True, "help_option_names": ["--help"]}

Repeated = list[str] | None


def command(
    context: typer.Context,
    what: Annotated[list[str], typer.Argument(metavar="STATEMENT | FILE.toml")],
    given: Annotated[Repeated, typer.Option(metavar="COND", help="A hypothesis.")] = None,
    integer: Annotated[Repeated, typer.Option(metavar="NAME", help="An integer name.")] = None,
    let: Annotated[Repeated, typer.Option(metavar="NAME=FORMULA", help="Define a name.")] = None,
    prior: Annotated[
        Repeated, typer.Option("--prior", metavar="PRIOR", help="Use its quantities.")
    ] = None,
    seconds: Annotated[float | None, typer.Option(help="For each claim; 60 by default.")] = None,
    only: Annotated[
        Repeated, typer.Option(metavar="ID", help="Only this claim of the file.")
    ] = None,
    proved: Annotated[bool, typer.Option("--proved", help="Exit 3 unless proved.")] = False,
    jobs: JobsOption = None,
    format: Annotated[Format, typer.Option(help="Of standard output.")] = Format.text,
    out: Annotated[
        Path | None, paths.option("DIR", "Write a report here.", paths.report_folder)
    ] = None,
) -> None:
    """Prove or refute a statement, or each claim of a TOML file.

    Example: check 'log(1+x) <= x' --given 'x > -1'
    """
    if what == ["-h"]:
        print(context.get_help())
        return
    from ...numerics.claims.check import Findings, check_claims
    from ...theory.claims.files import select
    from ..render.findings import finding_records, findings_text

    typed = {"given": given, "integer": integer, "prior": prior, "let": let}
    setting = {key: values or [] for key, values in typed.items()}
    claims = select(_claims(context, _single(what), setting), only or ())
    pending = check_claims(claims, seconds, jobs, proved=proved)
    findings = list(with_progress(pending, len(claims), "Checking"))
    if format is Format.text:
        sys.stdout.write(findings_text(findings))
    else:
        emit(finding_records(findings), format)
    if out is not None:
        words = ["shrinkproof", "check", *what]
        words += [word for key in setting for v in setting[key] for word in (f"--{key}", v)]
        _report(findings, out, [*words, "--proved"] if proved else words)
    if any(finding.verdict == "refuted" for finding in findings):
        raise typer.Exit(Status.REFUTED)
    if unproved := [finding.id for finding in findings if finding.lacks_required_proof]:
        say(f"supported, but a proof is required: {', '.join(unproved)}")
    if not Findings(findings):
        raise typer.Exit(Status.UNDECIDED)


def _single(what: list[str]) -> str:
    for word in what:
        if word.startswith("--") and word[2:].partition("=")[0].replace("-", "").isalpha():
            raise InputError(f"no such option: {word}; see shrinkproof check --help")
    if len(what) > 1:
        raise InputError(
            "give one statement, in quotes, or one file; each hypothesis needs its own --given"
        )
    return what[0]


def _claims(context: typer.Context, what: str, setting: dict[str, list[str]]) -> list["Claim"]:
    from ...numerics.claims.check import claim_of
    from ...theory.claims.files import read_claims

    is_statement = any(sign in what for sign in "<>=(")
    if what.lower().endswith(".toml") or (not is_statement and os.path.exists(what)):  # noqa: PTH110
        for key in (key for key, values in setting.items() if values):
            raise InputError(f"--{key} goes with a statement; in {what}, use the key {key}")
        return read_claims(paths.source(context, Path(what)))
    for text in (text for text in setting["let"] if "=" not in text):
        raise InputError(f"--let takes NAME=FORMULA; got {text!r}")
    names = {name.strip(): body for name, body in (text.split("=", 1) for text in setting["let"])}
    return [claim_of(what, setting["given"], setting["integer"], setting["prior"], names)]


def _report(findings: Sequence["Finding"], out: Path, words: list[str]) -> None:
    from ..render.report import write_report

    source = findings[0].claim.source

    def rerun(finding: "Finding") -> str:
        return shlex.join([*words, *(["--only", finding.id] if source else [])])

    title = f"Claims in {Path(source).name}" if source else "A checked statement"
    written = write_report(findings, out, name="check", title=title, command=rerun)
    say(f"wrote {', '.join(map(str, written))}")
