"""Adaptive dynamics and their singular points."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from ludens.equilibria.continuous.adjustment import FAR
from ludens.evolution import adaptive
from ludens.evolution.adaptive import Adaptation, RestPoint
from ludens.results import Block, Figure, Table, Text
from ludens.results.charts import LineChart, Panel, RegionMap, Series
from ludens.results.values import counted, listed
from ludens.views import View
from ludens.views.grids import choices_text
from ludens.views.sentences import if_stopped

_MAX_ROWS, _MAX_LINES, _PIXELS = 12, 8, 400
_ANSWERS = {True: "yes", False: "no", None: "neutral"}
_MEANINGS = {
    adaptive.END: "as far as the set allows, and no nearby mutant can invade",
    adaptive.CONTINUOUSLY_STABLE: "a continuously stable strategy: selection leads there, and no "
    "nearby mutant can invade",
    adaptive.BRANCHING: "a branching point: selection leads there, but nearby mutants can invade, "
    "so the population may split in two",
    adaptive.GARDEN_OF_EDEN: "a Garden of Eden: no nearby mutant can invade, but selection leads "
    "away from anywhere near it",
    adaptive.REPELLER: "a repeller: the least disturbance would lead away from it",
    adaptive.DEGENERATE: "a degenerate point, at which selection or nearby mutants are neutral",
}


class AdaptationView(View[Adaptation]):
    def heading(self) -> str:
        return "Evolution by adaptive dynamics"

    def summary(self) -> str:
        result = self.shown
        first = choices_text(dict(zip(result.names, result.history[0].tolist(), strict=True)))
        who = (
            "the population evolves" if len(result.terrain.rows) == 1 else "the populations evolve"
        )
        if point := result.reached:
            far = " A distant mutant could." * bool(point.evolutionarily_stable and not point.nash)
            where = choices_text(point.traits)
            return f"From {first}, {who} to {where}. That is {_MEANINGS[point.kind]}.{far}"
        if np.abs(result.history[-1]).max() >= FAR:
            return f"From {first}, a trait grows without bound."
        last = choices_text(result.final, 4)
        if any(low <= result.history[-1, 0] <= high for low, high in self._widened()):
            return f"From {first}, {who} to {last}, where no nearby mutant gains."
        span = counted(len(result.history) - 1, "generation")
        return f"From {first}, {who} in {span} to {last}, which is no singular point."

    def _widened(self) -> Iterator[tuple[float, float]]:
        return ((a - 1e-6 * abs(a), b + 1e-6 * abs(b)) for a, b in self.shown.stretches)

    def describe(self) -> Sequence[Block]:
        result = self.shown
        blocks = [Text(self.summary(), "lead"), *if_stopped(result, "before the answer was whole")]
        if points := result.rest_points:
            columns = ["Traits", "Kind", "Convergence stable", "Evolutionarily stable", "Nash"]
            note = "They come from a numerical search, which could miss some."
            note += f" {len(points) - _MAX_ROWS:,} more are in the JSON." * (
                len(points) > _MAX_ROWS
            )
            rows = list(map(_row, points[:_MAX_ROWS]))
            blocks.append(Table("Where selection stops", columns, rows, len(columns), note))
        elif points is not None and not result.stretches:
            blocks.append(Text("A numerical search found no singular point."))
        return [*blocks, *(Text(own, "note") for own in self._notes())]

    def _notes(self) -> Iterator[str]:
        result = self.shown
        if result.stretches:
            ranges = listed([f"from {a:.6g} to {b:.6g}" for a, b in result.stretches[:_MAX_ROWS]])
            yield f"Selection stands still wherever {result.names[0]} is {ranges}."
        if len(result.names) > 1:
            yield "All traits mutate equally fast. Other speeds can change which points attract."
        if result.terrain.flat.twins:
            yield "Identical players form one population."
        yield (
            "Give another start as in "
            f"{result.names[0]}={result.history[0, 0]:.3g}, or follow counts on a grid with "
            "--dynamics replicator."
        )

    def figures(self) -> Sequence[Figure]:
        result, generations = self.shown, list(range(len(self.shown.history)))
        lines = [Series(name, generations, own) for name, own in result.traits.items()]
        panel = Panel("", "Generation", "Trait", lines[:_MAX_LINES])
        path = LineChart(name="traits", title="The residents' traits", panels=[panel])
        return [self._invasibility(), path] if len(result.names) == 1 else [path]

    def _invasibility(self) -> Figure:
        result, (name,) = self.shown, self.shown.names
        low, high = result.terrain.game.ends[0]
        marks = [own.traits[name] for own in result.singular_points]
        reach = 3 * max(map(abs, marks), default=0) or 10
        low = low if np.isfinite(low) else min(high, 0) - reach
        if not np.isfinite(high) or (marks and high - low > 3 * reach):
            high = min(high, max(low, 0) + reach)
        traits = low + (high - low) * (np.arange(_PIXELS) + 0.5) / _PIXELS
        fitness = result.invasion_fitness(traits, traits)
        invades = fitness > 1e-12 * np.abs(np.nan_to_num(fitness)).max()
        return RegionMap(
            name="invasibility",
            title="Pairwise invasibility",
            caption="Singular points lie where a border between the regions crosses the diagonal.",
            axes=(f"resident {name}", f"mutant {name}"),
            extent=(low, high, low, high),
            labels=["1: the mutant invades", "2: it does not"],
            regions=np.where(np.isnan(fitness), -1, ~invades),
        )

    def content(self) -> Mapping[str, Any]:
        result = self.shown
        return {
            "dynamics": result.dynamics,
            "names": result.names,
            "generations": list(range(len(result.history))),
            # A population is all of one trait, so there is nothing to count.
            "counts": {},
            "traits": result.traits,
            "choices": result.final,
            "singular_points": list(map(_content, result.singular_points)),
            "ends": [_content(own) for own in result.rest_points or () if own.at_end],
            "reached": result.reached and _content(result.reached),
            "stretches": result.stretches,
            "complete": False,
            "summary": self.summary(),
        }


def _content(point: RestPoint) -> dict[str, Any]:
    return {**asdict(point), "kind": point.kind, "branching": point.kind == adaptive.BRANCHING}


def _row(point: RestPoint) -> list[str]:
    tests = point.convergence_stable, point.evolutionarily_stable, point.nash
    return [choices_text(point.traits), point.kind, *(_ANSWERS[own] for own in tests)]
