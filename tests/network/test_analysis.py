import numpy as np
import pytest
from scipy.spatial.distance import cdist

import kheplab as kl


def passing_through(width):
    """A network whose outputs are its inputs."""
    wiring = kl.Wiring(width)
    wiring.link(wiring.inputs, wiring.add(width, "linear", output=True), one_to_one=True, weight=1)
    return wiring.network()


def test_one_hot_targets_are_judged_by_the_most_active_output():
    outputs = [[0.3, 0.2, 0.1], [0.1, 0.2, 0.9], [0, 0.4, 0.3], [0, 0, 1]]
    report = kl.verify(passing_through(3), kl.Patterns(outputs, np.eye(3)[[0, 1, 1, 2]]))
    assert report.accuracy == 0.75
    assert report.answers[0].confusion.tolist() == [[1, 0, 0], [0, 1, 1], [0, 0, 1]]
    assert report.rms == pytest.approx(np.sqrt((0.54 + 1.46 + 0.45) / 4))


@pytest.mark.parametrize(("low", "high"), [(0, 1), (-1, 1), (0.1, 0.9), (2, 4)])
def test_other_two_valued_targets_are_judged_bit_by_bit(low, high):
    bits, ignore = np.array([[1, 1], [0, 0], [1, 0], [1, 1]]), [[0, 0], [0, 0], [0, 1], [1, 1]]
    outputs = np.array([[0.6, 0.9], [0.6, 0.1], [0.8, 0.9], [0, 0]])
    patterns = kl.Patterns(low + outputs * (high - low), np.where(bits, high, low), ignore=ignore)
    report = kl.verify(passing_through(2), patterns)
    assert report.answers[0].wanted == ["11", "00", "1*", None]
    assert report.answers[0].given == ["11", "10", "1*", "00"]
    assert report.accuracy == pytest.approx(2 / 3)


def test_graded_targets_have_no_accuracy():
    report = kl.verify(passing_through(1), kl.Patterns([[0], [0], [1]], [[0.2], [0.5], [0.7]]))
    assert (report.accuracy, report.answers) == (None, ())


def test_outputs_become_the_nearest_code():
    rng = np.random.default_rng(0)
    vectors, outputs = rng.random((30, 5)), rng.random((200, 5))
    codes = kl.Codes({f"code {number}": vector for number, vector in enumerate(vectors)})
    assert codes.nearest(outputs).tolist() == cdist(outputs, vectors).argmin(axis=1).tolist()
    outputs[:, 0] = np.nan
    assert (
        codes.nearest(outputs).tolist()
        == cdist(outputs[:, 1:], vectors[:, 1:]).argmin(axis=1).tolist()
    )


def test_text_becomes_patterns_that_predict_the_next_symbol():
    codes = kl.Codes({"a": [1, 0], "b": [0, 1], "ñ": [1, 1]})
    patterns = kl.translate("aB\n\nñ a", codes, reset_lines=True)
    assert patterns.inputs.tolist() == [[1, 0], [0, 1], [1, 1], [1, 0]]
    assert codes.decode(patterns.targets) == ["b", "ñ", "a", "a"]
    assert patterns.resets.tolist() == [0, 2]
    words = kl.Codes.one_hot(["dog", "runs"])
    assert kl.translate("runs dog", words, "ab", target_codes=codes).inputs.tolist() == [
        [0, 1],
        [1, 0],
    ]
    with pytest.raises(kl.InputError, match=r"no code for 'dogs'.*Did you mean dog"):
        kl.translate("dogs", words)


def test_clusters_join_by_mean_distance():
    tree = kl.cluster([[0], [1], [10], [13]], "abcd")
    assert tree.merges.tolist() == [[0, 1, 1, 2], [2, 3, 3, 2], [4, 5, 11, 4]]
    averaged = kl.cluster([[0], [10], [2], [13]], "abab", average=True)
    assert (averaged.labels, averaged.merges[0, 2]) == (("a", "b"), 10.5)


@pytest.mark.parametrize("shape", [(200, 6), (4, 9)])
def test_components_are_the_eigenvectors_of_the_covariance(shape):
    vectors = np.random.default_rng(1).normal(size=shape) * np.arange(1, shape[1] + 1)
    components, covariance = kl.principal_components(vectors), np.cov(vectors.T)
    eigenvalues = np.linalg.eigvalsh(covariance)[::-1]
    np.testing.assert_allclose(components.variances, eigenvalues[: min(shape)], atol=1e-9)
    np.testing.assert_allclose(
        components.directions @ covariance,
        components.variances[:, np.newaxis] * components.directions,
        atol=1e-9,
    )
    np.testing.assert_allclose(
        components.projections @ components.directions, vectors - vectors.mean(axis=0), atol=1e-9
    )


def test_lesions_cut_what_they_name_and_no_more():
    network = kl.Network.layered(2, 2, 1, seed=1)  # each node's bias, then its other links
    assert np.flatnonzero(kl.lesion(network, kl.units(network, "1")).weights == 0).tolist() == [
        0,
        1,
        2,
        7,
    ]
    link = kl.units(network, "0,i2"), kl.units(network, "2")
    assert np.flatnonzero(kl.lesion(network, links=[link]).weights == 0).tolist() == [3, 5]
    with pytest.raises(kl.InputError, match="no link"):
        kl.lesion(network, links=[(1, 5)])


def test_random_lesions_take_their_share_and_follow_the_seed():
    network = kl.Network.layered(4, 10, 2, seed=1)
    assert (kl.lesion(network, link_share=0.25, seed=1).weights == 0).sum() == 72 / 4
    assert (kl.lesion(network, node_share=0.3, seed=1).weights == 0).sum() == 3 * 7
    lesions = [kl.lesion(network, link_share=0.5, seed=seed) for seed in (1, 1, 2)]
    assert lesions[0] == lesions[1] != lesions[2]
