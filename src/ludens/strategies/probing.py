"""Traits from a fixed set of trial matches, for strategies that have no small machine.

A trial can show that a strategy defects first or retaliates, but never that it does not.
"""

import copy
import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ludens.games.numbers import Floats
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.limits.repeated import MAX_PROBED_ROUNDS
from ludens.strategies.seat import C, D, Seat
from ludens.strategies.strategy import Strategy, checked_probabilities, fault, is_built_in

_LENGTH = 40
_PATIENCE = 100
# For a strategy with dice of its own: matches to average, and a difference of five standard errors.
_REPLAYS = 40
_CLEAR_DIFFERENCE = 0.55
_ROUNDING = 1e-9

# The own move, or None to let the strategy choose, and the opponent's.
Script = Sequence[tuple[int | None, int]]


def nice(strategy: Strategy, seat: Seat) -> bool:
    script = [(C, C)] * min(seat.rounds or MAX_PROBED_ROUNDS, MAX_PROBED_ROUNDS)
    return not any(
        chances[D] for seed in range(2) for chances, _ in _play(strategy, seat, script, seed)
    )


def retaliatory(strategy: Strategy, seat: Seat) -> bool:
    dice = _has_dice(strategy, seat)
    replays, margin = (_REPLAYS, _CLEAR_DIFFERENCE) if dice else (1, _ROUNDING)
    for script in _scripts(seat, _LENGTH)[: 3 if dice else None]:
        history = _history(strategy, seat, script)
        for fork in (0, 12) if dice else (0, 1, 2, 3, 5, 12, 20, 30):
            if fork < len(history):
                kind, mean = (
                    [*history[:fork], (history[fork][0], move), *history[fork + 1 :]]
                    for move in (C, D)
                )
                rise = _chances(strategy, seat, mean, replays)[:, D]
                rise -= _chances(strategy, seat, kind, replays)[:, D]
                effects = rise[np.abs(rise) > margin]
                if effects.size and effects[0] > 0:
                    return True
    return False


def forgiving(strategy: Strategy, seat: Seat) -> bool:
    length = min(seat.rounds or _LENGTH + _PATIENCE, _LENGTH + _PATIENCE)
    for script in _scripts(seat, length * _LENGTH // (_LENGTH + _PATIENCE)):
        history = _history(strategy, seat, script)
        if not any(
            chances[C] and played >= len(history)
            for sequel in _scripts(seat, length - len(history))
            for played, (chances, _) in enumerate(_play(strategy, seat, [*history, *sequel]))
        ):
            return False
    return True


def memory_depth(strategy: Strategy, seat: Seat) -> float | None:
    """Compares each history with its own endings. Half the trial's length counts as no limit."""
    if _has_dice(strategy, seat):
        return None
    depth = 0
    for script in _scripts(seat, _LENGTH):
        unmoved = [(0, other) for _, other in script]
        for history in (_history(strategy, seat, script), unmoved):
            whole = _chances(strategy, seat, history)
            for cut in {1, 2, 3, 7, len(history) // 3} & set(range(1, len(history))):
                gaps = np.abs(whole[cut:] - _chances(strategy, seat, history[cut:])).max(axis=1)
                depth = max(depth, int(np.flatnonzero(gaps > _ROUNDING).max(initial=-1)) + 1)
            if depth and depth >= len(history) // 2:
                return math.inf
    return depth


def _scripts(seat: Seat, length: int) -> list[Script]:
    """Opponents that keep to their first action, to their last, take turns, or stray at random."""
    rounds, count = range(min(length, seat.rounds or length)), seat.shape[1]
    dice = random.Random(0)
    moves = [[0 for _ in rounds], [count - 1 for _ in rounds], [n % count for n in rounds]]
    moves += [[(count - 1) * (n < burst) for n in rounds] for burst in (1, 2, 6)]
    for rate in (0.2, 0.4, 0.7, 1, 1, 1):
        moves.append([int(dice.random() * count) * (dice.random() < rate) for _ in rounds])
    return [[(None, move) for move in row] for row in moves]


def _play(
    strategy: Strategy, seat: Seat, script: Script, seed: int = 0
) -> Iterator[tuple[Sequence[float], int]]:
    """For each round, the strategy's probabilities and the move that it then makes."""
    seat, budget, dice = replace(seat, trembles=True, seed=seed), current_budget(), None
    number = 1
    try:
        memory = strategy.start(seat)
        for number, (own, other) in enumerate(script, 1):
            budget.check()
            chances = checked_probabilities(strategy, memory, seat)
            if own is None:
                dice = dice or random.Random(seed)
                own = dice.choices(range(len(chances)), chances)[0]
            yield chances, own
            if number < len(script):
                memory = strategy.update(memory, own, other, seat)
    except Stopped:
        raise
    except Exception as error:
        raise fault(strategy, f"in round {number} of a trial match", error) from error


def _history(strategy: Strategy, seat: Seat, script: Script) -> Script:
    played = _play(strategy, seat, script)
    return [(own, other) for (_, own), (_, other) in zip(played, script, strict=True)]


def _chances(strategy: Strategy, seat: Seat, history: Script, replays: int = 1) -> Floats:
    """``[round, action]``: the probabilities along a history, averaged over seeds."""
    runs = [[p for p, _ in _play(strategy, seat, history, seed)] for seed in range(replays)]
    return np.mean(runs, axis=0)


def with_dice_declared(strategy: Strategy, seat: Seat) -> Strategy:
    """The strategy, marked as not transparent if it is a user's and trials show hidden dice.

    Made into a machine, it would repeat one throw of them for ever.
    """
    if not strategy.transparent or is_built_in(strategy) or not throws_dice(strategy, seat):
        return strategy
    twin = copy.copy(strategy)
    object.__setattr__(twin, "transparent", False)
    return twin


def throws_dice(strategy: Strategy, seat: Seat) -> bool:
    """Whether a short trial shows that it draws random numbers of its own."""
    try:
        return _varies(strategy, seat, _scripts(seat, _LENGTH)[::4])
    except InputError:  # If a match leads to the same fault, the error will name the opponent.
        return False


def _has_dice(strategy: Strategy, seat: Seat) -> bool:
    return not strategy.transparent and _varies(strategy, seat, _scripts(seat, _LENGTH))


def _varies(strategy: Strategy, seat: Seat, scripts: Sequence[Script]) -> bool:
    """Whether the probabilities along one history differ between matches."""
    return any(
        list(_play(strategy, seat, history, 0)) != list(_play(strategy, seat, history, 1))
        for history in (_history(strategy, seat, script) for script in scripts)
    )
