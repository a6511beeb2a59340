"""Congestion: a million players against ten, with the search for the best bound and without."""

import math
from functools import partial

from benchmarks.timing import duration, print_table, timed
from ludens import congest

FEW, MANY = 10, 10**6
# Loads are parts of the crowd, so that every resource is in use at both sizes.
CASES = {
    "Linear": (["1 + 3x/{0}", "2 + x/{0}", "1.5 + 2x/{0}"], False),
    "Quartic": (["1 + 90(x/{0})^4", "2 + 9(x/{0})^2", "1.5 + 4x/{0}"], False),
    "Quartic, split jobs": (["1 + 90(x/{0})^4", "2 + 9(x/{0})^2", "1.5 + 4x/{0}"], True),
}


def main() -> None:
    congest(["x^2", "x"], bound=FEW)  # Loads the root finder, which is no part of either size.
    rows = []
    for name, (texts, splittable) in CASES.items():
        for job, option in (("One equilibrium", "bound"), ("Best bound", "active")):
            few, many = (
                timed(
                    partial(
                        congest,
                        [text.format(size) for text in texts],
                        splittable=splittable,
                        **{option: size},
                    ),
                    seconds=0.25,
                )[0]
                for size in (FEW, MANY)
            )
            rows.append([name, job, duration(few), duration(many), f"{many / few:.2f}"])
    columns = ["Costs", "Job", "Ten players", "A million", "Ratio"]
    print_table("Congestion on three resources", columns, rows)
    functions = [math.sqrt, math.log1p]
    row = [
        duration(timed(partial(congest, functions, bound=size), seconds=0.25)[0])
        for size in (FEW, MANY)
    ]
    print_table("Two Python functions, called once for each load", columns[2:4], [row])
