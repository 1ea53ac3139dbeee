import numpy as np
import pytest

import kheplab as kl
from kheplab import defaults
from kheplab.lab.catalogue import load_worlds
from kheplab.lab.tasks import tasks
from kheplab.robot.space import space_of


def merit_from_trace(task, world, scores):
    """Each task's definition, in plain NumPy, from where the robot was after each step."""
    trace, final = scores.trace, scores.final_pose
    x, y = (
        np.concatenate([trace[n][..., 1:], final[..., k, None]], -1) for k, n in enumerate("xy")
    )
    if task.aim == "avoid":
        left, right, nearest = (
            trace["left"] / 10,
            trace["right"] / 10,
            trace["proximity"].max(-1) / 1023,
        )
        return np.mean(
            (abs(left) + abs(right)) / 2 * (1 - np.sqrt(abs(left - right) / 2)) * (1 - nearest), -1
        )
    distances = np.min(
        [np.hypot(x - lamp.x, y - lamp.y) for lamp in world.lamps or [kl.Lamp(0, 0)]], 0
    )
    if task.aim == "light":
        return np.mean(np.maximum(1 - distances / 250, 0), -1)
    if task.aim == "goal":
        first = np.hypot(
            trace["x"][..., 0] - world.lamps[0].x, trace["y"][..., 0] - world.lamps[0].y
        )
        return np.clip(1 - (distances.min(-1) - 40) / (first - 40), 0, 1)
    return scores.coverage - (scores.contact > 0)


@pytest.mark.parametrize("name", tasks())
def test_the_compiled_fitness_is_the_definition(name):
    seen = []
    task = kl.load_task(name, steps=400, traced=True, fitness=lambda s: seen.append(s) or s.merit)
    task = task.changed(worlds=task.worlds[:1])
    controller = kl.load_controller("light-seeking" if task.uses_light else "classic")
    weights = controller.weights + np.random.default_rng(0).normal(
        0, 1, (9, controller.weights.size)
    )
    fitness = task.evaluate(controller, weights, seed=3)
    [scores], world = seen, task.worlds[0]
    # Coverage also counts the first square, and leaves out any that only sliding reaches.
    tolerance = 2.5 / space_of(world).reachable_squares(1).sum() if task.aim == "explore" else 1e-9
    assert np.allclose(scores.merit, merit_from_trace(task, world, scores), atol=tolerance, rtol=0)
    assert np.ptp(fitness) > 0.02
    plain = task.changed(fitness=None, traced=False)
    assert np.array_equal(plain.evaluate(controller, weights, seed=3, threads=1), fitness)
    assert (
        plain.evaluate(lambda readings: controller.with_weights(weights[4])(readings), seed=3)
        == fitness[4]
    )


@pytest.mark.parametrize("name", tasks())
@pytest.mark.parametrize("optimiser", ["cma-es", "ga"])
def test_every_task_can_be_learned(name, optimiser):
    task = kl.load_task(name, steps=500, runs=2)
    evolution = kl.Evolution(task, optimiser=optimiser, seed=1)
    first = evolution.ask()
    for _generation in range(40):
        evolution.step()
    judge = task.changed(runs=16)  # on the same starts, as those of two generations differ
    before, after = (
        judge.evaluate(evolution.controller, rows, seed=1) for rows in (first, evolution.ask())
    )
    assert np.median(after) > np.median(before) + 0.1
    retests = evolution.retest(evolution.champion())
    assert [one.is_seen for one in retests] == [True] * len(task.worlds) + [False] * len(
        task.test_worlds
    )


def test_floreano_and_mondadas_robot_laps_the_corridor_front_first():
    task, lapping, forward = kl.load_task("avoid-v1"), 0, 0
    for seed in range(1, 11):
        evolution = kl.Evolution(task, seed=seed)
        for _generation in range(defaults.GENERATIONS):
            evolution.step()
        trace = kl.drive(evolution.champion(), task.worlds[0], steps=2000, seed=1).trace
        bearing = np.unwrap(
            np.arctan2(trace["y"] - 330, trace["x"] - 500)
        )  # from inside the island
        lapping += abs(bearing[-1] - bearing[0]) > 2 * np.pi
        forward += (trace["left"] + trace["right"]).mean() > 10
    assert lapping >= 9 and forward >= 9


def test_heading_straight_for_the_goal_of_the_maze_fails():
    task = kl.load_task("maze")
    run = kl.drive(
        lambda _readings: (10, 10), task.worlds[0], pose=(500, 900, np.pi / 2), steps=500
    )
    assert 250 < run.final_pose.y < 350


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: kl.load_task("explor"), "Did you mean explore-v1"),
        (lambda: kl.load_task("light", "empty"), "needs a lit lamp"),
        (lambda: kl.load_task("maze", "lamps"), "one unlit lamp"),
        (lambda: kl.load_task("avoid", "room", "room"), "cannot be both"),
        (lambda: kl.load_task("avoid", "dense:1-999999999"), "number of worlds"),
        (lambda: kl.Task([kl.load_world()]), "needs an aim"),
        (
            lambda: kl.Evolution(kl.load_task("avoid", fitness=lambda s: s.speed * np.nan)).step(),
            "NaN",
        ),
        (
            lambda: kl.Evolution(kl.load_task("avoid", fitness=lambda s: s.speed.mean())).step(),
            "shape",
        ),
    ],
)
def test_mistakes_are_named(attempt, words):
    with pytest.raises(kl.InputError, match=words):
        attempt()


def test_a_world_that_is_evolved_in_leaves_the_test_worlds():
    assert [world.name for world in kl.load_task("avoid", "room").test_worlds] == ["round"]


def test_generated_worlds_repeat_and_a_maze_is_mostly_in_one_piece():
    for one, again in zip(
        *(load_worlds(["maze:1-6", "dense:7", "lit:2"]) for _ in "ab"), strict=True
    ):
        assert np.array_equal(one.grid, again.grid) and one.name == again.name
    for maze in load_worlds("maze:1-6"):
        space = space_of(maze)
        [region] = space.regions_at(space.random_poses(np.zeros((1, 2), np.uint64)))
        assert space.reachable_squares(region).mean() > 0.5
