"""Backpropagation with momentum (Rumelhart, Hinton and Williams, 1986).

After each pattern:

    error of an output   = target - activity
    error of other nodes = the sum of weight * delta over the nodes they feed
    delta                = error * slope
    change of a weight   = rate * delta of its receiver * activity of its sender
                           + momentum * its last change

The same code trains one network or many side by side: see `kheplab.network.rows`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kheplab.jit import Record, helper
from kheplab.network.activation import BINARY, slope, target_or
from kheplab.network.plan import NO_ERROR, Constraints, Plan
from kheplab.network.rows import BLOCK, TILE, Rows, flushed, read, read_tile, tile_height, write
from kheplab.simd import Vector, convert, full_like, load, transposed

# When weights change: at the next `update`, in the backward pass, or in the next forward pass.
AT_UPDATE, AT_ONCE, IN_ARREARS = range(3)


class Nodes(NamedTuple):
    """Values with a row for each unit."""

    activity: Rows
    sent: Rows  # what links carry: `activity` itself, except under teacher forcing
    wanted: Rows  # targets; NaN where there is none
    deltas: Rows  # the error passed back to a node, until the backward pass makes it its delta


class Arrears(NamedTuple):
    """Changes that are still owed: see `kheplab.network.arrears`."""

    due: NDArray[np.bool_]  # for each span
    steps: Rows  # a tile for each span: rate * delta
    activity: Rows  # on the pattern that they are owed to


class Links(NamedTuple):
    """The weights, and how they may change."""

    weights: Rows
    changes: Rows  # the last change of each weight
    pending: Rows  # rate * gradient, summed until the next update
    rates: Rows  # a tile for each span; 0 where a link is fixed or absent
    outgoing: Rows | None  # room for a BLOCK of weights, where a tile is TILE rows
    momentum: np.float32
    constraints: Constraints
    arrears: Arrears


@helper
def backward(plan: Plan, links: Links, nodes: Nodes, cross_entropy: bool, when: int) -> None:
    """Go from the last nodes to the first, sharing out the error and pushing the weights."""
    for position in range(len(plan.tiles) - 1, -1, -1):
        tile = plan.tiles[position]
        if not tile.errs:  # context nodes: no error ever reaches them
            continue
        activity = read_tile(nodes.activity, tile.row)
        own_error = target_or(read_tile(nodes.wanted, tile.row), activity) - activity
        passed_error = read_tile(nodes.deltas, tile.row)
        if cross_entropy or tile.function == BINARY:  # then an output's own error needs no slope
            delta = own_error + passed_error * slope(tile.function, activity)
        else:
            delta = (own_error + passed_error) * slope(tile.function, activity)
        write(nodes.deltas, tile.row, delta)

        for index in range(tile.first_span, tile.end_span):
            span = plan.spans[index]
            if span.error_row != NO_ERROR:
                pass_error_back(links, nodes.deltas, tile, span)  # before they change
            if span.learns:
                step = read_tile(links.rates, index * tile_height(links.rates)) * delta
                if when == IN_ARREARS:
                    links.arrears.due[index] = True
                    write(links.arrears.steps, index * tile_height(links.rates), step)
                else:
                    push_weights(links, nodes.activity, span, step, when == AT_ONCE)


@helper
def pass_error_back(links: Links, deltas: Rows, tile: Record, span: Record) -> None:
    weight_row, error_row, first, nodes = span.weight_row, span.error_row, tile.row, tile.nodes
    served = _pass_to_whole_tiles(links.weights, links.outgoing, deltas, tile, span)
    for sender in range(served, np.int64(span.senders)):
        row = weight_row + sender * tile_height(links.weights)
        error = read(deltas, error_row + sender)
        for node in range(nodes - 1, -1, -1):
            error += read(links.weights, row + node) * read(deltas, first + node)
        write(deltas, error_row + sender, error)


@helper
def _pass_to_whole_tiles(
    weights: Rows, outgoing: Rows | None, deltas: Rows, tile: Record, span: Record
) -> int:
    """The same sums for sixteen senders at once. Returns how many senders that has served."""
    if outgoing is None:
        return 0
    served = int(span.senders // TILE * TILE)
    for sender in range(0, served, TILE):
        write(outgoing, 0, transposed(load(weights, span.weight_row + sender * TILE, BLOCK), TILE))
        error = read_tile(deltas, span.error_row + sender)
        for node in range(tile.nodes - 1, -1, -1):
            error += read_tile(outgoing, node * TILE) * read(deltas, tile.row + node)
        write(deltas, span.error_row + sender, error)
    return served


@helper
def push_weights(links: Links, activity: Rows, span: Record, step: Vector, at_once: bool) -> None:
    weight_row, sender_row = span.weight_row, span.sender_row
    for sender in range(span.senders):
        row = weight_row + sender * tile_height(links.weights)
        push = step * read(activity, sender_row + sender)
        if at_once:
            change_weights(links, row, push)
        else:
            write(links.pending, row, read_tile(links.pending, row) + push)


@helper
def change_weights(links: Links, row: int, push: Vector) -> Vector:
    change = push + flushed(links.momentum * read_tile(links.changes, row))
    weights = read_tile(links.weights, row) + change
    write(links.changes, row, change)
    write(links.weights, row, weights)
    return weights


@helper
def update(links: Links) -> None:
    """Make the pending changes."""
    for row in range(0, len(links.weights), tile_height(links.weights)):
        push = read_tile(links.pending, row)
        change_weights(links, row, push)
        write(links.pending, row, full_like(push, 0))


@helper
def constrain(links: Links) -> None:
    """Give each group its mean weight, then bring every weight within its limits."""
    grouped, group_bounds, limits = links.constraints
    for group in range(len(group_bounds) - 1):
        first, end = group_bounds[group], group_bounds[group + 1]
        total: Vector = 0
        for member in range(first, end):
            total += convert(read(links.weights, grouped[member]), np.float64)
        mean = convert(total / (end - first), np.float32)
        for member in range(first, end):
            write(links.weights, grouped[member], mean)
    for limit in limits:
        weight = read(links.weights, limit.row)
        write(links.weights, limit.row, np.minimum(limit.high, np.maximum(limit.low, weight)))
