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
from kheplab.network.activation import FUNCTIONS, NET_LIMIT, TLEARN_NET_LIMIT
from kheplab.network.rows import LANES, NARROW_TILE, TILE, Rows, by_lane
from kheplab.network.topology import BIAS, Topology

# Unsigned, so that kernels need not allow for negative indices.
TILE_FIELDS = np.dtype(
    [(name, np.uint32) for name in ("row", "nodes", "function", "first_span", "end_span", "errs")]
)
SPAN_FIELDS = np.dtype(
    [(name, np.uint32) for name in ("sender_row", "senders", "weight_row", "error_row", "learns")]
)
SYNAPSE_FIELDS = np.dtype(
    [(name, np.uint32) for name in ("weight_row", "sender_row", "receiver_row")]
)
LIMIT_FIELDS = np.dtype([("row", np.int64), ("low", np.float32), ("high", np.float32)])
LONG_SPAN = 4  # senders
NO_ERROR = 0  # the `error_row` of a span that passes none back


class Plan(NamedTuple):
    """What a kernel knows about a network's shape.

    Activity has a row for the bias, one for each input, then the tiles. A recurrent network has
    all of those again from `memory_row` on, holding the previous step. When it is unfolded in time,
    each older copy of the network follows `copy_rows` further on.
    """

    tiles: NDArray[Any]
    spans: NDArray[Any]
    synapses: NDArray[Any]  # the plastic links
    output_rows: NDArray[np.int64]
    memory_row: int  # 0 when nothing is delayed
    copy_rows: int
    net_limit: np.float32


class Constraints(NamedTuple):
    grouped: NDArray[np.int64]  # the rows of the weights that are in groups, group by group
    group_bounds: NDArray[np.int64]  # where each group starts in `grouped`, and the last one ends
    limits: NDArray[Any]


