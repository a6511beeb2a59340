"""Groups and real choices, from their formulas.

A real choice is among at most 161 round numbers, and a real draw has 10 values. With several moves
in order the grid is coarser, and a range with no end stops where the game's own grid does.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from ludens.games.continuous import ContinuousGame
from ludens.games.description import Choices, Description, Interval, Move, numbered
from ludens.games.formulas import name
from ludens.games.formulas.evaluation import code, floats
from ludens.games.groups import GroupGame
from ludens.games.histories import joined
from ludens.games.numbers import Floats, Integers
from ludens.games.written import is_simultaneous
from ludens.people.first_play.default.crowds import Class, Crowd, Role
from ludens.people.first_play.default.salience import round_numbers
from ludens.people.first_play.readings.base import Decision, Reading
from ludens.people.first_play.readings.finite import listed
from ludens.runtime.errors import InputError
from ludens.runtime.limits.first_play import MAX_PREDICTED_PLAYS

# The most parts into which a range is cut, from the finest that is tried to the coarsest.
_PARTS = (160, 100, 50, 20, 10, 5, 2)
_PARTS_IN_CROWDS, _PARTS_OF_DRAWS = 100, 10
_USUAL_PLAYS, _USUAL_DECISIONS = 60_000, 2_500


def read_written(game: GroupGame | ContinuousGame) -> Reading:
    is_real = isinstance(game, ContinuousGame)
    whole = _bounded(game) if isinstance(game, ContinuousGame) else game.description
    read = _read_crowd(whole, is_real) if _is_crowd(whole) else _read_plays(whole)
    return replace(read, oddities=("hidden",) * any(move.is_draw for move in whole.moves))


def _bounded(game: ContinuousGame) -> Description:
    """A set with no end stops where the game's grid does."""
    whole = game.description
    is_open = [move.is_real and len(move.among.formulas) < 2 for move in whole.moves]
    if not any(is_open) and not whole.is_endless:
        return whole
    from ludens.kinds.continuous import grid_of

    moves = zip(whole.moves, grid_of(game).moves, is_open, strict=True)
    return replace(
        whole,
        moves=tuple(
            replace(move, among=replace(grid.among, step=None))
            if cut and isinstance(grid.among, Interval)
            else move
            for move, grid, cut in moves
        ),
    )


def _is_crowd(game: Description) -> bool:
    """Whether three or more move at once, each after at most one private draw."""
    drawers = [move.owner for move in game.moves if move.is_draw]
    return (
        sum(map(game.size, game.payoffs)) > 2
        and is_simultaneous(game)
        and None not in drawers
        and len(set(drawers)) == len(drawers)
        and not any(move.needs or move.knows for move in game.moves)
    )


@dataclass(frozen=True)
class _Options:
    """A move's set in floats. `labels` is None for numbers from a range."""

    values: Floats
    chances: Floats
    labels: Sequence[str] | None = None

    @property
    def texts(self) -> Sequence[str]:
        return self.labels or [f"{own:.10g}" for own in self.values]

    def decision(self, who: str, player: int, place: str, is_real: bool) -> Decision:
        values = None if self.labels else self.values.tolist()
        return Decision(who, player, self.texts, place, values, "atoms" if is_real else "list")


def _options(move: Move, known: Mapping[str, Any], parts: int) -> _Options:
    among, labels, chances = move.among, None, None
    if isinstance(among, Interval) and (move.is_real or move.needs & known.keys()):
        low, high, *step = map(float, floats(among.formulas, known))
        if not low <= high < np.inf or not np.all(np.array(step) > 0):
            raise move.place.error(f"the set of {move.name} is empty or undefined")
        if step:
            MAX_PREDICTED_PLAYS.require(count := int((high - low) / step[0] + 1e-9) + 1)
            values = low + step[0] * np.arange(count)
        elif move.is_draw:
            count = min(parts, _PARTS_OF_DRAWS)
            values = low + (high - low) * (2 * np.arange(count) + 1) / (2 * count)
        else:
            values = round_numbers(low, high, parts)
    else:
        own = move.choices
        values, labels = np.array(floats(own.values, known), float), own.labels
        chances = np.array(floats(own.chances, known), float) if own.chances else None
    return _Options(
        values, np.full(len(values), 1 / len(values)) if chances is None else chances, labels
    )


