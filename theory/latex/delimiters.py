"""Where a typed text has LaTeX in it. A text with none need not load the reader."""

import re
from collections.abc import Iterator

from ..formulas.syntax import fault

_OPENER = re.compile(r"\$\$?|\\\[|\\\(|\\begin\{[A-Za-z]+\*?\}")
_CLOSERS = {r"\[": r"\]", r"\(": r"\)"}


def is_latex(text: str) -> bool:
    return _OPENER.search(text) is not None


def as_definition(text: str) -> str:
    """
    >>> as_definition("$f(x) := x^2$")
    '$f(x)$=$x^2$'
    """
    return re.sub(r"^\s*\$([^$=]*?)\s*:?=\s*", r"$\1$=$", text)


def spans(text: str) -> Iterator[tuple[int, int, int, int]]:
    """Where each formula in a text starts and stops: with its delimiters, and without."""
    position = 0
    while opener := _OPENER.search(text, position):
        closer = _CLOSERS.get(opener[0], opener[0].replace("begin", "end", 1))
        depth = 0
        for mark in re.compile(rf"{re.escape(closer)}|\\.|[{{}}]").finditer(text, opener.end()):
            depth += {"{": 1, "}": -1}.get(mark[0], 0)
            if mark[0] == closer and depth <= 0:
                break
        else:
            problem = (
                "a brace is not closed in the formula"
                if depth > 0
                else f"no {closer} ends what starts"
            )
            raise fault(text, opener.start(), problem)
        position = mark.end()
        inside = (opener.start(), position) if "{" in closer else (opener.end(), mark.start())
        yield opener.start(), position, *inside
