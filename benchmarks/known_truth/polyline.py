"""Piecewise linear functions of one or two names, as text and in exact fractions."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import combinations, product
from random import Random
from typing import NamedTuple

from .statement import linear

Number = Fraction | int


class Plane(NamedTuple):
    """a x + b y + c, or the line on which that is zero."""

    a: Number
    b: Number
    c: Number


class Polyline(NamedTuple):
    """Between its `creases` it equals one of its `planes`. Either set may hold spares."""

    text: str
    at: Callable[[Number, Number], Number]
    planes: frozenset[Plane]
    creases: frozenset[Plane] = frozenset()


def affine(a: Number, b: Number, c: Number, name: str = "x") -> Polyline:
    text = linear((a, name), (b, "y"), (c, ""))
    return Polyline(text, lambda x, y: a * x + b * y + c, frozenset([Plane(a, b, c)]))


def constant(c: Number) -> Polyline:
    return affine(0, 0, c)


def _mixed(first: Plane, factor: Number, second: Plane) -> Plane:
    return Plane(*(u + factor * v for u, v in zip(first, second, strict=True)))


def plus(f: Polyline, g: Polyline, factor: Number = 1) -> Polyline:
    """f + factor g."""
    return Polyline(
        linear((1, f.text), (factor, f"({g.text})")),
        lambda x, y: f.at(x, y) + factor * g.at(x, y),
        frozenset(_mixed(u, factor, v) for u, v in product(f.planes, g.planes)),
        f.creases | g.creases,
    )


def extreme(pick: Callable[..., Number], *parts: Polyline) -> Polyline:
    """`pick` is min or max."""
    pairs = (pair for f, g in combinations(parts, 2) for pair in product(f.planes, g.planes))
    return Polyline(
        f"{pick.__name__}({', '.join(part.text for part in parts)})",
        lambda x, y: pick(part.at(x, y) for part in parts),
        frozenset().union(*(part.planes for part in parts)),
        frozenset(_mixed(u, -1, v) for u, v in pairs).union(*(part.creases for part in parts)),
    )


def absolute(f: Polyline) -> Polyline:
    mirrored = {Plane(-a, -b, -c) for a, b, c in f.planes}
    return Polyline(
        f"abs({f.text})", lambda x, y: abs(f.at(x, y)), f.planes | mirrored, f.creases | f.planes
    )


def tied(rng: Random, f: Polyline) -> Polyline:
    """A min or max of three arguments that all equal f wherever f >= 0."""
    shift = constant(rng.randint(1, 9))
    parts = [f, absolute(f), plus(absolute(plus(f, shift)), shift, -1)]
    return extreme(rng.choice((min, max)), *rng.sample(parts, 3))


def nested(rng: Random, depth: int, names: Sequence[str] = ("x",)) -> Polyline:
    """min, max and abs, `depth` deep. Bare names and numbers are common: they invite rewriting."""
    if depth == 0:
        a, b = rng.choice((1, 1, 1, -1, 2, -2, 3, -3)), 0
        if len(names) == 2:
            a, b = rng.choice(((a, 0), (0, a), (a, rng.choice((-1, 1, 2)))))
        return affine(a, b, rng.choice((0, rng.randint(-6, 6))), names[0])
    inner = nested(rng, depth - 1, names)
    shape = rng.random()
    if shape < 0.15:
        return absolute(plus(inner, constant(rng.randint(1, 5)), -1))
    if shape < 0.25 and depth == 1:
        return tied(rng, inner)
    parts = [inner]
    for _ in range(rng.choice((1, 1, 2))):
        number, leaf = constant(rng.randint(-3, 6)), nested(rng, 0, names)
        parts.append(rng.choice((number, leaf, extreme(rng.choice((min, max)), number, leaf))))
    return extreme(rng.choice((min, max)), *rng.sample(parts, len(parts)))


def knots(f: Polyline, low: Number, high: Number) -> list[Fraction]:
    """The ends, and points between which a function of one name is linear."""
    roots = {Fraction(-c, a) for a, _, c in f.creases if a}
    return sorted({Fraction(low), Fraction(high), *(x for x in roots if low < x < high)})


def vertices(f: Polyline, size: int) -> list[tuple[Fraction, Fraction]]:
    """The corners of the cells of [-size, size]^2 on which f is linear, and so its extremes."""
    edges = {Plane(1, 0, size), Plane(1, 0, -size), Plane(0, 1, size), Plane(0, 1, -size)}
    found = set()
    for u, v in combinations(f.creases | edges, 2):
        if det := u.a * v.b - u.b * v.a:  # Cramer's rule.
            x, y = u.b * v.c - u.c * v.b, u.c * v.a - u.a * v.c
            if max(abs(x), abs(y)) <= size * abs(det):
                found.add((Fraction(x, det), Fraction(y, det)))
    return sorted(found)
