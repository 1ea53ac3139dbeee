"""The arrays behind `run_sweeps`, for some networks of one shape and a set of patterns."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kheplab.errors import InputError
from kheplab.i18n import _
from kheplab.network.backprop import Arrears, Links, Nodes
from kheplab.network.orders import Order
from kheplab.network.patterns import Patterns
from kheplab.network.plan import Layout, layout_of
from kheplab.network.rows import BLOCK, by_lane
from kheplab.network.rtrl import Sensitivities
from kheplab.network.settings import Settings
from kheplab.network.sweeps import PLAIN, Exam, Lesson, Logbook, Steps, run_sweeps
from kheplab.network.topology import Topology
from kheplab.work import SLICE_COST

# What a network carries from sweep to sweep besides its weights: momentum, activity and the like.
type Memory = dict[str, NDArray[np.float32]]

MOST_WATCHED = 1 << 20  # values noted in one slice
MOST_UNFOLDED_ROWS = 50_000_000
IN_TURN = np.zeros(0, np.int64)


class Sweeper:
    """Takes sweeps a slice at a time. `weights` has a row for each network; rate 0 only tests."""

    def __init__(
        self,
        topology: Topology,
        weights: NDArray[np.float32],
        patterns: Patterns,
        settings: Settings,
        *,
        log_every: int,
        entries: int,
        order: Order | None = None,
        watch: ArrayLike = (),
    ) -> None:
        unfold, forced = settings.rule == "bptt", settings.teacher_forcing
        layout = layout_of(
            topology,
            side_by_side=len(weights) > 1,
            unfold=unfold,
            forced=forced,
            may_narrow=settings.rule != "rtrl",  # which indexes its rows as plain numbers
        )
        if unfold and settings.copies * layout.plan.copy_rows > MOST_UNFOLDED_ROWS:
            raise InputError(_("This network is too large for {n} copies.", n=settings.copies))
        self.layout, self._order = layout, order
        self.links = _links(layout, weights, settings)
        self.nodes = _nodes(layout, settings)
        self._lesson = _lesson(topology, layout, patterns, settings, log_every)
        blanks = settings.blank_inputs, settings.blank_targets
        steps = Steps(settings.ticks, settings.copies, *blanks, forced, topology.adapts)
        self._special = None if steps == PLAIN else steps
        self._rtrl = None
        if settings.rule == "rtrl" and settings.rate:
            self._rtrl = Sensitivities.at_rest(topology, layout, settings.rate)
        watched_rows = layout.shown_rows[np.asarray(watch, np.int64)]
        errors = layout.zeros(entries + 1, np.float64)
        self.logbook = Logbook(np.zeros(3, np.int64), errors, watched_rows)
        exam_nodes = _nodes(layout, settings) if settings.tolerance else self.nodes
        self.exam = Exam(exam_nodes, *layout.blocks(2, 1))
        self.watched = np.zeros((0, 0, 0), np.float32)  # of the last slice: (sweeps, steps, units)

        self._steps = settings.ticks * settings.copies
        constraints = 2 * len(topology.grouped) + len(layout.constraints.limits)
        cost = 3 * layout.cost + constraints + (self._rtrl.cost if self._rtrl else 0)
        watched_at_once = MOST_WATCHED // len(watched_rows) if len(watched_rows) else SLICE_COST
        self._slice = 1 + min(SLICE_COST // cost, watched_at_once) // self._steps
        self._remembered = {"changes": (self.links.changes, layout.link_rows)}
        if not settings.update_every == self._steps == 1:
            self._remembered["pending"] = self.links.pending, layout.link_rows
        if topology.recurrent:
            rows = np.add.outer(
                layout.plan.copy_rows * np.arange(settings.copies), layout.unit_rows
            )
            self._remembered["activity"] = self.nodes.activity, rows.ravel()
            self._remembered["sent"] = self.nodes.sent, rows.ravel()
        if self._rtrl:
            values = self._rtrl.values
            now = np.arange(values.size).reshape(values.shape)[:, : topology.nodes]
            self._remembered["sensitivities"] = values.reshape(-1), now.ravel()

    @property
    def done(self) -> int:
        return int(self.logbook.sweeps[0])

    def advance(self, until: int) -> bool:
        """Take one slice, to sweep `until` at most. Tell whether a network reached its goal."""
        before, order = self.done, IN_TURN
        count = min(until - before, self._slice)
        if self._order:
            order = self._order(before)
            count = min(count, len(order))
        units = len(self.logbook.watched_rows)
        watched = np.zeros((count * self._steps, units), np.float32)
        state = self.layout.plan, self.links, self.nodes, self._rtrl, self._special
        reached = run_sweeps(*state, self._lesson, self.logbook, self.exam, count, order, watched)
        self.watched = watched.reshape(count, self._steps, units)[: self.done - before]
        return reached

    def slices(self, until: int) -> Iterator[NDArray[np.float32]]:
        """What is watched in each slice, up to sweep `until`."""
        while self.done < until:
            self.advance(until)
            yield self.watched

    def restart(self) -> None:
        """Go back to the first pattern, at rest and with an empty log."""
        self.logbook.sweeps[:], self.logbook.errors[:] = 0, 0
        for activity in self.nodes.activity, self.nodes.sent:
            activity[:] = 0
            activity[:: self.layout.plan.copy_rows] = 1

    def memory(self, lane: int) -> Memory:
        return {
            name: by_lane(values)[rows, lane] for name, (values, rows) in self._remembered.items()
        }

    def recall(self, lane: int, memory: Memory) -> None:
        """Take up an earlier run's memory, apart from what the present settings have no use for."""
        for name, (values, rows) in self._remembered.items():
            if name in memory and memory[name].shape == rows.shape:
                by_lane(values)[rows, lane] = memory[name]


