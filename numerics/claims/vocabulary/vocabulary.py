"""Everything that naming a prior adds to a claim."""

from collections.abc import Callable
from dataclasses import replace

import sympy as sy

from ....theory.formulas.conditions import Relation, condition_of
from ....theory.formulas.symbols import KAPPA
from ....theory.formulas.terms import Opaque, Vocabulary
from ....theory.priors.prior import Prior
from ...quantities.admit import require_positive_h
from . import checked, quantities, shape, sparse
from .integrals import shared_integral
from .subject import Subject

_SOURCES = (shape.words, quantities.words, checked.words, sparse.words)


def vocabulary(prior: Prior, lookup: Callable[[str], sy.Expr], sampled: bool = False) -> Vocabulary:
    """The prior's words and the ranges of its parameters, in the symbols that `lookup` gives.

    If the claim is only to be `sampled`, its integrals over kappa are taken on shared nodes.
    Otherwise they stay formulas, which the checker may prove things about.
    """
    if not prior.h.free_symbols - {KAPPA}:
        require_positive_h(prior)
    subject = Subject(prior, lookup, sampled)
    words = {name: word for source in _SOURCES for name, word in source(subject).items()}
    facts = [
        Relation(fact.op, subject.own(fact.left), subject.own(fact.right))
        for fact in map(condition_of, prior.assumptions)
    ]

    def integral(f: sy.Expr, x: sy.Symbol, lo: sy.Expr, hi: sy.Expr) -> sy.Expr | None:
        is_over_kappa = x.name == "kappa" and not any(end.is_infinite for end in (lo, hi))
        wanted = f.has(Opaque) or (sampled and is_over_kappa)
        return shared_integral(f, x, lo, hi) if wanted else None

    names = [name for name, _ in prior.arguments if name not in prior.family.variables]
    fixed = [name for name in names if name not in prior.parameters]
    common = Vocabulary(words, facts, (), integral, ("p", *prior.parameters), fixed)
    # For the second paper's priors, p may be the share of signals rather than the dimension.
    if prior.tail is not None:
        return common
    return replace(common, facts=[*facts, Relation(">=", subject.p, 1)], integers=["p"])
