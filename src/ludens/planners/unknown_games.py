"""Efficient learning equilibria (Brafman and Tennenholtz 2004, 2005): explore, play, punish."""

import math
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

import numpy as np

from ludens.equilibria.linear.matrix_games import own_rows, saddle_point
from ludens.equilibria.stochastic.minimax_kernel import solve_tables
from ludens.equilibria.two_players.enumeration import Enumeration
from ludens.games import NormalForm
from ludens.games.numbers import Floats, over_common_denominator
from ludens.games.profiles import Assessor
from ludens.planners.agents import (
    IMPERFECT,
    STRICTLY_IMPERFECT,
    Agent,
    Briefing,
    Cell,
    Move,
    Observation,
    as_move,
    mixture,
)
from ludens.runtime.budget import Stopped
from ludens.runtime.errors import InputError

EXPLORING, PLAYING, PUNISHING = "exploring", "playing", "punishing"

# The two players' moves in each round of a cycle.
Plan = Sequence[Sequence[Move]]


class Explorer(Agent):
    """An agent that starts from a briefing alone, and explores for `length` rounds.

    Attributes:
        failure: The chance that honest exploration ends on the wrong cell.
    """

    failure = 0.0

    def __init__(self, briefing: Briefing) -> None:
        self.briefing, self.player, self.shape = briefing, briefing.player, briefing.shape
        self.length = math.prod(self.shape)
        self.round, self.phase = 0, EXPLORING

    @staticmethod
    def check(game: NormalForm) -> None:
        """Refuse a game outside the policy's class. The engine asks; no agent sees the game."""
        if len(game.shape) != 2:
            raise InputError(f"it is for two players, and the game has {len(game.shape)}")

    def scheduled(self) -> Cell:
        """Row holds each action in turn while Column runs through its own."""
        return divmod(self.round, self.shape[1])


class Enforcer(Explorer):
    """Tries every cell, then follows a plan, and punishes for ever once anyone has strayed."""

    def __init__(self, briefing: Briefing) -> None:
        super().__init__(briefing)
        self.seen: dict[Cell, Observation] = {}
        self.plan: Plan = ()
        self._due: Sequence[Move] = self.scheduled()
        self._threat: Move | None = None

    def agree(self) -> Plan:
        """The plan, which both players work out alike once every cell has been seen."""
        raise NotImplementedError

    def threat(self) -> Move:
        """The mixture that holds the other lowest, if every unseen cell pays it the least."""
        other = 1 - self.player
        low, high = self.briefing.bounds[other]
        table = np.zeros(self.shape)
        for cell, seen in self.seen.items():
            table[cell] = (seen.payoffs[other] - low) / (high - low or 1)
        return as_move(_holding_down(own_rows(table, other)))

    def act(self) -> Move:
        if self.phase != PUNISHING:
            return self._due[self.player]
        if self._threat is None:
            self._threat = self.threat()
        return self._threat

    def observe(self, seen: Observation) -> None:
        if seen.actions not in self.seen:
            self.seen[seen.actions], self._threat = seen, None
        self.round += 1
        if self.phase == PUNISHING:
            return
        if seen.actions != self._due and not all(map(_allows, self._due, seen.actions)):
            self.phase = PUNISHING
        elif self.round < self.length:
            self._due = self.scheduled()
        else:
            if self.phase == EXPLORING:
                self.plan, self.phase = self.agree(), PLAYING
            self._due = self.plan[(self.round - self.length) % len(self.plan)]

    def learned(self) -> NormalForm:
        """The game, as put together from a full exploration under perfect monitoring."""
        cells = np.array([self.seen[cell].payoffs for cell in np.ndindex(self.shape)], object)
        return NormalForm(cells.T.reshape(2, *self.shape))


def _allows(move: Move, action: int) -> bool:
    return move == action if isinstance(move, int) else move[action] > 0


def _holding_down(table: Floats) -> list[float]:
    """The mixture of columns that keeps the best row's entry lowest."""
    if table.min() < 0 or table.max() > 1:
        # A forbidden action's payoff takes exact arithmetic. A column that has once paid so much
        # would get too small a chance for its unseen cells ever to be learned.
        safe = table.max(axis=0) <= max(1, table.max(axis=0).min())
        chances = np.zeros(len(safe))
        chances[safe] = saddle_point(over_common_denominator(table[:, safe])[0]).columns
        return chances.tolist()
    height, width = table.shape
    layout, columns = np.array([[height, width, 0, 0, 0]]), np.empty(width)
    solve = solve_tables.over(10 * table.size**2)
    solve(table.ravel(), layout, np.empty(1), np.empty(height), columns)
    return columns.tolist()


class Efficient(Enforcer):
    """Plays the Nash equilibrium with the largest total."""

    @staticmethod
    def check(game: NormalForm) -> None:
        Explorer.check(game)
        # If the budget has ended, play stops before the equilibria are needed.
        with suppress(Stopped):
            if not Enumeration(game).is_small:
                raise InputError(
                    "it compares all Nash equilibria, which is out of reach past about 20×20 "
                    "undominated actions"
                )

    def agree(self) -> Plan:
        return [_best_equilibrium(self.learned())]


