"""`kheplab react` and `kheplab score`."""

from itertools import product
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
    Threads,
)
from kheplab.cli.output import print_json, print_scores, progress_bar, say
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
    if reaction.outputs:
        outputs = ", ".join(f"{output:.3f}" for output in reaction.outputs)
        say(_("network outputs: {outputs}", outputs=outputs))
    say(_("left wheel {left}, right wheel {right}: {action}", **reaction._asdict()))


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
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    from kheplab.lab.catalogue import world_names

    names = [str(one) for name in worlds or [defaults.WORLD] for one in world_names(name)]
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
