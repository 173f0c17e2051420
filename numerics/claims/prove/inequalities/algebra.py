"""A normal form, in which what can cancel does: logs and powers are split into irreducible factors.

Each result is equal to what it came from, and defined, wherever that is defined.
"""

from functools import lru_cache

import sympy as sy

from .....theory.asymptotics.germs import NoGermError
from .....theory.formulas.branches import gamma
from .....theory.formulas.conditions import Relation
from .....theory.formulas.functions import exp, loggamma, power, record_of, substitute
from .....theory.formulas.special import elementary, reduced, written_out
from .....theory.formulas.terms import Term
from ..branchless import branchless
from ..infinities import has_infinity
from ..reasoner import Premises
from .quotients import Factors, Quotient, leaves, product

GAMMAS = (sy.gamma, sy.loggamma, sy.polygamma)
SPECIAL = 8  # The hardness of a special function.
_MOST_SHIFT = 12
_SMALL_PRIMES = 1000


def quotient(f: sy.Expr, at: Premises) -> Quotient:
    return at.once(_quotient, f, at)


def tidy(f: sy.Expr, at: Premises) -> sy.Expr:
    """A sum, with one term for each product of transcendental functions."""
    parts = quotient(f, at).collected(lambda g: hardness(g) > 1)
    return sy.Add(*(g * c for g, c in parts.items()))


def shortest(f: sy.Expr, at: Premises) -> sy.Expr:
    """For a reader."""
    if has_infinity(f):
        return f
    return min(tidy(f, at), product(quotient(f, at).factors()), key=_size)


def _size(f: sy.Basic) -> int:
    return 1 + sum(map(_size, f.args))


def by_powers(f: sy.Expr, g: sy.Expr, at: Premises) -> dict[sy.Expr, sy.Expr]:
    """The coefficient of each power of one generator."""
    return quotient(f, at).collected(lambda other: other == g)


def hardest(f: sy.Expr, at: Premises) -> list[sy.Expr]:
    """The generators that hold a name, the hardest first."""
    moving = (g for g in quotient(f, at).generators if g.free_symbols)
    return sorted(moving, key=lambda g: (-hardness(g), -_size(g)))


@lru_cache(maxsize=4096)
def hardness(f: sy.Basic) -> int:
    """0 for a rational function, 1 for an algebraic one, and more the further it is from those."""
    if f.is_Atom or not f.free_symbols:
        return 0
    if isinstance(f, Term):
        return 12
    inner = max(map(hardness, f.args))
    if f.is_Pow and f.exp.is_Rational and not f.exp.is_Integer:
        return inner + 1
    if is_exponential(f) or isinstance(f, sy.sin | sy.cos):
        return inner + 2
    if isinstance(f, sy.log | sy.atan | sy.asin | sy.acos | sy.asinh):
        return inner + 3
    return inner + SPECIAL if record_of(f).is_analytic else inner


def is_exponential(f: sy.Expr) -> bool:
    return isinstance(f, sy.exp) or bool(f.is_Pow and not f.exp.is_Rational)


def open_factors(f: sy.Expr, at: Premises) -> tuple[int, Factors]:
    """The sign of the factors whose sign is plain, and the others. The hardest comes last."""
    way = 1
    unknown: Factors = []
    factors = sorted(quotient(f, at).factors(), key=lambda p: (p[1] > 0, hardness(p[0])))
    for base, n in factors:
        is_the_question = (base, n) == factors[-1] and n == 1 and base.is_Add and not unknown
        if n < 0 and n % 2 == 0:
            continue
        if (sign := None if is_the_question else at.known_sign(base)) is None:
            unknown.append((base, 2 - n % 2))
        elif sign == 0 and n < 0:
            raise NoGermError
        else:
            way *= sign ** abs(n)
    return way, unknown


def core(f: sy.Expr, at: Premises) -> sy.Expr:
    """A positive multiple of f, without the factors whose sign is plain."""
    way, unknown = open_factors(f, at)
    return way * product(unknown)


def logarithm(u: sy.Expr, at: Premises) -> sy.Expr:
    """Of a positive u. The factors whose sign is open stay together."""
    total, rest = sy.S.Zero, sy.S.One
    for base, n in quotient(u, at).factors():
        if sign := at.known_sign(base):
            total += n * _log_of_factor(sign * base, at)
            rest *= sign ** abs(n)
        else:
            rest *= base**n
    if rest.is_Rational and rest != 1:
        raise NoGermError
    return total + sy.log(rest)


