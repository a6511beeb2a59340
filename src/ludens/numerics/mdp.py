"""Markov decision processes, by Howard's policy iteration.

For the long run this is the multichain form (Puterman, Markov Decision Processes, 1994, sections
6.4 and 9.2). The same code runs on floats and on FLINT's rationals.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ludens.numerics.chain_systems import sparse_solver, tangled_solver
from ludens.runtime.budget import current_budget

# Floats, or rationals in an array of objects.
Numbers = NDArray[Any]
Positions = NDArray[np.integer[Any]]

# Floats closer than this, relative to the values in play, are tied.
TIE = 1e-13
# A tie as wide as this share of the rewards' unit would hide real differences.
WIDEST_TIE = 1e-6


@dataclass(frozen=True)
class Chain:
    """A Markov chain as a list of steps, with the mean reward in each state.

    Attributes:
        tangled: Whether the steps may lead anywhere, so that sparse factors could fill in.
    """

    sources: Positions
    targets: Positions
    chances: Numbers
    rewards: Numbers
    tangled: bool = False

    def totals(self, discount: Any) -> Numbers:
        """The discounted sum of rewards from each state."""
        states, (sources, targets, chances) = np.arange(len(self.rewards)), self._moves()
        leaving = chances * discount
        entries = [(states, states, 1 - discount), (sources, sources, leaving)]
        return self._solver([*entries, (sources, targets, -leaving)])(self.rewards)

    def gains_and_biases(self) -> tuple[Numbers, Numbers]:
        """The long-run mean from each state, and the head start over the first of its class."""
        firsts = self._first_of_closed_class()
        first, closed = firsts == np.arange(len(firsts)), firsts >= 0
        sources, targets, chances = self._moves()
        # The first state of a class has no bias, so its column holds the gain of the class.
        out, into = ~first[sources], ~first[targets]
        solve = self._solver(
            [
                (sources[out], sources[out], chances[out]),
                (sources[into], targets[into], -chances[into]),
                (np.flatnonzero(closed), firsts[closed], 1),
            ]
        )
        unknowns = solve(self.rewards)
        gains = np.where(closed, unknowns[firsts], 0)
        if not closed.all():
            inflow = self.rewards * 0
            np.add.at(inflow, sources, chances * gains[targets])
            gains = np.where(closed, gains, solve(np.where(closed, 0, inflow)))
            unknowns = solve(self.rewards - np.where(closed, 0, gains))
        return gains, np.where(first, 0, unknowns)

    def means(self, discount: Any) -> Numbers:
        """The mean reward per step from each state. A discount of 1 is the long run."""
        if discount == 1:
            return self.gains_and_biases()[0]
        return self.totals(discount) * (1 - discount)

    def _moves(self) -> tuple[Positions, Positions, Numbers]:
        """Steps that stay put cancel. Leaving them out spares floats from computing 1 - (1 - ε)."""
        moving = self.sources != self.targets
        return self.sources[moving], self.targets[moving], self.chances[moving]

    def _first_of_closed_class(self) -> Positions:
        """For each state, the first of its closed class, or -1 if it is transient."""
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import connected_components

        links = (np.ones(len(self.sources)), (self.sources, self.targets))
        graph = csr_array(links, shape=(len(self.rewards),) * 2)
        classes = connected_components(graph, connection="strong")[1]
        firsts = np.unique(classes, return_index=True)[1]
        firsts[classes[self.sources][classes[self.sources] != classes[self.targets]]] = -1
        return firsts[classes]

    def _solver(self, entries: list[tuple[Any, Any, Any]]) -> Callable[[Numbers], Numbers]:
        """For a linear system whose entries come as rows, columns and values, which add up."""
        parts = zip(*(np.broadcast_arrays(*entry) for entry in entries), strict=True)
        rows, columns, values = map(np.concatenate, parts)
        size = len(self.rewards)
        if self.rewards.dtype == object:
            from flint import fmpq_mat

            table = matrix(size, rows, columns, values)
            return lambda totals: np.array(
                table.solve(fmpq_mat(size, 1, totals.tolist())).entries()
            )
        return (tangled_solver if self.tangled else sparse_solver)(size, rows, columns, values)


def matrix(size: int, rows: Numbers, columns: Numbers, entries: Numbers) -> Any:
    """A square matrix of rationals, from entries that add up where they share a place."""
    from flint import fmpq_mat

    table = fmpq_mat(size, size)
    for row, column, entry in zip(rows.tolist(), columns.tolist(), entries.tolist(), strict=True):
        table[row, column] += entry
    return table


class Process(ABC):
    """Choices in each of some states, with rewards of about unit size that are to be raised."""

    @abstractmethod
    def __len__(self) -> int:
        """The number of states."""

    @abstractmethod
    def under(self, policy: Positions) -> Chain:
        """What follows if each state's action is the policy's."""

    @abstractmethod
    def worth(self, values: Numbers, discount: Any = 1) -> Numbers:
        """``[state, action]``: this step's reward plus the value of the next state."""

    @abstractmethod
    def change(self, values: Numbers) -> Numbers:
        """``[state, action]``: the mean value of the next state, less that of this one."""

    @abstractmethod
    def tie(self, values: Numbers) -> Any:
        """The most by which values of this size may differ and still be equal."""

    def tie_of_gains(self, gains: Numbers, biases: Numbers) -> Any:
        # Slow mixing shows as large biases, and enlarges the rounding errors of the gains too.
        return self.tie(biases)


class Optimum(NamedTuple):
    """An action for each state that is best from every state, and the means that it earns.

    Attributes:
        settled: False if rounding sent the iteration in a circle, which ended with this policy.
    """

    policy: Positions
    means: Numbers
    settled: bool


def policy_iteration(process: Process, discount: Any, start: Positions | None = None) -> Optimum:
    """A discount of 1 is the long run. The first policy is `start`, or takes each first action."""
    policy: Positions = np.zeros(len(process), np.intp) if start is None else start
    tried = set()
    while True:
        current_budget().check()
        tried.add(policy.tobytes())
        if discount == 1:
            means, better = _long_run_step(process, policy)
        else:
            totals = process.under(policy).totals(discount)
            means = totals * (1 - discount)
            better = improved(policy, process.worth(totals, discount), process.tie(totals))
        if better.tobytes() in tried:
            return Optimum(policy, means, np.array_equal(better, policy))
        policy = better


def _long_run_step(process: Process, policy: Positions) -> tuple[Numbers, Positions]:
    gains, biases = process.under(policy).gains_and_biases()
    prospects, tie = process.change(gains), process.tie_of_gains(gains, biases)
    better = improved(policy, prospects, tie)
    if np.array_equal(better, policy):
        worth = process.worth(biases)
        safe = prospects >= prospects.max(axis=1, keepdims=True) - tie
        below_all = worth.min() - abs(worth.min()) - 1
        better = improved(policy, np.where(safe, worth, below_all), process.tie(biases))
    return gains, better


def improved(policy: Positions, worth: Numbers, tie: Any) -> Positions:
    """The best action in each state, keeping the policy's own wherever it ties for best."""
    best = worth >= worth.max(axis=1, keepdims=True) - tie
    return np.where(best[np.arange(len(policy)), policy], policy, best.argmax(axis=1))
