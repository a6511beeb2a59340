"""The result of `sustain`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import groupby
from typing import Any

from ludens.repeated.conditions import Conditions
from ludens.repeated.machine_views import state_diagram
from ludens.repeated.sustaining.roots import DiscountFactors
from ludens.repeated.sustaining.verdicts import Deviation, Verdict
from ludens.results import Block, Figure, Result, Table, Text
from ludens.results.values import counted, listed, number_text
from ludens.strategies import Machine

_MAX_STRETCHES_TOLD = 8


@dataclass(frozen=True, kw_only=True)
class Sustainability(Result):
    """Whether, and when, two machines are an equilibrium of a repeated game.

    Attributes:
        verdict: For the ending that was given, or None without one.
        nash_factors: The discount factors at which the pair is a Nash equilibrium. None for a fixed
            number of rounds, for machines past the size limit, or if the work was stopped.
        subgame_perfect_factors: Likewise.
        counterexample: Without a verdict, a discount factor at which the pair is not subgame
            perfect, and a deviation that pays there.
        remedy: If the pair is never subgame perfect, the answer for a version that can be.
        omitted: Why the discount factors are missing, if it is for the machines' size.
    """

    names: tuple[str, str]
    conditions: Conditions
    machines: tuple[Machine, ...] = ()
    verdict: Verdict | None = None
    nash_factors: DiscountFactors | None = None
    subgame_perfect_factors: DiscountFactors | None = None
    counterexample: tuple[Fraction, Deviation] | None = None
    remedy: "Sustainability | None" = None
    omitted: str | None = None

    @property
    def nash(self) -> bool | None:
        """Whether the pair is a Nash equilibrium for the ending that was given."""
        return None if self.verdict is None else self.verdict.switch is None

    @property
    def subgame_perfect(self) -> bool | None:
        """Whether the pair is subgame perfect for the ending that was given."""
        return None if self.verdict is None else self.verdict.deviation is None

    def heading(self) -> str:
        first, second = self.names
        return f"{first} against {'itself' if first == second else second}"

    def content(self) -> Mapping[str, Any]:
        factors = {"nash": self.nash_factors, "subgame_perfect": self.subgame_perfect_factors}
        entries: dict[str, Any] = {
            "names": self.names,
            "cooperative_actions": self.conditions.cooperative_actions,
            "nash": self.nash,
            "subgame_perfect": self.subgame_perfect,
            **dict.fromkeys(["payoffs", "switch", "deviation", "counterexample", "remedy"]),
            **{f"{k}_factors": None if v is None else v.content() for k, v in factors.items()},
            "omitted": self.omitted,
        }
        if self.counterexample:
            discount, found = self.counterexample
            entries["counterexample"] = {"discount": discount, **self._deviation_content(found)}
        if self.remedy:
            remedy = self.remedy.content()
            entries["remedy"] = {key: remedy[key] for key in ("names", "subgame_perfect_factors")}
        if not self.verdict:
            return entries
        entries["payoffs"] = self.verdict.payoffs
        if switch := self.verdict.switch:
            entries["switch"] = {k: getattr(switch, k) for k in ("player", "summary", "payoff")}
        if self.verdict.deviation:
            entries["deviation"] = self._deviation_content(self.verdict.deviation)
        return entries

    def _deviation_content(self, found: Deviation) -> dict[str, Any]:
        actions = self.conditions.game.actions
        return {
            "player": found.player,
            "history": [[actions[0][a], actions[1][b]] for a, b in found.history],
            "action": None if found.action is None else actions[found.player][found.action],
            "gain": found.gain,
        }

    def describe(self) -> Sequence[Block]:
        blocks = self._verdict(self.verdict) if self.verdict else []
        if self.nash_factors is not None and self.subgame_perfect_factors is not None:
            blocks.append(self._factors(self.nash_factors, self.subgame_perfect_factors))
        if self.counterexample:
            discount, found = self.counterexample
            text = f"Subgame perfection fails at δ = {discount}, for example."
            blocks.append(Text(f"{text} {self._deviation(found)}"))
        if self.remedy:
            text = (
                f"{self.remedy.heading()} is subgame perfect for "
                f"{self.remedy.subgame_perfect_factors}. With watch=both, a player's own lapse "
                "starts the punishment too."
            )
            blocks.append(Text(text))
        blocks += self.conditions.naming()
        if self.conditions.noise:
            note = "Under noise, subgame perfect means a perfect public equilibrium."
            blocks.append(Text(note, "note"))
        if self.omitted:
            blocks.append(Text(self.omitted, "warning"))
        if self.stopped:
            blocks.append(Text(f"Stopped ({self.stopped}) before the answer was whole.", "warning"))
        return blocks

    def _verdict(self, verdict: Verdict) -> list[Block]:
        players = self.conditions.game.players
        means = [number_text(payoff, decimal=True) for payoff in verdict.payoffs]
        kind = "a Nash equilibrium, but not subgame perfect"
        if verdict.switch or not verdict.deviation:
            kind = "not a Nash equilibrium" if verdict.switch else "a subgame-perfect equilibrium"
        blocks: list[Block] = [
            Text(f"The pair is {kind} {self.conditions.text()}.", "lead"),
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
        game, stretches = self.conditions.game, []
        for (a, b), run in groupby(found.history):
            length, moves = len(list(run)), f"({game.actions[0][a]}, {game.actions[1][b]})"
            stretches.append(moves if length == 1 else f"{counted(length, 'round')} of {moves}")
        if len(stretches) > _MAX_STRETCHES_TOLD:
            stretches[_MAX_STRETCHES_TOLD - 2 : -1] = ["…"]
        when = f"After {listed(stretches)}" if stretches else "In the first round"
        gains = (
            f"{when}, {game.players[found.player]} gains {number_text(found.gain, decimal=True)}"
        )
        if found.action is None:
            return f"{gains} a round by switching to a best reply."
        return f"{gains} in all by playing {game.actions[found.player][found.action]} just once."

    def _factors(self, nash: DiscountFactors, perfect: DiscountFactors) -> Table:
        parts = nash.intervals + perfect.intervals
        ends = sorted({end for part in parts for end in (part.low, part.high)})
        noise = f", with noise {self.conditions.noise:g}" * bool(self.conditions.noise)
        notes = [f"δ is the discount factor or the chance of another round, 0 ≤ δ < 1{noise}."]
        notes += [f"{e} is irrational: a root of {e.origin()}." for e in ends if e.fraction is None]
        rows = [["Nash", str(nash)], ["Subgame perfect", str(perfect)]]
        return Table("", ["Equilibrium", "Holds for"], rows, 2, " ".join(notes))

    def figures(self) -> Sequence[Figure]:
        shown = self.machines[: len(set(self.names))]
        return [
            state_diagram(
                machine,
                replace(self.conditions.seat(k), trembles=True),
                self.names[k],
                ("first", "second")[k],
            )
            for k, machine in enumerate(shown)
        ]
