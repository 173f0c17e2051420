"""Each rule for inequalities proves a classical fact, and not a false one just beyond it."""

from itertools import product

import mpmath
import pytest
import sympy as sy
from proving import proof

import shrinkproof as sp
from shrinkproof.numerics.claims.prove.inequalities import contiguous, minimum, stirling
from shrinkproof.numerics.claims.prove.inequalities.algebra import shifted, tidy
from shrinkproof.numerics.claims.prove.proof import Prover
from shrinkproof.numerics.claims.prove.reasoner import Premises
from shrinkproof.numerics.enclosures.region import Region
from shrinkproof.theory.asymptotics.germs import NoGermError
from shrinkproof.theory.formulas.conditions import Relation
from shrinkproof.theory.formulas.functions import OWN_NODES

# The words that name the rule, what it proves, and its near miss.
ROWS = {
    "slope": (
        "the sign of a slope",
        "sqrt(x*y) < (x - y)/(log(x) - log(y)); 0 < y < x",
        "sqrt(x*y)*(log(x) - log(y)) < x - y; 0 < y <= x",
    ),
    "slope from infinity": (
        "the sign of a slope",
        "1 - Phi(x) >= x/(1 + x^2)*exp(-x^2/2)/sqrt(2*pi)",
        # The slope has one sign on each side of the pole.
        "(1 - Phi(x))*sqrt(2*pi)*exp(x^2/2) < 1/x; x != 0",
    ),
    "slope with isolated zeros": (
        "isolated points",
        "strictly_increasing(x - sin(x), x)",
        "strictly_increasing(a*(x - sin(x)), x); a >= 0",
    ),
    "slope of 0": (
        "the sign of a slope",
        "atan(x) + atan(1/x) == pi/2; x > 0",
        "atan(x) + atan(1/x) == pi/2; x^2 > 1",
    ),
    "logarithms": (
        "By logarithms",
        "(1 - x/n)^n >= exp(-x)*(1 - x^2/n); n >= 1; 0 <= x < n",
        "(1 + 1/x)^x < exp(1); x*(x + 1) > 0",
    ),
    "mean value": (
        "is strictly monotone",
        "digamma(x) < digamma(y); 0 < x < y",
        "digamma(x) < digamma(y); -1 < x < y; x != 0; y != 0",
    ),
    "mean value without a pole": (
        "is strictly monotone",
        "polygamma(1, x + a) < polygamma(1, x); x > 0; a > 0",
        "zeta(x) > zeta(y); 0 < x < y; x != 1; y != 1",
    ),
    "concave": (
        "It is concave",
        "Gamma(x + s) <= x^s*Gamma(x); x > 0; 0 <= s <= 1",
        "Gamma(x + s) < x^s*Gamma(x); x > 0; 0 < s <= 1",
    ),
    "stationary point": (
        "the minimum principle",
        "a*log(a/b) + c*log(c/d) >= (a + c)*log((a + c)/(b + d)); a > 0; b > 0; c > 0; d > 0",
        "a*log(a/b) + c*log(c/d) > (a + c)*log((a + c)/(b + d)); a > 0; b > 0; c > 0; d > 0",
    ),
    "maximum": (
        "there is a maximum",
        "lowergamma(a, x) <= Gamma(a)*(1 - exp(-x))^a; x > 0; a > 1",
        # Its least value is at the kink, where the slope is not 0.
        "abs(x - 1)*exp(x) >= x*(2 - x)/9; 0 < x < 2",
    ),
    "stationary points by the solver": (
        "the claim holds or there is a maximum",
        "1 - Phi(x) <= exp(-x^2/2)/(2 + x); x >= 0",
        "uppergamma(a, x) < Gamma(a)*exp(-x); x > 0; 0 < a <= 1",
    ),
    "kink": (
        "If x - y > 0",
        "abs(atan(x) - atan(y)) <= abs(x - y)",
        "abs(atan(x) - atan(y)) < abs(x - y)",
    ),
    "contact": (
        "If p - q > 0",
        "p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)) >= 2*(p - q)^2; 0 < p < 1; 0 < q < 1",
        "x*log(x/y) > x - y; x > 0; y > 0",
    ),
    "edge": (
        "If y > 0",
        "(x + y)^p <= x^p + y^p; x >= 0; y >= 0; 0 < p <= 1",
        "(x + y)^p < x^p + y^p; x >= 0; y > 0; 0 < p < 1",
    ),
    "induction": (
        "By induction",
        "binomial(2*n, n) <= 4^n/sqrt(3*n + 1); n >= 1 | n",
        "binomial(2*n, n) < 4^n/sqrt(3*n + 1); n >= 1 | n",
    ),
    "induction over the integers": (
        "By induction",
        "factorial(n) >= 2^(n - 1); n >= 1 | n",
        "factorial(x) >= 2^(x - 1); x >= 1",
    ),
    "descent": (
        "from infinity downwards",
        "digamma(x + 1/2) - digamma(x) > 1/(2*x); x > 0",
        # Its differences are right, but it has no limit.
        "digamma(x + 1) - digamma(x) + sin(2*pi*x) == 1/x; x > 0",
    ),
    "Kershaw": (
        "from infinity downwards",
        "(x + s/2)^(1 - s) < Gamma(x + 1)/Gamma(x + s); x > 0; 0 < s < 1",
        "digamma(2*x) == (digamma(x) + digamma(x + 1/2))/2; x > 0",
    ),
    "Stirling": (
        "Stirling's series",
        "factorial(n) > sqrt(2*pi*n)*(n/exp(1))^n*exp(1/(12*n + 1)); n >= 1 | n",
        "digamma(x) < log(abs(x)); x > -1; x != 0",
    ),
    "Stirling with a factor": (
        "Stirling's series",
        "y*polygamma(1, x) < y/x + y/(2*x^2) + y/(6*x^3); x > 0; y > 0",
        "y*digamma(x) < y*log(x); x > 0; y >= 0",
    ),
    "Stirling in a square": (
        "Stirling's series",
        "polygamma(1, x)^2 + polygamma(2, x) > 0; x > 0",
        # Where digamma is positive and its lower bound is not, the squares may be in either order.
        "digamma(x)^2 > (log(x) - 1/x)^2; x > 3/2",
    ),
    "Stirling in a product": (
        "Stirling's series",
        "polygamma(2, x)^2 < polygamma(1, x)*polygamma(3, x); x > 0",
        "polygamma(1, x)*polygamma(2, x) > -1/x^3; x > 0",
    ),
    "recurrences": (
        "recurrence relations",
        "uppergamma(a + 1, x) > a*uppergamma(a, x); x > 0",
        "uppergamma(a + 1, x) > a*uppergamma(a, x); x >= 0; a > 0",
    ),
    "barrier": (
        "cannot begin to fail",
        "besseli(nu + 1, x) < besseli(nu, x); x > 0; nu >= 0",
        "besseli(1, x) < x/2*besseli(0, x); x >= 0",
    ),
    "Turan": (
        "cannot begin to fail",
        "expint(n, x)^2 < expint(n - 1, x)*expint(n + 1, x); x > 0; n > 1",
        "expint(n, x) < exp(-x)/(x + n - 1); x >= 0; n > 1",
    ),
    "monotone": (
        "Its slope in x",
        "increasing(Gamma(x + a)/Gamma(x), x); x > 0; a > 0",
        "increasing(digamma(x), x); x > -1; x != 0",
    ),
    "monotone up to an end": (
        "Its slope in x",
        "increasing(x - floor(x), x); 0 <= x < 1",
        "increasing(x - floor(x), x); 0 <= x <= 1",
    ),
    "monotone by steps": (
        "it changes by",
        "strictly_decreasing(sum(1/j, j, 1, n) - log(n), n); n >= 1 | n",
        "strictly_increasing(factorial(n), n); n >= 0 | n",
    ),
}
FURTHER_MISSES = [
    "log_ratio(x)^a < 1; x >= 1; a > 0",
    "exp(log_ratio(x)) < exp(1/x); 0 < x <= 1",
    "x^a < a*x + 1 - a; x >= 0; 0 <= a < 1; x != 1",
    "x^x < 1; 0 <= x < 1",
    "(1 + x)^n >= 1 + n*x; x >= -3; n >= 0 | n",
    "log(1 + (abs(x - 1) + x - 1)^(3/2)) > 0; x > 0",
    "sqrt((x - 1)^2 + a) >= x*(2 - x)*exp(-x); 0 < x < 2; a >= 0",
    "x*log(x/y) >= x - y; x*y > 0",
    "x^a*exp(-x) < a^a*exp(-a); x > 0; a > 0",
    "a*log(1 + x) > a*x*log(2); 0 < x < 1; a >= 0",
    "2^(n - a) >= n - a + 1; n >= a | n",
    "2^n/(5 - n) > 0; n >= 0; n != 5 | n",
    "sum(2^j*j, j, 1, n) == (n - 1)*2^(n + 1) + 2; n >= -3 | n",
    "hyp1f1(a, b, x) < hyp1f1(a, b, y); 0 < x < y; a >= 0; b > 0",
    "hyp1f1(a + 1, b + 1, x) > hyp1f1(a, b, x); x > 0; b >= a > 0",
    "besselk(nu + 1, x) > besselk(nu, x); x > 0; nu >= -1/2",
    "integral(sign(t)*exp(t^4), t, 0, x) > 0; -1 <= x <= 1",
    "integral(x*exp(-x*t)/(1 + exp(-t)), t, 0, oo) >= 1/2; x >= 0",
    "decreasing(sum(1/(j + x), j, 0, n), x); x > -1; x != 0; n >= 1 | n",
    "increasing(x^3 - 3*x, x); x^2 > 1",
    "increasing(1/(3 - n), n); n >= 0; n != 3 | n",
    "strictly_decreasing(a^x, x); 0 <= a < 1; x >= 0",
]
SLOW_MISSES = {
    "slope", "concave", "stationary point", "contact", "edge", "induction over the integers",
    "Stirling in a square", "monotone by steps", "stationary points by the solver", "induction",
    "slope from infinity",
}  # fmt: skip
MISSES = [
    pytest.param(row[2], id=name, marks=[pytest.mark.slow] * (name in SLOW_MISSES))
    for name, row in ROWS.items()
] + [pytest.param(miss, marks=pytest.mark.slow) for miss in FURTHER_MISSES]


