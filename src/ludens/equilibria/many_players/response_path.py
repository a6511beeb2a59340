"""The logit quantal response path, as a result for users."""

from dataclasses import dataclass
from fractions import Fraction
from numbers import Real

import numpy as np

from ludens.equilibria.many_players.logit import LOST, trace
from ludens.equilibria.many_players.mixtures import (
    as_profile,
    blocks,
    check_actions,
    polished,
    single_answer,
)
from ludens.equilibria.records import assessed
from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.results import Solution
from ludens.runtime.errors import InputError, quoted


@dataclass(frozen=True, kw_only=True)
class QuantalResponse:
    """The principal branch of logit quantal responses, in the order in which it is traced.

    Attributes:
        precisions: λ at each point, per unit of payoff. It falls where the branch bends back.
        probabilities: For each player, ``probabilities[player][point, action]``.
    """

    precisions: Floats
    probabilities: tuple[Floats, ...]


def quantal_response(
    game: NormalForm, *, precision: float | None = None, tolerance: float | None = None
) -> Solution[QuantalResponse]:
    """Trace logit quantal responses from uniform play (McKelvey and Palfrey 1995).

    The solution's one equilibrium is the response at the precision asked for, or else the Nash
    equilibrium that the path leads to. It has none if the path ended before that.

    Args:
        precision: End where λ first has this value, instead of going on to the limit. It is per
            unit of payoff, so doubling every payoff halves the λ of the same response.
        tolerance: The regret allowed at the limit; by default 1e-6 of each player's stakes.

    Example:
        >>> game = NormalForm([[[3, 0], [2, 2]], [[3, 2], [0, 2]]])
        >>> round(quantal_response(game, precision=1).equilibria[0].strategies[0][0], 4)
        0.1958
    """
    if precision is not None and not (isinstance(precision, Real) and 0 <= precision < 1e308):
        raise InputError(f"The precision is a finite number from 0 up, not {quoted(precision)}.")
    check_actions(game)
    precision = None if precision is None else float(precision)
    ranges = [high - low for low, high in game.bounds]
    unit = max(*ranges, Fraction(1, 10**290)) if any(ranges) else Fraction(1)
    weights = np.array([float(own / unit) for own in ranges])
    until = np.inf if precision is None else precision * float(unit)
    points, ended, stopped = trace(game, weights, until)

    precisions = np.array([point.precision for point in points]) / float(unit)
    path = np.array([point.profile for point in points])
    ends, gap = [], ""
    if not ended:
        gap = "The path was stopped before its end." if stopped else LOST
    elif precision is not None and points[-1].precision == until:
        ends, precisions[-1] = [as_profile(game.shape, path[-1])], precision
    else:
        search = single_answer(game, polished(game, path[-1]), tolerance)
        ends, gap = list(search.profiles), search.gap
    probabilities = tuple(path[:, block] for block in blocks(game.shape))
    return Solution(
        game=game,
        concept="quantal-response",
        method="logit",
        details=QuantalResponse(precisions=precisions, probabilities=probabilities),
        equilibria=tuple(assessed(game, end) for end in ends),
        gap=gap,
        stopped=stopped,
        settings={"precision": precision, "tolerance": tolerance},
    )
