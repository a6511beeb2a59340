"""Side payments, and their learning equilibrium in stochastic games (Brafman and Tennenholtz 2004).

Both players run one R-max on their total reward. After each step a payment leaves each with its
maximin value in the model so far, and a fixed share of whatever the step paid beyond both values.
Anyone who strays or underpays meets an R-max that holds it down for ever.

Under average reward the joint R-max plans with the discount 1 − 1 / horizon.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from operator import itemgetter
from typing import Any

from ludens.equilibria.stochastic.stages import Stages
from ludens.games.environments import Feedback, Monitoring, Observation
from ludens.planners.stochastic_games import Model, Planner, Terms
from ludens.strategies.agents import Agent, BuiltIn, Move, Role

# Above any total, so that an untried cell is always worth a visit.
_ABOVE_ANY_TOTAL = 3.0
# The maximin values are estimated again whenever play has grown this much longer.
_GROWTH = 1.1
# A discount of 1 - 1/T leaves a weight below 1/1000 after 7 T steps.
_SWEEPS_PER_STEP = 7


class Trader(BuiltIn):
    """An agent that, if it `pays`, pays the other player and is paid after each step."""

    pays = True

    def pay(self, memory: Any) -> float:
        """What it hands to the other player."""
        return 0.0

    def receive(self, memory: Any, amount: float) -> None:
        """Take what the other player handed over."""


def settlement(agents: Sequence[Agent]) -> Callable[[Sequence[Any]], tuple[float, float]] | None:
    """What makes two agents' payments, given their memories, or None if nobody deals in any."""
    traders = [each if isinstance(each, Trader) and each.pays else None for each in agents]
    if not any(traders):
        return None
    row, column = (each or Trader() for each in traders)

    def settle(memories: Sequence[Any]) -> tuple[float, float]:
        first, second = memories
        given, returned = row.pay(first), column.pay(second)
        row.receive(first, returned)
        column.receive(second, given)
        return given, returned

    return settle


@dataclass(slots=True)
class _Ledger:
    """A partner's plans in its model, the moves that are due in each state, and what it owes."""

    player: int
    model: Model
    together: Planner
    threat: Planner
    alone: Sequence[Planner]
    levels: Sequence[float] = (0.0, 0.0)
    punishing: bool = False
    steps: int = 0
    review: float = 0.0
    state: int = 0
    dues: dict[int, tuple[int, int]] = field(default_factory=dict)
    debts: dict[int, float] = field(default_factory=dict)
    debt: float = 0.0


@dataclass(frozen=True, kw_only=True)
class Partner(Trader):
    """One side of the equilibrium. `joint` is `terms.stages` with Row choosing for both."""

    terms: Terms
    joint: Stages
    horizon: int
    visits: int
    share: float
    needs = Monitoring.PERFECT

    def start(self, role: Role) -> _Ledger:
        terms, player, horizon = self.terms, role.player, self.horizon
        model = Model(terms, self.visits)
        shared, sweeps = replace(terms, stages=self.joint), horizon
        if terms.discount is None:
            # A plan of fixed length would squander the future in its last steps, over and over.
            shared, sweeps = replace(shared, discount=1 - 1 / horizon), _SWEEPS_PER_STEP * horizon
        together = Planner(model, shared, 0, lambda r: r.sum(0), _ABOVE_ANY_TOTAL, sweeps)
        plan = partial(Planner, model, terms, horizon=horizon)
        threat = plan(player, lambda r: 1 - r[1 - player], 1.0)
        alone = [plan(each, itemgetter(each), 0.0) for each in (0, 1)]
        return _Ledger(player, model, together, threat, alone)

    def probabilities(self, memory: _Ledger, observation: Observation) -> Move:
        state = memory.state = observation.number
        if memory.punishing:
            return memory.threat.move(observation)
        if (due := memory.dues.get(state)) is None:
            # A table of one column has a saddle point, so the move is one cell.
            cell: Any = memory.together.move(observation)
            due = memory.dues[state] = divmod(cell, self.terms.stages.shapes[state][1])
        return due[memory.player]

    def update(self, memory: _Ledger, feedback: Feedback) -> _Ledger:
        model, strayed = memory.model, memory.dues.get(memory.state) != feedback.actions
        size, cell = model.size, model.observe(memory.state, feedback)
        if model.size != size:
            memory.dues.clear()
        memory.threat.clock += 1
        if strayed or memory.punishing:
            memory.punishing, memory.debt = True, 0.0
            return memory
        memory.steps += 1
        if memory.steps >= memory.review:
            memory.review = memory.steps * _GROWTH
            for planner in memory.alone:
                planner.steps()
            memory.levels = [float(own.values[self.terms.start]) for own in memory.alone]
            memory.debts.clear()
        if (debt := memory.debts.get(cell)) is None:
            (first, second), (low, other_low) = self.terms.by_cell[cell], memory.levels
            row, column = first - low, second - other_low
            to_row = self.share * (row + column) - row
            debt = memory.debts[cell] = to_row if memory.player else -to_row
        memory.debt = debt
        return memory

    def pay(self, memory: _Ledger) -> float:
        return 0.0 if (debt := memory.debt) < 0 else debt

    def receive(self, memory: _Ledger, amount: float) -> None:
        if amount < -memory.debt:
            memory.punishing = True
