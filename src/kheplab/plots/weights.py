"""The Hinton diagram: a row for each node, and a column for the bias and each unit that sends."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kheplab.i18n import _
from kheplab.network.model import Model
from kheplab.network.network import Network
from kheplab.network.result import TrainingResult
from kheplab.network.topology import BIAS
from kheplab.plots.figures import new_figure, set_title
from kheplab.plots.matrix import draw_matrix, matrix_size


def weights_figure(network: Network | TrainingResult | Model) -> Figure:
    """A square's area is the size of a weight. A large network gets shades in place of squares."""
    model = Model.of(network)
    topology = model.network.topology
    figure = new_figure(*matrix_size(topology.nodes, len(np.union1d(topology.senders, BIAS))))
    draw_weights(figure.add_subplot(), model.network, model.unit_names())
    return figure


def draw_weights(axes: Axes, network: Network, names: Sequence[str]) -> None:
    """`names` has one for each unit."""
    topology, weights = network.topology, network.weights
    senders = np.union1d(topology.senders, BIAS)
    rows, columns = (
        topology.receivers - topology.first_node,
        np.searchsorted(senders, topology.senders),
    )
    dividers = np.searchsorted(senders, [1, topology.first_node]).tolist()
    first_output = int(topology.outputs.min()) - topology.first_node

    set_title(axes, _("Weights, from column to row"))
    row_names, column_names = names[topology.first_node :], [names[sender] for sender in senders]
    draw_matrix(axes, (rows, columns), weights, row_names, column_names, dividers, [first_output])
