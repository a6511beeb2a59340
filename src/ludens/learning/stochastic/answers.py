"""The record of learners in a stochastic game."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from ludens.games.numbers import Floats
from ludens.games.stochastic import StochasticGame
from ludens.learning.unknown.deviations import DeviationTest
from ludens.results import Result


@dataclass(frozen=True, kw_only=True)
class StochasticLearning(Result):
    """Means over runs. Every figure is a reward per step, side payments included.

    If the work ended before any step was played, there are no `runs` and the lists are empty.

    Attributes:
        curves: ``[mark, player]``, the mean reward over the steps up to each of `marks`.
        late_payoffs: The mean rewards in the second half of the steps.
        maximin: What each player could secure if it knew the game.
        targets: What the method should bring each player that it speaks for, by position.
        guarantees: At each mark, what the policy that Row has learned earns against a best reply.
        payment: What Column pays Row late on, net.
        known: The number of cells that R-max came to know.
        opening: Row's first rewards in the first run.
        notes: What else a reader should know.
    """

    game: StochasticGame
    names: Sequence[str] = ()
    marks: Sequence[int] = field(default=(), repr=False)
    curves: Floats = field(default_factory=partial(np.zeros, (1, 0)), repr=False)
    curve_errors: Floats = field(default_factory=partial(np.zeros, (1, 0)), repr=False)
    late_payoffs: Sequence[float] = ()
    late_errors: Sequence[float] = ()
    maximin: Sequence[float] = ()
    targets: Sequence[float] = ()
    guarantees: Floats = field(default_factory=partial(np.zeros, 0), repr=False)
    guarantee_errors: Floats = field(default_factory=partial(np.zeros, 0), repr=False)
    policy: Mapping[str, Sequence[float]] | None = field(default=None, repr=False)
    payment: float = 0.0
    known: float | None = None
    opening: Sequence[float] = ()
    runs: int = 0
    sampled: bool = False
    notes: Sequence[str] = ()
    deviations: DeviationTest | None = None

    @property
    def payoffs(self) -> list[float]:
        """The mean rewards over all steps."""
        return self.curves[-1].tolist()

    @property
    def guarantee(self) -> float | None:
        """What Row's last policy earns against a best reply."""
        return float(self.guarantees[-1]) if len(self.guarantees) else None
