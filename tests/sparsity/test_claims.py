from dataclasses import replace

import pytest
import sympy as sy

import shrinkproof as sp
from shrinkproof.numerics.claims.cases import cases
from shrinkproof.numerics.claims.decide import decide
from shrinkproof.numerics.claims.evaluation.values import value_of
from shrinkproof.numerics.sparsity import asymptotics
from shrinkproof.numerics.sparsity.second_method import is_confirmed
from shrinkproof.reports.render.report import findings_page
from shrinkproof.theory.claims.claim import RECONSTRUCTED, Claim
from shrinkproof.theory.formulas.evidence import Evidence
from shrinkproof.theory.papers.catalogue import read_paper
from shrinkproof.theory.sparsity.measures import TAU

CLAIMS = {claim.id.partition("/")[2]: claim for claim in read_paper("horseshoe-priors").claims}


@pytest.fixture(scope="module")
def findings():
    return {finding.id.partition("/")[2]: finding for finding in sp.audit("horseshoe-priors")}


@pytest.mark.slow
def test_the_manuals_findings_are_current(findings, stored_findings):
    page = findings_page(read_paper("horseshoe-priors"), list(findings.values()))
    assert page == stored_findings("horseshoe-priors")


@pytest.mark.slow
def test_the_audit_refutes_these_and_decides_the_rest(findings):
    assert {name for name, finding in findings.items() if finding.verdict == "refuted"} == {
        "mse-limit",
        "tau-p-to-0.9",
        "after-3.10-logarithm",
        "after-3.10-factor",
        "before-3.6-lower-bound",
        "remark-4.1",
        "horseshoe-plus-tail",
    }
    assert [name for name, finding in findings.items() if finding.verdict == "undecided"] == []
    corrections = [
        f.correction for f in findings.values() if f.verdict == "refuted" or f.claim.correction
    ]
    assert all(correction is not None and correction.holds for correction in corrections)


@pytest.mark.slow
def test_the_papers_limit_theorems_are_supported_and_no_more(findings):
    names = [f"theorem-3.{i}" for i in range(1, 5)] + ["3.6", "4.6", "4.8", "4.11", "4.14", "abos"]
    assert {(findings[name].verdict, findings[name].evidence) for name in names} == {
        ("supported", "sampled")
    }


def test_only_the_formula_in_the_surviving_prose_is_called_printed():
    printed = [name for name, claim in CLAIMS.items() if claim.provenance not in RECONSTRUCTED]
    assert printed == ["after-3.10-logarithm"]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("3.6", "== 1", "== 1.1"),
        ("3.6", "c*p,", "c*p^0.999,"),
        ("3.10", "4*K", "4.01*K"),
        ("abos", "== 1", "== 1.001"),
        ("4.6", "exp(-C/2)", "exp(-C)"),
        ("exact-bayes-risk", "G(2*a*C)", "G(C)"),
        ("theorem-3.4", "p*sqrt(l)", "p*l"),
        ("lemma-small-x", "tau^(2*a)", "0.9*tau^(2*a)"),
        ("lemma-large-x-worst", "rho)", "rho/2)"),
        ("sharp-forms", "2*A*tau", "2.2*A*tau"),
    ],
)
def test_a_mutated_claim_is_refuted(name, old, new):
    claim = CLAIMS[name]
    assert old in claim.states
    assert decide(replace(claim, states=claim.states.replace(old, new))).verdict == "refuted"


def verdict(statement, prior="horseshoe"):
    return decide(Claim(states=statement, priors=(prior,)))


def test_a_users_own_claim_gets_the_same_mechanism():
    finding = verdict("limit(risk_ratio(n^(-0.45), 1/sqrt(n)), n, oo) == 1", "half_t(nu=1)")
    assert finding.verdict == "refuted"
    assert "unproved sharp forms" in finding.reason
    own = "polynomial_tail(a=1/2, L=exp(-1/t))"
    statement = "limit(variance_ratio(p*sqrt(log(1/p)), p), p, 0) == 2*K/sqrt(pi)"
    assert verdict(statement, own).verdict == "supported"


@pytest.mark.parametrize(
    "statement",
    [
        "limit(cutoff(p)^2 - 2*log(1/p), p, 0) == 0",  # It holds for the forms, and is false.
        "limit((risk_ratio(p, p) - 1)*log(1/p), p, 0) == 0",
    ],
)
def test_a_limit_finer_than_the_sharp_forms_is_undecided(statement):
    assert verdict(statement).verdict == "undecided"


def evidence(term, bits=240):
    goal = cases(Claim(states=f"{term} == 0", priors=("horseshoe",)))[0].problem.goals[0]
    return value_of(goal.condition.left, bits).evidence


@pytest.mark.parametrize(
    ("term", "bits", "expected"),
    [
        ("mse_ratio(1/100, 1/100)", 80, Evidence.ESTIMATED),
        ("mse_ratio(1/100, 1/100)", 240, Evidence.CONFIRMED),
        ("variance_ratio(1/100, 1/100)", 240, Evidence.CONFIRMED),
        ("risk_ratio(1e-16, 1e-16)", 240, Evidence.CONFIRMED),
        ("bonferroni_risk(10^6, 1/100)", 240, Evidence.CONFIRMED),
        ("eb_tau(1000, 1/100)", 240, Evidence.ESTIMATED),
        ("limit(risk_ratio(p^0.9, p), p, 0)", 80, Evidence.CONFIRMED),
        # On this path tau is still 1e-3 at p = 1e-1200, so quadrature never meets the form.
        ("limit(cutoff(1/log(1/p))^2/log(log(1/p)), p, 0)", 80, Evidence.ESTIMATED),
    ],
)
def test_only_two_methods_confirm_a_measure(term, bits, expected):
    assert evidence(term, bits) == expected


@pytest.mark.parametrize("part", ["cutoff", "type1", "null_mse", "worst_mse", "worst_variance"])
def test_the_second_method_catches_a_slip_in_the_first(monkeypatch, part):
    model, setting = asymptotics.Model(sp.horseshoe(), fine=False), {TAU: sy.Rational(1, 100)}
    assert is_confirmed(model, part, setting)
    wrong = model.part(part, setting) * (1 + 1e-8)
    monkeypatch.setattr(model, "part", lambda *given: wrong)
    assert not is_confirmed(model, part, setting)


@pytest.mark.parametrize("part", ["type1", "null_mse", "worst_mse", "worst_variance"])
@pytest.mark.parametrize("slip", [0.9, 1.1])
def test_a_wrong_sharp_form_would_not_be_trusted(monkeypatch, part, slip):
    model = asymptotics.Model(sp.horseshoe(), fine=False)
    true_form = asymptotics.sharp_form
    monkeypatch.setattr(asymptotics, "sharp_form", lambda *given: slip * true_form(*given))
    with pytest.raises(sp.PrecisionError, match="does not close in"):
        asymptotics.confirmed_gap(asymptotics.Use(model, part, {}))
