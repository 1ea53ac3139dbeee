import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import network_twin
import numpy as np
import pytest
from samples import random_network

import kheplab as kl

DARK = np.full(8, 500)


def test_it_is_scaling_then_the_network_then_the_wheels():
    rng = np.random.default_rng(0)
    network = kl.Network.layered(16, 4, 2, seed=1, weight_range=(-3, 3))
    proportional, two_level = (
        kl.NetworkController(network),
        kl.NetworkController(network, kl.TwoLevel()),
    )
    for proximity, light in rng.integers(0, 526, (200, 2, 8)):
        [outputs] = network_twin.predict(
            network.topology, network.weights, [np.r_[proximity / 1023, 1 - light / 525]]
        )
        readings = kl.Readings(proximity, light)
        assert proportional(readings) == tuple(np.rint(25 * (outputs - 0.5)).clip(-10, 10))
        assert two_level(readings) == tuple(np.where(outputs > 0.75, 10, -10))
        np.testing.assert_allclose(proportional.outputs, outputs, atol=1e-6)


def test_a_recurrent_controller_remembers_until_it_is_reset():
    counter = kl.Topology(8, ["linear"] * 2, [9, 10], senders=[0, 9], receivers=[9, 9])
    controller = kl.NetworkController(kl.Network(counter, [1, 1]), kl.Proportional(1, 0))
    readings = kl.Readings([0] * 8, DARK)
    assert [controller(readings)[0] for _ in range(3)] == [1, 2, 3]
    controller.reset()
    assert controller(readings) == (1, 0)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_copy_works_on_its_own(classic, duplicate):
    for proximity in [0] * 8, [0, 100, 850, 850, 100, 0, 0, 30]:
        readings = kl.Readings(proximity, DARK)
        assert duplicate(classic)(readings) == classic(readings)


def test_threads_can_share_a_controller(classic):
    situations = [kl.Readings(row.astype(int), DARK) for row in kl.classic_situations().proximity]
    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(lambda readings: {classic(readings) for _ in range(20_000)}, situations)
    assert list(answers) == [{classic(readings)} for readings in situations]


def test_a_network_that_overflows_does_not_break_the_robot(arena):
    network = random_network(1, functions=["linear"], shape=(8, 2))
    controller = kl.NetworkController(network.with_weights(network.weights * 1e20))
    assert np.isfinite(kl.evaluate(controller, arena, runs=3, steps=100, seed=1).final_pose).all()


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda _: kl.NetworkController(kl.Network.layered(7, 2)), "8 inputs"),
        (lambda _: kl.NetworkController(kl.Network.layered(8, 3)), "2 outputs"),
        (lambda classic: kl.NetworkController(classic.network, "fast"), "wheels"),
        (lambda classic: classic(kl.Readings([1, 2, 3], DARK)), "shape"),
        (lambda classic: classic(kl.Readings([np.nan] * 8, DARK)), "NaN"),
        (lambda classic: classic([0] * 8), "kheplab.Readings"),
        (lambda _: kl.InputScaling(proximity=0), "at least"),
        (lambda _: kl.Situations([[0.83] * 8], [[0, 0]]), "whole numbers"),
        (lambda _: kl.Situations([[2000] * 8], [[0, 0]]), "from 0 to 1023"),
        (lambda _: kl.Situations([[0] * 8], [[10, 10]]), "from 0 to 1,"),
    ],
)
def test_bad_input_names_its_cause(classic, attempt, cause):
    with pytest.raises(kl.InputError, match=cause):
        attempt(classic)
