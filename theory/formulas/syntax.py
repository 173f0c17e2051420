"""One grammar for formulas, priors and statements: text in, an inert tree out."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Literal, NamedTuple, cast

from .. import limits
from ..errors import InputError

Kind = Literal[
    "number", "name", "call", "keyword", "sum", "negate", "product", "invert", "power",
    "relation", "not", "and", "or", "let",
]  # fmt: skip

_RELATIONS = dict.fromkeys(("==", "!=", "<=", ">=", "<", ">", "~"))
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    r"|(?P<name>[A-Za-z\u0391-\u03a9\u03b1-\u03c9][A-Za-z0-9_]*)"
    r"|(?P<sign>\*\*|[=!<>]=|[-+*/^(),=<>~])|(?P<space>\s+)|(?P<other>.)",
    re.DOTALL,
)
# Characters that arrive with text pasted from a paper.
_TYPESET = {
    "\N{MINUS SIGN}": ["-"],
    "\N{EN DASH}": ["-"],
    "\N{MULTIPLICATION SIGN}": ["*"],
    "\N{MIDDLE DOT}": ["*"],
    "\N{DOT OPERATOR}": ["*"],
    "\N{LESS-THAN OR EQUAL TO}": ["<="],
    "\N{GREATER-THAN OR EQUAL TO}": [">="],
    "\N{NOT EQUAL TO}": ["!="],
    "\N{TILDE OPERATOR}": ["~"],
    "\N{INFINITY}": ["oo"],
    "\N{SUPERSCRIPT TWO}": ["^", "2"],
    "\N{SUPERSCRIPT THREE}": ["^", "3"],
}


class FormulaError(InputError):
    """A fault at a known place in a formula."""


@dataclass(frozen=True)
class Node:
    """A piece of a formula. `text` is a number, a name, or a chain's relation signs.

    The parser makes no `let` node: that is a claim's own name as typed, over what it stands for.
    """

    kind: Kind
    position: int
    text: str = ""
    children: tuple["Node", ...] = ()
    source: str = field(default="", repr=False)

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def fault(self, problem: str) -> FormulaError:
        return fault(self.source, self.position, problem)

    def require_count(self, counts: Sequence[int]) -> None:
        """Of a call's arguments."""
        if len(self.children) not in counts:
            is_run = len(counts) > 2 and isinstance(counts, range)
            wanted = f"{counts[0]} to {counts[-1]}" if is_run else " or ".join(map(str, counts))
            raise self.fault(f"{self.text} takes {wanted} argument{'' if wanted == '1' else 's'}")


class _Token(NamedTuple):
    kind: str
    text: str
    position: int


def fault(source: str, position: int, problem: str) -> FormulaError:
    """An error that quotes the formula around a position, counted from 1 for the reader."""
    start, stop = max(0, position - 40), position + 40
    excerpt = ("..." if start else "") + source[start:stop] + ("..." if source[stop:] else "")
    return FormulaError(f"{problem} at position {position + 1} of {excerpt!r}")


@lru_cache(maxsize=2048)
def parse(source: str, left: Node | None = None) -> Node:
    """Read a formula or statement. `^` is a power, and `lambda` is a name like any other.

    A statement that starts with a relation sign gets its `left` side from the caller.

    >>> [term.kind for term in parse("1 + lambda^2").children]
    ['number', 'power']
    """
    if len(source) > (most := limits.FORMULA_LENGTH):
        raise InputError(f"a formula may have {most:,} characters; this has {len(source):,}")
    if not source.strip():
        raise InputError("the formula is empty")
    parser = _Parser(source, left)
    tree = parser.disjunction()
    if parser.next.kind != "end":
        raise parser.unexpected("an operator")
    return tree


def _spell_out(name: str) -> str:
    if name.isascii():
        return name
    letter = unicodedata.name(name[0], "?").split()[-1].lower().replace("lamda", "lambda")
    return (letter.capitalize() if name[0].isupper() else letter) + name[1:]


