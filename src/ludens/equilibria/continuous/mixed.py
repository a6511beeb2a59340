"""Exact mixed equilibria where payoffs jump as one player's choice passes the other's.

Each distribution makes the rival indifferent over an interval. In a contest, such as an all-pay
auction or a price war with loyal buyers, what a player gets depends on the rival only by who wins
(Siegel 2009). In a war of attrition the loser's choice sets the winner's cost. A candidate is kept
only if no choice at all earns more against it.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from flint import fmpq

from ludens.equilibria.continuous.groups import Flat, decisive_side, is_rank, playing_alike
from ludens.equilibria.continuous.plays import Case, Known, Play, Rule, ends_of
from ludens.games.description import Description, Move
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
from ludens.runtime.limits.language import MAX_MIXING


@dataclass(frozen=True)
class Mixture:
    """A distribution: its function over an interval, and its atoms with their probabilities."""

    function: Rule
    atoms: tuple[tuple[Value, Value], ...]

    @property
    def ends(self) -> tuple[End, End]:
        return self.function.cases[0].ranges[0].low, self.function.cases[-1].ranges[0].high


@dataclass(frozen=True)
class Side:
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

    def value(self, own: Mixture | Value, other: Mixture) -> Value:
        return _best_value(self.move, self.payoff, self.known, own, {self.rival.name: other})


def _mean(payoff: Formula, known: Known, mixtures: Mapping[str, Mixture]) -> Value:
    if not mixtures:
        return Exactly(known)(payoff)
    (name, first), *rest = mixtures.items()
    return stieltjes(
        name,
        first.ends,
        first.function.at,
        first.atoms,
        lambda own: [_mean(payoff, {**known, name: own}, dict(rest))],
    )[0]


def _best_value(
    move: Move, payoff: Formula, known: Known, own: Mixture | Value, others: Mapping[str, Mixture]
) -> Value:
    """What the mover earns. Raises `Undefined` unless its own choice is a best reply."""

    def earns(choice: Value) -> Value:
        return _mean(payoff, {**known, move.name: choice}, others)

    best = maximum(move.name, *ends_of(move, known), lambda x: (earns(x), None)).value
    if best is None:
        raise Undefined

    def check(choice: Value) -> None:
        if compare(earns(choice), best):
            raise Undefined

    if isinstance(own, Mixture):
        sweep(move.name, *own.ends, check, points=False)
    for choice in [point for point, _ in own.atoms] if isinstance(own, Mixture) else [own]:
        check(choice)
    return best


def mixed_equilibrium(flat: Flat, known: Known) -> Play | None:
    """One in which two players mix, or a group in which only one rival's choice matters."""
    whole, crowd = flat.whole, None
    names = frozenset(move.name for move in whole.moves)
    nodes = (own for payoff in whole.payoffs.values() for own in payoff.nodes())
    is_plain = len(whole.moves) == len(whole.payoffs) and all(
        own.is_real and not own.is_draw and own.when is ONE and not own.needs & names
        for own in whole.moves
    )
    if not (is_plain and any(own.is_condition and own.names & names for own in nodes)):
        return None
    if not whole.groups:
        return _of_two_among(whole, known) if len(names) <= MAX_MIXING else None
    if len(names) > 1 or not (crowd := crowd_of(whole, known)):
        return None
    pair = playing_alike(whole).game
    if play := _of_pair(pair.moves, list(pair.payoffs.values()), known, crowd):
        choices = dict.fromkeys(
            (own.name for own in flat.game.moves), play.choices[pair.moves[0].name]
        )
        return Play(choices, play.payoffs[:1] * len(flat.game.payoffs))
    return None


def crowd_of(game: Description, known: Known) -> tuple[Value, int] | None:
    """A member's number of rivals and their `decisive_side`, if only one of them matters."""
    ((group, size),) = game.groups.items()
    nodes = game.payoffs[group].nodes()
    is_summed = any(own.operation == "over" and not is_rank(own, game) for own in nodes)
    side = decisive_side(game, group) * (not is_summed) or int(size.value == 2)
    return (Exactly(known)(size) - 1, side) if side else None


