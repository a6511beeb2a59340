"""One equilibrium of a stage, by iterating exact best replies to rounded choices.

The regret at the end is exact too, so what is approximate is only how near the choices have come.
"""

from fractions import Fraction
from typing import Any

from flint import fmpq

from ludens.equilibria.continuous.best_replies import Stage
from ludens.equilibria.continuous.plays import (
    Known,
    Play,
    Plays,
    ends_of,
    only,
    options_of,
    preceded,
    representative,
)
from ludens.games.description import Move
from ludens.games.numbers import Number
from ludens.games.rationals import rational
from ludens.numerics.real_algebra.cells import Piece
from ludens.numerics.real_algebra.formulas import approximate
from ludens.numerics.real_algebra.reals import Intractable

_ROUNDS = 120
_DIGITS = 12
_SETTLED = 1e-10
SIMPLE_DENOMINATOR = 10**4


class Iteration:
    """`regret` is the most that a mover gains in any stage so far, or None before the first."""

    def __init__(self) -> None:
        self.regret: Number | None = None

    def __call__(self, stage: Stage, known: Known) -> Plays:
        choices: dict[str, Any] = {}
        for move in stage.moves:
            choices[move.name] = _start(move, {**known, **choices})
        for turn in range(_ROUNDS):
            gap = 0.0
            for mover in stage.movers:
                if not (replies := stage.replies(mover, {**known, **stage.with_twins(choices)})[1]):
                    raise Intractable("a player has no best reply")
                for move in mover.moves:
                    old, new = choices[move.name], representative(replies[0]).choices[move.name]
                    if move.is_real and old is not None and new is not None:
                        before, after = approximate(old), approximate(new)
                        gap = max(gap, abs(after - before) / (abs(after) + 1e-3))
                        # Every other step is short, which damps the swings of players who copy.
                        share = 1 / (2 + len(stage.twins)) if turn % 2 and gap > _SETTLED else 1
                        new = rational(Fraction(f"{before + share * (after - before):.{_DIGITS}g}"))
                    else:
                        gap = max(gap, old != new)
                    choices[move.name] = new
            if gap < _SETTLED:
                return self._settled(stage, known, choices)
        raise Intractable("best replies do not converge")

    def _settled(self, stage: Stage, known: Known, choices: Known) -> Plays:
        """The nearest simple fractions may be the equilibrium itself."""
        simple = {
            name: rational(Fraction(approximate(own)).limit_denominator(SIMPLE_DENOMINATOR))
            if isinstance(own, fmpq)
            else own
            for name, own in choices.items()
        }
        for own in map(stage.with_twins, (simple, choices)):
            play, gains, size = _measured(stage, {**known, **own})
            if not any(gains) or (
                own == stage.with_twins(choices) and max(gains) <= 1e3 * _SETTLED * size
            ):
                self.regret = max(self.regret or Fraction(0), *gains)
                return preceded(own, [Piece(play)])
        raise Intractable("best replies converge to a jump in the payoffs")


def _measured(stage: Stage, known: Known) -> tuple[Play, list[float], float]:
    """What follows, each mover's gain from deviating, and the size of the payoffs."""
    play = (
        only(stage.then(known), "the rest of the game has several equilibria")
        if stage.then
        else Play()
    )
    gains, size = [], 1e-3
    for mover in stage.movers:
        if (best := stage.replies(mover, known)[0]) is None:
            raise Intractable("a player has no best reply")
        own = play.payoffs[mover.position] if stage.then else stage.worth(mover, known)
        gains.append(approximate(best - own))
        size = max(size, abs(approximate(best)))
    return play, gains, size


def _start(move: Move, known: Known) -> Any:
    if not move.is_real:
        return options_of(move, known)[0][0]
    low, high = ends_of(move, known)
    if low is None:
        return fmpq(0) if high is None else high - 1
    return low + (1 if high is None else (high - low) / 5)
