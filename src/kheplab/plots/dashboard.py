"""The panel beside the world in a video: the robot close up, its readings and its wheels."""

import math
from typing import Any

from PIL import Image

from kheplab.i18n import _
from kheplab.plots import colours
from kheplab.plots.robot_drawing import FAN_LENGTH, IDLE, RobotDrawing
from kheplab.plots.sketch import FINE, Sketch, write
from kheplab.robot.body import MOUNTS, TOP_SPEED

WIDTH, HEIGHT = 340, 520  # pixels
MIDDLE = WIDTH / 2
ROBOT = RobotDrawing((MIDDLE, 212), math.pi / 2, scale=2.05)
WHEEL_ROWS = (434, 466)
BAR_ZERO, BAR_UNIT = 190, 9  # pixels
FOOT = 506


class Dashboard:
    def __init__(self, steps: int) -> None:
        self._steps = steps
        self._blank = Sketch(Image.new("RGB", (FINE * WIDTH, FINE * HEIGHT), colours.PAPER))
        for mount in MOUNTS:
            ROBOT.fan(self._blank, mount, FAN_LENGTH, colours.FAINT)
        for row in WHEEL_ROWS:
            ends = [(BAR_ZERO + side * TOP_SPEED * BAR_UNIT, row) for side in (-1, 1)]
            self._blank.line(ends, colours.FAINT, 16)
        self._headings = [
            ((10, 14), _("Proximity sensors"), True),
            ((10, 400), _("Wheel speeds"), True),
            ((10, WHEEL_ROWS[0]), _("left"), False),
            ((10, WHEEL_ROWS[1]), _("right"), False),
        ]

    def picture(self, step: int, entry: Any, bumped: bool, contacts: int) -> Image.Image:
        """The panel for an `entry` of a trace."""
        proximity, speeds = entry["proximity"].tolist(), (int(entry["left"]), int(entry["right"]))
        sketch = self._blank.part(0, 0, WIDTH, HEIGHT)
        ROBOT.activity(sketch, proximity)
        ROBOT.body(sketch, bumped)
        ROBOT.nose(sketch)
        for row, speed in zip(WHEEL_ROWS, speeds, strict=True):
            colour = colours.POSITIVE if speed > 0 else colours.NEGATIVE
            sketch.line([(BAR_ZERO, row), (BAR_ZERO + speed * BAR_UNIT, row)], colour, 16)
            sketch.line([(BAR_ZERO, row - 11), (BAR_ZERO, row + 11)], colours.MUTED, 1)

        picture = sketch.finished()
        for place, text, bold in self._headings:
            write(picture, place, text, 17 if bold else 14, align=0, bold=bold)
        for sensor, (mount, reading) in enumerate(zip(MOUNTS, proximity, strict=True)):
            x, y = ROBOT.ahead_of(mount, FAN_LENGTH + 15)
            x += math.copysign(11, x - MIDDLE)  # room for four digits
            write(picture, (x, y - 8), f"s{sensor}", 12, colours.MUTED)
            colour = colours.INK if reading > IDLE else colours.MUTED
            write(picture, (x, y + 8), str(reading), 14, colour, bold=reading > IDLE)
        for row, speed in zip(WHEEL_ROWS, speeds, strict=True):
            write(picture, (WIDTH - 14, row), f"{speed:+d}", 15, align=1, bold=True)
        progress = _("step {step} of {steps}", step=step + 1, steps=self._steps)
        write(picture, (10, FOOT), progress, 14, colours.MUTED, align=0)
        colour = colours.CONTACT if contacts else colours.MUTED
        write(picture, (WIDTH - 14, FOOT), _("contacts: {n}", n=contacts), 14, colour, align=1)
        return picture
