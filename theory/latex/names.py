r"""Names: `\beta_i` is beta_i, `\hat\theta` is theta_hat, and `x'` is x_prime."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

from .atoms import Atom, Row, items, rows_in, split, texts
from .symbols import ACCENTS, BLACKBOARD, BOLD, TEXT, UPRIGHT

# Before a bracket, these are as likely to be functions as factors.
FUNCTION_LETTERS = frozenset({*"fghFGHL", "phi", "varphi", "psi", "Psi", "Phi", "ell", "Gamma"})
INDEX_LETTERS = (*"ijklmn", "ell")
SCALES = ("sigma", "tau", "lambda")  # Their squares serve as variables.
_MARKS = {"*": "star", r"\infty": "inf", r"\dagger": "dagger", r"\cdot": "dot", r"\bullet": "dot"}
_SHIFTS = {"+": "plus", "-": "minus"}
_SPELLINGS = _MARKS | _SHIFTS | {"/": "over"}
_LABELS = {"*": "ast", r"\dagger": "dagger", "+": "pos", "-": "neg"}
_RESERVED = ("and", "or", "not", "oo", "const", "Const", "constant", "cst")
_SHORTEST_WORD = 3  # One less in capitals.


class Outline(NamedTuple):
    """A definition's arguments, and the other names that it is written in, through all others."""

    arguments: tuple[str, ...] = ()
    names: frozenset[str] = frozenset()

    @property
    def indices(self) -> set[str]:
        """The subscripts of those names; ij may be two."""
        parts = {part for name in self.names for part in name.split("_")[1:]}
        return parts | {letter for part in parts if len(part) == 2 for letter in part}

    def varies_with(self, index: str) -> bool:
        """In plain sight, and not through an undefined b_n."""
        return index in self.names - self.indices


@dataclass
class Notation:
    """What is known of the names around a formula.

    `functions` take arguments, and the `unknown` among them have no definition. `defined` names
    stand for formulas, and `variables` are known to be numbers. The constants in `renamed` have
    been given another meaning too, and `dependent` names are functions written without arguments.
    `prose` is a paper's text, in lower case, which speaks of those in `named` by themselves; a
    formula typed alone has none. Reading adds to `helpers` the definitions that it needs, such as
    that of f_prime.
    """

    functions: set[str] = field(default_factory=set)
    defined: set[str] = field(default_factory=set)
    variables: set[str] = field(default_factory=set)
    prose: str | None = None
    unknown: set[str] = field(default_factory=set)
    renamed: set[str] = field(default_factory=set)
    dependent: set[str] = field(default_factory=set)
    unread: dict[str, set[str]] = field(default_factory=dict)  # Names in unread definitions.
    named: set[str] = field(default_factory=set)
    random: set[str] = field(default_factory=set)  # Those that are given a distribution.
    helpers: dict[str, str] = field(default_factory=dict)
    outline: Callable[[str], Outline] = lambda name: Outline()

    def with_sources(self, names: Iterable[str]) -> set[str]:
        """And those that the defined ones are written in."""
        return {own for name in names for own in (name, *self.outline(name).names)}


def stem(atom: Atom) -> str:
    """The name without its scripts, or nothing if the atom is none."""
    if atom.kind in ("letter", "word"):
        return "" if atom.text in _RESERVED else atom.text
    if atom.kind == "command" and atom.text in ACCENTS and len(inside := atom.parts[0]) == 1:
        name = "" if has_power(inside[0]) else name_of(replace(inside[0], sub=None))
        return name and f"{name}_{atom.text[1:].removeprefix('math')}"
    return ""


def subscript(atom: Atom) -> Row | None:
    r"""That of \hat{x}_i or \hat{x_i}."""
    is_accented = atom.kind == "command" and atom.sub is None and len(atom.parts[0]) == 1
    return subscript(atom.parts[0][0]) if is_accented else atom.sub


def has_power(atom: Atom) -> bool:
    return atom.sup is not None and not _label(atom.sup)


def has_label(atom: Atom) -> bool:
    return bool(_label(atom.sup or ()))


def _label(row: Row) -> str:
    """A superscript that is part of the name: a star, a dagger, a sign or an upright word."""
    if len(row) != 1 or row[0].has_scripts:
        return ""
    is_upright = row[0].token.text in (*TEXT, *UPRIGHT, r"\max", r"\min")
    is_word = row[0].kind == "word" and len(row[0].text) > 1 and is_upright
    return row[0].text if is_word else _LABELS.get(row[0].text, "")


def name_of(atom: Atom) -> str:
    """Nothing if the atom is no name, or its subscript cannot be spelt."""
    parts = [stem(atom)]
    if parts[0] and (below := subscript(atom)) is not None:
        parts += map(_spelt, items(below))
    if label := _label(atom.sup or ()):
        parts.append(label)
    return "_".join([*parts, *["prime"] * atom.primes]) if all(parts) else ""


def is_shifted(atom: Atom) -> bool:
    """Such as a_{n+1}."""
    return any(part.is_(*_SHIFTS) for part in subscript(atom) or ())


def lone_name(row: Row) -> str:
    return name_of(row[0]) if len(row) == 1 and not has_power(row[0]) else ""


def is_squared_scale(row: Row) -> bool:
    return len(row) == 1 and row[0].text in SCALES and texts(row[0].sup) == ["2"]


