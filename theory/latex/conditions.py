r"""Relations: chains, `x \in (0, 1)`, `x, y > 0` and `n = 1, 2, \dots`."""

from collections.abc import Callable, Iterator
from itertools import pairwise

from .atoms import Atom, Row, has_relation, items, split, texts
from .calculus import interval, number_set
from .cursor import Cursor
from .names import bare_names, is_differential, is_squared_scale, lone_name
from .symbols import INEQUALITIES, RELATIONS, why_not
from .terms import Level, Term, made, variable
from .tokens import ambiguous

WHOLE = "floor({0}) == {0}"
_LEAST = {"N": "1", "N+": "1", "N*": "1", "Z+": "1", "N0": "0", r"Z\ge0": "0", "Z": ""}
_FILLERS = ("if", "for", "when", "and")
_WORD_SPACE = 2


def sides_of(row: Row) -> tuple[list[Row], list[Atom]]:
    return split(row, lambda atom: atom.is_relation)


def sign_of(atom: Atom) -> str:
    if atom.text not in RELATIONS or atom.has_scripts:
        raise atom.fault(why_not(atom.text))
    return RELATIONS[atom.text]


def is_range(row: Row) -> bool:
    r"""Such as n = 1, 2, \dots."""
    return r"\dots" in texts(row) and "," in texts(row) and texts(row[1:2]) == ["="]


def is_bound(row: Row) -> bool:
    """Whether it only gives a name a range, as a side condition does."""
    sides, signs = sides_of(row)
    if not signs or {*texts(signs)} - {*INEQUALITIES, r"\in"}:
        return is_range(row)
    subject = sides[len(signs) > 1]
    if len(subject) == 1 and subject[0].text == "||":
        subject = subject[0].parts[0]
    is_reversed = len(signs) == 1 and len(sides[0]) == 1 and lone_name(sides[1])
    names = [name for side in sides for name in bare_names(side)]
    is_apart = len(names) == len({*names}) or len(signs) > 1
    are_names = all(lone_name(item) or is_squared_scale(item) for item in items(subject))
    return is_apart and len(signs) <= 3 and bool(is_reversed or are_names)


def with_gaps(row: Row, is_gap: Callable[[Atom], bool]) -> list[Atom]:
    r"""Between two relation signs, spaces or a \wedge may part two statements.

    A wide space before a bound becomes a \quad. What could be read either way is refused.
    """
    pieces, gaps = split(row, is_gap)
    found: list[Atom] = []
    for piece, gap in zip(pieces, [*gaps, None], strict=True):
        signs = [index for index, atom in enumerate(piece) if atom.is_relation]
        start = 0
        for first, second in pairwise(signs):
            for index in range(first + 2, second):
                if _starts_a_statement(piece[index - 1], piece[index:]):
                    found += [*piece[start:index], Atom("symbol", r"\quad", piece[index].token)]
                    start = index
        found += [*piece[start:], *filter(None, [gap])]
    return found


def _starts_a_statement(before: Atom, rest: Row) -> bool:
    atom = rest[0]
    if atom.is_(r"\wedge", r"\vee"):
        raise ambiguous(atom.token, "an extremum, in brackets", r"\text{and} or \text{or}")
    is_term = atom.is_("-") or not (atom.is_infix or is_differential(atom, rest[1]))
    if atom.space < _WORD_SPACE or before.kind in ("symbol", "word") or not is_term:
        return False
    is_wide = atom.space > _WORD_SPACE
    if is_bound(_to_next_space(rest)):
        if is_wide:
            return True
    elif not is_wide or atom.is_("-"):
        return False
    raise ambiguous(atom.token, "a new statement after this space", "more of the same formula")


def _to_next_space(row: Row) -> Row:
    spaced = (n for n, atom in enumerate(row) if n > 2 and atom.space > _WORD_SPACE)
    return row[: next(spaced, None)]


def grouped(pieces: list[Row], commas: list[Atom]) -> list[Row]:
    """Join again the pieces of a list that make one relation."""
    groups: list[list[Atom]] = []
    for index, piece in enumerate(pieces):
        last = groups[-1] if groups else []
        is_waiting = last and not has_relation(last) and all(map(lone_name, items(last)))
        if last and (is_waiting or (not has_relation(piece) and "=" in texts(last[1:2]))):
            last += [commas[index - 1], *piece]
            continue
        if last and piece and not piece[0].space:
            _require_apart(last, piece, commas[index - 1])
        groups.append([*piece])
    return [*groups]


