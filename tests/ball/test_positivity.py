import pytest

import shrinkproof as sp
from shrinkproof.numerics.enclosures.positivity import require_positive


@pytest.mark.parametrize(
    "h",
    [
        "2 + sin(6*kappa)",
        "2 + sin(1/kappa)",
        "1 + sin(1/kappa) + kappa",
        "(1 - cos(kappa))/kappa^2",
        "sin(pi*kappa)",
        "erfc(1/kappa)",
        "sin(kappa - 1/2)/(kappa - 1/2)",
        "kappa^2 - 2*kappa/3 + 1/9 + 1e-90",
        "1 + sin(6*kappa) + kappa^500",
    ],
)
def test_a_positive_h_is_accepted(h):
    assert require_positive(sp.u_shaped(1, 1, h)) is None


@pytest.mark.parametrize(
    ("h", "fault"),
    [
        ("kappa - 1/2", "is negative at kappa = 0.[0-4]"),
        ("1 - 2*exp(-((kappa - 0.3)*1e8)^2)", "is negative at kappa = 0.3 "),
        ("1 - 1e-400/kappa", "is negative at kappa = .*e-"),
        ("1 - 1e-20/(1 - kappa)", "is negative at kappa = 1 - "),
        ("1e6 + log(kappa)", r"is negative at kappa = exp\("),
        ("(kappa - 1/3)^2", "vanishes at kappa = 0.333333"),
        ("kappa^2 - 2*kappa/3 + 1/9", "vanishes at kappa = 0.333333"),
        ("(kappa - 1/3)^2 * (1 + kappa^100)", "vanishes at kappa = 0.333333"),
        ("(kappa - 1e-30)^2", "vanishes at kappa = 1.0e-30"),
        ("1 + sin(6*kappa)", "vanishes at kappa = 0.785398"),
        ("abs(kappa - 0.7)", "vanishes at kappa = 0.7 "),
        ("max(0, kappa - 1/2)", "vanishes at kappa = 0.[0-4]"),
        ("min(acos(kappa/(1 - kappa)), 1/kappa)", "is not real at kappa = 0.[5-9]"),
        ("1/(kappa - 1/2)^2", "is infinite at kappa = 0.5 "),
        ("tan(2*kappa)^2", "is infinite at kappa = 0.785398"),
        ("sqrt(kappa - 1/3)", "is not real at kappa = 0.[0-3]"),
        ("cos(sqrt(kappa - 1/2))", "is not real at kappa = 0.[0-4]"),
        ("asin(2*kappa)", "is not real at kappa = 0.[5-9]"),
    ],
)
def test_a_fault_is_named_with_its_place(h, fault):
    with pytest.raises(sp.InputError, match=fault):
        sp.delta(sp.u_shaped(1, 1, h), 3, 1, digits=10)
