"""What the double oracle asks of a game: payoffs, best replies, and a last check."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from ludens.equilibria.records import DEFAULT_RELATIVE_TOLERANCE, are_allowed, assessed
from ludens.equilibria.tree_records import checked, is_equilibrium
from ludens.games import NormalForm
from ludens.games.numbers import Number, exact, whole_numbers
from ludens.games.profiles import Assessment, assess, cell_payoffs
from ludens.games.trees import Tree
from ludens.games.trees.policies import Policy, best_reply, pure_policy, uniform_policy
from ludens.games.trees.sequence_form import sequence_form
from ludens.runtime.errors import InputError, quoted

# Pure strategies, each with its probability.
Mixture = list[tuple[Any, Number]]

# A larger tree's payoffs and replies are worked out in floats.
_MAX_EXACT_MOVES = 300


@dataclass(frozen=True)
class GameOfFunctions:
    """A game that is too large to write down, as the user's functions give it."""

    payoffs: Callable[[Any, Any], Any]
    replies: Sequence[Callable[[Mixture], Any]]
    start: Sequence[Any]
    players: tuple[str, str] = ("Row", "Column")

    def heading(self) -> str:
        return "A game given by its payoffs and best replies"


@dataclass(frozen=True)
class EquilibriumOfReplies:
    """Mixtures of the strategies that the user's functions gave.

    Attributes:
        supports: Each player's pure strategies, whose probabilities are in `strategies`.
        regret: The most that a player gains by any strategy that was supplied.
    """

    supports: tuple[tuple[Any, ...], ...]
    strategies: tuple[tuple[Number, ...], ...]
    payoffs: tuple[Number, ...]
    regret: Number

    @property
    def exact(self) -> bool:
        return not isinstance(self.regret, float)


class Oracle:
    """A game's pure strategies are whatever its oracle takes them to be."""

    is_exhaustive = True
    # The regret at which to stop when no tolerance is given.
    enough = 0.0

    def start(self) -> Sequence[Any]:
        raise NotImplementedError

    def payoffs(self, row: Any, column: Any) -> Sequence[Number]:
        raise NotImplementedError

    def reply(self, player: int, against: Mixture) -> Any:
        raise NotImplementedError

    def checked(
        self, mixtures: list[Mixture], worth: Assessment, tolerance: float | None
    ) -> tuple[Any, bool]:
        """The answer, and whether it is an equilibrium. `worth` is its worth in the small table."""
        raise NotImplementedError

    def are_same(self, first: Any, second: Any) -> bool:
        return bool(first == second)

    def is_opposed(self, table: NormalForm) -> bool:
        return table.is_constant_sum


class _OfTable(Oracle):
    def __init__(self, game: NormalForm) -> None:
        self.game = game

    def start(self) -> Sequence[Any]:
        return 0, 0

    def payoffs(self, row: int, column: int) -> Sequence[Number]:
        cell = self.game.comparable[:, row, column]
        return cell.tolist() if cell.dtype.kind == "f" else cell_payoffs(self.game, (row, column))

    def reply(self, player: int, against: Mixture) -> int:
        actions, weights = zip(*against, strict=True)
        own = self.game.comparable[player]
        table = (own.T if player else own)[:, actions]
        if table.dtype.kind == "f":
            return int((table @ np.array(weights, float)).argmax())
        return int((table.astype(object) @ whole_numbers(weights)[0]).argmax())

    def checked(
        self, mixtures: list[Mixture], worth: Assessment, tolerance: float | None
    ) -> tuple[Any, bool]:
        profile = tuple(
            tuple(weights.get(action, 0 * worth.regret) for action in range(size))
            for weights, size in zip(map(dict, mixtures), self.game.shape, strict=True)
        )
        gains = assess(self.game, profile).gains
        return assessed(self.game, profile), are_allowed(gains, self.game, profile, tolerance)


