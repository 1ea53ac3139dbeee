"""Where a study's runs are done: on threads here, or on a Dask cluster."""

import platform
import threading
import time
from collections.abc import Callable, Generator, Mapping, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from typing import NamedTuple

from kheplab.errors import DivergedError, KheplabError
from kheplab.extras import require
from kheplab.i18n import _
from kheplab.lab.study.methods import Method, Outcome
from kheplab.work import Progress

LIBRARIES = ("kheplab", "numpy", "numba", "scipy", "cma")
CONNECTION_TIMEOUT = 10  # seconds

Key = tuple[str, int]  # a method's fingerprint, and a seed


class Finished(NamedTuple):
    key: Key
    outcome: Outcome
    seconds: float
    machine: dict[str, str]


def machine() -> dict[str, str]:
    from llvmlite.binding import get_host_cpu_name

    found = {
        "processor": f"{platform.machine()} {get_host_cpu_name()}",
        "system": platform.system(),
        "python": platform.python_version(),
    }
    for library in LIBRARIES:
        with suppress(PackageNotFoundError):
            found[library] = version(library)
    return found


def run_one(method: Method, seed: int, progress: Progress | None = None) -> Finished:
    began = time.monotonic()
    try:
        outcome = method.run(seed, progress)
    except DivergedError as error:  # that is a result too
        outcome = Outcome({}, None, str(error))
    return Finished((method.fingerprint, seed), outcome, time.monotonic() - began, machine())


def on_threads(
    methods: Mapping[str, Method],
    keys: Sequence[Key],
    threads: int,
    keep: Callable[[Finished], None],
) -> Generator[None, None, None]:
    """Each thread saves its own run, so that none that has ended is lost to Ctrl-C."""
    stop = threading.Event()

    def check(_done: int, _total: int) -> None:
        if stop.is_set():
            raise KeyboardInterrupt

    with ThreadPoolExecutor(threads) as pool:
        try:
            futures = [
                pool.submit(lambda name, seed: keep(run_one(methods[name], seed, check)), *key)
                for key in keys
            ]
            for future in as_completed(futures):
                yield future.result()
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)


def on_cluster(
    methods: Mapping[str, Method],
    keys: Sequence[Key],
    address: str,
    keep: Callable[[Finished], None],
) -> Generator[None, None, None]:
    """Dask gives the runs of a worker that dies to another."""
    distributed = require("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=CONNECTION_TIMEOUT, set_as_default=False)
    except (OSError, ValueError) as problem:
        message = _("There is no Dask scheduler at {address}: {why}", address=address, why=problem)
        raise KheplabError(message) from None
    with client:
        # As the result of a task, a method travels once to each worker, and can be made again.
        sent = {name: client.submit(_itself, methods[name], pure=False) for name in dict(keys)}
        futures = [client.submit(run_one, sent[name], seed, pure=False) for name, seed in keys]
        try:
            for future in distributed.as_completed(futures, loop=client.loop):
                keep(future.result())
                yield
        except (
            distributed.KilledWorker,
            CancelledError,
            distributed.comm.CommClosedError,
        ) as problem:
            message = _(
                "The cluster failed: {why}. The same command goes on from here.", why=problem
            )
            raise KheplabError(message) from None


def _itself(method: Method) -> Method:
    return method
