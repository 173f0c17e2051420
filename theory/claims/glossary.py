"""What a paper's names mean, at the place that a draft has reached."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ..errors import InputError
from ..formulas.syntax import Node, parse
from ..latex.atoms import Atom, Row, rows_in
from ..latex.conventions import has_usual_meaning
from ..latex.expressions import Reader
from ..latex.functions import RANDOM
from ..latex.names import (
    Notation,
    applied_names,
    bare_names,
    head_name,
    head_of,
    name_of,
    names_in,
    with_next,
)
from ..latex.operators import is_operator
from ..latex.reading import reader_for, require_real
from ..latex.sequences import may_be_a_term
from ..latex.tokens import ambiguous
from .claim import Claim
from .lets import BINDERS, Lets, free_names
from .outlines import outline
from .problem import statements

CONSTANTS = ("pi", "e")
_DENSITIES = ("q", "f")
_FULL_NAMES = {"Gamma": "gamma function", "B": "beta function"}


class _Definition(NamedTuple):
    head: str
    body: Node

    @property
    def parts(self) -> tuple[tuple[str, ...], Node]:
        return tuple(child.text for child in parse(self.head).children), self.body

    @property
    def uses(self) -> set[tuple[str, str]]:
        return _parts(self.body) - _parts(parse(self.head))


def _parts(tree: Node) -> set[tuple[str, str]]:
    return {(node.kind, node.text) for node in tree.walk() if node.kind in ("name", "call")}


def _arity(head: str) -> int:
    return len(parse(head).children)


def _implied_cues(formulas: Collection[Row]) -> Iterator[str]:
    """An undefined E_1 with no other E, or psi beside Gamma, needs no word from the prose."""
    names = [*map(names_in, formulas)]
    defined = {head_name(row[:2]) for row in formulas if row[2:]}
    kin_of_E = {name for own in names for name in own if name.partition("_")[0] == "E"}
    if kin_of_E == {"E_1"} and "E_1" not in defined:
        yield "exponential integral"
    if "psi" not in defined and any(
        "psi" in own and own & {"Gamma", "Gamma_prime"} for own in names
    ):
        yield "digamma"


class Glossary:
    """A function's definition stands until the next; that of a plain name, to its section's end.

    `unknown` are the names that the paper applies as functions, other than in a usual meaning.
    """

    def __init__(self, formulas: Collection[Row], prose: str) -> None:
        self._prose = prose = ". ".join([prose, *_implied_cues(formulas)])
        self._applied = set[str]().union(*map(applied_names, formulas))
        self._applied |= {"pi" for name in self._applied if name.startswith("pi_")}
        self._renamed: set[str] = set()
        self.dependent: set[str] = set()
        self._unread: dict[str, set[str]] = {}
        self.named: set[str] = set()
        self.ranges: dict[str, list[list[str]]] = {}  # Of heads that were defined on one.
        applied = self._applied - {*RANDOM, *CONSTANTS}
        self.unknown = {name for name in applied if not has_usual_meaning(name, prose)}
        inner = (atom for formula in formulas for row in rows_in(formula) for atom in row)
        has_upright_d = any(atom.kind == "word" and atom.text == "d" for atom in inner)
        self._numbers = (
            {"d"} & set[str]().union(*map(bare_names, formulas)) if has_upright_d else set()
        )
        pairs = (pair for formula in formulas for pair in with_next(formula))
        self._random = {name_of(a) for a, sign in pairs if sign and sign.is_(r"\sim", r"\approx")}
        self._definitions: dict[str, _Definition] = {}
        self._in_section: set[tuple[str, int]] = set()

    def __contains__(self, name: str) -> bool:
        return name in self._definitions

    def start_section(self) -> None:
        self._definitions = {n: own for n, own in self._definitions.items() if n != own.head}
        self.start_example()

    def start_example(self) -> None:
        """An equation may define any name anew."""
        self._in_section, self.ranges = set(), {}

    def rename(self, name: str) -> None:
        """The paper gives its own meaning to a constant, or to the letter of a usual function."""
        if name in CONSTANTS:
            self._renamed |= {name} - self._applied
        elif not self._is_called_by_its_name(name):
            self.unknown |= {name} & self._applied - {*RANDOM}

    def _is_called_by_its_name(self, name: str) -> bool:
        return name in _FULL_NAMES and _FULL_NAMES[name] in self._prose

    def is_overloaded(self, left: Row) -> bool:
        """Whether it is f(y) after f(x), which may be the density of another variable."""
        head = head_of(left)
        own = self._definitions.get(name := head.partition("(")[0])
        return name in _DENSITIES and own is not None and name != head != own.head

    def reader(self, row: Row, variables: Collection[str] = ()) -> Reader:
        """A name that the paper applies is a function, unless this formula has it as a number."""
        defined = {name for name, own in self._definitions.items() if name == own.head}
        unknown = {name for name in self.unknown if name.partition("_")[0] not in RANDOM}
        unknown -= {*bare_names(row), *variables}
        functions = (unknown | self._definitions.keys()) - defined
        numbers = {*variables, *self._numbers}
        unknown -= self._definitions.keys()
        notation = Notation(functions, defined, numbers, self._prose, unknown, self._renamed)
        notation.dependent, notation.named = self.dependent - defined, self.named
        notation.random, notation.unread = self._random, self._unread
        lets = Lets({name: own.parts for name, own in self._definitions.items()})
        notation.outline = partial(outline, lets)
        return reader_for(row, notation)

    def is_definition(self, left: Row, right: Row, is_announced: bool) -> bool:
        """Whether an equation names something new; or again, after a word such as "let"."""
        if not (head := head_of(left)) or is_operator(left[0]):
            return False
        survey = self.reader(left).survey
        if not is_announced and (survey.implicit or may_be_a_term(left[0], survey.notation)):
            return False
        name = head.partition("(")[0]
        names = {name_of(replace(atom, primes=0)) for atom, _ in with_next(right)}
        used = self._used((kind, own) for own in names for kind in ("name", "call"))
        if name in RANDOM and not {child.text for child in parse(head).children} <= names:
            return False
        names -= {child.text for child in parse(head).children}
        if name in CONSTANTS or name in names or any(name == own for _, own in used):
            return False
        if head != name and name not in self.unknown and has_usual_meaning(name, self._prose):
            return is_announced and not self._is_called_by_its_name(name)
        return is_announced or (name, _arity(head)) not in self._in_section

    def define(self, reader: Reader, left: Row, right: Row, sign: Atom) -> str:
        """One that cannot be read still ends the last definition of its name."""
        head = head_of(left)
        name = head.partition("(")[0]
        earlier, last = dict(self._definitions), self._definitions.get(name)
        self.forget(name)
        self._in_section.add((name, _arity(head)))
        self.unknown |= {name} - {head, *RANDOM}
        self._unread |= {name: names_in(right)} if name == head else {}
        body = reader.read(right, sign)
        if {"o", "O"} & {name for kind, name in _parts(parse(body.text)) if kind == "call"}:
            raise InputError(f"it gives only the order of {name}")
        require_real(body, right, reader.survey.notation)
        names = [child.text for child in parse(head).children]
        if names and body.free and not any(reader.survey.may_depend(body, x) for x in names):
            raise ambiguous(sign.token, f"{body} as a constant", f"a function of {names[0]}")
        if last and (last.head, last.body.source) == (head, parse(body.text).source):
            self._definitions = earlier
        self._definitions[name] = _Definition(head, parse(body.text))
        self._unread.pop(name, None)
        self.learn(reader.survey.notation)
        return f"{head} = {body}"

    def name_as_usual(self, head: str, body: str) -> None:
        """Unless the paper has its own formula for it."""
        self._definitions.setdefault(head.partition("(")[0], _Definition(head, parse(body)))

    def sources(self, name: str) -> set[str]:
        """What a plain name is written in."""
        return {own for _, own in self._used([("name", name)])}

    def forget(self, name: str) -> None:
        """With the definitions that are written in it."""
        if name in self._definitions:
            self._definitions = {
                other: own
                for other, own in self._definitions.items()
                if other != name and all(name != n for _, n in own.uses | self._used(own.uses))
            }

    def learn(self, notation: Notation) -> None:
        for head, body in notation.helpers.items():
            self._definitions[head.partition("(")[0]] = _Definition(head, parse(body))

    def _used(self, parts: Iterable[tuple[str, str]]) -> set[tuple[str, str]]:
        """All that these names and calls are written in, in turn."""
        found: set[tuple[str, str]] = set()
        pending = [*parts]
        while pending:
            kind, name = pending.pop()
            own = self._definitions.get(name)
            if own and (kind == "name") == (name == own.head):
                pending += own.uses - found
                found |= own.uses
        return found

    def with_definitions(self, claim: Claim) -> Claim:
        """Those that it uses, but not of a name that it binds; and its unknown functions."""
        trees = [*(tree for _, _, tree in statements(claim)), *map(parse, claim.given)]
        parts = set[tuple[str, str]]().union(*map(_parts, trees))
        parts |= self._used(parts)
        used = {
            name: own
            for name, own in self._definitions.items()
            if ("name" if name == own.head else "call", name) in parts
        }
        nodes = (n for tree in (*trees, *(own.body for own in used.values())) for n in tree.walk())
        bound = {n.children[1].text for n in nodes if n.text in BINDERS and n.children[1:]}
        bound.add(claim.tending)
        kept = [*trees, *(own.body for name, own in used.items() if name not in bound)]
        free = set[str]().union(*map(free_names, kept))
        mentioned = {part for tree in kept for part in _parts(tree) if part[0] == "name"}
        for name in sorted(bound & free & used.keys()):
            if (used[name].uses | self._used(used[name].uses)) & mentioned:
                raise InputError(f"{name} stands both for its definition and for a variable")
        calls = {name for kind, name in parts if kind == "call"}
        return replace(
            claim,
            let=tuple((own.head, own.body.source) for n, own in used.items() if n not in bound),
            functions=tuple(sorted(calls & self.unknown - used.keys())),
        )
