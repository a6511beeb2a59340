"""Evolutionarily stable strategies, among the symmetric equilibria.

With more than two players, mutants meet groups drawn from the population (Palm 1984). Where the
players have different roles, only strict equilibria are stable (Selten 1980).
"""

from itertools import compress

import numpy as np

from ludens.equilibria.listing import TableListing
from ludens.equilibria.many_players.mixtures import at_stake, single_answer
from ludens.equilibria.many_players.symmetric import stable_shares
from ludens.equilibria.nash import NashDetails, nash_equilibria
from ludens.equilibria.records import Equilibrium
from ludens.equilibria.reduction import Reduction, undominated
from ludens.equilibria.refinements import tag_equilibria
from ludens.equilibria.refinements.stability import invasion_form, is_strictly_copositive
from ludens.equilibria.refinements.tags import STABLE, STRICT, symmetric_part, with_tags
from ludens.games import NormalForm
from ludens.games.profiles import action_values, pure_profiles, strict_equilibria, support
from ludens.results import Solution
from ludens.runtime.budget import current_budget

# Payoffs are rounded to this many parts of the stakes, and a margin of so many parts is no error.
_PARTS = 10**12
_MARGIN = 10**4


def evolutionarily_stable(game: NormalForm) -> Solution[NashDetails]:
    """The evolutionarily stable strategies, each as the equilibrium in which everyone plays it.

    There may be none. The list is complete for an asymmetric game, for a symmetric one with two
    actions, and for two players whose Nash equilibria are all known. With more players and actions,
    it holds the strategies for which groups with two mutants settle the matter, and is complete if
    every symmetric equilibrium is known and settled.

    Example:
        >>> hawk_dove = NormalForm([[[-2, 2], [0, 1]], [[-2, 0], [2, 1]]])
        >>> [e.strategies[0] for e in evolutionarily_stable(hawk_dove).equilibria]
        [(Fraction(1, 3), Fraction(2, 3))]
    """
    part = symmetric_part(undominated(game).core)
    current_budget().check()
    listing, complete, gap, stopped = TableListing(game, None), True, "", None
    if not part:
        listing.extend(pure_profiles(game, strict_equilibria(game)))
    elif len(game.players) > 2 and part.game.shape[0] == 2:
        for share in stable_shares(part.game):
            vector = np.tile([share, 1 - share], len(game.players))
            listing.include(map(part.lifted, single_answer(part.game, vector, None).profiles))
    else:
        nash = nash_equilibria(part.game)
        verdicts = [_is_stable(part.game, equilibrium) for equilibrium in nash.equilibria]
        listing.extend(part.lifted(e.strategies) for e in compress(nash.equilibria, verdicts))
        complete, stopped = nash.complete and None not in verdicts, nash.stopped
        if not nash.complete:
            gap = "Not every symmetric equilibrium may have been found, so there may be others."
        elif not complete:
            gap = "The stability of another symmetric equilibrium was neither proved nor refuted."
    tagged = tag_equilibria(game, listing.simplest_first(), False)
    return Solution(
        game=game,
        equilibria=tuple(with_tags(each, STABLE) for each in tagged),
        complete=complete and not listing.closest,
        method="symmetric" if part else "pure",
        gap=gap,
        concept="ess",
        details=NashDetails(closest=listing.closest),
        stopped=stopped,
    )


def _is_stable(game: NormalForm, equilibrium: Equilibrium) -> bool | None:
    """With more than two players, a mutant is judged by the groups with one other mutant."""
    profile = equilibrium.strategies
    if not Reduction(game, [range(size) for size in game.shape]).plays_alike(profile):
        return False
    if STRICT in equilibrium.tags or STABLE in equilibrium.tags:
        return True
    if len(game.players) == 2:
        return None if STABLE in equilibrium.undecided else False
    strategy = np.array(profile[0], dtype=np.float64)
    table = at_stake(game, np.tile(strategy, len(profile)))[0] * _PARTS
    while table.ndim > 2:
        table = table @ strategy
    values, played = table @ strategy, support(profile[0])
    tied = [a for a in np.flatnonzero(values > values.max() - _MARGIN).tolist() if a not in played]
    rows = [*played, *tied]
    form = invasion_form(np.vectorize(int, otypes=[object])(table[np.ix_(rows, rows)]))
    margin = _MARGIN * np.eye(len(form), dtype=np.int64)
    if is_strictly_copositive(form - margin, len(played) - 1):
        return True
    # An action that only seems tied cannot be held against the strategy.
    if equilibrium.exact:
        exact = action_values(game, profile, 0)
        tied = [action for action in tied if exact[action] < max(exact)]
    sure = [place for place, action in enumerate(rows[1:]) if action not in tied]
    invaded = is_strictly_copositive((form + margin)[np.ix_(sure, sure)], len(played) - 1) is False
    return False if invaded else None
