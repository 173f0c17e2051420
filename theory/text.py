"""A user's file as text."""

from pathlib import Path

from . import limits
from .errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def read_text(path: Path | str, most_bytes: int = limits.DOCUMENT_BYTES) -> str:
    """UTF-8, or what Windows programs write in its place."""
    import charset_normalizer

    try:
        with Path(path).open("rb") as file:
            too_large = Path(path).stat().st_size > most_bytes
            data = b"" if too_large else file.read(most_bytes + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if too_large or len(data) > most_bytes:
        raise InputError(f"{path} is larger than the limit of {most_bytes // 2**20:,} MiB")
    # With no sample to score, a byte-order mark or valid UTF-8 decides, however short the file.
    decoded = charset_normalizer.from_bytes(
        data, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    if decoded is None or "\0" in (text := str(decoded)):
        raise InputError(f"{path} is not a text file; save it as UTF-8 text, such as CSV")
    return text
