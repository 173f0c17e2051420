"""The finite-n tables as curves against the sparsity, each with its limit."""

import math
from collections.abc import Sequence
from typing import Any

import mpmath
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from ...numerics.sparsity.risk_row import RiskRow
from .style import COLOURS, DASHES, GUIDE, plain, styled

_RULES = {"": "half-threshold rule", "eb_": "empirical Bayes", "bonferroni_": "Bonferroni"}
_ERRORS = {**_RULES, "oracle_": "oracle"}
_PANELS = {
    r"Worst case over $2q\,\log(n/q)$": {
        "mse_ratio": "mean squared error",
        "variance_ratio": "posterior variance",
    },
    "Bayes risk over the oracle's": {f"{rule}risk_ratio": name for rule, name in _RULES.items()},
    "Type I error over $p$": {f"{rule}type1": name for rule, name in _ERRORS.items()},
    "Type II error": {f"{rule}type2": name for rule, name in _ERRORS.items()},
}
_LARGE = 1  # A panel that reaches 10 to this power is drawn in logarithms.
_DEPTH = 5  # Decades shown below the lowest curve's top; a type I error may fall by hundreds.


def sparse_figure(heading: str, table: Sequence[RiskRow]) -> Figure:
    """A panel for each kind of measure in the table. A dotted line is a finite limit."""
    rows = sorted(table, key=_depth)
    panels = {t: curves for t, curves in _PANELS.items() if curves.keys() & rows[0].values.keys()}
    across = 2 if len(panels) == 4 else len(panels)
    down = len(panels) // across
    with styled(1.4 + 4.0 * across, 0.6 + 3.7 * down) as figure:
        figure.suptitle(plain(heading), wrap=True)
        for place, (title, curves) in enumerate(panels.items(), 1):
            axes = figure.add_subplot(down, across, place)
            axes.set_title(title)
            _draw_panel(axes, rows, curves)
            _mark_sparsity(axes, [_depth(row) for row in rows])
    return figure


def _log10(number: Any) -> float:
    return math.nan if number is None else float(mpmath.log10(number))


def _depth(row: RiskRow) -> float:
    return -_log10(row.values["p"])


def _height(row: RiskRow, name: str) -> float:
    """A type I error is drawn over p."""
    return _log10(row.values[name]) + (_depth(row) if name.endswith("type1") else 0)


def _draw_panel(axes: Any, rows: list[RiskRow], curves: dict[str, str]) -> None:
    logs = {name: [_height(row, name) for row in rows] for name in curves if name in rows[0].values}
    finite = [value for values in logs.values() for value in values if math.isfinite(value)] or [0]
    in_logs = max(finite) > _LARGE or "type1" in curves
    for (name, label), colour, dashes in zip(curves.items(), COLOURS, DASHES, strict=False):
        if name not in logs:
            continue
        heights = logs[name] if in_logs else [10**value for value in logs[name]]
        is_shared = len({str(row.limit_cells(name)) for row in rows}) == 1
        if is_shared and not name.endswith("type1"):
            label += _draw_limit(axes, rows[0], name, colour, in_logs)
        style = {"color": colour, "linestyle": dashes, "marker": "o" if len(rows) < 25 else ""}
        axes.plot([_depth(row) for row in rows], heights, label=label, markersize=3, **style)
    if in_logs:
        tops = (max(filter(math.isfinite, values), default=max(finite)) for values in logs.values())
        bottom = max(min(finite), min(tops) - _DEPTH)
        margin = 0.05 * (max(finite) - bottom)
        axes.set_ylim(math.floor(bottom - margin), math.ceil(max(finite) + margin + 1e-9))
        axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
        axes.yaxis.set_major_formatter(FuncFormatter(lambda y, _: f"$10^{{{y:g}}}$"))
    axes.grid(axis="y", **GUIDE | {"color": "0.92"})
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=1)


def _draw_limit(axes: Any, row: RiskRow, name: str, colour: str, in_logs: bool) -> str:
    """Returns the end of the curve's label."""
    limit = row.limits[name]
    if limit is None:
        return ", limit not known"
    height = _log10(limit.cell) if in_logs else float(limit.value)
    if math.isfinite(height):
        axes.axhline(height, color=colour, linestyle=":", linewidth=1.1)
    text = r"\infty" if limit.value.is_infinite else f"{float(limit.value):.4g}"
    return rf" $\to {text}$ ({limit.mark})"


def _mark_sparsity(axes: Any, depths: list[float]) -> None:
    """The axis is log log(1/p) when the rows span that much: convergence is slow in log(1/p)."""
    if depths[-1] > 8 * depths[0]:
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        axes.xaxis.set_minor_locator(NullLocator())
    else:
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda depth, _: f"$10^{{{-depth:g}}}$"))
    axes.margins(x=0.03)
    axes.set_xlabel("sparsity $p = q/n$")
