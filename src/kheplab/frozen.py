"""Objects that cannot change, so that what was checked or worked out once stays true."""

from typing import Any

import numpy as np

from kheplab.i18n import _


class Frozen:
    """An attribute can be set only once, and an array becomes read-only. Copies are frozen too."""

    def __setattr__(self, name: str, value: object) -> None:
        if name in vars(self) or isinstance(getattr(type(self), name, None), property):
            raise AttributeError(
                _("A {kind} cannot be changed; make a new one.", kind=type(self).__name__)
            )
        self.__setstate__({name: value})

    def __setstate__(self, state: dict[str, Any]) -> None:
        for value in state.values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False
        vars(self).update(state)
