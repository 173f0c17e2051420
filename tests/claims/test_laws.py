"""The laws that z3 is given for powers, exponentials and logarithms."""

import itertools

import pytest
import sympy as sy

from shrinkproof.numerics.enclosures.solver import solve
from shrinkproof.theory.claims.claim import Claim
from shrinkproof.theory.claims.problem import read_problem
from shrinkproof.theory.formulas.conditions import Relation
from shrinkproof.theory.formulas.functions import substitute


def conditions(*texts):
    return [read_problem(Claim(states=text)).goals[0].condition for text in texts]


@pytest.mark.parametrize(
    ("statement", "enough", "too_little"),
    [
        ("x^90*y^70 <= y^70", "-1 <= x <= 1", "-1.001 <= x <= 1"),
        ("x^401 < y^401", "x < y", "x <= y"),
        ("x^400 < y^400", "0 <= x < y", "-0.001 <= x < y"),
        ("x^333 <= x^2", "x <= 1", "x <= 1.001"),
        ("x^301 >= x^300", "x >= 1", "x >= 0.999"),
        ("x^a > y^a", "0 < x < y and a < 0", "0 < x < y and a <= 0"),
        ("x^a > x^b", "0 < x < 1 and a < b", "0 < x <= 1 and a < b"),
        ("x^(2*a) + 1 >= 2*x^a + c", "x > 0 and c <= 0", "x > 0 and c <= 0.001"),
        ("x^a*x^(-a/2) <= x^a", "x >= 1 and a > 0", "x >= 0.999 and a > 0"),
        ("x^a <= 1 + a*(x - 1)", "x > 0 and 0 <= a <= 1", "x > 0 and 0 <= a <= 1.001"),
        ("x^a*y^a < c^(2*a)", "a > 0 and 0 < x < y < c", "a > 0 and 0 < x <= y <= c"),
        ("x^a < exp(b)", "x > 0 and a*log(x) < b", "x > 0 and a*log(x) <= b"),
        ("exp(a - b) + exp(b) >= c*exp(a/2)", "c <= 2", "c <= 2.001"),
        ("exp(2*a + b) < y^2*exp(b)", "exp(a) < y", "exp(a) <= y"),
        ("log(x^3/y) > 2*log(x)", "x > y > 0", "x >= y > 0"),
        ("log(x^a) >= log(x)", "x > 1 and a >= 1", "x > 1 and a >= 0.999"),
        ("log(x) + log(y) <= 2*log(c)", "0 < x <= y <= 2*c - x", "0 < x <= y <= 2.001*c - x"),
        ("besselk(a, x) > besselk(b, y)", "0 < x < y and a == b", "0 < x < y and a <= b"),
        ("hyperu(a, b, x) > hyperu(a, b, y)", "0 < x < y and a > 0", "0 < x < y and a >= 0"),
    ],
)  # fmt: skip
def test_a_law_proves_a_statement_and_not_its_near_miss(statement, enough, too_little):
    goal, strong, weak = conditions(statement, enough, too_little)
    assert solve([goal.negated(), strong], frozenset()) == "none"
    assert solve([goal.negated(), weak], frozenset()) != "none"


@pytest.mark.parametrize(
    "texts",
    [
        ("x^41", "y^41", "x^(-30)", "x^40", "x^2"),
        ("x^y", "x^(y + 1)", "x^(-2*y)", "2^y", "log(x)"),
        ("log(x*y)", "log(x^2)", "log(x^2/y^2) - 2*log(y^2)", "exp(x - y)", "exp(x/2 + y)"),
    ],
)
def test_the_laws_allow_the_true_values_at_any_signs(texts):
    terms = [c.left for c in conditions(*(f"{text} == 0" for text in texts))]
    names = sorted(sy.Tuple(*terms).free_symbols, key=str)
    for values in itertools.product(map(sy.Rational, (-2, 0, "1/2", 1)), repeat=2):
        point = dict(zip(names, values, strict=True))
        facts = [Relation("==", *pair) for pair in point.items()]
        for f in terms:
            value = substitute(f, point)
            if value.is_real:
                near = sy.Rational(str(value.evalf(40)))
                facts += [
                    Relation(">", f, near - sy.S(10) ** -9),
                    Relation("<", f, near + sy.S(10) ** -9),
                ]
            else:
                facts.append(Relation("!=", f, sy.Dummy(real=True)))
        assert solve(facts, frozenset()) != "none", point
