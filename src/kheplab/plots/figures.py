"""Matplotlib figures of learning, weights and paths. Each `draw_` function fills one Axes."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.patches import Patch
from matplotlib.ticker import StrMethodFormatter

from kheplab.checks import instance
from kheplab.control.run import Run
from kheplab.formats.files import PathLike, replacing, suffix_of
from kheplab.i18n import _
from kheplab.network.network import Network
from kheplab.network.training import TrainingResult
from kheplab.plots import colours
from kheplab.plots.world_picture import world_picture
from kheplab.robot.body import SENSOR_NAMES

SLIDE = (12.8, 7.2)  # inches, 16:9
DOTS_PER_INCH = 125
SUFFIXES = [".png", ".svg", ".pdf"]
SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * 0.46


def lesson_figure(training: TrainingResult, run: Run) -> Figure:
    """One slide about a taught controller: its error curve, its weights and its path."""
    instance("training", training, TrainingResult)
    instance("run", run, Run)
    run.check_traced()
    figure = Figure(figsize=SLIDE, layout=ConstrainedLayoutEngine(h_pad=0.12, w_pad=0.12))
    axes = figure.subplot_mosaic([["error", "path"], ["weights", "path"]], width_ratios=[1, 1.12])
    topology = training.network.topology
    senses = SENSOR_NAMES[: topology.inputs]
    names = np.array([_("bias"), *senses, *(f"h{n + 1}" for n in range(topology.nodes))], object)
    names[topology.outputs] = _("left wheel"), _("right wheel")
    draw_error_curve(axes["error"], training)
    draw_weights(axes["weights"], training.network, names.tolist())
    draw_path(axes["path"], run)
    return figure


def save_figure(figure: Figure, path: PathLike) -> None:
    """Write a figure as PNG, SVG or PDF."""
    suffix = suffix_of(path, SUFFIXES)
    with replacing(path) as file:
        figure.savefig(file, format=suffix[1:], dpi=DOTS_PER_INCH)


def draw_error_curve(axes: Axes, training: TrainingResult) -> None:
    axes.semilogy(training.log_sweeps, training.error_log, color=colours.TRAIL, linewidth=2.2)
    axes.set_xlim(0, max(training.sweeps, 1))
    axes.set_xlabel(_("patterns presented"), fontsize=12)
    axes.set_ylabel(_("mean error of a pattern"), fontsize=12)
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.minorticks_off()
    axes.grid(color=colours.FAINT)
    axes.spines[["top", "right"]].set_visible(False)
    _title(axes, _("Learning: {sweeps} sweeps", sweeps=training.sweeps))


def draw_weights(axes: Axes, network: Network, names: Sequence[str]) -> None:
    """A Hinton diagram: a square's area is the size of a weight. `names` has one for each unit."""
    topology, weights = network.topology, network.weights
    senders, columns = np.unique(topology.senders, return_inverse=True)
    centres = np.column_stack([columns, topology.receivers - topology.first_node])[:, np.newaxis]
    largest = float(np.abs(weights).max())
    sides = np.sqrt(np.abs(weights) / (largest or 1))[:, np.newaxis, np.newaxis]
    signs = np.where(weights > 0, colours.POSITIVE, colours.NEGATIVE).tolist()
    axes.add_collection(PolyCollection(list(centres + SQUARE), facecolors=colours.FLOOR))
    axes.add_collection(PolyCollection(list(centres + sides * SQUARE), facecolors=signs))

    axes.set(xlim=(-0.5, len(senders) - 0.5), ylim=(topology.nodes - 0.5, -0.5), aspect="equal")
    axes.set_xticks(range(len(senders)), [names[sender] for sender in senders])
    axes.set_yticks(range(topology.nodes), names[topology.first_node :])
    axes.spines[:].set_visible(False)
    keys = [
        Patch(color=colours.POSITIVE, label=_("positive")),
        Patch(color=colours.NEGATIVE, label=_("negative")),
    ]
    title = _("largest: {size:.1f}", size=largest)
    axes.legend(handles=keys, title=title, loc="upper right", frameon=False, fontsize=11)
    _title(axes, _("Weights, from column to row"))
    axes.tick_params(length=0)


def draw_path(axes: Axes, run: Run) -> None:
    world, end = run.world, run.final_pose
    axes.imshow(
        world_picture(world, 500),
        interpolation="bilinear",
        extent=(0, world.width, world.height, 0),
    )
    axes.set_anchor("N")
    x, y = np.append(run.trace["x"], end.x), np.append(run.trace["y"], end.y)
    bumped = np.flatnonzero(run.trace["bumped"])
    axes.plot(x, y, color=colours.TRAIL, linewidth=1.6)
    axes.plot(x[0], y[0], "o", color=colours.PAPER, mec=colours.INK, ms=11, label=_("start"))
    axes.plot(end.x, end.y, "o", color=colours.BODY, mec=colours.INK, ms=11, label=_("end"))
    if len(bumped):
        axes.plot(x[bumped], y[bumped], ".", color=colours.CONTACT, label=_("contact"))
    axes.legend(loc="upper right", bbox_to_anchor=(1, -0.035), ncols=3, frameon=False, fontsize=11)
    axes.set_xlabel("mm", fontsize=12, loc="left")
    _title(axes, _("Driving: {steps} steps, {n} with contact", steps=run.steps, n=len(bumped)))


def _title(axes: Axes, text: str) -> None:
    axes.set_title(text, loc="left", fontsize=15, fontweight="bold", color=colours.INK, pad=10)
    axes.tick_params(labelsize=11)
