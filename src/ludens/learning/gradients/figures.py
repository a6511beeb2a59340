"""The pictures of gradient play."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.learning.gradients.rest_points import stability
from ludens.learning.profiles import by_player
from ludens.results.charts.flows import Rest
from ludens.results.charts.lines import LineChart, Panel, Series
from ludens.results.charts.orbits import PhasePortrait

_GRID = 41
_MAX_LINES, _MAX_PANELS = 8, 6
_STANDARD_ERRORS = 1.96
# Regret below this is rounding, and would stretch a logarithmic axis.
_FLOOR = 1e-16


def portrait(
    game: NormalForm, rates: Sequence[float], marks: NDArray[np.int64], tracks: Floats
) -> PhasePortrait:
    """The orbits of a 2x2 game over the gradient flow, in the chances of the second actions."""
    row, column = game.normalized
    # What the second action gains over the first, against each of the other's actions.
    gains = np.array([row[1] - row[0], column[:, 1] - column[:, 0]])
    with np.errstate(divide="ignore"):
        paces = np.log(rates) + np.log([float(high - low) for low, high in game.bounds])
    paces = np.exp(paces - paces.max()) if paces.max() > -np.inf else np.zeros(2)
    own = np.array(np.meshgrid(*[np.linspace(0, 1, _GRID)] * 2))
    velocity = [
        paces[i] * (own[i] * (1 - own[i])) ** 2 * np.interp(own[1 - i], [0, 1], gains[i])
        for i in (0, 1)
    ]
    return PhasePortrait(
        name="portrait",
        title="Phase portrait",
        caption="Thin arrows show plain gradient ascent in infinitely small steps, which is also "
        "what the rest points are judged by.",
        shape="square",
        labels=[f"{game.players[i]}: chance of {game.actions[i][1]}" for i in (0, 1)],
        velocity=np.array(velocity).tolist(),
        rests=list(_rests(game, gains)),
        orbits=tracks[:, :, [1, 3]].tolist(),
        consecutive=(np.diff(marks) == 1).tolist(),
    )


def _rests(game: NormalForm, gains: Floats) -> Iterator[Rest]:
    # The chance of a player's second action that leaves the other indifferent, if it is mixed.
    mixed = [[a / (a - b)] if a * b < 0 else [] for a, b in gains[::-1].tolist()]
    for x, y in (*product([0.0, 1.0], repeat=2), *product(*mixed)):
        verdict = stability(game, [[1 - x, x], [1 - y, y]]).verdict
        yield Rest([[x, y]], verdict or "undecided")
    for i in (0, 1):
        levels = [float(k) for k in (0, 1) if gains[i, k] == 0]
        for level in levels + mixed[1 - i] * (not gains[1 - i].any()):
            yield Rest([[end, level][:: 1 - 2 * i] for end in (0.0, 1.0)], "undecided")


def strategies(game: NormalForm, marks: NDArray[np.int64], track: Floats, runs: int) -> LineChart:
    """One run, since a mean over runs would smooth its cycles away."""
    panels = []
    for player, actions, own in zip(
        game.players, game.actions, by_player(track, game.shape), strict=True
    ):
        kept = np.sort(np.argsort(-own.max(axis=0), kind="stable")[:_MAX_LINES])
        lines = [Series(actions[a], marks.tolist(), own[:, a].tolist()) for a in kept]
        panels.append(Panel(player, "Round", "Probability", lines))
    caption = "The first run. " * (runs > 1)
    if max(game.shape) > _MAX_LINES or len(panels) > _MAX_PANELS:
        caption += f"At most {_MAX_PANELS} players and {_MAX_LINES} actions each are shown."
    return LineChart(
        name="strategies", title="Strategies", caption=caption.strip(), panels=panels[:_MAX_PANELS]
    )


def regret(marks: NDArray[np.int64], means: Floats, errors: Floats) -> LineChart:
    means, margin = np.maximum(means, _FLOOR), _STANDARD_ERRORS * errors
    low, high = np.clip([means - margin, means + margin], means / 10, 1).tolist()
    series = [Series("", marks.tolist(), means.tolist(), low=low, high=high)]
    caption = "The most that a player gains by deviating, as a share of its payoff range."
    if errors.any():
        caption += " The mean over the runs, with its 95% confidence band."
    panel = Panel("", "Round", "Regret", series, log_y=bool(means.max() > 100 * means.min()))
    return LineChart(name="regret", title="Distance from Nash", caption=caption, panels=[panel])
