"""Updates per second on a lattice of a million sites, beside plain NumPy.

Our times are of the whole call, which also places the individuals and counts each generation.
"""

from functools import partial

import numpy as np

import ludens
from benchmarks.timing import print_headline, print_table, timed

SIDE = 1_000
TEMPTATION = 1.85
COUNTS = {"C": 9 * SIDE**2 // 10, "D": SIDE**2 // 10}
PEER_GENERATIONS = 200


def with_numpy(defects: np.ndarray, generations: int) -> np.ndarray:
    """Nowak and May's rule, in whole-array operations on the smallest types that will do."""

    def around(values: np.ndarray, combine: np.ufunc) -> np.ndarray:
        for axis in 0, 1:
            values = combine(values, combine(np.roll(values, 1, axis), np.roll(values, -1, axis)))
        return values

    for _ in range(generations):
        helpers = around((~defects).view(np.uint8), np.add)
        best_defector = around(helpers * defects, np.maximum) * np.float32(TEMPTATION)
        defects = best_defector >= around(helpers * ~defects, np.maximum)
    return defects


def main() -> None:
    evolve = partial(ludens.evolve, COUNTS, game="weak-dilemma", runs=2, seed=0)
    nowak_may = {"update": "best-neighbour", "synchronous": True, "self_play": True}
    nowak_may |= {"network": "lattice:neighbours=8", "generations": 200}
    lattices = evolve(**nowak_may).lattices
    start = lattices[0] == 1
    seconds, end = timed(lambda: with_numpy(start, PEER_GENERATIONS))
    assert np.array_equal(end, lattices[PEER_GENERATIONS] == 1)
    theirs, rows = SIDE**2 * PEER_GENERATIONS / seconds, []
    one_by_one = {"update": "death-birth", "network": "lattice", "generations": 5}
    for rule, options in ("Nowak and May's", nowak_may), ("Death-birth", one_by_one):
        rates = []
        for workers in 1, 2:
            seconds, result = timed(partial(evolve, workers=workers, **options))
            rates.append(result.sample.steps / seconds)
        peer = f"{theirs / 1e6:,.0f} million" if options is nowak_may else ""
        rows.append([rule, peer, *(f"{rate / 1e6:,.1f} million" for rate in rates)])
        if peer:
            alone = 1 / rates[0]
    columns = ["Rule", "NumPy", "1 thread", "2 threads"]
    print_table("Updates per second on a lattice of a million sites, in two runs", columns, rows)
    print_headline("Nowak and May's lattice", {"NumPy": 1 / theirs}, alone)
