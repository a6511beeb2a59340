"""A match of any two strategies, played one round at a time by the plain loop.

It is the only engine for a strategy that is no machine, and the oracle of the compiled ones.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games.environments import Environment, MatchPlay
from ludens.repeated.conditions import Conditions
from ludens.runtime.errors import quoted
from ludens.runtime.streams import stream_key
from ludens.strategies.adapters import as_agent
from ludens.strategies.agents import Agent, bare_steps, uniform_draws
from ludens.strategies.strategy import Strategy

# Each player's move as chosen, as played, and as the opponent saw it.
Round = tuple[int, int, int, int, int, int]
# The same as ``[round, stage, player]``.
Moves = NDArray[np.int32]


def match_steps(
    environment: Environment, pair: Sequence[Agent], seed: int, sample: int
) -> Iterator[tuple[Any, ...]]:
    """The `bare_steps` of a match. Its chance depends on the seed, the names and `sample` alone."""
    first, second = pair
    task = ("plain match", first.name, second.name, sample)
    return bare_steps(
        environment,
        pair,
        uniform_draws(seed, *task),
        [stream_key(seed, *task, player) >> 32 for player in (0, 1)],
        places=[f" against {quoted(opponent.name)}" for opponent in (second, first)],
    )


def play(
    first: Strategy, second: Strategy, conditions: Conditions, seed: int, sample: int
) -> Iterator[Round]:
    """The rounds of one match of a table."""
    steps = match_steps(_match(conditions), [as_agent(first), as_agent(second)], seed, sample)
    for _, _, (chosen, answer), (mine, theirs), _ in steps:
        (own, other_seen), (own_seen, other) = mine.actions, theirs.actions
        yield chosen, answer, own, other, own_seen, other_seen
        if mine.ended:
            return


@lru_cache(maxsize=8)
def _match(terms: Conditions) -> MatchPlay:
    return MatchPlay(terms.game, terms.rounds, terms.continuation, terms.noise, terms.misperception)


def recorded(rounds: Iterable[Round]) -> Moves:
    return np.fromiter(chain.from_iterable(rounds), np.int32).reshape(-1, 3, 2)
