"""Stationary equilibria from every state, in a game that need not be zero-sum.

Under a discount there is always one (Fink 1964). Pure profiles are tried first, then policy
iteration, and last the limit of a logit path in which each player's choice in each state is an
agent of its own.

The search can fail, chiefly when the discount is very near 1 and some states have no way back. It
can take minutes where there are many states and every move leads to just one of them.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from ludens.equilibria.many_players.logit import Branch, BranchFrom
from ludens.equilibria.many_players.mixtures import Expectation
from ludens.equilibria.stochastic.best_replies import chain_of
from ludens.equilibria.stochastic.minimax import minimax_solution
from ludens.equilibria.stochastic.policy_iteration import iterated_profile
from ludens.equilibria.stochastic.pruning import pruned
from ludens.equilibria.stochastic.shapley import DEFAULT_TOLERANCE
from ludens.equilibria.stochastic.stages import sums
from ludens.equilibria.stochastic.stationary import (
    Profile,
    StationaryEquilibrium,
    action_values,
    advantages,
    assess_profile,
    cell_chances,
    layout,
    pure_pairs,
    pure_profiles,
    pure_values,
    relative_system,
    with_payoffs,
)
from ludens.games.numbers import Floats, Integers
from ludens.games.stochastic import StochasticGame
from ludens.results import Solution
from ludens.runtime.budget import Stopped
from ludens.runtime.limits.games import MAX_STATIONARY_ACTIONS

# Pairs of pure strategies times states.
_FEW_VALUES = 5_000
_MAX_PURE_LISTED = 100
# Under average reward the path is followed at this discount, and only its end is moved to 1.
_PATIENT = 0.9999
_FIRST_POLISH = 100
_TOO_LARGE = f" The surer search takes up to {MAX_STATIONARY_ACTIONS:,} actions in all."
_SOLVED = 1e-11
_MAX_ENLARGEMENTS = 8
# The probability with which an action starts a logit path, if it was not played before.
_NEWCOMER = 0.01


@dataclass(frozen=True)
class MarkovPerfect:
    """For each equilibrium, ``[player, state]``: what it pays from there."""

    state_payoffs: Sequence[Floats]


def markov_perfect(
    game: StochasticGame, tolerance: float | None = None, concept: str = "nash"
) -> Solution[Any]:
    """Stationary profiles from which nobody gains by deviating, in whatever state."""
    if solution := minimax_solution(game, tolerance):
        return replace(solution, concept=concept)
    found: list[tuple[StationaryEquilibrium, Floats]] = []
    method, stopped = "pure", None
    is_small = sum(own[-1] for own in layout(game).starts) <= MAX_STATIONARY_ACTIONS
    try:
        if pure_pairs(game) * len(game.states) <= _FEW_VALUES:
            found += filter(None, (_checked(game, each, tolerance) for each in _pure(game)))
        guesses = _guesses(game, is_small)
        while not found and (attempt := next(guesses, None)):
            method, guess = attempt
            found += filter(None, [_checked(game, guess, tolerance)])
    except Stopped as stop:
        stopped = str(stop)
    return Solution(
        game=game,
        concept=concept,
        equilibria=tuple(equilibrium for equilibrium, _ in found),
        method=method,
        gap=_gap(game, bool(found), is_small),
        details=MarkovPerfect([payoffs for _, payoffs in found]),
        stopped=stopped,
    )


def _gap(game: StochasticGame, found: bool, is_small: bool) -> str:
    if found:
        return "There may be other equilibria, stationary or with threats that need memory."
    size = "" if is_small else _TOO_LARGE
    if game.discount is None:
        return f"Under average reward there need be none, as there is under a discount.{size}"
    return f"Under a discount one always exists.{size}"


def _checked(
    game: StochasticGame, profile: Profile, tolerance: float | None
) -> tuple[StationaryEquilibrium, Floats] | None:
    """The profile with its payoffs from each state, if best replies gain next to nothing."""
    worth = assess_profile(game, profile)
    allowed = [tolerance] * 2
    if tolerance is None:
        stakes = worth.step_stakes(game, action_values(game, profile).visits)
        allowed = [DEFAULT_TOLERANCE * game.horizon * own for own in stakes]
    if (worth.state_gains.max(axis=1) > np.array(allowed)).any():
        return None
    return with_payoffs(game, profile, worth), worth.state_payoffs


def _pure(game: StochasticGame) -> Iterator[Profile]:
    """Against a stationary strategy, some pure one is a best reply from all states at once."""
    values, strategies = pure_values(game), [pure_profiles(game, player) for player in (0, 1)]
    best = [own == own.max(axis=player, keepdims=True) for player, own in enumerate(values)]
    for row, column in np.argwhere(np.all(best, axis=(0, 3)))[:_MAX_PURE_LISTED]:
        yield strategies[0][row], strategies[1][column]


def _guesses(game: StochasticGame, is_small: bool) -> Iterator[tuple[str, Profile]]:
    """Each with its method, the quickest first."""
    yield "policy-iteration", (near := iterated_profile(game))
    if is_small:
        yield from (("logit", own) for own in chain(_limits_near(game, near), _limits(game)))


def _limits_near(game: StochasticGame, near: Profile) -> Iterator[Profile]:
    """Policy iteration misses equilibria in which a state's supports differ in size.

    It cycles near them, so a logit path from there is short, and needs only the actions that were
    played. Any other that proves to be a best reply joins them.
    """
    whole = _Agents(game, _PATIENT if game.discount is None else game.discount)
    start = np.concatenate(near)
    for _ in range(_MAX_ENLARGEMENTS):
        part = whole.within([np.flatnonzero(start[block]) for block in whole.blocks])
        due, end = float(_FIRST_POLISH), None
        for point in BranchFrom(part, start[start > 0]):
            if point.precision > due:
                due = 3 * point.precision
                with suppress(np.linalg.LinAlgError):
                    end, regret = part.polished(point.profile)
                    if regret < _SOLVED:
                        break
        if end is None:
            return
        yield (profile := part.profile(end))
        found = np.concatenate(profile)
        is_better = whole.linearized(found)[0] > _SOLVED
        start = found + _NEWCOMER * (is_better | (start > 0))


def _limits(game: StochasticGame) -> Iterator[Profile]:
    """Guesses at the end of the logit path, from points ever further along it.

    A forbidden move's cost would drown the other rewards, so the game without it comes first.
    """
    if part := pruned(game):
        for profile in _limits(part.game):
            yield [part.lifted(own, player, player) for player, own in enumerate(profile)]
    discount = _PATIENT if game.discount is None else game.discount
    path = _Agents(game, discount)
    ends = [path] if game.discount is not None else [_Agents(game, 1.0), path]

    def guesses(profile: Floats) -> Iterator[Profile]:
        for agents in ends:
            # With no discount the system is singular wherever play has several ends.
            with suppress(np.linalg.LinAlgError):
                if np.isfinite(polished := agents.polished(profile)[0]).all():
                    yield agents.profile(polished)

    # Where play has several ends, values differ by up to the horizon and are rounded accordingly.
    for sizes in (None, np.array([1, 1 / (1 - discount)])):
        due = float(_FIRST_POLISH)
        for point in Branch(path, stakes=sizes):
            if point.precision > due:
                due = 3 * point.precision
                yield from guesses(point.profile)
        yield from guesses(point.profile)


class _Agents(Expectation):
    """The value of each action in each state, Row's first, as a function of all probabilities.

    Args:
        kept: The actions that may be played; by default all.
    """

    def __init__(self, game: StochasticGame, discount: float, kept: Integers | None = None) -> None:
        self._game, self._discount, self._stages = game, discount, layout(game)
        stages, self._rows = self._stages, self._stages.starts[0][-1]
        self._state_of = np.concatenate([stages.states_of(player) for player in (0, 1)])
        self._player_of = (np.arange(len(self._state_of)) >= self._rows).astype(np.intp)
        self._kept = np.arange(len(self._state_of)) if kept is None else kept
        agent_of = (self._player_of * len(stages) + self._state_of)[self._kept]
        ranges = np.ptp(game.rewards, axis=1, keepdims=True)
        rewards = game.rewards / np.where(ranges > 0, ranges, 1)
        super().__init__(rewards, tuple(np.bincount(agent_of).tolist()))

    def within(self, supports: Sequence[Any]) -> "_Agents":
        places = [start + own for start, own in zip(self.starts, supports, strict=True)]
        return _Agents(self._game, self._discount, self._kept[np.concatenate(places)])

    def profile(self, point: Floats) -> Profile:
        whole = np.zeros(len(self._state_of))
        whole[self._kept] = point / self.totals(point)
        return whole[: self._rows], whole[self._rows :]

    def regret(self, profile: Floats) -> float:
        return float(self.linearized(profile)[0].max())

    def linearized(self, profile: Floats) -> tuple[Floats, Floats]:
        """Each agent's probabilities are scaled to a sum of 1, which keeps the values bounded."""
        game, stages, size = self._game, self._stages, len(self._stages)
        count, mixtures = len(self._state_of), self.profile(profile)
        action_of = [stages.action_of[0], stages.action_of[1] + self._rows]
        weights = cell_chances(game, mixtures)
        met = [mixtures[1 - player][stages.action_of[1 - player]] for player in (0, 1)]
        # ``[action, state]``: where an action leads, against the other's mixture.
        leads = np.zeros((count, size))
        for own, chances in zip(action_of, met, strict=True):
            moves = own[game.sources] * size + game.successors
            leads += sums(moves, chances[game.sources] * game.chances, leads.size).reshape(-1, size)
        steps = chain_of(game, stages, self.tables[0], weights)
        rows, columns, entries = relative_system(steps, self._discount, game.start)
        inverse = np.linalg.inv(sums(rows * size + columns, entries, size**2).reshape(size, size))
        later = self._discount * np.delete(leads, game.start, 1) @ np.delete(inverse, game.start, 0)
        values, slopes = np.zeros(count), np.zeros((count, count))
        for player, (own, other) in enumerate((action_of, action_of[::-1])):
            cells = advantages(game, self.tables[player], weights, inverse.dot, self._discount)
            # What any action, of either player, is worth to this one.
            worth = np.add(*(sums(action_of[p], cells * met[p], count) for p in (0, 1)))
            mine = self._player_of == player
            values[mine] = worth[mine]
            slopes[mine] = later[mine][:, self._state_of] * worth
            slopes[own, other] += cells - worth[own]
        return values[self._kept], slopes[np.ix_(self._kept, self._kept)] / self.totals(profile)
