"""An equation with indefinite integrals says that its sides have the same derivative."""

from dataclasses import replace
from itertools import pairwise

from .atoms import Atom, Row, rows_in, split, texts
from .clauses import Statement
from .conditions import sides_of
from .names import Notation, is_differential, lone_name, name_of, names_in, with_next
from .tokens import ambiguous

_CONSTANTS = ("C", "c", "K", "const", "constant")


def differentiated(statement: Statement, notation: Notation) -> Row:
    """Any other chain is unchanged. So is one with no x outside its integrals in x.

    There the integral is more likely one over the whole range. Each link must have an integral.
    """
    chain = statement.chains[0]
    sides, signs = sides_of(chain)
    terms = [_terms(side) for side in sides]
    names = {_variable(term) for side in terms for _, term in side} - {""}
    if len(names) != 1 or {*texts(signs)} != {"="}:
        return chain
    x = next(term[-1] for side in terms for _, term in side if _variable(term))
    others = [term for side in terms for _, term in side if not _variable(term)]
    outside = {name_of(atom) for term in others for atom, _ in with_next(term)}
    is_free = name_of(x) in outside and not any(map(_binds, others))
    integrals = [any(_variable(term) for _, term in side) for side in terms]
    inside = (names_in(term) for side in terms for _, term in side if _variable(term))
    is_named = (outside & notation.unknown).difference(*inside)  # As in F(x) = ...
    if is_named or not (is_free and all(map(any, pairwise(integrals)))):
        return chain
    for atom, after in with_next(chain):
        if atom.primes and atom.kind == "letter" and not (after and after.is_bracket):
            raise ambiguous(atom.token, f"a constant {name_of(atom)}", "a derivative")
    spoken = names.union(notation.defined, notation.variables, *map(names_in, statement.conditions))
    found: list[Atom] = []
    for relation, side in zip([None, *signs], terms, strict=True):
        found += filter(None, [relation])
        for sign, term in side:
            is_constant = len(term) == 1 and term[0].text.strip(".") in _CONSTANTS
            if not (sign and is_constant) or term[0].sup or name_of(term[0]) in spoken:
                found += [*sign, *_slope(term, x, notation)]
    return found


def _is_indefinite(atom: Atom) -> bool:
    return atom.is_(r"\int") and not atom.has_scripts


def _binds(term: Row) -> bool:
    """Whether it may bind a name, or put a value for it."""
    atoms = (atom for row in rows_in(term) for atom in row)
    return any(atom.is_(r"\int") or (atom.sub and atom.kind != "letter") for atom in atoms)


def _terms(side: Row) -> list[tuple[list[Atom], list[Atom]]]:
    """Each with its sign, if it has one. An integrand's own signs part nothing."""
    terms: list[tuple[list[Atom], list[Atom]]] = [([], [])]
    unended = 0
    for atom, after in zip(side, [*side[1:], None], strict=False):
        unended = max(unended + atom.is_(r"\int") - is_differential(atom, after), 0)
        if atom.is_("+", "-") and not unended:
            terms.append(([atom], []))
        else:
            terms[-1][1].append(atom)
    return [(sign, term) for sign, term in terms if sign or term]


def _variable(term: Row) -> str:
    """If the term ends with its one indefinite integral."""
    is_single = [_is_indefinite(atom) for atom in term if atom.is_(r"\int")] == [True]
    return lone_name(term[-1:]) if is_single and term[2:] and is_differential(*term[-2:]) else ""


def _slope(term: Row, x: Atom, notation: Notation) -> Row:
    bracket = Atom("fence", "()", x.token)
    if not _variable(term):
        d = Atom("word", "d", x.token)
        return [Atom("command", r"\frac", x.token, ([d], [d, x])), replace(bracket, parts=(term,))]
    (factor, integrand), (sign,) = split(term[:-2], _is_indefinite)
    is_plain = all(atom.kind != "word" and not atom.is_("/") for atom in factor)
    if name_of(x) in notation.with_sources(names_in(factor)) or not is_plain:
        raise sign.fault("only a constant factor is read before an indefinite integral,")
    one = [Atom("number", "1", x.token)]
    times = [Atom("symbol", r"\cdot", x.token)] if factor and not factor[-1].is_infix else []
    return [*factor, *times, replace(bracket, parts=(integrand or one,))]
