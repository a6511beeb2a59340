"""`tabulate`: what an agent does everywhere in a tree, as a policy."""

from typing import Any

import numpy as np

from ludens.games.environments import TreePlay
from ludens.library.loading import load_tree
from ludens.library.policies import TreePolicy
from ludens.library.strategies import load_agent
from ludens.runtime.budget import Stopped, aside, limited
from ludens.runtime.outputs import File
from ludens.strategies.agents import Role
from ludens.strategies.calls.caller import ledger_for
from ludens.strategies.outside import whole_strategy


def tabulate(
    agent: Any, game: Any, *, max_calls: int | None = None, journal: File | None = None
) -> TreePolicy:
    """Ask an agent once at each information set, for a policy that `verify` and `save_policy` take.

    The agent has no past at any of them. If it answers with dice of its own, the policy is one
    throw of those.

    Example:
        >>> tabulate(lambda seen: seen.actions[0], "kuhn").strategies[0]["K"]
        (1.0, 0.0)
    """
    player, environment = load_agent(agent), TreePlay(tree := load_tree(game))
    roles = [Role(environment, seat, seat, is_once=True) for seat in range(len(tree.players))]
    options: Any = {"seed": 0, "estimate": False, "max_calls": max_calls, "journal": journal}
    ledger = ledger_for([player], [tree], **options)
    with limited():
        try:
            found = ledger.run(lambda: [whole_strategy(player, role) for role in roles]) or []
        except Stopped as stop:
            raise ledger.unanswered(stop) from None
    if (calls := ledger.calls()) and calls.unreadable:
        aside(str(calls))
    return TreePolicy(tree, np.array([chance for own in found for at in own for chance in at]))
