"""Brown's condition, the form for b >= 1 and the square-root bound, by other routes."""

import math

import mpmath
import numpy as np
import pytest

import shrinkproof as sp

WS = np.geomspace(0.01, 1e4, 120)


@pytest.mark.parametrize(("a", "p"), [(-1.25, 5), (-1, 5), (-0.75, 5), (-0.9, 2), (-0.4, 1)])
def test_admissible_is_the_divergence_of_browns_integral(a, p):
    def integrand(r):  # Against dr/r.
        return r ** (2 - p) / mpmath.hyp1f1(p / 2 + a, p / 2 + a + 0.5, -(r**2) / 2)

    diverges = integrand(1e6) > 0.99 * integrand(1e3)
    assert sp.derive(sp.u_shaped(a, 0.5), p).admissible is diverges


@pytest.mark.parametrize(
    ("prior", "p", "expected"),
    [
        ("log_adjusted(a=-1, b=1, c1=1, c2=1)", 3, True),
        ("log_adjusted(a=-1, b=1, c1=1, c2=1.01)", 3, False),
        ("u_shaped(a=-1, b=1, h=(1-log(kappa))*log(3-log(kappa)))", 3, True),
        ("u_shaped(a=-1, b=1, h=(1-log(kappa))*log(3-log(kappa))^2)", 3, False),
        ("log_adjusted(a=-3/2, b=1, c1=1, c2=-2)", 3, False),
        ("log_adjusted(a=-1, b=1, c1=1, c2=-2)", 2, True),
        ("u_shaped(a=-9, b=1, h=exp(-1/kappa))", 3, True),
        ("u_shaped(a=-2, b=1, h=kappa)", 5, True),
    ],
)
def test_admissibility_at_the_edges(prior, p, expected):
    assert sp.derive(prior, p).admissible is expected
    assert sp.check("admissible" if expected else "not admissible", f"p == {p}", prior=prior).holds


@pytest.mark.parametrize("b", [1, 3])
@pytest.mark.parametrize(
    ("h", "rise"), [("1", 0), ("exp(kappa)", 1), ("exp(kappa - kappa^2)", 1 / 8), ("1 - kappa", 0)]
)
def test_delta_is_nonnegative_at_the_largest_a(b, h, rise):
    a = 3 - 2 * rise
    found = sp.derive(sp.u_shaped(a, b, h), 10)
    assert (found.large_b, float(found.a_max)) == (True, a)
    assert min(sp.delta(found.prior, 10, WS)) > -1e-9
    assert sp.derive(sp.u_shaped(a + 1 / 64, b, h), 10).large_b is False


@pytest.mark.parametrize("prior", ["u_shaped(0, 0.99)", "u_shaped(0, 1, 1/sqrt(1-kappa))"])
def test_a_pole_at_one_is_not_a_large_b(prior):
    found = sp.derive(prior, 50)
    assert (found.large_b, found.a_max) == (False, None)


def test_strawderman_and_faith_as_formulas():
    assert "minimax if b >= 1 and p >= 2*a + 4 and 2*a + p > 0" in str(sp.derive("u_shaped"))


def in_doubles(p, a, b, low, high):
    upper, lower = p / 2 + a + 1 + high, max(p / 2 + a + low, 0)
    Y = max(np.roots([b, -2 * b * upper - (1 - b) ** 2, b * upper**2]).real)
    return p - 2 * Y + min(np.roots([1, -lower - Y - b, lower * Y]).real)


@pytest.mark.parametrize(
    ("prior", "numbers", "least"),
    [
        ("half_cauchy", (0.5, 0.5, 0, 0), 17),
        ("u_shaped(1/2, 1/4)", (0.5, 0.25, 0, 0), 39),
        ("horseshoe(tau=1/2)", (0.5, 0.5, 0, 3), 33),
        ("u_shaped(0, 0.9, 2+sin(6*kappa))", (0, 0.9, -2.1673505517, 3.3651416048), 26),
        ("u_shaped(-10, 1/2)", (-10, 0.5, 0, 0), 21),  # Where the marginal becomes finite.
    ],
)
def test_the_square_root_bound(prior, numbers, least):
    found = sp.derive(prior, least)
    assert (found.square_root, found.square_root_from) == (True, least)
    bound = float(found.square_root_bound)
    assert bound == pytest.approx(in_doubles(least, *numbers), abs=1e-8)
    assert min(sp.delta(prior, least, WS)) >= bound
    assert all(in_doubles(p, *numbers) >= 0 for p in range(least, least + 200))
    assert least - 1 + 2 * numbers[0] <= 0 or in_doubles(least - 1, *numbers) < 0


def test_the_least_p_lies_beyond_a_later_failure():
    numbers = (-210, 0.005, 0, 0)
    least = sp.derive("u_shaped(-210, 1/200)").square_root_from
    failures = [p for p in range(421, 2000) if in_doubles(p, *numbers) < 0]
    assert least == max(failures) + 1
    assert min(failures) > 421


def test_the_square_root_bound_with_free_parameters():
    formula = sp.derive("u_shaped(a=1/2)").square_root_bound
    value = formula.subs({x: {"p": 30, "b": 0.3}[x.name] for x in formula.free_symbols})
    assert math.isclose(value, in_doubles(30, 0.5, 0.3, 0, 0))
    assert sp.derive("u_shaped(a=0, b=1/p)", 10).square_root_from is None


def test_provisos_are_stated():
    assert "oo*c, for c != 0" in str(sp.derive("u_shaped(0, 1/2, exp(c*sqrt(kappa)))", 9))
    assert sp.derive("u_shaped(b=1)", 4).records()[0]["phi_monotone"] == "true if a > -2"
