"""Turns the time on the wall into steps of the simulation, whether or not they are drawn."""

import asyncio
import time
from collections.abc import Callable

FLAT_OUT = 0
TURN = 0.003  # seconds of work before the server gets its turn
MOST_AT_ONCE = 2_000  # steps
LONGEST_LAG = 1  # seconds; a computer that was asleep does not race to catch up


class Clock:
    """Calls `advance(steps)` at `pace()` steps a second, in short turns on the event loop."""

    def __init__(self, advance: Callable[[int], object], pace: Callable[[], int]) -> None:
        self._advance, self._pace = advance, pace
        self._task: asyncio.Task[None] | None = None

    @property
    def is_running(self) -> bool:
        return self._task is not None and not self._task.done()

    def start(self) -> None:
        if not self.is_running:
            self._task = asyncio.create_task(self._tick())

    def stop(self) -> None:
        if self._task:
            self._task.cancel()
        self._task = None

    async def _tick(self) -> None:
        owed, last, at_once = 0.0, time.monotonic(), 1
        while True:
            pace, now = self._pace(), time.monotonic()
            owed = (
                at_once if pace == FLAT_OUT else min(owed + pace * (now - last), pace * LONGEST_LAG)
            )
            steps, last = min(int(owed), at_once), now
            if steps:
                self._advance(steps)
                owed -= steps
                fitting = steps * TURN / max(time.monotonic() - now, 1e-6)
                at_once = int(min(1 + fitting, MOST_AT_ONCE))
            await asyncio.sleep(0 if pace == FLAT_OUT or owed >= 1 else 0.004)
