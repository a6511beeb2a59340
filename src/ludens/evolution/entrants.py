"""From the names that a user counts to populations and their payoffs.

A name is an action of the game, for one-shot play, or else a strategy for repeated play. In a game
with several populations ``PLAYER/NAME`` joins that player's, and a bare name joins all it can.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np

from ludens.evolution.contenders import Flags, contenders
from ludens.evolution.groups import InGroups, cooperative
from ludens.evolution.populations import Populations, played_by_one
from ludens.games import NormalForm
from ludens.games.groups import GroupGame
from ludens.games.numbers import Floats
from ludens.runtime.errors import InputError, quoted, unknown_name
from ludens.runtime.limits.evolution import MAX_INDIVIDUALS, MAX_STRATEGIES
from ludens.runtime.names import matching
from ludens.runtime.options import real_number, whole_number

if TYPE_CHECKING:
    from ludens.repeated.conditions import Conditions
    from ludens.repeated.tournaments.round_robin import Tournament

DEFAULT_COUNT = 25

# A table, or a single group that is held by counts.
Stage = NormalForm | GroupGame


@dataclass(frozen=True)
class Entry:
    """A name or strategy, the player whose population it joins if one is named, and its count."""

    source: Any
    player: int | None
    count: float


@dataclass(frozen=True)
class Start:
    """Populations at generation 0, and where their payoffs came from.

    Attributes:
        present: The strategies that are there from the start or can arise.
        contending: Those of them that set the units of selection.
        passed_over: The catalogue's entries that ``"all"`` left out.
        lows: In repeated play, each player's least stage payoff when those meet.
        cooperative: In one-shot play, the actions that count as cooperation.
    """

    populations: Populations
    counts: Floats
    present: Flags
    contending: Flags
    conditions: "Conditions | None" = None
    sampled: bool = False
    stopped: str | None = None
    passed_over: Sequence[str] = ()
    lows: Sequence[Fraction] = ()
    cooperative: Sequence[str] = ()

    def sizes(self, *, whole_counts: bool) -> list[int]:
        """The number of individuals in each population."""
        for name, count in zip(self.populations.names, self.counts.tolist(), strict=True):
            if whole_counts:
                whole_number(f"In a finite population the count of {quoted(name)}", count, 0)
        totals = [round(self.counts[part].sum(), 6) for part in self.populations.parts]
        return [whole_number("The size of a finite population", total, 2) for total in totals]

    def widened(self, values: Floats) -> Floats:
        """With zeros along the last axis for the strategies that are absent."""
        if self.present.all():
            return values
        wide = np.zeros((*values.shape[:-1], len(self.present)))
        wide[..., self.present] = values
        return wide


def entries_of(counts: Any, game: Stage) -> list[Entry]:
    """Check the user's counts. With none, every action of the game starts equally common."""
    if not isinstance(counts, Mapping):
        raise InputError("Give the counts as a mapping, such as {'grim': 10, 'random': 90}.")
    # Names are looked up one by one, so a list that cannot fit is refused first.
    most = len(counts) / len(game.players) if counts else max(map(len, game.actions))
    MAX_STRATEGIES.require(most)
    entries = []
    for source, count in counts.items():
        name = quoted(getattr(source, "name", source))
        number = real_number(f"The count of {name}", count, 0, MAX_INDIVIDUALS)
        player = None
        if isinstance(source, str) and not _is_action(source, game):
            for place in (place for place, letter in enumerate(source) if letter == "/"):
                if (player := position_of(source[:place], game.players)) is not None:
                    source = source[place + 1 :]
                    break
        entries.append(Entry(source, player, number))
    if entries:
        return entries
    if _by_one(game):
        # A finite population must be larger than the groups that are drawn from it.
        count = max(DEFAULT_COUNT, len(game.players))
        return [Entry(action, None, count) for action in game.actions[0]]
    return [Entry(a, p, DEFAULT_COUNT) for p, own in enumerate(game.actions) for a in own]


def _by_one(game: Stage) -> Stage | None:
    return game if isinstance(game, GroupGame) else played_by_one(game)


