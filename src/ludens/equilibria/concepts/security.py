"""Maximin and minmax: what a player can make sure of, and how low the others can hold them."""

from dataclasses import dataclass
from fractions import Fraction
from math import prod

import numpy as np

from ludens.equilibria.concepts.independence import Bounds, least_maximum
from ludens.equilibria.linear.matrix_games import own_rows, safest_play
from ludens.equilibria.records import (
    DEFAULT_RELATIVE_TOLERANCE,
    Equilibrium,
    allowed_gains,
    assessed,
)
from ludens.games import NormalForm
from ludens.games.numbers import Number, whole_numbers
from ludens.games.profiles import (
    Position,
    Profile,
    Strategy,
    action_values,
    cell_payoffs,
    harshest_cell,
    is_exact,
    pure_strategy,
    support,
)
from ludens.results import Solution
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.tables import MAX_MAXIMIN_CELLS, MAX_PUNISHMENT_CELLS


@dataclass(frozen=True, kw_only=True)
class Maximin:
    """Each player's safest strategy, and safest single action.

    Attributes:
        strategies: A maximin strategy for each player.
        values: The expected payoff that each of those guarantees.
        pure_actions: The position of each player's action with the best worst case.
        pure_values: Those worst cases.
        outcome: What happens when all play their maximin strategies, which need not be stable.
    """

    strategies: Profile
    values: tuple[Number, ...]
    pure_actions: tuple[int, ...]
    pure_values: tuple[Number, ...]
    outcome: Equilibrium


def maximin(game: NormalForm) -> Solution[Maximin]:
    """For each player, a strategy whose worst expected payoff is greatest.

    Example:
        >>> maximin(NormalForm([[[3, 0], [0, 2]], [[2, 0], [0, 3]]])).values
        (Fraction(6, 5), Fraction(6, 5))
    """
    MAX_MAXIMIN_CELLS.require(prod(game.shape))
    current_budget().report("Finding maximin strategies")
    players = range(len(game.players))
    if len(players) == 2 and game.is_constant_sum:
        strategies: Profile = safest_play(game, 0, DEFAULT_RELATIVE_TOLERANCE)
    elif game.is_symmetric:
        strategies = safest_play(game, 0, DEFAULT_RELATIVE_TOLERANCE)[:1] * len(players)
    else:
        strategies = tuple(safest_play(game, p, DEFAULT_RELATIVE_TOLERANCE)[0] for p in players)
    actions = [int(own_rows(game.comparable[p], p).min(axis=1).argmax()) for p in players]
    details = Maximin(
        strategies=strategies,
        values=tuple(guarantee(game, p, strategies[p]) for p in players),
        pure_actions=tuple(actions),
        pure_values=tuple(
            guarantee(game, p, pure_strategy(actions[p], game.shape[p])) for p in players
        ),
        outcome=assessed(game, strategies),
    )
    return Solution(game=game, concept="maximin", equilibria=(details.outcome,), details=details)


def guarantee(game: NormalForm, player: int, strategy: Strategy) -> Number:
    """The least that the strategy earns on average, whatever the others do."""
    current_budget().check()
    if not is_exact([strategy]):
        return float((np.array(strategy) @ own_rows(game.floats[player], player)).min())
    played = support(strategy)
    weights, total = whole_numbers(filter(None, strategy))
    table, denominator = game.exact_part((player, *[slice(None)] * player, played))
    # With a slice between two indices, NumPy puts the indexed axis first, as is wanted here.
    earned = weights @ table.reshape(len(played), -1).astype(object)
    return Fraction(earned.min(), total * denominator)


# A fraction with a longer denominator that is not proved optimal only stands for some decimal.
_LONGEST_DENOMINATOR = 10**4


