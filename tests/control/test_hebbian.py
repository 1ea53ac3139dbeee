"""Khepera Simulator's example-2 network, and its .network and .robot files."""

import copy
import warnings
from pathlib import Path

import numpy as np
import pytest
from samples import OWN, REFERENCE, columns, needs_reference, read_table

import kheplab as kl
from kheplab.formats.network_file import listing

WANDERER = OWN / "wanderer.network"
TRACES = {
    "chaos__example1": "rule",
    "home__example1": "rule",
    "home__default": "hebbian",
    "circle__rob3_robot": REFERENCE / "robots/rob3.robot",
    "home__big_robot": REFERENCE / "robots/big.robot",
    "home__rob1_robot": REFERENCE / "robots/rob1.robot",
    "maze__learning_robot": REFERENCE / "robots/learning.robot",
    "lamp__neural_network": REFERENCE / "networks/neural.network",
}


def quietly(load, *arguments):
    with warnings.catch_warnings(action="ignore", category=kl.Notice):
        return load(*arguments)


def readings_of(trace):
    return [*map(kl.Readings, columns(trace, "prox{}"), columns(trace, "light{}"), strict=True)]


READINGS = readings_of(read_table(OWN / "yard_wanderer_run.csv"))


def assert_follows(controller, world, trace):
    """The trace's readings from its poses, and its speeds from its readings."""
    poses = np.column_stack([trace["x"], trace["y"], trace["alpha"]])
    wanted = np.column_stack([trace["left"], trace["right"]])
    sensed = kl.sense(world, poses, noise=False, mounts=controller.body.mounts)
    np.testing.assert_array_equal(sensed, [columns(trace, "prox{}"), columns(trace, "light{}")])
    assert np.mean((wanted.clip(-10, 10) == [*map(controller, readings_of(trace))]).all(1)) >= 0.99


def test_a_run_senses_with_its_controllers_own_mounts(arena):
    backwards = [(-forward, -left, angle - np.pi) for forward, left, angle in kl.Body().mounts]
    controller = kl.load_controller("rule").with_body(kl.Body(backwards))
    trace = kl.drive(controller, arena, steps=200, seed=1, noise=False).trace
    poses = np.column_stack([trace["x"], trace["y"], trace["heading"]])
    own, standard = (
        kl.sense(arena, poses, noise=False, **one).proximity for one in ({"mounts": backwards}, {})
    )
    assert trace["proximity"].tolist() == own.tolist() != standard.tolist()


def test_our_own_network_drives_as_it_did_in_khepera_simulator():
    trace, world = read_table(OWN / "yard_wanderer_run.csv"), kl.load_world(OWN / "yard.world")
    controller = kl.load_controller(WANDERER)
    run = kl.drive(controller, world, steps=len(trace), pose=[*trace[0].tolist()[1:4]], noise=False)
    np.testing.assert_allclose(run.trace["x"], trace["x"], atol=1e-6)
    assert_follows(controller, world, trace)
    assert run.controller.network == controller.network != kl.load_controller(WANDERER).network


@needs_reference
@pytest.mark.parametrize("name", TRACES)
def test_recorded_runs_are_matched(name):
    world = kl.load_world(REFERENCE / "worlds" / f"{name.partition('__')[0]}.world")
    trace = read_table(REFERENCE / "golden/runs" / f"{name}.csv")
    assert_follows(quietly(kl.load_controller, TRACES[name]), world, trace)


@needs_reference
@pytest.mark.parametrize("suffix", ["robot", "network"])
def test_real_files_survive_writing_and_reading(folder, suffix):
    paths = sorted(REFERENCE.glob(f"*/*.{suffix}"))
    assert len(paths) >= 3
    for path in paths:
        original = quietly(kl.load_controller, path)
        for name in f"it.{suffix}", "it.json":
            kl.save(original, name)
            loaded, fresh = quietly(kl.load_controller, name), copy.copy(original)
            assert (loaded.network, loaded.body) == (original.network, original.body)
            assert [*map(loaded, READINGS)] == [*map(fresh, READINGS)]


@pytest.fixture
def experienced():
    controller = kl.load_controller(WANDERER)
    for readings in READINGS[:200]:
        controller(readings)
    return controller


@pytest.mark.parametrize("name", ["it.json", "it.robot"])
def test_learned_weights_survive_saving(folder, experienced, name):
    kl.save(experienced, name)
    assert experienced.weights[experienced.network.topology.plastic].min() > 0.001
    np.testing.assert_allclose(kl.load_controller(name).weights, experienced.weights, atol=1e-6)
    np.testing.assert_allclose(kl.load_controller(name).activity, experienced.activity, atol=1e-6)
    with pytest.warns(kl.Notice, match="no room for learned"):
        kl.save(experienced, "it.network")
    assert Path("it.network").read_text().split() == WANDERER.read_text().split()


def test_resetting_and_forgetting_are_separate(experienced):
    learned, activity, other = experienced.weights, experienced.activity, copy.copy(experienced)
    experienced.forget()
    assert experienced.network == kl.load_controller(WANDERER).network
    assert experienced.activity.tolist() == activity.tolist() != [0] * len(activity)
    other(READINGS[0])
    other.reset()
    assert not other.activity.any()
    np.testing.assert_allclose(other.weights, learned, atol=0.01)
    assert listing(other) != listing(experienced)


