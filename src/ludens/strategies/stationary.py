"""Agents without a memory of play: a fixed policy, or chance alone."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from numbers import Real
from typing import Any

from ludens.games.environments import Environment, Observation
from ludens.runtime.errors import InputError, quoted
from ludens.strategies.adapters import Adapted
from ludens.strategies.agents import BuiltIn, Move, Role, as_move
from ludens.strategies.notation import mixed_action

# For each player, the mixture at each observation: by label, in order, or alone if there is one.
Plays = Sequence[Any]


@lru_cache(maxsize=64)
def uniform(size: int) -> Move:
    return as_move([1 / size] * size)


class Uniform(Adapted):
    """Takes every action with the same chance, as does the catalogue's `strategy` in a table."""

    def probabilities(self, memory: None, observation: Observation) -> Move:
        return uniform(len(observation.actions))


class Stationary(BuiltIn):
    """Plays the policy that `plays_in` gives for the game.

    Args:
        is_partial: Whether it moves at random wherever the policy says nothing.
    """

    def __init__(
        self, plays_in: Callable[[Any], Plays], name: str, *, is_partial: bool = False
    ) -> None:
        self.plays_in, self.name, self.is_partial = plays_in, name, is_partial

    def start(self, role: Role) -> list[Move]:
        return _moves(self.plays_in, self.is_partial, role.environment, role.player)

    def probabilities(self, memory: list[Move], observation: Observation) -> Move:
        return memory[observation.number]


@lru_cache(maxsize=16)
def _moves(
    plays_in: Callable[[Any], Plays], is_partial: bool, environment: Environment, player: int
) -> list[Move]:
    plays, players = plays_in(environment.game), len(environment.players)
    if len(plays) != players:
        raise InputError(f"it is a policy for {len(plays)} players, and the game has {players}")
    own, observations = plays[player], environment.observations(player)
    if not isinstance(own, Mapping):
        listed = [own] if isinstance(own[0], Real) else own
        if len(listed) != len(observations):
            raise InputError(
                f"it has {len(listed):,} mixtures for {len(observations):,} observations, so it is "
                "a policy for another game"
            )
        pairs = zip(listed, observations, strict=True)
        return [as_move(mixed_action(play, seen.actions)) for play, seen in pairs]
    moves = []
    for _, label, actions in observations:
        if label in own:
            moves.append(as_move(mixed_action(own[label], actions)))
        elif is_partial or len(actions) == 1:
            moves.append(uniform(len(actions)))
        else:
            place = f"at {quoted(label)}" if label else "in this table"
            raise InputError(f"it gives no play {place}, so it is a policy for another game")
    return moves
