"""The options that the commands share. One that names a file refuses, before any work, a name
that cannot be written, that promises another format, or that the command uses twice.
"""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from ...theory.errors import InputError
from ..output_files import is_one_file, report_paths, require_folder, require_writable
from ..readers.dialect import Mark
from ..render.records import ENDINGS, Format

# No choice of --format makes a file that such a name's program could open.
_FOREIGN = re.compile(
    r"\.(gz|bz2|xz|zst|zip|7z|tar|tgz|xls[xmb]?|ods|docx?|odt|parquet|feather|arrow|rds|rda(ta)?"
    r"|jsonl|ndjson|np[yz]|pkl|pickle|h5|hdf5|mat|dta|sav|sqlite|pdf|png|svg|jpe?g|html?)"
)


# A formula may start with a minus sign, and none of its letters is then an option.
FOR_A_FORMULA = {"ignore_unknown_options": True, "help_option_names": ["--help"]}


def refuse_unknown(context: typer.Context, words: list[str]) -> None:
    """Under `FOR_A_FORMULA`, a misspelt option arrives among the arguments."""
    for word in words:
        if word.startswith("--") and word[2:].partition("=")[0].replace("-", "").isalpha():
            raise InputError(f"no such option: {word}; see shrinkproof {context.info_name} --help")


def definitions(texts: list[str]) -> dict[str, str]:
    """Read several `--let NAME=FORMULA` options."""
    for text in (text for text in texts if "=" not in text):
        raise InputError(f"--let takes NAME=FORMULA; got {text!r}")
    return {name.strip(): body for name, body in (text.split("=", 1) for text in texts)}


def text(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help)


def read(help: str) -> Any:
    return typer.Argument(metavar="FILE", help=help, callback=source)


def written(metavar: str, help: str, check: Callable[[typer.Context, Path], None]) -> Any:
    def callback(context: typer.Context, path: Path | None) -> Path | None:
        if path is not None:
            check(context, path)
        return path

    return typer.Option(metavar=metavar, help=help, callback=callback)


def source(context: typer.Context, path: Path) -> Path:
    _claim(context, path, is_read=True)
    return path


def output(context: typer.Context, path: Path) -> None:
    """The file for a command's result. Unless --format is given, its ending picks the format."""
    ending = path.suffix.lower()
    is_unknown = ending[1:2].isalpha() and ending not in ENDINGS  # tau-0.5 has no ending.
    chosen, named = context.params.get("format"), ENDINGS.get(ending, Format.text)
    if chosen is not None and named not in (chosen, Format.text):
        raise InputError(f"cannot write {path} as {chosen}: its name says that it is {named}")
    if _FOREIGN.fullmatch(ending) or (is_unknown and chosen is None):
        way_out = "" if _FOREIGN.fullmatch(ending) else ", or give --format"
        raise InputError(
            f"cannot write {path}: {ending} is not a format that shrinkproof writes; "
            f"end the name in {', '.join(ENDINGS)}{way_out}"
        )
    require_writable(path)
    _claim(context, path)


def saved(help: str, *formats: Format) -> Any:
    """A file that can only be in these formats, whatever --format says."""

    def check(context: typer.Context, path: Path) -> None:
        is_misnamed = Format.of(None, path) not in (*formats, Format.text)
        if is_misnamed or _FOREIGN.fullmatch(path.suffix.lower()):
            raise InputError(f"cannot write {path}: this file is {' or '.join(formats)}")
        require_writable(path)
        _claim(context, path)

    return written("FILE", help, check)


def figure(context: typer.Context, path: Path) -> None:
    from ..figures.style import require_figure_path

    require_figure_path(path)
    _claim(context, path)


def report_folder(context: typer.Context, folder: Path) -> None:
    """The report's files are named after the command."""
    require_folder(folder)
    for path in report_paths(folder, str(context.info_name)):
        if folder.exists():
            require_writable(path)
        _claim(context, path)


def _claim(context: typer.Context, path: Path, is_read: bool = False) -> None:
    claimed: list[tuple[Path, bool]] = context.meta.setdefault(__name__, [])
    for other, was_read in claimed:
        if is_one_file(path, other):
            role = "the file being read" if is_read or was_read else f"also the output {other}"
            raise InputError(f"cannot write {other if is_read else path}: it is {role}")
    claimed.append((path, is_read))


_PRIOR = "Such as half_cauchy or 'u_shaped(a=1/2, b=0.9)'."
_FORMAT = "By default text, or what a file's name implies."
_JOBS = "Worker processes; by default one a core."
Prior = Annotated[str, typer.Argument(metavar="PRIOR", help=_PRIOR)]
Dimension = Annotated[str | None, text("P", "The dimension.", "-p")]
# Eager, because the callback of --out asks whether it was given.
OutFormat = Annotated[Format | None, typer.Option("--format", help=_FORMAT, is_eager=True)]
Out = Annotated[Path | None, written("FILE", "Write here; the ending picks the format.", output)]
Plot = Annotated[Path | None, written("FILE", "Also draw it: PNG, SVG or PDF.", figure)]
Jobs = Annotated[int | None, typer.Option("--jobs", min=1, max=256, help=_JOBS)]

# How to read a table, where the file leaves that open.
_FILES = "How to read the file"
Encoding = Annotated[
    str | None,
    typer.Option(help="Such as cp1252 or shift_jis, if not Unicode.", rich_help_panel=_FILES),
]
Sheet = Annotated[str | None, typer.Option(help="A workbook's sheet.", rich_help_panel=_FILES)]
Header = Annotated[
    bool | None,
    typer.Option(
        "--header/--no-header",
        help="Whether the first row is a heading.",
        rich_help_panel=_FILES,
        show_default=False,
    ),
]
Decimal = Annotated[Mark | None, typer.Option(help="The decimal mark.", rich_help_panel=_FILES)]
SkipComments = Annotated[
    bool,
    typer.Option(
        "--skip-comments", help="Leave out rows that start with #.", rich_help_panel=_FILES
    ),
]
AllRows = Annotated[
    bool,
    typer.Option(
        "--all-rows",
        help="Rows that look like comments or totals are data.",
        rich_help_panel=_FILES,
    ),
]
