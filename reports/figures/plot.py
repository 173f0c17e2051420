"""The figure that a name asks for, with its input checked before any work."""

import math
from collections.abc import Mapping

import numpy as np
import sympy as sy
from matplotlib.figure import Figure

from ...numerics.quantities.admit import admit, dimension, require_positive_h, require_values
from ...theory import limits
from ...theory.errors import InputError
from ...theory.formulas.build import suggestion
from ...theory.formulas.lists import exact_list, parse_list
from ...theory.precision import exclusive
from ...theory.priors.parse import as_prior
from ...theory.priors.prior import Prior
from . import curves, regions

PAPER_DIMENSION = 10
PAPER_PRIORS = {
    "prior (5.1)": "u_shaped(a=a_star, b=a_star)",
    "prior (5.2)": "log_adjusted(a=0, b=(5*p+4)/(6*p), c1=(p-4)/16, c2=-2)",
}
_MOST_PRIORS = 12
_USUAL_MAP = {"a": "-2:4:41", "b": "0.0125:0.9875:40"}
KINDS = (*curves.CURVES, "regions", "map")

Lists = Mapping[str, object]
Grid = dict[str, list[sy.Expr]]


def plot(
    kind: str,
    *priors: Prior | str,
    p: object = None,
    at: Lists | None = None,
    certify: bool = False,
) -> Figure:
    """A matplotlib figure; `KINDS` lists them. With no prior, the first paper's two at p = 10.

    `at` gives a curve's points, the two axes of "map", or c3 for "regions". With `certify`,
    "map" draws the areas in which each verdict is proven, and the strip that is left open.

    >>> figure = plot("risk", "half_cauchy", p=5, at={"norm": "0:8:9"})
    >>> [line.get_label() for line in figure.axes[0].lines][0]
    'half_cauchy'
    """
    if kind not in KINDS:
        hint = suggestion(kind, KINDS) or f"; the kinds are {', '.join(KINDS)}"
        raise InputError(f"unknown figure {kind[:40]!r}{hint}")
    if len(priors) > (most := _MOST_PRIORS if kind in curves.CURVES else 1):
        raise InputError(f"the figure {kind} takes at most {most} prior{'s' if most > 1 else ''}")
    if certify and kind != "map":
        raise InputError(f"only a map has areas to certify; got the figure {kind}")
    with exclusive():
        lists = {n: sorted(set(exact_list(x, n)), key=float) for n, x in (at or {}).items()}
        chosen = [as_prior(prior) for prior in priors]
        if kind == "map":
            return _map(chosen, p, lists, certify)
        if kind == "regions":
            return regions.lemma_figure(_c3(chosen, lists))
        draw, _ = curves.CURVES[kind]
        return draw(_request(kind, chosen, p, lists))


def _request(kind: str, priors: list[Prior], p: object, at: Grid) -> curves.Request:
    _, variables = curves.CURVES[kind]
    variable, points = next(iter(at.items()), (variables[0], None))
    if len(at) > 1 or variable not in variables:
        raise InputError(f"{kind} is drawn against {' or '.join(variables)}; got {', '.join(at)}")
    if points is not None and len(points) < 2:
        raise InputError(f"a curve needs two points or more, such as {variable}=0.1:0.9:200")
    if points is not None and variable == "kappa" and not 0 < points[0] < points[-1] < 1:
        raise InputError("kappa must lie strictly between 0 and 1")
    labelled = {prior.in_full(): prior for prior in priors}
    if not priors and variable == "x":
        labelled = {"horseshoe(tau=1)": as_prior("horseshoe")}
    elif not priors:
        labelled = {label: as_prior(text) for label, text in PAPER_PRIORS.items()}
        p = PAPER_DIMENSION if p is None else p
    holds_p = any("p" in prior.parameters for prior in labelled.values())
    needs_no_p = variable == "x" or (variable == "kappa" and not holds_p)
    n = dimension(1 if p is None and needs_no_p else p)
    admitted = {label: _admit(prior, n, variable) for label, prior in labelled.items()}
    return curves.Request(admitted, n, variable, np.array(points, dtype=float) if points else None)


def _admit(prior: Prior, p: int, variable: str) -> Prior:
    """A function of kappa can be drawn even if the marginal is infinite."""
    if variable != "kappa":
        return admit(prior, p)
    prior = prior.bind(p=p)
    require_values(prior)
    require_positive_h(prior)
    return prior


def _c3(priors: list[Prior], at: Grid) -> sy.Expr:
    arguments = dict(priors[0].arguments) if priors else {"c3": sy.S.One}
    values = at.get("c3", [arguments.get("c3")])
    if at.keys() - {"c3"} or len(values) != 1 or values[0] is None or not values[0].is_positive:
        raise InputError("regions takes one positive c3, as in 'inverted_beta(c3=2)'")
    return values[0]


def _map(priors: list[Prior], p: object, grid: Grid, certify: bool) -> Figure:
    prior = priors[0] if priors else as_prior("u_shaped")
    if not priors and not grid:
        grid = {name: parse_list(text) for name, text in _USUAL_MAP.items()}
        p = PAPER_DIMENSION if p is None else p
    if len(grid) != 2 or min(map(len, grid.values())) < 2:
        raise InputError("a map needs two lists, as in --vary a=-2:4:41 --vary b=0.05:0.95:19")
    if math.prod(map(len, grid.values())) > limits.TABLE_ROWS:
        raise InputError(f"a map may have {limits.TABLE_ROWS:,} cells")
    if "p" in grid and p is not None:
        raise InputError("p is given twice")
    dimensions = [dimension(value) for value in grid.get("p", [p])]
    require_values(prior.bind(**{"p": dimensions[-1]} | {n: v[-1] for n, v in grid.items()}))
    draw = regions.proven_figure if certify else regions.map_figure
    return draw(prior, None if "p" in grid else dimensions[0], grid)
