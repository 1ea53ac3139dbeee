"""`kheplab world`."""

import warnings
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import kheplab as kl
from kheplab.cli.options import WORLD_HELP, AsJson
from kheplab.cli.output import print_json, print_table, say
from kheplab.i18n import _

app = typer.Typer(no_args_is_help=True)

Source = Annotated[str, Argument(metavar="WORLD", help=WORLD_HELP)]
Target = Annotated[Path | None, Argument(metavar="[FILE]", help=_("The file to write."))]
TargetOption = Annotated[Path | None, Option("--out", "-o", help=_("The same as FILE."))]


@app.command("list", help=_("List the built-in worlds."))
def list_worlds(as_json: AsJson = False) -> None:
    from kheplab.lab.worlds import designs

    descriptions = {name: design.description for name, design in designs().items()}
    if as_json:
        print_json([{"name": name, "description": text} for name, text in descriptions.items()])
    else:
        generated = {
            "random:N": _("a room generated from the seed N"),
            "sparse:N, dense:N": _("the same, with fewer things in it or with more"),
            "lit:N": _("the same, with three lamps"),
            "gravel:N": _("a room strewn with small things"),
            "maze:N": _("a maze generated from the seed N"),
        }
        print_table([_("world"), _("description")], (descriptions | generated).items(), words=2)


@app.command(help=_("Draw a world to a .png file."))
def picture(
    world: Source,
    file: Target = None,
    out: TargetOption = None,
    pixels: Annotated[int, Option(help=_("The length of the picture's longer side."))] = 1000,
) -> None:
    target = _target(file, out)
    kl.save_picture(kl.load_world(world), target, pixels)
    say(_("Wrote {path}", path=target))


@app.command(help=_("Write a world as a .json or .world file."))
def convert(
    world: Source,
    file: Target = None,
    out: TargetOption = None,
    scale: Annotated[float | None, Option(help=_("For a .png picture: mm for each pixel."))] = None,
) -> None:
    target = _target(file, out)
    kl.save(kl.load_world(world, scale=scale), target)
    say(_("Wrote {path}", path=target))


@app.command(help=_("Write a world with its grid made afresh from its objects."))
def rescan(world: Source, file: Target = None, out: TargetOption = None) -> None:
    target = _target(file, out)
    with warnings.catch_warnings(action="ignore", category=kl.GridNotice):
        before = kl.load_world(world)
    after = before.rescanned()
    kl.save(after, target)
    gained, lost = (after.grid & ~before.grid).sum(), (before.grid & ~after.grid).sum()
    say(_("Cells newly occupied: {gained}. Cells newly free: {lost}.", gained=gained, lost=lost))
    say(_("Wrote {path}", path=target))


def _target(file: Path | None, out: Path | None) -> Path:
    target = file or out
    if target is None or (file and out):
        raise kl.InputError(_("Name one file to write, after the world or with -o."))
    return target
