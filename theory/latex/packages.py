"""The commands of common packages, such as physics, in the LaTeX that they print."""

import re

from .tokens import Stream, Token

_PRINTS = {
    r"\abs": r"\lvert#1\rvert", r"\vqty": r"\lvert#1\rvert", r"\pqty": "(#1)", r"\bqty": "[#1]",
    r"\Bqty": r"\{#1\}", r"\eval": "[#1]", r"\qc": r",\quad", r"\qq": r"\quad\text{#1}\quad",
}  # fmt: skip
_PRINTS |= {rf"\q{word}": rf"\quad\text{{{word}}}\quad" for word in ("and", "as", "for", "if")}
_BEFORE_A_BRACKET = {r"\qty": "", r"\order": "O"}  # Braces are brackets for these.
_DIFFERENTIALS = dict.fromkeys((r"\dv", r"\odv", r"\od", r"\diff"), r"\mathrm{d}")
_DIFFERENTIALS |= dict.fromkeys((r"\pdv", r"\pd", r"\diffp"), r"\partial")


def printed_by(token: Token, stream: Stream) -> list[Token] | None:
    r"""None unless it is such a command. Its arguments are taken from the stream.

    >>> from .tokens import source_of, tokens_of
    >>> stream = Stream(tokens_of(r"\pdv[2]{f}{x}"))
    >>> source_of(printed_by(stream.pop(), stream))
    '\\frac{\\partial^{2}f}{\\partial x^{2}}'
    """
    name = token.text
    if name in _PRINTS:
        if "#" not in _PRINTS[name]:
            return _filled(token, _PRINTS[name])
        stream.take("*")
        return _filled(token, _PRINTS[name], stream.argument())
    if name in _BEFORE_A_BRACKET:
        _, inside = stream.take("*"), _groups(stream, 1)
        return _filled(token, _BEFORE_A_BRACKET[name] + (r"\{#1\}" if inside else ""), *inside)
    return _derivative(token, stream) if name in _DIFFERENTIALS else None


def _derivative(token: Token, stream: Stream) -> list[Token]:
    """Only those of physics may have the variable alone, or two of them."""
    d, is_of_physics = _DIFFERENTIALS[token.text], token.text in (r"\dv", r"\pdv")
    _, order = stream.take("*"), stream.option()
    parts = _groups(stream, 3 if token.text == r"\pdv" and not order else 2)
    if stream.peek() == "{":
        parts = []
    if len(parts) == 3:
        return _filled(token, rf"\frac{{{d}^2#1}}{{{d}#2{d}#3}}", *parts)
    if len(parts) == 1 and is_of_physics:
        parts.insert(0, [])
    if len(parts) != 2:
        return [token._replace(text=f"{token.text}?")]
    power = "^{#3}" if order else ""
    return _filled(token, rf"\frac{{{d}{power}#1}}{{{d}#2{power}}}", *parts, order or [])


def _groups(stream: Stream, most: int) -> list[list[Token]]:
    return [stream.argument() for _ in range(most) if stream.peek() == "{"]


def _filled(token: Token, template: str, *arguments: list[Token]) -> list[Token]:
    found: list[Token] = []
    for text in re.findall(r"#\d|\\[a-z]+|\\?.", template):
        found += arguments[int(text[1]) - 1] if text[0] == "#" else [token._replace(text=text)]
    return found
