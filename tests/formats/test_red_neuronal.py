import numpy as np
import pytest

import kheplab as kl

WEIGHTS = np.random.default_rng(0).uniform(-1, 1, 57).round(4)
TEXT = "0.25,0.5\n" * 15 + "-1.0,0.0\n" + "".join(f"{weight},0.001\n" for weight in WEIGHTS)


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "Pesos de la red, grupo 2\n" + TEXT,
        TEXT.replace(",", " , ").replace("\n", "\r\n\r\n"),
        TEXT.replace(",", ";").replace(".", ","),
        TEXT.replace(",", "\t").replace(".", ","),
        TEXT.replace(",", ", ").replace(".", ","),
    ],
    ids=range(6),
)
def test_the_layout_and_the_bias_units_activation(folder, text):
    (folder / "RedNeuronal").write_text(text)
    inputs = np.linspace(0, 1, 8)
    hidden = 1 / (1 + np.exp(-WEIGHTS[:45].reshape(5, 9) @ np.r_[-1, inputs]))
    outputs = 1 / (1 + np.exp(-WEIGHTS[45:].reshape(2, 6) @ np.r_[-1, hidden]))
    np.testing.assert_allclose(
        kl.load_controller("RedNeuronal").network.predict(inputs), outputs, atol=1e-6
    )


@pytest.mark.parametrize("name", ["RedNeuronal", "redneuronal.txt", "mine.red"])
def test_it_round_trips(folder, classic, name):
    kl.save(classic, name)
    assert np.loadtxt(name, delimiter=",").shape == (73, 2)
    assert kl.load_controller(name).network == classic.network


def test_what_it_cannot_hold_is_refused(folder, classic):
    for controller in (
        kl.load_controller("rule"),
        kl.NetworkController(classic.network, kl.TwoLevel()),
    ):
        with pytest.raises(kl.FileError, match=r"as \.json"):
            kl.save(controller, "RedNeuronal")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TEXT[: TEXT.index("\n", 400)], "truncated"),
        (TEXT + "1,1\n", "has 74"),
        (TEXT.replace(".", ","), "line 1.*two numbers"),
        (TEXT.replace("-1.0", "nan"), "line 16.*number"),
        (TEXT.replace("-1.0", "1e999"), "infinite"),
    ],
    ids=range(5),
)
def test_a_bad_file_names_its_cause(folder, text, cause):
    (folder / "RedNeuronal").write_text(text)
    with pytest.raises(kl.FileError, match=cause):
        kl.load_controller("RedNeuronal")
