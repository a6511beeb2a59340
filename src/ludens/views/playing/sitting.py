"""How a person fared at one sitting."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import accumulate, groupby
from typing import Any

from ludens.games.numbers import Number
from ludens.playing.sitting import Sitting
from ludens.repeated.conditions import Conditions
from ludens.results import Block, Figure, Table, Text
from ludens.results.charts import LineChart, Panel, Series
from ludens.results.values import counted, listed, payoff_text
from ludens.views import View
from ludens.views.playing.events import signed
from ludens.views.repeated.conditions import naming

# Candidates this close to the likeliest are named with it.
_NEARLY_AS_LIKELY = 0.5


class SittingView(View[Sitting]):
    def heading(self) -> str:
        return self.shown.game.heading()

    def content(self) -> dict[str, Any]:
        sitting = self.shown
        figures = ("total", "mean", "standard_error", "value", "regret", "resembles")
        return {
            "subject": sitting.subject,
            "players": sitting.game.players,
            "seat": sitting.game.players[sitting.seat],
            "opponents": sitting.opponents,
            "cooperative_actions": sitting.conditions and sitting.conditions.cooperative_actions,
            "rounds": [vars(turn) for turn in sitting.turns],
            "hands": [asdict(hand) for hand in sitting.hands],
            "other_total": sitting.totals[1],
            **{name: getattr(sitting, name) for name in figures},
        }

    def describe(self) -> Sequence[Block]:
        sitting = self.shown
        if not sitting.winnings:
            return [Text(f"No {sitting.noun} was finished.", "lead")]
        blocks = self._matches(sitting.conditions) if sitting.conditions else [self._hands()]
        log = sitting.settings["log"]
        return [*blocks, Text(f"The log is in {log}.", "note")] if log else blocks

    def _hands(self) -> Block:
        sitting, noun = self.shown, self.shown.noun
        spread = "" if sitting.standard_error is None else f" ± {sitting.standard_error:.2g}"
        lead = (
            f"In {counted(len(sitting.hands), noun)} as {sitting.game.players[sitting.seat]} you "
            f"made {signed(sitting.total)}, or {sitting.mean:+.3g}{spread} a {noun}."
        )
        if sitting.value is not None:
            lead += f" The policy makes {sitting.value:+.3g} a {noun} in your seat."
        if sitting.opponents:
            lead += f" You played against {listed(list(dict.fromkeys(sitting.opponents)))}."
        return Text(lead, "lead")

    def _matches(self, conditions: Conditions) -> list[Block]:
        sitting = self.shown
        own, other = map(payoff_text, sitting.totals)
        lead = (
            f"In {counted(len(sitting.turns), 'round')} you made {own}, or {sitting.mean:.3g} a "
            f"round, and the other side {other}."
        )
        rows = []
        for number, group in groupby(sitting.turns, lambda turn: turn.supergame):
            turns = list(group)
            scores = sum(t.payoff for t in turns), sum(t.other_payoff for t in turns)
            rows.append(
                [str(number), turns[0].opponent, f"{len(turns):,}", *map(payoff_text, scores)]
            )
        return [
            Text(lead, "lead"),
            Table("Matches", ["Match", "Opponent", "Rounds", "You", "They"], rows, 2),
            *naming(conditions),
            *_resemblance(sitting.resembles),
        ]

    def figures(self) -> Sequence[Figure]:
        sitting = self.shown
        if not (winnings := sitting.winnings):
            return []
        paid: dict[str, Sequence[Number]] = {"You": winnings}
        if sitting.turns:
            paid["They"] = [turn.other_payoff for turn in sitting.turns]
        if sitting.value is not None:
            paid["The policy, on average"] = [sitting.value] * len(winnings)
        numbers = list(range(len(winnings) + 1))
        series = [
            Series(who, numbers, list(accumulate(map(float, own), initial=0.0)))
            for who, own in paid.items()
        ]
        panel = Panel("", f"{sitting.noun.capitalize()}s", "Total", series)
        name = "scores" if sitting.turns else "winnings"
        return [LineChart(name=name, title=name.capitalize(), panels=[panel])]


def _resemblance(posterior: dict[str, float]) -> list[Block]:
    if not posterior:
        return []
    least = _NEARLY_AS_LIKELY * max(posterior.values())
    names = [name for name, chance in posterior.items() if chance >= least]
    text = (
        f"Of {len(posterior)} well-known strategies, you seem to be playing "
        f"{listed(names, 'or')} (probability {sum(posterior[name] for name in names):.2f})."
    )
    return [Text(text)]
