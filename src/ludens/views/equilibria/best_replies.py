"""Pictures of a game's Nash equilibria, as data. Shapes are found exactly and rounded last."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from itertools import pairwise
from math import prod
from typing import Any

import numpy as np

from ludens.equilibria.records import Equilibrium
from ludens.games import NormalForm
from ludens.games.numbers import Number
from ludens.numerics.polytopes import polygon
from ludens.results import Figure, Solution
from ludens.results.charts import LineChart, Panel, Series, ShareChart, Shares

Point = tuple[Any, Any]
Place = Callable[[Equilibrium], tuple[Number, Number]]

_MAX_CELLS = 40_000
_MAX_DOTS = 400
_MAX_SETS = 60
_MAX_NUMBERED = 12
_MAX_ACTIONS = 7
_MAX_PLAYERS = 6
_NEAR = 0.04
_FINEST_DETAIL = 10**5


class _PayoffAxis:
    """A player's payoffs along an axis, counted from the least if floats cannot tell them apart."""

    def __init__(self, game: NormalForm, player: int) -> None:
        low, high = game.bounds[player]
        self.spread = high - low
        self.origin = low if 0 < self.spread < abs(low) / _FINEST_DETAIL else Fraction(0)
        self.name = f"Payoff to {game.players[player]}"
        if self.origin:
            self.name += ", above the least"
        self._denominator = game.denominator

    def place(self, numerator: Fraction | int) -> Fraction:
        return Fraction(numerator, self._denominator) - self.origin


def nash_figures(solution: Solution[Any]) -> Sequence[Figure]:
    """Best replies and the payoff region where the game's shape allows, and the strategies."""
    shape = solution.game.shape
    figures: list[Figure] = []
    if len(shape) == 2 and prod(shape) <= _MAX_CELLS:
        if shape == (2, 2):
            figures.append(_best_reply_curves(solution))
        elif 2 in shape:
            figures.append(_upper_envelope(solution, mixer=shape.index(2)))
        figures.append(_payoff_region(solution))
    if solution.equilibria:
        figures.append(_strategies(solution))
    return figures


def _best_reply_curves(solution: Solution[Any]) -> Figure:
    game = solution.game
    series = []
    for player, name in enumerate(game.players):
        points, filled = _best_replies(game, player)
        style = "area" if filled else "line" if player else "band"
        points = [point[::-1] for point in points] if player else points
        series.append(_series(f"Best replies of {name}", points, style=style, colour=player))
    # Whatever the curves, the whole square of mixed strategies is in view.
    series.append(Series("", [0, np.nan, 1], [0, np.nan, 1]))
    series += _equilibria(solution, lambda e: (e.strategies[0][0], e.strategies[1][0]), (1, 1))
    return LineChart(
        name="best-replies",
        title="Best replies",
        caption="Each player's best replies to every mixture of the other. Where they meet is an "
        "equilibrium.",
        panels=[Panel("", _chance(game, 0), _chance(game, 1), series)],
    )


def _best_replies(game: NormalForm, player: int) -> tuple[list[Point], bool]:
    """Points (own, other) in chances of the first action, and whether they enclose an area."""
    own = np.moveaxis(game.payoffs[player], player, 0)
    at_one, at_zero = own[0] - own[1]  # What the first action gains over the second.
    if at_zero == at_one == 0:
        return [(0, 0), (1, 0), (1, 1), (0, 1)], True
    if at_zero * at_one > 0:
        return [(int(at_zero > 0), other) for other in (0, 1)], False
    switch = at_zero / (at_zero - at_one)
    before = int(at_zero > at_one)
    return [(before, 0), (before, switch), (1 - before, switch), (1 - before, 1)], False


def _upper_envelope(solution: Solution[Any], mixer: int) -> Figure:
    game = solution.game
    replier = 1 - mixer
    at_one, at_zero = np.moveaxis(game.numerators[replier], mixer, 0).tolist()
    ends = list(zip(at_one, at_zero, strict=True))
    # A line is on top somewhere exactly when its pair of end values is on the Pareto frontier.
    best = _frontier(_hull(ends))
    corners = [(Fraction(0), Fraction(best[0][1]))]
    for (one, zero), (next_one, next_zero) in pairwise(best):
        chance = Fraction(zero - next_zero, zero - next_zero + next_one - one)
        corners.append((chance, zero + chance * (one - zero)))
    corners.append((Fraction(1), Fraction(best[-1][0])))

    drawn = list(range(len(ends)))
    caption = f"What each action earns {game.players[replier]}. The best replies are on top."
    if len(drawn) > _MAX_ACTIONS:
        drawn = [ends.index(line) for line in best] if len(best) <= _MAX_ACTIONS else []
        caption += f" Lines are drawn for {len(drawn)} of the {len(ends):,} actions."
    axis = _PayoffAxis(game, replier)
    series = [
        _series(game.actions[replier][a], [(0, axis.place(at_zero[a])), (1, axis.place(at_one[a]))])
        for a in drawn
    ]
    series.append(_series("Best reply", [(x, axis.place(y)) for x, y in corners], style="band"))
    series += _equilibria(
        solution,
        lambda e: (e.strategies[mixer][0], e.payoffs[replier] - axis.origin),
        (1, axis.spread),
    )
    return LineChart(
        name="best-replies",
        title=f"Best replies of {game.players[replier]}",
        caption=caption,
        panels=[Panel("", _chance(game, mixer), axis.name, series)],
    )


