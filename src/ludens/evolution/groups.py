"""One population whose members meet in groups of three or more.

Its table has a row for a member's strategy, and a column for each way in which the rest of the
group can be made up. So whatever only reads payoffs treats it as it does a population of pairs.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.evolution.populations import Populations
from ludens.games import NormalForm
from ludens.games.counts import Counts, count_vectors, log_arrangements, ranks_of, ways
from ludens.games.groups import GroupGame
from ludens.games.numbers import Floats, Integers
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.groups import MAX_COUNTED_PAYOFFS

# Stands for the logarithm of 0, since nobody times it must still be 0.
_NEVER = -1e200
_CHANCES_PER_SLICE = 2**18


@dataclass(frozen=True)
class InGroups(Populations):
    """`others[column]` counts the strategies of those whom a member meets."""

    others: Counts = field(kw_only=True)

    @classmethod
    def playing(
        cls, game: NormalForm | GroupGame, named: dict[int, str] | None = None
    ) -> "InGroups":
        """With all the actions of a symmetric game, or with those that are given names."""
        named = named or dict(enumerate(game.actions[0]))
        met, actions, names = len(game.players) - 1, list(named), tuple(named.values())
        advice = "A mean payoff is a sum over them all. Count fewer actions."
        MAX_COUNTED_PAYOFFS.require(len(actions) * ways(met, len(actions)), advice)
        others = count_vectors(met, len(actions))
        labelled = np.zeros((len(others), len(game.actions[0])), np.int64)
        labelled[:, actions] = others
        numerators, denominator = member_payoffs(game, labelled)
        own = numerators.T[actions]
        labels = {"actions": [names, range(len(others))], "players": ["Member", "Others"]}
        table = NormalForm.from_integers(np.stack([own, own]), denominator, **labels)
        return cls(table, True, names, float(table.floats.min()), others=others)

    @property
    def met(self) -> int:
        return int(self.others[0].sum())

    def positions(self, chosen: NDArray[np.bool_]) -> list[list[int]]:
        without_the_rest = ~self.others[:, ~chosen].any(axis=1)
        return [np.flatnonzero(own).tolist() for own in (chosen, without_the_rest)]

    def among(self, chosen: NDArray[np.bool_]) -> "InGroups":
        others = self.others[self.positions(chosen)[1]][:, chosen]
        return replace(super().among(chosen), others=others)

    @cached_property
    def _log_arrangements(self) -> Floats:
        return log_arrangements(self.others)

    def meetings(self, player: int, state: Any, combine: np.ufunc = np.multiply) -> Any:
        """The multinomial distribution: the population is so large that draws are independent."""
        if combine is np.multiply:
            absent = state.real <= 0
            logs = np.where(absent, _NEVER, np.log(np.where(absent, 1, state)))
            with np.errstate(under="ignore"):
                return np.exp(((self.others @ logs).T + self._log_arrangements).T)
        logs = self.others @ np.maximum(state, _NEVER) + self._log_arrangements
        return np.where(logs > _NEVER / 2, logs, -np.inf)

    def duels(self, table: Floats) -> tuple[Any, Any]:
        size = len(table)
        payoffs = np.empty((self.met + 1, size, size))
        units, mutants = np.eye(size, dtype=np.int64), np.arange(self.met + 1)[:, None]
        for own, other in np.ndindex(size, size):
            vectors = (self.met - mutants) * units[own] + mutants * units[other]
            payoffs[:, own, other] = table[own, ranks_of(vectors)]
        return payoffs, payoffs[::-1].swapaxes(1, 2)

    def against(self, table: Floats, rests: Counts) -> Floats:
        means, length = [], 1 + _CHANCES_PER_SLICE // len(self.others)
        for first in range(0, len(rests), length):
            current_budget().check()
            means.append(drawn(rests[first : first + length], self.others) @ table.T)
        return np.concatenate(means)


def member_payoffs(game: NormalForm | GroupGame, others: Counts) -> tuple[Integers, int]:
    """``[others' counts, own action]`` in a symmetric game, as numerators and their denominator."""
    if isinstance(game, GroupGame):
        return game.earnings(0, [others])
    sums = others.cumsum(axis=1)
    seated = [(sums <= seat).sum(axis=1) for seat in range(len(game.players) - 1)]
    return game.numerators[0][:, *seated].T, game.denominator


def cooperative(game: NormalForm | GroupGame) -> list[str]:
    """The actions of a symmetric game that pay most when all take them, unless all pay the same."""
    agreed = (len(game.players) - 1) * np.eye(len(game.actions[0]), dtype=np.int64)
    paid = member_payoffs(game, agreed)[0].diagonal().tolist()
    pairs = zip(game.actions[0], paid, strict=True)
    return [action for action, own in pairs if own == max(paid) > min(paid)]


def drawn(pools: Counts, draws: Counts) -> Floats:
    """``[pool, draw]``: the chance of each count vector, in a draw without replacement."""
    taken = np.arange(draws[0].sum())
    logs = np.zeros((len(pools), len(draws)))
    with np.errstate(divide="ignore", under="ignore"):
        for pool, draw in zip(pools.T, draws.T, strict=True):
            # Built up factor by factor, a binomial coefficient keeps its digits in any pool.
            factors = np.log((pool[:, None] - taken).clip(0) / (taken + 1))
            logs += np.pad(factors.cumsum(axis=1), [(0, 0), (1, 0)])[:, draw]
        chances = np.exp(logs - logs.max(axis=1, keepdims=True))
    return chances / chances.sum(axis=1, keepdims=True)
