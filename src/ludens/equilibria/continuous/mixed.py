"""Exact mixed equilibria where payoffs jump as one player's choice passes the other's.

Each distribution makes the rival indifferent over an interval. In a contest, such as an all-pay
auction or a price war with loyal buyers, what a player gets depends on the rival only by who wins
(Siegel 2009). In a war of attrition the loser's choice sets the winner's cost. A candidate is kept
only if no choice at all earns more against it.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from flint import fmpq

from ludens.equilibria.continuous.groups import Flat, decisive_side, is_rank, playing_alike
from ludens.equilibria.continuous.plays import Case, Known, Play, Rule, ends_of
from ludens.games.description import Move
from ludens.games.formulas import ONE, Formula
from ludens.numerics.real_algebra import roots
from ludens.numerics.real_algebra.calculus import integrals, limit, maximum, stieltjes
from ludens.numerics.real_algebra.cells import End, Piece, Range, joined, just_above, sweep, written
from ludens.numerics.real_algebra.formulas import Exactly
from ludens.numerics.real_algebra.reals import (
    Intractable,
    Undefined,
    Value,
    compare,
    derivative,
    sign,
)


@dataclass(frozen=True)
class Mixture:
    """A distribution: its function over an interval, and its atoms with their probabilities."""

    function: Rule
    atoms: tuple[tuple[Value, Value], ...]

    @property
    def ends(self) -> tuple[End, End]:
        return self.function.cases[0].ranges[0].low, self.function.cases[-1].ranges[0].high


@dataclass(frozen=True)
class _Side:
    """A player, and the move of its one rival or of the rival who matters."""

    move: Move
    rival: Move
    payoff: Formula
    known: Known

    def pays(self, own: Value, other: Value) -> Value:
        return Exactly({**self.known, self.move.name: own, self.rival.name: other})(self.payoff)

    def beside(self, own: Value, side: int) -> Value:
        """The payoff as the rival's choice tends to its own from below (-1) or above (1)."""

        def near(step: Any) -> Value | None:
            return limit(self.pays(own, own + side * step), step.symbols[0], fmpq(0), -1)

        if (value := just_above("step", near)) is None:
            raise Undefined
        return value

    def against(self, mixture: Mixture, own: Value) -> Value:
        (mean,) = stieltjes(
            "rival",
            mixture.ends,
            mixture.function.at,
            mixture.atoms,
            lambda other: [self.pays(own, other)],
        )
        return mean

    def value(self, own: Mixture, other: Mixture) -> Value:
        """What the player earns. Raises `Undefined` unless its mixture is a best reply."""
        best = maximum(
            self.move.name,
            *ends_of(self.move, self.known),
            lambda x: (self.against(other, x), None),
        ).value
        if best is None:
            raise Undefined

        def check(choice: Value) -> None:
            if compare(self.against(other, choice), best):
                raise Undefined

        sweep(self.move.name, *own.ends, check, points=False)
        for choice, _ in own.atoms:
            check(choice)
        return best


def mixed_equilibrium(flat: Flat, known: Known) -> Play | None:
    """For two players, or for one group in which only the highest or the lowest rival matters."""
    whole, crowd = flat.whole, None
    names = frozenset(move.name for move in whole.moves)
    nodes = [own for payoff in whole.payoffs.values() for own in payoff.nodes()]
    is_pair = len(whole.moves) == len(whole.payoffs) == 2 - bool(whole.groups)
    is_plain = all(
        own.is_real and not own.is_draw and own.when is ONE and not own.needs & names
        for own in whole.moves
    )
    if not (is_pair and is_plain and any(own.is_condition and own.names & names for own in nodes)):
        return None
    for group, size in whole.groups.items():
        is_summed = any(own.operation == "over" and not is_rank(own, whole) for own in nodes)
        if not (side := decisive_side(whole, group) * (not is_summed) or int(size.value == 2)):
            return None
        crowd = Exactly(known)(size) - 1, side
    pair = playing_alike(whole).game
    if not (
        play := _of_pair(
            pair.moves, [pair.payoffs[str(own.owner)] for own in pair.moves], known, crowd
        )
    ):
        return None
    # Any further members of a group are as its first.
    first, paid = (
        pair.moves[0],
        dict(zip((own.owner for own in pair.moves), play.payoffs, strict=True)),
    )
    choices = {
        own.name: play.choices.get(own.name, play.choices[first.name]) for own in flat.game.moves
    }
    return Play(choices, tuple(paid.get(who, play.payoffs[0]) for who in flat.game.payoffs))


def _of_pair(
    moves: Sequence[Move], payoffs: Sequence[Formula], known: Known, crowd: tuple[Value, int] | None
) -> Play | None:
    """If the second stands for several rivals, `crowd` is their number and `decisive_side`."""
    sides = [_Side(moves[0], moves[1], payoffs[0], known)]
    sides.append(sides[0] if crowd else _Side(moves[1], moves[0], payoffs[1], known))
    for make, leader, direction in (
        (_contest, 0, 1),
        (_contest, 1, 1),
        (_contest, 0, -1),
        (_contest, 1, -1),
        (_attrition, 0, 1),
    ):
        with suppress(Undefined, Intractable):
            # Each is the mixture that a player faces.
            faced = list(make(sides, leader, direction))
            values = tuple(
                side.value(own, other)
                for side, own, other in zip(sides, faced[::-1], faced, strict=True)
            )
            own = [_of_one(faced[0], *crowd)] * 2 if crowd else faced[::-1]
            return Play(
                {move.name: mixture for move, mixture in zip(moves, own, strict=True)}, values
            )
    return None


