"""Cut a region into boxes until each is settled.

1. A box is tried by the bounds in closed form, which also reach infinity.
2. If it has all large p, it is cut where those take over.
3. A short run of dimensions, or one dimension, is tried by a sandwich.
4. Where that fails, the corner that is likeliest to fail is certified alone.
5. If that holds too, the box is cut across the name that moves the prior the most.
"""

import heapq
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache

import sympy as sy

from ....theory import limits
from ....theory.errors import InputError, PrecisionError
from ....theory.formulas.symbols import P
from ....theory.priors.prior import Prior
from ...arithmetic.closed_forms import Point
from ...engines.ball.moments import proving
from ..verifier.bounds import written
from ..verifier.document import Document, Rejected
from ..verifier.enclosures import Enclosures, Maker
from ..verifier.question import Box, Question, Span
from ..verifier.regions import AIMS, EMPTY, OPEN, box_of, require_tiling, verify_part
from . import boxes, corners
from .state import Stuck

MOST_BOXES = 1_000
_MOST_CUTS = 24  # Of each name but p.
_FARTHEST = 300
_GUIDED_CUTS = 3
_MOST_PEELS = 6  # Runs of dimensions taken from a range that no formula closes.

Path = tuple[int, ...]  # The halves taken on the way to a box; in order, they tile the whole.
Single = Callable[[Prior, int, Maker], Document]


