"""Linear relations between integrals, and between sums, that follow from their integrands."""

from collections.abc import Iterator
from itertools import combinations, islice

import sympy as sy

from .....theory.formulas.conditions import AllOf, Condition, Relation
from .....theory.formulas.domains import domain
from .....theory.formulas.functions import power, substitute
from .....theory.formulas.kernels import monomials
from .....theory.formulas.products import coefficients, over_common_factor, spread
from .....theory.formulas.terms import Binder, Integral, Sum, Term, terms_in
from ..reasoner import Premises
from .kernels import changes
from .pieces import ZERO, Piece, fresh
from .sums import indices

LINEARITY, SUBSTITUTION = "linearity", "a substitution"
_MOST_CHANGES = 12


def masked(f: sy.Basic, at: Premises) -> tuple[sy.Basic, dict[sy.Expr, sy.Expr]]:
    """With a name for each term, and what each name stands for."""
    terms: dict[sy.Expr, sy.Expr] = {}
    for term in terms_in(f):
        terms[fresh("I", at, f, *terms)] = term
    return substitute(f, {term: name for name, term in terms.items()}), terms


def by_range(
    terms: tuple[Term, ...], at: Premises, *beside: sy.Basic
) -> Iterator[tuple[Piece, Premises, dict[Term, sy.Expr]]]:
    """For each range: a piece on it, what holds inside it, and the integrands in its variable.

    That variable is new to the formulas `beside` the terms too.
    """
    groups: dict[tuple[object, ...], list[Binder]] = {}
    for term in (term for term in terms if isinstance(term, Integral | Sum)):
        groups.setdefault((term.func, *term.args[3:]), []).append(term)
    for group in groups.values():
        x = fresh(group[0].args[1].name, at, *terms, *beside)
        piece = Piece(ZERO, x, *group[0].args[3:])
        inside = indices(piece, at) if isinstance(group[0], Sum) else piece.inside(at)
        yield piece, inside, {term: substitute(term.args[0], {term.args[1]: x}) for term in group}


def related(goal: Condition, at: Premises) -> sy.Basic:
    """The goal in fewer terms, if linearity gives that."""
    cut = aligned(goal, at)
    other = substitute(cut, dependent(terms_in(cut), at))
    left = terms_in(sy.Tuple(*(relation.gap for relation in other.relations())))
    return other if other != cut or len(left) < len(terms_in(goal)) else goal


def dependent(terms: tuple[Term, ...], at: Premises) -> dict[sy.Expr, sy.Expr]:
    """Each term whose integrand is a combination of earlier ones', as that combination."""
    values = {}
    for piece, inside, integrands in by_range(terms, at):
        if len(integrands) < 2:
            continue
        _, rests = over_common_factor([*integrands.values()], piece.x, inside)
        columns = [coefficients(_split_exponentials(rest, piece.x), piece.x) for rest in rests]
        rows = [
            [c.get(g, ZERO) for c in columns] for g in dict.fromkeys(g for c in columns for g in c)
        ]
        for vector in sy.Matrix(rows).nullspace(simplify=sy.cancel):
            *others, (last, one) = [
                (t, c) for t, c in zip(integrands, vector, strict=True) if c != 0
            ]
            combination = sy.Add(*(c * rest for c, rest in zip(vector, rests, strict=True)))
            if (
                at.holds(*domain(sy.Tuple(*vector)))
                and one == 1
                and inside.holds(Relation("==", combination))
            ):
                values[last] = -sy.Add(*(c * term for term, c in others))
                at.by(LINEARITY, "{} = {}, as the same holds of the integrands", last, values[last])
    return values


def _split_exponentials(f: sy.Expr, x: sy.Symbol) -> sy.Expr:
    """exp(c + g(x)) is a multiple of exp(g(x))."""

    def split(exponent: sy.Expr) -> sy.Expr:
        return sy.Mul(*map(sy.exp, spread(exponent, x).as_independent(x, as_Add=True)))

    return f.replace(sy.exp, split)


