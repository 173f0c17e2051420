"""A rule for tau, and the provenance of the limits that it leads to."""

import sympy as sy

from ..errors import InputError
from ..formulas.functions import substitute
from ..formulas.numbers import exact
from ..formulas.printing import formula_text
from ..formulas.symbols import P, named
from .marks import Mark
from .measures import TAU, N, Setting, parts_of
from .sharp import STEP, leading_log, tends_to
from .tail import TailForm
from .theorems import THEOREMS, applies, hypotheses

_NAMES = {named("l"): sy.log(1 / P), named("q"): N * P, named("n"): N}


def read_rule(rule: object) -> sy.Expr:
    """A formula in p, l = log(1/p), n and q, as one in the symbols P and N.

    >>> read_rule("q/n*sqrt(l)")
    p*sqrt(log(1/p))
    """
    formula = exact(rule)
    if unknown := sorted(map(str, formula.free_symbols - {P, *_NAMES})):
        raise InputError(
            f"the rule tau = {formula_text(formula)} holds {', '.join(unknown)}; "
            "it may use p, l = log(1/p), n and q"
        )
    return substitute(formula, _NAMES)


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
