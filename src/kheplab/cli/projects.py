"""`kheplab examples` and `kheplab translate`: ways to come by a tlearn project's files."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from kheplab.cli.options import AsJson
from kheplab.cli.output import print_json, print_table, say
from kheplab.i18n import _


def examples(
    name: Annotated[
        str | None, Argument(help=_("The example to copy; without one, they are listed."))
    ] = None,
    folder: Annotated[Path, Argument(help=_("Where to put its files."))] = Path(),
    as_json: AsJson = False,
) -> None:
    from kheplab.lab import examples as shipped

    if name:
        _print_files(shipped.copy_example(name, folder), as_json)
        return
    about = {key: example.about for key, example in shipped.examples().items()}
    if as_json:
        print_json(about)
    else:
        print_table([_("example"), _("what it is")], about.items(), words=2)
        say(_("Train one with kheplab train NAME, or copy its files with kheplab examples NAME."))


def translate(
    text: Annotated[Path, Argument(help=_("A file of letters or words."))],
    out: Annotated[
        Path, Option("--out", "-o", help=_("The root of the .data and .teach files to write."))
    ],
    codes: Annotated[
        Path | None, Option(help=_("Lines such as: a 1 0 0 1. By default, a unit for each word."))
    ] = None,
    letters: Annotated[
        bool, Option("--letters", help=_("With no --codes: a unit for each letter."))
    ] = False,
    targets: Annotated[
        Path | None, Option(help=_("A file of targets; by default, each one's is the next."))
    ] = None,
    target_codes: Annotated[
        Path | None, Option(help=_("Codes for the targets, if they differ."))
    ] = None,
    reset_lines: Annotated[
        bool, Option("--reset-lines", help=_("Write a .reset file with the start of each line."))
    ] = False,
    overwrite: Annotated[bool, Option("--overwrite", help=_("Replace the root's files."))] = False,
    as_json: AsJson = False,
) -> None:
    from kheplab.lab.translation import translate_files

    patterns, files = translate_files(
        text, out, codes, letters, targets, target_codes, reset_lines, overwrite
    )
    if not as_json:
        inputs, outputs = patterns.widths
        say(
            _(
                "Patterns: {n:,}. The .cf file needs inputs = {a} and outputs = {b}.",
                n=len(patterns),
                a=inputs,
                b=outputs,
            )
        )
    _print_files(files, as_json)


def _print_files(files: list[Path], as_json: bool) -> None:
    if as_json:
        print_json({"files": files})
        return
    for path in files:
        say(_("Wrote {path}", path=path))
