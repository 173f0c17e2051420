"""From a paper's displays to claims. Nothing is decided, and no hypothesis counts as confirmed."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import groupby, takewhile
from typing import NamedTuple

from ..errors import InputError
from ..formulas.syntax import parse
from ..latex import context
from ..latex.atoms import Atom, Row, has_relation, items, split, texts
from ..latex.clauses import Statement, is_approach, statements
from ..latex.conditions import all_of, is_bound, relations, sides_of, sign_of
from ..latex.document import Passage, labels, printed
from ..latex.expressions import Reader
from ..latex.layout import laid_out
from ..latex.names import applied_names, bare_names, head_of, lone_name, name_of
from ..latex.reading import Reading, claimed, require_real, tends
from ..latex.symbols import EQUALS
from ..latex.tokens import Unreadable
from . import problem
from .claim import Claim
from .glossary import CONSTANTS, Glossary
from .lets import free_names
from .meanings import note_own_meanings, require_one_piece, tied_in_a_limit, with_its_limit
from .outlines import require_no_moving_sequence
from .unknowns import read_general
from .words import plain_vocabulary

_DOUBT = "ambiguous: the inequality is either a side condition or a second claim"


class Remark(NamedTuple):
    """A display's place and formula, with its definition or the reason for skipping some of it."""

    line: str
    label: str
    text: str
    latex: str


def _gap(row: Row) -> Atom:
    return Atom("symbol", ",", row[-1].token)


def _may_qualify(remark: Atom) -> bool:
    """Any words may, as "unless" does; but not a reason in brackets."""
    return remark.kind == "text" and not re.fullmatch(r"\((by|since|using) .*\)", remark.text)


