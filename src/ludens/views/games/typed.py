"""A typed game as a table of who knows what, and a payoff table for each state."""

from collections.abc import Sequence

from ludens.games.typed import TypedGame
from ludens.results import Block, Section, Table, Text
from ludens.results.values import number_text
from ludens.views import View
from ludens.views.games.normal_form import payoff_table

_MAX_STATES_SHOWN = 12


class TypedGameView(View[TypedGame]):
    def heading(self) -> str:
        game = self.shown
        return game.title or f"A {'×'.join(map(str, game.shape))} game with {game.outline}"

    def describe(self) -> Sequence[Block]:
        game = self.shown
        if len(game.states) > _MAX_STATES_SHOWN:
            return [Text(f"The {len(game.states):,} states are too many to show.", "note")]
        columns = {"State": game.states}
        if game.prior:
            columns["Prior"] = tuple(map(number_text, game.prior))
        for player, names, own in zip(game.players, game.type_names, game.types, strict=True):
            columns[f"Type of {player}"] = tuple(names[kind] for kind in own)
        return [
            Table("Who knows what", list(columns), list(zip(*columns.values(), strict=True))),
            *(
                Section(f"State {name}", payoff_table(table))
                for name, table in zip(game.states, game.tables, strict=True)
            ),
        ]
