"""Dominant strategies, and the actions that no concept can use."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np

from ludens.equilibria.linear.matrix_games import own_rows
from ludens.equilibria.reduction import beaten_rows
from ludens.equilibria.typed.criteria import Agent, agents, agents_in, by_player
from ludens.equilibria.typed.listing import Claim, TypedListing
from ludens.games.profiles import pure_strategy
from ludens.games.typed import TypedGame
from ludens.results.values import abridged
from ludens.runtime.budget import current_budget

_MAX_NAMED = 4


def dominant(game: TypedGame, listing: TypedListing) -> Claim:
    """A mixture is best against everything exactly when each action in it is."""
    choices, lacking = [], []
    for player, kind in agents(game):
        current_budget().check()
        best = np.ones(game.shape[player], bool)
        for state in game.possible[player][kind]:
            rows = own_rows(game.tables[state].comparable[player], player)
            best &= (rows == rows.max(axis=0)).all(axis=1)
        choices.append([pure_strategy(k, len(best)) for k in np.flatnonzero(best).tolist()])
        if not best.any():
            lacking.append(game.name_of(player, kind))
    if lacking:
        who = abridged(lacking, _MAX_NAMED, "or")
        where = " in every state that it thinks possible" if len(game.states) > 1 else ""
        return Claim("comparison", True, f"No action of {who} is always a best reply{where}.", ())
    corners = listing.extend(by_player(game, each) for each in product(*choices))
    return Claim("comparison", True, segments=(corners,))


def undominated(
    game: TypedGame, start: Mapping[Agent, Sequence[int]] | None = None
) -> dict[Agent, list[int]]:
    """Each type's actions, after removing in turn those that another beats in all its states.

    Moving weight to the better action raises the payoff in every state and leaves the best
    payoff as it was, so it improves on every criterion.
    """
    kept = {own: list(start[own] if start else range(game.shape[own[0]])) for own in agents(game)}
    changed = True
    while changed:
        changed = False
        for agent, actions in kept.items():
            if len(actions) > 1:
                kept[agent] = _unbeaten(game, agent, kept)
                changed |= kept[agent] != actions
    return kept


def _unbeaten(game: TypedGame, agent: Agent, kept: Mapping[Agent, list[int]]) -> list[int]:
    player, kind = agent
    tables = []
    for state in game.possible[player][kind]:
        current_budget().check()
        cells = np.ix_(*(kept[each] for each in agents_in(game, state)))
        tables.append(own_rows(game.tables[state].comparable[player][cells], player))
    # Beside floats, long integers would be rounded.
    common = object if len({table.dtype for table in tables}) > 1 else None
    beaten = set(beaten_rows(np.hstack(tables, dtype=common)).tolist())
    return [action for row, action in enumerate(kept[agent]) if row not in beaten]
