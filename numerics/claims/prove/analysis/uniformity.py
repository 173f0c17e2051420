"""Statements that hold in the end, for all values of some names at once.

A proof bounds the remainder by something free of those names. A refutation is a path along which
they move with the limit, or a limit in them that is taken first.
"""

import math
from collections.abc import Iterator
from itertools import islice

import sympy as sy

from .....theory.asymptotics.germs import NoGermError
from .....theory.formulas.branches import Abs, Max
from .....theory.formulas.conditions import AllOf, Dominated, Relation, conjuncts
from .....theory.formulas.domains import at_integers
from .....theory.formulas.functions import substitute
from .....theory.formulas.printing import formula_text
from .....theory.formulas.terms import Eventually, Term
from .....theory.precision import working_precision
from .....theory.work import MILLION, at_most
from ....arithmetic.closed_forms import LADDER, ball_at
from ..infinities import has_infinity
from ..plausible import samples
from ..reasoner import Premises
from .approach import Path, paths_of
from .limits import LEADING
from .majorants import Majorants, range_of
from .orders import holds_along
from .paths import Move, moves
from .pieces import ONE, ZERO

UNIFORM = "a uniform bound"
_DEPTH = 3
_STARTS = (100, 10**6)
_MOST_FIRST_PATHS, _MOST_COSTLY_PATHS = 12, 6
_STEPS_A_PATH = MILLION
_LARGEST_CONSTANT = 1e9


def resolved_eventually(term: Eventually, at: Premises) -> sy.Expr:
    """1 if it holds and 0 if not."""
    body, _, inside, place = term.args[:4]
    if place.has(Term):
        raise NoGermError
    for path in paths_of(term, at):
        if not (
            _Uniform(term, path, at).holds()
            if term.uniform
            else holds_along(body, inside, path, at)
        ):
            return ZERO
    return ONE


