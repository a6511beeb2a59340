"""Stationary strategies: a mixture for each state, whatever happened before.

A profile is a flat array for each player, with the probabilities of one state after another.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import product
from math import floor, log10, prod
from typing import NamedTuple

import numpy as np

from ludens.equilibria.stochastic.best_replies import chain_of, evaluate, guarantee
from ludens.equilibria.stochastic.stages import Stages, sums
from ludens.games import NormalForm
from ludens.games.numbers import Floats, Integers, exact
from ludens.games.profiles import Assessment
from ludens.games.stochastic import MAX_DISCOUNT, StochasticGame
from ludens.numerics.chain_systems import Solver, tangled_solver
from ludens.numerics.mdp import Chain
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.games import MAX_STATIONARY_VALUES

Profile = Sequence[Floats]
Policy = Mapping[str, Sequence[float]]

_DIGITS = 11


@dataclass(frozen=True)
class StationaryEquilibrium:
    """Payoffs and regret are from the start, as discounted sums or as average rewards.

    Attributes:
        strategies: For each player, the probabilities of its actions in each state.
    """

    strategies: Sequence[Policy]
    payoffs: tuple[float, ...]
    regret: float


@dataclass(frozen=True, eq=False)
class Prospects(Assessment):
    """A profile's payoffs and gains from the start.

    Attributes:
        state_payoffs: ``[player, state]``, what it pays from there.
        state_gains: Likewise what a best reply would add, which no memory could improve on.
    """

    profile: Profile
    state_payoffs: Floats
    state_gains: Floats

    def stakes(self, game: StochasticGame) -> list[Fraction]:
        """With all states counting alike."""
        steps = self.step_stakes(game, np.full(len(game.states), 1 / len(game.states)))
        ranges = super().stakes(game)
        return [
            min(most, exact(game.horizon * own)) for most, own in zip(ranges, steps, strict=True)
        ]

    def step_stakes(self, game: StochasticGame, visits: Floats) -> list[float]:
        """Each player's stakes in one step, given the share of the time that each state counts."""
        stages, found = layout(game), []
        chances = visits[stages.state_of] * cell_chances(game, self.profile)
        for player, (rewards, own) in enumerate(zip(game.floats, self.state_payoffs, strict=True)):
            ahead = sums(game.sources, game.chances * (own - own[game.start])[game.successors])
            worth = rewards + (1 if game.discount is None else game.discount) * ahead
            found.append(stages.stakes(rewards, worth, chances, player))
        return found


class ActionValues(NamedTuple):
    """Under average reward these are taken at the greatest discount, where they are still finite.

    Attributes:
        values: Laid out as a profile: what an action earns now and later, less what its player's
            own mixture earns in that state.
        visits: The discounted share of the time that play from the start spends in each state.
    """

    values: tuple[Floats, ...]
    visits: Floats


@lru_cache(1)
def layout(game: StochasticGame) -> Stages:
    """The game's stages, for work that solves no table."""
    return Stages([table.shape for table in game.tables], 0)


def by_state(game: StochasticGame, profile: Profile) -> list[Policy]:
    return [layout(game).by_state(game.states, own, player) for player, own in enumerate(profile)]


def cell_chances(game: StochasticGame, profile: Profile) -> Floats:
    """Each cell's chance in its state."""
    rows, columns = layout(game).action_of
    return profile[0][rows] * profile[1][columns]


def _units(game: StochasticGame) -> Iterator[tuple[float, float, Floats]]:
    """Each player's usual payoff, usual distance from it, and rewards in those terms.

    Medians keep a forbidden move's cost from rounding the other rewards away.
    """
    for own in game.floats:
        usual = float(np.quantile(own, 0.5, method="lower"))
        distances = abs(own[own != usual] - usual)
        unit = float(np.quantile(distances, 0.25, method="lower")) if len(distances) else 1.0
        yield usual, unit, (own - usual) / unit


def assess_profile(game: StochasticGame, profile: Profile) -> Prospects:
    stages, weights, payoffs, gains = layout(game), cell_chances(game, profile), [], []
    for player, (usual, unit, rewards) in enumerate(_units(game)):
        earned = evaluate(game, stages, rewards, weights)
        best = -guarantee(game, stages, -rewards, profile[1 - player], 1 - player)
        payoffs.append((usual + unit * earned) * game.horizon)
        gains.append(unit * np.maximum(best - earned, 0.0) * game.horizon)
    paid, gained = (tuple(own.item(game.start) for own in part) for part in (payoffs, gains))
    return Prospects(paid, gained, profile, np.array(payoffs), np.array(gains))


def with_payoffs(
    game: StochasticGame, profile: Profile, worth: Assessment
) -> StationaryEquilibrium:
    payoffs = tuple(map(float, worth.payoffs))
    return StationaryEquilibrium(by_state(game, profile), payoffs, float(worth.regret))