def is_one_shot(entries: list[Entry], game: Stage) -> bool:
    """Whether the names are the game's actions, and not strategies for repeated play."""
    actions = [entry.source for entry in entries if _is_action(entry.source, game)]
    if len(actions) == len(entries):
        return True
    from ludens.catalog.strategies import STRATEGIES

    stranger = next(entry.source for entry in entries if entry.source not in actions)
    if len(game.players) == 2 and all(action in STRATEGIES for action in actions):
        return False
    if len(game.players) == 2 and (not isinstance(stranger, str) or stranger in STRATEGIES):
        raise InputError(
            f"{quoted(actions[0])} is an action of the game, but "
            f"{quoted(getattr(stranger, 'name', stranger))} is a strategy for repeated play. "
            "Count only actions or only strategies."
        )
    raise unknown_name("action", str(stranger), [a for own in _lists(game) for a in own])


def one_shot(
    entries: list[Entry], game: Stage, forbidden: Sequence[Any], *, mutates: bool
) -> Start:
    """Populations of the game's own actions. `forbidden` has each player's labels."""
    among_rows = all(
        entry.player is None and position_of(entry.source, game.actions[0]) is not None
        for entry in entries
    )
    single = _by_one(game) if among_rows else None
    stage = single or game
    members: list[dict[int, Entry]] = [{} for _ in range(1 if single else len(game.players))]
    for entry in entries:
        for player, own in enumerate(members):
            action = position_of(entry.source, stage.actions[player])
            if action is None and entry.player == player:
                raise unknown_name("action", entry.source, stage.actions[player])
            if action is None or entry.player not in (None, player):
                continue
            if own.setdefault(action, entry) is not entry:
                raise InputError(f"{quoted(entry.source)} is counted twice.")
    names, counts = _checked([list(own.values()) for own in members], game)
    if isinstance(game, GroupGame):
        names = [[game.labels[0][action] for action in members[0]]] * len(names)
    populations = _populations(stage, [list(own) for own in members], names)
    is_dilemma = single and (len(game.players) > 2 or len(game.actions[0]) == 2)
    helpful = cooperative(stage) if is_dilemma else []
    if helpful:
        helps = np.array([[stage.actions[0][k] in helpful] for k in members[0]], dtype=np.float64)
        populations = replace(populations, cooperation=helps.repeat(len(helps), axis=1))
    present = (counts > 0) | mutates
    labelled = zip(members, _lists(stage), forbidden, strict=False)
    allowed = present & [labels[k] not in barred for own, labels, barred in labelled for k in own]
    allowed |= present & (populations.totals(allowed) == 0)
    contending = contenders(populations, counts, allowed, populations.game.floats)
    return Start(populations, counts, present, contending, cooperative=helpful)


def _populations(game: Stage, actions: list[list[int]], names: list[list[str]]) -> Populations:
    """A population with each list of actions. A single one plays a symmetric game with itself."""
    single = len(actions) == 1
    if single and len(game.players) > 2:
        return InGroups.playing(game, dict(zip(actions[0], names[0], strict=True)))
    table = game.table() if isinstance(game, GroupGame) else game
    table = table.restricted(actions * 2 if single else actions)
    labels: Any = {"actions": names, "players": table.players}
    if table.comparable.dtype.kind == "f":
        table = NormalForm(table.floats, **labels)
    else:
        table = NormalForm.from_integers(table.numerators, table.denominator, **labels)
    return Populations.of(table, single=single, least=float(table.floats[: len(actions)].min()))


