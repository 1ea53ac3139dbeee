import tomllib

import numpy as np
import pytest
from samples import REFERENCE, columns, needs_reference, read_table
from scipy import ndimage

import kheplab as kl
from kheplab.lab.examples import EXPERIMENTS
from kheplab.lab.worlds import designs

DARK = [500] * 8


@pytest.mark.parametrize("name", [*designs(), "random:1", "random:2"])
def test_every_world_is_walled_and_can_be_driven(classic, name):
    world = kl.load_world(name)
    assert world.grid[[0, -1]].all()
    assert world.grid[:, [0, -1]].all()
    assert kl.evaluate(classic, world, runs=32, steps=1000, seed=1).coverage.max() > 0.1


@pytest.mark.parametrize("name", ["maze", "apartment", "loop"])
def test_every_part_of_these_can_be_reached(name):
    roomy = ndimage.distance_transform_edt(~kl.load_world(name).grid) > 20  # cells
    assert ndimage.label(roomy)[1] == 1


def test_a_seed_fixes_a_random_world():
    assert (
        kl.random_world(3).objects
        == kl.load_world("random:3").objects
        != kl.random_world(4).objects
    )
    world = kl.random_world(3, width=3000, height=2000, density=2, lamps=9)
    assert len(world.objects) == 4 + 19 * 12 + 9
    assert not any(world.grid[lamp.y // 2, lamp.x // 2] for lamp in world.lamps)


def test_classic_has_learned_the_table_and_the_worked_example(classic):
    assert classic.network.errors(kl.classic_situations().patterns()).max() < 0.001
    two_level = kl.NetworkController(classic.network, kl.TwoLevel())
    assert two_level(kl.Readings([50, 1000, 1023, 1023, 1000, 50, 2, 2], DARK)) == (10, -10)


def test_the_recipe_starts_from_weights_in_0_to_1_and_reaches_tolerance_from_any_seed():
    untrained = kl.teach(sweeps=0).controller.weights
    assert 0 <= untrained.min() < untrained.max() <= 1
    assert all(kl.teach(seed=seed).errors.max() < 0.001 for seed in range(20))


@needs_reference
def test_classic_drives_well_at_home(classic):
    scores = kl.evaluate(classic, kl.load_world(REFERENCE / "worlds/home.world"), seed=1)
    assert scores.clean_runs >= 0.9
    assert scores.speed.mean() >= 0.7


@needs_reference
def test_the_explorer_covers_khepera_simulators_worlds_without_touching():
    explorer = kl.load_controller("explorer")
    scores = [
        kl.evaluate(explorer, kl.load_world(REFERENCE / f"worlds/{name}.world"), seed=1)
        for name in ("home", "circle", "maze", "chaos")
    ]
    assert min(each.clean_runs for each in scores) >= 0.9
    assert np.mean([each.coverage.mean() for each in scores]) >= 0.5


def test_the_explorer_is_the_network_that_its_experiment_evolves():
    [settings] = tomllib.loads((EXPERIMENTS / "explorer.toml").read_text("utf-8"))["condition"]
    blank = kl.blank_controller(settings["hidden"], memory=settings["memory"])
    explorer, world = kl.load_controller("explorer"), kl.load_world("gravel:3001")
    ours, rebuilt = (
        kl.evaluate(controller, world, seed=1)
        for controller in (explorer, blank.with_weights(explorer.weights))
    )
    np.testing.assert_array_equal(ours.final_pose, rebuilt.final_pose)
    assert ours.clean_runs >= 0.9


def test_braitenberg_avoids_walls(arena):
    scores = kl.evaluate(kl.load_controller("braitenberg"), arena, steps=2000, seed=1)
    assert scores.clean_runs >= 0.9
    assert scores.speed.mean() >= 0.7


def test_the_rule_network_is_the_rule():
    rule, rng = kl.load_controller("rule"), np.random.default_rng(0)
    for proximity in rng.choice([0, 899, 900, 901, 1023], (2000, 8), p=[0.4, 0.2, 0.2, 0.1, 0.1]):
        on_left, on_right = max(proximity[:3]) > 900, max(proximity[3:6]) > 900
        expected = (4, -4) if on_left else (-4, 4) if on_right else (5, 5)
        assert rule(kl.Readings(proximity, DARK)) == expected


@needs_reference
@pytest.mark.parametrize("name", ["home", "chaos"])
def test_the_rule_repeats_khepera_simulators_run_up_to_its_first_contact(name):
    recorded = read_table(REFERENCE / f"golden/runs/{name}__example1.csv")
    recorded = recorded[np.cumsum(recorded["bump"]) == 0]
    world, start = (
        kl.load_world(REFERENCE / f"worlds/{name}.world"),
        recorded[["x", "y", "alpha"]][0],
    )
    trace = kl.drive(
        kl.load_controller("rule"), world, pose=start.tolist(), noise=False, steps=len(recorded)
    ).trace
    np.testing.assert_array_equal(trace["proximity"], columns(recorded, "prox{}"))
    for field in "x", "y", "left", "right":
        np.testing.assert_allclose(trace[field], recorded[field], atol=1e-9)
