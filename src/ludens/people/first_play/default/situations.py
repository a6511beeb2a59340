"""Any game as the default model sees it: decisions, and the outcomes that each move may lead to.

Moves are numbered decision by decision, and a *profile* gives each move a probability. Nothing here
knows a label, so a table, its tree and its group of like players are the same situation.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games.numbers import Floats, Integers
from ludens.people.first_play.batches import Batch
from ludens.people.forbidden import MAX_RANGES_LOST

_LEAST_WEIGHT = 1e-300


@dataclass(frozen=True, eq=False)
class Runs:
    """Consecutive parts of an array's first axis, such as the moves of each decision."""

    sizes: Integers

    @cached_property
    def starts(self) -> Integers:
        return self.sizes.cumsum() - self.sizes

    def each(self, operation: np.ufunc, values: NDArray[Any]) -> NDArray[Any]:
        """One value for each part."""
        return operation.reduceat(values, self.starts)

    def spread(self, values: NDArray[Any]) -> NDArray[Any]:
        """Each part's value at all its places."""
        return np.repeat(values, self.sizes, axis=0)

    def over(self, operation: np.ufunc, values: NDArray[Any]) -> NDArray[Any]:
        return self.spread(self.each(operation, values))

    def shares(self, weights: Floats) -> Floats:
        return weights / self.over(np.add, weights)

    def logit(self, scores: Floats) -> Floats:
        return self.shares(np.exp(scores - self.over(np.maximum, scores)))

    def split(self, values: Floats) -> list[Floats]:
        return np.split(values, self.starts)[1:]


@dataclass(frozen=True, eq=False)
class Outcomes:
    """What may follow each move, with the mover's payoff, the mean of the others' and the least."""

    by_move: Runs
    weights: Floats
    mine: Floats
    theirs: Floats
    least: Floats

    @cached_property
    def _totals(self) -> Floats:
        return self.by_move.each(np.add, self.weights)

    def expected(self, values: Floats) -> Floats:
        """For each move, the mean of a value of its outcomes."""
        return self.by_move.each(np.add, self.weights * values) / self._totals


class Situation:
    """A game, or several side by side.

    Attributes:
        decisions: The moves of each.
        players: How many play.
    """

    decisions: Runs
    players: int

    def against(self, profile: Floats) -> Outcomes:
        """The outcomes when everyone else, and the mover later on, follows the profile."""
        raise NotImplementedError

    def table(self) -> Floats | None:
        """``[player, row, column]``, if this is two players who each move once, unseen."""
        return None

    def reached(self, profile: Floats) -> Floats:
        """For each decision, the chance that it has to be made."""
        return np.ones(len(self.decisions.sizes))

    @cached_property
    def answered(self) -> Integers:
        """For each decision, the last move by somebody else that the mover has seen, or -1."""
        return np.full(len(self.decisions.sizes), -1)

    @cached_property
    def most_actions(self) -> Integers:
        """For each decision, the most actions that any decision of its game has."""
        return np.full(len(self.decisions.sizes), self.decisions.sizes.max())

    @cached_property
    def uniform(self) -> Floats:
        return self.decisions.spread(1 / self.decisions.sizes)


