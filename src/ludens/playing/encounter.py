"""The rounds that a person played against strategies, and their log."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, groupby
from typing import Any

from ludens.formats.logs import Log
from ludens.people.inference.individual.tracker import Tracker
from ludens.repeated.conditions import Conditions, log_columns
from ludens.results import Block, Figure, Result, Table, Text
from ludens.results.charts.lines import LineChart, Panel, Series
from ludens.results.values import counted, listed, number_text
from ludens.runtime.errors import InputError
from ludens.runtime.forks import check_polars

# Candidates this close to the likeliest are named with it.
_NEARLY_AS_LIKELY = 0.5


@dataclass(frozen=True)
class Turn:
    """One round, under the names of a log's columns."""

    supergame: int
    round: int
    choice: str
    other_choice: str
    played: str
    opponent: str
    payoff: Fraction
    other_payoff: Fraction


@dataclass(frozen=True, kw_only=True)
class Encounter(Result):
    """The rounds that a person finished. `seat` is the person's position, from 0."""

    conditions: Conditions
    seat: int
    subject: str
    turns: tuple[Turn, ...] = ()

    @property
    def totals(self) -> tuple[Fraction, Fraction]:
        """The person's payoffs, and the opponents'."""
        return _totals(self.turns)

    @cached_property
    def resembles(self) -> dict[str, float]:
        """The posterior over well-known strategies of one who watched the person, or nothing."""
        try:
            tracker = Tracker(game=self.conditions.game, player=2 - self.seat)
        except InputError:  # The game has too many actions to list the candidates.
            return {}
        for turn in self.turns:
            if turn.round == 1:
                tracker.new_match()
            tracker.observe(turn.other_choice, turn.choice, played=turn.played)
        return tracker.posterior

    def _resemblance(self) -> list[Block]:
        if not self.resembles:
            return []
        least = _NEARLY_AS_LIKELY * max(self.resembles.values())
        names = [name for name, chance in self.resembles.items() if chance >= least]
        total = sum(self.resembles[name] for name in names)
        text = (
            f"Of {len(self.resembles)} well-known strategies, you seem to be playing "
            f"{listed(names, 'or')} (probability {total:.2f})."
        )
        return [Text(text)]

    @property
    def log(self) -> Log:
        """The person's rows, with the terms of play in the columns that `battery` reads."""
        import polars as pl

        check_polars()
        game, terms = self.conditions.game, dict[str, Any]()
        if game.shape == (2, 2) and game.is_symmetric:
            terms |= zip("rstp", game.floats[0].ravel().tolist(), strict=True)
        if self.conditions.rounds:
            terms["rounds"] = self.conditions.rounds
        elif not self.conditions.is_limit:
            terms["delta"] = self.conditions.continuation
        kinds = {
            name: float if kind is Fraction else kind for name, kind in Turn.__annotations__.items()
        }
        columns = {
            name: [kind(getattr(turn, name)) for turn in self.turns] for name, kind in kinds.items()
        }
        frame = pl.DataFrame(columns, schema=kinds)
        terms |= {"subject": self.subject} | log_columns(self.conditions.seat(self.seat))
        frame = frame.with_columns(pl.lit(value).alias(name) for name, value in terms.items())
        return Log(frame.select("subject", pl.exclude("subject")))

    def content(self) -> dict[str, Any]:
        return {
            "subject": self.subject,
            "seat": self.conditions.game.players[self.seat],
            "cooperative_actions": self.conditions.cooperative_actions,
            "rounds": [vars(turn) for turn in self.turns],
            "total": self.totals[0],
            "other_total": self.totals[1],
            "resembles": self.resembles,
        }

    def heading(self) -> str:
        return self.conditions.game.heading()

    def describe(self) -> Sequence[Block]:
        if not self.turns:
            return [Text("No round was finished.", "lead")]
        own, other = (number_text(total, decimal=True) for total in self.totals)
        lead = (
            f"In {counted(len(self.turns), 'round')} you made {own}, or "
            f"{float(self.totals[0] / len(self.turns)):.3g} a round, and the other side {other}."
        )
        rows = []
        for number, group in groupby(self.turns, lambda turn: turn.supergame):
            turns = list(group)
            scores = (number_text(total, decimal=True) for total in _totals(turns))
            rows.append([str(number), turns[0].opponent, f"{len(turns):,}", *scores])
        saved = f" The log is in {self.settings['log']}." if self.settings["log"] else ""
        return [
            Text(lead, "lead"),
            Table("Matches", ["Match", "Opponent", "Rounds", "You", "They"], rows, 2),
            *self.conditions.naming(),
            *self._resemblance(),
            Text(f"The seed was {self.seed}.{saved}", "note"),
        ]

    def figures(self) -> Sequence[Figure]:
        numbers = list(range(len(self.turns) + 1))
        series = [
            Series(who, numbers, list(accumulate(map(float, payoffs), initial=0.0)))
            for who, payoffs in (
                ("You", (turn.payoff for turn in self.turns)),
                ("They", (turn.other_payoff for turn in self.turns)),
            )
        ]
        panel = Panel("", "Rounds", "Total", series)
        return [LineChart(name="scores", title="Scores", panels=[panel])] if self.turns else []


def _totals(turns: Sequence[Turn]) -> tuple[Fraction, Fraction]:
    zero = Fraction(0)
    return sum((t.payoff for t in turns), zero), sum((t.other_payoff for t in turns), zero)
