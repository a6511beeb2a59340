"""How a path of logit responses is shown, for a table or a tree."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice

import numpy as np

from ludens.games.numbers import Floats
from ludens.results import Block, Table, Text
from ludens.results.charts import LineChart, Panel, Series

_MAX_PANELS = 6
_MAX_LINES = 8
# The table and the picture end where the path has come this close to its limit for good.
_SETTLED = 2e-3


def points_to_show(path: Floats, least: int) -> int:
    """How many points of ``path[point, action]`` come before it has settled."""
    moving = np.flatnonzero(np.abs(path - path[-1]).max(axis=1, initial=0) > _SETTLED)
    return min(len(path), max(int(moving.max(initial=0)) + 2, least))


def path_blocks(
    precisions: Floats,
    points: Iterable[int],
    players: Sequence[str],
    strategy_at: Callable[[int, int], str],
    note: str,
) -> list[Block]:
    """A table of these points, whose cells are ``strategy_at(point, player)``."""
    blocks: list[Block] = []
    if (np.diff(precisions) < 0).any():
        blocks.append(Text("The path bends back, so some precisions have several responses."))
    rows = [
        [f"{precisions[at]:.4g}", *(strategy_at(at, player) for player in range(len(players)))]
        for at in dict.fromkeys(points)
    ]
    return [*blocks, Table("Along the path", ["λ", *players], rows, note=note)]


def path_chart(
    title: str,
    precisions: Floats,
    choices: Iterable[tuple[str, Sequence[str], Floats]],
    chooser: str,
) -> LineChart:
    """A panel for each of the first choices, as far as `precisions` go.

    Args:
        choices: Each one's title, its actions, and their probabilities as ``[point, action]``.
        chooser: What a choice belongs to, such as ``"player"``.
    """
    first, panels = list(islice(choices, _MAX_PANELS + 1)), []
    x = precisions[1:].tolist()  # A logarithmic axis has no place for λ = 0.
    for name, actions, path in first[:_MAX_PANELS]:
        likeliest = np.sort(np.argsort(-path[1:].max(axis=0), kind="stable")[:_MAX_LINES])
        series = [Series(actions[k], x, path[1 : len(precisions), k].tolist()) for k in likeliest]
        panels.append(Panel(name, "Precision λ", "Probability", series, log_x=True))
    caption = "How often each action is played as replies grow more precise."
    if len(first) > _MAX_PANELS:
        caption += f" Only the first {_MAX_PANELS} {chooser}s are drawn."
    if any(len(actions) > _MAX_LINES for _, actions, _ in first[:_MAX_PANELS]):
        caption += f" Only each {chooser}'s {_MAX_LINES} likeliest actions are drawn."
    return LineChart(name="quantal-response", title=title, caption=caption, panels=panels)
