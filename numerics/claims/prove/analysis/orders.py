"""Whether a relation holds in the end, and whether a remainder is O(g) or o(g)."""

from collections.abc import Callable
from contextlib import suppress

import sympy as sy

from .....theory.asymptotics.germs import Asymptotics, Bounded, NoGermError, Unknown, Y
from .....theory.formulas.conditions import AllOf, Condition, Dominated, Relation, conjuncts
from .....theory.formulas.domains import STEPS
from .....theory.formulas.functions import exp, substitute
from .....theory.formulas.terms import Term
from .....theory.work import MILLION, at_most
from ..reasoner import OBSTACLES, Premises
from .approach import Path, answers
from .limits import LEADING

_DEPTH = 2
_STARTS = (100, 10**6, 10**30)
# Values of (sin, cos) that a phase takes again and again.
_PHASES = [*map(sy.S, ((1, 0), (-1, 0), (0, 1), (0, -1)))]


def holds_along(
    body: Condition, needs: Condition, path: Path, at: Premises, subject: str = ""
) -> bool:
    """For one value of the other names at a time. The step that it leaves says why."""
    if isinstance(body, Dominated):
        return _is_dominated(body, needs, path, at, subject)
    if (found := at.attempt(lambda: _by_signs(body, needs, path, at), or_cases=True)) is not None:
        return bool(found[0])
    for start in _STARTS:
        y, far = path.far_out(at, body, start=start)
        far = far.given(*(path.along(need, y) for need in conjuncts(needs) if not need.has(Term)))
        if far.holds(path.along(AllOf(needs, body), y), depth=_DEPTH):
            return at.by(LEADING, "It holds wherever {} > {}", path.back(y, y), sy.Integer(start))
    raise NoGermError


def _by_signs(body: Condition, needs: Condition, path: Path, at: Premises) -> list[bool]:
    def question(condition: Condition, germs: Asymptotics) -> sy.Tuple:
        holds = not _fails_at_a_phase(
            condition, lambda c: germs.eventually(c), path, germs
        ) and germs.eventually(condition)
        return sy.Tuple(
            int(holds),
            _leading(condition.left - condition.right, germs)
            if isinstance(condition, Relation)
            else sy.nan,
        )

    holds, lead = min(answers(question, body, needs, path, at), key=lambda answer: answer[0])
    if isinstance(body, Relation):
        _explain("left - right", lead, path, at)
    return [bool(holds)]


def _is_dominated(
    body: Dominated, needs: Condition, path: Path, at: Premises, subject: str
) -> bool:
    def question(own: Dominated, germs: Asymptotics) -> sy.Tuple:
        holds = not _fails_at_a_phase(
            own, lambda c: _compared(c, germs), path, germs
        ) and _compared(own, germs)
        return sy.Tuple(int(holds), _leading(own.shown, germs))

    holds, lead = min(answers(question, body, needs, path, at), key=lambda answer: answer[0])
    own = "the left side" if body.shown == body.args[0] else "the remainder"
    _explain(subject or own, lead, path, at)
    return bool(holds)


def _compared(body: Dominated, germs: Asymptotics) -> bool:
    """With two sizes, a remainder may be O of the first or o of the second."""
    rest, big, little, way = body.rest, body.big, body.little, body.way
    with suppress(NoGermError):
        if way and way * germs.eventual_sign(rest) <= 0:
            return True
    sizes = [(size, is_little) for size, is_little in ((big, False), (little, True)) if size != 0]
    if any(_is_below(rest, size, is_little, germs) for size, is_little in sizes):
        return True
    if not sizes:
        return germs.eventual_sign(rest) == 0
    return bool(way and way * germs.eventual_sign(rest) <= 0)


def _is_below(rest: sy.Expr, size: sy.Expr, is_little: bool, germs: Asymptotics) -> bool:
    if germs.eventual_sign(size) == 0:
        return germs.eventual_sign(rest) == 0
    ratio = sy.Add(*(term / size for term in sy.Add.make_args(rest)))
    with suppress(NoGermError):
        limit = germs.limit(ratio)
        if limit.is_infinite or not is_little:
            return not limit.is_infinite
        return germs.sign(limit) == 0
    coefficient, order = germs.germ(rest / size)
    growth = -sy.oo if coefficient == 0 else germs.limit(order)
    holds = growth == -sy.oo or (growth != sy.oo and not is_little)
    if coefficient is None and not holds:
        raise NoGermError
    return holds


def _fails_at_a_phase(
    body: Condition, holds: Callable[[Condition], bool], path: Path, germs: Asymptotics
) -> bool:
    """A continuous phase that runs to infinity passes each value of its sine without end."""
    phases = {wave.args[0] for wave in body.atoms(sy.sin, sy.cos) if wave.has(Y)}
    if path.is_whole or len(phases) != 1 or body.has(Unknown):
        return False
    (phase,) = phases
    with suppress(*OBSTACLES):
        if not phase.has(*STEPS) and germs.limit(phase).is_infinite:
            for sin, cos in _PHASES:
                frozen = substitute(body, {sy.sin(phase): sin, sy.cos(phase): cos})
                with suppress(*OBSTACLES):
                    if not frozen.has(sy.zoo, sy.nan) and not holds(frozen):
                        return True
    return False


def _leading(f: sy.Expr, germs: Asymptotics) -> sy.Expr:
    """For a reader; NaN if it is not found."""
    with suppress(*OBSTACLES), at_most(MILLION):
        coefficient, size = germs.germ(f)
        if not size.has(Unknown):
            return (Bounded(0, Y) if coefficient is None else coefficient) * exp(
                sy.expand_mul(size)
            )
    return sy.nan


def _explain(subject: str, lead: sy.Expr, path: Path, at: Premises) -> None:
    if lead is sy.nan:
        at.by(LEADING, "The leading terms of the sides were compared")
    else:
        op = "=" if lead == 0 or lead.has(Bounded) else "~"
        at.by(LEADING, "{} {} {}", subject, op, path.back(lead))
