"""`train` and `train_many`: check the settings, run backpropagation, and report."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from kheplab import defaults
from kheplab.checks import instance, number, whole_number
from kheplab.errors import DivergedError, InputError, Interrupted
from kheplab.i18n import _
from kheplab.network.backprop import Learner, Lesson, learn
from kheplab.network.network import Network
from kheplab.network.patterns import Patterns
from kheplab.network.plan import layout_of
from kheplab.network.rows import LANES, Rows, by_lane
from kheplab.network.topology import Topology
from kheplab.work import SLICE_COST, Job, Progress, run_jobs, thread_count

LOG_POINTS = 2_000  # the default log has no more
MOST_LOG_POINTS = 1_000_000
DIVERGENCE = 1e6  # a weight this many times larger than any target or first weight has blown up
# Side by side pays while enough lanes are in use and all their weights stay in the cache.
FEWEST_SIDE_BY_SIDE = 6
MOST_LINKS_SIDE_BY_SIDE = 2_000


@dataclass(frozen=True, eq=False)
class TrainingResult:
    network: Network
    sweeps: int  # patterns presented
    converged: bool  # whether it stopped because every pattern was within the tolerance
    error_log: NDArray[np.float64] = field(repr=False)  # mean error of a pattern, per entry
    log_every: int = field(repr=False)  # sweeps in an entry; the last may have fewer

    @property
    def log_sweeps(self) -> NDArray[np.int64]:
        """The sweep at which each entry of `error_log` ends."""
        ends = self.log_every * np.arange(1, len(self.error_log) + 1, dtype=np.int64)
        return np.minimum(ends, self.sweeps)


def train(
    network: Network,
    patterns: Patterns,
    *,
    sweeps: int,
    rate: float = defaults.RATE,
    momentum: float = defaults.MOMENTUM,
    tolerance: float = 0,
    log_every: int | None = None,
    progress: Progress | None = None,
) -> TrainingResult:
    """Train a copy of `network` by backpropagation, changing the weights after each pattern.

    A sweep presents one pattern, and the patterns go round in order. With a `tolerance`, training
    stops after the first pass that leaves every pattern's error below it. `Interrupted` (Ctrl-C)
    and `DivergedError` carry the result so far as `partial`.
    """
    try:
        return train_many(
            [network],
            patterns,
            sweeps=sweeps,
            rate=rate,
            momentum=momentum,
            tolerance=tolerance,
            log_every=log_every,
            threads=1,
            progress=progress,
        )[0]
    except (Interrupted, DivergedError) as stop:
        stop.partial = stop.partial[0]
        raise


def train_many(
    networks: Iterable[Network],
    patterns: Patterns,
    *,
    sweeps: int,
    rate: float = defaults.RATE,
    momentum: float = defaults.MOMENTUM,
    tolerance: float = 0,
    log_every: int | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> list[TrainingResult]:
    """What `train` gives for each network, bit for bit, but many at a time."""
    networks = [networks] if isinstance(networks, Network) else list(networks)
    instance("patterns", patterns, Patterns)
    for network in networks:
        instance("network", network, Network)
        network.check_fit(patterns)
    sweeps = whole_number("sweeps", sweeps, 0)
    rate = number("rate", rate, 0, float(np.finfo(np.float32).max))
    lesson = _lesson(patterns, sweeps, momentum, tolerance, log_every)

    no_log = np.zeros(0)
    results = [TrainingResult(net, 0, False, no_log, lesson.log_every) for net in networks]
    diverged: list[int] = []
    jobs = [
        _train_group(group, results, diverged, lesson, sweeps, rate) for group in _groups(networks)
    ]
    try:
        run_jobs(jobs, sweeps * len(networks), thread_count(threads), progress)
    except KeyboardInterrupt:
        raise Interrupted(results) from None
    if diverged:
        message = _(
            "Training diverged: the weights grew without bound at rate {rate:g} and momentum "
            "{momentum:g}. Lower the rate, or scale the inputs and targets to about 0..1.",
            rate=rate,
            momentum=momentum,
        )
        if len(networks) > 1:
            message += " " + _("It happened to networks {numbers}.", numbers=sorted(diverged)[:20])
        error = DivergedError(message)
        error.partial = results
        raise error
    return results


def _lesson(
    patterns: Patterns, sweeps: int, momentum: float, tolerance: float, log_every: int | None
) -> Lesson:
    if number("momentum", momentum, 0) >= 1:
        raise InputError(
            _("momentum must be below 1, or training diverges; it is {value}.", value=momentum)
        )
    if log_every is None:  # whole passes, so that the curve does not wobble with the patterns
        log_every = len(patterns) * (1 + sweeps // (len(patterns) * LOG_POINTS))
    log_every = whole_number("log_every", log_every, max(1, -(-sweeps // MOST_LOG_POINTS)))
    tolerance = number("tolerance", tolerance, 0)
    return Lesson(patterns.inputs, patterns.targets, float(momentum), tolerance, log_every)


def _groups(networks: Sequence[Network]) -> Iterable[list[int]]:
    """The numbers of the networks to train together."""
    alike: dict[Topology, list[int]] = {}
    for position, network in enumerate(networks):
        alike.setdefault(network.topology, []).append(position)
    for topology, members in alike.items():
        for first in range(0, len(members), LANES):
            group = members[first : first + LANES]
            if len(group) >= FEWEST_SIDE_BY_SIDE and topology.links <= MOST_LINKS_SIDE_BY_SIDE:
                yield group
            else:
                yield from ([member] for member in group)


def _train_group(
    group: list[int],
    results: list[TrainingResult],
    diverged: list[int],
    lesson: Lesson,
    sweeps: int,
    rate: float,
) -> Job:
    """Train the networks numbered in `group`, keeping `results` current after every slice."""
    networks = [results[member].network for member in group]
    layout = layout_of(networks[0].topology, side_by_side=len(group) > 1)
    first_weights = np.stack([network.weights for network in networks])
    scale = max(1.0, float(np.abs(lesson.targets).max()))
    limits = DIVERGENCE * np.abs(first_weights.astype(float)).max(axis=1, initial=scale)
    weights, activity = layout.pack(first_weights), layout.resting_activity()
    learner = Learner(
        weights=weights,
        changes=layout.zeros(len(weights)),
        rates=layout.learning_rates(rate),
        activity=activity,
        deltas=layout.zeros(len(activity)),
        exam_activity=layout.resting_activity(),
        excused=layout.zeros(1),
        worst_error=layout.zeros(1),
        error_log=layout.zeros(1 + sweeps // lesson.log_every, np.float64),
        sweeps_done=np.zeros(1, np.int64),
    )
    excused = by_lane(learner.excused)[0]
    excused[len(group) :] = np.inf
    learn(layout.plan, learner, lesson, 0)
    yield 0

    done = 0
    while done < sweeps and not excused.all():
        before, until = done, min(sweeps, done + 1 + SLICE_COST // (3 * layout.cost))
        some_passed = learn(layout.plan, learner, lesson, until)
        done = int(learner.sweeps_done[0])
        learned = layout.unpack(learner.weights)
        learning = np.flatnonzero(excused == 0)
        sound = np.abs(learned[learning]).max(axis=1, initial=0) < limits[learning]
        passed = some_passed & (by_lane(learner.worst_error)[0, learning] < lesson.tolerance)
        diverged += [group[lane] for lane in learning[~sound]]
        for lane, converged in zip(learning[sound], passed[sound].tolist(), strict=True):
            if converged or done == until:
                log = _mean_errors(by_lane(learner.error_log)[:, lane], done, lesson.log_every)
                network = networks[lane].with_weights(learned[lane])
                results[group[lane]] = TrainingResult(
                    network, done, converged, log, lesson.log_every
                )
        ended = learning[passed | ~sound]
        excused[ended] = np.inf
        yield (done - before) * len(learning) + (sweeps - done) * len(ended)


def _mean_errors(sums: Rows, sweeps: int, log_every: int) -> NDArray[np.float64]:
    whole_entries, rest = divmod(sweeps, log_every)
    means = sums[: whole_entries + bool(rest)] / np.float64(log_every)
    if rest:
        means[-1] = sums[whole_entries] / rest
    return means
