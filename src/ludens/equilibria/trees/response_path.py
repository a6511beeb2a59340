"""The agent quantal response path, as a result for users."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ludens.equilibria.many_players.logit import LOST
from ludens.equilibria.response_views import path_blocks, path_chart, points_to_show
from ludens.equilibria.trees.agents import traced
from ludens.equilibria.trees.methods import is_equilibrium
from ludens.equilibria.trees.solution import TreeSolution, checked
from ludens.equilibria.trees.wording import strategy_text
from ludens.games.numbers import Floats
from ludens.games.trees import CHANCE, Tree
from ludens.games.trees.policies import behaviour_of
from ludens.results import Block, Figure
from ludens.runtime.options import real_number

_ROWS = 8


@dataclass(frozen=True, kw_only=True)
class AgentResponse(TreeSolution):
    """The principal branch of agent logit responses, and its end in `equilibria`.

    Attributes:
        precisions: λ at each point, per unit of payoff. It falls where the branch bends back.
        policies: ``[point, move]``.
        precision: The λ that was asked for, or None for the limit.
    """

    precisions: Floats
    policies: Floats
    precision: float | None

    def content(self) -> dict[str, Any]:
        path = [
            {"precision": precision, "strategies": behaviour_of(self.game, policy)}
            for precision, policy in zip(self.precisions, self.policies, strict=True)
        ]
        return {**super().content(), "path": path}

    def heading(self) -> str:
        return f"{self.game.heading()}: agent quantal response"

    def summary(self) -> str:
        if not self.equilibria:
            return "The path of noisy replies was not followed to its end."
        if self.precision is None:
            return "As the precision λ grows, play moves from uniform to this equilibrium."
        return f"At precision λ = {self.precision:g}, these noisy replies answer one another."

    def describe(self) -> Sequence[Block]:
        def strategy_at(point: int, player: int) -> str:
            return strategy_text(self.game, self.policies[point].round(3), player)

        points = np.linspace(0, self._shown() - 1, _ROWS, dtype=int)
        note = "At each set, an action is played in proportion to exp(λ × its expected payoff)."
        along = path_blocks(self.precisions, points, self.game.players, strategy_at, note)
        return [*super().describe(), *along]

    def figures(self) -> Sequence[Figure]:
        tree, shown = self.game, self._shown()
        sets = [s for s in range(tree.sets_of(CHANCE).start) if len(tree.moves_at(s)) > 1]
        if shown < 2 or not sets:
            return super().figures()
        choices = (
            (
                f"{tree.players[tree.owners[own]]} {tree.set_place(own)}",
                tree.actions(own),
                self.policies[:shown, tree.moves_at(own)],
            )
            for own in sets
        )
        title = "Agent quantal response path"
        chart = path_chart(title, self.precisions[:shown], choices, "information set")
        return [chart, *super().figures()]

    def _shown(self) -> int:
        """How many points of the path are worth showing."""
        if self.precision is not None:
            return len(self.precisions)
        return points_to_show(self.policies, _ROWS)


def agent_response(
    tree: Tree, *, precision: float | None = None, tolerance: float | None = None
) -> AgentResponse:
    """Trace agent logit responses from uniform play (McKelvey and Palfrey 1998).

    Args:
        precision: End where λ, per unit of payoff, first has this value; by default at the limit.
        tolerance: The regret allowed at the limit; by default 1e-6 of each player's stakes.
    """
    if precision is not None:
        precision = real_number("The precision", precision, 0)
    branch = traced(tree, common_unit=True, precision=np.inf if precision is None else precision)
    points, stopped = branch.true_points(), branch.stopped
    precisions, last = np.array([point.precision for point in points]) / branch.unit, points[-1]
    ends, gap = [], ""
    if precision is not None and last.precision == branch.until:
        beliefs = branch.agents.beliefs(last.position[:-1])[0]
        ends, precisions[-1] = [checked(tree, last.profile, beliefs=beliefs)], precision
    elif branch.ended:
        policy, beliefs = branch.limit(last)
        if is_equilibrium(tree, policy, tolerance):
            ends = [checked(tree, policy, beliefs=beliefs)]
        else:
            gap = "The end of the path misses the tolerance, so it is left out."
    elif not stopped:
        gap = LOST
    return AgentResponse(
        game=tree,
        concept="quantal-response",
        equilibria=tuple(ends),
        complete=False,
        method="logit",
        gap=gap,
        precisions=precisions,
        policies=np.array([point.profile for point in points]),
        precision=precision,
        stopped=stopped,
    )
