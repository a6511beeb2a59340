"""Seating learners in a game with real numbers: on its choices if they can be, or on a grid."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ludens.equilibria.continuous.adjustment import JUMPS, Terrain, why_no_terrain
from ludens.equilibria.continuous.grids import check_ends
from ludens.equilibria.continuous.groups import one_by_one, playing_alike
from ludens.equilibria.continuous.notation import read_strategies
from ludens.games.continuous import ContinuousGame
from ludens.games.description import numbered
from ludens.games.formulas import rounded
from ludens.games.numbers import Floats
from ludens.learning.continuous.means import mean_choices
from ludens.learning.continuous.paths import follow
from ludens.learning.continuous.rules import BEST, Rule, Stepper, rule_of
from ludens.learning.profiles import items_of
from ludens.learning.result import Learning
from ludens.library.grids import OnGrid
from ludens.runtime.budget import Budget, under
from ludens.runtime.errors import InputError
from ludens.runtime.limits.learning import MAX_ADJUSTING, MAX_ORBITS, MAX_REAL_CHOICES
from ludens.runtime.streams import stream

_POINTS = 101
# The chance that a start on a grid leaves to the other points, without which a logit never moves.
_ELSEWHERE = 0.01


def learn_reals(
    game: ContinuousGame,
    sources: Sequence[Any],
    finite: Callable[[OnGrid, Any], Learning[Any]],
    *,
    start: Any,
    rounds: int,
    runs: int | None,
    seed: int,
    is_plain: bool,
) -> Learning[Any]:
    """`finite` learns on a grid from a start. It must, unless the options are all plain."""
    check_ends(game.description)
    rules, why = [rule for rule in map(rule_of, sources) if rule], ""
    if len(rules) == len(sources) and is_plain:
        terrain = _terrain(game, rules, start)
        why = JUMPS * terrain.has_jumps() if terrain else why_no_terrain(game.description)
        if terrain and (not why or all(rule.code == BEST for rule in rules)):
            grid = OnGrid.of(game, why, _POINTS) if why else None
            result = _adjusted(game, terrain, sources, rules, grid, (start, rounds, runs, seed))
            return replace(result, on_grid=grid)
    grid = OnGrid.of(game, why)
    result = finite(grid, start if start is None else _leaning(game, grid, start))
    with under(Budget()):
        choices = mean_choices(grid, result.game, result.final)
    return replace(result, on_grid=replace(grid, choices=choices))


def _terrain(game: ContinuousGame, rules: Sequence[Rule], start: Any) -> Terrain | None:
    """Members of a large group move as one, if they have one rule and one start."""
    whole = game.description
    if not game.is_simultaneous:
        return None
    flat = None
    if sum(map(whole.size, whole.groups)) > MAX_ADJUSTING:
        owners = (owner for owner in whole.payoffs for _ in range(whole.size(owner)))
        is_alike = len(set(zip(owners, rules, strict=True))) == len(whole.payoffs)
        if is_alike and not any(rule.takes_turns for rule in rules):
            flat = playing_alike(whole) if start is None else _start(game, start)[0]
    return Terrain.of(flat or one_by_one(whole))


def _start(game: ContinuousGame, given: Any) -> tuple[Any, dict[str, Any]]:
    """As `verify` reads choices. On the command line ``x=1,y=2`` has been cut at its commas."""
    given = getattr(given, "choices", given)
    if entries := items_of(given):
        given = [part for own in entries for part in (items_of(own) or [own])]
    return read_strategies(game, given)


def _profile(game: ContinuousGame, terrain: Terrain, start: Any) -> Floats:
    """One value for a group goes to each of its members."""
    values = _start(game, start)[1]
    return terrain.checked(
        {
            name: values.get(name) or values[numbered(name.partition(" ")[0], 0)]
            for name in terrain.game.names
        }
    )


def _adjusted(
    game: ContinuousGame,
    terrain: Terrain,
    sources: Sequence[str],
    rules: Sequence[Rule],
    grid: OnGrid | None,
    terms: tuple[Any, int, int | None, int],
) -> Learning[Any]:
    start, rounds, runs, seed = terms
    names = terrain.game.names
    if start is None:
        MAX_REAL_CHOICES.require(len(names) * (runs := runs or MAX_ORBITS))
        # One run in four starts small, as choices in a crowd often are.
        starts = np.transpose(
            [
                terrain.game.starts(2, stream(seed, "real start", run))[:, int(run % 4 != 3)]
                for run in range(runs)
            ]
        )
    else:
        starts = _profile(game, terrain, start)[:, None]
    if grid:
        if any(rule.rate != 1 for rule in rules):
            raise InputError(
                f"Best replies are chosen from a grid here, since {JUMPS}. Leave out the rate."
            )
        terrain.points = [_points(grid, name) for name in names]
        starts = np.array([*map(_nearest, terrain.points, starts)])
    by_player = dict(zip(game.players, rules, strict=True))
    stepper = Stepper(terrain, [by_player[str(own.moves[0].owner)] for own in terrain.game.movers])
    settings = {"rounds": rounds, "runs": starts.shape[1], "start": None}
    result = follow(game, stepper, list(sources), starts, rounds)
    if start is not None:
        return replace(result, settings=settings | {"start": result.courses[0].start})
    return replace(result, settings=settings, seed=seed)


def _points(grid: OnGrid, name: str) -> Floats:
    move = next(own for own in grid.grid.moves if own.name == name.partition(" ")[0])
    return np.array([float(rounded(own)) for own in move.choices.values])


def _nearest(points: Floats, values: Floats) -> Floats:
    return points[np.abs(points[:, None] - values).argmin(axis=0)]


def _leaning(game: ContinuousGame, grid: OnGrid, start: Any) -> Any:
    """For each player the probabilities that lean to the point nearest its start."""
    if not (grid.is_table and (terrain := Terrain.of(one_by_one(game.description)))):
        raise InputError(
            "On a grid, a start can be given only if the players move at the same time and each "
            "chooses one number. Leave out --start."
        )
    found = []
    for name, value in zip(terrain.game.names, _profile(game, terrain, start), strict=True):
        points = _points(grid, name)
        chances = np.full(len(points), _ELSEWHERE / len(points))
        chances[np.abs(points - value).argmin()] += 1 - _ELSEWHERE
        found.append(chances.tolist())
    return found
