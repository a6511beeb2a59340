"""Simulating finite populations. A generation is as many steps as there are individuals."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.evolution.populations import Populations
from ludens.formats.networks import links
from ludens.games.numbers import Floats
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.executors import Run
from ludens.runtime.limits.evolution import MAX_RECORDED_COUNTS, MAX_SIMULATED_RECORDS
from ludens.runtime.streams import stream, stream_key

Counts = NDArray[np.int64]
# Where each node's neighbours start in the second array, and those neighbours.
Adjacency = tuple[Counts, Counts]

# Steps times the strategies or neighbours that each may touch: about 20 ms.
_WORK_PER_SLICE = 2**23
_STEPS_PER_TASK = 2**19
_MAX_RUNS_PER_TASK = 256


@dataclass(frozen=True)
class Sample:
    """Means over runs, as ``[recorded generation, strategy]``.

    Attributes:
        takeovers: For each strategy, the share of runs that ended with only it in its population.
        steps: The steps really made. A run stops once nothing can change.
    """

    generations: Counts
    means: Floats
    standard_errors: Floats
    takeovers: Floats
    runs: int
    steps: int

    @property
    def takeover_errors(self) -> Floats:
        return np.sqrt(self.takeovers * (1 - self.takeovers) / (self.runs - 1 or math.nan))


@dataclass(frozen=True)
class Process:
    """The Moran process or else pairwise comparison, for one or two populations."""

    populations: Populations
    counts: Counts
    is_moran: bool
    selection: float
    mutation: float
    generations: int
    network: Adjacency | None = None

    @cached_property
    def size(self) -> int:
        return int(self.counts.sum())

    @cached_property
    def recorded(self) -> Counts:
        """The generations whose counts are kept: evenly spaced ones, and the last."""
        most = min(MAX_SIMULATED_RECORDS, MAX_RECORDED_COUNTS // len(self.counts))
        stride = -(-self.generations // most) or 1
        return np.append(np.arange(0, self.generations, stride), self.generations)

    @cached_property
    def _tables(self) -> tuple[Counts, Counts, tuple[bool, float, float, float]]:
        populations = self.populations
        # Totals over a whole population must fit 64 bits.
        coarseness = max(1.0, populations.whole.max() * self.size / 2**61)
        whole = np.rint(populations.whole / coarseness).astype(np.int64)
        effects = np.zeros((len(self.counts),) * 2, dtype=np.int64)
        sizes = [int(self.counts[part].sum()) for part in populations.parts]
        layout = []
        for own, (part, table) in enumerate(
            zip(populations.parts, populations.tables(whole), strict=True)
        ):
            effects[populations.parts[-1 - own], part] = table.T
            opponents = sizes[-1 - own] - populations.single
            layout.append([own * sizes[0], sizes[own], part.start, len(table), opponents])
        if self.is_moran:
            intercept, slope = populations.linear_fitness(self.selection)
        else:
            intercept, slope = 0.0, populations.strength(self.selection)
        rule = self.is_moran, float(intercept), float(slope * coarseness), float(self.mutation)
        return effects, np.array(layout, dtype=np.int64), rule

    def run(self, seed: int, number: int) -> tuple[Counts, int]:
        """One run's recorded counts, as far as the budget allows, and the steps that it made."""
        recorded, budget = self.recorded, current_budget()
        counts = self.counts.copy()
        history = np.empty((len(recorded), len(counts)), dtype=np.int64)
        history[0] = counts
        advance, reach = self._stepper(counts, history, seed, number)
        key = np.uint64(stream_key(seed, "evolve", number))
        steps, interval = self.generations * self.size, int(recorded[:2].max()) * self.size or 1
        done, length = 0, max(1, _WORK_PER_SLICE // max(reach, 8))
        while done < steps:
            if done and budget.stopped:
                return history[: done // interval + 1], done
            goal = min(steps, done + length)
            if (done := advance(key, (done, goal, interval))) < goal:
                break
        history[done // interval + 1 :] = counts
        return history, done

    def _stepper(
        self, counts: Counts, history: Counts, seed: int, number: int
    ) -> tuple[Callable[..., int], int]:
        """The kernel, bound to a new population, and the work that a step may take."""
        from ludens.evolution.simulation_kernel import on_network, well_mixed

        effects, layout, rule = self._tables
        kinds = np.repeat(np.arange(len(counts), dtype=np.int16), counts)
        state = kinds, counts, history, effects
        if self.network is None:
            return partial(well_mixed, *state, counts @ effects, layout, rule), len(counts)
        stream(seed, "places", number).shuffle(kinds)
        depth = (self.size - 1).bit_length() if self.is_moran else 0
        graph = *self.network, np.zeros(2 << depth)
        totals = np.empty(self.size, dtype=np.int64)
        reach = int(np.diff(self.network[0]).max()) * (depth + 2)
        return partial(on_network, *state, totals, graph, rule), reach


def simulate(process: Process, runs: int, seed: int) -> Sample:
    """The runs that finish within the budget or, if none does, the one that got furthest."""
    parts = process.populations.parts
    full = np.concatenate([[process.counts[p].sum()] * (p.stop - p.start) for p in parts])
    shape = len(process.recorded), len(full)

    def work(numbers: range) -> tuple[Counts, Counts, int, int, Counts | None]:
        # Sums of whole numbers do not depend on the order in which workers finish.
        sums, takeovers, steps = np.zeros((2, *shape), np.int64), np.zeros_like(full), 0
        for finished, number in enumerate(numbers):
            history, made = process.run(seed, number)
            if len(history) < shape[0]:
                return sums, takeovers, finished, steps, history
            takeovers += history[-1] == full
            history -= process.counts
            sums[0] += history
            sums[1] += history * history
            steps += made
        return sums, takeovers, len(numbers), steps, None

    batch = _STEPS_PER_TASK // (process.size * (process.generations + 1))
    batch = min(max(batch, 1), _MAX_RUNS_PER_TASK)
    tasks = (range(first, min(first + batch, runs)) for first in range(0, runs, batch))
    sums, takeovers, done, steps = np.zeros((2, *shape), np.int64), np.zeros_like(full), 0, 0
    furthest = process.counts[None]
    for _, (more, taken, finished, made, unfinished) in Run(work, tasks, portable=True):
        sums += more
        takeovers += taken
        done, steps = done + finished, steps + made
        if unfinished is not None:
            furthest = max(furthest, unfinished, key=len)
        current_budget().report(f"{done:,} of {runs:,} runs")
    if not done:
        reached = process.recorded[: len(furthest)]
        means, unknown = furthest.astype(np.float64), np.full(furthest.shape, math.nan)
        steps = int(reached[-1]) * process.size
        return Sample(reached, means, unknown, (furthest[-1] == full) * 1.0, 1, steps)
    shift = sums[0] / done
    errors = np.sqrt(np.maximum(sums[1] / done - shift**2, 0) / (done - 1 or math.nan))
    return Sample(process.recorded, process.counts + shift, errors, takeovers / done, done, steps)


def neighbourhoods(network: Any, size: int) -> Adjacency:
    """Whatever `formats.networks` reads, with a node for each of `size` individuals."""
    if hasattr(network, "nodes"):
        places = {node: place for place, node in enumerate(network.nodes)}
        if len(places) != size:
            raise InputError(f"The network has {len(places):,} nodes for {size:,} individuals.")
        network = [(places[first], places[second]) for first, second in network.edges()]
    first, second = links(network, size)
    others = first != second
    degrees = np.bincount(first[others], minlength=size)
    if not degrees.all():
        raise InputError(
            f"Node {degrees.argmin()} of the network has no neighbour. The counts add up to "
            f"{size:,}, so the nodes are numbered from 0 to {size - 1:,}."
        )
    return np.append(0, degrees.cumsum()), second[others]
