"""A desk: one piece of work in one lab, with a folder in which it is saved as it changes."""

import asyncio
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar, Protocol

from kheplab.desk.watch import Watch
from kheplab.desk.workspace import Workspace
from kheplab.errors import InputError, KheplabError
from kheplab.formats.by_name import save
from kheplab.formats.json_schema import DeskEntry
from kheplab.formats.json_text import read_entry, write_entry
from kheplab.i18n import _

STATE_FILE = "desk.json"


class Holder(Protocol):
    """The page that shows a desk."""

    @property
    def is_present(self) -> bool: ...


class Desk[State: DeskEntry]:
    LAB: ClassVar[str]  # the name of its lab's folder
    FIRST_NAME: ClassVar[str]
    STATE: type[State]

    def __init__(self, workspace: Workspace, name: str) -> None:
        self.workspace, self.name = workspace, name
        self.folder, path = workspace.path(self.LAB, name), self.file(STATE_FILE)
        self.state = read_entry(path, self.STATE) if path.exists() else self.STATE()
        self.holder: Holder | None = None
        self.tab = ""  # of the browser that last had it
        self.revision = 0  # goes up when it changes by itself, and not by a user's action
        self.news: list[tuple[str, bool]] = []  # for the user, and whether it is of a failure
        self.watch: Watch[Any] | None = None  # of the training in progress
        self._written: dict[str, object] = {}
        self._writing, self._failing = threading.Lock(), False

    @classmethod
    def furnish(cls, folder: Path) -> None:
        """Give a new user's desk its first files."""

    def file(self, name: str) -> Path:
        return self.workspace.path(self.LAB, self.name, name)

    @property
    def is_moving(self) -> bool:
        return self.watch is not None

    async def settled(self) -> None:
        """Wait for the edits that are still on their way to the files."""

    def leave(self) -> None:
        """Nobody is looking any more. A training goes on."""

    async def watched(self, watch: Watch[Any], training: Callable[[], Any]) -> Any:
        """Train on another thread, so that the page stays alive."""
        self.check_idle()
        self.watch = watch
        self.revision += 1
        try:
            return await asyncio.to_thread(watch.run, training)
        finally:
            self.watch = None
            self.revision += 1

    def check_idle(self) -> None:
        if self.watch:
            raise InputError(_("It is still training. Wait, or press Stop."))

    def abort(self) -> None:
        if self.watch:
            self.watch.abort()

    def snapshot(self) -> dict[str, Any]:
        """What each file should hold, in objects that will not change. None is for no file."""
        return {STATE_FILE: self.state.model_dump()}

    def write(self, snapshot: dict[str, Any]) -> bool:
        """Save what differs from the last snapshot, on any thread. Tell whether all is saved."""
        with self._writing:
            try:
                for name, thing in snapshot.items():
                    if name not in self._written or self._written[name] != thing:
                        self._write_file(name, thing)
                        self._written[name] = thing
                        self.mark_used()
            except (KheplabError, OSError) as problem:
                if not self._failing:
                    self.report(_("Your work cannot be saved for now: {why}", why=problem))
                self._failing = True
            else:
                self._failing = False
            return not self._failing

    def mark_used(self, ever: bool = True) -> None:
        """The desk that was last used is the first to be offered."""
        with suppress(OSError):
            os.utime(self.file(STATE_FILE), None if ever else (0, 0))

    def report(self, message: object, failed: bool = True) -> None:
        self.news.append((str(message), failed))
        self.revision += 1

    def _write_file(self, name: str, thing: Any) -> None:
        if name == STATE_FILE:
            write_entry(self.STATE, thing, self.file(name))
        elif thing is None:
            self.file(name).unlink(missing_ok=True)
        else:
            save(thing, self.file(name))
