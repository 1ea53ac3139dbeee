import network_twin
import numpy as np
import pytest
from samples import SMOOTH, random_network, random_patterns, rewired

import kheplab as kl
from kheplab.network import sweeper
from kheplab.network.plan import layout_of

XOR = kl.Patterns([[0, 0], [0, 1], [1, 0], [1, 1]], [[0], [1], [1], [0]])


def assert_same(first, second):
    assert first.network == second.network
    assert (first.sweeps, first.converged) == (second.sweeps, second.converged)
    assert first.error_log.tolist() == second.error_log.tolist()


@pytest.mark.parametrize("seed", range(8))
def test_a_step_follows_the_gradient_from_finite_differences(seed):
    network = random_network(seed, functions=SMOOTH, recurrent=False)
    if seed == 0:
        network = kl.Network.layered(8, 5, 2, seed=seed)
    pattern, weights = random_patterns(network, 1), network.weights.astype(float)

    def error(weights):
        outputs = network_twin.predict(network.topology, weights, pattern.inputs)
        return np.sum((pattern.targets - outputs) ** 2) / 2

    nudges = 1e-6 * np.eye(len(weights))
    gradient = (
        np.array([error(weights + nudge) - error(weights - nudge) for nudge in nudges]) / 2e-6
    )
    step = kl.train(network, pattern, sweeps=1, rate=1, momentum=0).network.weights - weights
    assert np.abs(gradient).max() > 1e-3
    np.testing.assert_allclose(step, -gradient * ~network.topology.fixed, atol=1e-6)


@pytest.mark.parametrize("seed", range(20))
def test_training_any_graph_agrees_with_its_twin(seed):
    network = random_network(seed)
    patterns = random_patterns(network, 5)
    result = kl.train(network, patterns, sweeps=23, rate=0.03, momentum=0.6, log_every=4)
    weights, errors = network_twin.train(network, patterns, sweeps=23, rate=0.03, momentum=0.6)
    np.testing.assert_allclose(result.network.weights, weights, atol=1e-5)
    means = [errors[first : first + 4].mean() for first in range(0, 23, 4)]
    np.testing.assert_allclose(result.error_log, means, atol=1e-5)
    assert result.log_sweeps.tolist() == [4, 8, 12, 16, 20, 23]


def test_the_recipe_agrees_with_its_twin_over_many_passes():
    network = kl.Network.layered(8, 5, 2, seed=3, weight_range=(0, 1))
    patterns = kl.classic_situations().patterns()
    weights, _ = network_twin.train(network, patterns, sweeps=1500, rate=0.2, momentum=0.9)
    np.testing.assert_allclose(
        kl.train(network, patterns, sweeps=1500).network.weights, weights, atol=1e-4
    )


def test_the_log_stays_accurate_over_long_entries():
    network = kl.Network.layered(2, 1).with_weights([0, 0, 0])
    result = kl.train(network, kl.Patterns([[0, 0]], [[0.1]]), sweeps=3e6, rate=0, log_every=3e6)
    assert result.error_log.tolist() == pytest.approx([0.08], rel=1e-6)


def test_the_original_network_is_unchanged():
    network = kl.Network.layered(2, 3, 1, seed=1)
    assert kl.train(network, XOR, sweeps=100).network != network
    assert network == kl.Network.layered(2, 3, 1, seed=1)


def test_it_stops_after_the_first_pass_within_tolerance():
    network = kl.Network.layered(2, 4, 1, seed=1)
    result = kl.train(network, XOR, sweeps=10**6, tolerance=0.01)
    assert result.converged
    assert result.network.errors(XOR).max() < 0.01
    assert result.network == kl.train(network, XOR, sweeps=result.sweeps).network
    earlier = kl.train(network, XOR, sweeps=result.sweeps - 4, tolerance=0.01)
    assert not earlier.converged
    assert earlier.network.errors(XOR).max() >= 0.01


def test_exams_do_not_disturb_a_recurrent_network():
    network = random_network(2)
    patterns = random_patterns(network, 5)
    settings = {"sweeps": 40, "rate": 0.01}
    assert_same(
        kl.train(network, patterns, **settings),
        kl.train(network, patterns, tolerance=1e-12, **settings),
    )


@pytest.mark.parametrize("threads", [1, 2])
def test_many_are_each_what_train_gives(threads):
    networks = [kl.Network.layered(2, 3 + (seed % 9 == 0), 1, seed=seed) for seed in range(50)]
    settings = {"sweeps": 1600, "tolerance": 0.01}
    results = kl.train_many(networks, XOR, threads=threads, **settings)
    assert {result.converged for result in results} == {True, False}
    for network, result in zip(networks, results, strict=True):
        assert_same(result, kl.train(network, XOR, **settings))


