"""Safety-level, minimax-regret and competitive-ratio equilibria."""

from fractions import Fraction
from typing import Any

import numpy as np

from ludens.equilibria.linear import Program, maximize
from ludens.equilibria.typed.criteria import (
    RATIO,
    Agent,
    TypedProfile,
    agents,
    agents_in,
    best_guarantee,
    by_player,
    scores,
    values_in,
)
from ludens.equilibria.typed.dominance import reduced, undominated
from ludens.equilibria.typed.ex_post import ex_post
from ludens.equilibria.typed.homotopy import pure_and_mixed
from ludens.equilibria.typed.listing import Claim, TypedListing
from ludens.games.numbers import over_common_denominator
from ludens.games.profiles import Strategy, pure_strategy, support
from ludens.games.typed import TypedGame
from ludens.results.values import listed, number_text
from ludens.runtime.errors import quoted


def worst_case(game: TypedGame, listing: TypedListing) -> Claim:
    if forced := _forced(game, listing.concept):
        listing.extend([forced])
        return Claim("elimination", True, segments=())
    if all(len(states) == 1 for own in game.possible for states in own):
        # Everyone knows the state, and then every criterion asks for a best reply.
        claim = ex_post(game, listing)
        if claim.complete:
            return claim
    return pure_and_mixed(game, listing)


def ratio_fault(game: TypedGame) -> str | None:
    """Why payoffs cannot be compared by their ratios. Those of dominated actions are not."""
    if min(game.bounds)[0] > 0 or min(reduced(game, RATIO)[0].bounds)[0] > 0:
        return None
    for state, table in zip(game.states, game.tables, strict=True):
        for player, (low, _) in enumerate(table.bounds):
            if low <= 0:
                cell = np.unravel_index(table.comparable[player].argmin(), game.shape)
                played = listed([quoted(own[k]) for own, k in zip(game.actions, cell, strict=True)])
                return (
                    f"Competitive ratio needs positive payoffs, but {quoted(game.players[player])} "
                    f"gets {number_text(low, decimal=True)} in state {quoted(state)} from {played}."
                )
    return None


def _forced(game: TypedGame, concept: str) -> TypedProfile | None:
    """The only equilibrium, if dominance and unique replies to settled types settle every type."""
    everyone = agents(game)
    kept = undominated(game)
    settled: dict[Agent, Strategy] = {}
    while True:
        before = len(settled)
        for agent in everyone:
            if agent not in settled and len(kept[agent]) == 1:
                settled[agent] = pure_strategy(kept[agent][0], game.shape[agent[0]])
        # What stands in for a type that is not settled is never read.
        played = [settled.get(own) or pure_strategy(0, game.shape[own[0]]) for own in everyone]
        profile = by_player(game, played)
        if len(settled) == len(everyone):
            return profile
        known = set(settled)
        for player, kind in set(everyone) - known:
            states = game.possible[player][kind]
            if all(own in known for s in states for own in agents_in(game, s) if own[0] != player):
                values = [values_in(game, profile, player, state) for state in states]
                if reply := _only_reply(scores(concept, values)):
                    settled[player, kind], kept[player, kind] = reply, support(reply)
        if len(settled) == before:
            return None
        kept = undominated(game, kept)


def _only_reply(table: Any) -> tuple[Fraction, ...] | None:
    """The mixture of rows with the greatest least score, if no other does as well."""
    best = best_guarantee(table)
    losses = over_common_denominator((best.value - table).T)[0]
    for chance, unit in zip(best.rows, np.eye(len(table), dtype=np.int64), strict=True):
        if maximize(Program.over_mixtures(losses, unit)).value > chance:
            return None
    return best.rows
