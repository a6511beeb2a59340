"""The solution concepts for typed games: which solver each gets, and the order of its list."""

from dataclasses import dataclass, replace
from typing import Any

from ludens.equilibria.listing import ListIsFull
from ludens.equilibria.records import Equilibrium
from ludens.equilibria.typed.bayes import bayes_nash
from ludens.equilibria.typed.criteria import (
    BAYES,
    DOMINANT,
    EX_POST,
    PRIOR_FREE,
    RATIO,
    Agent,
    agents,
)
from ludens.equilibria.typed.dominance import dominant, reduced
from ludens.equilibria.typed.ex_post import ex_post
from ludens.equilibria.typed.listing import Claim, TypedListing
from ludens.equilibria.typed.worst_case import ratio_fault, worst_case
from ludens.games import NormalForm
from ludens.games.typed import TypedGame
from ludens.results import Solution
from ludens.results.values import listed
from ludens.runtime.budget import Stopped
from ludens.runtime.errors import InputError
from ludens.runtime.limits.typed import MAX_EQUILIBRIA

_STRATEGIES_IN_A_LONG_LIST = 120


@dataclass(frozen=True, kw_only=True)
class TypedDetails:
    """What comes with a typed game's list. If that is complete and empty, no equilibrium exists.

    A long list starts with any symmetric equilibria, and then one for each profile of payoffs. Of a
    continuum without `segments`, a few points are listed. Irrational equilibria are floats, whose
    regret is by default within 1e-6 of the player's stakes, or within 1e-6 for a ratio.

    Attributes:
        lacking: The types that have no dominant action, where that is why none exists.
        segments: Groups of positions in the list, such that every mixture of a group's members is
            an equilibrium too. None if they were not worked out.
        all_pure: Whether it is proved that every pure equilibrium is listed.
    """

    lacking: tuple[Agent, ...]
    segments: tuple[tuple[int, ...], ...] | None
    all_pure: bool


@dataclass(frozen=True)
class WithOneState:
    """A table's solution as that of a typed game with one state."""

    typed: Solution[TypedDetails]


def long_list(game: TypedGame) -> int:
    """A longer list begins with one equilibrium for each outcome, since few will read it all."""
    return max(1, _STRATEGIES_IN_A_LONG_LIST // len(agents(game)))


def solve_typed(
    game: TypedGame, *, concept: str, method: str = "auto", tolerance: float | None = None
) -> Solution[TypedDetails]:
    """The equilibria under one concept, within the current budget."""
    if concept == BAYES and game.prior is None:
        raise InputError(
            "The game has no prior, so it has no Bayes-Nash equilibrium. Choose --concept "
            f"{listed(PRIOR_FREE, 'or')}; `ludens analyze` sets them side by side."
        )
    listing, stopped = TypedListing(game, concept, tolerance), None
    try:
        if concept == RATIO and (fault := ratio_fault(game)):
            raise InputError(fault)
        # A dominant action must be best against dominated ones too.
        if concept != DOMINANT:
            listing.solved, listing.widen = reduced(game, concept)
        if concept == BAYES:
            claim = bayes_nash(listing.solved, listing, method)
        else:
            solver = {DOMINANT: dominant, EX_POST: ex_post}.get(concept, worst_case)
            claim = solver(listing.solved, listing)
    except Stopped as stop:
        stopped, claim = str(stop), Claim(method, gap=f"The search ended early ({stop}).")
    except ListIsFull:
        claim = Claim(method, gap=f"The list ends at its limit of {MAX_EQUILIBRIA:,}.")
    if listing.closest:
        gap = "A profile missed the tolerance and is left out."
        claim = replace(claim, complete=False, gap=gap, segments=None)
    found, order = listing.equilibria, list(range(len(listing.equilibria)))
    if len(found) > long_list(game):
        order = listing.outcomes_first()
    elif not claim.segments:
        order.sort(key=lambda position: not found[position].pure)
    places = {old: new for new, old in enumerate(order)}
    details = TypedDetails(
        lacking=claim.lacking,
        segments=claim.segments
        and tuple(tuple(sorted(places[k] for k in own)) for own in claim.segments if len(own) > 1),
        all_pure=(claim.complete or listing.all_pure) and not listing.closest,
    )
    return Solution(
        game=game,
        concept=concept,
        equilibria=tuple(found[position] for position in order),
        complete=claim.complete,
        method=claim.method,
        gap="" if claim.complete else claim.gap,
        details=details,
        stopped=stopped,
    )


def dominant_in(game: NormalForm) -> Solution[WithOneState]:
    """The profiles of an ordinary table in which every action is best against everything."""
    typed = solve_typed(TypedGame([game], [[0]] * len(game.players)), concept=DOMINANT)
    equilibria = tuple(
        Equilibrium(next(zip(*each.strategies, strict=True)), payoffs, each.regret)
        for each in typed.equilibria
        for payoffs in zip(*each.payoffs, strict=True)
    )
    solution: Solution[Any] = typed
    return replace(solution, game=game, equilibria=equilibria, details=WithOneState(typed))
