"""The Teach tab: a table of situations on the left, and training on the right."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any

import numpy as np
from nicegui import ui
from numpy.typing import NDArray

from kheplab.control.situations import Situations
from kheplab.desk.robot import TAUGHT, RobotDesk
from kheplab.desk.teaching import REACTIONS, empty_table, speeds_of
from kheplab.desk.typed import new_seed
from kheplab.formats.pattern_csv import TARGETS
from kheplab.i18n import _
from kheplab.lab.reaction import in_words
from kheplab.lab.recipe import Taught, classic_situations
from kheplab.robot.body import SENSORS, TOUCHING, Readings
from kheplab.robot.light import DARK
from kheplab.ui import controls, markup
from kheplab.ui.controls import Form, Setting, box, button, menu_item, setting
from kheplab.ui.curve import error_curve
from kheplab.ui.markup import Pager, Tree, div, field, icon, tag
from kheplab.ui.page import Page
from kheplab.ui.picture import Picture
from kheplab.ui.robot.reactions import ICONS, reaction_buttons, reaction_name

ROWS_A_PAGE, MOST_HIDDEN = 50, 200

contradictions = lru_cache(maxsize=4)(Situations.contradictions)


class TeachPanel:
    def __init__(
        self, page: Page[RobotDesk], ask_for_files: Callable[[ui.element], object]
    ) -> None:
        self._page, self._desk, self._teaching = page, page.desk, page.desk.teaching
        self._pager, self._form = Pager(ROWS_A_PAGE), Form(page)
        self.draws_seed = False
        with box("stack grow"):
            with box("bar capture"):
                ui.label(_("Here it should:")).classes("strong")
                reaction_buttons(page, self._capture)
            handlers: dict[str, Any] = {
                "cell": self._teaching.set_cell,
                "remove": self._teaching.remove,
            }
            Picture(page, self._table, **handlers, turn=self._pager.go_to).classes("grow")
            Picture(page, self._advice, open_space=self._add_open_space)
            with box("bar"):
                controls.switch(
                    page,
                    _("Record while driving"),
                    Setting(lambda: self._teaching.is_recording, self._record),
                )
                ui.space()
                controls.undo_and_redo(page, self._teaching.tables)
                controls.changing_menu(
                    _("Table"), "table_chart", partial(self._tables, ask_for_files)
                )
        with box("stack training"):
            self._training()

    def _tables(self, ask_for_files: Callable[[ui.element], object]) -> None:
        page, desk = self._page, self._desk
        presets = {
            _("The classic table"): classic_situations(),
            _("An empty table"): empty_table(),
            _("An empty table, with light sensors"): empty_table(with_light=True),
        }
        for title, table in presets.items():
            menu_item(page, title, partial(desk.use, "", table))
        for name in desk.shelf.tables():
            menu_item(page, name, partial(desk.open, name))
        ask_for_files(controls.menu_item(page, _("Open a file…")))

    def _training(self) -> None:
        page, desk, options = self._page, self._desk, self._desk.state.teaching
        with box("stack train-buttons"):
            controls.start_or_stop(page, _("Train"), "school", self._train)
            seeds = {False: _("Same seed"), True: _("New seed")}
            controls.toggle(page, seeds, setting(self, "draws_seed")).props(
                "spread toggle-color=teal-1 toggle-text-color=primary"
            ).classes("seeds")
        Picture(page, self._curve, live=True).classes("grow")
        controls.label(page, self._outcome, "note")
        with box("bar"):
            with controls.menu("", "tune", "plain", _("Training options")), box("fields"):
                number = self._form.number
                number(_("Seed"), setting(options, "seed"), 0, 2**32, whole=True)
                number(_("Hidden neurons"), setting(options, "hidden"), 1, MOST_HIDDEN, whole=True)
                number(_("Learning rate"), setting(options, "rate"), 0, 100)
                number(_("Momentum"), setting(options, "momentum"), 0, 1)
                number(_("Tolerance"), setting(options, "tolerance"), 0, 1)
                controls.switch(page, _("Two speeds only"), setting(options, "two_level"))
            button(
                page,
                _("Let it drive"),
                self._drive,
                "play_arrow",
                "main",
                lambda: desk.teaching.taught and not desk.watch,
            ).classes("grow let-drive")

    async def _train(self) -> None:
        self._form.check()
        if self.draws_seed:
            self._desk.state.teaching.seed = new_seed()
        await self._desk.train()

    async def _drive(self) -> None:
        await self._desk.open(TAUGHT)
        self._desk.run()

    def _record(self, on: bool) -> None:
        self._teaching.is_recording = on
        if on:
            self._page.focus("canvas")  # for the arrow keys

    def _capture(self, reaction: str) -> None:
        self._teaching.add(self._desk.moment().readings, reaction, _("captured"))
        self._pager.go_to(len(self._teaching.table))
        self._page.show_last_row(".situations")

    def _add_open_space(self) -> None:
        nothing = Readings(np.zeros(SENSORS, np.int32), np.full(SENSORS, DARK, np.int32))
        self._teaching.add(nothing, "forward", _("open space"))

    @property
    def _taught(self) -> Taught | None:
        latest = self._desk.watch and self._desk.watch.latest
        return latest if isinstance(latest, Taught) else self._teaching.taught

    def _curve(self) -> Tree:
        return error_curve(self._taught.training if self._taught else None, 230, 150)

    def _outcome(self) -> str:
        if self._desk.watch or not (taught := self._teaching.taught):
            return ""
        figures = {"seed": self._desk.state.taught_with.seed, "n": taught.training.sweeps}
        if taught.training.converged:
            return _("Seed {seed}: all learned in {n:,} sweeps.", **figures)
        return _("Seed {seed}: not all learned in {n:,} sweeps.", **figures)

    def _table(self) -> Tree:
        table = self._teaching.table
        if not len(table):
            return markup.hint(_("Put the robot somewhere, and press what it should do there."))
        errors, shown = _errors(self._teaching.taught, table), self._pager.shown(len(table))
        headings = [_("situation"), "", *table.sensor_names, _("L"), _("R"), _("error"), ""]
        rows = (
            tag("tr", self._cells(table, row, errors), cls="clash" * (row in contradictions(table)))
            for row in shown
        )
        return div(
            "stack",
            div("scroll situations", markup.table(["", *headings], rows, "sheet")),
            self._pager.controls(len(table), "turn", _("rows")),
        )

    def _cells(
        self, table: Situations, row: int, errors: NDArray[np.float32] | None
    ) -> Iterator[Tree]:
        def cell(column: str, words: str, cls: str, style: str | None = None) -> Tree:
            name = _("row {n}, {column}", n=row + 1, column=column)
            return tag("td", field(words, name, ("cell", row, column), cls), style=style)

        yield tag("th", icon("warning") if row in contradictions(table) else None, row + 1)
        yield cell("label", table.labels[row], "words")
        yield _reaction_choice(row, table.targets[row])
        for sensor, reading in enumerate(table.readings[row]):
            glow = f"background: rgb(238 119 18 / {0.55 * reading / TOUCHING:.2f})"
            yield cell(
                table.sensor_names[sensor],
                f"{reading:.0f}",
                "reading",
                glow if sensor < SENSORS else None,
            )
        for column, target in zip(TARGETS, table.targets[row], strict=True):
            yield cell(column, f"{target:g}", "target")
        if errors is None or not self._teaching.taught:
            yield tag("td", cls="error")
        else:
            is_high = errors[row] >= self._teaching.taught.tolerance
            yield tag("td", f"{errors[row]:.4f}", cls="error" + " high" * bool(is_high))
        yield tag(
            "td", markup.icon_button("close", _("Remove row {n}", n=row + 1), ("remove", row))
        )

    def _advice(self) -> Tree:
        table, notes = self._teaching.table, []
        for first, second in [*contradictions(table).items()][:1]:
            words = _(
                "Rows {a} and {b} look alike, but ask for different reactions.",
                a=first + 1,
                b=second + 1,
            )
            notes.append(div("advice", icon("warning"), words))
        if len(table) and not table.has_open_space:
            words = _("No row says what to do in open space, so it may go in circles.")
            cure = tag("button", _("Add one"), cls="link-button", act=("open_space",))
            notes.append(div("advice", icon("lightbulb"), words, cure))
        return div("stack", *notes, role="status")


@lru_cache(maxsize=4)
def _errors(taught: Taught | None, table: Situations) -> NDArray[np.float32] | None:
    """Of the table as it is now, so that a new row shows how wrong the network is there."""
    if not taught or taught.situations.sensor_names != table.sensor_names:
        return None
    return taught.controller.network.errors(table.patterns())


def _reaction_choice(row: int, targets: NDArray[np.float64]) -> Tree:
    chosen = next((name for name, known in REACTIONS.items() if np.allclose(known, targets)), "")
    options = [tag("option", reaction_name(name), value=name) for name in REACTIONS]
    choice = tag(
        "select",
        *options,
        None if chosen else tag("option", "~", value=""),
        value=chosen,
        act=("cell", row, "reaction"),
        title=in_words(*speeds_of(targets)),
        aria_label=_("row {n}, {column}", n=row + 1, column=_("reaction")),
    )
    return tag("td", icon(ICONS.get(chosen, "gesture")), choice, cls="reaction")
