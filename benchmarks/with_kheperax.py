"""Kheperax at its best: jit(vmap(scan)) on XLA's older, faster CPU runtime, with no noise."""

import os
from functools import partial

from benchmarks.worker import STEPS, Setting, Workload, keep_to_one_core, numpy_controller, serve

RANGE = 0.085  # m from the centre
ANGLES = [90, 45, 5, -5, -45, -90, -170, 170]


def prepare(setting: Setting) -> dict[str, Workload]:
    import jax
    import jax.numpy as jnp
    import numpy as np
    from kheperax.simu.geoms import Pos, Segment
    from kheperax.simu.maze import Maze
    from kheperax.simu.posture import Posture
    from kheperax.simu.robot import Robot
    from kheperax.tasks.config import KheperaxConfig
    from kheperax.tasks.main import KheperaxTask

    config = KheperaxConfig.get_default()
    walls = np.array(setting["walls"]) / 1000
    config.maze = Maze.create([Segment(Pos(*wall[:2]), Pos(*wall[2:])) for wall in walls])
    config.robot = Robot(Posture(0.5, 0.5, 0.0), 0.0275, RANGE, jnp.radians(jnp.array(ANGLES)))
    config.action_scale = 0.005
    task = KheperaxTask(config)
    step = jax.jit(task.step)
    start = step(task.reset(jax.random.key(0)), jnp.zeros(2))

    def run(steps, weights):
        hidden, output = weights[:45].reshape(5, 9), weights[45:].reshape(2, 6)

        def advance(state, _):
            # The bumpers are not read, so XLA does not compute them.
            activity = jax.nn.sigmoid(hidden[:, 1:] @ (1 - state.obs[:8] / RANGE) + hidden[:, 0])
            outputs = jax.nn.sigmoid(output[:, 1:] @ activity + output[:, 0])
            return task.step(state, 2.5 * outputs - 1.25), None

        return jax.lax.scan(advance, start, length=steps)[0].robot.posture

    many, one = jax.jit(jax.vmap(partial(run, STEPS))), jax.jit(partial(run, 100 * STEPS))
    moving, classic = jnp.array(setting["moving"]), jnp.array(setting["classic"])
    control = numpy_controller(setting["classic"])

    def population() -> int:
        jax.block_until_ready(many(moving))
        return len(moving) * STEPS

    def one_robot() -> int:
        jax.block_until_ready(one(classic))
        return 100 * STEPS

    def python_loop() -> int:
        state = start
        for _ in range(STEPS):
            state = step(state, control(1 - np.asarray(state.obs)[:8] / RANGE))
        return STEPS

    return {"population": population, "one robot": one_robot, "python loop": python_loop}


if __name__ == "__main__":
    os.environ["XLA_FLAGS"] = "--xla_cpu_use_thunk_runtime=false"
    os.environ["JAX_PLATFORMS"] = "cpu"
    keep_to_one_core()  # its thread pool would spend CPU-seconds on waiting
    serve(prepare)
