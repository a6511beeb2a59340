"""The table in which each type is a player. Its Nash equilibria are the Bayes-Nash equilibria."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import lcm, prod

import numpy as np

from ludens.equilibria.typed.criteria import TypedProfile, agents, agents_in, by_player
from ludens.games import NormalForm
from ludens.games.numbers import Integers
from ludens.games.typed import TypedGame
from ludens.runtime.budget import Stopped
from ludens.runtime.limits.games import MAX_PLAYERS
from ludens.runtime.limits.typed import MAX_AGENT_CELLS


@dataclass(frozen=True)
class Searched:
    profiles: list[TypedProfile]
    complete: bool


def weighted_tables(game: TypedGame, weights: Sequence[int]) -> list[Integers]:
    """Each state's payoffs times its weight, as whole numbers in one unit."""
    common = lcm(*(table.denominator for table in game.tables))
    return [
        table.numerators.astype(object) * (weight * common // table.denominator)
        for table, weight in zip(game.tables, weights, strict=True)
    ]


def search_agent_form(game: TypedGame, weights: Sequence[int]) -> Searched | None:
    """The equilibria when states are likely in these proportions; None if the table is large."""
    from ludens.equilibria.many_players import search_supports, supports_are_few

    everyone = agents(game)
    shape = [game.shape[player] for player, _ in everyone]
    if len(shape) > MAX_PLAYERS or prod(shape) > MAX_AGENT_CELLS:
        return None
    payoffs = np.zeros((len(shape), *shape), object)
    for state, tables in enumerate(weighted_tables(game, weights)):
        present = [everyone.index(agent) for agent in agents_in(game, state)]
        spread = [size if axis in present else 1 for axis, size in enumerate(shape)]
        for axis, table in zip(present, tables, strict=True):
            payoffs[axis] += table.reshape(spread)
    form = NormalForm.from_integers(payoffs, int(np.abs(payoffs).max()) or 1)
    if not supports_are_few(form):
        return None
    search = search_supports(form, None)
    if search.stopped:
        raise Stopped(search.stopped)
    return Searched([by_player(game, profile) for profile in search.profiles], search.complete)
