"""`compute` against mpmath: each printed digit is right, and what has no value is refused."""

import pickle

import pytest
import sympy as sy
from flint import arb
from mpmath import mp

import shrinkproof as sp
from shrinkproof.numerics.arithmetic.value import Value
from shrinkproof.numerics.claims.evaluation import digits as digits_module
from shrinkproof.theory.formulas.evidence import Evidence, Number
from shrinkproof.theory.precision import working_precision

JZS = (
    "integral((1 + n*g)^(-1/2)*(1 + t^2/((1 + n*g)*(n - 1)))^(-n/2)*(2*pi)^(-1/2)*g^(-3/2)"
    "*exp(-1/(2*g)), g, 0, oo)/(1 + t^2/(n - 1))^(-n/2)"
)


def assert_digits(value, true, digits, proven=True):
    with mp.workdps(digits + 150):
        exact = true()
        unit = mp.mpf(10) ** (mp.floor(mp.log10(abs(exact))) + 1 - digits)
        assert abs(mp.mpf(str(value)) - exact) < unit
    assert (value.digits, value.proven) == (digits, proven)


@pytest.mark.parametrize("digits", [15, 50, 300])
@pytest.mark.parametrize(
    ("formula", "true"),
    [
        ("-integral(exp(-x)/(1 + x), x, 0, oo)", lambda: -mp.e * mp.e1(1)),
        ("sum(1/(k^2*2^k), k, 1, oo)", lambda: mp.polylog(2, 0.5)),
        ("limit((1 + 2/n)^n, n, oo)", lambda: mp.exp(2)),
        (
            "exp(pi*sqrt(163)) - 640320^3 - 744",
            lambda: mp.exp(mp.pi * 163 ** mp.mpf(0.5)) - 640320**3 - 744,
        ),
        ("integral(exp(-x^2), x, 0, 9) - sqrt(pi)/2", lambda: -mp.sqrt(mp.pi) * mp.erfc(9) / 2),
    ],
)
def test_digits(formula, true, digits):
    assert_digits(sp.compute(formula, digits=digits), true, digits)


