"""Everything that naming a prior adds to a claim."""

from collections.abc import Callable

import sympy as sy

from ....theory.claims.words import plain_vocabulary
from ....theory.formulas.conditions import Relation
from ....theory.formulas.symbols import KAPPA
from ....theory.formulas.terms import Opaque, Vocabulary
from ....theory.priors.prior import Prior
from ...enclosures.typed_ranges import typed_ranges
from ...quantities.admit import require_positive_h
from . import quantities, shape, sparse
from .integrals import shared_integral
from .subject import Subject


def vocabulary(prior: Prior, lookup: Callable[[str], sy.Expr], sampled: bool = False) -> Vocabulary:
    """The prior's words and the ranges of its parameters, in the symbols that `lookup` gives.

    If the claim is only to be `sampled`, its integrals over kappa are taken on shared nodes.
    Otherwise they stay formulas, which the checker may prove things about.
    """
    if prior.found and not prior.found.h.free_symbols - {KAPPA}:
        require_positive_h(prior)
    subject = Subject(prior, lookup, sampled)
    words = (
        {**plain_vocabulary(lookup).words}
        | (shape.words if prior.is_split else shape.without_h)(subject)
        | quantities.words(subject)
        | sparse.words(subject)
    )
    facts = [*map(subject.own, typed_ranges(prior))]

    def integral(f: sy.Expr, x: sy.Symbol, lo: sy.Expr, hi: sy.Expr) -> sy.Expr | None:
        is_over_kappa = x.name == "kappa" and not any(end.is_infinite for end in (lo, hi))
        wanted = f.has(Opaque) or (sampled and is_over_kappa)
        return shared_integral(f, x, lo, hi) if wanted else None

    names = [name for name, _ in prior.arguments if name not in prior.family.variables]
    fixed = [name for name in names if name not in prior.parameters]
    # For the second paper's priors, p may be the share of signals rather than the dimension.
    integers = ["p"] if prior.tau is None else []
    facts += (Relation(">=", lookup(name), 1) for name in integers)
    return Vocabulary(words, facts, integers, integral, ("p", *prior.parameters), fixed)
