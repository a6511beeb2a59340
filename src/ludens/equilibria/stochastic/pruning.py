"""Leaving out the moves that nobody would take, and the states whose rewards dwarf the others.

Beside a cost of a million, floats hardly tell the usual rewards apart, and a learner's one try of
it outweighs all else that it learns. A rough solution of the whole game suggests what can go. That
is only a guess, so `Pruning.keeps` tests the policies that are found against every reply.

If a reply does gain, the whole game is used. Shapley's method still reports a value for every
state, and in a state that was left out its default tolerance is 1e-6 of the whole range. A game
counts as zero-sum if what is left is. For learners, a ruinous move stays if as a threat it lowers
the other player's maximin value, and with side payments also if it raises the players' total.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.stochastic.best_replies import guarantee
from ludens.equilibria.stochastic.shapley import Sweep, iterate
from ludens.equilibria.stochastic.stages import Stages, for_row, stages_of
from ludens.games.numbers import Floats, Integers
from ludens.games.stochastic import StochasticGame
from ludens.runtime.budget import current_budget

Flags = NDArray[np.bool_]

# Outliers are this many times as far from a usual reward as all the rest are.
_JUMP = 32
_ROUGH_WIDTH, _ROUGH_SWEEPS = 1e-9, 1_024
_SLACK = 1e-9


@dataclass(frozen=True)
class Pruning:
    """A closed part of a game.

    Attributes:
        stages: Those of `whole`.
        rough: For each player, the whole game solved for that player's maximin value.
        states: With `cells` and each player's `actions`, the numbers in `whole` of those that stay.
    """

    whole: StochasticGame
    game: StochasticGame
    stages: Stages
    rough: Sequence[Sweep]
    states: Integers
    cells: Integers
    actions: Sequence[Integers]

    @cached_property
    def rewards(self) -> Floats:
        """All the rewards of `whole`, in the units of `game`."""
        least = [[float(low)] for low, _ in self.game.bounds]
        return (self.whole.floats - least) / float(self.game.scale)

    def lifted(self, mixture: Floats, player: int, aim: int = 0) -> Floats:
        """A policy in `whole`. In states that are gone, it is that of ``rough[aim]``."""
        whole = self.rough[aim].solved.mixtures[player].copy()
        whole[np.isin(self.stages.states_of(player), self.states)] = 0
        whole[self.actions[player]] = mixture
        return whole

    def keeps(self, rewards: Floats, mixture: Floats, player: int, aim: int = 0) -> bool:
        """Whether a policy guarantees as much of `rewards` in `whole` as it does in `game`."""
        return self._loses_nothing(
            guarantee(self.game, stages_of(self.game), rewards[self.cells], mixture, player),
            guarantee(self.whole, self.stages, rewards, self.lifted(mixture, player, aim), player),
        )

    def keeps_total(self) -> bool:
        """Whether the players together can earn as much in `game` as in `whole`."""
        costs = -self.rewards.sum(axis=0)
        pairs = (self.game, costs[self.cells]), (self.whole, costs)
        return self._loses_nothing(
            *(
                guarantee(game, stages_of(game).joined(), own, np.ones(len(game.states)), 1)
                for game, own in pairs
            )
        )

    def _loses_nothing(self, inside: Floats, outside: Floats) -> bool:
        return bool((outside[self.states] >= inside - _SLACK).all())

    def omitted(self) -> list[str]:
        """The moves that are gone from states that stay, and then the states that are gone."""
        names, kept = list[str](), set(self.states.tolist())
        for player, actions in enumerate(self.actions):
            states, starts = self.stages.states_of(player), self.stages.starts[player]
            for action in np.setdiff1d(np.flatnonzero(np.isin(states, self.states)), actions):
                state = states[action]
                label = self.whole.tables[state].actions[player][action - starts[state]]
                names.append(
                    f"{self.whole.players[player]}'s {label} in {self.whole.states[state]}"
                )
        gone = (name for state, name in enumerate(self.whole.states) if state not in kept)
        return names + [f"the state {name}" for name in gone]


def pruned(game: StochasticGame) -> Pruning | None:
    """A part that holds the start and no outlying reward, or None if none is needed or found."""
    if (outliers := _outliers(game)) is None:
        return None
    (far, margin), stages = outliers, stages_of(game)
    rough = [
        iterate(game, stages, for_row(game.rewards[p], p), _ROUGH_WIDTH, _ROUGH_SWEEPS)
        for p in range(1 if game.is_constant_sum else 2)
    ]
    current_budget().check()
    rough = [rough[0], rough[-1]]
    margin = max(margin * (1 - (game.discount or 0)), 10 * _ROUGH_WIDTH)
    kept = _safe_actions(stages, rough, margin)
    offered = kept[0][stages.action_of[0]] & kept[1][stages.action_of[1]]
    while True:
        gone = np.isin(np.arange(len(stages)), stages.state_of[far & offered])
        if far[leading := game.sources[gone[game.successors]]].all():
            break
        far[leading] = True
    if gone[game.start]:
        return None
    for player, own in enumerate(stages.action_of):
        # A poor move that meets no outlier does no harm, so it stays after all.
        harmful = own[far & kept[1 - player][stages.action_of[1 - player]]]
        kept[player] = ~gone[stages.states_of(player)]
        kept[player][harmful] = False
    offered = kept[0][stages.action_of[0]] & kept[1][stages.action_of[1]]
    states, cells = np.flatnonzero(~gone), np.flatnonzero(offered)
    by_state = [
        np.split(own, starts[1:-1]) for own, starts in zip(kept, stages.starts, strict=True)
    ]
    tables = {
        state: game.tables[state].restricted([own[state].nonzero()[0].tolist() for own in by_state])
        for state in states.tolist()
    }
    actions = [np.flatnonzero(own) for own in kept]
    return Pruning(game, game.restricted(tables, cells), stages, rough, states, cells, actions)


def _outliers(game: StochasticGame) -> tuple[Flags, float] | None:
    """The cells with outlying rewards, and a share of the range between theirs and the usual."""
    first = game.tables[game.start].floats
    usual = first[:, first[0].sum(axis=1).argmax(), first[1].sum(axis=0).argmax()]
    distances = np.abs(game.floats - usual[:, None]).max(axis=0)
    steps = np.unique(distances[distances > _SLACK * np.abs(usual).max()])
    if not len(jumps := np.flatnonzero(steps[1:] / _JUMP > steps[:-1])):
        return None
    near, far = steps[jumps[-1] : jumps[-1] + 2]
    return distances > near, float(np.sqrt(near) * np.sqrt(far)) / float(game.scale)


def _safe_actions(stages: Stages, rough: Sequence[Sweep], margin: float) -> list[Flags]:
    """Without those that lose heavily to the other's play, and then those that risk doing so."""
    losses, kept = [], []
    for player, sweep in enumerate(rough):
        below = sweep.solved.values[stages.state_of] - sweep.tables
        losses.append(-below if player else below)
        met = stages.against(losses[player], sweep.solved.mixtures[1 - player], 1 - player)
        kept.append(met <= margin)
    safe = []
    for player, loss in enumerate(losses):
        is_risky = (loss > margin) & kept[1 - player][stages.action_of[1 - player]]
        own, states = kept[player].copy(), stages.states_of(player)
        own[stages.action_of[player][is_risky]] = False
        has_none = ~np.isin(states, states[own])
        safe.append(own | has_none)
    return safe
