"""The harshest credible punishments that can be found without a public coin, as machines.

By Abreu (1988), one path of play for each player is enough: whoever deviates from either has their
own path started afresh. The paths here are some rounds and then a short cycle. They are built
backwards from the cycles, keeping those that a hoped-for pair of threats would enforce. If the
worst of them is as bad as was hoped, the threats are credible. If not, the search hopes for less.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import count, product

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.repeated.plans import Phase, Plan, surely
from ludens.equilibria.repeated.stage import Stage
from ludens.games.numbers import Floats
from ludens.numerics.polytopes import Point
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.repeated import MAX_JUDGED_TRANSITIONS
from ludens.runtime.limits.supergames import MAX_PUNISHMENT_ROUNDS
from ludens.runtime.names import plain_name
from ludens.strategies import Machine

_SLACK = 1e-12
_MAX_CYCLES, _LONGEST_CYCLE = 5_000, 4
# Of the paths of each length, one is kept in each square of a grid over their payoffs.
_GRID, _MAX_TRIED = 24, 20_000
_ATTEMPTS = 24
# Past a few rounds, a punishment is not made longer for this share of the payoffs' range.
_SHORT, _NEGLIGIBLE = 5, 5e-4


@dataclass(frozen=True)
class Punishment:
    """A subgame-perfect equilibrium that is bad for one player, and tosses no coin.

    Attributes:
        plan: It starts at the phase `start`, and holds the other player's punishment too.
        bound: The player's least equilibrium payoff with a public coin. None is lower without.
    """

    player: int
    plan: Plan
    start: int
    bound: Fraction | float

    @property
    def payoffs(self) -> Point:
        return self.plan.values[self.start]

    @property
    def is_harshest(self) -> bool:
        """Whether no equilibrium, with a coin or without, is worse."""
        return type(self.bound)(self.payoffs[self.player]) <= self.bound

    @property
    def machines(self) -> tuple[Machine, Machine]:
        """Each player's strategy."""
        return self._machine(0), self._machine(1)

    def _machine(self, seat: int) -> Machine:
        game, order = self.plan.game, self.plan.reached(surely(self.start))
        states = {phase: state for state, phase in enumerate(order)}
        outputs = np.zeros((len(order), game.shape[seat]))
        transitions = np.zeros((len(order), *game.shape), int)
        for state, phase in enumerate(map(self.plan.phases.__getitem__, order)):
            (row, column), following = phase.cell, phase.then[0][0]
            first, second = (states[following if own is None else own] for own in phase.threats)
            transitions[state] = states[following]
            transitions[state, :, column], transitions[state, row, :] = first, second
            transitions[state, row, column] = states[following]
            outputs[state, phase.cell[seat]] = 1
        names = [plain_name(own) for own in game.players]
        name = names[seat] if all(names) and len(set(names)) == 2 else ("row", "column")[seat]
        return Machine(
            outputs,
            transitions.swapaxes(1, 2) if seat else transitions,
            name=f"{name}-{'punished' if seat == self.player else 'punishing'}",
            states=[str(state + 1) for state in range(len(order))],
            actions=(game.actions[seat], game.actions[1 - seat]),
        )


@dataclass(frozen=True)
class _Path:
    """Cells that are played once each, then those of the cycle for ever. `worth` is scaled."""

    opening: tuple[int, ...]
    cycle: tuple[int, ...]
    worth: Floats


def harshest_punishments(
    stage: Stage, discount: Fraction, bounds: Sequence[Fraction | float]
) -> tuple[Punishment, ...]:
    """A checked punishment of each of two players, or none if none is found."""
    for paths in _candidates(stage, float(discount), stage.scale(tuple(bounds))):
        starts = [0, len(paths[0].opening) + len(paths[0].cycle)]
        phases = [
            own
            for pair in zip(paths, starts, strict=True)
            for own in _phases(stage, discount, *pair, starts)
        ]
        if not (plan := Plan(stage.game, discount, True, phases)).regret:
            return tuple(Punishment(p, plan, starts[p], bounds[p]) for p in stage.players)
    return ()


def _candidates(stage: Stage, discount: float, hope: Floats) -> Iterator[list[_Path]]:
    """Pairs of paths that enforce each other up to rounding, the harshest first."""
    for attempt in range(_ATTEMPTS):
        if not (paths := _worst_paths(stage, discount, hope)):
            break
        reached = np.array([path.worth[player] for player, path in enumerate(paths)])
        if (reached <= hope + _SLACK).all():
            yield paths
            hope = hope + 10 * _SLACK
        else:
            # Hopes could creep up for ever, so the later steps are longer.
            is_short = [attempt < 6 and len(path.opening) <= _SHORT for path in paths]
            step = np.where(is_short, 0, _NEGLIGIBLE * 1.5 ** max(0, attempt - 10))
            hope = np.where(reached > hope + _SLACK, reached + step, hope)
    if worst := stage.worst_equilibria:
        yield [_Path((), (cell,), stage.scaled[0][cell]) for cell in worst]


