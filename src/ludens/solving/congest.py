"""`congest`: equilibria of a congestion game whose players may not know how many they are."""

from dataclasses import replace
from typing import Unpack

from ludens.equilibria.congestion.ignorance import Congestion
from ludens.games.congestion import CongestionGame
from ludens.library.saving import GAME, save
from ludens.results import Solution
from ludens.runtime.budget import Stopped, limited
from ludens.solving.solve import solved
from ludens.verbs import args, verb


@verb("mechanisms", writes={"save_game": GAME})
def congest(
    costs: args.Texts,
    *,
    active: int | None = None,
    bound: int | None = None,
    splittable: bool = False,
    up_to: int | None = None,
    save_game: args.File | None = None,
    time_limit: args.TimeLimit = None,
    **_files: Unpack[args.Files],
) -> Solution[Congestion]:
    """Spread an unknown number of players over congested resources.

    Args:
        costs: For each resource, a polynomial in its load x such as `1+2x^2`, or its costs at loads
            1, 2, ... such as `1,3,9`. `NAME=COST` names it. In Python, a list or a mapping from
            names, in which a cost may also be a function of the load.
        active: How many players there really are.
        bound: The most players that there may be, which is all that they know.
        splittable: Each player divides one unit among the resources instead of picking one.
        up_to: The largest bound to compare. By default it is 4 times the active players, or 63 more
            than they if that is greater.
        save_game: Write the game as .json or .toml, for `ludens solve`, `learn` and the rest.

    Example:
        $ ludens congest x 1+2x^2 --active 5 --bound 8

        >>> congest(["x", "x+2"], active=3, bound=5).announced.value
        Fraction(1, 4)
    """
    concept = "nash" if active else "safety-level"
    with limited(time_limit):
        try:
            game = CongestionGame(costs, active=active, bound=bound, splittable=splittable)
            if save_game is not None:
                save(game, save_game)
            result = solved(game, concept, {"up_to": up_to})
        except Stopped as stop:
            unread = Congestion(active=active, bound=bound, splittable=splittable)
            result = Solution(game=None, concept=concept, stopped=str(stop), details=unread)
    return replace(
        result, settings={"splittable": splittable, "up_to": up_to, "time_limit": time_limit}
    )
