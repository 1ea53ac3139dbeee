"""The `kheplab` command. Each command imports what it needs as it runs, so `--help` is instant."""

import atexit
import gc
import io
import sys
import warnings
from typing import Annotated

import typer

from kheplab.cli import driving, teaching, worlds
from kheplab.cli.output import show_notice, warn
from kheplab.errors import KheplabError, Notice
from kheplab.i18n import _

app = typer.Typer(
    help=_("A laboratory for small neural networks and the robots they drive. Try: kheplab demo"),
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command(help=_("Teach a network to avoid obstacles and film it driving."))(teaching.demo)
app.command(help=_("Train a controller on a table of situations."))(teaching.teach)
app.command(
    help=_("Show what a controller does for eight proximity readings."),
    context_settings={"ignore_unknown_options": True},  # so that -5 is a bad reading, not a flag
)(driving.react)
app.command(help=_("Let a controller drive one run, to trace or to film."))(driving.drive)
app.command(help=_("Compare controllers over many runs."))(driving.score)
app.add_typer(worlds.app, name="world", help=_("List, draw, convert and rescan worlds."))


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("kheplab", version("kheplab"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help=_("Show the version."), callback=_show_version)
    ] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a label may have letters that the console lacks
    atexit.register(gc.freeze)  # a last collection of Numba's objects would delay the exit
    with warnings.catch_warnings():
        warnings.simplefilter("default", Notice)
        warnings.showwarning = show_notice
        try:
            app(arguments, prog_name="kheplab")
        except KheplabError as error:
            warn(_("Error: {message}", message=error), style="bold red")
            sys.exit(1)