def _worst_paths(stage: Stage, discount: float, threats: Floats) -> list[_Path]:
    """For each player, the worst path found that the threats enforce, or the first bad enough."""
    payoffs, gains = stage.scaled
    needs = threats + gains * (1 - discount) / discount - _SLACK
    cycles, worths = _cycles(payoffs, needs, discount)
    if not cycles:
        return []
    cells = np.flatnonzero((needs <= 1).all(axis=1))
    paths = [((), cycle) for cycle in cycles]
    worst = [_Path((), cycles[k], worths[k]) for k in _worst(worths, threats)]
    # `sustain` must be able to judge the machines, which hold both paths.
    room = MAX_JUDGED_TRANSITIONS // len(payoffs) // 2 - _LONGEST_CYCLE
    kept, grid = _spread(worths, _GRID), min(_GRID, int((_MAX_TRIED / len(cells)) ** 0.5) + 1)
    paths, worths = [paths[k] for k in kept], worths[kept]
    for _ in range(min(MAX_PUNISHMENT_ROUNDS, max(room, 2))):
        current_budget().check()
        if all(path.worth[p] <= threats[p] + _SLACK for p, path in enumerate(worst)):
            break
        enforced = [needs[cells, p, None] <= worths[:, p] for p in range(2)]
        firsts, rests = np.nonzero(enforced[0] & enforced[1])
        if not len(firsts):
            break
        worths = (1 - discount) * payoffs[cells[firsts]] + discount * worths[rests]
        kept = _spread(worths, grid)
        pairs = zip(cells[firsts[kept]].tolist(), rests[kept].tolist(), strict=True)
        paths = [((cell, *paths[rest][0]), paths[rest][1]) for cell, rest in pairs]
        worths = worths[kept]
        for p, k in enumerate(_worst(worths, threats)):
            if max(worths[k, p], threats[p]) < worst[p].worth[p] - _SLACK:
                worst[p] = _Path(*paths[k], worths[k])
    return worst


def _cycles(
    payoffs: Floats, needs: Floats, discount: float
) -> tuple[list[tuple[int, ...]], Floats]:
    """The short cycles in which each cell is followed by what it needs, and their worth."""
    cells = np.flatnonzero((needs <= 1).all(axis=1)).tolist()
    cycles: list[tuple[int, ...]] = []
    worths = []
    for length in count(1):
        tried = np.array(list(product(cells, repeat=length)), int).reshape(-1, length)
        weights = discount ** np.arange(length)
        turns = [np.roll(tried, -start, axis=1) for start in range(length)]
        values = [weights @ payoffs[turn] / weights.sum() for turn in turns]
        holds = np.all(
            [value >= needs[turn[:, -1]] for turn, value in zip(turns, values, strict=True)],
            axis=(0, 2),
        )
        cycles += map(tuple, tried[holds].tolist())
        worths.append(values[0][holds])
        if length == _LONGEST_CYCLE or len(cells) ** (length + 1) > _MAX_CYCLES:
            break
    return cycles, np.concatenate(worths)


def _worst(worths: Floats, threats: Floats) -> list[int]:
    """For each player, the first of the paths that are worst, or at least as bad as the threat."""
    floors = np.maximum(worths.min(axis=0), threats)
    return (worths <= floors + _SLACK).argmax(axis=0).tolist()


def _spread(worths: Floats, grid: int) -> NDArray[np.intp]:
    """One path in each square of the grid, with the worst and the best for each player."""
    columns = worths.T.copy()
    across, up = (
        ((own - own.min()) / (np.ptp(own) + _SLACK) * (grid - 1)).astype(int) for own in columns
    )
    squares = np.full(grid * grid, -1)
    squares[(across * grid + up)[::-1]] = np.arange(len(worths))[::-1]
    return np.unique([*squares[squares >= 0], *columns.argmin(axis=1), *columns.argmax(axis=1)])


def _phases(
    stage: Stage, discount: Fraction, path: _Path, start: int, threats: Sequence[int]
) -> list[Phase]:
    """The path in fractions, as the phases from number `start` on."""
    weights = np.array([discount**k for k in range(len(path.cycle))])
    worth = weights @ np.array(list(map(stage.payoffs, path.cycle))) / weights.sum()
    phases, following = [], start + len(path.opening)
    for number, cell in reversed(list(enumerate(path.opening + path.cycle, start))):
        worth = (1 - discount) * np.array(stage.payoffs(cell)) + discount * worth
        needed = tuple(threats[p] if stage.gains[cell, p] else None for p in stage.players)
        phases.append(Phase(stage.position(cell), tuple(worth), surely(following), needed))
        following = number
    return phases[::-1]