def repeated(
    entries: list[Entry],
    game: NormalForm,
    defined: Any,
    *,
    seed: int,
    mutates: bool,
    samples: int | None = None,
    **terms: Any,
) -> Start:
    """Populations of strategies, whose payoffs are their scores in a tournament on these terms."""
    from ludens.library.strategies import load_field, read_strategies
    from ludens.repeated.conditions import Conditions
    from ludens.repeated.tournaments import tournament

    if defined is not None and not isinstance(defined, Mapping):
        defined = read_strategies(defined)
    conditions, passed_over = Conditions.of(game, **terms), list[str]()
    single = conditions.game.is_symmetric and all(entry.player is None for entry in entries)
    members: list[list[Entry]] = [[] for _ in range(1 if single else 2)]
    strategies: dict[str, Any] = {}
    for entry in entries:
        field, left_out = load_field([entry.source], conditions.admits, defined=defined)
        passed_over = left_out or passed_over
        for strategy in field:
            source, _ = strategies.setdefault(strategy.name, (entry.source, strategy))
            if source != entry.source:
                raise InputError(f"Two different strategies are named {quoted(strategy.name)}.")
            for player, own in enumerate(members):
                own += [replace(entry, source=strategy.name)] * (entry.player in (None, player))
    names, counts = _checked(members, game)
    field = [strategy for _, strategy in strategies.values()]
    played = tournament(field, game=game, seed=seed, samples=samples, **terms)
    places = {name: place for place, name in enumerate(played.names)}
    if played.stopped:  # Some scores are missing, so nothing will evolve.
        table = NormalForm(np.zeros((2, *map(len, names))), names, game.players)
    else:
        table = played.game().restricted([[places[name] for name in own] for own in names])
    stage, populations = conditions.game, Populations.of(table, single=single, exact=False)
    present = contending = (counts > 0) | mutates
    if stage.shape != (2, 2) and not played.stopped:
        # An action that no contender takes must not weaken selection, however much it costs.
        contending, met = contenders(populations, counts, present, stage.floats), played
        if not contending.all() and stage.floats.min() < 0:
            staying = set(compress((e.source for own in members for e in own), contending))
            field = [strategy for strategy in field if strategy.name in staying]
            met = tournament(field, game=game, seed=seed, samples=samples, **terms)
        if not met.stopped:
            stage = stage.restricted(
                [np.flatnonzero(met.reached.any(axis=k)).tolist() for k in (1, 0)]
            )
    rates = _cooperation(played, [[places[name] for name in own] for own in names], single=single)
    populations = replace(populations, least=float(stage.floats.min()), cooperation=rates)
    lows = [low for low, _ in stage.bounds]
    sampled = not (played.stopped or played.exact.all())
    return Start(
        populations,
        counts,
        present,
        contending,
        conditions,
        sampled,
        played.stopped,
        passed_over,
        [min(lows)] if single else lows,
    )


def _cooperation(played: "Tournament", places: list[list[int]], *, single: bool) -> Floats | None:
    """The `cooperation` of populations whose strategies have these places in the tournament."""
    if played.stopped or played.cooperation is None or played.column_cooperation is None:
        return None
    rows, columns = (
        own[np.ix_(*places)] for own in (played.cooperation, played.column_cooperation)
    )
    if single:
        return rows
    return np.block([[np.zeros((len(rows),) * 2), rows], [columns.T, np.zeros((len(rows.T),) * 2)]])


def _checked(members: list[list[Entry]], game: Stage) -> tuple[list[list[str]], Floats]:
    """Each player's strategies by name, and all the counts."""
    for player, own in zip(game.players, members, strict=False):
        MAX_STRATEGIES.require(len(own))
        if not any(entry.count for entry in own):
            whose = f" of {quoted(player)}" if members[1:] else ""
            raise InputError(f"The population{whose} is empty. Give some count above 0.")
        for name, times in Counter(entry.source for entry in own).items():
            if times > 1:
                raise InputError(f"{quoted(name)} is counted twice.")
    names = [[entry.source for entry in own] for own in members]
    counts = np.array([entry.count for own in members for entry in own], dtype=np.float64)
    return names * (len(game.players) // len(members)), counts


def _lists(game: Stage) -> Sequence[Sequence[str]]:
    """The lists of actions, with one for a whole group."""
    return game.labels if isinstance(game, GroupGame) else game.actions


def _is_action(source: Any, game: Stage) -> bool:
    return any(position_of(source, own) is not None for own in _lists(game))


def position_of(source: Any, labels: Sequence[str]) -> int | None:
    """The place of the label as typed, or of the only one that differs in case and spacing."""
    label = matching(source, labels) if isinstance(source, str) else None
    return None if label is None else labels.index(label)
