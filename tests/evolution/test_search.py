import json
import pickle
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

import kheplab as kl
from kheplab.evolution.genome import Genome
from kheplab.formats.json_schema import EvolveEntry
from kheplab.lab.breeding import Breed, Breeding

QUICK = "--steps 100 --runs 1 --population 8"


@pytest.fixture(scope="module")
def task():
    return kl.load_task("explore", steps=150, runs=1, worlds_at_once=2)


@pytest.mark.parametrize("optimiser", ["cma-es", "ga"])
def test_ask_and_tell_find_a_known_optimum(task, optimiser):
    evolution = kl.Evolution(task, kl.blank_controller(0), optimiser=optimiser, sigma=0.3, seed=1)
    goal = np.linspace(-1, 1, 18)
    for _generation in range(400):
        evolution.tell(-np.sum((evolution.ask() - goal) ** 2, axis=1))
    assert np.abs(evolution.best.weights - goal).max() < 0.05


@pytest.mark.parametrize("optimiser", ["cma-es", "ga"])
@pytest.mark.parametrize("memory", ["none", "recurrent", "hebbian"])
def test_the_seed_and_the_history_fix_all_that_follows(task, optimiser, memory):
    def new():
        start = kl.blank_controller(18, memory=memory)  # large enough for BLAS to use threads
        return kl.Evolution(task, start, optimiser=optimiser, population=12, seed=4)

    first, second = new(), new()
    for _generation in range(4):
        first.step(threads=2)
    with threadpool_limits(1):
        for fitness in first.history[:2]:
            second.tell(fitness)
        np.random.seed(99)  # noqa: NPY002
        second.step(threads=1)
        second.step(threads=1)
    assert np.array_equal(first.history, second.history) and np.array_equal(
        first.ask(), second.ask()
    )
    assert first.champion().network == second.champion().network


@pytest.mark.parametrize("memory", ["none", "recurrent", "hebbian"])
@pytest.mark.parametrize("hidden", [0, 3, 4])
def test_a_symmetric_controller_answers_a_mirror_image_with_one(hidden, memory, folder):
    blank, luck = (
        kl.blank_controller(hidden, memory=memory, symmetric=True, light=True),
        np.random.default_rng(1),
    )
    genome = Genome(blank.network)
    weights = genome.weights(luck.normal(0, 0.5, (1, len(genome.start))))[0]
    kl.save(blank.with_weights(weights), "it.json")
    one, other, mirror = (
        kl.load_controller("it.json"),
        blank.with_weights(weights),
        [5, 4, 3, 2, 1, 0, 7, 6],
    )
    for readings in luck.integers(0, 400, (5, 2, 8)):
        one(kl.Readings(*readings))
        other(kl.Readings(*readings[:, mirror]))
        assert np.allclose(one.outputs, other.outputs[::-1], atol=1e-5)
    assert one.outputs[0] != one.outputs[1]


def test_plastic_links_are_no_genes(task):
    blank = kl.blank_controller(2, memory="hebbian")
    weights = kl.Evolution(task, blank, seed=1).ask()
    plastic = blank.network.topology.plastic
    assert not weights[:, plastic].any() and weights[:, ~plastic].all()


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_evolve_stopped_by_ctrl_c_resumes_to_the_same_champion(kheplab, folder):
    flags = f"avoid {QUICK} --start classic --seed 3"
    command = [
        sys.executable,
        "-m",
        "kheplab",
        "evolve",
        *flags.split(),
        "--generations",
        "99999",
        "-o",
        "cut",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not (folder / "cut/checkpoint.json").exists():
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert "--resume --out cut" in process.communicate()[1] and process.returncode == 130
    done = len((folder / "cut/fitness.csv").read_text().splitlines()) - 1
    resumed = kheplab(f"evolve --resume -o cut --generations {done + 5} --json")
    whole = kheplab(f"evolve {flags} --generations {done + 5} -o whole --json")
    assert resumed["tests"] == whole["tests"]
    assert [(one["world"], one["seen"]) for one in whole["tests"]] == [
        ("loop", True),
        ("round", False),
        ("room", False),
    ]
    for name in "champion.json", "checkpoint.json", "fitness.csv":
        assert (folder / "cut" / name).read_bytes() == (folder / "whole" / name).read_bytes()


def test_a_checkpoint_is_neither_overwritten_nor_resumed_wrongly(kheplab, folder):
    kl.save(kl.load_world("room"), "mine.json")
    (folder / "my.py").write_text("def far(scores):\n    return scores.trace['x'].max(axis=-1)\n")
    command = (
        f"evolve explore {QUICK} -w mine.json --fitness my.py:far --traced --generations 2 -o run"
    )
    assert kheplab(command + " --json")["tests"][0]["fitness"] > 100
    assert "--resume" in kheplab(command, 1).err
    assert "takes all but" in kheplab("evolve --resume -o run --steps 5", 1).err
    saved = json.loads((path := folder / "run/checkpoint.json").read_text())
    path.write_text(json.dumps(saved | {"seed": 2}))
    assert "do not repeat" in kheplab("evolve --resume -o run", 1).err
    kl.save(kl.load_world("maze"), "mine.json")
    assert "has changed" in kheplab("evolve --resume -o run", 1).err


OWN_FITNESS = """
from __future__ import annotations
from dataclasses import dataclass
import weighting

@dataclass
class Unused:
    size: int

def two(scores):
    return scores.speed @ weighting.WEIGHTS

def ranked(scores):
    return scores.speed[1:]
"""


def test_a_fitness_is_tried_first_and_always_gets_the_tasks_runs(folder):
    (folder / "own.py").write_text(OWN_FITNESS)
    (folder / "weighting.py").write_text("WEIGHTS = [0.5, 0.5]")
    entry = EvolveEntry(task="avoid", fitness="own.py:two", runs=2, steps=50, generations=1)
    breed = Breed(entry)
    evolution = pickle.loads(pickle.dumps(breed)).evolution(1)
    first = evolution.retest(kl.load_controller("classic"))[0]
    assert first.fitness == pytest.approx(first.scores.speed.mean(), abs=0.15)
    (folder / "weighting.py").write_text("WEIGHTS = [0.25, 0.75]")
    assert Breed(entry).fingerprint != breed.fingerprint
    with pytest.raises(kl.InputError, match="that member's scores alone"):
        Breed(entry.model_copy(update={"fitness": "own.py:ranked"}))
    with pytest.raises(kl.InputError, match="recorded run"):
        Breed(entry.model_copy(update={"traced": True, "steps": 10**5}))
    kl.save(kl.World(width=40, height=40), "tiny.json")
    with pytest.raises(kl.InputError, match="no free space"):
        Breed(entry.model_copy(update={"test_worlds": ["tiny.json"]}))


def test_two_evolutions_never_share_a_folder(folder):
    entry = EvolveEntry(task="avoid", steps=10, generations=1)
    first, second = (Breeding.new(entry, seed, None) for seed in (1, 2))
    assert first.folder != second.folder
    rival = Breeding.new(entry, 3, first.folder)

    def meanwhile(_evolution):
        with pytest.raises(kl.FileError, match="another command"):
            rival.run(1, print)

    first.run(1, meanwhile)
    with pytest.raises(kl.FileError, match="exists already"):
        rival.run(1, print)