def aligned(f: sy.Basic, at: Premises) -> sy.Basic:
    """Each integral is cut at the others' ends, so that they share their ranges."""
    integrals = [term for term in terms_in(f) if isinstance(term, Integral)]
    places = dict.fromkeys(
        end for term in integrals for end in term.args[3:] if not end.is_infinite
    )

    def cut(piece: Piece) -> sy.Expr:
        for place in places:
            if all(at.known_sign(side * (place - end)) == 1 for end, side in piece.ends):
                return sy.Add(*map(cut, piece.cut_at(place)))
        return piece.integral

    return substitute(f, {term: cut(Piece.of(term, at)) for term in integrals})


def linear_parts(f: sy.Expr, at: Premises) -> tuple[dict[Term, sy.Expr], sy.Expr, sy.Expr] | None:
    """f as a combination of terms, plus a rest, over a denominator. Only that may hold terms."""
    hidden, terms = masked(f, at)
    top, bottom = (
        sy.together(hidden).as_numer_denom()
        if any(p.has(*terms) for p in hidden.atoms(sy.Pow))
        else (hidden, sy.S.One)
    )
    rest = top
    factors: dict[Term, sy.Expr] = {}
    for name, term in terms.items():
        parts = coefficients(rest, name)
        if not parts.keys() <= {1, name} or parts.get(name, ZERO).has(*terms):
            return None
        rest = parts.get(sy.S.One, ZERO)
        factors |= {term: parts[name]} if name in parts else {}
    return factors, rest, substitute(bottom, terms)


def merged(f: sy.Expr, at: Premises) -> sy.Expr:
    """With one integral for all those in the numerator that share a range, so that they cancel."""
    if (parts := linear_parts(f, at)) is None:
        return f
    factors, total, bottom = parts
    for piece, _, integrands in by_range(tuple(factors), at, f):
        g = sy.Add(*(factors.pop(term) * integrand for term, integrand in integrands.items()))
        total += at.resolved(
            next(iter(integrands)).func.over(g, piece.x, AllOf(), piece.lo, piece.hi)
        )
    return (total + sy.Add(*(c * term for term, c in factors.items()))) / bottom


def identified(f: sy.Basic, at: Premises) -> sy.Basic:
    """Without the integrals that a change of variable turns into a multiple of another."""
    values: dict[sy.Expr, sy.Expr] = {}
    integrals = [term for term in terms_in(f) if isinstance(term, Integral)]
    shapes = {term: _shapes(Piece.of(term, at), at) for term in integrals[:4]}
    for one, other in combinations(shapes, 2):
        common = [shape for shape in shapes[one] if shape in shapes[other]]
        if (
            common
            and one not in values
            and other not in values
            and at.known_sign(shapes[one][common[0]])
        ):
            values[other] = one * shapes[other][common[0]] / shapes[one][common[0]]
            at.by(SUBSTITUTION, "{} = {}, by a change of variable", other, values[other])
    return substitute(f, values)


def _shapes(piece: Piece, at: Premises) -> dict[sy.Expr, sy.Expr]:
    """Integrals over standard ranges, each with the constant that makes it equal to this one."""
    found, u = {}, sy.Dummy("u", dummy_index=0, positive=True)
    for changed in islice(
        (p for start in changes(piece, at) for p in _rescaled(start, at)), _MOST_CHANGES
    ):
        if (product := at.attempt(lambda p=changed: p.product(at))) is not None:
            shape = substitute(sy.Mul(*product.factors), {changed.x: u})
            found[sy.Tuple(shape, changed.hi)] = product.constant
    return found


def _rescaled(piece: Piece, at: Premises) -> Iterator[Piece]:
    """So that the exponent, or a sum, has the variable itself as a term."""
    yield piece
    product = piece.product(at)
    for f in (product.exponent, *product.powers):
        for degree, c in (monomials(f, piece.x) or {}).items():
            sign, way = at.known_sign(c), at.known_sign(degree)
            size = sign * c if sign and piece.hi == sy.oo else sy.S.One
            if way and (size, degree) != (1, 1) and (way > 0 or piece.hi == sy.oo):
                yield piece.scaled(power(size, -1 / degree), at).to_the_power(1 / degree, way, at)
