"""The value of a zero-sum stochastic game, and what each player can secure in any other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ludens.equilibria.stochastic.best_replies import evaluate
from ludens.equilibria.stochastic.pruning import Pruning, pruned
from ludens.equilibria.stochastic.shapley import (
    DEFAULT_SWEEPS,
    DEFAULT_TOLERANCE,
    guarantees,
    iterate,
)
from ludens.equilibria.stochastic.stages import stages_of
from ludens.equilibria.stochastic.stationary import (
    Policy,
    StationaryEquilibrium,
    assess_profile,
    by_state,
    with_payoffs,
)
from ludens.games.numbers import Floats
from ludens.games.stochastic import StochasticGame
from ludens.numerics.chain_systems import Unsettled
from ludens.results import Solution
from ludens.runtime.budget import Stopped
from ludens.runtime.options import real_number

_ROUNDING = 1e-15
_ONE_OF_MANY = "Other policies may be optimal too, with the same value."
_OPEN = "The bounds on the values did not close."


@dataclass(frozen=True, kw_only=True)
class StateValues:
    """Row's values, as discounted sums or as average rewards, and a stationary policy for each.

    Attributes:
        value: The value at the start.
        bounds: For each state, two numbers between which its true value is proved to lie.
        error_bound: The furthest that any of `values` can be from the truth.
        exploitability: What best replies to the two policies gain together, from the worst state.
            It is None if the budget ended before that was known, or if floats cannot settle it.
        history: The width of the bounds after some of the sweeps.
    """

    value: float
    values: Mapping[str, float] = field(repr=False)
    bounds: Mapping[str, tuple[float, float]] = field(repr=False)
    policies: Sequence[Policy] = field(repr=False)
    error_bound: float
    exploitability: float | None = None
    converged: bool = False
    sweeps: int = 0
    history: Sequence[tuple[int, float]] = field(default=(), repr=False)


@dataclass(frozen=True)
class SecurityLevels:
    """What each player can make sure of from the start, and a stationary policy that does so.

    Attributes:
        bounds: For each player, two numbers between which the true level is proved to lie.
    """

    values: tuple[float, ...]
    bounds: tuple[tuple[float, float], ...]
    strategies: Sequence[Policy]
    converged: bool


def flat(policy: Policy) -> Floats:
    return np.concatenate(list(policy.values()))


def minimax_solution(
    game: StochasticGame, tolerance: float | None = None, sweeps: int = DEFAULT_SWEEPS
) -> Solution[StateValues] | None:
    """None unless the sum is constant, at least in a part that is worth solving by itself."""
    try:
        part = pruned(game)
        is_useful = part and (game.is_constant_sum or np.ptp(part.game.rewards))
        if part and is_useful and (found := minimax_solution(part.game, tolerance, sweeps)):
            sides = enumerate(map(flat, found.details.policies))
            if all(part.keeps(-part.rewards[1 - p], mixture, p, 1 - p) for p, mixture in sides):
                return _extended(found, part, tolerance)
        return _by_iteration(game, tolerance, sweeps) if game.is_constant_sum else None
    except Stopped as stop:
        return _solution(game, _range_alone(game), (), str(stop))


def _solution(
    game: StochasticGame,
    details: StateValues,
    equilibria: Sequence[StationaryEquilibrium],
    stopped: str | None,
    settings: Mapping[str, Any] | None = None,
) -> Solution[StateValues]:
    return Solution(
        game=game,
        concept="nash",
        equilibria=tuple(equilibria) if details.converged else (),
        method="shapley",
        gap=_ONE_OF_MANY if details.converged else _OPEN,
        details=details,
        settings=settings or {},
        stopped=stopped,
    )


def _range_alone(game: StochasticGame) -> StateValues:
    """What is known before the first sweep."""
    low, high = (float(end) * game.horizon for end in game.bounds[0])
    sizes = [[table.shape[player] for table in game.tables] for player in (0, 1)]
    return StateValues(
        value=(low + high) / 2,
        values=dict.fromkeys(game.states, (low + high) / 2),
        bounds=dict.fromkeys(game.states, (low, high)),
        policies=[
            {name: [1 / n] * n for name, n in zip(game.states, own, strict=True)} for own in sizes
        ],
        error_bound=(high - low) / 2,
    )


def _by_iteration(
    game: StochasticGame, tolerance: float | None, sweeps: int
) -> Solution[StateValues]:
    unit, stages, width = _unit(game), stages_of(game), DEFAULT_TOLERANCE
    if tolerance is not None:
        width = real_number("The tolerance", tolerance, 0) / unit
    rewards, start = game.rewards[0], game.start
    last = iterate(game, stages, rewards, width, sweeps, of_stakes=tolerance is None)
    policies = [stages.by_state(game.states, last.solved.mixtures[p], p) for p in (0, 1)]
    exploitability, equilibria, stopped = None, [], last.stopped
    try:
        lower, upper = guarantees(game, stages, rewards, last.solved)
        widest = float((upper - lower).max())
        exploitability = widest * unit if widest > _ROUNDING else 0.0
        # The two guarantees enclose what the pair earns, and mostly leave nothing to work out.
        earned = lower
        if upper[start] - lower[start] > _ROUNDING:
            earned = evaluate(game, stages, rewards, stages.played(last.solved))
        first = float(_in_units(game, earned)[start])
        total = float(game.bounds[0][0] + game.bounds[1][1]) * game.horizon
        regret = max(upper[start] - earned[start], earned[start] - lower[start], 0.0) * unit
        equilibria = [StationaryEquilibrium(policies, (first, total - first), float(regret))]
    except Stopped as stop:
        stopped = str(stop)
    except Unsettled:
        if last.gap <= width * last.stakes:  # Bounds that stay open claim nothing to be checked.
            raise
    values, lows, highs = _in_units(game, np.array([last.values, last.lower, last.upper])).tolist()
    error = max((last.values - last.lower).max(), (last.upper - last.values).max())
    details = StateValues(
        value=values[start],
        values=dict(zip(game.states, values, strict=True)),
        bounds=dict(zip(game.states, zip(lows, highs, strict=True), strict=True)),
        policies=policies,
        error_bound=float(error) * unit,
        exploitability=exploitability,
        converged=last.gap <= width * last.stakes and not stopped,
        sweeps=last.count,
        history=[(count, gap * unit) for count, gap in last.history],
    )
    return _solution(game, details, equilibria, stopped, {"tolerance": width * last.stakes * unit})


def _unit(game: StochasticGame) -> float:
    return float(game.scale) / (1 - (game.discount or 0))


def _in_units(game: StochasticGame, values: Floats) -> Floats:
    return float(game.bounds[0][0]) / (1 - (game.discount or 0)) + _unit(game) * values


def _extended(
    solution: Solution[StateValues], part: Pruning, tolerance: float | None
) -> Solution[StateValues]:
    """A part's solution as that of the whole game, with values for the states that are gone."""
    game, rough, found = part.whole, part.rough[0], solution.details
    rows, columns = (part.lifted(flat(own), p) for p, own in enumerate(found.policies))
    values, bounds, gaps = dict(found.values), dict(found.bounds), [0.0]
    if len(part.states) < len(game.states):
        solved = rough.solved._replace(mixtures=(rows, columns))
        secured = np.array(guarantees(game, part.stages, part.rewards[0], solved))
        ends = np.sort(_in_units(part.game, secured), axis=0)
        estimates = _in_units(game, rough.values).clip(*ends)
        for name, value, (low, high) in zip(
            game.states, estimates.tolist(), ends.T.tolist(), strict=True
        ):
            if name not in found.values:
                values[name], bounds[name] = value, (low, high)
                gaps.append(high - low)
    # What is at stake in those states is the whole range.
    allowed = DEFAULT_TOLERANCE * _unit(game) if tolerance is None else tolerance
    gains, policies = found.exploitability, by_state(game, (rows, columns))
    details = replace(
        found,
        values={name: values[name] for name in game.states},
        bounds={name: bounds[name] for name in game.states},
        policies=policies,
        error_bound=max(found.error_bound, *gaps),
        exploitability=None if gains is None else max(gains, *gaps),
        converged=found.converged and max(gaps) <= allowed,
    )
    # Best replies were found to gain nothing by leaving the part.
    equilibria = [replace(each, strategies=policies) for each in solution.equilibria]
    return _solution(game, details, equilibria, solution.stopped, solution.settings)


def maximin(game: StochasticGame, tolerance: float | None = None) -> Solution[SecurityLevels]:
    """Each player's value of the game in which the other cares only to hold it down."""
    values, bounds, strategies, solutions = [], [], [], []
    for player, sign in enumerate((1, -1)):
        solution = minimax_solution(game.zero_sum(player), tolerance)
        assert solution
        if solution.stopped:
            raise Stopped(solution.stopped)
        low, high = sorted(sign * end for end in solution.details.bounds[game.states[game.start]])
        values.append(sign * solution.details.value + 0.0)
        bounds.append((low, high))
        strategies.append(solution.details.policies[player])
        solutions.append(solution)
    converged = all(each.details.converged for each in solutions)
    profile = list(map(flat, strategies))
    return Solution(
        game=game,
        concept="maximin",
        equilibria=(with_payoffs(game, profile, assess_profile(game, profile)),) * converged,
        method="shapley",
        gap=_ONE_OF_MANY if converged else _OPEN,
        details=SecurityLevels(tuple(values), tuple(bounds), strategies, converged),
    )
