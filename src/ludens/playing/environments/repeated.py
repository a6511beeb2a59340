"""A repeated game as a parallel environment."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete
from pettingzoo import ParallelEnv

from ludens.library import load_table
from ludens.library.strategies import load_strategy
from ludens.playing.environments.base import Episodes
from ludens.repeated.conditions import DEFAULT_GAME, Conditions
from ludens.runtime.errors import InputError
from ludens.runtime.limits.playing import MAX_MEMORY
from ludens.runtime.options import whole_number
from ludens.runtime.streams import pick
from ludens.strategies.base import blaming, checked_probabilities
from ludens.strategies.seat import cooperation_first


class RepeatedEnvironment(Episodes, ParallelEnv):  # type: ignore[misc]
    """A table for any number of players, played again and again.

    An action is a position in ``game.actions``, and a reward is the round's payoff. An observation
    is a flat array of the last `memory` rounds, the latest first. In each, every player from the
    observer onwards has an entry for each action and one for "not played yet", of which one is 1.

    Args:
        rounds: After so many, by default 200, the episode is truncated.
        continuation: Instead, the chance of another round. The episode then terminates.
        noise: The chance that a move comes out as another. Everyone sees the result.
        against: A strategy or learner for the second of two seats, which leaves one agent.
    """

    def __init__(
        self,
        game: Any = DEFAULT_GAME,
        *,
        rounds: float | None = None,
        continuation: float | None = None,
        noise: float = 0.0,
        memory: int = 1,
        against: Any = None,
        kind: str | None = None,
    ) -> None:
        self.game = cooperation_first(load_table(game, kind=kind))
        # The terms are checked on the default game, since this one may have more than two players.
        terms = Conditions.of(rounds=rounds, continuation=continuation, noise=noise)
        self._terms, shape = replace(terms, game=self.game), self.game.shape
        self._memory = whole_number("The memory", memory, 1, MAX_MEMORY)
        self._opponent = None if against is None else load_strategy(against)
        if self._opponent is not None and len(shape) != 2:
            raise InputError(f"A strategy plays a game of two players, not {len(shape)}.")
        self._firsts = np.cumsum([0, *(size + 1 for size in shape)])
        length = self._memory * int(self._firsts[-1])
        self._seat(
            len(shape) if self._opponent is None else 1,
            lambda _: Box(0, 1, (length,), np.int8),
            lambda player: Discrete(shape[player]),
        )

    def reset(self, seed: int | None = None, options: Any = None) -> Any:
        self._dice, self._round = self._begin(seed), 0
        self._past = np.zeros((self._memory, self._firsts[-1]), np.int8)
        self._past[:, self._firsts[1:] - 1] = 1
        if self._opponent is not None:
            self._other_seat = replace(self._terms.seat(1), seed=int(self._dice.integers(2**31)))
            with blaming(self._opponent):
                self._mind = self._opponent.start(self._other_seat)
        return self._opening(self._seen())

    def step(self, actions: Mapping[str, Any]) -> Any:
        moves, terms, dice = list(map(int, self._checked(actions))), self._terms, self._dice
        if self._opponent is not None:
            with blaming(self._opponent, f"in round {self._round + 1}"):
                if self._round:
                    other, own = self._last
                    self._mind = self._opponent.update(self._mind, own, other, self._other_seat)
                chances = checked_probabilities(self._opponent, self._mind, self._other_seat)
            moves.append(pick(chances, dice.random()))
        for player, size in enumerate(self.game.shape):
            if size > 1 and dice.random() < terms.noise:
                moves[player] = (moves[player] + int(dice.integers(1, size))) % size
        self._round += 1
        self._last: list[int] = moves
        self._past[1:], self._past[0] = self._past[:-1], 0
        self._past[0, self._firsts[:-1] + moves] = 1
        paid = [float(own[tuple(moves)]) for own in self.game.floats[: len(self.agents)]]
        ended = dice.random() >= terms.continuation
        return self._outcome(self._seen(), paid, ended, self._round == terms.rounds)

    def _seen(self) -> list[Any]:
        firsts = self._firsts[: len(self.agents)]
        return [np.roll(self._past, -first, axis=1).ravel() for first in firsts]
