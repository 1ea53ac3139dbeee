"""Ways to look inside a network: clusters, principal components and lesions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kheplab.checks import finite_array, indices, instance, number, random_seed
from kheplab.errors import InputError
from kheplab.i18n import _
from kheplab.network.network import Network
from kheplab.network.topology import BIAS

MOST_LEAVES = 5_000  # clustering takes memory for every pair


@dataclass(frozen=True, eq=False)
class Tree:
    labels: tuple[str, ...]  # of the leaves
    # A row for each merge: two clusters, their distance and their size. Leaves are clusters 0 to
    # n - 1, and merge k makes cluster n + k.
    merges: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Components:
    labels: tuple[str, ...]  # of the vectors
    variances: NDArray[np.float64]  # the eigenvalues, largest first
    directions: NDArray[np.float64]  # the eigenvectors, one in each row
    projections: NDArray[np.float64]  # (vectors, components)

    @property
    def shares(self) -> NDArray[np.float64]:
        """Of the whole variance."""
        return np.asarray(self.variances / (self.variances.sum() or 1))


def cluster(
    vectors: ArrayLike, labels: Iterable[object] | None = None, *, average: bool = False
) -> Tree:
    """Join the nearest clusters, by mean Euclidean distance, until one is left.

    With `average`, the vectors that share a label first become one.
    """
    from scipy.cluster.hierarchy import linkage

    rows, names = _labelled(vectors, labels)
    if average:
        names, rows = means_by_label(names, rows)
    if not 2 <= len(rows) <= MOST_LEAVES:
        message = _(
            "A cluster tree takes 2 to {most:,} vectors, not {found:,}.",
            most=MOST_LEAVES,
            found=len(rows),
        )
        raise InputError(message)
    return Tree(names, linkage(rows, method="average"))


def principal_components(vectors: ArrayLike, labels: Iterable[object] | None = None) -> Components:
    """The directions in which the vectors vary most. Each has its largest entry positive."""
    rows, names = _labelled(vectors, labels)
    centred = rows - rows.mean(axis=0)
    # With many vectors, their triangular factor has the same directions and is far smaller.
    factor = np.linalg.qr(centred, mode="r")
    _left, sizes, directions = np.linalg.svd(factor, full_matrices=False)
    largest = directions[np.arange(len(directions)), np.abs(directions).argmax(axis=1)]
    directions *= np.sign(largest)[:, np.newaxis]
    return Components(names, sizes**2 / max(len(rows) - 1, 1), directions, centred @ directions.T)


def lesion(
    network: Network,
    nodes: ArrayLike = (),
    links: Iterable[tuple[ArrayLike, ArrayLike]] = (),
    *,
    node_share: float = 0,
    link_share: float = 0,
    seed: int | None = None,
) -> Network:
    """Set weights to 0: all those to and from `nodes`, and those of `links`, (senders, receivers).

    A random share, from 0 to 1, of the hidden nodes or of the links that learn can go too: one
    at least.
    """
    instance("network", network, Network)
    topology, generator = network.topology, np.random.default_rng(random_seed(seed))
    last = topology.units - 1

    def some(name: str, share: float, among: NDArray[np.int64]) -> NDArray[np.int64]:
        count = max(int(number(name, share, 0, 1) * len(among) + 0.5), int(share > 0))
        return generator.permutation(among)[:count]

    gone = np.r_[
        indices("nodes", nodes, BIAS, last), some("node_share", node_share, topology.hidden)
    ]
    cut = np.isin(topology.senders, gone) | np.isin(topology.receivers, gone)
    cut[some("link_share", link_share, np.flatnonzero(~topology.fixed))] = True
    for position, (senders, receivers) in enumerate(links, 1):
        named = np.isin(topology.senders, indices("senders", senders, BIAS, last))
        named &= np.isin(topology.receivers, indices("receivers", receivers, BIAS, last))
        if not named.any():
            raise InputError(_("Lesion {n} names no link that the network has.", n=position))
        cut |= named
    return network.with_weights(np.where(cut, 0, network.weights))


def means_by_label(
    labels: Sequence[str], rows: NDArray[np.float64]
) -> tuple[tuple[str, ...], NDArray[np.float64]]:
    """The different labels in order of first appearance, and the mean of each one's rows."""
    place = {label: position for position, label in enumerate(dict.fromkeys(labels))}
    places = np.array([place[label] for label in labels])
    sums = np.zeros((len(place), rows.shape[1]))
    np.add.at(sums, places, rows)
    return tuple(place), sums / np.bincount(places)[:, np.newaxis]


def _labelled(
    vectors: ArrayLike, labels: Iterable[object] | None
) -> tuple[NDArray[np.float64], tuple[str, ...]]:
    rows = finite_array("vectors", vectors, ("vectors", "nodes"), np.float64)
    if not rows.size:
        raise InputError(_("There is no activity to analyse; at least one node is needed."))
    names = tuple(map(str, range(1, len(rows) + 1) if labels is None else labels))
    if len(names) != len(rows):
        raise InputError(_("There are {a} labels for {b} patterns.", a=len(names), b=len(rows)))
    return rows, names