def _contest(sides: Sequence[_Side], first: int, direction: int) -> Iterator[Mixture]:
    """The `first` player earns what losing makes sure of. Winning lies in the `direction`."""
    side = sides[first]
    low, high = ends_of(side.move, side.known)
    losing = maximum("choice", low, high, lambda own: (side.beside(own, direction), None))
    if (
        len(losing.reached) != 1
        or (cell := losing.cells[losing.reached[0]]).range
        or losing.value is None
    ):
        raise Undefined
    sure, start = losing.value, cell.value

    def breaks_even(own: Value) -> list[Piece[Value]]:
        return [] if compare(side.beside(own, -direction), sure) else [Piece(own)]

    ends = (start, high) if direction > 0 else (low, start)
    reaches = joined(sweep("choice", ends[0], ends[1], breaks_even, (direction < 0, direction > 0)))
    if not reaches or (farthest := reaches[-(direction > 0)]).ranges:
        raise Undefined
    for own in sides:
        level = own.beside(farthest.result, -direction)

        def function(choice: Value, own: _Side = own, level: Value = level) -> Value:
            above = own.beside(choice, 1)
            if not sign(jump := own.beside(choice, -1) - above):
                raise Undefined
            return (level - above) / jump

        support = (start, farthest.result)[::direction]
        yield _mixture(own.rival.name, support[0], support[1], function, support[1])


def _attrition(sides: Sequence[_Side], *_: int) -> Iterator[Mixture]:
    """Waiting a moment longer costs just what the chance that the rival quits in it is worth."""
    for side in sides:
        low, last = ends_of(side.move, side.known)
        if low is None:
            raise Undefined

        def hazard(choice: Any, side: _Side = side) -> tuple[list[Value], None]:
            losing = side.beside(choice, 1)
            if not sign(prize := side.beside(choice, -1) - losing):
                raise Undefined
            return [-derivative(losing, choice.symbols[0]) / prize], None

        def is_final(choice: Value, side: _Side = side, last: Any = last) -> list[Piece[Value]]:
            return [] if compare(side.beside(choice, 1), side.pays(last, last)) else [Piece(choice)]

        # With a deadline nobody quits just before it, where staying to share is better.
        stops = [] if last is None else joined(sweep("choice", low, last, is_final, (False, False)))
        if last is not None and (len(stops) != 1 or stops[0].ranges):
            raise Undefined

        def function(choice: Value, low: Value = low, hazard: Any = hazard) -> Value:
            return 1 - roots.exp(-integrals("time", low, choice, hazard)[0][0])

        yield _mixture(side.rival.name, low, stops[0].result if stops else None, function, last)


def _mixture(name: str, low: Value, high: End, function: Any, last: End) -> Mixture:
    """The distribution with this function between the ends. What is left over goes to `last`."""

    def rising(choice: Any) -> Value:
        if sign(derivative(value := function(choice), choice.symbols[0])) <= 0:
            raise Undefined
        return value

    cases: list[Case] = []
    reached: Value | None = fmpq(0)
    atoms: list[tuple[Any, Value]] = []
    for cell in sweep(name, low, high, rising, points=False):
        own = cell.range
        assert own
        start = limit(cell.result, own.variable, own.low, -1)
        if start is None or reached is None:
            raise Undefined
        atoms.append((own.low, start - reached))
        reached = limit(cell.result, own.variable, own.high, 1)
        if cases and written(cases[-1].choice) == written(cell.result):
            own = Range(own.variable, cases.pop().ranges[0].low, own.high)
        cases.append(Case(cell.result, ranges=(own,)))
    if reached is None or not cases:
        raise Undefined
    atoms.append((last, 1 - reached))
    kept = [(point, chance) for point, chance in atoms if sign(chance)]
    if any(point is None or sign(chance) < 0 for point, chance in kept):
        raise Undefined
    return Mixture(Rule(tuple(cases)), tuple(kept))


def _of_one(decisive: Mixture, rivals: Value, direction: int) -> Mixture:
    """From the distribution of the highest or lowest of several choices to that of each."""
    if isinstance(rivals, fmpq) and rivals == 1:
        return decisive
    if decisive.atoms:
        raise Undefined

    def function(choice: Value) -> Value:
        chance = decisive.function.at(choice)
        return (
            roots.power(chance, 1 / rivals)
            if direction > 0
            else 1 - roots.power(1 - chance, 1 / rivals)
        )

    low, high = decisive.ends
    assert low is not None
    return _mixture(decisive.function.cases[0].ranges[0].variable.name, low, high, function, high)
