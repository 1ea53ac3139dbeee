"""Controllers: anything that turns readings into wheel speeds, and the kind made of a network."""

from collections.abc import Callable
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kheplab.checks import finite_array, instance, shown
from kheplab.control.rollout import Brains, react
from kheplab.control.scaling import InputScaling
from kheplab.control.wheels import Proportional, Wheels
from kheplab.errors import InputError
from kheplab.i18n import _
from kheplab.jit import bind
from kheplab.network.forward import FIRST_INPUT_ROW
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
        self._uses_light = inputs > SENSORS
        self._state = new_state(noise=False)
        self._state["count"] = 1
        self._proximity, self._light = self._state["proximity"][0, 0], self._state["light"][0, 0]
        self._brains = self.brains(self.weights[np.newaxis])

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
        return self._brains.activity[self._brains.plan.output_rows]

    def with_weights(self, weights: ArrayLike) -> "NetworkController":
        return NetworkController(self.network.with_weights(weights), self.wheels, self.scaling)

    def __call__(self, readings: Readings) -> tuple[int, int]:
        instance("readings", readings, Readings)
        self._proximity[:] = _sensor_values("proximity", readings.proximity)
        if self._uses_light:
            self._light[:] = _sensor_values("light", readings.light)
        return self._react()

    def reset(self) -> None:
        """Forget earlier readings, which only a recurrent network remembers."""
        self._brains.activity[FIRST_INPUT_ROW:] = 0

    @cached_property
    def _react(self) -> Callable[[], tuple[int, int]]:
        return bind(react, self._state, self._brains)

    def brains(self, weights: NDArray[np.float32]) -> Brains:
        """This controller for a batch of robots, with a row of `weights` for each."""
        layout = layout_of(self.network.topology, side_by_side=len(weights) > 1)
        gains, offsets = self.scaling.coefficients(self.network.topology.inputs)
        packed, activity = layout.pack(weights), layout.resting_activity()
        return Brains(layout.plan, packed, activity, gains, offsets, self.wheels.rule())

    def __reduce__(self) -> tuple[object, ...]:
        # A copy needs working space of its own, with views into it.
        return NetworkController, (self.network, self.wheels, self.scaling)

    def __repr__(self) -> str:
        return f"NetworkController({self.network!r}, {self.wheels!r}, {self.scaling!r})"


def _sensor_values(name: str, values: ArrayLike) -> ArrayLike:
    if isinstance(values, np.ndarray) and values.shape == (SENSORS,) and values.dtype.kind == "i":
        return values  # what a simulation gives, and the check would take longer than the step
    return finite_array(name, values, (SENSORS,), np.float64).clip(-1e9, 1e9).round()
