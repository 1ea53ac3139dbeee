"""Lowers a topology to dense blocks that kernels take as data, so no shape needs compiling.

A *tile* is a group of neighbouring nodes that can be computed at once. A *span* is the block of
weights from a run of neighbouring senders into one tile. A link that the block has and the
topology lacks gets a weight of zero that never learns.
"""

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from kheplab.jit import aligned_zeros
from kheplab.network.activation import FUNCTIONS
from kheplab.network.rows import LANES, TILE, Rows, by_lane
from kheplab.network.topology import BIAS, Topology

TILE_FIELDS = np.dtype(
    [(name, np.int64) for name in ("row", "nodes", "function", "first_span", "end_span")]
)
SPAN_FIELDS = np.dtype(
    [(name, np.int64) for name in ("sender_row", "senders", "weight_row", "passes_error")]
)


class Plan(NamedTuple):
    """What a kernel knows about a network's shape.

    Activity has a row for the bias, one for each input, then the tiles. A recurrent network has
    all of those again from `memory_row` on, holding the previous step.
    """

    tiles: NDArray[Any]
    spans: NDArray[Any]
    output_rows: NDArray[np.int64]
    memory_row: int  # 0 when there is no delayed link


class Layout:
    """A plan for one network or for LANES side by side, and the arrays that go with it."""

    def __init__(self, topology: Topology, side_by_side: bool) -> None:
        height = 1 if side_by_side else TILE
        self._lanes = (LANES,) if side_by_side else ()

        first_nodes = _first_nodes(topology, height)
        tiles = np.zeros(len(first_nodes), TILE_FIELDS)
        inputs_end = -(-topology.first_node // height) * height
        tiles["row"] = inputs_end + height * np.arange(len(tiles))
        tiles["nodes"] = np.diff(first_nodes, append=topology.nodes)
        tiles["function"] = [FUNCTIONS.index(topology.functions[node]) for node in first_nodes]
        tile_of = np.repeat(np.arange(len(tiles)), tiles["nodes"])
        place_in_tile = np.arange(topology.nodes) - first_nodes[tile_of]
        unit_rows = np.r_[: topology.first_node, tiles["row"][tile_of] + place_in_tile]
        rows = inputs_end + height * len(tiles)
        self._activity_rows = 2 * rows if topology.recurrent else rows

        # A column is the weights from one sender into one tile.
        nodes = topology.receivers - topology.first_node
        sender_rows = unit_rows[topology.senders] + rows * topology.delayed
        columns, column_of = np.unique(tile_of[nodes] * 2 * rows + sender_rows, return_inverse=True)
        column_tiles, column_senders = np.divmod(columns, 2 * rows)
        self._link_rows = column_of * height + place_in_tile[nodes]
        self._weight_rows = len(columns) * height
        learns = np.zeros((len(columns), height), bool)
        learns.flat[self._link_rows] = ~topology.fixed
        passes_error = (column_senders >= inputs_end) & (column_senders < rows)

        traits = np.column_stack([learns, passes_error])
        starts_span = np.ones(len(columns), bool)
        starts_span[1:] = (np.diff(columns) != 1) | (np.diff(column_tiles) != 0)
        starts_span[1:] |= (traits[1:] != traits[:-1]).any(axis=1)
        first_columns = np.flatnonzero(starts_span)
        spans = np.zeros(len(first_columns), SPAN_FIELDS)
        spans["sender_row"] = column_senders[first_columns]
        spans["senders"] = np.diff(first_columns, append=len(columns))
        spans["weight_row"] = first_columns * height
        spans["passes_error"] = passes_error[first_columns]
        span_bounds = np.searchsorted(column_tiles[first_columns], np.arange(len(tiles) + 1))
        tiles["first_span"], tiles["end_span"] = span_bounds[:-1], span_bounds[1:]

        self._learns = learns[first_columns].ravel()
        self.plan = Plan(tiles, spans, unit_rows[topology.outputs], rows * topology.recurrent)
        self.cost = len(columns) + 10 * len(tiles) + topology.inputs  # of a step, in about ns

    def zeros(self, rows: int, dtype: type = np.float32) -> Rows:
        return aligned_zeros((rows, *self._lanes), dtype)

    def resting_activity(self) -> Rows:
        activity = self.zeros(self._activity_rows)
        activity[BIAS] = 1
        return activity

    def learning_rates(self, rate: float) -> Rows:
        """A tile for each span: `rate` for the nodes whose links there learn, else 0."""
        rates = self.zeros(len(self._learns))
        rates[self._learns] = rate
        return rates

    def pack(self, weights: NDArray[np.float32]) -> Rows:
        """Weights of shape (networks, links) as kernels want them. Spare lanes hold zeros."""
        packed = self.zeros(self._weight_rows)
        by_lane(packed)[self._link_rows, : len(weights)] = weights.T
        return packed

    def unpack(self, packed: Rows) -> NDArray[np.float32]:
        """The weights of every lane, shape (lanes, links)."""
        return by_lane(packed)[self._link_rows].T


_layouts: WeakKeyDictionary[Topology, dict[bool, Layout]] = WeakKeyDictionary()


def layout_of(topology: Topology, *, side_by_side: bool) -> Layout:
    layouts = _layouts.setdefault(topology, {})
    if side_by_side not in layouts:
        layouts[side_by_side] = Layout(topology, side_by_side)
    return layouts[side_by_side]


def _first_nodes(topology: Topology, height: int) -> NDArray[np.int64]:
    """Where each tile starts. Its nodes share a function and do not wait for one another."""
    last_awaited = np.full(topology.nodes, -1)
    now = ~topology.delayed
    np.maximum.at(
        last_awaited,
        topology.receivers[now] - topology.first_node,
        topology.senders[now] - topology.first_node,
    )
    firsts = [0]
    for node, function in enumerate(topology.functions):
        first = firsts[-1]
        full = node - first == height
        if full or function != topology.functions[first] or last_awaited[node] >= first:
            firsts.append(node)
    return np.array(firsts)