class Drafter:
    def __init__(self, paper: Sequence[Passage]) -> None:
        self.claims: dict[str, Claim] = {}
        self.defined: list[Remark] = []
        self.skipped: list[Remark] = []
        self._paper = paper
        self._rows: dict[int, Row] = {}
        self._faults: list[str] = []
        self._remarks: list[Atom] = []  # The unread words of this display.
        self._tied: set[str] = set()  # Names that may move in any limit, from here on.
        self._taken: set[int] = set()  # Formulas that a display has taken from the prose.
        for index, passage in enumerate(paper):
            with suppress(Unreadable):
                self._rows[index] = laid_out(passage.tokens)
        self._glossary = Glossary(self._rows.values(), " ".join(own.words for own in paper))
        for index, row in self._rows.items():
            if paper[index].kind == "inline":
                sides, _ = sides_of(row)
                self._glossary.named |= {lone_name(own) for side in sides for own in items(side)}
        for index, passage in enumerate(paper):
            if passage.kind == "heading":
                self._glossary.start_section()
            elif passage.start.text.startswith(r"\begin{exa"):
                self._glossary.start_example()
            elif passage.kind == "display":
                self._display(index)
            elif passage.kind == "inline" and self._rows.get(index):
                self._inline(index)

    @contextmanager
    def _noting_faults(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._faults.append(str(error).rstrip(","))

    def _skip(self, remark: Remark, is_partly_read: bool = False) -> None:
        if self._faults:
            self.skipped.append(
                remark._replace(text="in part: " * is_partly_read + self._faults[0])
            )
        self._faults = []

    def _defines(self, row: Row, is_announced: bool = True) -> bool:
        """Take a side remark such as w = x/2 as a definition; but n = 1 only names a case."""
        sides, signs = sides_of(row)
        if len(signs) != 1 or not signs[0].is_(*EQUALS) or not bare_names(sides[1]):
            return False
        if is_definition := self._glossary.is_definition(sides[0], sides[1], is_announced):
            with suppress(InputError):
                self._glossary.define(self._glossary.reader(row), sides[0], sides[1], signs[0])
        return is_definition

    def _inline(self, index: int) -> None:
        """A definition; or else any sign of a new meaning ends the old one."""
        row, word = self._rows[index], context.naming_word(self._paper, index)
        note_own_meanings(self._glossary, self._paper, index, self._rows.get(index, ()))
        self._tied |= tied_in_a_limit(row)
        is_phi = name_of(row[0]) in ("phi", "varphi") and texts(row[1:]) in ([], ["()"])
        if is_phi and context.is_called_normal_density(self._paper, index):
            self._glossary.name_the_normal_density(name_of(row[0]))
            return
        is_whole = not context.has_another_case(self._paper, index)
        if word and is_whole and self._defines(row, word not in ("where", "with")):
            return
        sides, signs = split(row, lambda atom: atom.is_relation or atom.is_(":"))
        subject = sides[len(signs) > 1 and is_bound(row)]
        names = [head_of(item).partition("(")[0] for item in items(subject)]
        is_equated = signs and signs[0].is_(*EQUALS, ":", r"\mapsto")
        for name in filter(self._glossary.__contains__, names):
            if index not in self._taken and (
                is_equated or context.is_introduced(self._paper, index)
            ):
                self._glossary.forget(name)

    def _display(self, index: int) -> None:
        passage, found = self._paper[index], []
        note_own_meanings(self._glossary, self._paper, index, self._rows.get(index, ()))
        marks = [*labels(passage.tokens)]
        whole = Remark(
            passage.start.place, marks[0][1] if marks else "", "", printed(passage.tokens)
        )
        with self._noting_faults():
            if context.is_announced_as_hypothesis(self._paper, index):
                raise InputError("the text gives it as a hypothesis")
            read = statements(self._rows.get(index) or laid_out(passage.tokens), "paper")
            if not read:
                raise InputError("it states no relation")
            require_one_piece(self._glossary, read, context.has_another_case(self._paper, index))
            found = read
        self._skip(whole)
        self._remarks = [atom for own in found for atom in own.remarks]
        if (at := context.described_after(self._paper, index)) and self._rows.get(at):
            self._inline(at)
        firsts = [own.chains[0][0].token for own in found]
        for number, statement in enumerate(found):
            earlier, later = firsts[:number], firsts[number + 1 :]
            start = firsts[number].line if earlier else 0
            own = (
                name
                for line, name in marks
                if start <= line and not (later and later[0].line <= line)
            )
            remark = whole._replace(line=firsts[number].place, label=next(own, whole.label))
            count = len(self.claims) + len(self.defined)
            with self._noting_faults():
                self._statement(index, statement, remark)
            self._skip(remark, len(self.claims) + len(self.defined) > count)

    def _statement(self, index: int, statement: Statement, remark: Remark) -> None:
        paper, glossary = self._paper, self._glossary
        rows = {at: self._rows.get(at, ()) for at in context.supposed(paper, index)}
        self._taken |= {at for at, row in rows.items() if has_relation(row) and self._defines(row)}
        inline = [row for at, row in rows.items() if has_relation(row) and at not in self._taken]
        if not statement.approach and len(limits := [*filter(is_approach, inline)]) == 1:
            statement = replace(statement, approach=limits[0])
        inline = [row for row in inline if not is_approach(row)]
        conditions = [row for row in statement.conditions if not self._defines(row)]
        variables = set[str]().union(*map(bare_names, filter(is_bound, (*inline, *conditions))))
        whole = [atom for row in (*statement.chains, *conditions) for atom in (*row, _gap(row))]
        reader = glossary.reader(whole, variables - {"e"})
        own, nearby = Reading(), Reading()
        unread = [f"the words {atom.text!r}" for atom in statement.remarks if atom.kind == "text"]
        unread += ["an inequality beside it, which may be a condition"] * bool(statement.doubts)
        self._faults += [_DOUBT] * bool(statement.doubts)
        if (conditions or inline) and any(map(_may_qualify, self._remarks)):
            conditions, inline, unread = [], [], [*unread, "the conditions beside unread words"]
        for row in conditions:
            try:
                own.assume(relations(reader, row, row[0]))
            except Unreadable as error:
                unread.append(f"a side condition ({str(error).rstrip(',')})")
        for row in (row for row in inline if not applied_names(row)):
            with suppress(Unreadable):
                aside = glossary.reader(row, variables - {"e"})
                for part in statements(row, "hypothesis"):
                    nearby.assume(claimed(aside, part, Reading(), is_alone=False))
        for at, row in rows.items():
            if len(names := bare_names(row)) == 1 and context.is_called_integer(paper, at):
                nearby.integer += names
        is_announced = context.is_announced_as_definition(paper, index)
        is_uniform = context.speaks_of_uniformity(paper, index)
        for steps in self._chains(reader, statement, own, is_announced, remark):
            glossary.learn(reader.survey.notation)
            claim = Claim(
                id=self._new_id(remark),
                states="" if steps[1:] else steps[0],
                steps=tuple(steps) if steps[1:] else (),
                given=tuple(own.given),
                integer=tuple(own.integer),
                tends=own.tends,
                note=f"Not read: {'; '.join(unread)}." if unread else "",
                line=remark.line,
                latex=remark.latex,
                confirmed=False,
            )
            with self._noting_faults():
                self.claims[claim.id] = self._completed(claim, nearby, is_uniform)

    def _new_id(self, remark: Remark) -> str:
        name = base = remark.label or remark.line
        count = 1
        while name in self.claims:
            count += 1
            name = f"{base}-{count}"
        return name

    def _chains(
        self, reader: Reader, statement: Statement, own: Reading, is_announced: bool, remark: Remark
    ) -> Iterator[list[str]]:
        """The steps of each stretch that can be read, once a definition is taken off its end."""
        chain = statement.chains[0]
        sides, signs = sides_of(chain)
        if not signs:
            raise InputError("it states no relation")
        if is_bound(chain) and not statement.logic and self._is_about_free_names(chain):
            raise InputError("it only gives a name its range")
        if statement.logic or texts(signs) in ([r"\to"], [r"\in"]):
            yield [all_of(claimed(reader, statement, own, is_alone=False)).text]
            return
        if signs[-1].is_(r"\to") and (statement.approach or signs[-1].sub):
            last = replace(statement, chains=[[*sides[-2], signs.pop(), *sides.pop()]])
            with self._noting_faults():
                yield [all_of(claimed(reader, last.with_marked_limit(), own, is_alone=False)).text]
        own.tends = tends(reader, statement.approach) if statement.approach else ""
        sides[0] = reader.survey.as_name(sides[0])
        self._take_definition(reader, sides, signs, is_announced, remark)
        words, terms = [""] * len(signs), [""] * len(sides)
        for number, sign in enumerate(signs):
            with self._noting_faults():
                if ":" in sign.text:
                    raise InputError("only a name or a function can be defined")
                words[number] = sign_of(sign)
        for number, side in enumerate(sides if signs else ()):
            with self._noting_faults():
                require_real(term := reader.read(side, chain[0]), chain, reader.survey.notation)
                terms[number] = term.text
        for is_read, run in groupby(zip(terms, words, terms[1:], strict=False), all):
            if is_read:
                (left, word, right), *others = run
                yield [f"{left} {word} {right}", *(f"{word} {right}" for _, word, right in others)]

    def _take_definition(
        self,
        reader: Reader,
        sides: list[Row],
        signs: list[Atom],
        is_announced: bool,
        remark: Remark,
    ) -> None:
        """Off either end of the chain. Its body is the nearest equal side that can be read."""
        end, way = (-1, -1) if signs[-1].is_("=:") else (0, 1)
        (name, *others), links = sides[::way], signs[::way]
        count = len([*takewhile(lambda sign: sign.is_(*EQUALS, "=:"), links)])
        is_announced = is_announced or ":" in links[0].text
        if not (count and self._glossary.is_definition(name, others[0], is_announced)):
            if count and self._glossary.is_overloaded(name):
                self._glossary.forget(head_of(name).partition("(")[0])
                raise InputError("its left side may be another density with the same letter")
            return
        del sides[end], signs[end]
        for body in others[:count]:
            with self._noting_faults():
                if self._glossary.is_definition(name, body, is_announced=True):
                    text = self._glossary.define(reader, name, body, links[0])
                    self.defined.append(remark._replace(text=text))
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

    def _completed(self, claim: Claim, nearby: Reading, is_uniform: bool) -> Claim:
        """With the definitions and nearby hypotheses that bear on it. `check` must accept it."""
        claim = self._glossary.with_definitions(claim)
        lets = problem.lets_of(claim)
        trees = [lets.expanded(tree) for _, _, tree in problem.statements(claim)]
        names = set(dict(claim.let)).union(*map(free_names, trees))
        given = (text for text in nearby.given if free_names(parse(text)) & names)
        sums = (n for tree in trees for n in tree.walk() if n.kind == "call" and n.text == "sum")
        ends = (end.text for node in sums for end in node.children[2:] if end.kind == "name")
        claim = replace(
            claim,
            given=tuple(dict.fromkeys((*claim.given, *given))),
            integer=tuple(sorted({*claim.integer, *({*nearby.integer, *ends} & names)})),
        )
        claim = self._glossary.with_definitions(claim)
        require_no_moving_sequence(claim)
        claim = with_its_limit(claim, trees, self._tied, is_uniform)
        if claim.functions:
            read_general(claim, plain_vocabulary)
        else:
            problem.read_problem(claim)
        return claim
