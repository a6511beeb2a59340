"""A society as a parallel environment, played by the engine of `society`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Box, MultiBinary
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from ludens.evolution.societies.members import kinds_of
from ludens.playing.environments.base import Episodes
from ludens.repeated.conditions import DEFAULT_GAME, DEFAULT_ROUNDS
from ludens.repeated.societies.engine import Kind, Society, Terms
from ludens.repeated.societies.engine.bits import Words, pack, unpack
from ludens.repeated.societies.engine.record import Record
from ludens.repeated.societies.followers import society_conditions
from ludens.runtime.errors import quoted
from ludens.runtime.limits.playing import MAX_MEMBERS
from ludens.runtime.limits.repeated import MAX_ROUNDS
from ludens.runtime.options import whole_number
from ludens.strategies import Machine

# Stands for the agents. Since it is random, the engine plays every member.
_UNKNOWN = Machine([[0.5, 0.5]], [[[0, 0], [0, 0]]])


class _OpenSociety(Society):
    """The first kind's members make the moves that are put in `wishes` before each round."""

    wishes: NDArray[np.int8]

    def members_of(self, position: int, record: Record) -> Any:
        return super().members_of(position, record) if position else self

    def decide(self, out: Words) -> None:
        out[: len(self.wishes)] = pack(self.wishes)

    def observe(self) -> None:
        """Agents keep their own memories."""


class SocietyEnvironment(Episodes, ParallelEnv):  # type: ignore[misc]
    """Everyone meets everyone in each round, and all moves are public.

    Members sit in a ring, the agents first, and each counts the ring from itself. Entry k of an
    action is 1 to defect on the member k + 1 places on. ``observation[a, b]`` is the last move of
    member a towards member b as a one-hot triple: C, D or none. A reward is the round's mean payoff
    per partner.

    Args:
        agents: The number of seats that are played from outside.
        others: Rules or strategies for more seats, with their counts, as `society` takes them.
        define: Rules by name.

    Attributes:
        members: The name of each member in the ring.
    """

    def __init__(
        self,
        agents: int = 3,
        others: Mapping[Any, int] | None = None,
        *,
        define: Mapping[str, Any] | None = None,
        game: Any = DEFAULT_GAME,
        rounds: int = DEFAULT_ROUNDS,
        noise: float = 0.0,
        kind: str | None = None,
    ) -> None:
        rounds = whole_number("The number of rounds", rounds, 1, MAX_ROUNDS)
        conditions = society_conditions(game, rounds=rounds, noise=noise, kind=kind)
        self.game, self._stage = conditions.game, conditions.seat(0)
        agents = whole_number("The number of agents", agents, 1, MAX_MEMBERS)
        rest = [own for own in kinds_of(others, define, None, None) if own.count] if others else []
        counts = [whole_number(f"The count of {quoted(own.name)}", own.count, 1) for own in rest]
        size = whole_number("The number of members", agents + sum(counts), 2, MAX_MEMBERS)
        self._kinds = [Kind("", _UNKNOWN, agents), *rest]
        self._terms = Terms(rounds, conditions.noise)
        self._seat(
            agents, lambda _: Box(0, 1, (size, size, 3), np.int8), lambda _: MultiBinary(size - 1)
        )
        named = (own.name for own, count in zip(rest, counts, strict=True) for _ in range(count))
        self.members = [*self.possible_agents, *named]

    def reset(self, seed: int | None = None, options: Any = None) -> Any:
        key = int(self._begin(seed).integers(2**63))
        self._society = _OpenSociety(self._kinds, self._terms, self._stage, key)
        self._frames = enumerate(self._society, 1)
        return self._opening(self._seen(np.full((len(self.members),) * 2, 2)))

    def step(self, actions: Mapping[str, Any]) -> Any:
        wishes = [np.roll([0, *own], k) for k, own in enumerate(self._checked(actions))]
        self._society.wishes = np.array(wishes, np.int8)
        number, frame = next(self._frames)
        size = len(self.members)
        moves, others = unpack(frame.matrix("D"), size), ~np.eye(size, dtype=bool)
        paid = self.game.floats[0][moves, moves.T].mean(axis=1, where=others)[: len(wishes)]
        seen = self._seen(np.where(others, moves, 2))
        return self._outcome(seen, paid.tolist(), False, number == self._terms.rounds)

    def _seen(self, moves: NDArray[Any]) -> list[Any]:
        triples = np.eye(3, dtype=np.int8)[moves]
        return [np.roll(triples, (-k, -k), (0, 1)) for k in range(len(self.agents))]
