"""Evolution move by move: a population for each player, known by the share that makes each move.

At each information set a move grows by its counterfactual value. For the replicator dynamics that
gives the same play as evolution among whole plans (Gatti, Panozzo and Restelli 2013). Ecological
generations do so if plans are dealt anew in each: moves keep their shares, and lose their ties to
moves elsewhere. In a stochastic game a move grows by its action value, times the time spent there.

Counts that name a move replace the default of 25 at its information set, where the moves that are
not named start with 0. Mutation acts at each set. The range and the least payoff are those of the
leaves, or of one step, that the populations can reach. In a stochastic game the ecological fitness
of a move is its gain plus the population's mean payoff.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ludens.equilibria.groups.moves import GroupMoves, RouteMoves
from ludens.equilibria.moves import ValuedMoves
from ludens.evolution.entrants import DEFAULT_COUNT, position_of
from ludens.evolution.replicator import integrated
from ludens.games import NormalForm
from ludens.games.numbers import Floats, quotients
from ludens.games.stochastic import StochasticGame
from ludens.games.trees.normal_forms import simultaneous_tree
from ludens.games.trees.policies import move_weights
from ludens.games.trees.sequences import reach
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError, quoted, unknown_name
from ludens.runtime.limits.evolution import MAX_INDIVIDUALS
from ludens.runtime.options import real_number

_ACCURACY = 1e-9
_ROUNDING = 1e-14
_POINTS = 41


@dataclass(frozen=True, eq=False)
class MoveShares:
    """The populations as behaviour strategies. Lists go by player.

    Attributes:
        strategies: The shares in the last generation, as in an equilibrium.
        payoffs: What those earn.
        regret: The most that a mutant could gain over its population.
        distances: At each of the generations in `marks`, the greatest regret as a share of its
            player's payoff range.
    """

    moves: ValuedMoves
    strategies: Sequence[Any]
    payoffs: list[float]
    regret: list[float]
    marks: list[int]
    distances: list[float]

    @classmethod
    def of(cls, moves: ValuedMoves, history: Floats) -> "MoveShares":
        marks = np.unique(np.linspace(0, len(history) - 1, _POINTS).round().astype(int)).tolist()
        policies = [moves.in_proportion(history[mark]) for mark in marks]
        assessment = moves.assess(policies[-1])
        return cls(
            moves,
            moves.strategies(policies[-1]),
            list(map(float, assessment.payoffs)),
            list(map(float, assessment.gains)),
            marks,
            [float(moves.gains(policy).max()) for policy in policies],
        )


def move_names(moves: ValuedMoves) -> tuple[str, ...]:
    """Each move as ``PLAYER/LABEL/ACTION``, or if there is one population as its action."""
    if len(moves.players) == 1:
        return moves.observations[0].actions
    return tuple(
        "/".join(filter(None, [player, seen.label, action]))
        for player, own in zip(moves.players, moves.observed_by, strict=True)
        for seen in map(moves.observations.__getitem__, own)
        for action in seen.actions
    )


def move_counts(moves: ValuedMoves, names: Sequence[str], given: Any) -> Floats:
    """The user's counts. Where none is given at an observation, its moves start equally common."""
    if not isinstance(given, Mapping):
        raise InputError(f"Give the counts as a mapping, such as {{{quoted(names[0])}: 10}}.")
    counts, named = np.zeros((2, moves.size))
    for name, count in given.items():
        if (move := _position(moves, name, names)) is None:
            fault = unknown_name("move", str(getattr(name, "name", name)), names)
            raise InputError(f"This game evolves move by move, as in {quoted(names[0])}. {fault}")
        if named[move]:
            raise InputError(f"{quoted(name)} is counted twice.")
        counts[move] = real_number(f"The count of {quoted(name)}", count, 0, MAX_INDIVIDUALS)
        named[move] = 1
    counts[moves.totals(named) == 0] = DEFAULT_COUNT
    if len(empty := np.flatnonzero(named * (moves.totals(counts) == 0))):
        raise InputError(
            f"Give a count above 0 to {quoted(names[empty[0]])}, or to another move of the same "
            "information set or state."
        )
    if isinstance(moves, RouteMoves):
        return moves.in_proportion(counts) * moves.drivers
    return counts


def _position(moves: ValuedMoves, name: Any, names: Sequence[str]) -> int | None:
    """A route may also be typed without arrows, and without its trip."""
    found = position_of(name, names)
    if found is None and isinstance(moves, RouteMoves) and isinstance(name, str):
        return moves.named(name.rpartition("/")[2])
    return found