@pytest.mark.parametrize("seed", range(10))
def test_side_by_side_is_exact_for_any_graph(seed):
    first = random_network(seed)
    networks = [first.with_weights(first.weights * scale) for scale in np.linspace(-1, 1, 8)]
    patterns, settings = random_patterns(first, 5), {"sweeps": 30, "rate": 0.01}
    for network, result in zip(
        networks, kl.train_many(networks, patterns, **settings), strict=True
    ):
        assert_same(result, kl.train(network, patterns, **settings))


@pytest.mark.parametrize("sizes", [(3, 8, 8, 8), (3, 9, 1), (3, 16, 1), (5, 37, 18, 3)])
def test_narrow_and_wide_layers_pass_back_the_same_error_in_each_layout(sizes):
    networks = [kl.Network.layered(*sizes, seed=seed) for seed in range(6)]
    patterns = random_patterns(networks[0], 5)
    together = kl.train_many(networks, patterns, sweeps=30)
    assert_same(together[3], kl.train(networks[3], patterns, sweeps=30))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"teacher_forcing": True, "order": "shuffled", "seed": 1},
        {"tolerance": 1e9},
        {"tolerance": 1e-9},
        {"stop_below": 1e9, "log_every": 7},
        {"stop_below": 1e-9, "log_every": 7},
    ],
)
def test_changes_made_in_arrears_give_the_same_bits(seed, settings, monkeypatch):
    network = rewired(random_network(seed), like_tlearn=seed % 2)
    patterns, results = random_patterns(network, 5), []
    forced = settings.get("teacher_forcing", False)
    layout = layout_of(network.topology, side_by_side=False, forced=forced, may_narrow=True)
    for waits in False, True:
        monkeypatch.setattr(layout, "suits_arrears", waits)
        results.append(kl.train(network, patterns, sweeps=33, rate=0.01, **settings))
    assert results[0].network != network
    assert_same(*results)


def test_results_do_not_depend_on_the_slices(monkeypatch):
    network = kl.Network.layered(2, 3, 1, seed=1)
    whole = kl.train(network, XOR, sweeps=999, log_every=7)
    monkeypatch.setattr(sweeper, "SLICE_COST", 1000)
    reports = []
    assert_same(
        whole,
        kl.train(
            network, XOR, sweeps=999, log_every=7, progress=lambda *report: reports.append(report)
        ),
    )
    assert len(reports) > 50
    assert reports[-1] == (999, 999)


def interrupt_once_started(done, _total):
    if done:
        raise KeyboardInterrupt


def test_an_interrupt_keeps_what_was_learned():
    network = kl.Network.layered(2, 3, 1, seed=1)
    with pytest.raises(kl.Interrupted) as stop:
        kl.train(network, XOR, sweeps=10**12, progress=interrupt_once_started)
    partial = stop.value.partial
    assert partial.sweeps > 0
    assert partial.network == kl.train(network, XOR, sweeps=partial.sweeps).network


def test_an_interrupt_stops_every_thread():
    networks = [kl.Network.layered(2, 3, 1, seed=seed) for seed in range(100)]
    with pytest.raises(kl.Interrupted) as stop:
        kl.train_many(networks, XOR, sweeps=10**12, threads=2, progress=interrupt_once_started)
    assert len(stop.value.partial) == 100
    assert 0 < max(result.sweeps for result in stop.value.partial) < 10**12


@pytest.mark.parametrize(("output", "rate"), [("linear", 50), ("logistic", 1e30)])
def test_divergence_is_an_error(output, rate):
    network = kl.Network.layered(2, 3, 1, seed=1, output=output)
    with pytest.raises(kl.DivergedError, match="Lower the rate") as error:
        kl.train(network, XOR, sweeps=1000, rate=rate)
    assert error.value.partial.network == network


def test_one_diverging_network_does_not_cost_the_others():
    networks = [
        kl.Network.layered(2, 2, 1, seed=seed, hidden="linear", output="linear")
        for seed in range(8)
    ]
    networks[3] = networks[3].with_weights(networks[3].weights * 1000)
    with pytest.raises(kl.DivergedError, match=r"networks \[3\]") as error:
        kl.train_many(networks, XOR, sweeps=200, rate=0.01)
    assert_same(error.value.partial[4], kl.train(networks[4], XOR, sweeps=200, rate=0.01))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"rate": -0.1}, "rate must be at least 0"),
        ({"rate": np.nan}, "rate must be a finite"),
        ({"momentum": 1}, "momentum must be below 1"),
        ({"sweeps": -1}, "sweeps must be a whole"),
        ({"sweeps": 2.5}, "sweeps must be a whole"),
        ({"tolerance": -1}, "tolerance"),
        ({"log_every": 0}, "log_every"),
        ({"patterns": kl.Patterns([[1, 2, 3]], [[1]])}, "2 inputs and 1 outputs"),
        ({"patterns": [[1, 2]]}, "kheplab.Patterns"),
    ],
)
def test_bad_settings_name_their_cause(settings, cause):
    with pytest.raises(kl.InputError, match=cause):
        kl.train(kl.Network.layered(2, 1), **{"patterns": XOR, "sweeps": 10, **settings})
