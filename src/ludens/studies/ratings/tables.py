"""The full table of win rates that Nash averaging and alpha-rank need, and their intervals."""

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
from ludens.studies.ratings.elo import chances, strengths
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
    results: Results, method: Method, samples: int, confidence: float, seed: int
) -> Floats:
    """``[low or high, measure, agent]``: the middle of the measures of tables drawn at random."""
    length = max(_CELLS_PER_TASK // results.points.size, 1)
    tasks = [(start, min(length, samples - start)) for start in range(0, samples, length)]
    work = partial(_resampled, results, filled(results, method.unplayed), method, seed)
    drawn = np.concatenate(list(in_order(work, tasks, portable=True)), axis=1)
    tail = (1 - confidence) / 2
    return np.quantile(drawn, [tail, 1 - tail], axis=1, method="weibull")


def _resampled(
    results: Results, rates: Floats, method: Method, seed: int, task: tuple[int, int]
) -> Floats:
    """``[measure, table, agent]``, with each rate drawn from its posterior under Jeffreys' prior.

    A pair that never met counts as one match, shared as the gap was filled, so nearly any rate may
    be drawn for it.
    """
    (start, count), size = task, len(rates)
    upper, matches = np.triu_indices(size, 1), results.matches
    # Draws steady a rate as much as more matches would.
    variances = matches * rates * rates.T
    worth = (variances + 0.25) / np.maximum(variances + 0.25 - results.draws / 4, 0.25)
    points = np.where(matches > 0, results.points * worth, rates) + 0.5
    drawn = stream(seed, "ratings", start).beta(
        points[upper], points.T[upper], (count, len(upper[0]))
    )
    tables = np.full((count, size, size), 0.5)
    tables[:, *upper] = drawn = drawn.clip(_SUREST, 1 - _SUREST)
    tables[:, *upper[::-1]] = 1 - drawn
    advantages = method.advantages(tables)
    with on_one_thread():
        nash = central_equilibria(advantages)
        averages = np.where(nash > 0, 0, (advantages @ nash[..., None])[..., 0])
        return np.array([nash, averages, alpha_rank(tables, method.alpha, method.population)])
