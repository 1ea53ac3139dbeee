"""Each way of learning, against the twin and against finite differences."""

import network_twin
import numpy as np
import pytest
from samples import (
    SMOOTH,
    random_network,
    random_patterns,
    random_sequence,
    restricted_network,
    rewired,
)

import kheplab as kl
from kheplab.network.orders import seeded_order

WAYS = {
    "plain": {},
    "intervals": {"update_every": 3},
    "random": {"order": "random", "seed": 5},
    "ticks": {"ticks": 3, "blank_inputs": True},
    "blank targets": {"ticks": 2, "blank_targets": True, "teacher_forcing": True},
    "forcing": {"teacher_forcing": True},
    "cross-entropy": {"loss": "cross-entropy"},
    "bptt": {"rule": "bptt", "copies": 3},
    "bptt, all": {
        "rule": "bptt",
        "copies": 4,
        "teacher_forcing": True,
        "update_every": 2,
        "order": "shuffled",
        "seed": 1,
    },
}


def network_for(settings, seed, like_tlearn):
    kinds = {"functions": ["logistic"]} if "loss" in settings else {}
    return restricted_network(seed, like_tlearn, **kinds)


@pytest.mark.parametrize("like_tlearn", [False, True])
@pytest.mark.parametrize("way", WAYS)
def test_each_way_agrees_with_the_twin(way, like_tlearn):
    for seed in 1, 7, 9, 18:
        settings = {"sweeps": 17, "rate": 0.02, "momentum": 0.6} | WAYS[way]
        network = network_for(settings, seed, like_tlearn)
        patterns = random_sequence(network)
        result = kl.train(network, patterns, log_every=1, **settings)
        if "order" in settings:
            settings["order"] = seeded_order(settings["order"], 7, settings.pop("seed"))(0)
        weights, errors = network_twin.train(network, patterns, **settings)
        np.testing.assert_allclose(result.network.weights, weights, atol=1e-5)
        np.testing.assert_allclose(result.error_log, errors, atol=1e-5, rtol=1e-5)


@pytest.mark.parametrize("way", WAYS)
def test_each_way_is_exact_side_by_side(way):
    first = network_for(WAYS[way], 9, like_tlearn=way != "bptt")
    networks = [first.with_weights(first.weights * scale) for scale in np.linspace(-1, 1, 6)]
    patterns, settings = random_sequence(first), {"sweeps": 30, "rate": 0.02} | WAYS[way]
    for network, together in zip(
        networks, kl.train_many(networks, patterns, **settings), strict=True
    ):
        alone = kl.train(network, patterns, **settings)
        assert together.network == alone.network
        assert together.error_log.tolist() == alone.error_log.tolist()


@pytest.mark.parametrize("way", [*WAYS, "rtrl"])
def test_each_way_resumes_exactly_from_a_file(way, folder):
    settings = {"rate": 0.02, "log_every": 4} | WAYS.get(way, {"rule": "rtrl", "update_every": 2})
    network = network_for(settings, 7, like_tlearn=True)
    patterns = random_sequence(network)
    whole = kl.train(network, patterns, sweeps=30, validation=patterns, **settings)
    kl.save(kl.train(network, patterns, sweeps=13, validation=patterns, **settings), "part.json")
    resumed = kl.train(
        kl.load_model("part.json").training, patterns, sweeps=17, validation=patterns
    )
    assert (resumed.network, resumed.sweeps) == (whole.network, 30)
    assert resumed.log_sweeps.tolist() == whole.log_sweeps.tolist()
    np.testing.assert_allclose(resumed.error_log, whole.error_log, rtol=1e-12)
    assert resumed.validation_log.tolist() == whole.validation_log.tolist()


