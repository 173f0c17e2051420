"""The forms of a gap that are worth differentiating, each in one name. The simplest come first."""

from collections.abc import Iterator
from typing import NamedTuple

import sympy as sy

from .....theory.formulas.conditions import Relation
from ..reasoner import Premises
from .algebra import by_powers, compared, core, hardest, hardness, is_exponential, quotient, tidy
from .contiguous import solves_an_ode
from .quotients import leaves
from .search import seems
from .spans import Span, names_of, spans

_MOST_GENERATORS = 2


class Course(NamedTuple):
    """f is a positive multiple of the gap, wherever the goal is to hold."""

    f: sy.Expr
    span: Span
    slope: sy.Expr


def courses(goal: Relation, at: Premises) -> list[Course]:
    return at.once(_courses, goal, at)


def leading(f: sy.Expr, g: sy.Expr, at: Premises) -> sy.Expr:
    """What to divide f by, so that a slope removes the highest power of its generator g."""
    powers = by_powers(f, g, at)
    top = max(powers, key=lambda p: 0 if p == 1 else abs(p.as_base_exp()[1].as_coeff_Mul()[0]))
    if is_exponential(g) or isinstance(g, sy.gamma):
        return powers[top] * top
    # Of two solutions of one equation, take the ratio.
    rest = sy.Mul.make_args(powers.get(sy.S.One, sy.S.One))
    return powers[top] * sy.Mul(*(other for other in rest if solves_an_ode(other)))


def moving(f: sy.Expr, x: sy.Symbol, at: Premises) -> list[sy.Expr]:
    """Its hardest transcendental generators that hold x."""
    found = [g for g in hardest(f, at) if x in g.free_symbols and hardness(g) > 1]
    return found[:_MOST_GENERATORS]


def _courses(goal: Relation, at: Premises) -> list[Course]:
    found = []
    for x in names_of(goal):
        for f in dict.fromkeys(_forms(goal.gap, x, at)):
            for span in spans(x, at) if x in f.free_symbols else ():
                if seems(compared(goal, f), span.inside):
                    found.append(Course(f, span, at.attempt(span.slope, f)))
    return sorted((course for course in found if course.slope is not None), key=_difficulty)


def _forms(gap: sy.Expr, x: sy.Symbol, at: Premises) -> Iterator[sy.Expr]:
    f = core(gap, at)
    for g in moving(f, x, at):
        if sign := at.known_sign(divisor := leading(f, g, at)):
            yield _primitive(tidy(sign * f / divisor, at))
    yield _primitive(tidy(gap, at))


def _primitive(f: sy.Expr) -> sy.Expr:
    return f.primitive()[1] if f.is_Add else f


def _difficulty(course: Course) -> tuple[int, int, int]:
    """Of the hardest factor of the slope. A factor that is one generator has a plain sign."""
    factors = quotient(course.slope, course.span.inside).factors()
    sums = [base for base, n in factors if base.is_Add and n > 0]
    parts = {leaf for base in sums for leaf in leaves(base)}
    ranks = [hardness(part) for part in parts]
    return max(ranks, default=0), sum(ranks), sum(len(base.args) for base in sums)
