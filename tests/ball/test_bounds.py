"""Every kind of bound must hold the values that it claims to hold."""

from types import SimpleNamespace

import mpmath
import pytest
import sympy as sy
from flint import acb, arb, ctx, fmpq
from hypothesis import given
from hypothesis import strategies as st

import shrinkproof as sp
from shrinkproof.numerics.arithmetic.balls import COMPLEX, INFINITY, REAL
from shrinkproof.numerics.arithmetic.program import Program
from shrinkproof.numerics.enclosures import gauss
from shrinkproof.numerics.enclosures.logit import InLogit, place
from shrinkproof.numerics.enclosures.ranges import Ranges
from shrinkproof.numerics.enclosures.tails import Tail
from shrinkproof.numerics.engines.ball.pieces import End, Integrand, Panel
from shrinkproof.numerics.engines.ball.rule import Mesh, Part, Rule
from shrinkproof.numerics.engines.ball.series import Series
from shrinkproof.theory.errors import ProofError
from shrinkproof.theory.formulas.build import parse_formula
from shrinkproof.theory.formulas.evidence import to_mpf
from shrinkproof.theory.formulas.functions import FUNCTIONS
from shrinkproof.theory.formulas.symbols import KAPPA, KAPPA_BAR
from shrinkproof.theory.precision import working_precision
from shrinkproof.theory.priors.split import split

UNARY = sorted(name for name, (_, counts) in FUNCTIONS.items() if 1 in counts)

FORMULAS = [
    "(1 - cos(kappa))/kappa^2",
    "kappa^3/(kappa - sin(kappa))",
    "sin(pi*kappa)^(-1/3)",
    "sqrt(log(2) - log(1 + kappa))",
    "(1 + 3*log(1/kappa))^(-2) * log(2 + log(1/kappa))",
    "1/log(exp(1) + 1/kappa)",
    "2 + sin(log(kappa))",
    "kappa * exp(sqrt(log(1/kappa)))",
    "exp(-1/sqrt(kappa)) + kappa^kappa",
    "1/(kappa^sqrt(2) + kappa^3)",
    "1/cosh(kappa^(-1/4)) + 1/expm1(kappa^(-1/4))",
    "acos(kappa) + asin(kappa) * atanh(kappa)",
    "acosh(1/kappa) + asinh(1/kappa) - atan(1/kappa)",
    "erf(log(kappa)) + erfc(log(1 - kappa)) * tanh(log(kappa))",
    "Gamma(kappa) + loggamma(kappa)",
    "log_ratio(kappa/(1 - kappa))",
    "hyperu(4/3, 1/2, kappa/(1 - kappa))",
    "hyperu(1/3, 1, kappa)",
    "hyperu(2, 5/2, kappa/(1 - kappa))",
    "max(kappa, 1/4) + abs(kappa - 1/3)",
]


@pytest.fixture(autouse=True)
def _precision():
    with working_precision(200):
        yield


def form(text):
    return split(parse_formula(text))


def by_sympy(text, u):
    kappa = 1 / (1 + sy.exp(-sy.Rational(u))).evalf(300)
    return arb(str(parse_formula(text).xreplace({KAPPA: kappa}).evalf(100)))


def at_logit(f, u):
    exponent, factor = f(place(u))
    return exponent.exp() * factor


@pytest.mark.parametrize("name", UNARY)
def test_every_function_of_the_parser_matches_sympy(name):
    expr = parse_formula(f"{name}(kappa + {int(name.endswith(('cosh', 'digamma')))})")
    expected = arb(str(expr.xreplace({KAPPA: sy.Rational(3, 8)}).evalf(80)))
    for table, kind in ((REAL, arb), (COMPLEX, acb)):
        program = Program([expr], [KAPPA], table)
        assert abs(program(kind(0.375))[0] - expected) < 1e-50
        (wide,) = program(kind(arb(0.4, 0.05)))
        assert wide.contains(kind(expected))
        assert wide.rad() < 2


@pytest.mark.parametrize(
    ("text", "point"),
    [
        *((f"{name}(kappa)", -2) for name in ("log", "sqrt", "log_ratio", "asin", "acos", "atanh")),
        ("probit(kappa)", 1),
        ("acosh(kappa)", 0.5),
        ("loggamma(kappa)", -0.5),
        ("hyperu(1, 1/2, kappa)", -1),
        ("atan(kappa)", 2j),
        ("asinh(kappa)", -2j),
        ("abs(kappa - 1)", 1),
        ("max(kappa, 1)", 1),
        ("sin(1/kappa)", 0),
        ("atan(tan(kappa))", 1.57),
    ],
)
def test_no_box_across_a_cut_or_a_pole_is_finite(text, point):
    box = acb(point) + acb(arb(0, 0.01), arb(0, 0.01))
    assert not Program([parse_formula(text)], [KAPPA], COMPLEX)(box)[0].is_finite()