def _lesson(
    topology: Topology, layout: Layout, patterns: Patterns, settings: Settings, log_every: int
) -> Lesson:
    resets = np.zeros(len(patterns), bool)
    resets[patterns.resets] = True
    copies = np.full(len(patterns), settings.copies, np.int64)
    if settings.copies > 1 and not topology.like_tlearn:  # tlearn's windows cross sequences
        places = np.arange(len(patterns))
        copies = np.minimum(copies, 1 + places - np.maximum.accumulate(places * resets))
    return Lesson(
        inputs=patterns.coded_inputs,
        targets=patterns.coded_targets,
        resets=resets,
        copies=copies,
        learning=settings.rate > 0,
        may_wait=layout.suits_arrears,
        cross_entropy=settings.loss == "cross-entropy",
        measures_bits=settings.measure == "cross-entropy",
        update_every=settings.update_every,
        log_every=log_every,
        stop_below=settings.stop_below**2 / 2,
        tolerance=settings.tolerance,
    )


def _nodes(layout: Layout, settings: Settings) -> Nodes:
    copies = settings.copies + (settings.rule == "bptt")  # the oldest reads one that is at rest
    activity = layout.resting_activity(copies)
    sent = layout.resting_activity(copies) if settings.teacher_forcing else activity
    wanted, deltas = layout.blocks(2, len(activity))
    wanted[:] = np.nan
    return Nodes(activity, sent, wanted, deltas)


def _links(layout: Layout, weights: NDArray[np.float32], settings: Settings) -> Links:
    packed = layout.pack(weights)
    changes, pending = layout.blocks(2, len(packed))
    rates, momentum = layout.learning_rates(settings.rate), np.float32(settings.momentum)
    outgoing = layout.zeros(BLOCK) if layout.passes_to_whole_tiles else None
    due = np.zeros(len(layout.plan.spans), bool)
    arrears = Arrears(due, layout.zeros(len(rates)), layout.zeros(layout.plan.copy_rows))
    return Links(packed, changes, pending, rates, outgoing, momentum, layout.constraints, arrears)
