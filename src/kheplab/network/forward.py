"""The forward pass: from inputs to the activity of every node."""

import numpy as np
from numpy.typing import NDArray

from kheplab.jit import helper, kernel
from kheplab.network.activation import activate
from kheplab.network.plan import Plan
from kheplab.network.rows import Rows, fill, read, read_tile, tile_height, write
from kheplab.simd import full_like

FIRST_INPUT_ROW = 1


@helper
def forward(plan: Plan, weights: Rows, activity: Rows) -> None:
    """Compute every node from the inputs already in `activity`."""
    height = tile_height(weights)
    for tile in plan.tiles:
        net = full_like(read_tile(activity, tile.row), 0)
        for index in range(tile.first_span, tile.end_span):
            span = plan.spans[index]
            for sender in range(span.senders):
                weight = read_tile(weights, span.weight_row + sender * height)
                net += weight * read(activity, span.sender_row + sender)
        write(activity, tile.row, activate(tile.function, net))


@helper
def remember(plan: Plan, activity: Rows) -> None:
    """Start a new step: keep the present activity for the delayed links to read."""
    for row in range(0, plan.memory_row, tile_height(activity)):
        write(activity, plan.memory_row + row, read_tile(activity, row))


@helper
def present(
    plan: Plan, weights: Rows, activity: Rows, inputs: NDArray[np.float32], pattern: int
) -> None:
    """One whole step on a row of `inputs`."""
    remember(plan, activity)
    for column in range(inputs.shape[1]):
        fill(activity, FIRST_INPUT_ROW + column, inputs[pattern, column])
    forward(plan, weights, activity)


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
        present(plan, weights, activity, inputs, pattern)
        for column, row in enumerate(plan.output_rows):
            outputs[pattern, column] = activity[row]
