from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy as sy
from hypothesis import given
from hypothesis import strategies as st

from shrinkproof import InputError
from shrinkproof.theory.formulas.build import parse_formula
from shrinkproof.theory.formulas.lists import parse_assignments, parse_list
from shrinkproof.theory.formulas.numbers import exact
from shrinkproof.theory.formulas.printing import decimal_text, formula_text
from shrinkproof.theory.formulas.symbols import KAPPA, LAMBDA


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1+2^2", 5),
        ("-2^2", -4),
        ("2^3^2", 512),
        ("2**-1", sy.Rational(1, 2)),
        ("8/2/2", 2),
        ("1-2-3", -4),
        ("007 + .5 + 1. + 1E2", sy.Rational(217, 2)),
        ("0.1+0.2", sy.Rational(3, 10)),
        ("Gamma(5) * Beta(2, 3)", 2),
        ("log(8, 2)", 3),
        ("1/(1+\N{GREEK SMALL LETTER LAMDA}\N{SUPERSCRIPT TWO})", 1 / (1 + LAMBDA**2)),
        ("1 \N{MINUS SIGN} \N{GREEK SMALL LETTER KAPPA}\N{NO-BREAK SPACE}", 1 - KAPPA),
    ],
)
def test_reads_as_a_mathematician_would(text, expected):
    assert parse_formula(text) == expected


@pytest.mark.parametrize("name", ["lambda", "beta", "gamma", "zeta", "N", "S", "E", "I", "if"])
def test_reserved_words_of_python_and_sympy_are_names(name):
    assert parse_formula(name).is_Symbol


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("2kappa", r"operator such as \* is missing before 'kappa' at position 2"),
        ("(1+2", r"expected '\)'"),
        ("1+*2", "position 3"),
        ("__import__('os')", "unexpected character"),
        ("kappa.real", "unexpected character"),
        ("sinn(1)", r"did you mean sin"),
        ("exp(1, 2)", "takes 1 argument"),
        ("1/0", "division by zero"),
        ("sqrt(-1)", "not real"),
        ("(-8)^(1/3)", "not real"),
        ("abs(sin(pi*log(8)/log(2) + log(6) - log(2) - log(3)))", "too near 0"),
        ("1 < 2", "expected a number"),
        ("9**9**9", "exponent may not exceed"),
        ("1e99999999999999", "4,000 digits"),
        ("sin(exp(exp(exp(10))))", "may not exceed"),
        ("(" * 100 + "1" + ")" * 100, "nested"),
        ("-" * 1000 + "1", "nested"),
        ("1+" * 5000 + "1", "5,000 characters"),
    ],
)
def test_bad_formulas_name_their_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_formula(text)


@pytest.mark.parametrize(
    ("text", "log_of_value"),
    [
        ("12^0.123456789", lambda: mpmath.mpf("0.123456789") * mpmath.log(12)),
        ("exp(1e12*log(3))", lambda: 10**12 * mpmath.log(3)),
        ("log(1 + exp(-185))", lambda: -185),
        ("abs(loggamma(1 + exp(-185)))", lambda: mpmath.log(mpmath.euler) - 185),
        ("7^999999", lambda: 999999 * mpmath.log(7)),
        ("Gamma(10^9)", lambda: mpmath.loggamma(10**9)),
    ],
)
def test_numbers_too_large_to_write_out_keep_their_value(text, log_of_value):
    value = mpmath.log(mpmath.mpf(parse_formula(text).evalf(30)))
    assert value == pytest.approx(log_of_value(), rel=1e-12)


@pytest.mark.parametrize(
    "value", [0.9, "0.9", "9/10", Fraction(9, 10), Decimal("0.9"), np.float64(0.9), sy.Float("0.9")]
)
def test_every_spelling_of_a_decimal_is_exact(value):
    assert exact(value) == sy.Rational(9, 10)


@pytest.mark.parametrize("value", [float("nan"), float("inf"), True, None, 1j, [1]])
def test_what_is_not_a_number_is_refused(value):
    with pytest.raises(InputError):
        exact(value)


@given(st.fractions(), st.integers(-400, 400))
def test_printed_numbers_read_back(fraction, exponent):
    number = exact(fraction) * sy.Integer(10) ** exponent
    assert exact(formula_text(number)) == exact(decimal_text(number)) == number


def test_lists():
    assert parse_list("-1:1:5") == [exact(x) for x in np.linspace(-1, 1, 5)]
    assert parse_list("1e-300:1:4:log") == [exact(f"1e-{n}") for n in (300, 200, 100, 0)]
    assert parse_list("-2..0, max(1, 2), 1/3") == [-2, -1, 0, 2, sy.Rational(1, 3)]
    assert list(map(float, parse_list("2:50:7:log"))) == pytest.approx(np.geomspace(2, 50, 7))


@pytest.mark.parametrize(
    "text", ["", "1,,2", "9..7", "1.5..3", "0:1", "0:1:0", "0:1:5:log", "1..1e12", "0:1:1e9", "a"]
)
def test_bad_lists_are_refused(text):
    with pytest.raises(InputError):
        parse_list(text)


def test_a_name_is_assigned_once():
    with pytest.raises(InputError, match="twice"):
        parse_assignments(["w=1", "w=2"])
