"""From a paper's displays to claims. Nothing is decided, and no hypothesis counts as confirmed."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from ..errors import InputError
from ..formulas.syntax import parse
from ..latex import context
from ..latex.approaches import approach_nearby
from ..latex.atoms import Atom, Row, has_relation, items, texts
from ..latex.clauses import Statement, is_approach, statements
from ..latex.compounds import with_compound_names
from ..latex.conditions import is_bound, relations, sides_of
from ..latex.continuations import with_rows
from ..latex.document import Passage, labels, printed
from ..latex.layout import laid_out
from ..latex.names import (
    applied_names,
    bare_names,
    head_name,
    head_of,
    lone_name,
    name_of,
    names_in,
)
from ..latex.reading import Reading, claimed
from ..latex.symbols import BETWEEN_LINES, EQUALS
from ..latex.tokens import Unreadable
from . import problem
from .chains import Chains, noting
from .claim import Claim
from .glossary import CONSTANTS, Glossary
from .lets import free_names
from .meanings import (
    CASE_WORDS,
    end_meanings_within,
    note_own_meanings,
    require_one_piece,
    require_one_value,
    subjects,
    tied_in_a_limit,
    with_its_limit,
)
from .outlines import require_no_moving_sequence
from .unknowns import read_general
from .words import plain_vocabulary

_DOUBT = "ambiguous: the inequality is either a side condition or a second claim"
_MORE_STEPS = "of a side remark's steps, only the first is read"
_INFERRED = "The display gives no limit; this one is inferred."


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


def _without_lists(rows: dict[int, Row]) -> dict[int, Row]:
    """In "for $k = 1$, $2$", the equation gives only the first of several values."""
    listed = {at for at, later in pairwise(rows) if not has_relation(rows[later])}
    return {at: row for at, row in rows.items() if not (at in listed and "=" in texts(row))}


def _without_its_head(row: Row) -> Row:
    """If it is an equation that may define one."""
    sides, signs = sides_of(row)
    return row[len(sides[0]) :] if signs and signs[0].is_(*EQUALS) and head_of(sides[0]) else row


class Drafter:
    def __init__(self, paper: Sequence[Passage]) -> None:
        self.claims: dict[str, Claim] = {}
        self.defined: list[Remark] = []
        self.skipped: list[Remark] = []
        paper, rows = with_rows(paper)
        self._paper, self._rows = paper, with_compound_names(rows)
        self._faults: list[str] = []
        self._remarks: list[Atom] = []  # The unread words of this display.
        self._tied: list[set[str]] = []  # Names that may move together, from here on.
        self._explained: set[str] = set()  # Names that were defined after their use.
        self._taken: set[int] = set()  # Formulas that a display has taken from the prose.
        self._glossary = Glossary(self._rows.values(), " ".join(own.words for own in paper))
        self._first_uses: dict[str, int] = {}
        for index, row in self._rows.items():
            for name in names_in(row):
                self._first_uses.setdefault(name, index)
            if paper[index].kind == "inline":
                sides, _ = sides_of(row)
                self._glossary.named |= {lone_name(own) for side in sides for own in items(side)}
        for index in context.reading_order(paper):
            if (passage := paper[index]).kind == "heading":
                self._glossary.start_section()
            elif passage.start.text.startswith(r"\begin{exa"):
                self._glossary.start_example()
            elif passage.kind == "display":
                self._display(index)
            elif passage.kind == "inline" and self._rows.get(index):
                self._inline(index)

    def _skip(self, remark: Remark, is_partly_read: bool = False) -> None:
        if self._faults:
            self.skipped.append(
                remark._replace(text="in part: " * is_partly_read + self._faults[0])
            )
        self._faults = []

    def _defines(self, row: Row, is_announced: bool = True) -> bool:
        """Take a side remark such as w = x/2 as a definition; but n = 1 only names a case."""
        sides, signs = sides_of(row)
        if not (signs and all(sign.is_(*EQUALS) for sign in signs)) or items(row)[1:]:
            return False
        if not bare_names(sides[-1]) or any(map(lone_name, sides[1:-1])):
            self._glossary.forget(lone_name(sides[0]))
            return False
        if is_definition := self._glossary.is_definition(sides[0], sides[1], is_announced):
            try:
                self._glossary.define(self._glossary.reader(row), sides[0], sides[1], signs[0])
            except InputError:
                self._tied.append(names_in(row))
        return is_definition

    def _is_first_use(self, index: int) -> bool:
        """Of a function, as in "it involves h(u) = ...", where no word announces a definition."""
        name, bracket, _ = head_of(self._rows[index][:2]).partition("(")
        is_first = bracket and self._first_uses.get(name) == index
        return bool(is_first) and not context.is_an_instance(self._paper, index)

    def _note_ties(self, index: int) -> None:
        row, after = self._rows.get(index, ()), self._rows.get(index + 2, ())
        self._tied += filter(None, [tied_in_a_limit(row)])
        if context.is_listed(self._paper, index) and is_approach(after):
            self._tied.append({lone_name(row), lone_name(after[:1])})  # As in "as m and n -> oo".

    def _inline(self, index: int) -> None:
        """A definition; or else any sign of a new meaning ends the old one."""
        row, word = self._rows[index], context.naming_word(self._paper, index)
        note_own_meanings(self._glossary, self._paper, index, self._rows.get(index, ()))
        self._note_ties(index)
        is_phi = name_of(row[0]) in ("phi", "varphi") and texts(row[1:]) in ([], ["()"])
        if is_phi and context.is_called_normal_density(self._paper, index):
            self._glossary.name_as_usual(f"{name_of(row[0])}(z)", "exp(-z^2/2)/sqrt(2*pi)")
            return
        if lone_name(row) and context.is_called_eulers_constant(self._paper, index):
            if lone_name(row) not in CONSTANTS:  # Some call e so.
                self._glossary.name_as_usual(lone_name(row), "-digamma(1)")
            return
        is_announced, after = word not in ("", "where", "with"), self._rows.get(index + 2)
        opens_a_list = after and not has_relation(after) and context.is_listed(self._paper, index)
        if (word or self._is_first_use(index)) and not opens_a_list:
            with suppress(InputError):
                self._require_one_piece(index, [Statement([[*row]])])
                self._taken |= {index} if self._defines(row, is_announced) else set()
        self._end_old_meanings(index)

    def _require_one_piece(self, index: int, found: list[Statement]) -> None:
        nearby = (self._rows.get(at, ()) for at in context.nearest_range(self._paper, index))
        has_more = context.has_another_case(self._paper, index)
        require_one_piece(self._glossary, found, has_more, [*filter(is_bound, nearby)])

    def _end_old_meanings(self, index: int) -> None:
        row = self._rows.get(index, ())
        sign = next((atom for atom in row if atom.is_relation or atom.is_(":")), None)
        is_equated = sign is not None and sign.is_(*EQUALS, ":", r"\mapsto")
        for name in filter(self._glossary.__contains__, subjects(row)):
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
        with noting(self._faults):
            if context.is_announced_as_hypothesis(self._paper, index):
                self._note_ties(index)
                raise InputError("the text gives it as a hypothesis")
            read = statements(self._rows.get(index) or laid_out(passage.tokens), "paper")
            if not read:
                raise InputError("it states no relation")
            self._require_one_piece(index, read)
            found = read
        self._skip(whole)
        found = self._without_asides(found, whole)
        self._remarks = [atom for own in found for atom in own.remarks]
        if (at := context.described_after(self._paper, index)) and self._rows.get(at):
            self._inline(at)
        for at in context.in_its_sentence(self._paper, index):
            self._note_ties(at)
        for at in context.explaining(self._paper, index):
            self._end_old_meanings(at)
        end_meanings_within(self._glossary, found)
        firsts = [own.chains[0][0].token for own in found]
        explaining = [n for n in range(len(found)) if self._explains(found, n)]
        is_announced = context.is_announced_as_definition(self._paper, index)
        for number in dict.fromkeys((*explaining, *range(len(found)))):
            earlier, later = firsts[:number], firsts[number + 1 :]
            start = firsts[number].line if earlier else 0
            own = (
                name
                for line, name in marks
                if start <= line and not (later and later[0].line <= line)
            )
            remark = whole._replace(line=firsts[number].place, label=next(own, whole.label))
            count = len(self.claims) + len(self.defined)
            with noting(self._faults):
                self._statement(index, found[number], remark, is_announced or number in explaining)
            self._skip(remark, len(self.claims) + len(self.defined) > count)

    def _without_asides(self, found: list[Statement], whole: Remark) -> list[Statement]:
        """An equation after words such as "unless" is neither a claim nor a definition."""
        kept = found[:1]
        for before, own in pairwise(found):
            words = [a for a in before.remarks if a.token.text not in BETWEEN_LINES]
            if any(map(_may_qualify, words)) and _without_its_head(own.chains[0]) != own.chains[0]:
                self._faults.append(f"the equation after {words[-1].text!r} is not read")
            else:
                kept.append(own)
        self._skip(whole, is_partly_read=True)
        return kept

    def _explains(self, found: list[Statement], number: int) -> bool:
        """Whether it defines a name that an earlier statement uses, as "where" would.

        The name is new, or was last defined in the same way.
        """
        sides, signs = sides_of(found[number].chains[0])
        if signs and signs[-1].is_("=:"):
            sides.reverse()
        elif found[number].logic or not (signs and signs[0].is_(*EQUALS)):
            return False
        name = head_name(sides[0])
        rows = (row for own in found[:number] for row in (*own.chains, *own.conditions))
        is_used = any(name in names_in(_without_its_head(row)) for row in rows)
        is_free = name in self._explained or name not in self._glossary
        if is_used and is_free and self._glossary.is_definition(sides[0], sides[1], True):
            self._explained.add(name)
            return True
        return False

    def _statement(
        self, index: int, statement: Statement, remark: Remark, is_announced: bool
    ) -> None:
        paper, glossary = self._paper, self._glossary
        rows = _without_lists({at: self._rows.get(at, ()) for at in context.supposed(paper, index)})
        beside = {at: self._rows.get(at, ()) for at in context.named_after(paper, index)}
        beside = _without_lists(beside)
        require_one_value([*statement.conditions, *(rows | beside).values()])
        for at in rows | beside:
            is_named = at in beside or context.naming_word(paper, at)  # "If b = a" names nothing.
            if is_named and at not in self._taken and self._defines(self._rows.get(at, ())):
                self._taken.add(at)
        inline = [row for at, row in rows.items() if has_relation(row) and at not in self._taken]
        has_words = any(map(_may_qualify, self._remarks))  # They may change a limit, too.
        if (
            not (statement.approach or has_words)
            and len(limits := [*filter(is_approach, inline)]) == 1
        ):
            statement = replace(statement, approach=limits[0])
        is_stated = bool(statement.approach)
        if not (is_stated or has_words):
            approach = approach_nearby(paper, self._rows, index, statement.chains[0])
            statement = replace(statement, approach=approach)
        inline = [row for row in inline if not is_approach(row)]
        cases = statement.after(CASE_WORDS)
        conditions = [row for row in statement.conditions if row in cases or not self._defines(row)]
        defining = [row for row in statement.conditions if row not in conditions]
        self._faults += [_MORE_STEPS for row in defining if sides_of(row)[1][1:]]
        variables = set[str]().union(*map(bare_names, filter(is_bound, (*inline, *conditions))))
        whole = [atom for row in (*statement.chains, *conditions) for atom in (*row, _gap(row))]
        reader = glossary.reader(whole, variables - {"e"})
        own = Reading()
        unread = [f"the words {atom.text!r}" for atom in statement.remarks if atom.kind == "text"]
        unread += ["an inequality beside it, which may be a condition"] * bool(statement.doubts)
        self._faults += [_DOUBT] * bool(statement.doubts)
        if (conditions or inline) and has_words:
            conditions, inline, unread = [], [], [*unread, "the conditions beside unread words"]
        for row in conditions:
            try:
                own.assume(relations(reader, row, row[0]))
            except Unreadable as error:
                unread.append(f"a side condition ({str(error).rstrip(',')})")
        nearby = self._in_the_prose(inline, rows, variables - {"e"})
        is_uniform = context.speaks_of_uniformity(paper, index)
        notes = [f"Not read: {'; '.join(unread)}."] * bool(unread)
        notes += [_INFERRED] * bool(statement.approach and not is_stated)
        # With a range for the name that moves, an exact link is claimed on all of it.
        is_eventual = is_stated and lone_name(statement.approach[:1]) not in variables
        chains = Chains(glossary, reader, self._faults)
        for stretch in chains.of(statement, is_announced):
            steps, tends, note = stretch
            glossary.learn(reader.survey.notation)
            claim = Claim(
                id=self._new_id(remark),
                states="" if steps[1:] else steps[0],
                steps=steps if steps[1:] else (),
                given=tuple(own.given),
                integer=tuple(own.integer),
                tends=tends if is_eventual or stretch.needs_its_limit else "",
                note=" ".join([*notes, note]).strip(),
                line=remark.line,
                latex=remark.latex,
                confirmed=False,
            )
            with noting(self._faults):
                self.claims[claim.id] = self._completed(claim, nearby, is_uniform)
        self.defined += (remark._replace(text=text) for text in chains.defined)

    def _in_the_prose(
        self, inline: list[Row], supposed: dict[int, Row], variables: set[str]
    ) -> Reading:
        """The hypotheses that can be read, and the names that are called integers."""
        nearby = Reading()
        for row in (row for row in inline if not applied_names(row)):
            with suppress(Unreadable):
                reader = self._glossary.reader(row, variables)
                for part in statements(row, "hypothesis"):
                    nearby.assume(claimed(reader, part, Reading(), is_alone=False))
        for at, row in supposed.items():
            if len(names := bare_names(row)) == 1 and context.is_called_integer(self._paper, at):
                nearby.integer += names
        return nearby

    def _new_id(self, remark: Remark) -> str:
        name = base = remark.label or remark.line
        count = 1
        while name in self.claims:
            count += 1
            name = f"{base}-{count}"
        return name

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
