"""When two machines are an equilibrium."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from ludens.repeated.sustaining.algebraic_numbers import DiscountFactors
from ludens.repeated.sustaining.sustainability import Sustainability
from ludens.repeated.sustaining.verdicts import Deviation, Verdict
from ludens.results import Block, Figure, Table, Text
from ludens.results.values import counted, listed, number_text
from ludens.runtime.limits.repeated import MAX_SWEPT_PAIRS
from ludens.views import View
from ludens.views.repeated.conditions import naming
from ludens.views.repeated.machines import state_diagram
from ludens.views.repeated.sustaining.factors import intervals_content
from ludens.views.sentences import if_stopped

_MAX_STRETCHES_TOLD = 8


def after(history: Sequence[tuple[str, str]]) -> str:
    """The opening of a sentence, such as ``After 3 rounds of (C, C) and (C, D)``."""
    stretches = []
    for (a, b), run in groupby(history):
        length, moves = len(list(run)), f"({a}, {b})"
        stretches.append(moves if length == 1 else f"{counted(length, 'round')} of {moves}")
    if len(stretches) > _MAX_STRETCHES_TOLD:
        stretches[_MAX_STRETCHES_TOLD - 2 : -1] = ["…"]
    return f"After {listed(stretches)}" if stretches else "In the first round"


class SustainabilityView(View[Sustainability]):
    def heading(self) -> str:
        first, second = self.shown.names
        return f"{first} against {'itself' if first == second else second}"

    def content(self) -> Mapping[str, Any]:
        factors = {
            "nash": self.shown.nash_factors,
            "subgame_perfect": self.shown.subgame_perfect_factors,
        }
        entries: dict[str, Any] = {
            "names": self.shown.names,
            "cooperative_actions": self.shown.conditions.cooperative_actions,
            "nash": self.shown.nash,
            "subgame_perfect": self.shown.subgame_perfect,
            **dict.fromkeys(["payoffs", "switch", "deviation", "counterexample", "remedy"]),
            **{
                f"{k}_factors": None if v is None else intervals_content(v)
                for k, v in factors.items()
            },
            "omitted": self.shown.omitted,
        }
        if self.shown.counterexample:
            discount, found = self.shown.counterexample
            entries["counterexample"] = {"discount": discount, **self._deviation_content(found)}
        if self.shown.remedy:
            remedy = self.shown.remedy.content()
            entries["remedy"] = {key: remedy[key] for key in ("names", "subgame_perfect_factors")}
        if not self.shown.verdict:
            return entries
        entries["payoffs"] = self.shown.verdict.payoffs
        if switch := self.shown.verdict.switch:
            entries["switch"] = {k: getattr(switch, k) for k in ("player", "summary", "payoff")}
        if self.shown.verdict.deviation:
            entries["deviation"] = self._deviation_content(self.shown.verdict.deviation)
        return entries

    def omitted(self) -> str | None:
        if not self.shown.excess_pairs:
            return None
        return (
            f"The set of all discount factors is found for at most {MAX_SWEPT_PAIRS} pairs of "
            f"states, and these machines reach {self.shown.excess_pairs}."
        )

    def _deviation_content(self, found: Deviation) -> dict[str, Any]:
        actions = self.shown.conditions.game.actions
        return {
            "player": found.player,
            "history": [[actions[0][a], actions[1][b]] for a, b in found.history],
            "action": None if found.action is None else actions[found.player][found.action],
            "gain": found.gain,
        }

    def describe(self) -> Sequence[Block]:
        blocks = self._verdict(self.shown.verdict) if self.shown.verdict else []
        if self.shown.nash_factors is not None and self.shown.subgame_perfect_factors is not None:
            blocks.append(
                self._factors(self.shown.nash_factors, self.shown.subgame_perfect_factors)
            )
        if self.shown.counterexample:
            discount, found = self.shown.counterexample
            text = f"Subgame perfection fails at δ = {discount}, for example."
            blocks.append(Text(f"{text} {self._deviation(found)}"))
        if self.shown.remedy:
            text = (
                f"{self.shown.remedy.heading()} is subgame perfect for "
                f"{self.shown.remedy.subgame_perfect_factors}. With watch=both, a player's own "
                "defection starts the punishment too."
            )
            blocks.append(Text(text))
        blocks += naming(self.shown.conditions)
        if self.shown.conditions.noise:
            note = "Under noise, subgame perfect means a perfect public equilibrium."
            blocks.append(Text(note, "note"))
        if self.shown.omitted:
            blocks.append(Text(self.shown.omitted, "warning"))
        return [*blocks, *if_stopped(self.shown, "before the answer was complete")]

    def _verdict(self, verdict: Verdict) -> list[Block]:
        players = self.shown.conditions.game.players
        means = [number_text(payoff, decimal=True) for payoff in verdict.payoffs]
        kind = "a Nash equilibrium, but not subgame perfect"
        if verdict.switch or not verdict.deviation:
            kind = "not a Nash equilibrium" if verdict.switch else "a subgame-perfect equilibrium"
        blocks: list[Block] = [
            Text(f"The pair is {kind} {self.shown.conditions.text()}.", "lead"),
            Text(f"{players[0]} earns {means[0]} a round and {players[1]} {means[1]}."),
        ]
        if switch := verdict.switch:
            better = number_text(switch.payoff, decimal=True)
            text = f"{players[switch.player]} would earn {better} with a best reply"
            blocks.append(Text(f"{text}: {switch.summary}."))
        if verdict.deviation:
            blocks.append(Text(self._deviation(verdict.deviation)))
        return blocks

    def _deviation(self, found: Deviation) -> str:
        game = self.shown.conditions.game
        when = after([(game.actions[0][a], game.actions[1][b]) for a, b in found.history])
        gains = (
            f"{when}, {game.players[found.player]} gains {number_text(found.gain, decimal=True)}"
        )
        if found.action is None:
            return f"{gains} a round by switching to a best reply."
        return f"{gains} in all by playing {game.actions[found.player][found.action]} just once."

    def _factors(self, nash: DiscountFactors, perfect: DiscountFactors) -> Table:
        parts = nash.intervals + perfect.intervals
        ends = sorted({end for part in parts for end in (part.low, part.high)})
        noise = f", with noise {self.shown.conditions.noise:g}" * bool(self.shown.conditions.noise)
        notes = [f"δ is the discount factor or the chance of another round, 0 ≤ δ < 1{noise}."]
        notes += [f"{e} is irrational: a root of {e.origin()}." for e in ends if e.fraction is None]
        rows = [["Nash", str(nash)], ["Subgame perfect", str(perfect)]]
        return Table("", ["Equilibrium", "Holds for"], rows, 2, " ".join(notes))

    def figures(self) -> Sequence[Figure]:
        shown = self.shown.machines[: len(set(self.shown.names))]
        return [
            state_diagram(
                machine,
                replace(self.shown.conditions.seat(k), trembles=True),
                self.shown.names[k],
                ("first", "second")[k],
            )
            for k, machine in enumerate(shown)
        ]
