import numpy as np

from ludens import evolve

MANY = np.zeros((2, 2_501, 1))
SIMULATED = {"dynamics": "moran"}

CASES = {
    "MAX_STRATEGIES": (lambda: evolve(game=MANY), "limit of 2,500"),
    "MAX_INDIVIDUALS": (lambda: evolve({"grim": 10**15 + 1}), "The count of 'grim'"),
    "MAX_GENERATIONS": (
        lambda: evolve(generations=10**11 + 1, **SIMULATED),
        "from 0 to 100,000,000,000",
    ),
    "MAX_RECORDED_COUNTS": (
        lambda: evolve({"grim": 1, "random": 1}, generations=10**7),
        "the limit is 9,999,999 generations",
    ),
    "MAX_SIMULATED_INDIVIDUALS": (
        lambda: evolve({"C": 10**7, "D": 1}, **SIMULATED),
        "limit of 10,000,000",
    ),
    "MAX_RUNS": (lambda: evolve(runs=10**6 + 1, **SIMULATED), "from 1 to 1,000,000"),
    "MAX_MIXED_MUTANTS": (
        lambda: evolve(mutants="memory-one", generations=10**9),
        "limit of 1,000,000,000",
    ),
    "MAX_TRIALS": (
        lambda: evolve(network="ring", update="imitation", trials=10**8 + 1),
        "from 1 to 100,000,000",
    ),
    "MAX_PACE": (lambda: evolve(dynamics="replicator", selection=10**8), "to 1e+08"),
}
