"""Statements whose truth is known, by kind. Each row is: statement; hypothesis; ... | integers."""

from dataclasses import replace

import pytest

import shrinkproof as sp
from shrinkproof import InputError
from shrinkproof.numerics.claims.check import claim_of
from shrinkproof.numerics.claims.decide import decide


def decided(row, prove=True):
    text, _, integers = row.partition("|")
    statement, *given = text.split(";")
    return decide(replace(claim_of(statement, given, integers), prove=prove), seconds=600)


def rows(text):
    return pytest.mark.parametrize("row", [line.strip() for line in text.strip().splitlines()])


@rows("""
    0.1 + 0.2 == 0.3
    (lambda + beta)^2 - gamma*N*S == lambda^2 + 2*lambda*beta + beta^2 - S*N*gamma
    log(x*y) == log(x) + log(y); x > 0; y > 0
    (x*y)^a == x^a*y^a; x > 0; y > 0
    Gamma(x + 1) == x*Gamma(x); x > 0
    sin(x)^2 + cos(x)^2 == 1
    sqrt(2) + sqrt(3) == sqrt(5 + 2*sqrt(6))
    diff(x^a, x, 2) == a*(a - 1)*x^(a - 2); x > 0
    a/(b + c) + b/(a + c) + c/(a + b) >= 3/2; a > 0; b > 0; c > 0
    x + y <= sqrt(2); x^2 + y^2 == 1
    iff((4 - 3*p + sqrt(9*p^2 - 8*p + 48))/4 < 1, p >= 7); p >= 1 | p
    n^2 >= n | n
    implies(x > 0, log(x) < x)
    log(1 + x) <= x; x > -1
    increasing((k - 1/2)^3, k); 0 < k < 1
    increasing(k/(1 + c*k), k); 0 < k < 1; c > -1
    increasing(n^2 - n, n); n >= 0 | n
    integral(k^(-99/100), k, 0, 1) == 100
    integral(1/(k*(1 + (3/8)*log(1/k))^2), k, 0, 1) == 8/3
    integral(1/(k*(1 + log(1/k))), k, 0, 1) == oo
    integral(1/(x*log(x)*log(log(x))), x, 20, oo) == oo
    integral(1/(k*(1 + log(1/k))^c), k, 0, 1) == 1/(c - 1); c > 1
    abs(integral(k^(99/2)*exp(-5000*k), k, 0, 1)/6.83154499695626169376e-124 - 1) < 1e-20
    integral(sqrt(k), k, 1, 4) == 14/3
    integral(x^(a - 1)*(1 - x)^(b - 1), x, 0, 1) == Beta(a, b); a > 0; b > 0
    integral(k^(a - 1)*(1 - k)^(b - 1)*exp(-k), k, 0, 1) < oo; a > 0; b > 0
    integral(1/(1 + x^2), x, oo, 0) == -pi/2
    limit((k*(1 - k))^(-1/2), k, 1) == oo; 0 < k < 1
    limit(x^a/(x^a + x^b), x, oo) == cases(a > b, 1, a == b, 1/2, 0)
    limit(log(exp(a*x) + exp(b*x))/x, x, oo) == max(a, b)
    limit(abs(x)/x, x, 0) == 1; x > 0
    limit(exp(1/x), x, 0, left) == 0
    limit(1/x - 1/(exp(x) - 1), x, 0) == 1/2
    limit(n*((1 + 1/n)^n - exp(1)), n, oo) == -exp(1)/2
    limit(Gamma(x + a)/Gamma(x)/x^a, x, oo) == 1; a > 0
    limit(x*sin(1/x), x, 0) == 0
    x > sin(x); x > 0
    sin(x) >= x - x^3/6; x >= 0
    tan(x) > x; 0 < x < pi/2
    sin(x) >= 2*x/pi; 0 <= x <= pi/2
    log(x) <= x/exp(1); x > 0
    exp(x) > x^10; x >= 36
    2^n > n^2; n >= 5 | n
    Phi(-x) <= exp(-x^2/2)/(x*sqrt(2*pi)); x > 0
    decreasing(sin(x)/x, x); 0 < x < pi
    increasing((1 + 1/x)^x, x); x > 0
    atan(x) + atan(1/x) == pi/2; x > 0
    x*y <= exp(x) + y*log(y) - y; y > 0
    floor(tanh(500)) == 0
    abs(cos(exp(-1000)) - 1) > 0
    abs(log(erf(30))) > 0
    ceil(log2(8)) == 3
    x == 0 or 1/x^2 > 0
    n == 3; n == log(8)/log(2) | n
    limit(x^n, n, oo) == 0; -1 < x < 1 | n
    integral(x^(-a - 1)*exp(-b/x), x, 0, oo) == Gamma(a)/b^a; a > 0; b > 0
""")
def test_true_statements_are_proved(row):
    assert decided(row).verdict == "proved"


