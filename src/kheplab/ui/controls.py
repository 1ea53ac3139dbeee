"""Buttons, fields and tabs that act on a desk, and follow it."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from nicegui import ui
from nicegui.elements.mixins.value_element import ValueElement

from kheplab.desk.history import History
from kheplab.desk.typed import typed_number
from kheplab.errors import InputError
from kheplab.i18n import _
from kheplab.ui.page import AnyPage

FIELD = "dense outlined hide-bottom-space no-error-icon stack-label"
LONGEST_LIST = 40  # a longer one can be searched
LOOKS = {"main": "unelevated", "plain": "outline", "quiet": "flat"}


class Setting(NamedTuple):
    """A value that a control shows and changes."""

    get: Callable[[], Any]
    set: Callable[[Any], object]


def setting(owner: object, name: str) -> Setting:
    return Setting(partial(getattr, owner, name), partial(setattr, owner, name))


def box(cls: str) -> ui.element:
    return ui.element().classes(cls)


def heading(words: str) -> None:
    ui.label(words).classes("heading").props("role=heading aria-level=2")


def label(page: AnyPage, words: Callable[[], str], cls: str = "", live: bool = False) -> ui.label:
    element = ui.label().classes(cls)
    page.watch(lambda: element.set_text(words()), live)
    return element


def button(
    page: AnyPage,
    words: str,
    action: Callable[[], object] | None,
    icon: str | None = None,
    look: str = "plain",
    enabled: Callable[[], object] | None = None,
) -> ui.button:
    element = ui.button(words, icon=icon, on_click=_handler(page, action))
    if enabled:
        page.watch(lambda: element.set_enabled(bool(enabled())))
    if words:  # or a screen reader would read the icon's name too
        element.props["aria-label"] = words
    return element.props(f"no-caps no-wrap dense {LOOKS[look]}")


def icon_button(
    page: AnyPage,
    icon: str,
    words: str,
    action: Callable[[], object],
    enabled: Callable[[], object] | None = None,
) -> ui.button:
    element = button(page, "", action, icon, "quiet", enabled).classes("icon-only")
    element.props["aria-label"] = element.props["title"] = words
    return element


def start_or_stop(page: AnyPage, words: str, icon: str, start: Callable[[], object]) -> ui.button:
    """It starts long work, and then stops it. As one button, it keeps the keyboard's focus."""

    def follow() -> None:
        text, element.icon = (_("Stop"), "stop") if page.desk.watch else (words, icon)
        if text != element.text:
            element.text = element.props["aria-label"] = text

    element = button(page, words, None, icon, "main").on(
        "click",
        lambda: page.attempt(page.desk.abort if page.desk.watch else start),
        js_handler="(event) => event.detail > 1 || emit()",  # a double click must not do both
    )
    page.watch(follow)
    return element


def undo_and_redo(
    page: AnyPage, history: History[Any], travel: Callable[[int], object] | None = None
) -> None:
    go = travel or history.travel
    icon_button(page, "undo", _("Undo"), partial(go, -1), partial(history.can_travel, -1))
    icon_button(page, "redo", _("Redo"), partial(go, 1), partial(history.can_travel, 1))


@contextmanager
def menu(words: str, icon: str, look: str = "quiet", tip: str = "") -> Iterator[ui.menu]:
    opener = ui.button(words, icon=icon).props(f"no-caps no-wrap dense {LOOKS[look]}")
    if tip:
        opener.props["aria-label"] = opener.props["title"] = tip
    with opener, ui.menu().props("max-height=85vh") as opened:
        yield opened


def changing_menu(words: str, icon: str, fill: Callable[[], None], look: str = "quiet") -> None:
    """Its items are made each time that it opens."""

    def refill() -> None:
        with opened.clear():
            fill()

    with menu(words, icon, look) as opened:
        opened.on("before-show", refill, args=[])


def menu_item(
    page: AnyPage, words: str, action: Callable[[], object] | None = None, note: str = ""
) -> ui.item:
    with ui.menu_item(on_click=_handler(page, action)).props("role=menuitem") as item:
        ui.label(words)
        if note:
            ui.label(note).classes("note")
    return item


def menu_heading(words: str) -> None:
    ui.label(words).classes("menu-heading")


