"""A fit to data."""

import numpy as np
from matplotlib.figure import Figure

from ...numerics.inference.normal_means import Fit
from .style import BENCHMARK, COLOURS, GUIDE, plain, styled

_MOST_MARKS = 4000


def fit_figure(fit: Fit) -> Figure:
    """Posterior means and intervals against the observations, and those in the file's order."""
    with styled(9, 3.8) as figure:
        curve, series = figure.subplots(1, 2)
        # With one noise the curves are functions of x, so a row from each narrow bin draws them.
        noise = fit.sigma if fit.se is None else float(np.median(fit.se))
        distance = fit.x - fit.centre
        bins = np.round(np.arcsinh(distance / (5 * noise)) * _MOST_MARKS / 4)
        if fit.se is not None:  # Otherwise the bins are in x and in the error.
            bins = np.round(bins / 10) + 1j * np.round(4 * np.log(fit.se))
            bins = bins if fit.x.size > _MOST_MARKS else np.argsort(np.argsort(fit.x))
        shown = np.unique(bins, return_index=True)[1]
        x, mean, chosen = fit.x[shown], fit.mean[shown], fit.selected[shown]
        ends = [x.min(), x.max()]
        curve.plot(ends, ends, label="no shrinkage", zorder=3, **BENCHMARK)
        interval = f"{100 * fit.level:g}% interval"
        curve.vlines(x, fit.lower[shown], fit.upper[shown], "0.82", linewidth=0.8, label=interval)
        curve.plot(x[~chosen], mean[~chosen], ".", c=COLOURS[0], markersize=4, label="not selected")
        curve.plot(x[chosen], mean[chosen], ".", c=COLOURS[1], markersize=4, label="selected")
        curve.set(xlabel="observation $x$", ylabel="posterior mean")
        curve.legend(loc="upper left")

        rows = np.arange(1, fit.x.size + 1)
        many = fit.x.size > _MOST_MARKS
        groups = (~fit.selected, COLOURS[0], 2 if many else 4), (fit.selected, COLOURS[1], 4)
        for mask, colour, size in groups:
            series.plot(rows[mask], fit.x[mask], ".", c=colour, markersize=size, rasterized=many)
        for side in (-fit.cutoff, fit.cutoff) if fit.se is None else (0,):
            series.axhline(fit.centre + side, **GUIDE)
        series.set(xlabel="row", ylabel="observation $x$")
        for axes in (curve, series):
            axes.margins(x=0.02)
        # Keep an outlier from flattening all.
        usual = abs(fit.centre) + noise + (fit.cutoff if np.isfinite(fit.cutoff) else 3 * noise)
        if np.abs(fit.x).max() > 10 * usual:
            linear = 10 ** np.ceil(np.log10(usual))
            for set_scale in (curve.set_xscale, curve.set_yscale, series.set_yscale):
                set_scale("symlog", linthresh=linear, linscale=2)
        figure.suptitle(
            rf"{plain(fit.prior.in_full('tau'))}, $\tau$ = {fit.tau:.3g}: {fit.selected.sum():,} "
            rf"of {fit.x.size:,} selected, those with {fit.selection(3)}; {fit.noise}",
            wrap=True,
        )
    return figure
