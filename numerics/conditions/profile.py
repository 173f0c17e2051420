"""H1, max H2 and H1(1) for any h: by algebra if it reaches, and otherwise by a proven survey."""

from collections.abc import Sequence
from contextlib import suppress

import sympy as sy
from flint import arb

from ...theory.errors import PrecisionError
from ...theory.formulas.symbols import KAPPA
from ...theory.minimax import profile as algebra
from ...theory.minimax.conditions import H1_AT_1, MAX_H2
from ...theory.minimax.profile import Bounds, H_of, Piece, Profile, along, along_each, shape_of
from ...theory.minimax.signs import Facts
from ...theory.minimax.turns import Course, either_way
from ...theory.precision import working_precision
from ...theory.priors.prior import Prior
from ...theory.priors.split import ENDS
from ..arithmetic.closed_forms import rational
from ..arithmetic.program import UnsupportedError
from ..enclosures.ranges import Ranges
from .cells import branched_H
from .envelope import envelope
from .readings import DIGITS, rounded_up
from .survey import survey

NOTHING_KNOWN = Profile(None, Bounds(sy.S.Zero, sy.oo), Bounds(-sy.oo, sy.oo))
IN_SYMBOLS = Profile(None, Bounds(MAX_H2, MAX_H2), Bounds(H1_AT_1, H1_AT_1))
_MOST_BITS = 6_000  # Of a bound that is kept as a fraction.


def profiles(prior: Prior, facts: Facts) -> Sequence[Profile]:
    """One for each case. If parameters defeat the algebra, max H2 and H1(1) stay as symbols."""
    if found := algebra.closed_profiles(prior, facts):
        return found
    is_symbolic = bool(prior.h.free_symbols - {KAPPA})
    with suppress(UnsupportedError):
        found = _scaled(prior, facts) if is_symbolic else [_surveyed(prior, facts)]
    return found or [IN_SYMBOLS if is_symbolic else NOTHING_KNOWN]


def _scaled(prior: Prior, facts: Facts) -> list[Profile] | None:
    """Parameters that only multiply a monotone H, as c does in h = cos(kappa)^c."""
    scale, rest = sy.factor_terms(prior.split_H).as_independent(*ENDS, as_Add=False)
    if rest.free_symbols - {*ENDS} or rest.has(sy.Heaviside) or not survey(rest).is_monotone:
        return None
    slope = scale * sum(survey(rest).runs)
    return along_each(either_way(slope, facts), prior.split_H, facts)


def _surveyed(prior: Prior, facts: Facts) -> Profile:
    found = survey(branched_H(prior))
    runs = found.runs
    if found.is_monotone and (exact := along(Course(sy.true, sum(runs)), prior.split_H, facts)):
        return exact
    shape = None
    if len(runs) > 1:
        shape = shape_of(runs[0], len(runs) - 1) if found.is_complete else "not monotone"
    return Profile(shape, _bounds(*found.max_H2), _bounds(*found.H1_at_1))


def range_of_H(prior: Prior, profile: Profile, facts: Facts) -> tuple[sy.Expr, sy.Expr]:
    """Proven low <= H <= high on (0, 1): formulas, short decimals, or else names for the two."""
    if profile.course:
        return profile.H1_at_1.low, algebra.highest(profile.course, prior.split_H, facts)
    if profile == IN_SYMBOLS:
        return H1_AT_1, sy.Symbol("max H", real=True)
    if profile == NOTHING_KNOWN:
        return -sy.oo, sy.oo
    with working_precision(256):
        ends = -profile.H1_at_1.low, _at_least(survey(branched_H(prior)).above_H)
    depth, high = (end if end.is_infinite else rounded_up(end) for end in ends)
    return -depth, high


def fades_at_zero(split_H: sy.Expr) -> bool:
    """Whether balls bound H log(kappa) near 0. Then H tends to 0, however it oscillates."""
    if split_H.free_symbols - {*ENDS}:
        return False
    with working_precision(64):
        return all(end.is_finite() for end in Ranges(split_H * sy.log(KAPPA)).between(None, -1000))


def _bounds(low: arb, high: arb) -> Bounds:
    with working_precision(256):  # Negation must not round.
        return Bounds(-_at_least(-low), _at_least(high))


def _at_least(end: arb) -> sy.Expr:
    """The number itself, unless it is too large or too small to print."""
    huge = arb(2) ** _MOST_BITS
    if not end < huge:
        return sy.oo
    if end != 0 and abs(end) < 1 / huge:
        end = 1 / huge if end > 0 else arb(0)
    if end.is_finite() and end < -huge:
        end = -huge
    return rational(end) if end.is_finite() else -sy.oo


def pieces_of(prior: Prior, profile: Profile, *, estimated: bool = False) -> tuple[Piece, ...]:
    """Empty if H1 could not be followed over the whole of (0, 1), unless `estimated` will do."""
    if profile.pieces or prior.h.free_symbols - {KAPPA}:
        return profile.pieces
    try:
        found = envelope(prior, 64)
    except PrecisionError:
        return ()
    stretches = found.pieces if found.is_complete or estimated else ()
    return tuple(
        Piece(_number(end), H_of(prior) if level is None else _number(level))
        for _, end, level in stretches
    )


def _number(x: object) -> sy.Expr:
    return sy.Integer(int(x == 1)) if x in (0, 1) else sy.Float(x, DIGITS)
