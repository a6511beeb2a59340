"""A reply as a strategy that can be played, and in words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

import numpy as np

from ludens.games.numbers import Floats
from ludens.repeated.replies.mdp import Decisions, Positions
from ludens.results.values import counted, listed
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError
from ludens.strategies import Machine, Seat, Strategy

_VERBS = {"C": "cooperate", "D": "defect"}
_LONGEST_PATTERN = 8
_MAX_PHRASES = 4
_MAX_STATES_NAMED = 4
_LONGEST_TRACE = 1_000
# In a list of the moves of each round: the move depends on what has happened.
_DEPENDS = -1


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


def frequencies(decisions: Decisions, moves: Positions) -> Floats:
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


def in_words(opponent: Machine, decisions: Decisions, rules: Positions, seat: Seat) -> str:
    """What the reply does against its opponent. An endless match has a single rule."""
    moves, cycle = _traced(decisions, rules, seat.rounds)
    stretches = list(_stretches(moves))
    # An endless match needs a last pattern that outlasts the cycle, and so goes on for ever.
    settled = seat.rounds or (cycle and stretches[-1][1] >= cycle + _LONGEST_PATTERN)
    if settled and _DEPENDS not in moves and len(stretches) <= _MAX_PHRASES:
        return _script(stretches, seat)
    text = "follow the opponent's state and play as in the table"
    pattern, length = stretches[-1]
    ends = seat.rounds and len(pattern) == 1 and pattern[0] != _DEPENDS
    opening = rules[: len(rules) - length] if ends else rules
    if len(opening) and (opening == opening[0]).all() and len(opponent) <= _MAX_STATES_NAMED:
        phrases: list[str] = []
        for move in np.unique(opening[0]).tolist():
            states = np.flatnonzero(opening[0] == move).tolist()
            names = [repr(opponent.states[s]) if opponent.states else str(s) for s in states]
            where = "in state" if phrases else "while the opponent is in state"
            phrases.append(f"{_verb([move], seat)} {where} {listed(names, 'or')}")
        text = listed(phrases)
    return f"{text}, then {_verb(pattern, seat)} in the last {_rounds(length)}" if ends else text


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
        move = int(chosen[0]) if (chosen == chosen[0]).all() else _DEPENDS
        return move, frozenset(following.tolist())

    for number in range(rounds or _LONGEST_TRACE):
        budget.check()
        if not rounds and (earlier := seen.setdefault(states, number)) < number:
            return moves + moves[earlier:] * 2 * _LONGEST_PATTERN, number - earlier
        move, states = step(states, rules[number if rounds else 0].tobytes())
        moves.append(move)
    return moves, 0


def _stretches(moves: list[int]) -> Iterator[tuple[list[int], int]]:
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


def _script(stretches: list[tuple[list[int], int]], seat: Seat) -> str:
    phrases, last = [], len(stretches) - 1
    main = int(np.argmax([length for _, length in stretches])) if seat.rounds else last
    for position, (pattern, length) in enumerate(stretches):
        when = f" for {counted(length, 'round')}"
        if position == main:
            when = "" if position < last else " from then on" if last else " throughout"
        elif position in (0, last):
            when = f" in the {'last' if position else 'first'} {_rounds(length)}"
        phrases.append(_verb(pattern, seat) + when)
    return ", then ".join(phrases)


def _verb(pattern: Sequence[int], seat: Seat) -> str:
    labels = [seat.actions[move] for move in pattern]
    if len(labels) > 1:
        return f"repeat ({', '.join(labels)})"
    return _VERBS[labels[0]] if seat.actions == tuple(_VERBS) else f"play {labels[0]}"


def _rounds(count: int) -> str:
    return "round" if count == 1 else counted(count, "round")


def schedule(moves: Positions, actions: Sequence[str]) -> str:
    """One state's moves through the rounds, such as ``C in rounds 1-199; D in round 200``."""
    stretches = list(_stretches(moves.tolist()))
    if len(stretches) == 1 and len(stretches[0][0]) == 1:
        return actions[moves[0]]
    phrases, first = [], 1
    for pattern, length in stretches:
        span = f"round {first}" if length == 1 else f"rounds {first}-{first + length - 1}"
        turns = " in turn" * (len(pattern) > 1)
        phrases.append(f"{', '.join(actions[move] for move in pattern)}{turns} in {span}")
        first += length
    if len(phrases) > _MAX_PHRASES:
        phrases[2:-1] = ["…"]
    return "; ".join(phrases)


def longest_rule(moves: Positions) -> tuple[Positions, int, int]:
    """The rule that holds for the most rounds in a row, with its first and last round."""
    lengths = [len(list(run)) for _, run in groupby(rule.tobytes() for rule in moves)]
    longest = int(np.argmax(lengths))
    before = sum(lengths[:longest])
    return moves[before], before + 1, before + lengths[longest]
