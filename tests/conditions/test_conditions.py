"""The hypotheses, the conditions, and Section 4's formulas."""

import pickle

import numpy as np
import pytest
import sympy as sy
from hypothesis import example, given
from hypothesis import strategies as st

import shrinkproof as sp
from shrinkproof.theory.formulas.symbols import P, named
from shrinkproof.theory.minimax import choices, conditions
from shrinkproof.theory.minimax.assumptions import assumptions_of, granted_conditions
from shrinkproof.theory.minimax.signs import Facts

R = sy.Rational
W = np.concatenate([[0], np.geomspace(0.1, 1e5, 60)])


def quarters(low, high):
    return st.integers(4 * low, 4 * high).map(lambda n: R(n, 4))


@given(
    p=st.integers(3, 30),
    share=st.integers(1, 20),
    b=st.integers(1, 19),
    h=st.one_of(
        st.builds("(1 + 3*kappa)^({}) * exp({}*kappa)".format, quarters(-9, 9), quarters(-20, 9)),
        st.builds("(1 + log(1/kappa))^({})".format, quarters(-4, 20)),
        st.builds("1.2 + sin({}*kappa)".format, quarters(-12, 12)),
    ),
)
def test_delta_is_never_below_either_bound(p, share, b, h):
    prior = sp.u_shaped(R(p * (share - 10), 20), R(b, 20), h)
    profile = sp.derive(prior, p).cases[0].profile
    values = {P: p, conditions.A: prior.a, conditions.B: prior.b}
    values |= {conditions.MAX_H2: profile.max_H2.high, conditions.H1_AT_1: profile.H1_at_1.low}
    printed, sharper = (
        float(bound.xreplace(values))
        for bound in (conditions.THEOREM_BOUND, conditions.SHARPER_BOUND)
    )
    assert printed <= sharper <= sp.delta(prior, p, W).min()


@given(p=st.integers(5, 30), a=quarters(-2, 0), c4=quarters(-9, 3), d=quarters(-30, 3))
def test_b_min_is_where_the_printed_inequality_changes_sign(p, a, c4, d):
    prior = sp.inverted_beta(a=a, c3=2, c4=c4, d=d)
    found = sp.derive(prior, p)
    M, low, a = float(found.max_H2), float(found.H1_at_1), float(a)
    for b in (R(1, 10), R(501, 1000), R(803, 1000), R(997, 1000)):
        left = 1.5 * p + a - (p + 2 * a + 2 + 2 * M) / float(b) + min(0, p / 2 + a + 2 + low)
        assert sp.derive(prior.bind(b=b), p).theorem is bool(left >= 0)
        assert (found.b_min is not None and bool(b >= found.b_min)) == (left >= 0)


@given(c3=quarters(0, 3).map(lambda x: x + R(1, 4)), c4=quarters(-9, 9), d=quarters(-3, 3))
@example(c3=R(1), c4=R(4), d=R(-1))
@example(c3=R(1), c4=R(-4), d=R(1))
@example(c3=R(1), c4=R(-1), d=R(1))
def test_lemma_regions_are_necessary_and_sufficient(c3, c4, d):
    kappas = [R(i, 50) for i in range(51)]
    slopes = [d + c4 * c3 / (1 + c3 * kappa) ** 2 for kappa in kappas]
    truths = {"non-increasing": max(slopes) <= 0, "non-decreasing": min(slopes) >= 0}
    values = {named("c3"): c3, named("c4"): c4, named("d"): d}
    for shape, truth in truths.items():
        assert choices.lemma_regions()[shape].subs(values) == truth
    for region in choices.lemma_4_1():
        if region.case.subs(values):
            assert region.derived.subs(values) == truths[region.shape]
    turning = [(case & where).subs(values) for _, case, where in choices.turning_regions()]
    assert any(turning) != any(truths.values())


