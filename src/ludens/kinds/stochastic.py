"""Stochastic games."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ludens.formats.documents import document_writers
from ludens.formats.stochastic import (
    STOCHASTIC_FORMAT,
    stochastic_fields,
    stochastic_in,
    write_toml,
)
from ludens.games import NormalForm
from ludens.games.environments import Environment, StochasticPlay
from ludens.games.profiles import Assessment
from ludens.games.stochastic import StochasticGame
from ludens.kinds.base import Kind, Options, Solver
from ludens.results.values import listed
from ludens.runtime.errors import InputError

_PERFECT = "stochastic.markov_perfect:markov_perfect"


class _StateByState(Kind):
    """No concept is left to the table of pure stationary strategies, which is another game."""

    def solver(self, game: Callable[[], Any], concept: str, options: Options) -> Solver:
        if concept not in self.solvers:
            raise InputError(
                f"The concept '{concept}' needs a table or a finite tree, and a stochastic game "
                "has neither: a lottery over its pure strategies is not the same as mixing in each "
                f"state. Try {listed([repr(name) for name in self.solvers], 'or')}."
            )
        return self.solvers[concept]


def _table(game: StochasticGame) -> NormalForm:
    from ludens.equilibria.stochastic.stationary import stationary_table

    return stationary_table(game)


def _assess(game: StochasticGame, strategies: Any) -> Assessment:
    from ludens.equilibria.behaviour import read_behaviour
    from ludens.equilibria.stochastic.stationary import assess_profile

    profile = read_behaviour(StochasticPlay(game), strategies)
    return assess_profile(game, [np.concatenate([*own]) for own in profile])


KIND = _StateByState(
    "a stochastic game",
    StochasticGame,
    conversions={Environment: StochasticPlay, NormalForm: _table},
    solvers={
        "nash": Solver(_PERFECT, ("tolerance",)),
        "subgame-perfect": Solver(_PERFECT, ("tolerance",), {"concept": "subgame-perfect"}),
        "maximin": Solver("stochastic.minimax:maximin", ("tolerance",)),
    },
    assess=_assess,
    writers={**document_writers(STOCHASTIC_FORMAT, stochastic_fields), "toml": write_toml},
    readers={STOCHASTIC_FORMAT: stochastic_in},
)
