"""A check that cannot fail checks nothing: change a claim that holds, and it must be refuted.

Each claim, or its correction if it has one, gets a mutant of each kind, at a seeded place. One that
is still true, or has no meaning, is listed in survivors.toml with the reason. A seeded share is run
by default; set SHRINKPROOF_MUTANTS=all to run every one.
"""

import os
import random
import re
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

from shrinkproof.numerics.claims.decide import decide
from shrinkproof.theory.papers.catalogue import read_paper

PAPER = "half-cauchy-priors"
SHARE = 1 / 10
SURVIVORS = tomllib.loads(Path(__file__).with_name("survivors.toml").read_text())

OPPOSITE = {"<": ">", ">": "<", "<=": ">=", ">=": "<=", "not ": "", "in": "de", "de": "in"}
# Each kind: where it applies, and what it puts there. An integral's range and a limit's place stay.
KINDS = {
    "direction": (r"[<>]=?|\bnot |\b(in|de)(?=creasing)", OPPOSITE.get),
    "denial": (r"^(?=(minimax|stein|admissible)\b)", lambda _: "not "),
    "sign": (r" [-+] |== (?!0\b)", {" + ": " - ", " - ": " + ", "== ": "== -"}.get),
    "constant": (r"(?<![\w.])(?<!, )(?<!e-)\d+(?:\.\d+)?(?:e-?\d+)?", lambda n: f"({n} + 1)"),
}


def mutants():
    for printed in read_paper(PAPER).claims:
        claim = printed.correction or printed
        parts = list(claim.steps or [claim.states])
        for kind, (pattern, change) in KINDS.items():
            name = f"{printed.id.removeprefix(f'{PAPER}/')} {kind}"
            places = [(i, m) for i, part in enumerate(parts) for m in re.finditer(pattern, part)]
            if places:
                i, place = places[int(random.Random(name).random() * len(places))]
                changed = parts.copy()
                changed[i] = parts[i][: place.start()] + change(place[0]) + parts[i][place.end() :]
                text = {"steps": tuple(changed)} if claim.steps else {"states": changed[0]}
                yield name, replace(claim, **text)


MUTANTS = dict(mutants())
CHOSEN = [
    name
    for name in MUTANTS
    if os.environ.get("SHRINKPROOF_MUTANTS") == "all"
    or random.Random(f"share {name}").random() < SHARE
]


@pytest.mark.parametrize("name", CHOSEN)
def test_a_mutant_is_refuted_unless_it_is_still_true(name):
    finding = decide(MUTANTS[name], seconds=900)
    if name in SURVIVORS["still_true"]:
        assert finding.holds, repr(finding)
    elif name in SURVIVORS["undefined"]:
        assert finding.verdict == "undecided", repr(finding)
    else:
        assert finding.verdict == "refuted", repr(finding)


def test_every_checkable_claim_has_a_mutant():
    checkable = {c.id.partition("/")[2] for c in read_paper(PAPER).claims if not c.not_checkable}
    assert {name.split()[0] for name in MUTANTS} == checkable


def test_every_listed_survivor_is_a_mutant():
    assert {*SURVIVORS["still_true"], *SURVIVORS["undefined"]} <= MUTANTS.keys()
