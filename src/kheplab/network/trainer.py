"""A run of training in progress: its log, its validation, and which networks have ended."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kheplab.checks import whole_number
from kheplab.i18n import _
from kheplab.network.orders import Order, seeded_order
from kheplab.network.patterns import Patterns
from kheplab.network.result import TrainingResult
from kheplab.network.rows import by_lane
from kheplab.network.settings import Settings
from kheplab.network.sweeper import Sweeper

LOG_POINTS = 2_000  # a run adds no more to its log by default
MOST_LOG_POINTS = 20_000_000
DIVERGENCE = 1e6  # a weight this many times larger than any target or first weight has blown up


class _Snapshot(NamedTuple):
    sweeps: int
    weights: NDArray[np.float32]  # (lanes, links)
    last_errors: NDArray[np.float32]  # the last entry of the log, which may still grow


class Trainer:
    """Trains networks of one shape, history and settings for `sweeps` more, one in a lane."""

    def __init__(
        self,
        starts: Sequence[TrainingResult],
        patterns: Patterns,
        sweeps: int,
        *,
        validation: Patterns | None = None,
        order: Order | None = None,
        watch: ArrayLike = (),
    ) -> None:
        first, topology, settings = starts[0], starts[0].network.topology, starts[0].settings
        self.goal, self._starts, self._settings = first.sweeps + sweeps, starts, settings
        # Whole passes by default, so that the curve does not wobble with the patterns.
        log_every = settings.log_every or len(patterns) * (
            1 + sweeps // len(patterns) // LOG_POINTS
        )
        self._log_every = whole_number("log_every", log_every, -(-sweeps // MOST_LOG_POINTS))
        if order is None and settings.order != "sequential":
            order = seeded_order(settings.order, len(patterns), settings.seed or 0)

        weights = np.array([start.network.weights for start in starts])
        if settings.rate and not first.sweeps and len(topology.grouped) + len(topology.limited):
            weights = np.stack([topology.constrained(row) for row in weights], dtype=np.float32)
        entries = self.goal // log_every - first.sweeps // log_every + 1
        self.sweeper = Sweeper(
            topology, weights, patterns, settings,
            log_every=log_every, entries=entries, order=order, watch=watch,
        )  # fmt: skip
        self._take_up(starts)

        targets = patterns.coded_targets.codes
        scale = float(np.fmax.reduce(np.abs(targets), axis=None, initial=1))
        self._limits = DIVERGENCE * np.abs(weights).max(axis=1, initial=scale).astype(float)
        self._sound = self._snapshot(weights)
        self._excused = by_lane(self.sweeper.exam.excused)[0]
        self._excused[len(starts) :] = np.inf
        self._ended: dict[int, TrainingResult] = {}
        self.learning = list(range(len(starts)))  # the lanes that have not ended
        self.diverged: list[int] = []

        self._validator = None
        self._best = [start.best for start in starts]
        if validation is not None:
            testing = replace(settings.for_testing(), teacher_forcing=False)
            self._validation_size = len(validation)
            self._validator = Sweeper(
                topology, weights, validation, testing, log_every=len(validation), entries=1
            )
            self._validation_errors = np.full((entries, len(starts)), np.nan)
            kept = [start.validation_log for start in starts]
            self._lowest = np.array([np.fmin.reduce(log, initial=np.inf) for log in kept])

    @property
    def done(self) -> int:
        return self.sweeper.done

    @property
    def work_left(self) -> int:
        """In sweeps, over all the networks."""
        return (self.goal - self.done) * (len(self._starts) - len(self._ended))

    @property
    def busy(self) -> bool:
        return self.work_left > 0

    def advance(self, until: int) -> None:
        """Take one slice of sweeps, well under 0.1 s, to sweep `until` at most."""
        sweeper, every = self.sweeper, self._log_every
        if self._validator:
            until = min(until, (sweeper.done // every + 1) * every)
        reached = sweeper.advance(min(until, self.goal))
        self._check()
        finished = self.learning if reached else []
        if len(self._starts) > 1:  # side by side, only an exam can end a run
            worst_errors = by_lane(sweeper.exam.worst_error)[0]
            finished = [lane for lane in finished if worst_errors[lane] < self._settings.tolerance]
        entry_ends = sweeper.done % every == 0 or sweeper.done == self.goal
        self._validate(self.learning if entry_ends else finished)
        for lane in finished:
            self._end(lane, replace(self.result(lane), converged=True))

    def result(self, lane: int = 0) -> TrainingResult:
        """A network as it is now, or as it was when it ended."""
        self._check()  # Ctrl-C may have cut `advance` short
        return self._ended[lane] if lane in self._ended else self._sound_result(lane)

    def _check(self) -> None:
        """End each network that has blown up at the point where it was last sound."""
        sweeper = self.sweeper
        if sweeper.done == self._sound.sweeps:
            return
        weights = sweeper.layout.unpack(sweeper.links.weights)[: len(self._starts)]
        sound = np.abs(weights).max(axis=1, initial=0) < self._limits
        for lane in [lane for lane in self.learning if not sound[lane]]:
            self.diverged.append(lane)
            self._end(lane, replace(self._sound_result(lane), memory={}))
        self._sound = self._snapshot(weights)

    def _snapshot(self, weights: NDArray[np.float32]) -> _Snapshot:
        last_errors = by_lane(self.sweeper.logbook.errors)[self._last_entry(self.done)]
        return _Snapshot(self.done, weights, last_errors.copy())

    def _last_entry(self, sweeps: int) -> int:
        return max(0, (sweeps - 1) // self._log_every - self._starts[0].sweeps // self._log_every)

    def _end(self, lane: int, result: TrainingResult) -> None:
        self._ended[lane], self._excused[lane] = result, np.inf
        self.learning = [other for other in self.learning if other != lane]

    def _take_up(self, starts: Sequence[TrainingResult]) -> None:
        """Go on from where the starts stopped. An entry of the log that was cut short reopens."""
        first, logbook = starts[0], self.sweeper.logbook
        reopen = len(first.log_sweeps) > 0 and first.sweeps % self._log_every != 0
        self._kept = len(first.log_sweeps) - reopen
        self._opened = int(np.r_[0, first.log_sweeps][self._kept]) if reopen else first.sweeps
        logbook.sweeps[:] = first.sweeps, 0, self._opened
        for lane, start in enumerate(starts):
            self.sweeper.recall(lane, start.memory)
            if reopen:
                by_lane(logbook.errors)[0, lane] = start.error_log[-1] * (
                    first.sweeps - self._opened
                )

    def _validate(self, lanes: list[int]) -> None:
        if self._validator is None or not lanes:
            return
        validator, weights = self._validator, self._sound.weights
        validator.links.weights[:] = validator.layout.pack(weights)
        validator.restart()
        for _slice in validator.slices(self._validation_size):
            pass
        errors = by_lane(validator.logbook.errors)[0] / self._validation_size
        self._validation_errors[self._last_entry(self.done), lanes] = errors[lanes]
        for lane in lanes:
            if errors[lane] < self._lowest[lane]:
                self._lowest[lane] = errors[lane]
                self._best[lane] = self._starts[lane].network.with_weights(weights[lane])

    def _sound_result(self, lane: int) -> TrainingResult:
        start, sound, kept = self._starts[lane], self._sound, self._kept
        network = start.network.with_weights(sound.weights[lane])
        if sound.sweeps == start.sweeps:
            return replace(start, network=network)
        ends, lengths, validated = _entries(
            start.sweeps, self._opened, sound.sweeps, self._log_every
        )
        errors = by_lane(self.sweeper.logbook.errors)[: len(ends), lane] / lengths
        errors[-1] = sound.last_errors[lane] / lengths[-1]
        if self._validator:
            validated = self._validation_errors[: len(ends), lane].copy()
        return TrainingResult(
            network,
            sound.sweeps,
            settings=self._settings,
            error_log=_joined(start.error_log[:kept], errors),
            log_sweeps=_joined(start.log_sweeps[:kept], ends),
            validation_log=_joined(start.validation_log[:kept], validated),
            best=self._best[lane],
            memory=self.sweeper.memory(lane),
        )


def _joined(earlier: NDArray[Any], later: NDArray[Any]) -> NDArray[Any]:
    return np.concatenate([earlier, later]) if len(earlier) else later


@lru_cache(maxsize=1)  # the lanes share them
def _entries(
    start: int, opened: int, end: int, every: int
) -> tuple[NDArray[np.int64], NDArray[np.float64], NDArray[np.float64]]:
    """Where each new entry of a log ends, its length, and NaN for a validation that is not made.

    The first was `opened` earlier.
    """
    bounds = np.arange(start // every * every, end + every, every)
    bounds[0], bounds[-1] = opened, end
    bounds.flags.writeable = False
    return bounds[1:], np.diff(bounds).astype(float), np.broadcast_to(np.nan, len(bounds) - 1)


def divergence(settings: Settings) -> str:
    return _(
        "Training diverged: the weights grew without bound at rate {rate:g} and momentum "
        "{momentum:g}. Lower the rate, or scale the inputs and targets to about 0..1.",
        rate=settings.rate,
        momentum=settings.momentum,
    )
