"""Real-time recurrent learning (Williams and Zipser, 1989).

The *sensitivity* of a node to a link is the derivative of its activity by that link's weight. It
travels forward with the activity, through the same links and the same delays:

    sensitivity of a node = slope * (the sum of weight * sensitivity over the nodes that feed it
                                     + what the link carried, if it ends at this node)
    gradient of a link    = the sum of error * sensitivity over the outputs

Links are taken LANES at a time. A step costs (links that learn) * (links between nodes).
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kheplab.errors import InputError
from kheplab.i18n import _
from kheplab.jit import aligned_zeros, helper
from kheplab.network.activation import FUNCTIONS, slope
from kheplab.network.backprop import Links, Nodes
from kheplab.network.plan import Layout
from kheplab.network.rows import LANES, Rows, flushed, read, write
from kheplab.network.topology import Topology
from kheplab.simd import Vector, full_like

MOST_SENSITIVITIES = 100_000_000  # nodes * links that learn
NODE_FIELDS = np.dtype(
    [(name, np.int64) for name in ("row", "shown_row", "function", "first_feed", "end_feed")]
)
FEED_FIELDS = np.dtype([("weight_row", np.int64), ("source", np.int64)])
LEARNER_FIELDS = np.dtype([("weight_row", np.int64), ("sender_row", np.int64)])


class Sensitivities(NamedTuple):
    values: NDArray[np.float32]  # (blocks of links, nodes now and then a step ago, LANES)
    nodes: NDArray[Any]
    feeds: NDArray[Any]  # the links between nodes, by receiver; `source` is a row of a block
    learners: NDArray[Any]  # the links that learn
    receivers: Rows  # (blocks, LANES): the node at which each of those ends
    carried: Rows  # (1, LANES): room for what the links of a block carried
    rate: np.float32

    @classmethod
    def at_rest(cls, topology: Topology, layout: Layout, rate: float) -> Sensitivities:
        learning = np.flatnonzero(~topology.fixed)
        if topology.nodes * len(learning) > MOST_SENSITIVITIES:
            raise InputError(
                _(
                    "RTRL keeps a number for each node and each link that learns: {found:,} here, "
                    "and the limit is {most:,}. Use BPTT, or a smaller network.",
                    found=topology.nodes * len(learning),
                    most=MOST_SENSITIVITIES,
                )
            )
        first = topology.first_node
        feeding = np.flatnonzero(topology.senders >= first)
        feeding = feeding[np.argsort(topology.receivers[feeding], kind="stable")]
        feeds = np.zeros(len(feeding), FEED_FIELDS)
        feeds["weight_row"] = layout.link_rows[feeding]
        feeds["source"] = (topology.senders - first + topology.nodes * topology.delayed)[feeding]

        nodes = np.zeros(topology.nodes, NODE_FIELDS)
        nodes["row"], nodes["shown_row"] = layout.unit_rows[first:], layout.shown_rows[first:]
        nodes["function"] = [FUNCTIONS.index(name) for name in topology.functions]
        bounds = np.searchsorted(topology.receivers[feeding], np.arange(first, topology.units + 1))
        nodes["first_feed"], nodes["end_feed"] = bounds[:-1], bounds[1:]

        learners = np.zeros(len(learning), LEARNER_FIELDS)
        learners["weight_row"] = layout.link_rows[learning]
        learners["sender_row"] = layout.sender_rows[learning]
        receivers = np.full((-(-len(learning) // LANES), LANES), -1, np.float32)
        receivers.flat[: len(learning)] = topology.receivers[learning] - first
        values = aligned_zeros((len(receivers), 2 * topology.nodes, LANES), np.float32)
        carried = np.zeros((1, LANES), np.float32)
        return cls(values, nodes, feeds, learners, receivers, carried, np.float32(rate))

    @property
    def cost(self) -> int:
        """Of a step, in about ns."""
        return len(self.values) * (LANES + len(self.feeds) + 4 * len(self.nodes))


@helper
def carry_forward(rtrl: Sensitivities, links: Links, nodes: Nodes, forced: bool) -> None:
    """Bring the sensitivities up to the step just taken, and add its gradient to the pending."""
    count = len(rtrl.nodes)
    for block in range(len(rtrl.values)):
        values, learners = rtrl.values[block], rtrl.learners[block * LANES : (block + 1) * LANES]
        for lane, link in enumerate(learners):
            rtrl.carried[0, lane] = nodes.sent[link.sender_row]
        carried, receivers = read(rtrl.carried, 0), read(rtrl.receivers, block)
        gradient = full_like(carried, 0)

        for number, node in enumerate(rtrl.nodes):
            write(values, count + number, read(values, number))
            if node.shown_row != node.row:  # a delayed node is judged on its last step
                gradient += judge(nodes, node.shown_row, values, count + number, forced)
        for number, node in enumerate(rtrl.nodes):
            total = np.where(receivers == number, carried, 0)
            for index in range(node.first_feed, node.end_feed):
                feed = rtrl.feeds[index]
                total += links.weights[feed.weight_row] * read(values, feed.source)
            steepness = slope(node.function, read(nodes.activity, node.row))
            write(values, number, flushed(steepness * total))
            gradient += judge(nodes, node.row, values, number, forced)

        for lane, link in enumerate(learners):
            links.pending[link.weight_row] += rtrl.rate * gradient[lane]


@helper
def judge(nodes: Nodes, row: int, values: Rows, source: int, forced: bool) -> Vector:
    """A node's share of the gradient. If it then sends its target, no weight can sway that."""
    sensitivity = read(values, source)
    if np.isnan(nodes.wanted[row]):
        return full_like(sensitivity, 0)
    if forced:
        write(values, source, full_like(sensitivity, 0))
    return (nodes.wanted[row] - nodes.activity[row]) * sensitivity