def _require_apart(first: Row, second: Row, comma: Atom) -> None:
    """0 < x, y < 1."""
    (before, signs), (after, others) = sides_of(first), sides_of(second)
    is_rising = len(signs) == 1 and others and {*texts([*signs, *others])} <= {"<", r"\le"}
    x, y = lone_name(before[-1]), lone_name(items(after[0])[0])
    if is_rising and x and y and x != y:
        raise ambiguous(comma.token, f"both bounds for each of {x} and {y}", "one bound for each")


def conjunction(cursor: Cursor, row: Row, owner: Atom) -> Term:
    """Relations with commas or "and" between them."""

    def is_gap(atom: Atom) -> bool:
        is_filler = atom.kind in ("word", "text") and atom.text.strip(" ,") in _FILLERS
        return is_filler or atom.is_(",", ";", ".", r"\quad")

    pieces, gaps = split(with_gaps(row, is_gap), is_gap)
    kept = [index for index, piece in enumerate(pieces) if piece]
    groups = grouped([pieces[n] for n in kept], [gaps[n - 1] for n in kept[1:]])
    parts = [part for group in groups or [row] for part in relations(cursor, group, owner)]
    return all_of(parts)


def all_of(parts: list[Term]) -> Term:
    return made(" and ".join(map(str, parts)) or "0 == 0", Level.SUM, *parts)


def relations(cursor: Cursor, row: Row, owner: Atom) -> list[Term]:
    """What one chain says."""
    sides, signs = sides_of(row)
    if not signs:
        raise (row[0] if row else owner).fault("expected a relation")
    if is_range(row):
        return [*_counted(cursor, variable(lone_name(row[:1])), items(row[2:]), row[1])]
    subjects = items(sides[0]) if all(map(lone_name, items(sides[0]))) else [sides[0]]
    if texts(signs) == [r"\in"]:
        terms = [cursor.read(subject, signs[0]) for subject in subjects]
        return [part for term in terms for part in _member(cursor, term, sides[1], signs[0])]
    if signs[-1].is_(r"\in"):
        chain, last = row[: -len(sides[-1]) - 1], cursor.read(sides[-2], signs[-1])
        return [*relations(cursor, chain, owner), *_member(cursor, last, sides[-1], signs[-1])]
    words = [*map(sign_of, signs)]
    rest = [cursor.read(side, sign) for side, sign in zip(sides[1:], signs, strict=True)]
    tail = "".join(f" {word} {term}" for word, term in zip(words, rest, strict=True))
    firsts = [cursor.read(subject, signs[0]) for subject in subjects]
    return [made(f"{first}{tail}", Level.SUM, first, *rest) for first in firsts]


def _member(cursor: Cursor, x: Term, place: Row, sign: Atom) -> Iterator[Term]:
    if (least := _LEAST.get(number_set(place))) is not None:
        yield made(WHOLE.format(x), Level.SUM, x)
        yield from [made(f"{x} >= {least}", Level.SUM, x)] * bool(least)
    elif ends := interval(cursor, place):
        yield from within(x, *ends)
    elif texts(place) == [r"\{\}"] and not place[0].has_scripts:
        entries = items(place[0].parts[0])
        if r"\dots" in texts(place[0].parts[0]):
            yield from _counted(cursor, x, entries, sign)
        else:
            values = [cursor.read(entry, sign) for entry in entries]
            yield made(f"({' or '.join(f'{x} == {v}' for v in values)})", Level.SUM, x, *values)
    else:
        raise sign.fault("only intervals, lists, the reals and the integers are read as sets,")


def within(x: Term, lo: Term, above: str, hi: Term, below: str) -> list[Term]:
    """Nothing, for the whole line."""
    text = f"{lo} {above} " * (lo.text != "-oo") + x.text + f" {below} {hi}" * (hi.text != "oo")
    return [made(text, Level.SUM, lo, x, hi)] * (text != x.text)


def _counted(cursor: Cursor, x: Term, entries: list[Row], sign: Atom) -> Iterator[Term]:
    dots = next((n for n, entry in enumerate(entries) if texts(entry) == [r"\dots"]), 0)
    firsts = [cursor.read(entry, sign).text for entry in entries[:dots]]
    is_whole = firsts and all(text.removeprefix("-").isdigit() for text in firsts)
    if not (x.text and is_whole) or len(entries) > dots + 2:
        raise sign.fault(r"expected a list such as n = 1, 2, \dots,")
    if any(int(b) - int(a) != 1 for a, b in pairwise(firsts)):
        raise sign.fault("only a list in steps of 1 is read,")
    last = [cursor.read(entry, sign) for entry in entries[dots + 1 :] if entry]
    yield made(WHOLE.format(x), Level.SUM, x)
    yield made(" <= ".join([firsts[0], *map(str, (x, *last))]), Level.SUM, x, *last)
