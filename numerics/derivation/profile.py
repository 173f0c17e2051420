"""max H2 and H1(1) for any h: by algebra if it reaches, and otherwise by a proven survey."""

from collections.abc import Sequence

import sympy as sy
from flint import arb

from ...theory.formulas.symbols import KAPPA
from ...theory.minimax.conditions import H1_AT_1, MAX_H2
from ...theory.minimax.profile import Bounds, Profile, along, closed_profiles, shape_of
from ...theory.minimax.signs import Facts
from ...theory.minimax.turns import Course
from ...theory.priors.prior import Prior
from ..program import UnsupportedError

NOT_MONOTONE = "not monotone"


def profiles(prior: Prior, facts: Facts) -> Sequence[Profile]:
    """One for each case. If parameters defeat the algebra, max H2 and H1(1) stay as symbols."""
    found = closed_profiles(prior, facts)
    if found is not None:
        return found
    if prior.h.free_symbols - {KAPPA}:
        return [Profile(None, Bounds(MAX_H2, MAX_H2), Bounds(H1_AT_1, H1_AT_1))]
    try:
        return [_surveyed(prior, facts)]
    except UnsupportedError:
        return [Profile(None, Bounds(sy.S.Zero, sy.oo), Bounds(-sy.oo, sy.oo))]


def _surveyed(prior: Prior, facts: Facts) -> Profile:
    from .survey import survey

    found = survey(prior.split_H)
    runs = found.runs
    if found.is_monotone and (exact := along(Course(sy.true, sum(runs)), prior.split_H, facts)):
        return exact
    shape = None
    if len(runs) > 1:
        shape = shape_of(runs[0], len(runs) - 1) if found.is_complete else NOT_MONOTONE
    return Profile(
        shape, Bounds(*map(_exactly, found.max_H2)), Bounds(*map(_exactly, found.H1_at_1))
    )


def _exactly(end: arb) -> sy.Expr:
    if not end.is_finite():
        return sy.oo if end > 0 else -sy.oo
    mantissa, exponent = map(int, end.man_exp())
    return sy.Integer(mantissa) * sy.Integer(2) ** exponent
