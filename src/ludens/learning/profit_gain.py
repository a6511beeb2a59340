"""How far profits lie on the way from competition to collusion."""

from dataclasses import dataclass

import numpy as np

from ludens.catalog.pricing import PricingGame
from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.games.profiles import pure_equilibria
from ludens.learning.runs import standard_error

# A smaller share of the payoffs is rounding.
_LEAST_GAP = 1e-12


@dataclass(frozen=True, eq=False)
class ProfitGain:
    """The mean payoff of all players, on a scale with 0 at `nash` and 1 at `monopoly`.

    Attributes:
        nash: That mean in the pure equilibrium of one round that pays most in total.
        monopoly: Its greatest value. The pricing game has both from its market, not from its grid.
    """

    by_run: Floats
    nash: float
    monopoly: float

    @property
    def mean(self) -> float:
        return float(self.by_run.mean())

    @property
    def standard_error(self) -> float:
        """Of the mean. It is NaN for one run."""
        return float(standard_error(self.by_run)) if len(self.by_run) > 1 else np.nan

    @property
    def standard_deviation(self) -> float:
        """Over runs."""
        return self.standard_error * len(self.by_run) ** 0.5


def profit_gain(game: NormalForm, payoffs: Floats) -> ProfitGain | None:
    """Of ``payoffs[run, player]``. None unless there are pure equilibria, and all fall short."""
    if isinstance(game, PricingGame):
        nash, monopoly = game.profits
    else:
        means, cells = (game.floats / len(game.players)).sum(axis=0), pure_equilibria(game)
        if not len(cells):
            return None
        nash, monopoly = float(means[tuple(cells.T)].max()), float(means.max())
        if monopoly - nash <= _LEAST_GAP * np.abs(game.floats[:, means == monopoly]).max():
            return None
    return ProfitGain((payoffs.mean(axis=1) - nash) / (monopoly - nash), nash, monopoly)
