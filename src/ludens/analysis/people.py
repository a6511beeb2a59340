"""What people play the first time, and how that differs from equilibrium."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import prod
from typing import Any

import numpy as np

from ludens.analysis.forms import Form
from ludens.analysis.parts import TOO_LARGE, Part
from ludens.analysis.rational import rational_play
from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.games.trees import Tree
from ludens.games.typed import TypedGame
from ludens.people.first_play.predict import Prediction, default_predictions
from ludens.results import Solution
from ludens.runtime.budget import Stopped
from ludens.runtime.errors import InputError
from ludens.runtime.limits.analysis import MAX_ANALYZED_CELLS, MAX_SIZE_BY_MOVES
from ludens.solving.solve import solve

# Differences that agree to so many decimals are tied, and the first is named.
_DECIMALS = 9
# Up to here the equilibria take a moment, so people are compared with them even if asked for alone.
_MAX_CELLS_COMPARED, _MAX_NODES_COMPARED = 144, 20
_MAX_COMPARED = 200


@dataclass(frozen=True)
class Departure:
    """The action whose share among people differs most from its share in an equilibrium.

    Attributes:
        nearest: The position of the listed equilibrium that is nearest to people's play.
        distance: The share of people who would have to switch to reach it, averaged over the
            decisions that they meet.
        place: What the player knows there, if it has other decisions.
    """

    nearest: int
    distance: float
    player: str
    action: str
    people: float
    equilibrium: float
    place: str = ""


@dataclass(frozen=True, kw_only=True)
class People(Part):
    """What the default model predicts that people play the first time.

    The nearest equilibrium is the listed one that the fewest people would have to switch to reach.
    In a tree, each decision counts by how often people reach it. Real choices are not compared with
    an equilibrium. If the rational answer was not asked for, only small games are compared. The
    JSON has the keys of `predict`, and `departure`.

    Attributes:
        prediction: The answer of `predict`.
        nash: The equilibria that it is compared with.
        departure: Where it differs most from the nearest equilibrium. None if the prediction is
            itself an equilibrium, or if there is none to compare it with.
        nearest: That equilibrium's mixed strategy at each of the prediction's decisions.
        unavailable: The reason, if there is no prediction.

    Example:
        >>> import ludens
        >>> gap = ludens.analyze("stag-hunt", only="people").people.departure
        >>> gap.nearest, gap.action, round(gap.people, 2), round(gap.equilibrium, 2)
        (2, 'Hare', 0.37, 0.33)
    """

    prediction: Prediction | None = None
    nash: Solution[Any] | None = None
    departure: Departure | None = None
    nearest: Sequence[Floats] = ()
    unavailable: str | None = None


def people_play(game: Any, nash: Solution[Any] | None = None) -> People:
    """Predict first play, and compare that with the game's equilibria."""
    if isinstance(game, NormalForm) and (cells := prod(game.shape)) > MAX_ANALYZED_CELLS:
        reason = (
            f"First play is predicted here for up to {MAX_ANALYZED_CELLS:,} cells, not {cells:,}."
        )
        return People(unavailable=reason)
    if isinstance(game, Tree) and len(game) > MAX_SIZE_BY_MOVES:
        return People(unavailable=TOO_LARGE)
    (prediction,) = default_predictions([game])
    found = People(prediction=prediction, nash=nash, form=_form(prediction))
    if not nash or prediction.is_equilibrium:
        return found
    most = len(nash.equilibria) if prediction.open_actions else _MAX_COMPARED
    listed = {
        k: own
        for k in range(min(most, len(nash.equilibria)))
        if (own := _by_decision(prediction, nash.equilibria[k]))
    }
    departure = _departure(prediction, listed) if listed else None
    nearest = listed[departure.nearest] if departure else ()
    return replace(found, departure=departure, nearest=nearest)


def _form(prediction: Prediction) -> Form:
    if not any(own.place for own in prediction.decisions):
        return Form.ACTIONS
    is_typed = isinstance(prediction.game, TypedGame) or "auction" in (prediction.oddities or ())
    return Form.BY_TYPE if is_typed else Form.MOVES


def quick_nash(game: Any) -> Solution[Any] | None:
    """The equilibria that the rational answer would list, if they take only a moment."""
    if isinstance(game, NormalForm) and len(game.shape) == 2:
        with suppress(InputError, Stopped):
            return solve(game) if prod(game.shape) <= _MAX_CELLS_COMPARED else None
    is_small = (isinstance(game, Tree) and len(game) <= _MAX_NODES_COMPARED) or (
        isinstance(game, TypedGame) and len(game.states) * prod(game.shape) <= _MAX_NODES_COMPARED
    )
    return rational_play(game).nash if is_small else None


def _by_decision(prediction: Prediction, equilibrium: Any) -> list[Floats] | None:
    """The equilibrium's mixtures, if it has one over the same actions at every decision.

    Where like players differ in it, their mixtures are averaged.
    """
    decisions, given = prediction.decisions, getattr(equilibrium, "strategies", None)
    if not given or any(own.form != "list" for own in decisions):
        return None
    totals = [np.zeros(len(own.actions)) for own in decisions]
    try:
        for at, mixture in _paired(prediction.arranged(range(len(decisions))), given):
            totals[at] += np.array(mixture, float).reshape(totals[at].shape)
    except (LookupError, TypeError, ValueError):
        return None
    return [own / own.sum() for own in totals] if all(own.any() for own in totals) else None


def _paired(layout: Any, given: Any) -> Iterator[tuple[int, Any]]:
    if isinstance(layout, int):
        yield layout, given
        return
    keys = layout if isinstance(layout, Mapping) else range(len(layout))
    for key in keys:
        yield from _paired(layout[key], given[key])


def _departure(prediction: Prediction, listed: Mapping[int, Sequence[Floats]]) -> Departure:
    sizes, reached = [len(own) for own in prediction.chances], np.array(prediction.reached)
    people, weights = np.concatenate(prediction.chances), reached.repeat(sizes)
    played = np.array([np.concatenate(own) for own in listed.values()])
    distances = np.abs(people - played) @ weights / (2 * reached.sum())
    nearest = int(distances.round(_DECIMALS).argmin())
    excess = ((people - played[nearest]) * weights).round(_DECIMALS)
    # Of two equal gaps, the action that people overplay says more.
    at = int(np.lexsort((-excess, -np.abs(excess)))[0])
    decision, action = [(own, text) for own in prediction.decisions for text in own.actions][at]
    return Departure(
        nearest=list(listed)[nearest],
        distance=float(distances[nearest]),
        player=decision.who,
        action=action,
        people=float(people[at]),
        equilibrium=float(played[nearest, at]),
        place=decision.place,
    )
