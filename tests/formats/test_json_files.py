import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import OWN, random_network, rough_world

import kheplab as kl


@given(st.integers(0, 1000))
def test_networks_round_trip_bit_for_bit(tmp_path_factory, seed):
    path, network = tmp_path_factory.mktemp("json") / "network.json", random_network(seed)
    kl.save(network, path)
    assert kl.load_network(path) == network


def test_a_controller_travels_with_its_scaling_and_wheels(folder):
    parts = random_network(1, shape=(16, 2)), kl.TwoLevel(0.6, 7), kl.InputScaling(500, 400)
    kl.save(kl.NetworkController(*parts), "it.json")
    loaded = kl.load_controller("it.json")
    assert (loaded.network, loaded.wheels, loaded.scaling) == parts


def test_a_world_keeps_everything(folder):
    things = [*rough_world(1).objects, kl.Wall(1.5, 2, 300, 40, 7, rounded=True)]
    settings = {"name": 'Peña "1"', "shadows": False, "start_area": (1, 2, 300, 200)}
    world = kl.World.from_grid(rough_world(1).grid, things, **settings)
    kl.save(world, "it.json")
    loaded = kl.load_world("it.json")
    np.testing.assert_array_equal(loaded.grid, world.grid)
    for name in ["objects", "width", "height", *settings]:
        assert getattr(loaded, name) == getattr(world, name)


def test_files_of_version_1_open():
    world = kl.load_world(OWN / "world_v1.json")
    assert (world.grid.shape, len(world.objects), world.grid[0].all()) == ((150, 200), 4, True)
    readings = kl.Readings([0, 100, 850, 850, 100, 0, 0, 30], [500] * 8)
    assert kl.load_controller(OWN / "controller_v1.json")(readings) == (10, -10)
    model = kl.load_model(OWN / "model_v1.json")
    answers = model.predict({"size": [20], "colour": ["green"]})
    assert answers == {"fruit": ["pear"], "price": [pytest.approx(4, abs=0.1)]}
    assert (model.training.sweeps, model.training.best_sweeps) == (3000, 3000)


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("world", '"version": 1', '"version": 2', "newer kheplab"),
        ("model", '"places": [0]', '"places": [9]', "each of size"),
        ("model", "[1000, 2000, 3000]", "[1000, 3000]", "logs of the training"),
        ("model", '"changes": "', '"changes": "!', '"changes" is damaged'),
        ("model", '"error_log": [', '"error_log": [-', "logs of the training"),
        ("model", '"rate"', '"rat"', "Did you mean rate"),
        ("world", "kheplab-world", "kheplab-network", '"format" must be'),
        ("world", '"base"', '"objects": [], "base"', '"objects" is there twice'),
        ("world", '"cork"', '"crok"', r"objects\.\d"),
        ("world", '"shadows"', '"shadow"', "at shadow"),
        ("world", '"width": 400', '"width": 600', "another size"),
        ("world", '"width": 400', '"width": 999999999', "width"),
        ("world", '"base": "', '"base": "AAAA', "damaged"),
        ("world", '"height": 300', '"height": NaN', "finite"),
        ("world", '"height": 300,', '"height": 300', "line 7"),
        ("controller", '"senders": [0', '"senders": [99', "senders"),
        ("controller", '"weights": [', '"weights": [1, ', "shape"),
        ("controller", '"inputs": 8', '"inputs": 999999999', "inputs"),
    ],
)
def test_a_bad_file_names_its_cause(folder, name, old, new, cause):
    text = (OWN / f"{name}_v1.json").read_text()
    assert old in text
    (folder / "bad.json").write_text(text.replace(old, new))
    with pytest.raises(kl.FileError, match=rf"bad\.json.*{cause}"):
        getattr(kl, f"load_{name}")("bad.json")


@pytest.mark.parametrize(
    "text", ["[]", "5", "{}", '{"format": "kheplab-con', "[" * 100_000], ids=range(5)
)
def test_other_json_is_refused(folder, text):
    (folder / "bad.json").write_text(text)
    with pytest.raises(kl.FileError):
        kl.load_controller("bad.json")


def test_the_files_are_plain_json(folder, classic):
    kl.save(classic, "it.json")
    weights = json.loads((folder / "it.json").read_text())["network"]["links"]["weights"]
    np.testing.assert_array_equal(np.float32(weights), classic.weights)
