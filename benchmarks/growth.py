"""Times each feature at a size and at ten times that, in a fresh process, with its peak memory.

A case takes its size, sets up, and returns the work to be timed. None is what the kernels were
tuned on. Linux only, as it resets the peak through /proc.
"""

import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

import kheplab as kl
from kheplab.cli.output import print_table

type Work = Callable[[], object]
LUCK = np.random.default_rng(0)


def patterns(rows: int, inputs: int, outputs: int, bits: bool = False) -> kl.Patterns:
    values = LUCK.random((rows, inputs)).round(0 if bits else 4)
    return kl.Patterns(values, LUCK.random((rows, outputs)).round())


def project(network: kl.Network, rows: kl.Patterns) -> None:
    for thing, suffix in (network, "cf"), (rows, "data"), (rows, "teach"), (network, "0.wts"):
        kl.save(thing, f"p.{suffix}")


def recurrent(nodes: int) -> kl.Network:
    wiring = kl.Wiring(7)
    hidden, outputs = wiring.add(nodes), wiring.add(3, output=True)
    wiring.link(wiring.bias + wiring.inputs + hidden, hidden)
    wiring.link(wiring.bias + hidden, outputs)
    return wiring.network(seed=1)


def local_fields(nodes: int, grouped: bool) -> kl.Network:
    wiring = kl.Wiring(nodes + 4)
    hidden, outputs = wiring.add(nodes), wiring.add(3, output=True)
    for offset in range(5):
        senders = wiring.inputs[offset : offset + nodes]
        wiring.link(senders, hidden, one_to_one=True, group=1 + offset if grouped else None)
    wiring.link(wiring.bias + hidden, outputs)
    return wiring.network(seed=1)


def sparse(nodes: int) -> kl.Network:
    """Each hidden node reads five inputs, drawn at random."""
    wiring = kl.Wiring(nodes)
    hidden, outputs = wiring.add(nodes), wiring.add(3, output=True)
    for node in hidden:
        wiring.link(LUCK.choice(wiring.inputs, 5, replace=False).tolist(), [node])
    wiring.link(wiring.bias + hidden, outputs)
    return wiring.network(seed=1)


def training(network: kl.Network, sweeps: int, **settings: Any) -> Work:
    rows = patterns(50, network.topology.inputs, len(network.topology.outputs))
    return partial(kl.train, network, rows, sweeps=sweeps, rate=0.001, **settings)


def scoring(world: kl.World, runs: int, steps: int) -> Work:
    explorer = kl.load_controller("explorer")
    return partial(kl.evaluate, explorer, world, runs=runs, steps=steps, seed=1, threads=1)


def room(square_metres: int) -> kl.World:
    side = round(1000 * square_metres**0.5)
    return kl.random_world(5, width=side, height=side)


def run(steps: int) -> kl.Run:
    return kl.drive(kl.load_controller("explorer"), kl.load_world("maze:7"), steps=steps, seed=1)


def command(line: str) -> Work:
    name, *words = line.split()
    program = Path(sys.executable).with_name(name)
    return partial(subprocess.run, [program, *words], check=True, capture_output=True)


def after(_set_up: object, work: Work) -> Work:
    return work


def table(rows: int) -> None:
    values = np.column_stack([LUCK.random((rows, 9)), LUCK.integers(3, size=rows)])
    np.savetxt("t.csv", values, "%.4g", ",", header=",".join("abcdefghiy"), comments="")


def stepping(robots: int) -> Work:
    fleet = gymnasium.make_vec("kheplab.gym:Khepera-v0", robots, world="dense:7", steps=300)
    fleet.reset(seed=1)
    actions = fleet.action_space.sample()
    return lambda: [fleet.step(actions)[1][0] for _ in range(1000)]


def evolving(generations: int) -> Work:
    evolution = kl.Evolution(kl.load_task("light", steps=100), seed=1)
    return lambda: [evolution.step(threads=1) for _ in range(generations)]


def long_data(rows: int, bits: bool) -> None:
    project(kl.Network.layered(15, 3, 2), patterns(rows, 15, 2, bits))


def wide_network(links: int) -> kl.Network:
    return kl.Network.layered(*[round((links / 2) ** 0.5)] * 3, seed=1)


