"""Playing against a machine, as a Markov decision process whose states are the machine's.

The same code runs on floats and on rationals. Policy iteration is Howard's, in its multichain form
for the long run (Puterman, Markov Decision Processes, 1994, sections 6.4 and 9.2).
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat
from numpy.typing import NDArray

from ludens.repeated.conditions import Conditions
from ludens.repeated.replies.rationals import Numbers, distributions, matrix, rationals
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.executors import interruptibly
from ludens.strategies import Machine

Positions = NDArray[np.integer[Any]]

# Floats closer than this, relative to the values in play, are tied.
_TIE = 1e-13
# A tie as wide as this share of the payoffs' unit would hide real differences.
_WIDEST_TIE = 1e-6
IMPRECISE = (
    "Floating point cannot settle the reply to so large a machine when some of its moves are this "
    "rare. Try a fixed number of rounds, or a chance of another round further from 1."
)


@dataclass(frozen=True)
class Decisions:
    """One player's choices against a machine.

    Attributes:
        payoffs: ``[own, other]``, for the moves as played.
        execution: ``[chosen, played]``, for the own move.
        opposition: ``[state, other]``, the chance of each move of the machine as played.
        targets: ``[state, own, other]``, the next state.
    """

    payoffs: Numbers
    execution: Numbers
    opposition: Numbers
    targets: Positions

    @classmethod
    def against(
        cls, opponent: Machine, conditions: Conditions, player: int, *, exact: bool
    ) -> "Decisions":
        """In rationals and the game's own units, or in floats on `Conditions.scales`."""
        game = conditions.game
        payoffs = rationals(game.payoffs[player]) if exact else conditions.scaled[player]
        own, other = conditions.execution(player), conditions.execution(1 - player)
        own, other, outputs = (
            distributions(rows) if exact else rows for rows in (own, other, opponent.outputs)
        )
        targets = opponent.transitions.swapaxes(1, 2)
        return cls(payoffs.T if player else payoffs, own, outputs @ other, targets)

    def __len__(self) -> int:
        return len(self.targets)

    @property
    def exact(self) -> bool:
        return bool(self.payoffs.dtype == object)

    def over(self, states: Positions, targets: Positions) -> "Decisions":
        """The same choices over finer states, each of which is one of the machine's `states`."""
        return replace(self, opposition=self.opposition[states], targets=targets)

    def expected(self, outcomes: Numbers) -> Numbers:
        """``[state, chosen]``: the mean of a quantity given as ``[state, own, other]``."""
        return (outcomes * self.opposition[:, None]).sum(axis=2) @ self.execution.T

    def worth(self, values: Numbers, discount: Any = 1) -> Numbers:
        """``[state, chosen]``: this round's payoff plus the value of the next state."""
        return self.expected(self.payoffs + (values * discount)[self.targets])

    def chain(self, played: Numbers) -> "Chain":
        """What follows if the own moves are played with the chances ``[state, own]``."""
        chances = played[:, :, None] * self.opposition[:, None]
        possible = chances != 0
        rewards = (chances * self.payoffs).sum(axis=(1, 2))
        return Chain(np.nonzero(possible)[0], self.targets[possible], chances[possible], rewards)

    def tie(self, values: Numbers) -> Any:
        """The most by which values of this size may differ and still be equal."""
        return 0 if self.exact else min(_WIDEST_TIE, _TIE * (1 + np.abs(values).max()))


