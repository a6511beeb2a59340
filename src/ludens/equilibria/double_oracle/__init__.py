"""The double oracle (McMahan, Gordon and Blum 2003), for two players.

It solves the small table of the strategies found so far, adds each player's best reply to that
equilibrium, and ends when neither reply gains. The payoffs need not be zero-sum.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ludens.equilibria.cfr.targets import iteration_count
from ludens.equilibria.double_oracle.oracles import Mixture, Oracle, oracle_for
from ludens.equilibria.linear.matrix_games import safest_play
from ludens.equilibria.records import ONE_ONLY
from ludens.equilibria.two_players.lemke_howson import lemke_howson
from ludens.games import NormalForm
from ludens.games.numbers import Number
from ludens.games.profiles import assess, support
from ludens.results import Solution
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.limits.ratings import MAX_ORACLE_ITERATIONS

METHOD = "double-oracle"
_ROUNDING = 1e-10


@dataclass(frozen=True, kw_only=True)
class DoubleOracle:
    """How far a run came.

    Attributes:
        checked: Whether regret is measured against the whole game, and not only against the replies
            that the user's functions gave.
        sizes: How many pure strategies of each player were tried.
        history: Each iteration's number and regret.
        closest: The last profile, if it is not an equilibrium.
    """

    converged: bool
    checked: bool
    sizes: tuple[int, ...]
    history: tuple[tuple[int, float], ...]
    closest: Any = None

    @property
    def iterations(self) -> int:
        return len(self.history)


class _Restricted:
    """The table of the strategies found so far. Each cell is asked for once."""

    def __init__(self, oracle: Oracle) -> None:
        self.oracle = oracle
        self.strategies: tuple[list[Any], list[Any]] = [], []
        self.cells: list[list[Any]] = []
        for player, strategy in enumerate(oracle.start()):
            self.position(player, strategy)

    def position(self, player: int, strategy: Any) -> int:
        """The strategy's place in the table, to which it is added if it is new."""
        rows, columns = self.strategies
        for position, known in enumerate(self.strategies[player]):
            if self.oracle.are_same(known, strategy):
                return position
        if player == 0:
            self.cells.append([self.oracle.payoffs(strategy, column) for column in columns])
        else:
            for row, cells in zip(rows, self.cells, strict=True):
                cells.append(self.oracle.payoffs(row, strategy))
        self.strategies[player].append(strategy)
        return len(self.strategies[player]) - 1

    def game(self) -> NormalForm:
        cells = np.array(self.cells, object)
        are_floats = any(isinstance(payoff, float) for payoff in cells.flat)
        return NormalForm(np.moveaxis(cells.astype(float) if are_floats else cells, -1, 0))


def double_oracle(
    game: Any, method: str = METHOD, tolerance: float | None = None, iterations: int | None = None
) -> Solution[DoubleOracle]:
    most = MAX_ORACLE_ITERATIONS if iterations is None else iteration_count(iterations)
    oracle, budget, history, stopped = oracle_for(game), current_budget(), [], None
    restricted = _Restricted(oracle)
    table = restricted.game()
    try:
        for iteration in range(1, most + 1):
            budget.check()
            is_opposed = oracle.is_opposed(table)
            profile = safest_play(table, 0, _ROUNDING) if is_opposed else lemke_howson(table)
            mixtures = list(map(_mixture, restricted.strategies, profile))
            for player in 0, 1:
                restricted.position(player, oracle.reply(player, mixtures[1 - player]))
            before, table = table.shape, restricted.game()
            worth = assess(table, list(map(_padded, profile, table.shape)))
            last = mixtures, worth
            history.append((iteration, float(worth.regret)))
            budget.report(f"Iteration {iteration:,}, regret {float(worth.regret):.2g}")
            if table.shape == before or worth.regret <= (tolerance or oracle.enough):
                break
    except Stopped as stop:
        if not history:
            raise
        stopped = str(stop)
    found, converged = oracle.checked(*last, tolerance)
    details = DoubleOracle(
        converged=converged,
        checked=oracle.is_exhaustive,
        sizes=table.shape,
        history=tuple(history),
        closest=None if converged else found,
    )
    return Solution(
        game=game,
        concept="nash",
        equilibria=[found] if converged else [],
        method=METHOD,
        gap=ONE_ONLY,
        details=details,
        stopped=stopped,
    )


def _mixture(strategies: list[Any], weights: tuple[Number, ...]) -> Mixture:
    return [(strategies[position], weights[position]) for position in support(weights)]


def _padded(weights: tuple[Number, ...], size: int) -> tuple[Number, ...]:
    return weights + (0 * weights[0],) * (size - len(weights))
