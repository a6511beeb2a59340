"""The full table of win rates that Nash averaging and alpha-rank need, and their intervals."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from ludens.formats.matches import Results
from ludens.games.numbers import Floats
from ludens.runtime.blas import on_one_thread
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.executors import in_order
from ludens.runtime.streams import stream
from ludens.studies.ratings.alpha_rank import alpha_rank
from ludens.studies.ratings.elo import chances, information, strengths
from ludens.studies.ratings.nash_averaging import central_equilibria, maximum_entropy_nash

MEASURES = ("nash", "nash_average", "alpha_rank")
# A gap is filled as if each agent had also drawn this many matches, which keeps the guess finite.
_FILLING_PRIOR = 0.5
_CELLS_PER_TASK = 200_000
_SUREST = 1e-9


@dataclass(frozen=True)
class Method:
    """The options of `rate` that bear on the table."""

    log_odds: bool
    alpha: float
    population: int
    unplayed: str

    def advantages(self, rates: Floats) -> Floats:
        own = np.log(rates) if self.log_odds else rates / 2
        return own - np.swapaxes(own, -1, -2)


def measured(results: Results, method: Method) -> tuple[Floats, float]:
    """``[measure, agent]`` in the order of `MEASURES`, and the most that beats the Nash mixture."""
    rates = filled(results, method.unplayed)
    advantages = method.advantages(_short_of_certain(rates, results) if method.log_odds else rates)
    nash = maximum_entropy_nash(advantages)
    averages = advantages @ nash
    [shares] = alpha_rank(rates[None], method.alpha, method.population)
    return np.array([nash.round(12), averages.round(12) + 0.0, shares]), max(averages.max(), 0.0)


def filled(results: Results, unplayed: str) -> Floats:
    rates = results.rates
    if not (gaps := np.isnan(rates)).any() or unplayed == "draw":
        return np.where(gaps, 0.5, rates)
    prior = _FILLING_PRIOR if results.counted else _FILLING_PRIOR / 100
    return np.where(gaps, chances(strengths(results.points, prior)).clip(_SUREST), rates)


def _short_of_certain(rates: Floats, results: Results) -> Floats:
    """A clean sweep has infinite log-odds, so its pair gets half a win each way."""
    swept = (rates == 0) | (rates.T == 0)
    if swept.any() and not results.counted:
        loser, winner = (quoted(results.names[own]) for own in np.argwhere(rates == 0)[0])
        raise InputError(
            f"{winner} always beats {loser}, so the log-odds are infinite. Give the number of "
            "matches with --per-pair, or leave out --log-odds."
        )
    return np.where(swept, (results.points + 0.5) / (results.matches + 1), rates)


def intervals(
    results: Results, values: Floats, method: Method, samples: int, confidence: float, seed: int
) -> Floats:
    """``[low or high, measure, agent]``, from the measures of tables that are drawn at random.

    Noise makes upsets, and upsets spread both measures over more agents. So tables that are drawn
    pair by pair are biased, and their middle 95% can miss nearly always. The interval therefore
    spans three: that middle, its mirror image about the estimate, and the middle of tables that are
    pulled towards a ladder as far as the results allow.
    """
    length, half = max(_CELLS_PER_TASK // results.points.size, 1), math.ceil(samples / 2)
    tasks = [
        (is_pulled, start, min(length, half - start))
        for is_pulled in (False, True)
        for start in range(0, half, length)
    ]
    with on_one_thread():
        work = partial(_resampled, _Posterior.of(results, method.unplayed), method, seed)
    drawn = np.concatenate(list(in_order(work, tasks, portable=True)), axis=1)
    tails = [(1 - confidence) / 2, (1 + confidence) / 2]
    plain, pulled = (np.quantile(own, tails, 1, method="weibull") for own in np.split(drawn, 2, 1))
    mirrored = 2 * values - plain
    mirrored[:, [0, 2]] = mirrored[:, [0, 2]].clip(0, 1)
    mirrored[:, 1] = mirrored[:, 1].clip(-math.inf if method.log_odds else -0.5, 0)
    ends = np.concatenate([plain, pulled, mirrored, values[None]])
    return np.array([ends.min(axis=0), ends.max(axis=0)])


@dataclass(frozen=True)
class _Posterior:
    """Beta distributions of the win rates, under Jeffreys' prior or one that is centred on Elo.

    Attributes:
        points: A pair that never met counts as one match, shared as its gap was filled, so nearly
            any rate may be drawn for it.
        scatter: Turns independent normal numbers into errors of the `strength`.
        pull: How many matches the prediction of Elo is worth.
    """

    points: Floats
    strength: Floats
    scatter: Floats
    pull: float

    @classmethod
    def of(cls, results: Results, unplayed: str) -> "_Posterior":
        rates, matches = filled(results, unplayed), results.matches
        # Draws steady a rate as much as more matches would.
        variances = matches * rates * rates.T + 0.25
        points = results.points * variances / np.maximum(variances - results.draws / 4, 0.25)
        strength = strengths(points, _FILLING_PRIOR)
        covariance = np.linalg.inv(information(points + points.T, strength, _FILLING_PRIOR))
        return cls(
            np.where(matches > 0, points, rates),
            strength,
            np.linalg.cholesky(covariance).T,
            _pull(points, chances(strength).clip(_SUREST, 1 - _SUREST)),
        )

    def tables(self, rng: np.random.Generator, count: int, *, is_pulled: bool) -> Floats:
        size = len(self.points)
        rows, columns = np.triu_indices(size, 1)
        won, lost = np.full((2, count, len(rows)), 0.5)
        if is_pulled:
            drawn = self.strength + rng.standard_normal((count, size)) @ self.scatter
            expected = chances(drawn)[:, rows, columns].clip(_SUREST, 1 - _SUREST)
            won, lost = self.pull * expected, self.pull * (1 - expected)
        rates = rng.beta(won + self.points[rows, columns], lost + self.points[columns, rows])
        tables = np.full((count, size, size), 0.5)
        tables[:, rows, columns] = rates = rates.clip(_SUREST, 1 - _SUREST)
        tables[:, columns, rows] = 1 - rates
        return tables


def _pull(points: Floats, expected: Floats) -> float:
    """The most that the beta-binomial model allows, judged by Pearson's statistic."""
    met = np.triu(points + points.T) > 0
    matches, rates = (points + points.T)[met], expected[met]
    misfit = ((points[met] - matches * rates) ** 2 / (matches * rates * (1 - rates))).sum()
    freedom = len(matches) - len(points) + 1
    excess = misfit - freedom - 2 * math.sqrt(2 * freedom)
    return max(matches.sum() / max(excess, _SUREST) - 1, 1)


def _resampled(
    posterior: _Posterior, method: Method, seed: int, task: tuple[bool, int, int]
) -> Floats:
    """``[measure, table, agent]``."""
    is_pulled, start, count = task
    with on_one_thread():
        rng = stream(seed, "ratings", is_pulled, start)
        tables = posterior.tables(rng, count, is_pulled=is_pulled)
        advantages = method.advantages(tables)
        nash = central_equilibria(advantages)
        averages = np.where(nash > 0, 0, (advantages @ nash[..., None])[..., 0])
        return np.array([nash, averages, alpha_rank(tables, method.alpha, method.population)])
