"""The best of all strategies against one machine."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ludens.repeated.conditions import Conditions
from ludens.repeated.machine_views import (
    MAX_LISTED_STATES,
    mixture,
    state_diagram,
    state_label,
    unlisted,
)
from ludens.repeated.replies import plans
from ludens.repeated.replies.answers import Reply
from ludens.repeated.replies.field import Field, Score
from ludens.repeated.replies.mdp import (
    IMPRECISE,
    Decisions,
    Positions,
    best_plan,
    best_policy,
)
from ludens.repeated.replies.rationals import fraction, meant, rational
from ludens.results import Block, Figure, Table, Text
from ludens.results.values import number_text
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits import repeated as limits
from ludens.strategies import Machine, Strategy
from ludens.strategies.unfolding import minimal

# Of the payoffs in play, between what the solver claims and what its reply is found to earn.
_AGREEMENT = 1e-8
# Rounds times transitions, up to which a plan is rechecked as a machine, as any entrant would be.
_LARGEST_UNFOLDED_PLAN = 2**13


@dataclass(frozen=True, kw_only=True)
class UnrestrictedReply(Reply):
    """The best reply to one machine.

    Attributes:
        rules: ``[round, state]``, the move in each of the opponent's states. A match without a
            fixed length has one row, for all rounds.
        method: How it was found.
    """

    rules: Positions
    method: str

    def content(self) -> Mapping[str, Any]:
        changes = np.flatnonzero((self.rules[1:] != self.rules[:-1]).any(axis=1)) + 1
        actions, opponent = self.seat.actions, self.field.machines[0]
        rules = [
            {"from_round": first + 1, "moves": [actions[move] for move in self.rules[first]]}
            for first in [0, *changes.tolist()]
        ]
        states = [opponent.state_name(state) for state in range(len(opponent))]
        return {**super().content(), "method": self.method, "states": states, "rules": rules}

    def _explanation(self, score: Score) -> list[Block]:
        opponent, seat = self.field.machines[0], self.seat
        rows = [
            [
                state_label(opponent, state),
                mixture(opponent.outputs[state].tolist(), seat.other_actions),
                plans.schedule(self.rules[:, state], seat.actions),
            ]
            for state in range(min(len(opponent), MAX_LISTED_STATES))
        ]
        claim = "no strategy earns more"
        if not self.optimal:
            claim += ", unless by waiting for luck too rare for floating point to see"
        note = f"Found by {self.method}.{unlisted(opponent)}"
        return [
            Text(f"{self.summary[0].upper()}{self.summary[1:]}.", "lead"),
            Text(
                f"That earns {number_text(score.payoff)} a round {self._terms()}, and {claim}. "
                f"The opponent gets {number_text(score.opponent_payoffs[0])}."
            ),
            Table("", ["Opponent's state", "It plays", "Reply"], rows, note=note),
        ]

    def figures(self) -> Sequence[Figure]:
        opponent, conditions = self.field.machines[0], self.field.conditions
        rule, first, last = plans.longest_rule(self.rules)
        title = "The reply"
        if last - first + 1 < len(self.rules):
            title += f" in rounds {first} to {last}" if first < last else f" in round {first}"
        machine = minimal(plans.follower(opponent, rule, title))
        theirs = state_diagram(opponent, conditions.seat(1 - self.field.player), opponent.name)
        return [state_diagram(machine, self.seat, title, name="reply"), theirs]


@dataclass(frozen=True)
class Solved:
    """A solver's reply, and the mean that it claims on `Conditions.scales`."""

    strategy: Strategy
    rules: Positions
    claim: float
    summary: str
    method: str
    optimal: bool


def solved(opponent: Machine, conditions: Conditions, player: int) -> Solved:
    """Solve the decision process that the opponent sets the player."""
    _check_size(opponent, conditions.rounds)
    decisions = Decisions.against(opponent, conditions, player, exact=False)
    optimal = True
    if conditions.rounds:
        (rules, claim), method = best_plan(decisions, conditions.rounds), "backward induction"
    elif _is_small(opponent):
        exactly = Decisions.against(opponent, conditions, player, exact=True)
        policy, means = best_policy(exactly, rational(meant(conditions.continuation)))
        origin, unit = conditions.scales[player]
        rules, claim = policy[None], float((fraction(means[0]) - origin) / (unit or 1))
        method = "policy iteration in rational arithmetic"
    else:
        policy, means = best_policy(decisions, conditions.continuation)
        rules, claim, method = policy[None], means[0], "policy iteration in floating point"
        # In the long run a chance too small for floats could still lead to a better closed class.
        certain = opponent.deterministic and not conditions.noise
        optimal = not conditions.is_limit or certain or bool(claim >= means.max() - _AGREEMENT)
    name = f"reply-to-{opponent.name}"
    strategy: Strategy = plans.Plan(rules, decisions.targets, name)
    if (rules == rules[0]).all():
        strategy = minimal(plans.follower(opponent, rules[0], name))
    summary = plans.in_words(opponent, decisions, rules, conditions.seat(player))
    return Solved(strategy, rules, claim, summary, method, optimal)


def _is_small(opponent: Machine) -> bool:
    few = len(opponent) <= limits.MAX_RATIONAL_STATES
    return few and opponent.transitions.size <= limits.MAX_RATIONAL_TRANSITIONS


def _check_size(opponent: Machine, rounds: int | None) -> None:
    name = quoted(opponent.name)
    if opponent.transitions.shape[2] > limits.MAX_REPLY_ACTIONS:
        raise InputError(f"A reply chooses among at most {limits.MAX_REPLY_ACTIONS} actions.")
    if not rounds and len(opponent) > limits.MAX_REPLY_STATES:
        raise InputError(
            f"Strategy {name} has {len(opponent):,} states. Without a fixed number of rounds the "
            f"limit is {limits.MAX_REPLY_STATES:,}."
        )
    most = min(
        limits.MAX_PLANNED_ROUNDS, limits.MAX_PLANNED_TRANSITIONS // opponent.transitions.size
    )
    if rounds and rounds > most:
        raise InputError(
            f"A reply to {name} is planned for at most {most:,} rounds. "
            "For the long run, give inf rounds."
        )


def unrestricted_reply(field: Field) -> UnrestrictedReply:
    (opponent,), conditions, player = field.machines, field.conditions, field.player
    best = solved(opponent, conditions, player)
    work = (conditions.rounds or 0) * opponent.transitions.size
    if work > _LARGEST_UNFOLDED_PLAN:
        decisions = Decisions.against(opponent, conditions, player, exact=False)
        shares = plans.frequencies(decisions, best.rules)[None]
    else:
        shares = field.shares(best.strategy.machine(conditions.seat(player)) or best.strategy)
    in_play = np.vdot(shares[0].T if player else shares[0], np.abs(conditions.scaled[player]))
    if not abs(field.merit(shares) - best.claim) <= _AGREEMENT * max(1, in_play):
        raise InputError(IMPRECISE)
    return UnrestrictedReply(
        field=field,
        strategy=best.strategy,
        summary=best.summary,
        score=field.score(best.strategy.name, shares),
        optimal=best.optimal,
        rules=best.rules,
        method=best.method,
    )
