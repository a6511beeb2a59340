"""Where a population that plays the game ends up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import inf
from typing import TYPE_CHECKING, Any

import numpy as np

from ludens.analysis.parts import TOO_LARGE, Part, essential
from ludens.evolution.groups import InGroups
from ludens.evolution.populations import Populations, played_by_one
from ludens.evolution.portraits import Portrait, is_portrayable, portrait
from ludens.evolution.rare_mutation import COMPARISON, RareMutation, rare_mutation
from ludens.evolution.replicator import Flow, replicator
from ludens.games import NormalForm
from ludens.games.groups import GroupGame
from ludens.games.numbers import Floats
from ludens.games.stochastic import StochasticGame
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError

if TYPE_CHECKING:
    from ludens.evolution.result import Evolution

INDIVIDUALS = 100
_MAX_TABULATED_PAYOFFS = 5_000
_PATH_POINTS, _PATH_PACE = 1_500, 0.1


@dataclass(frozen=True, kw_only=True)
class Population(Part):
    """What a population evolves to: one population in a symmetric game, else one for each player.

    Each player's payoffs are first mapped onto [0, 1], so units do not matter. The summary names a
    long-run winner only if there are several attractors, all pure, because the rare-mutation Markov
    chain contains only single-strategy populations.

    In JSON, `populations` is their number and `names` says what each entry of a state stands for.
    `rest_points`, `complete`, `cycles`, `unsettled` and `starts` are as for `evolve`, but starts
    are followed for a tenth as long. `states`, `stationary` and `favourites` are those of
    `rare_mutation`.

    A game without a small table evolves move by move from equal shares: by the ecological dynamics
    for 500 generations or, if it is a stochastic game, by the replicator dynamics for 50. Its JSON
    has `dynamics`, `generations`, `strategies`, `payoffs` and `regret`.

    Attributes:
        portrait: The replicator dynamics' rest points and basins.
        rare_mutation: The long run of 100 imitators in each population, under infinite selection.
        left_out: Duplicate actions, and dominated ones with extreme payoffs, which nobody plays.
        evolution: The answer of `evolve`, instead of a portrait, if the game evolves move by move.
        unavailable: The reason, if there is no answer.
        path: ``[time, strategy]``, the shares from a start that was `followed`.

    Example:
        >>> import ludens
        >>> ludens.analyze("stag-hunt", only="population").to_dict()["population"]["favourites"]
        ['Hare']
        >>> poker = ludens.analyze("leduc", only="population").population.evolution.by_move
        >>> round(poker.distances[0], 2), round(poker.distances[-1], 2)
        (0.1, 0.05)
    """

    portrait: Portrait | None = None
    rare_mutation: RareMutation | None = None
    left_out: Sequence[str] = ()
    evolution: "Evolution | None" = None
    unavailable: str | None = None
    path: Floats | None = None


def population_play(game: NormalForm) -> Population:
    """Apply the replicator dynamics and the chain of rare mutations, in units of no importance."""
    if len(game.players) == 1:
        return Population(unavailable="This needs at least two players.")
    current_budget().check()
    kept = essential(game)
    game, single = kept.game, played_by_one(kept.game)
    if single and len(game.players) > 2:
        populations: Populations = InGroups.playing(single)
    else:
        populations = Populations.of(single or game, single=bool(single))
    if not is_portrayable(populations):
        return Population(unavailable=TOO_LARGE)
    return _portrayed(populations, kept.forbidden)


def _portrayed(populations: Populations, left_out: Sequence[str] = ()) -> Population:
    populations = _without_units(populations)
    sizes, chain = [INDIVIDUALS] * len(populations.shape), None
    # A group is drawn from the population, which must therefore be larger.
    if populations.met < INDIVIDUALS:
        chain = rare_mutation(populations, sizes, COMPARISON, inf)
    return Population(portrait=portrait(Flow(populations)), rare_mutation=chain, left_out=left_out)


def followed(population: Population, shares: Sequence[Any]) -> Population:
    """The same answer, with the path from these shares of each population's strategies in turn."""
    if not population.portrait:
        raise InputError("This game has no flow diagram to start in.")
    flow = population.portrait.flow
    are_shares = all(isinstance(own, int | float) and 0 <= own <= 1 for own in shares)
    if not are_shares or len(shares) != len(flow.populations.names):
        raise InputError("A start must give each strategy a share from 0 to 1.")
    start = np.array(shares, np.float64)
    if not np.allclose(flow.populations.totals(start), 1):
        raise InputError("In each population, the shares of a start must add up to 1.")
    return replace(population, path=replicator(flow, start, _PATH_POINTS, _PATH_PACE))


def population_by_moves(game: Any) -> Population:
    """Follow populations from one start, at which all moves are equally common.

    A single group with few actions has the whole picture instead.
    """
    is_one_group = isinstance(game, GroupGame) and len(game.groups) == 1
    if is_one_group and game.cells(game.every_action) <= _MAX_TABULATED_PAYOFFS:
        populations = InGroups.playing(game)
        if is_portrayable(populations):
            return _portrayed(populations)
    from ludens.evolution.evolve import evolve
    from ludens.evolution.result import Evolution

    # Whole generations need no SciPy, but they overshoot where a move is worth many rounds' pay.
    endless = isinstance(game, StochasticGame)
    dynamics, generations = ("replicator", 50) if endless else ("ecological", 500)
    evolution = evolve(game=game, by="moves", dynamics=dynamics, generations=generations)
    assert isinstance(evolution, Evolution)
    return Population(evolution=evolution, stopped=evolution.stopped)


def _without_units(populations: Populations) -> Populations:
    """With each population's payoffs mapped exactly onto [0, 1]."""
    lows, highs = zip(*populations.game.bounds, strict=True)
    units = [high - low or Fraction(1) for low, high in zip(lows, highs, strict=True)]
    return populations.rescaled(lows, units)
