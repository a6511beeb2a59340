"""`congest`: equilibria of a congestion game whose players may not know how many they are."""

from dataclasses import replace
from typing import Unpack

from ludens.equilibria.congestion.answer import Congestion
from ludens.equilibria.congestion.equilibrium import symmetric_equilibrium
from ludens.equilibria.congestion.ignorance import Survey
from ludens.equilibria.congestion.reading import read_resources
from ludens.runtime.budget import Stopped, limited
from ludens.runtime.errors import InputError
from ludens.runtime.limits.markets import MAX_CROWD
from ludens.runtime.options import whole_number
from ludens.verbs import args, verb

_SEARCHED_MULTIPLE = 4
_LEAST_SEARCHED = 64


@verb("mechanisms")
def congest(
    costs: args.Texts,
    *,
    active: int | None = None,
    bound: int | None = None,
    splittable: bool = False,
    up_to: int | None = None,
    time_limit: args.TimeLimit = None,
    **_files: Unpack[args.Files],
) -> Congestion:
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

    Example:
        $ ludens congest x 1+2x^2 --active 5 --bound 8

        >>> congest(["x", "x+2"], active=3, bound=5).announced.value
        Fraction(1, 4)
    """
    if active is not None:
        active = whole_number("The number of active players", active, 1, MAX_CROWD)
    if bound is not None:
        bound = whole_number("The bound", bound, 1, MAX_CROWD)
    needed = bound or active
    if needed is None:
        raise InputError("Give the number of active players, a bound on that number, or both.")
    if active and active > needed:
        raise InputError(
            f"There are {active:,} active players, more than the bound of {needed:,} that they "
            "are told. A bound must be at least the number of active players."
        )
    if up_to is not None:
        if not active:
            raise InputError("Bounds can be compared only for a given number of active players.")
        up_to = whole_number("The largest bound to compare", up_to, active, MAX_CROWD)
    last = needed
    if active:
        last = up_to or max(_SEARCHED_MULTIPLE * active, active + _LEAST_SEARCHED - 1)
    settings = {"splittable": splittable, "up_to": up_to, "time_limit": time_limit}
    result = Congestion(active=active, bound=bound, splittable=splittable, settings=settings)
    survey = None
    with limited(time_limit):
        try:
            wanted = max(needed, last, 2 * (active or 1) - 1)
            game = read_resources(costs, splittable=splittable, needed=needed, wanted=wanted)
            result = replace(result, resources=game.names)
            if bound:
                result = replace(result, safety_level=symmetric_equilibrium(game.costs, bound))
            if active:
                informed = symmetric_equilibrium(game.costs, active)
                survey, last = Survey(game.costs, informed, game.reach), min(last, game.reach)
                result = replace(result, symmetric=informed)
                if result.safety_level:
                    survey.add(result.safety_level)
                if best := survey.proved_best:
                    survey.visit([best])
                    result = replace(result, best=survey.tried[best], best_is_proved=True)
                survey.search(last)
        except Stopped as stop:
            result = replace(result, stopped=str(stop))
    if survey:
        tried = tuple(survey.tried[bound] for bound in sorted(survey.tried))
        best_known = result.best or survey.best()
        result = replace(result, announcements=tried, best=best_known, searched_to=last)
    return result
