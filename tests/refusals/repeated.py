import math

import numpy as np

import ludens
from ludens.strategies import memory_table

WIDE = ludens.NormalForm(np.zeros((2, 301, 1), int))


def clock(states, shape=(2, 2)):
    """Changes its move once in so many rounds, whatever happens."""
    following = np.arange(1, states + 1) % states
    outputs = np.eye(shape[0])[(np.arange(states) == states - 1) * (shape[0] - 1)]
    return ludens.Machine(outputs, np.broadcast_to(following[:, None, None], (states, *shape)))


def sustain(states, size=2, **options):
    game = np.zeros((2, size, size), int)
    return lambda: ludens.sustain(clock(states, (size, size)), game=game, **options)


def opaque(own, other):
    return "C"


CASES = {
    "MAX_ROUNDS": (lambda: ludens.tournament("grim", rounds=10**12 + 1), "1,000,000,000,000"),
    "MAX_MACHINE_TRANSITIONS": (
        lambda: memory_table({" ".join(["CC"] * 12): "C", "else": "D"}),
        "limit of 16,777,216",
    ),
    "MAX_COUNTED_ROUNDS": (lambda: ludens.load_strategy("lenient-grim:patience=1001"), "to 1,000"),
    "MAX_CANDIDATE_TRANSITIONS": (
        lambda: ludens.tournament("inferring:candidates=cycle:moves=" + "CD" * 12_501),
        "limit of 100,000",
    ),
    "MAX_ENTRANTS": (lambda: ludens.tournament([clock(1)] * 3_001), "limit of 3,000"),
    "MAX_SAMPLES": (lambda: ludens.tournament("grim", samples=10**12 + 1), "1,000,000,000,000"),
    "MAX_PLAIN_ROUNDS": (
        lambda: ludens.tournament(opaque, rounds=10**7 + 1),
        "limit of 1,000,000,000",
    ),
    "MAX_DENSE_STATES": (
        lambda: ludens.reply(clock(5), compare="tullock", rounds=math.inf, noise=0.1),
        "more than 4,096 states",
    ),
    "MAX_REPLY_ACTIONS": (lambda: ludens.reply("random", game=WIDE), "limit of 300"),
    "MAX_REPLY_STATES": (lambda: ludens.reply(clock(4_097), continuation=0.9), "limit of 4,096"),
    "MAX_PLANNED_ROUNDS": (lambda: ludens.reply("grim", rounds=100_001), "100,000 rounds"),
    "MAX_PLANNED_TRANSITIONS": (
        lambda: ludens.reply(clock(1_000), rounds=50_001),
        "50,000 rounds",
    ),
    "MAX_FIELD_STATES": (lambda: ludens.reply([clock(50_001)] * 2), "limit of 100,000"),
    "MAX_STEPPED_VALUES": (
        lambda: ludens.reply(clock(100), memory=1, rounds=10**6),
        "limit of 30,000,000",
    ),
    "MAX_JUDGED_PAIRS": (sustain(257, continuation=0.9), "more than 256 pairs"),
    "MAX_SWEPT_PAIRS": (
        sustain(65),
        "more than 64 pairs of states. That is the limit for finding all discount factors. Give "
        "one, as in --continuation 0.95, for a verdict on up to 256 pairs.",
    ),
    "MAX_JUDGED_TRANSITIONS": (sustain(17, size=64), "more than 16 pairs"),
    "MAX_JUDGED_ROUNDS": (lambda: ludens.sustain("grim", rounds=2_001), "limit of 2,000"),
    "MAX_UNROLLED_TRANSITIONS": (sustain(1, size=32, rounds=2_000), "at most 1,025 rounds"),
}
