"""The side-payment learning equilibrium (Brafman and Tennenholtz 2004), and cheats against it.

Both players run one R-max on their total reward. After each step a payment leaves each with its
maximin value in the model so far, and a fixed share of whatever the step paid beyond both values.
Anyone who strays or underpays meets an R-max that holds it down for ever.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from operator import itemgetter

from ludens.equilibria.stochastic.stages import Stages
from ludens.games.numbers import Floats
from ludens.learning.stochastic.engine import Step, Terms, Walker
from ludens.learning.stochastic.learners import Informed, Model, Planner, RMax
from ludens.planners.agents import Move
from ludens.runtime.limits.learning import MAX_COMMITMENTS

# Above any total, so that an untried cell is always worth a visit.
_ABOVE_ANY_TOTAL = 3.0
# The maximin values are estimated again whenever play has grown this much longer.
_GROWTH = 1.1
# A discount of 1 - 1/T leaves a weight below 1/1000 after 7 T steps.
_SWEEPS_PER_STEP = 7


class Partner(Walker):
    """One side of the equilibrium. `joint` is `terms.stages` with Row choosing for both."""

    pays = True

    def __init__(
        self, terms: Terms, player: int, joint: Stages, horizon: int, visits: int, share: float
    ) -> None:
        self.model, self.punishing = Model(terms.stages.first_cells[-1], visits), False
        self._terms, self._player, self._share = terms, player, share
        plan = partial(Planner, self.model, horizon=horizon)
        shared, sweeps = replace(terms, stages=joint), horizon
        if terms.discount is None:
            # A plan of fixed length would squander the future in its last steps, over and over.
            shared, sweeps = replace(shared, discount=1 - 1 / horizon), _SWEEPS_PER_STEP * horizon
        self._together = Planner(
            self.model, shared, 0, lambda r: r.sum(0), _ABOVE_ANY_TOTAL, sweeps
        )
        self._threat = plan(terms, player, lambda r: 1 - r[1 - player], 1.0)
        self._alone = [plan(terms, each, itemgetter(each), 0.0) for each in (0, 1)]
        self._levels, self._steps, self._review, self._debt = [0.0, 0.0], 0, 0.0, 0.0
        self._due = 0

    def act(self, state: int) -> Move:
        if self.punishing:
            return self._threat.move(state)
        due = self._together.move(state)
        assert isinstance(due, int), "a table of one column has a saddle point"
        self._due = self._terms.stages.first_cells[state] + due
        return divmod(due, self._terms.stages.shapes[state][1])[self._player]

    def observe(self, step: Step) -> None:
        self.punishing |= step.cell != self._due
        self._threat.tick()
        self.model.observe(step)
        self._steps, self._debt = self._steps + 1, 0.0
        if self.punishing:
            return
        if self._steps >= self._review:
            self._review = self._steps * _GROWTH
            for planner in self._alone:
                planner.steps()
            self._levels = [float(planner.values[self._terms.start]) for planner in self._alone]
        row, column = step.rewards[0] - self._levels[0], step.rewards[1] - self._levels[1]
        to_row = self._share * (row + column) - row
        self._debt = to_row if self._player else -to_row

    def pay(self) -> float:
        return max(self._debt, 0.0)

    def receive(self, amount: float) -> None:
        self.punishing |= amount < -self._debt


class _Turncoat(Walker):
    """Is honest before step `leaves`. Then it pays `part` of its debts, and moves as `instead`."""

    def __init__(self, honest: Walker, leaves: int, instead: Walker, part: float = 0.0) -> None:
        self._honest, self._left, self._instead, self._part = honest, leaves - 1, instead, part

    def act(self, state: int) -> Move:
        return (self._honest if self._left > 0 else self._instead).act(state)

    def observe(self, step: Step) -> None:
        if self._left > 0 and self._instead is not self._honest:
            self._honest.observe(step)
        self._instead.observe(step)
        self._left -= 1

    def pay(self) -> float:
        return self._honest.pay() * (1 if self._left >= 0 else self._part)


class _Stubborn(Walker):
    def __init__(self, stages: Stages, player: int, action: int) -> None:
        self._moves = [min(action, shape[player] - 1) for shape in stages.shapes]

    def act(self, state: int) -> Move:
        return self._moves[state]


def cheats_of(
    terms: Terms, player: int, tables: Floats, steps: int, horizon: int, visits: int
) -> Iterator[tuple[str, Callable[[Sequence[Walker]], Walker]]]:
    """Each cheat's description, and how to make it from a run's honest pair.

    Args:
        tables: What each cell is worth to the player if it is held to its maximin value afterwards.
    """
    stages = terms.stages

    def replying(leaves: int, pair: Sequence[Walker]) -> Walker:
        return _Turncoat(pair[player], leaves, Informed(terms, player, tables, pair[1 - player]))

    def withholding(part: float, pair: Sequence[Walker]) -> Walker:
        return _Turncoat(pair[player], 1, pair[player], part)

    def insisting(action: int, _: Sequence[Walker]) -> Walker:
        return _Stubborn(stages, player, action)

    settled = steps // 4 + 1
    for leaves in sorted({1, min(stages.first_cells[-1] * visits // 2 + 1, settled), settled}):
        yield f"best replies from step {leaves}", partial(replying, leaves)
    for action in range(min(max(shape[player] for shape in stages.shapes), MAX_COMMITMENTS)):
        yield f"always its action {action + 1}", partial(insisting, action)
    yield "r-max for itself", lambda _: RMax(terms, player, horizon, visits, 1.0)
    yield "refuses to pay", partial(withholding, 0.0)
    yield "pays half", partial(withholding, 0.5)
