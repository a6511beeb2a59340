"""Mutants that are drawn from a space of strategies for a repeated game of two actions.

A table has the chance of C after CC, CD, DC and DD, and then in the first round. The pure tables
are few enough to count. Mixed ones are drawn one at a time, and each takes over or dies out before
the next appears (Imhof and Nowak 2010).

There are 32 pure memory-one tables, or 16 in endless play with noise, where the first move leaves
no trace. Each chance of a mixed table is drawn uniformly from 0 to 1.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from ludens.evolution.rare_mutation import MORAN, by_birth, by_comparison, is_stillborn
from ludens.evolution.simulation import evenly_spaced
from ludens.games.numbers import Floats, Integers
from ludens.library.strategies import load_strategy, read_strategies
from ludens.numerics.statistics import mean_and_error
from ludens.repeated.conditions import Conditions
from ludens.repeated.replies.field import ENTRIES, table_machine
from ludens.repeated.replies.memory_one import NAMED
from ludens.results import Result
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.executors import Run
from ludens.runtime.limits import evolution as limits
from ludens.runtime.options import whole_number
from ludens.runtime.streams import stream

# For each entry of a table, which of the space's free numbers it is.
_ENTRIES_OF = {"memory-one": [0, 1, 2, 3, 4], "reactive": [0, 1, 0, 1, 4]}
PURE = "pure-"
SPACES = (*_ENTRIES_OF, *(PURE + space for space in _ENTRIES_OF))
FIRST_RESIDENTS = {"always-defect": 100}

_DRAWN_AT_ONCE, _TRIED_AT_ONCE = 2**14, 128
_RECORDS = 1_000
_DEFAULT_RUNS = 4
# So that the runs' records stay small, each counts as at least this many mutants.
_SHORTEST_RUN = 100_000
# Endless play is play with this chance of ending, which needs no special case for a stuck pair.
_ENDING = 1e-11


def checked_terms(game: Any, terms: Mapping[str, Any]) -> Conditions:
    conditions = Conditions.of(game, **{k: own for k, own in terms.items() if k != "samples"})
    if conditions.game.shape != (2, 2) or not conditions.game.is_symmetric:
        raise InputError("The option --mutants needs a symmetric game with two actions.")
    return conditions


def with_pure_tables(
    counts: Any, space: str, conditions: Conditions, defined: Any
) -> dict[Any, float]:
    """The counts, and 0 of every pure table that is not among them."""
    if not isinstance(counts, Mapping):
        raise InputError("Give the counts as a mapping, such as {'always-defect': 100}.")
    counted = [_loaded(source, defined) for source in counts]
    known = {_table_of(own, conditions) for own in counted}
    names, found = {own.name for own in counted}, dict(counts)
    for numbers in product((1, 0), repeat=len(ENTRIES)):
        table = _settled([numbers[k] for k in _ENTRIES_OF[space.removeprefix(PURE)]], conditions)
        if table not in known:
            known.add(table)
            machine = table_machine(table)
            name = NAMED.get(table, machine.name)
            found[machine if name in names else machine.named(name)] = 0
    return found


def _loaded(source: Any, defined: Any) -> Any:
    is_file = defined is not None and not isinstance(defined, Mapping)
    return load_strategy(source, defined=read_strategies(defined) if is_file else defined)


def _settled(table: list[float], conditions: Conditions) -> tuple[float, ...]:
    """In endless play with noise the first move leaves no trace, so it is taken to be `cc`."""
    return (*table[:4], table[0] if conditions.is_limit and conditions.noise else table[4])


def _table_of(strategy: Any, conditions: Conditions) -> tuple[float, ...] | None:
    """None unless the strategy's move depends on the last round alone."""
    if (machine := strategy.machine(conditions.seat(0))) is None:
        return None
    after = machine.outputs[machine.transitions, 0].reshape(-1, 4)
    if (after != after[0]).any():
        return None
    return _settled([*after[0].tolist(), float(machine.outputs[0, 0])], conditions)


@dataclass(frozen=True, kw_only=True)
class Residents(Result):
    """The tables that held the population, in runs with one mutant in each generation.

    Attributes:
        tables: ``[run, recorded generation, entry]``.
        rates: ``[run, recorded generation]``: the share of the residents' moves that cooperate.
        means: For each run, that share over all of its generations.
        mean_cooperation: The mean of those, with `mean_cooperation_error` as its standard error.
        cooperation, traits: Over time, the rate of cooperation and the residents' chances of C.
        invasions: For each run, how many mutants took over.
    """

    conditions: Conditions
    dynamics: str
    generations: Integers
    tables: Floats
    rates: Floats
    means: Floats
    invasions: Integers

    @property
    def traits(self) -> dict[str, list[float]]:
        """Each entry of the residents' table over the generations, as a mean over the runs."""
        return dict(zip(ENTRIES, self.tables.mean(axis=0).T.tolist(), strict=True))

    @property
    def cooperation(self) -> list[float]:
        return self.rates.mean(axis=0).tolist()

    @property
    def mean_cooperation(self) -> float:
        return float(self.means.mean())

    @property
    def mean_cooperation_error(self) -> float:
        """Its standard error over the runs, and NaN after one."""
        return float(mean_and_error(self.means)[1])

    def summary(self) -> str:
        """The mean rate of cooperation, in a sentence."""
        return self._view.summary()


