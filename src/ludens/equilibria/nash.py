"""Nash equilibria of a table: the methods, and the choice among them by size.

A two-player table of middling size gets a trial of enumeration, which ends after about a second
of work (three with very many ties) or half the time limit. In a large symmetric game, a search for
symmetric equilibria takes the place of Lemke-Howson or the homotopy. A linear program's answer is
complete if the optimum is proved to be unique.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ludens.equilibria.listing import ListIsFull, TableListing, by_outcome
from ludens.equilibria.records import ONE_ONLY, Equilibrium, OutOfSteps, Search
from ludens.equilibria.reduction import Reduction, undominated
from ludens.equilibria.refinements import tag_equilibria
from ludens.equilibria.two_players.components import Component, components_of
from ludens.equilibria.two_players.enumeration import Enumeration
from ludens.equilibria.two_players.lemke_howson import lemke_howson, pivots_exactly
from ludens.equilibria.two_players.zero_sum import solve_zero_sum
from ludens.games import NormalForm
from ludens.games.profiles import Profile, pure_equilibria, pure_profiles
from ludens.results import Solution
from ludens.runtime.budget import Stopped, current_budget, half_the_time
from ludens.runtime.errors import InputError
from ludens.runtime.limits.tables import MAX_MIXED_ACTIONS
from ludens.runtime.names import choose

# A longer list begins with one equilibrium for each outcome, since few will read it all.
LONG_LIST = 100


@dataclass(frozen=True, kw_only=True)
class NashDetails:
    """What comes with a list of Nash equilibria, or with those that meet a refinement.

    A complete list for two players holds every extreme equilibrium, and all others lie in the
    segments between them. A short, complete list starts with those that use fewest actions. The
    list of a symmetric game holds a symmetric equilibrium by default. With two actions and up to 14
    players, it also has an example of each in which some players mix alike and the rest do not mix.

    Attributes:
        components: For a complete list of two players, its connected sets; otherwise None.
        closest: The best profile that a method offered but that missed the tolerance.
        outcomes: A list that is incomplete, or longer than 100, starts with the symmetric
            equilibria and then one for each further profile of payoffs. This is how many those
            are, and of a long list only they are printed. It is None for other lists.
    """

    components: tuple[Component, ...] | None = None
    closest: Equilibrium | None = None
    outcomes: int | None = None


class _Job:
    """One run. Each method fills `listing` and returns what it claims about the list."""

    def __init__(self, game: NormalForm, tolerance: float | None) -> None:
        self.game, self.tolerance = game, tolerance
        self.listing = TableListing(game, tolerance)
        self.method = "auto"
        # Equilibria that join the list if it lacks them, however the search ends.
        self.extras: list[Profile] = []

    @cached_property
    def undominated(self) -> Reduction:
        return undominated(self.game)

    @cached_property
    def core(self) -> Reduction:
        """What the methods that round are given. Mixtures can leave far less than `undominated`."""
        return self.undominated.core

    @cached_property
    def symmetric(self) -> Reduction | None:
        return self.core.symmetric()

    def auto(self) -> Search:
        count = len(self.game.players)
        if count == 1:
            self.pure()
            return Search((), complete=True)
        if count == 2:
            if whole := self._enumerate_if_quick():
                return whole
            one = self.linear_program if self.core.game.is_constant_sum else self.lemke_howson
            return self._pure_and(one, "enumeration")

        from ludens.equilibria.many_players import supports_are_few

        if sum(self.core.game.shape) > MAX_MIXED_ACTIONS:
            return self.pure()
        if supports_are_few(self.core.game):
            return self.supports()
        return self._pure_and(self.homotopy, "supports")

    def _enumerate_if_quick(self) -> Search | None:
        search = Enumeration(self.undominated)
        if not search.is_small or (not search.is_tiny and self.undominated.has_outliers):
            search = Enumeration(self.core)
        if search.is_small:
            return self._enumerate(search, trial=False)
        if search.is_worth_a_trial:
            with suppress(OutOfSteps, Stopped), half_the_time():
                return self._enumerate(search, trial=True)
            current_budget().check()
            self.listing = TableListing(self.game, self.tolerance)
        return None

    def _pure_and(self, one: Callable[[], Search], thorough: str) -> Search:
        self.pure()
        if one != self.linear_program:
            self.seek_symmetric()
        if self.extras:
            self.method, search = one.__name__.replace("_", "-"), Search(())
        else:
            search = one()
        self.extras += search.profiles
        if search.profiles and self.symmetric and one == self.linear_program:
            # In a symmetric constant-sum game, what is optimal for one player is for the other.
            optimum = tuple(search.profiles[0][0][action] for action in self.symmetric.kept[0])
            self.extras.append(self.symmetric.lifted((optimum, optimum)))
        gap = (
            "The game is too large to search in full by default: every pure equilibrium is "
            f"listed, but mixed ones may be missing. The method '{thorough}' looks for them all."
        )
        return replace(search, profiles=(), gap="" if search.complete else gap)

    def seek_symmetric(self) -> None:
        if part := self.symmetric:
            from ludens.equilibria.many_players import symmetric

            for search in symmetric.symmetric_equilibria, symmetric.partly_symmetric_equilibria:
                self.extras.extend(map(part.lifted, search(part.game)))

    def _on_core(self, method: str, solver: Callable[[NormalForm, float | None], Search]) -> Search:
        self.method = method
        search = solver(self.core.game, self.tolerance)
        gap = search.gap or ("" if search.complete else ONE_ONLY)
        return replace(search, profiles=list(map(self.core.lifted, search.profiles)), gap=gap)

    def pure(self) -> Search:
        self.method = "pure"
        self.listing.extend(_pure_profiles(self.game, self.listing.capacity))
        return Search((), gap="Every pure equilibrium is listed; mixed ones were not sought.")

    def enumeration(self) -> Search:
        self._needs_two_players("enumeration", "supports")
        return self._enumerate(Enumeration(self.core), trial=False)

    def _enumerate(self, search: Enumeration, *, trial: bool) -> Search:
        self.method = "enumeration"
        current_budget().report("Listing equilibria")
        self.listing.extend(search.profiles(trial=trial))
        return Search((), complete=True)

    def lemke_howson(self) -> Search:
        self._needs_two_players("lemke-howson", "homotopy")
        return self._on_core("lemke-howson", lambda game, _: Search([lemke_howson(game)]))

    def lemke_howson_alone(self) -> Search:
        """An exact path rounds nothing, and is far quicker than removing what mixtures dominate."""
        if pivots_exactly(self.undominated.game) and not self.undominated.has_outliers:
            self.core = self.undominated
        return self.lemke_howson()

    def linear_program(self) -> Search:
        self._needs_two_players("linear-program", "homotopy")
        core = self.core.game
        if not (self.game.is_constant_sum or (core.is_constant_sum and max(core.shape) > 1)):
            raise InputError(
                "The method 'linear-program' needs payoffs with the same sum in every cell. "
                "Try 'lemke-howson'."
            )
        return self._on_core("linear-program", solve_zero_sum)

    def supports(self) -> Search:
        from ludens.equilibria.many_players import search_supports

        self.seek_symmetric()
        return self._on_core("supports", search_supports)

    def homotopy(self) -> Search:
        from ludens.equilibria.many_players import one_equilibrium

        return self._on_core("homotopy", one_equilibrium)

    def logit(self) -> Search:
        from ludens.equilibria.many_players import logit_equilibrium

        return self._on_core("logit", logit_equilibrium)

    def _needs_two_players(self, method: str, instead: str) -> None:
        if len(self.game.players) != 2:
            raise InputError(f"The method '{method}' is for two players. Try '{instead}'.")


METHODS: dict[str, Callable[[_Job], Search]] = {
    "auto": _Job.auto,
    "enumeration": _Job.enumeration,
    "lemke-howson": _Job.lemke_howson_alone,
    "linear-program": _Job.linear_program,
    "pure": _Job.pure,
    "supports": _Job.supports,
    "homotopy": _Job.homotopy,
    "logit": _Job.logit,
}


def nash_equilibria(
    game: NormalForm, method: str = "auto", tolerance: float | None = None
) -> Solution[NashDetails]:
    """Run one of `METHODS` under the current budget, then check, tag and group what it finds."""
    job = _Job(game, tolerance)
    try:
        search = METHODS[choose("method", method, METHODS)](job)
        job.listing.extend(search.profiles)
    except Stopped as stop:
        search = Search((), stopped=str(stop))
    except ListIsFull:
        most = job.listing.capacity
        search = Search((), gap=f"The list ends at its limit of {most:,}, and there are more.")
        with suppress(Stopped):
            job.seek_symmetric()
    if not (search.complete and job.method == "supports"):
        job.listing.include(job.extras)
    complete = search.complete and not search.stopped and job.listing.closest is None
    equilibria, outcomes = job.listing.simplest_first(), None
    if len(equilibria) > LONG_LIST or (len(equilibria) > 1 and not complete):
        equilibria, outcomes = _by_payoffs(equilibria, job.symmetric)

    components = None
    if complete and (job.method == "enumeration" or len(equilibria) == 1):
        with suppress(Stopped):
            profiles = [record.strategies for record in equilibria]
            components = components_of(profiles) if len(game.players) == 2 else None
    current_budget().report("Testing refinements")
    tagged = tag_equilibria(
        game, equilibria, complete, assessor=job.listing.assessor, part=job.undominated
    )
    unfinished = any(record.undecided for record in tagged) or (
        job.method == "enumeration" and components is None
    )
    return Solution(
        game=game,
        concept="nash",
        equilibria=tagged,
        complete=complete,
        method=job.method,
        gap=search.gap,
        details=NashDetails(components=components, closest=job.listing.closest, outcomes=outcomes),
        stopped=search.stopped or (current_budget().stopped if unfinished else None),
    )


def _by_payoffs(
    equilibria: list[Equilibrium], symmetric: Reduction | None
) -> tuple[list[Equilibrium], int]:
    """`by_outcome`, where an outcome is everyone's payoffs. Symmetric play is favoured."""

    def rounded(found: Equilibrium) -> tuple[str, ...]:
        return tuple([f"{float(payoff) + 0.0:.11g}" for payoff in found.payoffs])

    def ratios(found: Equilibrium) -> Hashable:
        return tuple([payoff.as_integer_ratio() for payoff in found.payoffs])  # Quick to hash.

    are_exact = all(found.exact for found in equilibria)
    nearest = {} if are_exact else {rounded(e): ratios(e) for e in equilibria if e.exact}

    def outcome(found: Equilibrium) -> Hashable:
        return ratios(found) if found.exact else nearest.get(own := rounded(found), own)

    if not symmetric:
        return by_outcome(equilibria, outcome, mirrored=rounded)
    return by_outcome(
        equilibria,
        outcome,
        favoured=lambda found: symmetric.plays_alike(found.strategies),
        mirrored=lambda found: tuple(sorted(rounded(found))),
    )


def _pure_profiles(game: NormalForm, room: int) -> Iterator[Profile]:
    """If there is no room for all, one for each outcome comes first."""
    cells = pure_equilibria(game)
    if len(cells) > room:
        ranks = [np.unique(own[*cells.T], return_inverse=True)[1] for own in game.comparable]
        later = np.ones(len(cells), dtype=bool)
        later[np.unique(ranks, axis=1, return_index=True)[1]] = False
        cells = cells[later.argsort(kind="stable")]
    return pure_profiles(game, cells)
