"""A user's file as text."""

from pathlib import Path

from . import limits
from .errors import InputError


def read_text(path: Path | str, most_bytes: int = limits.DOCUMENT_BYTES) -> str:
    """UTF-8, or what Windows programs write in its place."""
    from bs4.dammit import UnicodeDammit

    try:
        with Path(path).open("rb") as file:
            too_large = Path(path).stat().st_size > most_bytes
            data = b"" if too_large else file.read(most_bytes + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if too_large or len(data) > most_bytes:
        raise InputError(f"{path} is larger than the limit of {most_bytes // 2**20:,} MiB")
    if not data:
        return ""
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if text is None or "\0" in text:
        raise InputError(f"{path} is not a text file; save it as UTF-8 text, such as CSV")
    return text