def _defined(payoffs: Floats) -> Floats:
    """A payoff with no value, such as a share of nothing, is taken to be the worst."""
    is_finite = np.isfinite(payoffs)
    if not is_finite.any():
        raise InputError("A payoff is undefined whatever the players choose.")
    return payoffs if is_finite.all() else np.where(is_finite, payoffs, payoffs[is_finite].min())


def _read_crowd(game: Description, is_real: bool) -> Reading:
    owners, sets = (
        list(game.payoffs),
        {m.name: _options(m, {}, _PARTS_IN_CROWDS) for m in game.moves},
    )
    chosen = {move.owner: move.name for move in game.moves if not move.is_draw}
    drawn = {move.owner: move.name for move in game.moves if move.is_draw}
    roles, decisions, layout = [], list[Decision](), list[Any]()
    for who in owners:
        own, types = sets[chosen[who]], sets.get(drawn.get(who, ""))
        places = [f"{drawn[who]} = {text}" for text in types.texts] if types else [""]
        at = {place: len(decisions) + k for k, place in enumerate(places)}
        decisions += [own.decision(who, len(layout), place, is_real) for place in places]
        entry = at if types else at[""]
        layout += [{chosen[who]: entry} if is_real else entry] * game.size(who)
        roles.append(
            Role(game.size(who), len(own.values), types.chances.tolist() if types else [1.0])
        )

    @cache
    def formulas(*counts: int) -> list[Any]:
        sizes = {
            who: [name(numbered(f"size of {who}", k)) for k in range(count)]
            for who, count in zip(owners, counts, strict=True)
            if who in game.groups
        }
        return list(game.in_classes(sizes).payoffs.values())

    def pay(classes: Sequence[Sequence[Class]]) -> list[list[Floats]]:
        values: dict[str, Any] = {}
        for who, role, own in zip(owners, roles, classes, strict=True):
            for k, (size, option) in enumerate(own):
                values[numbered(f"size of {who}", k)] = size * 1.0
                picks = zip(
                    (drawn.get(who), chosen[who]), divmod(option, role.actions), strict=True
                )
                for move, at in picks:
                    if move:
                        values[numbered(move, k) if who in game.groups else move] = sets[
                            move
                        ].values[at]
        paid = iter(floats(formulas(*map(len, classes)), values))
        return [[_defined(np.asarray(next(paid))) for _ in own] for own in classes]

    return Reading(Crowd(roles, pay), decisions, layout)


class _TooFine(Exception):
    pass


def _read_plays(whole: Description) -> Reading:
    """On the finest grid that keeps the game small."""
    for parts in _PARTS[:-1]:
        try:
            return _Unfolding(whole, parts, _USUAL_PLAYS, _USUAL_DECISIONS).reading()
        except _TooFine:
            continue
    return _Unfolding(whole, _PARTS[-1], np.inf, np.inf).reading()


