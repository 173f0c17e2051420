"""A formula as a constant, times powers, times an exponential: the form that most rules read."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Protocol, TypeVar

import sympy as sy

from .domains import derivative
from .functions import exp, has_high_power, power, rebuild
from .special import elementary
from .terms import Term

Result = TypeVar("Result")


class Signs(Protocol):
    """What is known of the names in a formula."""

    def known_sign(self, expr: sy.Expr) -> int | None: ...

    def sign(self, expr: sy.Expr) -> int:
        """It raises an error, or gives 0, if the sign is not known."""

    def once(self, rule: Callable[..., Result], *arguments: object) -> Result:
        """Call the rule, whose result may be remembered."""


@dataclass
class Product:
    """`powers` maps each base to its exponent. A base is positive unless its exponent is whole."""

    constant: sy.Expr = sy.S.One
    powers: dict[sy.Expr, sy.Expr] = field(default_factory=dict)
    exponent: sy.Expr = sy.S.Zero

    @property
    def factors(self) -> list[sy.Expr]:
        """All but the constant."""
        powers = [power(base, n) for base, n in self.powers.items()]
        return powers if self.exponent == 0 else [*powers, sy.exp(self.exponent)]

    @property
    def expr(self) -> sy.Expr:
        return self.constant * sy.Mul(*self.factors)

    def times(self, other: "Product") -> "Product":
        powers = dict(self.powers)
        for base, n in other.powers.items():
            powers[base] = sy.expand_mul(powers.get(base, sy.S.Zero) + n)
        kept = {base: n for base, n in powers.items() if n != 0}
        return Product(self.constant * other.constant, kept, self.exponent + other.exponent)

    def to_the(self, n: sy.Expr) -> "Product":
        powers = {base: sy.expand_mul(m * n) for base, m in self.powers.items()}
        return Product(power(self.constant, n), powers, self.exponent * n)

    def parted(self, belongs: Callable[[sy.Expr], bool]) -> tuple["Product", "Product"]:
        """The factors that do not belong, with the constant; and those that do."""
        parts = Product(self.constant), Product()
        for base, n in self.powers.items():
            parts[1 if belongs(base) or belongs(n) else 0].powers[base] = n
        for term in sy.Add.make_args(self.exponent):
            parts[1 if belongs(term) else 0].exponent += term
        return parts


def each_factor(whole: Product) -> list[sy.Expr]:
    """With an exponential for each term of the exponent."""
    powers = [power(base, n) for base, n in whole.powers.items()]
    return powers + [sy.exp(term) for term in sy.Add.make_args(whole.exponent) if term != 0]


def log_slope(f: sy.Expr, x: sy.Symbol) -> sy.Expr:
    """f'/f, one factor at a time, so that the powers cancel."""
    powers = (factor.as_base_exp() for factor in sy.Mul.make_args(f) if factor.has(x))
    parts = (
        n * derivative(b, x) / b + (derivative(n, x) * sy.log(b) if n.has(x) else 0)
        for b, n in powers
    )
    return sy.factor_terms(sy.together(sy.Add(*parts)))


def unsigned_part(f: sy.Expr, x: sy.Symbol, at: Signs) -> sy.Expr:
    """A function with the sign of f: it lacks the factors whose signs are known."""
    whole = product_of(f, x, at)
    return sy.Mul(*(at.known_sign(g) or g for g in (whole.constant, *whole.factors)))


def product_of(f: sy.Expr, x: sy.Symbol, at: Signs) -> Product:
    """An f that is defined for the x that `at` allows. Only the constant is free of x.

    Sums go over a common denominator, and a power of a product is split where the signs are known.
    """
    product = _product(elementary(f, at.known_sign), x, at)
    constant, exponent = spread(product.exponent, x).as_independent(x, as_Add=True)
    return Product(product.constant * exp(constant), dict(product.powers), exponent)


def spread(f: sy.Expr, x: sy.Symbol) -> sy.Expr:
    """Multiplied out in x, with one term for each function of x, and each denominator intact."""
    return sy.Add(*(c * g for g, c in coefficients(f, x).items()))


@lru_cache(maxsize=8192)
def coefficients(f: sy.Expr, x: sy.Symbol) -> Mapping[sy.Expr, sy.Expr]:
    """f as a sum of c g(x): the c of each g.

    >>> x, a = sy.symbols("x a", real=True)
    >>> sorted(coefficients((x + a) ** 2 / (1 + x) + 3, x).items(), key=str)
    [(1, 3), (1/(x + 1), a**2), (x**2/(x + 1), 1), (x/(x + 1), 2*a)]
    """
    if x not in f.free_symbols:
        return {} if f == 0 else {sy.S.One: f}
    is_square = f.is_Pow and f.base.is_Add and f.exp.is_Integer and f.exp > 0
    if f.is_Add:
        pairs = [pair for part in f.args for pair in coefficients(part, x).items()]
    elif f.is_Mul or (is_square and not has_high_power(f, 12)):
        first, rest = f.as_two_terms() if f.is_Mul else (f.base, f.base ** (f.exp - 1))
        ones, others = coefficients(first, x), coefficients(rest, x)
        pairs = [(g * h, c * d) for g, c in ones.items() for h, d in others.items()]
    else:
        return {f: sy.S.One}
    found: dict[sy.Expr, sy.Expr] = {}
    for product, c in pairs:
        factor, g = product.as_independent(x, as_Add=False)
        found[g] = found.get(g, sy.S.Zero) + c * factor
    return {g: c for g, c in found.items() if c != 0}


