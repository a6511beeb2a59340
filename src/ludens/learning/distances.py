"""How far play is from equilibrium.

The measures read only the play and the game, never a learner's own scores. Every gain is a share of
the player's payoff range, forbidden actions aside. Runs lie along the last axis but one, and any
axes before it are taken one at a time, so that a point's digits do not depend on what it is
measured with.
"""

from collections.abc import Sequence
from math import prod

import numpy as np

from ludens.games.numbers import Floats
from ludens.learning.job import Job, independent
from ludens.strategies.learners import View


def totals(job: Job, joint: Floats) -> tuple[Floats, Floats]:
    """From counts of cells, how often each action was played, and each player's regret."""
    shape, batch = job.game.shape, joint.shape[:-1]
    earned = joint @ job.allowed.normalized.reshape(len(shape), -1).T
    played, best = [], []
    for player, view in enumerate(job.gauges):
        around = _around(joint, shape, player)
        played.append(np.einsum("...bka->...k", around))
        others = np.einsum("...bka->...ba", around).reshape(*batch, -1)
        best.append((others @ view.table).max(axis=-1))
    return np.concatenate(played, axis=-1), np.stack(best, axis=-1) - earned


def _around(joint: Floats, shape: Sequence[int], player: int) -> Floats:
    """``[..., earlier players' moves, own move, later players' moves]``."""
    return joint.reshape(*joint.shape[:-1], prod(shape[:player]), shape[player], -1)


def nash_distance(views: Sequence[View], mixtures: Sequence[Floats]) -> Floats:
    """By run, the most that anyone gains by leaving the independent mixtures."""
    most = np.zeros(mixtures[0].shape[:-1])
    for player, view in enumerate(views):
        values = independent(mixtures, player) @ view.table
        most = np.maximum(most, values.max(axis=-1) - (values * mixtures[player]).sum(axis=-1))
    return most


def correlated_distance(views: Sequence[View], joint: Floats) -> Floats:
    """By run, the most that anyone gains by replacing each own action with the best for it."""
    most, shape = np.zeros(len(joint)), [view.size for view in views]
    for player, view in enumerate(views):
        given = _around(joint, shape, player).swapaxes(1, 2).reshape(len(joint), view.size, -1)
        gain = np.zeros(len(joint))
        for action in range(view.size):
            # In a large game most cells are never played.
            met = np.flatnonzero(given[:, action].any(axis=0))
            values = given[:, action, met] @ view.table[met]
            gain += values.max(axis=1) - values[:, action]
        most = np.maximum(most, gain)
    return most
