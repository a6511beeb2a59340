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
    """Record what an agent plays at every information set of a tree.

    The agent is asked once at each set, with no memory of earlier play. If it randomises by itself
    instead of returning probabilities, the record holds just one sample of its choices.

    Args:
        agent: An agent, or anything that `load_agent` takes, such as a function.
        game: A tree, or a game that converts to one.
        max_calls: Stop after so many calls to an outside agent.
        journal: A file that keeps an outside agent's answers, so that a run can resume.

    Returns:
        A policy that `verify` and `save_policy` take. Its `strategies` map each player's
        information sets to probabilities.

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
