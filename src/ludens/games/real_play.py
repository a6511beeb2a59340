"""Games that are played on the real numbers themselves, with no grid.

These are environments whose observations cannot be listed. A player is given a `Situation`, and
its action is the position of one of the situation's actions or, if it has none, a number.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from math import floor, log10
from typing import Any

import numpy as np

from ludens.games.auctions.grids import choices
from ludens.games.auctions.private_values import PrivateValueAuction
from ludens.games.continuous import ContinuousGame
from ludens.games.description import Choices, Description, Interval, Move
from ludens.games.environments import Draws, Environment, Feedback
from ludens.games.formulas import UNMADE, Formula, number, rounded, substituted
from ludens.games.histories import History, Labeller
from ludens.games.labels import amount_label
from ludens.games.written import fault_in, probabilities
from ludens.runtime.errors import InputError
from ludens.runtime.streams import pick

# A person reads a draw, and is paid by exactly what was shown.
_DIGITS = 5


@dataclass(frozen=True)
class Situation:
    """What a player knows when it moves, and what it may choose.

    Attributes:
        move: The name of what is chosen, which the members of a group share.
        low: The least number that may be chosen, or None if there is no least.
        given: The name and value of the one number that the player knows, if there is just one.
        facts: What a strategy's formula may need. It is more than the player may be shown.
    """

    move: str
    label: str
    actions: tuple[str, ...] = ()
    low: Fraction | None = None
    high: Fraction | None = None
    given: tuple[str, float] | None = None
    facts: Mapping[str, Any] = field(default_factory=dict, repr=False)


def readable(amount: float, span: float) -> Fraction:
    """The amount as a short decimal, on a scale whose length is `span`."""
    places = _DIGITS - 1 - floor(log10(span)) if span > 0 else _DIGITS
    return round(Fraction(amount), places)


def _amount(formula: Formula, what: str) -> Fraction:
    if fault := fault_in(formula):
        raise InputError(f"{what} {fault}.")
    return rounded(formula)


def _ends(move: Move) -> list[Fraction | None]:
    assert isinstance(move.among, Interval)
    ends = move.among.low, move.among.high
    low, high = (_amount(end, f"The range of {move.name}") if end else None for end in ends)
    if low is not None and high is not None and high < low:
        raise InputError(f"The range of {move.name} is empty.")
    return [low, high]


def _after(history: History, move: Move, action: Any) -> History:
    if not move.is_real:
        return history.after(move, action)
    only = Choices((amount_label(action),), (number(action),))
    return history.after(replace(move, among=only), 0)


@dataclass(frozen=True, eq=False)
class RealPlay(Environment):
    """A game's lines of moves. A state is a `History`, and all who can move at once do so."""

    game: ContinuousGame

    def __post_init__(self) -> None:
        if self.game.description.is_endless:
            raise InputError("This game may start over for ever. Give it a last round to play it.")
        for move in self.game.description.moves:
            if move.is_draw and not move.has_prior:
                raise InputError(f"Chance cannot draw {move.name}, which has no probabilities.")

    @cached_property
    def _lines(self) -> Description:
        return self.game.description.one_by_one()

    @cached_property
    def _labeller(self) -> Labeller:
        return Labeller(self._lines.moves)

    def start(self, draws: Draws) -> History:
        return self._past_chance(History(), draws)

    def observe(self, state: History) -> Sequence[Any]:
        due = {move.owner: self._situation(at, move) for at, move in self._due(state)}
        return [due.get(player) for player in self.players]

    def step(self, state: History, actions: Any, draws: Draws) -> tuple[Any, Sequence[Feedback]]:
        by_name = dict(zip(self.players, actions, strict=True))
        for at, move in self._due(state):
            state = _after(replace(state, line=at.line), move, by_name[str(move.owner)])
        state = self._past_chance(state, draws)
        if state.next(self._lines.moves)[1]:
            return state, [Feedback(own, 0, ended=False) for own in actions]
        values = {move.name: UNMADE for move in self._lines.moves} | dict(state.values)
        paid = [
            _amount(substituted(payoff, values), f"The payoff of {player}")
            for player, payoff in self._lines.payoffs.items()
        ]
        return self.start(draws), [Feedback(*own) for own in zip(actions, paid, strict=True)]

    def _past_chance(self, history: History, draws: Draws) -> History:
        while True:
            history, move = history.next(self._lines.moves)
            if move is None or not move.is_draw:
                return history
            drawn: Any
            if move.is_real:
                low, high = (end or Fraction(0) for end in _ends(move))
                drawn = readable(float(low + (high - low) * next(draws)), float(high - low))
                drawn = min(max(drawn, low), high)
            else:
                chances = probabilities(move.choices.labels, move.choices.chances or (), {})
                drawn = pick([float(own) for own in chances], next(draws))
            history = _after(history, move, drawn)

    def _due(self, history: History) -> list[tuple[History, Move]]:
        """The next moves, as far as the first that must wait for one of them."""
        moves, due = self._lines.moves, list[tuple[History, Move]]()
        names, owners = set[str](), set[str | None]()
        for line in range(history.line, len(moves)):
            move = moves[line]
            uses = move.needs.union(*(known.names for known in move.knows))
            if move.is_draw or move.owner in owners or not names.isdisjoint(uses):
                break
            at, made = replace(history, line=line).next(moves[: line + 1])
            if made:
                due.append((at, made))
                names.add(made.name)
                owners.add(made.owner)
        return due

    def _situation(self, history: History, move: Move) -> Situation:
        memory = history.knowledge(move)
        known = dict(fact for _, facts in memory for fact in facts)
        numbers = [
            (str(subject).partition(" ")[0], float(rounded(value)))
            for subject, value in known.items()
            if value.is_number and not subject.parts
        ]
        stem, _, member = move.name.partition(" ")
        # A solution's formulas call a member's own moves by their plain names.
        facts = {name.replace(" ", "_"): value for name, value in history.values.items()}
        for name, value in history.values.items():
            if member and name.endswith(f" {member}"):
                facts[name.partition(" ")[0]] = value
        given = numbers[0] if len(numbers) == 1 else None
        situation = Situation(stem, self._labeller.known(memory), given=given, facts=facts)
        if not move.is_real:
            return replace(situation, actions=move.choices.labels)
        low, high = _ends(move)
        return replace(situation, low=low, high=high)


