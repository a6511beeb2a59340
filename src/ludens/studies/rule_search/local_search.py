"""Trying every short rule, changing the best a step at a time, and checking the winners.

The best rule not yet varied, with a slight preference for short ones, has each of its parts
negated, cut down, replaced, or joined to a formula of size up to 4. Police is two such changes from
a rule of size 2. Rules grow to three nested quantifiers at most, and never read announcements.
"""

import heapq
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from ludens.catalog.rules import RULES
from ludens.evolution.societies.lineages import Lineage
from ludens.evolution.stages import Stage
from ludens.games.numbers import Floats
from ludens.runtime.budget import Stopped, current_budget, limited
from ludens.runtime.errors import InputError
from ludens.runtime.executors import interruptibly
from ludens.runtime.limits.societies import MAX_EXTENDED_SIZE, MAX_TRIAL_STEPS
from ludens.strategies.rules import Rule
from ludens.studies.rule_search import trials_kernel as op
from ludens.studies.rule_search.discoveries import NEWCOMERS, Coverage, Discovery
from ludens.studies.rule_search.enumeration import Formulas
from ludens.studies.rule_search.programs import TOP, Program, decoded, encoded, size_of, slots_read
from ludens.studies.rule_search.trials import Trial

# The largest formula that is added under none, one, two and three quantifiers.
_ADDED = (4, 4, 3, 2)


def variations(program: Program, formulas: Formulas) -> Iterator[Program]:
    """Each part of the rule replaced by a piece of itself or a short formula, or joined to one."""
    parts = list(_parts(program, formulas))
    for start, stop, scope, opened in parts:
        head, own, tail = program[:start], program[start:stop], program[stop:]
        room = MAX_EXTENDED_SIZE - size_of(program)
        # A variable that only this part mentions must be mentioned by what replaces it.
        needed = 0
        for slot, first in enumerate(opened, len(TOP)):
            last = next(end for begin, end, *_ in parts if begin == first and end > stop)
            needed |= 1 << slot & ~slots_read(program[first:start] + program[stop:last])
        for begin, end, inner, _ in parts:
            piece = program[begin:end]
            if start <= begin and end < stop and inner is scope and not needed & ~slots_read(piece):
                yield head + piece + tail
        if room:
            yield (*head, *own, op.NOT, *tail)
        for size in range(1, _ADDED[len(opened)] + 1):
            for added, slots, _ in scope.of_size(size):
                if not needed & ~slots and size <= room + size_of(own):
                    yield head + added + tail
                if size < room:
                    for connective in (op.AND, op.OR, op.XOR):
                        yield (*head, *own, *added, connective, *tail)


def _parts(
    program: Program, formulas: Formulas
) -> Iterator[tuple[int, int, Formulas, tuple[int, ...]]]:
    """Each subformula's extent, the formulas of its scope, and where its quantifiers open."""
    starts: list[int] = []
    opened: list[int] = []
    scopes = [formulas]
    for place, word in enumerate(program):
        if word in (op.PLAYERS, op.ROUNDS):
            opened.append(place)
            scopes.append(scopes[-1].inside[word])
            continue
        if (code := word & 255) <= op.FALSE:
            starts.append(place)
        elif code >= op.EXISTS:
            starts[-1] = opened.pop()
            scopes.pop()
        elif code != op.NOT:
            starts.pop()
        yield starts[-1], place + 1, scopes[-1], tuple(opened)


# Values that agree to so many digits differ by rounding alone.
_DIGITS = 10
# In choosing what to extend, a unit of size counts as this fraction of a rule's value. Without it
# the search would spend itself on ever longer versions of one rule.
_PARSIMONY = 0.002
# The default work. It is counted in steps and not in seconds, so that the answer is repeatable.
_USUAL_EXTENSIONS, _USUAL_STEPS = 50_000, 400_000_000
_NONE: tuple[int, Program] = (MAX_EXTENDED_SIZE + 1, ())


