"""Reaction curves, bidding functions and mixed distributions."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np

from ludens.equilibria.continuous.exact import NASH
from ludens.equilibria.continuous.groups import playing_alike
from ludens.equilibria.continuous.nash import Findings
from ludens.equilibria.continuous.numerical import FloatGame, float_ends
from ludens.equilibria.continuous.records import ContinuousEquilibrium, Distribution
from ludens.games.description import Move
from ludens.games.formulas import Formula, number
from ludens.games.formulas.evaluation import floats
from ludens.games.numbers import Floats
from ludens.numerics.real_algebra.reals import Intractable
from ludens.results import Figure, Solution
from ludens.results.charts import LineChart, Panel, Series

_POINTS = 241
_MAX_DRAWN = 4
# A step this many times the usual one is a jump, and is not joined.
_JUMP = 25


def curves(solution: Solution[Findings]) -> Iterator[Figure]:
    if solution.concept == NASH:
        with suppress(Intractable):
            yield from _reactions(solution)
    yield from _functions(solution)
    yield from _distributions(solution.equilibria)


def _broken(x: Floats, y: Floats) -> tuple[list[float], list[float]]:
    steps = np.abs(np.diff(y := y + 0 * x))
    jumps: Any = (
        np.flatnonzero(steps > _JUMP * (np.nanmax(y) - np.nanmin(y)) / _POINTS) + 1
        if np.isfinite(y).any()
        else []
    )
    return np.insert(x, jumps, np.nan).tolist(), np.insert(y, jumps, np.nan).tolist()


def _axis(move: Move, equilibria: Sequence[ContinuousEquilibrium]) -> Floats:
    """The move's set, or as much of it as shows the equilibria well."""
    low, high = float_ends(move)
    chosen: Any = (own.choices.get(move.name.partition(" ")[0]) for own in equilibria)
    sizes = [
        abs(float(own))
        for value in chosen
        for own in (value if isinstance(value, list) else [value])
        if hasattr(own, "as_integer_ratio")
    ]
    far = max(sizes, default=0)
    reach = 3 * far or 10
    low = low if np.isfinite(low) else min(high, 0) - reach
    return np.linspace(
        low,
        high if high - low <= 8 * far or (not far and np.isfinite(high)) else max(low, 0) + reach,
        _POINTS,
    )


def _reactions(solution: Solution[Findings]) -> Iterator[Figure]:
    flat = playing_alike(whole := solution.game.description)
    if len(flat.game.moves) != 2 or not (game := FloatGame.of(flat)):
        return
    first, second = flat.game.moves
    axes = [_axis(own, solution.equilibria) for own in (first, second)]
    if whole.groups:
        name, (group,) = whole.moves[0].name, whole.groups
        replies = game.best_reply(0, axes[0][None])
        series = [
            Series(f"Best reply of one of the {group}", *_broken(axes[0], replies)),
            Series("Playing alike", axes[0].tolist(), axes[0].tolist(), "band"),
        ]
        labels, names = (f"{name} of each other member", f"own {name}"), (name, name)
    else:
        labels = names = (first.name, second.name)
        rows = [game.names.index(own) for own in names]
        across, up = (
            game.best_reply(row, np.stack([axis, axis]))
            for row, axis in zip(rows, axes[::-1], strict=True)
        )
        series = [
            Series(f"Best reply of {first.owner}", *_broken(axes[1], across)[::-1]),
            Series(f"Best reply of {second.owner}", *_broken(axes[0], up)),
        ]
    points = []
    for found in (
        own
        for own in solution.equilibria
        if own.pure and not isinstance(own.choices[names[0]], list)
    ):
        if not found.continuum:
            points.append([float(found.choices[own]) for own in names])
        elif len(free := found.continuum.when.names) == 1:
            formulas = [_formula(found.continuum.choices[own]) for own in names]
            holds, *line = floats(
                [found.continuum.when, *formulas], {min(free): axes[min(free) != names[0]]}
            )
            x, y = ((own + 0 * holds)[holds > 0].tolist() for own in line)
            series.append(Series("Equilibria", x, y, "answer-set"))
    if points:
        x, y = zip(*points, strict=True)
        series.append(Series("Equilibrium", x, y, "answers"))
    caption = (
        "The curves are drawn from a fine scan. Where several replies are best, the least is shown."
    )
    yield LineChart(
        name="reaction-curves",
        title="Reaction curves",
        caption=caption,
        panels=[Panel("", *labels, series)],
    )


