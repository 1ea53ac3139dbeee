"""Buttons that step through the patterns."""

from functools import partial

from kheplab.desk.network import NetworkDesk
from kheplab.i18n import _
from kheplab.ui import controls
from kheplab.ui.controls import Form, Setting, icon_button
from kheplab.ui.page import Page


def pattern_stepper(page: Page[NetworkDesk]) -> None:
    desk = page.desk

    def count() -> int:
        return len(desk.project.material.patterns)

    def go(change: int) -> None:
        desk.pattern = (desk.pattern + change) % count()

    def name() -> str:
        labels = desk.project.material.patterns.labels
        return _("of {n:,}", n=count()) + (f" · {labels[desk.pattern]}" if labels else "")

    icon_button(page, "chevron_left", _("Previous pattern"), partial(go, -1))
    typed = Setting(lambda: desk.pattern + 1, lambda number: setattr(desk, "pattern", number - 1))
    Form(page).number(_("Pattern"), typed, 1, 10**9, whole=True).classes("narrow")
    icon_button(page, "chevron_right", _("Next pattern"), partial(go, 1))
    controls.label(page, name, "grow one-line")
