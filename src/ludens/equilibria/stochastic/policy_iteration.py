"""Policy iteration for a general-sum stochastic game, which is quick but need not converge.

Each state's table, with the value of what follows added in, is solved as a game of its own, and
the new profile is then evaluated. For a zero-sum game that is the method of Pollatschek and
Avi-Itzhak (1969). A state keeps its supports for as long as they hold an equilibrium.
"""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from ludens.equilibria.stochastic.stages import Stages
from ludens.equilibria.stochastic.stationary import Profile, cell_advantages, layout
from ludens.equilibria.two_players.lemke_howson import exact_path
from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.games.stochastic import StochasticGame
from ludens.runtime.budget import current_budget

_ROUNDS = 120
_SETTLED = 1e-11
# Lemke and Howson's method takes whole payoffs. Only the supports are taken from it.
_LEVELS = 2**40
# After so many rounds without a new least regret, the tables move only part of the way.
_PATIENCE, _DAMPING, _LEAST_STEP = 4, 0.7, 0.15


def iterated_profile(game: StochasticGame) -> Profile:
    """The profile on which the iteration settles or, if it cycles, the mean of the last few."""
    stages = layout(game)
    profile = [1 / np.diff(stages.starts[p])[stages.states_of(p)] for p in (0, 1)]
    switches = np.zeros(len(stages), int)
    cells, step, least, waited = np.zeros(game.rewards.shape), 1.0, np.inf, 0
    recent: deque[Profile] = deque(maxlen=_ROUNDS // 3)
    for _ in range(_ROUNDS):
        current_budget().check()
        worth = cell_advantages(game, profile)
        worth /= np.maximum(np.ptp(game.rewards, axis=1, keepdims=True), 1e-300)
        if (regret := _regrets(stages, worth, profile).max()) < _SETTLED:
            return profile
        recent.append([own.copy() for own in profile])
        least, waited = (regret, 0) if regret < least else (least, waited + 1)
        if waited == _PATIENCE:
            step, least = max(step * _DAMPING, _LEAST_STEP), np.inf
        cells = cells + step * (worth - cells)
        for state in np.flatnonzero(_regrets(stages, cells, profile) > _SETTLED / 10).tolist():
            current_budget().check()
            first, last = stages.first_cells[state : state + 2]
            tables = cells[:, first:last].reshape(2, *stages.shapes[state])
            mixtures = [
                own[s[state] : s[state + 1]] for own, s in zip(profile, stages.starts, strict=True)
            ]
            if not _mend(tables, [np.flatnonzero(own).tolist() for own in mixtures], mixtures):
                # Another label leads to another equilibrium, which may break a cycle.
                label, switches[state] = (
                    switches[state] % sum(tables.shape[1:]),
                    switches[state] + 1,
                )
                _mend(tables, _supports(tables, label), mixtures, must=True)
    return [np.mean(own, axis=0) for own in zip(*recent, strict=True)]


def _regrets(stages: Stages, cells: Floats, profile: Profile) -> Floats:
    """In each state, the most that a player gains by changing its action there once."""
    gains = []
    for player, starts in enumerate(stages.starts):
        values = stages.against(cells[player], profile[1 - player], 1 - player)
        earned = np.add.reduceat(values * profile[player], starts[:-1])
        gains.append(np.maximum.reduceat(values, starts[:-1]) - earned)
    return np.maximum(*gains)


def _supports(tables: Floats, label: int) -> Sequence[Sequence[int]]:
    whole = np.rint(tables / (np.abs(tables).max() or 1) * _LEVELS).astype(np.int64)
    return exact_path(NormalForm(whole), label)


def _mend(
    tables: Floats, supports: Sequence[Sequence[int]], mixtures: list[Floats], *, must: bool = False
) -> bool:
    """Overwrite the mixtures with the equilibrium on these supports, if there is one."""
    found = []
    for player, earnings in enumerate((tables[1].T, tables[0])):
        own, other = supports[player], supports[1 - player]
        system = np.ones((len(other) + 1, len(own) + 1))
        system[:-1, :-1], system[-1, -1] = earnings[np.ix_(other, own)], 0
        with suppress(np.linalg.LinAlgError):
            *chances, loss = np.linalg.solve(system, np.eye(len(system))[-1])
            if must or (
                min(chances) >= 0 and (earnings[:, own] @ chances).max() < _SETTLED / 10 - loss
            ):
                found.append(np.clip(chances, 0, None))
    if len(found) == 2:
        for mixture, played, chances in zip(mixtures, supports, found, strict=True):
            mixture[:] = 0
            mixture[played] = chances / chances.sum()
    return len(found) == 2
