"""The best of all strategies against one machine."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ludens.games.numbers import Floats
from ludens.games.rationals import fraction, rational
from ludens.numerics.mdp import Positions
from ludens.repeated.conditions import Conditions
from ludens.repeated.replies.field import Field, Score
from ludens.repeated.replies.mdp import IMPRECISE, Decisions, best_plan, best_policy
from ludens.repeated.replies.rationals import meant
from ludens.results.values import counted
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits import repeated as limits
from ludens.strategies import Machine, Seat, Strategy
from ludens.strategies.strategy import minimal

_LONGEST_PATTERN = 8
_LONGEST_TRACE = 1_000
# In a list of the moves of each round: the move depends on what has happened.
DEPENDS = -1

# Patterns of moves, each with the number of rounds for which it repeats.
Stretches = list[tuple[list[int], int]]


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Strategy):
    """Follows an opponent's state, and has a move for each state and number of rounds left.

    While more rounds are left than it was made for, or an unknown number, it uses its first rule.

    Attributes:
        moves: ``[round, state]``.
        targets: ``[state, own, other]``, the opponent's next state.
    """

    moves: Positions
    targets: Positions
    name: str

    def __repr__(self) -> str:
        return f"<Plan {self.name!r} for {counted(len(self.moves), 'round')}>"

    def start(self, seat: Seat) -> tuple[int, int]:
        if seat.shape != self.targets.shape[1:]:
            raise InputError("it is a reply for a game with other numbers of actions")
        return seat.rounds or 0, 0

    def probabilities(self, memory: tuple[int, int], seat: Seat) -> Sequence[float]:
        left, state = memory
        move = self.moves[-min(left, len(self.moves)), state]
        return [float(action == move) for action in range(seat.shape[0])]

    def update(self, memory: tuple[int, int], own: int, other: int, seat: Seat) -> tuple[int, int]:
        left, state = memory
        return left - (left > 1), int(self.targets[state, own, other])


def follower(opponent: Machine, rule: Positions, name: str) -> Machine:
    """The machine that follows the opponent's state and plays one move in each."""
    targets = opponent.transitions.swapaxes(1, 2)
    return Machine(np.eye(targets.shape[1])[rule], targets, name=name, states=opponent.states)


def plan_frequencies(decisions: Decisions, moves: Positions) -> Floats:
    """``[own, other]``: the share of rounds with each outcome, by playing a plan forwards."""
    budget, targets = current_budget(), decisions.targets.ravel()
    mass, total = np.eye(1, len(decisions))[0], np.zeros(decisions.payoffs.shape)
    for rule in moves:
        budget.check()
        flow = (mass[:, None] * decisions.execution[rule])[..., None] * decisions.opposition[
            :, None
        ]
        total += flow.sum(axis=0)
        mass = np.bincount(targets, flow.ravel(), len(decisions))
    return total / len(moves)


def _course(decisions: Decisions, rules: Positions, rounds: int | None) -> tuple[Stretches, bool]:
    """The reply's moves against its opponent, and whether those are all that it ever does."""
    moves, cycle = _traced(decisions, rules, rounds)
    stretches = list(stretches_of(moves))
    # An endless match needs a last pattern that outlasts the cycle, and so goes on for ever.
    settled = rounds or (cycle and stretches[-1][1] >= cycle + _LONGEST_PATTERN)
    return stretches, bool(settled) and DEPENDS not in moves


def _traced(decisions: Decisions, rules: Positions, rounds: int | None) -> tuple[list[int], int]:
    """The move of each round. An endless match is cut off, with the length of its cycle if seen."""
    budget, states = current_budget(), frozenset([0])
    moves: list[int] = []
    seen: dict[frozenset[int], int] = {}

    @lru_cache(_LONGEST_PATTERN)
    def step(states: frozenset[int], rule: bytes) -> tuple[int, frozenset[int]]:
        some = list(states)
        chosen = np.frombuffer(rule, rules.dtype)[some]
        own, other = decisions.execution[chosen] > 0, decisions.opposition[some] > 0
        following = decisions.targets[some][own[:, :, None] & other[:, None]]
        move = int(chosen[0]) if (chosen == chosen[0]).all() else DEPENDS
        return move, frozenset(following.tolist())

    for number in range(rounds or _LONGEST_TRACE):
        budget.check()
        if not rounds and (earlier := seen.setdefault(states, number)) < number:
            return moves + moves[earlier:] * 2 * _LONGEST_PATTERN, number - earlier
        move, states = step(states, rules[number if rounds else 0].tobytes())
        moves.append(move)
    return moves, 0


