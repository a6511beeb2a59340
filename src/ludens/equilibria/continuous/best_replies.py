"""Every pure equilibrium of moves that are made at once, from the players' best replies.

The choices of all but the last player are swept, the last replies, and a profile is kept where
each choice is a best reply. If the moves that follow have several equilibria, a deviation gets the
worst of them for the deviator, which yields all subgame-perfect plays (Harris 1985).
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from ludens.equilibria.continuous.plays import (
    Known,
    Play,
    Plays,
    best_choices,
    each_choice,
    ends_of,
    is_among,
    preceded,
)
from ludens.games.description import Interval, Move
from ludens.games.formulas import ONE, Formula, name
from ludens.numerics.real_algebra.calculus import Maximum, rises_from, supremum
from ludens.numerics.real_algebra.cells import Cell, Piece, joined, moved, sweep
from ludens.numerics.real_algebra.formulas import Exactly, extreme
from ludens.numerics.real_algebra.reals import (
    Finding,
    Intractable,
    Undefined,
    Value,
    Variable,
    compare,
    key,
    session,
    variables_of,
)
from ludens.runtime.limits.language import MAX_SWEPT


class NoEquilibrium(Intractable, Finding):
    """A subgame has none, so the deviations that lead to it have no payoff."""


class _Unbounded(Finding):
    """A player can earn any amount."""


@dataclass(frozen=True)
class Mover:
    """A player, or one type of a player, with its moves in the stage and its payoff."""

    position: int
    moves: tuple[Move, ...]
    payoff: Formula


@dataclass
class Stage:
    """Moves that are made at once.

    Attributes:
        twins: For the move of a player who copies a mover, the move that it copies.
        then: The equilibrium plays of what follows, or None if nothing does. Plays of a last stage
            come without their payoffs.
        worth: For a last stage, a mover's payoff if it is not simply the formula's value.
        has_holes: Whether a choice was passed over since what follows it has no equilibrium.
        ordered: For the move of a player who could trade places with the one before, that one's
            move. Sweeps leave out the profiles in which it is the lower.
    """

    movers: Sequence[Mover]
    twins: Mapping[str, str]
    then: Callable[[Known], Plays] | None = None
    worth: Callable[[Mover, Known], Value] = lambda mover, known: Exactly(known)(mover.payoff)
    has_holes: bool = False
    ordered: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # A line that does not apply would wipe out the value from the one that does.
        for own, lines in Counter(move.name for move in self.moves).items():
            if lines > 1:
                raise Intractable(f"the set of {own} is not settled before the choices begin")

    @property
    def moves(self) -> list[Move]:
        return [move for mover in self.movers for move in mover.moves]

    @property
    def is_box(self) -> bool:
        """Whether every choice is from an interval that no other choice of the stage changes."""
        names = {move.name for move in self.moves}
        return all(
            own.is_real and own.when is ONE and own.needs.isdisjoint(names) for own in self.moves
        )

    def with_twins(self, choices: Known) -> dict[str, Any]:
        return {
            **choices,
            **{twin: choices[own] for twin, own in self.twins.items() if own in choices},
        }

    def equilibria(self, known: Known) -> Plays:
        last = self._last()
        swept = [mover for mover in self.movers if mover not in last]
        if sum(move.is_real for mover in swept for move in mover.moves) > MAX_SWEPT + bool(
            self.ordered
        ):
            raise Intractable("there are too many choices at once")

        def chosen(moves: Sequence[Move], known: Known) -> Plays:
            if not moves:
                return self._completed(last, swept, known)
            depth = len(session().swept)

            def onward(value: Any) -> Plays:
                own = self.with_twins({moves[0].name: value})
                try:
                    return preceded(
                        own,
                        self._tolerant(
                            moves[0], depth, lambda: chosen(moves[1:], {**known, **own})
                        ),
                    )
                except Undefined:
                    return []

            move = moves[0]
            if isinstance(move.among, Interval) and move.name in self.ordered:
                move = replace(move, among=replace(move.among, low=name(self.ordered[move.name])))
            return each_choice(move, known, onward)

        return chosen([move for mover in swept for move in mover.moves], known)

    def _last(self) -> list[Mover]:
        """Movers who do not matter to each other, and so need no sweep."""
        found: list[Mover] = []
        for mover in reversed(self.movers):
            names = {move.name for move in mover.moves}
            if names.isdisjoint(self.twins.values()) and not any(
                self.then
                or names & own.payoff.names
                or mover.payoff.names & {m.name for m in own.moves}
                for own in found
            ):
                found.append(mover)
        return found

    def _tolerant(self, move: Move, depth: int, work: Callable[[], Any]) -> Any:
        """As textbooks do, pass over a single choice after which there is no equilibrium."""
        try:
            return work()
        except NoEquilibrium:
            if not move.is_real or len(session().swept) > depth:
                raise
            self.has_holes = True
            raise Undefined from None

    def _completed(self, last: Sequence[Mover], swept: Sequence[Mover], known: Known) -> Plays:
        plays = self.then(known) if self.then and not last else [Piece(Play())]
        # Local conditions come first, since they cut the sweeps into far fewer cells.
        locally = bool(swept) and not self.then
        for mover in last:
            replies = self.replies(mover, known, locally=locally and len(mover.moves) == 1)[1]
            plays = [
                Piece(new.result, own.ranges + new.ranges)
                for own in plays
                for new in preceded(own.result.choices, replies)
            ]
        for later, before in self.ordered.items():
            if later not in known and before in known:
                plays = [
                    kept
                    for play in plays
                    for kept in play.where(partial(_is_at_least, later, known[before]))
                ]
        if not swept:
            return plays
        unsure = [*reversed(swept), *(last if locally else ())]
        return [
            kept for own in plays for kept in own.where(partial(self.is_equilibrium, unsure, known))
        ]

    def is_equilibrium(self, movers: Sequence[Mover], known: Known, play: Play) -> bool:
        """Whether these movers all make best replies."""
        names = {*(move.name for move in self.moves), *self.twins}
        known = {**known, **{move: own for move, own in play.choices.items() if move in names}}
        try:
            if not self.then and any(self._gains_nearby(mover, known) for mover in movers):
                return False
            return all(self._is_best(mover, known, play) for mover in movers)
        except (Undefined, _Unbounded):
            return False

    def _gains_nearby(self, mover: Mover, known: Known) -> bool:
        move = mover.moves[-1]
        if not move.is_real or (choice := known[move.name]) is None:
            return False
        return any(
            (end is None or compare(end, choice) == side)
            and rises_from(choice, side, lambda own: self.worth(mover, {**known, move.name: own}))
            for end, side in zip(ends_of(move, known), (-1, 1), strict=True)
        )

    def _is_best(self, mover: Mover, known: Known, play: Play) -> bool:
        best = self.search(mover, known)
        if best.value is None:
            return False
        # Comparing choices notes far simpler polynomials than comparing payoffs does.
        if len(mover.moves) == 1 and (not self.then or _is_level(mover, self.then(known))):
            return is_among(known[mover.moves[0].name], best)
        own = play.payoffs[mover.position] if self.then else self.worth(mover, known)
        return compare(own, best.value) >= 0

    def search(
        self, mover: Mover, known: Known, done: int = 0, *, locally: bool = False
    ) -> Maximum[Plays]:
        """The most that the mover can be sure of, by its move after the first `done`."""
        move, depth = mover.moves[done], len(session().swept)

        def value(known: Known) -> tuple[Value | None, Plays]:
            if done + 1 < len(mover.moves):
                return self._replies(mover, known, done + 1)
            if not self.then:
                return self.worth(mover, known), [Piece(Play())]
            return _worst(mover, plays := self.then(known)), plays

        return best_choices(
            move,
            known,
            lambda own: self._tolerant(move, depth, lambda: value({**known, move.name: own})),
            locally=locally,
        )

    def replies(
        self, mover: Mover, known: Known, *, locally: bool = False
    ) -> tuple[Value | None, Plays]:
        """The supremum of the mover's payoff, and the plays in which it earns at least that."""
        try:
            return self._replies(mover, known, 0, locally=locally)
        except (Undefined, _Unbounded):
            return None, []

    def _replies(
        self, mover: Mover, known: Known, done: int, *, locally: bool = False
    ) -> tuple[Value, Plays]:
        best, move = self.search(mover, known, done, locally=locally), mover.moves[done].name
        if (top := best.value) is None:
            raise Undefined if best.is_empty else _Unbounded

        def enough(plays: Sequence[Piece[Play]]) -> Plays:
            return [
                kept
                for own in plays
                for kept in own.where(lambda play: compare(play.payoffs[mover.position], top) >= 0)
            ]

        def enough_at(plays: Plays, variable: Variable, value: Value) -> Plays:
            return enough(moved(plays, {variable: value}))

        cells: list[Cell[Sequence[Piece[Play]]]] = []
        for position, cell in enumerate(best.cells):
            plays = preceded({move: cell.value}, cell.result.result or [])
            if _is_level(mover, plays):
                cells.append(
                    Cell(cell.value, plays if position in best.reached else [], cell.range)
                )
            elif own := cell.range:
                cells += sweep(
                    move,
                    own.low,
                    own.high,
                    partial(enough_at, plays, own.variable),
                    own.closed,
                )
            else:
                cells.append(Cell(cell.value, enough(plays)))
        return top, joined(cells)


def _is_at_least(move: str, least: Value, play: Play) -> bool:
    return compare(play.choices[move], least) >= 0


def _is_level(mover: Mover, plays: Plays) -> bool:
    """Whether the mover earns the same in all of them."""
    payoffs = [own.result.payoffs[mover.position] for own in plays if own.result.payoffs]
    ranging = {own.variable for play in plays for own in play.ranges}
    return len({*map(key, payoffs)}) < 2 and not any(variables_of(own) & ranging for own in payoffs)


def _worst(mover: Mover, plays: Plays) -> Value:
    losses = [supremum(Piece(-own.result.payoffs[mover.position], own.ranges)) for own in plays]
    if any(own is None for own in losses):
        raise Intractable("payoffs have no bound")
    return -extreme([own for own in losses if own is not None], 1)
