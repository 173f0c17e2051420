"""One look for every figure, and saving one."""

import base64
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from cycler import cycler
from matplotlib.figure import Figure

from ...theory.errors import InputError
from ..output_files import replacing, require_writable

# Okabe and Ito's colours survive colour blindness; the dashes survive a grey printer.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
DASHES = ("-", "--", "-.", (0, (5, 1)), (0, (3, 1, 1, 1, 1, 1)), (0, (8, 3)))
BENCHMARK: dict[str, Any] = {"color": "black", "linestyle": ":", "linewidth": 1.4}
GUIDE: dict[str, Any] = {"color": "0.65", "linestyle": "-", "linewidth": 0.7, "zorder": 1}

_SUFFIXES = (".png", ".svg", ".pdf")
_STYLE: dict[Any, Any] = {
    "font.family": "STIXGeneral",
    "mathtext.fontset": "stix",
    "font.size": 11,
    "axes.titlesize": 11,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.xmargin": 0,
    "axes.prop_cycle": cycler(color=COLOURS) + cycler(linestyle=DASHES),
    "lines.linewidth": 1.6,
    "legend.frameon": False,
    "legend.fontsize": 9.5,
    "legend.handlelength": 2.8,
    "text.usetex": False,
    "pdf.fonttype": 42,  # Journals refuse Type 3 fonts.
    "svg.hashsalt": "shrinkproof",
}


class _ShownFigure(Figure):
    """A notebook shows a plain Figure only once pyplot has been used."""

    def _repr_png_(self) -> bytes:
        return _image(self, format="png", dpi=110)


@contextmanager
def styled(width: float = 6.0, height: float = 4.0) -> Iterator[Figure]:
    """A new figure, in inches. Draw inside the block; the caller's settings are left alone."""
    with matplotlib.rc_context(_STYLE):
        figure = _ShownFigure(figsize=(width, height), layout="constrained")
        yield figure
        for axes in figure.axes:  # Ticks made later would otherwise take the caller's font.
            axes.tick_params(which="both", labelfontfamily=_STYLE["font.family"])


def plain(text: object) -> str:
    """A user's text as a label: a dollar sign must not start mathematics."""
    return str(text).replace("$", r"\$")


def require_figure_path(path: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"cannot write a figure to {path}: end its name in {', '.join(_SUFFIXES)}")
    require_writable(path)


def data_uri(figure: Figure) -> str:
    svg = _image(figure, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()


def _image(figure: Figure, **options: Any) -> bytes:
    image = io.BytesIO()
    with matplotlib.rc_context(_STYLE):
        figure.savefig(image, **options)
    return image.getvalue()


def save(figure: Figure, path: Path) -> None:
    require_figure_path(path)
    with replacing(path) as scratch, matplotlib.rc_context(_STYLE):
        figure.savefig(scratch, dpi=300)
