"""What every contestant shares. It runs in the peers' interpreters too, so it needs only NumPy."""

import json
import os
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

Setting = dict[str, Any]
Workload = Callable[[], int]  # does some work, and returns its steps or sweeps

ROBOTS, STEPS, SWEEPS = 1024, 1000, 15_800
RATE, MOMENTUM = 0.2, 0.9
ELMAN = "31-150-31"
# Sweeps for a run of the tlearn command: some seconds' worth, since starting takes most of one.
LONG_RUNS = {
    "2-2-1": 50_000_000,
    "8-5-2": 30_000_000,
    "15-6-4": 25_000_000,
    ELMAN: 500_000,
    "784-100-10": 250_000,
}
LEAST_SECONDS = 0.3  # of one measurement


def serve(prepare: Callable[[Setting], dict[str, Workload]]) -> None:
    """Read the setting, then answer each workload's name with its rate per CPU-second."""
    workloads = prepare(json.loads(sys.stdin.readline()))
    warm = set()
    print("ready", flush=True)
    for name in map(str.strip, sys.stdin):
        if name not in warm:
            workloads[name]()
            warm.add(name)
        # Two threads are judged by the clock on the wall.
        clock = time.perf_counter if "threads" in name else processor_time
        start, work = clock(), 0
        while (seconds := clock() - start) < LEAST_SECONDS:
            work += workloads[name]()
        print(work / seconds, flush=True)


def processor_time() -> float:
    """Of this process, and of the commands that it has run."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def keep_to_one_core() -> None:
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def numpy_controller(weights: list[float]) -> Callable[[Any], Any]:
    """The 8-5-2 network as a user would write it, from readings in 0..1 to speeds in ±1."""
    import numpy as np

    hidden, output = np.reshape(weights[:45], (5, 9)), np.reshape(weights[45:], (2, 6))
    hidden_bias, hidden_weights = hidden[:, 0].copy(), hidden[:, 1:].copy()
    output_bias, output_weights = output[:, 0].copy(), output[:, 1:].copy()

    def control(readings: Any) -> Any:
        activity = 1 / (1 + np.exp(-(hidden_weights @ readings + hidden_bias)))
        return 2.5 / (1 + np.exp(-(output_weights @ activity + output_bias))) - 1.25

    return control


def lean_controller(weights: list[float]) -> Callable[[Any], Any]:
    """The same function in half the NumPy calls, as logistic(x) = (1 + tanh(x / 2)) / 2."""
    import numpy as np

    hidden, output = np.reshape(weights[:45], (5, 9)) / 2, np.reshape(weights[45:], (2, 6)) / 4
    hidden_bias, hidden_weights = hidden[:, 0].copy(), hidden[:, 1:].copy()
    output_bias, output_weights = output[:, 0] + output.sum(axis=1), output[:, 1:].copy()

    def control(readings: Any) -> Any:
        activity = np.tanh(hidden_weights.dot(readings) + hidden_bias)
        return 1.25 * np.tanh(output_weights.dot(activity) + output_bias)

    return control


def python_loops(loop: Callable[[Any], int], weights: list[float]) -> dict[str, Workload]:
    """`loop` takes a controller."""
    controllers = {"python loop": numpy_controller, "lean python loop": lean_controller}
    return {name: partial(loop, make(weights)) for name, make in controllers.items()}
