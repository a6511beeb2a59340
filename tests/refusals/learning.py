import numpy as np

import ludens
from ludens import PublicValueAuction, StochasticGame
from ludens.learning.gradients import game_hessian


def flat(*shape):
    return ludens.NormalForm(np.zeros((2, *shape), int))


def learn(name, *shape, **options):
    return lambda: ludens.learn(flat(*shape or (2, 2)), [name] * 2, **options)


def stochastic(method, **options):
    return lambda: ludens.stochastic("two-rooms", method, **options)


def many_bids():
    auction = PublicValueAuction("first-price", [9] * 26, bids="0..19999")
    ludens.learn(auction, ["q-learning"] * 26)


def long_plan():
    game = StochasticGame({state: {"payoffs": [[state]] * 100} for state in range(6)})
    ludens.stochastic(game, "r-max:horizon=10000")


CASES = {
    "MAX_ROUNDS": (learn("hedge", rounds=10**12 + 1), "to 1,000,000,000,000"),
    "MAX_RUNS": (learn("gradient", runs=100_001), "to 100,000"),
    "MAX_CELLS": (learn("hedge", 1_025, 1_024), "limit of 1,048,576"),
    "MAX_MOVES": (many_bids, "limit of 500,000"),
    "MAX_NUMBERS": (learn("hedge", 20, 20, runs=100_000), "limit of 60,000,000"),
    "MAX_INTERNAL_ACTIONS": (learn("internal-regret-matching", 201, 1), "limit of 200"),
    "MAX_Q_MEMORY": (learn("q-learning:memory=11"), "to 10"),
    "MAX_Q_VALUES": (learn("q-learning:memory=10"), "limit of 1,048,576"),
    "MAX_POLICY_TRANSITIONS": (
        lambda: ludens.learn(flat(32, 32), ["calvano"] * 2, rounds=1, runs=1).machines(),
        "limit of 1,000,000",
    ),
    "MAX_FINAL_PROBABILITIES": (learn("gradient", 100, 1, runs=100_000), "to 99,009"),
    "MAX_HESSIAN_LOGITS": (
        lambda: game_hessian(flat(2_002, 1), logits=[0] * 2_001),
        "limit of 2,000",
    ),
    "MAX_REAL_CHOICES": (
        lambda: ludens.learn("cournot", ["gradient"], rounds=10**7),
        "limit of 20,000,000",
    ),
    "MAX_UNKNOWN_CELLS": (learn("efficient", 101, 100), "limit of 10,000"),
    "MAX_UNKNOWN_ROUNDS": (learn("efficient", rounds=10**9 + 1), "to 1,000,000,000"),
    "MAX_UNKNOWN_RUNS": (lambda: ludens.deviate("stag-hunt", runs=10**6 + 1), "to 1,000,000"),
    "MAX_STEPS": (stochastic("r-max", steps=10**9 + 1), "to 1,000,000,000"),
    "MAX_SWEEPS": (stochastic("shapley:sweeps=1000000001"), "1,000,000,000"),
    "MAX_HORIZON": (stochastic("r-max:horizon=10001"), "10,000"),
    "MAX_PLANNED_CHANCES": (long_plan, "limit of 5,000,000"),
}
