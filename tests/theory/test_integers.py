"""What we say of formulas at the integers, against their values there."""

import mpmath
import pytest
import sympy as sy
from hypothesis import given, settings
from hypothesis import strategies as st

import shrinkproof as sp
from shrinkproof.theory.formulas.branches import floor, sign
from shrinkproof.theory.formulas.domains import at_integers
from shrinkproof.theory.formulas.functions import substitute
from shrinkproof.theory.formulas.integers import is_whole_valued

N = sy.Symbol("n", real=True)
small = st.integers(-4, 4)
factors = st.one_of(
    st.builds(lambda a, b: a * N + b, small, small),
    st.sampled_from([N**2, 2 ** (N**2 + 1), (-1) ** N, floor(N / 2), 2 * sign(N) + 2]),
)
products = st.builds(
    lambda parts, d: sy.Mul(*parts) / d,
    st.lists(factors, min_size=1, max_size=3),
    st.sampled_from([1, 2, 3, 4, 6, 12]),
)


@given(products)
def test_a_whole_valued_formula_has_whole_values(f):
    is_whole = all(substitute(f, {N: sy.Integer(n)}).is_Integer for n in range(-7, 8))
    assert is_whole_valued(f, [N]) <= is_whole
    assert not f.is_polynomial(N) or is_whole_valued(f, [N]) == is_whole


@settings(deadline=None)
@given(products, st.sampled_from([0, sy.S.Half, sy.Rational(1, 5)]))
def test_rewriting_keeps_the_values(f, shift):
    forms = [floor(f + shift), sy.sin(sy.pi * (f + shift)), sy.cos(sy.pi * f), (-1) ** floor(f)]
    for form in forms:
        for n in range(-3, 4):
            gap = substitute(form - at_integers(form, [N]), {N: sy.Integer(n)})
            assert abs(gap.evalf(30)) < 1e-20


def test_a_sum_of_floors():
    found = sp.compute("sum(floor(j*(2*j + 2)/6)/2^j, j, 1, oo)", digits=12)
    direct = mpmath.fsum(mpmath.ldexp(j * (j + 1) // 3, -j) for j in range(1, 90))
    assert float(found) == pytest.approx(float(direct), rel=1e-11)


@pytest.mark.parametrize(
    ("statement", "setting"),
    [
        ("floor((n + 1)*(n + 2)/6) == (n + 1)*(n + 2)/6 + o(1)", {"as_": "n -> oo"}),
        ("sum(sin(pi*j*(2*j + 2)/6)^2/j, j, 1, oo) < oo", {}),
        ("sin(pi*n*(2*n + 2)/6)^2 <= (n - 1234567)^2", {"given": "n >= 1"}),
        ("sin(pi*floor(x)*(2*floor(x) + 2)/6) == 0", {}),
    ],
)
def test_an_even_factor_does_not_cancel_a_six(statement, setting):
    assert sp.check(statement, integer="n" * ("n " in statement), **setting).verdict != "proved"
