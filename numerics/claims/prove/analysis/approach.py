"""Answer a question about formulas as a name tends to its limit, from their asymptotic forms."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

import sympy as sy

from .....theory.asymptotics.germs import Asymptotics, NoGermError, Y, approach
from .....theory.errors import UndefinedError
from .....theory.formulas.conditions import AllOf, Condition, Relation, conjuncts
from .....theory.formulas.domains import at_integers
from .....theory.formulas.functions import substitute
from .....theory.formulas.printing import formula_text
from .....theory.formulas.terms import Term, terms_in
from .....theory.work import MILLION, at_most
from ..reasoner import Premises, Reach
from .forms import with_forms
from .linearity import masked, merged
from .pieces import fresh

Answer = TypeVar("Answer")
Question = Callable[[sy.Basic, Asymptotics], Answer]

_START = 100
_STEPS_A_FORM = 2 * MILLION
_MOST_PREMISES = 5
_OPS = {1: ">", 0: "==", -1: "<"}


class Path(NamedTuple):
    """x tends to `place` from above (side 1) or below. A whole x tends to an infinite place."""

    x: sy.Symbol
    place: sy.Expr
    side: int
    is_whole: bool = False

    def along(self, f: sy.Basic, y: sy.Symbol = Y) -> sy.Basic:
        return substitute(f, {self.x: substitute(approach(self.place, self.side), {Y: y})})

    @property
    def distance(self) -> sy.Expr:
        """The function of x that tends to +oo."""
        return -self.side * self.x if self.place.is_infinite else self.side / (self.x - self.place)

    def back(self, f: sy.Basic, y: sy.Symbol = Y) -> sy.Basic:
        """In x again, for a reader."""
        is_positive = self.place == sy.oo or (self.place == 0 and self.side > 0)
        x = sy.Dummy(self.x.name, dummy_index=0, **{"positive" if is_positive else "real": True})
        return substitute(f, {y: (self if self.x.is_positive else self._replace(x=x)).distance})

    def far_out(
        self, at: Premises, *formulas: sy.Basic, start: int = _START
    ) -> tuple[sy.Symbol, Premises]:
        """A name for the distance out, and what holds when it is large."""
        y = fresh("y", at, *formulas, self.place, positive=True)
        far = at.given(Relation(">", y, start), Relation(">", sy.log(y), int(math.log(start))))
        return y, far.whole(y) if self.is_whole else far


def answers(
    question: Question[Answer], f: sy.Basic, needs: Condition, path: Path, at: Premises
) -> list[Answer]:
    """One answer, or one for even and one for odd values. The closed `needs` are known to hold.

    Terms that do not move stay in an answer as they are.
    """
    if not sy.Tuple(f, needs).has(Term):
        return [question(path.along(g), at.germs()) for g in _by_parity(f, path.x, path)]
    y, far = path.far_out(at, f, needs)
    far, used = far.given(path.along(steady_part(needs), y)), len(at.prover.steps)
    for _ in range(_MOST_PREMISES):
        try:
            far.require(*(path.along(need, y) for need in conjuncts(needs) if need.has(Term)))
            found = _answers(question, far.resolved(path.along(f, y)), y, path, far, at)
        except NoGermError as obstacle:
            del at.prover.steps[used:]
            gap = obstacle.constant
            if gap is None or not gap.has(y) or gap.has(Term) or not far.can_split(gap):
                raise
            far = far.given(Relation(_OPS[at.germs().eventual_sign(substitute(gap, {y: Y}))], gap))
        else:
            at.prover.reword(used, lambda part: path.back(part, y))
            return found
    raise NoGermError


def steady_part(needs: Condition) -> Condition:
    """The closed needs that, if they hold at all large integers, hold in between too."""

    def is_steady(need: Condition) -> bool:
        return not need.has(Term, sy.floor, sy.sin, sy.cos, sy.tan, sy.cot) and not any(
            p.base.is_negative for p in need.atoms(sy.Pow)
        )

    return AllOf(*filter(is_steady, conjuncts(needs)))


def _answers(
    question: Question[Answer], f: sy.Basic, y: sy.Symbol, path: Path, far: Premises, at: Premises
) -> list[Answer]:
    def ask(form: sy.Basic) -> list[Answer]:
        hidden, terms = masked(far.closed(form), far)
        germs = Asymptotics(lambda constant: at.known_sign(substitute(constant, terms)))
        try:
            found = [question(substitute(g, {y: Y}), germs) for g in _by_parity(hidden, y, path)]
        except NoGermError as obstacle:
            raise NoGermError(
                None if obstacle.constant is None else substitute(obstacle.constant, terms)
            ) from None
        return [substitute(one, terms) if isinstance(one, sy.Basic) else one for one in found]

    seen = set()
    for start, count in _starts(f, far):

        def attempt(
            start: Callable[[], sy.Basic] = start, count: int = count
        ) -> list[Answer] | None:
            g = start()
            key = g, count if any(y in term.free_symbols for term in terms_in(g)) else 0
            if key in seen:
                return None
            seen.add(key)
            return ask(with_forms(g, y, far, count))

        with at_most(_STEPS_A_FORM):
            if (found := far.attempt(attempt, or_cases=True)) is not None:
                return found
    raise NoGermError


def _starts(f: sy.Basic, at: Premises) -> Iterator[tuple[Callable[[], sy.Basic], int]]:
    """Forms of f to expand, and to how many terms: the quickest first."""

    def combined(g: sy.Basic) -> sy.Basic:
        if isinstance(g, sy.Expr):
            return merged(g, at) if len(terms_in(g)) > 1 else g
        return g.func(*map(combined, g.args)) if g.args else g

    yield lambda: at.closed(f), 1
    yield lambda: f, 1
    yield lambda: combined(f), 1
    yield lambda: f, 2
    yield lambda: at.closed(f, Reach.SPECIAL), 1
    yield lambda: f, 3
    yield lambda: at.closed(f, Reach.THOROUGH), 1
    yield lambda: f, 5


def _by_parity(f: sy.Basic, n: sy.Symbol, path: Path) -> list[sy.Basic]:
    """f for even n and for odd n, if it has a sign that alternates."""
    alternates = f.has(sy.sin, sy.cos, sy.floor) or any(p.base.is_negative for p in f.atoms(sy.Pow))
    if not (path.is_whole and alternates):
        return [f]
    k = sy.Dummy(real=True)
    halves = (at_integers(substitute(f, {n: 2 * k + odd}), [k]) for odd in (0, 1))
    return [substitute(half, {k: (n - odd) / 2}) for odd, half in enumerate(halves)]


def paths_of(term: Term, at: Premises) -> list[Path]:
    """From each side on which the range of a limit reaches its place."""
    _, x, inside, place, whole = term.args[:5]
    if whole and not place.is_infinite:
        raise UndefinedError(f"the integer {x.name} can tend only to oo or -oo")
    needs = [at_integers(need, [x] * whole) for need in conjuncts(inside) if not need.has(Term)]
    paths = (
        Path(x, place, side, bool(whole))
        for side in ([-int(sy.sign(place))] if place.is_infinite else [-1, 1])
    )
    germs = at.germs()
    unmet = {
        path: next((need for need in needs if not germs.eventually(path.along(need))), None)
        for path in paths
    }
    if found := [path for path, need in unmet.items() if need is None]:
        return found
    wanted = AllOf(*dict.fromkeys(unmet.values()))
    raise UndefinedError(
        f"it needs {wanted}, which fails as {x.name} tends to {formula_text(place)}"
    )