def _payoff_region(solution: Solution[Any]) -> Figure:
    game = solution.game
    cells = set(zip(*game.numerators.reshape(2, -1).tolist(), strict=True))
    hull = _hull(cells)
    frontier = _frontier(hull)
    across, up = _PayoffAxis(game, 0), _PayoffAxis(game, 1)

    def scaled(points: Iterable[Point]) -> list[Point]:
        return [(across.place(x), up.place(y)) for x, y in points]

    series = [
        _series("Possible payoffs", scaled(hull), style="area", colour=0),
        _series("Pareto frontier", scaled(frontier), style="band", colour=2),
    ]
    if len(cells) <= _MAX_DOTS:
        series.append(_series("Cells of the table", scaled(sorted(cells)), style="dots", colour=0))
    series += _equilibria(
        solution,
        lambda e: (e.payoffs[0] - across.origin, e.payoffs[1] - up.origin),
        (across.spread, up.spread),
    )
    return LineChart(
        name="payoff-region",
        title="Payoff region",
        caption="What the players can expect from any lottery over the cells. On the frontier, "
        "neither can get more unless the other gets less.",
        panels=[Panel("", across.name, up.name, series)],
    )


def _equilibria(solution: Solution[Any], place: Place, spreads: Point) -> list[Series]:
    """The equilibria as numbered rings, over the sets of equilibria that they span."""
    points = [place(equilibrium) for equilibrium in solution.equilibria]
    spans = dict.fromkeys(
        tuple(_hull(points[position] for position in segment))
        for component in solution.components or ()
        for segment in component.segments
        if len(segment) > 1
    )
    outlines = [outline for outline in spans if len(outline) > 1]
    name = "Set of equilibria" if len(outlines) <= _MAX_SETS else f"First {_MAX_SETS} sets"
    series = [
        _series("" if number else name, outline, style="answer-set")
        for number, outline in enumerate(outlines[:_MAX_SETS])
    ]
    distinct = list(dict.fromkeys(points))
    if distinct:
        name = "Equilibria" if len(points) > 1 else "Equilibrium"
        if len(distinct) > _MAX_DOTS:
            name = f"First {_MAX_DOTS} equilibria"
        notes = _numbers(points, distinct, spreads) if 1 < len(points) <= _MAX_NUMBERED else []
        series.append(_series(name, distinct[:_MAX_DOTS], style="answers", notes=notes))
    return series


def _numbers(points: Sequence[Point], distinct: Sequence[Point], spreads: Point) -> list[str]:
    """A note for each distinct point. Points too close for a note each share the first one's."""
    numbers: dict[Point, list[str]] = {point: [] for point in distinct}
    for number, (x, y) in enumerate(points, 1):
        near = next(
            point
            for point in distinct
            if abs(point[0] - x) <= _NEAR * spreads[0] and abs(point[1] - y) <= _NEAR * spreads[1]
        )
        numbers[near].append(str(number))
    return [",".join(shared) for shared in numbers.values()]


def _strategies(solution: Solution[Any]) -> Figure:
    game = solution.game
    shown = solution.equilibria[:_MAX_NUMBERED]
    panels = []
    for player, name in enumerate(game.players[:_MAX_PLAYERS]):
        chances = np.array([equilibrium.strategies[player] for equilibrium in shown], dtype=float)
        weights = chances.sum(axis=0)
        # With few actions all are named, so that an action has one colour for every player.
        played = np.flatnonzero((weights > 0) | (len(weights) <= _MAX_ACTIONS))
        named = np.sort(played[np.argsort(-weights[played], kind="stable")[: _MAX_ACTIONS + 1]])
        if len(played) > len(named):
            named = np.delete(named, weights[named].argmin())
        parts = [game.actions[player][action] for action in named]
        values = chances[:, named]
        if len(played) > len(named):
            parts.append(f"{len(played) - len(named)} others")
            values = np.column_stack([values, np.delete(chances, named, axis=1).sum(axis=1)])
        panels.append(Shares(name, parts, values.tolist()))
    caption = "One bar for each equilibrium, divided among the actions that it plays."
    if len(shown) < len(solution.equilibria):
        caption += f" These are the first {len(shown)} of {len(solution.equilibria):,}."
    if len(panels) < len(game.players):
        caption += f" Only the first {len(panels)} of the {len(game.players)} players are drawn."
    return ShareChart(
        name="strategies",
        title="Equilibrium strategies",
        caption=caption,
        bars=[f"#{number}" for number in range(1, len(shown) + 1)],
        panels=panels,
    )


def _hull(points: Iterable[Point]) -> list[Point]:
    """The corners of the convex hull, clockwise from the least point."""
    corners = polygon(points)
    return corners[:1] + corners[:0:-1]


def _frontier(hull: Sequence[Point]) -> Sequence[Point]:
    """The corners of a hull from its highest to its rightmost, which no point of it dominates."""
    return hull[hull.index(max(hull, key=lambda point: point[::-1])) : hull.index(max(hull)) + 1]


def _series(label: str, points: Sequence[Point], **look: Any) -> Series:
    return Series(label, [float(x) for x, _ in points], [float(y) for _, y in points], **look)


def _chance(game: NormalForm, player: int) -> str:
    return f"Chance that {game.players[player]} plays {game.actions[player][0]}"
