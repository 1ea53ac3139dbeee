"""The robot close up: what each numbered sensor reads, and how its wheels turn."""

import math
from collections.abc import Iterator, Sequence

from kheplab.desk.driving import Moment
from kheplab.i18n import _
from kheplab.lab.reaction import in_words
from kheplab.plots import colours
from kheplab.plots.robot_drawing import RobotDrawing
from kheplab.robot.body import MOUNTS, TOP_SPEED, Mount
from kheplab.ui.markup import Tree, figure, path, svg, tag, text
from kheplab.ui.robot.shapes import Shapes

WIDTH, HEIGHT, SCALE = 280, 226, 1.55  # pixels, and pixels to the mm
CENTRE = (WIDTH / 2, 124)
# Where each sensor's numbers are written, from the centre.
LABELS = (
    (-112, -8),
    (-86, -68),
    (-29, -104),
    (29, -104),
    (86, -68),
    (112, -8),
    (64, 66),
    (-64, 66),
)
WHEEL_ARROW = 24  # pixels at top speed


def close_up(moment: Moment, mounts: Sequence[Mount]) -> Tree:
    robot, shapes = RobotDrawing(CENTRE, math.pi / 2, SCALE), Shapes()
    robot.activity(shapes, moment.readings.proximity, mounts)
    robot.body(shapes, False)
    if moment.bumped:
        shapes.disc(CENTRE, 27.5 * SCALE, colours.CONTACT, 4)
    parts = [
        tag(
            "path", d=outline, stroke_width=width or None, **{"stroke" if width else "fill": colour}
        )
        for outline, colour, width in shapes
    ]
    for sensor, (dx, dy) in enumerate(LABELS):
        x, y = robot.ahead_of(MOUNTS[sensor], 3)
        parts += [
            tag("circle", cx=x, cy=y, r=7.5, cls="sensor"),
            text(x, y, sensor, "sensor-number"),
        ]
        x, y = CENTRE[0] + dx, CENTRE[1] + dy
        parts.append(text(x, y - 7, moment.readings.proximity[sensor], "proximity"))
        parts.append(text(x, y + 9, f"☼ {moment.readings.light[sensor]}", "light-reading"))
    action = in_words(*moment.speeds) + (" · " + _("touching")) * moment.bumped
    parts.append(text(CENTRE[0], HEIGHT - 7, action, "action"))
    wheels = (
        _wheel(CENTRE[0] + dx, speed) for dx, speed in zip((-15, 15), moment.speeds, strict=True)
    )
    return svg(
        WIDTH,
        HEIGHT,
        _("The robot close up"),
        tag("g", *parts, fill="none"),
        wheels,
        cls="close-up",
    )


def _wheel(x: float, speed: int) -> Iterator[Tree]:
    y, way = CENTRE[1], math.copysign(1, speed)
    yield text(x, y, figure(speed, 0), "wheel-speed")
    if speed:
        tip = y - way * (14 + (WHEEL_ARROW - 8) * abs(speed) / TOP_SPEED)
        head = path([(x - 5, tip + 5 * way), (x, tip), (x + 5, tip + 5 * way)])
        yield tag("path", d=path([(x, y - 10 * way), (x, tip)]) + head, cls="wheel-arrow")
