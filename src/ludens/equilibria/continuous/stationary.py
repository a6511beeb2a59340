"""Stationary equilibria of a game that may start over, as in Rubinstein's (1982) bargaining.

What each player gets from starting over is swept like a letter. A play is kept where it pays just
that, and by the one-deviation principle it is then subgame perfect.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from ludens.equilibria.continuous.plays import Known, Play, Plays
from ludens.equilibria.continuous.subgames import Subgame
from ludens.games.description import AGAIN
from ludens.games.formulas import Formula, name, substituted
from ludens.numerics.real_algebra.cells import joined, sweep
from ludens.numerics.real_algebra.reals import (
    Intractable,
    Undefined,
    compare,
    derivative,
    sign,
    variables_of,
)
from ludens.runtime.limits.language import MAX_SWEPT


def with_continuations(game: Subgame, values: Sequence[Formula] | None = None) -> Subgame:
    """With these values of starting over, or by default a name for each player's."""
    values = values or [name(f"{AGAIN} {k + 1}") for k in range(len(game.players))]
    return replace(
        game,
        payoffs=tuple(
            substituted(own, {AGAIN: value})
            for own, value in zip(game.payoffs, values, strict=True)
        ),
    )


def stationary_plays(game: Subgame, known: Known, solve: Callable[[Known], Plays]) -> Plays:
    """Raises `Undefined` unless the future is discounted. `game` is `with_continuations`."""
    places = {
        own: int(own.rpartition(" ")[2]) - 1 for own in game.live if own.startswith(f"{AGAIN} ")
    }
    if len(places) > MAX_SWEPT:
        raise Intractable("too many players can start over")

    def is_fixed(known: Known, play: Play) -> bool:
        swept = [
            variable
            for own in places
            for variable in variables_of(known[own])
            if variable.name == own
        ]
        for variable, player in (
            zip(swept, places.values(), strict=True) if len(swept) == len(places) else ()
        ):
            if sign(derivative(play.payoffs[player], variable) - 1) >= 0:
                raise Undefined
        return not any(compare(play.payoffs[player], known[own]) for own, player in places.items())

    def over(names: Sequence[str], known: Known) -> Plays:
        if not names:
            return [kept for own in solve(known) for kept in own.where(partial(is_fixed, known))]
        return joined(
            sweep(names[0], None, None, lambda value: over(names[1:], {**known, names[0]: value}))
        )

    return over(list(places), known)