@dataclass(eq=False)
class Plays(Situation):
    """A game as the list of all the ways in which it can be played.

    Attributes:
        owners: The player of each decision.
        paths: ``[step, play]``: the players' moves in order, and -1 at a step with no move.
        chances: The probability of chance's part in each play.
        payoffs: ``[player, play]``.
    """

    decisions: Runs
    owners: Integers
    paths: Integers
    chances: Floats
    payoffs: Floats

    def __post_init__(self) -> None:
        self.players = len(self.payoffs)
        steps, plays = np.nonzero(self.paths >= 0)
        moves = self.paths[steps, plays]
        order = moves.argsort(kind="stable")
        self._steps, self._plays = steps[order], plays[order]
        self._by_move = Runs(np.bincount(moves, minlength=self.decisions.sizes.sum()))
        self._mine = self.payoffs[self.decisions.spread(self.owners)[moves[order]], self._plays]
        others = self.payoffs.sum(axis=0)[self._plays] - self._mine
        self._theirs = others / (self.players - 1) if self.players > 1 else self._mine
        self._least = self.payoffs.min(axis=0)[self._plays]

    def against(self, profile: Floats) -> Outcomes:
        reached = self.chances * np.append(profile, 1.0)[self.paths].prod(axis=0)
        weights = np.maximum(reached, _LEAST_WEIGHT)[self._plays]
        return Outcomes(self._by_move, weights, self._mine, self._theirs, self._least)

    def reached(self, profile: Floats) -> Floats:
        by_move = self._by_move.each(np.add, self.against(profile).weights)
        return self.decisions.each(np.add, by_move) / self.chances.sum()

    @cached_property
    def answered(self) -> Integers:
        found = np.full(len(self.owners), -1)
        by_decision = Runs(self.decisions.each(np.add, self._by_move.sizes))
        movers = self.decisions.spread(self.owners)
        is_choice = self.decisions.spread(self.decisions.sizes > 1)
        first_steps = by_decision.each(np.minimum, self._steps)
        for step, moves in enumerate(self.paths[:-1]):
            least, most = (
                by_decision.each(f, moves[self._plays]) for f in (np.minimum, np.maximum)
            )
            is_seen = (least == most) & (least >= 0) & (step < first_steps)
            found = np.where(
                is_seen & is_choice[least] & (movers[least] != self.owners), least, found
            )
        return found

    def allowed(self) -> NDArray[np.bool_]:
        """Which moves do not fall short of a sure payoff by far more than is otherwise at stake.

        As in a table, a decision keeps at least two moves.
        """
        best, worst = (self._by_move.each(f, self._mine) for f in (np.maximum, np.minimum))
        shortfalls = self.decisions.over(np.maximum, worst) - best
        for least in shortfalls.max() * 0.1 ** np.arange(12, 0, -1):
            kept = (shortfalls <= least) | (shortfalls <= 0)
            kept |= self.decisions.over(np.add, 1 * kept) < 2
            if kept.all():
                break
            stake = np.ptp(self.payoffs[:, self._within(kept)], axis=1).max()
            if 0 < MAX_RANGES_LOST * stake < shortfalls[~kept].min():
                return kept
        return np.ones(len(best), bool)

    def restricted(self, kept: NDArray[np.bool_]) -> tuple["Plays", NDArray[np.bool_]]:
        """The game of only these moves, and the moves that can still be made in it."""
        plays = self._within(kept)
        made = np.isin(np.arange(len(kept)), self.paths[:, plays])
        sizes = self.decisions.each(np.add, 1 * made)
        paths = np.append(made.cumsum() - 1, -1)[self.paths[:, plays]]
        rest = paths, self.chances[plays], self.payoffs[:, plays]
        return Plays(Runs(sizes[sizes > 0]), self.owners[sizes > 0], *rest), made

    def _within(self, kept: NDArray[np.bool_]) -> NDArray[np.bool_]:
        return np.logical_and.reduce(np.append(kept, True)[self.paths])

    def table(self) -> Floats | None:
        is_pair = self.players == 2 and sorted(self.owners) == [0, 1]
        if not is_pair or ((self.paths >= 0).sum(axis=0) != 2).any():
            return None
        earlier, later = np.sort(self.paths, axis=0)[-2:]
        height, width = self.decisions.sizes
        cells = earlier * width + later - height
        totals = np.bincount(cells, self.chances, height * width)
        if not totals.all():
            return None
        sums = [np.bincount(cells, self.chances * own) for own in self.payoffs[self.owners]]
        return (sums / totals).reshape(2, height, width)


class Tables(Situation):
    """A batch of tables. The decisions of its own role come first, and then the other's."""

    players = 2

    def __init__(self, batch: Batch) -> None:
        self._shape = games, rows, columns = batch.mine.shape
        self.decisions = Runs(np.repeat([rows, columns], games))
        self._by_move = Runs(np.repeat([columns, rows], [games * rows, games * columns]))
        sides = batch.mine, batch.theirs
        self._mine = np.concatenate(sides, axis=None)
        self._theirs = np.concatenate([side.swapaxes(1, 2) for side in sides[::-1]], axis=None)
        self._least = np.minimum(self._mine, self._theirs)

    def against(self, profile: Floats) -> Outcomes:
        games, rows, columns = self._shape
        own, other = (part.reshape(games, -1) for part in np.split(profile, [games * rows]))
        weights = np.concatenate([np.tile(other, rows), np.tile(own, columns)], axis=None)
        return Outcomes(self._by_move, weights, self._mine, self._theirs, self._least)
