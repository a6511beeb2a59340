import numpy as np

import ludens


def solving(*shape, **options):
    def call():
        ludens.solve(ludens.NormalForm(np.zeros((len(shape), *shape), np.int8)), **options)

    return call


def proper_with_ties():
    pennies = np.tile(np.eye(2, dtype=np.int8), 125)
    ludens.solve([pennies, -pennies], concept="proper")


CASES = {
    "MAX_RANKED_ACTIONS": (proper_with_ties, "limit of 250"),
    "MAX_PUNISHMENT_CELLS": (solving(85, 85, 85, concept="minmax"), "limit of 600,000"),
    "MAX_ENUMERATED_ACTIONS": (solving(1, 1_000, method="enumeration"), "limit of 1,000"),
    "MAX_MIXED_ACTIONS": (solving(2_999, 1, 1, method="homotopy"), "limit of 3,000"),
    "MAX_COMPARED_CELLS": (solving(2_001, 2_000, concept="pareto"), "limit of 4,000,000"),
    "MAX_BATCH_NUMBERS": (
        lambda: ludens.solve_many(np.broadcast_to(0, (10**7, 2, 3, 3))),
        "limit of 100,000,000",
    ),
    "MAX_MAXIMIN_CELLS": (solving(2_501, 2_000, concept="maximin"), "limit of 5,000,000"),
    "MAX_COMMITMENT_CELLS": (solving(501, 500, concept="stackelberg"), "limit of 250,000"),
    "MAX_MEDIATED_CELLS": (solving(501, 500, concept="correlated"), "limit of 250,000"),
    "MAX_PROGRAM_ENTRIES": (solving(137, 137, concept="correlated"), "ways to disobey"),
}
