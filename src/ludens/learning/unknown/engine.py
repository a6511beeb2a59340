"""Repeated play in which the engine alone holds the game."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, count

import numpy as np

from ludens.equilibria.forbidden import Allowed, allowed_actions
from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.planners.agents import Agent, Cell, Move, Observation, drawn, mixture
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.streams import stream

_MARKS = 40
_REMEMBERED_DRAWS = 1_024
_ROUNDS_PER_CHECK = 16
_ROUNDS_PER_DRAW = 256


def marks_up_to(rounds: int) -> list[int]:
    """The rounds after which a run is measured: a few dozen, among them the middle and the last."""
    spread = np.geomspace(1, rounds, _MARKS).round().astype(int).tolist()
    return sorted({*spread, max(rounds // 2, 1), rounds})


def uniform_draws(width: int, seed: int, *task: str | int) -> Iterator[list[float]]:
    """For each round, so many uniform numbers."""
    generator = stream(seed, *task)
    blocks = (generator.random((_ROUNDS_PER_DRAW, width)).tolist() for _ in count())
    return chain.from_iterable(blocks)


@dataclass(frozen=True)
class Track:
    """One run, as far as it went.

    Attributes:
        averages: ``[mark, player]``, the mean payoff so far above the player's least payoff, side
            payments included.
        sampled: Whether chance had any part in it.
        stopped: The budget's reason, if it ended the run, at the last of `marks`.
    """

    marks: Sequence[int]
    averages: Floats
    sampled: bool
    stopped: str | None

    @property
    def late(self) -> Floats:
        """The mean payoffs in the second half of the run."""
        middle = bisect(self.marks, self.marks[-1] // 2) - 1
        share = self.marks[middle] / self.marks[-1] if middle >= 0 else 0
        return (self.averages[-1] - share * self.averages[middle]) / (1 - share)


@dataclass(frozen=True)
class Played(Track):
    """A run of a table game, with the last round's moves and side payments."""

    counts: Sequence[Sequence[int]]
    moves: Sequence[Move]
    payments: Sequence[float]


def play(
    game: NormalForm,
    agents: Sequence[Agent],
    rounds: int,
    seed: int,
    run: int,
    *,
    expected: bool = False,
    allowed: Allowed | None = None,
) -> Played:
    """Play one run. Each agent is shown what its `monitoring` names, and nothing else.

    Args:
        expected: Score a round by the expected payoff of its mixtures. Play and the mean over runs
            stay the same, and most of the variance goes.
        allowed: Gives the least payoffs from which means are counted, so that a forbidden action
            costs them no digits.
    """
    scale = allowed or allowed_actions(game)

    @lru_cache(maxsize=_REMEMBERED_DRAWS)
    def luck_of(moves: tuple[Move, ...], cell: Cell) -> Floats:
        means = scale.normalized
        for move, size in zip(moves[::-1], game.shape[::-1], strict=True):
            means = means @ mixture(move, size)
        return np.array([table[cell] for table in scale.normalized]) - means

    luck, spreads = np.zeros(len(agents)), scale.spreads
    budget, players = current_budget(), range(len(agents))
    least = [int(low * game.denominator) for low, _ in scale.bounds]
    counts = [[0] * size for size in game.shape]
    totals, received, payments = [0] * len(agents), 0.0, [0.0] * len(agents)
    outcomes: dict[Cell, list[tuple[int, Observation]]] = {}
    trading = any(agent.pays for agent in agents)
    sampled, stopped = any(agent.has_dice for agent in agents), None
    pending, marks, averages = marks_up_to(rounds)[::-1], [], []
    for number, draws in enumerate(uniform_draws(len(agents), seed, "unknown game", run), 1):
        moves = [agent.act() for agent in agents]
        actions = []
        for move, draw in zip(moves, draws, strict=True):
            if isinstance(move, int):
                actions.append(move)
            else:
                sampled = True
                actions.append(drawn(move, draw))
        if (cell := tuple(actions)) not in outcomes:
            outcomes[cell] = [
                (
                    int(game.numerators[player, *cell]) - least[player],
                    Observation.of(game, cell, player, agents[player].monitoring),
                )
                for player in players
            ]
        if expected and moves != actions:
            luck += luck_of(tuple(moves), cell)
        for player, (payoff, seen) in enumerate(outcomes[cell]):
            totals[player] += payoff
            counts[player][seen.action] += 1
            try:
                agents[player].observe(seen)
            except Stopped as stop:
                stopped = str(stop)
        if trading:
            payments = [agent.pay() for agent in agents]
            agents[0].receive(payments[1])
            agents[1].receive(payments[0])
            received += (payments[1] - payments[0] - received) / number
        if number % _ROUNDS_PER_CHECK == 0 and number < rounds:
            stopped = stopped or budget.stopped
        if stopped or number == pending[-1]:
            means = [total / (number * game.denominator) for total in totals]
            means = (means - luck / number * spreads).tolist()
            averages.append([means[0] + received, means[1] - received] if trading else means)
            marks.append(number)
            pending.pop()
            if stopped or not pending:
                break
    return Played(marks, np.array(averages), sampled, stopped, counts, moves, payments)
