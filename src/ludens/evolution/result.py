"""The result of `evolve`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.evolution.moves import MoveShares
from ludens.evolution.populations import Populations
from ludens.evolution.portraits import Portrait
from ludens.evolution.rare_mutation import RareMutation
from ludens.evolution.rest_points import RestPoint
from ludens.evolution.simulation import Sample
from ludens.games.numbers import Floats
from ludens.games.stakes import stakes
from ludens.results import Result

# A share of the stakes, beyond which a gain is not small.
_GAIN = 0.01
# Shares that change by less than this in a generation hardly move.
_CRAWL = 0.001
# Regret that keeps this share of its size over half of the generations hardly falls.
_STALLED = 0.8


@dataclass(frozen=True, kw_only=True)
class Evolution(Result):
    """How populations change. A part that does not apply or was not worked out is None.

    Attributes:
        generations: The number of each row of `history`.
        history: ``[generation, strategy]``, the counts; for a simulation, their means.
        setting: What is played, as a sentence.
        populations: Their table of payoffs, if they hold whole strategies.
        by_move: Otherwise how well they do. The `names` are then moves.
        sampled_payoffs: Whether some payoffs are means of sampled matches.
        sample: The runs of a simulation, with standard errors.
        portrait: The replicator dynamics' rest points and basins.
        rare_mutation: Exact fixation probabilities and the stationary distribution.
        omissions: Why a part that would apply is missing.
        left_out: Forbidden actions that nobody plays. They are not in `names`, and count 0.
    """

    dynamics: str
    names: tuple[str, ...]
    generations: NDArray[np.int64]
    history: Floats
    setting: str
    populations: Populations | None = None
    by_move: MoveShares | None = None
    sampled_payoffs: bool = False
    sample: Sample | None = None
    portrait: Portrait | None = None
    rare_mutation: RareMutation | None = None
    omissions: Sequence[str] = ()
    left_out: Sequence[str] = ()

    @property
    def counts(self) -> dict[str, list[float]]:
        """Each strategy's counts, generation 0 first."""
        return self._by_name(self.history)

    @property
    def final(self) -> dict[str, float]:
        """Each strategy's count in the last generation."""
        return self._by_name(self.history[-1])

    @property
    def standard_errors(self) -> dict[str, list[float]] | None:
        """Those of `counts`, in a simulation."""
        return self._by_name(self.sample.standard_errors) if self.sample else None

    @property
    def takeovers(self) -> dict[str, float] | None:
        """For each strategy, the share of simulated runs that ended with it alone."""
        return self._by_name(self.sample.takeovers) if self.sample else None

    @property
    def takeover_errors(self) -> dict[str, float] | None:
        """The standard errors of `takeovers`."""
        return self._by_name(self.sample.takeover_errors) if self.sample else None

    @property
    def runs(self) -> int | None:
        """The number of simulations that were finished."""
        return self.sample.runs if self.sample else None

    @cached_property
    def slow(self) -> bool:
        """Whether the shares hardly change in the later generations, though there is much to gain.

        Chance or mutation can hold a table's shares still for good, so it is then not judged.
        """
        span = int(self.generations[-1])
        if not span or self.sample or self.rare_mutation:
            return False
        late = self.history[span // 2 :]
        crawl = _CRAWL * (len(late) - 1)
        if self.by_move:
            moves, distances = self.by_move.moves, self.by_move.distances
            change = np.mean(np.ptp(late, axis=0) / moves.totals(late[-1]))
            if change >= crawl or distances[-1] <= _STALLED * distances[len(distances) // 2]:
                return False
            small = _GAIN * moves.stakes(moves.in_proportion(late[-1])) * moves.ranges
            return bool((self.by_move.regret > small).any())
        if not self.populations or self.settings["mutation"]:
            return False
        if (np.ptp(late, axis=0) / self.populations.totals(late[-1])).max() >= crawl:
            return False
        present = self.history[0] > 0
        return _is_selecting(self.populations.among(present), late[-1, present])

    # The keys of JSON that belong to a part.

    @property
    def strategies(self) -> Sequence[Any] | None:
        return self.by_move.strategies if self.by_move else None

    @property
    def payoffs(self) -> list[float] | None:
        return self.by_move.payoffs if self.by_move else None

    @property
    def regret(self) -> list[float] | None:
        return self.by_move.regret if self.by_move else None

    @property
    def rest_points(self) -> Sequence[RestPoint] | None:
        return self.portrait.rest_points if self.portrait else None

    @property
    def complete(self) -> bool | None:
        return self.portrait.complete if self.portrait else None

    @property
    def cycles(self) -> bool | None:
        return self.portrait.cycles if self.portrait else None

    @property
    def unsettled(self) -> float | None:
        return self.portrait.unsettled if self.portrait else None

    @property
    def starts(self) -> int | None:
        return self.portrait.starts if self.portrait else None

    @property
    def states(self) -> list[str] | None:
        return self.rare_mutation.states if self.rare_mutation else None

    @property
    def stationary(self) -> Floats | None:
        return self.rare_mutation.stationary if self.rare_mutation else None

    @property
    def fixation(self) -> Floats | None:
        return self.rare_mutation.fixation if self.rare_mutation else None

    @property
    def log_fixation(self) -> Floats | None:
        return self.rare_mutation.log_fixation if self.rare_mutation else None

    def summary(self) -> str:
        """Who leads in the end, in a sentence."""
        return self._view.summary()

    def _by_name(self, values: Floats) -> dict[str, Any]:
        absent = {name: np.zeros(values.shape[:-1]).tolist() for name in self.left_out}
        return dict(zip(self.names, values.T.tolist(), strict=True)) | absent


def _is_selecting(populations: Populations, counts: Floats) -> bool:
    """Whether the members of some population earn very different payoffs."""
    state, earned = counts / populations.totals(counts), populations.earnings(counts) / 2
    shares = [state[part] for part in populations.parts]
    chances = reduce(np.multiply.outer, shares * (1 + populations.single))
    for part, table in zip(populations.parts, populations.game.floats, strict=False):
        gains = earned[part] - state[part] @ earned[part]
        if state[part] @ np.abs(gains) > _GAIN * stakes(table / 2, chances) > 0:
            return True
    return False
