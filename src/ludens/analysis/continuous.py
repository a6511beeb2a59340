"""Learners and populations in a game with real numbers to choose."""

from dataclasses import dataclass, replace
from typing import Any

from ludens.analysis.learners import SEED, Learners
from ludens.analysis.parts import TOO_LARGE, ended
from ludens.analysis.population import Population
from ludens.equilibria.continuous.exact import NASH, check_prior
from ludens.evolution.adaptive import populations_of
from ludens.evolution.evolve import evolve
from ludens.evolution.result import Evolution
from ludens.games.continuous import ContinuousGame
from ludens.learning.continuous.means import mean_choices
from ludens.learning.learn import learn
from ludens.runtime.budget import Budget, under
from ludens.runtime.limits.learning import MAX_ADJUSTING

_ROUNDS, _RUNS = 300, 4


@dataclass(frozen=True, kw_only=True)
class Adjusters(Learners):
    """Best replies and gradient play where they have a meaning, or else a learner on a grid."""


@dataclass(frozen=True, kw_only=True)
class Traits(Population):
    """The `answer` of `evolve`: by adaptive dynamics, or else on a grid."""

    answer: Any


def adjusters(game: ContinuousGame) -> Learners:
    check_prior(game.description, NASH)
    names, outcomes = ["regret-matching"], {}
    if terrain := populations_of(game):
        is_few, jumps = len(terrain.rows) <= MAX_ADJUSTING, terrain.has_jumps()
        if not (names := ["best-reply"] * is_few + ["gradient"] * (not jumps)):
            return Learners(unavailable=TOO_LARGE)
    for name in names:
        everyone = [name] * len(game.description.payoffs)
        outcomes[name] = learn(
            game, everyone, rounds=_ROUNDS, runs=_RUNS if terrain else 1, seed=SEED
        )
        if reason := outcomes[name].stopped:
            return Learners(unavailable=ended(reason), stopped=reason)
    return Adjusters(outcomes=outcomes, rounds=_ROUNDS, seed=SEED)


def traits(game: ContinuousGame) -> Population:
    check_prior(game.description, NASH)
    answer = evolve(game=game)
    if answer.stopped:
        return Population(unavailable=ended(answer.stopped), stopped=answer.stopped)
    if isinstance(answer, Evolution) and (grid := answer.on_grid) and not grid.is_table:
        with under(Budget()):
            choices = mean_choices(grid, answer.game, answer.strategies)
        answer = replace(answer, on_grid=replace(grid, choices=choices))
    return Traits(answer=answer)