def _product(f: sy.Expr, x: sy.Symbol, at: Signs) -> Product:
    if x not in f.free_symbols:
        return Product(f)
    if f.is_Mul:
        whole = Product()
        for factor in f.args:
            whole = whole.times(_product(factor, x, at))
        return whole
    if isinstance(f, sy.exp):
        return _of_exponential(_tidy(f.args[0], x, at), x, at)
    if f.is_Pow:
        return _of_power(f, x, at)
    if f.is_Add:
        return at.once(_of_sum, f, x, at)
    if isinstance(f, sy.Abs) and (sign := at.known_sign(f.args[0])):
        return _product(sign * f.args[0], x, at)
    f = _tidy(f, x, at)
    return Product(powers={f: sy.S.One}) if not (f.is_Add or f.is_Mul) else _of_sum(f, x, at)


def _tidy(f: sy.Expr, x: sy.Symbol, at: Signs) -> sy.Expr:
    """With each logarithm and root split, as a substitution leaves them compound."""
    if f.is_Atom or isinstance(f, Term) or x not in f.free_symbols:
        return f
    is_root = f.is_Pow and not f.exp.is_Integer and x not in f.exp.free_symbols
    if (isinstance(f, sy.log) or is_root) and f.args[0] != x:
        inner = _positive(_product(f.args[0], x, at), at)
        if inner is not None and is_root:
            return inner.to_the(f.exp).expr
        if inner is not None:
            logs = (n * sy.log(base) for base, n in inner.powers.items())
            return sy.Add(sy.log(inner.constant), inner.exponent, *logs)
    if f.is_Pow and f.base.is_Add and f.exp.is_Integer and f.exp < 0:
        return _product(f, x, at).expr
    return rebuild(f, [_tidy(part, x, at) for part in f.args])


def _of_exponential(exponent: sy.Expr, x: sy.Symbol, at: Signs) -> Product:
    """exp(c log g) is a power of g."""
    product = Product()
    for g, c in coefficients(exponent, x).items():
        is_power = isinstance(g, sy.log)
        product = product.times(
            Product(powers={g.args[0]: c}) if is_power else Product(exponent=c * g)
        )
    return product


def _of_power(f: sy.Expr, x: sy.Symbol, at: Signs) -> Product:
    base, n = f.args
    if x in n.free_symbols:
        if at.known_sign(base) != 1:
            return Product(powers={f: sy.S.One})
        return _product(sy.exp(n * sy.log(base, evaluate=False), evaluate=False), x, at)
    inner = _product(base, x, at)
    if n.is_Integer:
        return inner.to_the(n)
    positive = _positive(inner, at)
    return Product(powers={f: sy.S.One}) if positive is None else positive.to_the(n)


def _positive(product: Product, at: Signs) -> Product | None:
    """The same product, with a positive constant and positive bases."""
    turned = Product(product.constant, exponent=product.exponent)
    for base, n in product.powers.items():
        sign = at.known_sign(base) if n.is_Integer else 1
        if not sign:
            return None
        turned = turned.times(Product(sy.Integer(sign) ** n, {sign * base: n}))
    return turned if at.known_sign(turned.constant) == 1 else None


def over_common_factor(
    terms: Sequence[sy.Expr], x: sy.Symbol, at: Signs
) -> tuple[Product, list[sy.Expr]]:
    """Each base that the terms share, or that one divides by, comes out at its least power."""
    products, common = [_product(term, x, at) for term in terms], Product()
    for base in dict.fromkeys(base for term in products for base in term.powers):
        first, *others = (term.powers.get(base, sy.S.Zero) for term in products)
        if all((n - first).is_Integer for n in others):
            least = first + min([0, *(n - first for n in others)])
            common = common.times(Product(powers={base: least}))
    if len({term.exponent for term in products}) == 1:
        common.exponent = products[0].exponent
    inverse = common.to_the(-sy.S.One)
    return common, [term.times(inverse).expr for term in products]


@lru_cache(maxsize=2048)
def _factored(c: sy.Expr) -> sy.Expr:
    """So that what a substitution has multiplied and divided by cancels."""
    is_small = c.has(sy.Add) and not has_high_power(c, 6) and not c.has(Term)
    return sy.factor(c) if is_small and c.free_symbols and c.is_rational_function() else c


def _of_sum(f: sy.Expr, x: sy.Symbol, at: Signs) -> Product:
    if not f.is_Add:
        return _product(f, x, at)
    common, rests = over_common_factor(f.args, x, at)
    rest = sy.Add(*(_factored(c) * g for g, c in coefficients(sy.Add(*rests), x).items()))
    if not rest.is_Add or x not in rest.free_symbols:
        return common.times(_product(rest, x, at))
    if rest != f and rest.is_polynomial(x) and rest.as_independent(x, as_Add=True)[0] == 0:
        return common.times(_of_sum(rest, x, at))
    content, shorter = sy.factor_terms(rest, clear=False, fraction=False).as_independent(
        x, as_Add=False
    )
    is_signed = content != 1 and shorter.is_Add and at.known_sign(content)
    content, rest = (content, shorter) if is_signed else (sy.S.One, rest)
    way = at.known_sign(rest) or (-1 if rest.could_extract_minus_sign() else 1)
    return common.times(Product(way * content, {way * rest: sy.S.One}))
