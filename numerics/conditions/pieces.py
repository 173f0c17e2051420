"""H1 piece by piece, with numbers wherever the algebra left a break point open."""

import sympy as sy

from ...theory.errors import PrecisionError
from ...theory.formulas.symbols import KAPPA
from ...theory.minimax.profile import H_of, Piece, Profile
from ...theory.priors.prior import Prior
from .readings import DIGITS


def pieces_of(prior: Prior, profile: Profile, *, estimated: bool = False) -> tuple[Piece, ...]:
    """Empty if H1 could not be followed over the whole of (0, 1), unless `estimated` will do."""
    if profile.pieces or prior.h.free_symbols - {KAPPA}:
        return profile.pieces
    from .envelope import envelope

    try:
        found = envelope(prior, 64)
    except PrecisionError:
        return ()
    if not (found.is_complete or estimated):
        return ()
    return tuple(
        Piece(_number(end), H_of(prior) if level is None else _number(level))
        for _, end, level in found.pieces
    )


def _number(x: object) -> sy.Expr:
    return sy.Integer(int(x == 1)) if x in (0, 1) else sy.Float(x, DIGITS)
