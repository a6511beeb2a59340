"""Cooperation in one population: in groups, and among all strategies that remember one round.

The models are those of the papers. The figures beside ours are not quoted from them: they were
computed independently from the models' definitions.
"""

import math

from beside import show

import ludens

FERMI = {"dynamics": "pairwise-comparison", "selection": 1, "generations": 0}

hunt = ludens.evolve(game="group-stag-hunt", dynamics="replicator", generations=0)
inner = sorted(f"{p.shares[0]:.4f} {p.stability}" for p in hunt.rest_points if not p.pure)
fifty = ludens.evolve({"C": 25, "D": 25}, game="group-stag-hunt", mutation=0.01, **FERMI)
show(
    "After Pacheco and others (2009), computed",
    ("Mixed rest points of the stag hunt for six", inner, "0.3342 unstable, 0.7225 stable"),
    ("One defector takes over fifty", f"{fifty.fixation[0, 1]:.6f}", "0.163545"),
    ("Cooperation with mutation 0.01", f"{fifty.long_run.cooperation:.6f}", "0.024541"),
)

optional = ludens.evolve(game="optional-public-goods", **FERMI)
joined = {"Cooperate": 50, "Defect": 25, "Punish": 25}
compulsory = ludens.evolve(joined, game="optional-public-goods", **FERMI)
show(
    "After Hauert and others (2007), computed",
    ("Punishers' time, if players may abstain", f"{optional.stationary[2]:.2%}", "86.55%"),
    ("Defectors' time, if they may not", f"{compulsory.stationary[1]:.2%}", "100.00%"),
)

tables = ludens.evolve(
    game="donation", mutants="pure-memory-one", rounds=math.inf, noise=0.01, **FERMI
)
show(
    "After Nowak and Sigmund (1993), computed",
    ("The commonest of the 16 pure tables", tables.rare_mutation.favourites, "win-stay-lose-shift"),
    ("The rate of cooperation", f"{tables.stationary_cooperation:.4f}", "0.9573"),
)
