"""The typed formula is the meaning. A fault is planted, and must not become a verdict."""

import pytest
import sympy as sy

from shrinkproof.numerics.claims import trial
from shrinkproof.numerics.claims.check import claim_of
from shrinkproof.numerics.claims.decide import decide
from shrinkproof.numerics.claims.evaluation import values
from shrinkproof.numerics.claims.prove.proof import Prover
from shrinkproof.theory.claims import grammar
from shrinkproof.theory.errors import InputError
from shrinkproof.theory.formulas.evidence import Evidence, Number


def decided(statement, *given, **setting):
    return decide(claim_of(statement, given, **setting), seconds=600)


def assert_is_our_error(finding):
    assert finding.verdict == "undecided"
    assert "an error in shrinkproof" in finding.reason


@pytest.mark.parametrize(
    "claim",
    [
        ("min(x, 1) >= x",),
        ("min(x, 1) <= 1",),
        ("x <= 1", "min(x, 1) <= 1"),
        ("x >= 1", "min(x, 1) >= 1"),
        ("integral(min(t, 1), t, 0, 2) > 2",),
        ("limit(min(t, 1), t, oo) == oo",),
        ("increasing(-min(x, 1), x)", "x > 1"),
        ("sum(min(j, 1), j, 1, 3) == 6",),
        ("diff(min(x, 1), x) == 1", "x > 1"),
    ],
    ids=lambda claim: claim[0],
)
def test_a_misbuilt_formula_gives_no_verdict(monkeypatch, claim):
    monkeypatch.setitem(
        grammar.StatementBuilder.functions, "min", grammar.StatementBuilder.functions["max"]
    )
    assert_is_our_error(decided(*claim))


def test_a_false_proof_is_caught_on_a_narrow_piece(monkeypatch):
    monkeypatch.setattr(trial, "_FIRST_POINTS", 1)
    monkeypatch.setattr(Prover, "prove", lambda *arguments, **options: True)
    assert_is_our_error(decided("cases(7.001 < x < 7.002, -1, 1) > 0"))


def test_a_wrong_integral_is_caught(monkeypatch):
    monkeypatch.setattr(values, "term_value", lambda *_: Number(sy.Integer(5), Evidence.EXACT))
    assert_is_our_error(decided("integral(exp(sin(t)), t, 0, 1) > 4"))


@pytest.mark.parametrize(
    ("statement", "evidence"),
    [
        ("x^2 - 2*x*y + y^2 + 3 > 2", "exact"),
        ("x^2 - 2*x*y + y^2 + pi > 3.14159", "enclosed"),
        ("floor(pi) == 3", "enclosed"),
        ("limit((pi - 3.14)*x, x, oo) == oo", "enclosed"),
        ("sin(x)^2 + cos(x)^2 == 1", "exact"),
    ],
)
def test_evidence_is_exact_only_without_an_enclosure(statement, evidence):
    finding = decided(statement)
    assert (finding.verdict, finding.evidence) == ("proved", evidence)


@pytest.mark.parametrize(
    "statement",
    [
        "M(t) == t/2",
        "M(M(t)) == t/4",
        "N(t, u) == t*u/4",
        "S(j) == 6*j",
        "D(x) == 2*x^2",
        "L(t) == t",
        "integral(M(t), t, 0, 1) == 1/4",
    ],
)
def test_a_let_function_never_captures_its_argument(statement):
    let = {
        "M(a)": "integral(a*t, t, 0, 1)",
        "N(a, b)": "integral(M(a)*b*u, u, 0, 1)",
        "S(a)": "sum(a*j, j, 1, 3)",
        "D(a)": "diff(a*x^2, x)",
        "L(a)": "limit(a + 1/t, t, oo)",
    }
    assert decided(statement, let=let).holds
    assert decided(f"1 + {statement}", let=let).verdict == "refuted"


def test_a_default_is_free_once_named_and_is_shown_otherwise():
    assert decided("weight(0) > 1/4", prior="horseshoe").priors == ("horseshoe(tau=1)",)
    assert decided("weight(0) > 1/4", prior="horseshoe", let={"tau": 0.1}).verdict == "refuted"
    assert decided("decreasing(weight(0), tau)", prior="horseshoe").verdict == "refuted"
    with pytest.raises(InputError, match="tau has a value"):
        decided("decreasing(weight(0), tau)", prior="horseshoe(tau=1)")
