"""An experiment: games, and how often each action was taken in them."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ludens.formats.choices import Choice, NamedGames, read_choices
from ludens.formats.conditions import Condition
from ludens.formats.experiments import (
    File,
    NamedColumns,
    is_games_file,
    read_games,
    selected_games,
)
from ludens.formats.records import heading
from ludens.games import NormalForm
from ludens.games.numbers import Floats, Integers
from ludens.people.forbidden import open_actions
from ludens.runtime.errors import InputError
from ludens.runtime.options import one_or_several

if TYPE_CHECKING:
    from ludens.people.first_play.agent_form import AgentForm

# A two-player table and a role, or the `AgentForm` of any game and one of its information sets.
Position = tuple[Any, int]


@dataclass(frozen=True, eq=False)
class Observation:
    """How often each action was taken at one information set, which in a table is one role."""

    game_id: str
    game: "NormalForm | AgentForm"
    role: int
    counts: Floats

    @cached_property
    def form(self) -> "AgentForm":
        return form_of(self.game)


class Experiment(list[Observation]):
    """Observations, and the rows that they add up.

    Attributes:
        notes: What was assumed or left out in reading.
        are_counted: False for shares of an unknown number of people.
    """

    def __init__(
        self,
        observations: Iterable[Observation] = (),
        rows: Sequence[Choice] = (),
        notes: Sequence[str] = (),
        are_counted: bool = True,
    ) -> None:
        super().__init__(observations)
        self.rows, self.notes, self.are_counted = rows, notes, are_counted

    @property
    def decisions(self) -> list[Choice]:
        """The choices whose subjects are known."""
        return [row for row in self.rows if row.subject]

    @property
    def X(self) -> list[Position]:
        """The game and role of each observation, as models take them."""
        return [(each.game, each.role) for each in self]

    @property
    def y(self) -> list[Floats]:
        """The counts of each observation."""
        return [each.counts for each in self]

    @property
    def choices(self) -> int | None:
        """How many there are, if that is known."""
        return round(sum(counts.sum() for counts in self.y)) if self.are_counted else None

    @cached_property
    def bounds(self) -> Floats:
        """``[observation, least or greatest]``: the payoffs of its player."""
        return np.array([each.form.bounds[each.role] for each in self])

    @property
    def groups(self) -> Integers:
        """A number for each observation, shared by all roles of a game and by its copies."""
        return copy_groups(self.X)

    def of_rows(self, rows: Sequence[Choice]) -> "Experiment":
        """The experiment that some of the rows make."""
        games = {each.game_id: each.game for each in self}
        return Experiment(_added_up(games, rows), rows, (), self.are_counted)


def read_experiment(
    games: Any,
    choices: Any,
    *,
    select: Any = None,
    index: File | None = None,
    scale: str | None = None,
    kind: str | None = None,
    **reading: Any,
) -> Experiment:
    """The information sets at which somebody chose, in the order of their games.

    A forbidden action that nobody took is left out of a two-player table.

    Args:
        games: A file with a row for each cell of each game, or what `GameSource` takes.
        select: One or several conditions such as ``study=SW94,SW95``.
        index: A file with ``game_id`` and a condition's column, if the other files lack it.
        scale: ``range`` measures each player's payoffs against their range in each game, as is
            usual for a file of games. ``payoffs`` leaves them all in one unit.
        reading: Options of `read_choices`.
    """
    from ludens.people.first_play.agent_form import AgentForm, GameSource

    typed = [] if select is None else one_or_several(select)
    conditions = [Condition.read(own, heading) for own in typed]
    if index is not None and not conditions:
        raise InputError("An index serves to select games. Say which, as in --select fl86=1.")
    if is_games_file(games):
        tables = read_games(games)
        kept, conditions = _selected(set(tables), index or games, conditions, bool(index))
        read = read_choices(choices, NamedGames.by_id(tables), select=conditions, **reading)
        forms = {name: AgentForm(own, own) for name, own in tables.items() if name in kept}
        scale = scale or "range"
    else:
        if index is not None:
            raise InputError("An index goes with a file of games. Select by the choices' columns.")
        source = GameSource(games, kind)
        read = read_choices(choices, source.named, select=conditions, **reading)
        forms = source.forms
    rows = [row for row in read if row.count and row.game_id in forms]
    if not rows:
        raise InputError(
            f"{read.source} has no choices in {'the selected' if select else 'any'} games."
        )
    forms, rows = _without_forbidden(forms, rows)
    observations = _added_up(measured(forms, scale or "payoffs"), rows)
    return Experiment(observations, rows, read.notes, read.are_counted)


def measured(forms: "Mapping[Any, AgentForm]", scale: str) -> dict[Any, Any]:
    """The games as models take them. On the scale ``payoffs``, all share the widest span."""
    if scale == "range":
        return {
            name: own.game if own.is_plain_table else replace(own, span=None)
            for name, own in forms.items()
        }
    span = widest(np.vstack([form.bounds for form in forms.values()]))
    return {name: replace(form, span=span) for name, form in forms.items()}


def widest(bounds: Floats) -> tuple[float, float]:
    """The row of ``[player, least or greatest payoff]`` whose ends are furthest apart."""
    low, high = bounds[np.ptp(bounds, axis=1).argmax()].tolist()
    return (low, high) if high > low else (0.0, 1.0)


def form_of(game: Any) -> "AgentForm":
    """A position's game as an `AgentForm`, which is loaded only now since it needs SciPy."""
    from ludens.people.first_play.agent_form import AgentForm

    return game if isinstance(game, AgentForm) else AgentForm(game, game)


