"""`train` and `train_many`: check the arguments, share out the work, and report."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import batched
from typing import Any

from kheplab.checks import instance, random_seed, whole_number
from kheplab.errors import DivergedError, InputError, Interrupted
from kheplab.i18n import _
from kheplab.network.network import Network
from kheplab.network.patterns import Patterns
from kheplab.network.result import TrainingResult
from kheplab.network.rows import LANES
from kheplab.network.settings import DEFAULTS, Settings
from kheplab.network.trainer import Trainer, divergence
from kheplab.work import Job, Progress, run_jobs, thread_count

# Side by side pays while enough lanes are in use and all their weights stay in the cache.
FEWEST_SIDE_BY_SIDE = 6
MOST_LINKS_SIDE_BY_SIDE = 2_000


def train(
    network: Network | TrainingResult,
    patterns: Patterns,
    *,
    sweeps: int,
    validation: Patterns | None = None,
    checkpoint: Callable[[TrainingResult], object] | None = None,
    checkpoint_every: int | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> TrainingResult:
    """Train a copy of `network`. A sweep presents one pattern; `kheplab.Settings` lists the rest.

    Given a result in place of a network, it takes `sweeps` more, with the same settings unless you
    name others. `validation` is tested at each entry of the log. `Interrupted` (Ctrl-C) and
    `DivergedError` carry the result so far as `partial`.
    """
    try:
        return train_many(
            [network],
            patterns,
            sweeps=sweeps,
            validation=validation,
            checkpoint=(lambda _position, result: checkpoint(result)) if checkpoint else None,
            checkpoint_every=checkpoint_every,
            threads=1,
            progress=progress,
            **settings,
        )[0]
    except (Interrupted, DivergedError) as stop:
        stop.partial = stop.partial[0]
        raise


def train_many(
    networks: Iterable[Network | TrainingResult],
    patterns: Patterns,
    *,
    sweeps: int | Sequence[int],
    validation: Patterns | None = None,
    checkpoint: Callable[[int, TrainingResult], object] | None = None,
    checkpoint_every: int | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> list[TrainingResult]:
    """What `train` gives for each network, bit for bit, but many at a time.

    `sweeps` may have a number for each. `checkpoint` is told a network's position and its result,
    on any thread.
    """
    networks = [networks] if isinstance(networks, Network | TrainingResult) else list(networks)
    results = _starts(networks, patterns, validation, settings)
    given = sweeps if isinstance(sweeps, list | tuple) else [sweeps] * len(results)
    counts = [whole_number("sweeps", count, 0) for count in given]
    if len(counts) != len(results):
        raise InputError(_("sweeps must be one number, or one for each network."))
    if checkpoint or checkpoint_every is not None:
        checkpoint_every = whole_number("checkpoint_every", checkpoint_every, 1)
    diverged: list[int] = []

    def job(group: Sequence[int]) -> Job:
        starts = [results[member] for member in group]
        trainer = Trainer(starts, patterns, counts[group[0]], validation=validation)
        every = checkpoint_every or trainer.goal + 1
        try:
            if len(jobs) > 1:
                trainer.sweeper.advance(trainer.done)  # compiles before the threads start
            yield 0
            while trainer.busy:
                left = trainer.work_left
                trainer.advance((trainer.done // every + 1) * every)
                if checkpoint and trainer.done % every == 0:
                    for lane in trainer.learning:
                        checkpoint(group[lane], trainer.result(lane))
                yield left - trainer.work_left
        finally:
            for lane, member in enumerate(group):
                results[member] = trainer.result(lane)
            diverged.extend(group[lane] for lane in trainer.diverged)

    jobs = [job(group) for group in _groups(results, counts)]
    try:
        run_jobs(jobs, sum(counts), thread_count(threads), progress)
    except KeyboardInterrupt:
        raise Interrupted(results) from None
    if diverged:
        message = divergence(results[diverged[0]].settings)
        if len(results) > 1:
            message += " " + _("It happened to networks {numbers}.", numbers=sorted(diverged)[:20])
        error = DivergedError(message)
        error.partial = results
        raise error
    return results


def _starts(
    networks: Sequence[Network | TrainingResult],
    patterns: Patterns,
    validation: Patterns | None,
    changes: dict[str, Any],
) -> list[TrainingResult]:
    """Each network as a result to go on from, with the settings that it is to have."""

    @cache
    def changed(earlier: Settings) -> Settings:
        settings = earlier.changed(**changes)
        needs_seed = settings.order != "sequential" and settings.seed is None
        return replace(settings, seed=random_seed(None)) if needs_seed else settings

    instance("patterns", patterns, Patterns)
    starts = []
    for network in networks:
        if isinstance(network, TrainingResult):
            start = replace(network, settings=changed(network.settings))
        else:
            instance("network", network, Network)
            start = TrainingResult(network, settings=changed(DEFAULTS))
        start.network.check_fit(patterns)
        if validation is not None:
            start.network.check_fit(validation)
        starts.append(start)
    return starts


def _groups(starts: Sequence[TrainingResult], counts: Sequence[int]) -> Iterator[Sequence[int]]:
    """The positions of the networks to train together."""
    alike: dict[tuple[Any, ...], list[int]] = {}
    for position, (start, count) in enumerate(zip(starts, counts, strict=True)):
        history = start.sweeps, len(start.log_sweeps), *start.log_sweeps[-2:]
        kind = start.network.topology, start.settings, count, history
        alike.setdefault(kind, []).append(position)
    for (topology, settings, *_rest), members in alike.items():
        settings.check_fit(topology)
        # RTRL fills the lanes with links, and a stop in mid-sweep would stop them all.
        fits = topology.links <= MOST_LINKS_SIDE_BY_SIDE and settings.rule != "rtrl"
        for group in batched(members, LANES, strict=False):
            if len(group) >= FEWEST_SIDE_BY_SIDE and fits and not settings.stop_below:
                yield group
            else:
                yield from ([member] for member in group)
