"""A network with an individual on each node, and the rules by which one replaces another.

Neighbours are drawn in proportion to the weights of their links, and under imitation a node counts
itself at the mean weight of its own. In a tie for the best neighbour, a node keeps its strategy if
one of the best has it, and otherwise takes the one that is listed first.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ludens.formats.networks import Links, Nodes, Shape, population_network
from ludens.games.numbers import Floats

DEATH_BIRTH, BIRTH_DEATH, IMITATION = "death-birth", "birth-death", "imitation"
BEST_NEIGHBOUR = "best-neighbour"
UPDATES = (DEATH_BIRTH, BIRTH_DEATH, IMITATION, BEST_NEIGHBOUR)


@dataclass(frozen=True, eq=False)
class Graph:
    """A node earns the mean of its payoffs against its neighbours, by the weights of its links.

    Attributes:
        source: A named shape's links are listed only if they are needed.
        update: One of `UPDATES`, or pairwise comparison.
        self_play: Whether a node also plays itself, as one more neighbour of the mean weight.
    """

    source: Shape | Links
    update: str
    synchronous: bool = False
    self_play: bool = False

    @classmethod
    def of(cls, network: Any, size: int | None, update: str, **rules: bool) -> "Graph":
        return cls(population_network(network, size), update, **rules)

    @property
    def size(self) -> int:
        return self.source.size

    @property
    def lattice(self) -> Shape | None:
        shape = self.source
        return shape if isinstance(shape, Shape) and shape.name == "lattice" else None

    @property
    def is_weighted(self) -> bool:
        return isinstance(self.source, Links) and bool(len(self.source.weights))

    @cached_property
    def adjacency(self) -> tuple[Nodes, Nodes, Floats]:
        """Where each node's neighbours start in the second array, and weights if they differ."""
        links = self.source.links() if isinstance(self.source, Shape) else self.source
        degrees = np.bincount(links.first, minlength=self.size)
        return np.append(0, degrees.cumsum()), links.second, links.weights

    @cached_property
    def degrees(self) -> Nodes:
        return np.diff(self.adjacency[0])

    @cached_property
    def degree(self) -> int | None:
        """The number of neighbours, if all have as many and all links weigh the same."""
        if self.lattice and min(self.lattice.sides) > 2:
            return self.lattice.neighbours
        return None if self.is_weighted or np.ptp(self.degrees) else int(self.degrees[0])

    @cached_property
    def is_connected(self) -> bool:
        if isinstance(self.source, Shape):
            return True
        starts, neighbours = (own.tolist() for own in self.adjacency[:2])
        found, waiting = {0}, [0]
        while waiting:
            node = waiting.pop()
            waiting += (new := set(neighbours[starts[node] : starts[node + 1]]) - found)
            found |= new
        return len(found) == self.size

    def matrix(self) -> Floats:
        """``[node, node]``: the weights."""
        _, neighbours, weights = self.adjacency
        matrix = np.zeros((self.size, self.size))
        nodes = np.repeat(np.arange(self.size), self.degrees)
        matrix[nodes, neighbours] = weights if len(weights) else 1
        return matrix

    def with_loops(self, weights: Any) -> Any:
        """The matrix with each node as its own neighbour, at the mean weight of its links."""
        return weights + np.diag(weights.sum(axis=1) / self.degrees)

    def partners(self, weights: Any) -> Any:
        """``[node, partner]``: the share of its games."""
        played = self.with_loops(weights) if self.self_play else weights
        return played / played.sum(axis=1, keepdims=True)