def test_section_4_is_found_by_solving():
    assert choices.a_star().agrees
    assert choices.proper_choice().agrees
    assert float(10 + 2 * choices.a_star().derived.subs(P, 10)) == pytest.approx(11.730919862656235)
    assert [r.comparison == "agrees" for r in choices.lemma_4_1()] == [True, True, True, False]
    falling, rising = choices.corollary_4_2()
    assert [x.agrees for part in (falling, rising) for x in part[2:]] == [False, True, True, True]


@pytest.mark.parametrize(
    ("prior", "p", "theorem", "sharper", "corollary"),
    [
        ("half_cauchy", 7, False, False, None),
        ("u_shaped(a=a_star, b=a_star)", 10, True, True, "3.1(1)"),
        ("u_shaped(a=a_star, b=a_star - 1e-40)", 10, False, False, None),
        ("u_shaped(a=a_star, b=a_star)", 6, False, False, None),
        (
            "log_adjusted(a=0, b=(5*p+4)/(6*p), c1=(p-4)/16, c2=-2)",
            10,
            True,
            True,
            "3.1(2), 4.1(2)",
        ),
        ("u_shaped(a=0, b=0.9, h=(2 + log(1/kappa))^3)", 10, True, True, "3.1(1), 4.1(1)"),
        ("u_shaped(a=-4, b=2/5, h=exp(-7*kappa))", 10, False, True, "4.2(1)"),
        ("inverted_beta(a=0, b=0.95, c3=1, c4=4, d=-1)", 30, True, True, "3.1(2)"),
        ("u_shaped(a=0, b=0.9, h=2+sin(6*kappa))", 40, True, True, None),
        ("u_shaped(a=0, b=0.88, h=2+sin(6*kappa))", 40, False, False, None),
        ("u_shaped(a=1, b=0.99)", 10, False, True, None),
        ("u_shaped(a=0, b=1)", 10, False, False, None),
        ("u_shaped(a=0, b=0.9, h=1-kappa)", 10, False, False, None),
        ("u_shaped(a=0, b=0.9, h=sqrt(kappa))", 30, False, False, None),
        ("u_shaped(a=0, b=0.9, h=2-sqrt(1-kappa))", 99, False, False, None),
        ("u_shaped(a=0, b=0.99, h=2+sin(log(kappa)))", 40, None, None, None),
        ("log_adjusted(a=-5, b=0.6, c1=1, c2=-2)", 10, True, True, "3.1(2), 4.1(2)"),
    ],
)
def test_a_theorem_applies_only_with_all_its_hypotheses(prior, p, theorem, sharper, corollary):
    found = sp.derive(prior, p)
    assert (found.theorem, found.sharper) == (theorem, sharper)
    assert found.records()[0]["corollary"] == corollary
    assert ("minimax, since b_min" in str(found)) == (sharper is True)
    assert "not minimax" not in str(found)


@pytest.mark.parametrize(
    ("a", "c2", "proper"), [(1, 3, True), (0, -2, True), (0, -1, False), (-1, -9, False)]
)
def test_propriety_in_symbols_agrees_with_numbers(a, c2, proper):
    condition = sp.derive("log_adjusted").proper
    assert condition.subs({named("a"): a, named("c2"): c2}) == proper
    assert sp.derive(sp.log_adjusted(a, "1/2", 1, c2), 10).proper is proper


@pytest.mark.parametrize(
    ("prior", "monotone"),
    [
        ("half_cauchy", False),
        ("log_adjusted(a=0, b=2, c1=1, c2=-2)", False),
        ("strawderman_berger", True),
        ("u_shaped(a=0, b=3, h=exp(kappa))", True),
        ("u_shaped(a=0, b=1/2, h=exp(-kappa))", False),
        ("u_shaped(a=0, b=0.97, h=atan(1/kappa))", None),
    ],
)
def test_what_is_said_of_phi_is_seen_in_its_values(prior, monotone):
    assert sp.derive(prior, 10).phi_monotone is monotone
    if monotone is not None:
        assert (np.diff(sp.phi(prior, 10, W)).min() > -1e-10) == monotone


