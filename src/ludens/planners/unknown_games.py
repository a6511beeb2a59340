"""Efficient learning equilibria (Brafman and Tennenholtz 2004, 2005): explore, play, punish.

A policy is told the numbers of actions and the bounds of the payoffs that it will see. Two players
explore each cell once: Row holds each action while Column runs through its own. Among equally good
equilibria, earlier actions win. With common interest, everyone instead moves at random for ⌈cells ×
ln(1 / failure)⌉ rounds, which misses a given cell with a chance below `failure`.

Under perfect monitoring the punisher plays minimax against the other's payoffs. It takes unseen
cells to pay the least that is possible without a forbidden action, and solves again whenever it
sees a new cell. The symmetric punisher reads those payoffs from its own, among the actions whose
columns it has seen in full. Until it has seen every cell it moves at random with chance 1/√n in its
n-th round of punishing, since a fixed chance would leave a cheater a lasting gain.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

import numpy as np

from ludens.equilibria.forbidden import allowed_actions
from ludens.equilibria.linear.matrix_games import own_rows, saddle_point
from ludens.equilibria.stochastic.minimax_kernel import solve_tables
from ludens.equilibria.two_players.enumeration import Enumeration
from ludens.games import NormalForm
from ludens.games.environments import Environment, Feedback, Monitoring, Observation, TablePlay
from ludens.games.numbers import Floats, over_common_denominator
from ludens.games.profiles import Assessor
from ludens.planners.side_payments import Trader
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.learning import MAX_UNKNOWN_CELLS
from ludens.strategies.agents import Move, Role, as_move, mixture

EXPLORING, PLAYING, PUNISHING = "exploring", "playing", "punishing"

Cell = tuple[int, ...]
# The two players' moves in each round of a cycle.
Plan = Sequence[Sequence[Move]]


@dataclass(frozen=True)
class Briefing:
    """All that a policy knows before play.

    Attributes:
        bounds: The least and greatest payoff of each player whose payoffs this one will see.
            Those of forbidden actions may lie outside: a punisher who hoped for them in every
            unseen cell would take for ever to learn better.
    """

    player: int
    shape: tuple[int, ...]
    bounds: Mapping[int, tuple[Fraction, Fraction]]

    @classmethod
    def of(cls, game: NormalForm, player: int, monitoring: Monitoring) -> "Briefing":
        visible = range(len(game.shape)) if monitoring >= Monitoring.PERFECT else [player]
        return cls(player, game.shape, {other: _bounds(game)[other] for other in visible})


@lru_cache(maxsize=8)
def _bounds(game: NormalForm) -> list[tuple[Fraction, Fraction]]:
    return allowed_actions(game).bounds


class Explorer:
    """A policy's memory of one run, which starts from a briefing and explores for `length` rounds.

    Attributes:
        needs: How much it must see.
        pays: Whether it deals in side payments.
        failure: The chance that honest exploration ends on the wrong cell.
        phase: What it is doing, for reports.
        move: That of the coming round, or None until it is `worked_out`.
        debt: What it owes the other player for the last round, or if negative is owed.
    """

    needs = Monitoring.PERFECT
    pays = False
    failure = 0.0
    debt = 0.0
    move: Move | None

    def __init__(self, briefing: Briefing) -> None:
        self.briefing, self.player, self.shape = briefing, briefing.player, briefing.shape
        self.length = math.prod(self.shape)
        self.round, self.phase = 0, EXPLORING

    @staticmethod
    def check(game: NormalForm) -> None:
        """Refuse a game outside the policy's class. No explorer sees the game itself."""
        if len(game.shape) != 2:
            raise InputError(f"it is for two players, and the game has {len(game.shape)}")

    def worked_out(self) -> Move:
        """The move, where that takes work which the end of play might make needless."""
        raise NotImplementedError

    def observe(self, seen: Any) -> None:
        """Take in a round's `Feedback`."""
        raise NotImplementedError

    def scheduled(self) -> Cell:
        """Row holds each action in turn while Column runs through its own."""
        return divmod(self.round, self.shape[1])


class Policy(Trader):
    """A kind of explorer with its parameters, as an agent."""

    def __init__(self, kind: type[Explorer], name: str, **parameters: Any) -> None:
        self.kind, self.name, self.needs, self.pays = kind, name, kind.needs, kind.pays
        self._build: Callable[[Briefing], Explorer] = partial(kind, **parameters)

    def check(self, table: TablePlay, monitoring: Monitoring) -> None:
        """Refuse monitoring that hides too much, or a game outside the policy's class."""
        monitoring.require(self.needs, self.name)
        try:
            self.start(Role(table, 0))
        except InputError as error:
            reason = str(error).rstrip(".")
            raise InputError(f"{quoted(self.name)} cannot play here: {reason}.") from None

    def start(self, role: Role) -> Explorer:
        if self.pays and not role.environment.side_payments:
            raise InputError("it needs side payments, which these matches do not have")
        kind: Any = self.kind
        late = bool(current_budget().stopped)
        return self._build(_briefings(kind, role.environment, late)[role.player])

    def probabilities(self, memory: Explorer, observation: Observation) -> Move:
        if memory.move is None:
            memory.move = memory.worked_out()
        return memory.move

    def update(self, memory: Explorer, feedback: Feedback) -> Explorer:
        memory.observe(feedback)
        return memory

    def pay(self, memory: Explorer) -> float:
        return memory.debt if memory.debt > 0 else 0.0

    def receive(self, memory: Explorer, amount: float) -> None:
        if amount < -memory.debt:
            memory.phase, memory.move = PUNISHING, None


