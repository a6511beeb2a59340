"""What `evolve` works out for finite populations: the exact results first, and then the runs."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ludens.evolution import critical_ratio, graph_fixation
from ludens.evolution.entrants import Start
from ludens.evolution.graphs import BEST_NEIGHBOUR, BIRTH_DEATH, UPDATES, Graph
from ludens.evolution.long_run import entries_of_chain, long_run
from ludens.evolution.rare_mutation import COMPARISON, MORAN, is_solvable, rare_mutation
from ludens.evolution.result import Gap
from ludens.evolution.simulation import Process, simulate
from ludens.evolution.stages import Stage
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.limits import evolution as limits
from ludens.runtime.names import choose
from ludens.runtime.options import refuse_options, whole_number

_DEFAULT_RUNS = 100
_FEWEST_DEFAULT_RUNS = 4
_DEFAULT_STEPS = 2 * 10**8
# Beside a simulation, the exact distribution is worked out only if it takes under a second.
_QUICK_ENTRIES = 4 * 10**6
_DEFAULT_TRIALS = 2_000
# Steps times the neighbours that each reads.
_MAX_DEFAULT_TRIAL_WORK = 4 * 10**8
# A neutral trial takes about N² steps, and one in which the mutants are favoured more.
_PATIENCE = 20


def checked_update(update: str, dynamics: str | None, selection: float | None) -> str:
    typed = update.replace("neighbor", "neighbour") if isinstance(update, str) else update
    if dynamics not in (None, MORAN):
        raise InputError("An update takes the place of the dynamics, so give only one of them.")
    if (update := choose("update", typed, UPDATES)) == BEST_NEIGHBOUR:
        refuse_options("changes nothing where the best is always copied", selection=selection)
    return update


def checked_trials(trials: int | None, graph: Graph, *, is_asked: bool) -> int | None:
    """As `finite` takes them. Only an update asks for fixation to be simulated by default."""
    if graph.synchronous or graph.update == BEST_NEIGHBOUR:
        why = "is for fixation, which may never come if nodes update at once or copy the best"
        refuse_options(why, trials=trials)
    if trials is None:
        return None if is_asked else 0
    return whole_number("The number of trials", trials, 1, limits.MAX_TRIALS)


def placed(
    start: Start, network: Any, update: str, rules: dict[str, bool], *, is_sized: bool
) -> tuple[Start, Graph]:
    """Unless the counts size the graph, its nodes are divided evenly among the strategies."""
    populations = start.populations
    if not populations.single:
        raise InputError("A network holds one population, so the game must be symmetric.")
    if populations.met > 1:
        raise InputError("On a network neighbours meet in pairs, so the game must be for two.")
    if update == BIRTH_DEATH and rules["synchronous"]:
        raise InputError("Births come one at a time in birth-death, so they cannot be synchronous.")
    size = start.sizes(whole_counts=True)[0] if is_sized else None
    graph, kinds = Graph.of(network, size, update, **rules), len(start.counts)
    if not is_sized:
        start = replace(start, counts=(graph.size + np.arange(kinds, 0, -1.0) - 1) // kinds)
    if start.conditions:
        # How often a strategy cooperates depends on its neighbours, which counts do not tell.
        start = replace(start, populations=replace(populations, cooperation=None))
    return start, graph


def finite(
    start: Start, process: Process, runs: int | None, trials: int | None, seed: int
) -> Iterator[Stage]:
    """`trials` is 0 for no simulated fixation, and None for as many as are quickly made."""
    sizes, graph = start.sizes(whole_counts=True), process.network
    if sizes[0] <= process.populations.met and process.populations.single:
        raise InputError(
            f"A group of {process.populations.met + 1:,} cannot be drawn from {sizes[0]:,} "
            "individuals. Give larger counts."
        )
    if process.generations or trials:
        advice = "With 0 generations you get the exact results alone."
        limits.MAX_SIMULATED_INDIVIDUALS.require(process.size, advice)
        if len(sizes) > 2:
            raise InputError(f"A simulation takes one or two populations. {advice}")
    runs = _runs(process, runs)
    if graph:
        yield from _on_graph(process, graph, trials, seed)
    else:
        yield from _well_mixed(process, sizes)
    if process.generations:
        present = start.present
        there, counts = process.populations.among(present), process.counts[present]
        sample = simulate(replace(process, populations=there, counts=counts), runs, seed)
        sample = replace(
            sample,
            means=start.widened(sample.means),
            standard_errors=start.widened(sample.standard_errors),
            takeovers=start.widened(sample.takeovers),
            lattices={
                generation: np.flatnonzero(present).astype(np.int16)[kinds]
                for generation, kinds in sample.lattices.items()
            },
        )
        yield {"sample": sample, "history": sample.means, "generations": sample.generations}
        if sample.runs < runs or sample.generations[-1] < process.generations:
            current_budget().check()


def _runs(process: Process, given: int | None) -> int:
    size = process.size
    if given is None and process.copies_best_at_once and process.counts.max() >= size - 1:
        return 1  # Every site of a torus is alike, so every run would be.
    if given is None:
        affordable = _DEFAULT_STEPS // (process.cost_of_step * size * process.generations + 1)
        given = min(max(affordable, _FEWEST_DEFAULT_RUNS), _DEFAULT_RUNS)
    # The sum over runs of a squared count must fit 64 bits.
    most = min(limits.MAX_RUNS, 2**62 // min(size, limits.MAX_SIMULATED_INDIVIDUALS) ** 2)
    return whole_number("The number of runs", given, 1, most)


def _well_mixed(process: Process, sizes: list[int]) -> Iterator[Stage]:
    populations, dynamics = process.populations, MORAN if process.is_moran else COMPARISON
    if is_solvable(populations, sizes):
        yield {"rare_mutation": rare_mutation(populations, sizes, dynamics, process.selection)}
    else:
        yield {"too_large": True}
    if not (process.mutation and populations.single and populations.shape[0] > 1):
        return
    entries = entries_of_chain(populations, sizes[0])
    if entries > limits.MAX_STATIONARY_ENTRIES:
        yield {"gaps": [Gap.LARGE_CHAIN]}
    elif entries > _QUICK_ENTRIES and process.generations:
        yield {"gaps": [Gap.SLOW_CHAIN]}
    else:
        rule = process.is_moran, process.selection, process.mutation
        found = long_run(populations, sizes[0], *rule)
        yield {"long_run": found} if found else {"gaps": [Gap.STIFF_CHAIN]}


def _on_graph(process: Process, graph: Graph, trials: int | None, seed: int) -> Iterator[Stage]:
    if graph.synchronous or graph.update == BEST_NEIGHBOUR:
        return
    if not graph.is_connected:
        yield {"gaps": [Gap.DISCONNECTED]}
        return
    gaps, strategies = [Gap.LARGE_GRAPH], len(process.counts)
    if critical_ratio.is_within_reach(graph):
        ratio = critical_ratio.critical_ratio(graph)
        gaps = [] if ratio else [Gap.STIFF_GRAPH]
        yield {"threshold": ratio}
    yield {"gaps": gaps}
    if strategies < 2:
        return
    once, fixation = replace(process, mutation=0.0), None
    steps = _DEFAULT_TRIALS * strategies * (strategies - 1) * graph.size**2
    work = steps * (graph.degree or graph.degrees.mean())
    if trials:
        fixation = graph_fixation.sampled_fixation(once, trials, seed, math.inf)
    elif graph_fixation.is_exactly_solvable(graph.size, strategies):
        fixation = graph_fixation.exact_fixation(once, graph)
    elif trials is None and process.generations and work <= _MAX_DEFAULT_TRIAL_WORK:
        patience = _PATIENCE * graph.size**2
        fixation = graph_fixation.sampled_fixation(once, _DEFAULT_TRIALS, seed, patience)
    yield {"graph_fixation": fixation} if fixation else {"gaps": [*gaps, Gap.NO_TRIALS]}
    current_budget().check()