@pytest.mark.parametrize(
    "h",
    [
        "exp(-c/kappa)",
        "exp(-(c - 3)^2*kappa/(1 - kappa))",
        "exp(c*sqrt(log(1/kappa)))",
        "exp(-c^2*sqrt(kappa))",
        "exp(kappa/(c^2 + kappa))",
        "exp(-kappa^c)",
        "kappa^c",
    ],
)
def test_a_special_value_of_a_parameter_is_covered_or_excluded(h):
    def answers(found):
        holds = found.in_any_case(lambda case: case.sharper.holds)
        return *found.assumptions, found.overshoots, holds

    general = sp.derive(sp.u_shaped(0, 0.95, h), 20)
    for value in ({named("c"): c} for c in (-2, 0, 1, 3)):
        if sy.And(*general.standing).subs(value):
            special = sp.derive(general.prior.bind(c=value[named("c")]), 20)
            for claimed, true in zip(answers(general), answers(special), strict=True):
                assert {claimed.subs(value), true} != {sy.true, sy.false}


def test_a_refusal_names_the_sign_that_it_presumed():
    with pytest.raises(sp.InputError, match="infinite at p = 9 if c > 0"):
        sp.derive("u_shaped(a=0, b=1/2, h=exp(c/kappa))", 9)


@pytest.mark.parametrize("side", [1, -1])
def test_rounding_noise_is_not_read_as_a_sign(side):
    # Machin's formula, which the algebra does not know.
    zero = sy.tanh(4 * sy.atan(R(1, 5)) - sy.atan(R(1, 239)) - sy.pi / 4)
    assert -side in Facts().signs(side * (zero - R(1, 10**900))) & Facts().signs(-zero * side)
    assert 0 in Facts().signs(zero)


def test_b_is_solved_for_when_h_holds_it():
    least = sp.derive("tpbn(a=1/2, tau=0.9)", 20).b_min
    assert sp.derive(sp.tpbn("1/2", least, 0.9), 20).theorem is True
    assert sp.derive(sp.tpbn("1/2", least - R(1, 10**9), 0.9), 20).theorem is False


@given(
    slopes=st.lists(st.integers(-3, 3), min_size=9, max_size=9),
    x=quarters(-3, 3),
    y=quarters(-3, 3),
)
def test_no_sign_that_occurs_is_ruled_out(slopes, x, y):
    c, d = named("c"), named("d")
    values = {c: x, d: y}
    first, second, asked = (i * c + j * d + k for i, j, k in np.reshape(slopes, (3, 3)).tolist())
    known = [f >= 0 if f.subs(values) >= 0 else f < 0 for f in (first, second * c)]
    for expr in (asked, asked * first, first + second * c):
        assert sy.sign(expr.subs(values)) in Facts().given(*known).signs(expr)


def test_results_pickle():
    found = sp.derive("u_shaped(a=0, h=2+sin(6*kappa))", 40)
    assert str(pickle.loads(pickle.dumps(found))) == str(found)


def test_a_corollary_keeps_its_conditions_on_the_other_parameters():
    # At b = 1/2 and p = 10, b >= (p + 2a + 2)/(3p/2 + a) is a <= -3.
    (row,) = sp.derive("u_shaped(b=1/2)", 10).records()
    assert "a <= -3" in row["corollary"]


def test_no_parameter_mends_a_zero_of_another_factor():
    with pytest.raises(sp.InputError, match="nonzero throughout"):
        sp.derive("u_shaped(a=0, b=0.9, h=c*(1 - 2*kappa)^2)", 10)


def regular_at_one(h):
    return assumptions_of(sp.u_shaped(0, 0.9, h), sy.Integer(10), Facts()).regular_at_one