@dataclass(frozen=True)
class Invasions:
    """Mixed mutants in a population of `size`, which starts with the table `first`."""

    conditions: Conditions
    space: str
    first: tuple[float, ...]
    size: int
    dynamics: str
    selection: float
    generations: int

    @classmethod
    def of(
        cls,
        counts: Any,
        defined: Any,
        conditions: Conditions,
        space: str,
        dynamics: str,
        selection: float | None,
        generations: int,
    ) -> "Invasions":
        if not isinstance(counts, Mapping) or len(counts) != 1:
            raise InputError("Mixed mutants start from one strategy, as in always-defect=100.")
        [(source, count)] = counts.items()
        strategy = _loaded(source, defined)
        if (first := _table_of(strategy, conditions)) is None:
            raise InputError(
                f"{quoted(strategy.name)} remembers more than the last round. Start from a "
                "memory-one strategy, such as always-defect."
            )
        size = whole_number("The population's size", count, 2, limits.MAX_SIMULATED_INDIVIDUALS)
        if selection is None:
            selection = 1 / (1 if dynamics == MORAN else float(np.ptp(conditions.game.floats)) or 1)
        return cls(conditions, space, first, size, dynamics, selection, generations)

    def settings(self) -> dict[str, Any]:
        return self.conditions.settings() | {"selection": self.selection, "size": self.size}

    def outcomes(self, own: Floats, other: Floats) -> Floats:
        """``[pair, CC or CD or DC or DD]``: their shares of a match, for rows of tables."""
        own, other = self._as_played(own), self._as_played(other)[:, [0, 2, 1, 3, 4]]
        moves = [np.stack([chance, 1 - chance], axis=-1) for chance in (own, other)]
        joint = (moves[0][..., :, None] * moves[1][..., None, :]).reshape(-1, len(ENTRIES), 4)
        steps, opening = joint[:, :4].swapaxes(1, 2), joint[:, 4, :, None]
        if rounds := self.conditions.rounds:
            # The fifth column of this matrix's powers sums those of the steps.
            summing = np.zeros((len(steps), 5, 5))
            summing[:, :4], summing[:, 4, 4] = np.concatenate([steps, opening], axis=2), 1
            visits = np.linalg.matrix_power(summing, rounds)[:, :4, 4]
        else:
            going_on = min(self.conditions.continuation, 1 - _ENDING)
            visits = np.linalg.solve(np.eye(4) - going_on * steps, opening)[..., 0]
        return visits / visits.sum(axis=1, keepdims=True)

    def _as_played(self, tables: Floats) -> Floats:
        misread, noise = self.conditions.misperception, self.conditions.noise
        chosen = (1 - misread) * tables + misread * tables[:, [1, 0, 3, 2, 4]]
        return noise + (1 - 2 * noise) * chosen

    def chances(self, resident: Floats, mutants: Floats) -> Floats:
        """Each mutant's chance of taking over."""
        payoffs, both = self.conditions.game.floats.reshape(2, 4), np.vstack([resident, mutants])
        if self.dynamics == MORAN:
            payoffs = 1 - self.selection + self.selection * (payoffs - min(payoffs.min(), 0))
        alike = self.outcomes(both, both) @ payoffs[0]
        across = self.outcomes(resident[None], mutants) @ payoffs.T
        duels = (alike[:1], across[:, 0]), (across[:, 1], alike[1:])
        with np.errstate(over="ignore", under="ignore"):
            if self.dynamics == MORAN:
                return np.exp(by_birth(duels, self.size)) * ~is_stillborn(duels, self.size)
            strength = min(self.selection, 1e300) / (self.size - 1)
            costs, weights = by_comparison(duels, self.size, strength)
            return np.exp(weights - strength * costs)

    def run(self, seed: int, number: int) -> tuple[list[int], Floats, int]:
        """When each resident took over, their tables, and the generations that were made."""
        draws, since, residents = stream(seed, "mutants", number), [0], [np.array(self.first)]
        done = 0
        while done < self.generations:
            drawn = draws.random((min(_DRAWN_AT_ONCE, self.generations - done), len(ENTRIES) + 1))
            while len(drawn):
                batch = drawn[:_TRIED_AT_ONCE]
                mutants = batch[:, _ENTRIES_OF[self.space]]
                try:
                    fixed = batch[:, -1] < self.chances(residents[-1], mutants)
                except Stopped:
                    return since, np.array(residents), done
                tried = int(fixed.argmax()) + 1 if fixed.any() else len(batch)
                drawn, done = drawn[tried:], done + tried
                if fixed.any():
                    since.append(done)
                    residents.append(mutants[tried - 1])
        return since, np.array(residents), done


def invade(process: Invasions, runs: int | None, seed: int) -> Residents:
    """The runs that finish within the budget or, if none does, the one that got furthest."""
    runs = whole_number("The number of runs", _DEFAULT_RUNS if runs is None else runs, 1)
    limits.MAX_MIXED_MUTANTS.require(runs * max(process.generations, _SHORTEST_RUN))
    made = dict(Run(lambda number: process.run(seed, number), range(runs), portable=True))
    found = [made[number] for number in sorted(made)] or [([0], np.array([process.first]), 0)]
    reached = max(done for *_, done in found)
    recorded, rows = evenly_spaced(reached, _RECORDS), []
    for since, tables, done in found:
        if done == reached:
            rates = process.outcomes(tables, tables)[:, :2].sum(axis=1)
            held = np.searchsorted(since, recorded, side="right") - 1
            mean = np.average(rates, weights=np.diff([*since, reached + 1]))
            rows.append((tables[held], rates[held], mean, len(since) - 1))
    parts = zip(("tables", "rates", "means", "invasions"), zip(*rows, strict=True), strict=True)
    columns: dict[str, Any] = {name: np.array(own) for name, own in parts}
    result = Residents(
        conditions=process.conditions,
        dynamics=process.dynamics,
        generations=recorded,
        seed=seed,
        **columns,
    )
    is_whole = len(rows) == runs and reached == process.generations
    return result if is_whole else replace(result, stopped=current_budget().stopped)
