"""A user's file as text."""

import codecs
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from . import limits
from .errors import InputError

UNICODE = ("utf_8", "utf_16", "utf_32")


class _Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


def too_large(name: object, most_bytes: int) -> InputError:
    return InputError(f"{name} is larger than the limit of {most_bytes // 2**20:,} MiB")


def limited_bytes(file: _Readable, name: object, most_bytes: int) -> bytes:
    if len(data := file.read(most_bytes + 1)) > most_bytes:
        raise too_large(name, most_bytes)
    return data


def read_bytes(path: Path | str, most_bytes: int) -> bytes:
    try:
        with Path(path).open("rb") as file:
            if Path(path).stat().st_size > most_bytes:
                raise too_large(path, most_bytes)
            return limited_bytes(file, path, most_bytes)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def decoded(data: bytes, name: object, encodings: Sequence[str], advice: str = "") -> str:
    import charset_normalizer

    try:
        known = [codecs.lookup(encoding).name.removesuffix("-sig") for encoding in encodings]
    except LookupError as error:
        raise InputError(str(error)) from None
    # With no sample to score, a byte-order mark or valid UTF-8 decides, however short the file.
    found = charset_normalizer.from_bytes(
        data, steps=1, chunk_size=0, cp_isolation=known, preemptive_behaviour=False
    ).best()
    if found is None or "\0" in (text := str(found)):
        kind = known[0].upper()
        raise InputError(f"{name} is not a text file in {kind}; save it as UTF-8{advice}")
    return text


def read_text(path: Path | str, most_bytes: int = limits.DOCUMENT_BYTES) -> str:
    """UTF-8, or what Windows programs write in its place."""
    return decoded(read_bytes(path, most_bytes), path, [*UNICODE, "cp1252"])
