"""The literal evaluator against mpmath and fractions, and the built formulas against it."""

import mpmath
import pytest
import sympy as sy
from flint import arb, fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from shrinkproof.theory.claims.claim import Claim
from shrinkproof.theory.claims.grammar import StatementBuilder, symbol
from shrinkproof.theory.claims.problem import read_problem
from shrinkproof.theory.errors import UndefinedError
from shrinkproof.theory.formulas.build import parse_formula
from shrinkproof.theory.formulas.constants import ball_of
from shrinkproof.theory.formulas.functions import FUNCTIONS, substitute
from shrinkproof.theory.formulas.literal import Literal
from shrinkproof.theory.formulas.syntax import parse
from shrinkproof.theory.precision import working_precision


def built(text):
    return read_problem(Claim(states=f"{text} == 0")).goals[0].condition.left


@pytest.mark.parametrize("name", sorted(FUNCTIONS))
def test_each_function_agrees_with_mpmath_and_with_what_is_built(name):
    count = StatementBuilder.functions[name][1][0]
    arguments = ["1.7"] if name.endswith("cosh") else ["0.3", "1.2", "0.7", "0.4"][:count]
    if name in ("polygamma", "zeta_derivative"):
        arguments[0] = "2"
    others = {
        "log2": lambda x: mpmath.log(x, 2), "log_ratio": lambda x: mpmath.log(x) / (x - 1),
        "Phi": mpmath.ncdf, "ceiling": mpmath.ceil, "abs": abs, "min": min, "max": max,
        "betainc": lambda a, b, x: mpmath.betainc(a, b, 0, x), "hurwitz_zeta": mpmath.zeta,
        "uppergamma": mpmath.gammainc, "lowergamma": lambda a, x: mpmath.gammainc(a, 0, x),
        "probit": lambda q: mpmath.sqrt(2) * mpmath.erfinv(2 * q - 1),
        "zeta_derivative": lambda n, s: mpmath.zeta(s, 1, int(n)),
        "abramowitz": lambda m, z: mpmath.quad(
            lambda r: r**m * mpmath.exp(-r * r - z / r), [0, 0.1, 1, 4, 16]
        ),
    }  # fmt: skip
    plain = name.replace("arc", "a") if name == "Phi" else name.replace("arc", "a").lower()
    text = f"{name}({', '.join(arguments)})"
    with working_precision(200):
        true = arb((others.get(plain) or getattr(mpmath, plain))(*map(mpmath.mpf, arguments)) * 1)
        for ball in (arb(Literal({}).value(parse(text))), ball_of(built(text))):
            assert abs(ball - true) < 1e-50


@pytest.mark.parametrize(
    "text", ["1/x", "log(x)", "sqrt(x - 1)", "Gamma(x - 2)", "x^-1.5", "asin(x + 2)", "0*(1/x)"]
)
def test_what_has_no_value_says_so(text):
    with pytest.raises(UndefinedError):
        Literal({"x": fmpq(0)}).value(parse(text))


kinked = st.recursive(
    st.sampled_from(["x", "y", "x", "1", "2", "4", "-1/2"]),
    lambda inner: st.one_of(
        st.builds("{}({}, {})".format, st.sampled_from(["min", "max"]), inner, inner),
        st.builds("{}({}, {}, {})".format, st.sampled_from(["min", "max"]), inner, inner, inner),
        st.builds("{}({})".format, st.sampled_from(["abs", "sign", "floor", "ceil"]), inner),
        st.builds("({} {} {})".format, inner, st.sampled_from("+-*"), inner),
        st.builds("cases({} <= {}, {}, {})".format, inner, inner, inner, inner),
    ),
    max_leaves=14,
)
halves = st.integers(-9, 9)


@settings(max_examples=8 * settings().max_examples)
@given(kinked, halves, halves)
def test_building_a_formula_keeps_its_value(text, x, y):
    point = {"x": fmpq(x, 2), "y": fmpq(y, 2)}
    values = {symbol(name): sy.Rational(str(value)) for name, value in point.items()}
    assert str(substitute(built(text), values)) == str(Literal(point).value(parse(text)))


@pytest.mark.parametrize(
    ("text", "true"),
    [
        ("abs(log(erf(30)))", lambda: -mpmath.log1p(-mpmath.erfc(30))),
        ("sqrt(log(erf(30))^2)", lambda: -mpmath.log1p(-mpmath.erfc(30))),
        ("max(acos(0.9999999), 0)", lambda: mpmath.acos(mpmath.mpf("0.9999999"))),
        ("abs(1/(erf(30) - 1))", lambda: 1 / mpmath.erfc(30)),
    ],
)
def test_a_constant_that_sympy_would_misjudge_keeps_its_value(text, true):
    with working_precision(4000):
        assert abs(ball_of(parse_formula(text)) / arb(true()) - 1) < 1e-100
