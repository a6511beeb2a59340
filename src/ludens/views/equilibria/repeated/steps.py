"""The steps of a repeated game's worked solution, in words."""

from collections.abc import Sequence

from ludens.equilibria.repeated.plans import Choice
from ludens.equilibria.repeated.steps import (
    EndlessPlan,
    Incentives,
    LastRound,
    MinmaxValues,
    Patience,
)
from ludens.games import NormalForm
from ludens.results import Block, Equations, Math, Text
from ludens.results.values import counted, number_text, payoff_text
from ludens.views.equilibria.repeated.plans import path_text, phases_table, stage_sentence
from ludens.views.equilibria.wording import cell_text
from ludens.views.games.normal_form import payoff_table
from ludens.views.mathematics import mathematics
from ludens.views.working import StepView


def _tempted(game: NormalForm, choice: Choice) -> str:
    player = choice.player
    return f"{game.players[player]}, tempted by {game.actions[player][choice.deviation]}:"


class LastRoundView(StepView[LastRound]):
    def heading(self) -> str:
        return "The last round"

    def describe(self) -> Sequence[Block]:
        why = "Nothing follows the last round, so it must be a Nash equilibrium of the stage game."
        found = stage_sentence(self.shown.game, self.shown.cells)
        return [*payoff_table(self.shown.game), Text(f"{why} {found}")]


class IncentivesView(StepView[Incentives]):
    def heading(self) -> str:
        plan, label = self.shown.plan, self.shown.label
        cell = cell_text(plan.game, plan.phases[self.shown.phase].cell)
        return f"{'Phase' if plan.endless else 'Round'} {label}: {cell}"

    def describe(self) -> Sequence[Block]:
        step, game = self.shown, self.shown.plan.game
        blocks: list[Block] = []
        if step.skipped:
            between = counted(step.skipped, "more round")
            blocks.append(Text(f"After {between} of the same reasoning, we reach the first."))
        if not step.lines:
            return [
                *blocks,
                Text("This is a Nash equilibrium of the stage game, so it needs no threat."),
            ]
        lines = [(_tempted(game, own), mathematics(line)) for own, line in step.lines]
        return [*blocks, Text(self._futures()), Equations(lines)]

    def _futures(self) -> str:
        plan, phase = self.shown.plan, self.shown.plan.phases[self.shown.phase]
        if plan.endless:
            return (
                "Keeping to the plan, on the left, pays at least as much as the best deviation "
                "followed by the threat."
            )
        threats = {
            plan.game.players[player]: path_text(plan, threat)
            for player, threat in enumerate(phase.threats)
            if threat is not None
        }
        if len(threats) > 1 and len(set(threats.values())) == 1:
            threats = {"a player": threats.popitem()[1]}
        return " ".join(
            [
                f"If nobody deviates, the rest is {path_text(plan, phase.then[0][0])}.",
                *(f"If {name} deviates, it is {path}." for name, path in threats.items()),
                "Add the rest to this round's payoff, with keeping to the plan on the left.",
            ]
        )


class EndlessPlanView(StepView[EndlessPlan]):
    def heading(self) -> str:
        return f"A plan at δ = {number_text(self.shown.found.plan.discount)}"

    def describe(self) -> Sequence[Block]:
        text = (
            "By the one-shot deviation principle, the plan is subgame perfect if nobody gains by "
            "deviating once in any phase. Nobody is tempted in a Nash equilibrium."
        )
        return [phases_table("Phases", self.shown.found), Text(text)]


class MinmaxValuesView(StepView[MinmaxValues]):
    def heading(self) -> str:
        return "The minmax values"

    def describe(self) -> Sequence[Block]:
        game = self.shown.game
        text = (
            "For each pure choice of the others, take what the player's best reply earns. The "
            "least of these is the minmax value. No equilibrium in pure actions pays less, since "
            "the player could make a best reply in every round."
        )
        lines = [
            (f"{name}, at {cell_text(game, cell)}:", mathematics(line))
            for name, (cell, line) in zip(game.players, self.shown.lines, strict=True)
        ]
        return [*payoff_table(game), Text(text), Equations(lines)]


class PatienceView(StepView[Patience]):
    def heading(self) -> str:
        cell = cell_text(self.shown.game, self.shown.patience.outcome.cell or ())
        threat = "minmax values" if self.shown.is_minmax else "credible punishments"
        return f"Keeping to {cell}, with the {threat} as threats"

    def describe(self) -> Sequence[Block]:
        game = self.shown.game
        if not self.shown.lines:
            return [Text("This is a Nash equilibrium of the stage game, so nobody is tempted.")]
        text = (
            "On average, the cell must pay at least as much as the best deviation followed by the "
            "threat. This round's payoff has the weight 1 - δ, and the future's has δ."
        )
        lines: list[tuple[str, Math]] = []
        hopeless: list[Block] = []
        for own, inequality, solution in self.shown.lines:
            name, action = game.players[own.player], game.actions[own.player][own.deviation]
            if inequality and solution:
                lines += [
                    (_tempted(game, own), mathematics(inequality)),
                    ("so", mathematics(solution)),
                ]
            else:
                hopeless.append(
                    Text(
                        f"{name} gets {payoff_text(own.now)}, which is no more than the threat, so "
                        f"would play {action} at any δ."
                    )
                )
        return [Text(text), *([Equations(lines)] if lines else []), *hopeless, *self._conclusion()]

    def _conclusion(self) -> list[Block]:
        patience = self.shown.patience
        if patience.low == 1:
            return []
        if not self.shown.is_minmax:
            text = (
                "These threats are the worst phases of the plan that follows. Less patient players "
                "may be unable to carry them out, so the least δ can be above these bounds."
            )
        elif patience.low == patience.high and patience.proved:
            text = (
                "No threat in pure actions is harsher, so no smaller δ will do. It remains to show "
                "that such threats are credible at the greatest of these bounds."
            )
        else:
            text = (
                "No threat in pure actions is harsher, so no smaller δ will do. But a threat must "
                "also be credible, which can take more patience."
            )
        return [Text(text)]
