"""Optimisers hand out rows of genes, and are then told the fitness of each. Higher is better."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

type Genes = NDArray[np.float64]

PARENTS, ELITE = 1 / 4, 1 / 16  # shares of a generation
MUTATED = 0.2  # the share of a child's genes


class Optimiser(Protocol):
    def __init__(self, start: Genes, sigma: float, population: int, seed: int) -> None: ...
    def ask(self) -> Genes: ...
    def tell(self, fitness: NDArray[np.float64]) -> None: ...

    @property
    def favourite(self) -> Genes:
        """Its best guess at the optimum."""


class Genetic:
    """The best few pass on unchanged. Each other child takes every gene from one of two parents
    among the best quarter, and then a fifth of its genes are shifted at random."""

    def __init__(self, start: Genes, sigma: float, population: int, seed: int) -> None:
        self._luck, self._sigma = np.random.default_rng(seed), sigma
        self._genes = start + self._luck.normal(0, sigma, (population, len(start)))
        self._genes[0] = self.favourite = start

    def ask(self) -> Genes:
        return self._genes

    def tell(self, fitness: NDArray[np.float64]) -> None:
        luck, shape = self._luck, self._genes.shape
        ranked = self._genes[np.argsort(-fitness, kind="stable")]
        mothers, fathers = ranked[
            luck.integers(1 + int(PARENTS * len(ranked)), size=(2, len(ranked)))
        ]
        children = np.where(luck.random(shape) < 0.5, mothers, fathers)
        children += luck.normal(0, self._sigma, shape) * (luck.random(shape) < MUTATED)
        elite = max(1, int(ELITE * len(ranked)))
        children[:elite] = ranked[:elite]
        self._genes, self.favourite = children, ranked[0]


class CMA:
    """Hansen's CMA-ES, from his `cma` package. It learns which directions are worth trying."""

    def __init__(self, start: Genes, sigma: float, population: int, seed: int) -> None:
        import cma

        luck = np.random.default_rng(seed)
        options = {
            "popsize": population,
            "randn": lambda *shape: luck.standard_normal(shape),
            "seed": np.nan,  # or it would reseed NumPy's global generator
            "CMA_mirrors": 0,
            "verbose": -9,
        }
        self._search = cma.CMAEvolutionStrategy(start, sigma, options)

    def ask(self) -> Genes:
        self._asked = self._search.ask()
        return np.array(self._asked)

    def tell(self, fitness: NDArray[np.float64]) -> None:
        self._search.tell(self._asked, (-fitness).tolist())

    @property
    def favourite(self) -> Genes:
        return np.array(self._search.result.xfavorite)


OPTIMISERS: dict[str, type[Optimiser]] = {"cma-es": CMA, "ga": Genetic}
