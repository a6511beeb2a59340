"""The section of an analysis on evolution."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ludens.analysis.population import INDIVIDUALS, Population
from ludens.results import Block, Figure, Text
from ludens.results.charts import IntervalChart, Intervals
from ludens.results.values import listed
from ludens.views.analysis.parts import PartView, leaving_out, tables_of
from ludens.views.evolution.portraits import (
    flow_charts,
    portrait_content,
    portrait_table,
)

_MAX_NAMED = 3
_MAX_DRAWN = 6


class PopulationView(PartView[Population]):
    def content(self) -> Mapping[str, Any]:
        if evolution := self.shown.evolution:
            last = {
                key: getattr(evolution.by_move, key) for key in ("strategies", "payoffs", "regret")
            }
            return {
                **self.terms(),
                "dynamics": evolution.dynamics,
                "generations": evolution.generations[-1],
                **last,
            }
        if not self.shown.portrait:
            return {"unavailable": self.shown.unavailable}
        populations, chain = self.shown.portrait.flow.populations, self.shown.rare_mutation
        return {
            **self.terms(),
            "populations": len(populations.shape),
            "names": populations.names,
            "left_out": self.shown.left_out,
            **portrait_content(self.shown.portrait),
            **{
                key: chain and getattr(chain, key) for key in ("states", "stationary", "favourites")
            },
        }

    def heading(self) -> str:
        return "What a population evolves to"

    def summary(self) -> str:
        if (evolution := self.shown.evolution) and evolution.by_move:
            first, last = (evolution.by_move.distances[end] for end in (0, -1))
            return (
                f"Populations follow the {evolution.dynamics} dynamics, starting with all moves "
                f"equally common. {evolution.summary()} The most that anyone could gain by "
                f"deviating went from {first:.2g} to {last:.2g} of the payoff range."
            )
        portrait = self.shown.portrait
        return f"{portrait.summary()} {self._favourite()}".strip() if portrait else ""

    def describe(self) -> Sequence[Block]:
        if evolution := self.shown.evolution:
            more = "`ludens evolve --game GAME --by moves` takes other starts and dynamics."
            return [*self.gist(more), *tables_of(evolution)]
        if not self.shown.portrait:
            return [Text(str(self.shown.unavailable), "note")]
        if self.note:
            # Plans make a long table of rest points.
            return self.gist("Add --json to see the rest points.")
        advice = "`ludens evolve --game GAME` follows a population from a start of your choice."
        table = portrait_table(self.shown.portrait)
        return [table, *leaving_out(self.shown.left_out), Text(advice, "note")]

    def figures(self) -> Sequence[Figure]:
        if evolution := self.shown.evolution:
            distance, *shares = evolution.figures()
            return [
                replace(distance, name="evolution", title="Populations: distance from Nash"),
                *shares,
            ]
        if not (portrait := self.shown.portrait):
            return []
        return flow_charts(portrait, self.shown.path) or list(self._long_run())

    def _long_run(self) -> Iterator[Figure]:
        """For a game with too many actions to draw the flow."""
        if not (chain := self.shown.rare_mutation):
            return
        ranked = sorted(zip(chain.states, chain.stationary, strict=True), key=lambda own: -own[1])
        states, shares = zip(*ranked[:_MAX_DRAWN], strict=True)
        yield IntervalChart(
            name="long-run",
            title="The long run with rare mutations",
            caption=f"The time that {INDIVIDUALS} imitators spend in each state."
            + f" These are the commonest of {len(ranked):,}." * (len(ranked) > _MAX_DRAWN),
            measure="Share of the time",
            panels=[Intervals("", states, shares, None)],
        )

    def _favourite(self) -> str:
        """Which of several ends wins in the long run, if they are pure like the chain's states."""
        assert self.shown.portrait
        ends = [point for point in self.shown.portrait.rest_points if point.basin]
        if len(ends) < 2 or not all(point.pure for point in ends) or not self.shown.rare_mutation:
            return ""
        best = self.shown.rare_mutation.favourites
        setting = f"With rare mutations among {INDIVIDUALS} imitators,"
        if len(best) == 1:
            return f"{setting} the long-run favourite is {best[0]}."
        which = listed(best) if len(best) <= _MAX_NAMED else f"{len(best)} states"
        return f"{setting} {which} are equally common in the long run."
