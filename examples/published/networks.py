"""Cooperation on graphs and lattices.

The models are those of the papers. The figures beside ours are not quoted from them: they were
computed independently from the models' definitions. As we recall it, Nowak and May give 0.318 for
the cooperators' share, which is a little above what either computation finds.
"""

from statistics import mean

from beside import show

import ludens

ring = {"network": "ring:size=10", "game": "donation:b=10", "selection": 0.05, "generations": 0}
FIXATION = {"death-birth": "0.14892", "birth-death": "0.06368", "imitation": "0.10123"}
RATIOS = {"ring:size=10": "8/3", "lattice:width=5": "92/17"}
show(
    "After Ohtsuki and others (2006) and Allen and others (2017), computed",
    *(
        (f"A donor takes a ring, {u}", f"{ludens.evolve(update=u, **ring).fixation[1, 0]:.5f}", p)
        for u, p in FIXATION.items()
    ),
    *(
        (f"Critical b/c, {g}", ludens.evolve(network=g, update="death-birth").critical_fraction, r)
        for g, r in RATIOS.items()
    ),
)

LATTICE = {"game": "weak-dilemma", "network": "lattice:neighbours=8", "update": "best-neighbour"}
LATTICE |= {"synchronous": True, "self_play": True, "generations": 300, "seed": 1}
one = ludens.evolve({"C": 99 * 99 - 1, "D": 1}, **LATTICE).counts["D"]
many = ludens.evolve({"C": 36_000, "D": 4_000}, runs=4, **LATTICE).cooperation
show(
    "After Nowak and May (1992), computed",
    ("Defectors from one, at 30 and 200", [int(one[30]), int(one[200])], "2437, 6745"),
    ("Cooperators hold 0.315, to within 0.002", abs(mean(many[101:]) - 0.315) < 0.002, True),
)