def stretches_of(moves: list[int]) -> Iterator[tuple[list[int], int]]:
    """Cut moves into patterns, each with the number of rounds for which it repeats."""
    start = 0
    while start < len(moves):
        best = moves[start : start + 1], 1
        for period in range(1, _LONGEST_PATTERN + 1):
            end = start + period
            while end < len(moves) and moves[end] == moves[end - period]:
                end += 1
            if end - start > max(best[1], 2 * period - 1):
                best = moves[start : start + period], end - start
        yield best
        start += best[1]


# Of the payoffs in play, between what the solver claims and what its reply is found to earn.
_AGREEMENT = 1e-8
# Rounds times transitions, up to which a plan is rechecked as a machine, as any entrant would be.
_LARGEST_UNFOLDED_PLAN = 2**13


@dataclass(frozen=True)
class Solved:
    """A solver's reply, and the mean that it claims on `Conditions.scales`.

    Attributes:
        rules: ``[round, state]``, the move in each of the opponent's states. A match without a
            fixed length has one row, for all rounds.
        stretches: The moves that it comes to make against the opponent.
        scripted: Whether those are the same in every match, and to its end.
    """

    opponent: Machine
    seat: Seat
    strategy: Strategy
    rules: Positions
    stretches: Stretches
    scripted: bool
    claim: float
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
    strategy: Strategy = Plan(rules, decisions.targets, name)
    if (rules == rules[0]).all():
        strategy = minimal(follower(opponent, rules[0], name))
    course, seat = _course(decisions, rules, conditions.rounds), conditions.seat(player)
    return Solved(opponent, seat, strategy, rules, *course, claim, method, optimal)


def _is_small(opponent: Machine) -> bool:
    few = len(opponent) <= limits.MAX_RATIONAL_STATES
    return few and opponent.transitions.size <= limits.MAX_RATIONAL_TRANSITIONS


def _check_size(opponent: Machine, rounds: int | None) -> None:
    name = quoted(opponent.name)
    limits.MAX_REPLY_ACTIONS.require(opponent.transitions.shape[2])
    if not rounds:
        limits.MAX_REPLY_STATES.require(len(opponent), f"Give a number of rounds for {name}.")
        return
    size = opponent.transitions.size
    most = min(limits.MAX_PLANNED_ROUNDS, limits.MAX_PLANNED_TRANSITIONS // size)
    advice = (
        f"A reply to {name} is planned for at most {most:,} rounds. For the long run, give inf."
    )
    limits.MAX_PLANNED_ROUNDS.require(rounds, advice)
    limits.MAX_PLANNED_TRANSITIONS.require(rounds * size, advice)


def unrestricted_reply(field: Field) -> tuple[Solved, Score]:
    """The best reply, and its score as evaluated apart from the solver."""
    (opponent,), conditions, player = field.machines, field.conditions, field.player
    best = solved(opponent, conditions, player)
    work = (conditions.rounds or 0) * opponent.transitions.size
    if work > _LARGEST_UNFOLDED_PLAN:
        decisions = Decisions.against(opponent, conditions, player, exact=False)
        shares = plan_frequencies(decisions, best.rules)[None]
    else:
        shares = field.shares(best.strategy.machine(conditions.seat(player)) or best.strategy)
    in_play = np.vdot(shares[0].T if player else shares[0], np.abs(conditions.scaled[player]))
    if not abs(field.merit(shares) - best.claim) <= _AGREEMENT * max(1, in_play):
        raise InputError(IMPRECISE)
    return best, field.score(best.strategy.name, shares)
