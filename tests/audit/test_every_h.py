"""The steps that are proved for every h, against mpmath; and the prover, against their mutants."""

import os
import random
import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from proving import is_argued

from shrinkproof.numerics.claims.cases import case_for, general_case
from shrinkproof.numerics.claims.decide import decide
from shrinkproof.numerics.claims.instances import Effort, for_instances
from shrinkproof.theory.claims.unknowns import with_its_prior
from shrinkproof.theory.papers.catalogue import read_paper

PRINTED = read_paper("half-cauchy-priors").claims
CLAIMS = {
    c.id.partition("/")[2]: with_its_prior(c)
    for claim in PRINTED
    for c in (claim, claim.correction)
    if c and c.functions
}
QUICK = ["3.10", "3.27"]
NAMES = [pytest.param(name, marks=() if name in QUICK else pytest.mark.slow) for name in CLAIMS]
TENTHS = st.integers(1, 30).map(lambda n: f"{n}/10")


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=2, deadline=None)
@given(c=TENTHS, d=TENTHS)
def test_a_proved_step_holds_for_a_drawn_h(name, c, d):
    general = general_case(CLAIMS[name])
    laws = " ".join(law.text for law in general.standing)
    rise, fall = f"(1 + {c}*kappa)^({d}/9)", f"exp(-{d}*kappa^2)"
    h = fall if "decreasing" in laws else rise if laws else f"(1 + 9*kappa)^({c})*{fall}"
    plain = replace(general.plain, functions=(), hints=(), uses=(), prove=False, points=2)
    plain = replace(plain, priors=(f"u_shaped(a=a, b=b, h={h})",))
    case = case_for(plain, plain.priors[0], sample=True)
    finding = for_instances(plain, [case], Effort(float("inf"), {}, searches=False))
    assert finding.holds, repr(finding)


def weakened(claim):
    """Without one hypothesis, or with its direction turned."""
    said = (*claim.shared, *claim.given)
    for n, text in enumerate(said):
        turned = re.sub("[<>]", lambda sign: "<>"[sign[0] == "<"], text)
        for other in dict.fromkeys(((), (turned,) * (turned != text))):
            yield replace(claim, shared=(), given=(*said[:n], *other, *said[n + 1 :]))


def misled(claim):
    """With the statement turned round, and a sign changed in one hint."""
    turned = re.sub(
        "[<>]=|==", lambda op: {"<=": ">", ">=": "<", "==": "== 1 +"}[op[0]], claim.states
    )
    for n, (step, hint) in enumerate(claim.hints if claim.states else ()):
        for place in re.finditer(r"(?<=\()|(?<=, )", hint):
            changed = (step, f"{hint[: place.start()]}-{hint[place.start() :]}")
            yield replace(claim, states=turned, hints=(*claim.hints[:n], changed))


HINTED = [name for name, claim in CLAIMS.items() if claim.hints]
EVERYTHING = os.environ.get("SHRINKPROOF_MUTANTS") == "all"


def some(mutants, name):
    mutants = list(mutants)
    return mutants if EVERYTHING else random.Random(name).sample(mutants, min(2, len(mutants)))


@pytest.mark.parametrize("name", [own for own in NAMES if own.values[0] in HINTED])
def test_a_wrong_hint_does_not_prove_the_opposite(name):
    for mutant in some(misled(CLAIMS[name]), name):
        assert is_argued(mutant) == [False], mutant.hints


@pytest.mark.parametrize("name", [own for own in NAMES if own.values[0] in HINTED])
def test_what_is_proved_from_other_hypotheses_survives_the_search(name):
    for mutant in some(weakened(CLAIMS[name]), name):
        if all(is_argued(mutant)):
            assert decide(replace(mutant, prove=False), seconds=900).verdict != "refuted"