class _Unfolding:
    """All plays at once, line by line. Every array has an entry for each play so far."""

    def __init__(
        self, whole: Description, parts: int, most_plays: float, most_decisions: float
    ) -> None:
        self.game, self.parts, self.most = whole.one_by_one(), parts, (most_plays, most_decisions)
        self.players = list(self.game.payoffs)
        self.values = {move.name: np.full(1, np.nan) for move in self.game.moves}
        self.chances, self.paths = np.ones(1), list[Integers]()
        # What each player has seen or chosen: formulas, with their values in each play.
        self.seen: dict[str | None, dict[Any, Floats]] = {who: {} for who in (None, *self.players)}
        self.decisions: list[Decision] = []
        self.layout: list[dict[str, Any]] = [{} for _ in self.players]
        sets = [move.among for move in self.game.moves if isinstance(move.among, Choices)]
        self.words = {
            code(v): v.value for own in sets for v in own.values if v.operation == "label"
        }

    def reading(self) -> Reading:
        for move in self.game.moves:
            self._make(move)
        paid = floats(list(self.game.payoffs.values()), self.values)
        payoffs = np.array([_defined(np.broadcast_to(own, self.chances.shape)) for own in paid])
        paths = np.array(self.paths or [np.full(len(self.chances), -1)])
        return Reading(
            listed(self.decisions, paths, self.chances, payoffs), self.decisions, self.layout
        )

    def _column(self, formula: Any) -> Floats:
        return np.broadcast_to(floats([formula], self.values)[0], self.chances.shape)

    def _make(self, move: Move) -> None:
        is_made = np.abs(self._column(move.when)) > 0
        seen = self.seen[move.owner]
        seen |= {
            own: np.where(is_made, self._column(own), seen.get(own, np.nan)) for own in move.knows
        }
        needed = sorted(frozenset[str]().union(*(own.names for own in move.among.formulas)))
        facts = [self.values[own] for own in needed] + [*seen.values()] * (not move.is_draw)
        keys = np.nan_to_num(np.column_stack([is_made, *facts]), nan=np.inf)[is_made]
        _, firsts, cases = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        if len(self.decisions) + len(firsts) > self.most[1]:
            raise _TooFine
        firsts = np.flatnonzero(is_made)[firsts]
        options = cache(
            lambda *given: _options(move, dict(zip(needed, given, strict=True)), self.parts)
        )
        sets = [options(*(self.values[own][play] for own in needed)) for play in firsts]
        if sets:
            first_move = sum(len(own.actions) for own in self.decisions)
            if not move.is_draw:
                self._name(move, sets, firsts)
            self._branch(move, sets, is_made, cases.ravel(), first_move)

    def _name(self, move: Move, sets: Sequence[_Options], plays: Integers) -> None:
        who, own = str(move.owner), move.name.partition(" ")[0]
        player = self.players.index(who)
        is_one_of_several = sum(m.owner == who and not m.is_draw for m in self.game.moves) > 1
        entry = self.layout[player].setdefault(own, {})
        for options, play in zip(sets, plays, strict=True):
            known = ", ".join(
                self._fact(subject, values[play])
                for subject, values in self.seen[who].items()
                if not np.isnan(values[play])
            )
            if known:
                entry[known] = len(self.decisions)
            else:
                self.layout[player][own] = len(self.decisions)
            place = ": ".join(filter(None, [own * is_one_of_several, known]))
            self.decisions.append(options.decision(who, player, place, is_real=True))

    def _fact(self, subject: Any, value: float) -> str:
        moves = [own.among for own in self.game.moves if own.name == subject.value]
        is_word = any(v.operation == "label" for own in moves for v in getattr(own, "values", ()))
        text = self.words.get(value) if is_word else None
        return f"{subject if subject.parts else joined(subject.value)} = {text or f'{value:.10g}'}"

    def _branch(
        self, move: Move, sets: Sequence[_Options], is_made: Any, cases: Integers, first_move: int
    ) -> None:
        sizes = np.array([len(own.values) for own in sets])
        widths, starts = np.ones(len(is_made), int), np.zeros(len(is_made), int)
        widths[is_made], starts[is_made] = sizes[cases], (sizes.cumsum() - sizes)[cases]
        if widths.sum() > self.most[0]:
            raise _TooFine
        MAX_PREDICTED_PLAYS.require(widths.sum())
        old = np.arange(len(widths)).repeat(widths)
        picks = starts[old] + np.arange(len(old)) - (widths.cumsum() - widths)[old]
        is_made, self.chances = is_made[old], self.chances[old]
        self.paths = [own[old] for own in self.paths]
        for columns in self.values, *self.seen.values():
            columns.update({key: own[old] for key, own in columns.items()})
        made = np.concatenate([own.values for own in sets])[picks]
        self.values[move.name] = np.where(is_made, made, self.values[move.name])
        self.seen[move.owner][name(move.name)] = self.values[move.name]
        if move.is_draw:
            self.chances *= np.where(is_made, np.concatenate([s.chances for s in sets])[picks], 1)
        else:
            self.paths.append(np.where(is_made, first_move + picks, -1))
