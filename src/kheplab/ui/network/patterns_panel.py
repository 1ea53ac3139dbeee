"""The Patterns tab: a sheet to edit and sort, and for a table, what each column is for."""

from collections.abc import Callable, Iterator
from functools import partial

from nicegui import ui

from kheplab.desk import grids
from kheplab.desk.grids import Grid
from kheplab.desk.network import NetworkDesk
from kheplab.i18n import _
from kheplab.ui import controls, markup
from kheplab.ui.controls import Setting, box, button
from kheplab.ui.markup import Pager, Tree, div, field, hint, icon, icon_button, tag
from kheplab.ui.page import Page
from kheplab.ui.picture import Picture

ROWS, COLUMNS = 50, 20  # on a page


class PatternsPanel:
    def __init__(self, page: Page[NetworkDesk]) -> None:
        self._page, self._desk, self._project = page, page.desk, page.desk.project
        self._rows, self._columns = Pager(ROWS), Pager(COLUMNS)
        self._sorted: tuple[int, bool] | None = None  # the column, and whether descending
        with box("stack grow"):
            with box("bar"):
                if self._project.is_table:
                    self._roles()
                else:
                    ui.label(_("Click a heading to sort. A target of * does not matter.")).classes(
                        "note grow"
                    )
                button(page, _("Add a row"), self._add, "add", enabled=lambda: self._project.grid)
                controls.undo_and_redo(page, self._project.versions, self._project.travel)
            Picture(
                page,
                self._sheet,
                cell=self._edit(lambda grid, *cell: grid.set_cell(*cell)),
                remove=self._edit(grids.remove),
                sort=self._sort,
                rows=self._rows.go_to,
                columns=self._columns.go_to,
            ).classes("grow")

    def _edit(self, change: Callable[..., None]) -> Callable[..., object]:
        return lambda *arguments: self._project.edit(lambda grid: change(grid, *arguments))

    def _roles(self) -> None:
        state, project = self._desk.state, self._project

        async def assign(role: str, names: list[str]) -> None:
            setattr(state, role, names)
            await project.reread()

        def columns() -> dict[str, str]:
            return {name: name for name in (project.grid.headings if project.grid else []) if name}

        roles = {
            "targets": _("Targets"),
            "classes": _("Numbers that are classes"),
            "ignore": _("Left out"),
        }
        for role, title in roles.items():
            chosen = Setting(partial(getattr, state, role), partial(assign, role))
            controls.select(self._page, title, columns, chosen, multiple=True).classes("grow")

    async def _add(self) -> None:
        """It starts as a copy of the last, so that the project stays sound."""
        await self._project.edit(lambda grid: grids.repeat(grid, len(grid) - 1))
        self._rows.go_to(len(self._project.grid or ()))
        self._page.show_last_row(".patterns")

    async def _sort(self, column: int) -> None:
        descending = self._sorted == (column, False)
        await self._project.edit(lambda grid: grids.sort(grid, column, descending))
        self._sorted = column, descending
        if (known := self._project.last_configuration) and known.topology.recurrent:
            self._page.tell(
                _("This network learns from the order of its patterns. Undo brings that back.")
            )

    def _sheet(self) -> Tree:
        grid, problem = self._project.grid, self._project.reading.problem
        if not grid:
            return hint(_("First put right the mistake that the Network tab shows."))
        rows, columns = self._rows.shown(len(grid)), self._columns.shown(len(grid.headings))
        headings = ["", *(self._heading(grid, column) for column in columns), ""]
        cls = (
            "sheet"
            + (" worded" if self._project.is_table else "")
            + markup.few(len(grid), len(columns))
        )
        return div(
            "stack",
            div("advice problem", icon("error"), self._page.plain(problem), role="alert")
            if problem
            else None,
            div(
                "scroll patterns",
                markup.table(
                    headings, (tag("tr", _cells(grid, row, columns)) for row in rows), cls
                ),
            ),
            div(
                "bar spread",
                self._rows.controls(len(grid), "rows", _("rows")),
                self._columns.controls(len(grid.headings), "columns", _("columns")),
            ),
        )

    def _heading(self, grid: Grid, column: int) -> Tree:
        name, is_target = grid.headings[column], column in grid.targets
        arrow = {(column, False): " ↑", (column, True): " ↓"}.get(self._sorted or (-1, False), "")
        return tag(
            "button",
            tag("small", _("target") * is_target),
            name + arrow,
            cls="column-heading",
            act=("sort", column),
            aria_label=_("Sort by {column}", column=name),
        )


def _cells(grid: Grid, row: int, columns: range) -> Iterator[Tree]:
    yield tag("th", row + 1)
    for column, text in zip(columns, grid.cells(row, columns), strict=True):
        name = _("row {n}, {column}", n=row + 1, column=grid.headings[column])
        cls = "wanted" * (column in grid.targets) + " on" * (text == "1")
        yield tag("td", field(text, name, ("cell", row, column)), cls=cls)
    yield tag("td", icon_button("close", _("Remove row {n}", n=row + 1), ("remove", row)))
