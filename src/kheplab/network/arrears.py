"""Changes of weights that wait for the next forward pass, which visits each weight anyway.

Training then makes one trip through the weights for a pattern, and not two. Each weight changes
just before it is next used, so the result is the same to the last bit.
"""

from typing import NamedTuple

from kheplab.jit import helper
from kheplab.network.backprop import Links, change_weights
from kheplab.network.rows import Rows, read, read_tile, tile_height, write
from kheplab.simd import Vector


class Debt(NamedTuple):
    """What is owed to the weights of one span."""

    links: Links
    step: Vector


@helper
def keep_activity(links: Links, activity: Rows) -> None:
    """The changes need this pattern's activity, which the next one overwrites."""
    for row in range(0, len(links.arrears.activity), tile_height(activity)):
        write(links.arrears.activity, row, read_tile(activity, row))


@helper
def claim(links: Links, span_index: int) -> Debt:
    due, steps, _activity = links.arrears
    due[span_index] = False
    return Debt(links, read_tile(steps, span_index * tile_height(steps)))


@helper
def pay(debt: Debt, weight_row: int, sender_row: int) -> Vector:
    """Change the weights from one sender, and return them."""
    push = debt.step * read(debt.links.arrears.activity, sender_row)
    return change_weights(debt.links, weight_row, push)
