import pickle
from itertools import pairwise

import mpmath
import pytest
import sympy as sy
from hypothesis import given
from hypothesis import strategies as st

from shrinkproof.reports.api.tail_report import describe_tail
from shrinkproof.theory.formulas.build import parse_formula
from shrinkproof.theory.formulas.symbols import T, named
from shrinkproof.theory.sparsity.monotone import direction
from shrinkproof.theory.sparsity.tail import TailForm
from shrinkproof.theory.sparsity.theorems import MEANINGS, THEOREMS


def with_L(factor, a="1/2"):
    return describe_tail(f"polynomial_tail(a={a}, L=t/(1+t)*({factor}))")


@pytest.mark.parametrize(
    ("prior", "a", "K"),
    [
        ("horseshoe(tau=1e-4)", 0.5, 0.318309886184),
        ("strawderman_berger", 0.5, 0.5),
        ("neg(a=3/4)", 0.75, 0.75),
        ("tpbn(a=3/4, b=1/2)", 0.75, 0.417313420837),
        ("gdp(alpha=1, eta=1)", 0.5, 0.626657068658),
        ("gdp(alpha=3/2, eta=2)", 0.75, 2.46653687599),
        ("half_t(nu=3/2)", 0.75, 0.565627864802),
        ("inverse_gamma(alpha=1/2, beta=1/2)", 0.5, 0.398942280401),
        ("polynomial_tail(a=1/2, L=exp(-1/(2*t)), tau=1e-3)", 0.5, 0.398942280401),
        ("polynomial_tail(a=1/2, L=min(t, 1))", 0.5, 0.25),
        ("density(1/(1 + lambda^2))", 0.5, 0.636619772368),
    ],
)
def test_priors_inside_the_class(prior, a, K):
    report = describe_tail(prior)
    assert float(report["tail_a"].value) == a
    assert float(report["tail_K"].value) == pytest.approx(K, rel=1e-11)
    for key in ("slowly_varying", "assumption_2_1", "non_decreasing", "theorem_3_1", "risk_bounds"):
        assert report[key].value is True
    for key in ("horseshoe_type", "theorem_3_4", "exact_minimax", "abos"):
        assert report[key].value is (a == 0.5)
    assert {finding.mark for finding in report.values()} <= MEANINGS.keys()
    assert repr(pickle.loads(pickle.dumps(report))) == repr(report)


def test_horseshoe_plus_is_horseshoe_type_but_no_result_covers_it():
    report = describe_tail("horseshoe_plus")
    assert report["horseshoe_type"].value is report["non_decreasing"].value is True
    assert report["bounded_above"].value is False
    assert [report[theorem.key].value for theorem in THEOREMS] == [False] * len(THEOREMS)


@pytest.mark.parametrize(
    ("factor", "slow", "below", "above", "rising"),
    [
        ("log(3 + t)^(1/4)", True, True, False, True),
        ("1/log(3 + t)", True, False, True, False),
        ("exp(sqrt(log(1 + t)))", True, True, False, True),
        ("(1 + t)^(1/10)", False, True, False, True),
        ("(1 + t)^(-1/10)", False, False, True, False),
        ("exp(-t)", False, False, True, False),
        ("2 + sin(log(t))", False, True, True, False),
        ("2 + sin(log(log(3 + t)))", True, True, True, False),
        ("1 + 9*exp(-t)", True, True, True, False),
        ("1 + 1/(9 + 9*t)", True, True, True, True),
    ],
)
def test_a_typed_L(factor, slow, below, above, rising):
    report = with_L(factor)
    keys = ("slowly_varying", "bounded_below", "bounded_above", "non_decreasing")
    assert [report[key].value for key in keys] == [slow, below, above, rising]
    assert report["theorem_3_4"].value is (slow and below and above and rising)


def test_a_power_hidden_in_L_moves_into_a():
    report = with_L("(1 + t)^(1/10)")
    assert report["regular_a"].value == sy.Rational(2, 5)
    assert report["horseshoe_type"].value is report["theorem_3_1"].value is False
    assert with_L("(1 + t)^(1/10)", a="3/5")["horseshoe_type"].value is True


def test_the_earlier_testing_result_allows_a_slowly_growing_L():
    answers = [with_L(f"log(3 + t)^({k})")["risk_bounds"].value for k in ("1/4", "1/2")]
    assert answers == [True, False]


def test_K_normalises_a_typed_L():
    def density(v):
        return mpmath.exp(v / 2) / (1 + mpmath.exp(v)) * mpmath.log(3 + mpmath.exp(v))

    K = with_L("log(3 + t)")["tail_K"].value
    assert abs(K * mpmath.quad(density, mpmath.linspace(-120, 120, 41)) - 1) < 1e-13


def test_symbolic_parameters_give_conditions():
    nu = named("nu")
    applies = describe_tail("half_t")["theorem_3_1"].value
    assert [bool(applies.subs(nu, value)) for value in (0.9, 1, 1.9, 2)] == [0, 1, 1, 0]
    assert with_L("log(3 + t)^k")["assumption_2_1"].value == sy.Eq(named("k"), 0)
    assert describe_tail("tpbn")["non_decreasing"].value is True


def test_no_result_applies_where_a_parameter_makes_the_prior_improper():
    report = describe_tail("polynomial_tail(a=1/2, L=(t/(1+t))^c)")
    for key in ("bounded_above", "theorem_3_1", "risk_bounds", "abos"):
        assert [bool(report[key].value.subs(named("c"), c)) for c in (-1, 0.5, 0.6)] == [0, 0, 1]


def test_a_flat_record_keeps_the_marks():
    record = describe_tail("horseshoe").record()
    assert (record["tail_a"], record["tail_abos"]) == ("1/2", "yes")
    assert "seen: abos;" in record["tail_provenance"]


def test_improper_priors_and_the_first_papers_families():
    assert describe_tail("density(1/sqrt(t))")["theorem_3_1"].value is False
    assert describe_tail("half_cauchy") is None


ATOMS = st.sampled_from(["t", "1/t", "t/(1+t)", "log(1+t)", "exp(-t)", "log_ratio(t)", "t-2", "3"])
SHAPES = st.sampled_from(["({})*({})", "({})+({})", "({})-({})", "({})/({})", "min({},{})"])


@given(ATOMS, SHAPES, ATOMS, SHAPES, ATOMS)
def test_a_claimed_direction_is_the_true_one(first, inner, second, outer, third):
    f = parse_formula(outer.format(third, inner.format(first, f"({second})^2 + 1")))
    sign = direction(f)
    values = [f.subs(T, sy.Rational(7, 4) ** k).evalf(40) for k in range(-8, 9)]
    steps = [after - before for before, after in pairwise(values)]
    assert sign is None or all(sign * step >= -1e-30 and (sign or step == 0) for step in steps)


@pytest.mark.parametrize(
    ("L", "truth"),
    [
        ("exp(sqrt(log(1 + t))*(2 + sin(log(t))))", False),
        ("3 + sin(log(log(3 + t))) + sin(t)/(1 + t)", True),
    ],
)
def test_a_hard_oscillation_gets_no_wrong_answer(L, truth):
    assert TailForm(sy.S.Half, parse_formula(L)).slowly_varying.holds in (None, truth)
