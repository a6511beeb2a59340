"""Every extreme equilibrium of a two-player table, exactly. `exact_search` explains how."""

import math
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain

import numpy as np

from ludens.equilibria.reduction import Reduction, undominated, with_zeros
from ludens.equilibria.two_players.exact_search import Weights, search_exactly, sides_of
from ludens.equilibria.two_players.steered_search import SteeredSearch
from ludens.equilibria.two_players.vertices import as_strategy
from ludens.equilibria.two_players.zero_sum import few_optima
from ludens.games import NormalForm
from ludens.games.profiles import Profile, Strategy, pure_equilibria
from ludens.runtime.limits.tables import (
    MAX_ENUMERATED_ACTIONS,
    MAX_ENUMERATED_SUPPORTS,
    MAX_TRIAL_ACTIONS,
)

# Sizes are counted in pairs of equal-sized supports, so that thin tables compare with square ones.
_SUPPORTS_WITHOUT_KERNEL = math.comb(20, 10)
_ACTIONS_WITHOUT_KERNEL = 40
# Up to 11x11. A thin table with as many supports takes far longer.
_FEW_ACTIONS = 22
# About a second.
_TRIAL_WORK = 8 * 10**8


class Enumeration:
    """The search for one game's extreme equilibria, among the actions that are not dominated."""

    def __init__(self, game: NormalForm | Reduction) -> None:
        self._part = game if isinstance(game, Reduction) else undominated(game)
        self._kept = self._part.kept

    @property
    def _actions(self) -> int:
        return sum(map(len, self._kept))

    def _supports_within(self, most: int) -> bool:
        return (
            self._actions <= MAX_ENUMERATED_ACTIONS
            and math.comb(self._actions, len(self._kept[0])) <= most
        )

    @property
    def is_plain(self) -> bool:
        """Whether the search is quick in whole numbers alone, with no kernel."""
        return self._actions <= _FEW_ACTIONS or (
            self._actions <= _ACTIONS_WITHOUT_KERNEL
            and self._supports_within(_SUPPORTS_WITHOUT_KERNEL)
        )

    @property
    def is_small(self) -> bool:
        """Whether the game is small enough to search to the end by default."""
        return self._supports_within(MAX_ENUMERATED_SUPPORTS)

    @property
    def is_worth_a_trial(self) -> bool:
        """Whether a search of bounded effort has a fair chance to finish."""
        return self._actions <= MAX_TRIAL_ACTIONS

    def profiles(self, *, trial: bool = False) -> Iterator[Profile]:
        """Each extreme equilibrium once, pure ones first. Equal strategies are one object.

        Raises:
            Stopped: When the budget ends.
            OutOfSteps: When a `trial` has used up its effort.
        """
        MAX_ENUMERATED_ACTIONS.require(self._actions, "Try the method 'lemke-howson'.")
        game = self._part.game
        effort = _TRIAL_WORK if trial else math.inf
        found: Iterable[tuple[Weights, Weights]]
        if self.is_plain:
            found = search_exactly(sides_of(game.canonical), np.zeros((2, self._actions), np.int8))
        elif optima := few_optima(game):
            found = optima
        elif game.shape[0] <= game.shape[1]:
            found = SteeredSearch(game, effort)
        else:
            # The search splits the first player's polyhedron finely, so that should be the smaller.
            swapped = NormalForm(game.canonical[::-1].swapaxes(1, 2))
            found = ((x, y) for y, x in SteeredSearch(swapped, effort))

        @cache
        def strategy(player: int, weights: Weights) -> Strategy:
            return as_strategy(
                with_zeros(weights, self._kept[player], self._part.whole.shape[player])
            )

        @cache
        def certain(player: int, action: int) -> Weights:
            return with_zeros((1,), [action], game.shape[player])

        pure = ((certain(0, i), certain(1, j)) for i, j in pure_equilibria(game).tolist())
        seen = set()
        for pair in chain(pure, found):
            if pair not in seen:
                seen.add(pair)
                yield strategy(0, pair[0]), strategy(1, pair[1])
