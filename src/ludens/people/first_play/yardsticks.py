"""What choices are held against without any fitting: equilibrium, and the shipped prediction."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from ludens.games.continuous import ContinuousGame
from ludens.games.groups import GroupGame
from ludens.games.labels import amounts_in
from ludens.games.numbers import Floats
from ludens.games.trees import Tree
from ludens.people.first_play.agent_form import AgentForm
from ludens.people.first_play.data import Experiment, Observation, Position, form_of
from ludens.people.first_play.estimator import Model
from ludens.people.first_play.predict import predict
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError

SHIPPED = "shipped"
_MAX_GAMES_SHOWN = 6
_SECONDS_TO_SOLVE = 2.0
_MAX_EQUILIBRIA_COMPARED = 200


class Shipped(Model):
    """What `predict` says, in any game."""

    def takes(self, X: Sequence[Position]) -> bool:
        return True

    def predict_proba(self, X: Sequence[Position]) -> list[Floats]:
        chances: dict[int, list[Floats]] = {}
        for game, _ in X:
            if id(game) not in chances:
                current_budget().check()
                chances[id(game)] = _predicted(form_of(game))
        return [chances[id(game)][role] for game, role in X]


def _predicted(form: AgentForm) -> list[Floats]:
    """Real numbers that are chosen at once are predicted as such, and only then put on the grid."""
    is_real = isinstance(form.source, ContinuousGame) and form.source.is_simultaneous
    is_real = is_real and not isinstance(form.game, Tree)
    found = predict(form.source if is_real else form.game).probabilities
    current_budget().check()
    if not is_real:
        return form.by_set(found)
    pairs = zip(form.seats, form.moves.sets, strict=True)
    return [_on_grid(*found[player].values(), own.actions) for (player, _), own in pairs]  # type: ignore[call-arg]


def _on_grid(mixture: Any, actions: Sequence[str]) -> Floats:
    """Each atom stands for the numbers nearest to it, and so does each point of the grid."""
    if "atoms" not in mixture:
        return np.array([mixture[action] for action in actions])
    values, chances = np.array(mixture["atoms"], float).T
    points = np.array(amounts_in(actions))
    if len(values) < 2:
        return np.eye(len(points))[np.abs(points - values).argmin()]
    middles = (values[1:] + values[:-1]) / 2
    edges = [2 * values[0] - middles[0], *middles, 2 * values[-1] - middles[-1]]
    below = np.interp((points[1:] + points[:-1]) / 2, edges, np.append(0, chances.cumsum()))
    return np.diff(below, prepend=0, append=1).clip(min=0)


@dataclass(frozen=True)
class Yardsticks:
    """Chances for each observation, or None where there are none to be had.

    Attributes:
        equilibrium: In each game, the one nearest to the choices among those that were found.
        is_only: Whether every game is known to have no other.
    """

    equilibrium: Sequence[Floats | None]
    is_only: bool
    prediction: Sequence[Floats] | None


def yardsticks(experiment: Experiment, prediction: Sequence[Floats] | None) -> Yardsticks | None:
    """None if the games are too many to show."""
    names = dict.fromkeys(each.game_id for each in experiment)
    if len(names) > _MAX_GAMES_SHOWN:
        return None
    if prediction is None:
        with suppress(InputError):
            prediction = Shipped().predict_proba(experiment.X)
    found = {name: _nearest([own for own in experiment if own.game_id == name]) for name in names}
    return Yardsticks(
        [sets[each.role] if (sets := found[each.game_id][0]) else None for each in experiment],
        all(is_only for _, is_only in found.values()),
        prediction,
    )


def _nearest(observations: Sequence[Observation]) -> tuple[list[Floats] | None, bool]:
    """Where like players' choices are pooled, only an equilibrium in which they agree will do."""
    from ludens.solving.solve import solve

    form = observations[0].form
    has_one_role = len({form.seats[each.role][0] for each in observations}) == 1
    is_pooled = isinstance(form.game, GroupGame) or form.is_pooled
    is_tree = isinstance(form.game, Tree)
    try:
        solution = solve(
            form.game,
            concept="subgame-perfect" if is_tree else "nash",
            symmetric=not is_tree and (is_pooled or (form.moves.are_alike and has_one_role)),
            time_limit=_SECONDS_TO_SOLVE,
            seed=0,
        )
    except InputError:
        return None, False
    current_budget().check()
    count = min(len(solution.equilibria), _MAX_EQUILIBRIA_COMPARED)
    profiles = [form.by_set(solution.equilibria[k].strategies) for k in range(count)]

    def misses(profile: Sequence[Floats]) -> float:
        gaps = (each.counts - each.counts.sum() * profile[each.role] for each in observations)
        return sum(np.abs(own).sum() for own in gaps)

    return min(profiles, key=misses, default=None), count == 1 and solution.complete
