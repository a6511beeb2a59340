"""A game as something to be played step by step, which is a form that every playable game has.

In a step, each player who is to move sees an observation and takes an action. An episode is one
play of the game: a single step of a table, or a path through a tree. The next begins at once.
"""

from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from ludens.games.normal_form import NormalForm
from ludens.games.numbers import Number
from ludens.games.stochastic import StochasticGame
from ludens.games.trees import CHANCE, Tree
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.names import choose
from ludens.runtime.streams import pick

# Uniform numbers from [0, 1).
Draws = Iterator[float]
Actions = tuple[int | None, ...]

_REMEMBERED_STEPS = 50_000


class Monitoring(IntEnum):
    """What a player sees of a step (Brafman and Tennenholtz 2004). Each includes those before."""

    STRICTLY_IMPERFECT = 0  # Its own action and payoff.
    IMPERFECT = 1  # Everyone's actions.
    PERFECT = 2  # Everyone's payoffs, and the rules.
    MIXTURES = 3  # Everyone's probabilities. Users know this level as perfect too.

    @classmethod
    def named(cls, text: str) -> "Monitoring":
        levels = {level.label: level for level in (cls.PERFECT, cls.IMPERFECT, cls(0))}
        return levels[choose("monitoring", text, levels)]

    @property
    def label(self) -> str:
        return ("strictly-imperfect", "imperfect", "perfect", "perfect")[self]

    def require(self, needs: "Monitoring", name: str) -> None:
        """Refuse a player who needs to see more than this shows."""
        if min(needs, Monitoring.PERFECT) > self:
            hidden = ("", "moves", "payoffs", "probabilities")[needs]
            raise InputError(
                f"{quoted(name)} needs to see the other's {hidden}, which {self.label} monitoring "
                f"hides. Use {needs.label} monitoring."
            )


class Observation(NamedTuple):
    """What a player knows when it moves: an information set, a state, or in a table nothing.

    Attributes:
        number: Its position among all of the player's observations.
        label: The name of the information set or state.
        actions: The labels of the actions that are open.
    """

    number: int
    label: str
    actions: tuple[str, ...]


class Feedback(NamedTuple):
    """A step as one player saw it.

    Attributes:
        action: Its own, as it was played, or None if it did not move.
        payoff: Its own, in this step.
        actions: Everyone's, or nothing if the game or the monitoring hides them.
        payoffs: Everyone's, or nothing if they are hidden.
        following: What it would observe if play went on from here and it were to move.
        ended: Whether the episode is over, so that nothing more follows from this step.
    """

    action: int | None
    payoff: Number
    actions: Actions = ()
    payoffs: tuple[Number, ...] = ()
    following: Observation | None = None
    ended: bool = True

    def under(self, monitoring: Monitoring) -> "Feedback":
        """What is left of it under the monitoring."""
        if monitoring >= Monitoring.PERFECT:
            return self
        action, payoff, actions, _, following, ended = self
        return Feedback(action, payoff, actions if monitoring else (), (), following, ended)


class Environment:
    """The rules of play. States are the environment's own, and `step` never changes one.

    Attributes:
        game: The game that is played.
        discount: The weight of the next step's payoffs within an episode.
        endless: Whether the first episode never ends.
        side_payments: Whether the caller lets the players pay each other after each step.
    """

    game: Any
    discount: float = 1.0
    endless = False
    side_payments = False

    @property
    def players(self) -> tuple[str, ...]:
        return self.game.players

    @property
    def bounds(self) -> tuple[tuple[Fraction, Fraction], ...]:
        """Each player's least and greatest payoff in one step."""
        return self.game.bounds

    def __getstate__(self) -> dict[str, Any]:
        """Without the caches, which cannot be sent to another process and are made again there."""
        own = type(self)
        cached = {name for name in vars(self) if isinstance(getattr(own, name, 0), cached_property)}
        return {name: value for name, value in vars(self).items() if name not in cached}

    def observations(self, player: int) -> Sequence[Observation]:
        """All that the player can have, by number."""
        raise NotImplementedError

    def start(self, draws: Draws) -> Any:
        """The first state in which somebody moves."""
        raise NotImplementedError

    def observe(self, state: Any) -> Sequence[Observation | None]:
        """Each player's observation, or None for one who does not move."""
        raise NotImplementedError

    def step(self, state: Any, actions: Actions, draws: Draws) -> tuple[Any, Sequence[Feedback]]:
        """The next state in which somebody moves, and all that each player could see meanwhile."""
        raise NotImplementedError


