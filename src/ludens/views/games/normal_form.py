"""A game's payoffs as a table for reading, with best replies marked."""

from fractions import Fraction
from math import prod

import numpy as np

from ludens.games import NormalForm
from ludens.games.profiles import best_reply_marks
from ludens.results import Block, Cell, Marked, Table, Text
from ludens.results.values import listed, number_text
from ludens.views import View

_MAX_ROWS = 64
_MAX_COLUMNS = 12


class TableView(View[NormalForm]):
    def heading(self) -> str:
        game = self.shown
        return game.title or f"A {'×'.join(map(str, game.shape))} game"

    def describe(self) -> list[Block]:
        return payoff_table(self.shown)


def payoff_table(game: NormalForm) -> list[Block]:
    """The second player picks the column; the first, and any others, pick the row."""
    count = len(game.players)
    across = min(1, count - 1)
    down = [player for player in (*range(2, count), 0) if player != across]
    if prod(game.shape[player] for player in down) > _MAX_ROWS or (
        game.shape[across] > _MAX_COLUMNS
    ):
        size = "×".join(map(str, game.shape))
        return [Text(f"The {size} payoff table is too large to show.", "note")]

    marks = best_reply_marks(game)
    rows: list[list[Cell]] = []
    for choices in np.ndindex(*(game.shape[player] for player in down)):
        chosen = dict(zip(down, choices, strict=True))
        row: list[Cell] = [game.actions[player][action] for player, action in chosen.items()]
        for chosen[across] in range(game.shape[across]):  # noqa: B020
            cell = (slice(None), *(chosen[player] for player in range(count)))
            payoffs: list[Fraction] = game.payoffs[cell].tolist()
            texts = [number_text(payoff, decimal=True) for payoff in payoffs]
            row.append(Marked(texts, marks[cell].tolist(), highlighted=bool(marks[cell].all())))
        rows.append(row)
    headings = [game.players[player] for player in down]
    if headings:
        headings[-1] += f" \\ {game.players[across]}"
    return [
        Table(
            f"Payoffs to {listed(game.players)}",
            [*headings, *game.actions[across]],
            rows,
            label_columns=len(down),
            note="* marks a best reply. A cell with every payoff marked is a pure equilibrium.",
        )
    ]
