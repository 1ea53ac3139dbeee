"""The Network tab: the project's files as text, beside a diagram of the network."""

from functools import partial
from pathlib import Path

from nicegui import ui
from nicegui.events import ValueChangeEventArguments

from kheplab.desk.network import NetworkDesk
from kheplab.desk.project import CF
from kheplab.errors import FileError
from kheplab.formats.tlearn.cf import Configuration
from kheplab.i18n import _
from kheplab.plots.architecture import architecture_figure
from kheplab.ui import controls
from kheplab.ui.controls import box, button, setting
from kheplab.ui.markup import Tree, div, hint, icon, tag
from kheplab.ui.page import Page
from kheplab.ui.picture import Picture, Slow, data_url, image, rendered


class BuildPanel:
    def __init__(self, page: Page[NetworkDesk]) -> None:
        self._page, self._project = page, page.desk.project
        self.file = CF  # in the editor
        self._editors: dict[str, ui.codemirror] = {}
        self._diagram = Slow(page, _diagram)
        with box("stack source"):
            names = {name: Path(name).suffix for name in self._project.names}
            controls.toggle(page, names, setting(self, "file"))
            for name in names:  # an editor for each, so that undo never crosses from one to another
                with page.only_if(partial(self._shows, name), "stack grow"):
                    self._editor(name)
            Picture(page, self._problem, show=self._show_problem)
            with box("bar"):
                sizes = controls.text_field(_("Hidden neurons"), _("4, or 6 4")).classes("grow")
                button(page, _("Write the layers"), lambda: self._write_layers(sizes.value))
        Picture(page, self._picture).classes("grow")

    def _shows(self, name: str) -> bool:
        return self.file == name

    def _editor(self, name: str) -> None:
        project, seen, is_loading = self._project, -1, False
        marked: object = None

        def follow() -> None:
            nonlocal seen, is_loading, marked
            if seen != project.rewrites[name]:
                seen, text, is_loading = project.rewrites[name], project.text(name), True
                editor.set_enabled(text is not None)
                editor.value = _("This file is too long to edit as text.") if text is None else text
                is_loading = False
            if marked is not project.reading:
                marked, (file, line) = project.reading, self._fault()
                marks = [{"kind": "line", "line": line, "class": "faulty"}]
                # Setting `decorations` would send the text too, over what has been typed since.
                editor.run_method("setDecorations", marks if line and file == name else [])

        def take(event: ValueChangeEventArguments[str]) -> object:
            return None if is_loading else self._page.attempt(project.type_in, name, event.value)

        with box("stack grow").on("keydown.tab.capture.stop", js_handler="() => {}"):  # Tab leaves
            editor = self._editors[name] = ui.codemirror(on_change=take).classes("grow")
        self._page.watch(follow)

    def _write_layers(self, sizes: str) -> None:
        self.file = CF
        self._editors[CF].value = self._project.layered_text(sizes)  # as if typed: Ctrl-Z undoes it

    def _fault(self) -> tuple[str, int | None]:
        problem = self._project.reading.problem
        return (
            (Path(problem.path).name, problem.line)
            if isinstance(problem, FileError)
            else ("", None)
        )

    def _show_problem(self) -> None:
        self.file, line = self._fault()
        self._page.refresh()
        self._editors[self.file].reveal_line(line or 1)

    def _problem(self) -> Tree:
        reading = self._project.reading
        if not reading.problem:
            return div(
                "stack",
                (
                    div("advice", icon("info"), self._page.plain(note))
                    for note in reading.notices[:2]
                ),
            )
        go = tag("button", _("Show me"), cls="link-button", act=("show",))
        words = tag("span", self._page.plain(reading.problem))
        return div(
            "advice problem",
            icon("error"),
            words,
            go if self._fault()[0] in self._editors else None,
            role="alert",
        )

    def _picture(self) -> Tree:
        """While the text is wrong, the last network that it described stays."""
        if not (drawn := self._project.last_configuration):
            return hint(_("The network will be drawn here."))
        cls = "figure" if self._project.reading.configuration else "figure stale"
        return self._diagram.drawn(lambda url: image(url, _("The network"), cls), drawn)


def _diagram(configuration: Configuration) -> str:
    return data_url(rendered(partial(architecture_figure, configuration.network(1))))
