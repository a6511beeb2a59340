"""Logit equilibrium with an agent at each information set (McKelvey and Palfrey 1998).

A fit needs the principal branch in thousands of cases, so all of them climb in precision together.
The few whose branch turns back on the way are left to the tracer that `solve` uses.
"""

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.many_players.logit import LOST, Tracer
from ludens.games.numbers import Floats
from ludens.people.first_play.agents import Agents
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError

# Steps are in the logarithm of 1 + λ.
_FIRST_STEP, _SHORTEST_STEP = 0.7, 1e-4
# How far a probability may move in a step, and end up from where it was predicted.
_LONGEST_MOVE, _DRIFT = 0.3, 0.05
_CORRECTIONS, _POLISHES = 4, 8


def logit_equilibria(agents: Agents, utility: Floats, precisions: Floats) -> Floats:
    """``[move, case]``: the policy where each case's branch first reaches its precision."""
    logs = np.log(agents.uniform).repeat(len(precisions), axis=1)
    if agents.plans and agents.plans.is_solved_backwards:
        for _ in range(agents.plans.passes):
            logs = agents.log_logit(precisions * agents.values(utility, logs))
        return np.exp(logs)
    lost = _climb(agents, utility, logs, precisions)
    left = np.flatnonzero(~lost)
    for _ in range(_POLISHES):
        if len(left):
            change = _newton(agents, utility[:, left], logs[:, left], precisions[left])[0]
            logs[:, left] = agents.log_logit(logs[:, left] + change)
            left = left[~(np.abs(change).max(axis=0) < 1e-7)]
    for case in [*np.flatnonzero(lost), *left]:
        logs[:, case] = _traced(agents, utility[:, [case]], precisions[case])
    return np.exp(logs)


def _equations(
    agents: Agents, utility: Floats, logs: Floats, precisions: Floats
) -> tuple[Floats, Floats, Floats]:
    """The logit reply less the policy; its slope in λ; and minus each case's Jacobian."""
    values, slopes = agents.linearized(utility, logs)
    replies = agents.log_logit(precisions * values)
    chances = np.exp(replies)
    slopes -= agents.over_sets(chances[:, None] * slopes)
    jacobians = np.eye(agents.size) - (precisions * slopes).transpose(2, 0, 1)
    return replies - logs, values - agents.over_sets(chances * values), jacobians


def _newton(
    agents: Agents, utility: Floats, logs: Floats, precisions: Floats
) -> tuple[Floats, Floats, Floats]:
    """Newton's correction, the branch's slope in λ, and the Jacobians."""
    residuals, growth, jacobians = _equations(agents, utility, logs, precisions)
    sides = np.stack([residuals.T, growth.T], axis=2)
    try:
        changes, tangents = np.linalg.solve(jacobians, sides).T
    except np.linalg.LinAlgError:  # Exactly at a fork.
        changes, tangents = (np.linalg.pinv(jacobians) @ sides).T
    return changes, tangents, jacobians


def _climb(agents: Agents, utility: Floats, logs: Floats, precisions: Floats) -> NDArray[np.bool_]:
    """Move `logs` up each branch to near its goal, and say in which cases that failed."""
    goals, count = np.log1p(precisions), len(precisions)
    heights, steps, signs = np.zeros(count), np.full(count, _FIRST_STEP), np.ones(count)
    tangents = _equations(agents, utility, logs, heights)[1]
    while len(live := np.flatnonzero((heights < goals) & (steps >= _SHORTEST_STEP))):
        current_budget().check()
        targets = np.minimum(heights[live] + steps[live], goals[live])
        rise, own = np.expm1(targets) - np.expm1(heights[live]), utility[:, live]
        found = guess = agents.log_logit(logs[:, live] + rise * tangents[:, live])
        for _ in range(_CORRECTIONS):
            change, slopes, jacobians = _newton(agents, own, found, np.expm1(targets))
            before, found = found, agents.log_logit(found + change)
            if (settled := _distance(found, before) < 1e-3).all():
                break
        safe = settled & (_distance(found, guess) < _DRIFT)
        safe &= _distance(found, logs[:, live]) < _LONGEST_MOVE
        # A change of orientation is a jump to another branch, unless it survives a short step.
        orientations = np.linalg.slogdet(jacobians).sign
        crossed = (steps[live] < 10 * _SHORTEST_STEP) & (_distance(found, guess) < 1e-6)
        safe &= (orientations == signs[live]) | crossed
        taken = live[safe]
        logs[:, taken], tangents[:, taken] = found[:, safe], slopes[:, safe]
        steps[live] = np.where(safe, 2 * steps[live], (targets - heights[live]) / 3)
        heights[taken], signs[taken] = targets[safe], orientations[safe]
    return heights < goals


def _distance(first: Floats, second: Floats) -> Floats:
    return np.abs(np.exp(first) - np.exp(second)).max(axis=0)


class _Branch(Tracer):
    def __init__(self, agents: Agents, utility: Floats, until: float) -> None:
        super().__init__(agents.outcomes.shape, np.inf, until)
        self._agents, self._utility = agents, utility

    def equations(self, position: Floats, normal: Floats) -> tuple[Floats, Floats]:
        residuals, growth, jacobians = _equations(
            self._agents, self._utility, position[:-1, None], position[-1:]
        )
        return np.append(-residuals, 0), np.vstack([np.hstack([jacobians[0], -growth]), normal])


def _traced(agents: Agents, utility: Floats, precision: float) -> Floats:
    *_, last = _Branch(agents, utility, precision)
    if last.precision < precision:
        raise InputError(LOST)
    return last.position[:-1]
