"""Times kheplab and its peers in turn, several times over, and prints the ratios."""

import json
import platform
import re
import subprocess
import sys
from collections import defaultdict
from statistics import median
from typing import NamedTuple

import llvmlite.binding
import numba
import numpy as np

import kheplab as kl
from benchmarks.worker import ELMAN, LONG_RUNS, ROBOTS, Setting
from kheplab.cli.output import print_table
from kheplab.lab.worlds import designs

ROUNDS = 5
INTERPRETERS = {
    "kheplab": sys.executable,
    "Kheperax": ".bench/kheperax/bin/python",
    "Enki": "/usr/bin/python3",
    "FANN": sys.executable,
}


class Race(NamedTuple):
    title: str
    workload: str
    peer: str
    peers_workload: str
    target: float | None = None


RACES = [
    Race("1,024 robots", "population", "Kheperax", "population", 20),
    Race("1,024 robots, random weights", "random weights", "Kheperax", "population"),
    Race("1,024 robots in clutter", "clutter", "Kheperax", "population"),
    Race("Hebbian robots", "wanderer", "kheplab", "population", 0.33),
    Race("Hebbian robots, stuck at walls", "hebbian", "kheplab", "population", 0.33),
    Race("robots seeking light", "light", "kheplab", "population", 0.33),
    Race("32 robots together in 1 m²", "32 together", "kheplab", "32 apart", 0.33),
    Race("10 robots together in 25 m²", "10 together", "kheplab", "10 apart", 0.33),
    Race("100 robots together in 25 m²", "100 together", "kheplab", "100 apart", 0.33),
    Race("1,024 robots together in 25 m²", "1024 together", "kheplab", "1024 apart", 0.33),
    Race("one robot, compiled loop", "one robot", "Kheperax", "one robot", 10),
    Race("one robot, Python loop", "python loop", "Enki", "python loop", 5),
    Race("that loop with no simulator", "controller alone", "Enki", "python loop"),
    Race("that loop with a lean controller", "lean python loop", "Enki", "lean python loop"),
    Race("one robot, Python loop", "python loop", "Kheperax", "python loop"),
    Race("1,024 robots in Gymnasium", "gymnasium", "Kheperax", "population", 5),
    Race("evolution, CMA-ES", "evolve cma-es", "kheplab", "bare evaluate", 0.7),
    Race("evolution, genetic", "evolve ga", "kheplab", "bare evaluate", 0.7),
    Race("training 2-2-1", "2-2-1", "FANN", "2-2-1", 1.5),
    Race("training 8-5-2", "8-5-2", "FANN", "8-5-2", 2),
    Race("training 15-6-4", "15-6-4", "FANN", "15-6-4", 2),
    Race("training Elman 31-150-31", ELMAN, "FANN", ELMAN, 8),
    Race("training 784-100-10", "784-100-10", "FANN", "784-100-10", 8),
    Race("training 256 of 8-5-2", "256 seeds", "FANN", "8-5-2", 15),
    *(Race(f"tlearn command, {shape}", f"tlearn {shape}", "FANN", shape, 1) for shape in LONG_RUNS),
    Race("1,024 robots, 2 threads", "population, 2 threads", "kheplab", "population", 1.8),
    Race("256 of 8-5-2, 2 threads", "256 seeds, 2 threads", "kheplab", "256 seeds", 1.8),
]


def make_setting() -> Setting:
    """The same walls, weights and patterns for everyone."""
    generator, classic = np.random.default_rng(0), kl.load_controller("classic").weights
    recipe = kl.classic_situations().patterns()
    digits, words = (
        kl.load_project("digits").patterns,
        np.eye(31)[generator.integers(31, size=1000)],
    )
    patterns = {
        "2-2-1": ([[0, 0], [0, 1], [1, 0], [1, 1]], [[0], [1], [1], [0]]),
        "8-5-2": (recipe.inputs, recipe.targets),
        "15-6-4": (digits.inputs, digits.targets),
        ELMAN: (words, np.roll(words, -1, axis=0)),
        "784-100-10": (generator.random((200, 784)), np.eye(10)[generator.integers(10, size=200)]),
    }
    return {
        "walls": [[w.x1, w.y1, w.x2, w.y2] for w in designs()["arena"].furniture()],
        "classic": classic,
        "moving": classic + generator.normal(0, 0.1, (ROBOTS, classic.size)),
        "random": generator.uniform(-1, 1, (ROBOTS, classic.size)),
        "patterns": patterns,
    }


def start(name: str, setting: str) -> subprocess.Popen[str] | None:
    command = [INTERPRETERS[name], "-m", f"benchmarks.with_{name.lower()}"]
    try:
        worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        if ask(worker, setting) == "ready":
            return worker
    except OSError:
        pass
    print(f"{name} did not start, so its rows are left out.", file=sys.stderr)
    return None


def ask(worker: subprocess.Popen[str], line: str) -> str:
    print(line, file=worker.stdin, flush=True)
    return worker.stdout.readline().strip()


def main() -> None:
    setting = json.dumps(make_setting(), default=np.ndarray.tolist)
    wanted = sys.argv[1] if sys.argv[1:] else ""  # a pattern for the titles of the races to run
    races = [race for race in RACES if re.search(wanted, race.title)]
    entered = {"kheplab", *(race.peer for race in races)}
    workers = {name: worker for name in entered if (worker := start(name, setting))}
    races = [race for race in races if race.peer in workers]
    rates = defaultdict(list)
    for number in range(ROUNDS):
        print(f"round {number + 1} of {ROUNDS}", file=sys.stderr)
        for race in races:
            ours = float(ask(workers["kheplab"], race.workload))
            rates[race].append((ours, float(ask(workers[race.peer], race.peers_workload))))
    for worker in workers.values():
        worker.communicate()

    rows = []
    for race, pairs in rates.items():
        ratios = [ours / theirs for ours, theirs in pairs]
        medians = [f"{median(side):,.0f}" for side in zip(*pairs, strict=True)]
        ratio = f"{median(ratios):.2f}", f"{min(ratios):.2f}-{max(ratios):.2f}"
        ourselves = "1 thread" if "threads" in race.title else "the plain path"
        peer = ourselves if race.peer == "kheplab" else race.peer
        rows.append([race.title, peer, *medians, *ratio, race.target or ""])
    processor = numba.config.CPU_NAME or llvmlite.binding.get_host_cpu_name()
    print(f"\n{processor}, Python {platform.python_version()}, Numba {numba.__version__}")
    print(f"Steps or sweeps in a CPU-second; medians of {ROUNDS} rounds.\n")
    print_table(["", "against", "kheplab", "peer", "ratio", "range", "target"], rows, words=2)


main()
