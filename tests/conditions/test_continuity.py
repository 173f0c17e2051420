"""H does not see a jump of h, so no theorem is applied until h is proven continuous."""

import pytest
import sympy as sy

import shrinkproof as sp
from shrinkproof.numerics.conditions.continuity import is_continuous
from shrinkproof.numerics.conditions.envelope import envelope
from shrinkproof.numerics.conditions.figure_data import delta_bounds
from shrinkproof.numerics.conditions.tables.margins import holds
from shrinkproof.theory.formulas.symbols import KAPPA
from shrinkproof.theory.minimax.assumptions import granted_conditions
from shrinkproof.theory.minimax.signs import Facts
from shrinkproof.theory.priors.families import FAMILIES
from shrinkproof.theory.work import MILLION, at_most

STEP = "1 + 999*max(0, 2*kappa - 1)/(2*kappa - 1)"
JUMPS = [
    STEP,
    "exp(-2*atan(tan(pi*kappa)))",
    "1.6 + atan(kappa - 1/4) + atan(1/(kappa - 1/4))",
    "2 + atan(1/(kappa - 0.3))",
    "2 + atan(1/(kappa - 1e-40))",
    "3 + (kappa - 0.7)/sqrt((kappa - 0.7)^2)",
    "(2*abs(kappa - 1/3) + kappa - 1/3)/abs(kappa - 1/3)",
    "2 + tanh(1/sin(5*kappa))",
    "2 + atan(Gamma(kappa - 1/2))",
    1 + 999 * sy.Heaviside(KAPPA - sy.S.Half),
    "exp(c*atan(tan(pi*kappa)))",
    "2 + atan(kappa - c) + atan(1/(kappa - c))",
    "(2*abs(kappa - c) + kappa - c)/abs(kappa - c)",
]


@pytest.mark.parametrize("b", ["0.95", "1"])
@pytest.mark.parametrize("h", JUMPS, ids=str)
def test_an_h_that_jumps_gets_no_conclusion(h, b):
    with at_most(20 * MILLION) as allowance:
        found = sp.derive(sp.u_shaped(0, b, h), 7)
        printed = f"{found} {found.H1_at_1} {found.max_H2} {found.b_min} {found.records()}"
    assert not allowance.ran_out
    assert (found.theorem, found.sharper) == ((None, None) if b == "0.95" else (False, False))
    assert (found.phi_monotone, found.H1) == (None, None)
    assert "it may jump" in printed


def test_tables_figures_and_claims_do_not_use_the_theorem_across_a_jump():
    prior = sp.u_shaped(0, 0.95, STEP)
    assert sp.risk(prior, 7, 6.0) == pytest.approx(10.59, abs=0.01)
    (row,) = sp.table(prior, p=7, jobs=1)
    assert (row["theorem"], row["sharper"], row["corollary"]) == ("undecided", "undecided", None)
    assert "a continuous h" in row["note"]
    assert delta_bounds(prior, 7) == {}
    assert True not in holds(prior, 7)
    with pytest.raises(sp.PrecisionError, match="continuous"):
        envelope(prior)
    claim = sp.check("max_H2 == 0", prior=sp.u_shaped(0, 0.95, JUMPS[2]))
    assert claim.verdict == "undecided"


def test_a_saw_is_not_called_non_decreasing():
    found = sp.derive("polynomial_tail(a=1/2, L=t/(1 + t)*exp(atan(tan(9*t/(1 + t)))))")
    assert found.tail.record()["tail_non_decreasing"] is not True


@pytest.mark.parametrize(
    "h",
    [
        "1/(2 + sin(6*kappa))", "kappa^2/(1 - cos(kappa))", "1 + tan(kappa)", "Gamma(1 + kappa)",
        "1/(kappa^2 - 2*kappa/3 + 1/9 + 1e-9)", "1 + sqrt(abs(kappa - 1/2))", "(1 + kappa)^kappa",
        "1/(1 + sinh(1/kappa)^2)", "1/log(exp(1) + 1/kappa)", "kappa/(exp(kappa) - 1)",
        "2 + atan(tan(pi*kappa/2))", "1/max(1, 3*kappa)", "1 + 1/(1 - log(kappa - sin(kappa)))",
        "(1 + c*kappa)^d", "cos(kappa)^c", "(1 + c*kappa + d*kappa^2)^e*exp(kappa)",
        "exp(c*abs(kappa - d))", "(1 + c*log(1/kappa))^d/(1 + e*kappa)",
    ],
)  # fmt: skip
def test_a_continuous_h_is_proven_so(h):
    prior = sp.u_shaped(0, 0.9, h)
    assert is_continuous(prior.split_h, Facts().given(*granted_conditions(prior)))


@pytest.mark.parametrize("family", [f for f in FAMILIES.values() if not f.variables], ids=repr)
def test_every_named_family_is_proven_continuous(family):
    for prior in (family(), family(*[0.75] * len(family.signature.parameters))):
        inner = prior.inside()
        assert is_continuous(inner.split_h, Facts().given(*granted_conditions(inner)))
