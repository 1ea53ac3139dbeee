"""The `kheplab` command. Each command imports what it needs as it runs, so `--help` is instant."""

from typing import Annotated

import typer

from kheplab.cli import (
    digits,
    drive,
    driving,
    examining,
    outside,
    projects,
    research,
    teaching,
    training,
    workbench,
    worlds,
)
from kheplab.console import reporting_errors
from kheplab.i18n import _

app = typer.Typer(
    help=_("A laboratory for small neural networks and the robots they drive. Try: kheplab demo"),
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command(help=_("Teach a network to avoid obstacles and film it driving."))(teaching.demo)
app.command(help=_("Open the workbench: both laboratories in the browser."))(workbench.ui)
app.command(help=_("Train a controller on a table of situations."))(teaching.teach)
app.command(
    help=_("Show what a controller does for eight proximity readings."),
    context_settings={"ignore_unknown_options": True},  # so that -5 is a bad reading, not a flag
)(driving.react)
app.command(help=_("Let controllers drive: to trace or film the run, or on a real robot."))(
    drive.drive
)
app.command(help=_("Compare controllers over many runs."))(driving.score)
app.command(help=_("Evolve a controller for a task."))(research.evolve)
app.command(help=_("Run an experiment over many seeds, and report on it."))(research.study)
app.command(help=_("Train a network on a tlearn project or a table."))(training.train)
app.command(help=_("List a network's answers, its accuracy and its confusions."))(examining.test)
app.command(help=_("Draw a network, analyse its activity, or lesion it."))(examining.inspect)
app.command(help=_("Train the 3x5 digit recogniser, or show it a picture."))(digits.digits)
app.command(help=_("Turn letters or words into patterns."))(projects.translate)
app.command(help=_("List the example projects, or copy one."))(projects.examples)
app.command(help=_("List a Hebbian controller's weights in .network notation."))(outside.weights)
app.command(help=_("Write a network or a controller as C, Python, JavaScript or ONNX."))(
    outside.export
)
app.command(help=_("Be a Khepera on a serial link, for another program."))(outside.emulate)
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
    with reporting_errors():
        app(arguments, prog_name="kheplab")
