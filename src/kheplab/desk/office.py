"""Gives each browser tab a desk of its own, so that no two change the same files."""

import asyncio
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import filelock

from kheplab.desk.base import STATE_FILE, Desk
from kheplab.desk.workspace import PLAIN_NAME, Workspace
from kheplab.errors import InputError, KheplabError
from kheplab.formats.files import file_error
from kheplab.i18n import _


class InUse(InputError):
    """Another tab, or another workbench, has this desk."""


class Office:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._desks: dict[Path, Desk[Any]] = {}
        self._locks: dict[Path, filelock.BaseFileLock] = {}
        self._one_at_a_time = asyncio.Lock()

    def open_desks(self) -> list[Desk[Any]]:
        return [*self._desks.values()]

    def names(self, kind: type[Desk[Any]]) -> list[str]:
        """The one that was last used comes first."""
        files = self.workspace.path(kind.LAB).glob(f"*/{STATE_FILE}")
        ours = [f for f in files if PLAIN_NAME.fullmatch(f.parent.name) and self.workspace.holds(f)]
        return [file.parent.name for file in sorted(ours, key=lambda f: -f.stat().st_mtime)]

    async def desk_for[SomeDesk: Desk[Any]](self, kind: type[SomeDesk], tab: str) -> SomeDesk:
        """The one that this tab had; or else the latest that is free; or else a new one."""
        troubles, is_second_choice = [], False
        async with self._one_at_a_time:
            own = [d.name for d in self._desks.values() if isinstance(d, kind) and d.tab == tab]
            for name in own + self.names(kind):
                try:
                    desk = await self._take(kind, name, tab)
                    break
                except InUse:
                    is_second_choice = True
                except KheplabError as problem:
                    troubles.append(_("Some saved work cannot be opened: {why}", why=problem))
            else:
                desk = await self._make(kind, kind.FIRST_NAME, tab, kind.furnish)
                desk.mark_used(ever=False)
        for trouble in troubles:
            desk.report(trouble)
        if is_second_choice:
            message = _(
                "Your latest work is open in another tab, so this one has {name}.", name=desk.name
            )
            desk.report(message, failed=False)
        return desk

    async def switch[SomeDesk: Desk[Any]](
        self, kind: type[SomeDesk], name: str, tab: str
    ) -> SomeDesk:
        async with self._one_at_a_time:
            desk = await self._take(kind, name, tab)
        desk.mark_used()
        return desk

    async def new_desk[SomeDesk: Desk[Any]](
        self, kind: type[SomeDesk], stem: str, tab: str, furnish: Callable[[Path], object]
    ) -> SomeDesk:
        """`furnish` puts the first files into its folder."""
        async with self._one_at_a_time:
            return await self._make(kind, stem, tab, furnish)

    async def close(self) -> None:
        """Stop every robot and every training, and save what they have come to."""
        for desk in self._desks.values():
            desk.leave()
            desk.abort()
        for desk in self.open_desks():
            while desk.watch:
                await asyncio.sleep(0.01)
            desk.write(desk.snapshot())

    async def _make[SomeDesk: Desk[Any]](
        self, kind: type[SomeDesk], stem: str, tab: str, furnish: Callable[[Path], object]
    ) -> SomeDesk:
        folder = self._new_folder(kind, stem)
        try:
            await asyncio.to_thread(furnish, folder)
            return await self._take(kind, folder.name, tab)
        except KheplabError:
            shutil.rmtree(folder, ignore_errors=True)  # it holds only copies
            raise

    def _new_folder(self, kind: type[Desk[Any]], stem: str) -> Path:
        number = 1
        while True:
            folder = self.workspace.path(kind.LAB, stem + f"-{number}" * (number > 1))
            try:
                folder.mkdir(parents=True)
            except FileExistsError:
                number += 1
                continue
            except OSError as problem:
                message = _("cannot be written: {why}.", why=problem.strerror)
                raise file_error(folder, message) from None
            return folder

    async def _take[SomeDesk: Desk[Any]](
        self, kind: type[SomeDesk], name: str, tab: str
    ) -> SomeDesk:
        folder = self.workspace.path(kind.LAB, name)
        desk = self._desks.get(folder) or await self._load(kind, folder)
        present = {one.tab for one in self._desks.values() if one.holder and one.holder.is_present}
        if desk.tab != tab and desk.tab in present:
            raise InUse(_("That work is open in another tab."))
        for other in self.open_desks():
            if isinstance(other, kind) and other.tab == tab and other is not desk:
                self._put_away(other)
        desk.tab = tab
        desk.write(desk.snapshot())
        return cast(SomeDesk, desk)

    async def _load(self, kind: type[Desk[Any]], folder: Path) -> Desk[Any]:
        lock = filelock.FileLock(folder / ".lock", thread_local=False)
        try:
            lock.acquire(blocking=False)
        except OSError:
            raise InUse(_("That work is open in another tab.")) from None
        try:
            desk = await asyncio.to_thread(kind, self.workspace, folder.name)
        except KheplabError:
            lock.release()
            raise
        self._desks[folder], self._locks[folder] = desk, lock
        return desk

    def _put_away(self, desk: Desk[Any]) -> None:
        desk.leave()
        desk.tab = ""
        if not desk.watch and desk.write(desk.snapshot()):
            del self._desks[desk.folder]
            self._locks.pop(desk.folder).release()
