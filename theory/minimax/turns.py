"""Where H rises and falls, read exactly from the factors of H'; by cases if parameters decide."""

from typing import NamedTuple

import sympy as sy
from sympy.logic.boolalg import Boolean

from ..formulas.constants import strict_sign
from ..formulas.functions import record_of, substitute
from ..formulas.symbols import KAPPA
from .factors import factors, tidy
from .signs import NEGATIVE, POSITIVE, Facts, Signs, is_rational_polynomial


class Course(NamedTuple):
    """Where `when` holds, H sets out in `direction` (1, -1 or 0) and reverses at each turn."""

    when: Boolean
    direction: int
    turns: tuple[sy.Expr, ...] = ()


def courses(h: sy.Expr, H: sy.Expr, facts: Facts) -> list[Course] | None:
    """Cases that cover every positive h of this form, or None if the algebra falls short.

    >>> H = KAPPA - 2 * KAPPA**2
    >>> [course for course in courses(sy.exp(KAPPA - KAPPA**2), H, Facts()) if course.when]
    [Course(when=True, direction=1, turns=(1/4,))]
    """
    # As h is positive and finite, the base of none of its factors vanishes.
    parts = (part for factor in sy.Mul.make_args(h) for part in factor.as_base_exp())
    if not all(_is_analytic(part, facts) for part in parts):
        return None
    scale, changing = _sign_factors(sy.diff(H, KAPPA), facts)
    if scale == 0:
        return [Course(sy.true, 0)]
    if all(is_rational_polynomial(factor, KAPPA) for factor in changing):
        return _with_fixed_turns(scale, changing, facts)
    return _with_quadratic_slope(scale * sy.Mul(*changing), facts)


def either_way(slope: sy.Expr, facts: Facts) -> list[Course]:
    """The two cases of an H whose slope has the sign of this constant throughout."""
    return [Course(facts.nonnegative(side * slope), side) for side in (-1, 1)]


def roots_between(expr: sy.Expr, low: sy.Expr, high: sy.Expr) -> list[sy.Expr] | None:
    """Where a rational function of kappa changes sign, if square roots are enough to say."""
    roots, facts = [], Facts()
    for factor in _sign_factors(expr, facts)[1]:
        if not is_rational_polynomial(factor, KAPPA) or sy.degree(factor, KAPPA) > 2:
            return None
        for root in _real_roots(*sy.Poly(factor, KAPPA).all_coeffs()):
            inside = facts.signs((root - low) * (high - root))
            if len(inside) > 1:
                return None
            if inside == POSITIVE:
                roots.append(root)
    # Different irreducible factors share no root, so balls tell any two apart.
    return sorted(roots, key=lambda x: [strict_sign(x - y) for y in roots].count(1))


def _real_roots(lead: sy.Expr, *others: sy.Expr) -> list[sy.Expr]:
    """Of an irreducible line or quadratic, from its rational coefficients."""
    if len(others) == 1:
        return [-others[0] / lead]
    middle = -others[0] / (2 * lead)
    square = middle**2 - others[1] / lead
    return [middle + side * sy.sqrt(square) for side in (-1, 1)] if square > 0 else []


def _is_analytic(expr: sy.Expr, facts: Facts) -> bool:
    """On (0, 1). Otherwise H could jump, and the sign of H' would not tell its course."""
    if expr.is_Atom or not expr.has(KAPPA):
        return True
    if expr.is_Pow and expr.exp.is_Integer:
        regular = expr.exp > 0 or facts.signs(expr.base) in (POSITIVE, NEGATIVE)
    elif expr.is_Pow or isinstance(expr, sy.log):
        regular = facts.signs(expr.args[0]) == POSITIVE
    else:
        regular = expr.is_Add or expr.is_Mul or record_of(expr).is_entire
    return bool(regular) and all(_is_analytic(argument, facts) for argument in expr.args)


def _sign_factors(expr: sy.Expr, facts: Facts) -> tuple[sy.Expr, list[sy.Expr]]:
    """A constant, and the factors that may change sign: their product has the sign of `expr`."""
    scale, changing = sy.S.One, []
    powers: dict[sy.Expr, int] = {}
    for base, n in factors(expr):
        powers[base] = powers.get(base, 0) + n
    for base, n in powers.items():
        if base.has(KAPPA) and n % 2 == 0:
            continue
        signs = facts.signs(base)
        if signs in (POSITIVE, NEGATIVE):
            scale *= max(signs) ** abs(n)
        elif base.has(KAPPA):
            changing.append(base)
        else:
            scale *= base ** abs(n)
    return scale, changing


def _with_fixed_turns(scale: sy.Expr, changing: list[sy.Expr], facts: Facts) -> list[Course] | None:
    """No parameter moves the turns; one may only turn H upside down."""
    polynomial = sy.Mul(*changing)
    turns = roots_between(polynomial, sy.S.Zero, sy.S.One) if changing else []
    if turns is None:
        return None
    start = scale * sy.sign(substitute(polynomial, {KAPPA: sy.S.Zero}))
    if not turns:
        return either_way(start, facts)
    moving = [Course(facts.positive(side * start), side, tuple(turns)) for side in (-1, 1)]
    return [*moving, Course(facts.zero(start), 0)]


def _with_quadratic_slope(g: sy.Expr, facts: Facts) -> list[Course] | None:
    """H' has the sign of g = A kappa^2 + B kappa + C, which its ends and its vertex settle."""
    slope = sy.diff(g, KAPPA)
    curvature = sy.diff(slope, KAPPA)
    if curvature.has(KAPPA) or not g.is_polynomial(KAPPA):
        return None
    coefficients = curvature / 2, *(substitute(f, {KAPPA: sy.S.Zero}) for f in (slope, g))
    found = []
    for side in (-1, 1):
        A, B, C = (side * coefficient for coefficient in coefficients)
        ends = facts.all_of(C, A + B + C)
        dips = facts.given(ends).all_of(-B, 2 * A + B, B**2 - 4 * A * C, strict=True)
        found.append(Course(ends & ~dips, side))
        crosses = facts.all_of(C, -(A + B + C), strict=True)
        if crosses != sy.false:
            turn = _downward_root(A, B, C, facts.given(crosses).signs(A))
            found.append(Course(crosses, side, (turn,)))
        if ends & dips != sy.false:
            first = _downward_root(A, B, C, POSITIVE)  # Only a convex g dips.
            found.append(Course(ends & dips, side, (first, tidy(-B / A - first))))
    return sorted(found, key=lambda course: len(course.turns))


def _downward_root(A: sy.Expr, B: sy.Expr, C: sy.Expr, signs_of_A: Signs) -> sy.Expr:
    """Where A kappa^2 + B kappa + C passes from positive to negative."""
    if A == 0:
        return tidy(-C / B)
    if signs_of_A in (POSITIVE, NEGATIVE):
        half_width = sy.sqrt(tidy((B**2 - 4 * A * C) / (4 * A**2)))
        return tidy(-B / (2 * A)) - max(signs_of_A) * half_width
    return 2 * C / (sy.sqrt(tidy(B**2 - 4 * A * C)) - B)  # This form survives A = 0.
