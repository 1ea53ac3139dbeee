"""Where a study's runs are done: on threads here, or on a Dask cluster."""

import logging
import platform
import threading
import time
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from importlib.metadata import PackageNotFoundError, version
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from kheplab.errors import DivergedError, KheplabError
from kheplab.extras import require
from kheplab.i18n import _
from kheplab.lab.study.methods import Method, Outcome
from kheplab.work import REPORT_INTERVAL, Progress

LIBRARIES = ("kheplab", "numpy", "numba", "scipy", "cma")
CONNECTION_TIMEOUT = 10  # seconds

type Key = tuple[str, int]  # a method's fingerprint, and a seed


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
) -> Generator[None]:
    """Each thread saves its own run, so that none that has ended is lost to Ctrl-C."""
    stop, ended = threading.Event(), SimpleQueue[Future[None]]()

    def check(_done: int, _total: int) -> None:
        if stop.is_set():
            raise KeyboardInterrupt

    def run(name: str, seed: int) -> None:
        keep(run_one(methods[name], seed, check))

    with ThreadPoolExecutor(threads) as pool:
        try:
            for key in keys:
                pool.submit(run, *key).add_done_callback(ended.put)
            for _key in keys:
                yield _next_from(ended).result()
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)


def _next_from(ended: SimpleQueue[Future[None]]) -> Future[None]:
    while True:
        with suppress(Empty):
            return ended.get(timeout=REPORT_INTERVAL)  # on Windows, Ctrl-C cannot break a wait


def on_cluster(
    methods: Mapping[str, Method],
    keys: Sequence[Key],
    address: str,
    keep: Callable[[Finished], None],
) -> Generator[None]:
    """Dask gives the runs of a worker that dies to another."""
    distributed = require("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=CONNECTION_TIMEOUT, set_as_default=False)
    except (OSError, ValueError) as problem:
        message = _("There is no Dask scheduler at {address}: {why}", address=address, why=problem)
        raise KheplabError(message) from None
    with _closing_quietly(client):
        try:
            # As the result of a task, a method travels once to each worker, and can be made again.
            sent = {name: client.submit(_itself, methods[name], pure=False) for name in dict(keys)}
            futures = [client.submit(run_one, sent[name], seed, pure=False) for name, seed in keys]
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


@contextmanager
def _closing_quietly(client: Any) -> Iterator[None]:
    """Dask logs a traceback when closing cuts short its attempt to reach a lost scheduler."""
    try:
        yield
    finally:
        log = logging.getLogger("distributed.client")
        log.addFilter(silence := lambda _record: False)
        try:
            client.close()
        finally:
            log.removeFilter(silence)


def _itself(method: Method) -> Method:
    return method
