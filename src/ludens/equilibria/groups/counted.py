"""A `GroupGame`'s symmetric equilibria, and its pure ones up to renaming."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, cached_property
from itertools import chain
from math import prod
from typing import Any

import numpy as np

from ludens.equilibria.many_players.alike import AlikeSearch
from ludens.equilibria.records import Equilibrium, mixture_text
from ludens.games.counts import (
    Census,
    Counted,
    arrangements,
    count_vectors,
    ranks_with_one_more,
    ways,
)
from ludens.games.description import numbered
from ludens.games.formulas import rounded
from ludens.games.groups import GroupGame
from ludens.games.profiles import Assessment, Strategy, pure_strategy, support
from ludens.games.trees.notation import per_player, placed, positions
from ludens.games.validation import is_list
from ludens.results import Solution
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.errors import quoted
from ludens.runtime.limits.groups import MAX_COUNTED_EQUILIBRIA, MAX_COUNTED_PAYOFFS
from ludens.runtime.limits.tables import MAX_LISTED_PROBABILITIES


@dataclass(frozen=True, kw_only=True)
class GroupEquilibrium(Equilibrium):
    """One equilibrium, which stands for all that differ from it by renaming a group's members.

    It has `strategies` and `payoffs` for every player, as in a table.

    Attributes:
        census: For each group, how many of its members play each strategy.
        renamings: How many equilibria it stands for, itself included.
        choices: Each move's value, or its mixed strategy in words.
    """

    census: Census = field(compare=False)
    game: GroupGame = field(compare=False, repr=False)

    @property
    def pure(self) -> bool:
        return all(len(support(strategy)) == 1 for own in self.census for strategy in own)

    @property
    def symmetric(self) -> bool:
        return all(len(own) == 1 for own in self.census)

    @cached_property
    def renamings(self) -> int:
        """How many equilibria it stands for, itself included."""
        return prod(arrangements(list(own.values())) for own in self.census)

    @cached_property
    def choices(self) -> dict[str, Any]:
        """Each move's value, or its mixture in words. Members who differ each have an entry."""
        found: dict[str, Any] = {}
        for move, own in zip(self.game.moves, self.census, strict=True):
            values: list[Any] = []
            for strategy, count in own.items():
                first, *rest = (move.choices.values[k] for k in support(strategy))
                is_number = not rest and first.operation != "label"
                value = rounded(first) if is_number else mixture_text(move.choices.labels, strategy)
                values += [value] * (count if len(own) > 1 else 1)
            names = [numbered(move.name, k) for k in range(len(values))]
            found.update(zip(names if len(own) > 1 else [move.name], values, strict=True))
        return found


@dataclass(frozen=True, kw_only=True)
class GroupDetails:
    """What comes with a list in which the symmetric equilibria are first.

    The solution is `complete` if strict dominance solves the game or, when only symmetric
    equilibria were asked for, if all of those are listed. If there are too many ways to count the
    others' actions, as in a beauty contest on 0 to 100 for five, only the symmetric pure equilibria
    and some that mix neighbouring actions are sought.

    Attributes:
        groups: The positions of the players of each group. A lone player is a group of one.
        symmetric_only: Whether no others were sought.
        too_large: Whether that is for the game's size, and not at the user's request.
        all_symmetric: Whether it is proved that every (extreme) symmetric one is listed.
        all_symmetric_pure: The same for the symmetric ones that are pure.
        all_pure: The same for all pure ones, up to renaming.
        continuum: Whether infinitely many symmetric ones were met.
        segments: Positions in the list, such that every mixture of them is an equilibrium too.
    """

    groups: Sequence[Sequence[int]]
    symmetric_only: bool = True
    too_large: bool = False
    all_symmetric: bool
    all_symmetric_pure: bool
    all_pure: bool = False
    continuum: bool = False
    segments: Sequence[Sequence[int]] | None = ()


def searched(game: Counted, *, mixed: bool = True) -> tuple[AlikeSearch, str | None]:
    """The search for symmetric equilibria, and the budget's reason if that ended it."""
    search = AlikeSearch(game)
    current_budget().report("Seeking symmetric equilibria")
    try:
        current_budget().check()
        search.run(mixed=mixed)
    except Stopped as stop:
        return search, str(stop)
    return search, None


def gap_in(search: AlikeSearch) -> str:
    """Why the symmetric equilibria may be incomplete."""
    if search.continuum:
        return "The symmetric equilibria form a continuum, and only a few of them are listed."
    if not search.all_pure:
        return f"The list ends at its limit of {MAX_COUNTED_EQUILIBRIA:,}."
    if search.untried:
        return "Not every support could be tried, so symmetric mixed equilibria may be missing."
    if search.unsettled:
        return "Not every mixture could be ruled out, so symmetric mixed equilibria may be missing."
    return ""


