"""Taylor models, and the branch and bound that uses them, with no other rule to help."""

import mpmath
import pytest
import sympy as sy
from flint import arb, ctx, fmpq

from shrinkproof.numerics.arithmetic.closed_forms import ball_at
from shrinkproof.numerics.arithmetic.intervals import Interval
from shrinkproof.numerics.claims.prove.boxes import cover
from shrinkproof.numerics.enclosures.region import Region
from shrinkproof.numerics.enclosures.series import ball_coefficients, exact_coefficients
from shrinkproof.numerics.enclosures.taylor import Between, model
from shrinkproof.theory.claims.claim import Claim
from shrinkproof.theory.claims.problem import read_problem
from shrinkproof.theory.precision import working_precision
from shrinkproof.theory.work import MILLION, at_most

X = sy.Symbol("x", real=True)
SMOOTH = [
    "exp(x)*sin(3*x)/(1 + x^2)", "x^x - sqrt(x)", "tan(x) + atan(x)", "asin(x)*acos(x/2)",
    "tanh(x) + sinh(x)*cosh(x)", "asinh(x) + acosh(2 + x) + atanh(x)", "Phi(x)*erf(x)",
    "gamma(x) + loggamma(x) + digamma(x)", "hyp1f1(1/3, 2, x)", "besselk(1/3, x) + besseli(1, x)",
    "uppergamma(1/3, x) + betainc(1/3, 3/2, x)", "log(x)^5 + pi*asin(1/3)*x^40",
]  # fmt: skip


def term(text):
    return read_problem(Claim(states=f"{text} == 0")).goals[0].condition.left


def covered(statement, hypotheses, steps=5 * MILLION):
    problem = read_problem(Claim(states=statement, given=tuple(hypotheses.split(";"))))
    goal = problem.goals[0].condition
    region = Region().given(*(h.condition for h in problem.hypotheses))
    with at_most(steps, traced=False):
        return cover(goal, region, region.box(goal.free_symbols))
    pytest.fail("the work ran out")


@pytest.mark.parametrize("text", SMOOTH)
def test_a_model_encloses_its_function_narrowly(text):
    f, cap, centre, radius = term(text), ctx.cap, arb(0.5), arb(2) ** -7
    with working_precision(128):
        last = ball_coefficients(f, X, arb(centre, radius))[-1]
        polynomial = model(ball_coefficients(f, X, centre), last, Interval(-radius, radius))
        for offset in (radius * fmpq(k, 3) for k in range(-3, 4)):
            assert polynomial(offset).overlaps(ball_at(f, {X: centre + offset}))
            assert polynomial(offset).rad() < 1e-18
    assert ctx.cap == cap


def test_the_remainder_covers_what_the_polynomial_leaves_out():
    with working_precision(128):
        last = ball_coefficients(sy.exp(X), X, arb(0, 4))[-1]
        polynomial = model(ball_coefficients(sy.exp(X), X, arb(0)), last, Interval(arb(-4), arb(4)))
        assert polynomial(arb(4)).contains(arb(4).exp())
        assert 1e-5 < polynomial(arb(4)).rad() < 0.02


@pytest.mark.parametrize("text", SMOOTH[:7])
def test_exact_coefficients_are_those_of_numerical_differentiation(text):
    f = term(text)
    with working_precision(128):
        expected = mpmath.taylor(sy.lambdify(X, f, "mpmath"), mpmath.mpf(0.5), 3)
        for exact, value in zip(exact_coefficients(f, X, sy.S.Half, 4), expected, strict=True):
            assert abs(ball_at(exact, {}) - arb(str(value))) < 1e-25


@pytest.mark.parametrize(
    "text",
    [
        "abs(x)", "1/x", "sqrt(x^2 + x^4)", "floor(x)", "sign(x)", "max(x, 0)", "tan(x + pi/2)",
        "gamma(x)", "asin(1 - x^2)", "(x^40)^(1/3)", "lowergamma(1/2, x^2)", "loggamma(x - 1/2)",
    ],
)  # fmt: skip
def test_there_is_no_series_across_a_singularity(text):
    with working_precision(128):
        assert ball_coefficients(term(text), X, arb(0, 0.125)) is None