def switch(page: AnyPage, words: str, value: Setting) -> ui.switch:
    element = ui.switch(words, value=value.get()).props("dense")
    tie(page, element, value)
    return element


def slider(page: AnyPage, words: str, most: int, value: Setting) -> None:
    element = ui.slider(min=0, max=most, value=value.get()).props("dense markers snap")
    element.props["aria-label"] = words
    tie(page, element, value)


def toggle(page: AnyPage, options: Mapping[Any, str], value: Setting) -> ui.toggle:
    element = ui.toggle(dict(options), value=value.get())
    tie(page, element, value)
    return element.props("no-caps no-wrap dense unelevated")


def select(
    page: AnyPage,
    words: str,
    options: Mapping[Any, str] | Callable[[], Mapping[Any, str]],
    value: Setting,
    multiple: bool = False,
) -> ui.select:
    def listed() -> dict[Any, str]:
        return dict(options() if callable(options) else options)

    def relist() -> None:
        if (now := listed()) != element.options:
            element.set_options(now, value=value.get())

    element = ui.select(
        listed(), label=words, multiple=multiple, with_input=len(listed()) > LONGEST_LIST
    ).props(f"{FIELD} options-dense")
    tie(page, element, value, relist)
    return element


def text_field(words: str, example: str = "", value: str = "") -> ui.input:
    return ui.input(words, placeholder=example or None, value=value).props(FIELD)


class Form:
    """Number fields. A number is taken as it is typed, with a decimal point or a comma."""

    def __init__(self, page: AnyPage) -> None:
        self._page, self._faults = page, dict[int, str]()

    def number(
        self, words: str, value: Setting, least: float, most: float, whole: bool = False
    ) -> ui.input:
        element = text_field(words).props("inputmode=decimal")
        held: float | None = None  # what the field's text means

        def take() -> None:
            nonlocal held
            try:
                number = typed_number(words, element.value, least, most, whole)
            except InputError as problem:
                self._faults[element.id] = element.props["title"] = str(problem)
            else:
                self._faults.pop(element.id, None)
                element.props.pop("title", None)
                if number != held:
                    value.set(held := number)
            element.props["error"] = element.id in self._faults

        def follow() -> None:
            nonlocal held
            if value.get() != held:
                held = value.get()
                element.value = f"{held:.15g}"

        element.on_value_change(lambda: self._page.attempt(take))
        element.on("change", lambda: self._page.attempt(self.check), args=[])
        self._page.watch(follow)
        return element

    def check(self) -> None:
        for fault in self._faults.values():
            raise InputError(fault)


class Tabs:
    """Panels that share a place. They all stay in the page, so that pictures keep their state."""

    def __init__(self, page: AnyPage, titles: Mapping[str, str], chosen: Setting) -> None:
        self._page, self._chosen = page, chosen
        if chosen.get() not in titles:
            chosen.set(next(iter(titles)))
        with ui.tabs(value=chosen.get()).props("dense no-caps align=left") as self.bar:
            for name, title in titles.items():
                ui.tab(name, title).classes(f"tab-{name}")
        tie(page, self.bar, chosen)

    def panel(self, name: str, cls: str = "") -> Any:
        return self._page.only_if(lambda: bool(self._chosen.get() == name), f"panel {cls}")


@contextmanager
def dialog(title: str, cls: str = "") -> Iterator[ui.dialog]:
    with ui.dialog() as opened, ui.card().classes(f"dialog {cls}"):
        opened.props["aria-label"] = title
        with box("bar"):
            heading(title)
            ui.space()
            close = ui.button(icon="close", on_click=opened.close).props("flat dense round")
            close.props["aria-label"] = _("Close")
        yield opened


def tie(
    page: AnyPage,
    element: ValueElement[Any],
    value: Setting,
    prepare: Callable[[], None] = lambda: None,
) -> None:
    """The user's changes go to the desk, and the desk's come back without an echo."""
    following = False

    def follow() -> None:
        nonlocal following
        following = True
        prepare()
        element.value, following = value.get(), False

    element.on_value_change(
        lambda event: None if following else page.attempt(value.set, event.value)
    )
    page.watch(follow)


def _handler(page: AnyPage, action: Callable[[], object] | None) -> Callable[[], object] | None:
    return (lambda: page.attempt(action)) if action else None
