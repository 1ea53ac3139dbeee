"""`kheplab drive` around the run itself: controllers before it, and files after it."""

import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from kheplab.control.controller import Controller, NetworkController, body_of
from kheplab.control.run import Run
from kheplab.errors import InputError, Notice
from kheplab.extras import require
from kheplab.formats.files import check_writable, suffix_of
from kheplab.i18n import _
from kheplab.lab.catalogue import load_controller
from kheplab.lab.user_code import use_hook
from kheplab.robot.body import Pose
from kheplab.robot.space import space_of
from kheplab.robot.world import World
from kheplab.work import Progress


class Wanted(NamedTuple):
    """The files to write."""

    trace: Path | None
    video: Path | None
    weights_plot: Path | None
    save: Path | None

    def check(self, controllers: Sequence[Controller]) -> None:
        """Fail before the run, and not after it."""
        suffixes = [".csv"], [".gif", ".mp4"], [".png", ".svg", ".pdf"]
        for path, allowed in zip(self, suffixes, strict=False):
            if path and suffix_of(path, allowed) == ".mp4":
                require("av", "video")
        for path in filter(None, self):
            check_writable(path)
        first = controllers[0]
        if (self.save or self.weights_plot) and len(controllers) > 1:
            raise InputError(_("--save and --weights-plot are for a single robot."))
        if self.weights_plot and not (
            isinstance(first, NetworkController) and first.network.topology.adapts
        ):
            raise InputError(
                _("This controller has no plastic links, so its weights do not change.")
            )
        if self.save and isinstance(first, NetworkController):
            from kheplab.formats.by_name import check_saveable

            check_saveable(first, self.save)
        elif self.save and not hasattr(first, "save"):
            raise InputError(_("This controller has no method {name}.", name="save"))

    def write(self, runs: Sequence[Run], stage: Callable[[str], Progress]) -> None:
        """Each library is imported only if it is needed."""
        self.save_controller(runs[0].controller)
        if self.trace:
            from kheplab.formats.trace_csv import write_trace

            stage(_("Writing"))
            write_trace(runs, self.trace)
        if self.weights_plot:
            from kheplab.plots.figures import save_figure
            from kheplab.plots.lesson import plasticity_figure

            save_figure(plasticity_figure(runs[0]), self.weights_plot)
        if self.video:
            from kheplab.plots.video import save_video

            save_video(runs, self.video, stage(_("Drawing")))

    def save_controller(self, controller: Controller) -> None:
        if self.save and isinstance(controller, NetworkController):
            from kheplab.formats.by_name import save

            save(controller, self.save)
        elif self.save:
            use_hook(controller, "save", self.save)


def prepared(
    name: str, copies: int, load: Path | None, commands: Sequence[str]
) -> list[Controller]:
    """Controllers that have loaded their file and obeyed the typed commands."""
    first = load_controller(name)
    shared = isinstance(first, NetworkController)  # a run makes its own copies of those
    controllers = [
        first,
        *([] if shared else (load_controller(name) for _copy in range(copies - 1))),
    ]
    for controller in controllers:
        if load:
            use_hook(controller, "load", load)
        for command in commands:
            if shared and command in ("reset", "forget"):
                getattr(controller, command)()
            elif (reply := use_hook(controller, "command", command)) is not None:
                print(reply)
    return controllers * copies if shared else controllers


def saved_pose(controller: Controller, world: World) -> Pose | None:
    """Where a controller's file left its robot, if it fits there in this world."""
    if (pose := body_of(controller).pose) is None:
        return None
    try:
        return space_of(world).checked_pose(pose)
    except InputError:
        message = _(
            "The robot does not fit at its saved pose in this world, so it starts at random."
        )
        warnings.warn(message, Notice, stacklevel=2)
        return None