def assert_follows_the_gradient(network, patterns, step, forced=False):
    """`step` must be the way down for the error of the whole sequence, from rest."""
    topology, weights = network.topology, network.weights.astype(float)

    def error(weights):
        steps = network_twin.run(topology, weights, patterns.inputs, patterns.targets, forced)
        return sum(one.errors @ one.errors for one in steps) / 2

    links = np.random.default_rng(0).permutation(np.flatnonzero(~topology.fixed))[:50]
    nudges = 1e-6 * np.eye(topology.links)[links]
    gradient = (
        np.array([error(weights + nudge) - error(weights - nudge) for nudge in nudges]) / 2e-6
    )
    assert np.abs(gradient).max() > 1e-3
    np.testing.assert_allclose(step[links], -gradient, atol=2e-6, rtol=1e-5)
    assert not step[topology.fixed].any()


def one_update(network, patterns, **settings):
    count = len(patterns)
    result = kl.train(
        network, patterns, sweeps=count, update_every=count, rate=1, momentum=0, **settings
    )
    return result.network.weights - network.weights.astype(float)


def elman(like_tlearn):
    wiring = kl.Wiring(2, like_tlearn=like_tlearn)
    hidden, output, context = wiring.add(3), wiring.add(2, output=True), wiring.add(3, "linear")
    wiring.link(wiring.bias + wiring.inputs + context, hidden)
    wiring.link(wiring.bias + hidden, output)
    wiring.link(hidden, context, one_to_one=True, weight=1)
    return wiring.network(seed=1)


@pytest.mark.parametrize("seed", range(6))
def test_rtrl_follows_the_gradient_on_any_graph(seed):
    network = random_network(seed, functions=SMOOTH)
    nodes = np.arange(network.topology.first_node, network.topology.units)
    network = rewired(
        network, delayed_nodes=nodes[seed % 3 :: 2] if seed > 1 else [], like_tlearn=seed % 2
    )
    patterns = random_patterns(network, 5)
    assert_follows_the_gradient(network, patterns, one_update(network, patterns, rule="rtrl"))


@pytest.mark.parametrize("like_tlearn", [False, True])
def test_rtrl_follows_the_gradient_through_elman_context_links(like_tlearn):
    network = elman(like_tlearn)
    patterns = random_patterns(network, 6)
    step = one_update(network, patterns, rule="rtrl")
    assert_follows_the_gradient(network, patterns, step)
    assert (
        np.abs(step - one_update(network, patterns)).max() > 1e-3
    )  # backprop stops at the context


@pytest.mark.parametrize("delayed", [False, True])
def test_rtrl_follows_the_gradient_when_outputs_are_forced(delayed):
    wiring = kl.Wiring(2)
    nodes = (
        wiring.add(2, delayed=delayed) + wiring.add(2, output=True, delayed=delayed) + wiring.add(1)
    )
    wiring.link(wiring.bias + wiring.inputs + nodes, nodes)
    network = wiring.network(seed=2)
    patterns = random_sequence(network)[:4]
    step = one_update(network, patterns, rule="rtrl", teacher_forcing=True)
    assert_follows_the_gradient(network, patterns, step, forced=True)


def test_rtrl_starts_afresh_at_a_reset():
    network = elman(like_tlearn=True)
    patterns = random_sequence(network)
    apart = sum(one_update(network, part, rule="rtrl") for part in (patterns[:4], patterns[4:]))
    np.testing.assert_allclose(one_update(network, patterns, rule="rtrl"), apart, atol=1e-6)


def marked_recurrent():
    wiring = kl.Wiring(2, like_tlearn=True)
    hidden, output = wiring.add(4), wiring.add(2, output=True)
    wiring.link(wiring.bias + wiring.inputs, hidden)
    wiring.link(hidden, hidden, delayed=True)
    wiring.link(wiring.bias + hidden, output)
    return wiring.network(seed=3)


@pytest.mark.parametrize("seed", range(6))
def test_bptt_follows_the_gradient_of_its_window(seed):
    network = (
        [marked_recurrent(), elman(False)][seed]
        if seed < 2
        else random_network(seed, functions=SMOOTH)
    )
    patterns = random_patterns(network, 5)
    # Four sweeps of testing bring the window to the end, where it covers the whole sequence.
    waited = kl.train(network, patterns, sweeps=4, rate=0, rule="bptt", copies=5)
    stepped = kl.train(waited, patterns, sweeps=1, rate=1, momentum=0).network
    assert_follows_the_gradient(network, patterns, stepped.weights - network.weights.astype(float))