def _selected(
    ids: set[str], file: File, conditions: Sequence[Condition], is_index: bool
) -> tuple[set[str], list[Condition]]:
    """The games that meet the conditions on the file's columns, and the other conditions."""
    if not conditions:
        return ids, []
    table = NamedColumns(file, ["game_id"])
    others = [own for own in conditions if not table.has(own.column)]
    if is_index and len(others) == len(conditions):
        raise table.fault(table.header, f"there is no column {others[0].column!r}")
    for condition in conditions:
        ids = ids if condition in others else ids & selected_games(table, condition)
    return ids, others


def _without_forbidden(
    forms: "dict[str, AgentForm]", rows: Sequence[Choice]
) -> "tuple[dict[str, AgentForm], list[Choice]]":
    """The games that were played, and the rows with their actions numbered afresh."""
    played = {row.game_id for row in rows}
    forms = {name: form for name, form in forms.items() if name in played}
    taken: dict[str, list[set[int]]] = {n: [set(), set()] for n in forms if forms[n].is_plain_table}
    for row in rows:
        if row.game_id in taken:
            taken[row.game_id][row.role].add(row.action)
    places = {}
    for name, own in taken.items():
        kept = open_actions(game := forms[name].source, own)
        if tuple(map(len, kept)) != game.shape:
            places[name], table = kept, game.restricted(kept)
            forms[name] = replace(forms[name], source=table, game=table)
    return forms, [
        replace(row, action=places[row.game_id][row.role].index(row.action))
        if row.game_id in places
        else row
        for row in rows
    ]


def _added_up(games: dict[str, Any], rows: Iterable[Choice]) -> list[Observation]:
    found: dict[tuple[str, int], Observation] = {}
    for row in rows:
        if (key := (row.game_id, row.role)) not in found:
            game = games[row.game_id]
            counts = np.zeros(len(actions_at(game, row.role)))
            found[key] = Observation(row.game_id, game, row.role, counts)
        found[key].counts[row.action] += row.count
    order = {name: place for place, name in enumerate(games)}
    return sorted(found.values(), key=lambda each: (order[each.game_id], each.role))


def actions_at(game: Any, role: int) -> Sequence[str]:
    return game.actions[role] if isinstance(game, NormalForm) else game.moves.sets[role].actions


def table_of(game: Any) -> NormalForm | None:
    """The two-player table that a position's game is, if it is one."""
    table = game if isinstance(game, NormalForm) else getattr(game, "game", None)
    return table if isinstance(table, NormalForm) and len(table.players) == 2 else None


def copy_groups(positions: Sequence[Position]) -> Integers:
    """Numbers from 0, equal for games that differ only in units or the order of actions or players.

    Two-player tables are compared by the payoff pairs in each of their rows and columns. The rare
    other games that agree in those share a number too, which cannot leak anything between folds.
    Games of other kinds are copies only if they are equal.
    """
    keys: dict[int, Hashable] = {}
    for game, _ in positions:
        if id(game) not in keys:
            table = table_of(game)
            keys[id(game)] = game.identity if table is None else copy_key(*table.normalized)
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(keys[id(game)], len(numbers)) for game, _ in positions])


def copy_key(first: Floats, second: Floats) -> Hashable:
    """What copies share, from both players' payoffs on [0, 1] as ``[row, column]``."""
    # Rounding lets a copy that was converted to another currency in floating point count as one.
    first, second = first.round(9), second.round(9)
    return frozenset(
        tuple(sorted(line.tobytes() for line in np.sort(own + 1j * other, axis=1)))
        for own, other in ((first, second), (second.T, first.T))
    )
