"""Online backpropagation with momentum (Rumelhart, Hinton and Williams, 1986).

After each pattern:

    error of an output   = target - activity
    error of other nodes = the sum of weight * delta over the nodes they feed
    delta                = error * slope
    change of a weight   = rate * delta of its receiver * activity of its sender
                           + momentum * its last change

No error passes back through a delayed link. The same code trains one network or many side by
side: see `kheplab.network.rows`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kheplab.jit import Record, helper, kernel
from kheplab.network.activation import slope
from kheplab.network.forward import FIRST_INPUT_ROW, present
from kheplab.network.plan import Plan
from kheplab.network.rows import Rows, fill, read, read_tile, tile_height, write
from kheplab.simd import Vector, bits, convert, full_like

# Adding and subtracting this turns a dying change into 0 before it becomes a denormal number,
# which some processors take a hundred times longer to multiply.
TINY = 2.0**-60


class Lesson(NamedTuple):
    inputs: NDArray[np.float32]  # (patterns, inputs)
    targets: NDArray[np.float32]  # (patterns, outputs)
    momentum: float
    tolerance: float  # 0 for none
    log_every: int  # sweeps


class Learner(NamedTuple):
    """All that learning remembers between two calls."""

    weights: Rows
    changes: Rows  # the last change of each weight
    rates: Rows  # a tile for each span; 0 where a link is fixed or absent
    activity: Rows
    deltas: Rows  # a node's error, until the backward pass makes it its delta
    exam_activity: Rows  # apart, so that an exam leaves a recurrent network's memory alone
    excused: Rows  # one row: infinite for a network that needs no more exams, else 0
    worst_error: Rows  # one row: the largest error of a pattern in the last exam
    error_log: Rows  # float64: the sum of the patterns' errors in each `log_every` sweeps
    sweeps_done: NDArray[np.int64]  # one number


@kernel
def learn(plan: Plan, learner: Learner, lesson: Lesson, until: int) -> bool:
    """Present the patterns in order up to sweep `until`, or until a network passes its exam."""
    sweep = learner.sweeps_done[0]
    pattern = sweep % len(lesson.inputs)
    entry, sweeps_in_entry = divmod(sweep, lesson.log_every)
    passed = False
    while sweep < until and not passed:
        present(plan, learner.weights, learner.activity, lesson.inputs, pattern)
        error = compare(plan, learner.activity, lesson.targets, pattern, learner.deltas)
        backward(plan, learner, lesson.momentum)

        write(learner.error_log, entry, read(learner.error_log, entry) + convert(error, np.float64))
        sweep, pattern, sweeps_in_entry = sweep + 1, pattern + 1, sweeps_in_entry + 1
        if sweeps_in_entry == lesson.log_every:
            entry, sweeps_in_entry = entry + 1, 0
        if pattern == len(lesson.inputs):
            pattern = 0
            passed = lesson.tolerance > 0 and exam(plan, learner, lesson)
    learner.sweeps_done[0] = sweep
    return passed


@helper
def compare(
    plan: Plan, activity: Rows, targets: NDArray[np.float32], pattern: int, errors: Rows
) -> Vector:
    """Give each output its error, and return the pattern's: half the sum of their squares."""
    squares: Vector = 0
    for column, row in enumerate(plan.output_rows):
        error = targets[pattern, column] - read(activity, row)
        write(errors, row, error)
        squares += error * error
    return squares * 0.5


@helper
def backward(plan: Plan, learner: Learner, momentum: float) -> None:
    """Go from the last nodes to the first, sharing out the error and changing the weights."""
    for position in range(len(plan.tiles) - 1, -1, -1):
        tile = plan.tiles[position]
        error = read_tile(learner.deltas, tile.row)
        delta = error * slope(tile.function, read_tile(learner.activity, tile.row))
        write(learner.deltas, tile.row, delta)
        for index in range(tile.first_span, tile.end_span):
            span = plan.spans[index]
            if span.passes_error:
                pass_error_back(learner, tile, span)  # before these weights change
            rate = read_tile(learner.rates, index * tile_height(learner.rates))
            change_weights(learner, span, rate * delta, momentum)
        write(learner.deltas, tile.row, full_like(delta, 0))


@helper
def pass_error_back(learner: Learner, tile: Record, span: Record) -> None:
    for sender in range(span.senders):
        weight_row = span.weight_row + sender * tile_height(learner.weights)
        error = read(learner.deltas, span.sender_row + sender)
        for node in range(tile.nodes - 1, -1, -1):
            weight = read(learner.weights, weight_row + node)
            error += weight * read(learner.deltas, tile.row + node)
        write(learner.deltas, span.sender_row + sender, error)


@helper
def change_weights(learner: Learner, span: Record, step: Vector, momentum: float) -> None:
    for sender in range(span.senders):
        row = span.weight_row + sender * tile_height(learner.weights)
        sent = read(learner.activity, span.sender_row + sender)
        carried = (momentum * read_tile(learner.changes, row) + TINY) - TINY
        change = step * sent + carried
        write(learner.changes, row, change)
        write(learner.weights, row, read_tile(learner.weights, row) + change)


@helper
def exam(plan: Plan, learner: Learner, lesson: Lesson) -> bool:
    """Whether some network, learning nothing meanwhile, has every pattern within tolerance."""
    for row in range(FIRST_INPUT_ROW, plan.memory_row):
        fill(learner.exam_activity, row, 0)
    worst = read(learner.excused, 0)
    for pattern in range(len(lesson.inputs)):
        present(plan, learner.weights, learner.exam_activity, lesson.inputs, pattern)
        error = compare(plan, learner.exam_activity, lesson.targets, pattern, learner.deltas)
        worst = np.maximum(worst, error)
        if not bits(worst < lesson.tolerance):
            return False
    write(learner.worst_error, 0, worst)
    return True
