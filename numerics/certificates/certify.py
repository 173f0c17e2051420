"""Decide minimaxity, and Stein's condition."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, overload

from ...theory.errors import PrecisionError
from ...theory.formulas.lists import exact_list, is_many
from ...theory.precision import exclusive
from ...theory.priors.prior import Prior
from ..quantities.admit import admit, dimension
from .decision import Decision, explain
from .search import routes
from .search.state import Stuck
from .single import DEFAULT_BUDGET as DEFAULT_BUDGET
from .single import first_accepted
from .verifier.verify import ROUTES, STEIN_ROUTES

if TYPE_CHECKING:
    from .regions import Progress
    from .theorem import Theorem

_NO_PROOF = "No proof was found either way: {}."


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


@overload
def certify(prior: Prior | str, p: int, *, budget: object = ...) -> Decision: ...
@overload
def certify(
    prior: Prior | str,
    p: list[int] | range | None = None,
    given: str | Iterable[str] = (),
    *,
    budget: object = ...,
    progress: "Progress" = ...,
) -> "Theorem": ...
@overload
def certify(
    prior: Prior | str,
    p: object,
    given: str | Iterable[str] = (),
    *,
    budget: object = ...,
    progress: "Progress" = ...,
) -> "Decision | Theorem": ...
def certify(
    prior: Prior | str,
    p: object = None,
    given: str | Iterable[str] = (),
    *,
    budget: object = DEFAULT_BUDGET,
    progress: "Progress" = iter,
) -> "Decision | Theorem":
    """Prove that the Bayes estimator is minimax, or that it is not.

    One prior at one p gives a `Decision`. Several p, or all from 3 on if `p` is left out, give a
    `Theorem`; so do conditions, `given`, over which the prior's free parameters range.
    A verdict holds for all beta, and comes with a `certificate` that `recheck` verifies.
    `budget` limits the points at which one prior's moments are enclosed. If that runs out, or a
    proof is out of reach, the verdict is "undecided", with the reason. `progress`, such as `tqdm`,
    wraps the steps of the search over a region.

    >>> [certify("half_cauchy", p).route for p in (5, 6, 7)]
    ['witness', 'exact-risk', 'stein']
    >>> print(certify("half_cauchy", p=3).witness)
    risk >= p + 0.56... at |beta| = 4...
    >>> certify("u_shaped(b=1)", given="a <= p/2 - 2").summary
    'minimax for every p >= 3'
    """
    if given or p is None or is_many(p) or (isinstance(p, str) and exact_list(p, "p")[1:]):
        from .regions import settle

        return settle(prior, p, given, budget=budget, progress=progress)
    with exclusive():
        p = dimension(p)
        prior = admit(prior, p)
        try:
            return Decision.of(first_accepted(prior, p, budget, routes.minimaxity_drafts, ROUTES))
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
            proof = first_accepted(prior, p, budget, routes.stein_drafts, STEIN_ROUTES)
        except (Stuck, PrecisionError) as obstacle:
            return SteinDecision(None, _NO_PROOF.format(obstacle))
    w = Fraction(proof["w"]) if proof["route"] == "dip" else None
    return SteinDecision(proof["verdict"] == "holds", explain(proof), w)
