"""Factoring that always ends quickly: anything but small rational functions is left whole."""

import sympy as sy

_MOST_DEGREE = 40
_MOST_TERMS = 2_000

Factors = list[tuple[sy.Expr, int]]


def factors(expr: sy.Expr) -> Factors:
    """Pairs (base, whole exponent) whose powers multiply to `expr`.

    >>> x = sy.Symbol("x")
    >>> factors(sy.sin(x) - sy.sin(x) / x)
    [(sin(x), 1), (x, -1), (x - 1, 1)]
    """
    masks: dict[sy.Expr, sy.Dummy] = {}
    masked = _masked(expr, masks)
    if not masked.free_symbols or not _is_small(masked):
        return [(expr, 1)]
    kernels = {mask: kernel for kernel, mask in masks.items()}
    found: Factors = []
    for factor in sy.Mul.make_args(sy.together(masked)):
        part, times = (factor, sy.S.One) if factor.is_Atom else factor.as_base_exp()
        pairs = [(part, 1)]
        if part.is_Add:
            content, irreducible = sy.Poly(part, *sy.ordered(part.free_symbols)).factor_list()
            pairs = [(content, 1), *((poly.as_expr(), n) for poly, n in irreducible)]
        found += [(base.xreplace(kernels), int(times * n)) for base, n in pairs if base != 1]
    return found


def tidy(expr: sy.Expr) -> sy.Expr:
    """The shortest of the expression as it is, factored, and multiplied out."""
    if expr.is_Atom or expr.has(sy.oo, -sy.oo) or not _is_small(_masked(expr, {})):
        return expr
    if expr.is_number and _has_one_square_root(expr):
        return sy.expand(sy.radsimp(expr))
    factored = sy.Mul(*(base**n for base, n in factors(expr)))
    return min(factored, sy.expand_mul(expr), expr, key=sy.count_ops)


def _has_one_square_root(number: sy.Expr) -> bool:
    roots = [part for part in number.atoms(sy.Pow) if not part.exp.is_Integer]
    return len(roots) == 1 and roots[0].exp == sy.S.Half and not number.atoms(sy.Function)


def vanishes(expr: sy.Expr) -> bool:
    """Whether multiplying out shows that it is 0. Square roots are squared on the way."""
    roots = {r for r in expr.atoms(sy.Pow) if r.exp.is_Rational and r.exp.q == 2}
    bases = [root.base for root in roots]
    if not all(_is_small(_masked(part, {})) for part in (expr, *bases)):
        return False
    numerator = sy.fraction(sy.together(expr))[0]
    return bool(numerator.expand(power_exp=False, power_base=False, log=False) == 0)


def _masked(expr: sy.Expr, masks: dict[sy.Expr, sy.Dummy]) -> sy.Expr:
    """Hide all but + * and whole powers, or SymPy reads exp(1000000 x) as a huge power."""
    if expr.is_Rational or expr.is_Symbol:
        return expr
    if expr.is_Add or expr.is_Mul:
        return expr.func(*(_masked(argument, masks) for argument in expr.args))
    if expr.is_Pow and expr.exp.is_Integer and abs(expr.exp) <= _MOST_DEGREE:
        return _masked(expr.base, masks) ** expr.exp
    return masks.setdefault(expr, sy.Dummy())


def _is_small(masked: sy.Expr) -> bool:
    degree = _degree(masked)
    most_terms = sy.binomial(degree + len(masked.free_symbols), degree)
    return degree <= _MOST_DEGREE and bool(most_terms <= _MOST_TERMS or _size(masked) <= 60)


def _size(expr: sy.Expr) -> int:
    """The number of leaves once whole powers are written out as products."""
    if expr.is_Pow:
        return _size(expr.base) * abs(int(expr.exp))
    return sum(map(_size, expr.args)) or 1


def _degree(expr: sy.Expr) -> int:
    return max(_degrees(expr))


def _degrees(expr: sy.Expr) -> tuple[int, int]:
    """Bounds on the degrees of the numerator and the denominator."""
    if expr.is_Atom:
        return int(expr.is_Symbol), 0
    if expr.is_Pow:
        above, below = (degree * abs(int(expr.exp)) for degree in _degrees(expr.base))
        return (above, below) if expr.exp > 0 else (below, above)
    parts = [_degrees(argument) for argument in expr.args]
    common = sum(below for _, below in parts)
    if expr.is_Mul:
        return sum(above for above, _ in parts), common
    return max(above - below for above, below in parts) + common, common
