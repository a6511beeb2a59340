"""A repeated game as a parallel environment."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete
from pettingzoo import ParallelEnv

from ludens.games.environments import MatchPlay
from ludens.interop.pettingzoo import PastRounds
from ludens.library import load_table
from ludens.library.strategies import load_agent
from ludens.playing.environments.base import Episodes
from ludens.repeated.conditions import DEFAULT_GAME, Conditions
from ludens.runtime.errors import InputError
from ludens.runtime.limits.playing import MAX_MEMORY
from ludens.runtime.options import whole_number
from ludens.runtime.streams import pick
from ludens.strategies.agents import Role, checked_move
from ludens.strategies.seat import cooperation_first
from ludens.strategies.strategy import blaming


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
        shape = self.game.shape
        self._rules = MatchPlay(self.game, terms.rounds, terms.continuation, terms.noise)
        self._memory = whole_number("The memory", memory, 1, MAX_MEMORY)
        self._opponent = None if against is None else load_agent(against)
        if self._opponent is not None and len(shape) != 2:
            raise InputError(f"A strategy plays a game of two players, not {len(shape)}.")
        length = self._memory * (sum(shape) + len(shape))
        self._seat(
            len(shape) if self._opponent is None else 1,
            lambda _: Box(0, 1, (length,), np.int8),
            lambda player: Discrete(shape[player]),
        )

    def reset(self, seed: int | None = None, options: Any = None) -> Any:
        dice = self._begin(seed)
        self._draws = iter(dice.random, None)
        self._round = self._rules.start(self._draws)
        self._past = PastRounds(self.game.shape, self._memory)
        if self._opponent is not None:
            with blaming(self._opponent):
                self._mind = self._opponent.start(Role(self._rules, 1, int(dice.integers(2**31))))
        return self._opening(self._seen())

    def step(self, actions: Mapping[str, Any]) -> Any:
        moves, rules, number = list(map(int, self._checked(actions))), self._rules, self._round
        if opponent := self._opponent:
            with blaming(opponent, f"in round {number}"):
                move = checked_move(opponent, self._mind, rules.observe(number)[1])
            moves.append(move if isinstance(move, int) else pick(move, next(self._draws)))
        self._round, feedback = rules.step(number, tuple(moves), self._draws)
        if opponent:
            with blaming(opponent, f"in round {number}"):
                self._mind = opponent.update(self._mind, feedback[1].under(opponent.needs))
        self._past.add(feedback[0].actions)
        paid = [float(own.payoff) for own in feedback[: len(self.agents)]]
        is_last = number == rules.rounds
        return self._outcome(self._seen(), paid, feedback[0].ended and not is_last, is_last)

    def _seen(self) -> list[Any]:
        return [self._past.seen_by(player) for player in range(len(self.agents))]
