import network_twin
import numpy as np
import pytest
from samples import random_network, random_patterns

import kheplab as kl


def test_a_layered_network_is_its_matrix_products():
    network = kl.Network.layered(7, 19, 3, seed=1)
    inputs = np.random.default_rng(0).normal(size=(50, 7))
    activity = inputs
    for weights in network.weights[:152].reshape(19, 8), network.weights[152:].reshape(3, 20):
        activity = 1 / (1 + np.exp(-(weights[:, 0] + activity @ weights[:, 1:].T)))
    np.testing.assert_allclose(network.predict(inputs), activity, atol=1e-6)
    assert network.predict(inputs[3].tolist()).tolist() == network.predict(inputs)[3].tolist()


@pytest.mark.parametrize("seed", range(30))
def test_any_graph_agrees_with_its_twin(seed):
    network = random_network(seed)
    inputs = random_patterns(network, 6).inputs
    expected = network_twin.predict(network.topology, network.weights, inputs)
    np.testing.assert_allclose(network.predict(inputs), expected, atol=1e-5)


def test_the_logistic_is_within_its_stated_error():
    net = np.r_[np.linspace(-40, 40, 400_001), -1e30, 1e30].astype(np.float32)
    node = kl.Network.layered(1, 1).with_weights([0, 1])
    exact = (1 + np.tanh(net.astype(float) / 2)) / 2
    assert np.abs(node.predict(net[:, None])[:, 0] - exact).max() < 2e-7


def test_an_elman_context_holds_the_previous_hidden_activity():
    # Unit 2 is hidden, 3 is the output and 4 is the context.
    topology = kl.Topology(1, ["linear"] * 3, [3], senders=[1, 4, 2, 2], receivers=[2, 2, 3, 4])
    network = kl.Network(topology, [1, 0.5, 1, 1])
    assert network.predict([[8], [0], [0], [1]])[:, 0].tolist() == [8, 4, 2, 2]


def test_a_seed_fixes_the_weights():
    weights = kl.Network.layered(8, 5, 2, seed=1).weights
    assert weights.shape == (57,)
    assert -1 <= weights.min() < -0.5 < 0.5 < weights.max() <= 1
    assert kl.Network.layered(8, 5, 2, seed=1) == kl.Network.layered(8, 5, 2, seed=1)
    assert kl.Network.layered(8, 5, 2) != kl.Network.layered(8, 5, 2)


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: kl.Network.layered(8), "at least two"),
        (lambda: kl.Network.layered(8, 0, 2), "layer's size"),
        (lambda: kl.Network.layered(99_999, 99_999), "number of links"),
        (lambda: kl.Network.layered(2, 1, seed=-1), "seed"),
        (lambda: kl.Network.layered(2, 1, output="relu"), "one of logistic"),
        (lambda: kl.Network.layered(2, 1).with_weights([1, 2]), r"shape \(3,\)"),
        (lambda: kl.Network.layered(2, 1).predict([[1, 2, 3]]), r"shape \(patterns, 2\)"),
        (lambda: kl.Network.layered(2, 1).predict([[1, np.nan]]), r"inputs\[0, 1\] is NaN"),
        (lambda: kl.Topology(1, ["linear"], [2], [5], [2]), "senders"),
        (lambda: kl.Topology(1, ["linear"], [2], [0], [1]), "receivers"),
        (lambda: kl.Topology(1, ["linear"], [1], [0], [2]), "outputs"),
        (lambda: kl.Topology(1, ["linear"], [2], [1, 1], [2, 2]), "twice"),
        (lambda: kl.Patterns([[1], [2]], [[1]]), "targets must have shape"),
        (lambda: kl.Patterns([[1], [2, 3]], [[1], [1]]), "equal length"),
        (lambda: kl.Patterns([[1e300]], [[1]]), "too large"),
        (lambda: kl.Patterns(np.zeros((0, 2)), np.zeros((0, 1))), "no patterns"),
    ],
)
def test_bad_input_names_its_cause(attempt, cause):
    with pytest.raises(kl.InputError, match=cause):
        attempt()