def test_a_wave_that_touches_zero_does_not_tend_to_infinity():
    # L is 2 at each multiple of pi, and tends to 1 in between.
    with pytest.raises(sp.InputError, match="cannot tell how"):
        sp.density("(1 + 1/(1 + log(1 + log(1 + t)*sin(t)^2)))/(1 + t)^(3/2)")
    wave = "log(1 + log(1/(1 - kappa))*sin(log(1 - kappa))^2)"
    assert regular_at_one(f"1 + 1/(1 + {wave})") != sy.true
    spiked = sp.u_shaped(-6, "1/2", "exp(-log(1 + sin(log(kappa))^2/kappa^sqrt(2))^2)")
    assert spiked.has_finite_marginal(10) is not True


def test_waves_that_cancel_are_not_said_to_oscillate():
    h = "(2 + sin(log(1 - kappa)))/(3 - kappa + sin(log(1 - kappa)))"  # It tends to 1.
    assert regular_at_one(h) != sy.false


def test_two_waves_do_not_cancel():
    assert regular_at_one("cosh(sin(log(1 - kappa)))/cosh(cos(log(1 - kappa)))") != sy.true
    assert regular_at_one("(2 + c*sin(log(1 - kappa)))/(2 + c*cos(log(1 - kappa)))") != sy.true


@pytest.mark.parametrize(
    "h",
    [
        "1 + exp(-1/(kappa - 1/2))",
        "exp(c*kappa + 1/(kappa - 1/3)^2)",
        "1/(1 + log(kappa)^2*kappa^c/(1 + kappa^(2*c)))/sqrt(kappa)",  # Proper at c = 0 alone.
    ],
)
def test_a_pole_or_a_special_value_leaves_propriety_open(h):
    prior = sp.u_shaped(0.5, 0.9, h)
    assert sp.derive(prior, 10).proper is None


def test_a_pole_inside_a_positive_function_is_refused():
    with pytest.raises(sp.InputError, match=r"infinite at kappa = 0\.5"):
        sp.derive("u_shaped(a=1/2, b=0.9, h=cosh(1/(kappa - 1/2)))", 10)


@pytest.mark.parametrize(
    ("h", "value"), [("1 + Gamma(c + kappa)^2", 0), ("1 + tan(c*kappa)^2", sy.pi / 2)]
)
def test_a_singular_value_of_a_parameter_is_assumed_away(h, value):
    granted = sy.And(*granted_conditions(sp.u_shaped(0.5, 0.9, h)))
    (c,) = granted.free_symbols
    assert (granted.subs(c, value), granted.subs(c, 1)) == (sy.false, sy.true)


def test_a_density_that_a_logarithm_makes_proper_is_not_called_improper():
    with pytest.raises(sp.InputError, match="only through a logarithm"):
        sp.density("1/(lambda*(pi^2 + log(lambda)^2))")


def test_a_variable_exponent_may_pass_through_an_integer():
    assert regular_at_one("kappa^(1/(1 - kappa))") == sy.true  # It tends to 1/e.


def test_b_is_solved_for_when_h_holds_its_reciprocal():
    # H1(1) = -9/b and max H2 = 0, so the condition is b (22 - 9/b) >= 12.
    assert sp.derive("log_adjusted(a=0, c1=1/b, c2=9)", 10).b_min == R(21, 22)


def test_an_improper_tail_is_not_said_to_be_unbounded():
    text = str(sp.derive("density(lambda^c)", 10))
    assert "need a proper prior" in text
    assert "L bounded" not in text