@pytest.mark.parametrize(("rule", "fact"), [row[:2] for row in ROWS.values()], ids=ROWS)
def test_a_rule_proves_a_classical_fact(rule, fact):
    found = proof(fact)
    assert found is not None
    assert rule in found


@pytest.mark.parametrize("miss", MISSES)
def test_a_near_miss_is_not_proved(miss):
    assert proof(miss, glances=False) is None


def test_a_hill_has_no_minimum_inside(monkeypatch):
    for other in ("_is_concave", "_at_stationary_points"):
        monkeypatch.setattr(minimum, other, lambda *arguments: False)
    assert "no minimum inside" in proof("uppergamma(a, x) < Gamma(a)*exp(-x); x > 0; 0 < a < 1")
    assert proof("uppergamma(a, x) < Gamma(a)*exp(-x); x > 0; a > 1", glances=False) is None


def test_log_ratio_keeps_its_value_at_1():
    miss = "x*log_ratio(x) == log(x) + cases(x == 1, 7, log(x)/(x - 1)); x > 0"
    assert proof(miss, glances=False) is None
    assert proof("log_ratio(x)^a < 1; x > 1; a > 0")


a, b, z = sy.symbols("a b z", real=True)
IN_MPMATH = {
    "uppergamma": mpmath.gammainc,
    "lowergamma": lambda a, z: mpmath.gammainc(a, 0, z),
    "polygamma": mpmath.psi,
    **{
        name: getattr(mpmath, name) for name in ("expint", "besseli", "besselk", "hyp1f1", "hyperu")
    },
}
POINT = {a: sy.Rational(16, 7), b: sy.Rational(59, 10), z: sy.Rational(11, 8)}


