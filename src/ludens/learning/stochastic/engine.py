"""Playing a stochastic game step by step, under perfect monitoring.

Under a discount γ, play returns to the start with chance 1 - γ after each step. The mean reward per
step is then the discounted value times 1 - γ, and no absorbing state ends the learning.
"""

from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ludens.equilibria.stochastic.stages import Stages
from ludens.games.numbers import Floats
from ludens.games.stochastic import StochasticGame
from ludens.learning.unknown.engine import Track, marks_up_to, uniform_draws
from ludens.planners.agents import Move, drawn
from ludens.runtime.budget import Stopped, current_budget

_STEPS_PER_CHECK = 16
_OPENING_STEPS = 20
_REMEMBERED_CELLS = 50_000


@dataclass(frozen=True)
class Terms:
    """All that a learner knows before play. Rewards lie in [0, 1].

    Attributes:
        stakes: The share of that range in which the usual rewards lie.
        usual: For each player, a reward in the middle of those.
    """

    stages: Stages
    start: int
    discount: float | None
    stakes: float = 1.0
    usual: Sequence[float] = (0.5, 0.5)


class Step(NamedTuple):
    """What both players see of a step."""

    state: int
    cell: int
    rewards: Sequence[float]
    successor: int


class Walker:
    """One player in one run. Each step it acts, observes, pays and is paid, in that order."""

    pays = False

    def act(self, state: int) -> Move:
        """The move in a state. Asking again gives the same answer."""
        raise NotImplementedError

    def observe(self, step: Step) -> None:
        """Take in the step."""

    def pay(self) -> float:
        """What it hands to the other player."""
        return 0.0

    def receive(self, amount: float) -> None:
        """Take what the other player handed over."""

    def policy(self) -> Floats:
        """A learner's present chances over all its actions in all states."""
        raise NotImplementedError


@dataclass(frozen=True)
class Walk(Track):
    """A run, with the cells of its first steps and what `watch` measured at each mark.

    After the two players, `averages` has a column for what Column paid Row, net.
    """

    opening: Sequence[int]
    watched: Sequence[float]


def walk(
    game: StochasticGame,
    stages: Stages,
    walkers: Sequence[Walker],
    steps: int,
    seed: int,
    run: int,
    watch: Callable[[], float] | None = None,
) -> Walk:
    """Play one run. If the budget ends first, it goes up to the last mark that was passed."""
    budget, (row, column), scale = current_budget(), walkers, float(game.scale)

    @lru_cache(_REMEMBERED_CELLS)
    def outcomes(state: int, down: int, across: int) -> tuple[list[Step], list[float]]:
        """What may follow two moves, and the running sum of its chances."""
        cell = stages.first_cells[state] + down * stages.shapes[state][1] + across
        span = slice(*game.sources.searchsorted(np.array([cell, cell + 1], game.sources.dtype)))
        rewards, successors = game.rewards[:, cell].tolist(), game.successors[span].tolist()
        steps = [Step(state, cell, rewards, successor) for successor in successors]
        return steps, game.chances[span].cumsum().tolist()

    restart = 0.0 if game.discount is None else 1 - game.discount
    state, sampled, stopped, trading = game.start, 0 < restart < 1, None, row.pays or column.pays
    first = second = paid = 0.0
    pending, marks, averages, opening, watched = marks_up_to(steps)[::-1], [], [], [], []
    try:
        for number, draws in enumerate(uniform_draws(4, seed, "stochastic game", run), 1):
            across, down = column.act(state), row.act(state)
            if not isinstance(down, int):
                down, sampled = drawn(down, draws[0]), True
            if not isinstance(across, int):
                across, sampled = drawn(across, draws[1]), True
            possible, sums = outcomes(state, down, across)
            step = possible[0]
            if len(possible) > 1:
                step, sampled = possible[bisect(sums, draws[2] * sums[-1])], True
            first, second = first + step.rewards[0], second + step.rewards[1]
            row.observe(step)
            column.observe(step)
            if trading:
                given, returned = row.pay(), column.pay()
                row.receive(returned)
                column.receive(given)
                paid += returned - given
            state = game.start if draws[3] < restart else step.successor
            if number <= _OPENING_STEPS:
                opening.append(step.cell)
            if number == pending[-1]:
                watched += [watch()] if watch else []
                marks.append(pending.pop())
                averages.append([(first + paid) / number, (second - paid) / number, paid / number])
                if not pending:
                    break
            if number % _STEPS_PER_CHECK == 0:
                budget.check()
    except Stopped as stop:
        if not marks:
            raise
        stopped = str(stop)
    means = scale * np.array(averages)
    return Walk(marks, means, sampled, stopped, opening, watched)
