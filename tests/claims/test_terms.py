"""Terms known only by their values: what counts as proof, and how limits are judged."""

from dataclasses import dataclass

import mpmath
import pytest
import sympy as sy

import shrinkproof as sp
from shrinkproof.numerics.claims import decide as deciding
from shrinkproof.numerics.claims.cases import Case
from shrinkproof.numerics.claims.check import claim_of
from shrinkproof.theory.claims.problem import read_problem
from shrinkproof.theory.errors import PrecisionError
from shrinkproof.theory.formulas.build import parse_formula
from shrinkproof.theory.formulas.evidence import Evidence, Number
from shrinkproof.theory.formulas.terms import Routine, Vocabulary, Word


@dataclass(frozen=True)
class Hidden(Routine):
    name: str
    formula: str
    proven: bool

    def read(self, arguments, bits):
        if not self.formula:
            raise PrecisionError("out of reach")
        value = parse_formula(self.formula).subs(sy.Symbol("x", real=True), arguments[0])
        value = value._to_mpmath(bits + 10)
        return Number.near(
            value,
            abs(value) * mpmath.mpf(2) ** -bits,
            Evidence.ENCLOSED if self.proven else Evidence.ESTIMATED,
        )


@pytest.fixture
def verdict(monkeypatch):
    def of(statement, formula, given=(), proven=False):
        words = Vocabulary({"f": Word(Hidden("f", formula, proven), range(1, 2))})
        claim = claim_of(statement, given)
        case = Case(read_problem(claim, lambda lookup: words))
        monkeypatch.setattr(deciding, "cases", lambda claim: [case])
        return deciding.decide(claim, seconds=600).verdict

    return of


def test_only_a_proven_reading_proves(verdict):
    assert verdict("f(2) < 3/2", "sqrt(x)", proven=True) == "proved"
    assert verdict("f(2) < 3/2", "sqrt(x)") == "supported"
    assert verdict("f(2)^2 == 2", "sqrt(x)", proven=True) == "supported"


def test_no_point_evaluated_means_undecided(verdict):
    assert verdict("f(x) > 0", "") == "undecided"


def test_slopes_and_integrals_of_a_routine(verdict):
    assert verdict("diff(f(x), x) == 1/(2*sqrt(x))", "sqrt(x)", "1 < x < 9") == "supported"
    assert verdict("diff(f(x), x) == 1/sqrt(x)", "sqrt(x)", "1 < x < 9", proven=True) == "refuted"
    assert verdict("diff(f(x), x) == 1/sqrt(x)", "sqrt(x)", "1 < x < 9") == "undecided"
    assert verdict("integral(f(x), x, 1, 4) == 14/3", "sqrt(x)") == "supported"


@pytest.mark.parametrize(
    ("formula", "true", "false"),
    [
        ("10 + 4/(1 + log(x))", "10", "10.005"),  # Its value at 1e300 is 10.0058.
        ("1 + 1/sqrt(log(x))", "1", "1.038"),
        ("2 - 1/x", "2", "2.000001"),
        ("log(log(x))", "oo", "6.5"),
    ],
)
def test_a_slow_limit_is_judged_by_its_rate(verdict, formula, true, false):
    assert verdict(f"limit(f(x), x, oo) == {true}", formula) == "supported"
    assert verdict(f"limit(f(x), x, oo) == {false}", formula) == "undecided"


def test_an_oscillation_has_no_limit_to_support(verdict):
    assert verdict("limit(f(x), x, oo) == 0", "sin(log(x))") == "undecided"


def test_an_integral_of_the_running_infimum_is_that_of_its_own_prior():
    """The values are from a running minimum of H on a fine grid."""
    for rate, expected in ((9, -1.537625), (5, -0.986139)):
        prior = f"u_shaped(a=0, b=1, h=2 + sin({rate}*kappa))"
        found = sp.compute("integral(H1(kappa), kappa, 0, 1)", prior=prior, digits=7)
        assert float(found) == pytest.approx(expected, abs=2e-6)


def test_a_free_kappa_is_not_the_variable_of_integration():
    sides = (f"integral(H1(t)*t^{m}*kappa^{n}, t, 0, 1)" for m, n in ((2, 1), (1, 2)))
    prior = "u_shaped(a=0, b=1, h=2 + sin(9*kappa))"
    assert not sp.check(" == ".join(sides), given="kappa == 2", prior=prior)


@pytest.mark.parametrize(
    ("formula", "x", "value"),
    [
        ("sign((3/2)^(x^2 + 1) - 2)^2", "sqrt(log(2)/log(3/2) - 1)", 0),
        ("0^abs((3/2)^(x^2 + 1) - 2)", "sqrt(log(2)/log(3/2) - 1)", 1),
        ("sign(x*exp(-integral(1/t, t, 0, 1)))^2", "1", 0),
        ("x*0^exp(-sum(1/j, j, 1, oo))", "1", 1),
        ("0^(-x)", "-1", 0),
    ],
)
def test_a_zero_that_sympy_rules_out(formula, x, value):
    assert sp.check(f"{formula} == {1 - value}", given=f"x == {x}").verdict != "proved"
    assert sp.check(f"{formula} == {value}", given=f"x == {x}").verdict != "refuted"
