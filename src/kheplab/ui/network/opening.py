"""The menu that opens examples, files and pasted patterns, each on a desk of its own."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from nicegui import ui

from kheplab.desk import importing
from kheplab.desk.network import NetworkDesk
from kheplab.desk.notices import collected_notices
from kheplab.desk.typed import typed_number
from kheplab.desk.workspace import name_from
from kheplab.errors import KheplabError
from kheplab.formats.json_schema import NetworkDeskEntry
from kheplab.i18n import _
from kheplab.lab.examples import examples
from kheplab.ui import controls, shell
from kheplab.ui.controls import box, button, menu_heading, menu_item
from kheplab.ui.page import Page

PASTED = "0 0 0\n0 1 1\n1 0 1\n1 1 1"


class Opening:
    def __init__(self, page: Page[NetworkDesk]) -> None:
        self._page, self._workspace = page, page.office.workspace
        self._ask_for_files = shell.file_picker(page, self._files)
        with controls.dialog(_("Paste patterns")) as self._pasting:
            ui.label(
                _("A row for each pattern, from a spreadsheet or any text. A header is optional.")
            )
            self._rows = ui.textarea(_("Patterns"), placeholder=PASTED).props(
                f"{controls.FIELD} rows=10"
            )
            with box("bar"):
                self._targets = controls.text_field(
                    _("Target columns, at the end"), value="1"
                ).classes("grow")
                button(page, _("Use these"), self._paste, "check", "main")

    def fill_menu(self) -> None:
        page = self._page
        self._ask_for_files(controls.menu_item(page, _("A tlearn project or a table…")))
        menu_item(page, _("Paste patterns") + "…", self._pasting.open)
        menu_heading(_("Examples"))
        for name, example in examples().items():
            menu_item(page, name, partial(self.example, name), example.about)
        if names := self._workspace.names([".cf", ".csv"]):
            menu_heading(_("In the workspace folder"))
        for name in names:
            menu_item(page, name, partial(self._from_workspace, name))
        menu_heading(_("Saved work"))
        shell.list_desks(page)

    async def example(self, name: str, tab: str = "") -> None:
        await self._new_desk(
            name, partial(importing.furnish_with_example, name, NetworkDeskEntry(tab=tab))
        )

    async def _from_workspace(self, name: str) -> None:
        await self._files(importing.workspace_files(self._workspace, name))

    async def _paste(self) -> None:
        count = typed_number(_("Target columns, at the end"), self._targets.value, 1, 10_000, True)
        await self._files({name_from(_("pasted")) + ".csv": self._rows.value.encode()}, int(count))

    async def _files(self, files: Mapping[str, bytes], targets: int = 1) -> None:
        name = importing.leading_name(files)
        with self._workspace.staged(files) as folder:
            furnish = partial(importing.furnish, folder / name, NetworkDeskEntry(), targets=targets)
            weights = {one: files[one] for one in files if one.lower().endswith(".wts")}
            await self._new_desk(name_from(Path(name).stem), furnish, weights)

    async def _new_desk(
        self,
        stem: str,
        furnish: Callable[[Path], object],
        weights: Mapping[str, bytes] | None = None,
    ) -> None:
        page = self._page
        with collected_notices() as notices:  # they must outlast this page
            desk = await page.office.new_desk(NetworkDesk, stem, page.tab, furnish)
        for notice in notices:
            desk.report(notice, failed=False)
        try:
            if weights:
                await desk.load_weights(weights)
        except KheplabError as problem:
            desk.report(problem)
        shell.move_to(page, desk)
