"""Sums in closed form: by telescoping, which is verified, or as a classical series."""

from contextlib import suppress
from functools import reduce

import sympy as sy
from sympy.concrete.gosper import gosper_term

from .....theory.formulas.conditions import AllOf, Relation
from .....theory.formulas.domains import derivative, domain, stated_condition
from .....theory.formulas.functions import polygamma, power, record_tree, substitute, term_of
from .....theory.formulas.guard import SYMPY_FAILURES
from .....theory.formulas.kernels import Kernel, monomials
from .....theory.formulas.products import coefficients
from .....theory.work import MILLION, at_most
from ..infinities import has_infinity
from ..reasoner import Premises
from .pieces import ONE, ZERO, Piece
from .sums import indices

_STEPS = MILLION
_MOST_FIRST = 4
# The sum over j >= 0 of z^j/j! Gamma(j + a) Gamma(j + b)/Gamma(j + c), by which are present.
_SERIES = {
    (0, 0): Kernel("the exponential series", "exp(z)", "0 == 0"),
    (1, 0): Kernel("the binomial series", "gamma(a)*(1 - z)^(-a)", "a > 0 and -1 < z < 1"),
    (0, 1): Kernel("Bessel's series", "z^((1 - c)/2)*besseli(c - 1, 2*sqrt(z))", "c > 0 and z > 0"),
    (1, 1): Kernel("Kummer's series", "gamma(a)/gamma(c)*hyp1f1(a, c, z)", "a > 0 and c > 0"),
    # At z = -1 a convergent series has its Abel sum.
    (2, 1): Kernel(
        "Gauss's series",
        "gamma(a)*gamma(b)/gamma(c)*hyp2f1(a, b, c, z)",
        "a > 0 and b > 0 and c > 0 and -1 <= z < 1",
    ),
}
_BINOMIAL = Kernel("the binomial theorem", "(w + z)^n/gamma(n + 1)", "n >= 0")

Found = tuple[str, sy.Expr]


def closed_sum(piece: Piece, at: Premises, asks_sympy: bool) -> Found | None:
    for rule in () if asks_sympy else (_by_zeta, _by_series, _by_telescoping):
        found = at.attempt(rule, piece, at, or_cases=True)
        if found and not has_infinity(found[1]):
            at.require(*domain(found[1]))
            return found
    return None


def _by_zeta(piece: Piece, at: Premises) -> Found | None:
    f, j, lo, hi = piece
    base, n = f.as_base_exp()
    if not (base == j and not n.has(j) and hi == sy.oo and lo.is_Integer and 0 < lo <= _MOST_FIRST):
        return None
    at.require(Relation("<", n, -1))
    first = (power(sy.Integer(k), n) for k in range(1, lo))
    return "the zeta series", term_of(record_tree("zeta(s)"), {"s": -n}) - sy.Add(*first)


def _by_telescoping(piece: Piece, at: Premises) -> Found | None:
    f, j, lo, hi = piece
    if (F := _antidifference(f, j)) is None:
        return None
    indices(piece._replace(hi=hi + 1), at).require(*domain(F))
    if not indices(piece, at).holds(Relation("==", substitute(F, {j: j + 1}) - F, f)):
        return None
    top = at.whole(j).limit(F, j, sy.oo, -1) if hi == sy.oo else substitute(F, {j: hi + 1})
    return "telescoping", top - substitute(F, {j: lo})


def _antidifference(f: sy.Expr, j: sy.Symbol) -> sy.Expr | None:
    """A proposal. Partial fractions give polygamma functions, and Gosper's method the rest."""
    with suppress(*SYMPY_FAILURES), at_most(_STEPS):
        if not f.is_rational_function(j):
            return _of_part(f, j)
        parts = [_of_part(part, j) for part in sy.Add.make_args(sy.apart(f, j))]
        return None if None in parts else sy.expand_func(sy.Add(*parts))
    return None


