"""Simulating finite populations. A generation is as many steps as there are individuals."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ludens.evolution.graphs import BEST_NEIGHBOUR, BIRTH_DEATH, UPDATES, Graph
from ludens.evolution.groups import InGroups
from ludens.evolution.populations import Populations
from ludens.games.numbers import Floats
from ludens.runtime.budget import current_budget
from ludens.runtime.executors import Run
from ludens.runtime.limits.evolution import MAX_RECORDED_COUNTS, MAX_SIMULATED_RECORDS
from ludens.runtime.streams import stream, stream_key

Counts = NDArray[np.int64]
Lattices = dict[int, NDArray[np.int16]]

# Steps times the strategies or neighbours that each may touch: about 20 ms.
_WORK_PER_SLICE = 2**23
_STEPS_PER_TASK = 2**19
_MAX_RUNS_PER_TASK = 256
# The most that a whole payoff may be: sums over neighbours stay exact, and means in groups tie.
_TOP_ON_NETWORK, _TOP_IN_GROUPS = 2**44, 2**36
# Rates are summed as whole multiples of one over this.
_RATE_STEPS = 2**40
# When a lattice is drawn, as shares of the run.
_DRAWN_AT = (0, 0.05, 0.15, 0.3, 0.5, 1)


@dataclass(frozen=True)
class Sample:
    """Means over runs, as ``[recorded generation, strategy]``.

    Attributes:
        takeovers: For each strategy, the share of runs that ended with only it in its population.
        steps: The steps really made. A run stops once nothing can change.
        cooperation: For each recorded generation, the share of moves that cooperate.
        lattices: At a few generations of the first run on a lattice, each site's strategy.
    """

    generations: Counts
    means: Floats
    standard_errors: Floats
    takeovers: Floats
    runs: int
    steps: int
    cooperation: Floats | None = None
    lattices: Mapping[int, NDArray[np.int16]] = field(default_factory=dict)

    @property
    def takeover_errors(self) -> Floats:
        return np.sqrt(self.takeovers * (1 - self.takeovers) / (self.runs - 1 or math.nan))


@dataclass(frozen=True)
class Process:
    """The Moran process or else pairwise comparison, for one or two populations.

    On a network, every update but pairwise comparison has the fitness of the Moran process.
    """

    populations: Populations
    counts: Counts
    is_moran: bool
    selection: float
    mutation: float
    generations: int
    network: Graph | None = None

    @cached_property
    def size(self) -> int:
        return int(self.counts.sum())

    @cached_property
    def recorded(self) -> Counts:
        """The generations whose counts are kept: evenly spaced ones, and the last."""
        most = min(MAX_SIMULATED_RECORDS, MAX_RECORDED_COUNTS // len(self.counts))
        return evenly_spaced(self.generations, most)

    @property
    def copies_best_at_once(self) -> bool:
        """Whether this is Nowak and May's process, which has a kernel of its own."""
        graph = self.network
        if not (graph and graph.lattice and min(graph.lattice.sides) > 2):
            return False
        return graph.synchronous and graph.update == BEST_NEIGHBOUR and not self.mutation

    @property
    def cost_of_step(self) -> int:
        """Beside that of a step among pairs."""
        in_groups = isinstance(self.populations, InGroups)
        return 1 + in_groups * self.populations.whole[0].size // 16

    @cached_property
    def tolerance(self) -> float:
        """The difference between two nodes' `whole` payoffs that rounding may cause."""
        is_weighted = self.network and self.network.is_weighted
        return float(self.populations.whole.max()) * (1e-11 if is_weighted else 1e-15)

    @cached_property
    def _coarseness(self) -> float:
        """How many `whole` payoffs make one in a kernel."""
        top = self.populations.whole.max()
        if isinstance(self.populations, InGroups):
            return 2.0 ** math.frexp(top)[1] / _TOP_IN_GROUPS
        # Totals over a whole population must fit 64 bits.
        return max(1.0, top / _TOP_ON_NETWORK if self.network else top * self.size / 2**61)

    @cached_property
    def _rule(self) -> tuple[bool, float, float, float]:
        if self.is_moran:
            intercept, slope = self.populations.linear_fitness(self.selection)
        else:
            intercept, slope = 0.0, self.populations.strength(self.selection)
        return (
            self.is_moran,
            float(intercept),
            float(slope * self._coarseness),
            float(self.mutation),
        )

    @cached_property
    def _tables(self) -> tuple[Counts, Counts, tuple[Counts, Floats]]:
        """The `effects`, `layout` and `groups` that the kernels take."""
        populations, kinds = self.populations, len(self.counts)
        scaled, effects = populations.whole / self._coarseness, np.zeros((kinds, kinds), np.int64)
        if isinstance(populations, InGroups):
            groups = np.array(populations.others, order="C"), np.ascontiguousarray(scaled[0])
            return effects, np.array([[0, self.size, 0, kinds, 1]]), groups
        sizes = [int(self.counts[part].sum()) for part in populations.parts]
        layout = []
        for own, (part, table) in enumerate(
            zip(populations.parts, populations.tables(np.rint(scaled)), strict=True)
        ):
            effects[populations.parts[-1 - own], part] = table.T
            opponents = sizes[-1 - own] - populations.single
            layout.append([own * sizes[0], sizes[own], part.start, len(table), opponents])
        return effects, np.array(layout), (np.zeros((0, 0), np.int64), np.zeros((0, 0)))

    def run(self, seed: int, number: int) -> tuple[Counts, int, Lattices]:
        """One run's recorded counts, as far as the budget allows, and the steps that it made.

        The first run on a lattice also keeps some of its generations whole.
        """
        recorded, budget, size = self.recorded, current_budget(), self.size
        counts, kinds = self.counts.copy(), self._kinds()
        history = np.empty((len(recorded), len(counts)), dtype=np.int64)
        history[0] = counts
        if self.network:
            stream(seed, "places", number).shuffle(kinds)
        advance, length = self._stepper(kinds, counts, history)
        key = np.uint64(stream_key(seed, "evolve", number))
        interval, done, is_fixed = int(recorded[:2].max()) * size or 1, 0, False
        lattice = self.network.lattice if self.network and not number else None
        lattices: Lattices = {}
        for share in _DRAWN_AT if lattice else [1]:
            generation = math.ceil(share * self.generations - 1e-9)
            while done < generation * size and not is_fixed:
                if done and budget.stopped:
                    return history[: done // interval + 1], done, lattices
                goal = min(generation * size, done + length)
                is_fixed = (done := advance(key, (done, goal, interval))) < goal
            if lattice:
                lattices[generation] = kinds.reshape(lattice.sides).copy()
        history[done // interval + 1 :] = counts
        return history, done, lattices

    def survivors(self, seed: int, numbers: range, steps: float) -> list[int] | None:
        """The strategy that takes over the network in each trial. None if the `steps` run out.

        Raises:
            Stopped: If the budget ends first.
        """
        first, found, budget = self._kinds(), [], current_budget()
        kinds, counts = first.copy(), self.counts.copy()
        advance, length = self._stepper(kinds, counts, np.zeros((1, len(counts)), np.int64))
        task = "trials", *self.counts.tolist(), numbers.start
        draws = stream(seed, *task)
        for key in draws.integers(2**64, size=len(numbers), dtype=np.uint64):
            kinds[:], counts[:], done = draws.permutation(first), self.counts, 0
            while counts.max() < self.size:
                budget.check()
                if done >= steps:
                    return None
                done = advance(key, (done, int(min(done + length, steps)), 2**62))
            steps -= done
            found.append(int(counts.argmax()))
        return found

    def _kinds(self) -> NDArray[np.int16]:
        return np.repeat(np.arange(len(self.counts), dtype=np.int16), self.counts)

    def _stepper(
        self, kinds: NDArray[np.int16], counts: Counts, history: Counts
    ) -> tuple[Callable[..., int], int]:
        """The kernel, bound to a population, and the steps in one of its slices."""
        from ludens.evolution.lattice_kernel import on_lattice, ranking
        from ludens.evolution.network_kernel import on_network
        from ludens.evolution.simulation_kernel import well_mixed

        (effects, layout, groups), graph, size = self._tables, self.network, self.size
        state = kinds, counts, history, effects
        if graph is None:
            bound = partial(well_mixed, *state, counts @ effects, layout, groups, self._rule)
            return bound, 1 + _WORK_PER_SLICE // max(len(counts) + groups[1].size, 8)
        if self.copies_best_at_once and graph.lattice:
            sites, corners = kinds.reshape(graph.lattice.sides), graph.lattice.neighbours == 8
            ranks = ranking(effects.T, graph.lattice.width, corners, graph.self_play)
            bound = partial(on_lattice, sites, counts, history, *ranks)
            return bound, (1 + _WORK_PER_SLICE // size) * size
        depth = (size - 1).bit_length() if graph.update == BIRTH_DEATH else 0
        room = np.zeros(2 << depth), np.empty_like(kinds)
        code = UPDATES.index(graph.update) if graph.update in UPDATES else len(UPDATES)
        manner = code, graph.synchronous, graph.self_play, float(self.tolerance / self._coarseness)
        links = *graph.adjacency, *room
        bound = partial(on_network, *state, np.empty((size, 3)), links, self._rule, manner)
        return bound, 1 + _WORK_PER_SLICE // max(int(graph.degrees.max()) * (depth + 2), 8)


def evenly_spaced(generations: int, most: int) -> Counts:
    """Up to `most` generations from 0, and then the last."""
    stride = -(-generations // most) or 1
    return np.append(np.arange(0, generations, stride), generations)


class _Sums(NamedTuple):
    """Over some runs. Sums of whole numbers do not depend on the order in which workers finish.

    Attributes:
        changes: Of the counts since generation 0. `squares` has the sums of their squares.
    """

    changes: Counts
    squares: Counts
    cooperation: Counts
    takeovers: Counts
    runs_and_steps: Counts


def simulate(process: Process, runs: int, seed: int) -> Sample:
    """The runs that finish within the budget or, if none does, the one that got furthest."""
    populations = process.populations
    full = populations.totals(process.counts)
    shape = len(process.recorded), len(full)

    def nothing() -> _Sums:
        return _Sums(*(np.zeros(own, np.int64) for own in (shape, shape, *shape, 2)))

    def work(numbers: range) -> tuple[_Sums, Lattices, Counts]:
        sums, drawn = nothing(), Lattices()
        for number in numbers:
            history, steps, lattices = process.run(seed, number)
            drawn |= lattices
            if len(history) < shape[0]:
                return sums, drawn, history
            rates = populations.cooperation_in(history, finite=True)
            whole = 0 if rates is None else np.rint(rates * _RATE_STEPS).astype(np.int64)
            change = history - process.counts
            terms = change, change * change, whole, history[-1] == full, (1, steps)
            for total, term in zip(sums, terms, strict=True):
                total += term
        return sums, drawn, process.counts[None]

    batch = _STEPS_PER_TASK // (process.size * (process.generations + 1))
    batch = min(max(batch, 1), _MAX_RUNS_PER_TASK)
    tasks = (range(first, min(first + batch, runs)) for first in range(0, runs, batch))
    sums, drawn, furthest = nothing(), Lattices(), process.counts[None]
    for _, (more, lattices, unfinished) in Run(work, tasks, portable=True):
        sums, drawn = _Sums(*map(np.add, sums, more)), drawn | lattices
        furthest = max(furthest, unfinished, key=len)
        current_budget().report(f"{sums.runs_and_steps[0]:,} of {runs:,} runs")
    (done, steps), drawn = sums.runs_and_steps.tolist(), _centred(drawn, process.counts)
    if not done:
        reached = process.recorded[: len(furthest)]
        means, unknown = furthest.astype(np.float64), np.full(furthest.shape, math.nan)
        steps, rates = (
            int(reached[-1]) * process.size,
            populations.cooperation_in(means, finite=True),
        )
        return Sample(reached, means, unknown, (furthest[-1] == full) * 1.0, 1, steps, rates, drawn)
    shift = sums.changes / done
    errors = np.sqrt(np.maximum(sums.squares / done - shift**2, 0) / (done - 1 or math.nan))
    rates = None if populations.cooperation is None else sums.cooperation / done / _RATE_STEPS
    means, takeovers = process.counts + shift, sums.takeovers / done
    return Sample(process.recorded, means, errors, takeovers, done, steps, rates, drawn)


def _centred(lattices: Lattices, counts: Counts) -> Lattices:
    """A torus has no middle, so it is cut open around a strategy that starts alone."""
    if not lattices or 1 not in counts:
        return lattices
    site = np.argwhere(lattices[0] == counts.tolist().index(1))[0]
    shift = tuple(np.array(lattices[0].shape) // 2 - site)
    return {generation: np.roll(own, shift, (0, 1)) for generation, own in lattices.items()}
