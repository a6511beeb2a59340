"""Playing against a machine, as a Markov decision process whose states are the machine's."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from flint import fmpq

from ludens.numerics.mdp import (
    TIE,
    WIDEST_TIE,
    Chain,
    Numbers,
    Positions,
    Process,
    improved,
    policy_iteration,
)
from ludens.repeated.conditions import Conditions
from ludens.repeated.replies.rationals import distributions, rationals
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError
from ludens.strategies import Machine

IMPRECISE = (
    "Floating point cannot settle the reply to so large a machine when some of its moves are this "
    "rare. Try a fixed number of rounds, or a chance of another round further from 1."
)


@dataclass(frozen=True)
class Decisions(Process):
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
        return self.expected(self.payoffs + (values * discount)[self.targets])

    def change(self, values: Numbers) -> Numbers:
        return self.expected(values[self.targets] - values[:, None, None])

    def under(self, policy: Positions) -> Chain:
        return self.chain(self.execution[policy])

    def chain(self, played: Numbers) -> Chain:
        """What follows if the own moves are played with the chances ``[state, own]``."""
        chances = played[:, :, None] * self.opposition[:, None]
        possible = chances != 0
        rewards = (chances * self.payoffs).sum(axis=(1, 2))
        return Chain(np.nonzero(possible)[0], self.targets[possible], chances[possible], rewards)

    def tie(self, values: Numbers) -> Any:
        return 0 if self.exact else min(WIDEST_TIE, TIE * (1 + np.abs(values).max()))


def best_policy(decisions: Decisions, discount: fmpq | float) -> tuple[Positions, Numbers]:
    """An action for each state that is optimal from every state, and the means that it earns."""
    policy, means, settled = policy_iteration(decisions, discount)
    if not settled:
        raise InputError(IMPRECISE)
    return policy, means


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