def group_equilibria(
    game: GroupGame, method: str = "auto", symmetric: bool = False
) -> Solution[GroupDetails]:
    """Under the current budget. The other method is ``"pure"``."""
    search, stopped = searched(game, mixed=method != "pure")
    found = [_checked(game, game.alike(profile)) for profile in search.found[: _room(game)]]
    fits, gaps = len(found) == len(search.found), [gap_in(search)]
    all_pure, lists_all = False, game.cells(search.kept) <= MAX_COUNTED_PAYOFFS and not symmetric
    try:
        for census in _pure_censuses(game, search.kept) if lists_all and not stopped else ():
            if not (fits := fits and len(found) < _room(game)):
                break
            current_budget().check()
            found.append(_checked(game, census))
        all_pure = lists_all and fits and not stopped
    except Stopped as stop:
        stopped = str(stop)
    if not fits:
        gaps.append(f"The list ends at its limit of {len(found):,}, and there are more.")
    all_symmetric = search.complete and len(found) >= len(search.found)
    # A game that dominance solves has no other equilibrium of any kind.
    complete = all_symmetric and (symmetric or all(len(own) == 1 for own in search.kept))
    if method == "pure":
        gaps[0] = "Mixed equilibria were not sought."
    elif lists_all and not complete:
        gaps.append("Asymmetric mixed equilibria were not sought.")
    details = GroupDetails(
        groups=game.members,
        symmetric_only=not lists_all,
        too_large=not (symmetric or lists_all),
        all_symmetric=all_symmetric,
        all_symmetric_pure=search.all_pure and len(found) >= len(search.found),
        all_pure=all_pure,
        continuum=search.continuum,
    )
    return Solution(
        game=game,
        concept="nash",
        equilibria=tuple(found),
        complete=complete and not stopped,
        method="pure" if method == "pure" else "counts",
        gap=" ".join(filter(None, gaps)),
        details=details,
        stopped=stopped,
    )


def _room(game: GroupGame) -> int:
    each = sum(size * len(own) for size, own in zip(game.sizes, game.labels, strict=True))
    return min(MAX_COUNTED_EQUILIBRIA, max(MAX_LISTED_PROBABILITIES // each, 10))


def _checked(game: GroupGame, census: Census) -> GroupEquilibrium:
    worth = game.worth(census)
    played = [
        (s, worth[k][s][0], count) for k, own in enumerate(census) for s, count in own.items()
    ]
    return GroupEquilibrium(
        tuple(chain(*([strategy] * count for strategy, _, count in played))),
        tuple(chain(*([payoff] * count for _, payoff, count in played))),
        max(gain for own in worth for _, gain in own.values()),
        census=census,
        game=game,
    )


def _pure_censuses(game: GroupGame, kept: Sequence[Sequence[int]]) -> Iterator[Census]:
    """The pure equilibria in which some like players differ. No other action is a best reply."""
    shape, strategy = list(map(len, kept)), cache(pure_strategy)
    stays = np.ones(list(map(ways, game.sizes, shape)), bool)
    for group, (size, actions) in enumerate(zip(game.sizes, shape, strict=True)):
        table = game.earnings(group, game.vectors(group, kept))[0][..., kept[group]]
        *cell, own = np.nonzero(table < table.max(axis=-1, keepdims=True))
        cell[group] = ranks_with_one_more(count_vectors(size - 1, actions))[cell[group], own]
        stays[*cell] = False
    ranks = np.argwhere(stays)[::-1][: 2 * MAX_COUNTED_EQUILIBRIA + 1]
    for counts in zip(*map(count_vectors, game.sizes, shape, ranks.T), strict=True):
        census = [
            {strategy(actions[k], len(labels)): int(own[k]) for k in support(own)}
            for own, actions, labels in zip(counts, kept, game.labels, strict=True)
        ]
        if any(len(own) > 1 for own in census):
            yield census


def assess_groups(game: GroupGame, strategies: Any) -> Assessment:
    """Judge a strategy for each player, or one for each group."""
    given = [strategies] if isinstance(strategies, str) else strategies
    by_group = not (is_list(given) or isinstance(given, Mapping)) or len(given) != len(game.players)
    names = game.groups if by_group else game.players
    lists = list(map(positions, game.labels))
    parts = names, lists if by_group else game.per_player(lists), per_player(names, given)
    profile: Sequence[Strategy] = [
        _as_given(placed(quoted(name), "action", own, len(own), play))
        for name, own, play in zip(*parts, strict=True)
    ]
    profile = game.per_player(profile) if by_group else profile
    worth = game.worth([Counter(profile[own.start : own.stop]) for own in game.members])
    pairs = zip(game.per_player(worth), profile, strict=True)
    payoffs, gains = zip(*(own[strategy] for own, strategy in pairs), strict=True)
    return Assessment(payoffs, gains)


def _as_given(strategy: Sequence[Fraction]) -> Strategy:
    """Probabilities of so many digits were floats."""
    is_rounded = max(chance.denominator for chance in strategy) > 10**12
    return tuple(map(float, strategy) if is_rounded else strategy)