layered, dense = kl.Network.layered, partial(kl.load_world, "dense:7")
CASES: dict[str, tuple[int, Callable[[int], Work]]] = {
    "evaluate: steps of 1 robot": (10**6, lambda n: scoring(dense(), 1, n)),
    "evaluate: steps of 7 robots": (10**5, lambda n: scoring(dense(), 7, n)),
    "evaluate: steps of 100 robots": (10**4, lambda n: scoring(dense(), 100, n)),
    "evaluate: robots of 1,000 steps": (10**4, lambda n: scoring(dense(), n, 1000)),
    "evaluate: m² of a new world": (25, lambda n: lambda: scoring(room(n), 64, 1000)()),
    "drive: recorded steps": (10**5, lambda n: partial(run, n)),
    "drive: steps to CSV": (10**4, lambda n: partial(kl.save, run(n), "run.csv")),
    "drive: steps to GIF": (2000, lambda n: partial(kl.save_video, run(n), "run.gif")),
    "drive: steps to MP4": (300, lambda n: partial(kl.save_video, run(n), "run.mp4")),
    "crowd: robots of 1,000 steps": (
        100,
        lambda n: partial(
            kl.drive_together, [kl.load_controller("classic")] * n, room(25), steps=1000, seed=1
        ),
    ),
    "Gymnasium: robots of 1,000 steps": (1000, stepping),
    "evolution: generations": (20, evolving),
    "train: sweeps of 37-53-19-7": (10**5, lambda n: training(layered(37, 53, 19, 7), n)),
    "train: links, 1,000 sweeps": (10**5, lambda n: training(wide_network(n), 1000)),
    "train: nodes of 5 near links": (300, lambda n: training(local_fields(n, False), 10**4)),
    "train: nodes of 5 shared links": (300, lambda n: training(local_fields(n, True), 10**4)),
    "train: nodes of 5 random links": (300, lambda n: training(sparse(n), 10**4)),
    "train: sweeps of 23 recurrent nodes": (10**5, lambda n: training(recurrent(23), n)),
    "train: copies in BPTT": (4, lambda n: training(recurrent(23), 10**4, rule="bptt", copies=n)),
    "train: sweeps of RTRL": (1000, lambda n: training(recurrent(23), n, rule="rtrl")),
    "train_many: 13-7-3 networks": (
        200,
        lambda n: partial(
            kl.train_many, [layered(13, 7, 3)] * n, patterns(50, 13, 3), sweeps=10**4, threads=1
        ),
    ),
    "verify: patterns": (10**5, lambda n: partial(kl.verify, layered(9, 5, 3), patterns(n, 9, 3))),
    ".data: write patterns": (10**5, lambda n: partial(kl.save, patterns(n, 15, 2), "p.data")),
    ".data: read patterns of bits": (
        10**5,
        lambda n: after(long_data(n, True), lambda: kl.load_project("p").patterns),
    ),
    ".data: read patterns of decimals": (
        10**5,
        lambda n: after(long_data(n, False), lambda: kl.load_project("p").patterns),
    ),
    ".wts: write links": (2 * 10**5, lambda n: partial(kl.save, wide_network(n), "p.0.wts")),
    ".wts: read links": (
        2 * 10**5,
        lambda n: after(
            project(network := wide_network(n), patterns(2, *[network.topology.inputs] * 2)),
            lambda: kl.load_project("p").load_weights(),
        ),
    ),
    ".json: write links": (2 * 10**5, lambda n: partial(kl.save, wide_network(n), "n.json")),
    ".json: read links": (
        2 * 10**5,
        lambda n: after(kl.save(wide_network(n), "n.json"), partial(kl.load_network, "n.json")),
    ),
    "CSV: read rows": (10**5, lambda n: after(table(n), partial(kl.load_table, "t.csv", "y"))),
    "export: links to C": (10**4, lambda n: partial(kl.export, wide_network(n), "n.c")),
    "figure: links in a Hinton diagram": (
        10**4,
        lambda n: lambda: kl.save_figure(kl.weights_figure(wide_network(n)), "f.png"),
    ),
    "figure: links in an architecture": (
        10**4,
        lambda n: lambda: kl.save_figure(kl.architecture_figure(wide_network(n)), "f.png"),
    ),
    "figure: leaves of a cluster tree": (
        200,
        lambda n: (
            lambda: kl.save_figure(kl.cluster_figure(kl.cluster(LUCK.random((n, 9)))), "f.png")
        ),
    ),
    "kheplab score: runs": (64, lambda n: command(f"kheplab score explorer --runs {n}")),
    "kheplab train: rows": (
        10**4,
        lambda n: after(table(n), command("kheplab train t.csv --target y --sweeps 100000")),
    ),
    "tlearn -V: patterns": (
        10**5,
        lambda n: after(long_data(n, True), command(f"tlearn -f p -l p.0.wts -s {n} -V")),
    ),
}


def memory(field: str) -> float:
    """In MB."""
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1000


def measure(title: str, size: int) -> tuple[float, float]:
    """Seconds, and the memory that the work adds at its peak. A command's own is not seen."""
    small, prepare = CASES[title]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        prepare(max(small // 10, 2))()  # imports and compiles
        work = prepare(size)
        Path("/proc/self/clear_refs").write_text("5")
        before, start = memory("VmRSS"), time.perf_counter()
        work()
        return time.perf_counter() - start, memory("VmHWM") - before


def main() -> None:
    rows = []
    for title in filter(re.compile("".join(sys.argv[1:])).search, CASES):
        size = CASES[title][0]
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
            (time_1, peak_1), (time_10, peak_10) = fresh.map(
                measure, [title] * 2, [size, 10 * size]
            )
        seconds = f"{time_1:.3f}", f"{time_10:.3f}", f"{time_10 / time_1:.1f}"
        rows.append([title, f"{size:,}", *seconds, f"{peak_1:.0f}", f"{peak_10:.0f}"])
        print(*rows[-1], file=sys.stderr)
    print_table(["", "size", "seconds", "at 10×", "growth", "MB", "at 10×"], rows)


if __name__ == "__main__":
    main()
