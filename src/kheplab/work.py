"""Long work, cut into short slices: the one loop behind threads, progress bars and Ctrl-C."""

import os
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import ExitStack
from itertools import chain

from kheplab.checks import whole_number

# A generator that does a slice of work, well under 0.1 s, and yields how much that was.
type Job = Generator[int]
# Told the work done and the work in all, on the thread that started it.
type Progress = Callable[[int, int], None]

SLICE_COST = 50_000_000  # ns of work, roughly, in one call of a kernel
MOST_THREADS = 1024
REPORT_INTERVAL = 0.05  # seconds


def thread_count(threads: int | None) -> int:
    """`threads`, or for None the number of cores that this process may use."""
    if threads is not None:
        return whole_number("threads", threads, 1, MOST_THREADS)
    return os.process_cpu_count() or 1


def run_jobs(jobs: Sequence[Job], total: int, threads: int, progress: Progress | None) -> None:
    """Run every job to its end. On an error or Ctrl-C, all are closed before it is raised.

    A job's first slice should be an empty call of its kernel. The first job's is taken here on the
    calling thread, where Ctrl-C can interrupt a compilation.
    """
    threads = min(threads, len(jobs))
    done = [0] * max(threads, 1)  # a count for each thread
    waiting = iter(jobs)
    stop, at_work = threading.Event(), [threading.Lock() for _thread in done]

    def report() -> None:
        if progress:
            progress(sum(done), total)

    def work(thread: int) -> None:
        slices = chain.from_iterable(waiting)
        with at_work[thread]:
            while not stop.is_set() and (amount := next(slices, None)) is not None:
                done[thread] += amount
                if threads == 1:
                    report()

    with ExitStack() as stack:
        for job in jobs:
            stack.callback(job.close)
        if threads <= 1:
            work(0)
            return
        done[0] = next(jobs[0])
        pool = stack.enter_context(ThreadPoolExecutor(threads))
        try:
            busy = {pool.submit(work, thread) for thread in range(threads)}
            while busy:
                ended, busy = wait(busy, REPORT_INTERVAL, FIRST_EXCEPTION)
                for worker in ended:
                    worker.result()
                report()
        finally:
            stop.set()
            for lock in at_work:  # the pool does not wait for a thread whose start Ctrl-C cut short
                with lock:
                    pass
