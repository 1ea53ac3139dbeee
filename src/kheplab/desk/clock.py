"""Turns the time on the wall into steps of the simulation, whether or not they are drawn."""

import asyncio
import time
from collections.abc import Callable

FLAT_OUT = 0
TURN, REST = 0.006, 0.001  # seconds of work, and then for the server to send and receive
MOST_AT_ONCE = 2_000  # steps
LONGEST_LAG = 1  # seconds; a computer that was asleep does not race to catch up


class Clock:
    """Calls `advance(steps)` at `pace()` steps a second, in short turns on the event loop."""

    def __init__(self, advance: Callable[[int], object], pace: Callable[[], int]) -> None:
        self._advance, self._pace, self._at_once = advance, pace, 1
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
        owed, last = 0.0, time.perf_counter()
        while True:
            pace, now = self._pace(), time.perf_counter()
            owed, last = min(owed + pace * (now - last), pace * LONGEST_LAG), now
            while self.is_running and time.perf_counter() < now + TURN:
                steps = self._at_once if pace == FLAT_OUT else min(int(owed), self._at_once)
                if not steps:
                    break
                self._take(steps)
                owed = max(owed - steps, 0)
            await asyncio.sleep(REST if pace == FLAT_OUT or owed >= 1 else TURN)

    def _take(self, steps: int) -> None:
        began = time.perf_counter()
        self._advance(steps)
        fitting = steps * TURN / 2 / max(time.perf_counter() - began, 1e-6)
        self._at_once = int(min(1 + fitting, MOST_AT_ONCE))
