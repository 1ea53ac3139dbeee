import math

import numpy as np
import pytest

import kheplab as kl

FUNCTIONS = {"logistic": lambda net: 1 / (1 + math.exp(-net)), "linear": float}


@pytest.mark.parametrize("name", ["xor", "shift", "letters"])
def test_each_sum_adds_up_to_the_activity_that_a_probe_finds(name):
    project = kl.load_project(name)
    network, patterns, topology = project.network(3), project.patterns[:40], project.topology
    probed = network.probe(patterns, range(topology.units))
    for position in 0, 1, len(patterns) - 1:
        workings = kl.look_inside(network, patterns, position)
        assert np.array_equal(workings.activity, probed[position])
        for unit in range(topology.first_node, topology.units):
            total = workings.sum_of(unit)
            assert FUNCTIONS[total.function](total.net) == pytest.approx(total.activity, abs=1e-6)


def test_a_hebbian_controllers_sums_use_the_step_before():
    controller, simulation = kl.load_controller("hebbian"), kl.Simulation(kl.load_world(), seed=2)
    for _step in range(300):
        simulation.step(*controller(simulation.sense()))
        for unit in range(9, 14):
            total = controller.workings.sum_of(unit)
            assert np.clip(total.net, 0, 1) == pytest.approx(total.activity, abs=1e-5)


@pytest.mark.parametrize("loss", ["squared", "cross-entropy"])
@pytest.mark.parametrize("hidden", ["logistic", "bipolar", "linear", "clipped"])
def test_a_step_is_the_textbooks_and_the_trainers(hidden, loss):
    network = kl.Network.layered(3, 4, 2, 2, seed=1, hidden=hidden)
    patterns = kl.Patterns([[0, 0, 0], [0.2, 1, -0.5]], [[0, 0], [1, 0.3]])
    step, topology = kl.backprop_step(network, patterns, 1, rate=0.5, loss=loss), network.topology
    assert (
        step.network
        == kl.train(network, patterns[1], sweeps=1, rate=0.5, momentum=0, loss=loss).network
    )
    assert np.allclose(step.errors * step.slopes, step.deltas * (step.slopes != 0), atol=1e-6)
    changes = 0.5 * step.deltas[topology.receivers] * step.workings.sent
    assert np.allclose(step.network.weights - network.weights, changes, atol=1e-6)
    assert np.array_equal(step.outputs_after, step.network.predict(patterns.inputs[1]))
    assert topology.receivers[step.blame(4)].tolist() == [8, 9]


def test_a_step_of_an_elman_network_has_its_context():
    project = kl.load_project("letters")
    step = kl.backprop_step(project.network(1), project.patterns, 7, rate=0.1)
    hidden = project.topology.hidden
    assert step.workings.previous[project.topology.context].any()
    assert np.allclose((step.errors * step.slopes)[hidden], step.deltas[hidden], atol=1e-6)


def test_a_weight_set_by_hand_takes_its_group_along():
    network = kl.load_project("shift").network(1)
    topology = network.topology
    link = topology.grouped[0]
    changed = network.with_weight(topology.senders[link], topology.receivers[link], 7)
    assert np.array_equal(changed.weights == 7, topology.groups == topology.groups[link])
    with pytest.raises(kl.InputError, match="no link from i1 to i2"):
        network.with_weight(1, 2, 0.5)
