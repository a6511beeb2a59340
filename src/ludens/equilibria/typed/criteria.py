"""Each concept's definition, applied to a profile in exact arithmetic.

Solvers never certify themselves: every answer passes through `assess`, which reads only the game.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from operator import mul
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.linear.matrix_games import Saddle, own_rows, saddle_point
from ludens.games.numbers import Number, in_proportion, over_common_denominator, whole_numbers
from ludens.games.profiles import Strategy, action_values, is_exact, support
from ludens.games.stakes import choice_stakes
from ludens.games.typed import TypedGame

BAYES, DOMINANT, EX_POST = "bayes-nash", "dominant", "ex-post"
SAFETY, REGRET, RATIO = "safety-level", "minimax-regret", "competitive-ratio"
PRIOR_FREE = (DOMINANT, EX_POST, SAFETY, REGRET, RATIO)

# A player and one of its types.
Agent = tuple[int, int]
# ``profile[player][type]`` is a strategy.
TypedProfile = tuple[tuple[Strategy, ...], ...]


@dataclass(frozen=True)
class TypedEquilibrium:
    """A strategy for each type of each player, with its worth recomputed from the game.

    Attributes:
        strategies: ``[player][type][action]``. In a Bayes-Nash equilibrium a type of probability
            zero may do anything, so it is given one action.
        payoffs: Each player's expected payoff: under the prior for Bayes-Nash, and otherwise a
            list with one for each state.
        guarantees: For each player and type, what its criterion gives it: the expected payoff for
            Bayes-Nash (None if the type has probability zero), the greatest regret for minimax
            regret, the least share of the best payoff for competitive ratio, and otherwise the
            least payoff.
        gains: For each player and type, the most that deviating adds by that criterion. For
            dominant and ex-post it is the most that deviating adds in any one case.
        regret: The greatest of the gains.
    """

    strategies: TypedProfile
    payoffs: tuple[Any, ...]
    guarantees: tuple[tuple[Number | None, ...], ...]
    gains: tuple[tuple[Number, ...], ...]
    regret: Number

    @property
    def exact(self) -> bool:
        return not isinstance(self.regret, float)

    @property
    def pure(self) -> bool:
        return all(len(support(strategy)) == 1 for own in self.strategies for strategy in own)

    @property
    def outcome(self) -> tuple[str, ...]:
        """What everyone gets, rounded so that noise does not tell two outcomes apart."""
        amounts = np.append(self.payoffs, [own or 0 for row in self.guarantees for own in row])
        return tuple(f"{float(amount):.11g}" for amount in amounts)


def agents(game: TypedGame) -> list[Agent]:
    return [(player, kind) for player, own in enumerate(game.possible) for kind in range(len(own))]


def agents_in(game: TypedGame, state: int) -> list[Agent]:
    """The type of each player in a state."""
    return [(player, own[state]) for player, own in enumerate(game.types)]


def by_player(game: TypedGame, entries: Sequence[Any]) -> tuple[tuple[Any, ...], ...]:
    """One entry for each of `agents`, as ``[player][type]``."""
    rest = iter(entries)
    return tuple(tuple(next(rest) for _ in own) for own in game.possible)


def scores(concept: str, values: Sequence[Sequence[Fraction]]) -> NDArray[Any]:
    """From ``values[state][action]``, a table ``[action, state]`` whose least entry is raised."""
    table = np.array(values, dtype=object).T
    if concept == REGRET:
        return table - table.max(axis=0)
    return table / table.max(axis=0) if concept == RATIO else table


def best_guarantee(table: NDArray[Any]) -> Saddle:
    """The mixture of rows whose least score is greatest."""
    numerators, denominator = over_common_denominator(table)
    best = saddle_point(numerators)
    return Saddle(best.value / denominator, best.rows, best.columns)


def values_in(game: TypedGame, profile: TypedProfile, player: int, state: int) -> tuple[Any, ...]:
    """What each of the player's actions earns in a state."""
    played = [profile[other][kind] for other, kind in agents_in(game, state)]
    return action_values(game.tables[state], played, player)


