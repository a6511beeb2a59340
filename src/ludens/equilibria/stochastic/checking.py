"""What a stationary policy guarantees, found with no help from the solver that made it.

With one player's policy fixed, the other faces a Markov decision process, which Howard's policy
iteration solves. For average reward this is the multichain form (Puterman 1994, section 9.2).
"""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.stochastic.stages import Stages, sums
from ludens.games.numbers import Floats, Integers
from ludens.games.stochastic import StochasticGame
from ludens.runtime.budget import current_budget
from ludens.runtime.executors import interruptibly

_TIE = 1e-13
_LARGE = 1e3
_STATES_SOLVED_AT_ONCE = 500


def guarantee(
    game: StochasticGame, stages: Stages, rewards: Floats, mixture: Floats, player: int
) -> Floats:
    """From each state, the mean of `rewards` per step when the other player does its worst."""
    own, other = stages.action_of[player], stages.action_of[1 - player]
    starts, state_of = np.array(stages.starts[1 - player]), stages.states_of(1 - player)
    immediate = stages.against(rewards, mixture, player)
    replies, chances = other[game.sources], game.chances * mixture[own[game.sources]]

    def ahead(values: Floats) -> Floats:
        return sums(replies, chances * values[game.successors])

    def worst(costs: Floats) -> tuple[NDArray[np.bool_], Integers]:
        """For each reply whether it is among its state's lowest, and the first that is."""
        lowest = np.minimum.reduceat(costs, starts[:-1])[state_of]
        tied = costs <= lowest + _TIE * (1 + abs(lowest))
        return tied, np.minimum.reduceat(
            np.where(tied, np.arange(len(tied)), len(tied)), starts[:-1]
        )

    chosen, tried = worst(immediate)[1], set()
    while True:
        current_budget().check()
        tried.add(chosen.tobytes())
        taken = np.isin(np.arange(starts[-1]), chosen)
        weights = mixture[own] * taken[other]
        values, bias = evaluate(game, stages, rewards, weights)
        if game.discount is None:
            tied, better = worst(ahead(values))
            if tied[chosen].all():
                tied, better = worst(np.where(tied, immediate + ahead(bias), np.inf))
        else:
            tied, better = worst((1 - game.discount) * immediate + game.discount * ahead(values))
        chosen = np.where(tied[chosen], chosen, better)
        if chosen.tobytes() in tried:
            return values


def evaluate(
    game: StochasticGame, stages: Stages, rewards: Floats, weights: Floats
) -> tuple[Floats, Floats]:
    """Each state's mean reward per step and its bias, if cells are played with these chances.

    Under a discount the mean is the discounted one, and the bias is zero.
    """
    size = len(stages)
    places = stages.state_of[game.sources] * size + game.successors
    chain = sums(places, weights[game.sources] * game.chances, size**2).reshape(size, size)
    immediate = sums(stages.state_of, weights * rewards)
    solve = partial(_values, chain, immediate, game.discount)
    return solve() if size <= _STATES_SOLVED_AT_ONCE else interruptibly(solve)


def _values(chain: Floats, rewards: Floats, discount: float | None) -> tuple[Floats, Floats]:
    # I - P, with its diagonal summed from the chances of leaving, which 1 - p would round away.
    np.fill_diagonal(chain, 0)
    system = np.diag(chain.sum(axis=1)) - chain
    gain, bias = np.zeros((2, len(chain)))
    if discount is not None:
        system *= discount
        system[np.diag_indices_from(system)] += 1 - discount
        return _solved(system, (1 - discount) * rewards), bias

    from scipy.sparse.csgraph import connected_components

    classes = connected_components(chain > 0, connection="strong")[1]
    sources, targets = np.nonzero(chain)
    passing = np.isin(classes, classes[sources[classes[sources] != classes[targets]]])
    for closed in np.unique(classes[~passing]):
        inside = np.flatnonzero(classes == closed)
        # The first state's bias is 0, which frees its column for the gain.
        block = system[np.ix_(inside, inside)]
        block[:, 0] = 1
        solution = np.linalg.solve(block, rewards[inside])
        gain[inside], bias[inside[1:]] = solution[0], solution[1:]
    block, leaving = system[np.ix_(passing, passing)], chain[passing]
    gain[passing] = _solved(block, leaving @ gain)
    bias[passing] = _solved(block, (rewards - gain)[passing] + leaving @ bias)
    return gain, bias


def _solved(system: Floats, right: Floats) -> Floats:
    solution = np.linalg.solve(system, right)
    if abs(solution).max(initial=0) > _LARGE:
        # Pivoting spreads a ruinous state's rounding to the others, and the transpose needs none.
        solution = np.linalg.inv(system.T).T @ right
    return np.asarray(solution, np.float64)
