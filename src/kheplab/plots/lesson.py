"""Figures of a controller's run: the lesson's slide, and plastic weights over time."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kheplab.checks import instance
from kheplab.control.controller import NetworkController
from kheplab.control.run import Run
from kheplab.errors import InputError
from kheplab.formats.network_file import Sizes
from kheplab.i18n import _
from kheplab.network.result import TrainingResult
from kheplab.plots import colours
from kheplab.plots.figures import SLIDE, new_figure, set_title
from kheplab.plots.learning import CHART, draw_error_curve, label_chart
from kheplab.plots.weights import draw_weights
from kheplab.plots.world_picture import world_picture

MOST_CURVES = 200


def lesson_figure(training: TrainingResult, run: Run) -> Figure:
    """A controller's error curve, its weights and its path."""
    instance("training", training, TrainingResult)
    instance("run", run, Run)
    run.check_traced()
    figure = new_figure(*SLIDE)
    axes = figure.subplot_mosaic([["error", "path"], ["weights", "path"]], width_ratios=[1, 1.12])
    names = NetworkController(training.network).unit_names()
    draw_error_curve(axes["error"], training)
    draw_weights(axes["weights"], training.network, names)
    if key := axes["weights"].get_legend():
        key.set_loc("upper right")  # into the corner that a layered network leaves empty
    draw_path(axes["path"], run)
    return figure


def plasticity_figure(run: Run) -> Figure:
    """The weight of each plastic link through a run. Those that moved most are named."""
    instance("run", run, Run)
    if run.weight_log is None or not isinstance(run.controller, NetworkController):
        raise InputError(_("This controller has no plastic links, so its weights do not change."))
    (steps, weights), topology = run.weight_log, run.controller.network.topology
    outputs = len(topology.outputs)
    names = Sizes(topology.first_node, topology.nodes - outputs, outputs).labels()
    figure = new_figure(*CHART)
    axes = figure.add_subplot()
    links, movers = (
        np.flatnonzero(topology.plastic),
        np.argsort(-np.ptp(weights, axis=0), kind="stable"),
    )
    for column in movers[len(colours.CLASSES) : MOST_CURVES]:
        axes.plot(steps, weights[:, column], color=colours.FAINT)
    for column, colour in zip(movers, colours.CLASSES, strict=False):
        label = (
            f"{names[topology.senders[links[column]]]} → {names[topology.receivers[links[column]]]}"
        )
        axes.plot(steps, weights[:, column], color=colour, linewidth=1.8, label=label)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=11)
    axes.margins(x=0)
    label_chart(axes, _("step"), _("weight"))
    set_title(axes, _("Plastic weights"))
    return figure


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
    set_title(axes, _("Driving: {steps} steps, {n} with contact", steps=run.steps, n=len(bumped)))
