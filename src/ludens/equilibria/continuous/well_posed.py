"""Faults in a game that show only after certain choices, found by playing it at random.

Algebra passes over whatever is undefined, so it would answer such a game with too few equilibria.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ludens.games.description import AGAIN, Choices, Description, Move
from ludens.games.formulas.evaluation import floats
from ludens.results.values import listed
from ludens.runtime.errors import InputError

_PLAYS = 256


def check_chances(game: Description) -> None:
    """A chance outside 0 to 1 only rules out the choice, as an effort above 1 often is meant to."""
    if not any(move.is_draw and move.needs for move in game.moves):
        return
    for move, is_made, values in _random_plays(game, {}):
        if isinstance(move.among, Choices) and move.among.chances:
            total = sum(floats(move.among.chances, values))
            if (wrong := is_made & (abs(total - 1) > 1e-6 * (1 + abs(total)))).any():
                after = _history(move, values, wrong)
                raise move.place.error(f"the probabilities do not sum to 1{after}")


def check_defined(game: Description) -> None:
    """For a game in which no equilibrium was found, since a fault may be the cause."""
    played: dict[str, Any] = {}
    for move, is_made, values in _random_plays(game, played):
        ends = floats(move.among.formulas, values) if move.is_real else []
        if len(ends) == 2 and (empty := is_made & (ends[0] > ends[1])).any():
            after = _history(move, values, empty)
            raise move.place.error(f"the set of {_plain(move.name)} is empty{after}")
    payoffs = floats(list(game.payoffs.values()), {AGAIN: 0.0, **played})
    for player, payoff in zip(game.payoffs, payoffs, strict=True):
        if np.isnan(payoff).all():
            raise InputError(
                f"The payoff of {player} is undefined in each of {_PLAYS} random plays. Look for a "
                "division by zero, or a root or a logarithm of a negative number."
            )


def _random_plays(
    game: Description, values: dict[str, Any]
) -> Iterator[tuple[Move, Any, Mapping[str, Any]]]:
    """Each move, the plays in which it is made, and the moves before it, which fill `values`."""
    random = np.random.default_rng(0)
    for move in game.moves:
        is_made = np.broadcast_to(abs(floats([move.when], values)[0]) > 0, _PLAYS)
        yield move, is_made, values
        among, share = move.among, random.random(_PLAYS)
        if isinstance(among, Choices):
            options = np.array(np.broadcast_arrays(share, *floats(among.values, values))[1:])
            value = options[(share * len(options)).astype(int), np.arange(_PLAYS)]
        else:
            low, high, step = (
                floats([own], values)[0] if own else None
                for own in (among.low, among.high, among.step)
            )
            far = 10 ** (8 * share - 3)
            if low is None:
                value = far * random.choice([-1, 1], _PLAYS) if high is None else high - far
            else:
                way = far if high is None else share * (high - low)
                value = low + (way if step is None else way // step * step)
        values[move.name] = np.where(is_made, value, values.get(move.name, np.nan))


def _history(move: Move, values: Mapping[str, Any], plays: Any) -> str:
    """The real numbers that the move's set depends on, in the first of these plays."""
    names = sorted(frozenset().union(*(own.names for own in move.among.formulas)))[:4]
    told = [f"{_plain(own)} = {values[own][plays.argmax()]:.3g}" for own in names]
    return f" after some choices, such as {listed(told)}" if told else ""


def _plain(name: str) -> str:
    return name.partition(" ")[0]
