"""The forward pass: from inputs to the activity of every node."""

import numpy as np
from numpy.typing import NDArray

from kheplab.jit import Record, helper, kernel
from kheplab.network.activation import activate, target_or
from kheplab.network.arrears import Debt, claim, pay
from kheplab.network.backprop import Links, Nodes
from kheplab.network.plan import Plan
from kheplab.network.rows import Rows, fill, flushed, read, read_tile, tile_height, write
from kheplab.simd import Vector, full_like

FIRST_INPUT_ROW = 1
HEBB_RATE = 0.05


@helper
def forward(plan: Plan, weights: Rows, activity: Rows, links: Links | None = None) -> None:
    """Compute every node from the inputs already in `activity`. Only a sweep has `links`."""
    for tile in plan.tiles:
        write(activity, tile.row, respond(plan, tile, weights, activity, links))


@helper
def respond(plan: Plan, tile: Record, weights: Rows, sent: Rows, links: Links | None) -> Vector:
    """The activity of a tile's nodes, from what the other units have `sent`."""
    net = full_like(read_tile(sent, tile.row), 0)
    for index in range(tile.first_span, tile.end_span):
        if links is not None and links.arrears.due[index]:
            net = add_span(net, plan.spans[index], weights, sent, claim(links, index))
        else:
            net = add_span(net, plan.spans[index], weights, sent, None)
    return activate(tile.function, net, plan.net_limit)


@helper
def add_span(net: Vector, span: Record, weights: Rows, sent: Rows, debt: Debt | None) -> Vector:
    """Add weight * activity for each of a span's senders."""
    first_weight, first_sender = span.weight_row, span.sender_row
    for sender in range(span.senders):
        row, sender_row = first_weight + sender * tile_height(weights), first_sender + sender
        weight = read_tile(weights, row) if debt is None else pay(debt, row, sender_row)
        net += weight * read(sent, sender_row)
    return net


@helper
def forced_forward(plan: Plan, links: Links, nodes: Nodes) -> None:
    """Teacher forcing: an output that has a target sends that, and not its own activity."""
    activity, sent, wanted, _deltas = nodes
    remember(plan, sent)
    for row in range(plan.tiles[0].row):
        write(sent, row, read(activity, row))
    for row in plan.output_rows:  # a delayed node's is read before its tile is computed
        write(sent, row, target_or(read(wanted, row), read(sent, row)))
    for tile in plan.tiles:
        own = respond(plan, tile, links.weights, sent, links)
        write(activity, tile.row, own)
        write(sent, tile.row, target_or(read_tile(wanted, tile.row), own))


@helper
def adapt(plan: Plan, weights: Rows, activity: Rows) -> None:
    """Hebb's rule, before a forward pass: an active node draws a weight towards its sender."""
    for synapse in plan.synapses:
        weight = read(weights, synapse.weight_row)
        pull = HEBB_RATE * read(activity, synapse.receiver_row)
        weight += pull * (read(activity, synapse.sender_row) - weight)
        write(weights, synapse.weight_row, flushed(weight))


@helper
def remember(plan: Plan, activity: Rows) -> None:
    """Start a new step: keep the present activity for the delayed links to read."""
    for row in range(0, plan.memory_row, tile_height(activity)):
        write(activity, plan.memory_row + row, read_tile(activity, row))


@helper
def forget(plan: Plan, activity: Rows) -> None:
    """Bring a recurrent network to rest."""
    for row in range(0, plan.memory_row, tile_height(activity)):
        write(activity, row, full_like(read_tile(activity, row), 0))
    fill(activity, 0, 1)  # the bias


@helper
def set_inputs(activity: Rows, inputs: NDArray[np.float32], row: int, blank: bool) -> None:
    for column in range(inputs.shape[1]):
        fill(activity, FIRST_INPUT_ROW + column, np.float32(0) if blank else inputs[row, column])


@kernel
def answer(
    plan: Plan,
    weights: Rows,
    activity: Rows,
    inputs: NDArray[np.float32],
    outputs: NDArray[np.float32],
) -> None:
    """Fill a row of `outputs` for each row of `inputs`, with one network."""
    for pattern in range(len(inputs)):
        remember(plan, activity)
        set_inputs(activity, inputs, pattern, False)
        adapt(plan, weights, activity)
        forward(plan, weights, activity)
        for column, row in enumerate(plan.output_rows):
            outputs[pattern, column] = activity[row]
