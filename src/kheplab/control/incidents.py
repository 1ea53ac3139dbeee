"""Where a recorded run went wrong: the robot touched something, or got stuck."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

STUCK_STEPS = 80  # long enough to turn on the spot and leave
STUCK_WITHIN = 20  # mm, along each axis
SAME_CONTACT = 10  # steps between touches that count as one


class Incident(NamedTuple):
    """Positions in a trace."""

    kind: str  # "contact" or "stuck"
    first: int
    end: int
    moment: int  # the step that shows it best: the first touch, or else one well into it


def incidents(trace: NDArray[Any]) -> list[Incident]:
    """In order. A contact is not listed apart from being stuck, if it leads straight to that."""
    stuck = _stuck(trace)
    found = []
    for first, end in _stretches(stuck, 1):
        touches = np.flatnonzero(trace["bumped"][first : first + STUCK_STEPS])
        moment = first + int(touches[0]) if len(touches) else first + STUCK_STEPS // 2
        found.append(Incident("stuck", first, end, moment))
    for first, end in _stretches(trace["bumped"], SAME_CONTACT):
        if not stuck[first:end].any():
            found.append(Incident("contact", first, end, first))
    return sorted(found, key=lambda incident: incident.first)


def _stuck(trace: NDArray[Any]) -> NDArray[np.bool_]:
    """The steps in which it stays in one place with its wheels turning. Parking is not that."""
    from scipy.ndimage import maximum_filter1d, minimum_filter1d, uniform_filter1d

    if len(trace) < STUCK_STEPS:
        return np.zeros(len(trace), bool)
    turning = (trace["left"] != 0) | (trace["right"] != 0)
    middles = uniform_filter1d(turning.astype(float), STUCK_STEPS) > 0.9
    for axis in trace["x"], trace["y"]:
        reach = maximum_filter1d(axis, STUCK_STEPS) - minimum_filter1d(axis, STUCK_STEPS)
        middles &= reach < STUCK_WITHIN
    middles[: STUCK_STEPS // 2] = middles[len(trace) + 1 - STUCK_STEPS // 2 :] = False
    return np.asarray(maximum_filter1d(middles, STUCK_STEPS, origin=-1), bool)


def _stretches(marked: NDArray[np.bool_], gap: int) -> list[tuple[int, int]]:
    steps = np.flatnonzero(marked)
    firsts = steps[np.diff(steps, prepend=-gap - 1) > gap]
    lasts = steps[np.diff(steps, append=len(marked) + gap) > gap]
    return list(zip(firsts.tolist(), (lasts + 1).tolist(), strict=True))
