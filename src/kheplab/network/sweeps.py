"""The loop that presents patterns, for training and for testing. A sweep is one pattern.

A sweep may take several *ticks* on its pattern. For backpropagation through time (BPTT) it takes a
*copy* of the network for its pattern and for each of the few before, and error flows back through
them all. Plain backpropagation is the case of one tick and one copy.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kheplab.jit import helper, kernel
from kheplab.network.activation import target_or
from kheplab.network.arrears import keep_activity
from kheplab.network.backprop import (
    AT_ONCE,
    AT_UPDATE,
    IN_ARREARS,
    Links,
    Nodes,
    backward,
    constrain,
    update,
)
from kheplab.network.forward import (
    adapt,
    forced_forward,
    forget,
    forward,
    remember,
    set_inputs,
)
from kheplab.network.patterns import Coded
from kheplab.network.plan import Plan
from kheplab.network.rows import Rows, fill, read, read_tile, write
from kheplab.network.rtrl import Sensitivities, carry_forward
from kheplab.simd import Vector, bits, convert, full_like

LEAST_CHANCE = 1e-13  # keeps the logarithm of a saturated output finite


class Steps(NamedTuple):
    """How a sweep goes through its pattern."""

    ticks: int = 1
    copies: int = 1
    blank_inputs: bool = False  # after the first tick
    blank_targets: bool = False
    forced: bool = False
    plastic: bool = False


PLAIN = Steps()


class Lesson(NamedTuple):
    inputs: Coded
    targets: Coded
    resets: NDArray[np.bool_]  # for each place in a pass
    copies: NDArray[np.int64]  # that BPTT takes for each pattern
    learning: bool
    may_wait: bool  # changes may be made in arrears
    cross_entropy: bool
    measures_bits: bool  # the log holds cross-entropy, and not squared error
    update_every: int  # sweeps
    log_every: int
    stop_below: float  # a logged error; 0 for none
    tolerance: float  # 0 for none


class Logbook(NamedTuple):
    sweeps: NDArray[
        np.int64
    ]  # three numbers: sweeps done, the open entry, the sweep that opened it
    errors: Rows  # float64: the sum of the sweeps' errors in each entry
    watched_rows: NDArray[np.int64]


class Exam(NamedTuple):
    nodes: Nodes  # apart, so that an exam leaves a recurrent network's memory alone
    excused: Rows  # one row: infinite for a network that needs no more exams, else 0
    worst_error: Rows  # one row: the largest error of a pattern in the last exam


@kernel
def run_sweeps(
    plan: Plan,
    links: Links,
    nodes: Nodes,
    rtrl: Sensitivities | None,
    special: Steps | None,  # None compiles for PLAIN alone, which saves a third of a small sweep
    lesson: Lesson,
    logbook: Logbook,
    exam: Exam,
    count: int,
    order: NDArray[np.int64],  # the pattern for each of the sweeps; empty to take them in turn
    watched: NDArray[np.float32],  # to fill: (sweeps * ticks * copies, watched rows)
) -> bool:
    """Take `count` more sweeps, unless a network reaches its goal before. Tell whether one did."""
    done, entry, opened = logbook.sweeps[0], logbook.sweeps[1], logbook.sweeps[2]
    place = done % len(lesson.resets)
    to_update = lesson.update_every - done % lesson.update_every
    to_log = lesson.log_every - done % lesson.log_every
    steps = PLAIN if special is None else special
    simple = rtrl is None and steps.ticks * steps.copies * lesson.update_every == 1
    reached = False
    for number in range(count):
        if lesson.resets[place]:
            reset(plan, nodes, steps.copies)
            if rtrl is not None:
                rtrl.values[:] = 0
        pattern = order[number] if len(order) else place
        done, place, to_update, to_log = done + 1, place + 1, to_update - 1, to_log - 1
        may_stop = to_log == 0 and lesson.stop_below > 0  # and then the weights must not change
        when = AT_UPDATE
        if simple and not may_stop:
            when = IN_ARREARS if lesson.may_wait and number + 1 < count else AT_ONCE

        error: Vector = 0
        for tick in range(steps.ticks):
            error += take_tick(plan, links, nodes, steps, lesson, pattern, tick)
            if len(logbook.watched_rows):
                first = number * steps.ticks * steps.copies + tick
                watch(plan, nodes, logbook, watched[first : first + steps.copies])
            if rtrl is not None:
                carry_forward(rtrl, links, nodes, steps.forced)
            elif lesson.learning:
                for age in range(copies_for(steps, lesson, pattern)):
                    backward(plan, links, copy_of(plan, nodes, age), lesson.cross_entropy, when)

        total = read(logbook.errors, entry) + convert(error, np.float64)
        write(logbook.errors, entry, total)
        if to_log == 0:
            reached = may_stop and bits(total < lesson.stop_below * (done - opened)) > 0
            entry, opened, to_log = entry + 1, done, lesson.log_every
            if reached:
                break
        if to_update == 0 and lesson.learning:
            if when == AT_UPDATE:
                update(links)
            elif when == IN_ARREARS:
                keep_activity(links, nodes.activity)
            constrain(links)
            to_update = lesson.update_every
        if place == len(lesson.resets):
            place = 0
            reached = lesson.tolerance > 0 and passes(plan, links, exam, steps, lesson)
            if reached:
                break
    logbook.sweeps[0], logbook.sweeps[1], logbook.sweeps[2] = done, entry, opened
    return reached


@helper
def take_tick(
    plan: Plan, links: Links, nodes: Nodes, steps: Steps, lesson: Lesson, pattern: int, tick: int
) -> Vector:
    """Run each copy forward, the oldest first, and return the sum of their errors."""
    copies = copies_for(steps, lesson, pattern)
    if steps.copies > 1:
        reset(plan, copy_of(plan, nodes, copies), 1)  # nothing older is remembered
    error: Vector = 0
    for age in range(copies - 1, -1, -1):
        copy = copy_of(plan, nodes, age)
        remember(plan, copy.activity)
        present(plan, copy, steps, lesson, pattern - age, tick)
        if steps.plastic:
            adapt(plan, links.weights, copy.activity)
        if steps.forced:
            forced_forward(plan, links, copy)
        else:
            forward(plan, links.weights, copy.activity, links)
        error += measure(plan, copy, lesson.measures_bits)
    return error


@helper
def present(
    plan: Plan, nodes: Nodes, steps: Steps, lesson: Lesson, pattern: int, tick: int
) -> None:
    """Set the inputs and the targets. Before the first pattern, both are all 0."""
    padding, pattern = pattern < 0, max(pattern, 0)
    blank = padding or (tick > 0 and steps.blank_inputs)
    set_inputs(nodes.activity, lesson.inputs.codes, lesson.inputs.rows[pattern], blank)
    code = lesson.targets.rows[pattern]
    for column, row in enumerate(plan.output_rows):
        target = np.float32(0) if padding else lesson.targets.codes[code, column]
        fill(nodes.wanted, row, np.float32(np.nan) if tick > 0 and steps.blank_targets else target)
    for tile in plan.tiles:
        write(nodes.deltas, tile.row, full_like(read_tile(nodes.deltas, tile.row), 0))


@helper
def measure(plan: Plan, nodes: Nodes, in_bits: bool) -> Vector:
    """A pattern's error: half the sum of its squared errors, or its cross-entropy `in_bits`."""
    total: Vector = 0
    for row in plan.output_rows:
        activity, target = read(nodes.activity, row), read(nodes.wanted, row)
        if in_bits:
            on = target * np.log2(np.maximum(activity, LEAST_CHANCE))
            off = (1 - target) * np.log2(np.maximum(1 - activity, LEAST_CHANCE))
            total = total - target_or(on + off, 0)
        else:
            error = target_or(target, activity) - activity
            total += error * error * 0.5
    return total


