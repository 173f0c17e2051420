"""A prior's quantities as the integrals that define them, for the prover."""

from collections.abc import Sequence
from dataclasses import replace

import sympy as sy

from ....theory.formulas.conditions import AllOf, Condition, Relation
from ....theory.formulas.domains import domain, is_whole
from ....theory.formulas.functions import exp, power, substitute
from ....theory.formulas.mixtures import Mixture
from ....theory.formulas.symbols import KAPPA, P, W, named
from ....theory.formulas.terms import Integral, Limit
from ....theory.priors.prior import Prior
from ....theory.quantities import Moment, Quantity
from ...quantities.evaluate import FORMULAS
from .subject import Subject

_KAPPA = sy.Dummy("kappa", real=True)
_ABOUT_H = ("delta1", "delta2", "tauberian_ratio", "tauberian_limit")

Unfolded = tuple[sy.Expr, Condition]


def unfolded(name: str, prior: Prior, arguments: Sequence[sy.Expr]) -> Unfolded | None:
    """The arguments are a routine's: its own, p if it has one, and the prior's parameters."""
    if prior.found is None or prior.found.h.has(Mixture) or (prior.support and name in _ABOUT_H):
        return None
    count = len(arguments) - len(prior.parameters)
    values = dict(zip(prior.parameters, arguments[count:], strict=True))
    return definition(name, Subject(prior, values.__getitem__), arguments[:count])


def definition(name: str, subject: Subject, own: Sequence[sy.Expr]) -> Unfolded | None:
    if name in ("moment", "tauberian_ratio", "tauberian_limit"):
        k, *place, p = own
        formula, needs = _of_order(name, subject, k, place, p), [Relation(">=", k), is_whole(k)]
        needs += (Relation(">=", w) for w in place)
    elif name in FORMULAS:
        place, p = own if len(own) > 1 else (*own, sy.S.One)
        formula = _in_moments(FORMULAS[name], subject, place, p)
        needs = [Relation(">=", place)] if FORMULAS[name].variable == W else []
    else:
        return None
    return formula, AllOf(*needs, Relation(">=", p, 1), is_whole(p), *subject.needs())


def _in_moments(quantity: Quantity, subject: Subject, place: sy.Expr, p: sy.Expr) -> sy.Expr:
    w = substitute(quantity.w, {quantity.variable: place})
    moments = {
        symbol: _moment(moment, subject, w, p) for symbol, moment in quantity.moments.items()
    }
    known = {P: p, named("a"): subject.own(subject.prior.shape.a), quantity.variable: place}
    value = substitute(quantity.formula, known | moments)
    return value / _mass(subject) if quantity.depends_on_constant else value


def _of_order(name: str, subject: Subject, k: sy.Expr, place: list[sy.Expr], p: sy.Expr) -> sy.Expr:
    prior = subject.prior
    w = place[0] if place else sy.Dummy("w", real=True)
    moment = _moment(Moment(0), subject, w, p + 2 * k)
    if name == "moment":
        return moment / _mass(subject)
    scale = subject.own(prior.constant) * subject.h(1 / w)
    ratio = moment * power(w, p / 2 + subject.own(prior.a) + k) / scale
    return ratio if place else Limit.over(ratio, w, AllOf(Relation(">", w, 1)), sy.oo, sy.S.Zero)


def _moment(moment: Moment, subject: Subject, w: sy.Expr, p: sy.Expr) -> sy.Expr:
    """With a support, the variable is z."""
    kappa, prior = _KAPPA, subject.prior
    if prior.support:
        kappa, prior = subject.own(prior.support.ends[KAPPA], _KAPPA), prior.inside()
        subject = replace(subject, prior=prior)
    kernels = {"plain": exp(-w * kappa), "end": exp(-w), "excess": exp(-w * kappa) - exp(-w)}
    f = power(kappa, p / 2 + moment.k) * (1 - kappa) ** moment.j * kernels[moment.kernel]
    f *= subject.density(_KAPPA) * (subject.H(_KAPPA) if moment.times_H else 1)
    h = subject.own(prior.h, _KAPPA)
    # An h with no parameter was shown to be positive when the prior was named.
    needs = [*domain(h), Relation(">", h)] if prior.h.free_symbols - {KAPPA} else []
    return Integral.over(f, _KAPPA, AllOf(*needs), sy.S.Zero, sy.S.One)


def _mass(subject: Subject) -> sy.Expr:
    zero = sy.S.Zero
    return _moment(Moment(0), subject, zero, zero) if subject.prior.divide_by_mass else sy.S.One
