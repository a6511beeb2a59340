"""A spot played from its rules, deal by deal, and the tree of all its deals."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from ludens.games.environments import Actions, Draws, Environment, Feedback, Observation
from ludens.games.holdem.betting import FOLDED, SHOWDOWN, Node
from ludens.games.holdem.cards import card_text, hand_text
from ludens.games.holdem.decisions import InformationSets
from ludens.games.holdem.spot import Dealt, Spot
from ludens.games.numbers import Floats, exact
from ludens.games.trees import Tree
from ludens.runtime.limits.games import MAX_SPOT_NODES


@lru_cache(4_096)
def _shares(pot: float, won: float) -> tuple[Fraction, Fraction]:
    return exact(pot) / 2 + exact(won), exact(pot) / 2 - exact(won)


class Deal(NamedTuple):
    """A hand in progress.

    Attributes:
        hands: The position of each player's in its range.
    """

    hands: tuple[int, ...]
    point: Node
    dealt: Dealt = ()


@dataclass(frozen=True, eq=False)
class SpotPlay(Environment):
    """One hand after another. Payoffs come when somebody folds, or at the showdown."""

    game: Spot

    @cached_property
    def sets(self) -> list[InformationSets]:
        return [InformationSets(self.game, player) for player in (0, 1)]

    def observations(self, player: int) -> Sequence[Observation]:
        return self.sets[player]

    def start(self, draws: Draws) -> Deal:
        totals = self._running_weights
        pair = min(bisect_right(totals, next(draws) * totals[-1]), totals.searchsorted(totals[-1]))
        hands = divmod(int(pair), len(self.game.hands[1]))
        return self._past_chance(Deal(hands, self.game.root), draws)

    def observe(self, state: Deal) -> Sequence[Observation | None]:
        hands, point, dealt = state
        return [
            sets.at(point, (dealt, hands[player])) if player == point.kind else None
            for player, sets in enumerate(self.sets)
        ]

    def step(self, state: Deal, actions: Actions, draws: Draws) -> tuple[Deal, Sequence[Feedback]]:
        # With no chips behind, nobody moves.
        for action in actions:
            if action is not None:
                point = [*state.point.children.values()][action]
                state = self._past_chance(state._replace(point=point), draws)
        if state.point.children:
            pairs = zip(actions, self.observe(state), strict=True)
            return state, [Feedback(own, 0, (), (), then, False) for own, then in pairs]
        paid = self.payoffs(state)
        ends = [Feedback(own, pay, (), paid) for own, pay in zip(actions, paid, strict=True)]
        return self.start(draws), ends

    def cards(self, hands: Sequence[int]) -> list[Any]:
        return [own[hand].tolist() for own, hand in zip(self.game.hands, hands, strict=True)]

    def deck(self, state: Deal) -> list[int]:
        """The cards that can still fall."""
        first, second = self.cards(state.hands)
        return self.game.deck((*state.dealt, *first, *second))

    def payoffs(self, state: Deal) -> tuple[Fraction, Fraction]:
        """When the hand is over."""
        hands, point, dealt = state
        if point.kind == SHOWDOWN:
            first, second = (self.game.strengths(p, dealt).item(own) for p, own in enumerate(hands))
            sign = (first > second) - (first < second)
        else:
            sign = -1 if point.kind == FOLDED else 1
        return _shares(self.game.pot, sign * point.stake)

    @cached_property
    def _running_weights(self) -> Floats:
        return (np.outer(*self.game.weights) * self.game.compatible).cumsum()

    def _past_chance(self, state: Deal, draws: Draws) -> Deal:
        while following := state.point.following:
            deck = self.deck(state)
            state = Deal(state.hands, following, (*state.dealt, deck[int(next(draws) * len(deck))]))
        return state


class _Rules:
    """The same play in the form that `Tree` unfolds. Before the deal the state is None."""

    def __init__(self, spot: Spot) -> None:
        self._spot, self._play, self.players = spot, SpotPlay(spot), spot.players
        pairs = map(tuple, np.argwhere(spot.compatible).tolist())
        self._deals = {" ".join(map(hand_text, self._play.cards(own))): own for own in pairs}
        self._cards = {card_text(card): card for card in spot.deck()}

    def start(self) -> None:
        return None

    def mover(self, state: Deal | None) -> int | str | None:
        if state is None or state.point.following:
            return "chance"
        return state.point.kind if state.point.children else None

    def actions(self, state: Deal | None) -> Any:
        if state is None:
            first, second = ([*map(exact, own.tolist())] for own in self._spot.weights)
            weights = {name: first[i] * second[j] for name, (i, j) in self._deals.items()}
            total = sum(weights.values())
            return {name: weight / total for name, weight in weights.items()}
        if state.point.following:
            deck = self._play.deck(state)
            return dict.fromkeys(map(card_text, deck), Fraction(1, len(deck)))
        return list(state.point.children)

    def after(self, state: Deal | None, action: str) -> Deal:
        if state is None:
            return Deal(self._deals[action], self._spot.root)
        if state.point.following:
            return Deal(state.hands, state.point.following, (*state.dealt, self._cards[action]))
        return Deal(state.hands, state.point.children[action], state.dealt)

    def information(self, state: Deal) -> str:
        hands, point, dealt = state
        return self._play.sets[point.kind].at(point, (dealt, hands[point.kind])).label

    def payoffs(self, state: Deal) -> tuple[Fraction, Fraction]:
        return self._play.payoffs(state)


def spot_tree(spot: Spot) -> Tree:
    """Chance deals both hands at the root."""
    MAX_SPOT_NODES.require(
        1 + int(spot.compatible.sum()) * _size(spot.root, len(spot.deck()) - 4),
        "Narrow the ranges or the bets. `solve` finds the Nash equilibrium without a tree.",
    )
    return Tree(_Rules(spot), title=spot.title or f"Hold'em on {spot.board_text}")


def _size(point: Node, cards: int) -> int:
    if point.following:
        return 1 + cards * _size(point.following, cards - 1)
    return 1 + sum(_size(child, cards) for child in point.children.values())
