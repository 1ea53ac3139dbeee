"""The Activity tab: the network as it sees one pattern after another."""

from typing import NamedTuple

import numpy as np

from kheplab.desk.network import NetworkDesk
from kheplab.i18n import _
from kheplab.network.model import Model
from kheplab.network.patterns import Patterns
from kheplab.network.workings import Workings, look_inside
from kheplab.ui.controls import box
from kheplab.ui.diagram import diagram, diagram_key, worked_sum
from kheplab.ui.markup import Tree, div, figure, row, table
from kheplab.ui.network.stepper import pattern_stepper
from kheplab.ui.page import Page
from kheplab.ui.picture import Picture, Slow

MOST_OUTPUTS, FEW_UNITS = 100, 14


class _Seen(NamedTuple):
    workings: Workings
    names: list[str]
    targets: list[float]


class ActivityPanel:
    def __init__(self, page: Page[NetworkDesk]) -> None:
        self._desk, self._seen = page.desk, Slow(page, _see)
        self._chosen: int | None = None
        with box("stack grow"):
            with box("bar"):
                pattern_stepper(page)
            Picture(page, self._picture, choose=self._choose).classes("grow")

    def _choose(self, unit: int) -> None:
        self._chosen = None if unit == self._chosen else unit

    def _picture(self) -> Tree:
        desk = self._desk
        return self._seen.drawn(
            self._draw, desk.model, desk.project.material.patterns, desk.pattern
        )

    def _draw(self, seen: _Seen) -> Tree:
        workings, names, targets = seen
        topology = workings.network.topology
        chosen = (
            self._chosen if self._chosen in range(topology.first_node, topology.units) else None
        )
        size = (400, 310) if topology.units <= FEW_UNITS else (660, 540)
        outputs = (
            row(
                names[unit],
                figure(workings.activity[unit]),
                "*" if np.isnan(target) else figure(target),
            )
            for unit, target in zip(topology.outputs[:MOST_OUTPUTS], targets, strict=False)
        )
        return div(
            "split",
            div("stack grow", diagram(workings, names, chosen, *size), diagram_key()),
            div(
                "stack aside",
                div("scroll", table([_("output"), _("activity"), _("target")], outputs, "numbers")),
                worked_sum(workings, names, chosen),
            ),
        )


def _see(model: Model, patterns: Patterns, position: int) -> _Seen:
    workings = look_inside(model.network, patterns, position, **model.timing)
    return _Seen(workings, model.unit_names(), patterns[position].targets[0].tolist())
