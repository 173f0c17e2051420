"""Split a display into its statements, each with its side conditions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal

from .atoms import Atom, Row, has_relation, split
from .conditions import grouped, is_bound, with_gaps
from .names import bare_names, indices, is_differential, lone_name
from .operators import is_operator
from .symbols import ARROWS, BETWEEN_LINES, INEQUALITIES, UNREAD_LOGIC, why_not
from .tokens import ambiguous

_ROW, _GAPS = "\\\\", (r"\quad", "&")
_STOPS = (",", ";", ".", ":")
_MEANINGS = {
    "if": r"(and |valid )?(for( all| any| every| each)?|if|when(ever)?|where|with|provided( that)?)"
    r"|\\forall",
    "and": "and",
    "then": "then",
    "as": "as",
    "or": "or",
    "implies": r"\\implies|implies",
    "iff": r"\\iff|iff|if and only if",
}
Setting = Literal["claim", "hypothesis", "paper"]
LOGIC = ("or", "implies", "iff")


@dataclass
class Statement:
    """One chain, or several that `logic` joins. `remarks` are words that were not understood."""

    chains: list[list[Atom]]
    logic: str = ""
    conditions: list[Row] = field(default_factory=list)
    doubts: list[Row] = field(default_factory=list)  # Conditions, or else further claims.
    cues: list[tuple[str, Row]] = field(default_factory=list)  # The words before conditions.
    approach: Row = ()
    remarks: list[Atom] = field(default_factory=list)

    def after(self, words: str) -> list[Row]:
        """The conditions whose cue matches this pattern."""
        return [row for cue, row in self.cues if re.search(words, cue)]

    def with_marked_limit(self) -> "Statement":
        """Where its one relation sign has the limit written on it."""
        signs = [atom for atom in self.chains[0] if atom.is_relation]
        if len(signs) != 1 or self.logic or not is_approach(mark := signs[0].sub or ()):
            return self
        chain = [replace(a, sub=None) if a.is_relation else a for a in self.chains[0]]
        return replace(self, chains=[chain], approach=mark)


@dataclass
class _Clause:
    """`before` has what parts it from the last."""

    before: list[Atom]
    row: list[Atom]

    @property
    def meaning(self) -> str:
        return next(filter(None, map(_meaning, reversed(self.before))), "")

    @property
    def starts_line(self) -> bool:
        return any(atom.is_(_ROW) for atom in self.before)

    @property
    def is_only_spaced(self) -> bool:
        return all(atom.is_(_ROW, *_GAPS) for atom in self.before)


def _meaning(atom: Atom) -> str:
    if atom.token.text in BETWEEN_LINES:
        return ""
    words = atom.text.lower().strip(" ,.;:") if atom.kind in ("text", "word", "symbol") else ""
    return next((name for name, form in _MEANINGS.items() if re.fullmatch(form, words)), "")


def _is_remark(atom: Atom) -> bool:
    is_bracketed = atom.is_bracket and any(part.kind == "text" for part in atom.parts[0])
    is_prose = atom.kind == "text" and not (atom.has_scripts or atom.token.text == r"\operatorname")
    return (is_prose or is_bracketed) and not _meaning(atom)


def _is_separator(atom: Atom) -> bool:
    return atom.is_(_ROW, *_GAPS, *_STOPS) or bool(_meaning(atom)) or _is_remark(atom)


def _precedes_differential(row: Row, at: int) -> bool:
    r"""A \quad before the dx that ends an integral."""
    if not (row[at].is_(r"\quad") and row[at + 2 :] and is_differential(*row[at + 1 : at + 3])):
        return False
    unended = sum(a.is_(r"\int") - is_differential(a, b) for a, b in pairwise(row[: at + 1]))
    return unended > 0


def _unwrapped(row: Row) -> Iterator[Atom]:
    """Drop each & beside a relation, and open a side condition that stands in brackets."""
    row = [atom for at, atom in enumerate(row) if not _precedes_differential(row, at)]
    for before, atom, after in zip([None, *row], row, [*row[1:], None], strict=False):
        is_set_off = atom.space or (before is not None and _is_separator(before))
        if atom.is_("&") and any(other and other.is_relation for other in (before, after)):
            continue
        if (
            is_set_off
            and atom.text == "()"
            and has_relation(atom.parts[0])
            and not atom.has_scripts
        ):
            yield Atom("text", "if", atom.token)
            yield from atom.parts[0]
        else:
            is_aligned = any(other and other.is_("&") for other in (before, after))
            yield replace(atom, is_aligned=True) if is_aligned and atom.is_relation else atom


def _clauses(row: Row) -> list[_Clause]:
    for atom in (atom for atom in row if atom.is_(*UNREAD_LOGIC)):
        raise atom.fault(why_not(atom.text))
    for first, comma, second in zip(row, row[1:], row[2:], strict=False):
        is_tight = second.token.position == comma.token.position + 1
        is_grouped = first.kind == second.kind == "number" and re.match(r"\d{3}", second.text)
        if comma.is_(",") and is_tight and is_grouped:
            raise ambiguous(comma.token, "a mark for thousands", "a list")
    pieces, separators = split(with_gaps([*_unwrapped(row)], _is_separator), _is_separator)
    clauses = []
    before: list[Atom] = []
    for piece, separator in zip(pieces, [*separators, None], strict=True):
        if piece:
            clauses.append(_Clause(before, [*piece]))
            before = []
        before += [separator] if separator else []
    return [*clauses, _Clause(before, [])]


def _goes_on(last: Row, clause: _Clause) -> bool:
    """Whether a line or a gap only breaks a formula in two."""
    first, relation = clause.row[0], next((a for a in clause.row if a.is_relation), None)
    if last[-1].is_infix or not first.is_("+", "-"):
        return first.is_infix or last[-1].is_infix
    if relation is None or not has_relation(last):
        return True
    if first.is_("-") and clause.starts_line and not relation.is_aligned:
        raise ambiguous(first.token, "a new relation", "more terms of the line before")
    return first.is_("+") and not relation.is_aligned


def _mended(clauses: list[_Clause]) -> list[_Clause]:
    """Join what only a gap or a line's end has parted, unless other clauses came between."""
    mended: list[_Clause] = []
    for clause in clauses:
        last = mended[-1].row if mended else []
        is_next = (
            not clause.starts_line or len(mended) == 1 or (mended[-1:] and mended[-1].starts_line)
        )
        is_open = last and clause.row and clause.is_only_spaced and (is_next or last[-1].is_infix)
        if is_open and _goes_on(last, clause):
            is_repeated = last[-1].is_infix and last[-1].text == clause.row[0].text
            last += clause.row[is_repeated:]
        else:
            mended.append(clause)
    return mended