def head_of(row: Row) -> str:
    """The left side of a definition, such as "a" or "f(x, y)"; or nothing."""
    if len(row) != 2 or not is_round(row[1]) or row[1].has_scripts or row[0].primes:
        return lone_name(row)
    name, arguments = lone_name(row[:1]), [*map(lone_name, items(row[1].parts[0]))]
    is_head = name and all(arguments) and len({*arguments}) == len(arguments)
    return f"{name}({', '.join(arguments)})" if is_head else ""


def head_name(row: Row) -> str:
    """The f of "f(x, y)", or a lone name; or nothing."""
    return head_of(row).partition("(")[0]


def holds_its_own(bracket: Atom | None, own: Outline) -> bool:
    """Whether it has a function's arguments as its definition names them."""
    inside = bracket.parts[0] if bracket and is_round(bracket) else ()
    return (*map(lone_name, items(inside)),) == own.arguments


def _spelt(row: Row) -> str:
    def piece(atom: Atom) -> str:
        if atom.kind == "number" and not atom.has_scripts:
            return atom.text.replace(".", "point")
        if atom.kind == "letter" and texts(atom.sup) == ["2"]:
            return (name := name_of(atom)) and f"{name}_squared"
        if is_round(atom) and row[1:] and not atom.has_scripts:
            return (inside := _spelt(atom.parts[0])) and f"all_{inside}_end"
        if atom.text in BOLD and atom.kind == "command" and not atom.has_scripts:
            return (name := lone_name(atom.parts[0])) and f"{name}_bold"
        return _SPELLINGS.get(atom.text, "") if atom.kind == "symbol" else lone_name([atom])

    pieces = [*map(piece, _in_order(row))]
    is_short = all(len(text) == 1 or text.isdigit() for text in pieces)
    return ("" if is_short else "_").join(pieces) if all(pieces) else ""


def _in_order(row: Row) -> Row:
    """So that 1 + n and n + 1 are spelt alike."""
    terms, signs = split(row, lambda atom: atom.is_(*_SHIFTS))
    if not (signs and all(terms)):
        return row
    signed = zip([replace(signs[0], text="+"), *signs], terms, strict=True)
    in_order = sorted(signed, key=lambda own: (own[0].text, own[1][-1].kind, texts(own[1])))
    return [atom for sign, term in in_order for atom in (sign, *term)][1:]


def indices(atom: Atom) -> set[str]:
    rows = rows_in(subscript(atom) or ())
    return {f"_{inner.text}" for row in rows for inner in row if inner.kind == "letter"}


def is_round(atom: Atom | None) -> bool:
    return atom is not None and atom.kind == "fence" and atom.text == "()"


def with_next(row: Row) -> Iterator[tuple[Atom, Atom | None]]:
    """Each atom at any depth, with the one after it. An accent and its letter are one."""
    for atom, after in zip(row, [*row[1:], None], strict=False):
        yield atom, after
        for inner in [atom.sup or ()] if stem(atom) or atom.text in BLACKBOARD else atom.rows:
            yield from with_next(inner)


def is_differential(atom: Atom, after: Atom | None) -> bool:
    """Whether it looks like the d of dx."""
    is_d = atom.kind in ("letter", "word") and atom.text == "d" and not atom.has_scripts
    return is_d and after is not None and after.kind != "word" and bool(stem(after))


def names_in(row: Row) -> set[str]:
    """At any depth."""
    return {name_of(atom) for inner in rows_in(row) for atom in inner}


def bare_names(row: Row) -> set[str]:
    """Those that stand somewhere with no bracket after them, and so are numbers."""
    pairs = (pair for pair in with_next(row) if not is_differential(*pair))
    return {name_of(a) for a, after in pairs if not (after and after.is_bracket)} - {""}


def applied_names(row: Row) -> set[str]:
    """Those before a bracket that no product would have, as in f(x), f(0) or f(x, y)."""

    def is_needless(inside: Row) -> bool:
        is_lone = len(inside) == 1 and inside[0].kind != "command"
        return is_lone or bool(lone_name(inside)) or len(items(inside)) > 1

    pairs = with_next(row)
    found = (a for a, after in pairs if after and is_round(after) and is_needless(after.parts[0]))
    found = (atom for atom in found if atom.kind != "word")
    return {name_of(replace(atom, primes=0)) for atom in found} - {""}


def possible_words(row: Row, known: set[str], functions: set[str]) -> dict[int, str]:
    """Runs of letters such as MSE, with one that appears nowhere else; by the first atom's id."""
    runs: list[list[Atom]] = []
    for inner in rows_in(row):
        for is_latin, group in groupby(inner, lambda a: a.kind == "letter" and len(a.text) == 1):
            for index, atom in enumerate(group if is_latin else ()):
                last = runs[-1][-1] if index else None
                is_next = last and atom.token.position - last.token.position in (0, 1)
                if (
                    is_next
                    and not is_differential(atom, atom)
                    and not (atom.text == "e" and atom.sup)
                ):
                    runs[-1].append(atom)
                else:
                    runs.append([atom])
    places = defaultdict(set)
    for run in runs:
        for atom in run:
            places[atom.text].add("".join(texts(run)))

    def is_word(run: list[Atom], text: str) -> bool:
        letters = {*texts(run)} - known - (functions & {run[-1].text})
        has_own = any(len(places[letter]) == 1 for letter in letters)
        is_long = len(run) >= _SHORTEST_WORD - text.isupper()
        return len(run) > 1 and (text in known or "II" in text or (is_long and has_own))

    return {id(run[0]): text for run in runs if is_word(run, text := "".join(texts(run)))}
