"""A paper's files. None outside its folder is opened."""

import os
from pathlib import Path

from .. import limits
from ..errors import InputError
from ..text import read_text, too_large
from .tokens import Token, tokens_of


class Sources:
    """`missed` says which inputs were not followed, and why."""

    def __init__(self, main: Path) -> None:
        self.main, self.folder = main, Path(os.path.realpath(main.parent))
        self.paths: list[Path] = []
        self.missed: list[str] = []
        self._size = 0

    def first(self) -> list[Token]:
        return self._read(self.main, self.main.name)

    def included(self, name: str, at: Token) -> list[Token]:
        paths = [self._inside(name + ending) for ending in (".tex", "")]
        if path := next((path for path in paths if path and os.path.isfile(path)), None):  # noqa: PTH113
            return self._read(path, path.relative_to(self.folder).as_posix())
        cause = "there is no such file" if all(paths) else "it lies outside the paper's folder"
        self.missed.append(f"{at.place}: {at.text}{{{name}}} is not followed: {cause}")
        return []

    def package(self, name: str) -> list[Token]:
        """Only the paper's own style file, and only once."""
        path = self._inside(f"{name}.sty")
        is_new = path and path not in self.paths and os.path.isfile(path)  # noqa: PTH113
        return self._read(path, path.name) if path and is_new else []

    def _inside(self, name: str) -> Path | None:
        path = Path(os.path.realpath(self.folder / name))
        return path if path.is_relative_to(self.folder) else None

    def _read(self, path: Path, name: str) -> list[Token]:
        if len(self.paths) >= limits.TEX_FILES:
            raise InputError(
                f"a paper may input {limits.TEX_FILES} files; does {name} input itself?"
            )
        text = read_text(path, limits.TEX_BYTES)
        self.paths.append(path)
        self._size += len(text)
        if self._size > limits.TEX_BYTES:
            raise too_large(f"{self.main}, with what it inputs,", limits.TEX_BYTES)
        return [*tokens_of(text.replace("\r\n", "\n").replace("\r", "\n"), name)]
