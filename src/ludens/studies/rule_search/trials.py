"""What a group that follows some rule does to a population: quickly, and by the engine."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain

import numpy as np

from ludens.evolution.societies.lineages import Lineage, World
from ludens.games.numbers import Floats
from ludens.repeated.societies.engine import Kind, Terms
from ludens.runtime.executors import Run
from ludens.runtime.limits.societies import MAX_TRIAL_STEPS
from ludens.strategies import Machine, Seat
from ludens.strategies.rules import Rule
from ludens.studies.rule_search import trials_kernel
from ludens.studies.rule_search.programs import Program, encoded
from ludens.studies.rule_search.trials_kernel import Integers

_BATCH = 256


@dataclass(frozen=True)
class Trial:
    """Residents, who are rules or deterministic machines, and a group of newcomers after them.

    Attributes:
        watched: For each kind, whether its numbers are the measure.
    """

    residents: Sequence[Kind]
    group: float
    watched: Sequence[bool]
    seat: Seat
    rounds: int
    generations: int

    def value(self, history: Sequence[Floats]) -> float:
        """The watched kinds' mean number from generation 1 on, over their number at the start."""
        return float(np.dot(history[1:], self._weights).mean())

    def values(self, programs: Sequence[Program]) -> Iterator[tuple[Program, float, int]]:
        """Each program with its `value` (NaN if too costly) and steps, until the budget ends."""
        batches = (programs[k : k + _BATCH] for k in range(0, len(programs), _BATCH))
        run = Run(partial(self._try, *self._tables), batches)
        for batch, (values, costs) in run:
            yield from zip(batch, values.tolist(), costs.tolist(), strict=False)
            if rest := batch[len(values) :]:
                run.add([rest])

    def lived(self, newcomer: Rule | None, generations: int) -> Lineage:
        """The society as `society` plays it, with the newcomers or with none."""
        name = max((kind.name for kind in self.residents), key=len) + "'"
        last = Kind(name, newcomer, self.group) if newcomer else Kind(name, Rule("false"), 0)
        world = World(
            [*self.residents, last],
            Terms(self.rounds),
            self.seat,
            generations,
            finite=False,
            mutation=0,
            shuffle=False,
            seed=0,
        )
        world.live(lineage := Lineage(0))
        return lineage

    @cached_property
    def _start(self) -> Floats:
        return np.array([*(kind.count for kind in self.residents), self.group], np.float64)

    @cached_property
    def _weights(self) -> Floats:
        return np.array(self.watched) / np.dot(self.watched, self._start)

    @cached_property
    def _tables(self) -> tuple[Integers, Integers, Integers]:
        code: list[int] = []
        starts, states = [], [np.zeros((0, 5))]
        for resident in (kind.strategy for kind in self.residents):
            first = len(code), sum(map(len, states))
            if isinstance(resident, Rule):
                code += encoded(resident.formula)
            elif isinstance(resident, Machine):
                states.append(np.c_[resident.transitions.reshape(-1, 4), resident.outputs[:, 1]])
            starts.append((first[0], len(code), first[1]))
        starts.append((len(code), 0, 0))
        return np.array(code, np.int64), np.array(starts), np.vstack(states).astype(np.int64)

    def _try(
        self, code: Integers, starts: Integers, machines: Integers, batch: Sequence[Program]
    ) -> tuple[Floats, Integers]:
        values, costs = np.empty(len(batch)), np.empty(len(batch), np.int64)
        payoffs = self.seat.payoffs[0]
        tried = trials_kernel.try_programs(
            np.fromiter(chain.from_iterable(batch), np.int64),
            np.cumsum([0, *map(len, batch)]),
            code,
            starts.copy(),
            machines,
            self._start,
            self._weights,
            np.ascontiguousarray(payoffs - min(payoffs.min(), 0)),
            self.rounds,
            self.generations,
            MAX_TRIAL_STEPS,
            values,
            costs,
        )
        return values[:tried], costs[:tried]
