"""The definitions once more, in floats and plain loops, with SciPy's linear programs."""

from functools import cache
from itertools import product

import numpy as np
from scipy.optimize import linprog

from ludens import TypedGame

CAUTIOUS = ("safety-level", "minimax-regret", "competitive-ratio")


def random_game(seed, shape, kinds, high, prior=False):
    """A state for each profile of types."""
    generator = np.random.default_rng(seed)
    types = list(zip(*product(*map(range, kinds)), strict=True))
    states = len(types[0])
    payoffs = generator.integers(1, high + 1, (states, len(shape), *shape))
    weights = generator.integers(1, 10, states)
    return TypedGame(payoffs, types, [f"{w}/{weights.sum()}" for w in weights] if prior else None)


def values(game, strategies, player, state):
    found = np.zeros(game.shape[player])
    for cell in np.ndindex(game.shape):
        chance = 1.0
        for other, action in enumerate(cell):
            if other != player:
                chance *= float(strategies[other][game.types[other][state]][action])
        found[cell[player]] += chance * game.tables[state].floats[player][cell]
    return found


def gain(game, concept, strategies, player, kind):
    states = [s for s, own in enumerate(game.types[player]) if own == kind]
    table = np.array([values(game, strategies, player, state) for state in states])
    own, best = np.array(strategies[player][kind], float), table.max(axis=1, keepdims=True)
    if concept == "nash":
        expected = np.array([float(game.prior[state]) for state in states]) @ table
        return expected.max() - expected @ own
    if concept == "ex-post":
        return ((best - table) @ own).max()
    if concept != "safety-level":
        table = table - best if concept == "minimax-regret" else table / best
    return best_floor(tuple(map(tuple, table))) - (table @ own).min()


@cache
def best_floor(rows):
    table, size = np.array(rows), len(rows[0])
    program = linprog(
        [0] * size + [-1],
        np.column_stack([-table, np.ones(len(table))]),
        np.zeros(len(table)),
        [[1] * size + [0]],
        [1],
        [(0, 1)] * size + [(None, None)],
    )
    return -program.fun


def holds(game, concept, strategies):
    return all(
        gain(game, concept, strategies, player, kind) < 1e-8
        for player, own in enumerate(strategies)
        for kind in range(len(own))
    )


def pure_profiles(game):
    plans = (
        product(map(tuple, np.eye(size, dtype=int).tolist()), repeat=len(own))
        for size, own in zip(game.shape, game.type_names, strict=True)
    )
    return product(*plans)
