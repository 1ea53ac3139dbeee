"""The shipped projects, and the digit recogniser."""

import numpy as np
import pytest

import kheplab as kl
from kheplab.lab.examples import FOLDER


@pytest.mark.parametrize("name", ["xor", "encoder", "shift", "digits"])
def test_an_example_learns_all_its_patterns(kheplab, name):
    assert kheplab(f"train {name} --json")["runs"][0]["accuracy"] == 1


def test_groups_let_a_network_find_a_block_where_it_never_saw_one(kheplab):
    project = kl.load_project("shift")
    blocks = ["111" in "".join(map(str, row[3:])) for row in project.patterns.inputs.astype(int)]
    assert not any(blocks)
    kheplab("train shift")
    assert kheplab("test shift.json shift-novel --json")["accuracy"] == 1


def test_the_elman_network_predicts_each_vowel_and_where_a_word_ends(kheplab):
    kheplab("train letters")
    answers = kheplab("test letters.json --json")["answers"][0]
    pairs = list(zip(answers["wanted"], answers["given"], strict=True))[:-1]
    assert all(wanted == given for wanted, given in pairs if wanted in "aiu")
    assert np.mean([given in "bdg" for wanted, given in pairs if wanted in "bdg"]) > 0.95


def test_the_letters_are_their_text_translated():
    text, codes = (FOLDER / "letters.txt").read_text(), kl.load_codes(FOLDER / "letters.codes")
    made, shipped = kl.translate(text, codes), kl.load_project("letters").patterns
    assert (made.inputs.tolist(), made.targets.tolist()) == (
        shipped.inputs.tolist(),
        shipped.targets.tolist(),
    )


def test_a_copied_example_runs_in_tlearn_and_never_replaces_a_users_file(kheplab, tlearn, folder):
    kheplab("examples digits")
    assert "2009" in (folder / "digits.credit.txt").read_text("utf-8")
    tlearn("-f digits -s 20000 -H 1 -r 0.02 -m 0.9 -S 2")
    trained = kl.load_project("digits").load_weights()
    np.testing.assert_allclose(trained.weights, kl.DigitReader().network.weights, atol=1e-6)
    (folder / "digits.cf").write_text("mine")
    assert "exists already" in kheplab("examples digits", status=1).err
    assert (folder / "digits.cf").read_text() == "mine"


def test_nearly_every_seed_learns_all_fifty_digits():
    finals = [[*kl.DigitReader(seed).review()][-1] for seed in range(1, 41)]
    assert sum(stage.training_right == 50 for stage in finals) >= 38


def test_the_report_of_the_default_seed(kheplab, folder):
    report = kheplab("digits --json")
    found = [
        (one["sweeps"], one["training_right"], one["distorted_right"]) for one in report["stages"]
    ]
    assert found == [(10_000, 50, 2), (20_000, 50, 2)]
    assert "ambiguous" in kheplab("digits").out
    assert sorted(path.name for path in folder.iterdir()) == ["digits-2.png", "digits.png"]


def test_robustness_agrees_with_reading_each_one_pixel_change():
    reader = kl.DigitReader()
    changes = [
        (digit, reader.read(abs(clean - flip)))
        for digit, clean in enumerate(reader.prototypes)
        for flip in np.eye(15)
    ]
    network, baseline, ambiguous = (shares[1] for shares in reader.robustness())
    assert network == np.mean([one.digit == digit for digit, one in changes])
    assert baseline == pytest.approx(
        np.mean([(digit in one.nearest) / len(one.nearest) for digit, one in changes])
    )
    assert ambiguous == np.mean([one.nearest != [digit] for digit, one in changes]) > 0


def test_one_picture(kheplab):
    assert kheplab("digits 010110000010010 --json")["digit"] == 1
    assert kheplab("digits 111 101 111 101 111 --json")["digit"] == 8
    assert "14 values" in kheplab("digits 01011000001001", status=1).err
    assert "each 0 or 1" in kheplab("digits 010110000010012", status=1).err


@pytest.mark.parametrize(("outputs", "digit"), [([0.61, 0, 0.59, 1], 9), ([1, 0, 0.61, 0], None)])
def test_four_bits_are_read_at_the_threshold(outputs, digit):
    wiring = kl.Wiring(15)
    for output, node in zip(outputs, wiring.add(4, "linear", output=True), strict=True):
        wiring.link(wiring.bias, node, weight=output)
    assert kl.DigitReader().read("0" * 15, wiring.network()).digit == digit
