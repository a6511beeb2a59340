"""Pictures of learning."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from ludens.learning.profiles import by_player
from ludens.results import Figure
from ludens.results.charts.lines import LineChart, Panel, Series

if TYPE_CHECKING:
    from ludens.learning.outcome import Learning

_MAX_PLAYERS = 4
_MAX_ACTIONS = 8
_DISTANCES = {
    "nash": "Average play from Nash",
    "nash_final": "Current play from Nash",
    "coarse_correlated": "Joint play from coarse correlated",
}
BANDS = "Lines are means over runs, and bands reach two standard errors either side."


def banded(label: str, rounds: Any, band: Any) -> Series:
    """A line for the mean of a `Band`, and the band around it."""
    mean, low, high = (path.tolist() for path in band)
    return Series(label, rounds, mean, low=low, high=high)


def distance_panel(series: list[Series]) -> Panel:
    return Panel("", "Round", "Gain from deviating / payoff range", series, log_x=True)


def charts(result: "Learning") -> list[Figure]:
    record, caption = result.record, BANDS * (result.runs > 1)
    distances = [
        banded(_DISTANCES[key], record.rounds, band)
        for key, band in result.distance_bands().items()
    ]
    found: list[Figure] = [
        LineChart(name=name, title=title, caption=caption, panels=panels)
        for name, title, panels in (
            ("average", "Average play so far", list(_panels(result, record.average))),
            ("current", "Current play", list(_panels(result, record.current))),
            ("distance", "Distance from equilibrium", [distance_panel(distances)]),
        )
    ]
    if orbits := list(_orbits(result)):
        caption = "Means over runs can hide a cycle. The ring marks the last round."
        title = "The path of the first run's average play"
        found.append(LineChart(name="orbit", title=title, caption=caption, panels=orbits))
    return found


def _panels(result: "Learning", series: Any) -> Iterator[Panel]:
    game = result.game
    for player, band in enumerate(result.play_bands(series)[:_MAX_PLAYERS]):
        shown = np.sort(np.argsort(-np.array(result.average[player]))[:_MAX_ACTIONS])
        lines = [
            banded(game.actions[player][a], result.record.rounds, [path[:, a] for path in band])
            for a in shown
        ]
        title = f"{game.players[player]}: {result.names[player]}"
        yield Panel(title, "Round", "Probability", lines, log_x=True)


def _orbits(result: "Learning") -> Iterator[Panel]:
    """The square of a 2×2 game, or a triangle for each player with three actions."""
    game = result.game
    paths = by_player(result.record.average[:, 0], game.shape)
    if game.shape == (2, 2):
        x, y = (f"{name}: {own[0]}" for name, own in zip(game.players, game.actions, strict=True))
        square = Series("", [0, 1, 1, 0], [0, 0, 1, 1], "area", 0)
        yield Panel("", x, y, [square, *_orbit(paths[0][:, 0], paths[1][:, 0])])
    for name, actions, path in zip(game.players[:_MAX_PLAYERS], game.actions, paths, strict=False):
        if len(actions) == 3:
            triangle = Series("", [1, 0, 0], [0, 1, 0], "area", 0, actions)
            yield Panel(name, *actions[:2], [triangle, *_orbit(path[:, 0], path[:, 1])])


def _orbit(x: Any, y: Any) -> list[Series]:
    return [Series("", x.tolist(), y.tolist(), colour=1), Series("", [x[-1]], [y[-1]], "answers")]
