"""When a name that has just been passed may be something other than a number."""

from collections.abc import Iterator
from dataclasses import replace

from .atoms import Atom, texts
from .cursor import Cursor
from .names import bare_names, is_differential, lone_name, name_of, stem

Readings = Iterator[tuple[str, str]]


def other_readings(cursor: Cursor, atom: Atom) -> Readings:
    """Each doubt, as two readings in words."""
    yield from _with_what_follows(cursor, atom)
    yield from _by_the_papers_use(cursor, atom)
    yield from _by_its_scripts(cursor, atom)


def _with_what_follows(cursor: Cursor, atom: Atom) -> Readings:
    name, survey, after = name_of(atom), cursor.survey, cursor.next
    is_known = name in survey.notation.variables | survey.notation.defined
    if atom.kind == "word" and len(atom.text) > 1 and cursor.factor_follows and not is_known:
        yield f"a factor {name}", "a function that is not known"
    if name in ("Phi", "Phi_bar", "Gamma") and cursor.factor_follows and not is_known:
        yield f"a factor {name}", "the function"
    if word := survey.words.get(id(atom)):
        yield f"one name {word}", f"the product {'*'.join(word)}"
    if after is None or after.kind == "word":
        return
    if is_differential(atom, after) and (atom.kind == "word" or not survey.is_number("d")):
        yield f"the differential of {stem(after)}", f"the product d*{stem(after)}"
    if name == "Delta" and name_of(after) and not is_known:
        yield f"an increment of {name_of(after)}", f"the product Delta*{name_of(after)}"


def _by_the_papers_use(cursor: Cursor, atom: Atom) -> Readings:
    name, survey, notation = name_of(atom), cursor.survey, cursor.survey.notation
    if name == "pi" and name in survey.varied:
        yield "the constant pi", "a probability of that name"
    if name == "e" and name not in notation.defined:
        is_exponential = bool(bare_names(atom.sup or ()))
        if name in notation.variables or (name in survey.varied and not is_exponential):
            yield "Euler's number", "the variable e"
    elif notation.outline(name).arguments and name not in notation.variables | survey.integrated:
        yield f"a number {name}", "the function, at some point"


def _by_its_scripts(cursor: Cursor, atom: Atom) -> Readings:
    name, notation = name_of(atom), cursor.survey.notation
    if atom.primes and name_of(replace(atom, primes=0)) in notation.defined | notation.functions:
        yield f"a new name {name}", "a derivative"
    if (
        any(texts(row) in (["+"], ["-"]) for row in (atom.sub, atom.sup))
        and name not in notation.defined
    ):
        yield f"a name {name}", f"a part of {stem(atom)}"
    own = lone_name(atom.sub or ()) if atom.text == "Delta" and name not in notation.defined else ""
    if own and own.partition("_")[0] in {other.partition("_")[0] for other in notation.defined}:
        yield f"a name {name}", f"a change in {own}"
    if texts(atom.sup) == ["0"] and name != "e":
        yield "the power 0", "a label"
