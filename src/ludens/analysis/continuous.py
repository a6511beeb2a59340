"""Learners and populations in a game with real numbers to choose."""

from dataclasses import dataclass
from typing import Any

from ludens.analysis.learners import SEED, Learners
from ludens.analysis.parts import ended
from ludens.analysis.population import Population
from ludens.equilibria.continuous.exact import NASH, check_prior
from ludens.evolution.adaptive import populations_of
from ludens.evolution.evolve import evolve
from ludens.games.continuous import ContinuousGame
from ludens.learning.learn import learn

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
    names, by, outcomes = ["regret-matching"], "moves", {}
    if terrain := populations_of(game):
        names, by = ["best-reply", *["gradient"] * (not terrain.has_jumps())], ""
    for name in names:
        everyone = [name] * len(game.description.payoffs)
        outcomes[name] = learn(
            game, everyone, by=by or None, rounds=_ROUNDS, runs=1 if by else _RUNS, seed=SEED
        )
        if reason := outcomes[name].stopped:
            return Learners(unavailable=ended(reason), stopped=reason)
    return Adjusters(outcomes=outcomes, rounds=_ROUNDS, seed=SEED)


def traits(game: ContinuousGame) -> Population:
    check_prior(game.description, NASH)
    answer = evolve(game=game)
    if answer.stopped:
        return Population(unavailable=ended(answer.stopped), stopped=answer.stopped)
    return Traits(answer=answer)
