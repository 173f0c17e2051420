"""One statement of a paper as chains of steps. Links that cannot be read are left out."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from ..errors import InputError
from ..latex.antiderivatives import differentiated
from ..latex.atoms import Atom, Row, items, rows_in, texts
from ..latex.clauses import Statement
from ..latex.conditions import all_of, is_bound, sides_of, sign_of
from ..latex.expansions import ends_in_dots, expansion
from ..latex.expressions import Reader
from ..latex.names import bare_names, head_name, head_of, is_round, lone_name, names_in
from ..latex.reading import Reading, claimed, require_real, tends
from ..latex.symbols import EQUALS, IN_A_TERM, UP_TO_A_CONSTANT
from .glossary import CONSTANTS, Glossary

_ORDER = re.compile(r"\b[oO]\(")
_ONLY_PRINTED = "Of the series, only the printed terms are claimed."
_FROM_THE_EXACT = "Each order is compared with the last exact side, not with the next order."
_OVERLOADED = "its left side may be another density with the same letter"
_SOME_CONSTANT = "It is taken to compare positive terms, up to a constant factor."


class Stretch(NamedTuple):
    """Links that follow one another, with the limit in which they are claimed."""

    steps: tuple[str, ...]
    tends: str
    note: str = ""

    @property
    def needs_its_limit(self) -> bool:
        return any(_ORDER.search(step) or "~" in step for step in self.steps)


@contextmanager
def noting(faults: list[str]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        faults.append(str(error).rstrip(","))


def _links(sides: list[Row], signs: list[Atom]) -> list[tuple[Row, Atom, Row]]:
    return [*zip(sides, signs, sides[1:], strict=False)]


def _is_one_term(side: Row) -> bool:
    """Words or an unknown symbol may part two statements, and an order is no one term."""
    is_order = any(atom.text in ("o", "O") for row in rows_in(side) for atom in row)
    return not is_order and all(a.is_(*IN_A_TERM) or a.kind not in ("symbol", "text") for a in side)


def _combined(first: str, second: str) -> str:
    """What a first b second c says of a and c, if anything."""
    words = {first, second} - {"=="}
    if len(words) < 2 and first != second:
        return next(iter(words))
    if words <= {"<", "<="} or words <= {">", ">="}:
        return min(words, default="==")
    return "~" if words == {"~"} else ""


class Chains:
    """It notes in `faults` why links were left out, and keeps what it has `defined`."""

    def __init__(self, glossary: Glossary, reader: Reader, faults: list[str]) -> None:
        self._glossary, self._reader, self._faults = glossary, reader, faults
        self.defined: list[str] = []

    def of(self, statement: Statement, is_announced: bool) -> Iterator[Stretch]:
        """Each that can be read, once a definition is taken off the chain's end."""
        chain = differentiated(statement, self._reader.survey.notation)
        sides, signs = sides_of(chain)
        if not signs:
            raise InputError("it states no relation")
        if is_bound(chain) and not statement.logic and self._is_about_free_names(chain):
            raise InputError("it only gives a name its range")
        if statement.logic or texts(signs) in ([r"\to"], [r"\in"]):
            yield self._whole(statement)
            return
        links = _links(sides, signs)
        sides[0] = self._reader.survey.as_name(sides[0])
        self._take_definition(sides, signs, is_announced)
        for left, sign, right in links:
            if sign.is_(r"\to"):
                with noting(self._faults):
                    link = replace(statement, chains=[[*left, sign, *right]])
                    yield self._whole(link.with_marked_limit())
        limit = tends(self._reader, statement.approach) if statement.approach else ""
        for left, sign, right in _links(sides, signs):
            if sign.is_(*UP_TO_A_CONSTANT):
                with noting(self._faults):
                    yield self._up_to_a_constant(left, sign, right, limit)
        yield from self._exact(sides, signs, limit) if signs else ()

    def _exact(self, sides: list[Row], signs: list[Atom], limit: str) -> Iterator[Stretch]:
        """A side that is not read is bridged, where the relations on each side of it combine.

        One with an order or dots is compared with the last exact side, in a claim of its own.
        """
        steps: list[str] = []
        last, word = "", ""  # The last exact side, and the relation to it so far.
        is_rough = False  # Whether an order has come since.
        for sign, side in zip([None, *signs], sides, strict=True):
            word = _combined(word, self._word(sign)) if sign else ""
            if word in ("==", "~") and ends_in_dots(side):
                with noting(self._faults):
                    terms, own = expansion(self._reader, side, limit)
                    yield Stretch((f"{last} == {terms}",), own, _ONLY_PRINTED)
            elif not (term := self._term(side, signs[0])):
                word = word if _is_one_term(side) else ""
            elif word and _ORDER.search(term):
                yield Stretch(
                    (f"{last} {word} {term}",), limit, _FROM_THE_EXACT if is_rough else ""
                )
                is_rough = True
            else:
                if is_rough:
                    self._faults.append("an order is read only on the right of a relation")
                    word = ""
                if word not in ("", "~"):
                    steps.append(f"{word} {term}" if steps else f"{last} {word} {term}")
                else:
                    yield from [Stretch((*steps,), limit)] if steps else ()
                    yield from [Stretch((f"{last} ~ {term}",), limit)] if word == "~" else ()
                    steps = []
                last, word, is_rough = term, "==", False
        yield from [Stretch((*steps,), limit)] if steps else ()

    def _whole(self, statement: Statement) -> Stretch:
        own = Reading()
        return Stretch((all_of(claimed(self._reader, statement, own, False)).text,), own.tends)

    def _up_to_a_constant(self, left: Row, sign: Atom, right: Row, limit: str) -> Stretch:
        if sign.has_scripts:
            raise InputError("what its constant may depend on is not read")
        terms = (self._reader.read(side, sign) for side in (left, right))
        return Stretch((UP_TO_A_CONSTANT[sign.text].format(*terms),), limit, _SOME_CONSTANT)

    def _word(self, sign: Atom) -> str:
        """Nothing breaks the chain."""
        with noting(self._faults):
            if ":" in sign.text:
                raise InputError("only a name or a function can be defined")
            return "" if sign.is_(r"\to", *UP_TO_A_CONSTANT) else sign_of(sign)
        return ""

    def _term(self, side: Row, owner: Atom) -> str:
        """Nothing, if it is not read. Dots alone only stand for steps that are left out."""
        with noting(self._faults):
            if texts(side) != [r"\dots"]:
                term = self._reader.read(side, owner)
                require_real(term, side, self._reader.survey.notation)
                return term.text
        return ""

    def _take_definition(self, sides: list[Row], signs: list[Atom], is_announced: bool) -> None:
        """Off either end of the chain. Its body is the nearest equal side that can be read."""
        glossary, (end, way) = self._glossary, (-1, -1) if signs[-1].is_("=:") else (0, 1)
        (name, *others), links = sides[::way], signs[::way]
        count = len([*takewhile(lambda sign: sign.is_(*EQUALS, "=:"), links)])
        is_announced = is_announced or ":" in links[0].text
        if count and glossary.is_definition(name, others[0], is_announced):
            del sides[end], signs[end]
            self._define(name, others[:count], links[0])
        elif count and self._would_define(name, is_announced):
            del sides[end], signs[end]
            self._faults.append("a function is defined only by an equation in plain variables")
        elif count and glossary.is_overloaded(name):
            del sides[end], signs[end]
            glossary.forget(letter := head_name(name))
            if any(letter in names_in(side) for side in sides):
                raise InputError(_OVERLOADED)
            self._faults.append(_OVERLOADED)

    def _would_define(self, side: Row, is_announced: bool) -> bool:
        """If its arguments were plain. It is announced, or they are such as sigma^2."""
        if len(side) != 2 or not is_round(side[1]) or head_of(side):
            return False
        has_a_square = any(texts(atom.sup) == ["2"] for atom in side[1].parts[0])
        is_unknown = lone_name(side[:1]) in self._reader.survey.notation.unknown
        return is_unknown and (is_announced or has_a_square)

    def _define(self, name: Row, bodies: list[Row], sign: Atom) -> None:
        for body in bodies:
            with noting(self._faults):
                if self._glossary.is_definition(name, body, is_announced=True):
                    self.defined.append(self._glossary.define(self._reader, name, body, sign))
                    return

    def _is_about_free_names(self, row: Row) -> bool:
        """Such as 0 < b < 1; but not x <= x^2, nor a bound on a defined name."""
        sides = [side[0].parts[0] if texts(side) == ["||"] else side for side in sides_of(row)[0]]
        names = [name for side in sides for name in bare_names(side)]
        is_plain = all(
            lone_name(own) or not bare_names(own) for side in sides for own in items(side)
        )
        is_apart = len(names) == len({*names}) and not {*names} <= {*CONSTANTS}
        return is_plain and is_apart and not any(name in self._glossary for name in names)