@rows("""
    integral(exp(-1e8*(x - 0.3)^2), x, -oo, oo) == sqrt(pi)/1e4
    integral(1/sqrt(abs(x)), x, -1, 1) == 4
    integral(sin(x)/x, x, 0, oo) == pi/2
    integral(abs(sin(x)), x, 0, 2*pi) == 4
    integral(1/(2 + cos(x)), x, 0, 2*pi) == 2*pi/sqrt(3)
    integral(integral(x*y, x, 0, y), y, 0, 1) == 1/8
    limit(integral(exp(-w*k)/sqrt(k), k, 0, 1)*sqrt(w), w, oo) == sqrt(pi)
    diff(integral(exp(-t^2), t, 0, x), x) == exp(-x^2); 0 < x < 3
    sum(1/j^2, j, 1, oo) == pi^2/6
    sum(1/j^s, j, 1, oo) < oo; s > 1
    integral(1/t, t, 1, oo) + integral(1/t, t, 1, oo) == oo
    sum(2^j, j, 0, floor(log2(n))) <= 2*n; 1 <= n <= 9 | n
    sum(Beta(j, 5/2), j, 1, oo) == 2/3
    sum((-1)^j/(j + 1), j, 0, oo) == log(2)
    sum(cos(pi*j)/j, j, 1, oo) == -log(2)
    sum(exp(-j) + exp(-(j - 1000)^2), j, 0, oo) > 3.35
    abs(sum(1/(1 + (j - 1000)^2), j, 0, oo) - pi/tanh(pi) + 1/1000.5) < 1e-8
    sum((-1)^j*exp(-(j - 1000)^2), j, 0, oo) > 0.3
    sum(j^3, j, 1, 10^9) == (10^9*(10^9 + 1)/2)^2
    4*atan(1/5) - atan(1/239) == pi/4
    x < 0.57; x*exp(x) == 1
    1/(x^3 - x - 1) > 0; x^3 > x + 1
""")
def test_true_statements_hold_where_no_proof_is_promised(row):
    assert decided(row).holds


