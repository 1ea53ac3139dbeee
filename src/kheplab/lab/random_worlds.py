"""Worlds made from a seed, for training and for testing on the unseen."""

import math

import numpy as np

from kheplab.checks import number, random_seed, whole_number
from kheplab.lab.worlds import outer_walls
from kheplab.robot.objects import CELL, Brick, Cork, Lamp, Wall
from kheplab.robot.world import MOST_OBJECTS, World, grid_shape

WALLS, BRICKS, CORKS = 5, 8, 6  # on each square metre, at a density of 1
WALL_LENGTHS = (100, 300)  # mm
BORDER = 40  # mm in which no centre falls
SMALLEST_SIDE = 300  # mm
MOST_DENSITY = 4  # with more, the robot is caged


def random_world(
    seed: int | None = None,
    *,
    width: float = 1000,
    height: float = 1000,
    density: float = 1,
    lamps: int = 0,
) -> World:
    """A walled room with walls, bricks and corks strewn about; `density` scales how many."""
    seed = random_seed(seed)
    grid_shape(number("width", width, SMALLEST_SIDE), number("height", height, SMALLEST_SIDE))
    amount = number("density", density, 0, MOST_DENSITY) * width * height / 1000**2
    lamps = whole_number("lamps", lamps, 0, MOST_OBJECTS)
    generator = np.random.default_rng(seed)

    def places(count: float) -> list[list[int]]:
        """Rows of x, y, degrees and length."""
        low = (BORDER, BORDER, 0, WALL_LENGTHS[0])
        high = (width - BORDER, height - BORDER, 180, WALL_LENGTHS[1])
        return generator.uniform(low, high, (round(count), 4)).astype(int).tolist()  # type: ignore[no-any-return]

    things = outer_walls(width, height)
    for x, y, degrees, length in places(WALLS * amount):
        dx = round(length / 2 * math.cos(math.radians(degrees)))
        dy = round(length / 2 * math.sin(math.radians(degrees)))
        things.append(Wall(x - dx, y - dy, x + dx, y + dy))
    things += [Brick(x, y, degrees) for x, y, degrees, _length in places(BRICKS * amount)]
    things += [Cork(x, y) for x, y, *_rest in places(CORKS * amount)]
    world = World(things, width=width, height=height, name=f"random:{seed}")

    if not lamps:
        return world
    cells = generator.choice(np.flatnonzero(~world.grid), lamps)  # a buried lamp gives no light
    rows, columns = np.divmod(cells, world.grid.shape[1])
    return world.adding(*map(Lamp, (CELL * columns).tolist(), (CELL * rows).tolist()))
