"""A real Khepera on the desk. A thread talks to it, so a slow line never holds up the page."""

import copy
import re
import threading
import time
from collections.abc import Callable
from contextlib import closing

from serial.tools.list_ports import comports

from kheplab.checks import shown
from kheplab.control.controller import NetworkController
from kheplab.control.emulator import STEP_TIME
from kheplab.control.real_robot import Khepera
from kheplab.desk.driving import Hand, Moment, moment_of
from kheplab.errors import InputError, KheplabError
from kheplab.i18n import _

# pyserial's other addresses can name any file or any host.
PORT = re.compile(
    r"COM\d{1,3}|/dev/(tty\w+|rfcomm\d+|(cu|tty)\.[\w.-]+|pts/\d+|serial/by-id/\w[\w.:+-]*)"
    r"|socket://(localhost|127\.0\.0\.1):\d{1,5}",
    re.IGNORECASE,
)


def ports() -> list[str]:
    """Those of USB adapters, which is how a Khepera reaches a computer today."""
    return [port.device for port in comports() if port.vid and PORT.fullmatch(port.device)]


class Link:
    """It senses all the time, and drives only while `running`. The motors stop however it ends."""

    def __init__(self, port: str, baud: int, driver: NetworkController) -> None:
        if not PORT.fullmatch(port):
            message = _(
                "{port} is not a serial port, such as /dev/ttyUSB0 or COM3, nor an emulator on "
                "this computer, such as socket://localhost:5000.",
                port=shown(port),
            )
            raise InputError(message)
        self.port, self.driver, self.steps = port, driver, 0
        self.hand: Hand | None = None
        self.running, self.steps_owed = False, 0
        self._ending = threading.Event()
        self._robot = Khepera(port, baud).__enter__()
        try:
            self.moment = moment_of(copy.copy(driver), self._robot.sense())
        except KheplabError:
            self._robot.close()
            raise

    def close(self) -> None:
        self._ending.set()

    def follow(self, on_step: Callable[[Moment], object]) -> None:
        """Until `close`, or until the line fails."""
        driver = mind = None
        with closing(self._robot):
            while not self._ending.is_set():
                due, readings = time.monotonic() + STEP_TIME, self._robot.sense()
                if mind is None or driver is not self.driver:
                    mind = copy.copy(driver := self.driver)
                if self.running or self.steps_owed:
                    self.steps_owed, self.steps = max(self.steps_owed - 1, 0), self.steps + 1
                    speeds = mind(readings)
                    moment = Moment(readings, speeds, False, mind.workings)
                    if self.hand:
                        moment = moment._replace(speeds=self.hand.speeds)
                else:
                    moment = moment_of(mind, readings)._replace(speeds=(0, 0))
                self._robot.step(*moment.speeds)
                self.moment = moment
                on_step(moment)
                self._ending.wait(due - time.monotonic())
