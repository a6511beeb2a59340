"""A finite game in the place of one with real numbers. Its title says that it is a grid."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from ludens.games.description import Description, Interval, Move
from ludens.games.formulas import ONE, UNDEFINED, Formula, make, number, rounded, substituted
from ludens.games.labels import amount_label
from ludens.runtime.errors import InputError
from ludens.runtime.limits.language import MAX_SET

_ROUND_STEPS = (Fraction(1), Fraction(2), Fraction(5, 2), Fraction(5))


def check_ends(game: Description) -> None:
    if game.is_endless:
        raise InputError(
            "This needs a game that ends, and this one can start over for ever. Give it a last "
            "round."
        )


def points_within(game: Description, cells: int, most: int) -> int:
    """The points for each real move that keep the outcomes of the finite game to about so many."""
    check_ends(game)
    counts = [1 if move.owner is None else game.size(move.owner) for move in game.moves]
    reals = sum(count for count, move in zip(counts, game.moves, strict=True) if move.is_real)
    finite = sum(
        count * math.log(2 if move.needs else len(move.choices.values))
        for count, move in zip(counts, game.moves, strict=True)
        if not move.is_real
    )
    return max(2, min(most, int(math.exp((math.log(cells) - finite) / reals) + 1e-9)))


def on_grid(
    game: Description,
    *,
    points: int | None = None,
    step: Fraction | None = None,
    reach: Fraction | None = None,
) -> Description:
    """Each real set as at most so many evenly spaced points, or as the multiples of a step.

    Args:
        reach: How far a set with no end is followed; by default the largest number in the game.
    """
    check_ends(game)
    if points is not None:
        MAX_SET.require(points)
    sizes = [
        abs(rounded(own)) for formula in _formulas(game) for own in formula.nodes() if own.is_number
    ]
    far = number(reach or max([*sizes, Fraction(1)]))
    moves = tuple(
        _stepped(move, points, step, far) if move.is_real else move for move in game.moves
    )
    moves = _where_defined(replace(game, moves=moves), [move.is_real for move in game.moves])
    steps = {
        str(amount_label(rounded(own.among.step)))
        for own, move in zip(moves, game.moves, strict=True)
        if move.is_real
        and not move.is_draw
        and isinstance(own.among, Interval)
        and own.among.step
        and own.among.step.is_number
    }
    size = f"with steps of {steps.pop()}" if len(steps) == 1 else f"of up to {points} points"
    title = f"{game.title or 'The game'}, on a grid {size if points or not steps else 'with steps'}"
    return replace(game, moves=moves, title=title, text="")


def _where_defined(grid: Description, were_real: Sequence[bool]) -> tuple[Move, ...]:
    """Without the lowest or highest points, if a payoff such as x/(x + y) has no value there."""
    moves = grid.moves
    if any(move.needs for move in moves):
        return moves
    flat = grid.in_classes({group: [ONE, size - 1] for group, size in grid.groups.items()})
    for end in (0, -1):
        corner = {move.name: move.choices.values[end] for move in flat.moves}
        if any(substituted(own, corner) is UNDEFINED for own in flat.payoffs.values()):
            moves = tuple(
                _shortened(move, end) if is_real else move
                for move, is_real in zip(moves, were_real, strict=True)
            )
    return moves


def _shortened(move: Move, end: int) -> Move:
    assert isinstance(move.among, Interval)
    low, high, step = move.among.formulas
    return replace(
        move,
        among=replace(move.among, high=high - step) if end else replace(move.among, low=low + step),
    )


def _formulas(game: Description) -> Iterator[Formula]:
    yield from game.payoffs.values()
    yield from (own for move in game.moves for own in move.among.formulas)


def _stepped(move: Move, points: int | None, step: Fraction | None, far: Formula) -> Move:
    assert isinstance(move.among, Interval)
    low = move.among.low or (make("min", move.among.high - far, -far) if move.among.high else -far)
    high = move.among.high or (make("max", low + far, far) if move.among.low else far)
    width = high - low
    if step is not None:
        own = number(step)
    elif width.names:
        assert points
        own = make("if", width, width / (points - 1), ONE)
    else:
        assert points
        own = number(_round_step(rounded(width), points - 1))
    if move.is_draw and move.has_prior:
        # Each point stands for the interval around it.
        return replace(move, among=Interval(low + own / 2, high, own, uniform=True))
    return replace(move, among=Interval(low, high, own))


def _round_step(width: Fraction, most: int) -> Fraction:
    """A round step that divides the width into at least half as many parts as it may, or any."""
    if not width:
        return Fraction(1)
    # The logarithm of a whole number is taken at any size, and that of a fraction only as a float.
    size = math.log10(width.numerator) - math.log10(width.denominator * most)
    unit = Fraction(10) ** math.floor(size)
    steps = (own * scale for scale in (unit, 10 * unit) for own in _ROUND_STEPS)
    return next(
        (own for own in steps if most / 2 <= width / own <= most and not width % own), width / most
    )
