"""kheplab, through its public functions, with noise, contact and scores on."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path

import gymnasium
import numpy as np

import kheplab as kl
from benchmarks.worker import (
    ELMAN,
    LONG_RUNS,
    MOMENTUM,
    RATE,
    ROBOTS,
    STEPS,
    SWEEPS,
    Setting,
    Workload,
    numpy_controller,
    python_loops,
    serve,
)

GENERATIONS = 40
PROJECTS = tempfile.TemporaryDirectory()


def make_network(shape: str) -> kl.Network:
    sizes = [int(size) for size in shape.split("-")]
    if shape != ELMAN:
        return kl.Network.layered(*sizes, seed=1)
    wiring = kl.Wiring(sizes[0])
    hidden, outputs = wiring.add(sizes[1]), wiring.add(sizes[2], output=True)
    context = wiring.add(sizes[1], "linear")
    wiring.link(wiring.bias + wiring.inputs + context, hidden)
    wiring.link(wiring.bias + hidden, outputs)
    wiring.link(hidden, context, one_to_one=True, weight=1)
    return wiring.network(seed=1)


def run_tlearn(shape: str) -> int:
    """The whole process: starting Python, reading the project, training and writing the files."""
    sweeps = LONG_RUNS[shape]
    flags = f"-f {shape} -s {sweeps} -r {RATE} -m {MOMENTUM} -S 1 -E {sweeps // 100}"
    command = Path(sys.executable).with_name("tlearn")
    subprocess.run([command, *flags.split()], cwd=PROJECTS.name, check=True)
    return sweeps


def prepare(setting: Setting) -> dict[str, Workload]:
    controller, seeds = kl.load_controller("classic"), count()
    arena, clutter = kl.load_world("arena"), kl.load_world("clutter")
    moving, random = np.array(setting["moving"]), np.array(setting["random"])

    def population(world: kl.World, weights: np.ndarray, threads: int = 1) -> int:
        # A population shares its start, so each call takes another.
        settings = {"runs": 1, "steps": STEPS, "seed": next(seeds), "threads": threads}
        kl.evaluate(controller, world, weights=weights, **settings)
        return ROBOTS * STEPS

    def one_robot() -> int:
        kl.evaluate(controller, arena, runs=1, steps=100 * STEPS, seed=next(seeds), threads=1)
        return 100 * STEPS

    def python_loop(control: Callable[[np.ndarray], np.ndarray]) -> int:
        simulation = kl.Simulation(arena, seed=next(seeds))
        for _ in range(STEPS):
            simulation.step(*(10 * control(simulation.sense().proximity / 1023)).tolist())
        return STEPS

    def train(networks: list[kl.Network], patterns: kl.Patterns, threads: int = 1) -> int:
        kl.train_many(networks, patterns, sweeps=SWEEPS, threads=threads)
        return len(networks) * SWEEPS

    def apart(driver: kl.NetworkController, world: kl.World, robots: int = ROBOTS) -> int:
        kl.evaluate(driver, world, runs=robots, steps=STEPS, seed=next(seeds), threads=1)
        return robots * STEPS

    def together(world: kl.World, robots: int) -> int:
        kl.drive_together([controller] * robots, world, steps=STEPS, seed=next(seeds), trace=False)
        return robots * STEPS

    def controller_alone() -> int:
        control, readings = numpy_controller(setting["classic"]), np.zeros(8, np.int32)
        for _ in range(STEPS):
            (10 * control(readings / 1023)).tolist()
        return STEPS

    fleet = gymnasium.make_vec("kheplab.gym:Khepera-v0", ROBOTS, world=arena, steps=STEPS)
    reflex = kl.load_controller("braitenberg").weights.reshape(2, -1).T / 10

    def gymnasium_loop() -> int:
        senses, _info = fleet.reset(seed=next(seeds))
        for _ in range(STEPS):
            senses, *_rest = fleet.step(senses @ reflex[1:] + reflex[0])
        return ROBOTS * STEPS

    task = kl.load_task("avoid", arena)
    in_a_generation = kl.Evolution(task, controller).population * task.runs * task.steps

    def evolve(optimiser: str) -> int:
        evolution = kl.Evolution(task, controller, optimiser=optimiser, sigma=0.1, seed=next(seeds))
        for _ in range(GENERATIONS):
            evolution.step(threads=1)
        evolution.champion(threads=1)  # timed, but its steps are not counted
        return GENERATIONS * in_a_generation

    def bare_evaluate() -> int:
        options = {"runs": task.runs, "steps": task.steps, "threads": 1}
        for _ in range(GENERATIONS):
            rows = moving[: in_a_generation // (task.runs * task.steps)]
            kl.evaluate(controller, arena, weights=rows, seed=next(seeds), **options)
        return GENERATIONS * in_a_generation

    hall, lamps = kl.random_world(1, width=5000, height=5000), kl.load_world("lamps")
    workloads = {
        "wanderer": partial(apart, kl.load_controller("tests/data/wanderer.network"), arena),
        "hebbian": partial(apart, kl.load_controller("hebbian"), arena),
        "light": partial(apart, kl.load_controller("light-seeking"), lamps),
        "population": partial(population, arena, moving),
        "population, 2 threads": partial(population, arena, moving, 2),
        "random weights": partial(population, arena, random),
        "clutter": partial(population, clutter, moving),
        "gymnasium": gymnasium_loop,
        "evolve cma-es": partial(evolve, "cma-es"),
        "evolve ga": partial(evolve, "ga"),
        "bare evaluate": bare_evaluate,
        "one robot": one_robot,
        "controller alone": controller_alone,
        **python_loops(python_loop, setting["classic"]),
    }
    for world, robots in (arena, 32), (hall, 10), (hall, 100), (hall, ROBOTS):
        workloads[f"{robots} together"] = partial(together, world, robots)
        workloads[f"{robots} apart"] = partial(apart, controller, world, robots)
    for shape, table in setting["patterns"].items():
        network, patterns = make_network(shape), kl.Patterns(*table)
        workloads[shape] = partial(train, [network], patterns)
        for thing, suffix in (network, "cf"), (patterns, "data"), (patterns, "teach"):
            kl.save(thing, Path(PROJECTS.name, f"{shape}.{suffix}"))
        workloads[f"tlearn {shape}"] = partial(run_tlearn, shape)
    networks = [kl.Network.layered(8, 5, 2, seed=seed) for seed in range(256)]
    many = partial(train, networks, kl.Patterns(*setting["patterns"]["8-5-2"]))
    return workloads | {"256 seeds": many, "256 seeds, 2 threads": partial(many, threads=2)}


if __name__ == "__main__":
    serve(prepare)