def _of_two_among(game: Description, known: Known) -> Play | None:
    """Any others stay out of the contest, all at the low or all at the high ends of their sets."""
    payoffs = {move.name: game.payoffs[str(move.owner)] for move in game.moves}
    for pair in combinations(game.moves, 2):
        rest = [move for move in game.moves if move not in pair]
        for end in (0, 1) if rest else (0,):
            idle = {move.name: ends_of(move, known)[end] for move in rest}
            if any(own is None for own in idle.values()):
                continue
            at = {**known, **idle}
            if not (play := _of_pair(pair, [payoffs[own.name] for own in pair], at, None)):
                continue
            paid = {move.owner: own for move, own in zip(pair, play.payoffs, strict=True)}
            with suppress(Undefined, Intractable):
                for own in rest:
                    choice, payoff = at[own.name], payoffs[own.name]
                    paid[own.owner] = _best_value(own, payoff, at, choice, play.choices)
                return Play(play.choices | idle, tuple(paid[who] for who in game.payoffs))
    return None


def _of_pair(
    moves: Sequence[Move], payoffs: Sequence[Formula], known: Known, crowd: tuple[Value, int] | None
) -> Play | None:
    """If the second stands for several rivals, `crowd` is their number and `decisive_side`."""
    sides = [Side(moves[0], moves[1], payoffs[0], known)]
    sides.append(sides[0] if crowd else Side(moves[1], moves[0], payoffs[1], known))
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


def _contest(sides: Sequence[Side], first: int, direction: int) -> Iterator[Mixture]:
    """The `first` player earns what losing makes sure of. Winning lies in the `direction`."""
    side = sides[first]
    start, sure = surest_loss(side, direction)
    if start is None:
        raise Undefined
    reach = farthest_root(side, start, direction, lambda own: side.beside(own, -direction) - sure)
    for own in sides:
        level = own.beside(reach, -direction)

        def function(choice: Value, own: Side = own, level: Value = level) -> Value:
            above = own.beside(choice, 1)
            if not sign(jump := own.beside(choice, -1) - above):
                raise Undefined
            return (level - above) / jump

        support = (start, reach)[::direction]
        yield mixture_with(own.rival.name, support[0], support[1], function, support[1])


def surest_loss(side: Side, direction: int) -> tuple[Value | None, Value]:
    """The best choice for a player who will lose, or None if many are, and what it earns."""
    losing = maximum(
        "choice", *ends_of(side.move, side.known), lambda own: (side.beside(own, direction), None)
    )
    if losing.value is None or not losing.reached:
        raise Undefined
    cell = losing.cells[losing.reached[0]]
    return None if losing.reached[1:] or cell.range else cell.value, losing.value


def farthest_root(
    side: Side, start: Value | None, direction: int, function: Callable[[Value], Value]
) -> Value:
    """Among the player's choices past `start`, or among all of them, in this direction."""
    low, high = ends_of(side.move, side.known)
    if start is not None:
        low, high = (start, high) if direction > 0 else (low, start)
    closed = (start is None or direction < 0, start is None or direction > 0)
    found = joined(
        sweep("choice", low, high, lambda own: [] if sign(function(own)) else [Piece(own)], closed)
    )
    if not found or (farthest := found[-(direction > 0)]).ranges:
        raise Undefined
    return farthest.result


def _attrition(sides: Sequence[Side], *_: int) -> Iterator[Mixture]:
    """Waiting a moment longer costs just what the chance that the rival quits in it is worth."""
    for side in sides:
        low, last = ends_of(side.move, side.known)
        if low is None:
            raise Undefined

        def hazard(choice: Any, side: Side = side) -> tuple[list[Value], None]:
            losing = side.beside(choice, 1)
            if not sign(prize := side.beside(choice, -1) - losing):
                raise Undefined
            return [-derivative(losing, choice.symbols[0]) / prize], None

        def is_final(choice: Value, side: Side = side, last: Any = last) -> list[Piece[Value]]:
            return [] if compare(side.beside(choice, 1), side.pays(last, last)) else [Piece(choice)]

        # With a deadline nobody quits just before it, where staying to share is better.
        stops = [] if last is None else joined(sweep("choice", low, last, is_final, (False, False)))
        if last is not None and (len(stops) != 1 or stops[0].ranges):
            raise Undefined

        def function(choice: Value, low: Value = low, hazard: Any = hazard) -> Value:
            return 1 - roots.exp(-integrals("time", low, choice, hazard)[0][0])

        yield mixture_with(side.rival.name, low, stops[0].result if stops else None, function, last)


def mixture_with(name: str, low: Value, high: End, function: Any, last: End) -> Mixture:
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
    return mixture_with(
        decisive.function.cases[0].ranges[0].variable.name, low, high, function, high
    )
