"""The whole picture of the replicator equation: rest points, their stability and their basins."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from ludens.evolution.basins import STARTS, arrivals, follow, spread_starts
from ludens.evolution.populations import Populations
from ludens.evolution.replicator import Flow
from ludens.evolution.rest_points import (
    RestPoint,
    State,
    exact_rest_points,
    is_searchable,
    mutation_rest_points,
)
from ludens.evolution.stability import resists_invasion
from ludens.results import Table
from ludens.results.values import abridged, counted, listed, number_text
from ludens.runtime.limits.evolution import MAX_PORTRAYED_PROFILES, MAX_PORTRAYED_STRATEGIES

_LOOKS, _PATIENT_LOOKS = 20, 200
_MAX_ROWS = 12
_MAX_NAMED = 3
_ORDER = ("stable", "neutral", "varies", "undecided", "unstable")


@dataclass(frozen=True)
class Portrait:
    """Rest points, those with the largest basins first.

    Attributes:
        complete: Whether it is proved that there is no other rest point.
        starts: The number of evenly spread states that were followed; 0 if the basins are exact.
    """

    flow: Flow
    rest_points: tuple[RestPoint, ...]
    complete: bool
    starts: int

    @property
    def unsettled(self) -> float:
        """The share of starting states that were not seen to end at a listed rest point."""
        return round(1 - math.fsum(point.basin for point in self.rest_points), 12) + 0.0

    @property
    def cycles(self) -> bool:
        """Whether it is proved that mixed populations circle a rest point for ever."""
        return any(map(_is_centre, self.rest_points))

    def content(self) -> dict[str, Any]:
        points = [
            {
                "shares": point.shares,
                "corners": point.corners if point.continuum else None,
                "stability": point.stability,
                "basin": point.basin,
                "basin_error": point.basin_error,
            }
            for point in self.rest_points
        ]
        entries = {name: getattr(self, name) for name in ("complete", "cycles", "unsettled")}
        return {"rest_points": points, **entries, "starts": self.starts}

    def summary(self) -> str:
        """Where evolution leads, in a sentence or two."""
        return " ".join(self._sentences())

    def _sentences(self) -> Iterator[str]:
        single = self.flow.populations.single
        subject, s = ("A population", "s") if single else ("Populations, one for each player,", "")
        first = self.rest_points[0] if self.rest_points else None
        if first and first.continuum and first.stability == "neutral" and all(first.shares):
            yield f"{subject} stay{s} as {'it starts' if single else 'they start'}: all earn alike."
            return
        if centre := next(filter(_is_centre, self.rest_points), None):
            yield f"{subject} never settle{s}: the shares cycle around {self._name(centre)}."
            return
        reached = [point for point in self.rest_points if point.basin]
        if len(reached) == 1 and not self.unsettled:
            starts = "every start that was tried" if self.starts else "any mixed start"
            yield f"{subject} evolve{s} to {self._name(reached[0])} from {starts}."
        elif reached:
            ends = [f"to {self._name(p)} from {self._percent(p.basin)}" for p in reached]
            ends[0] += " of starts"
            if len(ends) > _MAX_NAMED + 1:
                ends[_MAX_NAMED:] = [f"to {len(ends) - _MAX_NAMED} other states from fewer"]
            yield f"{subject} evolve{s} {listed(ends)}."
            if self.unsettled:
                yield f"From {self._percent(self.unsettled)} no end was seen in the time followed."
        else:
            where = "" if self.complete or self.flow.mutation else " at a pure state"
            yield f"{subject} {'was' if single else 'were'} not seen to settle{where}."
            if self.complete and all(p.stability == "unstable" for p in self.rest_points):
                yield "Every rest point is unstable."
        hubs = [p for p in self.rest_points if p.stability == "neutral" and not p.continuum]
        if hubs:
            yield f"The shares can cycle for ever around {self._name(hubs[0])}."
        missed = [p for p in self.rest_points if p.stability == "stable" and not p.basin]
        if missed:
            more = f" and {counted(len(missed) - 1, 'other state')}" if missed[1:] else ""
            yield f"Stable, though no start was seen to get there: {self._name(missed[0])}{more}."

    def table(self) -> Table:
        rows = [
            [self._name(p), p.stability, self._percent(p.basin) if p.basin else ""]
            for p in self.rest_points[:_MAX_ROWS]
        ]
        notes = []
        if hidden := len(self.rest_points) - len(rows):
            notes.append(f"The JSON has {hidden:,} more.")
        if not self.complete:
            found, pure = "These were found numerically.", "Only pure states were examined."
            notes.append(found if self.flow.mutation else pure)
            notes.append("There may be other rest points.")
        if self.starts:
            notes.append(f"Basins are shares of {self.starts} evenly spread starts.")
        title = "Rest points of the replicator dynamics"
        return Table(title, ["State", "Stability", "Basin"], rows, note=" ".join(notes))

    def _percent(self, share: float) -> str:
        if self.starts and share < 1:
            return f"about {share:.{0 if 0.01 <= share <= 0.99 else 1}%}"
        return f"{100 * share:.{3 if share < 0.999 else 9}g}%"

    def _name(self, point: RestPoint) -> str:
        names = [self._state_name(corner) for corner in point.corners]
        if not point.continuum:
            return names[0]
        return f"the continuum between {abridged(names, _MAX_NAMED, rest='other states')}"

    def _state_name(self, state: State) -> str:
        populations = self.flow.populations
        texts = []
        for labels, part in zip(populations.game.actions, populations.parts, strict=False):
            held = [pair for pair in zip(state[part], labels, strict=True) if pair[0]]
            # After a share, a label that is a number would read as part of it.
            joint = " on " if any(label.lstrip("-")[:1].isdigit() for _, label in held) else " "
            mixture = " + ".join(_share_text(share) + joint + label for share, label in held)
            texts.append(mixture if held[1:] else held[0][1])
        if populations.single:
            return texts[0] if 1 not in state else f"all {texts[0]}"
        return f"({', '.join(texts)})"


def is_portrayable(shape: Sequence[int]) -> bool:
    return sum(shape) <= MAX_PORTRAYED_STRATEGIES and math.prod(shape) <= MAX_PORTRAYED_PROFILES


def portrait(flow: Flow, *, patient: bool = False) -> Portrait:
    """Find the rest points and measure their basins, following starts for longer if `patient`.

    Raises:
        Stopped: If the budget ends first.
    """
    populations = flow.populations
    starts = spread_starts(populations)
    basins: Sequence[float] | None = None
    looks = follow(flow, starts)
    if flow.mutation:
        *_, ends = islice(looks, _LOOKS)
        points = list(mutation_rest_points(flow, np.hstack([ends[:, ::4], starts[:, ::4]])))
    else:
        points = exact_rest_points(populations)
        basins = _proved_basins(populations, points)
    followed = STARTS if basins is None else 0
    if basins is None:
        for states in islice(looks, _PATIENT_LOOKS if patient else _LOOKS):
            if sum(arrived := arrivals(flow, states, points)) == STARTS:
                break
        basins = [count / STARTS for count in arrived]
    points = [
        replace(
            point, basin=basin, basin_error=math.sqrt(basin * (1 - basin) / (followed or np.inf))
        )
        for point, basin in zip(points, basins, strict=True)
    ]
    points.sort(key=lambda p: (-p.basin, _ORDER.index(p.stability), [-x for x in p.shares]))
    if not populations.exact:
        points = [
            replace(p, corners=tuple(tuple(map(float, c)) for c in p.corners)) for p in points
        ]
    return Portrait(flow, tuple(points), is_searchable(populations) and not flow.mutation, followed)


def _proved_basins(populations: Populations, points: list[RestPoint]) -> list[float] | None:
    """The basins where a theorem gives them."""
    inner = next((point for point in points if all(point.shares)), None)
    if inner and inner.stability == "neutral":
        return [float(point is inner and inner.continuum) for point in points]
    if not populations.single:
        return None
    table = populations.game.canonical[0].astype(object)
    if inner and resists_invasion(table, list(range(len(table))), []):
        return [float(point is inner) for point in points]
    if len(table) != 2:
        return None
    # On a line, the stable ends share it at the unstable point between them.
    return [
        float(inner.shares[point.shares.index(0)] if inner else 1)
        if point.stability == "stable"
        else 0.0
        for point in points
    ]


def _is_centre(point: RestPoint) -> bool:
    return point.stability == "neutral" and not point.continuum and all(point.shares)


def _share_text(share: Any) -> str:
    return f"{share:.4g}" if isinstance(share, float) else number_text(share)
