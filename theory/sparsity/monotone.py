"""Whether a formula in t rises or falls on t > 0, by rules that are each a proof."""

from functools import lru_cache

import sympy as sy

from ..formulas.functions import record_of
from ..formulas.special import log_ratio
from ..formulas.symbols import T
from ..priors.split import log_derivative

_MOST_OPERATIONS = 80
_MOST_DEGREE = 12


def direction(f: sy.Expr) -> int | None:
    """1 if f never falls, -1 if it never rises, 0 if it is constant; None if no rule shows it.

    >>> direction(T / (1 + T)), direction(T * log_ratio(T)), direction(T * sy.exp(-T))
    (1, 1, None)
    """
    mirrored = f.xreplace({g: log_ratio(1 / g.args[0]) / g.args[0] for g in f.atoms(log_ratio)})
    return _direction(f) or _direction(mirrored)  # The two are the same function.


@lru_cache(maxsize=256)
def _direction(f: sy.Expr) -> int | None:
    if not f.has(T):
        return 0
    return 1 if f == T else _by_parts(f) or _by_derivative(f)


def _sign(f: sy.Expr) -> int | None:
    return 1 if f.is_nonnegative else -1 if f.is_nonpositive else None


def _times(*signs: int | None) -> int | None:
    return None if None in signs else int(sy.prod(signs))


def _agreed(directions: list[int | None]) -> int | None:
    moving = set(directions) - {0}
    return moving.pop() if len(moving) == 1 else None


def _by_parts(f: sy.Expr) -> int | None:
    if f.is_Add or isinstance(f, sy.Min | sy.Max):
        return _agreed([_direction(part) for part in f.args])
    if f.is_Mul:  # The product rule, term by term.
        others = ([_sign(g) for g in f.args if g is not part] for part in f.args)
        moves = zip(map(_direction, f.args), others, strict=True)
        return _agreed([0 if move == 0 else _times(move, *signs) for move, signs in moves])
    if f.is_Pow and f.base.is_positive:
        if not f.exp.has(T):
            return _times(_direction(f.base), _sign(f.exp))
        return None if f.base.has(T) else _times(_direction(f.exp), _sign(f.base - 1))
    record, (*parameters, z) = record_of(f), f.args
    is_regular = not parameters or (f.is_positive and not sy.Tuple(*parameters).has(T))
    return _times(record.direction, _direction(z)) if record.direction and is_regular else None


def _by_derivative(f: sy.Expr) -> int | None:
    """The sign of f'/f, for an f that SymPy knows to be positive, and so free of poles."""
    if not f.is_positive or f.has(sy.Abs, sy.Min, sy.Max) or sy.count_ops(f) > _MOST_OPERATIONS:
        return None
    slope = log_derivative(f, lambda g: g.diff(T))
    numerator, denominator = sy.together(slope).as_numer_denom()
    exponents = (power.exp for power in numerator.atoms(sy.Pow) if power.exp.is_Rational)
    if _sign(numerator) is None and all(abs(e) <= _MOST_DEGREE for e in exponents):
        numerator = sy.expand(numerator)
    return _times(_sign(numerator), _sign(denominator))
