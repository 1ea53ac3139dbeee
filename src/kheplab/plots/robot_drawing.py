"""The robot from above, with a fan for each sensor's activity."""

import math
from collections.abc import Iterable

from kheplab.plots import colours
from kheplab.plots.sketch import Pen, Point
from kheplab.robot.body import MOUNTS, RADIUS, TOUCHING, WHEEL_BASE, Mount

FAN_START = 4  # mm; a sensor sits this far inside the rim
FAN_LENGTH = 27  # mm, for the largest reading
FAN_ANGLES = (-0.3, -0.15, 0, 0.15, 0.3)  # radians
IDLE = 6  # the largest reading with nothing in reach
REACH = RADIUS + FAN_START + FAN_LENGTH  # mm


class RobotDrawing:
    """The robot at a place in a picture, at `scale` pixels to the mm."""

    def __init__(self, centre: Point, heading: float, scale: float) -> None:
        self._centre, self._scale = centre, scale
        self._cos, self._sin = scale * math.cos(heading), scale * math.sin(heading)

    def at(self, forward: float, left: float) -> Point:
        """The pixel of a point given in mm from the robot's centre."""
        x, y = self._centre
        return (
            x + forward * self._cos - left * self._sin,
            y - forward * self._sin - left * self._cos,
        )

    def ahead_of(self, mount: Mount, distance: float, turn: float = 0) -> Point:
        cos, sin = math.cos(mount.angle + turn), math.sin(mount.angle + turn)
        return self.at(mount.forward + distance * cos, mount.left + distance * sin)

    def fan(self, pen: Pen, mount: Mount, length: float, colour: str) -> None:
        arc = (self.ahead_of(mount, FAN_START + length, turn) for turn in FAN_ANGLES)
        pen.polygon([self.ahead_of(mount, 0), *arc], colour)

    def activity(
        self, pen: Pen, proximity: Iterable[int], mounts: Iterable[Mount] = MOUNTS
    ) -> None:
        """A fan's area is in proportion to the reading."""
        for mount, reading in zip(mounts, proximity, strict=True):
            if reading > IDLE:
                self.fan(pen, mount, FAN_LENGTH * math.sqrt(reading / TOUCHING), colours.SIGNAL)

    def body(self, pen: Pen, bumped: bool) -> None:
        pen.disc(self._centre, RADIUS * self._scale, colours.CONTACT if bumped else colours.BODY)
        for side in -1, 1:
            left = side * (WHEEL_BASE / 2 - 1.5)
            pen.line([self.at(-6.5, left), self.at(6.5, left)], colours.INK, 4 * self._scale)

    def nose(self, pen: Pen) -> None:
        corners = [(21, 0), (-7, 12), (-1, 0), (-7, -12)]
        pen.polygon([self.at(*corner) for corner in corners], colours.PAPER)
