"""The one equilibrium of a game with quadratic payoffs that is strictly diagonally concave.

Such a game has exactly one (Rosen 1965). Its first-order conditions are a linear complementarity
problem, which the least-index rule solves (Murty 1974).
"""

from collections.abc import Sequence

from flint import fmpq

from ludens.equilibria.continuous.best_replies import Stage
from ludens.equilibria.continuous.plays import Known, Play, Plays, ends_of
from ludens.games.formulas.derivatives import degree, derivative, is_smooth
from ludens.numerics.real_algebra.cells import End, Piece
from ludens.numerics.real_algebra.equations import is_positive_definite, solved
from ludens.numerics.real_algebra.formulas import Exactly
from ludens.numerics.real_algebra.reals import Value, compare, sign
from ludens.runtime.limits.language import MAX_QUADRATIC


def concave_quadratic(stage: Stage, known: Known) -> Plays | None:
    """None if the stage is not such a game."""
    moves = stage.moves
    names = frozenset([*(move.name for move in moves), *stage.twins])
    if len(moves) > MAX_QUADRATIC or not stage.is_box:
        return None
    origin = Exactly({**known, **dict.fromkeys(names, fmpq(0))})
    places = {move.name: k for k, move in enumerate(moves)}
    falls, slopes = [[fmpq(0)] * len(moves) for _ in moves], []
    for mover in stage.movers:
        if not is_smooth(mover.payoff, names) or degree(mover.payoff, names) > 2:
            return None
        own = []
        for move in mover.moves:
            slope = derivative(mover.payoff, move.name)
            row = {name: -origin(derivative(slope, name)) for name in slope.names & names}
            for name, entry in row.items():
                falls[places[move.name]][places[stage.twins.get(name, name)]] += entry
            slopes.append(origin(slope))
            own.append([row.get(other.name, fmpq(0)) for other in mover.moves])
        if not is_positive_definite(own):
            return None
    if not is_positive_definite(falls):
        return None
    point = _complementary(falls, slopes, [ends_of(move, known) for move in moves])
    return [Piece(Play(stage.with_twins(dict(zip(places, point, strict=True)))))] if point else []


def _complementary(
    falls: Sequence[Sequence[Value]], slopes: Sequence[Value], ends: Sequence[tuple[End, End]]
) -> list[Value]:
    """The point at which ``slopes - falls @ point`` is zero, or pushes against an end."""
    if any(low is not None and high is not None and compare(low, high) > 0 for low, high in ends):
        return []
    # The choices that are held at an end, with -1 for the low one and 1 for the high one.
    held: dict[int, int] = {}
    while True:
        rows = [
            [fmpq(j == k) for j in range(len(row))] if k in held else row
            for k, row in enumerate(falls)
        ]
        point = solved(
            rows, [ends[k][held[k] > 0] if k in held else own for k, own in enumerate(slopes)]
        )
        for k, (value, (low, high)) in enumerate(zip(point, ends, strict=True)):
            if k in held:
                slope = slopes[k] - sum(
                    (a * x for a, x in zip(falls[k], point, strict=True)), fmpq(0)
                )
                if sign(slope) == -held[k]:
                    del held[k]
                    break
            elif side := next(
                (
                    s
                    for s, end in ((-1, low), (1, high))
                    if end is not None and compare(value, end) == s
                ),
                0,
            ):
                held[k] = side
                break
        else:
            return point
