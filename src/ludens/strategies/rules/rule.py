"""A rule as a strategy. One that looks only at the pair can play in a tournament."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.societies import MAX_CASES_PER_MOVE
from ludens.runtime.names import plain_name
from ludens.strategies.rules.plan import Node, Plan, plan
from ludens.strategies.rules.syntax import LAST, ME, YOU, Formula, written
from ludens.strategies.seat import Seat
from ludens.strategies.strategy import Strategy

HONEST = "honest"
# A match of no fixed length is costed as one of so many rounds.
_USUAL_ROUNDS = 200

# The own and the other's move in consecutive rounds, the latest first, with 1 for a defection.
_Window = tuple[tuple[int, int], ...]


class _Memory(NamedTuple):
    window: _Window
    summaries: frozenset[Node]  # Those that are true.
    history: frozenset[_Window]  # Rounds cannot be compared, so their order does not matter.


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Rule(Strategy):
    """A strategy that defects on its partner exactly when a formula is true.

    Args:
        rule: The formula, such as ``"D(you, me, last)"``.
        name: What answers call it; by default the formula.
        announcement: A second formula, for when it tells a partner in a society that it will
            defect. ``"honest"`` is the rule itself.

    Example:
        >>> grim = Rule("∃t: D(c, r, t)", name="grim")
        >>> grim.text, len(grim.machine(Seat()))
        ('exists t: D(you, me, t)', 2)

    References:
        Ord and Blair (2002).
    """

    formula: Formula
    name: str
    announcement: "Rule | None"

    def __init__(
        self, rule: str | Formula, *, name: str | None = None, announcement: str | None = None
    ) -> None:
        if isinstance(rule, str):
            from ludens.strategies.rules.parser import parse

            try:
                rule = parse(rule)
            except InputError as error:
                raise InputError(f"Strategy {quoted(name)}. {error}" if name else error) from None
        elif not isinstance(rule, Formula):
            raise InputError(f"A rule is text such as 'D(you, me, last)', not {quoted(rule)}.")
        honest = isinstance(announcement, str) and plain_name(announcement) == HONEST
        said = None if announcement is None else Rule(rule if honest else announcement, name=name)
        self.__dict__.update(formula=rule, name=name or written(rule), announcement=said)

    def __repr__(self) -> str:
        return f"Rule({self.text!r}, name={self.name!r})"

    @property
    def text(self) -> str:
        return written(self.formula)

    @cached_property
    def plan(self) -> Plan:
        # The rule rewritten for a player who sees every move.
        return plan(self.formula)

    @cached_property
    def _summaries(self) -> list[Node]:
        return [node for node in self.plan.root.walk() if node.is_summary]

    @cached_property
    def _read(self) -> tuple[bool, ...]:
        """Whether the own and the other's moves are read. Forgetting the rest saves states."""
        actors = {node.act.actor for node in self.plan.root.walk() if node.op == "atom"}
        return ME in actors, YOU in actors

    def start(self, seat: Seat) -> _Memory:
        seat.require_two_actions()
        if any(node.op == "some" for node in self.plan.root.walk()):
            raise InputError("it watches how others are treated, so it plays only in `society`")
        if "S" in self.plan.relations:
            raise InputError("it listens to announcements, so it plays only in `society`")
        windows = min(2 ** (sum(self._read) * self.plan.reach), seat.rounds or _USUAL_ROUNDS)
        advice = "It compares too many rounds at once."
        MAX_CASES_PER_MOVE.require(_cases(self.plan.root, windows), advice)
        return _Memory(((0, 0),) * self.plan.reach, frozenset(), frozenset())

    def probabilities(self, memory: _Memory, seat: Seat) -> Sequence[float]:
        return (0, 1) if _holds(self.plan.root, memory, {LAST: memory.window}) else (1, 0)

    def update(self, memory: _Memory, own: int, other: int, seat: Seat) -> _Memory:
        window = ((own * self._read[0], other * self._read[1]), *memory.window[:-1])
        newly = (n for n in self._summaries if _holds(n.parts[0], memory, {n.variable: window}))
        history = memory.history | {window} if self.plan.keeps_history else memory.history
        return _Memory(window, memory.summaries.union(newly), history)


def _cases(node: Node, windows: int) -> float:
    """The most nodes that `_holds` visits, with so many different windows in the history."""
    if node.is_summary:
        return 1.0
    times = windows if node.op == "ever" else 1
    return min(1 + times * sum(_cases(part, windows) for part in node.parts), 1e200)


def _holds(node: Node, memory: _Memory, windows: Mapping[str, _Window]) -> bool:
    if node.op == "atom":
        return bool(windows[node.act.round][node.act.back][node.act.actor != ME])
    if node.is_summary:
        return node in memory.summaries
    if node.op == "ever":
        current_budget().check()
        bound = ({**windows, node.variable: window} for window in memory.history)
        return any(_holds(node.parts[0], memory, each) for each in bound)
    values = [_holds(part, memory, windows) for part in node.parts]
    if node.op == "and":
        return all(values)
    return any(values) if node.op == "or" else (sum(values) + (node.op == "not")) % 2 == 1
