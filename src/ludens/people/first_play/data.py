"""An experiment: games, and how often each action was taken in them."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ludens.formats.experiments import Choice, File, read_choices, read_games, selected_games
from ludens.games import NormalForm
from ludens.games.numbers import Floats, Integers
from ludens.people.forbidden import open_actions
from ludens.runtime.errors import InputError

Position = tuple[NormalForm, int]


@dataclass(frozen=True, eq=False)
class Observation:
    """How often each action was taken in one role of a game: 0 for rows, 1 for columns."""

    game_id: str
    game: NormalForm
    role: int
    counts: Floats


class Experiment(list[Observation]):
    """Observations. `decisions` holds the choices whose subjects are known."""

    def __init__(
        self, observations: Iterable[Observation] = (), decisions: Sequence[Choice] = ()
    ) -> None:
        super().__init__(observations)
        self.decisions = decisions

    @property
    def X(self) -> list[Position]:
        """The game and role of each observation, as models take them."""
        return [(each.game, each.role) for each in self]

    @property
    def y(self) -> list[Floats]:
        """The counts of each observation."""
        return [each.counts for each in self]

    @property
    def groups(self) -> Integers:
        """A number for each observation, shared by both roles of a game and by its copies."""
        return copy_groups(self.X)


def read_experiment(
    games: File, choices: File, *, select: str | None = None, index: File | None = None
) -> Experiment:
    """The roles of games in which somebody chose, in the order of the file of games.

    A forbidden action that nobody took is left out of its game.

    Args:
        select: Keep the games that meet a condition such as ``study=SW94,SW95``.
        index: A file with ``game_id`` and the condition's column, if `games` lacks that column.
    """
    if index is not None and select is None:
        raise InputError("An index serves to select games. Say which, as in --select fl86=1.")
    tables = read_games(games)
    kept = tables.keys() if select is None else selected_games(index or games, select)
    rows = [row for row in read_choices(choices, tables) if row.count and row.game_id in kept]
    if not rows:
        raise InputError(
            f"{choices} has no choices in {'the selected' if select else 'any'} games."
        )
    taken: dict[str, list[set[int]]] = {row.game_id: [set(), set()] for row in rows}
    for row in rows:
        taken[row.game_id][row.role].add(row.action)
    places = {game_id: open_actions(tables[game_id], own) for game_id, own in taken.items()}
    tables |= {game_id: tables[game_id].restricted(own) for game_id, own in places.items()}
    rows = [replace(row, action=places[row.game_id][row.role].index(row.action)) for row in rows]
    counts: dict[tuple[str, int], Floats] = {}
    for row in rows:
        if (key := (row.game_id, row.role)) not in counts:
            counts[key] = np.zeros(tables[row.game_id].shape[row.role])
        counts[key][row.action] += row.count
    observations = (
        Observation(game_id, game, role, counts[game_id, role])
        for game_id, game in tables.items()
        for role in (0, 1)
        if (game_id, role) in counts
    )
    return Experiment(observations, [row for row in rows if row.subject])


def copy_groups(positions: Sequence[Position]) -> Integers:
    """Numbers from 0, equal for games that differ only in units or the order of actions or players.

    Games are compared by the payoff pairs in each of their rows and columns. The rare other games
    that agree in those share a number too, which cannot leak anything between folds.
    """
    numbers: dict[Hashable, int] = {}
    keys = (copy_key(*game.normalized) for game, _ in positions)
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def copy_key(first: Floats, second: Floats) -> Hashable:
    """What copies share, from both players' payoffs on [0, 1] as ``[row, column]``."""
    # Rounding lets a copy that was converted to another currency in floating point count as one.
    first, second = first.round(9), second.round(9)
    return frozenset(
        tuple(sorted(line.tobytes() for line in np.sort(own + 1j * other, axis=1)))
        for own, other in ((first, second), (second.T, first.T))
    )
