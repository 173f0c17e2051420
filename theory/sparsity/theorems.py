"""The horseshoe paper's results: which priors and limits they cover, and who vouches for each."""

from functools import lru_cache
from typing import Literal, NamedTuple

import sympy as sy

from ..formulas.symbols import P
from .measures import TAU, Setting, parts_of
from .sharp import HALF, STEP, leading_log, tends_to
from .tail import Answer, TailForm, all_of

Known = dict[str, sy.Basic | None]  # Whether each hypothesis holds, as in `Answer`.
Mark = Literal["seen", "derived", "recalled", "own"]

MEANINGS: dict[Mark, str] = {
    "seen": "read in a secondary source",
    "derived": "worked out from the paper's prose or from the model",
    "recalled": "from memory of the literature, unconfirmed",
    "own": "our heuristic, not claimed by the paper and not proved",
}

NOTICE = (
    "The horseshoe paper's formulas are reconstructed, not quoted. "
    + "; ".join(f"{mark}: {meaning}" for mark, meaning in MEANINGS.items())
    + "."
)

_CLASS = ("slow variation", "Assumption 2.1", "1/2 <= a < 1")
_HORSESHOE_TYPE = ("slow variation", "Assumption 2.1", "a = 1/2")
_EARLIER = ("slow variation", "1/2 < a < 1, or a = 1/2 and L/sqrt(log t) -> 0", "a proper prior")


class Theorem(NamedTuple):
    """`mark` is that of the conclusion. The wording of Assumption 2.1 is itself recalled."""

    key: str
    name: str
    conclusion: str
    mark: Mark
    needs: tuple[str, ...] = _CLASS


THEOREMS = (
    Theorem("theorem_3_1", "Theorem 3.1", "the MSE has the minimax order", "recalled"),
    Theorem("theorem_3_2", "Theorem 3.2", "the spread is at most of that order", "recalled"),
    Theorem("theorem_3_3", "Theorem 3.3", "the posterior contracts at that rate", "recalled"),
    Theorem(
        "theorem_3_4",
        "Theorem 3.4",
        "the spread is at least of the order (n-q) tau sqrt(log(1/tau))",
        "derived",
        (*_HORSESHOE_TYPE, "a non-decreasing L"),
    ),
    Theorem("exact_minimax", "(3.6)", "tau = p is exactly minimax", "derived", _HORSESHOE_TYPE),
    Theorem("risk_bounds", "(4.11), (4.14)", "the Bayes risk is O(oracle's)", "recalled", _EARLIER),
    Theorem("exact_risk", "exact-risk theorem", "R ~ n p G(2aC) at tau = p", "recalled"),
    Theorem("abos", "ABOS theorem", "tau = p attains the oracle's risk", "seen", _HORSESHOE_TYPE),
)


def hypotheses(form: TailForm, non_decreasing: sy.Basic | None = None) -> Known:
    """Whether each hypothesis holds, for a form whose L has no power of t left in it."""
    a = form.a
    is_half, is_below_one = form.given_positive(sy.Eq(a, HALF)), form.given_positive(a < 1)
    edge = all_of(is_half, form.below_root_log.holds)
    return {
        "slow variation": form.slowly_varying.holds,
        "Assumption 2.1": form.assumption,
        "1/2 <= a < 1": (a >= HALF) & is_below_one,
        "a = 1/2": is_half,
        "a proper prior": form.proper,
        "a non-decreasing L": non_decreasing,
        _EARLIER[1]: None if edge is None else ((a > HALF) & is_below_one) | edge,
    }


@lru_cache(maxsize=256)
def solved(condition: sy.Basic) -> sy.Basic:
    """Solve for the parameter, if there is one and it enters linearly: alpha/2 < 1 is alpha < 2."""
    if len(condition.free_symbols) != 1:
        return condition
    (symbol,) = condition.free_symbols
    sides = (relation.lhs - relation.rhs for relation in condition.atoms(sy.Rel))
    if not all(side.diff(symbol).is_Rational for side in sides):
        return condition
    return condition.as_set().as_relational(symbol)


def applies(theorem: Theorem, known: Known) -> Answer:
    """Whether the prior meets the hypotheses. A "no" says nothing about the conclusion."""
    holds = all_of(*(known[name] for name in theorem.needs))
    holds = None if holds is None else solved(holds)
    if holds is sy.false or holds is None:
        lacking = "; ".join(name for name in theorem.needs if known[name] is holds)
        return Answer(holds, f"needs {lacking or '; '.join(theorem.needs)}")
    return Answer(holds, theorem.conclusion)


def provenance(measure: str, tail: TailForm | None, path: Setting) -> Mark:
    """Who vouches for a measure's limit. Whatever no result of the paper covers is our own."""
    if measure.startswith(("oracle_", "bonferroni_")):
        return "seen" if measure == "oracle_risk" else "derived"
    is_adaptive = any(part.startswith("eb_") for part in parts_of(measure))
    if not (is_adaptive or path[TAU].has(STEP)):
        return "derived"
    known = hypotheses(tail) if tail else {}
    holds = {t.key for t in THEOREMS if known and applies(t, known).holds is sy.true}
    if is_adaptive:
        return "recalled" if "risk" in measure and "abos" in holds else "own"
    tau, p = path[TAU], path[P]
    if measure == "mse_ratio" and "exact_minimax" in holds:
        covered = _comparable(tau, p) or _comparable(tau, p * sy.sqrt(sy.log(1 / p)))
        return "derived" if covered else "own"
    if measure in ("bayes_risk", "risk_ratio") and "exact_risk" in holds and _comparable(tau, p):
        return "seen" if "abos" in holds else "recalled"
    is_error = measure in ("type1", "type2") and _comparable(leading_log(tau), sy.log(p))
    return "recalled" if is_error and "exact_risk" in holds else "own"


def _comparable(f: sy.Expr, g: sy.Expr) -> bool:
    limit = tends_to(f / g)
    return limit is not None and bool(limit.is_positive)
