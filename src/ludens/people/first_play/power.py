"""How many subjects it takes to tell two models apart.

Every subject makes one independent choice in each position, and the verdict goes to the model with
the higher likelihood. Both models' parameters are taken as known.
"""

import math
from bisect import bisect_left

import numpy as np

from ludens.games.numbers import Floats
from ludens.people.first_play.scores import log_chances
from ludens.runtime.limits.first_play import MAX_SUBJECTS
from ludens.runtime.streams import stream

ERROR_RATE = 0.05
_EXPERIMENTS = 2_000


def subjects_needed(first: list[Floats], second: list[Floats], seed: int) -> int | None:
    """How many make the verdict wrong at most `ERROR_RATE` of the time, whichever model is true.

    Chernoff's bound gives a number that surely suffices, and simulated experiments lower it. The
    answer is None if the models are too alike for any number that could be recruited.
    """
    pairs = [np.array(pair) for pair in zip(first, second, strict=True)]
    logs = [log_chances(pair) for pair in pairs]
    tilts = np.linspace(0.05, 0.95, 19)[:, None]
    exponents = sum(
        -log_chances(np.exp(tilts * ours + (1 - tilts) * theirs).sum(axis=1))
        for ours, theirs in logs
    )
    if np.max(exponents) * MAX_SUBJECTS < -math.log(ERROR_RATE):
        return None
    enough = math.ceil(-math.log(ERROR_RATE) / np.max(exponents))

    def suffices(subjects: int) -> bool:
        random = stream(seed, "power")
        for truth in 0, 1:
            evidence = sum(
                random.multinomial(subjects, pair[truth], _EXPERIMENTS)
                @ (own[truth] - own[1 - truth])
                for pair, own in zip(pairs, logs, strict=True)
            )
            if np.mean(evidence <= 1e-9) > ERROR_RATE:
                return False
        return True

    return 1 + bisect_left(range(1, enough), True, key=suffices)