def _tokens(source: str) -> Iterator[_Token]:
    for match in _TOKEN.finditer(source):
        kind, text, position = str(match.lastgroup), match.group(), match.start()
        if text in _TYPESET:
            for plain in _TYPESET[text]:
                yield next(_tokens(plain))._replace(position=position)
        elif kind == "other":
            hint = " (LaTeX goes between $ signs, in single quotes)" * (text in "\\{")
            raise fault(source, position, f"unexpected character {text!r}{hint}")
        elif text in ("and", "or", "not"):
            yield _Token("sign", text, position)
        elif kind != "space":
            yield _Token(kind, _spell_out(text).replace("**", "^"), position)
    yield _Token("end", "", len(source))


class _Parser:
    """Recursive descent, one method for each level of precedence."""

    def __init__(self, source: str, left: Node | None) -> None:
        self.source, self.left = source, left
        self.pending = list(_tokens(source))[::-1]
        self.depth = 0
        self.node = partial(Node, source=source)

    @property
    def next(self) -> _Token:
        return self.pending[-1]

    def take(self, *signs: str) -> _Token | None:
        return self.pending.pop() if self.next.text in signs else None

    def unexpected(self, wanted: str) -> FormulaError:
        token = self.next
        if token.kind == "end":
            problem = f"expected {wanted} but the formula ends"
        elif token.text == "=":
            problem = "write == for an equation; found '='"
        elif wanted != "a term" and (token.kind in ("name", "number") or token.text == "("):
            problem = f"an operator such as * is missing before {token.text[:20]!r}"
        else:
            problem = f"expected {wanted} but found {token.text!r}"
        return fault(self.source, token.position, problem)

    def nested(self, part: Callable[[], Node]) -> Node:
        self.depth += 1
        if self.depth > limits.NESTING:
            raise fault(self.source, self.next.position, f"nested over {limits.NESTING} deep")
        node = part()
        self.depth -= 1
        return node

    def chain(self, kind: Kind, part: Callable[[], Node], signs: dict[str, Kind | None]) -> Node:
        """Parts joined by signs; a sign may wrap the part after it, as `-` negates."""
        parts, seen = [part()], []
        while sign := self.take(*signs):
            wrapper = signs[sign.text]
            parts.append(self.node(wrapper, sign.position, "", (part(),)) if wrapper else part())
            seen.append(sign.text)
        first = parts[0]
        return self.node(kind, first.position, " ".join(seen), tuple(parts)) if seen else first

    def disjunction(self) -> Node:
        return self.chain("or", self.conjunction, {"or": None})

    def conjunction(self) -> Node:
        return self.chain("and", self.negation, {"and": None})

    def negation(self) -> Node:
        if sign := self.take("not"):
            return self.node("not", sign.position, "", (self.nested(self.negation),))
        return self.chain("relation", self.sum, _RELATIONS)

    def sum(self) -> Node:
        left, self.left = self.left, None
        return left or self.chain("sum", self.product, {"+": None, "-": "negate"})

    def product(self) -> Node:
        return self.chain("product", self.signed, {"*": None, "/": "invert"})

    def signed(self) -> Node:
        if sign := self.take("-"):
            return self.node("negate", sign.position, "", (self.nested(self.signed),))
        if self.take("+"):
            return self.nested(self.signed)
        base = self.atom()
        if sign := self.take("^"):
            return self.node("power", sign.position, "", (base, self.nested(self.signed)))
        return base

    def atom(self) -> Node:
        if self.take("("):
            return self.closed(self.nested(self.disjunction))
        if self.next.kind not in ("number", "name"):
            raise self.unexpected("a term")
        token = self.pending.pop()
        if token.kind == "number" or not self.take("("):
            return self.node(cast("Kind", token.kind), token.position, token.text)
        arguments = []
        while self.next.text != ")":
            arguments.append(self.nested(self.argument))
            if not self.take(","):
                break
        return self.closed(self.node("call", token.position, token.text, tuple(arguments)))

    def argument(self) -> Node:
        if self.next.kind == "name" and self.pending[-2].text == "=":
            name, _ = self.pending.pop(), self.pending.pop()
            return self.node("keyword", name.position, name.text, (self.disjunction(),))
        return self.disjunction()

    def closed(self, node: Node) -> Node:
        if not self.take(")"):
            raise self.unexpected("')'")
        return node
