"""A slow, plain network in float64, which the compiled one is held against."""

from types import SimpleNamespace

import numpy as np

FUNCTIONS = {
    "logistic": (lambda net: 1 / (1 + np.exp(-net)), lambda a: a * (1 - a)),
    "bipolar": (lambda net: np.tanh(net / 2), lambda a: (1 - a * a) / 2),
    "linear": (lambda net: net, lambda a: 1),
    "binary": (lambda net: 1 if net > 0 else -1, lambda a: 0),
    "clipped": (lambda net: min(max(net, 0), 1), lambda a: 0 < a < 1),
}


def at_rest(topology):
    return SimpleNamespace(activity=np.zeros(topology.units), sent=np.zeros(topology.units))


def step(topology, weights, inputs, targets, before, older=None, forced=False):
    """A forward pass. Delayed links read `before`; unfolded ones read `older`, if given."""
    wanted = np.full(topology.units, np.nan)
    wanted[topology.outputs] = targets
    late = np.isin(np.arange(topology.units), topology.delayed_nodes)
    forcing = forced & ~np.isnan(wanted)

    def through_links(now, past, oldest):
        earlier = np.where(
            topology.unfolded & bool(older), oldest[topology.senders], past[topology.senders]
        )
        return np.where(topology.delayed, earlier, now[topology.senders])

    activity, sent = np.tile(np.r_[1, inputs, np.zeros(topology.nodes)], (2, 1))
    past = np.where(forcing & late, wanted, before.sent)
    for unit, function in enumerate(topology.functions, topology.first_node):
        into = topology.receivers == unit
        net = weights[into] @ through_links(sent, past, (older or before).sent)[into]
        if topology.like_tlearn and function != "linear":
            net = np.clip(net, -10, 10)
        activity[unit] = FUNCTIONS[function][0](net)
        sent[unit] = wanted[unit] if forcing[unit] and not late[unit] else activity[unit]
    shown = np.where(late, before.activity, activity)
    carried = through_links(activity, before.activity, (older or before).activity)
    errors = np.nan_to_num(wanted - shown)
    return SimpleNamespace(
        activity=activity, sent=sent, shown=shown, errors=errors, carried=carried
    )


def run(topology, weights, inputs, targets=None, forced=False):
    """The steps of a sequence, from rest."""
    steps = [at_rest(topology)]
    for number, row in enumerate(inputs):
        wanted = np.nan if targets is None else targets[number]
        steps.append(step(topology, weights, row, wanted, steps[-1], forced=forced))
    return steps[1:]


def predict(topology, weights, inputs):
    return np.array([one.shown[topology.outputs] for one in run(topology, weights, inputs)])


def gradient(topology, weights, window, unfold, cross_entropy, forced):
    """Backpropagation through a window of steps, from the newest to the oldest."""
    senders, receivers = topology.senders, topology.receivers
    across = topology.unfolded & unfold
    within = ~topology.delayed
    if topology.like_tlearn and not unfold:
        within = senders < receivers
    total, later = np.zeros(topology.links), np.zeros(topology.units)
    for one in reversed(window):
        delta = np.zeros(topology.units)
        for unit in reversed(range(topology.first_node, topology.units)):
            function = topology.functions[unit - topology.first_node]
            slope = FUNCTIONS[function][1](one.activity[unit])
            deltas = within * delta[receivers] + across * later[receivers]
            passed = (weights * deltas)[senders == unit].sum()
            if unit in topology.outputs and (topology.like_tlearn or forced):
                passed = 0
            own_slope = 1 if cross_entropy or function == "binary" else slope
            delta[unit] = one.errors[unit] * own_slope + passed * slope
        total += delta[receivers] * one.carried
        later = delta
    return total


def train(
    network, patterns, *, sweeps, rate, momentum, order=None, update_every=1, loss="squared",
    rule="backprop", copies=1, ticks=1, blank_inputs=False, blank_targets=False,
    teacher_forcing=False,
):  # fmt: skip
    """The final weights, and each sweep's error."""
    topology, unfold = network.topology, rule == "bptt"
    weights = constrain(topology, network.weights.astype(float))
    changes, pending, errors = np.zeros(topology.links), np.zeros(topology.links), np.zeros(sweeps)
    steps = [at_rest(topology)] * copies  # by age
    for sweep in range(sweeps):
        if sweep % len(patterns) in patterns.resets:
            steps = [at_rest(topology)] * copies
        pattern = sweep % len(patterns) if order is None else order[sweep]
        first = pattern + 1 - copies
        if not topology.like_tlearn:
            first = max(first, 0, *(reset for reset in patterns.resets if reset <= pattern))
        for tick in range(ticks):
            window = [at_rest(topology)]
            for row in range(first, pattern + 1):
                inputs = patterns.inputs[max(row, 0)] * (row >= 0 and not (tick and blank_inputs))
                targets = (
                    np.nan if tick and blank_targets else patterns.targets[row] if row >= 0 else 0
                )
                age, older = pattern - row, window[-1] if unfold else None
                steps[age] = step(
                    topology, weights, inputs, targets, steps[age], older, teacher_forcing
                )
                window.append(steps[age])
                errors[sweep] += steps[age].errors @ steps[age].errors / 2
            pending += gradient(
                topology, weights, window[1:], unfold, loss != "squared", teacher_forcing
            )
        if (sweep + 1) % update_every == 0:
            changes, pending = (rate * pending + momentum * changes) * ~topology.fixed, 0 * pending
            weights = constrain(topology, weights + changes)
    return weights, errors


def constrain(topology, weights):
    for group in set(topology.groups) - {0}:
        weights[topology.groups == group] = weights[topology.groups == group].mean()
    return np.clip(weights, topology.low, topology.high)
