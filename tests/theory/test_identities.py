"""Special values and relations: each rule against balls, and what `is_zero` makes of them."""

from itertools import product

import pytest
import sympy as sy
from flint import arb, fmpq

from shrinkproof.theory.errors import UndefinedError
from shrinkproof.theory.formulas.build import FormulaBuilder
from shrinkproof.theory.formulas.literal import Literal
from shrinkproof.theory.formulas.printing import formula_text
from shrinkproof.theory.formulas.records import BY_NAME
from shrinkproof.theory.formulas.records.identities import IDENTITIES
from shrinkproof.theory.formulas.records.record import record_tree
from shrinkproof.theory.formulas.signs import constant_sign, is_zero
from shrinkproof.theory.formulas.special import reduced
from shrinkproof.theory.precision import working_precision

HALVES = [fmpq(n, 2) for n in (-4, -3, -2, -1, 0, 1, 2, 3, 4, 6)]
PLACES = [fmpq(n, 4) for n in (-8, -3, 0, 1, 2, 4, 8)]
NAMES = {name: sy.Symbol(name, real=True) for name in "abcxu"}
NAMES |= {name: sy.Symbol(name, positive=True) for name in "pqt"}


def formula(text):
    """p, q and t are positive, and 0 < u < 1."""
    return FormulaBuilder(NAMES.get).term(record_tree(text))


def sign(e):
    if e.is_number:
        return constant_sign(e)
    e = sy.factor(e.xreplace({NAMES["u"]: 1 / (1 + sy.Dummy(positive=True))}))
    return 1 if e.is_positive else -1 if e.is_negative else None


def defined_points(record):
    """The values are the records', which test_records.py holds against mpmath."""
    count = len(record.arguments.split()) - 1
    halves = [HALVES[0], *HALVES[3:]] if count == 3 else HALVES
    for point in product(*[halves] * count, PLACES):
        try:
            value = arb(record.value(*point))
        except UndefinedError:
            continue
        if value.is_finite():
            yield record.named(point), value


def is_close(x, y):
    return abs(arb(x) - y) < 1e-12 * (1 + abs(y))


@pytest.mark.parametrize("name", IDENTITIES)
def test_each_rule_holds_wherever_its_condition_does(name):
    known = IDENTITIES[name]
    exact = {*known.values, *(rule for _, rule in known.splits)}
    unused = {*exact, *known.images}
    with working_precision(100):
        for names, value in defined_points(BY_NAME[name]):
            at = Literal(names)
            for rule in (*exact, *known.images):
                form, _, condition = rule.partition(" if ")
                if condition and not at.truth(record_tree(condition)):
                    continue
                try:
                    found = arb(at.value(record_tree(form)))
                except UndefinedError:
                    assert rule not in exact, (rule, names)  # A reflection has poles.
                    continue
                if found.is_finite():
                    assert is_close(found, value), (rule, names)
                    unused.discard(rule)
    assert not unused


@pytest.mark.parametrize("name", [name for name, known in IDENTITIES.items() if known.steps])
def test_each_step_and_differential_equation(name):
    known, record = IDENTITIES[name], BY_NAME[name]
    numbers = {"a": fmpq(3, 7), "b": fmpq(9, 5), "c": fmpq(5, 3), "nu": fmpq(2, 7), "n": fmpq(2)}
    names = {x: numbers.get(x, fmpq(3, 8)) for x in record.arguments.split()}

    def shifted(argument, by):
        return record.value(*(names | {argument: names[argument] + by}).values())

    with working_precision(300):
        h = fmpq(1, 2**50)
        before, v, after = (shifted("z", by) for by in (-h, 0, h))
        at = Literal(names | {"v": v, "w": (after - before) / (2 * h)})
        for argument, way, text in known.steps:
            assert is_close(at.value(record_tree(text)), shifted(argument, way))
        if known.bend:
            assert is_close(at.value(record_tree(known.bend)), (after - 2 * v + before) / h**2)


@pytest.mark.parametrize(
    ("call", "simpler"),
    [
        ("hyperu(1, 1, t)", "exp(t)*E1(t)"),
        ("hyperu(a, a + 1, t)", "t^(-a)"),
        ("uppergamma(2, x)", "x*exp(-x) + exp(-x)"),
        ("hyp2f1(1, 1/2, 3/2, -t^2)", "atan(t)/t"),
        ("hyp1f1(p, p + 1, -t)", "p*lowergamma(p, t)/t^p"),
        ("zeta(4) + zeta(-1)", "pi^4/90 - 1/12"),
        # Just outside a condition, nothing changes.
        ("hyp1f1(1, 2, x)", None),
        ("hyp1f1(a, a + 1, -t)", None),
        ("hyp1f1(1, p, t)", None),
        ("hyp2f1(a, b, b, x)", None),
        ("besseli(1/2, x)", None),
        ("expint(2, x)", None),
        ("betainc(1, b, u)", None),
    ],
)
def test_reduced(call, simpler):
    found = reduced(formula(call), sign)
    assert formula_text(found) == formula_text(formula(simpler or call))


