"""Controllers: anything that turns readings into wheel speeds, and the kind made of a network."""

import copy
import threading
from collections.abc import Callable
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kheplab.checks import finite_array, instance, shown
from kheplab.control.rollout import Brains, react
from kheplab.control.scaling import InputScaling
from kheplab.control.wheels import Opposed, Proportional, WheelRule, Wheels
from kheplab.errors import InputError
from kheplab.i18n import _
from kheplab.jit import bind
from kheplab.network.network import Network
from kheplab.network.plan import Layout, layout_of
from kheplab.network.rows import by_lane
from kheplab.network.workings import Workings
from kheplab.robot.body import SENSOR_NAMES, SENSORS, Body, Readings
from kheplab.robot.motion import whole_speed
from kheplab.robot.trial import new_state

STANDARD_BODY = Body()

# Gives (left, right), or raises Stop. It may have the methods `reset`, `start` and `stop`, which
# are called before and after each run, and a `body`.
type Controller = Callable[[Readings], tuple[float, float]]


class NetworkController:
    """A network with its input scaling and wheel mapping. Its runs are compiled.

    The network has 8 inputs for proximity, or 16 with light, and outputs for the left and right
    wheels; with `Opposed` wheels, any number of each. The defaults are those of the classic
    recipe. `activity`, of every input and node, is what a run starts from in place of rest.
    """

    def __init__(
        self,
        network: Network,
        wheels: Wheels | None = None,
        scaling: InputScaling | None = None,
        *,
        body: Body | None = None,
        activity: ArrayLike | None = None,
    ) -> None:
        instance("network", network, Network)
        inputs, outputs = network.topology.inputs, len(network.topology.outputs)
        if not isinstance(wheels, Opposed) and (
            inputs not in (SENSORS, 2 * SENSORS) or outputs != 2
        ):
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
                _(
                    "wheels must be Proportional(), TwoLevel() or Opposed(), not {value}.",
                    value=shown(wheels),
                )
            )
        self._network, self._body = network, body or STANDARD_BODY
        self._wheels, self._scaling = wheels or Proportional(), scaling or InputScaling()
        instance("scaling", self._scaling, InputScaling)
        instance("body", self._body, Body)
        self._first_activity = None
        if activity is not None:
            shape = (network.topology.units - 1,)
            self._first_activity = finite_array("activity", activity, shape, np.float32)

    @property
    def network(self) -> Network:
        """With whatever its plastic links have learned from the calls so far."""
        if self._network.topology.adapts and "_reflex" in vars(self):
            return self._network.with_weights(self.weights_in(self._reflex.brains, 0))
        return self._network

    @property
    def wheels(self) -> Wheels:
        return self._wheels

    @property
    def scaling(self) -> InputScaling:
        return self._scaling

    @property
    def body(self) -> Body:
        return self._body

    @property
    def weights(self) -> NDArray[np.float32]:
        return self.network.weights

    @property
    def uses_light(self) -> bool:
        return self._network.topology.inputs > SENSORS

    @property
    def memory(self) -> NDArray[np.float32] | None:
        """The activity that the next call depends on, or None if it is at rest or has no memory."""
        if not self._network.topology.recurrent and self._network.topology.inputs <= 2 * SENSORS:
            return None
        return np.nan_to_num(self.activity) if "_reflex" in vars(self) else self._first_activity

    @property
    def activity(self) -> NDArray[np.float32]:
        """Of every input and node, at the last call."""
        return self._reflex.brains.activity[self._layout().unit_rows[1:]]

    @property
    def outputs(self) -> NDArray[np.float32]:
        """The network's outputs at the last call."""
        brains = self._reflex.brains
        return brains.activity[brains.plan.output_rows]

    @property
    def workings(self) -> Workings:
        """The sums of the last call."""
        return Workings.from_rows(self.network, self._layout(), self._reflex.brains.activity)

    def unit_names(self) -> list[str]:
        topology = self._network.topology
        inputs = [
            *SENSOR_NAMES,
            *map(topology.name, range(1 + len(SENSOR_NAMES), topology.first_node)),
        ]
        names = [
            _("bias"),
            *inputs[: topology.inputs],
            *(f"h{n + 1}" for n in range(topology.nodes)),
        ]
        for number, unit in enumerate(topology.outputs):
            names[unit] = (
                (_("left wheel"), _("right wheel"))[number] if number < 2 else f"o{number + 1}"
            )
        return names

    def with_weights(self, weights: ArrayLike) -> Self:
        twin = copy.copy(self)
        twin._network = self._network.with_weights(weights)
        return twin

    def with_body(self, body: Body) -> Self:
        instance("body", body, Body)
        twin = copy.copy(self)
        twin._body = body
        return twin

    def __call__(self, readings: Readings) -> tuple[int, int]:
        return self._reflex.react(readings)

    def reset(self) -> None:
        """Bring every node to rest. What plastic links have learned stays."""
        self._network, self._first_activity = self.network, None
        vars(self).pop("_reflex", None)

    def forget(self) -> None:
        """Take the plastic links back to 0. The activity stays."""
        network = self._network
        self._network = network.with_weights(np.where(network.topology.plastic, 0, network.weights))
        if "_reflex" in vars(self):
            self._reflex.brains.weights[:] = self._layout().pack(self._network.weights[np.newaxis])

    def brains(self, weights: NDArray[np.float32]) -> Brains:
        """This controller for a batch of robots, with a row of `weights` for each."""
        layout = self._layout(side_by_side=len(weights) > 1)
        packed, activity = layout.pack(weights), layout.resting_activity()
        if self._first_activity is not None:
            by_lane(activity)[layout.unit_rows[1:]] = self._first_activity[:, np.newaxis]
        return Brains(layout.plan, packed, activity, *self._links_to_body)

    @cached_property
    def _links_to_body(self) -> tuple[NDArray[np.float64], NDArray[np.float64], WheelRule, float]:
        gains, offsets = self.scaling.coefficients(self._network.topology.inputs)
        return gains, offsets, self.wheels.rule(), float(whole_speed(self.body.speeds[1]))

    def set_first_activity(self, brains: Brains, lane: int) -> None:
        """Make one robot of a batch start as this controller does."""
        rows = self._layout(brains.side_by_side).unit_rows[1:]
        by_lane(brains.activity)[rows, lane] = (
            0 if self._first_activity is None else self._first_activity
        )

    def weights_in(self, brains: Brains, lane: int) -> NDArray[np.float32]:
        """What a robot's weights have become."""
        return self._layout(brains.side_by_side).unpack(brains.weights, lane)

    def continued(self, brains: Brains, lane: int, body: Body) -> Self:
        """A copy that takes up where one of a batch of robots has got to."""
        twin = self.with_weights(self.weights_in(brains, lane)).with_body(body)
        if self._network.topology.recurrent:
            rows = self._layout(brains.side_by_side).unit_rows[1:]
            twin._first_activity = np.nan_to_num(by_lane(brains.activity)[rows, lane])
        return twin

    def _layout(self, side_by_side: bool = False) -> Layout:
        return layout_of(self._network.topology, side_by_side=side_by_side)

    @cached_property
    def _reflex(self) -> _Reflex:
        return _Reflex(self.brains(self._network.weights[np.newaxis]))

    def __getstate__(self) -> dict[str, object]:
        """A copy has the learned weights, and starts afresh with working space of its own."""
        state = {
            name: value
            for name, value in vars(self).items()
            if name not in ("_reflex", "_links_to_body")
        }
        return state | {"_network": self.network}

    def __repr__(self) -> str:
        return f"NetworkController({self.network!r}, {self.wheels!r}, {self.scaling!r})"


def body_of(controller: Controller) -> Body:
    body = getattr(controller, "body", None)
    return body if isinstance(body, Body) else STANDARD_BODY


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
