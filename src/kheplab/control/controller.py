"""Controllers: anything that turns readings into wheel speeds, and the kind made of a network."""

import copy
import threading
from collections.abc import Callable
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kheplab.checks import finite_array, instance, shown
from kheplab.control.rollout import Brains, react
from kheplab.control.scaling import InputScaling
from kheplab.control.wheels import Proportional, Wheels
from kheplab.errors import InputError
from kheplab.i18n import _
from kheplab.jit import bind
from kheplab.network.network import Network
from kheplab.network.plan import layout_of
from kheplab.robot.batch import new_state
from kheplab.robot.body import SENSORS, Readings

# Gives (left, right). If it has a `reset` method, that is called before each run.
Controller: TypeAlias = Callable[[Readings], tuple[float, float]]


class NetworkController:
    """A network with its input scaling and wheel mapping. Its runs are compiled.

    The network has 8 inputs for proximity, or 16 with light, and outputs for the left and right
    wheels. The defaults are those of the classic recipe.
    """

    def __init__(
        self, network: Network, wheels: Wheels | None = None, scaling: InputScaling | None = None
    ) -> None:
        instance("network", network, Network)
        inputs, outputs = network.topology.inputs, len(network.topology.outputs)
        if inputs not in (SENSORS, 2 * SENSORS) or outputs != 2:
            raise InputError(
                _(
                    "A controller's network needs 8 inputs (16 with light) and 2 outputs, but "
                    "this one has {inputs} and {outputs}.",
                    inputs=inputs,
                    outputs=outputs,
                )
            )
        if not isinstance(wheels, Wheels | None):
            raise InputError(
                _("wheels must be Proportional() or TwoLevel(), not {value}.", value=shown(wheels))
            )
        self._network = network
        self._wheels, self._scaling = wheels or Proportional(), scaling or InputScaling()
        instance("scaling", self._scaling, InputScaling)

    @property
    def network(self) -> Network:
        return self._network

    @property
    def wheels(self) -> Wheels:
        return self._wheels

    @property
    def scaling(self) -> InputScaling:
        return self._scaling

    @property
    def weights(self) -> NDArray[np.float32]:
        return self.network.weights

    @property
    def outputs(self) -> NDArray[np.float32]:
        """The network's two outputs at the last call."""
        brains = self._reflex.brains
        return brains.activity[brains.plan.output_rows]

    def with_weights(self, weights: ArrayLike) -> Self:
        twin = copy.copy(self)
        twin._network = self.network.with_weights(weights)
        return twin

    def __call__(self, readings: Readings) -> tuple[int, int]:
        return self._reflex.react(readings)

    def reset(self) -> None:
        """Forget earlier readings, which only a recurrent network remembers."""
        vars(self).pop("_reflex", None)

    def brains(self, weights: NDArray[np.float32]) -> Brains:
        """This controller for a batch of robots, with a row of `weights` for each."""
        layout = layout_of(self.network.topology, side_by_side=len(weights) > 1)
        gains, offsets = self.scaling.coefficients(self.network.topology.inputs)
        packed, activity = layout.pack(weights), layout.resting_activity()
        return Brains(layout.plan, packed, activity, gains, offsets, self.wheels.rule())

    @cached_property
    def _reflex(self) -> "_Reflex":
        return _Reflex(self.brains(self.weights[np.newaxis]))

    def __getstate__(self) -> dict[str, object]:
        """A copy starts at rest, with working space of its own."""
        return {name: value for name, value in vars(self).items() if name != "_reflex"}

    def __repr__(self) -> str:
        return f"NetworkController({self.network!r}, {self.wheels!r}, {self.scaling!r})"


class _Reflex:
    """The working space for answering one set of readings at a time."""

    def __init__(self, brains: Brains) -> None:
        state = new_state(noise=False)
        state["count"] = 1
        self.brains, self._react, self._lock = brains, bind(react, state, brains), threading.Lock()
        self._proximity, self._light = state["proximity"][0, 0], state["light"][0, 0]

    def react(self, readings: Readings) -> tuple[int, int]:
        instance("readings", readings, Readings)
        with self._lock:
            self._proximity[:] = _sensor_values("proximity", readings.proximity)
            if len(self.brains.gains) > SENSORS:
                self._light[:] = _sensor_values("light", readings.light)
            return self._react()


def _sensor_values(name: str, values: ArrayLike) -> ArrayLike:
    if isinstance(values, np.ndarray) and values.shape == (SENSORS,) and values.dtype.kind == "i":
        return values  # what a simulation gives, and the check would take longer than the step
    return finite_array(name, values, (SENSORS,), np.float64).clip(-1e9, 1e9).round()
