"""Mass that doubles cannot see for themselves must still be found."""

import math

import pytest

import shrinkproof as sp

ROOT_PI = math.sqrt(math.pi)


@pytest.mark.parametrize(
    ("h", "hidden"),
    [
        ("1 + 1e6*exp(-1e12*(kappa - loggamma(2.7))^2)", ROOT_PI),
        ("1 + 1e24*exp(-1e48*(1 - kappa - 1e-20)^2)", ROOT_PI),
        ("1 + exp(1e7 - (log(kappa) + 1e7)^2)", ROOT_PI * math.exp(0.25)),
        ("1 + exp(1000 - exp(1000)*kappa)", 1),
        ("((kappa + exp(-1000))/(kappa + exp(-1500)))^3", 0.5),
        ("1 + 1e40*acos(1 - 1e-80)", math.sqrt(2)),
    ],
)
def test_hidden_mass_is_found(h, hidden):
    area = sp.moment(sp.u_shaped(a=0, b=1, h=h), 2, 0)
    assert area == pytest.approx(1 + hidden, rel=1e-12)


def test_a_point_whose_argument_rounds_to_1():
    at = "exp(185)*log(1 + exp(-185))"
    assert sp.moment("u_shaped(a=0, b=1)", 2, at) == pytest.approx(1 - math.exp(-1), rel=1e-12)


def test_a_quantile_whose_tail_underflows_is_refused():
    with pytest.raises(sp.PrecisionError, match="below 1e-300"):
        sp.posterior_quantile("horseshoe", 3, 5e-324)
