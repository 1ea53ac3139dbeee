"""One lab in one browser tab: it runs the user's actions, and keeps the screen true to the desk."""

import asyncio
import inspect
import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from nicegui import app, background_tasks, ui

from kheplab.desk.base import Desk
from kheplab.desk.notices import collected_notices
from kheplab.desk.office import Office
from kheplab.errors import KheplabError
from kheplab.i18n import _
from kheplab.plots import colours

FRAME = 1 / 30  # seconds
LONGEST_FRAME = 2  # seconds to wait for a browser that has fallen behind
SAME_BREATH, SHORTEST_SHOWN, LONGEST_SHOWN = 0.05, 2, 15  # seconds, of a message
LONGEST_MESSAGE = 1_000  # characters


class Message(NamedTuple):
    words: str
    failed: bool
    since: float  # by the monotonic clock


class _Watcher(NamedTuple):
    update: Callable[[], object]
    live: bool
    conditions: tuple[Callable[[], bool], ...]  # under which it can be seen


class Page[SomeDesk: Desk[Any]]:
    def __init__(self, office: Office, desk: SomeDesk) -> None:
        self.office, self.desk, self.client = office, desk, ui.context.client
        self.tab = self.client.tab_id or ""
        self._watchers: list[_Watcher] = []
        self._conditions: tuple[Callable[[], bool], ...] = ()
        self._seen = -1
        self.message: Message | None = None

    @property
    def is_open(self) -> bool:
        return not self.client.is_deleted and self.desk.holder is self

    @property
    def is_present(self) -> bool:
        return self.client.has_socket_connection

    def watch(self, update: Callable[[], object], live: bool = False) -> None:
        """Call `update` after each action, and if `live` at each frame of a run or a training."""
        self._watchers.append(_Watcher(update, live, self._conditions))

    @contextmanager
    def only_if(self, condition: Callable[[], bool], cls: str = "stack") -> Iterator[ui.element]:
        """A box that is hidden, and costs nothing, while `condition` is false."""
        box, outer = ui.element().classes(cls), self._conditions
        self.watch(lambda: box.set_visibility(condition()))
        self._conditions = (*outer, condition)
        with box:
            yield box
        self._conditions = outer

    def refresh(self, only_live: bool = False) -> None:
        if not self.is_open:
            return
        for update, live, conditions in self._watchers:
            if (live or not only_live) and all(condition() for condition in conditions):
                update()

    async def attempt(self, action: Callable[..., object], *arguments: object) -> None:
        """Do what the user asked, and tell them of any error or notice."""
        self.dismiss(SHORTEST_SHOWN)
        with collected_notices() as notices:
            try:
                if self.is_open and inspect.isawaitable(outcome := action(*arguments)):
                    await outcome
            except KheplabError as error:
                self.tell(error, failed=True)
        for notice in dict.fromkeys(notices):
            self.tell(notice)
        self.refresh()

    def focus(self, selector: str) -> None:
        """A little later, as a list that is closing takes the focus back."""
        self.client.run_javascript(
            f"setTimeout(() => document.querySelector({selector!r}).focus(), 400)"
        )

    def show_last_row(self, selector: str) -> None:
        self.refresh()
        box = f"document.querySelector({selector!r})"
        self.client.run_javascript(f"setTimeout(() => {box}?.scrollTo(0, 1e6))")

    def tell(self, message: object, failed: bool = False) -> None:
        """It stays until the user has done something else, or for long enough to read it."""
        now, earlier = time.monotonic(), self.message
        words = self.plain(message)
        if earlier and now - earlier.since < SAME_BREATH and words not in earlier.words:
            words, failed = f"{earlier.words}\n{words}"[:LONGEST_MESSAGE], failed or earlier.failed
        self.message = Message(words, failed, now)

    def dismiss(self, older_than: float = 0) -> None:
        if self.message and time.monotonic() - self.message.since >= older_than:
            self.message = None
            self.refresh()

    def plain(self, message: object) -> str:
        return self.office.workspace.without_folders(str(message))

    async def animate(self) -> None:
        """Draw frames while something moves. A slow browser gets fewer; the desk never waits."""
        clock = asyncio.get_running_loop().time
        while self.is_open:
            due = clock() + FRAME
            self.dismiss(LONGEST_SHOWN)
            changed, self._seen = self._seen != self.desk.revision, self.desk.revision
            if self.is_present and (changed or self.desk.is_moving):
                while self.desk.news:
                    self.tell(*self.desk.news.pop(0))
                try:
                    self.refresh(only_live=not changed)
                except Exception as bug:  # it is logged, and must not end the frames for good
                    app.handle_exception(bug)
                    due += LONGEST_FRAME
                with suppress(TimeoutError):
                    await self.client.run_javascript("0", timeout=LONGEST_FRAME)
            await asyncio.sleep(max(0, due - clock()))


AnyPage = Page[Any]


async def open_page[SomeDesk: Desk[Any]](
    office: Office, kind: type[SomeDesk], build: Callable[[Page[SomeDesk]], None]
) -> None:
    ui.colors(primary=colours.DEEP_BODY, negative=colours.DEEP_SIGNAL)
    client = ui.context.client
    await client.connected()  # only then is it known which tab this is
    if not client.tab_id:
        return
    try:
        desk = await office.desk_for(kind, client.tab_id)
    except KheplabError as error:
        ui.label(str(error)).classes("hint")
        return
    desk.holder = page = Page(office, desk)
    advice = _("If kheplab ui was started again, open the new address that it printed.")
    client.run_javascript(
        f"document.querySelector('#popup').lastElementChild.textContent = {json.dumps(advice)}"
    )
    build(page)
    page.refresh()
    client.on_disconnect(lambda: page.is_open and not page.is_present and desk.leave())
    client.on_connect(
        lambda: None if page.is_open else ui.navigate.reload()
    )  # it lost its desk meanwhile
    background_tasks.create(page.animate())
