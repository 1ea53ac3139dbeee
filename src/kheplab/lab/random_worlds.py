"""Worlds made from a seed, for training and for testing on the unseen."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from kheplab.checks import number, random_seed, whole_number
from kheplab.lab.worlds import outer_walls
from kheplab.robot.objects import CELL, Brick, Cork, Lamp, Wall
from kheplab.robot.world import MOST_OBJECTS, World, grid_shape

# Walls, bricks and corks on each square metre, at a density of 1.
MIXED, SMALL_THINGS = (5, 8, 6), (0, 15, 35)
WALL_LENGTHS = (100, 300)  # mm
BORDER = 40  # mm in which no centre falls
SMALLEST_SIDE = 300  # mm
MOST_DENSITY = 4  # with more, the robot is caged
MAZE_CELLS, MAZE_SHORTCUTS, MAZE_BUMPS = (5, 10), 0.15, 8  # along a side; share of walls; at most


def random_world(
    seed: int | None = None,
    *,
    width: float = 1000,
    height: float = 1000,
    density: float = 1,
    lamps: int = 0,
    small: bool = False,
) -> World:
    """A walled room with walls, bricks and corks strewn about; `density` scales how many.

    With `small`, it has no inner walls and many corks, which can slip between the sensors' rays.
    """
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

    things, (walls, bricks, corks) = outer_walls(width, height), SMALL_THINGS if small else MIXED
    for x, y, degrees, length in places(walls * amount):
        dx = round(length / 2 * math.cos(math.radians(degrees)))
        dy = round(length / 2 * math.sin(math.radians(degrees)))
        things.append(Wall(x - dx, y - dy, x + dx, y + dy))
    things += [Brick(x, y, degrees) for x, y, degrees, _length in places(bricks * amount)]
    things += [Cork(x, y) for x, y, *_rest in places(corks * amount)]
    world = World(things, width=width, height=height, name=f"random:{seed}")

    if not lamps:
        return world
    cells = generator.choice(np.flatnonzero(~world.grid), lamps)  # a buried lamp gives no light
    rows, columns = np.divmod(cells, world.grid.shape[1])
    return world.adding(*map(Lamp, (CELL * columns).tolist(), (CELL * rows).tolist(), strict=True))


def random_maze(seed: int | None = None) -> World:
    """Passages from 90 to 175 mm wide, with a few loops, and some bricks against their walls."""
    from scipy.sparse.csgraph import minimum_spanning_tree

    seed = random_seed(seed)
    generator = np.random.default_rng(seed)
    cells = int(generator.integers(*MAZE_CELLS))
    lines = np.linspace(10, 990, cells + 1).round().tolist()
    between, costs = {}, np.zeros((cells**2, cells**2))  # by the numbers of two neighbouring cells
    for row, column in product(range(cells), range(cells - 1)):
        along, start, end = lines[column + 1], lines[row], lines[row + 1]
        between[row * cells + column, row * cells + column + 1] = Wall(along, start, along, end)
        between[column * cells + row, (column + 1) * cells + row] = Wall(start, along, end, along)
    costs[*np.transpose([*between])] = 1 + generator.random(len(between))
    doors = minimum_spanning_tree(costs).toarray() > 0
    walls = [
        wall
        for pair, wall in between.items()
        if not doors[pair] and generator.random() > MAZE_SHORTCUTS
    ]
    bumps = [
        Brick(walls[n].x1, walls[n].y1, int(generator.integers(180)))
        for n in generator.choice(len(walls), generator.integers(MAZE_BUMPS + 1))
    ]
    return World([*outer_walls(), *walls, *bumps], name=f"maze:{seed}")


def _named(kind: str, **options: Any) -> Callable[[int], World]:
    return lambda seed: replace(random_world(seed, **options), name=f"{kind}:{seed}")


GENERATORS: dict[str, Callable[[int], World]] = {
    "random": random_world,
    "sparse": _named("sparse", density=0.3),
    "dense": _named("dense", density=2.5),
    "gravel": _named("gravel", small=True),
    "lit": _named("lit", density=0.6, lamps=3),
    "maze": random_maze,
}
