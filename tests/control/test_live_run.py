import numpy as np
import pytest

import kheplab as kl
from kheplab.robot.state import TRACE


@pytest.mark.parametrize("name", ["classic", "hebbian", "light-seeking"])
def test_any_slices_and_any_looking_give_the_run_of_drive(name):
    controller, world = kl.load_controller(name), kl.load_world("lamps")
    whole = kl.drive(controller, world, steps=700, seed=5)
    live = kl.LiveRun([controller], world, seed=5, kept_steps=250)
    for steps in 0, 1, 99, 37, 463, 100:
        live.advance(steps)
        if live.steps < 700:
            assert np.array_equal(live.readings.light[0], whole.trace["light"][live.steps])
            assert np.array_equal(live.readings.proximity[0], whole.trace["proximity"][live.steps])
        assert np.array_equal(live.trace(), whole.trace[: live.steps][-250:])
        assert np.array_equal(live.trace(most=20), whole.trace[: live.steps][-20:])
    assert live.run().scores.summary() == whole.scores.summary()
    assert np.array_equal(live.run().controller.weights, whole.controller.weights)


def test_the_runs_of_a_mixture_come_in_the_order_of_its_controllers(classic, arena):
    live = kl.LiveRun([classic, kl.load_controller("hebbian"), classic] * 4, arena, seed=1)
    live.advance(50)
    for robot, run in enumerate(live.runs()):
        assert run.final_pose == tuple(live.poses[robot]) == live.run(robot).final_pose
        assert np.array_equal(run.controller.weights, live.run(robot).controller.weights)
        assert np.array_equal(run.trace, live.trace(robot))


def trace_of(*parts):
    """Each part is (steps, mm a step, wheel speed, whether it touches)."""
    pace, speed, bumped = (
        np.repeat(side, [p[0] for p in parts]) for side in [*zip(*parts, strict=True)][1:]
    )
    trace = np.zeros(len(pace), TRACE)
    trace["x"], trace["left"], trace["bumped"] = np.cumsum(pace) - pace, speed, bumped
    return trace


DRIVING = 100, 25, 10, False


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ([(0, 0, 0, False)], []),
        ([DRIVING, (3, 25, 10, True), DRIVING], [("contact", 100, 103, 100)]),
        ([(2, 25, 10, True), (5, 25, 10, False), (2, 25, 10, True)], [("contact", 0, 9, 0)]),
        ([DRIVING, (200, 0, 10, True)], [("stuck", 100, 300, 100)]),
        ([(80, 0, 10, False)], [("stuck", 0, 80, 40)]),  # spinning
        ([(79, 0, 10, False)], []),
        ([DRIVING, (200, 0, 0, False), DRIVING], []),  # parked
    ],
)
def test_incidents(parts, expected):
    assert kl.incidents(trace_of(*parts)) == expected


def test_advice_on_a_table():
    table = kl.classic_situations()
    assert table.has_open_space and not table[:10].has_open_space
    assert table.contradictions() == {}
    near_left = kl.Readings(table.proximity[6] + 40, np.full(8, 500))
    assert table.nearest(near_left) == 6 and table[:0].nearest(near_left) is None
    assert table.adding(near_left, (0.9, 0.9)).contradictions() == {}
    assert table.adding(near_left, (0.9, 0.1)).contradictions() == {6: 11, 11: 6}
