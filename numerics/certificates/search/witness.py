"""Guess, in doubles, the norms at which the risk is furthest above p."""

import math
from bisect import bisect
from collections.abc import Callable, Iterator

from flint import arb, fmpq

from ..verifier.document import Document
from ..verifier.refutations import MOST_RISK_BITS
from .state import Search, between, short, text

_RISK_POINTS = 200  # What one enclosure of the risk is charged.
_GUESSES = 2
EXCESS_BITS = 20  # So that the saved excess does not depend on the width of its ball.


def normal_rule(step: float, steps: int) -> list[tuple[float, float]]:
    nodes = [step * index for index in range(-steps, steps + 1)]
    total = sum(math.exp(-z * z / 2) for z in nodes)
    return [(z, math.exp(-z * z / 2) / total) for z in nodes]


def drafts(search: Search) -> Iterator[Document]:
    """Witnesses at the most promising norms, judged by the samples of Delta around its new dips."""
    if not search.dips(search.examined):
        return
    p, centre = search.known.p, float(_deepest(search))
    nearby = [centre + step * math.sqrt(centre) / 2 for step in range(-12, 17)]
    digits = 3 + int(math.log10(centre + 1) / 2)
    for w in nearby if centre < 1e12 else ():
        search.delta(short(max(w, 0), digits))
    mean_gain = _mean_gain(search)
    means = {*nearby[8:24], *map(float, search.dips(search.examined)[:60])}
    search.examined = max(search.dips())
    norms = {math.sqrt(max(2 * w - p, 0)) for w in means}
    for gain, norm in sorted((mean_gain(norm), norm) for norm in norms)[:_GUESSES]:
        if gain < 0:
            rounded = (short(norm, n) for n in range(2, 18))
            good = (x for x in rounded if mean_gain(float(x)) < 0.99 * gain or float(x) == norm)
            yield at(search, next(good), arb(-gain))


def at(search: Search, norm: fmpq, excess: arb) -> Document:
    """A draft, with the bits that an excess of about this size needs."""
    search.budget.spend(_RISK_POINTS, "looking for a beta at which the risk exceeds p")
    p = search.known.p
    w = short((p + norm**2) / 2)
    r = search.known.at(w).r
    cancelled = float((2 * r[0] * (p + 3 * r[1] * w) / excess).log_base(2))
    bits = min(max(math.ceil(cancelled), 0) + EXCESS_BITS, MOST_RISK_BITS)
    return {"route": "witness", "norm": text(norm), "risk_bits": bits}


def _deepest(search: Search) -> fmpq:
    """Close in on the least gain by splitting the wider gap beside it."""
    for _ in range(16):
        best, points = min(search.dips(search.examined), key=search.gain), sorted(search.samples)
        index = points.index(best)
        sides = (points[index - 1] if index else fmpq(0), [*points, 2 * best][index + 1])
        far = max(sides, key=lambda w: abs(w - best))
        if (far - best) ** 2 < best:
            break
        search.delta(between(*sorted((best, far))))
    return best


def _mean_gain(search: Search) -> Callable[[float], float]:
    """p - risk, roughly: |Y|^2 = (norm + Z)^2 + chi-square, the last by Wilson and Hilferty."""
    points = sorted(search.samples)
    ws, gains = [float(w) for w in points], [search.gain(w) for w in points]
    n, along = search.known.p - 1, normal_rule(0.75, 6)
    across = [
        (n * max(1 - 2 / (9 * n) + z * math.sqrt(2 / (9 * n)), 0) ** 3 if n else 0, weight)
        for z, weight in normal_rule(1, 3)
    ]

    def gain(w: float) -> float:
        right = bisect(ws, w)
        if right in (0, len(ws)):
            return gains[max(right - 1, 0)]
        share = (w - ws[right - 1]) / (ws[right] - ws[right - 1])
        return gains[right - 1] + share * (gains[right] - gains[right - 1])

    return lambda norm: sum(
        u * v * gain(((norm + z) ** 2 + rest) / 2) for z, u in along for rest, v in across
    )
