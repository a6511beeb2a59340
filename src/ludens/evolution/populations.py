"""Who meets whom, and for what payoff.

A state is one flat vector with an entry for each strategy of each population in turn.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, compress, pairwise
from math import lcm
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.reduction import matching_actions
from ludens.games import NormalForm
from ludens.games.numbers import Floats, Integers

_WHOLE_FLOATS = 2**52
_DEEPEST = 2**20
# Stands for infinite selection: times zero it is still zero.
_STRONGEST = 1e300


@dataclass(frozen=True)
class Populations:
    """One population for each player of a game, or a single one that plays itself.

    Attributes:
        game: Its actions are the strategies. A single population earns the first player's payoffs.
        names: A distinct name for each entry of a state.
        least: The least payoff of the stage game.
        exact: Whether the payoffs are exact numbers, and not the rounded scores of matches.
        has_losses: Whether some strategy can earn less than what leaves it no fitness.
        cooperation: ``[strategy, partner]``: the share of its moves that cooperate, if any can.
    """

    game: NormalForm
    single: bool
    names: tuple[str, ...]
    least: float
    exact: bool = True
    has_losses: bool = False
    cooperation: Floats | None = field(default=None, compare=False)

    @classmethod
    def of(
        cls, game: NormalForm, *, single: bool, least: float | None = None, exact: bool = True
    ) -> "Populations":
        """Name the strategies after the game's actions."""
        names = game.actions[0]
        if not single:
            pairs = zip(game.players, game.actions, strict=True)
            names = tuple(f"{player}/{action}" for player, own in pairs for action in own)
        return cls(game, single, names, float(game.floats.min()) if least is None else least, exact)

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of strategies of each population."""
        return self.game.shape[:1] if self.single else self.game.shape

    @property
    def met(self) -> int:
        """How many others take part in a meeting."""
        return len(self.game.players) - 1

    @cached_property
    def parts(self) -> list[slice]:
        """Where each population lies in a state."""
        return [slice(*ends) for ends in pairwise([0, *accumulate(self.shape)])]

    @cached_property
    def owners(self) -> NDArray[np.intp]:
        """The population of each entry of a state."""
        return np.repeat(np.arange(len(self.shape)), self.shape)

    @cached_property
    def spread(self) -> Fraction:
        """The range of the payoffs, or 1 if they are all the same."""
        lows, highs = zip(*self.game.bounds[: len(self.shape)], strict=True)
        return max(highs) - min(lows) or Fraction(1)

    @cached_property
    def whole(self) -> Floats:
        """The payoffs as whole numbers from 0, so that ties survive sums. One is worth `unit`."""
        payoffs = self.game.numerators[: len(self.shape)]
        shifted = payoffs - payoffs.min()
        shifted = shifted // (np.gcd.reduce(shifted, axis=None) or 1)
        if (top := int(shifted.max())) > _WHOLE_FLOATS:
            shifted = shifted.astype(object) * _WHOLE_FLOATS // top
        return shifted.astype(np.float64)

    @cached_property
    def unit(self) -> float:
        return float(self.spread / int(self.whole.max() or 1))

    def rescaled(self, origins: Sequence[Fraction], units: Sequence[Fraction]) -> "Populations":
        """With each population's payoffs counted from its own origin, in its own unit."""
        game, players = self.game, len(self.game.players)
        if self.single:
            origins, units = [origins[0]] * players, [units[0]] * players
        factors = [1 / (unit * game.denominator) for unit in units]
        shifts = [origin / unit for origin, unit in zip(origins, units, strict=True)]
        common = lcm(*(number.denominator for number in [*factors, *shifts]))
        tables = [
            own.astype(object) * int(factor * common) - int(shift * common)
            for own, factor, shift in zip(game.numerators, factors, shifts, strict=True)
        ]
        return self._paid(np.stack(tables), common)

    def positions(self, chosen: NDArray[np.bool_]) -> list[list[int]]:
        """For each player of `game`, the actions that are among the chosen entries of a state."""
        own = [np.flatnonzero(chosen[part]).tolist() for part in self.parts]
        return own * len(self.game.players) if self.single else own

    def among(self, chosen: NDArray[np.bool_]) -> Self:
        """With only the chosen strategies."""
        if chosen.all():
            return self
        game = self.game.restricted(self.positions(chosen))
        rates = None if self.cooperation is None else self.cooperation[np.ix_(chosen, chosen)]
        names = tuple(compress(self.names, chosen))
        return replace(self, game=game, names=names, cooperation=rates)

    def sparing(self, chosen: NDArray[np.bool_]) -> "Populations":
        """With the negative payoffs of the chosen strategies raised to 0.

        The others' losses must still outweigh their gains, but not swamp the digits of the rest.
        """
        payoffs = self.game.numerators.astype(object)
        deepest = -_DEEPEST * max(payoffs.max(), self.game.denominator)
        for player, own in enumerate(self.positions(chosen)):
            rows = np.moveaxis(payoffs[player], player, 0)
            rows[own] = np.maximum(rows[own], 0)
        spared = self._paid(np.maximum(payoffs, deepest), self.game.denominator)
        return replace(spared, has_losses=bool(payoffs.min() < 0))

    def _paid(self, numerators: Integers, denominator: int) -> "Populations":
        labels = {"actions": self.game.actions, "players": self.game.players}
        game = NormalForm.from_integers(numerators, denominator, **labels)
        return replace(self, game=game, least=0.0)

    def strength(self, selection: float) -> float:
        """An intensity of selection per payoff, as one per `unit`."""
        return min(selection * self.unit, _STRONGEST)

    def linear_fitness(self, selection: float) -> tuple[float, float]:
        """The fitness ``1 - w + w * payoff`` as an intercept and a slope in `whole` payoffs."""
        lowest = float(self.game.floats[: len(self.shape)].min())
        surplus = lowest if self.has_losses else max(lowest - min(self.least, 0), 0)
        intercept, slope = 1 - selection + selection * surplus, selection * self.unit
        return intercept / (abs(intercept) + slope), slope / (abs(intercept) + slope)

    def tables(self, payoffs: NDArray[Any]) -> list[NDArray[Any]]:
        """For each population, ``[own strategy, what it meets]``, in the order of `meetings`."""
        return [
            np.moveaxis(payoffs[player], player, 0).reshape(size, -1)
            for player, size in enumerate(self.shape)
        ]

    def meetings(self, player: int, state: Any, combine: np.ufunc = np.multiply) -> Any:
        """The chance of each combination of opponents. Further axes of `state` are a batch."""
        if self.single:
            return state
        first, *others = (state[part] for own, part in enumerate(self.parts) if own != player)
        for shares in others:
            first = combine(first[:, None], shares[None]).reshape(-1, *state.shape[1:])
        return first

    def earnings(self, counts: Floats) -> Floats:
        """Each strategy's mean payoff in populations of these counts."""
        shares, tables = counts / self.totals(counts), self.tables(self.game.floats)
        return np.concatenate([own @ self.meetings(k, shares) for k, own in enumerate(tables)])

    def duels(self, table: Floats) -> tuple[Any, Any]:
        """What a resident earns and what a mutant earns, in one population with this table.

        Both are ``[mutants among those met][resident, mutant]``.
        """
        own = table.diagonal()
        return (own[:, None], table), (table.T, own[None])

    def against(self, table: Floats, rests: Integers) -> Floats:
        """``[rest, strategy]``: one individual's mean payoff, by the counts of all the others."""
        return rests @ table.T / rests[0].sum()

    def cooperation_in(self, counts: NDArray[Any], *, finite: bool = False) -> Floats | None:
        """For each row of counts, the share of moves that cooperate.

        In a `finite` population nobody meets itself.
        """
        if (rates := self.cooperation) is None:
            return None
        totals = self.totals(counts[0])
        shares = counts / totals
        met = shares @ rates.T
        if finite and self.single:
            met = (met * totals - rates.diagonal()) / (totals - 1)
        return ((shares * met).sum(axis=1) / len(self.shape)).clip(0, 1)

    def totals(self, state: Any) -> Any:
        """For each entry of a state, the sum over its population."""
        return self._together @ state

    @cached_property
    def _together(self) -> Floats:
        return np.equal.outer(self.owners, self.owners).astype(np.float64)

    def profile_name(self, profile: Sequence[int]) -> str:
        """The name of the state in which each population has one strategy."""
        labels = [own[action] for own, action in zip(self.game.actions, profile, strict=False)]
        return labels[0] if self.single else f"({', '.join(labels)})"


def played_by_one(game: NormalForm) -> NormalForm | None:
    """A game that is symmetric in some units, with all actions in the first player's order."""
    orders = matching_actions(game)
    return None if orders is None else game.restricted(orders)