class Layout:
    """A plan for one network or for LANES side by side, and the arrays that go with it."""

    def __init__(
        self, topology: Topology, side_by_side: bool, unfold: bool, forced: bool, may_narrow: bool
    ) -> None:
        unfolded = topology.unfolded & unfold
        passing = passes_error(topology, unfold, forced)

        # A row for each unit. A delayed link that blames the present step needs a tile to itself.
        alone = topology.receivers[passing & topology.delayed & ~unfolded]
        height, self._lanes = (1, [LANES]) if side_by_side else (TILE, [])
        first_nodes = first_nodes_of_tiles(topology, height, alone - topology.first_node)
        sizes = np.diff(first_nodes, append=topology.nodes)
        if may_narrow and not side_by_side and sizes.max() <= NARROW_TILE:
            height, self._lanes = NARROW_TILE, [1, 1]
        tiles, tile_of, self.unit_rows = _tiles(topology, height, first_nodes, sizes)
        rows = int(tiles["row"][-1]) + height
        copy_rows = 2 * rows if topology.recurrent else rows
        self.shown_rows = self.unit_rows.copy()
        self.shown_rows[topology.delayed_nodes] += rows

        # For each link, the row that it reads and the row that it blames.
        present_rows = self.unit_rows[topology.senders]
        self.sender_rows = present_rows + np.where(unfolded, copy_rows, rows * topology.delayed)
        error_rows = np.where(passing, present_rows + copy_rows * unfolded, NO_ERROR)
        tiles["errs"][tile_of[np.r_[topology.outputs, topology.senders[passing]]]] = True

        # A row for each weight. A column is the weights from one sender into one tile.
        stride = 2 * copy_rows * (1 + int(topology.repeats.max(initial=0)))
        keys = tile_of[topology.receivers] * stride + 2 * copy_rows * topology.repeats
        keys += self.sender_rows
        keys, column_of = np.unique(keys, return_inverse=True)
        self.link_rows: NDArray[np.int64] = (
            column_of * height + self.unit_rows[topology.receivers] % height
        )
        self._weight_rows = len(keys) * height
        learns, blamed = np.zeros((len(keys), height), bool), np.zeros(len(keys), np.int64)
        learns.flat[self.link_rows], blamed[column_of] = ~topology.fixed, error_rows
        spans, self._learns = _spans(tiles, keys // stride, keys % (2 * copy_rows), blamed, learns)

        net_limit = np.float32(TLEARN_NET_LIMIT if topology.like_tlearn else NET_LIMIT)
        output_rows = self.shown_rows[topology.outputs]
        synapses = np.zeros(np.count_nonzero(topology.plastic), SYNAPSE_FIELDS)
        synapses["weight_row"] = self.link_rows[topology.plastic]
        synapses["sender_row"] = self.sender_rows[topology.plastic]
        synapses["receiver_row"] = self.unit_rows[topology.receivers[topology.plastic]]
        self.plan = Plan(
            tiles, spans, synapses, output_rows, copy_rows - rows, copy_rows, net_limit
        )
        self.constraints = _constraints(topology, self.link_rows)
        self.passes_to_whole_tiles = height == TILE
        # Constraints and Hebb's rule read the weights between passes. Short spans gain nothing.
        bound = len(self.constraints.grouped) + len(self.constraints.limits) + len(synapses)
        self.suits_arrears = not bound and len(keys) >= LONG_SPAN * len(spans)
        self.cost = len(keys) + 10 * len(tiles) + topology.inputs  # of a step, in about ns

    def zeros(self, rows: int, dtype: type = np.float32) -> Rows:
        return aligned_zeros((rows, *self._lanes), dtype)

    def blocks(self, count: int, rows: int) -> list[Rows]:
        """Several arrays of zeros for the price of one."""
        return list(aligned_zeros((count, rows, *self._lanes), np.float32))

    def resting_activity(self, copies: int = 1) -> Rows:
        activity = self.zeros(copies * self.plan.copy_rows)
        activity[BIAS :: self.plan.copy_rows] = 1
        return activity

    def learning_rates(self, rate: float) -> Rows:
        """A tile for each span: `rate` for the nodes whose links there learn, else 0."""
        rates = self.zeros(len(self._learns))
        rates[self._learns] = rate
        return rates

    def pack(self, weights: NDArray[np.float32]) -> Rows:
        """Weights of shape (networks, links) as kernels want them. Spare lanes hold zeros."""
        packed = self.zeros(self._weight_rows)
        by_lane(packed)[self.link_rows, : len(weights)] = weights.T
        return packed

    def unpack(self, packed: Rows, lanes: int | slice = slice(None)) -> NDArray[np.float32]:
        """The weights of some lanes, shape (lanes, links), or of one."""
        return by_lane(packed)[self.link_rows, lanes].T


_layouts: WeakKeyDictionary[Topology, dict[tuple[bool, ...], Layout]] = WeakKeyDictionary()


def layout_of(
    topology: Topology,
    *,
    side_by_side: bool,
    unfold: bool = False,
    forced: bool = False,
    may_narrow: bool = False,  # not for every kernel, as each layout is one more to compile
) -> Layout:
    layouts, kind = _layouts.setdefault(topology, {}), (side_by_side, unfold, forced, may_narrow)
    if kind not in layouts:
        layouts[kind] = Layout(topology, *kind)
    return layouts[kind]


def _tiles(
    topology: Topology, height: int, first_nodes: NDArray[np.int64], sizes: NDArray[np.int64]
) -> tuple[NDArray[Any], NDArray[np.int64], NDArray[np.int64]]:
    """The tiles, still without their spans, and each unit's tile and row."""
    first_rows = height * (-(-topology.first_node // height) + np.arange(len(first_nodes)))
    tiles = np.zeros(len(first_nodes), TILE_FIELDS)
    tiles["row"], tiles["nodes"] = first_rows, sizes
    tiles["function"] = [FUNCTIONS.index(topology.functions[node]) for node in first_nodes]
    tile_of = np.repeat(np.arange(len(tiles)), sizes)
    node_rows = first_rows[tile_of] + np.arange(topology.nodes) - first_nodes[tile_of]
    no_tile = np.full(topology.first_node, -1)
    return tiles, np.r_[no_tile, tile_of], np.r_[: topology.first_node, node_rows]


def _spans(
    tiles: NDArray[Any],
    tile_of: NDArray[np.int64],  # this and the rest have an entry for each column
    sender_rows: NDArray[np.int64],
    error_rows: NDArray[np.int64],
    learns: NDArray[np.bool_],  # (columns, height)
) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """Join neighbouring columns that are alike, and tell each tile which spans are its own."""
    traits = np.column_stack([learns, error_rows == NO_ERROR])
    starts = np.ones(len(tile_of), bool)
    starts[1:] = (np.diff(sender_rows) != 1) | (np.diff(tile_of) != 0)
    starts[1:] |= (traits[1:] != traits[:-1]).any(axis=1)
    firsts = np.flatnonzero(starts)
    spans = np.zeros(len(firsts), SPAN_FIELDS)
    spans["sender_row"], spans["error_row"] = sender_rows[firsts], error_rows[firsts]
    spans["senders"] = np.diff(firsts, append=len(tile_of))
    spans["weight_row"], spans["learns"] = firsts * learns.shape[1], learns[firsts].any(axis=1)
    bounds = np.searchsorted(tile_of[firsts], np.arange(len(tiles) + 1))
    tiles["first_span"], tiles["end_span"] = bounds[:-1], bounds[1:]
    return spans, learns[firsts].ravel()


def _constraints(topology: Topology, link_rows: NDArray[np.int64]) -> Constraints:
    members, limited = topology.grouped, topology.limited
    members = members[np.argsort(topology.groups[members], kind="stable")]
    groups = np.concatenate([[0], topology.groups[members], [0]])
    group_bounds = np.flatnonzero(groups[1:] != groups[:-1])
    limited = limited[~topology.fixed[limited] | (topology.groups[limited] != 0)]  # those that move
    limits = np.zeros(len(limited), LIMIT_FIELDS)
    limits["row"] = link_rows[limited]
    limits["low"], limits["high"] = topology.low[limited], topology.high[limited]
    return Constraints(link_rows[members], group_bounds, limits)


def passes_error(topology: Topology, unfold: bool, forced: bool) -> NDArray[np.bool_]:
    """Which links pass error back to their senders."""
    passes: NDArray[np.bool_] = ~topology.delayed
    if unfold:
        passes |= topology.unfolded
    elif topology.like_tlearn:  # it blames an earlier node's present activity for its last one
        passes |= topology.senders < topology.receivers
    if forced or topology.like_tlearn:
        passes &= ~np.isin(topology.senders, topology.outputs)
    passes &= topology.senders >= topology.first_node
    return passes


def first_nodes_of_tiles(
    topology: Topology, height: int, alone: NDArray[np.int64]
) -> NDArray[np.int64]:
    """Where each tile starts. Its nodes share a function, and do not wait for one another."""
    last_awaited, waits = np.full(topology.nodes + 1, -1), ~topology.delayed
    last_awaited[alone] = last_awaited[alone + 1] = topology.nodes
    np.maximum.at(
        last_awaited,
        topology.receivers[waits] - topology.first_node,
        topology.senders[waits] - topology.first_node,
    )
    firsts = [0]
    for node, function in enumerate(topology.functions):
        first = firsts[-1]
        full = node - first == height
        if full or function != topology.functions[first] or last_awaited[node] >= first:
            firsts.append(node)
    return np.array(firsts)
