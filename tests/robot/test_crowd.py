from math import atan2, cos, hypot, pi, trunc

import numpy as np
import pytest
import twins
from PIL import Image
from samples import OWN, REFERENCE, columns, needs_reference, read_table, rough_world
from scipy.spatial.distance import pdist

import kheplab as kl
from kheplab.plots import video


def twin_proximity(world, poses, robot):
    """The published formula, with no walls between the robots."""
    readings = []
    for plain, (x, y, angle) in zip(
        twins.proximity(world, poses[robot]), twins.sensors(*poses[robot]), strict=True
    ):
        offers = [0]
        for other_x, other_y, _heading in np.delete(poses, robot, axis=0):
            dx, dy = trunc(other_x) - x, trunc(other_y) - y
            gap, bearing = hypot(dx, dy) - 27.5, twins.wrap(-angle - atan2(dy, dx))
            if gap < 50 and abs(bearing) < pi / 3:
                offers.append(trunc(cos(bearing) * (50 - gap) * (1023 - plain) / 50))
        readings.append(plain + max(offers))
    return readings


def test_robots_see_one_another_by_the_formula():
    world = kl.World(width=700, height=600)
    crowd = kl.Crowd(world, 45, seed=1, noise=False)
    for _ in range(9):  # the lists of neighbours must hold between two searches
        expected = [twin_proximity(world, crowd.poses, robot) for robot in range(45)]
        assert crowd.sense().proximity.tolist() == expected
        crowd.step([(10, 10)] * 45)
    assert (np.array(expected) != kl.sense(world, crowd.poses, noise=False).proximity).mean() > 0.3


@needs_reference
def test_readings_agree_with_khepera_simulator_where_nothing_overlaps():
    world, table = (
        kl.load_world(REFERENCE / "worlds/home.world"),
        read_table(REFERENCE / "golden/multi/home.csv"),
    )
    compared = 0
    for row, expected in zip(table, columns(table, "prox{}"), strict=True):
        poses = [row.tolist()[:3], (row["x1"], row["y1"], 0), (row["x2"], row["y2"], 0)]
        try:
            crowd = kl.Crowd(world, poses, noise=False)
        except kl.InputError:
            continue
        assert crowd.sense().proximity[0].tolist() == expected.tolist()
        compared += 1
    assert compared > 50


def test_a_wall_hides_a_robot():
    grid, poses = np.zeros((200, 200), bool), [(150, 200, 0), (230, 200, pi)]
    assert kl.Crowd(kl.World.from_grid(grid), poses, noise=False).sense().proximity[0, 2] > 400
    grid[:, 100] = True
    world = kl.World.from_grid(grid)
    alone = kl.sense(world, poses, noise=False).proximity
    assert kl.Crowd(world, poses, noise=False).sense().proximity.tolist() == alone.tolist()


@pytest.mark.parametrize("contact", ["slide", "block"])
def test_robots_never_overlap_one_another_or_a_wall(contact):
    world, rng = rough_world(1), np.random.default_rng(0)
    crowd = kl.Crowd(world, 8, seed=1, contact=contact)
    bumps = 0
    for step in range(600):
        if step % 40 == 0:
            speeds = rng.integers(-4, 14, (8, 2))
        before = crowd.poses
        crowd.step(speeds)
        assert pdist(crowd.poses[:, :2]).min() >= 55
        assert np.hypot(*(crowd.poses - before)[:, :2].T).max() <= 5.51
        assert min(twins.distance_to_obstacle(world, x, y) for x, y, _ in crowd.poses) >= 27.5
        bumps += crowd.bumped.sum()
    assert bumps > 500


def test_a_robot_slides_round_another_and_can_back_away():
    crowd = kl.Crowd(kl.World(), [(400, 500, 0), (500, 520, 0)], noise=False)
    for _ in range(60):
        crowd.step([(10, 10), (0, 0)])
    assert crowd.poses[0, 0] > 600
    assert crowd.poses[1].tolist() == [500, 520, 0]
    crowd = kl.Crowd(kl.World(), [(445, 500, 0), (500, 500, 0)], noise=False)
    crowd.step([(-10, -10), (0, 0)])
    assert (crowd.poses[0, 0], crowd.bumped[0]) == (440, False)


def test_a_robot_by_itself_drives_as_it_does_alone(classic, arena):
    [together] = kl.drive_together([classic], arena, steps=300, seed=4)
    alone = kl.drive(classic, arena, steps=300, seed=4)
    assert together.trace.tobytes() == alone.trace.tobytes()
    assert together.scores.summary() == alone.scores.summary()


def test_compiled_networks_drive_as_they_do_when_called_from_python(classic, arena):
    names, settings = ["classic"] * 34 + [OWN / "wanderer.network"] * 3, {"steps": 60, "seed": 2}
    for count in 34, 37:
        networks = [
            classic.with_weights(classic.weights * (1 + n / 99))
            if name == "classic"
            else kl.load_controller(name)
            for n, name in enumerate(names[:count])
        ]
        compiled = kl.drive_together(networks, arena, **settings)
        called = kl.drive_together([network.__call__ for network in networks], arena, **settings)
        assert [run.trace.tobytes() for run in compiled] == [run.trace.tobytes() for run in called]
    assert compiled[-1].controller.network == networks[-1].network


def test_one_robot_may_stop_while_the_others_go_on(classic, arena, folder, monkeypatch):
    def quitter(_readings):
        raise kl.Stop

    runs = kl.drive_together([quitter, classic], arena, steps=20, seed=1)
    assert [run.steps for run in runs] == [0, 20]
    monkeypatch.setattr(video, "MOST_FRAMES", 5)
    kl.save_video(runs, "it.gif")
    with Image.open("it.gif") as film:
        assert film.n_frames == 6


def test_the_command_traces_every_robot(kheplab):
    rows = kheplab("drive classic braitenberg --robots 2 --steps 10 --trace all.csv --json")
    assert [row["controller"] for row in rows] == ["classic"] * 2 + ["braitenberg"] * 2
    assert read_table("all.csv")["robot"].tolist() == np.repeat([1, 2, 3, 4], 10).tolist()
    assert "room here for about" in kheplab("drive classic --robots 900", status=1).err
    assert (
        "overlaps"
        in kheplab("drive rule rule -w empty --pose 99,99,0 --pose 99,150,0", status=1).err
    )
