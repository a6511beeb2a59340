"""One match, move by move."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ludens.games.numbers import Floats
from ludens.repeated.conditions import Conditions
from ludens.repeated.plain import Moves
from ludens.results import Block, Result, Table, Text
from ludens.results.values import counted, number_text

_MAX_ROWS = 200

Labels = tuple[list[str], ...]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Transcript(Result):
    """A match. `chosen`, `played`, `seen` and `payoffs` are indexed by player, then by round.

    Attributes:
        complete: False if these are only the first rounds of a longer match.
        expected: The pair's scores in the tournament.
    """

    names: tuple[str, str]
    conditions: Conditions
    moves: Moves
    complete: bool
    expected: tuple[float, float]

    def _labels(self, stage: int) -> Labels:
        return tuple(
            [actions[move] for move in self.moves[:, stage, player].tolist()]
            for player, actions in enumerate(self.conditions.game.actions)
        )

    @property
    def chosen(self) -> Labels:
        return self._labels(0)

    @property
    def played(self) -> Labels:
        """The moves after noise."""
        return self._labels(1)

    @property
    def seen(self) -> Labels:
        """What the opponent took each of the player's moves to be."""
        return self._labels(2)

    @property
    def payoffs(self) -> Floats:
        return self.conditions.game.floats[:, self.moves[:, 1, 0], self.moves[:, 1, 1]]

    def content(self) -> Mapping[str, Any]:
        keys = ("names", "chosen", "played", "seen", "payoffs", "complete")
        return {
            **{key: getattr(self, key) for key in keys},
            "cooperative_actions": self.conditions.cooperative_actions,
        }

    def __repr__(self) -> str:
        return f"<Transcript of {self.heading()}, {counted(len(self.moves), 'round')}>"

    def heading(self) -> str:
        return " against ".join(self.names)

    def describe(self) -> Sequence[Block]:
        cells = [
            [_cell(*move) for move in zip(*stages, strict=True)]
            for stages in zip(self.chosen, self.played, self.seen, strict=True)
        ]
        # A run of like rounds takes one row.
        starts = [0, *(1 + np.flatnonzero(np.diff(self.moves, axis=0).any(axis=(1, 2)))).tolist()]
        runs, payoffs = list(zip(starts, [*starts[1:], len(self.moves)], strict=True)), self.payoffs
        rows = [
            [
                f"{start + 1}-{stop}" if stop > start + 1 else str(stop),
                *(own[start] for own in cells),
                _pair(payoffs[:, start]),
            ]
            for start, stop in runs[:_MAX_ROWS]
        ]
        length = counted(len(self.moves), "round")
        lead = f"In {'this match of' if self.complete else 'the first'} {length} they earn"
        note = f"Their scores in the tournament are {_pair(self.expected, ' and ')} per round."
        if len(runs) > _MAX_ROWS:
            note += f" The table stops after round {starts[_MAX_ROWS]:,}; the JSON has the rest."
        return [
            Text(f"{lead} {_pair(payoffs.sum(axis=1), ' and ')}.", "lead"),
            *self.conditions.naming(),
            Table("", ["Rounds", *self.names, "Payoffs"], rows, note=note),
        ]


def _cell(chosen: str, played: str, seen: str) -> str:
    slips = [f"meant {chosen}"] * (chosen != played) + [f"seen as {seen}"] * (seen != played)
    return f"{played} ({', '.join(slips)})" if slips else played


def _pair(numbers: Any, between: str = ", ") -> str:
    return between.join(number_text(float(number)) for number in numbers)
