"""Undo and redo, for things that never change in place."""

DEPTH = 100


class History[Thing]:
    def __init__(self, first: Thing) -> None:
        self._versions, self._place = [first], 0

    @property
    def now(self) -> Thing:
        return self._versions[self._place]

    def push(self, thing: Thing) -> None:
        """Make this the present version. What had been undone is forgotten."""
        self._versions = [*self._versions[: self._place + 1][-DEPTH:], thing]
        self._place = len(self._versions) - 1

    def amend(self, thing: Thing) -> None:
        """Replace the present version, so that one undo takes back a series of changes."""
        self._versions[self._place :] = [thing]

    def can_travel(self, steps: int) -> bool:
        return 0 <= self._place + steps < len(self._versions)

    def travel(self, steps: int) -> None:
        """-1 undoes, and 1 redoes."""
        if self.can_travel(steps):
            self._place += steps