def _by_move(moves: ValuedMoves, values: Any) -> Floats:
    """For each move, the value of its player."""
    return np.repeat(values, [part.stop - part.start for part in moves.parts])


def _bounds(moves: ValuedMoves, counts: Floats, mutation: float) -> tuple[Floats, Floats]:
    """Each player's least payoff and range, among the outcomes that the populations can reach."""
    game, lows = moves.environment.game, np.array([float(a) for a, _ in moves.environment.bounds])
    if mutation or counts.all() or isinstance(moves, GroupMoves | RouteMoves):
        return lows, moves.ranges
    policy = moves.in_proportion(np.sign(counts))
    if isinstance(game, StochasticGame):
        from ludens.equilibria.stochastic.stationary import action_values, cell_chances, layout

        profile = [policy[part] for part in moves.parts]
        visits = moves.spread(np.tile(action_values(game, profile).visits, 2))
        visited = visits[layout(game).action_of[0]] > _ROUNDING
        paid = game.floats[:, visited & (cell_chances(game, profile) > 0)]
    else:
        tree = simultaneous_tree(game) if isinstance(game, NormalForm) else game
        reached = reach(tree, move_weights(tree, policy))[tree.leaves] > 0
        paid = quotients(tree.leaf_payoffs[:, reached], tree.denominator)
    ranges = np.ptp(paid, axis=1)
    # Worth is a share of the whole range, and a gain that its rounding hides cannot be followed.
    seen = ranges > moves.ranges * _ROUNDING
    return np.where(seen, paid.min(axis=1), lows), np.where(seen, ranges, moves.ranges)


def _switching(moves: ValuedMoves, shares: Floats) -> Floats:
    """The change in the shares if everyone takes one of the other moves."""
    others = moves.spread(moves.sizes - 1)
    return ((1 - shares) / others.clip(1) - shares) * (others > 0)


def ecological_moves(
    moves: ValuedMoves, counts: Floats, generations: int, mutation: float
) -> Floats:
    """``[generation, move]``: the counts, as far as the budget allows."""
    budget, totals = current_budget(), moves.totals(counts)
    history, shares = np.empty((generations + 1, moves.size)), counts / totals
    history[0] = counts
    # Fitness counts from 0, or from the least payoff if that is negative.
    origins = _bounds(moves, counts, mutation)[0].clip(max=0)
    floors = ([float(low) for low, _ in moves.environment.bounds] - origins) / moves.ranges
    for generation in range(1, generations + 1):
        if budget.stopped:
            return history[:generation]
        gains, earned = moves.growth(shares)
        fitness = _by_move(moves, earned + floors) + moves.inherited(gains)
        shares = moves.in_proportion(shares * fitness.clip(0), shares)
        if mutation:
            shares += mutation * _switching(moves, shares)
        history[generation] = totals * shares
    return history


def replicator_moves(
    moves: ValuedMoves, counts: Floats, generations: int, mutation: float, selection: float | None
) -> Floats:
    """The same for the replicator equation, which without mutation is solved in logarithms."""
    from scipy.integrate import DOP853

    totals, history = moves.totals(counts), np.empty((generations + 1, moves.size))
    history[0] = counts
    narrowing = moves.ranges / _bounds(moves, counts, mutation)[1]
    paces = _by_move(moves, narrowing if selection is None else selection * moves.ranges)
    accuracy = max(_ACCURACY, _ROUNDING * narrowing.max() / 10)
    with np.errstate(divide="ignore"):
        origin = np.log(counts)

    def shares(values: Floats) -> Floats:
        if mutation:
            return moves.in_proportion(values.clip(0))
        logs = origin + values
        tops = moves.spread(np.maximum.reduceat(logs, moves.starts))
        return moves.in_proportion(np.exp(logs - tops))

    def rate(_: float, values: Floats) -> Floats:
        state = shares(values)
        gains = paces * moves.growth(state)[0]
        return state * gains + mutation * _switching(moves, state) if mutation else gains

    # An implicit method would hold a matrix with a row and a column for each move.
    start = counts / totals if mutation else np.zeros(moves.size)
    solver, done = DOP853(rate, 0, start, generations, rtol=_ACCURACY, atol=accuracy), 1
    for path in integrated(solver, np.arange(1.0, generations + 1)):
        for values in path.T:
            history[done], done = totals * shares(values), done + 1
    return history[:done]
