"""Where a formula may be 0, in closed form. These are proposals: some may be wrong, or missing."""

from contextlib import suppress

import sympy as sy

from ....theory.formulas.conditions import AllOf
from ....theory.formulas.domains import domain
from ....theory.formulas.functions import exp, power
from ....theory.formulas.products import coefficients, product_of
from .reasoner import OBSTACLES, Premises


def solutions(f: sy.Expr, x: sy.Symbol, at: Premises) -> list[sy.Expr]:
    """Each has a real value wherever `at` allows."""
    found: list[sy.Expr] = []
    with suppress(*OBSTACLES):
        found = [root for base in product_of(f, x, at).powers for root in _roots(base, x)]
    real = (root for root in dict.fromkeys(found) if not root.has(sy.I, sy.zoo, sy.nan, sy.oo))
    return [root for root in real if at.holds(AllOf(*domain(root)))]


def _roots(f: sy.Expr, x: sy.Symbol) -> list[sy.Expr]:
    terms = coefficients(f, x)
    if terms.keys() <= {1, x} and x in terms:
        return [-terms.get(sy.S.One, sy.S.Zero) / terms[x]]
    if terms.keys() == {1, x, x**2}:
        a, b, c = terms[x**2], terms[x], terms[sy.S.One]
        root = power(sy.factor(b * b - 4 * a * c), sy.S.Half)
        return [(side * root - b) / (2 * a) for side in (1, -1)]
    if len(terms) == 2:
        (g, c), (h, d) = sorted(terms.items(), key=lambda term: term[0] == 1)
        return _inverted(sy.powsimp(g / h), -d / c, x)
    return _inverted(f, sy.S.Zero, x) if [*terms] == [f] else []


def _inverted(g: sy.Expr, value: sy.Expr, x: sy.Symbol) -> list[sy.Expr]:
    """Where g has this value."""
    inner: list[sy.Expr] = []
    if g == x:
        return [value]
    if isinstance(g, sy.exp):
        inner = [g.args[0] - sy.log(value)]
    elif g.is_Pow and not g.base.has(x):
        inner = [g.exp - sy.log(value) / sy.log(g.base)]
    elif g.is_Pow and not g.exp.has(x):
        inner = [
            g.base - side * power(value, 1 / g.exp) for side in (1, -1)[: 2 if g.exp.is_even else 1]
        ]
    elif isinstance(g, sy.log):
        inner = [g.args[0] - exp(value)]
    elif isinstance(g, sy.Abs):
        inner = [g.args[0] - value, g.args[0] + value]
    elif isinstance(g, sy.sin | sy.cos) and value == 0:
        inner = [g.args[0] - n * sy.pi / 2 for n in range(-4, 5) if g.func(n * sy.pi / 2) == 0]
    return [root for f in inner if not f.has(sy.I, sy.zoo) for root in _roots(f, x)]
