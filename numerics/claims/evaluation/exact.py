"""A term's value by the prover's rules, with numbers for all its names."""

from contextlib import suppress
from functools import lru_cache

import sympy as sy

from ....theory.asymptotics.germs import NoGermError
from ....theory.formulas.domains import derivative
from ....theory.formulas.evidence import Evidence, Number
from ....theory.formulas.functions import exp, substitute
from ....theory.formulas.guard import SYMPY_FAILURES
from ....theory.formulas.terms import Eventually, Integral, Opaque, Supremum, Term, terms_in
from ....theory.work import MILLION, at_most
from ...arithmetic.closed_forms import Evaluate
from ...enclosures.region import Region
from ..prove.analysis.pieces import fresh
from ..prove.analysis.vouched import unvouched
from ..prove.proof import Prover
from ..prove.reasoner import OBSTACLES, Premises, Reach
from .orders import KINKED

_STEPS, _STEPS_FOR_AN_ORDER = 3 * MILLION, 8 * MILLION


@lru_cache(maxsize=1024)
def closed_form(term: Term, reach: Reach = Reach.SPECIAL) -> sy.Expr | None:
    """With no term left in it. Nothing is evaluated, so this may follow a failed evaluation."""
    at = Premises(Prover(), Region())
    with suppress(*OBSTACLES), at_most(_STEPS):
        value = at.closed(at.resolved(term), reach)
        return None if value.has(Term) else value
    return None


@lru_cache(maxsize=1024)
def with_closed_body(term: Integral | Supremum) -> Term | None:
    """The same, with closed forms for the integrals, sums and limits that vary with its name."""
    f, bound, needs, lo, hi = term.args
    varying = [inner for inner in terms_in(f) if bound in inner.free_symbols]
    if not varying or f.has(Opaque) or sy.Tuple(lo, hi).has(Term) or lo == hi:
        return None
    at = Premises(Prover(), Region())
    with suppress(*OBSTACLES), at_most(_STEPS):
        x = fresh(bound.name, at, term)
        inside = at.between(x, *(lo, hi)[:: at.sign(hi - lo)])
        inner = (substitute(own, {bound: x}) for own in varying)
        forms = {
            own: inside.closed(inside.resolved(_centred(own, inside)), Reach.SPECIAL)
            for own in inner
        }
        if not sy.Tuple(*forms.values()).has(Term, sy.oo, -sy.oo):
            f, needs = (substitute(substitute(part, {bound: x}), forms) for part in (f, needs))
            simpler: Term = term.over(f, x, needs, lo, hi)
            return simpler
    return None


def _centred(term: Term, at: Premises) -> sy.Expr:
    """An integral over the whole line, moved so that its normal kernel is centred at 0."""
    if not (isinstance(term, Integral) and term.args[3:] == (-sy.oo, sy.oo)):
        return term
    f, bound, needs, lo, hi = term.args
    y = fresh(bound.name, at, term)
    factors = sy.Mul.make_args(substitute(f, {bound: y}))
    kernels, rest = sy.sift(factors, lambda factor: isinstance(factor, sy.exp), binary=True)
    exponent = sy.Add(*(kernel.args[0] for kernel in kernels))
    slope = derivative(exponent, y)
    curvature = derivative(slope, y)
    if exponent.has(Term, *KINKED) or curvature.has(y) or at.known_sign(curvature) != -1:
        return term
    centre = sy.factor(-substitute(slope, {y: sy.S.Zero}) / curvature)
    moved = substitute(sy.Mul(*rest), {y: y + centre}) * exp(sy.factor(curvature / 2) * y**2)
    height = exp(sy.factor(substitute(exponent, {y: centre})))
    return height * Integral.over(moved, y, needs.at({bound: y + centre}), lo, hi)


def exact_value(term: Term, bits: int, evaluate: Evaluate) -> Number | None:
    """None if they do not reach it. Any other terms in the value are evaluated."""
    value, proof, last_line = _derived(term, evaluate)
    if value is None or any(type(other) is type(term) for other in terms_in(value)):
        return None
    number = evaluate(value, bits)
    evidence = min(number.evidence, proof if term.args[0].has(Term) else Evidence.EXACT)
    return number._replace(evidence=evidence, note=last_line or number.note)


@lru_cache(maxsize=1024)
def _derived(term: Term, evaluate: Evaluate) -> tuple[sy.Expr | None, Evidence, str]:
    """One attempt serves every precision. An order comes with the last line of its proof."""
    at, value = Premises(prover := Prover(evaluate=evaluate), Region()), None
    is_order = isinstance(term, Eventually)
    with (
        suppress(NoGermError, *SYMPY_FAILURES),
        at_most(_STEPS_FOR_AN_ORDER if is_order else _STEPS),
    ):
        value = unvouched(at.closed(at.resolved(term), Reach.SPECIAL))
    has_line = is_order and value is not None
    return value, prover.evidence, "".join(prover.lines()[-1:]) if has_line else ""
