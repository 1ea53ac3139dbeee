from math import pi

import numpy as np
import pytest
import twins
from samples import OWN, REFERENCE, columns, needs_reference, read_table, rough_world

import kheplab as kl
from kheplab.robot import arena, proximity
from kheplab.robot.angles import cos_sin

RECORDED = [pytest.param(OWN / "yard.world", OWN / "yard_sensors.csv", id="yard")] + [
    pytest.param(
        REFERENCE / f"worlds/{name}.world",
        REFERENCE / f"golden/sensors/{name}.csv",
        id=name,
        marks=needs_reference,
    )
    for name in ("T", "chaos", "circle", "first", "home", "lamp", "maze")
]


def poses_of(table):
    return np.column_stack([table["x"], table["y"], table["alpha"]])


@pytest.mark.parametrize(("world", "recorded"), RECORDED)
def test_readings_equal_khepera_simulators(world, recorded):
    table = read_table(recorded)
    readings = kl.sense(kl.load_world(world), poses_of(table), noise=False)
    np.testing.assert_array_equal(readings.proximity, columns(table, "prox{}"))
    np.testing.assert_array_equal(readings.light, columns(table, "light{}"))


@pytest.mark.parametrize(("world", "recorded"), RECORDED)
def test_noisy_means_agree_with_khepera_simulators(world, recorded):
    table = read_table(recorded)
    readings = kl.sense(kl.load_world(world), np.repeat(poses_of(table), 4000, axis=0), seed=1)
    proximity, light = (values.reshape(len(table), -1, 8).mean(axis=1) for values in readings)
    assert np.abs(proximity - columns(table, "prox{}_mean")).max() <= 5
    assert np.abs(light - columns(table, "light{}_mean")).max() <= 2


@pytest.mark.parametrize("seed", range(4))
def test_noisy_readings_equal_their_twins_anywhere(seed):
    world, rng = rough_world(seed), np.random.default_rng(seed)
    poses = rng.uniform((-120, -120, -10), (world.width + 120, world.height + 120, 10), (500, 3))
    poses[:100, 2] = rng.choice([-pi, -pi / 2, 0, pi / 2, pi], 100)  # where rounding decides
    poses[:50, :2] = poses[:50, :2].round()
    poses[-1, :2] = 1e15, -1e15
    readings = kl.sense(world, poses, seed=seed)
    for run, (x, y, heading) in enumerate(poses):
        pose = x, y, twins.wrap(heading)
        assert readings.proximity[run].tolist() == twins.proximity(
            world, pose, twins.noise(seed, run, 0)
        )
        assert readings.light[run].tolist() == twins.light(world, pose, twins.noise(seed, run, 1))


def test_a_lone_cell_is_never_missed_by_the_shortcut():
    grid = np.zeros((200, 200), bool)
    grid[100, 100] = True
    world, rng = kl.World.from_grid(grid), np.random.default_rng(0)
    poses = rng.uniform((110, 110, -pi), (290, 290, pi), (10_000, 3))
    expected = [twins.proximity(world, pose) for pose in poses.tolist()]
    np.testing.assert_array_equal(kl.sense(world, poses, noise=False).proximity, expected)


def test_a_sensors_window_holds_all_its_points():
    angles = np.linspace(-pi, pi, 36_001)[:, np.newaxis]
    cos, sin, ahead, right = np.cos(angles), np.sin(angles), proximity.AHEAD, proximity.RIGHT
    for nudge in -1e-9, 1e-9:
        cells = [
            np.trunc(ahead * along + right * across + nudge)
            - np.floor(proximity.WINDOW_AHEAD * along - proximity.WINDOW_CORNER - nudge)
            for along, across in ((cos, sin), (-sin, cos))
        ]
        assert np.min(cells) >= 0 and np.max(cells) <= arena.STRIP_WIDTH - arena.STRIP_STEP
        gaps = np.abs(np.add(cells, 0.5 - arena.WINDOW_MIDDLE)) - 0.5
        assert (gaps**2).sum(axis=0).max() <= arena.WINDOW_REACH


def test_a_flat_wall_gives_the_known_levels():
    poses = [(x, 500, 0) for x in range(880, 973)]
    assert set(kl.sense(kl.World(), poses, noise=False).proximity[:, 2]) == {
        3,
        40,
        160,
        280,
        770,
        1023,
    }


def test_cos_sin_is_as_good_as_the_librarys():
    angles = np.linspace(-pi, pi, 100_001)
    np.testing.assert_allclose(
        cos_sin(angles), (np.cos(angles), np.sin(angles)), rtol=0, atol=3e-16
    )


def test_each_reading_draws_new_noise():
    simulation = kl.Simulation(kl.World(), (500, 500, 0), seed=1)
    proximity, light = np.array([simulation.sense() for _ in range(500)]).swapaxes(0, 1)
    assert set(proximity.flat) == set(range(7))
    assert (light.min(), light.max()) == (476, 525)


@pytest.mark.parametrize("degrees", range(0, 360, 15))
def test_a_thin_wall_casts_a_shadow_if_the_world_has_them(degrees):
    heading = np.radians(degrees)
    ahead, side = (
        np.array([np.cos(heading), -np.sin(heading)]),
        np.array([np.sin(heading), np.cos(heading)]),
    )
    lamp = kl.Lamp(*500 + 150 * ahead)

    def front(distance, shadows):
        middle = 500 + distance * ahead
        wall = kl.Wall(*middle - 60 * side, *middle + 60 * side, thickness=2)
        world = kl.World([lamp, wall], shadows=shadows)
        return kl.sense(world, [(500, 500, heading)], noise=False).light[0, 2]

    assert front(100, shadows=True) == 500
    assert front(200, shadows=True) == front(100, shadows=False) < 300


def test_an_unlit_lamp_gives_no_light():
    world = kl.World([kl.Lamp(550, 500, lit=False)])
    assert (kl.sense(world, [(500, 500, 0)], noise=False).light == 500).all()


@pytest.mark.parametrize("poses", [[1, 2, 3], [[1, 2]], [[1, np.nan, 0]], "here"])
def test_bad_poses_are_refused(poses):
    with pytest.raises(kl.InputError, match="poses"):
        kl.sense(kl.World(), poses)