class Partition:
    """Iterate over it to search, a box at a time. `parts` then tile the region.

    It stops at a counterexample in each dimension. With a `depth`, it instead goes on to prove
    failure throughout boxes too, and cuts the parameters so many times at most.
    """

    def __init__(
        self, question: Question, aim: str, single: Single, most: int, depth: int | None = None
    ) -> None:
        self._question, self._aim, self._single = question, AIMS[aim], single
        self._most, self._is_map, self._by_risk = most, depth is not None, aim == "minimax"
        self._depth = _MOST_CUTS * (len(question.names) - 1) if depth is None else depth
        self._make: Maker = lru_cache(maxsize=32)(Enclosures)
        self._at = cache(self._certificate_at)
        self._boxes: dict[Path, Box] = {}
        self._settled: dict[Path, Document] = {}
        self._guides: dict[Path, Document] = {}
        self._pending: list[tuple[int, int, Path]] = []
        self.reasons: list[str] = []
        self.attempts, self._obstacle = 0, ""
        self._run = 1  # How many dimensions one sandwich is likely to cover.

    def __iter__(self) -> Iterator[int]:
        whole = {x: (sy.S.One if x == P else -sy.oo, sy.oo) for x in self._question.names}
        with proving(boxes.BITS + Enclosures.GUARD_BITS):
            self._add((), self._root(whole), 0)
            if self._question.prior.support:
                self._settle_with_support()
                return
        while self._pending and self.attempts < self._most:
            _, cuts, path = heapq.heappop(self._pending)
            if not any(path[:n] in self._settled for n in range(len(path) + 1)):
                with proving(boxes.BITS + Enclosures.GUARD_BITS):
                    self._visit(path, cuts)
                yield self.attempts
        if self.attempts >= self._most and self._pending:
            self.reasons.append(f"the search ends after {self._most:,} boxes")

    def _settle_with_support(self) -> None:
        box = self._boxes[()]
        point = corners.point_near(self._question, box, {x: lo for x, (lo, _) in box.items()})
        if part := self._first(
            box, [{"route": "bounded"} | ({"at": _shown(point)} if point else {})]
        ):
            self._settled[()] = part
        else:
            self.reasons.append("the proofs need a density that is positive on all of (0, 1)")

    @property
    def parts(self) -> list[Document]:
        def below(path: Path) -> list[Document]:
            if path in self._settled:
                return [self._settled[path]]
            halves = [
                part for n in (0, 1) if (*path, n) in self._boxes for part in below((*path, n))
            ]
            if {part["verdict"] for part in halves} - {OPEN}:
                return halves
            return [self._verified(self._boxes[path], {"route": OPEN})]

        parts = below(())
        require_tiling(self._question, [box_of(self._question, part) for part in parts])
        return parts

    def _root(self, whole: Box) -> Box:
        """A simple fraction may lie just inside an end of the region, and so may not do."""
        for is_simple in (True, False):
            box = corners.tightened(self._question, whole, is_simple)
            if all(lo <= hi for lo, hi in box.values()):
                with suppress(Rejected):
                    require_tiling(self._question, [box])
                    return box
        return whole

    @property
    def counterexample(self) -> Document | None:
        failing = (
            p for p in self._settled.values() if "at" in p and p["verdict"] != self._aim.holds
        )
        return next(failing, None)

    def _add(self, path: Path, box: Box, cuts: int) -> None:
        self._boxes[path] = box
        heapq.heappush(self._pending, (cuts if self._is_map else int(box[P][0]), cuts, path))

    def _cut(self, path: Path, x: sy.Symbol, place: sy.Expr, cuts: int) -> None:
        for index, half in enumerate(corners.halves(self._boxes[path], x, place)):
            self._add((*path, index), half, cuts)

    def _verified(self, box: Box, draft: Document) -> Document:
        shown = {x.name: [*map(str, ends)] for x, ends in box.items()}
        proven = verify_part(self._question, self._aim, {"box": shown} | draft, self._make)
        return dict(written(proven))

    def _first(self, box: Box, drafts: Iterable[Document]) -> Document | None:
        try:
            for draft in drafts:
                with suppress(Rejected):
                    return self._verified(box, draft)
        except (Stuck, PrecisionError, InputError, Rejected) as obstacle:
            self._obstacle = str(obstacle)
        return None

    def _by_formula(self, box: Box) -> Document | None:
        return self._first(box, boxes.formula_drafts(self._question, box))

    def _certificate_at(self, values: tuple[sy.Expr, ...]) -> Document | None:
        self.attempts += 1
        point = dict(zip((x.name for x in self._question.names), values, strict=True))
        try:
            return self._single(self._question.prior.bind(**point), int(values[0]), self._make)
        except (Stuck, PrecisionError) as obstacle:
            self._obstacle = str(obstacle)
            return None

    def _corner(self, box: Box, side: int) -> Point | None:
        tight = corners.tightened(self._question, box)
        return corners.point_near(self._question, box, corners.corner(self._question, tight, side))

    def _at_corner(self, box: Box, side: int) -> Document | None:
        """A draft for a point of the box."""
        point = self._corner(box, side)
        if point is None or (proof := self._at(tuple(point.values()))) is None:
            return None
        return {"route": "point", "at": _shown(point), "proof": proof}

    def _visit(self, path: Path, cuts: int) -> None:
        box, self._obstacle = (
            self._boxes[path],
            "the two priors that bound a box stay too far apart",
        )
        part = self._first(box, [{"route": EMPTY}]) or self._without_sandwich(box)
        (lo, hi), tight = box[P], corners.tightened(self._question, box) if not part else box
        x = None if part else corners.widest(self._question, tight)
        if not part and hi - lo >= self._run:
            self._cut_dimensions(path, x, tight, cuts)
            return
        if lo == hi and x is None:
            part = part or self._first(box, filter(None, [self._at_corner(box, 1)]))
        elif not part:
            part = self._by_sandwich(path)
        self._adapt_run(part, hi - lo + 1, path)
        if part:
            self._settled[path] = part
        elif lo != hi:
            self._cut(path, P, (lo + hi) // 2, cuts)
        elif x is not None and cuts < self._depth and not _is_far_out(tight[x]):
            self._cut(path, x, corners.middle(tight[x]), cuts + 1)
        else:
            self.reasons.append(self._obstacle)

    def _adapt_run(self, part: Document | None, length: sy.Expr, path: Path) -> None:
        """Try half as many dimensions again after Delta >= 0 covered a run, and fewer otherwise."""
        is_whole_run = not path or self._boxes[path[:-1]][P] != self._boxes[path][P]
        route = part and part.get("proof", part)["route"]
        if is_whole_run and length.is_finite and route != EMPTY:
            is_easy = route in ("stein", "closed-form", "baranchik")
            self._run = (
                max(self._run, int(length) * 3 // 2 + 1) if is_easy else max(int(length) // 2, 1)
            )

    def _without_sandwich(self, box: Box) -> Document | None:
        """A single prior gets a certificate of its own, which says more."""
        if all(lo == hi for lo, hi in box.values()):
            return None
        if part := self._by_formula(box):
            return part
        if not (self._is_map or len(box) == 1):
            return None
        point = corners.point_near(self._question, box, {x: lo for x, (lo, _) in box.items()})
        return self._first(box, [{"route": "tail"} | ({"at": _shown(point)} if point else {})])

    def _cut_dimensions(self, path: Path, x: sy.Symbol | None, tight: Box, cuts: int) -> None:
        """Where a formula takes over; or else after a run that one sandwich may cover."""
        box = self._boxes[path]
        lo, hi = box[P]
        is_fresh = not path or self._boxes[path[:-1]][P] == box[P] or hi == sy.oo
        if is_fresh and (start := self._formula_start(box)):
            self._cut(path, P, start - 1, cuts)
            self._visit((*path, 1), cuts)
        elif hi != sy.oo:
            self._cut(path, P, lo + self._run - 1, cuts)
        elif (
            len(path) >= _MOST_PEELS * len(box) or self.counterexample or 2 * lo > limits.DIMENSION
        ):
            self.reasons.append("no bound in closed form covers all large p")
        elif x is not None and len(path) % len(box):
            self._cut(path, x, corners.middle(tight[x]), cuts + 1)
        else:
            self._cut(path, P, 2 * lo, cuts)

    def _formula_start(self, box: Box) -> sy.Expr | None:
        """The least p from which a formula covers the box."""
        lo, hi = box[P]

        def covers(p: sy.Expr) -> bool:
            return self._by_formula({**box, P: (p, hi)}) is not None

        if not covers(good := min(hi, sy.Integer(limits.DIMENSION))):
            return None
        while good - lo > 1:
            middle = min(4 * lo, (lo + good) // 2)
            lo, good = (lo, middle) if covers(middle) else (middle, good)
        return good

    def _guide(self, path: Path) -> Document | None:
        """The certificate at the corner that is nearest the boundary, unless the box crosses that.

        It only says what to try, so one serves for a few cuts, and for all once a box is narrow.
        """
        box, inherited = self._boxes[path], self._guides.get(path[:-1])
        if inherited and (len(path) % _GUIDED_CUTS or corners.is_narrow(box)):
            return inherited
        likely = [(1, self._aim.holds), (-1, self._aim.fails)]
        if inherited and inherited["verdict"] == self._aim.fails:
            likely.reverse()
        for side, verdict in likely:
            corner = self._at_corner(box, side)
            if corner and corner["proof"]["verdict"] == verdict:
                return dict(corner["proof"])
        return None

    def _by_sandwich(self, path: Path) -> Document | None:
        box, question, fails = self._boxes[path], self._question, self._aim.fails
        lo, hi = box[P]
        if self._is_map and lo == hi:
            if (guide := self._guide(path)) is None:
                return None
            self._guides[path] = guide
            if guide["verdict"] == fails:
                self.attempts += 1
                point = self._corner(box, -1)
                at = {"at": _shown(point)} if point else {}
                drafts = boxes.failing_drafts(question, box, self._make, guide)
                return self._first(box, (draft | at for draft in drafts))
        self.attempts += 1
        by_risk = self._by_risk and lo == hi
        part = self._first(box, boxes.holding_drafts(question, box, self._make, by_risk))
        if part or lo != hi or self._is_map:
            return part
        worst = self._at_corner(box, 1)
        if not worst or worst["proof"]["verdict"] != fails:
            return None
        # The point refutes the claim in its dimension, so the rest of that needs no search.
        top = next(path[:n] for n in range(len(path) + 1) if self._boxes[path[:n]][P] == box[P])
        if part := self._first(self._boxes[top], [worst]):
            self._settled[top] = part
        return part and self._first(box, [worst])


def _is_far_out(span: Span) -> bool:
    """Whether it is an unbounded end, which more cuts would only push further."""
    near, far = sorted(map(abs, span))
    return bool(far == sy.oo and _FARTHEST < near < sy.oo)


def _shown(point: Point) -> dict[str, str]:
    return {x.name: str(value) for x, value in point.items()}
