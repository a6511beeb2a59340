"""The agreement, the temptation and the punishment in a table, or among groups held by counts.

A *cell* gives an action to each player of a table, or to each group.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from operator import le
from typing import Any

import numpy as np

from ludens.equilibria.records import assessed, mixture_text
from ludens.games import NormalForm
from ludens.games.counts import TableByCounts
from ludens.games.groups import GroupGame
from ludens.games.profiles import Position, pure_equilibria, pure_profiles
from ludens.games.validation import is_list
from ludens.kinds import as_form
from ludens.repeated.sustaining.reversion import Lapse, Reversion, mildest, with_incentives
from ludens.runtime.budget import Stopped
from ludens.runtime.errors import InputError, unknown_name
from ludens.runtime.names import choose


class _Table:
    """A stage game in which each player has a seat of its own."""

    def __init__(self, game: NormalForm) -> None:
        self.game, self.seats, self.actions = game, game.players, game.actions
        self.owners = list(range(len(game.players)))
        self.moves: Sequence[str] = ()
        self.counted = TableByCounts(game)
        self.is_alike = max(self.counted.sizes) > 1

    def earnings(self, cell: Position, seat: int) -> list[Fraction]:
        """What each action earns a player while all others keep to the cell."""
        tops, bottom = self.game.exact_part((seat, *cell[:seat], slice(None), *cell[seat + 1 :]))
        return [Fraction(int(own), bottom) for own in tops]

    def greatest_total(self) -> Position:
        cells = alike_cells(self.counted)
        totals = self.game.exact_part((slice(None), *cells))[0].astype(object).sum(axis=0)
        return tuple(int(own[totals.argmax()]) for own in cells)

    def equilibria(self, agreed: Position) -> Sequence[Any]:
        """Mixed ones only if none is pure. Of the pure ones, only those that could be chosen."""
        if not len(cells := pure_equilibria(self.game)):
            from ludens.equilibria.nash import nash_equilibria

            return _finished(nash_equilibria(self.game))
        paid = self.game.exact_part((slice(None), *np.vstack([cells, agreed]).T))[0].astype(object)
        paid, limits = paid[:, :-1], paid[:, -1:]
        is_threat: Any = (paid <= limits).all(axis=0)
        ranks = list(zip(is_threat, paid.sum(axis=0), strict=True))
        kept = cells[sorted({ranks.index(max(ranks)), *paid.argmin(axis=1)})]
        return [assessed(self.game, own) for own in pure_profiles(self.game, kept)]

    def play(self, equilibrium: Any) -> dict[str, str]:
        texts = map(mixture_text, self.actions, equilibrium.strategies)
        return dict(zip(self.seats, texts, strict=True))


def alike_cells(table: TableByCounts) -> list[Any]:
    """For each player, its action in each of the cells where like players play alike."""
    axes = np.indices(list(map(len, table.labels))).reshape(len(table.labels), -1)
    own = {player: axis for m, axis in zip(table.members, axes, strict=True) for player in m}
    return [np.array(order)[own[player]] for player, order in enumerate(table.orders)]


class _Groups:
    """A stage game in which each group has a seat, and its members play alike."""

    is_alike = True

    def __init__(self, game: GroupGame) -> None:
        self.game, self.seats, self.actions = game, game.groups, game.labels
        self.owners = list(game.per_player(range(len(game.groups))))
        self.moves = [move.name for move in game.moves]

    def earnings(self, cell: Position, seat: int) -> list[Fraction]:
        others = [
            met * (np.arange(len(labels)) == action)[None].astype(np.int64)
            for met, labels, action in zip(self.game.met_by(seat), self.actions, cell, strict=True)
        ]
        tops, bottom = self.game.earnings(seat, others)
        return [Fraction(int(own), bottom) for own in tops.flat]

    def greatest_total(self) -> Position:
        cells = np.indices(list(map(len, self.actions)))
        totals: Any = 0
        for group, size in enumerate(self.game.sizes):
            tops, bottom = self.game.against_agreed(group)
            totals += tops[(*cells, cells[group])].astype(object) * Fraction(size, bottom)
        return tuple(map(int, np.unravel_index(totals.argmax(), totals.shape)))

    def equilibria(self, agreed: Position) -> Sequence[Any]:
        from ludens.equilibria.groups.counted import group_equilibria

        for method, symmetric in ("pure", True), ("auto", True), ("pure", False):
            if found := _finished(group_equilibria(self.game, method, symmetric)):
                return found
        return ()

    def play(self, equilibrium: Any) -> dict[str, str]:
        found = {}
        for seat, labels, census in zip(self.seats, self.actions, equilibrium.census, strict=True):
            for strategy, count in census.items():
                who = f"{count:,} of the {seat}" if len(census) > 1 else seat
                found[who] = mixture_text(labels, strategy)
        return found


def _finished(solution: Any) -> Sequence[Any]:
    if solution.stopped:
        raise Stopped(solution.stopped)
    return solution.equilibria


def on_finite_stage(result: Reversion, agreement: Any, punishment: str | None) -> Reversion:
    game = as_form(result.game, GroupGame, NormalForm)
    stage = _Groups(game) if isinstance(game, GroupGame) else _Table(game)
    if max(map(len, stage.actions)) == 1:
        raise InputError("No player of this game has a choice, so nobody can deviate.")

    def named(given: Any) -> Position:
        return named_cell(given, stage.seats, stage.actions, stage.moves)

    agreed = stage.greatest_total() if agreement is None else named(agreement)
    earnings = [stage.earnings(agreed, seat) for seat in range(len(agreed))]
    best = list(map(_best_other, earnings, agreed))
    paid = [own[action] for own, action in zip(earnings, agreed, strict=True)]
    gains = [None if k is None else earnings[seat][k] - paid[seat] for seat, k in enumerate(best)]
    result = replace(
        result,
        players=game.players,
        collusion=cell_play(agreed, stage.seats, stage.actions),
        is_alike=stage.is_alike,
        payoffs=tuple(paid[seat] for seat in stage.owners),
    )
    result, punishments = (
        _reverting(result, stage, agreed)
        if punishment is None
        else _punishing(result, stage, named([punishment]))
    )
    gains = [gains[seat] for seat in stage.owners]
    result = with_incentives(result, _roles(stage), gains, punishments)
    assert result.tempted
    seat = stage.owners[result.tempted.player]
    labels = stage.actions[seat]
    return replace(
        result,
        temptation={game.players[result.tempted.player]: labels[best[seat] or 0]},
        facing=dict(zip(labels, earnings[seat], strict=True)),
    )


def _roles(stage: _Table | _Groups) -> list[int]:
    """A number for each player, which like players share."""
    if isinstance(stage, _Groups):
        return stage.owners
    return [next(own[0] for own in stage.counted.members if k in own) for k in stage.owners]


def _best_other(earnings: Sequence[Fraction], action: int) -> int | None:
    others = (own for own in range(len(earnings)) if own != action)
    return max(others, key=earnings.__getitem__, default=None)


def _reverting(
    result: Reversion, stage: _Table | _Groups, agreed: Position
) -> tuple[Reversion, list[Any]]:
    if not (equilibria := stage.equilibria(agreed)):
        raise InputError(
            "ludens found no stage-game equilibrium to revert to. Name the punishment, as in "
            "grim:punish=B."
        )
    threats = [own for own in equilibria if all(map(le, own.payoffs, result.payoffs))]
    chosen = mildest(threats or equilibria)
    result = replace(result, punishment=stage.play(chosen), equilibrium=chosen)
    return result, [own.payoffs for own in (chosen, *equilibria)]


def _punishing(
    result: Reversion, stage: _Table | _Groups, cell: Position
) -> tuple[Reversion, list[Any]]:
    """Whoever is punished makes a best reply, which need not be its part in the cell."""
    earnings = [stage.earnings(cell, seat) for seat in range(len(cell))]
    lapses = (
        Lapse(stage.owners.index(seat), labels[own.index(max(own))], own[action], max(own))
        for seat, (own, action, labels) in enumerate(
            zip(earnings, cell, stage.actions, strict=True)
        )
        if max(own) > own[action]
    )
    play = cell_play(cell, stage.seats, stage.actions)
    most = list(map(max, earnings))
    result = replace(result, punishment=play, lapse=next(lapses, None))
    return result, [[most[seat] for seat in stage.owners]]


def cell_play(
    cell: Position, seats: Sequence[str], actions: Sequence[Sequence[str]]
) -> dict[str, str]:
    return {seat: own[k] for seat, own, k in zip(seats, actions, cell, strict=True)}


def named_cell(
    given: Any, seats: Sequence[str], actions: Sequence[Sequence[str]], moves: Sequence[str] = ()
) -> Position:
    """From one action for all, one for each in turn, or ``NAME=ACTION`` for each."""
    entries: Any = given.split(",") if isinstance(given, str) else given
    if is_list(entries) and all("=" in str(own) for own in entries):
        entries = dict(str(own).split("=", 1) for own in entries)
    if isinstance(entries, Mapping):
        places = {own: k for names in (moves, seats) for k, own in enumerate(names)}
        for key in entries:
            if str(key).strip() not in places:
                raise unknown_name("player", str(key).strip(), places)
        found = {places[str(key).strip()]: own for key, own in entries.items()}
        entries = [found[k] for k in range(len(seats))] if len(found) == len(seats) else []
    entries = list(entries) if is_list(entries) else [entries]
    if len(entries) not in (1, len(seats)):
        raise InputError(
            f"Name one action for all, or one for each player or group: there are {len(seats)}."
        )
    entries *= len(seats) // len(entries)
    return tuple(map(_position, entries, actions))


def _position(typed: Any, labels: Sequence[str]) -> int:
    """Unlike a machine's, these actions have no order in which C and D could name them."""
    if (text := str(typed).strip()) in labels:
        return labels.index(text)
    return labels.index(choose("action", text, labels))