class Exploration:
    """The rules tried so far. It is valid whenever `Stopped` ends the work.

    Attributes:
        complete: Every rule up to this size has been tried.
        short, extended: How many rules were tried in each of the two stages.
        skipped: How many of those were too costly to follow.
    """

    def __init__(self, trial: Trial) -> None:
        self._trial, self._formulas = trial, Formulas()
        self._tried: set[Program] = set()
        self._shortest: dict[float, tuple[int, Program]] = {}
        self._waiting: list[tuple[float, int, Program]] = []
        self.complete = self.short = self.skipped = self._steps = 0

    @property
    def extended(self) -> int:
        return len(self._tried) - self.short

    def exhaust(self, size: int) -> None:
        for own in range(self.complete + 1, size + 1):
            try:
                self._try(fragment.program for fragment in self._formulas.of_size(own))
            finally:
                self.short = len(self._tried)
            self.complete = own

    def extend(self, most: int | None) -> None:
        """Try up to `most` variations, always of the most promising rule not yet varied."""
        if most is None:
            most = min(_USUAL_EXTENSIONS, _USUAL_STEPS * self.short // self._steps)
        while self._waiting and self.extended < most:
            *_, parent = heapq.heappop(self._waiting)
            fresh = (
                p for p in dict.fromkeys(variations(parent, self._formulas)) if p not in self._tried
            )
            self._try(islice(fresh, most - self.extended))

    def winners(self, top: int) -> list[tuple[Program, float]]:
        """The `top` values, and any lower one whose rule is shorter than every better rule.

        Each value comes with the shortest rule that has it, and the best comes first.
        """
        found: list[tuple[Program, float]] = []
        least = math.inf
        for value, (size, program) in sorted(self._shortest.items(), reverse=True):
            if len(found) < top or size < least:
                found.append((program, value))
                least = min(least, size)
        return found

    def _try(self, programs: Iterable[Program]) -> None:
        budget = current_budget()
        values = self._trial.values(list(programs))
        # In a fixed order, so that the workers affect nothing.
        for size, program, value, steps in sorted((size_of(own[0]), *own) for own in values):
            self._steps += steps
            self._tried.add(program)
            if math.isnan(value):
                self.skipped += 1
                continue
            value = float(f"{value:.{_DIGITS}g}")
            shortest = self._shortest[value] = min(
                self._shortest.get(value, _NONE), (size, program)
            )
            if size == shortest[0]:
                heapq.heappush(self._waiting, (-value * (1 - _PARSIMONY * size), size, program))
        budget.report(f"Tried {len(self._tried):,} rules")
        budget.check()


# Of a time limit, this share and at most so many seconds are kept for checking the winners.
_CHECKING_SHARE, _CHECKING_SECONDS = 0.25, 3
# Two rules play alike if towards each kind they differ in at most this share of the rounds.
_UNLIKE_MOVES = 0.05


def judged(trial: Trial, size: int, extensions: int | None, top: int) -> Iterator[Stage]:
    if any(math.isnan(value) for _, value, _ in trial.values([encoded(Rule("false").formula)])):
        raise InputError(
            f"Trying one rule in this society takes over {MAX_TRIAL_STEPS:.0e} steps, the limit. "
            "Use fewer kinds, rounds or generations, or rules with fewer nested quantifiers."
        )
    budget, exploration = current_budget(), Exploration(trial)
    budget.check()
    left = budget.remaining
    try:
        with limited(max(left * (1 - _CHECKING_SHARE), left - _CHECKING_SECONDS, 1e-9)):
            exploration.exhaust(size)
            exploration.extend(extensions)
    except Stopped as stop:
        yield {"stopped": str(stop)}
    found = [
        Discovery(Rule(decoded(p)), size_of(p), value) for p, value in exploration.winners(top)
    ]
    coverage = exploration.complete, exploration.short, exploration.extended, exploration.skipped
    yield {"rules": tuple(found), "coverage": Coverage(*coverage)}

    shipped = [entry.build({}) for entry in RULES]
    habits = interruptibly(lambda: {rule.name: _habits(trial.lived(rule, 0)) for rule in shipped})
    for place, own in enumerate(found):
        found[place] = interruptibly(partial(_checked, own, trial, habits))
        yield {"rules": tuple(sorted(found, key=lambda own: -own.value))}
    if not trial.watched[-1]:
        alone = interruptibly(lambda: trial.lived(None, trial.generations))
        yield {"unprotected": trial.value(alone.counts)}
    values = {p: value for p, value, _ in trial.values([encoded(rule.formula) for rule in shipped])}
    budget.check()
    yield {"shipped": {rule.name: values[encoded(rule.formula)] for rule in shipped}}


def _habits(lineage: Lineage) -> Floats:
    """``[period, kind]``: the newcomers' defections in generation 0."""
    assert lineage.first
    return lineage.first.defections[:, -1]


def _checked(own: Discovery, trial: Trial, shipped: dict[str, Floats]) -> Discovery:
    lineage = trial.lived(own.rule, trial.generations)
    habits = _habits(lineage)
    names = [kind.name for kind in trial.residents]
    names.append(NEWCOMERS + "'" * sum(name.rstrip("'") == NEWCOMERS for name in names))
    distances = {name: abs(habits - other).mean(axis=0).max() for name, other in shipped.items()}
    nearest = min(_UNLIKE_MOVES, *distances.values())
    assert lineage.first
    shares = np.average(habits, axis=0, weights=np.diff(lineage.first.edges))
    return replace(
        own,
        value=trial.value(lineage.counts),
        counts=dict(zip(names, np.transpose(lineage.counts).tolist(), strict=True)),
        defections=dict(zip(names, shares.tolist(), strict=True)),
        plays_like=tuple(name for name in shipped if distances[name] <= nearest),
    )
