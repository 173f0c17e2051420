"""TeX's tokens, each with its place in the source."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from ..errors import InputError

SPACE, PARAGRAPH = " ", r"\par"
# Comments and escapes are matched only so that nothing inside them starts a verbatim part.
_VERBATIM = re.compile(
    r"(?P<skip>\\begin\{(?P<name>[vV]erbatim\*?|lstlisting|minted|comment|alltt|S(?:in|out)put)\}"
    r".*?(?:\\end\{(?P=name)\}|\Z)"
    r"|\\verb\*?(?P<mark>[^a-zA-Z\s])[^\n]*?(?:(?P=mark)|$)"
    r"|\\(?:url|href)\{[^{}\n]*\}"
    r"|^<<[^\n]*>>=.*?(?:^@|\Z))"
    r"|\\[^a-zA-Z]|%[^\n]*",
    re.DOTALL | re.MULTILINE,
)


class Token(NamedTuple):
    """A character or a command. What a macro produces has the macro's place, one `depth` down."""

    text: str
    position: int
    file: str = ""
    line: int = 0
    depth: int = 0

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"


class Unreadable(InputError):
    """Why a formula is refused, and at which token."""

    def __init__(self, problem: str, token: Token) -> None:
        super().__init__(problem)
        self.token = token


def ambiguous(token: Token, first: str, second: str) -> Unreadable:
    return Unreadable(f"ambiguous: either {first} or {second},", token)


def tokens_of(source: str, file: str = "") -> Iterator[Token]:
    r"""Without comments and verbatim text.

    >>> [token.text for token in tokens_of(r"\frac12 x % half")]
    ['\\frac', '1', '2', ' ', 'x', ' ']
    """
    from pylatexenc.latexwalker import LatexWalker, LatexWalkerEndOfStream
    from pylatexenc.macrospec import LatexContextDb

    source = _VERBATIM.sub(lambda m: re.sub(".", " ", m[0]) if m["skip"] else m[0], source)
    # pylatexenc ends a paragraph only at an empty line. Each character keeps its place.
    source = re.sub(r"\n([ \t]+)\n", r"\n\n\1", source)
    walker = LatexWalker(source, latex_context=LatexContextDb())
    state, position = walker.make_parsing_state(), 0
    breaks = [match.end() for match in re.finditer("\n", source)]
    while True:
        try:
            found = walker.get_token(position, environments=False, parsing_state=state)
        except LatexWalkerEndOfStream:
            return
        line, position = bisect(breaks, found.pos) + 1, found.pos + found.len
        if found.pre_space:
            yield Token(SPACE, found.pos, file, line)
        if found.tok == "macro":
            yield Token("\\" + (found.arg.strip() or SPACE), found.pos, file, line)
        elif found.arg == "$$":  # It may also end one inline formula and start the next.
            yield from (Token("$", found.pos + n, file, line) for n in range(2))
        elif found.tok != "comment":
            yield Token(found.arg.strip() or PARAGRAPH, found.pos, file, line)


def source_of(tokens: Iterable[Token]) -> str:
    """As LaTeX again, on one line."""
    texts = [*(token.text for token in tokens), ""]
    parts = (
        a + SPACE * (a[1:].isalpha() and b[:1] not in "_^{}()[]',.| ") for a, b in pairwise(texts)
    )
    return " ".join("".join(parts).split())


class Stream:
    """Tokens, taken as TeX takes a command's arguments."""

    def __init__(self, tokens: Iterable[Token]) -> None:
        self.pending = [*tokens][::-1]

    def __bool__(self) -> bool:
        return bool(self.pending)

    def pop(self) -> Token:
        return self.pending.pop()

    def push(self, tokens: list[Token]) -> None:
        self.pending += reversed(tokens)

    def peek(self) -> str:
        """The next token that is not a space."""
        return next((token.text for token in reversed(self.pending) if token.text != SPACE), "")

    def take(self, text: str) -> bool:
        if is_next := self.peek() == text:
            while self.pop().text != text:
                pass
        return is_next

    def until(self, *closers: str) -> list[Token]:
        """Up to a closer outside all braces, which is dropped; or else up to the end."""
        found, depth = [], 0
        while self and not ((token := self.pop()).text in closers and depth <= 0):
            depth += {"{": 1, "}": -1}.get(token.text, 0)
            found.append(token)
        return found

    def argument(self) -> list[Token]:
        if self.take("{"):
            return self.until("}")
        while self.pending and self.pending[-1].text == SPACE:
            self.pop()
        return [self.pop()] if self and self.peek() != "}" else []

    def option(self) -> list[Token] | None:
        return self.until("]") if self.take("[") else None

    def word(self) -> str:
        return "".join(token.text for token in self.argument()).strip(" {}")