def _formula(value: Any) -> Formula:
    return (
        value
        if isinstance(value, Formula)
        else getattr(value, "formula", None) or number(Fraction(value))
    )


def _functions(solution: Solution[Findings]) -> Iterator[Figure]:
    """Each choice that is a function of one real draw, or of one earlier real choice."""
    moves = {move.name: move for move in solution.game.description.moves}
    rules = [
        (f"#{k}" * (len(solution.equilibria) > 1), *own)
        for k, found in enumerate(solution.equilibria[:_MAX_DRAWN], 1)
        for own in found.choices.items()
    ]
    rules += [("", own.move, own.choice) for own in solution.details.replies if own.move in moves]
    panels: dict[tuple[str, str], list[Series]] = {}
    for label, move, rule in rules:
        seen = (
            moves.get(min(rule.names))
            if isinstance(rule, Formula) and len(rule.names) == 1
            else None
        )
        if (
            isinstance(rule, Formula)
            and seen
            and seen.is_real
            and moves[move].is_real
            and not any(own.names for own in seen.among.formulas)
        ):
            x = _axis(seen, () if seen.is_draw else solution.equilibria)
            panels.setdefault((seen.name, move), []).append(
                Series(label, *_broken(x, floats([rule], {seen.name: x})[0]))
            )
    if panels:
        drawn = [
            Panel(str(moves[move].owner), seen, move, series)
            for (seen, move), series in panels.items()
        ]
        yield LineChart(
            name="strategies",
            title="Choices as functions of what is known",
            panels=drawn[:_MAX_DRAWN],
        )


def _distributions(equilibria: Sequence[ContinuousEquilibrium]) -> Iterator[Figure]:
    mixed = next((own for own in equilibria if not own.pure), None)
    series: list[Series] = []
    choices = dict(mixed.choices) if mixed else {}
    for move, rule in list(choices.items()):
        by_type = rule.items() if isinstance(rule, Mapping) else ()
        choices |= {f"{move} if {seen}": own for seen, own in by_type if getattr(own, "cdf", None)}
    for label, own in choices.items():
        if isinstance(own, Distribution) and not any(
            isinstance(value, str) for value, _ in own.atoms
        ):
            # The first is broad, so that it shows under a second that is the same.
            style: Any = "line" if series or not mixed or len(mixed.choices) < 2 else "band"
            series.append(Series(label, *_cumulative(own.move, own), style))
    if series:
        panel = Panel("", "choice", "chance of at most this", series[:_MAX_DRAWN])
        yield LineChart(name="distributions", title="The mixed equilibrium", panels=[panel])


def _cumulative(move: str, own: Distribution) -> tuple[list[float], list[float]]:
    x, y = [], []
    if own.cdf:
        low, width = float(own.low), 1.0 if own.high is None else float(own.high - own.low)
        while own.high is None and floats([own.cdf], {move: low + width})[0] < 0.99:
            width *= 2
        points = np.linspace(low, low + width, _POINTS)
        x, y = (
            [low, *points.tolist()],
            [0.0, *(floats([own.cdf], {move: points})[0] + 0 * points).tolist()],
        )
    for value, chance in own.atoms:
        if not own.cdf or float(value) >= x[-1]:
            before = y[-1] if y else 0.0
            x, y = [*x, float(value), float(value)], [*y, before, before + float(chance)]
    return x, y
