"""The Hinton diagram, light enough to follow a training. A click on a square picks its link."""

from collections.abc import Iterator, Sequence

import numpy as np
from PIL import Image

from kheplab.i18n import _
from kheplab.network.network import Network
from kheplab.network.topology import BIAS
from kheplab.plots import colours
from kheplab.plots.matrix import SHADES, shade_limit, shaded
from kheplab.ui.diagram import sign_colour
from kheplab.ui.markup import Tree, figure, svg, tag, text
from kheplab.ui.picture import data_url, image

MOST_ALONG, MOST_SQUARES, LARGEST_SQUARE = 40, 700, 84
NAME_ROOM, LETTER = 12, 7  # letters in a name, and pixels in a letter


def hinton(
    network: Network, names: Sequence[str], chosen: int | None, width: int, height: int
) -> Tree:
    """A row for each node, and a column for each unit that sends. It acts as ("pick", link)."""
    topology, weights = network.topology, network.weights
    senders = np.union1d(topology.senders, BIAS)
    rows, columns = (
        topology.receivers - topology.first_node,
        np.searchsorted(senders, topology.senders),
    )
    title = _("Weights, from column to row")
    if max(topology.nodes, len(senders)) > MOST_ALONG or topology.links > MOST_SQUARES:
        shades = shaded((rows, columns), weights, (topology.nodes, len(senders))) / shade_limit(
            weights
        )
        pixels = SHADES(shades / 2 + 0.5, bytes=True)
        return image(data_url(Image.fromarray(pixels)), title, "shades")

    row_names = [name[:NAME_ROOM] for name in names[topology.first_node :]]
    column_names = [names[sender][:NAME_ROOM] for sender in senders]
    left, longest = (10.0 + LETTER * max(map(len, some)) for some in (row_names, column_names))
    side = min(LARGEST_SQUARE, (width - left) / len(senders), (height - longest) / topology.nodes)
    left += (width - left - side * len(senders)) / 2
    top = longest + (height - longest - side * topology.nodes) / 2
    largest = np.abs(weights).max(initial=0) or 1

    def squares() -> Iterator[Tree]:
        for link, weight in enumerate(weights.tolist()):
            x, y = left + side * columns[link], top + side * rows[link]
            size = 0.88 * side * np.sqrt(abs(weight) / largest)
            margin = (side - size) / 2
            ends = names[topology.senders[link]], names[topology.receivers[link]]
            yield tag(
                "g",
                tag("title", f"{ends[0]} → {ends[1]}: {figure(weight)}"),
                tag("rect", x=x + 1, y=y + 1, width=side - 2, height=side - 2, fill=colours.FLOOR),
                tag(
                    "rect",
                    x=x + margin,
                    y=y + margin,
                    width=size,
                    height=size,
                    fill=sign_colour(weight),
                ),
                text(x + side / 2, y + side / 2, figure(weight, 1), "on-square")
                if side > 44
                else None,
                cls="square" + " chosen" * (link == chosen),
                act=("pick", link),
            )

    labels = [
        text(left - 6, top + side * (n + 0.5), name, "name", "end")
        for n, name in enumerate(row_names)
    ]
    for number, name in enumerate(column_names):
        x, y = left + side * (number + 0.5), top - 6
        if LETTER * len(name) <= side:
            labels.append(text(x, y - 4, name, "name"))
        else:
            labels.append(
                tag(
                    "g",
                    text(0, 0, name, "name", "start"),
                    transform=f"translate({x:.0f} {y:.0f}) rotate(-90)",
                )
            )
    return svg(width, height, title, tag("g", squares()), *labels)
