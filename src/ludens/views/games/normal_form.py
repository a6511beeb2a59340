"""A game's payoffs as a table for reading, with best replies marked."""

from collections.abc import Callable, Sequence
from math import prod

import numpy as np

from ludens.games import NormalForm
from ludens.games.profiles import Position, best_reply_marks, cell_payoffs
from ludens.results import Block, Cell, Marked, Table, Text
from ludens.results.values import listed, payoff_writer
from ludens.views import View

_MAX_ROWS = 64
_MAX_COLUMNS = 12
MARKS = "* marks a best reply. A cell with every payoff marked is a pure equilibrium."


class TableView(View[NormalForm]):
    def heading(self) -> str:
        game = self.shown
        return game.title or f"A {'×'.join(map(str, game.shape))} game"

    def describe(self) -> list[Block]:
        return payoff_table(self.shown)


def payoff_table(game: NormalForm) -> list[Block]:
    down, across = _axes(len(game.players))
    if prod(game.shape[player] for player in down) > _MAX_ROWS or game.shape[across] > _MAX_COLUMNS:
        size = "×".join(map(str, game.shape))
        return [Text(f"The {size} payoff table is too large to show.", "note")]
    marks, written = best_reply_marks(game), payoff_writer(game.payoffs.flat)

    def entry(cell: Position) -> Marked:
        texts = list(map(written, cell_payoffs(game, cell)))
        best = [bool(own[cell]) for own in marks]
        return Marked(texts, best, highlighted=all(best))

    return [laid_out(game.players, game.actions, entry, MARKS)]


def _axes(count: int) -> tuple[list[int], int]:
    """The second player picks the column; the first, and any others, pick the row."""
    across = min(1, count - 1)
    return [player for player in (*range(2, count), 0) if player != across], across


def laid_out(
    players: Sequence[str],
    actions: Sequence[Sequence[str]],
    entry: Callable[[Position], Marked],
    note: str = "",
) -> Table:
    """A table of payoffs with these entries in its cells."""
    down, across = _axes(len(players))
    rows: list[list[Cell]] = []
    for choices in np.ndindex(*(len(actions[player]) for player in down)):
        chosen = dict(zip(down, choices, strict=True))
        row: list[Cell] = [actions[player][action] for player, action in chosen.items()]
        for chosen[across] in range(len(actions[across])):  # noqa: B020
            row.append(entry(tuple(chosen[player] for player in range(len(players)))))
        rows.append(row)
    headings = [players[player] for player in down]
    if headings:
        headings[-1] += f" \\ {players[across]}"
    title = f"Payoffs to {listed(players)}"
    return Table(title, [*headings, *actions[across]], rows, label_columns=len(down), note=note)
