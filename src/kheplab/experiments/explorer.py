"""The explorer's fitness. Contacts are too rare to select against, so near misses cost a little."""

import numpy as np
from numpy.typing import NDArray

from kheplab import Scores

CONTACT_COST, NEAR_MISS_COST = 1.5, 0.03


def fitness(scores: Scores) -> NDArray[np.float64]:
    costs = CONTACT_COST * (scores.contact > 0) + NEAR_MISS_COST * np.sqrt(scores.near_misses)
    return np.asarray(scores.coverage - costs)
