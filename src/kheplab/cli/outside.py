"""`kheplab export`, `emulate` and `weights`: what goes out to other programs."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import kheplab as kl
from kheplab import defaults
from kheplab.cli.options import (
    AsJson,
    Contact,
    ContactMode,
    ControllerName,
    Noise,
    WorldName,
    typed_pose,
)
from kheplab.cli.output import print_json, say
from kheplab.console import warn
from kheplab.i18n import _


def export(
    file: Annotated[str, Argument(help=_("A controller, a trained network, or a tlearn project."))],
    out: Annotated[Path, Option("--out", "-o", help=_("The .c, .py, .js or .onnx file to write."))],
) -> None:
    from kheplab.lab.export import open_exportable

    kl.export(open_exportable(file), out)
    say(_("Wrote {path}", path=out))


def emulate(
    world: WorldName = defaults.WORLD,
    tcp: Annotated[
        int | None,
        Option(metavar="PORT", help=_("Listen on this port; by default, on any that is free.")),
    ] = None,
    pty: Annotated[bool, Option("--pty", help=_("Act as a serial device instead."))] = False,
    lockstep: Annotated[
        bool, Option("--lockstep", help=_("One step for each D command, and not in real time."))
    ] = False,
    seed: Annotated[
        int | None, Option(help=_("The same seed gives the same run; a new one by default."))
    ] = None,
    pose: Annotated[
        str | None, Option(metavar="X,Y,DEG", help=_("The start, in mm and degrees; 90 faces up."))
    ] = None,
    noise: Noise = True,
    contact: Contact = ContactMode.slide,
) -> None:
    if pty and tcp is not None:
        raise kl.InputError(_("Choose one of --tcp and --pty."))
    start = typed_pose(pose) if pose else None
    simulation = kl.Simulation(kl.load_world(world), start, seed=seed, noise=noise, contact=contact)
    emulator = kl.Emulator(simulation, lockstep=lockstep)

    def ready(address: str) -> None:
        print(address, flush=True)
        warn(
            _(
                "A simulated Khepera is waiting; Ctrl-C ends it. "
                "Try: kheplab drive classic --port {port}",
                port=address,
            ),
            style="",
        )

    if pty:
        emulator.serve_pty(ready)
    else:
        emulator.serve_tcp(tcp or 0, ready)


def weights(controller: ControllerName, as_json: AsJson = False) -> None:
    from kheplab.formats.network_file import listing, parts_of
    from kheplab.lab.catalogue import load_network_controller

    loaded = load_network_controller(controller)
    if not as_json:
        print(listing(loaded), end="")
        return
    sizes, synapses = parts_of(loaded)
    labels = sizes.labels()
    print_json(
        [
            one._asdict() | {"source": labels[one.source], "target": labels[one.target]}
            for one in synapses
        ]
    )
