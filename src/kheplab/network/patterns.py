"""What a network is taught: inputs, and the outputs wanted for them."""

import numpy as np
from numpy.typing import ArrayLike

from kheplab.checks import finite_array
from kheplab.errors import InputError
from kheplab.frozen import Frozen
from kheplab.i18n import _


class Patterns(Frozen):
    """`inputs` of shape (patterns, inputs) and `targets` of shape (patterns, outputs)."""

    def __init__(self, inputs: ArrayLike, targets: ArrayLike) -> None:
        self.inputs = finite_array("inputs", inputs, ("patterns", "inputs"), np.float32)
        self.targets = finite_array("targets", targets, (len(self.inputs), "outputs"), np.float32)
        if not len(self.inputs):
            raise InputError(_("There are no patterns; at least one is needed."))

    def __len__(self) -> int:
        return len(self.inputs)

    def __repr__(self) -> str:
        return (
            f"<Patterns: {len(self)} of {self.inputs.shape[1]} inputs "
            f"and {self.targets.shape[1]} targets>"
        )
