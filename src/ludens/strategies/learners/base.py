"""What all learners share: a score for each action, which payoffs change and choices follow.

A learner's arithmetic has a leading axis of independent runs, and treats all other players as one
whose actions are their joint moves. So the same code plays one match of a tournament, and many runs
of a game for any number of players. Payoffs are always the player's own, mapped onto [0, 1]. Only a
forbidden action's may lie outside.

The start is the first round's mixture, before any exploration. Afterwards it multiplies the weights
of the exponential learners, divides Roth-Erev's first propensities, breaks the ties of fictitious
play and Q-learning, and is what regret matching plays when it has no regret. A probability of 0
counts as 1e-12.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ludens.games import NormalForm
from ludens.games.environments import Monitoring
from ludens.games.numbers import Floats
from ludens.runtime.errors import InputError
from ludens.strategies.seat import Seat
from ludens.strategies.strategy import Strategy

# Scores this close are equal but for rounding.
TIE = 1e-12


@dataclass(frozen=True, eq=False)
class View:
    """One player's side of a game.

    Attributes:
        table: ``[the others' joint move, own action]``, from 0 to 1.
        bounds: The payoffs that 0 and 1 stand for.
        prior: How much the player leans to each action before any experience; never quite 0.
    """

    table: Floats
    bounds: tuple[Fraction, Fraction]
    prior: Floats

    @classmethod
    def of(cls, game: NormalForm, player: int, start: Floats | None = None) -> "View":
        size = game.shape[player]
        table = np.moveaxis(game.normalized[player], player, -1).reshape(-1, size)
        prior = np.ones(size) if start is None else np.maximum(start / start.max(), TIE)
        return cls(np.ascontiguousarray(table), game.bounds[player], prior)

    @property
    def size(self) -> int:
        """The number of own actions."""
        return len(self.prior)


@dataclass(eq=False)
class Memory:
    """A learner's experience in each of several runs. It is changed in place.

    Attributes:
        runs: ``0, 1, ...``, for picking one entry from each run.
        extra: Whatever else the kind of learner keeps.
        changed: By run, the last round that changed a greedy action, if the learner notes it.
    """

    view: View
    runs: NDArray[np.intp]
    scores: Floats
    extra: Any = None
    rounds: int = 0
    changed: Any = 0


class Feedback(NamedTuple):
    """A round as one player saw it, by run. What lies beyond the learner's `needs` is None.

    Attributes:
        others: The others' joint move.
        values: What each own action would have paid.
        chances: The own mixture. With it, `payoff` and `values` are expectations.
    """

    own: Any
    payoff: Floats
    others: Any = None
    values: Any = None
    chances: Any = None

    @classmethod
    def of_moves(cls, view: View, needs: Monitoring, own: Any, others: Any) -> "Feedback":
        payoff = view.table[others, own]
        return cls(own, payoff, others, view.table[others]) if needs else cls(own, payoff)


class Learner(Strategy):
    """A strategy defined by `weights` and `absorb`."""

    transparent = False
    # Whether its rule is defined only for payoffs that are all from 0 to 1.
    bounded: ClassVar[bool] = False

    @property
    def optimizes(self) -> bool:
        """Whether it goes on moving while another action pays more, however little."""
        return False

    @property
    def floor(self) -> float:
        """The chance of a random move, which never fades."""
        return 0.0

    @property
    def reacts(self) -> bool:
        """Whether its mixture answers the others' latest moves, as tit for tat's does."""
        return False

    @property
    def needs(self) -> Monitoring:
        return Monitoring.IMPERFECT

    def scores_shape(self, view: View) -> tuple[int, ...]:
        """The shape of one run's scores. Raises `InputError` if they would be too many."""
        return (view.size,)

    def begin(self, view: View, runs: int) -> Memory:
        """The memory of so many runs before their first round."""
        return Memory(view, np.arange(runs), np.zeros((runs, *self.scores_shape(view))))

    def weights(self, memory: Memory) -> Floats:
        """``[run, action]``, in proportion to the chance of playing it."""
        raise NotImplementedError

    def absorb(self, memory: Memory, seen: Feedback) -> None:
        """Change the scores by a round, which is not yet counted."""
        raise NotImplementedError

    def learn(self, memory: Memory, seen: Feedback) -> None:
        self.absorb(memory, seen)
        memory.rounds += 1

    def chances(self, memory: Memory) -> Floats:
        weights = self.weights(memory)
        return weights / weights.sum(axis=1, keepdims=True)

    def start(self, seat: Seat) -> Memory:
        if seat.game is None:
            raise InputError("it learns from payoffs, and none were given")
        if self.needs is Monitoring.MIXTURES:
            raise InputError(
                "with feedback=expected it must see the other's probabilities, and a match shows "
                "only moves"
            )
        return self.begin(View.of(seat.game, seat.player), 1)

    def probabilities(self, memory: Memory, seat: Seat) -> Sequence[float]:
        weights = self.weights(memory)[0].tolist()
        total = sum(weights)
        return [weight / total for weight in weights]

    def update(self, memory: Memory, own: int, other: int, seat: Seat) -> Memory:
        moves = np.array([own]), np.array([other])
        self.learn(memory, Feedback.of_moves(memory.view, self.needs, *moves))
        return memory


def proportional(scores: Floats, prior: Floats, least: float) -> Floats:
    """The scores above `least`, or the prior where there are none."""
    counted = scores > least
    return np.where(counted.any(axis=1, keepdims=True), scores * counted, prior)


def greedy(scores: Floats, prior: Floats) -> Floats:
    """The prior, on the best actions only."""
    return (scores >= scores.max(axis=1, keepdims=True) - TIE) * prior


def logit(scores: Floats, prior: Floats, sharpness: float) -> Floats:
    """The prior times an exponential of the scores, which is taken so as never to overflow."""
    return prior * np.exp(sharpness * (scores - scores.max(axis=1, keepdims=True)))


def exploring(weights: Floats, exploration: float) -> Floats:
    """Probabilities that follow the weights, or with the given chance are uniform."""
    # A running sum adds in the kernel's order, so that both draw the same moves.
    totals = weights.cumsum(axis=1)[:, -1:]
    return weights * ((1 - exploration) / totals) + exploration / weights.shape[1]
