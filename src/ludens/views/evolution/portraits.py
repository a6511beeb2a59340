"""Rest points and basins of the replicator dynamics."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ludens.evolution.groups import InGroups
from ludens.evolution.portraits import Portrait
from ludens.evolution.rest_points import RestPoint, State
from ludens.games.numbers import Floats
from ludens.results import Block, Figure, Table, Text
from ludens.results.charts import FlowChart, Rest
from ludens.results.values import abridged, counted, listed, number_text
from ludens.views import View

_MAX_ROWS = 12
_MAX_NAMED = 3
_GRID = 61
_MAX_POINTS = 2_000
_HEIGHT = math.sqrt(3) / 2
# The place in the plane of each strategy's share, by the numbers of strategies.
_PLANES = {
    (2,): [[0, 1], [0, 0]],
    (3,): [[0, 1, 0.5], [0, 0, _HEIGHT]],
    (2, 2): [[1, 0, 0, 0], [0, 0, 1, 0]],
}


class PortraitView(View[Portrait]):
    def heading(self) -> str:
        return "The replicator dynamics"

    def summary(self) -> str:
        return " ".join(_sentences(self.shown))

    def describe(self) -> Sequence[Block]:
        return [Text(self.summary()), portrait_table(self.shown)]

    def figures(self) -> Sequence[Figure]:
        return flow_charts(self.shown)


def portrait_content(portrait: Portrait) -> dict[str, Any]:
    points = [
        {
            "shares": point.shares,
            "corners": point.corners if point.continuum else None,
            "stability": point.stability,
            "basin": point.basin,
            "basin_error": point.basin_error,
        }
        for point in portrait.rest_points
    ]
    entries = {name: getattr(portrait, name) for name in ("complete", "cycles", "unsettled")}
    return {"rest_points": points, **entries, "starts": portrait.starts}


def _sentences(portrait: Portrait) -> Iterator[str]:
    single = portrait.flow.populations.single
    subject, s = ("A population", "s") if single else ("Populations, one for each player,", "")
    first = portrait.rest_points[0] if portrait.rest_points else None
    if first and first.continuum and first.stability == "neutral" and all(first.shares):
        yield f"{subject} stay{s} as {'it starts' if single else 'they start'}: all earn alike."
        return
    if centre := portrait.centre:
        yield f"{subject} never settle{s}: the shares cycle around {_name(portrait, centre)}."
        return
    reached = [point for point in portrait.rest_points if point.basin]
    if len(reached) == 1 and not portrait.unsettled:
        starts = "every start that was tried" if portrait.starts else "any mixed start"
        yield f"{subject} evolve{s} to {_end(portrait, reached[0])} from {starts}."
    elif reached:
        ends = [f"to {_end(portrait, p)} from {_percent(portrait, p.basin)}" for p in reached]
        ends[0] += " of starts"
        if len(ends) > _MAX_NAMED + 1:
            ends[_MAX_NAMED:] = [f"to {len(ends) - _MAX_NAMED} other states from fewer"]
        yield f"{subject} evolve{s} {listed(ends)}."
        if portrait.unsettled:
            share = _percent(portrait, portrait.unsettled)
            yield f"From {share} the shares had not settled in the time that was simulated."
    else:
        in_groups = isinstance(portrait.flow.populations, InGroups)
        is_wide = portrait.complete or portrait.flow.mutation or in_groups
        where = "" if is_wide else " at a pure state"
        yield f"{subject} {'was' if single else 'were'} not seen to settle{where}."
        if portrait.complete and all(p.stability == "unstable" for p in portrait.rest_points):
            yield "Every rest point is unstable."
    if any(point.stability == "varies" for point in reached):
        yield "Only the Nash equilibria in a continuum attract: the rest of it can be invaded."
    hubs = [p for p in portrait.rest_points if p.stability == "neutral" and not p.continuum]
    if hubs:
        yield f"The shares can cycle for ever around {_name(portrait, hubs[0])}."
    missed = [p for p in portrait.rest_points if p.stability == "stable" and not p.basin]
    if missed:
        more = f" and {counted(len(missed) - 1, 'other state')}" if missed[1:] else ""
        yield f"Stable, though no start was seen to get there: {_name(portrait, missed[0])}{more}."


def portrait_table(portrait: Portrait) -> Table:
    rows = [
        [_name(portrait, p), p.stability, _percent(portrait, p.basin) if p.basin else ""]
        for p in portrait.rest_points[:_MAX_ROWS]
    ]
    notes = []
    if hidden := len(portrait.rest_points) - len(rows):
        notes.append(f"The JSON has {hidden:,} more.")
    if not portrait.complete:
        notes.append(_extent(portrait))
        notes.append("There may be other rest points.")
    if portrait.starts:
        notes.append(f"Basins are shares of {portrait.starts} evenly spread starts.")
    title = "Rest points of the replicator dynamics"
    return Table(title, ["State", "Stability", "Basin"], rows, note=" ".join(notes))


def _extent(portrait: Portrait) -> str:
    """How far the search for rest points went, if it was not complete."""
    if portrait.flow.mutation:
        return "These were found numerically."
    if isinstance(portrait.flow.populations, InGroups):
        return "Those with three or more strategies were sought numerically."
    return "Only pure states were examined."


def _percent(portrait: Portrait, share: float) -> str:
    if portrait.starts and share < 1:
        return f"about {share:.{0 if 0.01 <= share <= 0.99 else 1}%}"
    return f"{100 * share:.{3 if share < 0.999 else 9}g}%"


def _name(portrait: Portrait, point: RestPoint) -> str:
    names = [_state_name(portrait, corner) for corner in point.corners]
    if not point.continuum:
        return names[0]
    return f"the continuum between {abridged(names, _MAX_NAMED, rest='other states')}"


def _end(portrait: Portrait, point: RestPoint) -> str:
    return "part of " * (point.stability == "varies") + _name(portrait, point)


def _state_name(portrait: Portrait, state: State) -> str:
    populations = portrait.flow.populations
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


def _share_text(share: Any) -> str:
    return f"{share:.4g}" if isinstance(share, float) else number_text(share)


def flow_charts(portrait: Portrait, history: Floats | None = None) -> list[FlowChart]:
    """The flow on a line, a triangle or a square, if the states fit one."""
    flow = portrait.flow
    populations = flow.populations
    if populations.shape not in _PLANES:
        return []
    plane = np.array(_PLANES[populations.shape])
    x, y = np.meshgrid(*(np.linspace(0, top, _GRID if top else 1) for top in plane.max(axis=1)))
    x, y = x.ravel(), y.ravel()
    labels = populations.game.actions[0]
    if not populations.single:
        states = np.array([x, 1 - x, y, 1 - y])
        pairs = zip(populations.game.players, populations.game.actions, strict=True)
        labels = tuple(f"Share of {own[0]} among {player}" for player, own in pairs)
    else:
        top = y / _HEIGHT
        states = np.array([1 - x - top / 2, x - top / 2, top])[: len(labels)]
    velocity = np.where(states.min(axis=0) > -1e-9, plane @ flow.velocity(states), np.nan)
    rests = [
        Rest((plane @ np.array(point.corners, dtype=np.float64).T).T.tolist(), point.stability)
        for point in portrait.rest_points
    ]
    path = []
    if history is not None and len(history) > 1:
        path = (history[:_MAX_POINTS] / populations.totals(history[0]) @ plane.T).tolist()
    return [
        FlowChart(
            name="flow",
            title="How a population moves",
            caption="Arrows follow the replicator dynamics.",
            shape="square" if not populations.single else "triangle" if labels[2:] else "line",
            labels=labels,
            velocity=velocity.reshape(2, -1, _GRID).tolist(),
            rests=rests,
            path=path,
        )
    ]
