"""`kheplab drive`."""

import math
import secrets
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import kheplab as kl
from kheplab import defaults
from kheplab.cli.options import (
    CONTROLLER_HELP,
    AsJson,
    Contact,
    ContactMode,
    Noise,
    Steps,
    WorldName,
    in_panel,
    typed_pose,
)
from kheplab.cli.output import print_json, print_scores, progress_bar, say
from kheplab.console import warn
from kheplab.i18n import _

if TYPE_CHECKING:
    from kheplab.control.controller import Controller
    from kheplab.lab.outing import Wanted
    from kheplab.work import Progress

FILES, HOOKS, REAL = _("Files"), _("The controller"), _("A real robot")
MOST_ROWS = 40


def drive(
    names: Annotated[
        list[str],
        Argument(
            metavar="CONTROLLER...", help=CONTROLLER_HELP + " " + _("Several drive together.")
        ),
    ],
    world: WorldName = defaults.WORLD,
    steps: Steps = defaults.DRIVEN_STEPS,
    robots: Annotated[int, Option(help=_("Robots for each controller."))] = 1,
    seed: Annotated[
        int | None, Option(help=_("The same seed gives the same run; a new one by default."))
    ] = None,
    run: Annotated[
        int | None, Option(help=_("Which run of `score` with this seed, from 0."))
    ] = None,
    pose: Annotated[
        list[str] | None,
        Option(metavar="X,Y,DEG", help=_("The start, in mm and degrees; 90 faces up.")),
    ] = None,
    noise: Noise = True,
    contact: Contact = ContactMode.slide,
    trace: Annotated[Path | None, in_panel(FILES, _("Write every step to this .csv file."))] = None,
    video: Annotated[
        Path | None, in_panel(FILES, _("Film the run to this .gif or .mp4 file."))
    ] = None,
    weights_plot: Annotated[
        Path | None, in_panel(FILES, _("Draw the plastic weights over time."))
    ] = None,
    load: Annotated[
        Path | None, in_panel(HOOKS, _("Give this file to its load method first."))
    ] = None,
    command: Annotated[
        list[str] | None,
        in_panel(HOOKS, _("Text for its command method; for a network, reset or forget.")),
    ] = None,
    save: Annotated[
        Path | None, in_panel(HOOKS, _("Save it afterwards, with what it has learned."))
    ] = None,
    port: Annotated[
        str | None, in_panel(REAL, _("A serial device, or socket://HOST:PORT."))
    ] = None,
    baud: Annotated[
        int, Option(help=_("As the robot's jumpers are set."), rich_help_panel=REAL)
    ] = defaults.BAUD,
    period: Annotated[
        float, in_panel(REAL, _("Seconds for a step; a simulated one is 0.0625."))
    ] = 0,
    as_json: AsJson = False,
) -> None:
    from kheplab.checks import whole_number
    from kheplab.lab.outing import Wanted, prepared
    from kheplab.robot.crowd import MOST_ROBOTS

    robots = whole_number("--robots", robots, 1, MOST_ROBOTS)
    wanted = Wanted(trace, video, weights_plot, save)
    seed = secrets.randbelow(100_000) if seed is None else seed
    poses = [*map(typed_pose, pose or [])]
    # What a controller prints must not get into the JSON.
    with redirect_stdout(sys.stderr if as_json else sys.stdout), progress_bar() as stage:
        progress = stage(_("Driving"))
        controllers = [one for name in names for one in prepared(name, robots, load, command or [])]
        wanted.check(controllers)
        if poses and len(poses) != len(controllers):
            raise kl.InputError(_("Give one --pose for each robot, or none."))
        if run is not None and len(controllers) > 1:
            raise kl.InputError(_("--run is for a single robot."))
        if port is not None:
            if len(controllers) > 1 or trace or video or weights_plot or poses:
                raise kl.InputError(
                    _("A real robot takes one controller, and has no pose, trace or video.")
                )
            steps = _drive_real(
                controllers[0],
                wanted,
                port,
                steps=steps,
                baud=baud,
                period=period,
                progress=progress,
            )
        else:
            place = kl.load_world(world)
            settings: dict[str, Any] = {"steps": steps, "seed": seed, "progress": progress}
            settings |= {"noise": noise, "contact": contact, "trace": bool(trace or video)}
            settings |= _starts(controllers, place, poses, run)
            runs = _simulate(controllers, place, wanted, settings)
            wanted.write(runs, stage)

    if port and as_json:
        print_json({"controller": names[0], "port": port, "steps": steps})
    elif port:
        say(_("The robot took {steps} steps.", steps=steps))
    else:
        shared = {"world": world, "seed": seed, "run": run or 0}
        rows = [
            {"controller": names[n // robots], **shared, **_outcome(one)}
            for n, one in enumerate(runs)
        ]
        if as_json:
            print_json(rows if len(rows) > 1 else rows[0])
        else:
            _print_rows(rows)
    for path in filter(None, () if as_json else wanted):
        say(_("Wrote {path}", path=path))


def _starts(
    controllers: list[Controller], world: kl.World, poses: list[Any], run: int | None
) -> dict[str, Any]:
    """A lone robot starts where its file left it, unless it is given a pose or a run."""
    from kheplab.lab.outing import saved_pose

    if len(controllers) > 1:
        return {"poses": poses or None}
    if poses or run is not None:
        return {"pose": poses[0] if poses else None, "run": run or 0}
    return {"pose": saved_pose(controllers[0], world)}


def _simulate(
    controllers: list[Controller], world: kl.World, wanted: Wanted, settings: dict[str, Any]
) -> list[kl.Run]:
    try:
        if len(controllers) > 1:
            return kl.drive_together(controllers, world, **settings)
        return [kl.drive(controllers[0], world, **settings)]
    except kl.Interrupted as stop:
        first = stop.partial[0] if len(controllers) > 1 else stop.partial
        wanted.save_controller(first.controller)
        if wanted.save:
            warn(_("Stopped. What was learned is in {path}.", path=wanted.save))
        else:
            warn(_("Stopped after {steps} steps. No file was written.", steps=first.steps))
        raise


def _drive_real(
    controller: Controller, wanted: Wanted, port: str, progress: Progress, **settings: Any
) -> int:
    """What it has learned is saved even if the link fails, once it has driven at all."""
    taken = 0

    def count(done: int, total: int) -> None:
        nonlocal taken
        taken = done
        progress(done, total)

    try:
        kl.drive_real(controller, port, progress=count, **settings)
    except BaseException:
        if taken and wanted.save:
            wanted.save_controller(controller)
            warn(_("Stopped. What was learned is in {path}.", path=wanted.save))
        raise
    wanted.save_controller(controller)
    return taken


def _outcome(run: kl.Run) -> dict[str, Any]:
    x, y, heading = run.final_pose
    end = {"x": x, "y": y, "degrees": math.degrees(heading)}
    return {"steps": run.steps, **run.scores.summary(), "final_pose": end}


def _print_rows(rows: list[dict[str, Any]]) -> None:
    print_scores(rows[:MOST_ROWS])
    if len(rows) > 1:
        say(
            _(
                "Seed {seed}. Robots listed: {a} of {b}.",
                a=min(len(rows), MOST_ROWS),
                b=len(rows),
                **rows[0],
            )
        )
        return
    say(
        _(
            "Seed {seed}, run {run}: after {steps} steps, the robot is at ({x:.0f}, {y:.0f}), "
            "heading {degrees:.0f}°.",
            **rows[0],
            **rows[0]["final_pose"],
        )
    )
