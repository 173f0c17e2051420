"""Write a file whole or not at all."""

import os
import shutil
import signal
import sys
import tempfile
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from ..theory.errors import InputError


def require_writable(path: Path) -> None:
    """Refuse, before any work, a path that could not be written afterwards."""
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if is_stream(path):
        return
    with _refusing(str(path)):
        tempfile.TemporaryFile(dir=_real(path).parent).close()
    if path.exists() and not os.access(path, os.W_OK):
        raise InputError(f"cannot write {path}: it is read-only")


def require_folder(folder: Path) -> None:
    """Refuse, before any work, a folder that could not be made or written to afterwards."""
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    with _refusing(f"in {folder}"):
        tempfile.TemporaryFile(dir=existing).close()


@contextmanager
def _refusing(place: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {place}: {error.strerror or error}") from None


def report_paths(folder: Path, name: str) -> list[Path]:
    return [folder / (name + ending) for ending in (".json", ".md", ".html", ".tex")]


def is_one_file(first: Path, second: Path) -> bool:
    """Through links and any spelling, and whether or not it exists yet. A stream loses nothing."""
    return not is_stream(first) and _identity(_real(first)) == _identity(_real(second))


def _identity(path: Path) -> object:
    if path.exists() or path == path.parent:
        return (path.stat().st_dev, path.stat().st_ino) if path.exists() else path
    # On macOS and Windows, names that differ only in case or in an accent's encoding are one.
    return _identity(path.parent), unicodedata.normalize("NFC", path.name).casefold()


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Unlike `resolve`, it does not raise at a loop of links.


def is_stream(path: Path) -> bool:
    return path.exists() and not path.is_file()


@contextmanager
def unwinding_on_kill() -> Iterator[None]:
    """Inside, `kill` or a closed terminal counts as Ctrl-C, so that clean-up code runs."""
    is_main = threading.current_thread() is threading.main_thread()
    stops = (s for s in signal.Signals if s.name in ("SIGTERM", "SIGHUP") and is_main)
    fatal = [stop for stop in stops if signal.getsignal(stop) is signal.SIG_DFL]
    try:
        for stop in fatal:
            signal.signal(stop, signal.default_int_handler)
        yield
    finally:
        for stop in fatal:
            signal.signal(stop, signal.SIG_DFL)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path of the same name, and move it into place if the block finishes."""
    with _refusing(str(path)):
        if is_stream(path):
            yield path
            return
        target = _real(path)
        with (
            unwinding_on_kill(),
            tempfile.TemporaryDirectory(dir=target.parent, prefix=".partial-") as folder,
        ):
            scratch = Path(folder, path.name)
            yield scratch
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)


@contextmanager
def opened(path: Path | None) -> Iterator[TextIO]:
    """For text: a file that is written whole or not at all, or else standard output."""
    if path is None:
        yield sys.stdout
        return
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        yield file


def write_text(path: Path | None, text: str) -> None:
    with opened(path) as file:
        file.write(text)
