"""Behaviour strategies of all players as one flat array, and what each move is worth in them.

Learning and evolution both need these where a game is too large for a table. A *policy* has a
probability for each move: each action at each observation of each player in turn.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ludens.games.environments import Environment
from ludens.games.numbers import Floats
from ludens.games.profiles import Assessment
from ludens.games.trees import Tree
from ludens.games.trees.policies import assess_policy, tree_stakes
from ludens.games.trees.sequence_form import sequence_form
from ludens.games.trees.sequences import reach
from ludens.runtime.limits.learning import MAX_MOVES

Indices = NDArray[np.intp]


class Moves:
    """The moves of a game that can only be played, so that nothing is known of their worth.

    Attributes:
        seats: The place of each of the `players` in the game, where one may stand for a group.
        observations: Those of all players in turn.
        sizes: The number of actions at each.
        starts: The first move at each.
        observed_by: Where each player's lie among the observations.
        parts: Where each player's moves lie in a policy.
    """

    def __init__(self, environment: Environment) -> None:
        self.environment, self.players = environment, environment.players
        self.seats: Sequence[int] = range(len(self.players))
        by_player = [environment.observations(player) for player in range(len(self.players))]
        MAX_MOVES.require(
            sum(map(len, by_player)),
            "That counts one move for each decision, so the true number is larger still.",
        )
        self.observations = [seen for own in by_player for seen in own]
        self.sizes = np.array([len(seen.actions) for seen in self.observations], np.intp)
        edges = np.append(0, self.sizes.cumsum())
        self.starts, self.size = edges[:-1], int(edges[-1])
        MAX_MOVES.require(self.size)
        firsts = np.cumsum([0, *map(len, by_player)]).tolist()
        self.observed_by = [range(*ends) for ends in pairwise(firsts)]
        self.parts = [slice(*ends) for ends in pairwise(edges[firsts].tolist())]

    @cached_property
    def ranges(self) -> Floats:
        """The width of each player's payoffs, or 1 if they are all the same."""
        return np.array([float(high - low or Fraction(1)) for low, high in self.environment.bounds])

    def spread(self, values: NDArray[Any]) -> NDArray[Any]:
        """For each move, the value of its observation."""
        return np.repeat(values, self.sizes)

    def totals(self, weights: Floats) -> Floats:
        """For each move, the sum over its observation."""
        return self.spread(np.add.reduceat(weights, self.starts))

    def in_proportion(self, weights: Floats, otherwise: Floats | None = None) -> Floats:
        """The policy that follows the weights; where there are none, uniform or as `otherwise`."""
        unweighted = self.totals(weights) == 0
        filled = np.where(unweighted, 1.0 if otherwise is None else otherwise, weights)
        return filled / self.totals(filled)

    def plan(self, policy: Floats) -> Floats:
        """Each move's weight in a mean of policies."""
        return policy

    @cached_property
    def is_one_shot(self) -> bool:
        """Whether each player makes one choice and knows nothing, as in a table."""
        unlabelled = not any(seen.label for seen in self.observations)
        return unlabelled and all(len(own) == 1 for own in self.observed_by)

    def strategies(self, policy: Floats) -> list[Any]:
        """For each player its probabilities: in action order, and by the observations' labels."""
        if self.is_one_shot:
            return [policy[part].tolist() for part in self.parts]
        flat, edges = policy.tolist(), [*self.starts.tolist(), self.size]
        return [
            {self.observations[k].label: flat[edges[k] : edges[k + 1]] for k in own}
            for own in self.observed_by
        ]


class ValuedMoves(Moves):
    """The moves of a game whose rules are known. Worth is a share of the player's `ranges`."""

    def advantages(self, policy: Floats, player: int) -> Floats:
        """What each own move earns above its observation's mixture, on that observation's scale."""
        raise NotImplementedError

    def growth(self, policy: Floats) -> tuple[Floats, Floats]:
        """What each move adds to its player's payoff, and that payoff above the player's least."""
        raise NotImplementedError

    def inherited(self, gains: Floats) -> Floats:
        """For each move, its own gain and those of the own moves that lead to it."""
        return gains

    def assess(self, policy: Floats) -> Assessment:
        """Payoffs and gains from deviating, in the game's units and by independent code."""
        raise NotImplementedError

    def gains(self, policy: Floats) -> Floats:
        """The most that each player gains by deviating."""
        raise NotImplementedError

    def stakes(self, policy: Floats) -> Floats:
        """The share of each player's range beside which a gain is called small."""
        raise NotImplementedError


