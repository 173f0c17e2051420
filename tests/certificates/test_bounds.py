"""Each bound of the verifier lies on the right side of a value from 1F1, and not far from it."""

from contextlib import contextmanager

import mpmath
import pytest
import sympy as sy
from flint import arb, fmpq, fmpq_poly
from hypothesis import given
from hypothesis import strategies as st

import shrinkproof as sp
from shrinkproof.numerics.certificates.verifier.closed_forms import closed_form_bound, most_H2
from shrinkproof.numerics.certificates.verifier.document import Rejected, rounded_down, rounded_up
from shrinkproof.numerics.certificates.verifier.enclosures import Enclosures
from shrinkproof.numerics.certificates.verifier.exact_risk import coefficients, has_no_sign_change
from shrinkproof.numerics.certificates.verifier.refutations import limit_bound
from shrinkproof.numerics.certificates.verifier.stein import cell_bound, tail_bound
from shrinkproof.theory.precision import working_precision


def tenths(least, most):
    return st.integers(least, most).map(lambda n: n / 10)


@contextmanager
def enclosures(prior, p):
    with working_precision(96):
        yield Enclosures(sp.parse_prior(prior), p, 64)


def tilted(a, b, d=0):
    return f"u_shaped(a={a}, b={b}, h=exp({d}*kappa))"


def delta_and_gain(p, a, b, d, w):
    s, b = mpmath.mpf(p) / 2 + mpmath.mpf(str(a)), mpmath.mpf(str(b))
    M = [mpmath.beta(s + k, b) * mpmath.hyp1f1(s + k, s + k + b, d - w) for k in range(3)]
    delta = p - 2 * w * M[2] / M[1] + w * M[1] / M[0]
    return delta, 2 * M[1] / M[0] * delta


def least_delta(p, a, b, d, ws):
    return float(min(delta_and_gain(p, a, b, d, mpmath.mpf(w))[0] for w in ws))


SHAPES = {
    "p": st.integers(3, 20),
    "a": tenths(-10, 20),
    "b": tenths(1, 20),
    "d": st.integers(-9, 9),
}


@given(**SHAPES, start=st.integers(0, 40), halvings=st.integers(0, 8))
def test_a_cell_bound_is_low_and_of_second_order(p, a, b, d, start, halvings):
    width = 4 / 2**halvings
    with enclosures(tilted(a, b, d), p) as known:
        bound = cell_bound(known, fmpq(start), start + fmpq(4, 2**halvings))
        least = least_delta(p, a, b, d, [start + width * n / 8 for n in range(9)])
    assert least - (1 + start) * width**2 < float(bound) <= least + 1e-13


@given(**SHAPES, cut=st.integers(-3, -1))
def test_a_tail_bound_is_low_from_its_earliest_start(p, a, b, d, cut):
    with enclosures(tilted(a, b, d), p) as known:
        for start in (4**n for n in range(1, 8)):
            try:
                bound = float(tail_bound(known, fmpq(start), [fmpq(cut)], "any"))
            except Rejected:
                continue
            assert bound <= least_delta(p, a, b, d, [start, 2 * start, 10**7]) + 1e-13
    k0 = 1 / (1 + mpmath.exp(-cut))
    assert bound > p / 2 - a - 2 - 5 * (abs(d) * k0 + abs(1 - b) * k0 / (1 - k0)) - 1e-9


def test_a_falling_tail_cannot_start_inside_a_dip():
    assert least_delta(4, 0, 0.02, -3, [9]) < 0
    with enclosures(tilted(0, 0.02, -3), 4) as known:
        with pytest.raises(Rejected):
            tail_bound(known, fmpq(9), [fmpq(-1)], "falling")
        with pytest.raises(Rejected, match="outweigh"):
            tail_bound(known, fmpq(30), [fmpq(-1)], "falling")
        assert tail_bound(known, fmpq(400), [fmpq(-1)], "falling") == 0


def test_a_zero_limit_refutes_only_if_Q_rises():
    with enclosures(tilted(3, 0.9), 10) as known:
        assert limit_bound(known, fmpq(-2), "rising") == 0
    for prior in (tilted(3, 1), tilted(3, 2)):
        for trend in ("rising", "any"):
            with enclosures(prior, 10) as known, pytest.raises(Rejected):
                limit_bound(known, fmpq(-2), trend)


@given(p=SHAPES["p"], a=SHAPES["a"], b=tenths(1, 10), d=st.integers(-30, 9))
def test_the_closed_form_is_low_even_where_H_falls_steeply(p, a, b, d):
    with enclosures(tilted(a, b, d), p) as known:
        most = most_H2(known, [fmpq(0)], "rising" if d > 0 else "falling")
        assert most == max(d, 0)
        least = least_delta(p, a, b, d, [1.5**n for n in range(16)])
        assert float(closed_form_bound(known, most)) <= least + 1e-13


def test_the_rise_of_an_oscillating_H_is_bounded():
    kappas = [n / 2000 for n in range(2001)]
    Hs = [6 * k * mpmath.cos(6 * k) / (2 + mpmath.sin(6 * k)) for k in kappas]
    rise = Hs[-1] - min(Hs)
    with enclosures("u_shaped(a=0, b=1, h=2+sin(6*kappa))", 5) as known:
        most = most_H2(known, [fmpq(n, 50) for n in range(-400, 400)], "any")
    assert rise <= most < 1.1 * rise


@pytest.mark.parametrize(("nodes", "error"), [(2, 1e4), (8, 1e-2), (20, 1e-13)])
def test_coefficients_are_low_by_no_more_than_the_rule_allows(nodes, error):
    with enclosures(tilted(0.5, 0.5), 5) as known:
        bound = coefficients(known, [fmpq(n, 4) for n in range(17)], nodes, 7)[6]

        def integrand(w):
            return delta_and_gain(5, 0.5, 0.5, 0, w)[1] * w**7.5 * mpmath.exp(-w)

        true = mpmath.quad(integrand, [0, 16]) / mpmath.gamma(8.5)
        assert 0 < arb(str(true)) - bound < error


@given(root=st.integers(1, 99), lift=st.sampled_from([-1, 1]))
def test_descartes_test_never_passes_over_a_root(root, lift):
    f = fmpq_poly([-fmpq(root, 10), 1]) ** 2 * fmpq_poly([1, 0, 3]) + fmpq(lift, 10**30)
    near = fmpq(root, 10) - fmpq(1, 10**17), fmpq(root, 10) + fmpq(1, 10**17)
    assert has_no_sign_change(f, *near) == (lift > 0)
    assert not has_no_sign_change(f, fmpq(0), None)
    assert has_no_sign_change(f, fmpq(10), None)


@given(digits=st.integers(-(10**9), 10**9), exponent=st.integers(-500, 500))
def test_rounding_is_outwards_and_keeps_six_digits(digits, exponent):
    value = digits * sy.Integer(10) ** exponent
    with working_precision(96):
        ball = arb(fmpq(int(value.p), int(value.q)))
        low, high = sy.Rational(rounded_down(ball)), sy.Rational(rounded_up(ball))
    assert low <= value <= high
    assert high - low <= 3 * abs(value) / 10**5