@pytest.mark.parametrize(
    ("h", "values"),  # At these values the prior is improper.
    [
        ("exp(-c*(1 + kappa^d)/kappa)", {"c": -1, "d": 1}),
        ("exp(kappa/(c^2 + kappa^d))", {"c": 0, "d": 2}),
        ("(1 + c/(2*kappa))^(1/kappa)*kappa^(1/kappa)", {"c": 4}),
        ("exp(-c*log(log(log(20 + 1/kappa)))/kappa)", {"c": -1}),
        ("1 + kappa/(c + kappa^d)", {"c": 0, "d": 2}),
        ("1 + kappa^2*Gamma(c^2*kappa + kappa^3)", {"c": 0}),
        ("1 + kappa*hyperu(1/2, 3/2, c*kappa + kappa^4)", {"c": 0}),
        (
            "(1 + c*log(kappa)^2/(kappa^(c*d) + kappa^(-c*d)))/(1 - log(kappa))^2/sqrt(kappa)",
            {"c": 1, "d": 0},
        ),
    ],
)
def test_whatever_propriety_presumes_is_listed(h, values):
    prior = sp.u_shaped(0.5, 0.9, h)
    granted = granted_conditions(prior)
    proper = assumptions_of(prior, sy.Integer(10), Facts().given(*granted)).proper
    claimed = sy.And(*granted, proper)
    assert (
        claimed.subs({x: values[x.name] for x in claimed.free_symbols if x.name in values})
        != sy.true
    )


def test_a_rate_is_judged_once_its_parameters_have_values():
    assert sp.derive("density(t^(-3/2)*exp(-(p - 2)/(2*t)))", 10).proper is True  # Inverse gamma.
    assert sp.derive(sp.density("exp(c*lambda)").bind(c=-1), 10).proper is True
    with pytest.raises(sp.InputError, match="infinite"):
        sp.density("exp(c*lambda)").bind(c=1)


def test_a_range_with_a_jump_is_not_taken_for_a_linear_one():
    c = sy.Symbol("c", real=True)
    margin = c - R(1, 2) - sy.atan(c + 1) - sy.atan(1 / (c + 1))  # It is positive at c = -1.05.
    assert -1 in Facts().given(margin > 0).signs(c)


def test_a_free_constant_may_be_negative():
    assert sp.derive("density(log(kappa)/log(c))", 10).proper is True


@pytest.mark.parametrize(
    ("prior", "inside", "outside"),
    [
        ("density(-c/(1 + t))", -1, 1),
        ("density(log(kappa)/log(c))", R(1, 2), 2),
        ("u_shaped(a=1/2, b=0.9, h=2 + kappa*sin(c/kappa))", 1, 0),
        ("u_shaped(a=1/2, b=0.9, h=1 + kappa/(c^2 + kappa^2))", 1, 0),
    ],
)
def test_what_is_assumed_of_a_parameter_is_listed(prior, inside, outside):
    listed = sy.And(*sp.derive(prior, 10).standing)
    assert [listed.subs(named("c"), c) for c in (inside, outside)] == [sy.true, sy.false]


def test_a_coefficient_that_may_vanish_harmlessly_is_not_assumed_away():
    assert sp.derive("u_shaped(a=0, b=0.9, h=exp(c*kappa + d*kappa^2))", 10).standing == ()


def test_a_lone_condition_on_a_parameter_is_printed():
    # max H2 = c, so the sharper form asks for 30 b >= 22 + 2c.
    assert "minimax if c <= 5/2" in str(sp.derive("u_shaped(a=0, b=0.9, h=exp(c*kappa))", 20))


@pytest.mark.parametrize("h", ["exp((c - 1)/kappa)", "c^(1/kappa)", "exp((c - d)*log(kappa)^2)"])
def test_an_infinite_limit_with_a_free_sign_gives_no_formula_in_oo(h):
    A1 = sp.derive(f"u_shaped(a=1/2, b=9/10, h={h})", 10).records()[0]["A1"]
    assert "undecided" in A1
    assert "oo" not in A1


@pytest.mark.parametrize(
    "prior",
    [
        "polynomial_tail(a=1/2, L=c + t/(1 + t))",
        "polynomial_tail(a=1/2, L=t/(1 + t) + c*t)",
        "density(c/lambda^2 + 1/(1 + lambda^2))",
    ],
)
def test_a_refusal_names_the_values_that_it_is_for(prior):
    with pytest.raises(sp.InputError, match=r"That is so if c(/2)? != 0"):
        sp.parse_prior(prior)
    assert sp.parse_prior(prior.replace("c", "0")).b == sy.S.Half
