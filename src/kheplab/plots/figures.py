"""What all the figures share. A `_figure` function makes one; a `draw_` fills an Axes."""

import io
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from kheplab.formats.files import PathLike, replacing, suffix_of
from kheplab.plots import colours

SLIDE = (12.8, 7.2)  # inches, 16:9
DOTS_PER_INCH, NOTEBOOK_DOTS_PER_INCH = 125, 75
SUFFIXES = [".png", ".svg", ".pdf"]
LONGEST_LABEL = 24  # characters
MOST_TICKS = 50


class NotebookFigure(Figure):
    """A plain figure shows as text in a notebook, until something there has used pyplot."""

    def _repr_png_(self) -> bytes:
        return png_of(self)


def new_figure(width: float, height: float) -> Figure:
    layout = ConstrainedLayoutEngine(h_pad=0.12, w_pad=0.12)
    return NotebookFigure(figsize=(width, height), layout=layout)


def png_of(figure: Figure) -> bytes:
    figure.savefig(file := io.BytesIO(), format="png", dpi=NOTEBOOK_DOTS_PER_INCH)
    return file.getvalue()


def save_figure(figure: Figure, path: PathLike) -> None:
    """Write a figure as PNG, SVG or PDF."""
    suffix = suffix_of(path, SUFFIXES)
    with replacing(path) as file:
        figure.savefig(file, format=suffix[1:], dpi=DOTS_PER_INCH)


def set_title(axes: Axes, text: str) -> None:
    axes.set_title(text, loc="left", fontsize=15, fontweight="bold", color=colours.INK, pad=10)
    axes.tick_params(labelsize=11)


def set_names(axis: Axis, names: Sequence[str], middles: Sequence[float] | None = None) -> None:
    """Name the `middles`, or 0, 1, 2, ...: as many as can be read, the first among them."""
    middles = middles or range(len(names))
    gap, places, texts = (max(middles, default=0) + 1) / MOST_TICKS, list[float](), []
    for middle, name in zip(middles, names, strict=True):
        if not places or middle >= places[-1] + gap:
            places.append(middle)
            texts.append(plain(name))
    crowded = axis.axis_name == "x" and len(texts) * max(map(len, texts[1:]), default=0) > 50  # type: ignore[attr-defined]
    size = 11 if len(texts) <= 25 else 9
    axis.set_ticks(places, texts, fontsize=size, rotation=90 if crowded else 0)


def plain(label: str) -> str:
    """A user's label, short and on one line. Between dollars it would be set as mathematics."""
    text = " ".join(label.split())
    return (text if len(text) <= LONGEST_LABEL else text[: LONGEST_LABEL - 1] + "…").replace(
        "$", r"\$"
    )
