"""What the figures share: colours, a new axes, its size on paper, and plain titles."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import Formatter, FuncFormatter
from numpy.typing import ArrayLike, NDArray

from parity.plots.lettering import Lettering

Matrix = pd.DataFrame | NDArray[np.float64]

INK, GREY, RULE, WASH = "#1d2733", "#66717e", "#b9c1ca", "#eceff3"
BLUE, ORANGE = "#1b4f8a", "#d9730d"
# Blue against orange survives colour blindness. The two ends differ in lightness too, and heat
# maps mark negative cells, so that the sign survives a grey print.
DIVERGING = LinearSegmentedColormap.from_list(
    "parity", ["#e08214", "#f9cd92", "#fbfbfb", "#7fa9d1", "#123f73"], N=255
).with_extremes(bad="#cfd4da")

WIDTH = 480.0
"""Lengths are in points throughout."""
ROW = 12.0
TALLEST = 620.0


def height_for(rows: int, margins: float = 50.0, row: float = ROW) -> float:
    """A figure height that gives each of `rows` names a line, as far as a page allows."""
    return min(TALLEST, margins + row * max(rows, 4))


def runs(groups: ArrayLike) -> NDArray[np.int_]:
    """Where each run of equal values starts, and then where the last one ends."""
    values = np.asarray(groups)
    return np.concatenate([[0], np.flatnonzero(values[1:] != values[:-1]) + 1, [len(values)]])


def axes_or_new(ax: Axes | None, height: float) -> Axes:
    if ax is not None:
        return ax
    # pyplot chooses a backend and keeps every figure alive, so it is loaded only for a new axes.
    from matplotlib import pyplot

    return pyplot.subplots(figsize=(WIDTH / 72, height / 72), layout="constrained")[1]


def figure_width(ax: Axes) -> float:
    """The width of the cell that `ax` has in its figure, labels included."""
    cell = ax.get_subplotspec()
    share = len(cell.colspan) / cell.get_gridspec().ncols if cell else ax.get_position().width
    return share * float(ax.figure.bbox.width) * 72 / ax.figure.dpi


def settled_size(ax: Axes) -> tuple[float, float]:
    """The width and height that `ax` will have once its figure is laid out."""
    figure = ax.get_figure(root=True)
    if isinstance(figure, Figure) and (engine := figure.get_layout_engine()):
        engine.execute(figure)
    ax.apply_aspect()
    return ax.bbox.width * 72 / ax.figure.dpi, ax.bbox.height * 72 / ax.figure.dpi


def short_numbers() -> Formatter:
    return FuncFormatter(lambda value, _: f"{round(value, 10) + 0:g}".replace("-", "−"))


def dress(ax: Axes, lettering: Lettering, xlabel: str = "", ylabel: str = "") -> None:
    """Quiet axes: two thin spines, small ticks and titles that are never read as mathematics."""
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set(color=RULE, linewidth=0.6)
    ax.tick_params(
        color=GREY,
        labelcolor=INK,
        length=2.5,
        width=0.4,
        pad=2.5,
        labelsize=lettering.size,
        labelfontfamily=lettering.families,
    )
    for axis, title in ((ax.xaxis, xlabel), (ax.yaxis, ylabel)):
        axis.set_major_formatter(short_numbers())
        axis.set_label_text(lettering.printable(title), color=GREY, **lettering.style())