@rows("""
    x + 1/x > 2; x > 0
    n^2 >= n
    exp(-1000) == 0
    exp(pi*sqrt(163)) == 262537412640768744
    sqrt(x^2 + exp(-2000)) == x; x > 1
    floor(tanh(x)) == 1; x == 500
    log(log(x)) < 5; x > 2
    (x - pi)^2 > 0
    asin(sin(x)) == x
    atan(x) + atan(1/x) == pi/2; x != 0
    2*exp(-1e12*(x - 0.3137)^2) < 1; 0 < x < 1
    exp(-1e9*((x - 0.31)^2 + (y - 0.72)^2)) < 1/2; 0 < x < 1; 0 < y < 1
    x + y <= 1.41; x^2 + y^2 == 1
    x < 0.567; x*exp(x) == 1
    x == y; abs(x - y) < 1e-9
    a + b < 2001; 1000 < a < b < 1001
    n > 3; n > 3 - exp(-1000); n < 5 | n
    increasing(1/(1 - 2*k), k); 0 < k < 1
    decreasing(1/x, x); x^2 > 1
    increasing(x*exp(x), x); x >= -1.0001
    increasing(x + 0.001*exp(-1e12*(x - 0.4)^2), x); 0 < x < 1
    increasing(x - 1e-12/(x - 0.123456), x); 0 < x < 1
    strictly_increasing(max(x, 0), x)
    integral(k^(-99/100), k, 0, 1) == 99.999999
    integral(k^(a - 1), k, 0, 1) < oo; a >= 0
    integral(1/x^2, x, -1, 1) == -2
    integral(1/cos(x)^2, x, 0, pi) == 0
    integral(exp(-(x - 1000)^2) + exp(-x), x, 0, oo) == 1
    limit((k*(1 - k))^(-1/2), k, 1) == -oo; 0 < k < 1
    limit(x^a/(x^a + x^b), x, oo) == 1; a >= b
    limit(abs(x)/x, x, 0) == 1
    limit(x^0.001/log(x)^5, x, oo) == 0
    sum(1/j, j, 1, oo) < 100
    sum(1/j, j, 1, n) < 12; n >= 1 | n
    abs(sin(pi*tanh(100))) == -sin(pi*tanh(100))
    max(acos(x), 0) == 0; x == 0.9999999
    sign(tan(1.5707963268)) == 1
    x > 0; 1/x > 1 or x == 0
    x^5 - x != 1
    abs(exp(x) - 3) > 0
    erfc(x) <= exp(-x^2)/(x*sqrt(pi))*(1 - 1e-30); x > 0
    limit(cos(pi*n), n, oo) == 1 | n
    limit(1/(1 + x^(a - 0.7312)), x, oo) != 1/2
    (x - 1/7)^2 > 1e-4; -1 <= x <= 1; exp(-1/(exp(x) - 1)) > 0
    n != 47; 40 <= n <= 50; exp(1/(2^n - 2^41)) > 0 | n
    integral(1/(1 + t^a), t, 0, oo) >= 1.00000001; a > 1
""")
def test_false_statements_are_refuted(row):
    finding = decided(row)
    assert finding.verdict == "refuted"
    assert finding.witness.left


@rows("""
    sin(n) < 0.9999999 | n
    log(1 - q + q*exp(t)) <= q*t + t^2/8.001; 0 <= q <= 1
    tanh(x) >= 1; x > 1e6
    sin(x) != 0.3
""")
def test_witnesses_that_random_points_miss_are_found_with_no_proof_search(row):
    assert decided(row, prove=False).verdict == "refuted"


@rows("""
    integral(exp(-floor(x)), x, 0, oo) < 2
    integral(cases(abs(exp(x) - 2) < 1e-6, 1e6, 0), x, 0, 1) > 0.9
    integral(x^(-a - 1)*exp(-1/x)*(2 - exp(-x)), x, 0, oo) > Gamma(a); a == 1e6
    sum(exp(-(j - 10^6)^2), j, 0, oo) > 1.7725
    limit(integral(1/(1 + t^2), t, 0, x/1e400), x, oo) == pi/2
    limit(hyp1f1(1e-6, 2, -x), x, oo) == 0
    not limit(x*(1 + sin(x)), x, oo) == oo
    cases(log(erf(x)) < 0, 1, 0) == 1; x == 30
    integral(limit(sign(y - 1/2), y, t), t, 0, 1) < 1
    limit(sign(x), x, 0) == 1; integral(1, t, 0, x) > 0
""")
def test_an_estimate_that_misses_a_feature_refutes_nothing(row):
    assert decided(row).verdict != "refuted"


