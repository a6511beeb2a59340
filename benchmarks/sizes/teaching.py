"""Worked solutions, problem sets, repeated games and road networks."""

from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.sizes import pair

_SHEETS = "exercises dominance mixed empty-threat --seed 1 --students {0}"
_SHEETS += " --latex sheet-{0}.tex --key key-{0}.tex"

CASES = [
    pair("cells, with the working", "solve random:size={} --steps", 3, 10),
    pair("nodes, as LaTeX", "solve centipede:moves={0} --latex {0}.tex", 6, 60),
    pair("students", _SHEETS, 30, 300),
    pair("rounds of a repeated game", "solve examples/rewards.csv --repeat {}", 5, 50),
    pair("cells of an endless game", "solve random:size={} --repeat inf --discount 0.9", 10, 32),
    pair("roads", "congest --network grid-{}.csv --trips 0-0,end,1000", 6, 19),
    pair("whole drivers", "congest --network examples/braess.csv --trips A,B,{} --whole", 40, 400),
]


def prepare() -> None:
    """Square grids of streets, whose delays are quartic."""
    for side in 6, 19:
        random, rows = np.random.default_rng(side), [f"{side - 1}-{side - 1},end,0"]
        for row, column, (down, right) in product(range(side), range(side), [(0, 1), (1, 0)]):
            if max(row + down, column + right) < side:
                cost = f"{random.integers(1, 9)}(1 + (x/{random.integers(100, 500)})^4)"
                rows.append(f"{row}-{column},{row + down}-{column + right},{cost}")
        Path(f"grid-{side}.csv").write_text("\n".join(["from,to,cost", *rows]))
