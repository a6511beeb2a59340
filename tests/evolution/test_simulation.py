import math
import tracemalloc

import numpy as np
import pytest

from ludens import NormalForm, evolve
from ludens.evolution import simulation
from ludens.evolution.graphs import Graph
from ludens.evolution.populations import Populations
from ludens.evolution.simulation import Process
from ludens.runtime.random_kernel import random_uniform
from ludens.runtime.streams import stream, stream_key

TABLE = np.array([[3, 0, 4], [5, 1, 0], [1, 2, 2]])
OTHER = np.array([[1, 4, 0], [2, 2, 5], [3, 0, 1]])
NEIGHBOURS = [[1, 2, 3, 6], [0, 2], [0, 1, 3], [0, 2, 4], [3, 5], [4, 6], [0, 5]]


def plain_run(process, seed):
    """The processes as they are defined, with every payoff worked out afresh at each step."""
    key, single = np.uint64(stream_key(seed, "evolve", 0)), process.populations.single
    kinds = np.repeat(np.arange(len(process.counts), dtype=np.int16), process.counts)
    everyone, selection, mutation = range(len(kinds)), process.selection, process.mutation
    if process.network:
        stream(seed, "places", 0).shuffle(kinds)

    def earned(who):
        side = kinds[who] // 3
        met = [k for k in everyone if k != who and (single or kinds[k] // 3 != side)]
        met = NEIGHBOURS[who] if process.network else met
        return np.mean([(OTHER.T if side else TABLE)[kinds[who] % 3, kinds[k] % 3] for k in met])

    def fittest(candidates, draw):
        sums = np.cumsum([1 - selection + selection * earned(k) for k in candidates])
        return candidates[np.searchsorted(sums, draw * sums[-1], side="right")]

    history = [process.counts]
    for step in range(process.generations * len(kinds)):
        first, second, copy, chance = (random_uniform(key, 4 * step + k) for k in range(4))
        who = int(first * len(kinds))
        peers = [k for k in everyone if kinds[k] // 3 == kinds[who] // 3]
        if process.is_moran and process.network:
            model = fittest(everyone, first)
            who = NEIGHBOURS[model][int(second * len(NEIGHBOURS[model]))]
        elif process.is_moran:
            model = fittest(sorted(peers, key=kinds.__getitem__), second)
        else:
            others = NEIGHBOURS[who] if process.network else [k for k in peers if k != who]
            model = others[int(second * len(others))]
            fermi = 1 / (1 + math.exp(selection * (earned(who) - earned(model))))
            model = model if copy < fermi and chance >= mutation else who
        kind = kinds[model]
        if chance < mutation:
            kind = [k + kind // 3 * 3 for k in range(3) if k != kind % 3][
                int(chance / mutation * 2)
            ]
        kinds[who] = kind
        if (step + 1) % len(kinds) == 0:
            history.append(np.bincount(kinds, minlength=len(process.counts)))
    return np.array(history)


@pytest.mark.parametrize("mutation", [0, 0.2])
@pytest.mark.parametrize("is_moran", [True, False])
@pytest.mark.parametrize("structure", ["one", "two", "network"])
def test_the_kernels_make_the_steps_of_the_definition(structure, is_moran, mutation, monkeypatch):
    monkeypatch.setattr(simulation, "_WORK_PER_SLICE", 100)
    single = structure != "two"
    populations = Populations.of(NormalForm([TABLE, TABLE.T if single else OTHER]), single=single)
    counts = np.array([3, 2, 2] if single else [3, 2, 2, 1, 1, 3])
    edges = [(node, other) for node, own in enumerate(NEIGHBOURS) for other in own]
    graph = Graph.of(edges, 7, "birth-death" if is_moran else "pairwise-comparison")
    network = graph if structure == "network" else None
    process = Process(populations, counts, is_moran, 0.7, mutation, 30, network)
    assert process.run(4, 0)[0].tolist() == plain_run(process, 4).tolist()


@pytest.mark.parametrize("dynamics", ["moran", "pairwise-comparison"])
def test_takeovers_estimate_the_exact_fixation_probability(dynamics):
    options = {"game": "stag-hunt", "dynamics": dynamics, "generations": 300, "selection": 0.5}
    result = evolve({"Stag": 9, "Hare": 1}, runs=4000, seed=1, **options)
    sample, exact = result.sample, result.rare_mutation.fixation[0, 1]
    assert abs(sample.takeovers[1] - exact) < 4 * sample.takeover_errors[1] < 0.03
    assert sample.standard_errors[-1] == pytest.approx(10 * sample.takeover_errors)
    assert sample.steps < 4000 * 300


def test_workers_and_a_cluster_do_not_change_a_seeded_result(cluster):
    options = {"game": "rock-paper-scissors", "dynamics": "moran", "mutation": 0.01, "runs": 300}
    one, two = (evolve(seed=3, workers=workers, **options).to_dict() for workers in (1, 2))
    assert one == two == evolve(seed=3, cluster=cluster, **options).to_dict()
    assert one["counts"] != evolve(seed=4, **options).counts


def test_memory_does_not_grow_with_generations():
    options = {"game": "hawk-dove", "dynamics": "moran", "mutation": 0.1, "runs": 1, "seed": 0}
    evolve(generations=1, **options)
    tracemalloc.start()
    result = evolve({"Hawk": 1, "Dove": 1}, generations=1_000_003, **options)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 4e6
    assert result.generations[[0, 1, -1]].tolist() == [0, 101, 1_000_003]
    assert (result.history.sum(axis=1) == 2).all()


def test_a_time_limit_hands_back_the_generations_reached():
    options = {"game": "hawk-dove", "dynamics": "pairwise-comparison", "mutation": 0.1}
    result = evolve(generations=10**10, time_limit=0.2, **options)
    assert result.stopped == "time limit"
    assert len(result.generations) == len(result.history) < 10_000
    assert "Stopped early" in str(result)
