"""Shapley's value iteration, with bounds that hold however well the tables were solved.

Values are means per step of rewards in [0, 1]: under a discount γ, the discounted sum times 1 - γ.
For any guess v, let L be what Row's mixtures secure in the tables that v gives, and U what Column's
concede. The true values then lie between L + γ/(1-γ) min(L - v) and U + γ/(1-γ) max(U - v). The
average reward lies between min(L - v) and max(U - v), and between what any two policies guarantee.

Under a discount, Newton steps are kept only when they tighten the bounds. They make a discount near
1 cheap.
"""

from dataclasses import dataclass, replace

import numpy as np

from ludens.equilibria.stochastic.best_replies import evaluate, guarantee
from ludens.equilibria.stochastic.stages import Solved, Stages, sums
from ludens.games.numbers import Floats
from ludens.games.stochastic import StochasticGame
from ludens.numerics.chain_systems import Unsettled
from ludens.runtime.budget import Stopped, current_budget

DEFAULT_TOLERANCE = 1e-6
DEFAULT_SWEEPS = 10_000

_ROUNDING = 2e-15
# Linear systems are solved after this many sweeps, and again whenever their number has doubled.
_FIRST_PAUSE = 16
_JUMPS_AT_ONCE = 30
# The steps of play from the start by which stakes are measured.
_OPENING = 32


@dataclass(frozen=True)
class Sweep:
    """The tables under one guess, their solution, and what it proves of each state's value.

    Attributes:
        history: The width of the bounds after some of the sweeps so far.
        stakes: What `iterate` took its tolerance as a share of.
    """

    tables: Floats
    solved: Solved
    values: Floats
    lower: Floats
    upper: Floats
    count: int = 1
    history: tuple[tuple[int, float], ...] = ()
    stopped: str | None = None
    stakes: float = 1.0

    @property
    def gap(self) -> float:
        return float((self.upper - self.lower).max())


def iterate(
    game: StochasticGame,
    stages: Stages,
    rewards: Floats,
    tolerance: float = DEFAULT_TOLERANCE,
    most_sweeps: int = DEFAULT_SWEEPS,
    *,
    of_stakes: bool = False,
) -> Sweep:
    """Sweep until the bounds are within `tolerance`, or the sweeps or the budget run out.

    Args:
        of_stakes: Take the tolerance as a share of the stakes at the play that is found.
    """
    scale, finest = 1.0, 10 * _ROUNDING / (1 - (game.discount or 0))
    width = tolerance
    budget, guess, history = current_budget(), np.zeros(len(stages)), []
    latest, count, stopped = _sweep(game, stages, rewards, guess), 1, None
    try:
        while True:
            if count.bit_count() == 1 or count == most_sweeps:
                if game.discount is None and latest.gap > width and count >= _FIRST_PAUSE:
                    latest = _tightened(game, stages, rewards, latest)
                history.append((count, latest.gap))
            if of_stakes and latest.gap <= width:
                scale = _stakes_at(game, stages, rewards, latest)
                width = max(tolerance * scale, min(finest, tolerance))
            if latest.gap <= width or count >= most_sweeps:
                break
            budget.check()
            if game.discount is None:
                # Half steps keep a periodic game from oscillating for ever.
                guess = (guess + latest.solved.values) / 2
                guess -= guess[game.start]
            else:
                guess = latest.solved.values
            latest, count = _sweep(game, stages, rewards, guess), count + 1
            if game.discount is not None and count >= _FIRST_PAUSE and count.bit_count() == 1:
                latest = _jumped(game, stages, rewards, latest, width)
    except Stopped as stop:
        stopped = str(stop)
    widths = tuple({**dict(history), count: latest.gap}.items())
    values = np.clip(latest.values, latest.lower, latest.upper)
    return replace(
        latest, values=values, count=count, history=widths, stopped=stopped, stakes=scale
    )


def _stakes_at(game: StochasticGame, stages: Stages, rewards: Floats, sweep: Sweep) -> float:
    weights = stages.played(sweep.solved)
    moves = np.flatnonzero(weights[game.sources])
    sources, successors = stages.state_of[game.sources[moves]], game.successors[moves]
    chances = weights[game.sources[moves]] * game.chances[moves]
    visits = [np.eye(1, len(stages), game.start)[0]]
    while len(visits) < _OPENING:
        visits.append(sums(successors, chances * visits[-1][sources], len(stages)))
    shares = weights * np.mean(visits, axis=0)[stages.state_of]
    worth = sweep.tables / (1 - (game.discount or 0))
    return min(stages.stakes(rewards, worth, shares, player) for player in (0, 1)) or 1.0


def _sweep(game: StochasticGame, stages: Stages, rewards: Floats, guess: Floats) -> Sweep:
    ahead, discount = (
        sums(game.sources, game.chances * guess[game.successors]),
        game.discount,
    )
    tables = rewards + ahead if discount is None else (1 - discount) * rewards + discount * ahead
    solved = stages.solve(tables)
    rows, columns = solved.mixtures
    rounding = _ROUNDING * (1 + abs(guess).max())
    low = np.minimum.reduceat(stages.against(tables, rows, 0), stages.starts[1][:-1]) - rounding
    high = np.maximum.reduceat(stages.against(tables, columns, 1), stages.starts[0][:-1]) + rounding
    least, most = (low - guess).min(), (high - guess).max()
    if discount is None:
        lower, upper, values = np.full_like(low, least), np.full_like(low, most), low - guess
    else:
        reach = discount / (1 - discount)
        lower, upper = low + reach * least, high + reach * most
        values = (lower + upper) / 2
    return Sweep(tables, solved, values, lower.clip(0, 1), upper.clip(0, 1))


def _jumped(
    game: StochasticGame, stages: Stages, rewards: Floats, best: Sweep, tolerance: float
) -> Sweep:
    """Newton's method (Pollatschek and Avi-Itzhak 1969), which frees a discount near 1 of its cost.

    It can cycle, so a jump is kept only if it proves more than the sweep did.
    """
    trial = best
    for _ in range(_JUMPS_AT_ONCE):
        if best.gap <= tolerance:
            break
        current_budget().check()
        weights = stages.played(trial.solved)
        trial = _sweep(game, stages, rewards, evaluate(game, stages, rewards, weights))
        best = min(best, trial, key=lambda sweep: sweep.gap)
    return best


def _tightened(game: StochasticGame, stages: Stages, rewards: Floats, sweep: Sweep) -> Sweep:
    """Bounds for each state apart, without which states of different worth would never close."""
    try:
        lower, upper = guarantees(game, stages, rewards, sweep.solved)
    except Unsettled:
        return sweep
    return replace(
        sweep, lower=np.maximum(sweep.lower, lower), upper=np.minimum(sweep.upper, upper)
    )


def guarantees(
    game: StochasticGame, stages: Stages, rewards: Floats, solved: Solved
) -> tuple[Floats, Floats]:
    """From each state, the least that Row's policy earns and the most that Column's concedes."""
    rows, columns = solved.mixtures
    lower = guarantee(game, stages, rewards, rows, 0)
    return lower, 1 - guarantee(game, stages, 1 - rewards, columns, 1)