def _is_aside(clause: _Clause) -> bool:
    """Words after a comma or a gap, with whatever formulas they mention."""
    first, *others = [*clause.before, clause.row[0]]
    return first.kind == "symbol" and any(
        a.kind in ("text", "word") and not is_operator(a) for a in others
    )


def _listed(clauses: list[_Clause]) -> list[_Clause]:
    """Join the pieces of a list. What states nothing spoils the clause it may belong to."""
    lists: list[_Clause] = []
    for clause in clauses:
        is_listed = lists and clause.row and [atom.text for atom in clause.before] == [","]
        if is_listed and len(rows := grouped([lists[-1].row, clause.row], clause.before)) == 1:
            lists[-1].row = [*rows[0]]
        else:
            lists.append(clause)
    kept: list[_Clause] = []
    for clause in lists:
        is_stray = clause.row and not (has_relation(clause.row) or clause.meaning)
        if not (kept and is_stray) or _resumes(clause.row):
            kept.append(clause)
        elif _is_aside(clause):
            kept.append(_Clause([*clause.before, replace(clause.row[0], kind="text")], []))
        else:
            kept[-1].row += [*clause.before, *clause.row]
    return kept


def statements(row: Row, setting: Setting) -> list[Statement]:
    r"""A bound after a comma, as in `..., \quad x > 0`, is a side condition, but in a hypothesis.

    Any other inequality after an equation may be one or not; in a paper it is set aside.
    """
    found: list[Statement] = []
    line: list[Statement] = []  # Those that a side condition applies to.
    waiting = Statement([])  # What stands before the first.
    is_conditional = is_joined = False
    resumed: Statement | None = None  # A chain that went on after a side condition.
    for clause in _listed(_mended(_clauses(row))):
        meaning, own = clause.meaning, clause.row
        (line or [waiting])[-1].remarks += filter(_is_remark, clause.before)
        if not own:
            continue
        if line and clause.starts_line and _resumes(own):
            for aside in line[1:]:
                line[0].conditions.append(_substitution(aside, own[0]))
                found.pop()
            del line[1:]
            line[0].chains[-1] += own
            resumed = line[0] if is_conditional else resumed
            is_conditional = False
        elif is_approach(own) and (meaning == "as" or line):
            is_conditional |= meaning == "as"
            _give_the_limit(line or [waiting], own)
        elif _is_side_condition(clause, line, is_conditional, setting):
            if line and line[0] is resumed and is_bound(own):
                raise ambiguous(own[0].token, "a condition of this line", "of the whole chain")
            if clause.meaning == "if" and is_joined:
                raise ambiguous(own[0].token, "one more condition", "that of a second claim")
            is_joined = clause.meaning == "and" and not is_bound(own)
            is_plain = is_conditional or clause.meaning == "if" or is_bound(own)
            is_conditional = is_plain
            for statement in line or [waiting]:
                statement.cues.append((" ".join(atom.text for atom in clause.before), own))
                (statement.conditions if is_plain else statement.doubts).append(own)
        elif meaning in LOGIC and found:
            _connect(found, clause, is_conditional)
        else:
            _require_no_logic(found, clause)
            _require_no_second_limit(line, clause)
            found.append(replace(waiting, chains=[own]))
            line = [*(() if clause.starts_line or is_conditional else line), found[-1]]
            waiting = Statement([], conditions=[*waiting.conditions])
            is_conditional = is_joined = False
    return [statement.with_marked_limit() for statement in found]


