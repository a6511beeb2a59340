"""Proper equilibria (Myerson 1978): those that survive when costlier mistakes are far rarer.

Every game has one, and every one is perfect. Strict, regular and completely mixed equilibria are
proper (van Damme 1991), so only the other perfect ones need a search.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import prod

from ludens.equilibria.listing import TableListing
from ludens.equilibria.nash import NashDetails, nash_equilibria
from ludens.equilibria.records import Equilibrium, assessed
from ludens.equilibria.refinements import tag_equilibria
from ludens.equilibria.refinements.rankings import (
    RankingSearch,
    has_strict_ranking,
    nearly_proper,
    proper_of_two,
)
from ludens.equilibria.refinements.regularity import Play, Reader
from ludens.equilibria.refinements.tags import PERFECT, with_tags
from ludens.games import NormalForm
from ludens.games.profiles import Profile, support
from ludens.results import Solution
from ludens.runtime.budget import Stopped, current_budget, half_the_time
from ludens.runtime.limits.tables import MAX_RANKED_ACTIONS, MAX_TREMBLING_PAYOFFS

PROPER = "proper"
_OVERHEAD = 1_000
_MANY_ACTIONS = 100
# Each payoff is multiplied by a weight that has about a digit for each action.
_MAX_DIGITS = 10**9


def proper(game: NormalForm, tolerance: float | None = None) -> Solution[NashDetails]:
    """At least one proper equilibrium, with all others that can be proved so.

    With two players the answer is exact, and small games are searched in full, inside segments too.
    The list is never `complete` if there are infinitely many. With more players, ties can defeat
    every proof. The answer is then the equilibrium next to a computed ε-proper profile, with
    ``"proper"`` in `undecided`. Adding a dominated action can change the perfect and the proper
    equilibria, since it is one more mistake to allow for.

    Example:
        >>> table = [[1, 0, -9], [0, 0, -7], [-9, -7, -7]]
        >>> result = proper(NormalForm([table, table]))
        >>> result.complete, [e.payoffs for e in result.equilibria]
        (True, [(Fraction(1, 1), Fraction(1, 1))])
    """
    with half_the_time():
        nash = _nash_candidates(game, tolerance)
    current_budget().report("Ranking mistakes by their cost")
    judge, complete, stopped = _Judge(game), False, nash.stopped
    doubtful: list[Equilibrium] = []
    guesses: list[Profile] = []
    try:
        candidates = list(filter(_may_be_perfect, nash.equilibria))
        if nash.complete and len(candidates) == 1:
            judge.found.append(candidates[0].strategies)
        else:
            doubtful = [equilibrium for equilibrium in candidates if not judge.admits(equilibrium)]
        if len(game.players) == 2:
            complete = _search_two(nash, judge.found, doubtful)
        else:
            complete = (
                nash.complete and not doubtful and (len(game.players) > 1 or len(candidates) == 1)
            )
            if not judge.found:
                guesses = _approach(game, judge, doubtful, tolerance)
    except Stopped as stop:
        stopped = str(stop)

    proved = {id(profile) for profile in judge.found}
    equilibria = [e for e in nash.equilibria if id(e.strategies) in proved]
    proved.difference_update(id(e.strategies) for e in equilibria)
    listing = TableListing(game, tolerance)
    listing.include([*(profile for profile in judge.found if id(profile) in proved), *guesses])
    equilibria += tag_equilibria(game, listing.simplest_first(), False)
    gap = "Each of these is proved to be proper, and there may be others."
    if guesses:
        gap = "This equilibrium is the best candidate, but it is not proved to be proper."
    return Solution(
        game=game,
        equilibria=tuple(_marked(e, proved=not guesses) for e in equilibria),
        complete=complete,
        method=nash.method,
        gap=gap,
        concept=PROPER,
        details=NashDetails(),
        stopped=stopped,
    )


def _nash_candidates(game: NormalForm, tolerance: float | None) -> Solution[NashDetails]:
    """A tree's many plans can tie in far more extreme equilibria than are worth listing."""
    if len(game.players) == 2 and max(game.shape) > _MANY_ACTIONS:
        one = nash_equilibria(game, "lemke-howson")
        if not all(Play(Reader(game), equilibrium).is_regular for equilibrium in one.equilibria):
            pure = nash_equilibria(game, "pure")
            return pure if pure.equilibria else one
    return nash_equilibria(game, tolerance=tolerance)


def _may_be_perfect(equilibrium: Equilibrium) -> bool:
    return PERFECT in equilibrium.tags + equilibrium.undecided


def _marked(equilibrium: Equilibrium, *, proved: bool) -> Equilibrium:
    if not proved:
        return replace(equilibrium, undecided=(*equilibrium.undecided, PROPER))
    return with_tags(equilibrium, PERFECT, PROPER)


class _Judge:
    """Collects in `found` the equilibria that a quick argument proves proper."""

    def __init__(self, game: NormalForm) -> None:
        self.found: list[Profile] = []
        self._reader = Reader(game)
        self._allowance: int = MAX_TREMBLING_PAYOFFS

    def admits(self, equilibrium: Equilibrium) -> bool:
        current_budget().check()
        play = Play(self._reader, equilibrium)
        shape = play.game.shape
        unplayed = max(size - len(own) for size, own in zip(shape, play.supports, strict=True))
        # A player with only one mistake to make has none to rank.
        admitted = bool(play.strict_cell) or (unplayed <= 1 and PERFECT in equilibrium.tags)
        admitted = admitted or play.is_regular
        if not admitted and play.exact and equilibrium.pure and self._allowance > 0:
            self._allowance -= sum(shape) * prod(shape) // 8 + prod(shape) + _OVERHEAD
            affordable = sum(shape) * prod(shape) <= _MAX_DIGITS
            admitted = affordable and has_strict_ranking(play.game, [a for (a,) in play.supports])
        if admitted:
            self.found.append(equilibrium.strategies)
        return admitted


def _search_two(
    nash: Solution[NashDetails], found: list[Profile], doubtful: Sequence[Equilibrium]
) -> bool:
    """Add what an exact search finds, and say whether that is all."""
    game, complete = nash.game, nash.components is not None
    search, open_ones = RankingSearch(game, found), set(map(id, doubtful))
    for component in nash.components or ():
        # A perfect equilibrium is a mixture of perfect extreme ones.
        corners = [e for k in component.equilibria if _may_be_perfect(e := nash.equilibria[k])]
        if len(corners) > 1 or open_ones.intersection(map(id, corners)):
            supports = [
                sorted({a for e in corners for a in support(e.strategies[p])}) for p in (0, 1)
            ]
            complete &= search.within(supports)
    if not found:
        MAX_RANKED_ACTIONS.require(sum(game.shape))
        prior = doubtful[0].strategies if doubtful else [[0] * size for size in game.shape]
        found.append(proper_of_two(game, prior))
    return complete


def _approach(
    game: NormalForm, judge: _Judge, doubtful: Sequence[Equilibrium], tolerance: float | None
) -> list[Profile]:
    """Add a limit of ε-proper profiles if one can be proved proper, or else give the likeliest."""
    guesses = []
    for profile in nearly_proper(game, tolerance):
        (equilibrium,) = tag_equilibria(game, [assessed(game, profile)], False)
        if judge.admits(equilibrium):
            return []
        if _may_be_perfect(equilibrium):
            guesses.append(profile)
    return [*guesses, *(equilibrium.strategies for equilibrium in doubtful)][:1]
