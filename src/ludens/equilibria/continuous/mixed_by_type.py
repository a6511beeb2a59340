"""Mixed equilibria of contests between like players, each with one of finitely many private types.

The types spread their choices over intervals that adjoin, the weakest first (Maskin and Riley
1985). If losing costs the weakest nothing, it makes the one choice at which winning is worth
nothing. A candidate is kept only if no type of any player can earn more against it.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

from flint import fmpq

from ludens.equilibria.continuous.groups import Flat
from ludens.equilibria.continuous.mixed import (
    Mixture,
    Side,
    crowd_of,
    farthest_root,
    mixture_with,
    surest_loss,
)
from ludens.equilibria.continuous.plays import Case, Play, Rule, chances_of
from ludens.games.description import Move
from ludens.games.formulas import ONE
from ludens.numerics.real_algebra import roots
from ludens.numerics.real_algebra.reals import Intractable, Undefined, Value, compare
from ludens.runtime.limits.language import MAX_MIXING

# Each value of a draw, with its probability.
Prior = Sequence[tuple[Value, Value]]


@dataclass(frozen=True)
class _Interval:
    """Where one type mixes, from its weakest choice to its strongest.

    Attributes:
        level: What each of those choices earns.
        weaker: The chance of a weaker type.
    """

    side: Side
    direction: int
    start: Value
    end: Value
    level: Value
    weaker: Value
    chance: Value

    def winning(self, choice: Value) -> Value:
        """The chance of winning that makes the type indifferent."""
        won, lost = (self.side.beside(choice, own * self.direction) for own in (-1, 1))
        return (self.level - lost) / (won - lost)


def mixed_by_type(flat: Flat) -> Play | None:
    whole = flat.whole
    if len(whole.payoffs) != 2 - bool(whole.groups) or len(whole.moves) != 2 * len(whole.payoffs):
        return None
    if not (crowd := crowd_of(whole, {}) if whole.groups else (fmpq(1), 0)):
        return None
    pair = whole.in_classes({group: [ONE, size - 1] for group, size in whole.groups.items()})
    moves, draws = ([own for own in pair.moves if own.is_draw == kind] for kind in (False, True))
    if len({move.owner for move in moves}) != 2 or len(draws) != 2:
        return None
    if any(own.needs or own.when is not ONE or own.is_real == own.is_draw for own in pair.moves):
        return None
    draws.sort(key=lambda draw: not _sees(moves[0], draw))
    sides = [Side(a, b, pair.payoffs[str(a.owner)], {}) for a, b in (moves, moves[::-1])]
    for side, own, other in zip(sides, draws, draws[::-1], strict=True):
        if not _sees(side.move, own) or _sees(side.move, other) or other.name in side.payoff.names:
            return None
    prior = chances_of(draws[0], {})
    if draws[0].among != draws[1].among or moves[0].among != moves[1].among:
        return None
    if len(prior) > MAX_MIXING or not all(isinstance(own, fmpq) for own, _ in prior):
        return None
    seats = list(zip(sides, draws, strict=True))[: len(whole.payoffs)]
    for direction, order in product([crowd[1]] if crowd[0] != 1 else [1, -1], [1, -1]):
        with suppress(Undefined, Intractable):
            return _play(flat, seats, sorted(prior)[::order], direction, crowd[0])
    return None


def _sees(move: Move, draw: Move) -> bool:
    return draw.owner == move.owner or any(draw.name in own.names for own in move.knows)


def _play(
    flat: Flat, seats: Sequence[tuple[Side, Move]], prior: Prior, direction: int, rivals: Value
) -> Play:
    rules, payoffs = [], []
    intervals = _intervals(*seats[0], prior, direction, rivals)
    faced = _decisive(intervals)
    for side, draw in seats:
        cases = []
        mean: Value = fmpq(0)
        for (value, chance), interval in zip(prior, intervals, strict=True):
            own = _of_type(side.move.name, interval, rivals)
            mean += chance * replace(side, known={draw.name: value}).value(own, faced)
            cases.append(Case(own, {draw.name: value}))
        rules.append(Rule(tuple(sorted(cases, key=lambda case: [*case.values.values()]))))
        payoffs.append(mean)
    moves = [move for move in flat.game.moves if not move.is_draw]
    if flat.whole.groups:
        rules, payoffs = rules * len(moves), payoffs * len(moves)
    paid = {move.owner: own for move, own in zip(moves, payoffs, strict=True)}
    return Play(
        {move.name: own for move, own in zip(moves, rules, strict=True)},
        tuple(paid[who] for who in flat.game.payoffs),
    )


def _intervals(
    side: Side, draw: Move, prior: Prior, direction: int, rivals: Value
) -> list[_Interval]:
    def gain(own: Side, beaten: Value, level: Value, choice: Value) -> Value:
        wins = roots.power(beaten, rivals)
        won, lost = own.beside(choice, -direction), own.beside(choice, direction)
        return wins * won + (1 - wins) * lost - level

    found: list[_Interval] = []
    weaker: Value = fmpq(0)
    for value, chance in prior:
        own = replace(side, known={draw.name: value})
        start, level = (
            (found[-1].end, gain(own, weaker, fmpq(0), found[-1].end))
            if found
            else surest_loss(own, direction)
        )
        end = farthest_root(own, start, direction, partial(gain, own, weaker + chance, level))
        found.append(
            _Interval(own, direction, end if start is None else start, end, level, weaker, chance)
        )
        weaker += chance
    return found


def _decisive(intervals: Sequence[_Interval]) -> Mixture:
    """The distribution of the strongest of the rivals' choices."""
    direction = intervals[0].direction

    def function(choice: Value) -> Value:
        own = next(own for own in intervals if compare(own.end, choice) * direction > 0)
        return own.winning(choice) if direction > 0 else 1 - own.winning(choice)

    low, high = (intervals[0].start, intervals[-1].end)[::direction]
    return mixture_with("rival choice", low, high, function, high)


def _of_type(name: str, own: _Interval, rivals: Value) -> Mixture | Value:
    if not compare(own.start, own.end):
        return own.start

    def function(choice: Value) -> Value:
        share = (roots.power(own.winning(choice), 1 / rivals) - own.weaker) / own.chance
        return share if own.direction > 0 else 1 - share

    low, high = (own.start, own.end)[:: own.direction]
    return mixture_with(name, low, high, function, high)
