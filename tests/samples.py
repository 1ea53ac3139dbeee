"""Where the tests' data is, and the random networks and worlds that several of them use."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import kheplab as kl
from kheplab.lab.examples import FOLDER

OWN = Path(__file__).parent / "data"
# Khepera Simulator 2.0's own files and outputs may not be distributed with this project.
SHARED = Path(__file__).parents[2] / "shared" / "data"
REFERENCE = SHARED / "khepera"
needs_reference = pytest.mark.skipif(
    not REFERENCE.is_dir(), reason="Khepera Simulator's files are not in ../shared/data/khepera"
)
SMOOTH = ["logistic", "bipolar", "linear"]


def read_table(path):
    return np.genfromtxt(path, delimiter=",", names=True)


def columns(table, pattern):
    return np.column_stack([table[pattern.format(sensor)] for sensor in range(8)])


def read_grid(path):
    with Image.open(path) as picture:
        return np.array(picture.convert("1"))


def random_network(seed, *, functions=(*SMOOTH, "binary", "clipped"), recurrent=True, shape=None):
    """Any graph: mixed functions, missing, fixed and delayed links, in no particular order."""
    rng = np.random.default_rng(seed)
    inputs, outputs = shape or (rng.integers(1, 20), rng.integers(1, 4))
    nodes = rng.integers(outputs, 40)
    names = np.repeat(rng.choice(functions, nodes), rng.integers(1, 20, nodes))[:nodes]
    receivers, senders = np.indices((nodes, 1 + inputs + nodes)).reshape(2, -1)
    receivers += 1 + inputs
    # Nodes of one layer do not feed each other, which lets several share a tile.
    layer = np.r_[np.full(1 + inputs, -1), np.cumsum(rng.random(nodes) < 0.15)]
    allowed = (layer[senders] < layer[receivers]) | (recurrent & (senders >= receivers))
    kept = rng.permutation(
        np.flatnonzero(allowed & (rng.random(len(senders)) < rng.uniform(0.3, 1.3)))
    )
    topology = kl.Topology(
        inputs,
        names.tolist(),
        1 + inputs + rng.choice(nodes, outputs, replace=False),
        senders[kept],
        receivers[kept],
        delayed=recurrent & (rng.random(len(kept)) < 0.1),
        fixed=rng.random(len(kept)) < 0.1,
    )
    return kl.Network(topology, rng.uniform(-0.2, 0.2, topology.links))


def rewired(network, **changes):
    """The same network with other arguments for its topology."""
    old = network.topology
    names = "inputs functions outputs senders receivers fixed groups low high plastic"
    names += " delayed_nodes like_tlearn"
    arguments = {name: getattr(old, name) for name in names.split()} | {"delayed": old.unfolded}
    return kl.Network(kl.Topology(**arguments | changes), network.weights)


def restricted_network(seed, like_tlearn, **kinds):
    """A random network that also has groups, limits, and only some backward links marked."""
    network, rng = random_network(seed, **kinds), np.random.default_rng(seed)
    links, limited = network.topology.links, rng.random(network.topology.links) < 0.2
    return rewired(
        network,
        delayed=network.topology.delayed & (rng.random(links) < 0.6),
        groups=rng.integers(1, 5, links) * (rng.random(links) < 0.1),
        low=np.where(limited, -0.1, -np.inf),
        high=np.where(limited, 0.15, np.inf),
        like_tlearn=like_tlearn,
    )


def random_sequence(network, count=7, seed=0):
    """Patterns with resets, and with targets that do not matter."""
    plain = random_patterns(network, count, seed)
    ignore = np.random.default_rng(seed).random(plain.targets.shape) < 0.25
    return kl.Patterns(plain.inputs, plain.targets, ignore=ignore, resets=[4])


def random_patterns(network, count, seed=0):
    rng, topology = np.random.default_rng(seed), network.topology
    return kl.Patterns(
        rng.random((count, topology.inputs)), rng.random((count, len(topology.outputs)))
    )


def rough_world(seed):
    """No outer wall, lamps, single stray cells, and walls one cell thick."""
    rng = np.random.default_rng(seed)
    grid = rng.random((rng.integers(150, 220), rng.integers(150, 220))) < 0.0002
    grid[rng.integers(40, 110), 30:100] = grid[60:120, rng.integers(40, 110)] = True
    slant = np.arange(50)
    grid[90 + slant, 95 + slant] = True
    things = [kl.Lamp(*rng.integers(0, 300, 2)) for _ in range(3)]
    things += [kl.Brick(*rng.integers(0, 300, 3)), kl.Cork(*rng.integers(0, 300, 2))]
    return kl.World.from_grid(grid, shadows=False).adding(*things)


XOR_FILES = {suffix: (FOLDER / f"xor.{suffix}").read_text() for suffix in ("cf", "data", "teach")}


def write_project(root="net", **files):
    """The XOR project, with these texts in place of its files."""
    for suffix, text in (XOR_FILES | files).items():
        Path(f"{root}.{suffix}").write_bytes(text.encode())
    return root
