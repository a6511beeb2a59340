"""The truth of a formula as the user wrote it, in a given history.

This shares nothing with the engine or the SAT solver, so it explains the one and checks the other.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from ludens.runtime.budget import current_budget
from ludens.runtime.limits.societies import MAX_EXPLAINED_CASES
from ludens.strategies.rules.syntax import Act, Constant, Formula, Joined, Not, Quantified, Same

_CASES_AT_ONCE = 2**20
_CONNECTIVES: dict[str, Any] = {
    "and": np.logical_and,
    "or": np.logical_or,
    "xor": np.logical_xor,
    "implies": np.less_equal,
}
# Each variable's value. One that ranges has an axis of its own, the innermost variable's last.
Names = Mapping[str, Any]


@dataclass(frozen=True)
class History:
    """The finished rounds of a society, counted from 0.

    Attributes:
        views: ``[round, actor]``, a bit for each target. ``S`` has the announcements, and
            ``seen D`` the defections as far as the rule's follower saw them. Each ends with a blank
            round, which stands for any before the first.
    """

    players: int
    rounds: int
    views: Mapping[str, Any]

    def bit(self, view: str, when: Any, actor: Any, target: Any) -> Any:
        words = self.views[view].view(np.uint8)
        return words[np.maximum(when, -1), actor, target >> 3] >> (target & 7) & 1 == 1

    def truth(self, formula: Formula, names: Names, moves: str = "seen D") -> Any:
        """The formula's value, reading ``D`` from the view `moves`."""
        match formula:
            case Constant(value):
                return np.bool_(value)
            case Same(first, second):
                return np.equal(names[first], names[second])
            case Act(relation, actor, target, when, back):
                view = moves if relation == "D" else relation
                return self.bit(view, names[when] - back, names[actor], names[target])
            case Not(part):
                return ~self.truth(part, names, moves)
            case Joined(connective, parts):
                return reduce(
                    _CONNECTIVES[connective], (self.truth(p, names, moves) for p in parts)
                )
            case Quantified():
                found = np.False_
                for _, deciding in self._cases(formula, names, moves):
                    if (found := found | deciding.any(axis=-1)).all():
                        break
                return found if formula.quantifier == "exists" else ~found

    def witness(self, formula: Quantified, names: Names, moves: str = "seen D") -> int | None:
        """The first example of an ``exists``, or counterexample to a ``forall``."""
        cases = self._cases(formula, names, moves)
        return next((start + int(found.argmax()) for start, found in cases if found.any()), None)

    def _cases(self, formula: Quantified, names: Names, moves: str) -> Iterator[tuple[int, Any]]:
        """Which values of the variable decide the quantifier, a bounded number at a time."""
        domains = {"player": self.players, "round": self.rounds}
        sizes = {name: np.size(value) for name, value in names.items()} | {formula.variable: 1}
        step = max(1, _CASES_AT_ONCE // max(1, *_tables(formula.body, sizes, domains)[1]))
        outer = {name: v[..., None] if np.ndim(v) else v for name, v in names.items()}
        for start in range(0, domains[formula.sort], step):
            current_budget().check()
            values = np.arange(start, min(start + step, domains[formula.sort]))
            holds = self.truth(formula.body, {**outer, formula.variable: values}, moves)
            yield start, np.atleast_1d(holds == (formula.quantifier == "exists"))


def check_work(formula: Formula, players: int, rounds: int) -> None:
    """Refuse a formula with too many cases to go through as it is written."""
    cases = sum(_tables(formula, {}, {"player": players, "round": rounds})[1])
    MAX_EXPLAINED_CASES.require(cases, "Use fewer players or an earlier round.")


def _tables(
    formula: Formula, sizes: Mapping[str, int], domains: Mapping[str, int]
) -> tuple[set[str], list[int]]:
    """The formula's free variables, and the number of cases of each of its parts."""
    free: set[str] = set()
    tables: list[int] = []
    match formula:
        case Same(first, second):
            free = {first, second}
        case Act(_, actor, target, when):
            free = {actor, target, when}
        case Not(part):
            return _tables(part, sizes, domains)
        case Joined(_, parts):
            for part in parts:
                own, inner = _tables(part, sizes, domains)
                free, tables = free | own, tables + inner
        case Quantified(_, variable, sort, body):
            free, tables = _tables(body, {**sizes, variable: domains[sort]}, domains)
            free -= {variable}
    return free, [*tables, math.prod(sizes.get(name, 1) for name in free)]