@lru_cache(maxsize=8)
def _best_equilibrium(game: NormalForm) -> tuple[Move, ...]:
    # The total is bilinear on each set of interchangeable equilibria, so it peaks at an extreme
    # one. Ties go to the profile with more weight on earlier actions.
    assess = Assessor(game)
    best = max(Enumeration(game).profiles(), key=lambda pair: (sum(assess(pair).payoffs), pair))
    return tuple(as_move([float(chance) for chance in strategy]) for strategy in best)


class SidePayments(Enforcer):
    """Plays the cell with the largest total. Each keeps its maximin value and part of the rest."""

    pays = True

    def __init__(self, briefing: Briefing, share: float) -> None:
        super().__init__(briefing)
        self._share, self._debt = share, 0.0

    def agree(self) -> Plan:
        cell = max(self.seen, key=lambda cell: sum(self.seen[cell].payoffs))
        levels = _maximin_values(self.learned())
        row, column = (a - b for a, b in zip(self.seen[cell].payoffs, levels, strict=True))
        to_row = float(Fraction(self._share) * (row + column) - row)
        self._debt = to_row if self.player else -to_row
        return [cell]

    def _owed(self) -> float:
        return self._debt if self.phase == PLAYING and self.round > self.length else 0.0

    def pay(self) -> float:
        return max(self._owed(), 0.0)

    def receive(self, amount: float) -> None:
        if amount < -self._owed():
            self.phase = PUNISHING


@lru_cache(maxsize=8)
def _maximin_values(game: NormalForm) -> list[Fraction]:
    tables = (own_rows(game.numerators[player], player) for player in (0, 1))
    return [saddle_point(table).value / game.denominator for table in tables]


class Symmetric(Enforcer):
    """Takes turns at the cell with the largest total, reading the other's payoffs from its own."""

    monitoring = IMPERFECT

    def __init__(self, briefing: Briefing) -> None:
        super().__init__(briefing)
        self._punished = 0

    @staticmethod
    def check(game: NormalForm) -> None:
        Explorer.check(game)
        if not game.is_symmetric:
            raise InputError("it infers the other's payoffs by symmetry, which this game lacks")

    def agree(self) -> Plan:
        seen = self.seen
        cell = max(seen, key=lambda cell: seen[cell].payoff + seen[cell[::-1]].payoff)
        return [cell, cell[::-1]]

    def threat(self) -> Move:
        size, (low, high) = self.shape[0], self.briefing.bounds[self.player]
        table = np.full(self.shape, np.nan)
        for cell, seen in self.seen.items():
            table[cell] = (seen.payoff - low) / (high - low or 1)
        table = own_rows(table, self.player)
        known = np.flatnonzero(~np.isnan(table).any(axis=0))
        if not len(known):
            return as_move([1 / size] * size)
        chances = np.zeros(size)
        chances[known] = _holding_down(table[np.ix_(known, known)])
        return as_move(chances.tolist())

    def act(self) -> Move:
        move = super().act()
        if self.phase != PUNISHING or len(self.seen) == self.length:
            return move
        # Random moves fill in the columns that the other uses. A fixed chance of them would be a
        # lasting gift, so it fades.
        size, chance = self.shape[0], (1 + self._punished) ** -0.5
        return tuple(chance / size + (1 - chance) * own for own in mixture(move, size))

    def observe(self, seen: Observation) -> None:
        self._punished += self.phase == PUNISHING
        super().observe(seen)


class CommonInterest(Explorer):
    """Acts at random for a while, then repeats its action from the earliest best-paid round."""

    monitoring = STRICTLY_IMPERFECT

    def __init__(self, briefing: Briefing, failure: float) -> None:
        super().__init__(briefing)
        self.failure = failure
        self.length = math.ceil(self.length * -math.log(failure))
        size = self.shape[self.player]
        self._uniform = as_move([1 / size] * size)
        self._best = Observation(0, Fraction(0))

    @staticmethod
    def check(game: NormalForm) -> None:
        if not (game.canonical == game.canonical[0]).all():
            raise InputError("it is for games that pay everyone alike, and this one does not")

    def act(self) -> Move:
        return self._uniform if self.phase == EXPLORING else self._best.action

    def observe(self, seen: Observation) -> None:
        if self.phase == EXPLORING:
            if not self.round or seen.payoff > self._best.payoff:
                self._best = seen
            self.round += 1
            if self.round == self.length:
                self.phase = PLAYING


class ExploreThenReply(Explorer):
    """Tries every cell, then gives the best reply to the other's last move. It never punishes."""

    monitoring = IMPERFECT

    def __init__(self, briefing: Briefing) -> None:
        super().__init__(briefing)
        # For each action of the other's, the best-paid round in which it was played.
        self._best: dict[int, Observation] = {}
        self._reply = 0

    def act(self) -> Move:
        return self.scheduled()[self.player] if self.phase == EXPLORING else self._reply

    def observe(self, seen: Observation) -> None:
        other = seen.actions[1 - self.player]
        best = self._best.setdefault(other, seen)
        if best is not seen and seen.payoff > best.payoff:
            best = self._best[other] = seen
        self._reply = best.action
        self.round += 1
        if self.round == self.length:
            self.phase = PLAYING