def test_each_robot_of_a_batch_learns_for_itself(arena):
    controller, settings = kl.load_controller(WANDERER), {"steps": 400, "seed": 1}
    scores = kl.evaluate(controller, arena, runs=5, **settings)
    for run in range(5):
        alone = kl.drive(controller, arena, run=run, **settings)
        assert alone.final_pose == tuple(scores.final_pose[run])
    steps, weights = alone.weight_log
    plastic = controller.network.topology.plastic
    assert (steps[-1], weights[-1].tolist()) == (400, alone.controller.weights[plastic].tolist())
    assert len(kl.plasticity_figure(alone).axes[0].lines) == 2


def test_any_weights_repeated_synapses_and_missing_neurons(folder):
    Path("it.network").write_text("My net\n\n2, 0, 1\ni1: o1 ( 0,25 ), O1(0.2)  # twice\n")
    controller = kl.load_controller("it.network").with_body(kl.Body(speeds=(0, -3)))
    assert controller(READINGS[0]) == (5, -3)  # 0.45 rounds up, and no neuron drives the right
    with pytest.raises(kl.FileError, match=r"no type of synapse has the weight 0\.25"):
        kl.save(controller, "it.robot")
    with pytest.raises(kl.FileError, match="like `hebbian`"):
        kl.save(kl.load_controller("classic"), "it.robot")


def robot_lines():
    kl.save(kl.load_controller("hebbian"), "it.robot")
    return Path("it.robot").read_text().splitlines()


def test_a_synapse_that_is_not_plastic_takes_its_types_weight(folder):
    Path("it.robot").write_text(
        "\n".join(robot_lines()).replace("20,0.600000,13", "52,7.000000,13")
    )
    with pytest.warns(kl.Notice, match="1 synapses"):
        assert kl.load_controller("it.robot").network == kl.load_controller("hebbian").network


def test_a_file_with_no_network_gives_its_body_and_drives_by_the_rule(folder, kheplab):
    lines = ["300,200,1.0,-nan,20", "0,25,0,4", "0,-25,0,-2", "20,1,0.5,0", *robot_lines()[4:11]]
    Path("it.robot").write_text("\n".join(lines))
    controller = kl.load_controller("it.robot")
    assert (controller.body.pose, controller.body.speeds) == ((300, 200, 1), (-2, 4))
    assert (controller.body.mounts[0], controller.network) == (
        (20, 1, 0.5),
        kl.load_controller("rule").network,
    )
    kheplab("drive it.robot -w empty --steps 1 --trace run.csv")
    assert read_table("run.csv")["x"] == 300
    for tail in b"1.5 2.5 -3 \n", b"1,2,3,4\n5,6,7,8\n", b"\0\1\xff\r\x85\n\n x":
        Path("it.robot").write_bytes("\n".join([*lines, ""]).encode() + tail)
        with pytest.warns(kl.Notice, match="another controller"):
            kl.save(kl.load_controller("it.robot"), "again.robot")
        assert Path("again.robot").read_bytes().endswith(b",0\n" + tail)


@pytest.mark.parametrize(
    ("line", "text", "cause"),
    [
        (0, "1,2", "line 1: this line must be 5 numbers"),
        (3, "9000,0,0,0", "within 500 mm"),
        (11, "9,3,2,99", "line 12: 14 neurons and 99 synapses"),
        (12, "0,1,40,2", "line 13: there is no synapse 40"),
        (26, "20,0.6,13,1", "line 27: .*chain already"),
        (26, "20,0.6,2,2", "line 27: a synapse's target"),
    ],
)
def test_a_damaged_robot_file_names_its_line(folder, line, text, cause):
    lines = robot_lines()
    lines[line] = text
    Path("it.robot").write_text("\n".join(lines))
    with pytest.raises(kl.FileError, match=cause):
        kl.load_controller("it.robot")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("I1: O1(1)\n2,0,2", "must start with its counts"),
        ("2,0,2\nI1: O3(1)", "line 2: .*no neuron O3"),
        ("2,0,2\nI1: I2(1)", "cannot end at an input"),
        ("2,0,2\nI1: O1(1) O2", "not 'O2'"),
        ("2,0,2\nI1: O1(x)", "must be a number"),
        ("2,0,2\nI1:\nI1:", "line 3: I1 has a line already"),
        ("999999999,0,2", "100,000"),
    ],
)
def test_a_damaged_network_file_names_its_line(folder, text, cause):
    Path("it.network").write_text(text)
    with pytest.raises(kl.FileError, match=cause):
        kl.load_controller("it.network")


def test_learning_goes_on_from_run_to_run_on_the_command_line(kheplab):
    command = "-w clutter --seed 1 --steps 300"
    kheplab(f"drive {WANDERER.as_posix()} {command} --save a.robot --weights-plot weights.png")
    kheplab(f"drive a.robot {command} --command forget --steps 1 --save b.json")
    learned, forgotten = (
        max(one["weight"] for one in kheplab(f"weights {name} --json") if one["plastic"])
        for name in ("a.robot", "b.json")
    )
    assert learned > 10 * forgotten
    assert kheplab("weights hebbian").out.startswith("9,3,2\nI1: O1(0.6) O2(0.6)\nI2:\n")
