"""The replicator equation (Taylor and Jonker 1978), with mutation.

A share x changes at ``x * (payoff - mean payoff)``, and at the rate of mutation individuals switch
to one of their population's other strategies. Without mutation the equation is solved for the
logarithms of the shares, which cannot leave the simplex and stay accurate next to its edges.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.evolution.populations import Populations
from ludens.games.numbers import Floats, quotients
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError

_ACCURACY = 1e-11


@dataclass(frozen=True)
class Flow:
    """The equation for payoffs whose range is 1. States are the columns of an array."""

    populations: Populations
    mutation: float = 0.0

    @cached_property
    def _tables(self) -> list[Floats]:
        # Only differences between replies matter. Taken from the best, they keep their digits
        # beside a payoff that dwarfs them.
        populations = self.populations
        payoffs, spread = populations.game.numerators, populations.spread
        unit = int(spread * populations.game.denominator)
        return [quotients(own - own.max(axis=0), unit) for own in populations.tables(payoffs)]

    @cached_property
    def _switching(self) -> Floats:
        others = self.populations.totals(np.eye(len(self.populations.names)))
        np.fill_diagonal(others, 0)
        rates = others / np.maximum(others.sum(axis=0), 1)
        return self.mutation * (rates - np.diag(rates.sum(axis=0)))

    def gains(self, shares: Any) -> Any:
        """What each strategy earns above its population's mean."""
        meetings = self.populations.meetings
        payoffs = np.concatenate(
            [table @ meetings(player, shares) for player, table in enumerate(self._tables)]
        )
        return payoffs - self.populations.totals(shares * payoffs)

    def velocity(self, shares: Any) -> Any:
        """The rate at which each share changes."""
        selected = shares * self.gains(shares)
        return selected + self._switching @ shares if self.mutation else selected

    def shares(self, logs: Floats) -> Floats:
        """The state whose shares are in proportion to the exponentials."""
        parts = self.populations.parts
        weights = np.exp(np.concatenate([logs[part] - logs[part].max(axis=0) for part in parts]))
        return weights / self.populations.totals(weights)

    def growth(self, logs: Floats) -> Floats:
        """The rate at which the logarithm of each share changes."""
        shares = self.shares(logs)
        return self.velocity(shares) / shares if self.mutation else self.gains(shares)


def replicator(flow: Flow, counts: Floats, generations: int, pace: float) -> Floats:
    """``[generation, strategy]``, as far as the budget allows. A generation lasts `pace`."""
    from scipy.integrate import LSODA

    totals = flow.populations.totals(counts)
    history = np.empty((generations + 1, len(counts)))
    history[0] = counts
    with np.errstate(divide="ignore"):
        origin = (np.log(counts) - np.log(totals))[:, None]

    def shares(values: Floats) -> Floats:
        if not flow.mutation:
            return flow.shares(origin + values)
        values = np.maximum(values, 0)
        return values / flow.populations.totals(values)

    def rate(_: float, values: Floats) -> Floats:
        state = shares(values[:, None])[:, 0]
        return flow.velocity(state) if flow.mutation else flow.gains(state)

    start = counts / totals if flow.mutation else np.zeros(len(counts))
    floor = _ACCURACY * (min(flow.mutation, 1) or 1)
    solver = LSODA(rate, 0, start, generations * pace, rtol=_ACCURACY, atol=floor)
    done = 1
    for path in integrated(solver, np.arange(1, generations + 1) * pace):
        history[done : done + path.shape[1]] = shares(path).T * totals
        done += path.shape[1]
    return history[:done]


def integrated(solver: Any, times: NDArray[Any]) -> Iterator[Floats]:
    """``[value, time]`` at the times that each step of a SciPy solver passes, within the budget."""
    done = 0
    while done < len(times) and not current_budget().stopped:
        if solver.step():
            raise InputError(
                "The replicator equation cannot be integrated at this selection. Try a lower one."
            )
        if (reached := int(np.searchsorted(times, solver.t, side="right"))) > done:
            yield solver.dense_output()(times[done:reached])
            done = reached
