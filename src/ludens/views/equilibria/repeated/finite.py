"""A finitely repeated game: its totals, and a plan with its rewards and threats."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ludens.equilibria.repeated.finite import FiniteRepetition
from ludens.equilibria.repeated.plans import Plan
from ludens.games.profiles import cell_payoffs
from ludens.results import Block, Figure, Section, Table, Text
from ludens.results.charts import LineChart, Panel
from ludens.results.values import abridged, listed, payoff_text
from ludens.views.equilibria.repeated.plans import (
    MAX_ROWS,
    RepetitionView,
    path_text,
    point_text,
    series,
    stage_sentence,
)
from ludens.views.equilibria.wording import cell_text

_MAX_LISTED, _MAX_DOTS = 24, 20_000
_PURE = "All actions are pure. Mixed equilibria of the stage game are not used to reward or punish."


class FiniteRepetitionView(RepetitionView[FiniteRepetition]):
    def heading(self) -> str:
        rounds, discount = self.details.rounds, self.details.discount
        times = {1: "once", 2: "twice"}.get(rounds, f"{rounds:,} times")
        factor = f" at δ = {payoff_text(discount)}" * (discount != 1)
        return f"{self.shown.game.title or 'The game'}, played {times}{factor}"

    def describe(self) -> Sequence[Block]:
        stage = stage_sentence(self.shown.game, self.details.stage_equilibria)
        if not self.shown.equilibria:
            lead = f"{stage} The last round needs one, so no subgame-perfect equilibrium is pure."
            mixed = "Playing a mixed equilibrium in every round is subgame perfect. `ludens solve` "
            note = f"{mixed}without --repeat finds those; they are not used here."
            return [Text(lead, "lead"), *self.warnings(), Text(note, "note")]
        totals = self.details.payoff_set
        blocks: list[Block] = [Text(self.summary(), "lead"), *self.warnings()]
        if len(totals) > 1:
            texts = [
                *map(point_text, totals[: _MAX_LISTED + 1]),
                *[""] * (len(totals) - _MAX_LISTED - 1),
            ]
            rest = abridged(texts, _MAX_LISTED, rest="more, which --json lists")
            blocks += [Text(f"The totals are {rest}."), Text(stage)]
        else:
            why = "The last round pays the same whatever went before, so nothing can reward or "
            blocks.append(
                Text(
                    f"{stage} {why}punish the round before it, and so on to the first."
                    if self.details.rounds > 1
                    else stage
                )
            )
        return [*blocks, self._plan(), Text(_PURE, "note")]

    def summary(self) -> str:
        totals = self.details.payoff_set
        if not totals:
            return super().summary()
        kind = "total" if self.details.discount == 1 else "discounted total"
        if len(totals) == 1:
            return (
                f"Every pure subgame-perfect equilibrium pays {kind}s of {point_text(totals[0])}."
            )
        which = "One is" if self.details.chosen else "The one with the greatest sum is"
        return (
            f"The pure subgame-perfect equilibria have {len(totals):,} different {kind} payoffs. "
            f"{which} {point_text(self.shown.equilibria[0].payoffs)}."
        )

    def _plan(self) -> Section:
        found = self.shown.equilibria[0]
        plan, blocks = found.plan, list[Block]()
        tempted = [
            (number, phase)
            for number, phase in enumerate(plan.path(0), 1)
            if any(threat is not None for threat in plan.phases[phase].threats)
        ]
        play = f"Play {path_text(plan, 0)}."
        if not tempted:
            blocks.append(Text(f"{play} Each round is a Nash equilibrium, so no threat is needed."))
        else:
            most = max(2, MAX_ROWS // len(plan.game.players))
            rows = [row for own in tempted[-most:] for row in _threats(plan, *own)]
            note = (
                "The reward for keeping to the plan is the rest of it. A punishment is an "
                "equilibrium of the remaining rounds, and whoever deviates from it is punished in "
                "the same way."
            )
            if self.details.discount != 1:
                note += " Later payoffs are discounted to the round of the deviation."
            if len(tempted) > most:
                note += f" These are the last {most} of {len(tempted):,} rounds that need a threat."
            columns = ["Round", "If", "Play continues", "Gains now", "Loses later"]
            blocks += [Text(play), Table("Threats", columns, rows, 3, note)]
        checked = "No player gains by deviating in any one round, after any history."
        return Section(f"A plan for {point_text(found.payoffs)}", [*blocks, Text(checked)])

    def figures(self) -> Sequence[Figure]:
        game, totals = self.shown.game, self.details.payoff_set
        if not totals or len(game.players) != 2:
            return []
        length = sum(self.details.discount**k for k in range(self.details.rounds))
        repeated = {
            tuple(length * own for own in cell_payoffs(game, cell))
            for cell in self.details.stage_equilibria
        }
        across, up = (f"Total of {name}" for name in game.players)
        step = 1 + len(totals) // _MAX_DOTS
        drawn = [
            series("Equilibrium totals", totals[::step], style="dots", colour=0),
            series("A stage equilibrium in every round", sorted(repeated), style="dots", colour=1),
            series("The plan shown", [self.shown.equilibria[0].payoffs], style="answers"),
        ]
        caption = "Each dot is what some pure subgame-perfect equilibrium pays over all the rounds."
        return [
            LineChart(
                name="payoff-set",
                title="Equilibrium payoffs",
                caption=caption + f" One in {step} is drawn." * (step > 1),
                panels=[Panel("", across, up, drawn)],
            )
        ]

    def content(self) -> Mapping[str, Any]:
        return {
            **super().content(),
            "rounds": self.details.rounds,
            "discount": self.details.discount,
        }


def _threats(plan: Plan, number: int, phase: int) -> Iterator[list[str]]:
    """A row for each temptation in the round. Players who face the same one share a row."""
    own, rows = plan.phases[phase], dict[tuple[str, ...], list[str]]()
    for choice in plan.choices(own):
        if (threat := own.threats[choice.player]) is not None:
            action = plan.game.actions[choice.player][choice.deviation]
            gain = payoff_text(choice.now_deviating - choice.now)
            loss = payoff_text(plan.discount * (choice.later - choice.later_deviating))
            row = action, path_text(plan, threat), gain, loss
            rows.setdefault(row, []).append(plan.game.players[choice.player])
    for (action, *rest), names in rows.items():
        place = f"{number}: {cell_text(plan.game, own.cell)}"
        yield [place, f"{listed(names, 'or')} plays {action}", *rest]
