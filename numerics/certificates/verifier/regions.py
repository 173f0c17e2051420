"""A certificate for a region: boxes that tile it, each with a proof of its own (step 14)."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import sympy as sy

from ....theory import limits
from ....theory.errors import InputError, PrecisionError
from ....theory.formulas.conditions import AllOf, AnyOf, Relation
from ....theory.formulas.signs import constant_truth
from ....theory.formulas.symbols import P
from ....theory.precision import exclusive
from ....theory.priors.parse import parse_prior
from ...enclosures.solver import solve
from ...engines.ball.moments import proving
from . import families, sandwich
from .document import (
    FORMAT,
    MOST_BITS,
    REGION_VERSION,
    Document,
    MalformedError,
    Rejected,
    choice,
    count,
    exact_fraction,
    field,
    fraction,
    malformed,
    require,
)
from .enclosures import Enclosures, Maker
from .exact_risk import verify_exact_risk
from .question import Box, Question, edges, follows, read_condition
from .stein import verify_stein
from .verify import ROUTES, STEIN_ROUTES, Routes, verify

MOST_PARTS = 20_000
MOST_CONDITIONS = 200


class Aim(NamedTuple):
    """What is asked of each prior: its two verdicts, and the routes for one prior."""

    holds: str
    fails: str
    routes: Routes


AIMS = {
    "minimax": Aim("minimax", "not-minimax", ROUTES),
    "stein": Aim("holds", "fails", STEIN_ROUTES),
}
COUNTEREXAMPLE, EMPTY, OPEN = "counterexample", "empty", "undecided"

Formula = Callable[[Question, Box, Document], Document]
_HOLDS_BY_FORMULA: dict[str, Formula] = {
    "closed-form": families.verify_closed_form,
    "square-root": families.verify_square_root,
}
_HOLDS_BETWEEN = {"stein": verify_stein, "exact-risk": verify_exact_risk}
_FAILS_BETWEEN = {"dip": sandwich.verify_dip, "witness": sandwich.verify_witness}
_ROUTES = (
    OPEN, EMPTY, "point", "tail", "bounded", *_HOLDS_BY_FORMULA, *_HOLDS_BETWEEN, *_FAILS_BETWEEN,
)  # fmt: skip


def verify_region(draft: Document) -> Document:
    """As `verify`. A verdict for the whole follows from those of the parts."""
    text, given = field(draft, "prior", str), field(draft, "given", list)
    aim, parts = choice(draft, "claim", *AIMS), field(draft, "parts", list)
    if len(given) > MOST_CONDITIONS or not all(isinstance(condition, str) for condition in given):
        raise malformed("given", f"a list of at most {MOST_CONDITIONS} conditions")
    if not 0 < len(parts) <= MOST_PARTS:
        raise malformed("parts", f"a list of 1 to {MOST_PARTS:,} boxes")
    with exclusive():
        question, proven = Question(parse_prior(text), tuple(map(read_condition, given))), []
        require(question.region.symbols <= {*question.names}, "a condition has a foreign name")
        boxes = [box_of(question, part) for part in parts]
        require(question.has_a_point(boxes), "the region is empty, or no point of it was found")
        require_tiling(question, boxes)
        enclosures = lru_cache(maxsize=16)(Enclosures)
        for index, part in enumerate(parts, 1):
            try:
                proven.append(verify_part(question, AIMS[aim], part, enclosures))
            except Rejected as fault:
                raise Rejected(f"part {index}: {fault}") from None
    return assembled(text, given, aim, proven)


def assembled(prior: str, given: list[str], aim: str, parts: list[Document]) -> Document:
    """A box in which the claim fails throughout refutes it only if it holds a point."""
    holds, fails, _ = AIMS[aim]
    verdict = holds if {part["verdict"] for part in parts} - {EMPTY} == {holds} else OPEN
    if any(part["verdict"] in (fails, COUNTEREXAMPLE) and "at" in part for part in parts):
        verdict = fails
    header = {"format": FORMAT, "version": REGION_VERSION, "prior": prior, "given": given}
    return header | {"claim": aim, "verdict": verdict, "parts": parts}


def box_of(question: Question, part: Document) -> Box:
    box = {}
    for x in question.names:
        ends = field(field(part, "box", dict), x.name, list)
        if len(ends) != 2:
            raise malformed(x.name, "a list of two ends")
        lo, hi = (exact_fraction(end, x.name, may_be_infinite=True) for end in ends)
        require(bool(lo <= hi) and lo != sy.oo and hi != -sy.oo, f"the ends of {x} are reversed")
        box[x] = lo, hi
    lo, hi = box[P]
    require(lo.is_Integer and bool(lo >= 1) and (hi == sy.oo or hi.is_Integer), "p must be whole")
    return box


def require_tiling(question: Question, boxes: list[Box]) -> None:
    """In their order, boxes that share a whole face join up, into one that holds the region."""
    stack: list[Box] = []
    for box in boxes:
        stack.append(box)
        while len(stack) > 1 and (union := _joined(*stack[-2:])):
            stack[-2:] = [union]
    require(len(stack) == 1, "the boxes leave a gap, or overlap")
    outside = AllOf(*edges(stack[0])).negated()
    is_covered = solve((*question.region.conditions, outside), frozenset({P})) == "none"
    require(is_covered, "the region is not shown to lie within the boxes")


def _joined(first: Box, second: Box) -> Box | None:
    differing = [x for x in first if first[x] != second[x]]
    if len(differing) != 1:
        return None
    (x,) = differing
    abuts = second[x][0] == (first[x][1] + 1 if x == P else first[x][1])
    return {**first, x: (first[x][0], second[x][1])} if abuts else None


def verify_part(question: Question, aim: Aim, part: Document, make: Maker) -> Document:
    route, box = choice(part, "route", *_ROUTES), box_of(question, part)
    bits = count(part, "bits", 32, MOST_BITS) if "bits" in part else 64
    try:
        with proving(bits + Enclosures.GUARD_BITS):
            verdict, proof = _by_route(question, aim, box, part, make)
    except MalformedError:
        raise
    except (PrecisionError, InputError) as error:
        raise Rejected(str(error)) from None
    if verdict == aim.fails and "at" in part:
        _require_inside(question, box, part)
        proof["at"] = part["at"]
    shown = {x.name: [*map(str, ends)] for x, ends in box.items()}
    return {"box": shown, "verdict": verdict, "route": route} | proof


def _by_route(
    question: Question, aim: Aim, box: Box, part: Document, make: Maker
) -> tuple[str, Document]:
    route = part["route"]
    if route in (OPEN, EMPTY):
        require(route == OPEN or follows(AnyOf(), question, box), "the box is not shown empty")
        return route, {}
    if route == "point":
        return _at_a_point(question, aim, box, part, make)
    if route == "bounded":
        return aim.fails, families.verify_bounded(question, box)
    if route == "tail":
        return aim.fails, families.verify_negative_limit(question, box, part)
    if route in _HOLDS_BY_FORMULA:
        return aim.holds, _HOLDS_BY_FORMULA[route](question, box, part)
    require(route in aim.routes, f"the route {route} does not settle this claim")
    (p, last), bits = box[P], count(part, "bits", 32, MOST_BITS)
    # Only Delta is known to grow with p, while s is held.
    require(bool(p <= limits.DIMENSION) and (route == "stein" or p == last), "p must be fixed")
    below, above = sandwich.bounding_priors(question, box, part)
    lower, upper = make(below, int(p), bits) if below else None, make(above, int(p), bits)
    known = sandwich.Sandwich(lower, upper)
    _ = known.mass
    choices = {name: part[name] for name in ("lower", "upper", "bits") if name in part}
    if route in _HOLDS_BETWEEN:
        return aim.holds, choices | _HOLDS_BETWEEN[route](known, part)
    require(lower is not None, "a refutation needs a lower prior")
    assert lower is not None
    return aim.fails, choices | _FAILS_BETWEEN[route](lower, upper, part)


def _require_inside(question: Question, box: Box, part: Document) -> dict[sy.Symbol, sy.Expr]:
    point = {x: fraction(field(part, "at", dict), x.name) for x in question.names}
    conditions = AllOf(*question.within(box).conditions).at(point)
    is_inside = constant_truth(conditions)
    require(is_inside and point[P].is_Integer, "the point is not shown to be in the region")
    return point


def _at_a_point(
    question: Question, aim: Aim, box: Box, part: Document, make: Maker
) -> tuple[str, Document]:
    """A certificate for one prior. It settles the box if that holds no other point."""
    point, draft = _require_inside(question, box, part), field(part, "proof", dict)
    prior = question.prior.bind(**{x.name: value for x, value in point.items()})
    is_same = parse_prior(field(draft, "prior", str)) == prior and draft.get("p") == point[P]
    require(is_same, "the certificate at the point is for another prior")
    proof = verify(draft, make, aim.routes)
    is_alone = follows(AllOf(*(Relation("==", *pair) for pair in point.items())), question, box)
    require(is_alone or proof["verdict"] == aim.fails, "one point does not settle the box")
    return proof["verdict"] if is_alone else COUNTEREXAMPLE, {"at": part["at"], "proof": proof}
