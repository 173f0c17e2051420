"""A formula as a quotient of polynomials in its generators: names, calls, roots, exponentials."""

from collections.abc import Callable, Iterator
from typing import Any

import sympy as sy
from flint import fmpq, fmpq_mpoly_ctx

from .....theory.asymptotics.germs import NoGermError
from .....theory.formulas.functions import power
from .....theory.work import spend
from ..reasoner import Premises

_MOST_DEGREE, _MOST_TERMS = 64, 400
_STEPS_A_TERM = 300

Factors = list[tuple[sy.Expr, int]]
_Family = tuple[sy.Expr, sy.Expr]  # (b, e) for the powers b^(c e), with c a fraction.


class Quotient:
    """In lowest terms. Each formula that it gives is defined wherever f is.

    exp(x/2) and exp(3 x) are powers of one generator.
    """

    def __init__(self, f: sy.Expr, at: Premises) -> None:
        self._powers = {leaf: _as_power(leaf, at) for leaf in leaves(f)}
        self._units: dict[_Family, sy.Rational] = {}
        for family, c in self._powers.values():
            self._units[family] = abs(c).gcd(self._units.get(family, abs(c)))
        named = {(b, e): power(b, unit * e) for (b, e), unit in self._units.items()}
        self.generators: list[sy.Expr] = list(sy.ordered(set(named.values())))
        self._ring = fmpq_mpoly_ctx.get(("g", len(self.generators) or 1), "lex")
        self._variables = {
            family: self._ring.gen(self.generators.index(g)) for family, g in named.items()
        }
        self._top, self._bottom = self._read(f)

    @property
    def expr(self) -> sy.Expr:
        return self._expr(self._top) / self._expr(self._bottom)

    def factors(self) -> Factors:
        """A fraction, and then each irreducible factor with its exponent."""
        return self._factors(self._top, self._bottom)

    def terms(self) -> Iterator[sy.Expr]:
        """Those of the polynomial part, and of the remainder over the denominator."""
        whole, rest = divmod(self._top, self._bottom)
        yield from sy.Add.make_args(self._expr(whole))
        inverse = product(self._factors(self._ring.constant(1), self._bottom))
        yield from (term * inverse for term in sy.Add.make_args(self._expr(rest)))

    def collected(self, is_wanted: Callable[[sy.Expr], bool]) -> dict[sy.Expr, sy.Expr]:
        """The factored coefficient of each product of the wanted generators in the numerator."""
        wanted = [is_wanted(g) for g in self.generators] or [False]
        groups: dict[tuple[int, ...], dict[tuple[int, ...], fmpq]] = {}
        for degrees, c in self._top.terms():
            own = tuple(n if is_own else 0 for n, is_own in zip(degrees, wanted, strict=True))
            others = tuple(n - m for n, m in zip(degrees, own, strict=True))
            groups.setdefault(own, {})[others] = c
        return {
            self._monomial(own): product(
                self._factors(*_lowest(self._ring.from_dict(group), self._bottom))
            )
            for own, group in groups.items()
        }

    def _read(self, f: sy.Expr) -> tuple[Any, Any]:
        one = self._ring.constant(1)
        if f.is_Rational:
            return one * fmpq(f.p, f.q), one
        if f.is_Add or f.is_Mul:
            (top, bottom), *others = map(self._read, f.args)
            for up, down in others:
                spend((len(top) + len(bottom)) * (len(up) + len(down)))
                joined = top * down + up * bottom if f.is_Add else top * up
                top, bottom = _lowest(joined, bottom * down)
            return top, bottom
        if f.is_Pow and f.exp.is_Integer:
            return _raised(*self._read(f.base), int(f.exp))
        family, c = self._powers[f]
        top, bottom = _raised(self._variables[family], one, int(c / self._units[family]))
        if _is_compound_root(f):
            up, down = _raised(*self._read(f.base), int(f.exp - c))
            return _lowest(top * up, bottom * down)
        return top, bottom

    def _factors(self, top: Any, bottom: Any) -> Factors:
        (above, ups), (below, downs) = top.factor(), bottom.factor()
        found = [(self._expr(g), int(n)) for g, n in ups]
        found += [(self._expr(g), -int(n)) for g, n in downs]
        return [(_rational(above / below), 1), *found]

    def _expr(self, polynomial: Any) -> sy.Expr:
        spend(_STEPS_A_TERM * len(polynomial))
        return sy.Add(*(_rational(c) * self._monomial(own) for own, c in polynomial.terms()))

    def _monomial(self, degrees: tuple[int, ...]) -> sy.Expr:
        return sy.Mul(*(g ** int(n) for g, n in zip(self.generators, degrees, strict=False) if n))


def leaves(f: sy.Expr) -> Iterator[sy.Expr]:
    """What f is made of by the four operations, other than fractions."""
    if f.is_Add or f.is_Mul or (f.is_Pow and f.exp.is_Integer):
        for part in f.args:
            yield from leaves(part)
    elif not f.is_Rational:
        yield f
        if _is_compound_root(f):
            yield from leaves(f.base)


def _is_compound_root(f: sy.Expr) -> bool:
    """Such as (1 + x)^(3/2), which is read as (1 + x) sqrt(1 + x)."""
    return bool(f.is_Pow and f.exp.is_Rational and f.base.is_Add and not 0 < f.exp < 1)


def _as_power(leaf: sy.Expr, at: Premises) -> tuple[_Family, sy.Rational]:
    if leaf.is_Pow or leaf is sy.E or isinstance(leaf, sy.exp):
        base, exponent = leaf.as_base_exp()
        c, e = exponent.as_coeff_Mul(rational=True)
        if base is sy.E or e == 1 or at.known_sign(base) == 1:
            return (base, e), c % 1 if _is_compound_root(leaf) else c
    return (leaf, sy.S.One), sy.S.One


def product(factors: Factors) -> sy.Expr:
    return sy.Mul(*(base**n for base, n in factors))


def _rational(c: fmpq) -> sy.Rational:
    return sy.Rational(int(c.p), int(c.q))


def _raised(top: Any, bottom: Any, n: int) -> tuple[Any, Any]:
    for part in (top, bottom):
        is_long = len(part) > 2 and len(part) ** min(abs(n), 4) > _MOST_TERMS * 10
        if is_long or abs(n) * part.total_degree() > _MOST_DEGREE:
            raise NoGermError
    return _lowest(top**n, bottom**n) if n > 0 else _lowest(bottom**-n, top**-n)


def _lowest(top: Any, bottom: Any) -> tuple[Any, Any]:
    if bottom == 0 or max(len(top), len(bottom)) > _MOST_TERMS:
        raise NoGermError
    common = top.gcd(bottom)
    return top / common, bottom / common
