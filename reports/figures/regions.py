"""Regions in a plane of two parameters."""

from collections.abc import Mapping

import numpy as np
import sympy as sy
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import LogLocator, NullFormatter

from ...numerics.conditions.areas import Area, Axes, proven_areas
from ...numerics.conditions.figure_data import holds_on_grid
from ...numerics.conditions.tables.margins import Holds
from ...theory.formulas.functions import substitute
from ...theory.formulas.printing import formula_text
from ...theory.formulas.symbols import named
from ...theory.minimax.choices import c4_bounds
from ...theory.priors.prior import Prior
from .style import COLOURS, plain, styled

# Each of the first four implies the next, so a cell shows the first that holds.
_LEVELS = {
    "Theorem 3.1 applies": "#08306B",
    "our sharper form applies": "#2F7FBC",
    r"$\Delta \geq 0$ wherever scanned": "#8CC0DF",
    r"risk $\leq p$ wherever scanned": "#D9E9F6",
    "risk $> p$ somewhere": "#F5B183",
    "no estimator": "white",
    "undecided": "0.6",
}
_PLAIN_RATIO = 1000  # A logarithmic axis of no more than this has its ticks in plain decimals.
_AREAS = {
    Area.STEIN: (r"minimax, and $\Delta \geq 0$", "#1F69AD"),
    Area.MINIMAX: (r"minimax; the sign of $\Delta$ is open", "#6FAAD6"),
    Area.MINIMAX_WITHOUT_STEIN: (r"minimax, though $\Delta < 0$ somewhere", "#C3DDF1"),
    Area.NOT_MINIMAX: ("not minimax", "#F5B183"),
    Area.OPEN: ("left open", "0.72"),
    Area.NO_ESTIMATOR: ("no estimator", "white"),
}


def lemma_figure(c3: sy.Expr, reach: float = 3.0) -> Figure:
    """Where H is monotone for the inverted-beta prior. Both boundaries are lines through 0."""
    slopes = [float(substitute(b, {named("c3"): c3, named("d"): sy.S.One})) for b in c4_bounds()]
    d = np.array([-reach, 0, reach])
    low, high = np.sort(np.outer(slopes, d), axis=0)
    top = 1.1 * high.max()
    with styled(6, 4.2) as figure:
        axes = figure.subplots()
        axes.fill_between(d, high, top, color=COLOURS[0], alpha=0.25, linewidth=0)
        axes.fill_between(d, -top, low, color=COLOURS[1], alpha=0.25, linewidth=0)
        for slope, bound in zip(slopes, c4_bounds(), strict=True):
            label = f"$c_4 = {sy.latex(bound, fold_short_frac=True, long_frac_ratio=9)}$"
            axes.plot(d, slope * d, color="black", linewidth=1.1, label=label)
        middle = 0.8 * reach * np.mean(slopes)
        for x, y, text in (
            (0.35 * reach, 0.5 * top, "$H$ non-decreasing"),
            (-0.35 * reach, -0.5 * top, "$H$ non-increasing"),
            (0.8 * reach, middle, "falls,\nthen rises"),
            (-0.8 * reach, -middle, "rises,\nthen falls"),
        ):
            axes.text(x, y, text, ha="center", va="center")
        axes.set(xlabel="$d$", ylabel="$c_4$", ylim=(-top, top))
        axes.set_title(f"$c_3$ = {formula_text(c3)}", loc="right")
        figure.legend(loc="outside lower center", ncols=2)
    return figure


def _level(outcome: object) -> int:
    names = list(_LEVELS)
    if outcome is None:
        return names.index("no estimator")
    if not isinstance(outcome, Holds):
        return names.index("undecided")
    return outcome.index(True) if True in outcome else names.index("risk $> p$ somewhere")


def map_figure(prior: Prior, p: int | None, grid: Axes) -> Figure:
    x, y = (np.array(values, dtype=float) for values in grid.values())
    levels = np.reshape([_level(o) for o in holds_on_grid(prior, p, grid)], (len(x), len(y)))
    title = f"{_title(prior, p, grid)}; scanned in doubles"
    return _coloured(grid, (_edges(x), _edges(y)), levels, _LEVELS, title)


def proven_figure(prior: Prior, p: int | None, grid: Axes) -> Figure:
    x, y, cells = proven_areas(prior, p, grid)
    levels = np.array([[[*_AREAS].index(area) for area in column] for column in cells])
    edges = np.array(x, dtype=float), np.array(y, dtype=float)
    title = f"{_title(prior, p, grid)}; proven areas"
    return _coloured(grid, edges, levels, dict(_AREAS.values()), title)


def _title(prior: Prior, p: int | None, grid: Axes) -> str:
    return plain(prior.in_full(*grid)) + ("" if p is None else f", $p$ = {p}")


def _coloured(
    grid: Axes,
    edges: tuple[np.ndarray, np.ndarray],
    levels: np.ndarray,
    legend: Mapping[str, str],
    title: str,
) -> Figure:
    """Each cell has the colour at its level in the legend, which lists only those in use."""
    with styled(6, 5) as figure:
        axes = figure.subplots()
        colours, norm = ListedColormap([*legend.values()]), Normalize(-0.5, len(legend) - 0.5)
        axes.pcolormesh(*edges, levels.T, cmap=colours, norm=norm, rasterized=True)
        for (name, values), axis in zip(grid.items(), "xy", strict=True):
            scale = "log" if _is_geometric(np.array(values, dtype=float)) else "linear"
            axes.set(**{f"{axis}label": f"${sy.latex(named(name))}$", f"{axis}scale": scale})
            if scale == "log" and 5 <= float(values[-1] / values[0]) <= _PLAIN_RATIO:
                ticks = axes.xaxis if axis == "x" else axes.yaxis
                ticks.set_major_locator(LogLocator(subs=(1, 2, 5)))
                ticks.set_major_formatter("{x:g}")
                ticks.set_minor_formatter(NullFormatter())
            if name == "p" and scale == "linear":
                axes.locator_params(axis="x" if axis == "x" else "y", integer=True)
        axes.set_title(title, wrap=True)
        shown = [item for level, item in enumerate(legend.items()) if (levels == level).any()]
        patches = [Patch(facecolor=c, edgecolor="0.4", linewidth=0.5, label=n) for n, c in shown]
        figure.legend(handles=patches, loc="outside lower center", ncols=2, handlelength=1.4)
    return figure


def _is_geometric(values: np.ndarray) -> bool:
    return bool(len(values) > 2 and values[0] > 0 and np.allclose(np.diff(np.log(values), 2), 0))


def _edges(values: np.ndarray) -> np.ndarray:
    """Each cell reaches halfway to its neighbours, on the axis's own scale."""
    is_log = _is_geometric(values)
    v = np.log(values) if is_log else values
    padded = np.concatenate([[2 * v[0] - v[1]], v, [2 * v[-1] - v[-2]]])
    edges: np.ndarray = (padded[1:] + padded[:-1]) / 2
    return np.exp(edges) if is_log else edges
