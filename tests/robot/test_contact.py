import math

import numpy as np
import pytest
import twins
from hypothesis import given
from hypothesis import strategies as st
from samples import rough_world
from scipy import ndimage

import kheplab as kl
from kheplab.robot.arena import MARGIN
from kheplab.robot.space import space_of

RADIUS = 27.5
WORLDS = [rough_world(seed) for seed in range(4)] + [kl.load_world("clutter")]
speeds = st.sampled_from([10, 10, 10, 9, -10, 1000]) | st.integers(-12, 12)
commands = st.lists(st.tuples(speeds, speeds, st.integers(1, 80)), min_size=5, max_size=12)
modes = st.sampled_from(["slide", "slide", "block", "stop"])


@given(st.sampled_from(WORLDS), st.integers(0, 10**6), modes, commands)
def test_the_body_never_overlaps_anything(world, seed, mode, commands):
    simulation = kl.Simulation(world, seed=seed, contact=mode)
    for left, right, repeats in commands:
        for _ in range(repeats):
            before = simulation.pose
            simulation.step(left, right)
            assert twins.distance_to_obstacle(world, *simulation.pose[:2]) >= RADIUS - 1e-9
            assert math.dist(before[:2], simulation.pose[:2]) <= 5.5


@given(st.booleans(), st.integers(0, 10**6), modes, commands)
def test_the_body_never_crosses_a_wall_one_cell_thick(diagonal, seed, mode, commands):
    rows, columns = np.indices((100, 100))
    world = kl.World.from_grid(rows == (columns if diagonal else 50))
    simulation = kl.Simulation(world, (160, 40, seed), seed=seed, contact=mode)
    for left, right, repeats in commands:
        for _ in range(repeats):
            simulation.step(left, right)
            x, y, _heading = simulation.pose
            assert 0 < y < (x if diagonal else 100)
            assert x < 200


@pytest.mark.parametrize("world", WORLDS)
def test_contact_is_reported_when_the_wanted_step_would_overlap(world):
    simulation, rng, contacts = (
        kl.Simulation(world, seed=1, noise=False),
        np.random.default_rng(1),
        0,
    )
    for left, right in np.repeat(rng.integers(-4, 11, (60, 2)), 40, axis=0).tolist():
        wanted = twins.roll(simulation.pose, left, right)
        simulation.step(left, right)
        room = twins.distance_to_obstacle(world, *wanted[:2]) - RADIUS
        contacts += simulation.bumped
        if simulation.bumped:
            assert room < 1  # half a cell, the most by which the test errs on the safe side
        else:
            assert simulation.pose == pytest.approx(wanted)
    assert contacts > 100


def test_the_clearance_map_is_scipys_distance_transform():
    world = rough_world(1)
    corners = ndimage.binary_dilation(
        np.pad(world.grid, MARGIN, constant_values=1), [[0, 0, 0], [0, 1, 1], [0, 1, 1]]
    )
    expected = np.minimum(np.rint(ndimage.distance_transform_edt(~corners) ** 2), 255)
    np.testing.assert_array_equal(space_of(world).arena.clearance, expected)


def run_into_the_top_wall(mode, heading, steps=20):
    simulation = kl.Simulation(kl.World(), (500, 40, heading), noise=False, contact=mode)
    for _ in range(steps):
        simulation.step(10, 10)
    assert simulation.bumped
    return simulation


def test_sliding_keeps_the_motion_along_the_wall():
    x, y, heading = run_into_the_top_wall("slide", math.pi / 3).pose
    assert (x, y, heading) == pytest.approx((500 + 20 * 2.5, RADIUS, math.pi / 3), abs=0.02)


def test_blocking_holds_the_robot_where_it_was():
    simulation = run_into_the_top_wall("block", math.pi / 3)
    assert simulation.pose[:2] == pytest.approx((505, 40 - 10 * math.sin(math.pi / 3)))
    assert not simulation.stopped


def test_stopping_ends_the_run_until_the_robot_is_lifted():
    simulation = run_into_the_top_wall("stop", math.pi / 2)
    simulation.step(-10, -10)
    assert (simulation.stopped, simulation.steps, simulation.pose.y) == (True, 3, 30)
    simulation.pose = (100, 100, 0)
    simulation.step(10, 10)
    assert simulation.pose == (105, 100, 0)


def test_touching_a_wall_is_not_contact():
    simulation = kl.Simulation(kl.World(), (100.3, RADIUS, 0), noise=False)
    for speed in [0, 1, 3, 7, 10] * 10:
        simulation.step(speed, speed)
        assert not simulation.bumped


@pytest.mark.parametrize("mode", ["slide", "block"])
@pytest.mark.parametrize("opening", [20, 40, 90, 150])
def test_a_wedged_robot_can_turn_and_back_away(mode, opening):
    dx, dy = 700 * np.cos(np.radians(opening / 2)), 700 * np.sin(np.radians(opening / 2))
    world = kl.World([kl.Wall(900, 500, 900 - dx, 500 + side * dy) for side in (-1, 1)])
    for seed in range(10):
        simulation = kl.Simulation(world, (400, 500, 0.01 * seed), seed=seed, contact=mode)
        for _ in range(200):
            simulation.step(10, 10)
        wedged = simulation.pose
        assert simulation.bumped
        simulation.step(-1, 1)
        assert not simulation.bumped
        assert simulation.pose.heading > wedged.heading
        for _ in range(10):
            simulation.step(-10, -10)
        assert simulation.pose.x < wedged.x - 40


def test_near_misses_are_the_steps_that_end_within_about_three_mm():
    world = kl.load_world("clutter")
    run = kl.drive(kl.load_controller("classic"), world, steps=3000, seed=18)
    ends = [*zip(run.trace["x"][1:], run.trace["y"][1:], strict=True), run.final_pose[:2]]
    gaps = np.array([twins.distance_to_obstacle(world, x, y) for x, y in ends]) - RADIUS
    assert 0 < run.trace["bumped"].sum() <= run.scores.near_misses
    assert (gaps < 0.05).sum() <= run.scores.near_misses <= (gaps < 4.4).sum() < 3000
