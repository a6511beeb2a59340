"""How many players and rounds a rule calls for, and what checking so many would cost."""

from collections.abc import Sequence
from typing import NamedTuple

from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.societies import MAX_CHECKED_PLAYERS, MAX_CHECKED_ROUNDS, MAX_GATES
from ludens.strategies import Machine
from ludens.strategies.rules import Rule
from ludens.strategies.rules.plan import Node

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
        if (gates := _gates(follower, players, rounds)) > MAX_GATES:
            raise InputError(
                f"Checking {quoted(follower.name)} among {players} players for {rounds:,} rounds "
                f"would take about {gates:.1e} logic gates, over the limit of {MAX_GATES:.0e}. "
                "Ask for fewer players or rounds."
            )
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
