"""A mediator, and the game that it induces."""

from collections.abc import Mapping, Sequence
from typing import Any

from ludens.results import Block, Section, Table, Text
from ludens.results.values import listed, number_text
from ludens.studies.commitment.mediators import Cell, Mediation
from ludens.views import View, no_answer
from ludens.views.equilibria.wording import strategy_text


class MediationView(View[Mediation]):
    def content(self) -> Mapping[str, Any]:
        keys = ("exists", "strong", "alone", "payoffs", "minimax", "regret")
        plan = [
            {"actions": self._labels(cell), "probability": p} for cell, p in self.shown.plan.items()
        ]
        return {"plan": plan, **{key: getattr(self.shown, key) for key in keys}}

    def _labels(self, cell: Cell) -> list[str]:
        return [own[action] for own, action in zip(self.shown.game.actions, cell, strict=True)]

    def heading(self) -> str:
        return self.shown.game.heading()

    def describe(self) -> Sequence[Block]:
        if not self.shown.induced:
            return no_answer(self.shown)
        players, payoffs = (
            self.shown.game.players,
            [number_text(p, decimal=True) for p in self.shown.payoffs],
        )
        if not self.shown.exists:
            who = int(self.shown.payoffs[0] >= self.shown.minimax[0])
            alone = number_text(self.shown.minimax[who], decimal=True)
            reason = f"it pays {players[who]} {payoffs[who]}, who can be sure of {alone} alone"
            return [Text(f"No mediator delivers this outcome: {reason}.", "lead")]
        lead = f"A strong mediator pays {listed(payoffs)}: nobody gains by leaving, alone or "
        lead += "together."
        if not self.shown.strong:
            lead = f"A mediator pays {listed(payoffs)}, and nobody gains by leaving alone. No "
            lead += "strong one does, since the players can both gain by leaving together."
        plays = [
            ("" if chance == 1 else f"{number_text(chance)} ")
            + f"({', '.join(self._labels(cell))})"
            for cell, chance in self.shown.plan.items()
        ]
        rows = [["Both", ", ".join(plays)]] + [
            [f"Only {name}", strategy_text(self.shown.game, player, self.shown.alone[player])]
            for player, name in enumerate(players)
        ]
        return [
            Text(lead, "lead"),
            Table("The mediator", ["Who delegates", "It plays"], rows),
            Section("The game with the mediator", self.shown.induced.describe()),
        ]