class _Uniform:
    def __init__(self, term: Eventually, path: Path, at: Premises) -> None:
        self.term, self.path, self.at = term, path, at
        self.body, self.inside, self.names = term.args[0], term.args[2], term.uniform

    def holds(self) -> bool:
        """Paths are quick to try for a closed form, and proofs are where there are terms."""
        is_costly = self.body.has(Term)
        found = self._moves()
        first = [*islice(found, 1 if is_costly else _MOST_FIRST_PATHS)]
        if not first:
            raise NoGermError  # The hypotheses may leave no values at all.
        if not is_costly and any(map(self._fails_along, first)):
            return False
        if self.at.attempt(self._is_proved, _STARTS[0], or_cases=True):
            return True
        rest = [*first, *islice(found, _MOST_COSTLY_PATHS)] if is_costly else found
        if self.at.attempt(self._fails_in_a_limit) or any(map(self._fails_along, rest)):
            return False
        if not self.term.is_idle and self.at.attempt(self._is_proved, _STARTS[1]):
            return True
        raise NoGermError

    def _far(self, start: int) -> tuple[sy.Symbol, Premises]:
        y, far = self.path.far_out(self.at, self.body, self.term.ranges, start=start)
        known = (c for c in conjuncts(AllOf(self.inside, self.term.ranges)) if not c.has(Term))
        far = far.given(*(self.path.along(condition, y) for condition in known))
        for n in self.term.integers:
            far = far.whole(n)
        return y, far

    def _is_proved(self, start: int) -> bool:
        y, far = self._far(start)
        far.require(self.path.along(AllOf(self.inside, self.term.needs), y))
        body, used = self.path.along(self.body, y), len(far.prover.steps)
        if isinstance(body, Dominated):
            is_proved = far.attempt(
                self._by_majorant, body, y, far, or_cases=True
            ) or self._by_a_constant(body, y, far)
        else:
            is_proved = far.proves(body, _DEPTH)
        if is_proved and not self.term.is_idle:
            where = "" if isinstance(body, Dominated) else "This holds wherever {} > {}"
            far.by(UNIFORM, where, y, start)
        far.prover.reword(used, lambda part: self.path.back(part, y))
        return bool(is_proved)

    def _has_the_order(self, ratio: sy.Expr, y: sy.Symbol, way: int = 0) -> bool:
        """Whether a function of y alone is O(1) or o(1), as the claim asks of its ratio."""
        sizes = (ONE, ZERO) if self.body.big != 0 else (ZERO, ONE)
        own = Path(y, sy.oo, -1, self.path.is_whole)
        return holds_along(Dominated(ratio, ZERO, *sizes, way), AllOf(), own, self.at, "that")

    def _by_majorant(self, body: Dominated, y: sy.Symbol, far: Premises) -> bool:
        typed = body.big if body.big != 0 else body.little
        rest, size = far.resolved(body.rest), far.resolved(typed)
        if has_infinity(rest) or has_infinity(size) or not far.known_sign(size):
            return False
        ratio = sy.factor_terms(far.closed(rest) / size)

        def is_enough(bound: sy.Expr) -> bool:
            names = ", ".join(name.name for name in self.names)
            far.by(
                UNIFORM,
                "For all {}, the remainder over {} is at most {} in size",
                names,
                typed,
                bound,
            )
            return (
                self._has_the_order(bound, y) if bound.has(y) else bool(body.big != 0 or bound == 0)
            )

        return any(
            far.attempt(is_enough, bound, or_cases=True)
            for bound in Majorants(self.names, y, far).of(ratio)
        )

    def _by_a_constant(self, body: Dominated, y: sy.Symbol, far: Premises) -> bool:
        """Guess a constant from some values, and prove the inequality."""
        rates = (1 / y, 1 / sy.sqrt(y), 1 / sy.log(y))
        sizes = [body.big] if body.big != 0 else [body.little * rate for rate in rates]
        ways = [body.way] if body.way else [1, -1]
        for size in () if body.has(Term) else sizes:
            size = sign * size if (sign := far.known_sign(size)) else Abs(size)
            ratio = Max(0, *(way * body.rest / size for way in ways))
            with working_precision(LADDER[0]):
                balls = (ball_at(ratio, point) for point in samples(far.region, ratio.free_symbols))
                most = max([0.5, *(float(ball) for ball in balls if ball.is_finite())])
            if most < _LARGEST_CONSTANT:
                bound = 2 ** math.ceil(math.log2(2 * most)) * size
                goal = AllOf(*(Relation("<=", way * body.rest, bound) for way in ways))
                if far.holds(goal, depth=_DEPTH):
                    return far.by(
                        UNIFORM, "{}{}", goal, "" if self.term.is_idle else ", in the end"
                    )
        return False

    def _moves(self) -> Iterator[Move]:
        """Values for the uniform names, as functions of x, that meet the hypotheses in the end."""
        y, far = self._far(_STARTS[0])
        is_plain = isinstance(self.body, Dominated) and not self.body.has(Term)
        size = self.path.along(self.body.big + self.body.little, y) if is_plain else ONE
        for move in moves(self.names, y, size, far):
            move = {
                name: substitute(value, {y: self.path.distance}) for name, value in move.items()
            }
            if self.at.attempt(self._is_allowed, move):
                yield move

    def _is_allowed(self, move: Move) -> bool:
        closed = (need for need in conjuncts(self.term.needs) if not need.has(Term))
        conditions = AllOf(self.term.ranges, *closed).at(move)
        whole = {*self.at.region.integers, *[self.path.x] * self.path.is_whole}
        return self.at.germs().eventually(self.path.along(at_integers(conditions, whole)))

    def _fails_along(self, move: Move) -> bool:
        def fails() -> bool:
            needs = AllOf(self.inside, self.term.ranges, self.term.needs).at(move)
            if holds_along(substitute(self.body, move), needs, self.path, self.at):
                return False
            where = ", ".join(
                f"{name.name} = {formula_text(value)}" for name, value in move.items()
            )
            ending = f", as {self.path.x.name} -> oo" if self.term.is_idle else ""
            return self.at.by(
                LEADING, "Along {}{}, {}", where, ending, self.at.prover.steps.pop().text
            )

        with at_most(_STEPS_A_PATH):
            return bool(self.at.attempt(fails))
        return False

    def _fails_in_a_limit(self) -> bool:
        """The supremum of a ratio is at least its limit at an end of the range."""
        y, far = self._far(_STARTS[0])
        body, (name, *others) = self.path.along(self.body, y), self.names
        if (
            others
            or self.term.integers
            or not isinstance(body, Dominated)
            or body.big * body.little != 0
        ):
            return False
        size, (lo, hi), outer = body.big + body.little, range_of(name, far), far.without(name)
        between = outer.between(name, lo, hi)
        is_free = between.holds(self.path.along(AllOf(self.term.ranges, self.term.needs), y))
        if not is_free or outer.sign(hi - lo) <= 0 or not (sign := between.known_sign(size)):
            return False
        for end, side in ((hi, -1), (lo, 1)):
            limit = outer.attempt(outer.limit, sign * body.rest / size, name, end, side)
            if limit is None or body.way * limit == -sy.oo:
                continue
            if limit.is_infinite or not self.at.quietly(self._has_the_order, limit, y, body.way):
                order = "" if self.term.is_idle else " first"
                sentence = "As {} -> {}{}, the remainder over its size tends to {}"
                return self.at.by(LEADING, sentence, name, end, order, self.path.back(limit, y))
        return False
