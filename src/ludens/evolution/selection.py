"""The intensity of selection: what each dynamics accepts, and its default."""

import math
from fractions import Fraction

from ludens.equilibria.forbidden import Allowed
from ludens.evolution.entrants import Start
from ludens.evolution.populations import Populations
from ludens.evolution.rare_mutation import ALPHA_RANK, MORAN
from ludens.runtime.errors import InputError
from ludens.runtime.limits import evolution as limits
from ludens.runtime.options import probability, real_number

ECOLOGICAL, REPLICATOR = "ecological", "replicator"


def checked_selection(selection: float, dynamics: str) -> float:
    if dynamics == MORAN:
        return probability("Selection in the Moran process", selection)
    if selection == math.inf and dynamics != REPLICATOR:
        return math.inf
    if not real_number("Selection", selection, 0) and dynamics == REPLICATOR:
        raise InputError("Selection in the replicator dynamics must be above 0.")
    return float(selection)


def selected(
    start: Start, allowed: Allowed, dynamics: str, given: float | None
) -> tuple[Populations, float, float | None]:
    """The payoffs as the dynamics read them, the selection on those, and the same for the user.

    No default takes its units from a strategy that does not contend, or from another population's
    payoffs. The user's figure is None where no one number stands for it.
    """
    populations = start.populations
    count, ones = len(populations.shape), [Fraction(1)] * len(populations.shape)
    if dynamics == ALPHA_RANK:
        selection = math.inf if given is None else given
        return populations, selection, selection
    # Where the contenders all earn the same, the units matter only for the others.
    choices = (populations.among(own).game.bounds for own in (start.contending, start.present))
    own = [
        next(((low, high) for low, high in each if low < high), each[0])
        for each in zip(*choices, populations.game.bounds[:count], strict=False)
    ]
    if dynamics in (ECOLOGICAL, MORAN):
        selection = 1.0 if given is None else given
        lows = start.lows or [low for low, _ in own]
        if start.lows and allowed.forbidden:
            lows = [low for low, _ in allowed.game.bounds[:count]]
        origins = [min(low, Fraction(0)) for low in lows]
        if allowed.forbidden or len(set(origins)) > 1 or not start.contending.all():
            populations = populations.rescaled(origins, ones).sparing(start.contending)
        return populations, selection, selection if dynamics == MORAN else None
    spreads = [high - low for low, high in own]
    if start.lows and allowed.forbidden:
        spreads = [
            min(spread, b - a) for spread, (a, b) in zip(spreads, allowed.bounds, strict=False)
        ]
    units = [spread or max(spreads) or Fraction(1) for spread in spreads]
    if dynamics == REPLICATOR:
        check_pace(given, float(max(units)))
    if given is not None or len(set(units)) == 1:
        selection = 1 / float(units[0]) if given is None else given
        if len(set(own)) > 1:
            populations = populations.rescaled([low for low, _ in own], ones)
        return populations, selection, selection
    return populations.rescaled([low for low, _ in own], units), 1.0, None


def check_pace(selection: float | None, spread: float) -> None:
    if selection and not 1 / limits.MAX_PACE <= selection * spread <= limits.MAX_PACE:
        raise InputError(
            f"Selection times the range of the payoffs must be from {1 / limits.MAX_PACE:g} "
            f"to {limits.MAX_PACE:g}."
        )


def selected_on_network(
    populations: Populations, given: float | None
) -> tuple[Populations, float, float]:
    """As `selected`, for the fitness ``1 - w + w * payoff`` with nothing subtracted from payoffs.

    That is in proportion to the fitness of the Moran process at another selection.
    """
    least = min(populations.least, 0)
    most = 1 / (1 - least)
    if given is None or math.isclose(given, most):
        return populations, 1.0, most
    if given > most:
        raise InputError(
            f"A payoff can be {least:g}, so at a selection above {most:.10g} the fitness "
            "1 - selection + selection × payoff can be negative."
        )
    return populations, given / (1 + given * least), given
