"""Backward induction and Bayes' rule."""

from collections.abc import Mapping, Sequence
from typing import Any

from ludens.equilibria.steps.trees import Bayes, Induction, SubgameValue
from ludens.results import Block, Cell, Equations, Marked, Table, Text
from ludens.results.values import listed
from ludens.views.equilibria.steps.choices import play_text, verdict, who
from ludens.views.mathematics import in_one_notation
from ludens.views.working import StepView


def _where(history: str) -> str:
    return f"after {history}" if history else "at the start"


class InductionView(StepView[Induction]):
    def heading(self) -> str:
        return f"{self.shown.choice.decision.player} {_where(self.shown.history)}"

    def describe(self) -> Sequence[Block]:
        step, decision = self.shown, self.shown.choice.decision
        rows: list[list[Cell]] = []
        written = in_one_notation(own for paid in step.outcomes for own in paid)
        for position, (action, paid) in enumerate(
            zip(decision.actions, step.outcomes, strict=True)
        ):
            is_played = position in decision.played
            marks = [is_played and player == decision.player for player in step.players]
            rows.append([action, Marked(list(map(written, paid)), marks, is_played)])
        columns = ["Action", f"Payoffs to {listed(step.players)}"]
        return [Table("", columns, rows), Text(verdict(step.choice, written))]

    def content(self) -> Mapping[str, Any]:
        decision = self.shown.choice.decision
        outcomes = ([str(own) for own in paid] for paid in self.shown.outcomes)
        return {
            "history": self.shown.history,
            "player": decision.player,
            "outcomes": dict(zip(decision.actions, outcomes, strict=True)),
            "plays": [decision.actions[action] for action in decision.played],
        }


class SubgameValueView(StepView[SubgameValue]):
    def heading(self) -> str:
        step = self.shown
        if not step.decisions:
            return f"Chance {_where(step.history)}"
        return (
            f"Play in the subgame after {step.history}" if step.history else "Play from the start"
        )

    def describe(self) -> Sequence[Block]:
        step = self.shown
        plays = [
            f"{who(own)} plays {play_text(own.actions, own.mixture)}." for own in step.decisions
        ]
        opening = " ".join(plays) or "Weigh each branch by its probability."
        lines = zip(step.players, map(in_one_notation(step.values), step.values), strict=True)
        return [Text(opening), Equations([(f"{player} gets", line) for player, line in lines])]

    def content(self) -> Mapping[str, Any]:
        values = [str(line.terms[-1]) for line in self.shown.values]
        return {"history": self.shown.history, "payoffs": values}


class BayesView(StepView[Bayes]):
    def heading(self) -> str:
        return f"What {self.shown.player} believes {self.shown.place}"

    def describe(self) -> Sequence[Block]:
        step = self.shown
        opening = (
            "By Bayes' rule, divide the probability of each history by that of getting here."
            if step.is_reached
            else "Play never gets here, so Bayes' rule does not fix the belief. This one will do."
        )
        written = in_one_notation([*(line for _, line in step.beliefs), *(step.range or ())])
        lines = Equations([(f"{history}:", written(line)) for history, line in step.beliefs])
        if not step.range:
            return [Text(opening), lines]
        low, high = map(written, step.range)
        span = f"exactly {low}" if low == high else f"from {low} to {high}"
        supports = (
            f"{step.player}'s choice is best if the belief in {step.beliefs[0][0]} is {span}."
        )
        return [Text(opening), lines, Text(supports)]

    def content(self) -> Mapping[str, Any]:
        step = self.shown
        beliefs = {history: str(line.terms[-1]) for history, line in step.beliefs}
        span = step.range and list(map(str, step.range))
        return {
            "player": step.player,
            "reached": step.is_reached,
            "beliefs": beliefs,
            "range": span,
        }