def _give_the_limit(line: list[Statement], approach: Row) -> None:
    for statement in line:
        if statement.approach:
            raise ambiguous(approach[0].token, "a joint limit", "one limit after the other")
        statement.approach = approach


def _is_side_condition(
    clause: _Clause, line: list[Statement], follows_one: bool, setting: Setting
) -> bool:
    for word in clause.before if line and clause.meaning == "if" else ():
        if word.text.startswith("and ") and not follows_one:
            raise ambiguous(word.token, "a condition of what is before", "of what follows")
    if clause.meaning in ("if", "then", *LOGIC) or (line and clause.starts_line):
        return clause.meaning == "if"
    signs, main = _signs(clause.row), line[-1].chains[0] if line else ()
    is_likely = is_bound(clause.row) or (signs <= INEQUALITIES and _signs(main) == {"="})
    if follows_one:
        return is_likely or bool(line and clause.meaning == "and")
    # In a paper, a second claim is only unconfirmed; and columns hold claims.
    is_likely |= setting == "claim" and not any(atom.is_aligned for atom in clause.row)
    if setting == "hypothesis" or not (line and is_likely) or clause.meaning == "and":
        return False
    is_index = {f"_{name}" for name in bare_names(clause.row)} & set().union(*map(indices, main))
    if (is_bound(main) and not is_index) or not (is_bound(clause.row) or setting == "paper"):
        raise ambiguous(clause.row[0].token, "a side condition", "a second claim")
    return True


def _signs(row: Row) -> set[str]:
    return {atom.text for atom in row if atom.is_relation}


def _resumes(row: Row) -> bool:
    """Whether a line goes on with the chain that a remark or a side condition broke off."""
    return row[0].is_relation or (row[0].is_infix and not has_relation(row))


def _substitution(aside: Statement, resumed: Atom) -> Row:
    """Only one such as u = 2t may stand beside a chain that goes on below."""
    row = aside.chains[0]
    if not (lone_name(row[:1]) and _signs(row) == {"="} and row[1].is_("=")) or row[1].is_aligned:
        raise ambiguous(resumed.token, "more of the first relation above", "of the last")
    return row


def is_approach(row: Row) -> bool:
    return len(row) > 2 and row[1].is_(*ARROWS) and bool(lone_name(row[:1]))


def _connect(found: list[Statement], clause: _Clause, is_conditional: bool) -> None:
    last = found[-1]
    if len(found) > 1 or is_conditional or last.logic not in ("", clause.meaning):
        words = f"'{clause.meaning}' between its neighbours"
        raise ambiguous(clause.row[0].token, words, "between all that stands on each side")
    if last.logic == "implies":
        raise ambiguous(clause.row[0].token, "a step from the last alone", "from all before it")
    last.logic = clause.meaning
    last.chains.append(clause.row)


def _require_no_second_limit(line: list[Statement], clause: _Clause) -> None:
    if line and line[-1].approach and not clause.starts_line and r"\to" in _signs(clause.row):
        raise ambiguous(clause.row[0].token, "a part of the limit before it", "a claim of its own")


def _require_no_logic(found: list[Statement], clause: _Clause) -> None:
    if found and found[-1].logic:
        words = f"a part of the '{found[-1].logic}' before it"
        raise ambiguous(clause.row[0].token, words, "a statement of its own")
