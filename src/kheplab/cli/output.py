"""Printing. Results go to standard output; progress, notices and errors go to standard error."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from kheplab.i18n import _

CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # a label must not steer the terminal
WIDEST_TABLE = 1000  # characters


def say(message: str = "", style: str = "") -> None:
    Console(soft_wrap=True).print(_inert(message, style))


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, default=str))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[Any]], words: int = 1) -> None:
    """The first `words` columns hold text, and the others numbers. No cell is ever cut short."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, padding=(0, 1, 0, 0))
    for column, heading in enumerate(headings):
        table.add_column(_inert(heading), justify="left" if column < words else "right")
    for row in rows:
        table.add_row(*(_inert(cell) for cell in row))
    Console(width=WIDEST_TABLE).print(table)


def figure_or_dash(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)


def _inert(text: object, style: str = "") -> Text:
    return Text(CONTROL_CHARACTERS.sub(" ", str(text)), style)


def print_scores(rows: Sequence[dict[str, Any]]) -> None:
    headings = {
        "controller": _("controller"),
        "world": _("world"),
        "clean_runs": _("clean runs"),
        "contact": _("contact"),
        "speed": _("speed"),
        "coverage": _("coverage"),
    }
    cells = (
        [row["controller"], row["world"], *(f"{row[key]:.3f}" for key in [*headings][2:])]
        for row in rows
    )
    print_table([*headings.values()], cells, words=2)


@contextmanager
def progress_bar() -> Iterator[Callable[..., Callable[[int, int], None]]]:
    """Gives a function that starts a named stage and returns its `progress` callback."""
    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    with Progress(
        *columns,
        TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    ) as bar:
        task = bar.add_task("", total=None)

        def stage(name: str, keep: bool = False) -> Callable[[int, int], None]:
            """With `keep`, only the name changes."""
            (bar.update if keep else bar.reset)(task, description=name)
            return lambda done, total: bar.update(task, completed=done, total=total)

        yield stage