@helper
def passes(plan: Plan, links: Links, exam: Exam, steps: Steps, lesson: Lesson) -> bool:
    """Whether some network, learning nothing meanwhile, has every pattern within tolerance."""
    worst = read(exam.excused, 0)
    for pattern in range(len(lesson.resets)):
        if pattern == 0 or lesson.resets[pattern]:
            reset(plan, exam.nodes, steps.copies)
        error: Vector = 0
        for tick in range(steps.ticks):
            error += take_tick(plan, links, exam.nodes, steps, lesson, pattern, tick)
        worst = np.maximum(worst, error)
        if not bits(worst < lesson.tolerance):
            return False
    write(exam.worst_error, 0, worst)
    return True


@helper
def copies_for(steps: Steps, lesson: Lesson, pattern: int) -> int:
    return int(lesson.copies[pattern]) if steps.copies > 1 else 1


@helper
def copy_of(plan: Plan, nodes: Nodes, age: int) -> Nodes:
    """The copy that is `age` patterns behind. The older ones follow it in the same arrays."""
    row = age * plan.copy_rows
    return Nodes(nodes.activity[row:], nodes.sent[row:], nodes.wanted[row:], nodes.deltas[row:])


@helper
def reset(plan: Plan, nodes: Nodes, copies: int) -> None:
    for age in range(copies):
        copy = copy_of(plan, nodes, age)
        forget(plan, copy.activity)
        forget(plan, copy.sent)


@helper
def watch(plan: Plan, nodes: Nodes, logbook: Logbook, watched: NDArray[np.float32]) -> None:
    """Note the first network's activity: a row for each copy, the oldest first."""
    for age in range(len(watched)):
        for column, row in enumerate(logbook.watched_rows):
            watched[-1 - age, column] = read(nodes.activity, age * plan.copy_rows + row)[0]
