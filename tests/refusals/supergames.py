import numpy as np

import ludens


def indifferent(size):
    """Nobody's action changes their own payoff, so every path is an equilibrium."""
    gifts = np.random.default_rng(1).integers(0, 10**6, (2, size))
    return np.array([np.tile(gifts[0], (size, 1)), np.tile(gifts[1], (size, 1)).T])


def crowd(players):
    return np.random.default_rng(1).integers(0, 100, (players, *[2] * players))


CASES = {
    "MAX_STAGE_CELLS": (lambda: ludens.solve(np.zeros((2, 201, 200), int), repeat=2), "40,000"),
    "MAX_REPETITIONS": (lambda: ludens.solve("chicken", repeat=1_001), "limit of 1,000"),
    "MAX_TOTALS": (lambda: ludens.solve(indifferent(48), repeat=2, discount=0.9), "5,000,000"),
    "MAX_TOTALS_TRIED": (lambda: ludens.solve(indifferent(80), repeat=2), "20,000,000"),
    "MAX_EXPECTED_ROUNDS": (
        lambda: ludens.solve("chicken", repeat="inf", discount=0.99999),
        "limit of 10,000",
    ),
    "MAX_FACES": (lambda: ludens.solve(crowd(8), repeat="inf"), "limit of 3,000"),
}
