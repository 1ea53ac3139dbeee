"""A table of signed numbers: as squares while they can be seen, and else as shades."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Patch
from numpy.typing import NDArray

from kheplab.i18n import _
from kheplab.plots import colours
from kheplab.plots.figures import SLIDE, set_names

MOST_SQUARES = 50  # along a side
MOST_SHADES = 700  # along a side; past that, neighbours share a cell, which shows the largest
LEAST_PART = 0.25  # of a side of shades; the cells of a smaller part are widened
WIDEST_CELL = 0.03  # of that side, however small the part
SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * 0.46
SHADES = LinearSegmentedColormap.from_list(
    "signed", ["#8a3b00", colours.NEGATIVE, colours.PAPER, colours.POSITIVE, "#0b3558"]
).with_extremes(bad=colours.FAINT)


def draw_matrix(
    axes: Axes,
    cells: tuple[NDArray[np.int64], NDArray[np.int64]],  # the row and the column of each value
    values: NDArray[Any],
    row_names: Sequence[str],
    column_names: Sequence[str],
    dividers: Sequence[int] = (),  # the columns that start a new part
    row_dividers: Sequence[int] = (),
) -> None:
    shape = len(row_names), len(column_names)
    if max(shape) <= MOST_SQUARES:
        down, across = (np.arange(count + 1) - 0.5 for count in shape)
        _draw_squares(axes, cells, values)
        axes.set_aspect("equal")
    else:
        down, across = _edges(shape[0], row_dividers), _edges(shape[1], dividers)
        _draw_shades(axes, cells, values, down, across)
    for column in {*dividers} - {0, shape[1]}:
        axes.axvline(across[column], color=colours.MUTED, linewidth=0.8)
    axes.set(xlim=(across[0], across[-1]), ylim=(down[-1], down[0]))
    for axis, names, edges in (axes.xaxis, column_names, across), (axes.yaxis, row_names, down):
        set_names(axis, names, ((edges[:-1] + edges[1:]) / 2).tolist())
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)


def matrix_size(rows: int, columns: int) -> tuple[float, float]:
    """Of a figure that suits such a table, in inches."""
    if max(rows, columns) > MOST_SQUARES:
        return SLIDE[0], min(9, 3 + rows / 5)
    side = min(0.6, 10 / columns, 9 / rows)
    return max(7, 3.6 + side * columns), max(3.2, 2 + side * rows)


def shade_limit(values: NDArray[Any]) -> float:
    """A few large values must not wash out the rest."""
    sizes = np.abs(values[values != 0])
    return float(np.quantile(sizes, 0.995)) if len(sizes) else 1


def shaded(
    cells: tuple[NDArray[np.int64], ...], values: NDArray[Any], shape: tuple[int, int]
) -> NDArray[np.float64]:
    """The table as a picture, with NaN where it has no value."""
    size = np.minimum(shape, MOST_SHADES)
    picture, order = np.full(size, np.nan), np.argsort(np.abs(values))
    places = (cells[axis][order] * size[axis] // shape[axis] for axis in (0, 1))
    picture[tuple(places)] = values[order]
    return picture


def _draw_squares(axes: Axes, cells: tuple[NDArray[np.int64], ...], values: NDArray[Any]) -> None:
    largest = float(np.abs(values).max(initial=0))
    centres = np.column_stack(cells[::-1])[:, np.newaxis]
    sides = np.sqrt(np.abs(values) / (largest or 1))[:, np.newaxis, np.newaxis]
    signs = np.where(values > 0, colours.POSITIVE, colours.NEGATIVE).tolist()
    axes.add_collection(PolyCollection(list(centres + SQUARE), facecolors=colours.FLOOR))
    axes.add_collection(PolyCollection(list(centres + sides * SQUARE), facecolors=signs))
    keys = [
        Patch(color=colours.POSITIVE, label=_("positive")),
        Patch(color=colours.NEGATIVE, label=_("negative")),
    ]
    title = _("largest: {size:.3g}", size=largest)
    axes.legend(
        handles=keys,
        title=title,
        loc="upper left",
        bbox_to_anchor=(1, 1),
        frameon=False,
        fontsize=11,
    )


def _edges(count: int, dividers: Sequence[int]) -> NDArray[np.float64]:
    """Of the cells along one side. A few inputs must not vanish beside many nodes."""
    parts = np.diff(np.unique([0, *dividers, count]))
    sizes = np.maximum(1, count * np.minimum(LEAST_PART / parts, WIDEST_CELL))
    return np.cumsum([-0.5, *np.repeat(sizes, parts)])


def _shared_cells(edges: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """The edges that are far enough apart to draw, and the drawn cell in which each cell falls."""
    pixels = np.floor((edges[:-1] - edges[0]) * MOST_SHADES / np.ptp(edges))
    _pixels, firsts, drawn = np.unique(pixels, return_index=True, return_inverse=True)
    return edges[np.r_[firsts, -1]], drawn


def _draw_shades(
    axes: Axes,
    cells: tuple[NDArray[np.int64], ...],
    values: NDArray[Any],
    down: NDArray[np.float64],
    across: NDArray[np.float64],
) -> None:
    (down, rows), (across, columns) = _shared_cells(down), _shared_cells(across)
    picture = shaded((rows[cells[0]], columns[cells[1]]), values, (len(down) - 1, len(across) - 1))
    limit = shade_limit(values)
    image = axes.pcolorfast(across, down, picture, cmap=SHADES, vmin=-limit, vmax=limit)
    axes.figure.colorbar(image, ax=axes, shrink=0.6, pad=0.02, extend="both")
