"""The Test tab: verify the network's answers, or probe some of its nodes."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from nicegui import ui
from numpy.typing import NDArray

from kheplab.desk.network import NetworkDesk, inspect
from kheplab.desk.project import Material, other_sets
from kheplab.i18n import _
from kheplab.lab.inspection import Inspection
from kheplab.network.model import Model
from kheplab.ui import controls, markup, shell
from kheplab.ui.controls import box, button, setting
from kheplab.ui.diagram import shade
from kheplab.ui.markup import Pager, Tree, div, figure, icon, tag
from kheplab.ui.page import Page
from kheplab.ui.picture import Picture, Slow

ROWS, MOST_COLUMNS = 100, 16


class _Findings(NamedTuple):
    inspection: Inspection
    probes: bool
    activity: NDArray[np.float32]  # of the outputs, or of the probed nodes
    names: list[str]  # of its columns


class TestingPanel:
    def __init__(self, page: Page[NetworkDesk]) -> None:
        self._desk, self._findings, self._pager = page.desk, Slow(page, _test), Pager(ROWS)
        with box("stack grow"):
            with box("bar"):
                controls.toggle(
                    page, {False: _("Verify"), True: _("Probe")}, setting(page.desk, "probes")
                )
                with page.only_if(lambda: self._desk.probes, "bar"):
                    nodes_field(page)
                ui.space()
                choose_test_set(page)
                ask_for_files = shell.file_picker(page, page.desk.add_test_set)
                ask_for_files(button(page, _("Other data…"), None, "upload_file"))
            Picture(page, self._picture, turn=self._pager.go_to).classes("grow")

    def _picture(self) -> Tree:
        return self._findings.drawn(self._draw, *self._desk.subject(), self._desk.probes)

    def _draw(self, findings: _Findings) -> Tree:
        report, count = findings.inspection.report, len(findings.activity)
        answers = () if findings.probes else report.answers[:MOST_COLUMNS]
        headings = ["", _("pattern"), *findings.names]
        for one in answers:
            headings += [
                f"{one.name}: " * (len(answers) > 1) + words for words in (_("given"), _("wanted"))
            ]
        figures = [
            (_("right answers"), None if report.accuracy is None else f"{report.accuracy:.1%}"),
            (_("RMS error"), None if report.rms is None else figure(report.rms, 4)),
        ]
        rows = (tag("tr", _cells(findings, position)) for position in self._pager.shown(count))
        return div(
            "stack",
            div(
                "bar headline",
                (div("", tag("b", value), " ", name) for name, value in figures if value),
            ),
            div(
                "scroll",
                markup.table(
                    [*headings, _("error") * (report.rms is not None)],
                    rows,
                    "numbers results" + markup.few(count, len(headings)),
                ),
            ),
            self._pager.controls(count, "turn", _("rows")),
        )


def choose_test_set(page: Page[NetworkDesk]) -> None:
    def sets() -> dict[str, str]:
        return {"": _("the training patterns")} | {
            name: name for name in other_sets(page.desk.folder)
        }

    controls.select(page, _("Data"), sets, setting(page.desk, "test_set")).classes("medium")


def nodes_field(page: Page[NetworkDesk]) -> None:
    desk = page.desk
    field = (
        controls.text_field(_("Nodes"), _("the selected ones"))
        .classes("medium")
        .props("debounce=400")
    )
    controls.tie(page, field, setting(desk, "nodes"))


def _test(
    model: Model, material: Material, data: Path | None, nodes: str, probes: bool
) -> _Findings:
    inspection = inspect(model, material, data, nodes if probes else "")
    units = inspection.nodes if probes else model.network.topology.outputs.tolist()
    patterns, shown = inspection.patterns, units[:MOST_COLUMNS]
    assert patterns
    names = model.unit_names()
    _ready = inspection.report, inspection.labels  # worked out here, on the thread
    activity = model.network.probe(patterns, shown, **model.timing)
    return _Findings(inspection, probes, activity, [_title(names[unit]) for unit in shown])


def _title(name: str) -> str:
    return _("node") + f" {name}" if name.isdigit() else name


def _cells(findings: _Findings, position: int) -> Iterator[Tree]:
    inspection, report = findings.inspection, findings.inspection.report
    yield tag("th", position + 1)
    yield tag("td", inspection.labels[position])
    for value in findings.activity[position].tolist():
        yield tag("td", figure(value), style=f"background: {shade(value / 2.5)}")
    for answers in () if findings.probes else report.answers[:MOST_COLUMNS]:
        given, wanted = answers.given[position], answers.wanted[position]
        if not answers.labels or wanted is None:
            yield tag("td", _answer(given))
        elif given == wanted:
            yield tag("td", given, icon("check"), cls="right")
        else:
            yield tag("td", _answer(given), icon("close"), cls="wrong")
        yield tag("td", _answer(wanted))
    yield tag("td", None if report.rms is None else figure(report.errors[position], 4))


def _answer(value: object) -> str:
    return "*" if value is None else f"{value:.5g}" if isinstance(value, float) else str(value)
