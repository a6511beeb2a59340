"""A game with types as one of groups: a group for each type of each class of like players.

Every player of the class has an agent in each of those groups. Once the types are drawn, the
agents who play are drawn from their groups without replacement. While each group plays one
strategy, that gives every type the expected payoff that it has in the game.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, reduce
from math import factorial, perm

import numpy as np

from ludens.equilibria.groups.counted import gap_in, searched
from ludens.equilibria.groups.tables import UNLIKE, plays_alike, segments_among
from ludens.equilibria.linear.matrix_games import own_rows
from ludens.equilibria.many_players.mixtures import blocks
from ludens.equilibria.signalling.cones import whole
from ludens.equilibria.typed.concepts import TypedDetails, solve_typed
from ludens.equilibria.typed.criteria import BAYES, TypedProfile, agents, assess, by_player
from ludens.equilibria.typed.listing import first_alike, weighted_tables
from ludens.games.counts import Counted, Counts
from ludens.games.numbers import Integers, narrowed
from ludens.games.profiles import Profile
from ludens.games.typed import TypedGame
from ludens.results import Solution
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.limits.groups import MAX_COUNTED_TYPE_PAYOFFS


class TypesByCounts(Counted):
    """Each group's payoffs are in a unit of its own.

    Args:
        firsts: For each player, the first one with whom it can trade places.
    """

    def __init__(self, game: TypedGame, firsts: Sequence[int]) -> None:
        self._game, self._firsts = game, firsts
        self._agents = [(player, kind) for player, kind in agents(game) if firsts[player] == player]
        self.groups = tuple(game.name_of(*own) for own in self._agents)
        self.sizes = tuple(firsts.count(player) for player, _ in self._agents)
        self.labels = tuple(game.actions[player] for player, _ in self._agents)
        self._parts = blocks(list(map(len, self.labels)))
        self._terms = cache(self._terms_of)

    def _group_of(self, player: int, kind: int) -> int:
        return self._agents.index((self._firsts[player], kind))

    def _terms_of(self, group: int) -> tuple[Counts, Integers]:
        """Each way to count the agents who are met, and the weighted payoffs summed over it."""
        game, (player, kind) = self._game, self._agents[group]
        assert game.prior
        tables, units = weighted_tables(game, whole(game.prior)), np.eye(self._parts[-1].stop)
        counts, payoffs = [], []
        for state in game.possible[player][kind]:
            current_budget().check()
            met = np.zeros((1, len(units)))
            for other, kinds in enumerate(game.types):
                if other != player:
                    own = units[self._parts[self._group_of(other, kinds[state])]]
                    met = (met[:, None] + own).reshape(-1, len(units))
            counts.append(met.astype(np.int64))
            payoffs.append(own_rows(tables[state][player], player).T)
        distinct, places = np.unique(np.concatenate(counts), axis=0, return_inverse=True)
        sums = np.zeros((len(distinct), game.shape[player]), object)
        np.add.at(sums, places.ravel(), np.concatenate(payoffs))
        return distinct, sums

    def _evaluated(self, group: int, others: Sequence[Counts]) -> tuple[Integers, int]:
        terms, sums = self._terms(group)
        # For each group and term: the orders of its agents in which those who are met come first.
        orders = [
            np.prod(np.frompyfunc(perm, 2, 1)(vectors[:, None], terms[:, part]), axis=2)
            * np.frompyfunc(factorial, 1, 1)(met - terms[:, part].sum(axis=1))
            for vectors, part, met in zip(others, self._parts, self.met_by(group), strict=True)
        ]
        table = np.zeros((*map(len, others), sums.shape[1]), object)
        for term, payoffs in enumerate(sums):
            current_budget().check()
            cases = [np.flatnonzero(own[:, term]) for own in orders]
            factors = [own[rows, term] for own, rows in zip(orders, cases, strict=True)]
            table[np.ix_(*cases)] += reduce(np.multiply.outer, [*factors, payoffs])
        return narrowed(table), 1

    def lifted(self, strategies: Profile) -> TypedProfile:
        played = [strategies[self._group_of(*own)] for own in agents(self._game)]
        return by_player(self._game, played)


def symmetric_with_types(
    game: TypedGame, method: str = "auto", tolerance: float | None = None, symmetric: bool = True
) -> Solution[TypedDetails]:
    """The Bayes-Nash equilibria in which like players of the same type play alike."""
    firsts = first_alike(game)
    groups = [[k for k, own in enumerate(firsts) if own == first] for first in set(firsts)]
    if len(groups) == len(firsts):
        raise InputError(UNLIKE)
    counted = TypesByCounts(game, firsts)
    is_small = counted.cells(counted.every_action) <= MAX_COUNTED_TYPE_PAYOFFS
    if len(firsts) > 2 and method == "auto" and game.prior and all(game.prior) and is_small:
        search, stopped = searched(counted)
        complete = search.complete and not stopped
        return Solution(
            game=game,
            concept=BAYES,
            equilibria=tuple(assess(game, BAYES, counted.lifted(own)) for own in search.found),
            complete=complete,
            method="counts",
            gap=f"The search ended early ({stopped})." if stopped else gap_in(search),
            details=TypedDetails(
                lacking=(), segments=() if complete else None, all_pure=search.all_pure
            ),
            stopped=stopped,
        )
    every = solve_typed(game, concept=BAYES, method=method, tolerance=tolerance)
    kept = [k for k, each in enumerate(every.equilibria) if plays_alike(each.strategies, groups)]
    return replace(
        every,
        equilibria=tuple(every.equilibria[k] for k in kept),
        details=replace(every.details, segments=segments_among(every.details.segments, kept)),
    )
