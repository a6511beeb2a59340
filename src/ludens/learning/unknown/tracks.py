"""The payoffs of one run of the plain loop, measured at a few dozen of its rounds."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import numpy as np

from ludens.equilibria.forbidden import Allowed
from ludens.games.environments import TablePlay
from ludens.games.numbers import Floats
from ludens.planners.side_payments import settlement
from ludens.planners.unknown_games import Explorer
from ludens.runtime.budget import Stopped
from ludens.runtime.streams import stream_key
from ludens.strategies.agents import Agent, Move, bare_steps, mixture, uniform_draws

STEPS_PER_CHECK = 16
_MARKS = 40
_REMEMBERED_DRAWS = 1_024


@lru_cache(maxsize=8)
def marks_up_to(rounds: int) -> list[int]:
    """The rounds after which a run is measured: a few dozen, among them the middle and the last."""
    spread = np.geomspace(1, rounds, _MARKS).round().astype(int).tolist()
    return sorted({*spread, max(rounds // 2, 1), rounds})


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
    """A run of a table game, with the last round's moves, side payments and phases."""

    counts: Sequence[Sequence[int]]
    moves: Sequence[Move]
    payments: Sequence[float]
    phases: Sequence[str]


def track_table(
    table: TablePlay,
    allowed: Allowed,
    agents: Sequence[Agent],
    rounds: int,
    seed: int,
    run: int,
    *,
    expected: bool = False,
) -> Played:
    """Play one run of a table.

    Args:
        allowed: Gives the least payoffs from which means are counted, so that a forbidden action
            costs them no digits.
        expected: Score a round by the expected payoff of its mixtures. Play and the mean over runs
            stay the same, and most of the variance goes.
    """
    game, players = table.game, range(len(agents))

    @lru_cache(maxsize=_REMEMBERED_DRAWS)
    def luck_of(moves: tuple[Move, ...], cell: tuple[int, ...]) -> Floats:
        means = allowed.normalized
        for move, size in zip(moves[::-1], game.shape[::-1], strict=True):
            means = means @ mixture(move, size)
        return np.array([own[cell] for own in allowed.normalized]) - means

    dice, draws = stream_key(seed, "dice", run), uniform_draws(seed, "unknown game", run)
    seeds = [stream_key(dice, "learn", 0, player) >> 32 for player in players]
    steps = bare_steps(
        table, agents, draws, seeds, steps_per_check=STEPS_PER_CHECK, grace=STEPS_PER_CHECK
    )
    least = [int(low * game.denominator) for low, _ in allowed.bounds]
    counts, totals = [[0] * size for size in game.shape], [0 for _ in players]
    luck, settle, received = np.zeros(len(agents)), settlement(agents), 0.0
    payments: Sequence[float] = [0.0 for _ in players]
    sampled, stopped = any(agent.has_dice for agent in agents), None
    number, marks, averages = 0, [], []
    for mark in marks_up_to(rounds):
        cells: dict[tuple[int, ...], int] = {}
        try:
            for _, moves, cell, _, memories in islice(steps, mark - number):
                number += 1
                cells[cell] = cells.get(cell, 0) + 1
                if moves != cell:
                    sampled = True
                    if expected:
                        luck += luck_of(moves, cell)
                if settle:
                    payments = settle(memories)
                    received += (payments[1] - payments[0] - received) / number
        except Stopped as stop:
            if not number:
                raise
            stopped = str(stop)
        for cell, times in cells.items():
            for player in players:
                totals[player] += times * (game.numerators.item(player, *cell) - least[player])
                counts[player][cell[player]] += times
        if cells:
            means = [total / (number * game.denominator) for total in totals]
            means = (means - luck / number * allowed.spreads).tolist()
            averages.append([means[0] + received, means[1] - received] if settle else means)
            marks.append(number)
        if stopped:
            break
    phases = [own.phase if isinstance(own, Explorer) else "" for own in memories]
    return Played(marks, np.array(averages), sampled, stopped, counts, moves, payments, phases)
