"""Trembling-hand perfection (Selten 1975): surviving small mistakes by every player.

No perfect equilibrium uses a weakly dominated strategy, and with two players nothing more is
needed (van Damme 1991, theorem 3.2.2). Whether a strategy is dominated depends on its support
alone: part of an undominated support is undominated, and any that holds a dominated one is not.
"""

from collections import Counter, deque
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ludens.equilibria.linear.domination import dominating_support
from ludens.equilibria.linear.matrix_games import own_rows
from ludens.equilibria.records import Equilibrium
from ludens.equilibria.refinements.play import Play, Reader
from ludens.equilibria.refinements.regularity import CLEAR
from ludens.equilibria.refinements.trembles import Trembles
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.tables import MAX_TREMBLING_PAYOFFS

_MAX_CELLS_FOR_FLOATS = 10_000
_LEVERAGE = 100
_PROJECTIONS = 8
# Supports kept to judge others by. Without a bound, a long list would take quadratic time.
_MAX_PRECEDENTS = 256


class Perfection:
    """Decides perfection for the equilibria of one game.

    Args:
        every: All the game's extreme equilibria, or none if they are not all known.
    """

    def __init__(self, reader: Reader, every: Sequence[Equilibrium]) -> None:
        self._game = game = reader.game
        self._reader, self._every = reader, every
        self._choosers = [player for player, size in enumerate(game.shape) if size > 1]
        # For each player, supports as sets of bits.
        self._dominated = [deque[int](maxlen=_MAX_PRECEDENTS) for _ in game.shape]
        self._undominated = [deque[int](maxlen=_MAX_PRECEDENTS) for _ in game.shape]
        self._known: dict[tuple[int, int], bool] = {}
        self._allowance: int = MAX_TREMBLING_PAYOFFS

    def __call__(self, play: Play) -> bool | None:
        """Whether the equilibrium is perfect, or None if that was not settled."""
        game = self._game
        if play.strict_cell:
            return True
        if not play.exact:
            if play.is_regular:
                return True
            small = game.comparable[0].size <= _MAX_CELLS_FOR_FLOATS
            return False if small and self._uses_dominated(play) else None
        if tuple(map(len, play.supports)) == game.shape or self._stands_alone(play):
            return True
        if self._uses_dominated(play):
            return False
        if len(self._choosers) <= 2 or play.is_regular:
            return True
        if self._allowance < 0:
            return None
        trembles = Trembles(play)
        self._allowance -= trembles.effort
        return trembles.verdict() if self._allowance >= 0 else None

    def _stands_alone(self, play: Play) -> bool:
        """An isolated equilibrium of two players that uses all their best replies is regular."""
        return len(play.supports) == 2 and all(
            self._uses[player, *played] == 1 and play.best_replies(player) == played
            for player, played in enumerate(play.supports)
        )

    @cached_property
    def _uses(self) -> Counter[tuple[int, ...]]:
        """How many extreme equilibria give each player each support."""
        uses: Counter[tuple[int, ...]] = Counter()
        for equilibrium in self._every:
            current_budget().check()
            for player, played in enumerate(self._reader.supports(equilibrium)):
                uses[player, *played] += 1
        return uses

    def _uses_dominated(self, play: Play) -> bool:
        return any(self._is_dominated(play, player) for player in self._choosers)

    def _is_dominated(self, play: Play, player: int) -> bool:
        bits = _bits(play.supports[player])
        if (player, bits) not in self._known:
            if any(bits & known == known for known in self._dominated[player]):
                verdict = True
            elif any(bits & known == bits for known in self._undominated[player]):
                verdict = False
            else:
                verdict = self._search(play, player)
            self._known[player, bits] = verdict
        return self._known[player, bits]

    def _search(self, play: Play, player: int) -> bool:
        """Test the widest support that may be undominated, since that settles the most others."""
        played = _bits(play.supports[player])
        dominated, undominated = self._dominated[player], self._undominated[player]
        rivals, widest = list(range(self._game.shape[player])), played
        if play.exact:
            # What dominates a best reply mixes only best replies.
            rivals = play.best_replies(player)
            widest = _bits(rivals)
            if _can_stay_tied(play, player, rivals):
                undominated.append(widest)
                return False
        table = self._game.exact_part((player, *[slice(None)] * player, rivals))[0]
        table = table.reshape(len(rivals), -1)
        while True:
            for known in dominated:
                if widest & known == known:
                    if played & known == known:
                        return True
                    widest ^= 1 << (known & ~played).bit_length() - 1
            rows = [row for row, action in enumerate(rivals) if widest >> action & 1]
            weights = dominating_support(table, rows, list(range(len(rivals))))
            if not weights:
                undominated.append(widest)
                return False
            # The actions that lose weight to the better mixture are a dominated support themselves.
            total = sum(weights.values())
            losers = [rivals[row] for row in rows if weights.get(row, 0) * len(rows) < total]
            dominated.append(_bits(losers))


def _bits(actions: list[int]) -> int:
    return sum(1 << action for action in actions)


def _can_stay_tied(play: Play, player: int, rivals: list[int]) -> bool:
    """Whether floats prove that some trembles, correlated if need be, leave `rivals` all tied.

    The trembles need positive weight on each unplayed profile, and any weight on the played ones,
    which have some to spare. They are sought by projecting onto the weights that keep the ties.
    """
    if len(rivals) == 1:
        return True
    table = own_rows(play.game.normalized[player].take(rivals, axis=player), player)
    played = np.ones(1, dtype=bool)
    for other, mixture in enumerate(play.floats):
        if other != player:
            played = (played[:, None] & (mixture > 0)).ravel()
    # Played profiles are made cheap to move, so that the projection leaves the rest alone.
    ties = (table[1:] - table[0]) * np.where(played, _LEVERAGE, 1)
    _, strengths, directions = np.linalg.svd(ties, full_matrices=False)
    if len(strengths) < len(ties):
        return False
    weights = np.ones(len(played))
    for _ in range(_PROJECTIONS):
        weights -= directions @ weights @ directions
        least = weights[~played].min(initial=1)
        if least * strengths[-1] > _LEVERAGE * CLEAR * np.sqrt(1 + weights @ weights):
            return True
        weights = np.where(played, weights, np.maximum(weights, 1))
    return False