def test_a_bayes_factor_agrees_with_quadrature_in_the_logarithm():
    n, t = 10_000, 1000

    def integrand(u):
        g = mp.exp(u)
        odds = (1 + t**2 / ((1 + n * g) * (n - 1))) / (1 + mp.mpf(t**2) / (n - 1))
        return odds ** (-n // 2) * mp.exp(-1 / (2 * g)) / mp.sqrt(2 * mp.pi * g * (1 + n * g))

    with mp.workdps(25):
        peak = integrand(mp.mpf(5))
        true = peak * mp.quad(lambda u: integrand(u) / peak, [-2, 2, 4, 6, 10, 20, 40, 70])
    assert_digits(sp.compute(JZS, at={"n": n, "t": t}), lambda: true, 15)


def test_lists_vary_with_the_last_name_fastest():
    values = sp.compute("diff(f(x), x)", at={"a": "2..3", "x": [1, 5]}, let={"f(u)": "u^a"})
    assert [value.exact for value in values] == [2, 10, 3, 75]
    assert isinstance(sp.compute("x", at={"x": [1]}), list)


def test_a_default_of_the_prior_can_be_varied(cli):
    outcome = cli(
        "compute", "weight(2)", "--prior", "horseshoe", "--at", "tau=0.1", "--format", "json"
    )
    assert outcome.records[0]["value"] == str(
        sp.shrinkage_weight("horseshoe(tau=0.1)", 2, digits=15)
    )
    assert cli("compute", "weight(2)", "--prior", "horseshoe").err == "prior: horseshoe(tau=1)\n"


@pytest.mark.parametrize(
    ("formula", "text", "exact"),
    [
        ("log(6) - log(2) - log(3)", "0", 0),
        ("-integral(1/x, x, 0, 1)", "-oo", -sy.oo),
        ("sum(1/k, k, 1, 3)", "1.83333333333333", sy.Rational(11, 6)),
    ],
)
def test_exact_values_survive_pickling(formula, text, exact):
    value = pickle.loads(pickle.dumps(sp.compute(formula)))
    assert (str(value), value.exact, value.proven) == (text, exact, True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-x/x", "--at", "x=1,0"], "no value at x = 0: it needs x != 0"),
        (["0*integral(1/x, x, 0, 1)"], "0*oo"),
        (["limit(1/x, x, 0)"], "no limit"),
        (["diff(abs(x), x)", "--at", "x=0"], "it needs x != 0"),
        (["x + y", "--at", "x=1"], "no value is given for y"),
        (["e^2"], "exp(1)"),
        (["x", "--at", "x=1", "--at", "z=1"], "z is given a value"),
        (["x", "--at", "x=1", "--let", "x=2"], "x has a value already"),
        (["weight(1)", "--prior", "horseshoe(tau=2)", "--at", "tau=1"], "tau has a value already"),
        (["weight(1)", "--prior", "horseshoe", "--at", "tau=-1"], "the prior needs tau > 0"),
        (["n", "--integer", "n", "--at", "n=1/2"], "n must be an integer"),
        (["1 < 2"], "use check"),
        (["1 + O(x)", "--at", "x=1"], "O and o have no value"),
        (["1 +"], "of '1 +'"),
        (["pi", "--digits", "2001"], "2,000"),
        (["pi", "--digit", "3"], "no such option: --digit"),
    ],
)
def test_bad_input_names_its_cause(cli, arguments, cause):
    status, out, err = cli("compute", *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_a_value_that_falls_short_shows_only_its_digits(cli):
    formula = "sum((-1)^k/log(k)^3, k, 2, oo)"
    outcome = cli("compute", formula, "--digits", "40", "--format", "json")
    (record,) = outcome.records
    true = mp.nsum(lambda k: (-1) ** k / mp.log(k) ** 3, [2, mp.inf])
    assert outcome.status == 3
    assert f"{record['digits']} of 40 digits" in record["note"]
    assert len(record["value"]) - 1 == record["digits"] > 5
    assert abs(float(record["value"]) - true) < 10 ** (1 - record["digits"])


def test_a_ball_around_zero_gives_no_digit():
    with pytest.raises(sp.PrecisionError, match="0 within"):
        sp.compute("integral(exp(cos(x))*cos(sin(x)), x, 0, pi) - pi")


def test_the_literal_evaluator_catches_a_wrong_value(monkeypatch):
    wrong = Number(sy.sqrt(2) + sy.Rational(1, 10**40), Evidence.EXACT)
    monkeypatch.setattr(digits_module, "value_of", lambda expr, bits: wrong)
    with pytest.raises(sp.PrecisionError, match="an error in shrinkproof"):
        sp.compute("sqrt(2)")


def test_a_variable_does_not_displace_a_column(cli, tmp_path):
    cli("compute", "-value", "--at", "value=2", "--digits", "2", "--out", tmp_path / "a.csv")
    header, row = (tmp_path / "a.csv").read_text().splitlines()
    assert header.startswith("formula,prior,at value,value,")
    assert row.startswith("'-value,,2,-2.0,")


@pytest.mark.parametrize(
    ("formula", "true"),
    [
        ("integral(integral(1/(1 - x*y), y, 0, 1), x, 0, 1)", lambda: mp.zeta(2)),
        ("integral(integral(exp(-x*y - x)/sqrt(y), y, 0, oo), x, 0, oo)", lambda: mp.pi),
        (
            "integral(integral(exp(-x^2 - y^2 - x*y), y, -oo, oo), x, -oo, oo)",
            lambda: 2 * mp.pi / mp.sqrt(3),
        ),
        (
            "integral(integral(y*exp(-(y - 3*x)^2), y, -oo, oo), x, 0, 1)",
            lambda: 3 * mp.sqrt(mp.pi) / 2,
        ),
    ],
)
def test_a_double_integral_is_proven_through_its_inner_closed_form(formula, true):
    assert_digits(sp.compute(formula, digits=40), true, 40)


def test_a_double_integral_without_one_is_estimated_to_its_digits():
    # The integrand is the derivative in y of exp(sin(x*y))*sqrt(y)/sqrt(x).
    inner = "integral(exp(sin(x*y))*(x*y*cos(x*y) + 1/2)/sqrt(x*y), y, 0, 1)"
    with mp.workdps(30):
        true = 2 * mp.quad(lambda u: mp.exp(mp.sin(u * u)), [0, 1])
    assert_digits(sp.compute(f"integral({inner}, x, 0, 1)", digits=20), lambda: true, 20, False)


def test_a_closed_form_shows_a_zero_to_be_exact():
    assert sp.compute("integral(sin(x), x, 0, 2*pi)").exact == 0


@pytest.mark.parametrize(
    ("formula", "true"),
    [
        ("lowergamma(25000, 19500)", lambda: mp.gammainc(25000, 0, 19500)),
        ("hyp1f1(5/2, 10^6, 9*10^5)", lambda: mp.hyp1f1(2.5, 10**6, 9 * 10**5)),
        (
            "sum(exp(-50000)*50000^j/factorial(j), j, 0, 49000)",
            lambda: mp.gammainc(49001, 50000, regularized=True),
        ),
    ],
)
def test_a_tail_with_a_large_parameter(formula, true):
    assert_digits(sp.compute(formula, digits=30), true, 30)


def test_a_long_mantissa_with_a_huge_exponent_is_printed():
    with working_precision(20_000):
        value = Value(Number(arb(10) ** 1_000_000 / 3, Evidence.ENCLOSED), 4, "ball")
    assert str(value) == "3.333e+999999"
