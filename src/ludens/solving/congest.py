"""`congest`: traffic on a road network, and resources shared by an unknown number of players."""

from dataclasses import replace
from typing import Any, Unpack

from ludens.equilibria.congestion.ignorance import Congestion
from ludens.games.congestion import Congested, CongestionGame
from ludens.library.saving import GAME, save
from ludens.results import Solution
from ludens.runtime.budget import Stopped, limited
from ludens.runtime.errors import InputError
from ludens.runtime.options import real_number, refuse_options
from ludens.solving.solve import solved
from ludens.verbs import args, verb


@verb("shortcuts", writes={"save_game": GAME})
def congest(
    costs: args.Texts = None,
    *,
    network: args.Source = None,
    trips: args.Texts = None,
    whole: bool = False,
    active: int | None = None,
    bound: int | None = None,
    splittable: bool = False,
    up_to: int | None = None,
    tolerance: float | None = None,
    save_game: args.File | None = None,
    time_limit: args.TimeLimit = None,
    **_files: Unpack[args.Files],
) -> Solution[Any]:
    """Route selfish traffic over a road network, or spread players over congested resources.

    Give either a network and its trips, or the cost of each resource and a number of players.

    Args:
        costs: For each resource, a polynomial in its load x such as `1+2x^2`, or its costs at loads
            1, 2, ... such as `1,3,9`. `NAME=COST` names it. In Python, a list or a mapping from
            names, in which a cost may also be a function of the load.
        network: A table of roads with the columns from, to and cost (a formula in the load x), and
            optionally name and two-way. In Python, also rows, a data frame or a NetworkX graph
            whose edges have a `cost`.
        trips: Who travels on the network, such as `A,B,4000`; or a table with the columns from, to
            and trips. Repeat it for several trips. By default the drivers are a continuum.
        whole: On a network, each traveller is a player who picks one route.
        active: How many players there really are. On a network they own equal parts of the one
            trip, or a load of 1 each if the trip gives no number.
        bound: The players know only that they are at most this many.
        splittable: Each player divides its load among resources or routes instead of picking one.
        up_to: The largest bound to compare. With k active players, the default is the greater of 4k
            and k + 63.
        tolerance: On a network, the relative gap to accept in a flow that is not exact; by default
            1e-10.
        save_game: Write the game as .json or .toml, for `ludens solve`, `learn` and the rest.

    Returns:
        A `Solution`. For a network it has the flows `selfish` and `optimum`, the `price_of_anarchy`
        and `tolls`. For resources it has the `symmetric` equilibrium and the `best` bound to
        announce.

    Example:
        $ ludens congest --network examples/braess.csv --trips A,B,4000

        >>> pigou = congest(network=[("A", "B", "1"), ("A", "B", "x")], trips=("A", "B", 1))
        >>> pigou.price_of_anarchy, [str(toll) for toll in pigou.tolls.amounts]
        (Fraction(4, 3), ['0', '1/2'])
        >>> congest(["x", "x+2"], active=3, bound=5).announced.value
        Fraction(1, 4)
        >>> congest(["x", "x+2"], active=10**6).best.bound
        1999999

    References:
        Wardrop (1952); Rosenthal (1973); Ashlagi, Monderer and Tennenholtz (2006, 2007).
    """
    if (costs is None) == (network is None):
        raise InputError(
            "Give either the costs of resources, as in `ludens congest x x+2 --active 3`, or a "
            "network, as in `ludens congest --network roads.csv --trips A,B,4000`."
        )
    if network is None:
        refuse_options("needs a network", trips=trips, whole=whole or None, tolerance=tolerance)
    if tolerance is not None:
        tolerance = real_number("The tolerance", tolerance, 1e-14, 1)
    players: dict[str, Any] = {"active": active, "bound": bound, "splittable": splittable}
    concept = "safety-level" if network is None and not active else "nash"
    with limited(time_limit):
        try:
            game = _game(costs, network, trips, whole, players)
            if save_game is not None:
                save(game, save_game)
            result = solved(game, concept, {"up_to": up_to, "tolerance": tolerance})
        except Stopped as stop:
            unread = Congestion(**players)
            result = Solution(game=None, concept=concept, stopped=str(stop), details=unread)
    settings = {"splittable": splittable, "up_to": up_to, "time_limit": time_limit}
    if network is not None:
        settings |= {"whole": whole, "tolerance": tolerance}
    return replace(result, settings=settings)


def _game(costs: Any, network: Any, trips: Any, whole: bool, players: dict[str, Any]) -> Congested:
    if network is None:
        return CongestionGame(costs, **players)
    from ludens.formats.roads import road_network

    return road_network(network, trips, whole=whole, **players)