def value(f, point=POINT):
    with mpmath.workdps(50):
        function = sy.lambdify([*point], f, [IN_MPMATH, "mpmath"])
        return function(*(mpmath.mpf(x.p) / x.q for x in point.values()))


def is_equal(f, g, point=POINT):
    return abs(value(f - g, point)) < 1e-35 * abs(value(g, point))


def given(*conditions):
    return Premises(Prover(), Region().given(*conditions))


def neighbours():
    """The first-order cases of the confluent functions have formulas of their own."""
    for name in ("uppergamma", "lowergamma"):
        yield from ((name, (a,), (n,)) for n in (1, 2))
    for name in ("expint", "besseli", "besselk"):
        yield from ((name, (a,), (n,)) for n in (-2, -1, 1, 2))
    bases = {"hyp1f1": [(a, b), (1, b), (a, a + 1)], "hyperu": [(a, b), (1, b), (a, a)]}
    for name, offset in product(bases, [(1, 1), (1, 0), (0, 1), (2, 1)]):
        yield from ((name, base, offset) for base in bases[name])


@pytest.mark.parametrize(("name", "base", "offset"), [*neighbours()], ids=str)
def test_a_recurrence_agrees_with_mpmath(name, base, offset):
    at = given(*(Relation(">", x) for x in (z, a - 2, b - a - 3)))
    node = OWN_NODES[name]
    call = node(*(p + n for p, n in zip(base, offset, strict=True)), z)
    found = contiguous._from_base(call, offset, at)
    assert is_equal(found, call)


