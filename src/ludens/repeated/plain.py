"""Matches of any two strategies, played one round at a time.

An agent is shown its feedback by the loop of `strategies.agents`. Two strategies need nothing but
the moves, and take a shorter loop that plays the very same matches.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import chain, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games.environments import Draws, Environment, MatchPlay
from ludens.repeated.conditions import Conditions
from ludens.repeated.luck import Keys, dice_seeds, match_keys, match_lengths, mistakes, uniforms
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.errors import quoted
from ludens.runtime.streams import pick
from ludens.strategies.adapters import AgentStrategy, Foreign, as_agent, strategy_move
from ludens.strategies.agents import Agent, Move, as_move, bare_steps
from ludens.strategies.functions import Function
from ludens.strategies.learners import Learner
from ludens.strategies.seat import Seat
from ludens.strategies.strategy import Machine, Strategy, fault, is_built_in

# Each player's move as chosen, as played, and as the opponent saw it.
Round = tuple[int, int, int, int, int, int]
# The same as ``[round, stage, player]``.
Moves = NDArray[np.int32]

_DRAWN_ROUNDS = 256
# A machine is always quick, and a function checks the budget itself after a slow call.
_ROUNDS_PER_CHECK, _QUICK_ROUNDS_PER_CHECK = 4, 64


def play(
    first: Strategy, second: Strategy, conditions: Conditions, seed: int, sample: int
) -> Iterator[Round]:
    """The rounds of one match of a table."""
    return Matches((first, second), conditions, seed, range(sample, sample + 1)).play(0)


def recorded(rounds: Iterable[Round]) -> Moves:
    return np.fromiter(chain.from_iterable(rounds), np.int32).reshape(-1, 3, 2)


def match_steps(
    environment: Environment, pair: Sequence[Agent], draws: Draws, seeds: Sequence[int]
) -> Iterator[tuple[Any, ...]]:
    """The `bare_steps` of a match, in which a fault names the opponent."""
    places = [f" against {quoted(opponent.name)}" for opponent in pair[::-1]]
    return bare_steps(environment, pair, draws, seeds, places=places)


class Matches:
    """Some samples of a pair.

    Attributes:
        mixed: Whether any move so far was drawn from probabilities.
    """

    def __init__(
        self, pair: Sequence[Strategy], conditions: Conditions, seed: int, samples: range
    ) -> None:
        self._pair, self._conditions = pair, conditions
        self._keys = match_keys(seed, [own.name for own in pair], samples)
        self._seeds = dice_seeds(self._keys)
        self._methods = [_methods(own) for own in pair]
        self._memories: list[Any] = [None, None]
        self.lengths = match_lengths(self._keys, conditions)
        self.mixed = False

    def hidden_state(self) -> list[Any] | None:
        """What the players carry from match to match, or None if the next may differ anyway.

        If a match leaves it as it was, then every match is the same for as long as it lasts.
        """
        if self.mixed or self._conditions.noise or self._conditions.misperception:
            return None
        states = [*map(_hidden_state, self._pair, self._memories)]
        return None if None in states else states

    def play(self, match: int) -> Iterator[Round]:
        """The rounds of a match, by its position among the samples."""
        has_agent = any(isinstance(own, AgentStrategy) for own in self._pair)
        loop = self._with_feedback if has_agent else self._by_moves
        seeds = self._seeds[match].tolist()
        return loop(self._keys[match : match + 1], int(self.lengths[match]), seeds)

    def _with_feedback(self, key: Keys, length: int, seeds: list[int]) -> Iterator[Round]:
        def draws(rounds: range) -> list[float]:
            stages = [uniforms(key, rounds, stage)[..., 0] for stage in range(3)]
            # The environment ends a match on a high draw.
            ends = np.arange(rounds.start, rounds.stop) == length - 1
            return np.column_stack([*stages, ends]).ravel().tolist()

        agents, luck = [*map(as_agent, self._pair)], chain.from_iterable(map(draws, _spans(length)))
        steps = match_steps(_match(self._conditions), agents, luck, seeds)
        for _, _, (chosen, answer), (mine, theirs), _ in steps:
            (own, other_seen), (own_seen, other) = mine.actions, theirs.actions
            yield chosen, answer, own, other, own_seen, other_seen
            if mine.ended:
                return

    def _by_moves(self, key: Keys, length: int, seeds: list[int]) -> Iterator[Round]:
        conditions, check = self._conditions, current_budget().check
        (rows, columns), pair = conditions.game.shape, self._pair
        (ask, update), (other_ask, other_update) = self._methods
        seat, other_seat = (replace(conditions.seat(p), seed=seeds[p]) for p in (0, 1))

        def luck(rounds: range) -> Iterator[tuple[Any, ...]]:
            drawn = [rounds, *uniforms(key, rounds, 0)[..., 0].T.tolist()]
            for stage in (1, 2):
                found = mistakes(key, rounds, stage, conditions)
                drawn += [repeat(0)] * 2 if found is None else found[..., 0].T.tolist()
            return zip(*drawn, strict=False)

        is_quick = all(type(own) in (Function, Machine) for own in pair)
        period = _QUICK_ROUNDS_PER_CHECK if is_quick else _ROUNDS_PER_CHECK
        number = player = 0
        try:
            memory = pair[0].start(seat)
            player = 1
            other_memory = pair[1].start(other_seat)
            draws = chain.from_iterable(map(luck, _spans(length)))
            for number, draw, other_draw, slip, other_slip, blur, other_blur in draws:
                if not number % period:
                    check()
                player = 0
                chosen = ask(memory, seat)
                player = 1
                answer = other_ask(other_memory, other_seat)
                if type(chosen) is not int:
                    chosen, self.mixed = pick(chosen, draw), True
                if type(answer) is not int:
                    answer, self.mixed = pick(answer, other_draw), True
                own, other = (chosen + slip) % rows, (answer + other_slip) % columns
                own_seen, other_seen = (own + blur) % rows, (other + other_blur) % columns
                other_memory = other_update(other_memory, other, own_seen, other_seat)
                player = 0
                memory = update(memory, own, other_seen, seat)
                yield chosen, answer, own, other, own_seen, other_seen
        except Stopped:
            raise
        except Exception as error:
            place = f"in round {number + 1} against {quoted(pair[1 - player].name)}"
            raise fault(pair[player], place, error) from error
        self._memories = [memory, other_memory]


def _spans(length: int) -> Iterator[range]:
    return (range(k, min(k + _DRAWN_ROUNDS, length)) for k in range(0, length, _DRAWN_ROUNDS))


def _methods(strategy: Strategy) -> tuple[Callable[[Any, Seat], Any], Callable[..., Any]]:
    """What gives the strategy's checked `Move`, and what updates its memory."""
    if isinstance(strategy, Foreign):
        return strategy.move, strategy.update
    if type(strategy) is Machine and not strategy.actions:
        outputs, following = strategy.outputs, strategy.transitions.item
        move = cache(lambda state: as_move(outputs[state].tolist()))
        return lambda state, _: move(state), lambda state, a, b, _: following(state, a, b)

    def checked(memory: Any, seat: Seat) -> Move:
        return strategy_move(strategy.probabilities(memory, seat), len(seat.actions))

    return checked, strategy.update


def _hidden_state(strategy: Strategy, memory: Any) -> Any:
    if isinstance(strategy, Foreign):
        return strategy.hidden_state(memory)
    is_open = strategy.transparent or isinstance(strategy, Learner)
    return () if is_open and is_built_in(strategy) else None


@lru_cache(maxsize=8)
def _match(terms: Conditions) -> MatchPlay:
    return MatchPlay(terms.game, terms.rounds, terms.continuation, terms.noise, terms.misperception)
