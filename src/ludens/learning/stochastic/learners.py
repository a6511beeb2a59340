"""Minimax-Q (Littman 1994) and R-max (Brafman and Tennenholtz 2002), and their opponents."""

import math
from collections import Counter
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from ludens.equilibria.stochastic.stages import Stages, for_row, sums
from ludens.games.numbers import Floats
from ludens.learning.stochastic.engine import Step, Terms, Walker
from ludens.planners.agents import Move, as_move, mixture
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.limits import learning as limits

_SETTLED = 1e-3
_TIE = 1e-9
_REMEMBERED_ANSWERS = 10_000
# Minimax-Q moves wholly at random in a state until its cells have had about so many visits each.
_NOVEL_VISITS = 50


class MinimaxQ(Walker):
    """Moves each cell's estimate towards its reward plus the minimax value of the next state."""

    def __init__(self, terms: Terms, player: int, exploration: float, decay: float) -> None:
        if terms.discount is None:
            raise InputError("Minimax-Q needs a discount below 1. Give one, or use r-max.")
        self._stages, self._player, self._discount = terms.stages, player, terms.discount
        self._exploration, self._decay = exploration, decay
        self._tables = for_row(np.full(terms.stages.first_cells[-1], terms.usual[player]), player)
        self._visits, self._arrivals = [0] * len(self._tables), [0] * len(terms.stages)
        self._solved = terms.stages.solve(self._tables)

    def policy(self) -> Floats:
        return self._solved.mixtures[self._player]

    def act(self, state: int) -> Move:
        # A table of ties would hold it to its first action, so a new state is explored more.
        height, width = shape = self._stages.shapes[state]
        novelty = _NOVEL_VISITS / (1 + self._arrivals[state] / (height * width))
        wander, size = max(self._exploration, novelty), shape[self._player]
        if size == 1:
            return 0
        if wander >= 1:
            return (1 / size,) * size
        chances = self._stages.chances(self._solved.mixtures[self._player], self._player, state)
        floor, kept = wander / size, 1 - wander
        mixed = tuple([floor + kept * chance for chance in chances])
        return mixed if wander else as_move(mixed)

    def observe(self, step: Step) -> None:
        state, cell, rewards, successor = step
        reward, old = 1 - rewards[1] if self._player else rewards[0], self._tables.item(cell)
        target = reward + self._discount * (self._solved.values.item(successor) - reward)
        self._visits[cell] += 1
        self._arrivals[state] += 1
        self._tables[cell] = old + self._visits[cell] ** -self._decay * (target - old)
        self._stages.update(self._solved, self._tables, state)


class Model:
    """The rewards and observed transitions of the cells that have had enough visits."""

    def __init__(self, cells: int, visits: int) -> None:
        self.known, self.rewards, self.size = np.zeros(cells, bool), np.zeros((2, cells)), 0
        self._visits = visits
        self._counts: dict[int, Counter[int]] = {}
        self._sources, self._successors = np.zeros((2, 0), np.intp)
        self._chances = np.zeros(0)

    def observe(self, step: Step) -> None:
        if self.known[step.cell]:
            return
        counts = self._counts.setdefault(step.cell, Counter())
        counts[step.successor] += 1
        if counts.total() == self._visits:
            del self._counts[step.cell]
            self.known[step.cell], self.rewards[:, step.cell] = True, step.rewards
            self._sources = np.append(self._sources, [step.cell] * len(counts))
            self._successors = np.append(self._successors, list(counts))
            self._chances = np.append(self._chances, [n / self._visits for n in counts.values()])
            self.size += 1

    def ahead(self, values: Floats) -> Floats:
        """The mean value of each known cell's next state."""
        return sums(self._sources, self._chances * values[self._successors], len(self.known))


