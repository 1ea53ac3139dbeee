"""The Analysis tab: figures of the hidden activity, and lesions."""

from functools import partial
from pathlib import Path

from nicegui import ui

from kheplab.desk.network import NetworkDesk, inspect
from kheplab.desk.project import Material
from kheplab.desk.typed import typed_number
from kheplab.errors import InputError
from kheplab.formats.tlearn.lists import units
from kheplab.i18n import _
from kheplab.network.model import Model
from kheplab.network.patterns import Patterns
from kheplab.network.report import Report, verify
from kheplab.ui import controls
from kheplab.ui.controls import Form, box, button, heading, setting
from kheplab.ui.markup import Tree, div, figure, row, table
from kheplab.ui.network.testing_panel import choose_test_set, nodes_field
from kheplab.ui.page import Page
from kheplab.ui.picture import Picture, Slow, data_url, image, rendered


def figure_names() -> dict[str, str]:
    return {
        "clusters": _("Cluster tree"),
        "components": _("Principal components"),
        "activations": _("Activations"),
        "confusion": _("Confusion"),
    }


class AnalysisPanel:
    def __init__(self, page: Page[NetworkDesk]) -> None:
        self._desk, self._figure, self._reports = (
            page.desk,
            Slow(page, _figure),
            Slow(page, _verify),
        )
        self._whole: Model | None = None  # as it was before the last cuts
        self._cut: Model | None = None
        with box("stack grow"):
            controls.toggle(page, figure_names(), setting(page.desk, "figure"))
            Picture(page, self._picture).classes("grow")
        with box("stack aside roomy"):
            choose_test_set(page)
            nodes_field(page)
            with page.only_if(lambda: page.desk.figure == "components", "fields"):
                form = Form(page)
                form.number(
                    _("Component across"), setting(page.desk, "across"), 1, 10**6, whole=True
                )
                form.number(_("Component up"), setting(page.desk, "up"), 1, 10**6, whole=True)
            heading(_("Lesion"))
            self._nodes = controls.text_field(_("Nodes to cut out"), "1,3-4")
            with box("fields"):
                self._senders = controls.text_field(_("Links from"), "i1-i2")
                self._receivers = controls.text_field(_("To"), "1")
                self._node_share = controls.text_field(_("Random nodes, %"), "0")
                self._link_share = controls.text_field(_("Random links, %"), "0")
            button(page, _("Cut"), self._lesion, "content_cut")
            Picture(page, self._effect)
            ui.label(_("Undo, under Weights, takes a cut back.")).classes("note")

    def _picture(self) -> Tree:
        desk, title = self._desk, figure_names()[self._desk.figure]
        return self._figure.drawn(
            lambda url: image(url, title), *desk.subject(), desk.figure, desk.axes
        )

    def _lesion(self) -> None:
        model = self._desk.model
        nodes, senders, receivers = (
            units(model.network, field.value) if field.value.strip() else []
            for field in (self._nodes, self._senders, self._receivers)
        )
        if bool(senders) != bool(receivers):
            raise InputError(_("To cut links, say both where they come from and where they go."))
        node_share, link_share = (
            typed_number(_("share"), field.value.strip(" %") or "0", 0, 100) / 100
            for field in (self._node_share, self._link_share)
        )
        links = [(senders, receivers)] if senders else []
        self._desk.lesion(nodes=nodes, links=links, node_share=node_share, link_share=link_share)
        self._whole = self._whole if model is self._cut else model
        self._cut = self._desk.model

    def _effect(self) -> Tree:
        if self._desk.model is not self._cut:
            return div("")
        return self._reports.drawn(
            _compare, self._whole, self._cut, self._desk.project.material.patterns
        )


def _figure(
    model: Model,
    material: Material,
    data: Path | None,
    nodes: str,
    kind: str,
    axes: tuple[int, int],
) -> str:
    return data_url(rendered(partial(inspect(model, material, data, nodes, axes).figure, kind)))


def _verify(whole: Model, cut: Model, patterns: Patterns) -> list[Report]:
    return [verify(whole, patterns), verify(cut, patterns)]


def _compare(reports: list[Report]) -> Tree:
    rows = []
    if reports[0].accuracy is not None:
        rows.append(row(_("right answers"), (f"{report.accuracy:.1%}" for report in reports)))
    if reports[0].rms is not None:
        rows.append(row(_("RMS error"), (figure(report.rms or 0, 4) for report in reports)))
    return table(["", _("before"), _("after")], rows, "numbers")
