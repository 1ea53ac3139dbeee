"""The Learning tab: the error curve and the weights as they change, or are set by hand."""

from kheplab.desk.network import NetworkDesk
from kheplab.desk.typed import typed_number
from kheplab.errors import InputError
from kheplab.formats.tlearn.lists import units
from kheplab.i18n import _
from kheplab.network.network import Network
from kheplab.ui import controls
from kheplab.ui.controls import box, button, heading
from kheplab.ui.curve import error_curve
from kheplab.ui.diagram import diagram_key
from kheplab.ui.markup import Tree, div
from kheplab.ui.network.hinton import hinton
from kheplab.ui.page import Page
from kheplab.ui.picture import Picture


class LearningPanel:
    def __init__(self, page: Page[NetworkDesk]) -> None:
        self._desk = page.desk
        self._link: int | None = None
        with box("stack grow"):
            heading(_("Error"))
            Picture(page, self._curve, live=True).classes("grow")
        with box("stack grow"):
            heading(_("Weights, from column to row"))
            Picture(page, self._weights, live=True, pick=self._pick).classes("grow")
            with box("bar"):
                self._sender = controls.text_field(_("From"), "i1").classes("grow")
                self._receiver = controls.text_field(_("To"), "1").classes("grow")
                self._weight = controls.text_field(_("Weight")).classes("grow")
                self._weight.on("keydown.enter", lambda: page.attempt(self._set), args=[])
                button(page, _("Set"), self._set, "edit")

    def _curve(self) -> Tree:
        watch = self._desk.watch
        return error_curve(self._desk.shown_training, 490, 560, watch.goal if watch else 0)

    def _weights(self) -> Tree:
        network, names = self._desk.shown_training.network, self._desk.model.unit_names()
        if len(names) != network.topology.units:  # the .cf was changed during the training
            return div("stack")
        tip = div("note", _("Click a square to set its weight. 0 is the bias."))
        return div(
            "stack",
            hinton(network, names, self._link, 490, 440),
            div("bar spread", diagram_key(bias=False), tip),
        )

    def _pick(self, link: int) -> None:
        network, self._link = self._desk.model.network, link
        topology = network.topology
        self._sender.value = topology.name(topology.senders[link])
        self._receiver.value = topology.name(topology.receivers[link])
        self._weight.value = str(network.weights[link])
        self._weight.run_method("select")

    def _set(self) -> None:
        network = self._desk.model.network
        sender, receiver = (
            _one_unit(network, field.value) for field in (self._sender, self._receiver)
        )
        self._desk.set_weight(
            sender, receiver, typed_number(_("Weight"), self._weight.value, -1e6, 1e6)
        )


def _one_unit(network: Network, text: str) -> int:
    if not text.strip() or len(found := units(network, text)) > 1:
        raise InputError(
            _("From and To each take one unit: i1 is an input, 1 a node and 0 the bias.")
        )
    return found[0]