def _of_part(f: sy.Expr, j: sy.Symbol) -> sy.Expr | None:
    constant, rest = f.as_independent(j, as_Add=False)
    base, n = rest.as_base_exp()
    if rest == 1:
        return constant * j
    if isinstance(rest, sy.log) and (rest.args[0] - j).is_number:
        return constant * sy.loggamma(rest.args[0])
    if n.is_Integer and n < 0 and (terms := coefficients(base, j)).keys() - {1} == {j}:
        return (
            constant
            * terms[j] ** n
            * polygamma(-n - 1, sy.expand(base / terms[j]))
            * (-1) ** (-n - 1)
            / sy.factorial(-n - 1)
        )
    ratio = gosper_term(f, j)
    return None if ratio is None else sy.factor(f * ratio)


def _by_series(piece: Piece, at: Premises) -> Found | None:
    """From its first term; or from an earlier one, as a mean's sum may start at 1."""
    f, j, lo, hi = piece
    if found := _from_zero(Piece(substitute(f, {j: j + lo}), j, ZERO, hi - lo), at):
        return found
    if not (lo.is_Integer and 0 < lo <= _MOST_FIRST):
        return None
    first = [{j: sy.Integer(k)} for k in range(lo)]
    if at.holds(*(AllOf(*domain(f)).at(k) for k in first)) and (
        found := _from_zero(piece._replace(lo=ZERO), at)
    ):
        return found[0], found[1] - sy.Add(*(substitute(f, k) for k in first))
    return None


def _from_zero(piece: Piece, at: Premises) -> Found | None:
    f, j, _, hi = piece
    constant, z, w, polynomial = ONE, ONE, ONE, ONE
    gammas: dict[sy.Expr, int] = {}
    for factor in sy.Mul.make_args(f):
        base, n = factor.as_base_exp()
        steps = coefficients(n, j)
        if not factor.has(j):
            constant *= factor
        elif factor.is_polynomial(j):
            polynomial *= factor
        elif not base.has(j) and n == hi - j:
            w *= base
        elif not base.has(j) and steps.keys() <= {1, j}:
            rest = steps.get(ONE, ZERO)
            if not (steps[j].is_Integer and steps[j] > 0 and rest.is_Integer and rest >= 0):
                at.require(Relation("!=" if steps[j].is_Integer else ">", base))
            constant, z = constant * power(base, rest), z * power(base, steps[j])
        elif isinstance(base, sy.gamma) and n.is_Integer:
            gammas[base.args[0]] = gammas.get(base.args[0], 0) + int(n)
        elif n == -1 and not (base - j).has(j):  # 1/u is Gamma(u)/Gamma(u + 1).
            gammas |= {u: gammas.get(u, 0) + way for u, way in ((base, 1), (base + 1, -1))}
        else:
            return None
    gammas[j + 1] = gammas.get(j + 1, 0) + 1
    if (found := _kernel({u: n for u, n in gammas.items() if n}, j, hi)) is None:
        return None
    kernel, names = found
    needs = stated_condition(record_tree(kernel.needs), names | {"z": z})
    terms = monomials(polynomial, j)  # A high power of a sum is not multiplied out.
    if terms is None or not at.holds(needs) or (polynomial != 1 and hi == sy.oo and z == -1):
        return None
    # A factor j is z d/dz.
    u = sy.Dummy(real=True)
    whole = term_of(record_tree(kernel.value), names | {"z": u, "w": w})
    moments = (
        c * reduce(lambda g, _: u * derivative(g, u), range(degree), whole)
        for degree, c in terms.items()
    )
    value = sy.Add(*moments)
    at.require(AllOf(*domain(value)).at({u: z}))
    return kernel.name, constant * substitute(value, {u: z})


def _kernel(
    gammas: dict[sy.Expr, int], j: sy.Symbol, hi: sy.Expr
) -> tuple[Kernel, dict[str, sy.Expr]] | None:
    if hi != sy.oo:
        return (_BINOMIAL, {"n": hi}) if gammas == {hi + 1 - j: -1} else None
    tops, bottoms = ([u - j for u, n in gammas.items() for _ in range(way * n)] for way in (1, -1))
    if (
        sy.Tuple(*tops, *bottoms).has(j)
        or (kernel := _SERIES.get((len(tops), len(bottoms)))) is None
    ):
        return None
    return kernel, dict(zip("ab", tops, strict=False)) | dict(zip("c", bottoms, strict=False))