@lru_cache(maxsize=8)
def _briefings(kind: type[Explorer], environment: Environment, late: bool) -> list[Briefing]:
    """Each player's. If it is `late` the budget cuts the checks short, so those are kept apart."""
    if not isinstance(environment, TablePlay):
        raise InputError("it tries every cell of a payoff table, and this game has no table")
    game = environment.game
    MAX_UNKNOWN_CELLS.require(math.prod(game.shape))
    kind.check(game)
    return [Briefing.of(game, player, kind.needs) for player in range(len(game.shape))]


class Enforcer(Explorer):
    """Tries every cell, then follows a plan, and punishes for ever once anyone has strayed."""

    def __init__(self, briefing: Briefing) -> None:
        super().__init__(briefing)
        self.seen: dict[Cell, Any] = {}
        self.plan: Plan = ()
        self._due: Sequence[Move] = self.scheduled()
        self._threat: Move | None = None
        self.move = self._due[self.player]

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

    def worked_out(self) -> Move:
        if self.phase == PUNISHING:
            if self._threat is None:
                self._threat = self.threat()
            return self._threat
        self.plan = self.agree()
        self._due = self.plan[0]
        return self._due[self.player]

    def observe(self, seen: Any) -> None:
        if self.move is None and self.phase == PLAYING:  # Nobody asked for its move.
            self.move = self.worked_out()
        if (cell := seen.actions) not in self.seen:
            self.seen[cell], self._threat = seen, None
        self.round += 1
        if self.phase == PUNISHING:
            self.move = self._threat
        elif cell != self._due and not all(map(_allows, self._due, cell)):
            self.phase, self.move = PUNISHING, None
        elif self.round == self.length:
            self.phase, self.move = PLAYING, None
        elif len(plan := self.plan) != 1:
            self._due = plan[(self.round - self.length) % len(plan)] if plan else self.scheduled()
            self.move = self._due[self.player]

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
    """Plays the cell with the largest total. Each keeps its maximin value and part of the rest.

    Example:
        >>> from ludens import NormalForm, learn
        >>> game = NormalForm([[[2, 2], [3, 0]], [[1, 1], [0, 10]]])
        >>> [learn(game, [f"efficient-side-payments:share={s}"] * 2).payments for s in "01"]
        [[0.0, 2.0], [0.0, 9.0]]
    """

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

    def observe(self, seen: Any) -> None:
        Enforcer.observe(self, seen)
        self.debt = self._debt if self.phase == PLAYING else 0.0


@lru_cache(maxsize=8)
def _maximin_values(game: NormalForm) -> list[Fraction]:
    tables = (own_rows(game.numerators[player], player) for player in (0, 1))
    return [saddle_point(table).value / game.denominator for table in tables]


class Symmetric(Enforcer):
    """Takes turns at the cell with the largest total, reading the other's payoffs from its own."""

    needs = Monitoring.IMPERFECT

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

    def worked_out(self) -> Move:
        move = super().worked_out()
        if self.phase != PUNISHING or len(self.seen) == self.length:
            return move
        # Random moves fill in the columns that the other uses. A fixed chance of them would be a
        # lasting gift, so it fades.
        size, chance = self.shape[0], (1 + self._punished) ** -0.5
        return tuple(chance / size + (1 - chance) * own for own in mixture(move, size))

    def observe(self, seen: Any) -> None:
        self._punished += self.phase == PUNISHING
        Enforcer.observe(self, seen)
        if self.phase == PUNISHING:
            self.move = None


class CommonInterest(Explorer):
    """Acts at random for a while, then repeats its action from the earliest best-paid round."""

    needs = Monitoring.STRICTLY_IMPERFECT

    def __init__(self, briefing: Briefing, failure: float) -> None:
        super().__init__(briefing)
        self.failure = failure
        self.length = math.ceil(self.length * -math.log(failure))
        size = self.shape[self.player]
        self.move = as_move([1 / size] * size)
        self._best: Any = None

    @staticmethod
    def check(game: NormalForm) -> None:
        if not (game.canonical == game.canonical[0]).all():
            raise InputError("it is for games that pay everyone alike, and this one does not")

    def observe(self, seen: Any) -> None:
        if self.phase == EXPLORING:
            if not self.round or seen.payoff > self._best.payoff:
                self._best = seen
            self.round += 1
            if self.round == self.length:
                self.phase, self.move = PLAYING, self._best.action


class ExploreThenReply(Explorer):
    """Tries every cell, then gives the best reply to the other's last move. It never punishes."""

    needs = Monitoring.IMPERFECT

    def __init__(self, briefing: Briefing) -> None:
        super().__init__(briefing)
        # For each action of the other's, the best-paid round in which it was played.
        self._best: dict[int, Any] = {}
        self.move = self.scheduled()[self.player]

    def observe(self, seen: Any) -> None:
        other = seen.actions[1 - self.player]
        best = self._best.setdefault(other, seen)
        if best is not seen and seen.payoff > best.payoff:
            best = self._best[other] = seen
        self.round += 1
        if self.round < self.length:
            self.move = self.scheduled()[self.player]
        else:
            self.phase, self.move = PLAYING, best.action
