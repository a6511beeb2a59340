"""Learners for stochastic games: minimax-Q (Littman 1994), R-max (Brafman and Tennenholtz 2002)."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from operator import itemgetter
from typing import Any

import numpy as np

from ludens.equilibria.stochastic.stages import Solved, Stages, for_row, sums
from ludens.games.environments import Environment, Feedback, Monitoring, Observation, StochasticPlay
from ludens.games.numbers import Floats
from ludens.games.stochastic import StochasticGame
from ludens.results.values import number_text
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.limits import learning as limits
from ludens.strategies.agents import BuiltIn, Move, Role, as_move

_SETTLED = 1e-3
# Minimax-Q moves wholly at random in a state until its cells have had about so many visits each.
_NOVEL_VISITS = 50
_CELLS_PER_STEP = 20
_USUAL_STEPS = 20_000
_HORIZON = 20
# The weight of the rewards beyond the default horizon, under a discount.
_NEGLECTED = 1e-3


@dataclass(frozen=True)
class Terms:
    """What a learner knows before play, and the `rewards`, which it reads only for cells played.

    Attributes:
        rewards: ``[player, cell]``, from 0 to 1.
        stakes: The share of that range in which the usual rewards lie.
        usual: For each player, a reward in the middle of those.
    """

    stages: Stages
    rewards: Floats
    start: int
    discount: float | None
    stakes: float = 1.0
    usual: Sequence[float] = (0.5, 0.5)

    @classmethod
    def of(cls, game: StochasticGame, steps: int = _USUAL_STEPS) -> "Terms":
        effort = _CELLS_PER_STEP * (steps + game.rewards.shape[1])
        stages = Stages([table.shape for table in game.tables], effort)
        return cls(stages, game.rewards, game.start, game.discount)

    @cached_property
    def by_cell(self) -> list[list[float]]:
        """The `rewards` as ``[cell][player]``, which is quicker to read one at a time."""
        return self.rewards.T.tolist()

    @property
    def horizon(self) -> int:
        """The default length of a plan."""
        if not self.discount:
            return _HORIZON
        steps = math.ceil(math.log(_NEGLECTED * self.stakes) / math.log(self.discount))
        return min(steps, limits.MAX_HORIZON)


@dataclass(frozen=True, kw_only=True)
class StochasticLearner(BuiltIn):
    """An agent for stochastic games. Without `terms`, it takes the usual ones of the game."""

    terms: Terms | None = None
    needs = Monitoring.PERFECT

    def terms_in(self, role: Role) -> Terms:
        if not isinstance(role.environment, StochasticPlay):
            raise InputError(
                "it solves the table of each state of a stochastic game, which this is not"
            )
        return self.terms or _usual_terms(role.environment)

    def policy(self, memory: Any) -> Floats:
        """Its present chances over all its actions in all states, random moves aside."""
        raise NotImplementedError


@lru_cache(maxsize=2)
def _usual_terms(environment: Environment) -> Terms:
    return Terms.of(environment.game)


@dataclass(slots=True)
class _Estimates:
    terms: Terms
    player: int
    discount: float
    tables: Floats
    solved: Solved
    visits: list[int]
    arrivals: list[int]
    state: int = 0


@dataclass(frozen=True, kw_only=True)
class MinimaxQ(StochasticLearner):
    """Moves each cell's estimate towards its reward plus the minimax value of the next state.

    On a cell's n-th visit the rate is 1 / n ** `decay`. It explores more while a state is new.
    """

    exploration: float
    decay: float

    def start(self, role: Role) -> _Estimates:
        terms, player = self.terms_in(role), role.player
        if terms.discount is None:
            raise InputError("Minimax-Q needs a discount below 1. Give one, or use r-max.")
        stages = terms.stages
        tables = for_row(np.full(stages.first_cells[-1], terms.usual[player]), player)
        counts = [0] * len(tables), [0] * len(stages)
        return _Estimates(terms, player, terms.discount, tables, stages.solve(tables), *counts)

    def policy(self, memory: _Estimates) -> Floats:
        return memory.solved.mixtures[memory.player]

    def probabilities(self, memory: _Estimates, observation: Observation) -> Move:
        state = memory.state = observation.number
        stages, player = memory.terms.stages, memory.player
        # A table of ties would hold it to its first action, so a new state is explored more.
        height, width = shape = stages.shapes[state]
        novelty = _NOVEL_VISITS / (1 + memory.arrivals[state] / (height * width))
        wander, size = novelty if novelty > self.exploration else self.exploration, shape[player]
        if size == 1:
            return 0
        if wander >= 1:
            return (1 / size,) * size
        chances = stages.chances(memory.solved.mixtures[player], player, state)
        floor, kept = wander / size, 1 - wander
        mixed = tuple([floor + kept * chance for chance in chances])
        return mixed if wander else as_move(mixed)

    def update(self, memory: _Estimates, feedback: Any) -> _Estimates:
        terms, state, (down, across) = memory.terms, memory.state, feedback.actions
        stages, tables = terms.stages, memory.tables
        cell = stages.first_cells[state] + down * stages.shapes[state][1] + across
        reward = 1 - terms.by_cell[cell][1] if memory.player else terms.by_cell[cell][0]
        old, ahead = tables.item(cell), memory.solved.values.item(feedback.following.number)
        target = reward + memory.discount * (ahead - reward)
        memory.visits[cell] += 1
        memory.arrivals[state] += 1
        tables[cell] = old + memory.visits[cell] ** -self.decay * (target - old)
        stages.update(memory.solved, tables, state)
        return memory


class Model:
    """The rewards and observed transitions of the cells that have had enough visits."""

    def __init__(self, terms: Terms, visits: int) -> None:
        cells = self.cells = terms.stages.first_cells[-1]
        self.known, self.rewards, self.size = np.zeros(cells, bool), np.zeros((2, cells)), 0
        self._terms, self._visits, self._wanted = terms, visits, [visits] * cells
        self._firsts, self._shapes = terms.stages.first_cells, terms.stages.shapes
        self._counts: dict[int, Counter[int]] = {}
        self._sources, self._successors = np.zeros((2, 0), np.intp)
        self._chances = np.zeros(0)

    def observe(self, state: int, feedback: Any) -> int:
        """Count a step from the state, and give its cell."""
        down, across = feedback.actions
        cell = self._firsts[state] + down * self._shapes[state][1] + across
        if self._wanted[cell]:
            self._wanted[cell] -= 1
            self._counts.setdefault(cell, Counter())[feedback.following.number] += 1
            if not self._wanted[cell]:
                self._admit(cell, self._counts.pop(cell))
        return cell

    def _admit(self, cell: int, counts: Counter[int]) -> None:
        self.known[cell], self.rewards[:, cell] = True, self._terms.rewards[:, cell]
        self._sources = np.append(self._sources, [cell] * len(counts))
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
        clock: The steps since the plan was made, which its owner counts.
        state: The last in which it was asked to move.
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
        if terms.discount is None:
            held = horizon * terms.stages.starts[player][-1]
            limits.MAX_PLANNED_CHANCES.require(held, f"Give a horizon shorter than {horizon:,}.")
        self.model, self._terms, self._player = model, terms, player
        self._aim, self._bound, self._horizon = aim, bound, horizon
        self.values = np.full(len(terms.stages), bound)
        self._steps: list[Floats] = []
        self._moves: list[dict[int, Move]] = []
        self._size, self.clock, self.state = -1, 0, 0

    def steps(self) -> list[Floats]:
        """The mixtures for each step, planned again if the model has grown."""
        if self._size != self.model.size:
            self._plan()
            self._size, self.clock = self.model.size, 0
            self._moves = [{} for _ in self._steps]
        return self._steps

    def _plan(self) -> None:
        model, player, discount = self.model, self._player, self._terms.discount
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

    def move(self, observation: Observation) -> Move:
        self.state = state = observation.number
        if self._size != self.model.size:
            self.steps()
        step = self.clock % len(self._moves)
        try:
            return self._moves[step][state]
        except KeyError:
            chances = self._terms.stages.chances(self._steps[step], self._player, state)
            return self._moves[step].setdefault(state, as_move(chances))


@dataclass(frozen=True, kw_only=True)
class RMax(StochasticLearner):
    """Plays maximin in a model that is optimistic about whatever it has not tried enough.

    It follows a plan of `horizon` steps, by default 20, and plans again when a cell becomes known.
    A longer horizon loses less at the end of each plan, and slows exploration against an adversary.
    Under a discount the plan is stationary, and `horizon` caps the sweeps that find it.

    Attributes:
        bound: The reward of an unknown cell, in the game's units; by default the greatest.
        hope: The same in the units of the terms, which comes first.
    """

    horizon: int | None
    visits: int
    bound: Fraction | None
    hope: float | None = None

    def start(self, role: Role) -> Planner:
        terms, game, player = self.terms_in(role), role.environment.game, role.player
        low, high = game.bounds[player]
        bound = high if self.bound is None else self.bound
        if not high <= bound <= high + 1000 * game.scale:
            raise InputError(
                f"R-max's bound must be at least {number_text(high, decimal=True)}, the greatest "
                f"reward of {game.players[player]}, and within 1,000 ranges of it."
            )
        hope, horizon = (
            self.hope or float((bound - low) / game.scale),
            self.horizon or terms.horizon,
        )
        return Planner(Model(terms, self.visits), terms, player, itemgetter(player), hope, horizon)

    def policy(self, memory: Planner) -> Floats:
        return memory.steps()[0]

    # Asked directly, since a step is so quick that another call would show.
    probabilities = staticmethod(Planner.move)  # type: ignore[assignment]

    def update(self, memory: Planner, feedback: Feedback) -> Planner:
        memory.clock += 1
        if memory.model.size < memory.model.cells:
            memory.model.observe(memory.state, feedback)
        return memory


def estimate_error(stages: Stages, visits: int, failure: float) -> float:
    """How far, by Hoeffding's inequality, any chance that R-max estimates may be from the truth."""
    return math.sqrt(math.log(2 * len(stages) * stages.first_cells[-1] / failure) / (2 * visits))
