r"""Expand a paper's own macros, by substitution alone, and follow its inputs.

A macro that substitution cannot settle becomes `\name?`, which no formula can be read with.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .. import limits
from ..errors import InputError
from .sources import Sources
from .tokens import SPACE, Stream, Token

_COMMANDS = (r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand")
_BEYOND_US = (r"\NewDocumentCommand", r"\RenewDocumentCommand", r"\DeclareDocumentCommand")
_OPENERS = ("{", r"\begin{", r"\begingroup", r"\bgroup", r"\[", r"\(")
_CLOSERS = ("}", r"\end{", r"\endgroup", r"\egroup", r"\]", r"\)")
_BUILT_IN = -1  # The depth of a token that \let has copied from TeX itself.
DOCUMENT = r"\begin{document}"


class _Macro(NamedTuple):
    """`default` is that of an optional first argument. A `fence` may have a star or a size.

    If there is a `closer`, the one argument reaches to it.
    """

    body: list[Token]
    arity: int = 0
    default: list[Token] | None = None
    is_fence: bool = False
    closer: str = ""


def expanded(tokens: list[Token], sources: Sources | None = None) -> list[Token]:
    r"""The definitions are removed, and each `\begin{name}` or `\end{name}` is one token.

    >>> from .tokens import source_of, tokens_of
    >>> source_of(expanded([*tokens_of(r"\def\sq#1{(#1)^2}\sq{a+b}")]))
    '(a+b)^2'
    """
    return [*_Expander(Stream(tokens), sources).run()]


class _Expander:
    def __init__(self, stream: Stream, sources: Sources | None) -> None:
        self.stream, self.sources = stream, sources
        self.macros: dict[str, _Macro] = {}
        # For each open group of the document, the meanings to restore at its end.
        # Braces in a preamble are mostly arguments, and no groups.
        has_preamble = any(token.text == r"\documentclass" for token in stream.pending)
        self.groups: list[dict[str, _Macro | None]] = [] if has_preamble else [{}]
        self.produced = 0

    def run(self) -> Iterator[Token]:
        while self.stream:
            token = self.stream.pop()
            if token.text in (r"\begin", r"\end"):
                token = token._replace(text=f"{token.text}{{{self.stream.word()}}}")
            if token.text == r"\end{document}" and token.file == self._main:
                return
            if token.text in self.macros and token.depth != _BUILT_IN:
                self._call(token, self.macros[token.text])
            elif not (token.text[0] == "\\" and (self._defines(token) or self._includes(token))):
                self._track_groups(token.text)
                yield token

    @property
    def _main(self) -> str:
        return self.sources.main.name if self.sources else ""

    def _track_groups(self, text: str) -> None:
        if text == DOCUMENT or (self.groups and text.startswith(_OPENERS)):
            self.groups.append({})
        elif len(self.groups) > 1 and text.startswith(_CLOSERS):
            for name, macro in self.groups.pop().items():
                self.macros.pop(name, None)
                self.macros |= {name: macro} if macro else {}

    def _call(self, token: Token, macro: _Macro) -> None:
        if token.depth >= limits.MACRO_DEPTH:
            macro = _unknown(token)
        if macro.is_fence and not self.stream.take("*"):
            self.stream.option()
        arguments = [self.stream.until(macro.closer)] if macro.closer else []
        if macro.default is not None:
            arguments.append(macro.default if (given := self.stream.option()) is None else given)
        arguments += (self.stream.argument() for _ in range(macro.arity - len(arguments)))
        values = {str(number): argument for number, argument in enumerate(arguments, 1)}
        result: list[Token] = []
        body = iter(macro.body)
        for part in body:
            is_parameter = part.text == "#" and (part := next(body, part)).text in values
            depth = _BUILT_IN if part.depth == _BUILT_IN else token.depth + 1
            own = token._replace(text=part.text, depth=depth)
            result += values[part.text] if is_parameter else [own]
            self._require_room(len(result), token)
        self.produced += len(result) + 1
        self.stream.push(result)

    def _require_room(self, more: int, token: Token) -> None:
        if self.produced + more > limits.MACRO_TOKENS:
            raise InputError(
                f"macros may produce {limits.MACRO_TOKENS:,} tokens; "
                f"{token.text} passes that at line {token.line} of {token.file or 'the formula'}"
            )

    def _set(self, name: str, macro: _Macro, is_global: bool = False) -> None:
        if name.startswith("\\"):
            if self.groups and not is_global:
                self.groups[-1].setdefault(name, self.macros.get(name))
            self.macros[name] = macro

    def _defines(self, token: Token) -> bool:
        stream, command = self.stream, token.text

        def made(*texts: str) -> list[Token]:
            return [token._replace(text=text) for text in texts]

        if command in _COMMANDS:
            self._command(token)
        elif command in (r"\def", r"\gdef", r"\edef", r"\xdef"):
            self._def(token)
        elif command == r"\let":
            name, _, old = stream.word(), stream.take("="), stream.argument()
            own = _Macro([part._replace(depth=_BUILT_IN) for part in old])
            self._set(name, self.macros.get(old[0].text, own) if old else own)
        elif command == r"\DeclareMathOperator":
            _, name, body = stream.take("*"), stream.word(), stream.argument()
            self._set(name, _Macro([*made(r"\operatorname", "{"), *body, *made("}")]))
        elif command == r"\DeclarePairedDelimiter":
            name, left, right = stream.word(), stream.argument(), stream.argument()
            body = [*made(r"\left"), *left, *made("#", "1", r"\right"), *right]
            self._set(name, _Macro(body, 1, is_fence=True))
        elif command in (r"\newenvironment", r"\renewenvironment"):
            _, name = stream.take("*"), stream.word()
            self._set(rf"\begin{{{name}}}", self._macro())
            self._set(rf"\end{{{name}}}", _Macro(stream.argument()))
        elif command in _BEYOND_US:
            name, _, _ = stream.word(), stream.argument(), stream.argument()
            self._set(name, _unknown(token._replace(text=name)))
        else:
            return False
        return True

    def _macro(self) -> _Macro:
        digits = "".join(part.text for part in self.stream.option() or ()).strip()
        default = self.stream.option()
        count = int(digits) if digits in [*"123456789"] else 0
        return _Macro(self.stream.argument(), count, default)

    def _command(self, token: Token) -> None:
        _, name, macro = self.stream.take("*"), self.stream.word(), self._macro()
        old = self.macros.get(name)
        if old and token.text == r"\newcommand":  # Only a condition can have allowed both.
            is_same = [part.text for part in old.body] == [part.text for part in macro.body]
            macro = macro if is_same else _unknown(token._replace(text=name))
        if not (old and token.text == r"\providecommand"):
            self._set(name, macro)

    def _def(self, token: Token) -> None:
        name = self.stream.word()
        pattern = "".join(part.text for part in self.stream.until("{"))
        body, count = self.stream.until("}"), pattern.count("#")
        is_plain = pattern.strip() == "".join(f"#{n + 1}" for n in range(count))
        is_early = token.text in (r"\edef", r"\xdef") and any(t.text in self.macros for t in body)
        closed = re.fullmatch(r"#1(\\([A-Za-z]+|.))", pattern)
        macro = _Macro(body, count, closer=closed[1] if closed else "")
        if is_early or not (is_plain or closed):
            macro = _unknown(token._replace(text=name))
        self._set(name, macro, is_global=token.text in (r"\gdef", r"\xdef"))

    def _includes(self, token: Token) -> bool:
        stream, sources = self.stream, self.sources
        if token.text == r"\iffalse":
            self._skip_branch()
        elif sources and token.text in (r"\input", r"\include", r"\subfile"):
            parts = stream.argument() if stream.peek() == "{" else stream.until(SPACE, r"\par")
            stream.push(sources.included("".join(part.text for part in parts).strip(), token))
        elif sources and token.text in (r"\usepackage", r"\RequirePackage"):
            _, names = stream.option(), stream.word().split(",")
            stream.push([part for name in names for part in sources.package(name.strip())])
        else:
            return False
        return True

    def _skip_branch(self) -> None:
        depth = 1
        while self.stream and depth:
            text = self.stream.pop().text
            if text.startswith(r"\if") and text not in (r"\iff", r"\ifthenelse"):
                depth += 1
            elif text == r"\fi" or (text == r"\else" and depth == 1):
                depth -= 1


def _unknown(token: Token) -> _Macro:
    return _Macro([token._replace(text=f"{token.text}?")])
