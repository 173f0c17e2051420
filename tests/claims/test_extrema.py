"""Suprema that the prover does not find: each ball holds the truth, and is narrow."""

from dataclasses import dataclass

import pytest
import sympy as sy
from mpmath import mp

import shrinkproof as sp
from shrinkproof.numerics.claims.evaluation.values import value_of
from shrinkproof.theory.formulas.conditions import AllOf
from shrinkproof.theory.formulas.evidence import Evidence, Number
from shrinkproof.theory.formulas.terms import Routine, Supremum


def at_root(f, guess):
    return f(mp.findroot(lambda x: mp.diff(f, x), guess))


@pytest.mark.parametrize(
    ("formula", "true"),
    [
        (
            "sup(sin(x)*exp(-x^2), x, -oo, oo)",
            lambda: at_root(lambda x: mp.sin(x) * mp.exp(-x * x), 0.6),
        ),
        ("inf(gamma(x), x, 0, oo)", lambda: at_root(mp.gamma, 1.5)),
        ("sup(min(cos(x), x), x, 0, 2)", lambda: mp.findroot(lambda x: mp.cos(x) - x, 0.7)),
        ("sup(cos(x) + 2*exp(-1e50*(x^2 - 2)^2), x, 0, 3)", lambda: 2 + mp.cos(mp.sqrt(2))),
        ("sup(3*exp(-(log(x) - 500)^2)*cos(1/x) + 1/(1 + x), x, 0, oo)", lambda: 3),
        (
            "sup(x*cos(x), x, 0, integral(exp(-t^2), t, 0, 1))",
            lambda: (a := mp.erf(1) * mp.sqrt(mp.pi) / 2) * mp.cos(a),
        ),
    ],
)
def test_a_closed_form_is_enclosed(formula, true):
    value = sp.compute(formula, digits=20)
    with mp.workdps(60):
        assert abs(value - true()) <= value.error + 1e-45 < 1e-20
    assert value.proven


def test_a_bound_that_is_only_approached_is_exact():
    assert sp.compute("sup(-(2 + sin(x))/x, x, 1, oo)").exact == 0


@pytest.mark.parametrize("formula", ["sup(sin(x)/x, x, -1, 1)", "sup(cos(x)*sqrt(1 - x), x, 0, 2)"])
def test_a_hole_in_the_range_is_an_error(formula):
    with pytest.raises(sp.InputError, match="undefined"):
        sp.compute(formula)


def test_a_jump_at_an_end_is_refused():
    with pytest.raises(sp.PrecisionError, match="jumps at x = 3"):
        sp.compute("sup(floor(x), x, 0, 3)")


@pytest.mark.slow
def test_a_scan_finds_the_peak_of_a_prior_s_quantity():
    prior = "horseshoe(tau=1e-3)"
    value = sp.compute("sup(variance(x), x, 0, 9)", prior=prior)
    highest = max(sp.posterior_variance(prior, [3 + k / 1000 for k in range(3000)]))
    assert (value.proven, value.digits) == (False, 15)
    assert 0 <= value - highest < 1e-5


@dataclass(frozen=True)
class Logarithm(Routine):
    name: str = "logarithm"

    def read(self, arguments, bits):
        if arguments[0] > 10**12:
            raise sp.PrecisionError("it is out of reach")
        return Number(sy.log(arguments[0]), Evidence.EXACT)


def test_a_scan_gives_no_answer_while_it_still_rises():
    x = sy.Symbol("x", real=True)
    with pytest.raises(sp.PrecisionError, match="still rising towards x = oo"):
        value_of(Supremum.over(Logarithm()(x), x, AllOf(), sy.S.One, sy.oo), 40)
