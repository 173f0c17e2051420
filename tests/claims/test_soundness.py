"""The provers alone, with no sampling before them to hide a wrong proof."""

import pytest
import sympy as sy
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st

from shrinkproof.numerics.arithmetic.intervals import WHOLE, Interval, interval_of
from shrinkproof.numerics.claims.prove.boxes import cover
from shrinkproof.numerics.claims.prove.proof import Prover
from shrinkproof.numerics.claims.task import tasks
from shrinkproof.numerics.enclosures.region import Region
from shrinkproof.numerics.enclosures.zeros import simplest_between
from shrinkproof.theory.claims.claim import Claim
from shrinkproof.theory.claims.problem import read_problem
from shrinkproof.theory.precision import working_precision

X = sy.Symbol("x", real=True)
fractions = st.fractions(-4, 4, max_denominator=8).map(sy.Rational)


def term(text):
    return read_problem(Claim(states=f"{text} == 0")).goals[0].condition.left


@pytest.mark.parametrize(
    ("statement", "hypothesis"),
    [
        ("x/x == 1", "x >= 0"),
        ("sqrt(x)^2 == x", "x < 1"),
        ("log(x^2) == 2*log(x)", "x != 0"),
        ("log(1 + x) < x", "x > -1"),
        ("sin(x) <= x - x^3/6.000001", "x >= 0"),
        ("exp(x) > x^10", "x >= 35"),
        ("tan(x) > x", "0 < x < 1.6"),
        ("exp(x) > 1e-900", "x < 0"),
        ("asin(min(x, 1)) > pi/2", "x >= 1"),
        ("increasing(-1/x, x)", "x != 0"),
        ("increasing(tan(x), x)", "cos(x) != 0"),
        ("increasing(x - floor(x), x)", "0 <= x <= 1"),
        ("atan(x) + atan(1/x) == pi/2", "x != 0"),
        ("integral(1/t^2, t, -x, x) == -2/x", "x > 0"),
        ("integral(t^(x - 1), t, 0, 1) == 1/x", "x != 0"),
        ("integral(1/(2 + cos(t)), t, 0, 2*pi) == 0", "x > 0"),
        ("limit(x*t^2 + t, t, oo) == oo", "x <= 0"),
        ("limit(t^x, t, oo) == oo", "x >= 0"),
        ("limit((x*t + 1)/(x*t + 2), t, oo) == 1", "x >= 0"),
    ],
)
def test_a_near_miss_is_not_proved(statement, hypothesis):
    problem = read_problem(Claim(states=statement, given=(hypothesis,)))
    goal, region = problem.goals[0], Region().given(problem.hypotheses[0].condition)
    (task,) = tasks(goal.condition, goal.needs, region)
    assert not task.is_proved_by(Prover(glances=False))


def test_a_root_that_is_an_integer_in_disguise_is_tested():
    goal = read_problem(Claim(states="x != log(10^37)/log(10)")).goals[0].condition
    assert cover(goal, Region((), frozenset({X})), {X: WHOLE}) == {X: 37}


@settings(max_examples=150)
@given(
    st.sampled_from([sy.exp, sy.log, sy.sqrt, sy.sin, sy.cos, sy.tan, sy.atan, sy.cosh, sy.gamma]),
    st.sampled_from(
        [X, 1 / X, X**2 - 1, X**3 + X, (1 + sy.Abs(X)) ** X, sy.erfc(X), sy.Max(X, 1) - X]
    ),
    st.lists(fractions, min_size=3, max_size=3).map(sorted),
    st.booleans(),
)
def test_an_interval_holds_each_value_and_is_tight_at_a_point(outer, inner, places, unbounded):
    inside = places[1]
    f = outer(inner)
    true = f.subs(X, inside).evalf(50)
    if not (inner.subs(X, inside).is_finite and true.is_Float):
        return
    with working_precision(128):
        ends = [arb(place.p) / place.q for place in places]
        span = Interval.around(ends[0], arb("inf") if unbounded else ends[2])
        wide, narrow = (interval_of(f, {X: s}) for s in (span, Interval.around(ends[1])))
        value = arb(str(true))
        assert not value < wide.lo
        assert not value > wide.hi
        assert narrow.hi - narrow.lo < 1e-25 * (1 + abs(value))


@given(fractions, st.fractions("1/500", 2, max_denominator=500).map(sy.Rational))
def test_no_fraction_between_is_simpler(lo, width):
    found = simplest_between(lo, lo + width)
    assert lo < found < lo + width
    assert not any((sy.floor(lo * q) + 1) / q < lo + width for q in range(1, found.q))
