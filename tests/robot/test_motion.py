import numpy as np
import pytest
import twins
from samples import REFERENCE, needs_reference, read_table

import kheplab as kl


def steady(left, right):
    network = kl.Network.layered(8, 2, output="linear")
    weights = [left, *[0] * 8, right, *[0] * 8]
    return kl.NetworkController(network.with_weights(weights), kl.Proportional(1, 0))


def change(start, end):
    dx, dy, turn = (np.asarray(end) - start).T
    return np.array([dx, dy, (turn + np.pi) % (2 * np.pi) - np.pi])


@needs_reference
def test_motion_agrees_with_khepera_simulators():
    world, names = kl.World(width=100, height=100), ("dx", "dy", "dalpha")
    table = read_table(REFERENCE / "golden/motion.csv")
    # Khepera Simulator does not clip speeds; kheplab does, and that is tested below.
    for row in table[np.maximum(abs(table["left"]), abs(table["right"])) <= 10]:
        start = (50, 50, row["alpha"])
        simulation = kl.Simulation(world, start, noise=False)
        simulation.step(row["left"], row["right"])
        np.testing.assert_allclose(
            change(start, simulation.pose), [row[name] for name in names], atol=1e-4
        )

        controller = steady(row["left"], row["right"])
        ends = kl.evaluate(
            controller, world, pose=start, runs=30_000, steps=1, seed=1, threads=1
        ).final_pose
        steps = change(start, ends)
        np.testing.assert_allclose(
            steps.mean(axis=1), [row[f"{name}_mean"] for name in names], atol=0.01
        )
        deviations = [row[f"{name}_sd"] for name in names]  # printed with six decimals
        np.testing.assert_allclose(steps.std(axis=1), deviations, rtol=0.02, atol=1e-6)


def test_noisy_motion_agrees_with_its_twin():
    pose, draw = (2000, 2000, 1.0), twins.noise(seed=5, run=3, stream=2)
    simulation = kl.Simulation(kl.World(width=4000, height=4000), pose, seed=5, run=3)
    for left, right in np.random.default_rng(0).integers(-10, 11, (1000, 2)).tolist():
        simulation.step(left, right)
        pose = twins.roll(pose, left, right, draw)
        assert simulation.pose == pytest.approx(pose, abs=1e-9)


@pytest.mark.parametrize(
    ("speeds", "expected"),
    [
        ((10, 10), (505, 500, 0)),
        ((-10, 10), (500, 500, 0.2)),
        ((999, 1e30), (505, 500, 0)),
        ((3.6, np.float32(4.4)), (502, 500, 0)),
    ],
)
def test_speeds_are_whole_and_clipped(speeds, expected):
    simulation = kl.Simulation(kl.World(), (500, 500, 0), noise=False)
    simulation.step(*speeds)
    assert simulation.pose == pytest.approx(expected)


@pytest.mark.parametrize("speed", [np.nan, np.inf, None, "5", [1, 2]])
def test_a_speed_that_is_no_number_is_refused(speed):
    simulation = kl.Simulation(kl.World(), (500, 500, 0))
    with pytest.raises(kl.InputError, match="finite numbers"):
        simulation.step(1, speed)
    assert (simulation.pose, simulation.steps) == ((500, 500, 0), 0)
