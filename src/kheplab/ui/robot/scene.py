"""What the canvas shows over the floor: trails, contacts, robots, and the editor's boxes."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kheplab.desk.driving import Moment
from kheplab.desk.robot import RobotDesk
from kheplab.plots import colours
from kheplab.plots.robot_drawing import RobotDrawing
from kheplab.robot.body import RADIUS
from kheplab.robot.objects import Thing
from kheplab.ui.markup import path
from kheplab.ui.page import FRAME
from kheplab.ui.robot.shapes import Shapes

TRAIL_STEPS, FRESH_STEPS, STEPS_A_POINT = 1_500, 150, 3
MARK_SPACING, MOST_MARKS = 14, 150  # mm, and marks
FASTEST_GLIDE = 300  # steps a second; past that a straight glide would cut through walls
KNOB_AT, KNOB_RADIUS = 68, 10  # mm ahead of the centre: the handle that turns the robot
OWN_FRAME = RobotDrawing((0, 0), 0, 1)


def scene(desk: RobotDesk, moment: Moment, is_editing: bool) -> dict[str, Any]:
    driving, under, over, robots = desk.driving, Shapes(), Shapes(), []
    thin = max(driving.world.width, driving.world.height) / 500  # about a pixel
    for robot, pose in enumerate(driving.poses.round(3).tolist()):
        in_focus, shapes = robot == driving.focus, Shapes()
        trace = driving.trace_until_shown(robot, TRAIL_STEPS if in_focus else FRESH_STEPS)
        _trail(under, trace, pose, driving.shown_step, thin, in_focus)
        if in_focus:
            OWN_FRAME.activity(shapes, moment.readings.proximity, driving.driver.body.mounts)
        if in_focus and not desk.is_running:
            shapes.line([(0, 0), (KNOB_AT, 0)], colours.DEEP_BODY, 1.5 * thin)
            shapes.disc((KNOB_AT, 0), KNOB_RADIUS, colours.PAPER)
            shapes.disc((KNOB_AT, 0), KNOB_RADIUS, colours.DEEP_BODY, 2 * thin)
        OWN_FRAME.body(shapes, False)
        OWN_FRAME.nose(shapes)
        if not in_focus:
            shapes.disc((0, 0), RADIUS, colours.PAPER + "70")
        elif moment.bumped:
            shapes.disc((0, 0), RADIUS - 1, colours.CONTACT, 5)
        robots.append({"pose": pose, "shapes": shapes})
    if is_editing:
        _outline(over, desk.editing.chosen, thin, filled=False)
        _outline(over, desk.editing.draft, thin, filled=True)
    glides = desk.is_running and 0 < desk.pace <= FASTEST_GLIDE
    glide = 1200 * max(FRAME, 1 / desk.pace) if glides else 0  # ms, with a little to spare
    return {"under": under, "robots": robots, "over": over, "glide": round(glide)}


def knob_of(pose: NDArray[np.float64]) -> tuple[float, float]:
    x, y, heading = pose.tolist()
    return x + KNOB_AT * math.cos(heading), y - KNOB_AT * math.sin(heading)


def _trail(
    shapes: Shapes, trace: NDArray[Any], pose: list[float], end: int, thin: float, in_focus: bool
) -> None:
    points = np.column_stack([trace["x"], trace["y"]]).round()
    kept = points[(len(trace) - end) % STEPS_A_POINT :: STEPS_A_POINT]  # the same steps each frame
    kept = np.vstack([kept, pose[:2]])
    fresh = FRESH_STEPS // STEPS_A_POINT
    shapes.append((path(kept[: 1 - fresh]), colours.TRAIL + "55", 1.6 * thin))
    shapes.append((path(kept[-fresh:]), colours.TRAIL + "55" * (not in_focus), 2.2 * thin))

    touches = trace[trace["bumped"]][::-1]
    squares = np.column_stack([touches["x"], touches["y"]]) // MARK_SPACING @ (1, 1e5)
    touches = touches[np.unique(squares, return_index=True)[1][:MOST_MARKS]]
    arm = round(3.5 * thin)
    cross = f"m{-arm} {-arm}l{2 * arm} {2 * arm}m0 {-2 * arm}l{-2 * arm} {2 * arm}"
    crosses = "".join(f"M{x:.0f} {y:.0f}{cross}" for x, y in touches[["x", "y"]].tolist())
    shapes.append((crosses, colours.CONTACT, 2 * thin))


def _outline(shapes: Shapes, thing: Thing | None, thin: float, filled: bool) -> None:
    if thing is None:
        return
    box = thing.box
    if filled and box.length == box.width:
        shapes.disc((box.x, box.y), box.width / 2, colours.TRAIL + "aa")
    elif filled:
        shapes.append((path(box.corners(), closed=True), colours.TRAIL + "aa", 0))
    else:
        shapes.append((path(box.corners(3 * thin), closed=True), colours.SIGNAL, 2.5 * thin))
