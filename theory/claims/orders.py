"""O(g), o(g) and ~: from a relation that holds them to one remainder and its allowed size."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import sympy as sy

from ..errors import InputError
from ..formulas.branches import Abs, Min
from ..formulas.conditions import AllOf, AnyOf, Condition, Dominated, Relation, conjuncts
from ..formulas.functions import exp, power, substitute
from ..formulas.syntax import Node, parse

EVENTUALLY = "->"  # The name of the call that wraps such a statement. It cannot be typed.
ORDERS = ("O", "o")
_WAYS = {"==": 0, "<": 1, "<=": 1, ">": -1, ">=": -1}
_TENDS = re.compile(
    r"\s*(?P<x>.+?)\s*(?:->|\N{RIGHTWARDS ARROW})\s*(?P<place>.+?)(?:\^?(?P<side>[-+]))?\s*",
    re.DOTALL,
)
_INFINITY = re.compile(r"(?i)^\+?(-?)inf(inity|ty)?$")


class Approach(NamedTuple):
    """`side` is "+" for from above, "-" for from below, or empty."""

    x: Node
    place: Node
    side: str


class Size(NamedTuple):
    is_little: bool
    g: sy.Expr


class Presumed(AllOf):
    """What a rewriting needs. The statement has a meaning where it fails, so it picks no side."""


class OneBranch(AllOf):
    """(enough, necessary): two rewritings of one relation, which is settled only if they agree."""


def read_approach(text: str) -> Approach:
    """
    >>> found = read_approach("tau -> 0+")
    >>> found.x.text, found.place.text, found.side
    ('tau', '0', '+')
    """
    match = _TENDS.fullmatch(text)
    if match is None or (x := parse(match["x"])).kind != "name" or x.text in ("pi", "oo"):
        raise InputError(f"expected a name and its limit, such as 'tau -> 0'; got {text!r}")
    return Approach(x, parse(_INFINITY.sub(r"\1oo", match["place"])), match["side"] or "")


def has_order(tree: Node) -> bool:
    return any(node.kind == "call" and node.text in ORDERS for node in tree.walk())


def loses_a_sign(f: sy.Expr, unknown: sy.Expr, needs: Condition) -> bool:
    """As exp(log(1 + O(1))) is positive, and the 1 + O(1) that SymPy makes of it is not."""
    signs = (need for need in conjuncts(needs) if isinstance(need, Relation) and need.op != "!=")
    gaps = (need.gap for need in signs if need.has(unknown) and not need.gap.is_positive)
    kept = [part.args[0] for part in f.atoms(sy.log, sy.Pow)]
    return any(all(sy.factor_terms(gap / base).has(unknown) for base in kept) for gap in gaps)


def dominated(
    op: str, left: sy.Expr, right: sy.Expr, sizes: Mapping[sy.Expr, Size]
) -> tuple[Dominated, list[Condition]]:
    """Each of the `sizes` stands once on the right. Also what the rewriting needs, in the end.

    An exponential, a logarithm or a power around them is undone on both sides. That takes the base
    of a power to be positive, so a relation that fails may yet hold with a negative one.
    """
    needs: list[Condition] = []
    bases: list[sy.Expr] = []
    way, unknowns = _WAYS[op], [e for e in sizes if right.has(e)]
    while (terms := _multilinear(right, unknowns)) is None:
        bases += [right.base] if _gains_from_a_negative_base(right, unknowns, way) else []
        left, right, rises, more = _undone(left, right, unknowns, way)
        way, needs = way * rises, needs + more
    main = terms.pop((), sy.S.Zero)
    parts: dict[bool, list[sy.Expr]] = {False: [], True: []}
    for factors, coefficient in terms.items():
        own = [sizes[e] for e in factors]
        parts[any(size.is_little for size in own)].append(coefficient * sy.Mul(*(s.g for s in own)))
    big, little = (
        found[0] if len(found) == 1 else sy.Add(*map(Abs, found)) for found in parts.values()
    )
    if op in ("<", ">"):  # Where the sizes are 0, they leave no room.
        room = (Relation("!=", size) for size in (big, little) if size != 0)
        needs.append(AnyOf(*room, Relation(">" if way < 0 else "<", left, main)))
    enough, needs = Dominated(left, main, big, little, way), [*map(Presumed, needs)]
    if bases == [right]:  # The base reaches the left side, or else -main.
        needs.append(OneBranch(enough, Dominated(Min(left, 2 * main), main, big, little, way)))
    elif bases:
        needs.append(OneBranch(enough, AllOf()))
    return enough, needs


def _gains_from_a_negative_base(f: sy.Expr, unknowns: list[sy.Expr], way: int) -> bool:
    """Whether f is a power that may meet a positive left side in no other way."""
    if not f.is_Pow or f.exp.has(*unknowns) or f.exp.is_integer is False or f.base.is_nonnegative:
        return False
    if not f.exp.is_odd and _multilinear(f.base, unknowns) is None:
        return True  # Unlike a sum of orders, it may reach further below its centre than above.
    return way < 0 and not f.exp.is_even and f.exp.could_extract_minus_sign()


def _multilinear(f: sy.Expr, unknowns: list[sy.Expr]) -> dict[tuple[sy.Expr, ...], sy.Expr] | None:
    if not f.has(*unknowns):
        return {(): f}
    if f in unknowns:
        return {(f,): sy.S.One}
    parts = [_multilinear(part, unknowns) for part in f.args] if f.is_Add or f.is_Mul else [None]
    total: dict[tuple[sy.Expr, ...], sy.Expr] = {} if f.is_Add else {(): sy.S.One}
    for part in parts:
        if part is None:
            return None
        pairs = (
            [*total.items(), *part.items()]
            if f.is_Add
            else [(a + b, c * d) for a, c in total.items() for b, d in part.items()]
        )
        total = {}
        for factors, coefficient in pairs:
            total[factors] = total.get(factors, sy.S.Zero) + coefficient
    return total


def _undone(
    left: sy.Expr, right: sy.Expr, unknowns: list[sy.Expr], way: int
) -> tuple[sy.Expr, sy.Expr, int, list[Condition]]:
    """Both sides without the outermost operation; 1 if that keeps their order; and its needs."""
    (inner, *others) = (part for part in right.args if part.has(*unknowns))
    rest = [part for part in right.args if part != inner]
    if right.is_Add and not others:
        return left - sy.Add(*rest), inner, 1, []
    if right.is_Mul and not others:
        factor = sy.Mul(*rest)
        sign = -1 if factor.could_extract_minus_sign() else 1
        return left / factor, inner, sign, [Relation(">" if way else "!=", sign * factor)]
    if isinstance(right, sy.log):
        centre = substitute(inner, dict.fromkeys(unknowns, sy.S.Zero))
        return exp(left), inner, 1, [Relation(">", centre)]
    if isinstance(right, sy.exp):
        return sy.log(left), inner, 1, [Relation(">", left)]
    if right.is_Pow and inner == right.exp and not others:
        log = sy.log(right.base)
        return sy.log(left), inner * log, 1, [Relation(">", left), Relation(">", right.base)]
    if right.is_Pow and not others:
        n, centre = right.exp, substitute(inner, dict.fromkeys(unknowns, sy.S.Zero))
        sign = -1 if n.could_extract_minus_sign() else 1
        needs = [
            Relation(">", left),
            Relation(">", centre),
            Relation(">" if way else "!=", sign * n),
        ]
        return power(left, 1 / n), inner, sign, needs
    raise InputError("O and o may stand in sums and products, and in one exp, log or power")
