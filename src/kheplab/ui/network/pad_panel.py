"""The digit pad: draw on a 3x5 grid, and the network answers at each click."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from kheplab.desk.digit_pad import pixel_weights, reads_digits, shipped_reader
from kheplab.desk.network import NetworkDesk
from kheplab.i18n import _
from kheplab.lab.digits import COLUMNS, PIXELS, PLACE_VALUES, THRESHOLD, Reading
from kheplab.network.network import Network
from kheplab.network.patterns import Patterns
from kheplab.network.workings import look_inside
from kheplab.ui.diagram import diagram_key, shade
from kheplab.ui.markup import Tree, div, field, figure, icon, tag
from kheplab.ui.page import Page
from kheplab.ui.picture import Picture

MOST_UNITS = 24


class PadPanel:
    def __init__(self, page: Page[NetworkDesk], open_digits: Callable[[], object]) -> None:
        self._desk, self._reader = page.desk, shipped_reader()
        handlers = {"flip": self._flip, "bits": self._set_bits, "own": open_digits}
        Picture(page, self._draw, live=True, **handlers).classes("grow")

    def _flip(self, pixel: int) -> None:
        bits = [*self._desk.state.pixels]
        bits[pixel] = "10"[int(bits[pixel])]
        self._desk.state.pixels = "".join(bits)

    def _set_bits(self, text: str) -> None:
        self._desk.state.pixels = _bits(self._reader.read(text).pixels)

    def _draw(self) -> Tree:
        desk = self._desk
        training = desk.shown_training if desk.is_ready else None
        if training and reads_digits(training.network):
            network = training.network
            whose = div(
                "note", _("This is your network, trained for {n:,} sweeps.", n=training.sweeps)
            )
        else:
            network = self._reader.network
            own = tag("button", _("Train your own"), cls="link-button", act=("own",))
            whose = div("note", _("This is the ready-made network."), " ", own)
        reading = self._reader.read(desk.state.pixels, network)
        return div(
            "pad",
            div(
                "pad-row",
                self._input(reading),
                icon("arrow_forward"),
                _outputs(reading),
                icon("arrow_forward"),
                self._answer(reading),
            ),
            div(
                "bar",
                div("heading grow", _("What each hidden neuron looks for, and its activity")),
                diagram_key(bias=False),
            ),
            div("hidden-units", _hidden_units(network, reading)),
            whose,
        )

    def _input(self, reading: Reading) -> Tree:
        pixels = (
            tag(
                "button",
                cls="on" * on,
                act=("flip", n),
                aria_pressed=str(bool(on)).lower(),
                aria_label=_("row {n}, {column}", n=n // COLUMNS + 1, column=n % COLUMNS + 1),
            )
            for n, on in enumerate(reading.pixels)
        )
        presets = (
            tag("button", digit, cls="preset", act=("bits", _bits(picture)))
            for digit, picture in enumerate(self._reader.prototypes)
        )
        clear = tag("button", _("Clear"), cls="preset wide", act=("bits", "0" * PIXELS))
        return div(
            "pad-part",
            div("heading", _("Draw a digit")),
            div("bar", div("presets", presets, clear), div("pixels", pixels)),
            field(_bits(reading.pixels), _("The 15 bits"), ("bits",), "bits"),
        )

    def _answer(self, reading: Reading) -> Tree:
        digit = reading.digit
        picture = np.zeros(PIXELS) if digit is None else self._reader.prototypes[digit]
        words = (
            _("{code} is not a digit", code=reading.code)
            if digit is None
            else _("It reads {digit}", digit=digit)
        )
        return div(
            "pad-part",
            div("heading", _("The answer")),
            div("pixels answer", (tag("i", cls="on" * int(on)) for on in picture)),
            div("verdict-line", words, role="status", data_bits=_bits(reading.pixels)),
        )


def _bits(pixels: ArrayLike) -> str:
    return "".join(map(str, np.asarray(pixels, int)))


def _outputs(reading: Reading) -> Tree:
    bars = (
        div(
            "output",
            div("note", figure(output, 2)),
            div(
                "tube",
                tag("i", style=f"height: {min(max(output, 0), 1):.0%}"),
                tag("hr", style=f"bottom: {THRESHOLD:.0%}"),
            ),
            tag("b", int(output > THRESHOLD)),
            div("note", f"×{place}"),
        )
        for output, place in zip(reading.outputs, PLACE_VALUES, strict=True)
    )
    rule = _("Above the line is a 1. Together: {code}", code=reading.code)
    return div(
        "pad-part", div("heading", _("Four outputs")), div("outputs", bars), div("note", rule)
    )


def _hidden_units(network: Network, reading: Reading) -> Iterator[Tree]:
    pattern = Patterns([reading.pixels], [[0] * len(PLACE_VALUES)])
    activity = look_inside(network, pattern, 0).activity
    pictures = [*pixel_weights(network).items()][:MOST_UNITS]
    largest = max((np.abs(weights).max() for _unit, weights in pictures), default=0) or 1
    for unit, weights in pictures:
        squares = (
            tag("i", style=f"background: {shade(w / largest)}", title=figure(w, 2)) for w in weights
        )
        yield div(
            "hidden-unit",
            div("pixels small", squares),
            div("tube", tag("i", style=f"width: {min(abs(activity[unit]), 1):.0%}")),
            div("note", f"{network.topology.name(unit)}: {figure(activity[unit], 2)}"),
        )
