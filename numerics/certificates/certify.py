"""Decide minimaxity: the search proposes drafts, and the first that the verifier accepts stands."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache

from ...theory.errors import PrecisionError
from ...theory.formulas.numbers import whole_number
from ...theory.precision import exclusive
from ...theory.priors.examination import examine
from ...theory.priors.parse import parse_prior
from ...theory.priors.prior import Prior
from ..engines.ball.moments import proving
from ..quantities.admit import admit, dimension
from .decision import Decision, explain
from .search import routes
from .search.state import Budget, NeedsPrecision, Search, Stuck
from .verifier.bounds import written
from .verifier.document import MOST_POINTS, Document, Rejected
from .verifier.enclosures import Enclosures
from .verifier.verify import ROUTES, STEIN_ROUTES, Routes, verify

DEFAULT_BUDGET = 20_000
_BITS = (64, 128, 256)
_NO_PROOF = "No proof was found either way: {}."

Drafts = Callable[[Search], Iterator[Document]]


@dataclass(frozen=True, repr=False)
class SteinDecision:
    """Whether Delta >= 0 for all w: proven either way, or None.

    If it fails, Delta(w) < 0 is proven at `w`, unless it fails only where no w was reached.
    """

    holds: bool | None
    explanation: str
    w: Fraction | None = None

    def __bool__(self) -> bool:
        """So that `assert stein_condition(...)` passes only on a proof."""
        return self.holds is True

    def __repr__(self) -> str:
        state = {True: "holds", False: "fails", None: "is undecided"}[self.holds]
        return f"Stein's condition {state}\n{self.explanation}"


def certify(prior: Prior | str, p: object, *, budget: object = DEFAULT_BUDGET) -> Decision:
    """Prove that the Bayes estimator is minimax in dimension p, or that it is not.

    The verdict holds for all beta, and comes with a `certificate` that `recheck` verifies.
    `budget` limits the points at which the moments are enclosed. If that runs out, or a proof is
    out of reach, the verdict is "undecided" and the explanation says why.

    >>> [certify("half_cauchy", p).route for p in (5, 6, 7)]
    ['witness', 'exact-risk', 'stein']
    >>> print(certify("half_cauchy", p=3).witness)
    risk >= p + 0.56... at |beta| = 4...
    """
    with exclusive():
        p = dimension(p)
        prior = admit(prior, p)
        try:
            return Decision.of(_first_accepted(prior, p, budget, routes.minimaxity_drafts, ROUTES))
        except (Stuck, PrecisionError) as obstacle:
            return Decision(prior.in_full(), p, "undecided", _NO_PROOF.format(obstacle))


def stein_condition(
    prior: Prior | str, p: object, *, budget: object = DEFAULT_BUDGET
) -> SteinDecision:
    """Decide whether Delta(w) >= 0 for all w. That is enough for minimaxity, but not needed.

    >>> stein_condition("half_cauchy", p=7).holds, stein_condition("half_cauchy", p=6).holds
    (True, False)
    """
    with exclusive():
        p = dimension(p)
        prior = admit(prior, p)
        try:
            proof = _first_accepted(prior, p, budget, routes.stein_drafts, STEIN_ROUTES)
        except (Stuck, PrecisionError) as obstacle:
            return SteinDecision(None, _NO_PROOF.format(obstacle))
    w = Fraction(proof["w"]) if proof["route"] == "dip" else None
    return SteinDecision(proof["verdict"] == "holds", explain(proof), w)


def _first_accepted(prior: Prior, p: int, budget: object, drafts: Drafts, ways: Routes) -> Document:
    """A certificate, at the least precision that gives one. Raises Stuck if there is none."""
    allowed = Budget(whole_number(budget, "the budget", 1, MOST_POINTS))
    # The verifier reads the text that is stored, which must mean what was typed.
    examine(replace(parse_prior(prior.in_full()), trees=prior.trees))
    enclosures = cache(Enclosures)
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
