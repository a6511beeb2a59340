"""Stationary equilibria of a stochastic game that is not zero-sum."""

from collections.abc import Mapping, Sequence
from typing import Any

from ludens.equilibria.stochastic.markov_perfect import MarkovPerfect
from ludens.results import Block, Table, Text
from ludens.results.values import counted, listed, number_text
from ludens.views import SolutionView
from ludens.views.equilibria.stochastic.minimax import listing, shown_plays, states_note

_MAX_SHOWN = 6


class MarkovPerfectView(SolutionView[MarkovPerfect]):
    def content(self) -> Mapping[str, Any]:
        return listing(self.shown, "state_payoffs")

    def summary(self) -> str:
        game, equilibria = self.shown.game, self.shown.equilibria
        if not equilibria:
            stopped = self.shown.stopped
            return f"No stationary equilibrium was found{f' ({stopped})' if stopped else ''}."
        pairs = zip(game.players, equilibria[0].payoffs, strict=True)
        unit = " a step" * (game.discount is None)
        paid = listed([f"{name} {number_text(payoff)}" for name, payoff in pairs])
        count = counted(len(equilibria), "stationary equilibrium", "stationary equilibria")
        which = "It" if len(equilibria) == 1 else "The first"
        return f"Found {count}. {which} pays {paid}{unit}."

    def describe(self) -> Sequence[Block]:
        game, equilibria = self.shown.game, self.shown.equilibria
        blocks: list[Block] = [Text(self.summary(), "lead"), *game.describe()]
        columns = ["State", *game.players, *(f"{name}'s value" for name in game.players)]
        shown = zip(equilibria[:_MAX_SHOWN], self.details.state_payoffs, strict=False)
        for number, (each, payoffs) in enumerate(shown, 1):
            rows = [
                [game.states[state], *plays, *map(number_text, payoffs[:, state].tolist())]
                for state, plays in shown_plays(game, each.strategies)
            ]
            note = f"A best reply gains at most {each.regret:.2g}.{states_note(game)}"
            blocks.append(Table(f"Equilibrium {number}", columns, rows, 3, note))
        rest = f" The JSON form lists all {len(equilibria)}." * (len(equilibria) > _MAX_SHOWN)
        return [*blocks, Text(self.shown.gap + rest, "note")]
