"""A small file of each format that is read: its text, what it holds, and a use for it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from samples import OWN

import kheplab as kl
from kheplab.formats.experiment_file import read_experiment
from kheplab.formats.json_networks import network_fields
from kheplab.formats.tlearn.pattern_files import read_data, read_reset, read_teach
from kheplab.formats.tlearn.results import read_weights

PROJECT = OWN / "elman"
TOPOLOGY = kl.read_cf(OWN / "elman.cf").topology
SMALL_WORLD = kl.World([kl.Lamp(50, 50)], width=200, height=200)


class Sample(NamedTuple):
    text: str
    content: Callable  # from a path, to something that can be compared
    use: Callable  # from a path, through the kernels


def own(name):
    return (OWN / name).read_text("utf-8")


def situations(path):
    found = kl.load_situations(path)
    return found.labels, found.readings, found.targets


def table(path):
    found = kl.load_table(path, "fruta")
    names = [(one.name, one.codes and one.codes.labels) for side in found.fields for one in side]
    return names, found.patterns.labels, found.patterns.inputs, found.patterns.targets


def controller(path):
    found = kl.load_controller(path)
    return network_fields(found.network), found.wheels, found.body


def world(path):
    found = kl.load_world(path)
    return found.name, found.objects, found.grid


def model(path):
    found = kl.load_model(path)
    return network_fields(found.network), found.unit_names(), found.training.settings


def translation(path):
    return [(f.places, f.codes.labels, f.codes.vectors) for f in kl.load_translation(path, 2)]


def train(network, patterns):
    return kl.verify(kl.train(network, patterns, sweeps=6).network, patterns)


def train_table(path):
    found = kl.load_table(path, "fruta")
    return train(found.network(2, seed=1), found.patterns)


def train_project(path):
    """The project's other files are the sound ones."""
    for suffix in {".cf", ".data", ".teach", ".reset"} - {path.suffix}:
        path.with_suffix(suffix).write_bytes(PROJECT.with_suffix(suffix).read_bytes())
    project = kl.load_project(path.with_suffix(""))
    network = project.load_weights(path) if path.suffix == ".wts" else project.network(1)
    return train(network, project.patterns)


def use_model(path):
    found = kl.load_model(path)
    topology = found.network.topology
    patterns = kl.Patterns([[0.5] * topology.inputs] * 3, [[0.5] * len(topology.outputs)] * 3)
    return found.unit_names(), kl.train(found.training, patterns, sweeps=6)


def use_codes(path):
    return [field.decode(np.eye(2, dtype=np.float32)) for field in kl.load_translation(path, 2)]


def drive_controller(path):
    return kl.drive(kl.load_controller(path), SMALL_WORLD, steps=5, seed=1)


def drive_in(path):
    return kl.drive(kl.load_controller("rule"), kl.load_world(path), steps=5, seed=1)


def teach(path):
    return train(kl.Network.layered(8, 2, 2, seed=1), kl.load_situations(path).patterns())


TABLE = """nombre,tamaño,largo,color,fruta
gala,160,7.25,rojo,manzana
ñora,175,-7.5,verde limón,piña
atrás,170,10.0,rojo,piña
"""
MAPPINGS = "MAPPINGS:\n1 from SEÑAL\n2 from ACENTO\nSEÑAL:\nñ 1\na 0\nACENTO:\ndébil 0.1\nsí 0.9\n"
SAMPLES = {
    "patterns.csv": Sample(own("patterns.csv").replace("ahead", "atrás"), situations, teach),
    "table.csv": Sample(TABLE, table, train_table),
    "net.cf": Sample(own("elman.cf"), kl.read_cf, train_project),
    "net.data": Sample(own("elman.data"), lambda path: read_data(path, 2), train_project),
    "net.localist.data": Sample(
        "localist\n4\n1\n2\n1,2\n0\n", lambda path: read_data(path, 2), train_project
    ),
    "net.teach": Sample(own("elman.teach"), lambda path: read_teach(path, 2, 4), train_project),
    "net.stamped.teach": Sample(
        "distributed\n3\n0 0.1 0.9\n1 1 *\n3 0 1\n",
        lambda path: read_teach(path, 2, 4),
        train_project,
    ),
    "net.reset": Sample(own("elman.reset"), lambda path: read_reset(path, 4), train_project),
    "net.wts": Sample(own("elman.wts"), lambda path: read_weights(path, TOPOLOGY), train_project),
    "net.err": Sample("100 0.52\n200 0.31\n", kl.load_error_log, kl.load_error_log),
    "net.codes": Sample("atrás 1 0\nñ 0 1\nmás 0.5 0.5\n", translation, use_codes),
    "net.mappings": Sample(MAPPINGS, translation, use_codes),
    "it.network": Sample("# atrás\n" + own("wanderer.network"), controller, drive_controller),
    "it.robot": Sample("Atrás\n" + own("wanderer.robot"), controller, drive_controller),
    "RedNeuronal": Sample(own("RedNeuronal"), controller, drive_controller),
    "controller.json": Sample(own("controller_v1.json"), controller, drive_controller),
    "it.world": Sample(own("yard.world"), world, drive_in),
    "world.json": Sample(own("world_v1.json").replace('"pen"', '"peña"'), world, drive_in),
    "model.json": Sample(own("model_v1.json").replace("pear", "piña"), model, use_model),
    "training.json": Sample(own("training_v1.json"), model, use_model),
    "study.toml": Sample(
        own("experiment_v1.toml"), lambda path: read_experiment(path)[2:], read_experiment
    ),
}
