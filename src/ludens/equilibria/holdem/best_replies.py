"""What strategies are worth in a spot, worked out apart from the solver.

It takes every hand by itself in double precision, and shares no code with the solver's kernels.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ludens.games.holdem.betting import FOLDED, SHOWDOWN
from ludens.games.holdem.spot import Dealt, Spot
from ludens.games.holdem.symmetry import ITEMS, Symmetry, items_of, places_of
from ludens.games.numbers import Floats
from ludens.games.profiles import Assessment
from ludens.runtime.budget import current_budget

# ``[row, hand]``: a player's strategy on the `Street` that follows some cards.
Play = Callable[[int, Dealt], Floats]
# For each player, ``[round, hand]``.
_Reach = list[Floats]
_ENDS_AT_ONCE = 64


def assess_play(spot: Spot, play: Play, symmetry: Symmetry | None = None) -> Assessment:
    """Each player's expected share of the pot in chips, and gain from a best reply.

    Args:
        symmetry: One that play has after each card. A board that it takes to one already valued
            is valued by that, once the weights and strengths of the hands are seen to agree.
    """
    symmetry = symmetry or Symmetry(np.zeros((0, ITEMS), np.intp))
    values = _Walk(spot, play).values((), [own[None] for own in spot.weights], symmetry)
    worths = [
        (own[0] @ w / spot.deals).tolist() for own, w in zip(values, spot.weights, strict=True)
    ]
    payoffs = tuple(spot.pot / 2 + earned for earned, _ in worths)
    return Assessment(payoffs, tuple(max(0.0, most - earned) for earned, most in worths))


@dataclass(frozen=True)
class _Walk:
    spot: Spot
    play: Play

    def values(self, dealt: Dealt, above: _Reach, symmetry: Symmetry) -> list[Floats]:
        """For each player, ``[round, 0, hand]``: what it earns; ``[round, 1]``: what it could."""
        spot, street = self.spot, self.spot.streets[len(dealt)]
        decisions = [(n, *own) for n, own in enumerate(street.nodes.tolist()) if own[0] < FOLDED]
        plays, live = ([own(k, dealt) for k in (0, 1)] for own in (self.play, spot.live))
        reach = [np.empty((len(street.nodes), len(own))) for own in live]
        for player, own in enumerate(reach):
            current_budget().check()
            own[street.roots] = above[player] * live[player]
            for node, kind, child, size, row in decisions:
                shares = plays[player][row : row + size] if kind == player else 1
                np.multiply(own[node], shares, own[child : child + size])
        later = None
        if len(street.deals):
            later = self._next_card(dealt, [own[street.deals] for own in reach], symmetry)
        found = []
        for player, play in enumerate(plays):
            values = np.empty((len(street.nodes), 2, len(live[player])))
            self._ends(player, dealt, reach[1 - player], values)
            if later:
                values[street.deals] = later[player]
            for node, kind, child, size, row in reversed(decisions):
                below = values[child : child + size]
                if kind == player:
                    np.einsum("ah,ah->h", play[row : row + size], below[:, 0], out=values[node, 0])
                    np.maximum.reduce(below[:, 1], out=values[node, 1])
                else:
                    np.add.reduce(below, out=values[node])
            found.append(values[street.roots] * live[player])
        return found

    def _next_card(self, dealt: Dealt, reach: _Reach, symmetry: Symmetry) -> list[Floats]:
        spot, deck, totals = self.spot, self.spot.deck(dealt), list[Any]([0, 0])
        items = list(map(items_of, spot.hands))
        places = list(map(places_of, items))
        known: dict[int, list[Floats]] = {}
        for card in sorted(deck, key=symmetry.firsts.__getitem__):
            moved = symmetry.to_first(card)
            if (first := moved.item(card)) not in known:
                known = {first: self.values((*dealt, first), reach, symmetry.fixing(first))}
            for k in 0, 1:
                own = known[first][k]
                if first != card:
                    hands = places[k][moved[items[k]]]
                    self._require_alike(k, (*dealt, card), (*dealt, first), hands, reach[k])
                    own = own.take(hands, axis=2)
                totals[k] += own
        return [own / (len(deck) - 4) for own in totals]

    def _require_alike(self, player: int, one: Dealt, other: Dealt, hands: Any, reach: Any) -> None:
        marks = self.spot.strengths if len(self.spot.board + one) == 5 else self.spot.live
        if not (
            hands.min() >= 0
            and (marks(player, one) == marks(player, other)[hands]).all()
            and (reach == reach.take(hands, axis=1)).all()
        ):
            raise ArithmeticError("Two boards that were found to play alike do not.")

    def _ends(self, player: int, dealt: Dealt, reach: Floats, values: Floats) -> None:
        """Value the folds and showdowns by running sums over the other's hands in rising strength.

        There is one list of all those hands, and one of the hands that hold each card.
        """
        spot, street = self.spot, self.spot.streets[len(dealt)]
        kinds, keys = street.nodes[:, 0], []
        for k in player, 1 - player:
            lists = np.vstack([np.full(len(spot.hands[k]), 52), spot.hands[k].T]).astype(np.int64)
            keys.append(lists << 32 | (0 if len(street.deals) else spot.strengths(k, dealt)))
        order = keys[1].argsort(axis=None)
        listed, rivals = keys[1].ravel()[order], order % keys[1].shape[1]
        starts, lists = listed.searchsorted(np.arange(54) << 32), keys[0] >> 32
        weaker, no_stronger = (listed.searchsorted(keys[0], side) for side in ("left", "right"))
        twins = places_of(items_of(spot.hands[1 - player]))[items_of(spot.hands[player])]
        for is_showdown, marks in enumerate(
            [(kinds >= FOLDED) & (kinds < SHOWDOWN), kinds == SHOWDOWN]
        ):
            chosen = np.flatnonzero(marks)
            for start in range(0, len(chosen), _ENDS_AT_ONCE):
                current_budget().check()
                ends = chosen[start : start + _ENDS_AT_ONCE]
                weights, sums = reach[ends], np.zeros((len(ends), len(rivals) + 1))
                weights.take(rivals, axis=1).cumsum(axis=1, out=sums[:, 1:])
                low, high = sums[:, starts[:-1]], sums[:, starts[1:]]
                if is_showdown:
                    parts = sums.take(weaker, 1) + sums.take(no_stronger, 1)
                    parts -= (low + high).take(lists, 1)
                else:
                    parts = (high - low).take(lists, 1)
                    # The same two cards in the other range are taken out twice.
                    parts[:, 0] += weights.take(twins, 1) * (twins >= 0)
                won = street.stakes[ends] * np.where(kinds[ends] == FOLDED + player, -1, 1)
                values[ends] = (won[:, None] * (parts[:, 0] - parts[:, 1] - parts[:, 2]))[:, None]
