"""Every release opens the files that earlier ones saved, and refuses those of later ones."""

import json
import shutil

import numpy as np
import pytest
from samples import OWN

import kheplab as kl
from kheplab.formats.json_schema import FORMATS, VERSION
from kheplab.formats.json_text import parse_entry

FIXTURES = {json.loads(path.read_bytes())["format"]: path for path in sorted(OWN.rglob("*.json"))}


def test_a_network_opens():
    assert kl.load_network(OWN / "network_v1.json") == kl.load_project(OWN / "elman").network(1)


def test_a_training_goes_on_as_if_it_had_never_stopped():
    project, saved = kl.load_project(OWN / "elman"), kl.load_model(OWN / "training_v1.json")
    settings = {"momentum": 0.5, "rule": "bptt", "copies": 2, "update_every": 3}
    unbroken = kl.train(project.network(1), project.patterns, sweeps=20, **settings)
    resumed = kl.train(saved.training, project.patterns, sweeps=10)
    np.testing.assert_allclose(resumed.network.weights, unbroken.network.weights, atol=1e-6)


def test_an_evolution_goes_on(kheplab, folder):
    shutil.copytree(OWN / "evolution_v1", "it")
    kheplab("evolve --resume --out it --generations 3")
    assert len((folder / "it" / "fitness.csv").read_text().splitlines()) == 1 + 3


def test_a_study_does_only_the_runs_that_its_folder_lacks(folder):
    shutil.copytree(OWN / "study_v1", "it")
    study = kl.Study(OWN / "experiment_v1.toml", "it")
    assert [seed for _condition, seed in study.waiting] == [4] * 5
    results = study.run(threads=1)
    assert [*results.runs] == ["hidden 2", "hidden 3", "evolved", "train", "fixed"]
    assert (results.experiment.title, results.failures) == ("¿Más pequeño?", 0)


@pytest.mark.parametrize(("entry", "name"), FORMATS.items(), ids=FORMATS.values())
def test_each_format_has_a_fixture_and_a_newer_one_is_refused_by_name(entry, name):
    text = FIXTURES[name].read_text("utf-8")
    assert isinstance(parse_entry(text, "it.json", entry), entry)
    newer = json.dumps(json.loads(text) | {"version": VERSION + 1, "novelty": 1})
    with pytest.raises(kl.FileError, match=rf"it\.json.*{name} file of version 2.*newer kheplab"):
        parse_entry(newer, "it.json", entry)


def test_a_newer_experiment_is_refused_by_name(folder):
    text = (OWN / "experiment_v1.toml").read_text("utf-8").replace("version = 1", "version = 2")
    (folder / "it.toml").write_text(text, "utf-8")
    with pytest.raises(kl.FileError, match="kheplab-experiment file of version 2"):
        kl.Study("it.toml")