def assess(game: TypedGame, concept: str, profile: TypedProfile) -> TypedEquilibrium:
    """Floats are judged as the fractions that they are, and only the findings are rounded."""
    exact = all(map(is_exact, profile))
    held = profile if exact else tuple(tuple(map(in_proportion, own)) for own in profile)
    number: Any = Fraction if exact else float
    payoffs, findings = [], []
    for player, own in enumerate(held):
        values = [values_in(game, held, player, state) for state in range(len(game.states))]
        earned = [_mean(row, own[k]) for row, k in zip(values, game.types[player], strict=True)]
        if concept == BAYES and game.prior:
            payoffs.append(number(_mean(earned, game.prior)))
        else:
            payoffs.append(tuple(map(number, earned)))
        for strategy, states in zip(own, game.possible[player], strict=True):
            if concept == DOMINANT:
                floors, losses = zip(*_against_all(game, player, states, strategy), strict=True)
                findings.append((min(floors), max(losses)))
            else:
                chances = [game.prior[state] for state in states] if game.prior else []
                findings.append(_judged(concept, [values[k] for k in states], chances, strategy))
    guarantees = [None if worth is None else number(worth) for worth, _ in findings]
    gains = [number(gain) for _, gain in findings]
    return TypedEquilibrium(
        profile, tuple(payoffs), by_player(game, guarantees), by_player(game, gains), max(gains)
    )


def gains_are_within(share: float, game: TypedGame, concept: str, found: TypedEquilibrium) -> bool:
    """Whether no gain passes this share of its player's `stakes`, or of 1 if gains are ratios."""
    if concept == RATIO or not found.regret:
        return found.regret <= share
    profile = found.strategies
    count, chances = len(game.states), []
    prior = game.prior if concept == BAYES and game.prior else [Fraction(1, count)] * count
    for state, chance in enumerate(prior):
        played = (np.array(profile[player][kind], float) for player, kind in agents_in(game, state))
        chances.append(float(chance) * reduce(np.multiply.outer, played))
    odds = np.array(chances)
    return all(
        max(gains) <= share * choice_stakes(game.payoffs[:, player], odds, 1 + player)
        for player, gains in enumerate(found.gains)
    )


def _judged(
    concept: str, values: list[tuple[Fraction, ...]], chances: list[Fraction], strategy: Strategy
) -> tuple[Any, Any]:
    """A type's guarantee and its gain from deviating, given its actions' values in its states."""
    if concept == BAYES:
        if not any(chances):
            return None, 0
        expected = [_mean(column, chances) / sum(chances) for column in zip(*values, strict=True)]
        return _mean(expected, strategy), max(expected) - _mean(expected, strategy)
    if concept == EX_POST:
        earned = [_mean(row, strategy) for row in values]
        return min(earned), max(max(row) - own for row, own in zip(values, earned, strict=True))
    table = scores(concept, values)
    worst = min(_mean(column, strategy) for column in table.T)
    return -worst if concept == REGRET else worst, best_guarantee(table).value - worst


def _against_all(
    game: TypedGame, player: int, states: Sequence[int], strategy: Strategy
) -> Iterator[tuple[Fraction, Fraction]]:
    """In each state, the least payoff and the greatest loss, whatever the others do."""
    played = support(strategy)
    weights, total = whole_numbers(filter(None, strategy))
    for state in states:
        table = game.tables[state]
        rows = own_rows(table.numerators[player], player)
        earned = weights @ rows[played].astype(object)
        loss = (total * rows.max(axis=0).astype(object) - earned).max()
        unit = total * table.denominator
        yield Fraction(earned.min(), unit), Fraction(loss, unit)


def _mean(values: Any, chances: Sequence[Any]) -> Any:
    return sum(map(mul, values, chances))
