"""The options of training, checked in one place."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kheplab import defaults
from kheplab.checks import number, one_of, random_seed, suggestion, whole_number
from kheplab.errors import InputError, Notice
from kheplab.i18n import _
from kheplab.network.topology import Topology

ORDERS = ("sequential", "random", "shuffled")
RULES = ("backprop", "rtrl", "bptt")
LOSSES = ("squared", "cross-entropy")
MOST_TICKS = 10_000
MOST_COPIES = 1_000


@dataclass(frozen=True)
class Settings:
    """What `train` and `train_many` take as keywords."""

    rate: float = defaults.RATE
    momentum: float = defaults.MOMENTUM
    order: str = "sequential"  # "random" draws with replacement; "shuffled" is anew each pass
    seed: int | None = None  # of the order
    update_every: int = 1  # sweeps whose gradients are summed into one change
    loss: str = "squared"  # or "cross-entropy", for logistic outputs
    rule: str = "backprop"  # or "rtrl", or "bptt" with `copies`
    copies: int = 1
    ticks: int = 1  # steps on each pattern
    blank_inputs: bool = False  # after the first tick, the inputs are 0
    blank_targets: bool = False  # after the first tick, there are no targets
    teacher_forcing: bool = False  # an output sends its target, and not its activity
    measure: str = "squared"  # what the log holds; or "cross-entropy", in bits
    log_every: int | None = None  # sweeps in an entry of the log
    tolerance: float = 0  # stop after a pass that leaves every pattern's error below this
    stop_below: float = 0  # stop at an entry of the log whose RMS error is below this

    def __post_init__(self) -> None:
        checked = {
            "rate": number("rate", self.rate, 0, float(np.finfo(np.float32).max)),
            "momentum": number("momentum", self.momentum, 0, 1),
            "order": one_of("order", self.order, ORDERS),
            "seed": None if self.seed is None else random_seed(self.seed),
            "update_every": whole_number("update_every", self.update_every, 1),
            "loss": one_of("loss", self.loss, LOSSES),
            "rule": one_of("rule", self.rule, RULES),
            "copies": whole_number("copies", self.copies, 1, MOST_COPIES),
            "ticks": whole_number("ticks", self.ticks, 1, MOST_TICKS),
            "blank_inputs": bool(self.blank_inputs),
            "blank_targets": bool(self.blank_targets),
            "teacher_forcing": bool(self.teacher_forcing),
            "measure": one_of("measure", self.measure, LOSSES),
            "tolerance": number("tolerance", self.tolerance, 0),
            "stop_below": number("stop_below", self.stop_below, 0, 1e30),
        }
        if self.log_every is not None:
            checked["log_every"] = whole_number("log_every", self.log_every, 1)
        vars(self).update(checked)

        if (self.rule == "bptt") != (self.copies > 1):
            raise InputError(_("BPTT needs 2 or more copies, and the other rules take none."))
        if self.rule == "bptt" and self.ticks > 1:
            raise InputError(_("BPTT takes one tick on each pattern; use RTRL for more."))
        if self.rule == "rtrl" and self.loss != "squared":
            raise InputError(_("RTRL learns from squared error only."))
        if self.stop_below and self.measure != "squared":
            raise InputError(_("stop_below is an RMS error, so the measure must be squared."))

    def changed(self, **changes: Any) -> Settings:
        if unknown := min(changes.keys() - vars(self), default=None):
            message = _("There is no setting {name}.", name=unknown)
            raise InputError(f"{message} {suggestion(unknown, vars(self))}")
        return Settings(**vars(self) | changes) if changes else self

    def for_testing(self) -> Settings:
        return replace(self, rate=0, tolerance=0, stop_below=0)

    def check_fit(self, topology: Topology) -> None:
        """Raise an error unless a network of this shape can be trained in this way."""
        if self.momentum == 1 and not topology.like_tlearn:
            raise InputError(_("momentum must be below 1, or training diverges."))
        if topology.adapts:
            raise InputError(
                _("A network with plastic links learns as it runs, and is not trained.")
            )
        if "cross-entropy" in (self.loss, self.measure):
            for output in topology.outputs:
                if (function := topology.functions[output - topology.first_node]) != "logistic":
                    raise InputError(
                        _(
                            "Cross-entropy needs logistic outputs, and node {node} is {function}.",
                            node=topology.name(output),
                            function=function,
                        )
                    )
        if self.rate and self.rule != "rtrl" and len(topology.delayed_nodes):
            raise InputError(
                _("Only RTRL can train delayed nodes: choose the rule rtrl, or say -L to tlearn.")
            )
        if self.rule == "bptt" and not topology.unfolded.any():
            message = _(
                "BPTT has no link to unfold. In a .cf file, mark such links with = recurrent."
            )
            warnings.warn(message, Notice, stacklevel=2)


DEFAULTS = Settings()