@dataclass(frozen=True, eq=False)
class RealAuctionPlay(Environment):
    """An auction with real bids or real values. A state is the quantile of each bidder's value."""

    game: Any

    @cached_property
    def bids(self) -> Mapping[str, Any]:
        """Those of the grid by their labels, if there is one."""
        return {} if self.game.grid is None else choices(self.game)

    def start(self, draws: Draws) -> tuple[float, ...]:
        return tuple(next(draws) for _ in self.players)

    def _value(self, bidder: int, quantile: float) -> Fraction:
        if not isinstance(self.game, PrivateValueAuction):
            return Fraction(self.game.worths[bidder])
        prior = self.game.priors[self.game.kinds[bidder]]
        value = float(prior.value_at(np.array([quantile]))[0])
        return Fraction(repr(value)) if prior.discrete else readable(value, self.game.span)

    def observe(self, state: tuple[float, ...]) -> Sequence[Any]:
        situations = []
        for bidder, quantile in enumerate(state):
            value = self._value(bidder, quantile)
            label, given = f"Value {amount_label(value)}", ("value", float(value))
            facts = {"quantile": quantile, "value": value}
            bids = tuple(self.bids)
            situations.append(Situation("bid", label, bids, Fraction(0), None, given, facts))
        return situations

    def step(self, state: Any, actions: Any, draws: Draws) -> tuple[Any, Sequence[Feedback]]:
        rules, grid = self.game.rules, [*self.bids.values()]
        qualities = getattr(self.game, "qualities", [1] * len(actions))
        made = zip(actions, qualities, strict=True)
        scores = [(grid[action] if grid else action) * quality for action, quality in made]
        seen = []
        for bidder, (won, paid) in enumerate(map(rules.terms, rules.rivals(scores), scores)):
            earned = Fraction(won * self._value(bidder, state[bidder]) - paid)
            seen.append(Feedback(actions[bidder], earned, tuple(actions)))
        return self.start(draws), seen
