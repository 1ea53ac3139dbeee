"""What can be taken away from the robot lab."""

import copy
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from kheplab.desk.robot import RobotDesk
from kheplab.formats.by_name import save
from kheplab.i18n import _
from kheplab.plots.lesson import lesson_figure
from kheplab.plots.video import save_video
from kheplab.plots.world_picture import save_picture
from kheplab.ui.picture import write_figure
from kheplab.ui.shell import Download, exports


def downloads(desk: RobotDesk) -> Iterator[Download]:
    driving, teaching = desk.driving, desk.teaching
    controller = copy.copy(driving.learned(driving.focus))
    yield Download(_("The controller"), "controller.json", partial(save, controller))
    yield from exports(controller, "controller")
    if controller.network.topology.adapts:
        yield Download(
            _("The controller, for Khepera Simulator"),
            "controller.robot",
            partial(save, controller),
        )
    if len(teaching.table):
        yield Download(_("The table"), "patterns.csv", partial(save, teaching.table))
    yield Download(_("The world"), "world.json", partial(save, driving.world))
    yield Download(
        _("The world, for Khepera Simulator"), "world.world", partial(save, driving.world)
    )
    yield Download(_("A picture of the world"), "world.png", partial(save_picture, driving.world))
    if driving.live.steps:
        runs = [*map(driving.live.run, range(len(driving.drivers)))]
        runs = [replace(run, trace=run.trace.copy()) for run in runs]  # the robots may drive on
        yield Download(_("The run, step by step"), "run.csv", partial(save, runs))
        yield Download(_("A film of the run"), "run.gif", partial(save_video, runs))
        if teaching.taught:
            draw = partial(lesson_figure, teaching.taught.training, runs[driving.focus])
            yield Download(_("Error, weights and path"), "lesson.png", partial(write_figure, draw))
