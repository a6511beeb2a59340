"""Choosing the solver for a concept, and wrapping up what it lists."""

from dataclasses import replace

from ludens.equilibria.typed.bayes import bayes_nash
from ludens.equilibria.typed.criteria import BAYES, DOMINANT, EX_POST, PRIOR_FREE, RATIO
from ludens.equilibria.typed.dominance import dominant
from ludens.equilibria.typed.ex_post import ex_post
from ludens.equilibria.typed.listing import Claim, Listing, ListIsFull
from ludens.equilibria.typed.reduction import reduced
from ludens.equilibria.typed.solution import DominantSolution, TypedSolution, most_shown
from ludens.equilibria.typed.worst_case import ratio_fault, worst_case
from ludens.games import NormalForm
from ludens.games.typed import TypedGame
from ludens.results.values import listed
from ludens.runtime.budget import Stopped
from ludens.runtime.errors import InputError
from ludens.runtime.limits.typed import MAX_EQUILIBRIA


def solve_typed(
    game: TypedGame, *, concept: str, method: str = "auto", tolerance: float | None = None
) -> TypedSolution:
    """The equilibria under one concept, within the current budget."""
    if concept == BAYES and game.prior is None:
        raise InputError(
            "The game has no prior, so it has no Bayes-Nash equilibrium. Choose --concept "
            f"{listed(PRIOR_FREE, 'or')}; `ludens analyze` sets them side by side."
        )
    listing, stopped = Listing(game, concept, tolerance), None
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
        stopped, claim = str(stop), Claim(method, remark=f"The search ended early ({stop}).")
    except ListIsFull:
        claim = Claim(method, remark=f"The list ends at its limit of {MAX_EQUILIBRIA:,}.")
    if listing.missed:
        remark = "A profile missed the tolerance and is left out."
        claim = replace(claim, complete=False, remark=remark, segments=None)
    found, order = listing.equilibria, list(range(len(listing.equilibria)))
    if len(found) > most_shown(game):
        order = listing.by_outcome()
    elif not claim.segments:
        order.sort(key=lambda position: not found[position].pure)
    places = {old: new for new, old in enumerate(order)}
    return TypedSolution(
        game=game,
        concept=concept,
        equilibria=tuple(found[position] for position in order),
        complete=claim.complete,
        method=claim.method,
        remark=claim.remark,
        segments=claim.segments
        and tuple(tuple(sorted(places[k] for k in own)) for own in claim.segments if len(own) > 1),
        all_pure=(claim.complete or listing.all_pure) and not listing.missed,
        stopped=stopped,
    )


def dominant_in(game: NormalForm) -> DominantSolution:
    """The profiles of an ordinary table in which every action is best against everything."""
    typed = solve_typed(TypedGame([game], [[0]] * len(game.players)), concept=DOMINANT)
    return DominantSolution(game=game, typed=typed, stopped=typed.stopped)
