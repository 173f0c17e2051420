"""How many seeded random priors `certify` decides, and whether a dense risk scan disagrees.

python -m benchmarks.accuracy_certify [COUNT] [SEED]
"""

import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np

import shrinkproof as sp
from shrinkproof.numerics.certificates.decision import Decision
from shrinkproof.reports.render.records import Format, render

from .random_priors import REGIONS, Case, cases

_SCAN_ERROR = 1e-9  # Of a risk in doubles, relative to p.
# The proofs often do not reach these, so they may be undecided, but never contradicted.
OFTEN_OPEN = ("light tails and mixtures", "cases and bounded ranges")
_IN_REACH = tuple(region for region in REGIONS if region not in OFTEN_OPEN)


class Trial(NamedTuple):
    case: Case
    decision: Decision
    seconds: float
    contradicted: bool | None  # None if there was nothing that doubles could compare.


def _contradicted(decision: Decision) -> bool | None:
    """A minimax risk must stay below p on a dense scan, and a witness must show its excess."""
    p, witness = decision.p, decision.witness
    if witness and witness.excess > _SCAN_ERROR * p:
        risk = sp.risk(decision.prior, p, norm=float(witness.norm))
        return bool(risk < p + float(witness.excess) - _SCAN_ERROR * p)
    if decision.verdict != "minimax":
        return None
    norms = np.concatenate([np.linspace(0, 10 + 3 * p**0.5, 200), np.geomspace(10, 1e8, 100)])
    return bool(sp.risk(decision.prior, p, norm=norms).max() > p * (1 + _SCAN_ERROR))


def _beyond_one_dimension(case: Case) -> Case:
    """At p = 1 the verdict is known beforehand, so most such priors get a larger p."""
    return case._replace(p=Random(case.prior).randint(1, 20)) if case.p == 1 else case


def trials(count: int, seed: int, regions: Sequence[str] = _IN_REACH) -> Iterator[Trial]:
    for case in map(_beyond_one_dimension, cases(seed, count, regions)):
        start = time.process_time()
        decision = sp.certify(case.prior, case.p)
        seconds = time.process_time() - start
        yield Trial(case, decision, seconds, _contradicted(decision))


def rows(results: list[Trial]) -> list[dict[str, object]]:
    regions = defaultdict(list)
    for trial in results:
        regions[trial.case.region].append(trial)
    return [
        {
            "region": region,
            "priors": len(group),
            **{
                verdict: sum(trial.decision.verdict == verdict for trial in group)
                for verdict in ("minimax", "not-minimax", "undecided")
            },
            "compared": sum(trial.contradicted is not None for trial in group),
            "contradicted": sum(trial.contradicted is True for trial in group),
            "median seconds": round(float(np.median([trial.seconds for trial in group])), 2),
            "most seconds": round(max(trial.seconds for trial in group), 2),
        }
        for region, group in {**regions, "all": results}.items()
    ]


def main(count: int = 500, seed: int = 0) -> int:
    results = list(trials(count, seed))
    print(render(rows(results), Format.markdown))
    undecided = [trial for trial in results if trial.decision.verdict == "undecided"]
    others = list(trials(count // 10 + 1, seed, OFTEN_OPEN))
    print(render(rows(others), Format.markdown))
    contradicted = [trial for trial in results + others if trial.contradicted]
    for trial in undecided + contradicted:
        print(trial.decision)
    return int(bool(contradicted) or len(undecided) > 0.02 * count)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