@pytest.mark.parametrize("text", ["sqrt(kappa)", "log(kappa)", "asin(1 + kappa)", "atan(1/kappa)"])
def test_no_ball_that_leaves_a_domain_is_finite(text):
    assert not Program([parse_formula(text)], [KAPPA], REAL)(arb(0, 0.1))[0].is_finite()


@pytest.mark.parametrize("text", FORMULAS)
def test_tails_and_intervals_hold_the_values_inside_them(text):
    ranges = Ranges(form(text))
    for side in (-1, 1):
        on_tail = ranges.between(None, -6) if side < 0 else ranges.between(6, None)
        assert on_tail[0] > -INFINITY or on_tail[1] < INFINITY
        for u in (6 * side + fmpq(side, 100), 7 * side, 13 * side, 30 * side):
            value = by_sympy(text, str(u))
            assert on_tail[0] <= value <= on_tail[1]
            lower, upper = ranges.between(u - fmpq(1, 10**40), u + fmpq(1, 10**40))
            assert lower <= value <= upper
            assert upper - lower < 1e-5 * (1 + abs(value))


@pytest.mark.parametrize("text", FORMULAS)
def test_an_expansion_is_an_identity_on_its_tail(text):
    for end, terms in ((0, 6), (1, 5)):
        tail = Tail(form(text), end, arb(5), terms)
        for u in (5.01, 9, 25):
            depth = -place(arb(-u)).log_kappa
            l = depth + tail.scale.shift
            logs = (depth, l.log(), l.log().log())
            total = sum(
                c * sum(arb(str(e.evalf(70))) * log for e, log in zip(m, logs, strict=True)).exp()
                for m, c in tail.expansion.items()
            )
            assert total.is_finite()
            assert total.overlaps(by_sympy(text, u if end else -u))


@given(
    text=st.sampled_from(FORMULAS[4:-1]),
    centre=st.integers(3, 12),
    side=st.sampled_from([-1, 1]),
    w=st.integers(-3, 300),
)
def test_a_panels_bound_holds_on_its_ellipse(text, centre, side, w):
    f = KAPPA**7 * sy.sqrt(KAPPA_BAR) * form(text)
    panel = Panel(Integrand(f, [(1, 2)]), arb(side * centre), arb(0.125), ctx.prec)
    (bound,) = panel.log_bounds(3, [arb(w)])
    across, up = gauss.semi_axes(3)
    whole, sizes = InLogit(f * KAPPA * KAPPA_BAR**2 * sy.exp(-w * KAPPA)), []
    for angle in map(arb, range(12)):
        u = panel.centre + panel.radius * acb(across * angle.cos(), up * angle.sin())
        sizes.append((abs(at_logit(whole, u)) * panel.radius).log())
    assert all(size < bound for size in sizes)
    assert any(bound < size + 20 for size in sizes)


@pytest.mark.parametrize("degree", [2, 3, 10])
@pytest.mark.parametrize("rho", [3, 16])
def test_gauss_error_bound_is_nearly_attained_by_a_chebyshev_polynomial(degree, rho):
    n = 2 * degree
    rule = sum(weight * x.chebyshev_t(n) for x, weight in gauss.nodes(degree))
    bound = gauss.error(degree, rho) * (arb(rho) ** n + arb(rho) ** -n) / 2
    assert bound / 2 < abs(rule - fmpq(2, 1 - n * n)) < bound


def test_a_tail_keeps_signs():
    assert Ranges(form("-2/(1 - log(kappa))")).between(None, -3)[1] == 0
    lower, upper = Ranges(form("kappa/(1 - kappa)^2")).between(3, None)
    assert lower > 400
    assert upper == INFINITY


def test_a_sine_and_a_cosine_of_one_phase_are_taken_together():
    lower, upper = Ranges(sp.u_shaped(0, 1, "2 + sin(log(kappa))").split_H).between(None, -3)
    assert -0.65 < lower < -(3**-0.5)
    assert 3**-0.5 < upper < 0.65


@pytest.mark.parametrize("interval", [(-1, 1), (None, 1), (-1, None)])
def test_a_jump_inside_gives_no_bound(interval):
    assert Ranges(form("atan(1/(kappa - 1/2))")).between(*interval) == (-INFINITY, INFINITY)


def test_tricomis_function_has_no_bound_on_its_cut():
    assert Ranges(form("hyperu(1, 1/2, -1/kappa)")).between(None, -3) == (-INFINITY, INFINITY)