@pytest.mark.parametrize(
    ("text", "lo", "hi", "met"),
    [
        ("sin(x) - x + x^3/6", "-1", "0", {-1}),
        ("sin(x) - x + x^3/6 - 1e-60*x^3", "0", "1", {-1, 1}),
        ("sin(x) - x + x^3/6 - (sqrt(1 + 1e-60) - 1)*x", "0", "1", {-1, 1}),
        ("(x - 1/3)^2*exp(x)", "0", "1", {0, 1}),
        ("exp(x) - exp(1)*x", "0", "2", {0, 1}),
        ("atan(sin(x)/x^2) - 1", "0", "1", {-1, 1}),
        ("exp((sin(x) + 1e-60)/x) - 3", "0", "1/8", {-1, 1}),
        ("tan(x) - 1", "1", "2", {-1, 1}),
        ("abs(x - 1/3) + sin(x)/10 - 1/25", "0", "1", {-1, 1}),
        ("min(exp(x), 2 - x) - 11/10", "0", "1", {-1, 0, 1}),
        ("exp(x) - floor(x) - 3/2 - x/4", "9/10", "11/10", {-1, 1}),
    ],
)
def test_no_sign_that_occurs_is_left_out(text, lo, hi, met):
    with working_precision(128):
        signs = Between(X, term(lo), term(hi)).signs(term(text))
    assert signs == met if len(met) == 1 else signs >= met


PADE = "(1680 + 840*x + 180*x^2 + 20*x^3 + x^4)/(1680 - 840*x + 180*x^2 - 20*x^3 + x^4)"
EIGHT = "a*b*c - b*d*u + c*u*v - d*v*w + a*w*z + (z - 1/3)^2*exp(a)"


@pytest.mark.parametrize(
    ("statement", "hypotheses", "true", "false"),
    [
        (f"abs({PADE}*exp(-x) - 1) <= C", "-1/4 <= x <= 1/4", "1.51e-13", "1.50e-13"),
        ("abs((x - x^3/6 + x^5/120)/sin(x) - 1) <= C", "0 < x <= 1/50", "1.27e-14", "1.269e-14"),
        ("abs(Phi(x) - 1/2 - (x - x^3/6)/sqrt(2*pi)) <= C", "abs(x) <= 1/8", "3.04e-7", "3.03e-7"),
        ("tan(x) > x + x^3/3 + 2*x^5/15 + C*x^7", "0 < x < pi/2", "17/315", "0.05397"),
        ("cos(x) >= pi/2 - x - C*(pi/2 - x)^3", "0 <= x <= pi/2", "1/6", "0.16666"),
        ("log(x) <= (x - 1)*(x + 5)/(4*x + 2) + C*(x - 1)^4", "1/2 <= x <= 3", "0", "-1/36"),
        ("log(sin(x)/x) < -x^2/6 - C*x^4", "0 < x <= 3", "1/180", "0.005556"),
        ("(1 + x)^(1/x) > exp(1)*(1 - C*x)", "0 < x <= 1", "1/2", "0.49999"),
        ("sqrt(log(x)/(x - 1)) > 1 - C*(x - 1)", "1 < x <= 2", "1/4", "0.24999"),
        ("atan(x) > pi/2 - 1/x + 1/(3*x^3) - C/x^5", "x >= 1", "1/5", "0.1999"),
        ("abs(exp(x*y) - 1 - x*y) <= C", "0 <= x <= 1/2;-1 <= y <= 1", "0.14873", "0.14872"),
        (
            f"{EIGHT} >= C", ";".join(f"1 <= {name} <= 2" for name in "abcduvwz"),
            "-6.7919", "-5",
        ),
    ],
)  # fmt: skip
def test_a_tight_bound_is_covered_and_one_just_beyond_is_not(statement, hypotheses, true, false):
    assert covered(statement.replace("C", f"({true})"), hypotheses) is True
    assert covered(statement.replace("C", f"({false})"), hypotheses) is not True


@pytest.mark.parametrize(
    "statement", ["exp(x) >= exp(y)*(1 + x - y)", "sin(x*y) <= x*y*exp(x - 1) + x*y*(1 - x)"]
)
def test_sides_that_touch_along_a_curve_are_given_up_early(statement):
    assert covered(statement, "0 <= x <= 1;0 <= y <= 1", steps=2 * MILLION) is False