@rows("""
    x/x == 1
    sqrt(x)^2 == x
    0*log(x) == 0
    log(x*y) == log(x) + log(y); x < 0; y < 0
    tan(x)*cos(x) == sin(x)
    (x^3 - x - 1)/(x^3 - x - 1) == 1
    diff(abs(x), x) == sign(x)
    increasing(sqrt(x), x)
    integral(1/x, x, -1, 1) == 0
    integral(sqrt(x)^2, x, -1, 1) == 0
    integral(1/x, x, 0, 1) - integral(1/x, x, 0, 1) == 0
    integral(sin(x), x, 0, oo) == 1
    sum((-1)^j, j, 0, oo) == 1/2
    limit(sqrt(x), x, -1) == 1
    (a - 1)*integral(t^(-a), t, 1, oo) <= 1; a >= 1
    (s - 1)*sum(j^(-s), j, 1, oo) >= 1; s >= 1
    integral(t^a, t, 1, oo)/integral(t^b, t, 1, oo) <= 1; a <= b; b <= -1
    integral(t^a, t, 1, oo) - integral(t^b, t, 1, oo) == 0; a == b; a > 0
    integral(t, t, 1, oo)^a == 1; a == 0
    diff(x + sum(1/j, j, 1, oo), x) == 1
    diff(integral(t^(a - 1), t, 0, x), x) == x^(a - 1); x > 0
    sum(sqrt(integral(-j, u, 0, 1))^2, j, 1, 20) < 0
    sum(integral(t^j, t, 1, oo) - integral(t^j, t, 1, oo), j, 1, 30) == 0
    sum(1/(j - x)^2, j, 1, oo) > 0; 17.5 < x < 18.3
""")
def test_a_statement_that_is_undefined_somewhere_never_passes(row):
    finding = decided(row)
    assert finding.verdict == "undecided"
    assert "undefined" in finding.reason


@rows("""
    x > 0; x > 1; x < 0
    x > 0; y > 1; y < 0
    x > 0; exp(x) < x
    n > 0; 0 < n < 1 | n
    1 > 0; 2 < 1
""")
def test_contradictory_hypotheses_are_reported(row):
    finding = decided(row)
    assert finding.verdict == "undecided"
    assert "contradictory" in finding.reason


@rows("""
    diff(integral(floor(t), t, 0, x), x) < 5; x == 1
    limit(sqrt(integral(-1, u, 0, x))^2, x, oo) == -oo
    1/sin(x)^2 >= 1; 100 < x < 110
    limit(exp(-a*t)*cos(t), t, oo) == 0; a > -1
    limit(x^a*sin(1/x), x, 0, right) == 0; a >= 0
    limit(floor(x), x, a) == floor(a)
    diff(integral(floor(t), t, 0, x), x) == floor(x); x > 0
    integral(cos(n*x)*cos(m*x), x, 0, pi) == 0; n != m | n m
    sum(sin(x)^(2*j), j, 1, oo) < oo; 0 < x < 3
    limit(tan(pi/2 - x)/x^2, x, oo) == 0
    limit(Gamma(x), x, -oo) == 0
    limit(integral(exp(-t^2/2), t, log(log(x)) - 20, oo), x, oo) > 2
    limit(floor(10/log(log(x))), x, oo) == 1
    limit(integral(min(t*log(x), 1000), t, 0, 1), x, oo) == oo
    limit(integral(Phi(t + 40 - sqrt(log(x))), t, 0, 1), x, oo) == 1
    limit(integral(exp(-t*x*exp(-2000)), t, 0, 1), x, oo) == 1
    binomial(integral(1/t, t, 0, 1), integral(1/t, t, 0, 1)) == 1
    x^2 > 3.1; integral(exp(-t^2/2), t, -oo, x)/sqrt(2*pi) > 0.96
    sum(1/(j*pi - x)^2, j, 1, oo) < oo; 0 < x < 4
    sum(1/(j - exp(a))^2, j, 1, oo) < oo; 0.1 < a < 3
    sum(1/(a*j - 7), j, 1, 20) < oo; 0.71 < a < 0.79
    limit(integral(t^x, t, 0, 1)*x/log(log(log(x))), x, oo) > 0.1
    sum((27/4*q*(1 - q)^2)^j, j, 0, oo) < oo; 0 < q < 1
    sum((20*x*exp(-7*x))^j, j, 0, oo) < oo; x > 0
    sum(1/j^(1 + (x^2 - 2)^2), j, 1, oo) < oo
    sum(1/(j^2 - x), j, 1, oo) < oo; x > 20.5
    sum(integral(t^j*exp(-100*t), t, 0, oo), j, 0, oo) < oo
    limit(sqrt(cos(x) - 2)^2 - cos(x), x, oo) == -2
    limit((1 + (-1)^n)/(1 + (-1)^n), n, oo) == 1 | n
    diff(integral(t*1e-50/(t^2 + 1e-50) + t, t, 0, x), x, 2) == 1; x == 0
    limit(digamma(x)/x^2, x, -oo) == 0
    a*integral(t^(a - 1)*exp(-t), t, 0, 1) >= 0.3679; a > 0
""")
def test_a_false_or_meaningless_statement_does_not_pass(row):
    finding = decided(row)
    assert not finding.holds
    assert "time limit" not in finding.reason