class _OfTree(Oracle):
    """A pure strategy is the sequences that it plays, so what it never reaches is left open."""

    def __init__(self, tree: Tree) -> None:
        self.tree, self.form = tree, sequence_form(tree)
        self.is_exact = tree.policy_size <= _MAX_EXACT_MOVES

    def start(self) -> Sequence[Any]:
        uniform = uniform_policy(self.tree)
        return [self._best(uniform, player) for player in (0, 1)]

    def _best(self, policy: Policy, player: int) -> Any:
        moves = best_reply(self.tree, policy, player).moves
        return self.form.plan(pure_policy(self.tree, moves).astype(float), player) > 0

    def payoffs(self, row: Any, column: Any) -> Sequence[Number]:
        (stakes, denominator), entries = self.form.payoffs, self.form.entries
        totals = stakes[:, row[entries[0]] & column[entries[1]]].sum(axis=1).tolist()
        return [
            Fraction(own, denominator) if self.is_exact else own / denominator for own in totals
        ]

    def _policy(self, mixtures: Sequence[Mixture]) -> Policy:
        kind = object if self.is_exact else float
        plans = [np.zeros(len(own), kind) for own in self.form.sequences]
        for plan, mixture in zip(plans, mixtures, strict=True):
            for played, weight in mixture:
                plan[played] += weight if self.is_exact else float(weight)
        return self.form.policy(plans)

    def reply(self, player: int, against: Mixture) -> Any:
        return self._best(self._policy([against, []] if player else [[], against]), player)

    def checked(
        self, mixtures: list[Mixture], worth: Assessment, tolerance: float | None
    ) -> tuple[Any, bool]:
        policy = self._policy(mixtures)
        found = checked(self.tree, policy)
        is_near = tolerance is not None and found.regret <= tolerance
        return found, is_near or is_equilibrium(self.tree, policy, tolerance)

    def are_same(self, first: Any, second: Any) -> bool:
        return np.array_equal(first, second)

    def is_opposed(self, table: NormalForm) -> bool:
        return self.tree.is_constant_sum


class _OfFunctions(Oracle):
    is_exhaustive = False

    def __init__(self, game: GameOfFunctions) -> None:
        self.game, self.low, self.high = game, math.inf, -math.inf

    def start(self) -> Sequence[Any]:
        return self.game.start

    def payoffs(self, row: Any, column: Any) -> Sequence[Number]:
        given = _called("The function of payoffs", self.game.payoffs, row, column)
        is_pair = isinstance(given, tuple | list | np.ndarray) and np.shape(given) == (2,)
        try:
            own = [_payoff(each) for each in (given if is_pair else [given])]
        except InputError:
            raise InputError(
                f"The payoff of {quoted(row)} against {quoted(column)} is {quoted(given)}. Return "
                "the first player's payoff in a zero-sum game, or else a pair of payoffs."
            ) from None
        self.low, self.high = min(self.low, float(own[0])), max(self.high, float(own[0]))
        # Among real-valued strategies there may always be a reply that gains a little.
        if isinstance(own[0], float):
            self.enough = DEFAULT_RELATIVE_TOLERANCE * (self.high - self.low)
        return own if is_pair else [own[0], -own[0]]

    def reply(self, player: int, against: Mixture) -> Any:
        return _called("The function of replies", self.game.replies[player], list(against))

    def checked(
        self, mixtures: list[Mixture], worth: Assessment, tolerance: float | None
    ) -> tuple[Any, bool]:
        kind = float if self.enough else lambda number: number
        found = EquilibriumOfReplies(
            tuple(tuple(strategy for strategy, _ in own) for own in mixtures),
            tuple(tuple(kind(weight) for _, weight in own) for own in mixtures),
            tuple(map(kind, worth.payoffs)),
            kind(worth.regret),
        )
        allowed = tolerance or DEFAULT_RELATIVE_TOLERANCE * (self.high - self.low)
        return found, worth.regret <= allowed

    def are_same(self, first: Any, second: Any) -> bool:
        try:
            return bool(np.all(first == second))
        except ValueError:  # Arrays of different shapes, or within tuples.
            return first is second


def _payoff(given: Any) -> Number:
    number = exact(given)
    return float(given) if isinstance(given, float | np.floating) else number


def _called(what: str, function: Callable[..., Any], *given: Any) -> Any:
    try:
        return function(*given)
    except Exception as error:
        raise InputError(
            f"{what} raised {type(error).__name__}: {str(error).rstrip('.')}."
        ) from error


def oracle_for(game: Any) -> Oracle:
    if len(game.players) != 2:
        raise InputError("The method 'double-oracle' is for two players. Leave out --method.")
    if isinstance(game, GameOfFunctions):
        return _OfFunctions(game)
    return _OfTree(game) if isinstance(game, Tree) else _OfTable(game)