@pytest.mark.parametrize("u", [-40, -1.5, -0.9, 0, 0.01, 1.01, 40])
def test_the_derivative_of_log_ratio_has_no_pole(u):
    lower, upper = Ranges(sp.horseshoe_plus().split_H).between(arb(u - 1e-6), arb(u + 1e-6))
    kappa = 1 / (1 + mpmath.exp(-mpmath.mpf(u + 1e-7)))
    H = -1 / ((1 - kappa) * -(u + 1e-7)) + 2 * kappa / (1 - 2 * kappa)
    assert lower < arb(str(H)) < upper
    assert upper - lower < 1e-3 * (1 + abs(float(H)))


@given(
    text=st.sampled_from(["kappa - sin(kappa)", "kappa - 1 - log(kappa)", "tan(kappa) - kappa"]),
    centre=st.integers(-30, 30),
    radius=st.sampled_from([2**-7, 2**-12]),
)
def test_a_box_for_a_cancelling_denominator_is_narrow_and_holds_its_corners(text, centre, radius):
    side = arb(0, radius)
    box = at_logit(InLogit(1 / form(text)), centre + acb(side, side))
    assert box.rel_accuracy_bits() >= 0
    plain = Program([1 / parse_formula(text)], [KAPPA], COMPLEX)
    for corner in (1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j):
        assert box.contains(plain(1 / (1 + (-centre - radius * acb(corner)).exp()))[0])


def test_an_estimate_is_not_rounded():
    ball = arb.pi()
    with mpmath.workprec(20):
        value, error = to_mpf(ball), to_mpf(ball.rad())
    assert abs(value - mpmath.pi) < 1e-58
    assert 0 < error < 1e-58


def rule_by_hand(ws, quarters=range(-15, 16, 2), degree=4, ends=(0, 1)):
    """For the integral of exp(-w kappa) over (0, 1), on a mesh that no search would choose."""
    f = Integrand(KAPPA * KAPPA_BAR, [(0, 0)])
    panels = [Panel(f, arb(n) / 4, arb(0.25), 64) for n in quarters]
    parts = [Part(panel, degree, 3 if degree else 1) for panel in panels]
    return Rule(f, Mesh(tuple(End(f, end, arb(4), 3) for end in ends), parts), ws)


@pytest.mark.parametrize(("degree", "widest"), [(0, 1), (2, 0.1), (12, 0.01)])
def test_a_poor_mesh_costs_only_width(degree, widest):
    rule = rule_by_hand([arb(2)], degree=degree)
    kernel = [(-2 * node.kappa).exp() for node in rule.nodes]
    (ball,) = rule.sums(kernel, [rule.log_errors[0][0].exp()])
    assert ball.contains(-arb(-2).expm1() / 2)
    assert ball.rad() < widest


@pytest.mark.parametrize(
    "fault",
    [
        {"quarters": [*range(-15, 0, 2), *range(3, 16, 2)]},
        {"quarters": range(-15, 14, 2)},
        {"quarters": range(-13, 16, 2)},
        {"quarters": [*range(-15, 16, 2), 1]},
        {"ends": (0, 0)},
    ],
)
def test_a_mesh_that_does_not_tile_the_line_is_refused(fault):
    with pytest.raises(ProofError):
        rule_by_hand([arb(2)], **fault)


def series_by_hand(low, high, degree, may_cancel):
    cell = arb(low), arb(high)
    choices = SimpleNamespace(may_cancel=lambda *_: may_cancel, has_terms_enough=lambda *_: True)
    return Series(rule_by_hand(cell, degree=degree), *cell, choices)


@pytest.mark.parametrize("may_cancel", [True, False])
def test_a_series_gives_nothing_outside_its_cell(may_cancel):
    series = series_by_hand(1, 3, 12, may_cancel)
    for w in (arb(1), arb(2), arb(3)):
        (ball,) = series(w)
        assert ball.contains(-(-w).expm1() / w)
        assert ball.rad() < 0.01
    assert series(arb(3, 1e-9)) == series(arb(0)) == []


@pytest.mark.parametrize("may_cancel", [True, False])
def test_a_series_that_is_cut_short_still_holds_its_sum(may_cancel):
    series = series_by_hand(0, 16, 30, may_cancel)
    for w in (arb(4), arb(12), arb(15)):
        (ball,) = series(w)
        assert ball.contains(-(-w).expm1() / w)
    assert series(arb(13 if may_cancel else 10))[0].rad() < 0.01


@pytest.mark.parametrize("x", [-3 + 0.03j, -1 + 0.1j, 0.3j, 2 - 0.05j])
def test_the_complex_probit_inverts_phi(x):
    z = (-acb(x) / arb(2).sqrt()).erfc() / 2
    (found,) = Program([parse_formula("probit(kappa)")], [KAPPA], COMPLEX)(z)
    assert found.contains(acb(x))
    assert found.rad() < 0.25
