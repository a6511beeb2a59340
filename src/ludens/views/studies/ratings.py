"""The ratings of agents, and what stands in the way of reading them as one ladder."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np

from ludens.results import Block, Figure, Table, Text
from ludens.results.charts import HeatMap, IntervalChart, Intervals, RankingChart
from ludens.results.values import abridged, counted, listed, percent
from ludens.studies.ratings.rate import Ratings
from ludens.views import View
from ludens.views.equilibria.wording import ended_early

_MAX_ROWS = 40
_MAX_DRAWN = 25
_MAX_NAMED = 5
_MAX_REGRET = 1e-6
# Each measure's title, and the format of its numbers.
_MEASURES = {
    "elo": ("Elo", "z.0f"),
    "nash": ("Nash weight", "z.2f"),
    "nash_average": ("Nash average", "z.2f"),
    "alpha_rank": ("Alpha-rank", "z.2f"),
}


def _few(names: Sequence[str]) -> str:
    return abridged(names, _MAX_NAMED)


def _pairs(pairs: Sequence[tuple[str, str]]) -> str:
    return abridged([f"{first} v {second}" for first, second in pairs], 3)


class RatingsView(View[Ratings]):
    def heading(self) -> str:
        results = self.shown.results
        matches = counted(round(results.points.sum()), "match", "matches")
        source = matches if results.counted else "their win rates"
        return f"Ratings of {counted(len(results.names), 'agent')} from {source}"

    def content(self) -> dict[str, Any]:
        shown, sampling = self.shown, self.shown.sampling
        return {
            **{measure: getattr(shown, measure) for measure in _MEASURES},
            "intervals": shown.intervals,
            "circle": shown.circle and asdict(shown.circle),
            "regret": shown.regret,
            "names": shown.names,
            "win_rates": shown.win_rates,
            "matches": shown.results.matches if shown.results.counted else None,
            "unplayed": shown.unplayed,
            "groups": shown.groups,
            "sampling": sampling and {"settled": sampling.settled, **asdict(sampling)},
            "warnings": list(self._warnings()),
            "notes": shown.results.notes,
        }

    def describe(self) -> Sequence[Block]:
        warnings = [Text(text, "warning") for text in self._warnings()]
        if not self.shown.elo:
            return warnings
        return [
            Text(self._leaders(), "lead"),
            Text(self._circle()),
            *map(Text, self._settled()),
            *warnings,
            self._table(),
            *(Text(text, "note") for text in self._notes()),
        ]

    @cached_property
    def _order(self) -> list[str]:
        """The rated agents by Elo, and then by Nash average."""
        shown = self.shown

        def standing(name: str) -> tuple[float, ...]:
            elo = 0 if math.isnan(shown.elo[name]) else round(shown.elo[name], 6)
            return -elo, -shown.nash_average[name], -shown.alpha_rank[name]

        return sorted(shown.groups[0], key=standing)

    def _best(self, measure: str) -> list[str]:
        values = getattr(self.shown, measure)
        known = [name for name in self._order if not math.isnan(values[name])]
        most = max((values[name] for name in known), default=0)
        return [name for name in known if most - values[name] <= 1e-7 and math.isfinite(most)]

    def _leaders(self) -> str:
        by_elo, by_alpha = self._best("elo"), self._best("alpha_rank")
        mixed = [name for name in self._order if self.shown.nash[name] > 0]
        if by_elo == by_alpha == mixed and len(mixed) == 1:
            return f"{mixed[0]} comes first by Elo, Nash averaging and alpha-rank."
        if len(by_elo) == len(by_alpha) == len(mixed) == len(self._order):
            return "The agents are all level, by Elo, Nash averaging and alpha-rank."
        if by_elo in ([], by_alpha):
            first = f"{'Elo and alpha-rank put' if by_elo else 'Alpha-rank puts'} {_few(by_alpha)}"
        else:
            first = f"Elo puts {_few(by_elo)} first, while alpha-rank puts {_few(by_alpha)}"
        nash = f"{'mixes' if mixed[1:] else 'plays only'} {_few(mixed)}"
        return f"{first} first. The Nash equilibrium {nash}."

    def _circle(self) -> str:
        if not (circle := self.shown.circle):
            return "Among the pairs that met, strength runs in no circle."
        beaten = [*circle.agents[1:], circle.agents[0]]
        links = zip(circle.agents, beaten, circle.rates, strict=True)
        chain = abridged(
            [f"{own} beats {other} ({percent(rate)})" for own, other, rate in links], 8
        )
        if circle.beyond_chance is False:
            return f"The results run in a circle, though that may be chance: {chain}."
        advice = ", so go by the Nash averages or alpha-rank"
        if len(tied := [name for name in circle.agents if self.shown.nash[name] > 0]) > 1:
            advice = f". Nash averaging ties {_few(tied)}"
        limit = "No single scale such as Elo can show that"
        return f"Strength runs in a circle: {chain}. {limit}{advice}."

    def _settled(self) -> Iterator[str]:
        if not (sampling := self.shown.sampling):
            return
        settings = self.shown.settings
        if sampling.settled:
            what = "at the top" if settings["top"] else "in every pair"
            yield f"Who beats whom is settled {what}, with {self._level} confidence."
        if sampling.even:
            yield f"Even, to within {settings['margin']:g} of a half: {_pairs(sampling.even)}."

    @property
    def _level(self) -> str:
        return f"{100 * self.shown.settings['confidence']:g}%"

    def _warnings(self) -> Iterator[str]:
        shown, sampling = self.shown, self.shown.sampling
        if sampling and sampling.failure:
            yield f"{sampling.failure} The matches before that are rated."
        elif shown.stopped:
            yield ended_early("the work", shown.stopped)
        if sampling and not sampling.settled:
            advice = "" if sampling.stopped else " Raise --budget, or widen --margin."
            yield (
                f"The ranking is not settled. After {counted(sampling.matches, 'match', 'matches')}"
                f", these are still in doubt: {_pairs(sampling.unsettled)}.{advice}"
            )
        if not shown.elo:
            return
        if others := [name for group in shown.groups[1:] for name in group]:
            yield (
                f"The agents fall into {len(shown.groups)} groups that never met, so nothing "
                f"compares them. Only the largest is rated, which leaves out {_few(others)}. "
                "--agents chooses another."
            )
        yield from self._without_elo()
        rated = {*shown.groups[0]}
        if gaps := [pair for pair in shown.unplayed if rated.issuperset(pair)]:
            is_draw = shown.settings["unplayed"] == "draw"
            yield (
                f"{counted(len(gaps), 'pair')} never met: {_pairs(gaps)}. Nash averaging and "
                f"alpha-rank assume {'a draw' if is_draw else 'the win rate that Elo predicts'} "
                "there, which can hide a circle."
            )
        if (shown.regret or 0) > _MAX_REGRET:
            yield f"The Nash mixture is not exact: an agent beats it by {shown.regret:.2g}."

    def _without_elo(self) -> Iterator[str]:
        ratings = {name: self.shown.elo[name] for name in self._order}
        if all(map(math.isfinite, ratings.values())):
            return
        if any(map(math.isfinite, ratings.values())):
            kinds = {
                "inf": "never dropped a point to the agents that have ratings",
                "-inf": "never took a point from the agents that have ratings",
                "nan": "cannot be placed above or below the agents that have ratings",
            }
            found = {why: [n for n in ratings if str(ratings[n]) == k] for k, why in kinds.items()}
            reason = listed([f"{_few(names)} {why}" for why, names in found.items() if names])
        else:
            reason = "no agent ever took a point from one above it"
        yield (
            f"Elo's likelihood has no maximum, because {reason}. "
            "--prior 1 gives every agent a finite rating."
        )

    def _cell(self, measure: str, name: str) -> str:
        value, form = getattr(self.shown, measure)[name], _MEASURES[measure][1]
        if not math.isfinite(value):
            return "none" if math.isnan(value) else f"{'+' if value > 0 else '-'}∞"
        if measure not in self.shown.intervals:
            return format(value, form.replace("2", "3"))
        low, high = self.shown.intervals[measure][name]
        if measure == "elo":
            return f"{value:{form}} ± {(high - low) / 2:{form}}"
        return f"{value:{form}} [{low:{form}}, {high:{form}}]"

    def _table(self) -> Table:
        names = self._order[:_MAX_ROWS]
        rows = [[name, *(self._cell(measure, name) for measure in _MEASURES)] for name in names]
        notes = [f"Intervals are at {self._level}."] * bool(self.shown.intervals)
        if len(names) < len(self._order):
            notes.append(f"The first {len(names)} of {len(self._order):,}; --json has them all.")
        columns = ["Agent", *(title for title, _ in _MEASURES.values())]
        return Table("Ratings", columns, rows, note=" ".join(notes))

    def _notes(self) -> Iterator[str]:
        shown, settings = self.shown, self.shown.settings
        unit = "log-odds of winning" if settings["log_odds"] else "win rate, less a half,"
        yield (
            f"The Nash average is the {unit} against the Nash mixture. Alpha-rank is the share of "
            f"time for which a population of {settings['population']:,} all play that agent, at "
            f"alpha = "
            f"{settings['alpha']:g}."
        )
        yield from shown.results.notes
        if settings["prior"]:
            yield f"For Elo, each agent was given {settings['prior']:g} more drawn matches."
        if settings["log_odds"] and (shown.win_rates == 0).any():
            yield "For its log-odds, a pair with a clean sweep was given half a win each way."
        if not shown.results.counted:
            yield "There are no intervals, since the numbers of matches are not known."

    def figures(self) -> Sequence[Figure]:
        if not self.shown.elo:
            return ()
        shown, names = self.shown, self._order[:_MAX_DRAWN]
        positions = [shown.names.index(name) for name in self._order]
        table = HeatMap(
            name="win-rates",
            title="Win rate of the row against the column",
            caption="The strongest come first, so a light cell below the diagonal is an upset. "
            "A blank pair never met.",
            rows=self._order,
            columns=self._order,
            values=shown.win_rates[np.ix_(positions, positions)],
            scale=(0, 1),
        )
        shares = IntervalChart(
            name="shares",
            title="Nash weights and alpha-rank",
            measure="Share",
            panels=[self._panel(measure) for measure in ("nash", "alpha_rank")],
        )
        if not (names := [name for name in names if math.isfinite(shown.elo[name])]):
            return [table, shares]
        spans = shown.intervals.get("elo")
        ladder = RankingChart(
            name="elo",
            title="Elo ratings",
            measure="Elo",
            labels=names,
            values=[shown.elo[name] for name in names],
            margins=[spans[name][1] - shown.elo[name] if spans else 0 for name in names],
        )
        return [ladder, table, shares]

    def _panel(self, measure: str) -> Intervals:
        values, spans = getattr(self.shown, measure), self.shown.intervals.get(measure)
        largest = sorted(self._order, key=values.get, reverse=True)[:_MAX_DRAWN]
        names = [name for name in self._order if name in largest]
        bounds = [spans[name] for name in names] if spans else None
        return Intervals(_MEASURES[measure][0], names, [values[name] for name in names], bounds)
