"""Trying every short rule, and then changing the best ones a step at a time."""

import heapq
import math
from collections.abc import Iterable
from itertools import islice

from ludens.runtime.budget import current_budget
from ludens.runtime.limits.societies import MAX_EXTENDED_SIZE
from ludens.studies.rule_search.enumeration import Formulas
from ludens.studies.rule_search.programs import Program, size_of
from ludens.studies.rule_search.trials import Trial
from ludens.studies.rule_search.variations import variations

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