class Planner:
    """A player's maximin plan in a model whose unknown cells pay `bound` for ever.

    For average reward the plan has `horizon` steps and then starts again. Under a discount it is
    stationary, and comes from at most so many sweeps that start from the last plan's values.

    Args:
        aim: The reward that the player wants, from both players' rewards.

    Attributes:
        values: The mean of that reward per step that the plan expects from each state.
    """

    def __init__(
        self,
        model: Model,
        terms: Terms,
        player: int,
        aim: Callable[[Floats], Floats],
        bound: float,
        horizon: int,
    ) -> None:
        held = horizon * terms.stages.starts[player][-1]
        if terms.discount is None and held > limits.MAX_PLANNED_CHANCES:
            raise InputError(
                f"A horizon of {horizon:,} would take this game's plan over the limit of "
                f"{limits.MAX_PLANNED_CHANCES:,} probabilities."
            )
        self._model, self._terms, self._player = model, terms, player
        self._aim, self._bound, self._horizon = aim, bound, horizon
        self.values = np.full(len(terms.stages), bound)
        self._steps: list[Floats] = []
        self._moves: dict[tuple[int, int], Move] = {}
        self._size, self._clock = -1, 0

    def steps(self) -> list[Floats]:
        """The mixtures for each step, planned again if the model has grown."""
        if self._size != self._model.size:
            self._plan()
            self._size, self._clock, self._moves = self._model.size, 0, {}
        return self._steps

    def _plan(self) -> None:
        model, player, discount = self._model, self._player, self._terms.discount
        rewards, values, steps, halfway = self._aim(model.rewards), self.values, [], 0 * self.values
        for left in range(1, self._horizon + 1):
            current_budget().check()
            # Undiscounted values are means over the steps that are left.
            weight = 1 - 1 / left if discount is None else discount
            means = (1 - weight) * rewards + weight * model.ahead(values)
            tables = for_row(np.where(model.known, means, self._bound), player)
            solved, before = self._terms.stages.solve(tables), values
            values = for_row(solved.values, player)
            if discount is None:
                steps.append(solved.mixtures[player])
            elif abs(values - before).max() <= _SETTLED * (1 - discount) * self._terms.stakes:
                break
            if left == self._horizon // 2:
                halfway = values
        if discount is None:
            # The later half leaves out what the first state alone is worth.
            share = self._horizon // 2 / self._horizon
            self._steps, self.values = steps[::-1], (values - share * halfway) / (1 - share)
        else:
            self._steps, self.values = [solved.mixtures[player]], values

    def move(self, state: int) -> Move:
        steps = self._steps if self._size == self._model.size else self.steps()
        if (move := self._moves.get(key := (self._clock % len(steps), state))) is None:
            chances = self._terms.stages.chances(steps[key[0]], self._player, state)
            move = self._moves[key] = as_move(chances)
        return move

    def tick(self) -> None:
        self._clock += 1


class RMax(Walker):
    """Plays maximin in a model that is optimistic about whatever it has not tried enough."""

    def __init__(self, terms: Terms, player: int, horizon: int, visits: int, bound: float) -> None:
        self.model = Model(terms.stages.first_cells[-1], visits)
        self._planner = Planner(self.model, terms, player, lambda r: r[player], bound, horizon)

    def policy(self) -> Floats:
        return self._planner.steps()[0]

    def act(self, state: int) -> Move:
        return self._planner.move(state)

    def observe(self, step: Step) -> None:
        self._planner.tick()
        self.model.observe(step)


def estimate_error(stages: Stages, visits: int, failure: float) -> float:
    """How far, by Hoeffding's inequality, any chance that R-max estimates may be from the truth."""
    return math.sqrt(math.log(2 * len(stages) * stages.first_cells[-1] / failure) / (2 * visits))


class Uniform(Walker):
    """Takes every action with the same chance."""

    def __init__(self, stages: Stages, player: int) -> None:
        self._moves = [as_move([1 / shape[player]] * shape[player]) for shape in stages.shapes]

    def act(self, state: int) -> Move:
        return self._moves[state]


class Informed(Walker):
    """Reads the other's mixture, and answers it with the action that is best in `tables`."""

    def __init__(self, terms: Terms, player: int, tables: Floats, other: Walker) -> None:
        stages, self._player, self._other = terms.stages, player, other
        self._tie = _TIE * terms.stakes
        parts = zip(np.split(tables, stages.first_cells[1:-1]), stages.shapes, strict=True)
        self._tables = [np.moveaxis(part.reshape(shape), player, 0) for part, shape in parts]
        self._answer = lru_cache(_REMEMBERED_ANSWERS)(self._best_reply)

    def _best_reply(self, state: int, move: Move) -> int:
        table = self._tables[state]
        values = table.dot(mixture(move, table.shape[1])).tolist()
        enough = max(values) - self._tie
        return next(action for action, value in enumerate(values) if value >= enough)

    def act(self, state: int) -> Move:
        return self._answer(state, self._other.act(state))
