"""A real Khepera on a serial line. A command is a capital letter and its arguments; the reply is
that letter in lower case, and any values."""

import re
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import cache
from threading import Lock
from types import TracebackType
from typing import Self

import numpy as np
import serial

from kheplab import defaults
from kheplab.checks import number, shown, whole_number
from kheplab.control.controller import Controller
from kheplab.control.driving import ask, check_controller, running
from kheplab.errors import LinkError, Notice
from kheplab.i18n import _
from kheplab.robot.body import SENSORS, TOUCHING, Readings
from kheplab.robot.motion import whole_speed
from kheplab.robot.simulation import check_speeds
from kheplab.work import Progress

BYTE_TIMEOUT = 0.5  # seconds
QUIET = (0.1, 0.5, 0)  # seconds of silence to wait for after each of three tries
LONGEST_DRAIN = 3  # seconds
LONGEST_LINE = 200  # bytes
GAINS = (3800, 800, 100)  # of the speed regulator
NUMBER = re.compile(r"\s*-?\d{1,10}\s*")


class Khepera:
    """`port` is a device, such as /dev/ttyUSB0 or COM3, or socket://HOST:PORT.

    Use it in a `with` block, which stops the motors however it ends.
    """

    def __init__(self, port: str, baud: int = defaults.BAUD) -> None:
        self.port, self._baud = str(port), whole_number("baud", baud, 50, 10**7)
        self._line = self._open()

    def __enter__(self) -> Self:
        try:
            self.command("A", *GAINS)
        except BaseException:
            with warnings.catch_warnings(action="ignore", category=Notice):  # it never answered
                self.close()
            raise
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()

    def sense(self) -> Readings:
        proximity, light = (self.command(letter, values=SENSORS) for letter in "NO")
        return Readings(np.array(proximity, np.int32), np.array(light, np.int32))

    def step(self, left: float, right: float) -> None:
        """Set the wheel speeds, rounded and clipped to ±10. They hold until the next are set."""
        check_speeds(left, right)
        self.command("D", int(whole_speed(left)), int(whole_speed(right)))

    @property
    def counters(self) -> tuple[int, int]:
        """How far the left and the right wheel have turned, in pulses of 0.08 mm."""
        left, right = self.command("H", values=2)
        return left, right

    def command(self, letter: str, *arguments: int, values: int = 0) -> list[int]:
        """Send a command until its reply is sound, three times at most."""
        request, reply = ",".join(map(str, (letter, *arguments))), None
        try:
            for quiet in QUIET:
                self._line.write(request.encode("ascii") + b"\n")
                reply = self._read_line()
                if reply is not None and (found := _values(reply, letter, values)) is not None:
                    return found
                self._drain(quiet)  # a banner after a reset, noise, or a reply that came late
        except OSError as problem:
            raise LinkError(
                _("The link to {port} was lost: {why}", port=self.port, why=problem)
            ) from None
        if reply is None:
            message = _(
                "The robot on {port} does not answer. Check its power, the cable, and that its "
                "jumpers are set for {baud} baud.",
                port=self.port,
                baud=self._baud,
            )
        else:
            message = _(
                "The robot on {port} answers {reply} to {request}. Check that its jumpers are set "
                "for {baud} baud.",
                port=self.port,
                reply=shown(reply),
                request=request,
                baud=self._baud,
            )
        raise LinkError(message)

    def close(self) -> None:
        """Stop the motors and hang up. A thread does it, so that no Ctrl-C cuts it short."""
        stop, turn = cache(self._stop_motors), Lock()

        def stop_once() -> bool:
            with turn:
                return stop()

        stopped = None
        while stopped is None:  # after Ctrl-C, it is not known whether a thread had started
            with suppress(KeyboardInterrupt), ThreadPoolExecutor(1) as pool:
                stopped = pool.submit(stop_once).result()
        if not stopped:
            message = _(
                "The motors on {port} could not be stopped. Switch the robot off.", port=self.port
            )
            warnings.warn(message, Notice, stacklevel=2)

    def _stop_motors(self) -> bool:
        """Over a new connection, if the old one is lost."""
        for reconnect in False, True:
            with suppress(LinkError):
                if reconnect:
                    self._line = self._open()
                with closing(self._line):
                    self.step(0, 0)
                    return True
        return False

    def _open(self) -> serial.Serial:
        try:
            return serial.serial_for_url(
                self.port, self._baud, serial.EIGHTBITS, serial.PARITY_NONE, serial.STOPBITS_TWO,
                timeout=BYTE_TIMEOUT, write_timeout=BYTE_TIMEOUT,
                exclusive=True,  # or on POSIX two programs would take each other's replies
            )  # fmt: skip
        except (OSError, ValueError, TypeError) as problem:
            raise LinkError(_("Cannot open {port}: {why}", port=self.port, why=problem)) from None

    def _read_line(self) -> str | None:
        """None if the robot is silent. A line that it leaves unfinished is marked so."""
        line = b""
        while len(line) < LONGEST_LINE and (byte := self._line.read(1)):
            if byte == b"\n":
                return line.decode("latin-1").strip()
            line += byte
        return line.decode("latin-1") + "..." if line else None

    def _drain(self, quiet: float) -> None:
        """By reading: on a lost device, `reset_input_buffer` raises what is not an OSError."""
        until = time.monotonic() + LONGEST_DRAIN
        time.sleep(quiet)
        while (waiting := self._line.in_waiting) and time.monotonic() < until:
            self._line.read(waiting)
            if not self._line.in_waiting:
                time.sleep(quiet)


def drive_real(
    controller: Controller,
    port: str,
    *,
    steps: int = defaults.DRIVEN_STEPS,
    baud: int = defaults.BAUD,
    period: float = 0,
    progress: Progress | None = None,
) -> int:
    """Run a controller on a real robot, and return the steps taken.

    A step takes `period` seconds, or as long as the line needs if that is more.
    """
    check_controller(controller)
    steps, period = whole_number("steps", steps, 1), number("period", period, 0, 3600)
    with running(controller), Khepera(port, baud) as robot:
        for step in range(steps):
            due = time.monotonic() + period
            if (speeds := ask(controller, robot.sense())) is None:
                return step
            robot.step(*speeds)
            if progress:
                progress(step + 1, steps)
            time.sleep(max(0, due - time.monotonic()))
    return steps


def _values(reply: str, letter: str, count: int) -> list[int] | None:
    first, *texts = reply.split(",")
    if (
        first.strip() != letter.lower()
        or len(texts) != count
        or not all(map(NUMBER.fullmatch, texts))
    ):
        return None
    values = [*map(int, texts)]
    return values if letter not in "NO" or all(0 <= x <= TOUCHING for x in values) else None