IDENTICAL = [
    "hyp1f1(a, b, x) == exp(x)*hyp1f1(b - a, b, -x)",
    "(b - a)*hyp1f1(a - 1, b, x) + (2*a - b + x)*hyp1f1(a, b, x) == a*hyp1f1(a + 1, b, x)",
    "b*hyp1f1(a, b, x) - b*hyp1f1(a - 1, b, x) == x*hyp1f1(a, b + 1, x)",
    "hyperu(a, b, t) == t^(1 - b)*hyperu(a - b + 1, 2 - b, t)",
    "hyperu(a, b, t) - a*hyperu(a + 1, b, t) == hyperu(a, b - 1, t)",
    "hyp2f1(a, b, c, u) == (1 - u)^(c - a - b)*hyp2f1(c - a, c - b, c, u)",
    "hyp2f1(a, b, c, -t) == (1 + t)^(-b)*hyp2f1(c - a, b, c, t/(1 + t))",
    "(b - a)*hyp2f1(a, b, c, u) + a*hyp2f1(a + 1, b, c, u) == b*hyp2f1(b + 1, a, c, u)",
    "hyp2f1(1/2, 1/2, 3/2, u^2) == asin(u)/u",
    "hyp2f1(-2, b, c, 1) == (c - b)*(c - b + 1)/(c*(c + 1))",
    "besselk(a + 1, t) - besselk(1 - a, t) == 2*a*besselk(a, t)/t",
    "besseli(0, x)*x - besseli(2, x)*x == 2*besseli(1, x)",
    "besseli(a, t)*besselk(a + 1, t) + besseli(a + 1, t)*besselk(a, t) == 1/t",
    "besseli(-a, t) - besseli(a, t) == 2*sin(pi*a)*besselk(a, t)/pi",
    "besselk(5/2, t) == sqrt(pi/(2*t))*exp(-t)*(1 + 3/t + 3/t^2)",
    "besseli(3/2, t) == sqrt(2/(pi*t))*(cosh(t) - sinh(t)/t)",
    "lowergamma(a + 1, t) == a*lowergamma(a, t) - t^a*exp(-t)",
    "a*expint(a + 1, t) + t*expint(a, t) == exp(-t)",
    "betainc(p, q, u) + betainc(q, p, 1 - u) == Beta(p, q)",
    "betainc(p + 1, q, u) + betainc(p, q + 1, u) == betainc(p, q, u)",
    "Gamma(x)*Gamma(x + 1/2) == 2^(1 - 2*x)*sqrt(pi)*Gamma(2*x)",
    "Gamma(x)*Gamma(1 - x) == pi/sin(pi*x)",
    "Gamma(1/2 + x)*Gamma(1/2 - x) == pi/cos(pi*x)",
    "Gamma(1/3)*Gamma(2/3) == 2*pi/sqrt(3)",
    "loggamma(t + 2) == loggamma(t) + log(t*(t + 1))",
    "loggamma(2*t) == loggamma(t) + loggamma(t + 1/2) + (2*t - 1)*log(2) - log(pi)/2",
    "digamma(1 - x) - digamma(x) == pi/tan(pi*x)",
    "2*digamma(2*x) == digamma(x) + digamma(x + 1/2) + log(4)",
    "polygamma(1, x) + polygamma(1, 1 - x) == pi^2/sin(pi*x)^2",
    "zeta(a, t) == zeta(a, t + 1) + t^(-a)",
    "zeta(3, t) == -polygamma(2, t)/2",
    "digamma(1/2) + polygamma(1, 1) + polygamma(2, 1) == digamma(1) - log(4) + zeta(2) - 2*zeta(3)",
]


@pytest.mark.parametrize("identity", IDENTICAL)
def test_an_identity_is_proved(identity):
    left, right = map(formula, identity.split("=="))
    assert is_zero(left - right, sign)


@pytest.mark.parametrize(
    "near_miss",
    [
        "hyp1f1(a, b, x) == exp(x)*hyp1f1(b - a + 1, b, -x)",
        "hyperu(a, b, t) == t^(1 - b)*hyperu(a - b + 1, 1 - b, t)",
        "hyp2f1(a, b, c, x) == (1 - x)^(-a)*hyp2f1(a, c - b, c, x/(x - 1))",  # Not beyond 1.
        "besseli(a, t) == besseli(-a, t)",
        "besseli(a, t)*besselk(a + 1, t) + besseli(a + 1, t)*besselk(a, t) == -1/t",
        "besseli(a, t)*besselk(a + 1, 2*t) + besseli(a + 1, t)*besselk(a, 2*t) == 1/t",
        "Gamma(x)*Gamma(2 - x) == pi/sin(pi*x)",
        "1/Gamma(floor(x) + 1)/Gamma(1 - floor(x)) == sin(pi*floor(x))/(pi*floor(x))",
        "Gamma(abs(x) + x + 1)*(abs(x) - x) == 0",
        "hyp1f1(abs(x) + x, b, t) == hyp1f1(abs(x) + x + 1, b, t)",
    ],
)
def test_a_near_miss_is_not(near_miss):
    left, right = map(formula, near_miss.split("=="))
    assert not is_zero(left - right, sign)