class _Level(NamedTuple):
    """A player's information sets that follow equally many own moves."""

    moves: Indices
    starts: Indices
    above: Indices


class TreeMoves(ValuedMoves):
    """Counterfactual values (Zinkevich and others 2007), from the sequence form.

    A sequence is known by its last move, and the empty ones come after all moves.
    """

    def __init__(self, environment: Environment, tree: Tree) -> None:
        super().__init__(environment)
        self._tree, form = tree, sequence_form(tree)
        self._payoffs = [form.normalized(player) for player in range(len(self.players))]
        self._entries, self._levels, parents = [], [], []
        for player, (own, part) in enumerate(zip(form.sequences, self.parts, strict=True)):
            places = np.append(self.size + player, np.arange(part.start, part.stop))
            self._entries.append(places[form.entries[player]])
            self._levels.append(self._levels_of(player, places[own.above]))
            parents.append(places[own.above])
        # Parents, grandparents and so on by doubling, so that a deep tree takes few steps.
        empty = self.size + np.arange(len(self.players))
        self._ancestors, above = [], np.append(self.spread(np.concatenate(parents)), empty)
        while (above < self.size).any():
            self._ancestors.append(above)
            above = above[above]

    def _levels_of(self, player: int, above: Indices) -> list[_Level]:
        sets, depths = self.observed_by[player], np.zeros(self.size + len(self.players), np.intp)
        starts, sizes = self.starts[sets], self.sizes[sets]
        for start, size, parent in zip(starts.tolist(), sizes.tolist(), above, strict=True):
            depths[start : start + size] = depths[parent] + 1
        levels = []
        for depth in range(1, depths.max() + 1):
            here = depths[starts] == depth
            firsts = sizes[here].cumsum() - sizes[here]
            levels.append(_Level(np.flatnonzero(depths == depth), firsts, above[here]))
        return levels

    @cached_property
    def _scales(self) -> Floats:
        """For each move, a bound on the chance that chance and the others lead to its set."""
        tree = self._tree
        reached = reach(tree, np.append(np.ones(self.size), tree.chances()))
        bounds = np.bincount(tree.sets + 1, reached)[1 : len(self.sizes) + 1]
        return self.spread(np.where(bounds > 0, bounds.clip(max=1), 1))

    def _downwards(self, values: Floats, combine: np.ufunc) -> Floats:
        """The values of each sequence's moves, combined."""
        out = np.append(values, np.full(len(self.players), combine.identity))
        for above in self._ancestors:
            out = combine(out, out[above])
        return out

    def _values(self, plans: Floats, player: int, policy: Floats | None) -> Floats:
        """Each own sequence's, if the player goes on by the policy, or without one at its best."""
        weights = self._payoffs[player]
        for other, entries in enumerate(self._entries):
            if other != player:
                weights = weights * plans[entries]
        values: Any = np.bincount(self._entries[player], weights, len(plans))
        for moves, starts, above in reversed(self._levels[player]):
            if policy is None:
                np.add.at(values, above, np.maximum.reduceat(values[moves], starts))
            else:
                np.add.at(values, above, np.add.reduceat(values[moves] * policy[moves], starts))
        return values

    def plan(self, policy: Floats) -> Floats:
        return self._downwards(policy, np.multiply)[: self.size]

    def inherited(self, gains: Floats) -> Floats:
        return self._downwards(gains, np.add)[: self.size]

    def advantages(self, policy: Floats, player: int) -> Floats:
        values = self._values(self._downwards(policy, np.multiply), player, policy)[: self.size]
        return ((values - self.totals(values * policy)) / self._scales)[self.parts[player]]

    def growth(self, policy: Floats) -> tuple[Floats, Floats]:
        plans = self._downwards(policy, np.multiply)
        each = [self._values(plans, player, policy) for player in range(len(self.players))]
        values, earned = np.split(np.sum(each, axis=0), [self.size])
        return values - self.totals(values * policy), earned

    def assess(self, policy: Floats) -> Assessment:
        return assess_policy(self._tree, policy)

    def gains(self, policy: Floats) -> Floats:
        plans, gains = self._downwards(policy, np.multiply), []
        for player in range(len(self.players)):
            best, own = (self._values(plans, player, then) for then in (None, policy))
            gains.append(max(best[self.size + player] - own[self.size + player], 0))
        return np.array(gains)

    def stakes(self, policy: Floats) -> Floats:
        return np.array(tree_stakes(self._tree, policy)) / self.ranges
