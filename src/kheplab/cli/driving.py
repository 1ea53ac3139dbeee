"""`kheplab react`, `kheplab drive` and `kheplab score`."""

import math
import secrets
from itertools import product
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import kheplab as kl
from kheplab import defaults
from kheplab.cli.options import (
    CONTROLLER_HELP,
    WORLD_HELP,
    AsJson,
    Contact,
    ContactMode,
    ControllerName,
    Noise,
    Seed,
    Steps,
    WorldName,
)
from kheplab.cli.output import print_json, print_scores, progress_bar, say
from kheplab.console import warn
from kheplab.i18n import _


def react(
    controller: ControllerName,
    readings: Annotated[
        list[int],
        Argument(
            metavar="S0...S7",
            help=_("Eight readings from 0 to 1023, then eight of light if the controller uses it."),
        ),
    ],
    as_json: AsJson = False,
) -> None:
    from kheplab.lab.reaction import reaction_of

    reaction = reaction_of(kl.load_controller(controller), readings)
    if as_json:
        print_json(reaction._asdict())
        return
    left, right = reaction.outputs
    say(_("network outputs: {left:.3f}, {right:.3f}", left=left, right=right))
    say(_("left wheel {left}, right wheel {right}: {action}", **reaction._asdict()))


def drive(
    controller: ControllerName,
    world: WorldName = defaults.WORLD,
    steps: Steps = defaults.DRIVEN_STEPS,
    seed: Annotated[
        int | None, Option(help=_("The same seed gives the same run; a new one by default."))
    ] = None,
    run: Annotated[int, Option(help=_("Which run of `score` with this seed, from 0."))] = 0,
    pose: Annotated[
        str | None,
        Option(metavar="X,Y,DEG", help=_("The start, in mm and degrees; 90 faces up.")),
    ] = None,
    noise: Noise = True,
    contact: Contact = ContactMode.slide,
    trace: Annotated[Path | None, Option(help=_("Write every step to this .csv file."))] = None,
    video: Annotated[Path | None, Option(help=_("Film the run to this .gif file."))] = None,
    as_json: AsJson = False,
) -> None:
    from kheplab.formats.files import check_writable, suffix_of

    for path, suffix in (trace, ".csv"), (video, ".gif"):
        if path:
            suffix_of(path, [suffix])
            check_writable(path)
    seed = secrets.randbelow(100_000) if seed is None else seed
    start = None if pose is None else _typed_pose(pose)
    with progress_bar() as stage:
        progress = stage(_("Driving"))
        try:
            result = kl.drive(
                kl.load_controller(controller),
                kl.load_world(world),
                steps=steps,
                seed=seed,
                run=run,
                pose=start,
                noise=noise,
                contact=contact,
                trace=bool(trace or video),
                progress=progress,
            )
        except kl.Interrupted as stop:
            warn(_("Stopped after {steps} steps. No file was written.", steps=stop.partial.steps))
            raise
        if trace:
            stage(_("Writing"))
            kl.save(result, trace)
        if video:
            kl.save_video(result, video, stage(_("Drawing")))

    x, y, heading = result.final_pose
    end = {"x": x, "y": y, "degrees": math.degrees(heading)}
    row = {"controller": controller, "world": world, "seed": seed, "run": run}
    row |= {"steps": result.steps, **result.scores.summary()}
    if as_json:
        print_json({**row, "final_pose": end})
        return
    print_scores([row])
    say(
        _(
            "Seed {seed}, run {run}: after {steps} steps, the robot is at ({x:.0f}, {y:.0f}), "
            "heading {degrees:.0f}°.",
            **row,
            **end,
        )
    )
    for path in filter(None, (trace, video)):
        say(_("Wrote {path}", path=path))


def score(
    controllers: Annotated[list[str], Argument(metavar="CONTROLLER...", help=CONTROLLER_HELP)],
    worlds: Annotated[
        list[str] | None,
        Option(
            "--world",
            "-w",
            help=WORLD_HELP + " " + _("Repeat it for several; `all` is every built-in world."),
            show_default=defaults.WORLD,
        ),
    ] = None,
    runs: Annotated[int, Option(help=_("Runs from random starts."))] = defaults.SCORED_RUNS,
    steps: Steps = defaults.SCORED_STEPS,
    seed: Seed = 1,
    noise: Noise = True,
    contact: Contact = ContactMode.slide,
    threads: Annotated[int | None, Option(help=_("Threads to use; all cores by default."))] = None,
    as_json: AsJson = False,
) -> None:
    from kheplab.lab.worlds import designs

    names = [
        n for name in worlds or [defaults.WORLD] for n in (designs() if name == "all" else [name])
    ]
    settings: dict[str, Any] = {"runs": runs, "steps": steps, "seed": seed}
    rows = []
    try:
        with progress_bar() as stage:
            stage(_("Starting"))
            drivers = {name: kl.load_controller(name) for name in controllers}
            places = {name: kl.load_world(name) for name in names}
            for controller, world in product(controllers, names):
                scores = kl.evaluate(
                    drivers[controller],
                    places[world],
                    noise=noise,
                    contact=contact,
                    threads=threads,
                    progress=stage(f"{controller}, {world}"),
                    **settings,
                )
                rows.append(
                    {"controller": controller, "world": world, **settings, **scores.summary()}
                )
    finally:  # the rows that were finished are shown even after an error or Ctrl-C
        if rows:
            (print_json if as_json else print_scores)(rows)


def _typed_pose(text: str) -> tuple[float, float, float]:
    try:
        x, y, degrees = map(float, text.strip("()[] ").split(","))
    except ValueError:
        message = _("--pose must be X,Y,DEGREES, such as 500,500,90, not '{text}'.", text=text)
        raise kl.InputError(message) from None
    return x, y, math.radians(degrees)
