"""Every extreme equilibrium of a two-player table, exactly, by the quickest of three searches.

The smallest tables go to `minors`. The others go to `exact_search`, or to its compiled form in
`steered_search` once that is worth loading. All three give the same list.
"""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, count

import numpy as np

from ludens.equilibria.reduction import Reduction, undominated, with_zeros
from ludens.equilibria.two_players import minors
from ludens.equilibria.two_players.exact_search import Weights, exact_steps, sides_of
from ludens.equilibria.two_players.zero_sum import optimal_node
from ludens.games import NormalForm
from ludens.games.profiles import Profile, Strategy, as_strategy, pure_equilibria
from ludens.runtime.budget import COMPILING, current_budget
from ludens.runtime.jit import worth_loading
from ludens.runtime.limits.tables import (
    MAX_ENUMERATED_ACTIONS,
    MAX_ENUMERATED_SUPPORTS,
    MAX_TRIAL_ACTIONS,
)

Pair = tuple[Weights, Weights]

# Sizes are counted in pairs of equal-sized supports, so that thin tables compare with square ones.
_SUPPORTS_WITHOUT_KERNEL = math.comb(28, 14)
# For a constant-sum game. These cover the reduced normal form of Kuhn poker.
_CELLS_WITHOUT_KERNEL, _PLAIN_TRIAL_STEPS = 2_000, 12_000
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

    @cached_property
    def is_tiny(self) -> bool:
        """Whether the search is over at once, and never rounds."""
        if self._actions == 2:
            return True
        game = self._part.game
        return minors.are_few(game.shape, 0) and minors.are_few(game.shape, game.canonical.max())

    @cached_property
    def is_small(self) -> bool:
        """Whether the game is small enough to search to the end by default."""
        return self._supports_within(MAX_ENUMERATED_SUPPORTS)

    @property
    def is_worth_a_trial(self) -> bool:
        """Whether a search of bounded effort has a fair chance to finish."""
        return self._actions <= MAX_TRIAL_ACTIONS

    def profiles(self, *, trial: bool = False) -> Iterator[Profile]:
        """Each extreme equilibrium once, and in a long list pure ones first.

        Equal strategies are one object.

        Raises:
            Stopped: When the budget ends.
            OutOfSteps: When a `trial` has used up its effort.
        """
        MAX_ENUMERATED_ACTIONS.require(self._actions, "Try the method 'lemke-howson'.")
        strategies: tuple[dict[Weights, Strategy], ...] = {}, {}

        def strategy(player: int, weights: Weights) -> Strategy:
            if (known := strategies[player].get(weights)) is None:
                kept, size = self._kept[player], self._part.whole.shape[player]
                whole = weights if len(kept) == size else with_zeros(weights, kept, size)
                known = strategies[player][weights] = as_strategy(whole)
            return known

        for x, y in self._weights(trial):
            yield strategy(0, x), strategy(1, y)

    def _weights(self, trial: bool) -> Iterable[Pair]:
        """The same, as weights on the actions that are not dominated."""
        if self._actions == 2:
            return [((1,), (1,))]
        game = self._part.game
        if self.is_tiny:
            return minors.extreme_equilibria(game.canonical)
        height, width = game.shape
        pure = (
            (with_zeros((1,), [row], height), with_zeros((1,), [column], width))
            for row, column in pure_equilibria(game).tolist()
        )
        if height <= width:
            return _distinct(chain(pure, self._search(game, trial)))
        # The search splits the first player's polyhedron finely, so that should be the smaller.
        swapped = self._search(NormalForm(game.canonical[::-1].swapaxes(1, 2)), trial)
        return _distinct(chain(pure, ((x, y) for y, x in swapped)))

    def _search(self, game: NormalForm, trial: bool) -> Iterator[Pair]:
        """Plain Python works until the kernel is due. That starts afresh, so pairs may repeat."""
        from ludens.equilibria.two_players.steered_search import SteeredSearch

        cells, node = math.prod(game.shape), np.zeros((2, self._actions), np.int8)
        is_short = self._supports_within(_SUPPORTS_WITHOUT_KERNEL)
        if game.is_constant_sum:
            node, only = optimal_node(game)
            if only:
                yield only
                return
            is_short |= cells <= _CELLS_WITHOUT_KERNEL
        steered = SteeredSearch(game, _TRIAL_WORK if trial else math.inf)

        def is_due(step: int) -> bool:
            if trial:  # Whether a trial succeeds must not depend on what is compiled.
                return not is_short or step == _PLAIN_TRIAL_STEPS
            return (not is_short or worth_loading(cells)) and steered.is_ready

        steps = exact_steps(sides_of(game.canonical), node)
        for step in count():
            if is_due(step):
                break
            if not (step or is_short):
                current_budget().announce(COMPILING)
            if (found := next(steps, ())) == ():
                return
            if found:
                yield found
        yield from steered.beneath(node)


def _distinct(pairs: Iterable[Pair]) -> Iterator[Pair]:
    seen = set()
    for pair in pairs:
        if pair not in seen:
            seen.add(pair)
            yield pair
