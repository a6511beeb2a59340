"""Stochastic games."""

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
from ludens.kinds.base import Kind, Solver, StandIn

_PERFECT = "stochastic.markov_perfect:markov_perfect"


def _table(game: StochasticGame) -> NormalForm:
    from ludens.equilibria.stochastic.stationary import stationary_table

    return stationary_table(game)


def _assess(game: StochasticGame, strategies: Any) -> Assessment:
    from ludens.equilibria.behaviour import read_behaviour
    from ludens.equilibria.stochastic.stationary import assess_profile

    profile = read_behaviour(StochasticPlay(game), strategies)
    return assess_profile(game, [np.concatenate([*own]) for own in profile])


KIND = Kind(
    "a stochastic game",
    StochasticGame,
    conversions={Environment: StochasticPlay},
    stand_in=StandIn(
        _table,
        "the table of its pure stationary strategies",
        "a lottery over its pure strategies is not the same as mixing in each state",
    ),
    solvers={
        "nash": Solver(_PERFECT, ("tolerance",)),
        "subgame-perfect": Solver(_PERFECT, ("tolerance",), {"concept": "subgame-perfect"}),
        "maximin": Solver("stochastic.minimax:maximin", ("tolerance",)),
    },
    assess=_assess,
    writers={**document_writers(STOCHASTIC_FORMAT, stochastic_fields), "toml": write_toml},
    readers={STOCHASTIC_FORMAT: stochastic_in},
)
