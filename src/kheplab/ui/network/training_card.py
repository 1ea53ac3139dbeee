"""The options of training, and its buttons."""

from functools import partial

from nicegui import ui

from kheplab.checks import MOST_REPEATS
from kheplab.desk.network import NetworkDesk
from kheplab.desk.typed import new_seed
from kheplab.i18n import _
from kheplab.network.settings import MOST_COPIES, MOST_TICKS
from kheplab.ui import controls, shell
from kheplab.ui.controls import Form, Setting, box, button, setting
from kheplab.ui.curve import error_curve
from kheplab.ui.markup import Tree, div, tag
from kheplab.ui.page import Page
from kheplab.ui.picture import Picture


class TrainingCard:
    def __init__(self, page: Page[NetworkDesk]) -> None:
        self._page, self._desk, self._form = page, page.desk, Form(page)
        desk, state, number = page.desk, page.desk.state, self._form.number
        controls.label(page, self._sizes, "note")
        with box("fields"):
            number(_("Sweeps"), setting(state, "sweeps"), 1, MOST_REPEATS, whole=True)
            number(_("Seed"), setting(state, "seed"), 0, 2**32 - 1, whole=True)
            number(_("Learning rate"), self._option("rate"), 0, 1e6)
            number(_("Momentum"), self._option("momentum"), 0, 1)
        orders = {
            "sequential": _("in turn"),
            "shuffled": _("shuffled"),
            "random": _("at random, with replacement"),
        }
        controls.select(page, _("Order of the patterns"), orders, self._option("order"))
        with box("bar spread"):
            controls.switch(page, _("Slow motion"), setting(state, "slow_motion"))
            with controls.menu(_("More"), "tune"), box("fields wide"):
                self._more_options()
        with box("stack train-buttons"):
            train = controls.start_or_stop(page, _("Train"), "school", self._train).classes("large")
            train.props["title"] = _("Start afresh from the seed")
            with box("bar"):
                for words, action, icon in (
                    (_("Resume"), partial(self._train, True), "fast_forward"),
                    (_("New seed"), self._train_anew, "casino"),
                ):
                    button(page, words, action, icon, enabled=lambda: not desk.watch).classes(
                        "grow"
                    )
        Picture(page, self._status, live=True).classes("grow")
        with box("bar"):
            controls.heading(_("Weights"))
            ui.space()
            controls.undo_and_redo(page, desk.stages)
        with box("bar"):
            ask_for_files = shell.file_picker(page, desk.load_weights)
            ask_for_files(button(page, _("Load…"), None, "upload_file").classes("grow"))
            button(
                page, _("Forget"), desk.forget, "restart_alt", "plain", lambda: desk.stages.now
            ).classes("grow")

    def _option(self, name: str) -> Setting:
        settings = self._desk.state.settings
        return Setting(partial(self._desk.setting, name), partial(settings.__setitem__, name))

    def _more_options(self) -> None:
        page, state, number, option = self._page, self._desk.state, self._form.number, self._option
        errors = {"squared": _("squared error"), "cross-entropy": _("cross-entropy")}
        controls.select(page, _("Learn from"), errors, option("loss"))
        controls.select(page, _("Log"), errors, option("measure"))
        rules = {"backprop": _("backpropagation"), "rtrl": "RTRL", "bptt": "BPTT"}
        controls.select(page, _("Rule"), rules, option("rule"))
        number(_("Copies, for BPTT"), option("copies"), 1, MOST_COPIES, whole=True)
        number(_("Update every"), option("update_every"), 1, MOST_REPEATS, whole=True)
        number(_("Log every (0: automatic)"), option("log_every"), 0, MOST_REPEATS, whole=True)
        number(_("Stop below RMS error"), option("stop_below"), 0, 1e6)
        number(_("Hold out for validation, %"), setting(state, "validation"), 0, 99)
        number(_("Ticks on each pattern"), option("ticks"), 1, MOST_TICKS, whole=True)
        number(_("Bias offset"), setting(state, "bias_offset"), -1e6, 1e6)
        controls.switch(page, _("Teacher forcing"), option("teacher_forcing"))
        controls.switch(page, _("Use the resets"), Setting(lambda: state.resets, self._use_resets))

    async def _use_resets(self, on: bool) -> None:
        self._desk.state.resets = on
        await self._desk.project.reread()

    async def _train(self, resume: bool = False) -> None:
        self._form.check()
        if self._desk.is_ready and self._desk.state.tab in ("build", "patterns"):
            self._desk.state.tab = "learning"
        await self._desk.train(resume)

    async def _train_anew(self) -> None:
        self._desk.state.seed = new_seed()
        self._page.refresh()
        await self._train()

    def _sizes(self) -> str:
        if not (material := self._desk.project.reading.material):
            return _("The project has a mistake.")
        inputs, outputs = material.patterns.widths
        return _(
            "Inputs: {a:,} · outputs: {b:,} · patterns: {n:,}",
            a=inputs,
            b=outputs,
            n=len(material.patterns),
        )

    def _status(self) -> Tree:
        desk = self._desk
        if not desk.is_ready:
            return div("status")
        training = desk.shown_training
        words = (
            _("Trained for {n:,} sweeps", n=training.sweeps)
            if training.sweeps
            else _("Not trained yet")
        )
        bar = div("tube", tag("i", style=f"width: {desk.watch.share:.0%}")) if desk.watch else None
        is_altered = len(training.error_log) and not training.memory  # as `with_network` leaves it
        note = div("note", _("Some weights were changed afterwards.")) if is_altered else None
        has_curve = training.sweeps and desk.state.tab != "learning"
        curve = (
            error_curve(training, 270, 170, desk.watch.goal if desk.watch else 0)
            if has_curve
            else None
        )
        return div("status", div("strong", words), note, bar, curve)