class OneShotPlay(Environment):
    """An episode is one step, in which all move at once and have seen nothing."""

    @cached_property
    def _observed(self) -> tuple[Observation, ...]:
        return tuple(Observation(0, "", own) for own in self.game.actions)

    def observations(self, player: int) -> Sequence[Observation]:
        return [self._observed[player]]

    def start(self, draws: Draws) -> Any:
        return None

    def observe(self, state: Any) -> Sequence[Observation]:
        return self._observed


@dataclass(frozen=True, eq=False)
class TablePlay(OneShotPlay):
    """A table, played again and again."""

    game: NormalForm
    side_payments: bool = field(default=False, kw_only=True)

    def step(self, state: Any, actions: Actions, draws: Draws) -> tuple[Any, Sequence[Feedback]]:
        return None, self.feedback(actions)

    @cached_property
    def feedback(self) -> Callable[[Actions], tuple[Feedback, ...]]:
        """What each player sees of a cell."""
        game = self.game

        @lru_cache(_REMEMBERED_STEPS)
        def feedback(cell: Any) -> tuple[Feedback, ...]:
            numerators, denominator = game.exact_part((slice(None), *cell))
            paid = tuple(Fraction(top, denominator) for top in numerators.tolist())
            return tuple(
                Feedback(own, pay, cell, paid) for own, pay in zip(cell, paid, strict=True)
            )

        return feedback


@dataclass(frozen=True, eq=False)
class MatchPlay(TablePlay):
    """A match of a repeated table, which is one episode. A state is the number of the round.

    Strategies take the actions in the game's order, so the first of two should be C.

    Attributes:
        rounds: The fixed length, which the players know, or None.
        continuation: The chance of another round.
        noise: The chance that a chosen move is replaced by one of the others. All see it.
        misperception: The chance that the other players see a move as one of the others.
    """

    rounds: int | None = None
    continuation: float = 1.0
    noise: float = 0.0
    misperception: float = 0.0

    def start(self, draws: Draws) -> int:
        return 1

    def step(self, state: int, actions: Actions, draws: Draws) -> tuple[int, Sequence[Feedback]]:
        players, seen = len(actions), actions
        if self.noise or self.misperception:
            chances = [*islice(draws, 2 * players + 1)]
            if min(chances[:players]) < self.noise:
                seen = actions = self._mistaken(actions, chances, self.noise)
            if min(chances[players:-1]) < self.misperception:
                seen = self._mistaken(actions, chances[players:], self.misperception)
            last = chances[-1]
        else:
            last = next(islice(draws, 2 * players, None))
        ended = state == self.rounds or last >= self.continuation
        return 1 if ended else state + 1, self._perceived(actions, seen, ended)

    def _mistaken(self, actions: Any, draws: Sequence[float], rate: float) -> Actions:
        """Each action, or if its draw is below the rate one of the others, each as likely."""
        return tuple(
            (action + 1 + int(draw / rate * (size - 1))) % size if draw < rate else action
            for action, size, draw in zip(actions, self.game.shape, draws, strict=False)
        )

    @cached_property
    def _perceived(self) -> Callable[[Actions, Actions, bool], tuple[Feedback, ...]]:
        feedback, observed = self.feedback, self._observed

        @lru_cache(_REMEMBERED_STEPS)
        def perceived(played: Actions, seen: Actions, ended: bool) -> tuple[Feedback, ...]:
            # Its true payoff would tell a player what the others had really done.
            cells = ((*seen[:p], own, *seen[p + 1 :]) for p, own in enumerate(played))
            return tuple(
                feedback(cell)[p]._replace(following=observed[p], ended=ended)
                for p, cell in enumerate(cells)
            )

        return perceived


