"""How many seeded random regions `certify` decides, and whether one prior's certificate disagrees.

python -m benchmarks.accuracy_regions [COUNT] [SEED]
"""

import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from random import Random
from typing import NamedTuple

import shrinkproof as sp
from shrinkproof.reports.render.records import Format, render

# For each family, the range of each parameter.
_FAMILIES = {
    "u_shaped": {"a": (-1, 2), "b": (0.1, 2)},
    "log_adjusted": {"a": (-1, 1), "b": (0.3, 1.2), "c1": (0.1, 3), "c2": (-3, 2)},
    "inverted_beta": {"a": (-1, 1), "b": (0.3, 1.2), "c3": (0.2, 5), "c4": (-2, 2), "d": (-3, 2)},
    "tpbn": {"a": (0.2, 1.5), "b": (0.3, 1.5), "tau": (0.4, 3)},
    "half_t": {"nu": (0.5, 4), "tau": (0.5, 3)},
}
_INNER_POINTS = 2
_RECHECKED = 0.2  # The share of the certificates.


class Region(NamedTuple):
    """A box of up to two parameters, at some dimensions. With no `last`, p is unbounded."""

    family: str
    spans: dict[str, tuple[Fraction, Fraction]]
    first: int
    last: int | None

    def prior(self, point: dict[str, Fraction]) -> str:
        return f"{self.family}({', '.join(f'{name}={value}' for name, value in point.items())})"

    def certified(self) -> sp.Theorem:
        values = {name: lo if lo == hi else name for name, (lo, hi) in self.spans.items()}
        given = [f"{lo} <= {name} <= {hi}" for name, (lo, hi) in self.spans.items() if lo != hi]
        given += [f"p >= {self.first}", *([f"p <= {self.last}"] if self.last else [])]
        return sp.certify(self.prior(values), given=given)


class Trial(NamedTuple):
    region: Region
    theorem: sp.Theorem
    compared: int
    contradicted: int
    seconds: float


def regions(count: int, seed: int) -> Iterator[Region]:
    draw = Random(seed)
    for index in range(count):
        family = [*_FAMILIES][index % len(_FAMILIES)]
        ranges, spans = _FAMILIES[family], {}
        free = draw.sample([*ranges], draw.randint(1, 2))
        for name, (least, most) in ranges.items():
            lo = Fraction(round(100 * draw.uniform(least, most)), 100)
            width = Fraction(round(100 * draw.uniform(0.05, 0.4) * (most - least)), 100)
            spans[name] = lo, lo + width if name in free else lo
        first = draw.randint(4, 14)
        yield Region(family, spans, first, draw.choice([first, first, first + 2, None]))


def _points(region: Region, draw: Random) -> Iterator[dict[str, Fraction]]:
    """Each corner, and points inside."""
    for corner in sorted({*product(*region.spans.values())}):
        yield dict(zip(region.spans, corner, strict=True))
    for _ in range(_INNER_POINTS):
        shares = {name: Fraction(draw.randint(1, 19), 20) for name in region.spans}
        yield {name: lo + shares[name] * (hi - lo) for name, (lo, hi) in region.spans.items()}


def trial(region: Region) -> Trial:
    """A run that is minimax is tried at its least p, where it is tightest, and at another."""
    start, draw = time.process_time(), Random(str(region))
    theorem = region.certified()
    seconds, agreed = time.process_time() - start, []
    if draw.random() < _RECHECKED:
        agreed.append(sp.recheck(theorem.certificate).accepted)
    for run in (run for run in theorem.dimensions if run.verdict == "minimax"):
        ps = [int(run.first), draw.randint(run.first, min(run.last, run.first + 40))]
        for index, point in enumerate(_points(region, draw)):
            p = ps[index >= 2 ** sum(lo != hi for lo, hi in region.spans.values())]
            agreed.append(sp.certify(region.prior(point), p).verdict != "not-minimax")
    for part in theorem.counterexamples:
        point = {name: part.at.get(name, lo) for name, (lo, _) in region.spans.items()}
        is_inside = all(lo <= point[name] <= hi for name, (lo, hi) in region.spans.items())
        agreed.append(is_inside and not sp.certify(region.prior(point), int(part.at["p"])))
    return Trial(region, theorem, len(agreed), agreed.count(False), seconds)


def rows(trials: list[Trial]) -> list[dict[str, object]]:
    groups = defaultdict(list)
    for one in trials:
        groups[one.region.family].append(one)
    return [
        {
            "family": family,
            "regions": len(group),
            "minimax": sum(bool(t.theorem) for t in group),
            "not-minimax": sum(t.theorem.verdict == "not-minimax" for t in group),
            "with a part left": sum(bool(t.theorem.left) for t in group),
            "comparisons": sum(t.compared for t in group),
            "contradicted": sum(t.contradicted for t in group),
            "median seconds": round(sorted(t.seconds for t in group)[len(group) // 2], 2),
            "most seconds": round(max(t.seconds for t in group), 1),
        }
        for family, group in (groups | {"all": trials}).items()
    ]


def main(count: int = 200, seed: int = 0) -> int:
    trials = []
    for region in regions(count, seed):
        trials.append(found := trial(region))
        print(f"{len(trials)} of {count}", end="\r", file=sys.stderr)
        if found.contradicted or found.theorem.left:
            print(found.theorem, flush=True)
    print(render(rows(trials), Format.markdown))
    is_short = sum(bool(t.theorem.left) for t in trials) > 0.1 * count
    return int(is_short or any(t.contradicted for t in trials))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
