"""kheplab, through its public functions, with noise, contact and scores on."""

from functools import partial
from itertools import count

import numpy as np

import kheplab as kl
from benchmarks.worker import ROBOTS, STEPS, SWEEPS, Setting, Workload, numpy_controller, serve


def prepare(setting: Setting) -> dict[str, Workload]:
    controller, seeds = kl.load_controller("classic"), count()
    arena, clutter = kl.load_world("arena"), kl.load_world("clutter")
    moving, random = np.array(setting["moving"]), np.array(setting["random"])
    control = numpy_controller(setting["classic"])

    def population(world: kl.World, weights: np.ndarray, threads: int = 1) -> int:
        # A population shares its start, so each call takes another.
        settings = {"runs": 1, "steps": STEPS, "seed": next(seeds), "threads": threads}
        kl.evaluate(controller, world, weights=weights, **settings)
        return ROBOTS * STEPS

    def one_robot() -> int:
        kl.evaluate(controller, arena, runs=1, steps=100 * STEPS, seed=next(seeds), threads=1)
        return 100 * STEPS

    def python_loop() -> int:
        simulation = kl.Simulation(arena, seed=next(seeds))
        for _ in range(STEPS):
            left, right = 10 * control(simulation.sense().proximity / 1023)
            simulation.step(left, right)
        return STEPS

    def train(networks: list[kl.Network], patterns: kl.Patterns, threads: int = 1) -> int:
        kl.train_many(networks, patterns, sweeps=SWEEPS, threads=threads)
        return len(networks) * SWEEPS

    workloads = {
        "population": partial(population, arena, moving),
        "population, 2 threads": partial(population, arena, moving, 2),
        "random weights": partial(population, arena, random),
        "clutter": partial(population, clutter, moving),
        "one robot": one_robot,
        "python loop": python_loop,
    }
    for shape, table in setting["patterns"].items():
        sizes, patterns = [int(size) for size in shape.split("-")], kl.Patterns(*table)
        workloads[shape] = partial(train, [kl.Network.layered(*sizes, seed=1)], patterns)
    networks = [kl.Network.layered(8, 5, 2, seed=seed) for seed in range(256)]
    many = partial(train, networks, kl.Patterns(*setting["patterns"]["8-5-2"]))
    return workloads | {"256 seeds": many, "256 seeds, 2 threads": partial(many, threads=2)}


if __name__ == "__main__":
    serve(prepare)
