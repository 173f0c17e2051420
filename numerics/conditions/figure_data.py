"""The numbers behind the figures that no single quantity gives."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import product

import numpy as np
import sympy as sy

from ...theory.errors import InputError
from ...theory.formulas.numbers import exact
from ...theory.formulas.symbols import P
from ...theory.minimax import conditions
from ...theory.priors.prior import Prior
from ..arithmetic.doubles import Array
from ..quantities.densities import density_doubles, is_in_range
from ..workers.pool import Failure, process_pool, run_in_order
from .derive import derive
from .envelope import envelope
from .tables.margins import Holds, holds


def log_density(prior: Prior, kappas: Array) -> Array:
    """log pi(kappa), with the prior's own constant."""
    inside = np.array([is_in_range(prior, "kappa", exact(kappa)) for kappa in kappas.tolist()])
    logs = np.full(len(kappas), -np.inf)
    logs[inside] = density_doubles(prior, "kappa", True, kappas[inside])
    return logs


def slopes(prior: Prior, kappas: Array) -> tuple[Array, dict[str, Array]]:
    """H, H1 and H2 at these points and at their own break points."""
    found = envelope(prior)
    kappas = np.union1d(kappas, [float(point) for point in found.breaks])
    kappas = kappas[(kappas >= kappas.min()) & (kappas < 1)]
    functions = {"H": found.H, "H1": found.H1, "H2": found.H2}
    return kappas, {name: np.array([float(f(k)) for k in kappas]) for name, f in functions.items()}


def delta_bounds(prior: Prior, p: int) -> dict[str, float]:
    """The lower bounds on Delta, "theorem" and "sharper", if their hypotheses are established."""
    found = derive(prior, p)
    given, profile = found.assumptions, found.cases[0].profile
    if given.slowly_varying & given.A2 != sy.true or not profile.max_H2.high.is_finite:
        return {}
    values = {P: sy.Integer(p), conditions.A: prior.a, conditions.B: prior.b}
    values |= {conditions.MAX_H2: profile.max_H2.high, conditions.H1_AT_1: profile.H1_at_1.low}
    theorem, sharper = (
        float(bound.xreplace(values).evalf(chop=True))
        for bound in (conditions.THEOREM_BOUND, conditions.SHARPER_BOUND)
    )
    is_stated = sy.true == given.A1 and theorem > -np.inf
    bounds = {"theorem": theorem} if is_stated else {}
    return bounds if is_stated and theorem == sharper else bounds | {"sharper": sharper}


def _holds_at(prior: Prior, values: Mapping[str, sy.Expr]) -> Holds | None:
    try:
        return holds(prior.bind(**values), values["p"])
    except InputError:  # No estimator there.
        return None


def holds_on_grid(
    prior: Prior, p: int | None, axes: Mapping[str, Sequence[sy.Expr]]
) -> list[Holds | Failure | None]:
    """What holds at each point, the last axis fastest; None where there is no estimator."""
    points = product(*axes.values())
    settings = [{"p": p, **dict(zip(axes, point, strict=True))} for point in points]
    with process_pool(seconds=60) as pool:
        return list(run_in_order(pool, partial(_holds_at, prior), settings))