def test_a_recurrence_does_not_divide_by_zero():
    hyp1f1 = OWN_NODES["hyp1f1"]
    at = given(Relation(">", z), Relation(">", b), Relation(">=", a))
    with pytest.raises(NoGermError):
        contiguous.in_basis(hyp1f1(a + 1, b, z), hyp1f1(a, b, z), at)


GAMMAS = [sy.loggamma(z), *(sy.polygamma(n, z) for n in range(4))]


@pytest.mark.parametrize("call", GAMMAS, ids=str)
def test_stirlings_bounds_hold(call):
    places = [sy.Rational(n, 16) for n in (1, 17, 40, 1000)]
    for way, length, shift in product((1, -1), stirling._LENGTHS, (-1, 0, 2)):
        bound = stirling._bound(call, way, length, shift)
        assert bound.op == (">" if way > 0 else "<")
        gap = sy.lambdify(z, bound.gap, [IN_MPMATH, "mpmath"])
        with mpmath.workdps(50):
            assert all(gap(mpmath.mpf(x)) > 0 for x in places if x + shift > 0), bound


@pytest.mark.parametrize("call", [sy.gamma(z), *GAMMAS], ids=str)
def test_a_shift_agrees_with_mpmath(call):
    assert is_equal(shifted(call, 3), call.subs(z, z + 3))


@pytest.mark.parametrize(
    "f",
    [
        sy.log(a * z),
        sy.log(z**2 * sy.exp(a)),
        sy.sqrt(z**2 * sy.exp(a)) + z,
        (a * z) ** b / sy.sqrt(a * z),
        (1 - z) ** sy.Rational(-3, 2) + sy.sqrt(1 - z),
        sy.log(sy.gamma(z + 2) / sy.gamma(z)),
        sy.tanh(z) + sy.cosh(z / 2) * sy.exp(3 * z),
    ],
    ids=str,
)
@pytest.mark.parametrize("is_sign_known", [True, False])
def test_the_normal_form_keeps_the_value_at_negative_names(f, is_sign_known):
    at = given(*[Relation("<", a), Relation("<", z)] * is_sign_known)
    assert is_equal(tidy(f, at), f, POINT | {a: -POINT[a], z: -POINT[z]})


def test_an_image_that_is_held_unevaluated_is_not_followed():
    """It is (1 - z)^1000 at z = 1."""
    assert sp.check("hyp2f1(-1000, 1e-30, 1e-30, 1) == 0").verdict != "refuted"


@pytest.mark.parametrize(
    "zero", ["atan(1/2 + {}) + atan(1/3) - pi/4", "probit(1/4 + {}) + probit(3/4)"]
)
def test_no_order_is_proved_against_a_size_that_may_be_zero(zero):
    finding = sp.check(f"{zero.format('x')} == O({zero.format(0)})", as_="x -> 0+")
    assert not finding.holds


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("x == 0", "Z*x == 0"),
        ("x < 1", "Z*x >= 0"),
        ("n >= 1", "n >= Z"),
        ("n < 3", "0 <= n <= 3 + Z"),
    ],
)
def test_a_point_whose_hypotheses_tie_is_not_passed_over(claim, given):
    zero = {"Z": "atan(1/2) + atan(1/3) - pi/4"}
    assert not sp.check(claim, given=given, let=zero, integer="n" if "n" in claim else ()).holds
