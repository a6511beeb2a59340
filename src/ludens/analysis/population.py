"""The section on evolution: where a population that plays the game ends up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import inf
from typing import Any

from ludens.analysis.parts import TOO_LARGE, ended, essential, leaving_out
from ludens.evolution.figures import flow_charts
from ludens.evolution.populations import Populations, played_by_one
from ludens.evolution.portraits import Portrait, is_portrayable, portrait
from ludens.evolution.rare_mutation import COMPARISON, RareMutation, rare_mutation
from ludens.evolution.replicator import Flow
from ludens.games import NormalForm
from ludens.results import Block, Figure, Result, Text
from ludens.results.values import listed
from ludens.runtime.budget import Stopped, current_budget

_INDIVIDUALS = 100
_MAX_NAMED = 3


@dataclass(frozen=True, kw_only=True)
class Population(Result):
    """What a population evolves to: one population in a symmetric game, else one for each player.

    Attributes:
        portrait: The replicator dynamics' rest points and basins.
        rare_mutation: The long run of 100 imitators in each population, under infinite selection.
        left_out: Copies of actions and forbidden ones, which no population holds.
        unavailable: The reason, if those are None.
    """

    portrait: Portrait | None = None
    rare_mutation: RareMutation | None = None
    left_out: Sequence[str] = ()
    unavailable: str | None = None

    def content(self) -> Mapping[str, Any]:
        if not (self.portrait and self.rare_mutation):
            return {"unavailable": self.unavailable}
        populations = self.rare_mutation.populations
        return {
            "populations": len(populations.shape),
            "names": populations.names,
            "left_out": self.left_out,
            **self.portrait.content(),
            "states": self.rare_mutation.states,
            "stationary": self.rare_mutation.stationary,
            "favourites": self.rare_mutation.favourites,
        }

    def heading(self) -> str:
        return "What a population evolves to"

    def opening(self) -> Sequence[Text]:
        if not self.portrait:
            return []
        return [Text(f"{self.portrait.summary()} {self._favourite()}".strip(), "lead")]

    def describe(self) -> Sequence[Block]:
        if not self.portrait:
            return [Text(str(self.unavailable), "note")]
        advice = "`ludens evolve --game GAME` follows a population from a start of your choice."
        return [self.portrait.table(), *leaving_out(self.left_out), Text(advice, "note")]

    def figures(self) -> Sequence[Figure]:
        return flow_charts(self.portrait) if self.portrait else []

    def _favourite(self) -> str:
        """Which of several ends wins in the long run, if they are pure like the chain's states."""
        assert self.portrait
        assert self.rare_mutation
        ends = [point for point in self.portrait.rest_points if point.basin]
        if len(ends) < 2 or not all(point.pure for point in ends):
            return ""
        best = self.rare_mutation.favourites
        setting = f"With rare mutations among {_INDIVIDUALS} imitators,"
        if len(best) == 1:
            return f"{setting} the long-run favourite is {best[0]}."
        which = listed(best) if len(best) <= _MAX_NAMED else f"{len(best)} states"
        return f"{setting} {which} are equally common in the long run."


def population_play(game: NormalForm) -> Population:
    """Apply the replicator dynamics and the chain of rare mutations, in units of no importance."""
    if len(game.players) == 1:
        return Population(unavailable="This needs at least two players.")
    try:
        current_budget().check()
        kept = essential(game)
        game, single = kept.game, played_by_one(kept.game)
        if not is_portrayable(game.shape[:1] if single else game.shape):
            return Population(unavailable=TOO_LARGE)
        populations = _without_units(Populations.of(single or game, single=bool(single)))
        sizes = [_INDIVIDUALS] * len(populations.shape)
        return Population(
            portrait=portrait(Flow(populations)),
            rare_mutation=rare_mutation(populations, sizes, COMPARISON, inf),
            left_out=kept.forbidden,
        )
    except Stopped as stop:
        return Population(unavailable=ended(str(stop)), stopped=str(stop))


def _without_units(populations: Populations) -> Populations:
    """With each population's payoffs mapped exactly onto [0, 1]."""
    lows, highs = zip(*populations.game.bounds, strict=True)
    units = [high - low or Fraction(1) for low, high in zip(lows, highs, strict=True)]
    return populations.rescaled(lows, units)
