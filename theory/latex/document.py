"""A paper as a sequence of passages: prose, inline formulas, displays and headings."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from .layout import DISPLAYS, environment
from .macros import DOCUMENT, expanded
from .sources import Sources
from .tokens import PARAGRAPH, Stream, Token, source_of

_HEADINGS = (r"\chapter", r"\section", r"\subsection", r"\subsubsection")
_NOT_PROSE = (
    r"\label", r"\ref", r"\eqref", r"\cite", r"\citep", r"\citet", r"\footnote", r"\vspace",
)  # fmt: skip
_WITH_CASES = ("numcases", "subnumcases")  # They are only listed as skipped.


class Passage(NamedTuple):
    """`start` is its first token. Prose has `words`, in lower case; a break ends a paragraph."""

    kind: Literal["prose", "inline", "display", "heading", "break"]
    start: Token
    tokens: list[Token]
    words: str = ""


def passages(sources: Sources) -> list[Passage]:
    tokens = expanded(sources.first(), sources)
    start = next((n for n, token in enumerate(tokens) if token.text == DOCUMENT), 0)
    found: list[Passage] = []
    prose: list[Token] = []
    for item in _scanned(Stream(tokens[start:])):
        if isinstance(item, Token):
            prose.append(item)
            continue
        if prose:
            found.append(_prose(prose))
        found.append(item)
        prose = []
    return found + ([_prose(prose)] if prose else [])


def _prose(tokens: list[Token]) -> Passage:
    words = "".join(t.text if len(t.text) == 1 else " " for t in tokens)
    return Passage("prose", tokens[0], [], re.sub(r"[\s~{}]+", " ", words).lower())


def _scanned(stream: Stream, is_aside: bool = False) -> Iterator[Passage | Token]:
    while stream:
        token = stream.pop()
        way, name = environment(token)
        if token.text == "$" and stream and stream.pending[-1].text == "$":
            stream.pop()
            yield Passage("display", token, _formula(stream, "$"))
            stream.take("$")
        elif token.text in ("$", r"\("):
            yield Passage("inline", token, _formula(stream, token.text.replace("(", ")")))
        elif token.text == r"\[" or (way == "begin" and name in (*DISPLAYS, *_WITH_CASES)):
            closer = r"\]" if token.text == r"\[" else token.text.replace("begin", "end", 1)
            yield Passage("display", token, [token] * bool(way) + _formula(stream, closer))
        elif token.text in _HEADINGS:
            yield Passage("heading", token, [])
        elif token.text in _NOT_PROSE:
            _, _, inside = stream.take("*"), stream.option(), stream.argument()
            aside = _scanned(Stream(inside), is_aside=True) if not is_aside else ()
            yield from (own for own in aside if isinstance(own, Passage) and own.kind == "display")
        else:
            if way == "begin":  # A theorem's title.
                stream.option()
            yield Passage("break", token, []) if token.text == PARAGRAPH or way else token


def _formula(stream: Stream, closer: str) -> list[Token]:
    """As in TeX, a paragraph's end stops it too, so one stray $ cannot swallow the paper."""
    return stream.until(closer, *[PARAGRAPH] * (closer in ("$", r"\)")))


def printed(tokens: list[Token]) -> str:
    """A display's formula, without its environment and labels."""
    return re.sub(r"^\\begin\{\w+\*?\}|\\label\{[^{}]*\}", "", source_of(tokens)).strip()


def labels(tokens: list[Token]) -> Iterator[tuple[int, str]]:
    """Each label or tag of a display, with its line."""
    for index, token in enumerate(tokens):
        if token.text in (r"\label", r"\tag"):
            stream = Stream(tokens[index + 1 : index + 200])
            stream.take("*")
            yield token.line, stream.word()
