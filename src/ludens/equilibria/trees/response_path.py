"""The agent quantal response path, as a result for users."""

from dataclasses import dataclass

import numpy as np

from ludens.equilibria.many_players.logit import LOST
from ludens.equilibria.trees.agents import traced
from ludens.equilibria.trees.solution import Coverage, checked, is_equilibrium
from ludens.games.numbers import Floats
from ludens.games.trees import Tree
from ludens.results import Solution
from ludens.runtime.options import real_number


@dataclass(frozen=True, kw_only=True)
class ResponsePath(Coverage):
    """The principal branch of agent logit responses, whose end is the solution's equilibrium.

    Attributes:
        precisions: λ at each point, per unit of payoff. It falls where the branch bends back.
        policies: ``[point, move]``.
        precision: The λ that was asked for, or None for the limit.
    """

    precisions: Floats
    policies: Floats
    precision: float | None


def agent_response(
    tree: Tree, *, precision: float | None = None, tolerance: float | None = None
) -> Solution[ResponsePath]:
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
    return Solution(
        game=tree,
        concept="quantal-response",
        equilibria=tuple(ends),
        complete=False,
        method="logit",
        gap=gap,
        details=ResponsePath(
            precisions=precisions,
            policies=np.array([point.profile for point in points]),
            precision=precision,
        ),
        stopped=stopped,
    )
