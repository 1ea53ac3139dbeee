"""`kheplab digits`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import kheplab as kl
from kheplab import defaults
from kheplab.cli.options import AsJson, Seed
from kheplab.cli.output import print_json, print_table, say
from kheplab.i18n import _

if TYPE_CHECKING:
    from kheplab.lab.digits import Reading, Robustness


def digits(
    bitmap: Annotated[
        list[str] | None, Argument(help=_("15 pixels, row by row, such as 010110010010010."))
    ] = None,
    seed: Seed = defaults.DIGITS_SEED,
    out: Annotated[
        Path | None,
        Option("--out", "-o", help=_("The figure to write; by default a new digits.png.")),
    ] = None,
    rate: Annotated[float | None, Option(help=_("The learning rate."))] = None,
    momentum: Annotated[
        float | None, Option(help=_("The share of a weight's last change that is repeated."))
    ] = None,
    loss: Annotated[str | None, Option(help=_("squared or cross-entropy."))] = None,
    as_json: AsJson = False,
) -> None:
    from kheplab.formats.files import fresh_paths

    settings = {"rate": rate, "momentum": momentum, "loss": loss}
    reader = kl.DigitReader(seed, **{name: x for name, x in settings.items() if x is not None})
    if bitmap:
        reading = reader.read(" ".join(bitmap))
        if as_json:
            print_json(reading._asdict())
        else:
            _print_reading(reading)
        return

    robustness, figure = reader.robustness(), out or fresh_paths(".", ["digits.png"])[0]
    kl.save_figure(kl.robustness_figure(robustness.network, robustness.nearest_prototype), figure)
    stages = [stage._asdict() for stage in reader.review()]
    if as_json:
        print_json(
            {"seed": seed, "stages": stages, "robustness": robustness._asdict(), "figure": figure}
        )
        return
    _print_stages(reader, stages)
    _print_robustness(robustness)
    say(_("Wrote {path}", path=figure))
    say(_("Next, try a picture of your own: kheplab digits 010110000010010"))


def _answer(outputs: list[float], digit: int | None) -> list[str]:
    return [
        " ".join(f"{output:.3f}" for output in outputs),
        _("not a digit") if digit is None else str(digit),
    ]


def _print_reading(reading: Reading) -> None:
    for row in range(0, len(reading.pixels), 3):
        say("".join("##" if pixel else " ." for pixel in reading.pixels[row : row + 3]))
    outputs, digit = _answer(reading.outputs, reading.digit)
    say(_("Outputs: {outputs}, read as {code:04b}", outputs=outputs, code=reading.code))
    say(_("Answer: {digit}", digit=digit), "bold")
    nearest = ", ".join(map(str, reading.nearest))
    say(
        _(
            "Nearest clean digit: {digits}. Pixels that differ: {n}.",
            digits=nearest,
            n=reading.distance,
        )
    )
    if len(reading.nearest) > 1:
        say(_("The picture is ambiguous: it is equally near to each of those."))


def _print_stages(reader: kl.DigitReader, stages: list[dict[str, Any]]) -> None:
    headings = [_("digit"), _("pixels")]
    for stage in stages:
        headings += [_("after {sweeps:,} sweeps", sweeps=stage["sweeps"]), _("read as")]
    for title, key, patterns, step in (
        (_("1. The clean digits; an output above 0.6 is a 1"), "training", reader.patterns, 5),
        (_("2. Two distorted digits that it was never shown"), "distorted", reader.distorted, 1),
    ):
        say(title, "bold")
        rows = []
        for row in range(0, len(patterns), step):
            readings = [stage[key][row] for stage in stages]
            pixels = "".join(map(str, readings[0]["pixels"]))
            answers = (cell for one in readings for cell in _answer(one["outputs"], one["digit"]))
            rows.append([readings[0]["wanted"], pixels, *answers])
        print_table(headings, rows, words=len(headings))
        for stage in stages:
            counts = {"sweeps": stage["sweeps"], "a": stage[f"{key}_right"], "b": len(patterns)}
            say(_("After {sweeps:,} sweeps, {a} of all {b} patterns are right.", **counts))
        say()


def _print_robustness(robustness: Robustness) -> None:
    say(_("3. Every way to flip some pixels of a clean digit"), "bold")
    rows = (
        [flips, *(f"{share:.1%}" for share in shares)]
        for flips, shares in enumerate(zip(*robustness, strict=True))
    )
    print_table(
        [_("pixels flipped"), _("network"), _("nearest clean digit"), _("ambiguous")], rows, words=0
    )
    say(
        _(
            "Ambiguous pictures are at least as near to another digit: one pixel turns an 8 into "
            "a 0, a 6 or a 9. No reader can get them all right."
        )
    )
    say()