@dataclass(frozen=True)
class Chain:
    """A Markov chain as a list of steps, with the mean payoff in each state."""

    sources: Positions
    targets: Positions
    chances: Numbers
    rewards: Numbers

    def totals(self, discount: Any) -> Numbers:
        """The discounted sum of payoffs from each state."""
        states = np.arange(len(self.rewards))
        steps = (self.sources, self.targets, self.chances * -discount)
        return self._solver([(states, states, 1), steps])(self.rewards)

    def gains_and_biases(self) -> tuple[Numbers, Numbers]:
        """The long-run mean from each state, and the head start over the first of its class."""
        firsts = self._first_of_closed_class()
        first, closed = firsts == np.arange(len(firsts)), firsts >= 0
        # Steps that stay put cancel. Leaving them out spares floats from computing 1 - (1 - ε).
        moving = self.sources != self.targets
        sources, targets, chances = self.sources[moving], self.targets[moving], self.chances[moving]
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
        """The mean payoff per round from each state. A discount of 1 is the long run."""
        if discount == 1:
            return self.gains_and_biases()[0]
        return self.totals(discount) * (1 - discount)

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
            table = matrix(size, rows, columns, values)
            return lambda totals: np.array(
                table.solve(fmpq_mat(size, 1, totals.tolist())).entries()
            )
        from scipy.sparse import csc_array

        try:
            return factored(csc_array((values, (rows, columns)), shape=(size, size))).solve
        except RuntimeError:  # SuperLU's way of saying that rounding made the system singular.
            raise InputError(IMPRECISE) from None


def factored(system: Any) -> Any:
    """The LU factors of a sparse system that is close to I - P, and so pivots on its diagonal."""
    from scipy.sparse.linalg import splu

    options = {"SymmetricMode": True}
    return interruptibly(lambda: splu(system.tocsc(), "MMD_AT_PLUS_A", 1e-3, options=options))


def improved(policy: Positions, worth: Numbers, tie: Any) -> Positions:
    """The best action in each state, keeping the policy's own wherever it ties for best."""
    best = worth >= worth.max(axis=1, keepdims=True) - tie
    return np.where(best[np.arange(len(policy)), policy], policy, best.argmax(axis=1))


def best_policy(decisions: Decisions, discount: fmpq | float) -> tuple[Positions, Numbers]:
    """An action for each state that is optimal from every state, and the means that it earns."""
    policy: Positions = np.zeros(len(decisions), np.intp)
    tried = set()
    while policy.tobytes() not in tried:
        current_budget().check()
        tried.add(policy.tobytes())
        chain = decisions.chain(decisions.execution[policy])
        if discount == 1:
            means, better = _long_run_step(decisions, chain, policy)
        else:
            totals = chain.totals(discount)
            means = totals * (1 - discount)
            better = improved(policy, decisions.worth(totals, discount), decisions.tie(totals))
        if np.array_equal(better, policy):
            return policy, means
        policy = better
    raise InputError(IMPRECISE)


def _long_run_step(
    decisions: Decisions, chain: Chain, policy: Positions
) -> tuple[Numbers, Positions]:
    gains, biases = chain.gains_and_biases()
    prospects = decisions.expected(gains[decisions.targets] - gains[:, None, None])
    # Slow mixing shows as large biases, and enlarges the rounding errors of the gains too.
    tie = decisions.tie(biases)
    better = improved(policy, prospects, tie)
    if np.array_equal(better, policy):
        worth = decisions.worth(biases)
        safe = prospects >= prospects.max(axis=1, keepdims=True) - tie
        better = improved(policy, np.where(safe, worth, worth.min() - 1), tie)
    return gains, better


def best_plan(decisions: Decisions, rounds: int) -> tuple[Positions, float]:
    """By backward induction in floats: ``[round, state]``, and the mean earned from state 0."""
    budget = current_budget()
    plan = np.empty((rounds, len(decisions)), np.min_scalar_type(len(decisions.execution)))
    policy: Positions = np.zeros(len(decisions), np.intp)
    values, total = np.zeros(len(decisions)), 0.0
    for row in plan[::-1]:
        budget.check()
        worth = decisions.worth(values)
        row[:] = policy = improved(policy, worth, decisions.tie(values))
        values = worth.max(axis=1)
        # Only differences between states matter, and small numbers keep them precise.
        total, values = total + values[0], values - values[0]
    return plan, float(total / rounds)
