"""The tables of all states in flat arrays, which is all that a learner is told of a game."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ludens.equilibria.stochastic.minimax_kernel import solve_tables
from ludens.games.numbers import Floats, Integers
from ludens.games.stakes import cut_to_choices, may_have_outliers, stakes, stakes_of_differences
from ludens.games.stochastic import StochasticGame
from ludens.runtime.executors import interruptibly

_USUAL_SWEEPS = 50


def sums(groups: Integers, terms: Floats, size: int = 0) -> Floats:
    """The sum of the terms in each group, for at least `size` groups."""
    return np.asarray(np.bincount(groups, terms, size), np.float64)


class Solved(NamedTuple):
    """Each state's value to Row, and each player's chances over all its actions in all states."""

    values: Floats
    mixtures: tuple[Floats, Floats]


class Stages:
    """The numbering of cells and actions, state by state.

    Args:
        effort: About how many cells will pass through `solve`, which decides whether to compile.

    Attributes:
        starts: ``[player][state]``, the number of its first action there, and last the total.
        first_cells: The same for cells.
        state_of: Each cell's state.
        action_of: ``[player][cell]``, the number of the player's action in it.
    """

    def __init__(self, shapes: Sequence[Sequence[int]], effort: int) -> None:
        self.shapes, self._effort = shapes, effort
        heights, widths = np.array(shapes).T
        cells, *starts = (np.append(0, n.cumsum()) for n in (heights * widths, heights, widths))
        self.first_cells: list[int] = cells.tolist()
        self.starts: list[list[int]] = [own.tolist() for own in starts]
        self.state_of: Integers = np.repeat(np.arange(len(shapes)), heights * widths)
        places = np.divmod(np.arange(cells[-1]) - cells[self.state_of], widths[self.state_of])
        self.action_of = [own[self.state_of] + at for own, at in zip(starts, places, strict=True)]
        self._layout = np.column_stack(
            [heights, widths, cells[:-1], starts[0][:-1], starts[1][:-1]]
        )
        self._is_loaded = False
        if solve_tables.over(effort) is solve_tables.compiled:
            # The first call may compile.
            interruptibly(lambda: self.update(self.blank(), np.zeros(cells[-1]), 0))

    def _solve(self, *arguments: Any) -> None:
        """Found by name, since a kernel that was sent to a worker would be compiled again."""
        if self._is_loaded:
            solve_tables(*arguments)
            return
        (form := solve_tables.over(self._effort))(*arguments)
        # Asking whether it is ready costs more than a learner's step.
        self._is_loaded = form is not solve_tables.plain and solve_tables.ready(*arguments)

    def __len__(self) -> int:
        return len(self.shapes)

    def states_of(self, player: int) -> Integers:
        """The state of each of a player's actions."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts[player]))

    def joined(self) -> "Stages":
        """The same cells, with Row choosing for both."""
        return Stages([(height * width, 1) for height, width in self.shapes], self._effort)

    def blank(self) -> Solved:
        rows, columns = (np.zeros(own[-1]) for own in self.starts)
        return Solved(np.zeros(len(self)), (rows, columns))

    def solve(self, cells: Floats) -> Solved:
        """Solve every state's table as a zero-sum game."""
        solved = self.blank()
        self._solve(cells, self._layout, solved.values, *solved.mixtures)
        return solved

    def update(self, solved: Solved, cells: Floats, state: int) -> None:
        """Solve one state's table again."""
        only = slice(state, state + 1)
        self._solve(cells, self._layout[only], solved.values[only], *solved.mixtures)

    def against(self, cells: Floats, mixture: Floats, player: int) -> Floats:
        """The mean entry of each of the other's actions, against a player's mixtures."""
        return sums(self.action_of[1 - player], cells * mixture[self.action_of[player]])

    def played(self, solved: Solved) -> Floats:
        """Each cell's chance in its state."""
        rows, columns = solved.mixtures
        return rows[self.action_of[0]] * columns[self.action_of[1]]

    def stakes(self, rewards: Floats, worth: Floats, chances: Floats, player: int) -> float:
        """A player's `stakes` in one step, without what its own actions cannot change.

        Args:
            worth: Each cell's reward and what follows it, give or take a sum for each state.
            chances: The share of the time that play spends in each cell.
        """
        overall, whole = stakes(rewards, chances), float(np.ptp(rewards))
        if not may_have_outliers(rewards):
            return overall
        mine, others = self.action_of[player], self.action_of[1 - player]
        order = np.lexsort((-sums(mine, chances)[mine], others))
        likeliest = order[np.unique(others[order], return_index=True)[1]][others]
        own = max(
            stakes_of_differences(abs(cells - cells[likeliest]) / whole, chances)
            for cells in (rewards, worth)
        )
        return cut_to_choices(overall, whole * own)

    def chances(self, mixture: Floats, player: int, state: int) -> list[float]:
        """One state's part of a player's mixtures."""
        starts = self.starts[player]
        return mixture[starts[state] : starts[state + 1]].tolist()

    def by_state(
        self, names: Sequence[str], mixture: Floats, player: int
    ) -> dict[str, list[float]]:
        return {name: self.chances(mixture, player, state) for state, name in enumerate(names)}


def stages_of(game: StochasticGame) -> Stages:
    """A game's stages, for value iteration."""
    return Stages([table.shape for table in game.tables], _USUAL_SWEEPS * game.rewards.shape[1])


def for_row(rewards: Floats, player: int) -> Floats:
    """A player's rewards as the table in which it is Row's aim to raise or Column's to lower them.

    The same call turns that table's values back into the player's.
    """
    return 1 - rewards if player else rewards
