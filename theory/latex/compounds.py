r"""What a paper writes with several marks, but uses as one name.

The densities `p(x)` and `p(x | y)` are two functions, `p_x` and `p_x_given_y`. So are the usual
`B(a, b)` and a paper's own `B(a, b; z)`. An increment `\Delta n` is `Delta_n`.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from .atoms import Atom, Row, mapped, split, texts
from .conventions import NORMAL, has_usual_arguments, has_usual_meaning
from .functions import RANDOM
from .names import has_power, is_round, is_squared_scale, lone_name, name_of, stem, with_next
from .operators import is_operator
from .symbols import EQUALS

_BARS = ("|", r"\mid")
Squares = tuple[bool, ...]  # Which arguments a definition writes as squares, as in f(mu, sigma^2).


class _Call(NamedTuple):
    letter: str
    arguments: list[Row]
    marks: list[Atom]

    @classmethod
    def of(cls, head: Atom, bracket: Atom | None) -> "_Call | None":
        letter = name_of(replace(head, primes=0))
        if not (letter and bracket and bracket.is_bracket) or stem(head) in (*RANDOM, *NORMAL):
            return None
        return cls(letter, *split(bracket.parts[0], lambda atom: atom.is_(",", ";", *_BARS)))

    @property
    def variables(self) -> list[str]:
        return [lone_name(_root(row) if is_squared_scale(row) else row) for row in self.arguments]

    def name(self, shared: "_Shared") -> str:
        if self.letter in shared.densities or any(mark.is_(*_BARS) for mark in self.marks):
            links = ["_", *("_given_" if mark.is_(*_BARS) else "_" for mark in self.marks)]
            squares = ("_squared" if is_squared_scale(row) else "" for row in self.arguments)
            return self.letter + "".join(map("{}{}{}".format, links, self.variables, squares))
        is_usual = has_usual_arguments(self.letter, texts(self.marks))
        has_others = self.letter in shared.by_count or has_usual_meaning(self.letter, "")
        is_other = has_others and self.marks and not is_usual
        return f"{self.letter}_of_{len(self.arguments)}" if is_other else self.letter


class _Shared(NamedTuple):
    """The letters of several functions, told apart by their variables or by how many they have."""

    densities: set[str]
    by_count: set[str]

    @classmethod
    def of(cls, heads: list[_Call]) -> "_Shared":
        of_p = {call.name(cls({"p"}, set())) for call in heads if call.letter == "p"}
        counts = Counter(letter for letter, _ in {(c.letter, len(c.arguments)) for c in heads})
        by_count = {letter for letter, count in counts.items() if count > 1}
        return cls({"pi", "p"} if len(of_p) > 1 else {"pi"}, by_count)


def with_compound_names(rows: Mapping[int, Row]) -> dict[int, Row]:
    """A function gets its own name only if an equation of the paper defines it."""
    heads = [call for row in rows.values() for call in _heads(row)]
    shared = _Shared.of(heads)
    squares: dict[str, set[Squares]] = defaultdict(set)
    for call in heads:
        own = (*map(is_squared_scale, call.arguments),)
        is_indexed = call.name(shared) == call.letter and "_" in call.letter
        squares[call.name(shared)].add((False,) * len(own) if is_indexed else own)
    pairs = [pair for row in rows.values() for pair in with_next(row)]
    defined = {name: own.pop() for name, own in squares.items() if len(own) == 1}
    found = {n: mapped(row, partial(_functions, shared, defined)) for n, row in rows.items()}
    has_increments = all(_is_increment(*pair) for pair in pairs if pair[0].text == "Delta")
    return {n: mapped(row, _increments) for n, row in found.items()} if has_increments else found


def _heads(row: Row) -> Iterator[_Call]:
    """The calls that open an equation and have only variables, each once."""
    row = [atom for atom in row if not atom.is_("&")]
    for before, head, bracket, sign in zip([None, *row], row, row[1:], row[2:], strict=False):
        opens = before is None or before.kind == "text" or before.is_(",", r"\quad", "\\\\")
        is_plain = is_round(bracket) and not (bracket.has_scripts or head.primes or has_power(head))
        if opens and is_plain and sign.is_(*EQUALS) and (call := _Call.of(head, bracket)):
            is_usual = is_operator(head) or has_usual_arguments(call.letter, texts(call.marks))
            is_plain = len({*call.variables} - {""}) == len(call.arguments)
            yield from [call] if is_plain and not is_usual else []


def _root(row: Row) -> Row:
    if is_squared_scale(row):
        return [replace(row[0], sup=None)]
    return row and [Atom("command", r"\sqrt", row[0].token, (row, ()))]


def _functions(shared: _Shared, defined: Mapping[str, Squares], row: Row) -> Row:
    """A function of a square becomes one of its root."""

    def is_slope(atom: Atom) -> bool:  # It would be a derivative in the square.
        return bool(atom.primes) and any(defined.get(name_of(replace(atom, primes=0)), ()))

    found = [Atom("symbol", f"{a.text}'", a.token) if is_slope(a) else a for a in row]
    for at, (head, bracket) in enumerate(pairwise(row)):
        if not (call := _Call.of(head, bracket)):
            continue
        squares = defined.get(name := call.name(shared), ())
        is_changed = not head.primes if any(squares) else name != call.letter
        if len(squares) != len(call.arguments) or not is_changed:
            continue
        inside: list[Atom] = []
        for argument, is_square in zip(call.arguments, squares, strict=True):
            inside.append(Atom("symbol", ",", head.token))
            inside += _root(argument) if is_square else argument
        found[at + 1] = replace(bracket, parts=(inside[1:],))
        if name != call.letter:
            power = head.sup if has_power(head) else None
            found[at] = replace(head, kind="letter", text=name, parts=(), sub=None, sup=power)
    return found


def _is_increment(delta: Atom, after: Atom | None) -> bool:
    is_plain = after is not None and after.kind == "letter" and not has_power(after)
    return delta.text == "Delta" and is_plain and not delta.has_scripts


def _increments(row: Row) -> Row:
    found: list[Atom] = []
    for atom, after in zip(row, [*row[1:], None], strict=False):
        if found and _is_increment(found[-1], atom) and not is_round(after):
            found[-1] = replace(found[-1], sub=[atom])
        else:
            found.append(atom)
    return found
