"""Rationalizable actions (Bernheim 1984; Pearce 1984).

They are what is left when every action that is a best reply to no belief is removed, again and
again. A belief has the others mixing independently. Were they allowed to correlate, that would be
iterated strict dominance, so with two players the two are the same.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import cycle, islice, product
from math import prod
from typing import Any

import numpy as np

from ludens.equilibria.concepts.dominance import IteratedDominance, iterated_dominance
from ludens.equilibria.concepts.independence import least_maximum
from ludens.equilibria.concepts.outcomes import cell_text, pure_profile, written_cells
from ludens.equilibria.records import Equilibrium, assessed
from ludens.games import NormalForm
from ludens.results import Block, Result, Table, Text
from ludens.results.values import abridged
from ludens.runtime.budget import Stopped, current_budget

_MAX_NAMED = 20

# The positions of some of each player's actions.
Actions = tuple[tuple[int, ...], ...]


@dataclass(frozen=True, kw_only=True)
class Rationalizable(Result):
    """Each player's rationalizable actions.

    Attributes:
        surviving: The actions that were not ruled out.
        undecided: Those of them for which a belief was neither found nor ruled out. If there is
            none, and the work was not stopped, `surviving` is exactly the rationalizable actions.
        dominance: Iterated strict dominance, which leaves what correlated beliefs rationalize.
        equilibria: The cells of surviving actions, which need not be Nash equilibria. Of very
            many there are only enough to use each action.
    """

    game: NormalForm = field(repr=False)
    surviving: Actions
    undecided: Actions
    dominance: IteratedDominance
    equilibria: tuple[Equilibrium, ...]

    @property
    def settled(self) -> bool:
        """Whether `surviving` is proved to be exactly the rationalizable actions."""
        return not (self.stopped or any(self.undecided))

    @property
    def complete(self) -> bool:
        """Whether it is `settled`, and `equilibria` has every cell."""
        return self.settled and len(self.equilibria) == prod(map(len, self.surviving))

    def heading(self) -> str:
        return "Rationalizable actions"

    def describe(self) -> Sequence[Block]:
        game, sizes = self.game, tuple(map(len, self.surviving))
        kept = f"{sum(sizes):,} of the {sum(game.shape):,} actions"
        if not self.settled:
            lead = f"At most {kept} are rationalizable."
        elif sizes == game.shape:
            lead = "Every action is rationalizable."
        elif max(sizes) == 1:
            lead = f"Only {cell_text(game, [own[0] for own in self.surviving])} is rationalizable."
        else:
            lead = f"{kept} are rationalizable."
        undominated = self.dominance.surviving
        columns = {
            "Rationalizable" if self.settled else "Not ruled out": self.surviving,
            "Undecided": self.undecided,
            "Only with correlated beliefs": _without(undominated, self.surviving),
            "Dominated": _without([range(size) for size in game.shape], undominated),
        }
        columns = {title: actions for title, actions in columns.items() if any(actions)}
        rows = [
            [
                name,
                *(abridged([labels[a] for a in own[p]], _MAX_NAMED) for own in columns.values()),
            ]
            for p, (name, labels) in enumerate(zip(game.players, game.actions, strict=True))
        ]
        note = "A rationalizable action is a best reply to some mixture of rationalizable actions."
        if len(game.players) > 2:
            note += " The others are believed to mix independently."
        blocks: list[Block] = [Text(lead, "lead")]
        if self.stopped:
            blocks.append(Text(f"The work stopped early ({self.stopped}).", "warning"))
        return [*blocks, Table("Actions", ["Player", *columns], rows, 1 + len(columns), note)]

    def content(self) -> Mapping[str, Any]:
        return {
            "players": self.game.players,
            "actions": self.game.actions,
            "complete": self.complete,
            "exact": True,
            "equilibria": [equilibrium.content() for equilibrium in self.equilibria],
            "settled": self.settled,
            "surviving": self.surviving,
            "undecided": self.undecided,
            "correlated": self.dominance.surviving,
        }


def rationalizable(game: NormalForm) -> Rationalizable:
    """The actions that rational players can take if their rationality is common knowledge.

    Example:
        >>> game = NormalForm([[[3, 0], [0, 3], [1, 1]], [[1, 0], [0, 1], [0, 0]]])
        >>> rationalizable(game).surviving
        ((0, 1), (0, 1))
    """
    dominance = iterated_dominance(game)
    kept, stopped = dominance.surviving, dominance.stopped
    undecided: Actions = ((),) * len(kept)
    try:
        while len(kept) > 2 and not stopped:
            verdicts = [_verdicts(game, kept, player) for player in range(len(kept))]
            undecided = tuple(tuple(a for a in own if own[a] is None) for own in verdicts)
            if not any(False in own.values() for own in verdicts):
                break
            kept = tuple(tuple(a for a in own if own[a] is not False) for own in verdicts)
    except Stopped as stop:
        stopped = str(stop)
    room = written_cells(game)
    cells: Any = product(*kept)
    if prod(map(len, kept)) > room:
        cells = islice(zip(*map(cycle, kept), strict=True), min(room, max(map(len, kept))))
    return Rationalizable(
        game=game,
        surviving=kept,
        undecided=undecided,
        dominance=dominance,
        equilibria=tuple(assessed(game, pure_profile(game, cell)) for cell in cells),
        stopped=stopped,
    )


def _verdicts(game: NormalForm, kept: Actions, player: int) -> dict[int, bool | None]:
    """Whether each of the player's actions is a best reply to some belief about those `kept`."""
    table = np.moveaxis(game.comparable[player][np.ix_(*kept)], player, 0)
    best = (table == table.max(axis=0)).reshape(len(table), -1).any(axis=1)
    verdicts: dict[int, bool | None] = dict.fromkeys(kept[player], True)
    for row in np.flatnonzero(~best):
        current_budget().check()
        table = np.moveaxis(game.exact_part((player, *np.ix_(*kept)))[0], player, 0)
        gains = np.delete(table, row, axis=0) - table[row]
        bounds = least_maximum(gains, lambda bounds: bounds.low > 0 or bounds.high <= 0)
        verdicts[kept[player][row]] = None if bounds.low <= 0 < bounds.high else bounds.high <= 0
    return verdicts


def _without(actions: Sequence[Sequence[int]], gone: Actions) -> Actions:
    return tuple(tuple(sorted({*own} - {*less})) for own, less in zip(actions, gone, strict=True))
