"""One statement of a paper as chains of steps. Links that cannot be read are left out."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple

from ..errors import InputError
from ..latex.antiderivatives import differentiated
from ..latex.atoms import Atom, Row, items, texts
from ..latex.clauses import Statement
from ..latex.conditions import all_of, is_bound, sides_of, sign_of
from ..latex.expansions import ends_in_dots, expansion
from ..latex.expressions import Reader
from ..latex.names import bare_names, head_of, lone_name
from ..latex.reading import Reading, claimed, require_real, tends
from ..latex.symbols import EQUALS
from .glossary import CONSTANTS, Glossary

_ONLY_PRINTED = "Of the series, only the printed terms are claimed."


class Stretch(NamedTuple):
    """Links that follow one another, with the limit in which they are claimed."""

    steps: tuple[str, ...]
    tends: str
    note: str = ""


@contextmanager
def noting(faults: list[str]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        faults.append(str(error).rstrip(","))


class Chains:
    """It notes in `faults` why links were left out, and keeps what it has `defined`."""

    def __init__(self, glossary: Glossary, reader: Reader, faults: list[str]) -> None:
        self._glossary, self._reader, self._faults = glossary, reader, faults
        self.defined: list[str] = []

    def of(self, statement: Statement, is_announced: bool) -> Iterator[Stretch]:
        """Each that can be read, once a definition is taken off the chain's end."""
        chain = differentiated(statement.chains[0])
        sides, signs = sides_of(chain)
        if not signs:
            raise InputError("it states no relation")
        if is_bound(chain) and not statement.logic and self._is_about_free_names(chain):
            raise InputError("it only gives a name its range")
        if statement.logic or texts(signs) in ([r"\to"], [r"\in"]):
            yield self._whole(statement)
            return
        arrows = [[*a, s, *b] for (a, b), s in zip(pairwise(sides), signs, strict=True)]
        arrows = [link for link, sign in zip(arrows, signs, strict=True) if sign.is_(r"\to")]
        sides[0] = self._reader.survey.as_name(sides[0])
        self._take_definition(sides, signs, is_announced)
        for link in arrows:
            with noting(self._faults):
                yield self._whole(replace(statement, chains=[link]).with_marked_limit())
        limit = tends(self._reader, statement.approach) if statement.approach else ""
        if signs and signs[-1].is_("=", r"\sim") and ends_in_dots(sides[-1]):
            with noting(self._faults):
                yield self._expansion(sides[-2], signs.pop(), sides.pop(), limit)
        words = [*map(self._word, signs)]
        terms = [self._term(side, chain) for side in sides] if signs else []
        for is_read, run in groupby(zip(terms, words, terms[1:], strict=False), all):
            if is_read:
                (left, word, right), *others = run
                steps = f"{left} {word} {right}", *(f"{word} {right}" for _, word, right in others)
                yield Stretch(steps, limit)

    def _whole(self, statement: Statement) -> Stretch:
        own = Reading()
        return Stretch((all_of(claimed(self._reader, statement, own, False)).text,), own.tends)

    def _expansion(self, left: Row, sign: Atom, right: Row, stated: str) -> Stretch:
        terms, limit = expansion(self._reader, right, sign)
        if stated.rstrip("+") not in ("", limit.rstrip("+")):
            raise InputError("the terms before the dots do not fall in the stated limit")
        return Stretch((f"{self._reader.read(left, sign)} == {terms}",), limit, _ONLY_PRINTED)

    def _word(self, sign: Atom) -> str:
        """Nothing breaks the chain."""
        with noting(self._faults):
            if ":" in sign.text:
                raise InputError("only a name or a function can be defined")
            return "" if sign.is_(r"\to") else sign_of(sign)
        return ""

    def _term(self, side: Row, chain: Row) -> str:
        with noting(self._faults):
            term = self._reader.read(side, chain[0])
            require_real(term, chain, self._reader.survey.notation)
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
        elif count and glossary.is_overloaded(name):
            del sides[end], signs[end]
            glossary.forget(head_of(name).partition("(")[0])
            self._faults.append("its left side may be another density with the same letter")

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
