"""One prior at one p: the first draft of the search that the verifier accepts stands."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

from ...theory.formulas.numbers import whole_number
from ...theory.priors.examination import examine
from ...theory.priors.parse import parse_prior
from ...theory.priors.prior import Prior
from ..engines.ball.moments import proving
from .search.state import Budget, NeedsPrecision, Search, Stuck
from .verifier.bounds import written
from .verifier.document import MOST_POINTS, Document, Rejected
from .verifier.enclosures import Enclosures, Maker
from .verifier.verify import Routes, verify

DEFAULT_BUDGET = 20_000
_BITS = (64, 128, 256)

Drafts = Callable[[Search], Iterator[Document]]


def points_allowed(budget: object) -> Budget:
    return Budget(whole_number(budget, "the budget", 1, MOST_POINTS))


def first_accepted(
    prior: Prior, p: int, budget: object, drafts: Drafts, ways: Routes, make: Maker | None = None
) -> Document:
    """A certificate, at the least precision that gives one. Raises Stuck if there is none."""
    allowed = points_allowed(budget)
    # The verifier reads the text that is stored, which must mean what was typed.
    examine(replace(parse_prior(prior.in_full()), trees=prior.trees))
    enclosures = make or cache(Enclosures)
    for bits in _BITS:
        header, fault = {"prior": prior.in_full(), "p": p, "bits": bits}, None
        try:
            with proving(bits + Enclosures.GUARD_BITS):
                known = enclosures(prior, p, bits)
                _ = known.mass  # No route can do without step 0.
                for draft in drafts(Search(known, allowed)):
                    try:
                        return dict(written(verify(header | draft, enclosures, ways)))
                    except Rejected as rejection:
                        fault = rejection
            raise Stuck(f"the last step failed: {fault}")
        except NeedsPrecision as obstacle:
            last = obstacle
    raise last
