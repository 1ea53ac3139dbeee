"""A simulated Khepera that speaks the real one's serial protocol, to any outside program."""

import os
import re
import select
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from kheplab import defaults
from kheplab.checks import instance, whole_number
from kheplab.errors import LinkError
from kheplab.i18n import _
from kheplab.robot.body import SPEED_UNIT, Readings
from kheplab.robot.motion import whole_speed
from kheplab.robot.simulation import Simulation

STEP_TIME = 0.0625  # seconds: a unit of speed is 8 mm/s on the real robot, and 0.5 mm a step here
PULSE = 0.08  # mm of a wheel's travel
BYTE_TIME = 11 / defaults.BAUD  # seconds, with the start bit and two stop bits
LONGEST_LINE = 200  # bytes
LONGEST_WAIT = 0.2  # seconds at a time: on Windows, Ctrl-C cannot break a wait on a socket
# The number of arguments of each command, and the size that they must stay below.
COMMANDS = {"A": (3, 2**31), "D": (2, 128), "G": (2, 2**31)} | dict.fromkeys("BEHNO", (0, 0))
NUMBER = re.compile(r"\s*[-+]?\d{1,10}\s*", re.ASCII)


class Emulator:
    """In real time the robot goes on at its last speeds. In `lockstep`, each D takes one step."""

    def __init__(self, simulation: Simulation, *, lockstep: bool = False) -> None:
        instance("simulation", simulation, Simulation)
        self.simulation, self.speeds = simulation, (0, 0)
        self._lockstep, self._last_step = lockstep, time.monotonic()
        self._counters = [0.0, 0.0]
        self._readings: Readings | None = None  # one set for each step

    def answer(self, line: str) -> str:
        """The reply to a command, without its line end."""
        letter, *texts = (part.strip() for part in line.split(","))
        count, limit = COMMANDS.get(letter, (-1, 0))
        if len(texts) != count or not all(
            NUMBER.fullmatch(text) and -limit <= int(text) < limit for text in texts
        ):
            return "z,Protocol error"
        if not self._lockstep:
            self._catch_up()
        values = self._obey(letter, [*map(int, texts)])
        return ",".join(map(str, [letter.lower(), *values]))

    def converse(self, receive: Callable[[int], bytes], send: Callable[[bytes], object]) -> None:
        """Answer commands, which end in LF or CR, until the other side hangs up."""
        unfinished = b""
        while received := receive(4096):
            *lines, unfinished = re.split(rb"[\r\n]", unfinished + received)
            unfinished = unfinished[: LONGEST_LINE + 1]
            for line in filter(bytes.strip, lines):
                reply = self.answer(line.decode("latin-1") if len(line) <= LONGEST_LINE else "")
                if not self._lockstep:  # as slow as the cable, so that a program keeps its pace
                    time.sleep((len(line) + len(reply) + 3) * BYTE_TIME)
                send(reply.encode("ascii") + b"\r\n")

    def serve_tcp(self, port: int, ready: Callable[[str], object]) -> None:
        """For one client after another, on this computer only. Port 0 takes any that is free."""
        try:
            server = socket.create_server(("127.0.0.1", whole_number("port", port, 0, 65535)))
        except OSError as problem:
            raise LinkError(
                _("Cannot open {port}: {why}", port=port, why=problem.strerror)
            ) from None
        with server:
            ready("socket://{}:{}".format(*server.getsockname()))
            while True:
                client, _address = _readable(server).accept()
                with client, suppress(ConnectionError):
                    client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    self.converse(partial(_receive, client), client.sendall)

    def serve_pty(self, ready: Callable[[str], object]) -> None:
        """On a pseudo-terminal, which a program opens as it would a serial device."""
        if not hasattr(os, "openpty"):
            raise LinkError(_("This system has no pseudo-terminals; use --tcp."))
        import tty

        ours, theirs = os.openpty()  # we hold theirs open too, so that clients can come and go
        try:
            tty.setraw(theirs)
            ready(os.ttyname(theirs))
            self.converse(partial(os.read, ours), partial(os.write, ours))
        finally:
            os.close(ours)
            os.close(theirs)

    def _obey(self, letter: str, arguments: list[int]) -> list[int]:
        match letter:
            case "B":  # the versions of the firmware and the protocol
                return [0, 0]
            case "D":
                self.speeds = int(whole_speed(arguments[0])), int(whole_speed(arguments[1]))
                if self._lockstep:
                    self._step()
            case "E":
                return [*self.speeds]
            case "G":
                self._counters = [*map(float, arguments)]
            case "H":
                return [(int(count) + 2**31) % 2**32 - 2**31 for count in self._counters]
            case "N" | "O":
                self._readings = self._readings or self.simulation.sense()
                return [*map(int, self._readings[letter == "O"])]
        return []

    def _catch_up(self) -> None:
        steps = int((time.monotonic() - self._last_step) / STEP_TIME)
        self._last_step += steps * STEP_TIME
        for _step in range(steps if any(self.speeds) else min(steps, 1)):
            self._step()

    def _step(self) -> None:
        """The wheels turn, and count, even when the robot is against a wall."""
        self.simulation.step(*self.speeds)
        self._readings = None
        for wheel, speed in enumerate(self.speeds):
            self._counters[wheel] += speed * (SPEED_UNIT / PULSE)


def _receive(client: socket.socket, most: int) -> bytes:
    return _readable(client).recv(most)


def _readable(connection: socket.socket) -> socket.socket:
    while not select.select([connection], [], [], LONGEST_WAIT)[0]:
        pass
    return connection
