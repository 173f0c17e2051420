"""The `shrinkproof` command: finds the subcommand, and turns errors into one line and a status."""

import io
import os
import sys
from importlib import import_module

import typer

from .. import __version__
from ..theory.errors import InputError, PrecisionError
from .commands.common import Status, say

COMMANDS = (
    "audit", "check", "draft", "compute", "derive", "value", "certify", "recheck", "table", "plot",
    "sample", "sparse", "fit", "grade",
)  # fmt: skip


def _version(wanted: bool) -> None:
    if wanted:
        print(f"shrinkproof {__version__}")
        raise typer.Exit


def _root(
    version: bool = typer.Option(False, "--version", callback=_version, help="Show the version."),
) -> None:
    """Check proofs, tabulate conditions and compute proven values for shrinkage priors.

    Exit status: 0 done; 1 refuted, not minimax or rejected; 2 bad input; 3 undecided.
    """


def build_app(names: tuple[str, ...] = COMMANDS) -> typer.Typer:
    """Each module in `commands` has a function `command`, and may have click `SETTINGS`."""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_root)
    for name in names:
        module = import_module(f".commands.{name}", __package__)
        app.command(name, context_settings=getattr(module, "SETTINGS", None))(module.command)
    return app


def run(arguments: list[str]) -> int:
    """Run one command line and return its exit status."""
    app = build_app(tuple(name for name in COMMANDS if [name] == arguments[:1]) or COMMANDS)
    try:
        try:
            app(arguments, prog_name="shrinkproof")
        finally:
            sys.stdout.flush()
    except SystemExit as stop:
        return int(stop.code or 0)
    except InputError as error:
        say(f"error: {error}")
        return Status.BAD_INPUT
    except PrecisionError as error:
        say(f"undecided: {error}")
        return Status.UNDECIDED
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            say(f"error: {error.filename or 'output'}: {error.strerror}")
        return Status.BAD_INPUT
    return Status.DONE


def main() -> None:
    os.environ.setdefault("SYMPY_CACHE_SIZE", "20000")  # A proof outgrows the usual 1,000.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its threads would spin beside our workers.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    status = run(sys.argv[1:])
    # All output is flushed or was reported lost; do not let Python retry it at exit.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)