def compared(goal: Relation, gap: sy.Expr) -> Relation:
    """The same kind of relation, for another gap."""
    return Relation(goal.op.replace("<", ">"), gap)


def _quotient(f: sy.Expr, at: Premises) -> Quotient:
    if has_infinity(f):
        raise NoGermError
    f = _split(reduced(elementary(branchless(f, at), at.known_sign), at.known_sign), at)
    found = Quotient(f if (lower := _lowered(f)) == f else _split(lower, at), at)
    has_roots = any(g.is_Pow and g.exp.is_Rational for g in found.generators)
    return Quotient(found.expr, at) if has_roots else found  # Their powers are multiplied out.


def _split(f: sy.Expr, at: Premises) -> sy.Expr:
    if f.is_Add or f.is_Mul or (f.is_Pow and f.exp.is_Integer):
        return f.func(*(_split(part, at) for part in f.args))
    if isinstance(f, sy.log):
        return logarithm(f.args[0], at)
    if isinstance(f, sy.exp):
        return _exponential(f.args[0], at)
    if f.is_Pow and (sign := at.known_sign(f.base)) == 1:
        return _exponential(f.exp * logarithm(f.base, at), at)
    if f.is_Pow:
        return sy.S.Zero if sign == 0 and at.known_sign(f.exp) == 1 else f
    if isinstance(f, sy.tanh):
        return _split(1 - 2 / (1 + sy.exp(2 * f.args[0])), at)
    if isinstance(f, sy.sinh | sy.cosh | sy.atanh | sy.tan):
        return _split(written_out(f), at)
    return f


def _exponential(exponent: sy.Expr, at: Premises) -> sy.Expr:
    """exp(c log b) is a power of b."""
    logs = quotient(exponent, at).collected(lambda g: isinstance(g, sy.log | sy.loggamma))
    found = sy.S.One
    for g, c in logs.items():
        for term in quotient(c, at).terms():
            if isinstance(g, sy.log | sy.loggamma):
                found *= power(g.args[0] if isinstance(g, sy.log) else gamma(g.args[0]), term)
            else:
                found *= exp(g * term)
    return found


def _log_of_factor(u: sy.Expr, at: Premises) -> sy.Expr:
    if u.is_Rational:
        primes = sy.factorrat(u, limit=_SMALL_PRIMES).items()
        return sy.Add(*(n * sy.log(prime) for prime, n in primes))
    if u is sy.E or isinstance(u, sy.exp):
        return u.as_base_exp()[1]
    if u.is_Pow and at.known_sign(u.base) == 1:
        return u.exp * _log_of_factor(u.base, at)
    if isinstance(u, sy.gamma) and at.known_sign(u.args[0]) == 1:
        return loggamma(u.args[0])
    return sy.log(u)


def _lowered(f: sy.Expr) -> sy.Expr:
    """Gamma(z + 1) = z Gamma(z), where both are there; and so for its logarithm and the slopes."""
    families: dict[tuple[object, ...], dict[sy.Expr, sy.Rational]] = {}
    for call in leaves(f):
        if isinstance(call, GAMMAS) and all(order.is_Integer for order in call.args[:-1]):
            offset, rest = sy.expand_mul(call.args[-1]).as_coeff_Add()
            key = (call.func, *call.args[:-1], rest, offset % 1)
            families.setdefault(key, {})[call] = offset
    values = {}
    for offsets in families.values():
        least = min(sy.ordered(offsets), key=offsets.__getitem__)
        for call, offset in offsets.items():
            if call != least and (steps := offset - offsets[least]) <= _MOST_SHIFT:
                values[call] = shifted(least, int(steps))
    return substitute(f, values)


def shifted(call: sy.Expr, steps: int) -> sy.Expr:
    """One of the `GAMMAS` so many steps further on, in terms of this call."""
    places = [sy.expand_mul(call.args[-1]) + n for n in range(steps)]
    if isinstance(call, sy.gamma):
        return call * sy.Mul(*places)
    if isinstance(call, sy.loggamma):
        return call + sy.Add(*map(sy.log, places))
    order = call.args[0]
    return call - sy.factorial(order) * sy.Add(*((-z) ** (-order - 1) for z in places))
