"""Games for two with an action that should make no difference."""

import numpy as np

from ludens import NormalForm

# Its cost, what it pays the other, whether it comes first, and whether only Row has it.
WAYS = [(1000, 0, False, False), (999_999, 500_000, True, False), (10**12, -(10**11), False, True)]


def forbidding(game, cost, gift=0, first=False, row_only=False):
    """The game with a further action X."""
    height, width = game.shape
    payoffs = np.full((2, height + 1, width + 1), gift, object)
    payoffs[:, :height, :width] = game.payoffs
    payoffs[0, height] = payoffs[1, :, width] = -cost
    wide = NormalForm(payoffs, [[*own, "X"] for own in game.actions], game.players)
    rows, columns = (np.roll(range(size + 1), int(first)).tolist() for size in game.shape)
    return wide.restricted([rows, range(width) if row_only else columns])


def doubled(game, action):
    """The game in which each player has a copy of one action."""
    rows, columns = ([*range(size), action] for size in game.shape)
    labels = [[*own, "Copy"] for own in game.actions]
    return NormalForm(game.payoffs[:, rows][:, :, columns], labels, game.players)
