"""What both labs have round them: the top bar, the guide, and files going in and out."""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from nicegui import ui
from nicegui.events import MultiUploadEventArguments

from kheplab.control.controller import NetworkController
from kheplab.desk.base import Desk
from kheplab.desk.workspace import MOST_UPLOADED_BYTES, MOST_UPLOADED_FILES
from kheplab.errors import InputError
from kheplab.i18n import LANGUAGES, _, language
from kheplab.lab.export import export
from kheplab.network.model import Model
from kheplab.ui import markup
from kheplab.ui.controls import box, button, changing_menu, dialog, icon_button, label, menu_item
from kheplab.ui.guard import too_large
from kheplab.ui.markup import Tree, div, icon, tag
from kheplab.ui.page import AnyPage
from kheplab.ui.picture import Picture

CLOSED = -1  # as a step of the guide


class Download(NamedTuple):
    title: str
    name: str  # of the file
    write: Callable[[Path], object]


class GuideStep(NamedTuple):
    words: str
    target: str  # the class of what it points at
    is_done: Callable[[], object] = lambda: False
    is_optional: bool = False  # if so, doing it early does not pass over the tips before it


def top_bar(
    page: AnyPage,
    address: str,
    script: Callable[[], str],
    downloads: Callable[[], Iterable[Download]],
    fill_work_menu: Callable[[], None],
) -> None:
    labs = {"/": _("Robot lab"), "/networks": _("Network lab")}
    ui.page_title(f"{labs[address]} · kheplab")
    with ui.element("header").classes("top-bar"):
        ui.label("kheplab").classes("brand")
        for target, title in labs.items():
            _link(title, target, target == address)
        ui.space()
        changing_menu(_("My work"), "folder_open", fill_work_menu)
        changing_menu(_("Download"), "download", partial(_list_downloads, page, downloads))
        button(page, _("Show as Python"), _script_dialog(page, script), "code", "quiet")
        start_guide = partial(setattr, page.desk.state, "guide", 0)
        button(page, _("Guide"), start_guide, "help_outline", "quiet")
        for code, name in LANGUAGES.items():
            _link(name, f"{address}?language={code}", code == language()).classes("language")
    Picture(page, partial(_message, page), close=page.dismiss).classes("message").props(
        "role=alert"
    )


def guide(page: AnyPage, steps: Sequence[GuideStep]) -> None:
    """A line of advice, which moves on by itself when the user has followed it."""
    state, was_done = page.desk.state, [True] * len(steps)

    def go(change: int) -> None:
        state.guide = state.guide + change if state.guide + change < len(steps) else CLOSED

    def follow() -> None:
        for number, step in enumerate(steps if is_open() else ()):
            done, is_ahead = bool(step.is_done()), number > state.guide and not step.is_optional
            if done and not was_done[number] and (number == state.guide or is_ahead):
                go(number + 1 - state.guide)
            was_done[number] = done
        ring = f".{steps[state.guide].target} {{ --ring: var(--guide); }}" if is_open() else ""
        if style.props.get("textContent") != ring:
            style.props["textContent"] = ring

    def is_open() -> bool:
        return bool(0 <= state.guide < len(steps))

    style = ui.element("style")
    page.watch(follow)
    with page.only_if(is_open, "guide") as strip:
        strip.props("role=status")
        label(page, lambda: f"{state.guide + 1}/{len(steps)}", "count")
        label(page, lambda: steps[state.guide].words, "grow")
        icon_button(page, "chevron_left", _("Previous tip"), partial(go, -1), lambda: state.guide)
        icon_button(page, "chevron_right", _("Next tip"), partial(go, 1))
        icon_button(page, "close", _("Close the guide"), partial(go, len(steps)))


def file_picker(
    page: AnyPage, take: Callable[[Mapping[str, bytes]], object]
) -> Callable[[ui.element], object]:
    """Gives a function that makes a button or a menu's item ask for files."""

    async def receive(event: MultiUploadEventArguments) -> None:
        await page.attempt(take, {file.name: await file.read() for file in event.files})

    def refuse(message: str) -> None:
        uploader.reset()
        page.tell(message, failed=True)
        page.refresh()

    with page.client:
        uploader = ui.upload(
            multiple=True,
            auto_upload=True,
            max_files=MOST_UPLOADED_FILES,
            max_total_size=MOST_UPLOADED_BYTES,
            on_multi_upload=receive,
            on_rejected=lambda: refuse(too_large()),
        ).classes("unseen")
    uploader.on("failed", lambda: refuse(_("The files did not arrive. Try again.")), args=[])
    uploader.on("uploaded", uploader.reset, args=[])
    # A browser opens its file dialog only in the click itself.
    pick = f"() => getHtmlElement({uploader.id}).querySelector('input').click()"
    return lambda element: element.on("click", js_handler=pick)


def exports(thing: NetworkController | Model, stem: str) -> Iterator[Download]:
    languages = {"C": "c", "Python": "py", "JavaScript": "js", "ONNX": "onnx"}
    for name, suffix in languages.items():
        yield Download(
            _("As {language}", language=name), f"{stem}.{suffix}", partial(export, thing)
        )


def move_to(page: AnyPage, desk: Desk[Any]) -> None:
    """Show the desk that this tab has just been given. The guide goes on where it was."""
    if desk is not page.desk:
        desk.state.guide, page.desk.holder = page.desk.state.guide, None
        page.client.run_javascript("location.reload()")


def list_desks(page: AnyPage) -> None:
    async def open_desk(name: str) -> None:
        move_to(page, await page.office.switch(type(page.desk), name, page.tab))

    for name in page.office.names(type(page.desk)):
        is_this = name == page.desk.name
        menu_item(page, name, partial(open_desk, name), _("open now") * is_this)


def _message(page: AnyPage) -> Tree:
    if not page.message:
        return div("")
    words, failed, _since = page.message
    close = markup.icon_button("close", _("Close the message"), ("close",))
    sign = icon("error" if failed else "info")
    return div("toast" + " failed" * failed, sign, tag("span", words), close)


def _link(words: str, target: str, current: bool) -> ui.link:
    return ui.link(words, target).props("aria-current=page" * current)


def _list_downloads(page: AnyPage, downloads: Callable[[], Iterable[Download]]) -> None:
    async def send(download: Download) -> None:
        await page.desk.settled()
        make = page.office.workspace.bytes_of
        ui.download.content(
            await asyncio.to_thread(make, download.name, download.write), download.name
        )

    try:
        for download in downloads():
            menu_item(page, download.title, partial(send, download), download.name)
    except InputError as problem:
        ui.label(page.plain(problem)).classes("hint")


def _script_dialog(page: AnyPage, script: Callable[[], str]) -> Callable[[], object]:
    async def show() -> None:
        await page.desk.settled()
        await asyncio.to_thread(page.desk.write, page.desk.snapshot())  # the script may read it
        code.text = script()
        opened.open()

    def save() -> None:
        ui.download.content(code.text, "repeat.py")

    with dialog(_("This screen as a Python script"), "wide") as opened:
        code = ui.label().classes("script").props("tabindex=0")
        with box("bar"):
            button(page, _("Copy"), lambda: ui.clipboard.write(code.text), "content_copy")
            button(page, _("Download the script"), save, "download")
    return show
