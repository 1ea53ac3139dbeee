import numpy as np
import pytest
import twins

import kheplab as kl


@pytest.mark.parametrize(
    ("thing", "rows", "columns", "cells"),
    [
        (kl.Brick(500, 500), 11, 27, 297),
        (kl.Brick(500, 500, 90), 27, 11, 297),
        (kl.Brick(500, 500, 180), 11, 25, 275),
        (kl.Cork(500, 500), 9, 9, 61),
        (kl.Wall(100, 100, 900, 100), 10, 410, 4100),
        (kl.Wall(101, 900, 101, 100, thickness=2), 401, 1, 401),
        (kl.Wall(*np.uint16([200, 100, 100, 100])), 10, 60, 600),
        (kl.Cork(0, 999), 5, 5, 20),
        (kl.Cork(-50, 5000), 0, 0, 0),
        (kl.Lamp(500, 500), 0, 0, 0),
    ],
)
def test_footprints(thing, rows, columns, cells):
    grid = kl.World([thing]).grid
    assert (grid.any(axis=1).sum(), grid.any(axis=0).sum(), grid.sum()) == (rows, columns, cells)


def test_a_long_slanting_wall_is_the_cells_near_its_line():
    start, end = np.array([100.3, 200.1]), np.array([2700.7, 1800.9])
    world = kl.World([kl.Wall(*start, *end, 30, rounded=True)], width=3000, height=2000)
    centres = np.moveaxis(np.indices(world.grid.shape)[::-1], 0, -1) * 2 + 1 - start
    share = (centres @ (end - start) / np.sum((end - start) ** 2)).clip(0, 1)
    distance = np.linalg.norm(centres - share[..., None] * (end - start), axis=-1)
    np.testing.assert_array_equal(world.grid, distance <= 15)


def test_edits_update_the_grid_and_spare_the_base():
    picture = np.zeros((100, 150), bool)
    picture[50] = True
    world, brick = kl.World.from_grid(picture), kl.Brick(100, 100, 30)
    assert (world.width, world.height) == (300, 200)
    assert world.adding(brick).grid.sum() > world.grid.sum()
    np.testing.assert_array_equal(world.adding(brick).removing(brick).grid, picture)


def test_an_object_added_over_a_gap_is_solid():
    world = kl.World.from_grid(np.zeros((100, 100)), [kl.Brick(100, 100)])
    assert (world.grid.sum(), world.adding(kl.Cork(100, 100)).grid.sum()) == (0, 61)
    assert world.rescanned().grid.sum() == 297


def starts(world):
    return np.array([kl.Simulation(world, seed=seed).pose for seed in range(200)])


def test_random_starts_fill_the_largest_region():
    world = kl.World([kl.Wall(300, 0, 300, 1000)])
    poses = starts(world)
    assert all(twins.distance_to_obstacle(world, x, y) >= 27.5 for x, y, _ in poses)
    np.testing.assert_allclose(poses.min(axis=0), (338, 28, -np.pi), rtol=0.05, atol=15)
    np.testing.assert_allclose(poses.max(axis=0), (972, 972, np.pi), rtol=0.05)


def test_a_start_area_overrides_the_largest_region():
    poses = starts(kl.World([kl.Wall(300, 0, 300, 1000)], start_area=(0, 400, 200, 500)))
    assert ((poses[:, 0] < 200) & (poses[:, 1] > 400) & (poses[:, 1] < 500)).all()


FULL = np.ones((100, 100))


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: kl.Simulation(kl.World.from_grid(FULL)), "no free space"),
        (lambda: kl.Simulation(kl.World.from_grid(FULL), (100, 100, 0)), "no free space"),
        (lambda: kl.Simulation(kl.World(width=50)), "no free space"),
        (lambda: kl.Simulation(kl.World(start_area=(0, 0, 9, 9))), "start area"),
        (lambda: kl.Simulation(kl.World(), (10, 501, 0)), r"inside a wall.*\(29, 501\)"),
        (lambda: kl.Simulation(kl.World(), (-5, 500, 0)), "outside"),
        (lambda: kl.Simulation(kl.World(), (np.nan, 500, 0)), "NaN"),
        (lambda: kl.Simulation(kl.World(), (500, 500)), "shape"),
        (lambda: kl.Simulation(kl.World(), contact="bounce"), "slide, block, stop"),
        (lambda: kl.Simulation("maze"), "kheplab.World"),
        (lambda: kl.World(width=99_999, height=99_999), "too large"),
        (lambda: kl.World(width=-1), "width"),
        (lambda: kl.World([(1, 2)]), "bricks"),
        (lambda: kl.World().removing(kl.Cork(1, 2)), "has no Cork"),
        (lambda: kl.World.from_grid([1, 0]), "shape"),
        (lambda: kl.World.from_grid([[np.nan]]), "NaN"),
        (lambda: kl.Brick(np.nan, 1), "Brick.x"),
        (lambda: kl.Wall(0, 0, 9, 9, thickness=0), "thickness"),
    ],
)
def test_bad_input_names_its_cause(attempt, cause):
    with pytest.raises(kl.InputError, match=cause):
        attempt()
