"""The explorer's fitness. With the task's own cost of a contact, 1, it takes too many chances."""

import numpy as np
from numpy.typing import NDArray

from kheplab import Scores

CONTACT_COST = 3


def fitness(scores: Scores) -> NDArray[np.float64]:
    return scores.coverage - CONTACT_COST * (scores.contact > 0)
