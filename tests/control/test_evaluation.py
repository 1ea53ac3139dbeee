from dataclasses import astuple

import numpy as np
import pytest
from samples import random_network

import kheplab as kl
from kheplab.control import driving

SHORT = {"steps": 300, "seed": 7}


def assert_same(first, second, part=...):
    for ours, theirs in zip(astuple(first), astuple(second), strict=True):
        np.testing.assert_array_equal(None if ours is None else ours[part], theirs)


@pytest.fixture(scope="module")
def population(classic):
    return classic.weights + np.random.default_rng(0).normal(0, 1, (45, 57))


def test_results_do_not_depend_on_threads_batches_or_slices(
    classic, arena, population, monkeypatch
):
    def scores(weights=population, **settings):
        return kl.evaluate(classic, arena, weights=weights, **{"runs": 3, **SHORT, **settings})

    whole = scores(threads=1)
    assert whole.contact.shape == (45, 3)
    assert 0 < whole.clean_runs.mean() < 1
    assert_same(whole, scores(threads=2))
    assert_same(whole, scores(population[17:19]), np.s_[17:19])
    assert_same(whole, scores(runs=1), np.s_[:, :1])
    assert_same(
        whole, kl.evaluate(classic.with_weights(population[40]), arena, runs=3, **SHORT), 40
    )
    monkeypatch.setattr(driving, "SLICE_COST", 50_000)
    assert_same(whole, scores(threads=2))


@pytest.mark.parametrize("contact", ["slide", "block", "stop"])
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_compiled_loop_is_the_python_loop(contact, seed):
    world, network = kl.load_world("lamps"), random_network(seed, shape=(16, 2))
    controller = kl.NetworkController(network, kl.Proportional(gain=9, centre=-0.4))
    settings = {"contact": contact, **SHORT}
    compiled = kl.evaluate(controller, world, runs=4, threads=1, **settings)
    for run in range(4):
        simulation = kl.Simulation(world, seed=7, run=run, contact=contact)
        trace = kl.drive(controller, world, run=run, **settings).trace
        controller.reset()
        for entry in trace:
            assert simulation.pose == (entry["x"], entry["y"], entry["heading"])
            readings = simulation.sense()
            np.testing.assert_array_equal(readings, (entry["proximity"], entry["light"]))
            speeds = controller(readings)
            simulation.step(*speeds)
            assert (*speeds, simulation.bumped) == (entry["left"], entry["right"], entry["bumped"])
        assert simulation.pose == tuple(compiled.final_pose[run])
        assert len(trace) == compiled.steps[run]


def test_any_callable_scores_like_the_network_that_it_wraps(classic):
    world = kl.load_world("clutter")
    wrapped = kl.evaluate(lambda readings: classic(readings), world, runs=5, **SHORT)
    assert_same(kl.evaluate(classic, world, runs=5, **SHORT), wrapped)


def test_a_subclass_is_run_as_written(classic, arena):
    class Parked(kl.NetworkController):
        resets = 0

        def __call__(self, readings):
            return 0, 0

        def reset(self):
            self.resets += 1

    parked = Parked(classic.network)
    parked.resets = 0
    assert kl.evaluate(parked, arena, runs=3, steps=10).speed.tolist() == [0, 0, 0]
    assert parked.resets == 3
    assert parked.with_weights(np.ones(57))(None) == (0, 0)


def test_scores_of_a_straight_run_into_a_wall():
    # The left part is 6 squares by 20; the centre starts 191.5 mm short of touching the wall.
    world = kl.World([kl.Wall(330, 0, 330, 1000)])
    settings = {"pose": (101, 125, 0), "noise": False, "runs": 1, "steps": 100}
    blocked = kl.evaluate(lambda _: (10, 10), world, contact="block", **settings)
    assert blocked.summary() == pytest.approx(
        {"clean_runs": 0, "contact": 0.62, "speed": 0.38, "coverage": 4 / 120}
    )
    stopped = kl.evaluate(lambda _: (10, 10), world, contact="stop", **settings)
    assert (stopped.steps[0], stopped.contact[0], stopped.speed[0]) == (39, 0.01, 0.38)


def test_only_coverage_exposes_spinning():
    scores = kl.evaluate(lambda _: (10, -10), kl.World(), runs=2, steps=100)
    assert scores.summary() == {"clean_runs": 1, "contact": 0, "speed": 0, "coverage": 1 / 400}


def test_scores_agree_with_the_trace(classic):
    run = kl.drive(classic, kl.World(), steps=3000, seed=3)
    path = np.r_[np.column_stack([run.trace["x"], run.trace["y"]]), [run.final_pose[:2]]]
    assert run.scores.speed[0] == pytest.approx(np.hypot(*np.diff(path, axis=0).T).sum() / 15_000)
    assert run.scores.coverage[0] == len(np.unique(path // 50, axis=0)) / 400


def test_an_interrupted_drive_keeps_its_steps(classic, arena):
    def interrupt(done, _total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(kl.Interrupted) as stop:
        kl.drive(classic, arena, steps=10**6, seed=1, progress=interrupt)
    assert 0 < stop.value.partial.steps == len(stop.value.partial.trace) < 10**6


def test_a_controllers_own_error_reaches_the_caller(arena):
    with pytest.raises(ZeroDivisionError):
        kl.evaluate(lambda _: 1 / 0, arena)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"runs": 0}, "runs"),
        ({"runs": 10**9}, "runs"),
        ({"steps": -1}, "steps"),
        ({"threads": 0}, "threads"),
        ({"weights": np.zeros((3, 56))}, r"shape \(population, 57\)"),
        ({"weights": np.zeros((0, 57))}, "population"),
        ({"weights": np.full((3, 57), np.nan)}, "NaN"),
        ({"controller": "classic"}, "load_controller"),
        ({"controller": lambda _: 5}, "two wheel speeds"),
        ({"controller": lambda _: (np.nan, 1)}, "finite"),
        ({"controller": lambda _: (1, 1), "weights": np.zeros((3, 57))}, "NetworkController"),
    ],
)
def test_bad_input_names_its_cause(classic, arena, settings, cause):
    with pytest.raises(kl.InputError, match=cause):
        kl.evaluate(**{"controller": classic, "world": arena, "steps": 5, **settings})
