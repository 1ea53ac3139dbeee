"""Parts of a page that Python draws anew whenever the desk changes."""

import asyncio
import base64
import io
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from nicegui import background_tasks, ui
from nicegui.events import GenericEventArguments
from PIL import Image

from kheplab.errors import KheplabError
from kheplab.i18n import _
from kheplab.ui.markup import Tree, div, hint, tag
from kheplab.ui.page import AnyPage

DOTS_PER_INCH = 130

_drawing = threading.Lock()  # Matplotlib draws one figure at a time


class Picture(ui.element, component="picture.js"):
    """Shows what `draw` returns. It bypasses NiceGUI's updates, which redraw the whole page.

    A `live` picture also follows a robot or a training as it runs.
    """

    def __init__(
        self, page: AnyPage, draw: Callable[[], Tree], live: bool = False, **handlers: Any
    ) -> None:
        super().__init__()
        self._page, self._draw, self._handlers = page, draw, handlers
        self._shown: Tree | None = None
        self.classes("picture").on("act", self._act)
        page.watch(self._redraw, live)

    def _redraw(self) -> None:
        if (tree := self._draw()) != self._shown:
            self._shown = tree
            self.run_method("show", tree)

    async def _act(self, event: GenericEventArguments) -> None:
        name, *arguments = event.args
        self._shown = None  # a refused entry must give way to the old value
        await self._page.attempt(self._handlers[name], *arguments)


class Slow[Result]:
    """Something to draw that may take long to work out, so a thread does it."""

    def __init__(self, page: AnyPage, work: Callable[..., Result]) -> None:
        self._page, self._work, self._busy = page, work, False
        self._arguments: tuple[Any, ...] | None = None
        self._outcome: Result | KheplabError | None = None

    def drawn(self, draw: Callable[[Result], Tree], *arguments: Any) -> Tree:
        """`draw(work(*arguments))`. Until that is ready, the last result stands in for it."""
        if arguments != self._arguments and not self._busy:
            self._busy = True
            background_tasks.create(self._update(arguments))
        if self._outcome is None:
            content = hint(_("Working…"))
        elif isinstance(self._outcome, KheplabError):
            content = hint(self._page.plain(self._outcome))
        else:
            content = draw(self._outcome)
        return div("slow", content, aria_busy=str(self._busy).lower())

    async def _update(self, arguments: tuple[Any, ...]) -> None:
        try:
            self._outcome = await asyncio.to_thread(self._work, *arguments)
        except KheplabError as error:
            self._outcome = error
        finally:
            self._arguments, self._busy = arguments, False
            self._page.refresh()


def write_figure(draw: Callable[[], Figure], path: Path) -> None:
    path.write_bytes(rendered(draw))


def rendered(draw: Callable[[], Figure]) -> bytes:
    with _drawing, io.BytesIO() as file:
        draw().savefig(file, format="png", dpi=DOTS_PER_INCH)
        return file.getvalue()


def data_url(picture: bytes | Image.Image) -> str:
    if isinstance(picture, Image.Image):
        picture.save(file := io.BytesIO(), "PNG", compress_level=1)
        picture = file.getvalue()
    return "data:image/png;base64," + base64.b64encode(picture).decode()


def image(source: str, description: str, cls: str = "figure") -> Tree:
    return tag("img", src=source, alt=description, cls=cls)
