"""What a user may say about a file, where it could be read in two ways."""

from dataclasses import dataclass
from typing import Literal

Mark = Literal["point", "comma"]


@dataclass(frozen=True)
class Dialect:
    """What is left at its default is taken from the file, but only if the file settles it."""

    encoding: str | None = None
    sheet: str | None = None
    header: bool | None = None
    decimal: Mark | None = None
    skip_comments: bool = False
    all_rows: bool = False


class LineError(Exception):
    """A fault at a line. The reader adds the file's name."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"line {line}: {problem}")