@dataclass(frozen=True, eq=False)
class TreePlay(Environment):
    """A tree, one player's move at a time. A state is a node, and payoffs come at the end."""

    game: Tree

    @cached_property
    def _observed(self) -> list[Observation]:
        tree = self.game
        return [
            Observation(number, tree.labels[own], tree.actions(own))
            for player in range(len(tree.players))
            for number, own in enumerate(tree.sets_of(player))
        ]

    def observations(self, player: int) -> Sequence[Observation]:
        own = self.game.sets_of(player)
        return self._observed[own.start : own.stop]

    def start(self, draws: Draws) -> int:
        return self._past_chance(0, draws)

    def observe(self, state: int) -> Sequence[Observation | None]:
        observed: list[Observation | None] = [None] * len(self.players)
        if (own := self.game.sets.item(state)) >= 0:
            observed[self.game.owners.item(own)] = self._observed[own]
        return observed

    def step(self, state: int, actions: Actions, draws: Draws) -> tuple[int, Sequence[Feedback]]:
        tree = self.game
        # Chance may have ended the episode before anybody moved.
        for action in actions:
            if action is not None:
                state = self._past_chance(self._child(state, action), draws)
        if tree.sets.item(state) >= 0:
            pairs = zip(actions, self.observe(state), strict=True)
            return state, [Feedback(own, 0, (), (), then, False) for own, then in pairs]
        numerators = tree.leaf_payoffs[:, tree.leaves.searchsorted(np.int32(state))].tolist()
        paid = tuple(Fraction(top, tree.denominator) for top in numerators)
        ends = [Feedback(own, pay, (), paid) for own, pay in zip(actions, paid, strict=True)]
        return self.start(draws), ends

    @cached_property
    def _chances(self) -> list[float]:
        return self.game.chances().tolist()

    def _child(self, node: int, position: int) -> int:
        return next(islice(self.game.children(node), position, None))

    def _past_chance(self, node: int, draws: Draws) -> int:
        tree = self.game
        while (own := tree.sets.item(node)) >= 0 and tree.owners.item(own) == CHANCE:
            first, last = (move - tree.policy_size for move in tree.first_moves[own : own + 2])
            node = self._child(node, pick(self._chances[first:last], next(draws)))
        return node


@dataclass(frozen=True, eq=False)
class StochasticPlay(Environment):
    """A stochastic game, whose one episode never ends.

    Under a discount γ, play returns to the start with chance 1 - γ after each step. The mean reward
    per step is then the discounted value times 1 - γ, and no absorbing state ends the learning.
    """

    game: StochasticGame
    side_payments: bool = field(default=False, kw_only=True)
    _restart: float = field(init=False, repr=False)
    endless = True

    def __post_init__(self) -> None:
        discount = 1.0 if self.game.discount is None else self.game.discount
        self.__dict__.update(discount=discount, _restart=1 - discount)

    @cached_property
    def _observed(self) -> list[tuple[Observation, ...]]:
        states = enumerate(zip(self.game.states, self.game.tables, strict=True))
        return [
            tuple(Observation(number, name, own) for own in table.actions)
            for number, (name, table) in states
        ]

    def observations(self, player: int) -> Sequence[Observation]:
        return [each[player] for each in self._observed]

    def start(self, draws: Draws) -> int:
        return self.game.start

    def observe(self, state: int) -> Sequence[Observation]:
        return self._observed[state]

    def step(self, state: int, actions: Actions, draws: Draws) -> tuple[int, Sequence[Feedback]]:
        sums, outcomes = self._outcomes(state, actions)
        draw = next(draws)
        outcome = outcomes[bisect(sums, draw * sums[-1]) if sums else 0]
        return (self.game.start, outcome[1]) if next(draws) < self._restart else outcome

    @cached_property
    def _outcomes(self) -> Any:
        game, observed = self.game, self._observed
        firsts = np.cumsum([0, *(table.floats[0].size for table in game.tables)])

        @lru_cache(_REMEMBERED_STEPS)
        def outcomes(state: int, moves: tuple[int, int]) -> tuple[list[float], list[Any]]:
            table = game.tables[state]
            cell = firsts[state] + moves[0] * table.shape[1] + moves[1]
            span = slice(*game.sources.searchsorted(np.array([cell, cell + 1], game.sources.dtype)))
            paid = tuple(table.floats[:, *moves].tolist())

            def seen(after: int) -> tuple[Feedback, ...]:
                parts = zip(moves, paid, observed[after], strict=True)
                return tuple(Feedback(own, pay, moves, paid, at, False) for own, pay, at in parts)

            successors = game.successors[span].tolist()
            sums = game.chances[span].cumsum().tolist() if successors[1:] else []
            return sums, [(after, seen(after)) for after in successors]

        return outcomes
