"""Where Stein's condition and minimaxity are proven to hold or fail, in a plane of two names."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from functools import partial
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
import sympy as sy

from ...theory.errors import PrecisionError
from ...theory.formulas.conditions import AllOf, Condition
from ...theory.formulas.signs import constant_truth
from ...theory.formulas.symbols import P, named
from ...theory.priors.prior import Prior
from ..certificates.regions import EmptyRegion, settle
from ..certificates.theorem import Part
from ..certificates.verifier.question import Span
from ..certificates.verifier.regions import AIMS
from ..workers.pool import Failure, process_pool, run_in_order

_STRIPS = 4  # Each is a task for a worker.
_MOST_CUTS = 14  # Of a strip.
_HALF = sy.Rational(1, 2)

Axes = Mapping[str, Sequence[sy.Expr]]


class Area(Enum):
    """Stein's condition implies minimaxity."""

    STEIN = auto()
    MINIMAX = auto()  # And Stein's condition is open.
    MINIMAX_WITHOUT_STEIN = auto()
    OPEN = auto()
    NOT_MINIMAX = auto()
    NO_ESTIMATOR = auto()


class Areas(NamedTuple):
    """`cells[i][j]` is proven from x[i] to x[i + 1] and from y[j] to y[j + 1].

    On an axis of p, each dimension has a band of width 1.
    """

    x: list[sy.Expr]
    y: list[sy.Expr]
    cells: list[list[Area]]


class _Proof(NamedTuple):
    aim: str
    parts: tuple[Part, ...]
    assuming: tuple[Condition, ...]


def proven_areas(prior: Prior, p: int | None, axes: Axes) -> Areas:
    """Over the span of each list, in boxes that are cut until they are about as small as a step."""
    free = {name: values for name, values in axes.items() if name != P.name}
    ends = {name: _rational_ends(values) for name, values in free.items()}
    (first, values), *_ = free.items()
    places = {values[n * (len(values) - 1) // _STRIPS] for n in range(_STRIPS)}
    cuts = sorted({*ends[first], *(x for x in places if x.is_Rational)})
    strips = [ends | {first: span} for span in pairwise(cuts)]
    boxes = 2 * math.prod(map(len, free.values())) / len(strips)
    depth = min(math.ceil(math.log2(boxes)), _MOST_CUTS)
    family = prior.bind(**{name: named(name) for name in free})
    dimensions = axes.get(P.name, [p])
    with process_pool() as pool:
        tasks = product(AIMS, dimensions, strips)
        outcomes = list(run_in_order(pool, partial(_prove, family, depth), tasks))
    proofs = []
    for outcome in outcomes:
        if isinstance(outcome, Failure):
            raise PrecisionError(f"the map was not proven: {outcome.reason}")
        proofs.append(outcome)
    x, y = (_edges(name, values, proofs) for name, values in axes.items())
    return Areas(x, y, _cells(dict(zip(axes, (x, y), strict=True)), dimensions, proofs))


def _rational_ends(values: Sequence[sy.Expr]) -> tuple[sy.Expr, sy.Expr]:
    lo, hi = (x if x.is_Rational else sy.Rational(str(x.evalf(9))) for x in (values[0], values[-1]))
    return lo, hi


def _prove(prior: Prior, depth: int, task: tuple[str, object, dict[str, Span]]) -> _Proof:
    aim, p, strip = task
    given = [f"{lo} <= {name} <= {hi}" for name, (lo, hi) in strip.items()]
    try:
        theorem = settle(prior, p, given, aim=aim, depth=depth, boxes=2 ** (depth + 3))
    except EmptyRegion:
        return _Proof(aim, (), ())
    return _Proof(aim, theorem.parts, theorem.assuming)


def _span(part: Part, name: str) -> tuple[sy.Expr, sy.Expr]:
    lo, hi = part.box[name]
    return (lo - _HALF, hi + _HALF) if name == P.name else (lo, hi)


def _edges(name: str, values: Sequence[sy.Expr], proofs: list[_Proof]) -> list[sy.Expr]:
    if name == P.name:
        return sorted({p + side for p in values for side in (-_HALF, _HALF)})
    lo, hi = _rational_ends(values)
    ends = (end for proof in proofs for part in proof.parts for end in _span(part, name))
    steps = (x for x in values if x.is_Rational)
    return sorted({lo, hi, *(x for x in (*ends, *steps) if lo < x < hi)})


def _cells(
    edges: Mapping[str, list[sy.Expr]], dimensions: Sequence[object], proofs: list[_Proof]
) -> list[list[Area]]:
    shape = [len(lines) - 1 for lines in edges.values()]
    verdicts = {aim: np.full(shape, "", dtype=object) for aim in AIMS}
    for proof in proofs:
        for part in proof.parts:
            spans = (np.searchsorted(lines, _span(part, name)) for name, lines in edges.items())
            verdicts[proof.aim][tuple(slice(*span) for span in spans)] = part.verdict
    needs: dict[sy.Expr, set[Condition]] = defaultdict(set)
    for proof in proofs:
        if proof.parts:
            needs[proof.parts[0].box[P.name][0]].update(proof.assuming)
    xs, ys = ([(lo + hi) / 2 for lo, hi in pairwise(lines)] for lines in edges.values())

    def area(i: int, j: int) -> Area:
        point = {P: sy.S(dimensions[0])} | dict(zip(map(named, edges), (xs[i], ys[j]), strict=True))
        if point[P] not in dimensions:
            return Area.OPEN
        # A box may reach beyond the priors that have an estimator.
        need = AllOf(*needs[point[P]])
        if needs[point[P]] and constant_truth(need.at(point)) is False:
            return Area.NO_ESTIMATOR
        return _area(verdicts["stein"][i, j], verdicts["minimax"][i, j])

    return [[area(i, j) for j in range(shape[1])] for i in range(shape[0])]


def _area(stein: str, minimax: str) -> Area:
    if not (stein and minimax):  # The parts cover every prior that has one.
        return Area.NO_ESTIMATOR
    if stein == AIMS["stein"].holds:
        return Area.STEIN
    if minimax == AIMS["minimax"].holds:
        return Area.MINIMAX_WITHOUT_STEIN if stein == AIMS["stein"].fails else Area.MINIMAX
    return Area.NOT_MINIMAX if minimax == AIMS["minimax"].fails else Area.OPEN
