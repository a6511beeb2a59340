"""What the policies of one run do once nobody explores or learns: a path into a cycle."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ludens.games.numbers import Floats
from ludens.learning.job import Job
from ludens.learning.stopping import Ending
from ludens.runtime.errors import InputError
from ludens.runtime.limits.learning import MAX_POLICY_TRANSITIONS
from ludens.runtime.names import plain_name
from ludens.strategies import Machine
from ludens.strategies.learners.reinforcement import QLearning
from ludens.strategies.strategy import minimal

Cell = tuple[int, ...]
States = tuple[int, ...]


class Path(NamedTuple):
    """Endless play: the cells of the `opening` once, and then those of the `cycle` for ever.

    Attributes:
        states: The players' states before each cell of the cycle.
    """

    opening: Sequence[Cell]
    cycle: Sequence[Cell]
    states: Sequence[States]

    def cells(self, rounds: int) -> list[Cell]:
        """The first so many."""
        return [*self.opening, *list(self.cycle) * (1 + rounds // len(self.cycle))][:rounds]

    def value(self, table: Floats, discount: float) -> float:
        """The discounted sum of one player's payoffs."""
        opening, cycle = (
            sum(table[cell] * discount**number for number, cell in enumerate(cells))
            for cells in (self.opening, self.cycle)
        )
        endless = cycle / (1 - discount ** len(self.cycle))
        return float(opening + discount ** len(self.opening) * endless)


def check_machines(job: Job) -> None:
    """Refuse a job whose policies cannot be machines."""
    if len(job.learners) != 2:
        raise InputError("Policies can be saved as machines only in a game for two players.")
    for learner, view in zip(job.learners, job.views, strict=True):
        if isinstance(learner, QLearning):
            MAX_POLICY_TRANSITIONS.require(learner.scores_shape(view)[0] * job.cells)


@dataclass(frozen=True, eq=False)
class GreedyPlay:
    """One run after learning. Cells hold the positions of the players' actions."""

    job: Job
    ending: Ending

    @property
    def rounds(self) -> int:
        """How long it learned."""
        return self.ending.rounds

    @property
    def converged(self) -> bool:
        return self.ending.converged

    @cached_property
    def limit(self) -> Path:
        """Play from where it first repeats itself."""
        return self._path(self.ending.states)._replace(opening=[])

    @property
    def cycle(self) -> list[tuple[str, ...]]:
        """The limit cycle, as the labels of the actions in each of its rounds."""
        actions = self.job.game.actions
        return [
            tuple(own[move] for own, move in zip(actions, cell, strict=True))
            for cell in self.limit.cycle
        ]

    @property
    def payoffs(self) -> Floats:
        """Each player's mean on the limit cycle."""
        return self.job.game.floats[:, *np.transpose(self.limit.cycle)].mean(axis=1)

    def deviating(self, player: int, action: int | None) -> Path:
        """Play from the cycle's start, if one player first takes an action or its best reply."""
        cell = list(self.limit.cycle[0])
        if action is None:
            line: Any = (player, *cell[:player], slice(None), *cell[player + 1 :])
            replies = self.job.game.comparable[line]
            is_best = replies[cell[player]] == replies.max()
            action = cell[player] if is_best else int(replies.argmax())
        cell[player] = action
        rest = self._path(self._after(self.limit.states[0], tuple(cell)))
        return rest._replace(opening=[tuple(cell), *rest.opening])

    @cached_property
    def machines(self) -> tuple[Machine, ...]:
        """Each player's policy as its smallest machine. Together they start on the limit cycle."""
        check_machines(self.job)
        names = [plain_name(name) for name in self.job.game.players]
        if not all(names) or len(set(names)) < 2:
            names = ["row", "column"]
        return tuple(self._machine(player).named(name) for player, name in enumerate(names))

    def _machine(self, player: int) -> Machine:
        game, policy = self.job.game, self.ending.policies[player]
        # A machine starts in state 0, so that number is swapped with the cycle's first state.
        order, start = np.arange(len(policy)), self.limit.states[0][player]
        order[[0, start]] = start, 0
        own, other = np.indices((game.shape[player], game.shape[1 - player]))
        transitions = order[self._following(player, order[:, None, None], own, other)]
        actions = game.actions[player], game.actions[1 - player]
        machine = minimal(Machine(np.eye(len(own))[policy[order]], transitions))
        played = [actions[0][move] for move in machine.outputs.argmax(axis=1)]
        # With a memory of one round, states that play alike are one, and go by what they play.
        names = played if len(set(played)) == len(played) else None
        return Machine(machine.outputs, machine.transitions, states=names, actions=actions)

    def _path(self, states: States) -> Path:
        cells: dict[States, Cell] = {}
        while states not in cells:
            pairs = zip(self.ending.policies, states, strict=True)
            cells[states] = tuple(int(policy[state]) for policy, state in pairs)
            states = self._after(states, cells[states])
        visited, played = list(cells), list(cells.values())
        entry = visited.index(states)
        return Path(played[:entry], played[entry:], visited[entry:])

    def _after(self, states: States, cell: Cell) -> States:
        others = self.job.strides @ cell
        return tuple(
            int(self._following(player, state, cell[player], others[player]))
            for player, state in enumerate(states)
        )

    def _following(self, player: int, state: Any, own: Any, others: Any) -> Any:
        learner: Any = self.job.learners[player]
        return learner.following(self.job.views[player], state, own, others)
