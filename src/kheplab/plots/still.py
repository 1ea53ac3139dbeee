"""A picture of a robot in its world at one moment."""

from collections.abc import Iterable

from PIL import Image

from kheplab.plots.robot_drawing import RobotDrawing
from kheplab.plots.sketch import FINE, Sketch
from kheplab.plots.world_picture import world_picture
from kheplab.robot.world import World

SIDE = 400  # pixels


class Stills:
    def __init__(self, world: World) -> None:
        self._floor = world_picture(world, FINE * SIDE)
        self._scale = SIDE / max(world.width, world.height)

    def picture(self, pose: Iterable[float], proximity: Iterable[int], bumped: bool) -> Image.Image:
        x, y, heading = pose
        sketch = Sketch(self._floor.copy())
        drawing = RobotDrawing((self._scale * x, self._scale * y), heading, self._scale)
        drawing.activity(sketch, proximity)
        drawing.body(sketch, bumped)
        drawing.nose(sketch)
        return sketch.finished()
