import copy
import pickle

import numpy as np
import pytest

import kheplab as kl

DUPLICATES = [copy.deepcopy, lambda original: pickle.loads(pickle.dumps(original))]


@pytest.mark.parametrize("duplicate", [lambda original: original, *DUPLICATES])
def test_what_kernels_rely_on_cannot_be_changed(duplicate, classic, arena):
    situations = kl.classic_situations()
    assert arena.grid.any()
    for original, name in [
        (classic.network, "weights"),
        (classic.network.topology, "senders"),
        (situations.patterns(), "inputs"),
        (situations, "targets"),
        (arena, "grid"),
    ]:
        thing = duplicate(original)
        with pytest.raises(ValueError, match="read-only"):
            getattr(thing, name)[0] = 1
        with pytest.raises(AttributeError):
            setattr(thing, name, np.zeros(3))


@pytest.mark.parametrize("duplicate", DUPLICATES)
def test_a_copy_of_a_simulation_goes_on_by_itself(duplicate, classic, arena):
    def go_on(simulation):
        for _ in range(200):
            simulation.step(*classic(simulation.sense()))
        return simulation.pose, simulation.steps

    original = kl.Simulation(arena, seed=1)
    go_on(original)
    twin = duplicate(original)
    assert go_on(twin) == go_on(original)
    assert twin.steps == 400
