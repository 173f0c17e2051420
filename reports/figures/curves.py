"""Functions of one variable, a curve for each prior."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...numerics.arithmetic.doubles import Array
from ...numerics.conditions import figure_data
from ...numerics.quantities.evaluate import evaluate
from ...numerics.quantities.functions import james_stein_risk
from ...theory.priors.prior import Prior
from .style import BENCHMARK, GUIDE, plain, styled

_POINTS = 401
_SHORT_LABEL = 28
_BOUNDS = (("theorem", ":", "bound (3.32)"), ("sharper", "-.", "our sharper bound"))
_AXIS_LABELS = {
    "norm": r"$\|\beta\|$", "y2": r"$\|y\|^2$", "w": r"$w = \|y\|^2/2$", "x": "$x$",
    "kappa": r"$\kappa$", "risk": "quadratic risk", "phi": r"shrinkage factor $\phi$",
    "delta": r"$\Delta$", "mean": r"$\mathrm{E}[\theta \mid x]$",
    "variance": r"$\mathrm{Var}[\theta \mid x]$", "weight": r"$\mathrm{E}[1 - \kappa \mid x]$",
}  # fmt: skip


@dataclass(frozen=True)
class Request:
    """Labelled priors, admitted at dimension p, and where to evaluate them."""

    priors: Mapping[str, Prior]
    p: int
    variable: str
    given: Array | None = None

    def points(self, stop: float) -> Array:
        return np.linspace(0, stop, _POINTS) if self.given is None else self.given

    def far_w(self) -> float:
        """Past the turn of phi and Delta, which lies near w = p/2."""
        w = max(50.0, 5.0 * self.p)
        return 2 * w if self.variable == "y2" else w


def _draw(axes: Axes, quantity: str, request: Request, points: Array) -> None:
    for label, prior in request.priors.items():
        values = evaluate(quantity, prior, request.p, {request.variable: points})
        axes.plot(points, values, label=plain(label))
    axes.set_ylabel(_AXIS_LABELS[quantity])


def _finish(figure: Figure, axes: Axes, request: Request) -> Figure:
    axes.set_xlabel(_AXIS_LABELS[request.variable])
    axes.set_title("" if request.variable in ("x", "kappa") else f"$p$ = {request.p}", loc="right")
    given = request.given
    if given is not None and 0 < 100 * given[0] < given[-1] and 10 * np.median(given) < given[-1]:
        axes.set_xscale("log")  # The points were spaced geometrically.
    handles, labels = axes.get_legend_handles_labels()
    if max(map(len, labels)) <= _SHORT_LABEL and len(labels) <= 4:
        axes.legend()
    else:
        figure.legend(handles, labels, loc="outside lower center")
    return figure


def _figure(draw: Callable[[Axes, Request], None], request: Request) -> Figure:
    with styled() as figure:
        axes = figure.subplots()
        draw(axes, request)
        return _finish(figure, axes, request)


def _risk(axes: Axes, request: Request) -> None:
    p, norms = request.p, request.points(max(10.0, np.ceil(3 * np.sqrt(request.p))))
    _draw(axes, "risk", request, norms)
    if p >= 3:
        axes.plot(norms, james_stein_risk(p, norms), label="James\N{EN DASH}Stein", **BENCHMARK)
    axes.axhline(p, **GUIDE)
    axes.set_ylim(bottom=0)


def _phi(axes: Axes, request: Request) -> None:
    _draw(axes, "phi", request, request.points(request.far_w()))
    if request.p >= 3:
        axes.axhline(request.p - 2, label="James\N{EN DASH}Stein", **BENCHMARK)
    axes.set_ylim(bottom=0)


def _delta(axes: Axes, request: Request) -> None:
    _draw(axes, "delta", request, request.points(request.far_w()))
    for line, (label, prior) in zip(list(axes.lines), request.priors.items(), strict=True):
        bounds = figure_data.delta_bounds(prior, request.p)
        of = f" for {plain(label)}" if len(request.priors) > 1 else ""
        for name, dash, text in _BOUNDS:
            if name in bounds:
                key = f"{text}{of}: {bounds[name]:.3g}"
                axes.axhline(bounds[name], label=key, c=line.get_color(), ls=dash, lw=1.2)
    axes.axhline(0, **GUIDE)


def _prior(axes: Axes, request: Request) -> None:
    kappas = np.linspace(0.001, 0.999, 999) if request.given is None else request.given
    for label, prior in request.priors.items():
        axes.plot(kappas, figure_data.log_density(prior, kappas), label=plain(label))
    axes.set_ylabel(r"$\log \pi(\kappa)$")
    axes.margins(x=0.02)


def _slopes_figure(request: Request) -> Figure:
    """One panel a prior."""
    inner = np.sin(np.linspace(0, np.pi / 2, 4 * _POINTS)[1:-1]) ** 2
    points = inner if request.given is None else request.given
    with styled(height=1 + 2.8 * len(request.priors)) as figure:
        panels = figure.subplots(len(request.priors), squeeze=False, sharex=True)[:, 0]
        for axes, (label, prior) in zip(panels, request.priors.items(), strict=True):
            kappas, values = figure_data.slopes(prior, points)
            axes.plot(kappas, values["H"], label="$H$", linewidth=3.2, alpha=0.45)
            axes.plot(kappas, values["H1"], label="$H_1$, its running infimum")
            axes.plot(kappas, values["H2"], label="$H_2 = H - H_1$")
            axes.axhline(0, **GUIDE)
            axes.set_title(plain(label))
            axes.margins(x=0.01)
        return _finish(figure, panels[-1], request)


def _posterior(quantity: str, axes: Axes, request: Request) -> None:
    """The mean, variance or weight of one observation, to well past the largest threshold."""
    x = request.given
    if x is None:
        thresholds = (evaluate("threshold", prior) for prior in request.priors.values())
        threshold = max(filter(np.isfinite, thresholds), default=0)
        x = request.points(np.ceil(6 + threshold))
    _draw(axes, quantity, request, x)
    guide = {"mean": x, "variance": np.ones_like(x), "weight": np.full_like(x, 0.5)}[quantity]
    axes.plot(x, guide, **GUIDE)


# Each kind of curve, and the variables that it may be drawn against.
CURVES: dict[str, tuple[Callable[[Request], Figure], tuple[str, ...]]] = {
    "risk": (partial(_figure, _risk), ("norm",)),
    "phi": (partial(_figure, _phi), ("y2", "w")),
    "prior": (partial(_figure, _prior), ("kappa",)),
    "delta": (partial(_figure, _delta), ("w", "y2")),
    "H": (_slopes_figure, ("kappa",)),
    **{
        q: (partial(_figure, partial(_posterior, q)), ("x",))
        for q in ("mean", "variance", "weight")
    },
}
