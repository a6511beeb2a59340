"""The rest of a game after some moves, and which of its moves come next, at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ludens.games.description import Description, Move
from ludens.games.formulas import UNMADE, ZERO, Formula, substituted
from ludens.numerics.real_algebra.reals import Intractable


@dataclass(frozen=True)
class Turn:
    """A move that is still to come.

    Attributes:
        knows: The moves that the mover will know, apart from what its turns until then add.
        unseen: The moves so far that it does not know.
    """

    move: Move
    knows: frozenset[str]
    unseen: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Subgame:
    """Finite moves are worked into the formulas. Real ones stay as names, which have values.

    Attributes:
        twins: For the move of a player who copies another in equilibrium, the move it copies.
    """

    turns: tuple[Turn, ...]
    payoffs: tuple[Formula, ...]
    players: tuple[str, ...]
    twins: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, game: Description, twins: Mapping[str, str]) -> "Subgame":
        """The whole of a game that has no groups, and in which movers know only whole moves."""
        turns = tuple(Turn(move, frozenset(own.value for own in move.knows)) for move in game.moves)
        whole = cls(turns, tuple(game.payoffs.values()), game.players, tuple(twins.items()))
        return whole.given({})

    @cached_property
    def live(self) -> tuple[str, ...]:
        """The letters and earlier moves that still matter."""
        names = frozenset().union(
            *(own.names for own in self.payoffs), *(own.move.needs for own in self.turns)
        )
        return tuple(sorted(names - {own.move.name for own in self.turns}))

    @cached_property
    def choices(self) -> list[Move]:
        return [own.move for own in self.turns if not own.move.is_draw]

    @cached_property
    def draws(self) -> list[Move]:
        return [own.move for own in self.turns if own.move.is_draw]

    @cached_property
    def knowledge(self) -> list[frozenset[str]]:
        """For each of `choices`, all that the mover knows."""
        known: dict[str | None, frozenset[str]] = {}
        found = []
        for turn in self.turns:
            before = known.get(turn.move.owner, frozenset()) | turn.knows
            found += [before] * (not turn.move.is_draw)
            known[turn.move.owner] = before | {turn.move.name}
        return found

    def payoff_of(self, move: Move) -> Formula:
        return self.payoffs[self.players.index(str(move.owner))]

    def given(self, values: Mapping[str, Formula]) -> "Subgame":
        """With values for some names, and without the moves that can then no longer be made."""
        values, turns = dict(values), list[Turn]()
        for position, turn in enumerate(self.turns):
            if (move := turn.move.given(values)).when is not ZERO:
                turns.append(replace(turn, move=move))
            elif all(own.move.name != move.name for own in (*turns, *self.turns[position + 1 :])):
                values.setdefault(move.name, UNMADE)
        payoffs = tuple(substituted(own, values) for own in self.payoffs)
        return replace(self, turns=tuple(turns), payoffs=payoffs)

    def after(self, made: Sequence[Move], values: Mapping[str, Formula]) -> "Subgame":
        """Once these moves are past. Those that are finite, or were not made, have values."""
        turns, names = [], {move.name for move in made if values.get(move.name) is not UNMADE}
        told: dict[str | None, frozenset[str]] = {}
        for turn in self.turns:
            owner, name = turn.move.owner, turn.move.name
            if any(turn.move is move for move in made):
                if name in names:
                    told[owner] = told.get(owner, frozenset()) | turn.knows | {name}
            elif name not in names:
                knows = turn.knows | told.get(owner, frozenset()) if owner else turn.knows
                chosen = {move.name for move in made if move.name in names and not move.is_draw}
                turns.append(Turn(turn.move, knows, (turn.unseen | chosen) - knows))
        waiting = {turn.move.name for turn in turns}
        return replace(self, turns=tuple(turns)).given(
            {k: v for k, v in values.items() if k not in waiting}
        )

    @cached_property
    def stage(self) -> list[Move]:
        """The choices that are made before any player learns of another's, all at once."""
        owners = {move.name: move.owner for move in self.choices}
        found: list[Move] = []
        for move, knows in zip(self.choices, self.knowledge, strict=True):
            seen = (knows | move.needs) & owners.keys() - {move.name}
            early = {own.name for own in found if own.owner == move.owner}
            if seen <= early:
                found.append(move)
        return found[:1] if len({move.owner for move in found}) == 1 else found

    def check_observed(self, finite: frozenset[str]) -> None:
        """Refuse a stage whose movers have missed an earlier choice that matters."""
        turns = (turn for turn in self.turns if not turn.move.is_draw)
        for turn, knows in zip(turns, self.knowledge, strict=True):
            if turn.move in self.stage and (turn.unseen - knows) & {*finite, *self.live}:
                raise Intractable(
                    f"{turn.move.owner} sees some of the earlier choices, but not all"
                )

    def informed(self, draw: Move) -> list[bool]:
        """For each of `choices`, whether the mover knows a draw."""
        return [
            draw.name in knows | move.needs
            for move, knows in zip(self.choices, self.knowledge, strict=True)
        ]
