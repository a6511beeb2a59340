"""How far to search for a counterexample, and the check of one against the rules as written."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ludens.repeated.societies.formulas import History
from ludens.runtime.errors import quoted
from ludens.runtime.limits.societies import MAX_CHECKED_PLAYERS, MAX_CHECKED_ROUNDS, MAX_GATES
from ludens.strategies import Machine
from ludens.strategies.rules import Rule
from ludens.strategies.rules.plan import Node
from ludens.strategies.rules.syntax import LAST, ME, YOU

Follower = Rule | Machine

# By default, players beyond the rule's own witnesses are added only up to this cost.
_QUICK_GATES = 100_000
_MAX_DEFAULT_STATES = 50


class Bound(NamedTuple):
    """Every society of 2 to `players` players, and every history of up to `rounds` rounds."""

    players: int
    rounds: int


def bound_for(
    rule: Follower, partners: Sequence[Follower], players: int | None, rounds: int | None
) -> Bound:
    """The bound as given, with what is missing chosen from the rule and the partners it meets.

    There is a player for each player quantifier of the rule and of a partner. There is time for
    the rule to fill each of its windows twice, once to be provoked and once to fail to forgive.

    The players are `me`, `you`, one for each player quantifier, and two more, or up to five more if
    a partner has so many quantifiers. A costly rule gets just one more. The rounds are four, plus
    twice the rule's span, plus the longest span of a partner. A span adds up how far back the rule
    reads from `last` and from each round variable; for a machine it is the number of states, up to
    50. An announcement counts as part of its rule.

    Example:
        >>> bound_for(Rule("D(you, me, before(before(before(before(last)))))"), [], None, None)
        Bound(players=4, rounds=14)
    """
    if rounds is None:
        waiting = max(map(_span, partners), default=0)
        rounds = min(4 + 2 * _span(rule) + waiting, MAX_CHECKED_ROUNDS)
    everyone = [rule, *partners]
    if players is None:
        fewest = min(3 + _witnesses(rule), MAX_CHECKED_PLAYERS)
        players = min(2 + _witnesses(rule) + max([2, *map(_witnesses, partners)]), fewest + 4)
        players = min(players, MAX_CHECKED_PLAYERS)
        while players > fewest and max(_gates(f, players, rounds) for f in everyone) > _QUICK_GATES:
            players -= 1
    for follower in everyone:
        advice = (
            f"That is for {quoted(follower.name)} among {players} players for {rounds:,} rounds. "
            "Ask for fewer players or rounds."
        )
        MAX_GATES.require(_gates(follower, players, rounds), advice)
    return Bound(players, rounds)


def heard(followers: Sequence[Follower]) -> bool:
    """Whether announcements can change what any of them does."""
    return any(isinstance(own, Rule) and "S" in own.plan.relations for own in followers)


def _formulas(follower: Follower) -> list[list[Node]]:
    """The nodes of its rule, and those of its announcement."""
    rules = [follower, follower.announcement] if isinstance(follower, Rule) else []
    return [list(rule.plan.root.walk()) for rule in rules if rule]


def _witnesses(follower: Follower) -> int:
    return sum(len({n.variable for n in nodes if n.op == "some"}) for nodes in _formulas(follower))


def _span(follower: Follower) -> int:
    """The rounds it takes to set everything that the follower reads."""
    if isinstance(follower, Machine):
        return min(len(follower), _MAX_DEFAULT_STATES)
    windows: dict[tuple[int, str], int] = {}
    for number, nodes in enumerate(_formulas(follower)):
        for act in (node.act for node in nodes if node.op == "atom" and node.act.round):
            windows[number, act.round] = max(windows.get((number, act.round), 0), act.back + 1)
    return sum(windows.values())


def _gates(follower: Follower, players: int, rounds: int) -> float:
    if isinstance(follower, Machine):
        return 5.0 * len(follower) * players * rounds

    def inputs(node: Node) -> int:
        ranges = {"some": players, "ever": 2 if node.is_summary else rounds}
        return ranges.get(node.op, len(node.parts))

    return sum(
        inputs(node) * float(players) ** len(node.players - {"me"}) * rounds ** len(node.rounds)
        for nodes in _formulas(follower)
        for node in nodes
    )


class Deed(NamedTuple):
    """A defection (``D``) in a round, counted from 1, or one announced after it (``S``)."""

    round: int
    relation: str
    actor: int
    target: int


@dataclass(frozen=True)
class Counterexample:
    """Everything that a society did. Every move that is not among `deeds` was C."""

    players: int
    rounds: int
    deeds: frozenset[Deed]

    @property
    def names(self) -> list[str]:
        return [ME, YOU, *(f"p{number}" for number in range(3, self.players + 1))]

    def shows(self, event: Rule, followers: Sequence[Follower]) -> bool:
        """Whether the first players follow `followers` throughout, and the event ends it."""
        done, said = np.zeros((2, self.rounds + 1, self.players, self.players), bool)
        for when, relation, actor, target in self.deeds:
            (done if relation == "D" else said)[when - 1, actor, target] = True
        moves, words = np.packbits([done, said], axis=-1, bitorder="little")

        def holds(rule: Rule | None, me: int, you: Any, rounds: int, spoken: Any = words) -> Any:
            history = History(self.players, rounds, {"seen D": moves, "S": spoken})
            names = {ME: me, YOU: you, LAST: rounds - 1}
            return rule is not None and history.truth(rule.formula, names)

        for me, follower in enumerate(followers):
            others, states = np.delete(np.arange(self.players), me), 0
            for past in range(self.rounds):
                own, answers = done[past, me, others], done[past, others, me]
                if isinstance(follower, Rule):
                    followed = own == holds(follower, me, others, past)
                else:
                    followed = follower.outputs[states, 1 * own] > 0
                    states = follower.transitions[states, 1 * own, 1 * answers]
                if heard(followers):
                    # Nobody has heard this round's announcements when making them.
                    earlier = words * (np.arange(len(words)) < past)[:, None, None]
                    rule = follower.announcement if isinstance(follower, Rule) else None
                    followed &= said[past, me, others] == holds(rule, me, others, past + 1, earlier)
                if not followed.all():
                    return False
        return bool(holds(event, 0, 1, self.rounds))