@pytest.mark.parametrize(
    ("statement", "given", "prior"),
    [
        ("K < oo", "s >= 1", "density((1 + t)^(-s))"),  # It is improper at s = 1.
        ("h(0) == 0", (), "log_adjusted(a=1, b=1, c1=1, c2=-1)"),
        ("H(1/2) == 1/2", (), "u_shaped(a=1, b=1, h=max(kappa, 1/2))"),  # H jumps from 0 to 1.
    ],
)
def test_a_priors_word_has_no_value_outside_its_domain(statement, given, prior):
    assert not decide(claim_of(statement, given, prior=prior)).holds


def test_differences_that_miss_a_feature_refute_nothing():
    row = "diff(integral(t*1e-100/(t^2 + 1e-100) + exp(t), t, 0, x), x, 2) == 2; x == 0"
    assert decided(row).verdict != "refuted"


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        ("weight(x) < 0.45", "abs(x) < threshold"),  # The weight is 1/2 at the threshold.
        ("x - mean(x) > 1e-6", "x > 1"),  # The left side is about 2/x.
    ],
)
def test_a_numerical_edge_and_a_tail_that_cancels_are_searched(statement, given):
    assert decide(claim_of(statement, given, prior="horseshoe")).verdict == "refuted"


def test_an_argument_reaches_a_function_that_its_body_calls():
    let = {"G(k)": "exp(-w*k)", "M(w)": "integral(G(k), k, 0, 1)"}
    assert decide(claim_of("M(2) == (1 - exp(-2))/2", let=let)).verdict == "proved"
    assert decide(claim_of("M(2) == M(1)", let=let)).verdict == "refuted"


def test_an_integer_that_let_defines_stays_whole():
    claim = claim_of("sin(pi*n) == 0", integer="n", let={"n": "x/2"})
    assert decide(claim).verdict != "refuted"


def test_an_argument_cannot_pose_as_a_name_that_sets_the_priors_parameter():
    let = {"tau": "1/n", "W(n)": "h(1/2)"}
    with pytest.raises(InputError, match="rename the argument"):
        decide(claim_of("W(2) == W(3)", "n > 0", prior="horseshoe", let=let))


def test_an_argument_reaches_a_name_that_stands_for_its_text():
    let = {"g": "x^2", "f(x)": "g + 1"}
    assert decide(claim_of("f(2) == 5", let=let)).verdict == "proved"
    assert decide(claim_of("f(1) == f(2)", let=let)).verdict == "refuted"


@pytest.mark.parametrize(
    ("head", "body"), [("f(p)", "james_stein_risk(1)"), ("f(tau)", "weight(1)")]
)
def test_an_argument_cannot_pose_as_the_priors_parameter(head, body):
    with pytest.raises(InputError, match="rename the argument"):
        decide(claim_of("f(3) == f(5)", prior="horseshoe", let={head: body}))


def test_a_priors_ranges_give_a_limit_its_side():
    assert decide(claim_of("limit(1/tau, tau, 0) == oo", prior="horseshoe")).verdict == "proved"


def test_a_contradiction_names_only_the_hypotheses_that_clash():
    assert decided("x > 0;x > 1;y > 2;x < 0").reason.endswith("x > 1 and x < 0 cannot hold")


def test_sides_that_cannot_be_told_apart_do_not_support_a_strict_inequality():
    assert not decided("4*atan(1/5) - atan(1/239) < pi/4").holds


def test_a_witness_is_simple_and_shows_both_sides():
    witness = decided("integral(1/(k*(1 + c*log(1/k))^2), k, 0, 1) == 1/(c*(1 + c)); c > 0").witness
    assert (witness.point, float(witness.left), witness.right) == ({"c": 1}, 1, "1/2")


def test_only_hypotheses_that_can_all_go_are_called_unneeded():
    claim = claim_of("x + 1/x >= 2", ["x > 1", "x > 0", "x < 5"])
    assert decide(claim, unneeded=True).unneeded == ("x > 1", "x < 5")