def test_the_log_can_hold_cross_entropy_in_bits():
    network = kl.Network.layered(1, 2).with_weights([0, 0, np.log(3), 0])  # answers 1/2 and 3/4
    patterns = kl.Patterns([[0], [0]], [[1, 0], [0, 1]], ignore=[[0, 0], [0, 1]])
    result = kl.train(network, patterns, sweeps=2, rate=0, log_every=1, measure="cross-entropy")
    assert result.error_log.tolist() == pytest.approx([1 + 2, 1], abs=1e-5)


def test_a_stop_counts_its_sweep_but_leaves_out_its_update():
    project = kl.load_project("xor")
    network, settings = project.network(1), {"rate": 0.3, "log_every": 100}
    stopped = kl.train(network, project.patterns, sweeps=10**6, stop_below=0.1, **settings)
    assert stopped.converged
    assert stopped.rms_log[-1] < 0.1 <= stopped.rms_log[:-1].min()
    earlier = kl.train(network, project.patterns, sweeps=stopped.sweeps - 1, **settings)
    assert stopped.network == earlier.network


def test_a_shuffled_pass_has_each_pattern_once_and_a_random_one_does_not():
    shuffled, random = (
        seeded_order(kind, 50, 1)(0)[:500].reshape(10, 50) for kind in ("shuffled", "random")
    )
    assert (np.sort(shuffled) == np.arange(50)).all()
    assert len({*map(bytes, shuffled)}) == 10
    assert all(len({*one_pass}) < 45 for one_pass in random)


def test_a_long_random_order_does_not_depend_on_where_a_run_is_cut():
    project, settings = kl.load_project("digits"), {"order": "shuffled", "seed": 3}
    network, patterns = project.network(1), project.patterns
    first = kl.train(network, patterns, sweeps=20_001, **settings)
    whole = kl.train(network, patterns, sweeps=40_000, **settings)
    assert kl.train(first, patterns, sweeps=19_999).network == whole.network


def test_validation_keeps_the_best_network_and_leaves_training_alone():
    project = kl.load_project("digits")
    patterns, held = kl.split(project.patterns, 0.3)
    networks, settings = (
        [project.network(seed) for seed in range(6)],
        {"sweeps": 7_000, "rate": 0.1},
    )
    for network, result in zip(
        networks, kl.train_many(networks, patterns, validation=held, **settings), strict=True
    ):
        assert result.network == kl.train(network, patterns, **settings).network
        assert (
            result.best == kl.train(network, patterns, rate=0.1, sweeps=result.best_sweeps).network
        )
        assert result.validation_log.min() == pytest.approx(result.best.errors(held).mean())
        assert result.validation_log[-1] == pytest.approx(result.network.errors(held).mean())


def test_checkpoints_are_the_run_so_far():
    network, seen = elman(False), []
    patterns = random_sequence(network)
    kl.train(network, patterns, sweeps=25, checkpoint=seen.append, checkpoint_every=10)
    assert [one.network for one in seen] == [
        kl.train(network, patterns, sweeps=n).network for n in (10, 20)
    ]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"rule": "bptt"}, "2 or more copies"),
        ({"rule": "bptt", "copies": 2, "ticks": 2}, "one tick"),
        ({"rule": "rtrl", "loss": "cross-entropy"}, "squared error only"),
        ({"momentun": 0.5}, "Did you mean momentum"),
        ({"order": "any"}, "sequential, random, shuffled"),
        ({"checkpoint": print}, "checkpoint_every"),
    ],
)
def test_settings_that_cannot_work_say_why(settings, cause):
    network = elman(like_tlearn=True)
    with pytest.raises(kl.InputError, match=cause):
        kl.train(network, random_patterns(network, 3), sweeps=1, **settings)
