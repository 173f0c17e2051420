"""min, max and abs, nested three or more deep, and ties among their arguments."""

from fractions import Fraction
from itertools import pairwise, product
from random import Random

from .polyline import absolute, affine, extreme, knots, nested, plus, tied, vertices
from .statement import Point, Statement, at_least, at_most, evaluated, linear, ratio, typed


def _bound(rng: Random, true: bool, text: str, values: list[tuple[Fraction, Point]]) -> Statement:
    """A bound at or near the least or the greatest of the values."""
    pick, near, sign = rng.choice(((max, at_most, "<="), (min, at_least, ">=")))
    value, point = pick(values, key=lambda pair: pair[0])
    if rng.random() < 0.6:
        return Statement(near(rng, true, text, value, 4), witness=point)
    error = 0 if true else ratio(rng, 0, 2)
    bound = value - error if pick is max else value + error
    return Statement(f"{text} {sign} {bound}", witness=point)


def bound_in_one_name(rng: Random, true: bool) -> Statement:
    f, low, high = nested(rng, rng.randint(3, 5)), rng.randint(-12, 0), rng.randint(1, 12)
    bound = _bound(rng, true, f.text, [(f.at(x, 0), {"x": x}) for x in knots(f, low, high)])
    return Statement(bound.text, [f"{low} <= x <= {high}"], witness=bound.witness)


def bound_in_two_names(rng: Random, true: bool) -> Statement:
    f, size = nested(rng, 3, "xy"), rng.randint(1, 8)
    values = [(f.at(x, y), {"x": x, "y": y}) for x, y in vertices(f, size)]
    bound = _bound(rng, true, f.text, values)
    given = [f"{-size} <= {name} <= {size}" for name in "xy"]
    return Statement(bound.text, given, witness=bound.witness)


def lattice_law(rng: Random, true: bool) -> Statement:
    """A law of min and max on the whole plane, or the same with the two swapped in one place."""
    while True:
        names = rng.choice(("x", "xy"))
        f, g, h = (nested(rng, depth, names) for depth in (2, rng.randint(0, 1), 0))
        one, dual = rng.sample((min, max), 2)
        last = dual if true else one
        spread = plus(plus(f, g), absolute(plus(f, g, -1)), 1 if last is max else -1)
        left, right = rng.choice((
            (plus(extreme(one, f, g), extreme(last, f, g)), plus(f, g)),
            (extreme(one, h, extreme(last, g, extreme(one, g, f))), extreme(one, h, g)),
            (
                extreme(one, h, extreme(dual, f, g)),
                extreme(last, extreme(one, h, f), extreme(one, h, g)),
            ),
            (plus(extreme(dual, f, g), extreme(dual, g, f)), spread),
        ))  # fmt: skip
        text = f"{left.text} == {right.text}"
        if true:
            return Statement(text)
        for x, y in product(range(-9, 10), repeat=2):
            if left.at(x, y) != right.at(x, y):
                return Statement(text, witness={"x": x, "y": y})


def monotone(rng: Random, true: bool) -> Statement:
    """Tilt a polyline by just enough to make it monotone, or by too little."""
    f, low, high = nested(rng, rng.randint(3, 4)), rng.randint(-12, 0), rng.randint(1, 12)
    pieces = pairwise(knots(f, low, high))
    slopes = [((f.at(v, 0) - f.at(u, 0)) / (v - u), u, v) for u, v in pieces]
    pick, word, sign = rng.choice(((min, "increasing", 1), (max, "decreasing", -1)))
    slope, u, v = pick(slopes)
    spare = rng.choice((0, ratio(rng, 0, 1))) if true else -ratio(rng, 0, 1)
    text = linear((1, f.text), (sign * spare - slope, "x"))
    return Statement(f"{word}({text}, x)", [f"{low} <= x <= {high}"], witness={"x": u, "x'": v})


def slope_of_a_tie(rng: Random, true: bool) -> Statement:
    """Three tied arguments have the slope of one, and atan has the slope 1 at its centre."""
    slope, centre = rng.randint(1, 5), rng.randint(1, 9) * 10 ** rng.randint(0, 3)
    f = tied(rng, affine(slope, 0, rng.randint(0, 4)))
    size = slope * (ratio(rng, 0, 1) * 9 / 10 if true else ratio(rng, Fraction(11, 10), 2))
    return Statement(
        f"increasing({f.text} - {size}*atan(x - {centre}), x)",
        ["x > 0"],
        witness={"x": centre, "x'": centre + Fraction(1, 100)},
    )


def area(rng: Random, true: bool) -> Statement:
    f, low, high = nested(rng, 3), rng.randint(-6, 0), rng.randint(1, 6)
    pieces = pairwise(knots(f, low, high))
    value = sum((v - u) * (f.at(u, 0) + f.at(v, 0)) / 2 for u, v in pieces)
    return Statement(evaluated(rng, true, f"integral({f.text}, x, {typed(low)}, {high})", value))


RECIPES = {
    bound_in_one_name: 2400,
    bound_in_two_names: 600,
    lattice_law: 400,
    monotone: 500,
    slope_of_a_tie: 50,
    area: 100,
}
