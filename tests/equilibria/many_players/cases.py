"""Games and helpers that the N-player tests share."""

import numpy as np

from ludens import NormalForm, solve


def by_cell(cells):
    """The game with ``cells[a0][a1]...[player]``."""
    return NormalForm(np.moveaxis(np.array(cells), -1, 0))


# A game with nine equilibria, some of which lie on the edge of a larger support.
NINE = by_cell(
    [
        [[[9, 8, 12], [0, 0, 0]], [[0, 0, 0], [3, 4, 6]]],
        [[[0, 0, 0], [3, 4, 6]], [[9, 8, 2], [0, 0, 0]]],
    ]
)
# Nau, Gomez Canovas and Hansen (2004), sections 4 and 5.
IRRATIONAL = by_cell(
    [
        [[[3, 0, 2], [1, 0, 0]], [[0, 2, 0], [0, 1, 0]]],
        [[[0, 1, 0], [0, 3, 0]], [[1, 0, 0], [2, 0, 3]]],
    ]
)
CONTINUUM = by_cell(
    [
        [[[0, 0, 2], [1, 1, 0]], [[0, 3, 0], [0, 0, 0]]],
        [[[3, 0, 0], [0, 0, 0]], [[0, 0, 0], [0, 0, 3]]],
    ]
)


def random_game(shape, seed, below=1000):
    return NormalForm(np.random.default_rng(seed).integers(0, below, (len(shape), *shape)))


def flat(profile):
    return np.concatenate(profile).astype(float)


def solved(game, method, **options):
    """The method's answer, from which the final check has had to drop nothing."""
    solution = solve(game, method=method, **options)
    assert solution.closest is None
    return solution


def profiles(solution):
    return [each.strategies for each in solution.equilibria]


def pure_cells(game):
    marks = [own == own.max(player, keepdims=True) for player, own in enumerate(game.numerators)]
    return np.argwhere(np.all(marks, axis=0))


def action_values(table, profile, player):
    """What each of the player's actions earns in its own table of payoffs."""
    table = np.moveaxis(table, player, 0)
    for other in reversed([*profile[:player], *profile[player + 1 :]]):
        table = table @ np.array(other)
    return table


def relative_regret(game, profile):
    """The greatest gain as a share of the player's range, exactly for a profile of fractions."""
    rounded = any(isinstance(p, float) for own in profile for p in own)
    gains = []
    for player, (low, high) in enumerate(game.bounds):
        table = (game.floats if rounded else game.payoffs)[player]
        values = action_values(table, profile, player)
        gains.append((values.max() - values) @ np.array(profile[player]) / (high - low or 1))
    return max(gains)
