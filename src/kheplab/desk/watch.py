"""Lets a training on another thread be watched, and stopped."""

import math
import threading
import time
from collections.abc import Callable
from typing import cast

from kheplab.errors import Interrupted

SLOW_FRAMES, SLOW_FRAME = 60, 1 / 30  # seconds


class Watch[Result]:
    """Its methods are `train`'s callbacks.

    A small network learns in a millisecond, so slow motion spaces its first checkpoints out.
    """

    def __init__(self, slow_motion: bool, goal: int = 0, frame: float = 0) -> None:
        """With a `frame`, in seconds, every checkpoint takes that long."""
        self._frame = frame or SLOW_FRAME
        self.latest: Result | None = None
        self.goal, self.share = goal, 0.0
        self._slow_frames, self._last_frame = (
            math.inf if frame else SLOW_FRAMES * slow_motion,
            time.monotonic(),
        )
        self._aborted = threading.Event()

    def run(self, training: Callable[[], Result]) -> Result:
        """The result, or after `abort` what had been learned by then."""
        try:
            return training()
        except Interrupted as stop:
            return cast(Result, stop.partial)

    def checkpoint(self, so_far: Result) -> None:
        self.latest = so_far
        if self._slow_frames:
            self._aborted.wait(self._last_frame + self._frame - time.monotonic())
            self._slow_frames, self._last_frame = self._slow_frames - 1, time.monotonic()

    def progress(self, done: int, total: int) -> None:
        self.share = done / max(total, 1)
        if self._aborted.is_set():
            raise KeyboardInterrupt

    def abort(self) -> None:
        self._aborted.set()