def action_values(game: StochasticGame, profile: Profile) -> ActionValues:
    """What learning and evolution need of a profile, state by state."""
    stages, cells = layout(game), cell_advantages(game, profile)
    values = (stages.against(cells[p], profile[1 - p], 1 - p) for p in (0, 1))
    first, second = (float(game.scale) * own for own in values)
    rows, columns, entries = _system(game, cell_chances(game, profile))
    start = np.eye(1, len(stages), game.start)[0]
    visits = tangled_solver(len(stages), columns, rows, entries)(start).clip(0)
    return ActionValues((first, second), visits / visits.sum())


def cell_advantages(game: StochasticGame, profile: Profile) -> Floats:
    """``[player, cell]``: the `advantages` of a profile, in the units of the game's rewards."""
    weights = cell_chances(game, profile)
    solve = tangled_solver(len(game.states), *_system(game, weights))
    return np.array(
        [advantages(game, own, weights, solve, _discount(game)) for own in game.rewards]
    )


def _discount(game: StochasticGame) -> float:
    return MAX_DISCOUNT if game.discount is None else game.discount


def _system(game: StochasticGame, weights: Floats) -> tuple[Integers, Integers, Floats]:
    chain = chain_of(game, layout(game), game.rewards[0], weights)
    return relative_system(chain, _discount(game), game.start)


def relative_system(chain: Chain, discount: float, start: int) -> tuple[Integers, Integers, Floats]:
    """The equations for each state's value less the start's, and at the start for the mean reward.

    Unlike the values themselves, these differences stay small as the discount nears 1.
    """
    states, onward = np.arange(len(chain.rewards)), chain.targets != start
    others = states[states != start]
    return (
        np.concatenate([chain.sources[onward], others, states]),
        np.concatenate([chain.targets[onward], others, np.full_like(states, start)]),
        np.append(-discount * chain.chances[onward], np.ones(2 * len(states) - 1)),
    )


def advantages(
    game: StochasticGame, rewards: Floats, weights: Floats, solve: Solver, discount: float
) -> Floats:
    """What each cell earns now and later, less the value of its state."""
    state_of = layout(game).state_of
    values = solve(sums(state_of, weights * rewards))
    mean, values[game.start] = values[game.start], 0
    ahead = sums(game.sources, game.chances * values[game.successors])
    return rewards - mean + discount * ahead - values[state_of]


def pure_pairs(game: StochasticGame) -> int:
    """How many pairs of pure stationary strategies there are."""
    return prod(height * width for height, width in layout(game).shapes)


def pure_profiles(game: StochasticGame, player: int) -> list[Floats]:
    """A player's pure stationary strategies, with the last state's action changing fastest."""
    choices = product(*(np.eye(shape[player]) for shape in layout(game).shapes))
    return list(map(np.concatenate, choices))


def pure_values(game: StochasticGame) -> Floats:
    """``[player, Row's strategy, Column's, state]``, rounded so that equal values are equal."""
    stages, strategies = layout(game), [pure_profiles(game, player) for player in (0, 1)]
    values = np.empty((2, *map(len, strategies), len(stages)))
    for own, (usual, unit, rewards) in zip(values, _units(game), strict=True):
        for row, column in np.ndindex(own.shape[:2]):
            current_budget().check()
            weights = cell_chances(game, (strategies[0][row], strategies[1][column]))
            own[row, column] = evaluate(game, stages, rewards, weights)
        places = _DIGITS - floor(log10(unit * game.horizon))
        own.flat = [
            round(v, places) for v in ((usual + unit * own) * game.horizon).ravel().tolist()
        ]
    return values


def stationary_table(game: StochasticGame) -> NormalForm:
    """The values of pure stationary strategies from the start.

    A lottery over these is drawn once and then kept, so it is not a mixture in each state.
    """
    MAX_STATIONARY_VALUES.require(
        min(pure_pairs(game) * len(game.states), 10**18), "Use the game as it is, state by state."
    )
    labels = [_plan_labels(game, player) for player in (0, 1)]
    comment = "Pure stationary strategies. Mixing these is not the same as mixing in each state."
    return NormalForm(pure_values(game)[..., game.start], labels, game.players, game.title, comment)


def _plan_labels(game: StochasticGame, player: int) -> list[str]:
    menus = [table.actions[player] for table in game.tables]
    choices = [own for own in menus if len(own) > 1] or menus[game.start :][:1]
    labels = ["/".join(plan) for plan in product(*choices)]
    distinct = len(set(labels)) == len(labels)
    return labels if distinct else [f"{label} #{k}" for k, label in enumerate(labels, 1)]