@pytest.mark.parametrize(
    ("statement", "given", "prior", "need"),
    [
        ("integral(t^(-a-1), t, 1, oo) < oo", "a >= 0", "tpbn(b=1/2)", "a > 0"),
        ("integral((1-k)^(b-1), k, 0, 1) < oo", "b > -1", "u_shaped(a=1/2)", "b > 0"),
        ("integral(t^(-a-1), t, 1, oo) < oo", "abs(a) < 1", "neg", "a > 0"),
        ("tau > 0", "tau == 0 or tau == 1", "horseshoe", "tau > 0"),
        ("log(n) > 0", "n >= 1", "horseshoe(tau=1/sqrt(log(n)))", "log(n)"),
        ("s >= 0", "s >= -1", "horseshoe(tau=1 + sqrt(s))", "s >= 0"),
        ("a == 1/2", "0 <= c <= 1", "density(c/(1+lambda^2) + (1-c)/(1+lambda^2)^2)", "!= 0"),
        ("b == 1/2", "c >= 0", "density((c + lambda)/(1 + lambda^4))", "!= 0"),
        ("density(1/2) > 0", "s > -2", "density(lambda^s*exp(-lambda))", "> 0"),
        ("h(k) < 0", ["0 < k < 1", "c < -2"], "u_shaped(a=1, b=1, h=c + kappa)", ">= 0"),
        ("integral(density(1/2), tau, -1, 0) < 0", (), "horseshoe", "undefined"),
        ("limit(phi(w), w, oo) == 5 + 2*a", ["p == 5", "-3 < a < -2"], "u_shaped(b=1)", "infinite"),
        ("density(1/2) == 0", "c >= 1", "polynomial_tail(a=1/2, L=t*(1 + t)^(c - 1))", "< oo"),
        ("b <= 0", "a >= 1", "polynomial_tail(L=t/(1 + t))", "1 - a > 0"),
        ("H(1/2) == 1/2", "c >= 0", "u_shaped(a=1, b=1, h=c*exp(kappa))", "> 0"),
        ("L(1) < 0", "c < 0", "density(c/(1 + t)^2)", ">= 0"),
        ("G(1/2) <= density(1/2)", (), "horseshoe", "p >= 1"),
        ("sum(a, nu, -2, 2) == 0", (), "half_t(nu=nu)", "undefined"),
        ("tau > 0", "-1 < tau < 1", "horseshoe", "tau > 0"),
        ("proper", "b >= 0", "u_shaped(a=1/2)", "it needs b > 0"),
    ],
)
def test_a_familys_range_does_not_overrule_a_stated_one(statement, given, prior, need):
    finding = sp.check(statement, given, prior=prior)
    assert finding.verdict == "undecided"
    assert need in finding.reason


def test_what_a_prior_adds_to_the_hypotheses_is_shown():
    finding = sp.check("b*p >= b", "b < 1", prior="u_shaped(a=1/2)")
    assert (finding.verdict, finding.assumed) == ("proved", ("b > 0", "p >= 1", "p is an integer"))
    assert sp.check("b*p >= b", ["0 < b < 1", "p == 3"], prior="u_shaped(a=1/2)").assumed == ()


@pytest.mark.parametrize(
    "statement",
    ["diff(y, x) == 0", "integral(y, x, 0, 1) == 1/3", "sup(y, x, 0, 1) <= y", "increasing(y, x)"],
)
def test_a_name_that_an_equation_ties_to_the_variable_is_not_silently_held_fixed(statement):
    finding = sp.check(statement, ["y == z", "z == x^2"])
    assert finding.verdict == "undecided"
    assert "holds y fixed" in finding.reason
    assert sp.check("diff(x*y, x) == y", "y == z^2").verdict == "proved"


@pytest.mark.parametrize("given", ["(x > 0 and y == x) or (x < 0 and y == -x)", "x^2 <= y <= x^2"])
def test_a_tie_may_stand_in_an_alternative_or_in_two_inequalities(given):
    assert "holds y fixed" in sp.check("diff(y, x) == 1", given).reason