@dataclass(frozen=True, kw_only=True)
class Minmax:
    """Each player's minmax value, with the others mixing independently.

    With three or more players a value can be irrational. It is proved to lie between `lower_bounds`
    and `values`, which differ by at most 1e-6 of the stakes unless the answer says "at most".
    Adding a dominated action can change minmax and maximin values, since a punisher may use it.

    Attributes:
        values: What each player gets when punished.
        exact: Whether those are fractions that are proved to be the least.
        lower_bounds: No punishment holds the player below this. It is the value if that is exact.
        correlated_values: The values if the others can correlate their actions in secret.
        pure_cells: For each player, the harshest pure punishment together with a best reply.
        pure_values: What each player gets there.
    """

    values: tuple[Number, ...]
    exact: bool
    lower_bounds: tuple[Number, ...]
    correlated_values: tuple[Number, ...]
    pure_cells: tuple[Position, ...]
    pure_values: tuple[Fraction, ...]


def minmax(game: NormalForm) -> Solution[Minmax]:
    """For each player, the others' strategies against which a best reply earns least.

    The solution's `equilibria` are these punishments, each together with a best reply to it. The
    punishers may well regret them.

    Example:
        >>> result = minmax(NormalForm([[[3, 0], [0, 2]], [[2, 0], [0, 3]]]))
        >>> result.values[0], result.pure_values[0]
        (Fraction(6, 5), Fraction(2, 1))
    """
    count = len(game.players)
    limit = MAX_MAXIMIN_CELLS if count <= 2 else MAX_PUNISHMENT_CELLS
    limit.require(prod(game.shape))
    current_budget().report("Finding minmax values")
    found: list[tuple[Profile, Number | None, Number | None]] = []
    equilibria, lows, correlated, cells = [], [], [], []
    for player, own in enumerate(game.comparable):
        current_budget().check()
        found.append(found[0] if player and game.is_symmetric else _punishment(game, player))
        others, low, least = found[-1]
        equilibria.append(assessed(game, _with_best_reply(game, player, others)))
        value = equilibria[-1].payoffs[player]
        lows.append(value if low is None else low)
        correlated.append(value if least is None else least)
        cells.append(harshest_cell(own, player))
    values = tuple(own.payoffs[player] for player, own in enumerate(equilibria))
    details = Minmax(
        values=values,
        exact=values == tuple(lows) and all(own.exact for own in equilibria),
        lower_bounds=tuple(lows),
        correlated_values=tuple(correlated),
        pure_cells=tuple(cells),
        pure_values=tuple(cell_payoffs(game, cell)[player] for player, cell in enumerate(cells)),
    )
    return Solution(game=game, concept="minmax", equilibria=tuple(equilibria), details=details)


def _punishment(game: NormalForm, player: int) -> tuple[Profile, Number | None, Number | None]:
    """The others' strategies, a lower bound, and the correlated value. None is the value itself."""
    if len(game.players) == 1:
        return (), None, None
    if len(game.players) == 2:
        safest, harshest = safest_play(game, player, DEFAULT_RELATIVE_TOLERANCE)
        return (harshest,), guarantee(game, player, safest), None

    def is_close(bounds: Bounds) -> bool:
        if bounds.strategies not in allowed:
            play = _with_best_reply(game, player, bounds.strategies)
            allowed[bounds.strategies] = allowed_gains(game, None, play=play)[player]
        return (bounds.high - bounds.low) / game.denominator <= allowed[bounds.strategies]

    allowed: dict[Profile, float] = {}
    bounds = least_maximum(np.moveaxis(game.numerators[player], player, 0), is_close)
    others, correlated = bounds.strategies, bounds.correlated / game.denominator
    if bounds.low == bounds.high:
        return others, None, correlated
    if max(Fraction(p).denominator for own in others for p in own) > _LONGEST_DENOMINATOR:
        others = tuple(tuple(map(float, own)) for own in others)
    return others, float(bounds.low / game.denominator), correlated


def _with_best_reply(game: NormalForm, player: int, others: Profile) -> Profile:
    def against(action: int) -> Profile:
        return *others[:player], pure_strategy(action, game.shape[player]), *others[player:]

    values = action_values(game, against(0), player)
    return against(values.index(max(values)))
