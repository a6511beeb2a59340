"""Metropolis-Hastings over candidates and their traits.

Traits are sampled as the normal scores of their priors, in which every prior is standard normal.
Each chain starts from the prior and warms up by a random walk. It then fits its own proposal, a
Student's t mixed with the prior, which bounds the ratio of posterior to proposal. Chains that found
different modes keep different proposals, which R-hat shows. Moves between candidates follow Carlin
and Chib (1995), with the proposals as pseudo-priors.

Four chains double in length until every trait and every visited candidate has an R-hat below 1.01,
and bulk and tail effective sample sizes of at least 400 (Vehtari and others 2021).

Draws are ``[chain, draw]``. Each chain is split in two, and values are replaced by the normal
scores of their ranks, which keeps the measures meaningful under heavy tails.
"""

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import NDArray

from ludens.games.numbers import Floats
from ludens.people.inference.individual.conjugate import Trait, sampled_trait
from ludens.people.inference.individual.scoring import IMPOSSIBLE, Scorer
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.streams import stream

# The advice of Vehtari and others (2021) for four chains.
GREATEST_R_HAT, LEAST_EFFECTIVE_SIZE = 1.01, 400


def _split(draws: Floats) -> Floats:
    half = draws.shape[1] // 2
    return np.vstack([draws[:, :half], draws[:, -half:]])


def _scores(draws: Floats) -> Floats:
    ranks = scipy.stats.rankdata(draws).reshape(draws.shape)
    return scipy.special.ndtri((ranks - 3 / 8) / (draws.size + 1 / 4))


def _variances(chains: Floats) -> tuple[float, float]:
    """The variance within chains, and the estimate that adds the variance between them."""
    between = chains.mean(axis=1).var(ddof=1)
    return chains.var(axis=1, ddof=1).mean(), chains.var(axis=1).mean() + between


def r_hat(draws: Floats) -> float:
    """The larger of the split R-hats for location and for spread. Chains that never move fail."""
    halves = _split(draws)
    if not np.ptp(halves, axis=1).any():
        return np.inf
    folded = np.abs(halves - np.median(halves))
    pairs = [_variances(_scores(own)) for own in (halves, folded) if np.ptp(own, axis=1).any()]
    return max(float(np.sqrt(total / within)) for within, total in pairs)


def _size(chains: Floats) -> float:
    """Autocorrelations are summed in pairs while those stay positive, and kept from rising."""
    length, (within, total) = chains.shape[1], _variances(chains)
    if not total:
        return chains.size
    power = np.abs(np.fft.rfft(chains - chains.mean(axis=1, keepdims=True), 2 * length)) ** 2
    covariances = np.fft.irfft(power.mean(axis=0))[:length] / length
    correlations = np.append(1, 1 - (within - covariances[1:]) / total)
    pairs = correlations[: (length - 1) // 2 * 2].reshape(-1, 2).sum(axis=1)
    end = int(np.append(pairs[:-1] <= 0, True).argmax())
    time = 2 * np.minimum.accumulate(pairs[:end]).sum() - 1 + max(correlations[2 * end], 0)
    return float(chains.size / max(time, 1 / np.log10(chains.size)))


def effective_size(draws: Floats) -> float:
    """The smaller of the effective sample sizes for the bulk and for the 5% tails."""
    tails = (_split((draws <= cut).astype(float)) for cut in np.quantile(draws, [0.05, 0.95]))
    return min(_size(_scores(_split(draws))), *map(_size, tails))


def mixed(worst_r_hat: float, least_size: float) -> bool:
    return worst_r_hat < GREATEST_R_HAT and least_size >= LEAST_EFFECTIVE_SIZE


CHAINS, BATCH = 4, 500
_SWEEPS, _TRIALS = 80, 150
_FROM_PRIOR, _FREEDOM = 0.1, 5
_ACCEPTANCE = 0.44
# Beyond this normal score, a prior's quantile would round to the end of its support.
_FARTHEST = 8
# Stands for a likelihood of zero, so that differences of logarithms stay numbers.
_IMPOSSIBLE = -1e300


@dataclass(frozen=True)
class Sample:
    """Draws and their worst diagnostics.

    Attributes:
        chosen: ``[chain, draw]``, the candidate.
        chances: ``[chain, draw, candidate]``, the probabilities that `chosen` was drawn with.
    """

    chosen: NDArray[np.intp]
    chances: Floats
    traits: list[dict[str, Trait]]
    r_hat: float
    effective_size: float


class _Chains:
    """All the chains within one candidate. Points are ``[chain, draw, trait]``."""

    def __init__(self, scorer: Scorer, dice: np.random.Generator) -> None:
        self._scorer, self._dice, self._size = scorer, dice, len(scorer.priors)
        if self._size:
            self._trail = self._walk()
            self._fit()
            self.adapt(*self.propose(_TRIALS))

    def adapt(self, points: Floats, weights: Floats) -> None:
        """Fit the proposals again, to all the warm-up so far and a run on these points."""
        if self._size:
            held = np.take_along_axis(points, _accepted(weights, self._dice)[..., None], axis=1)
            self._trail = np.concatenate([self._trail, held[:, _TRIALS // 5 :]], axis=1)
            self._fit()

    def values(self, points: Floats) -> Floats:
        shares, values = (
            scipy.special.ndtr(points.clip(-_FARTHEST, _FARTHEST)),
            np.empty_like(points),
        )
        for trait, prior in enumerate(self._scorer.priors.values()):
            values[..., trait] = prior.ppf(shares[..., trait])
        return values

    def _log_posterior(self, points: Floats) -> Floats:
        rows = self.values(points).reshape(np.prod(points.shape[:-1]), self._size)
        logs = np.maximum(self._scorer.log_likelihoods(rows), _IMPOSSIBLE)
        return logs.reshape(points.shape[:-1]) + _log_prior(points)

    def _walk(self) -> Floats:
        """Move one trait at a time, adapting each step's length, and keep the later half."""
        dice, trail = self._dice, []
        point, steps = dice.standard_normal((CHAINS, self._size)), np.ones((CHAINS, self._size))
        height = self._log_posterior(point)
        for sweep in range(_SWEEPS):
            current_budget().check()
            for trait in range(self._size):
                moved = point.copy()
                moved[:, trait] += steps[:, trait] * dice.standard_normal(CHAINS)
                there = self._log_posterior(moved)
                taken = there - height > -dice.exponential(size=CHAINS)
                point, height = (
                    np.where(taken[:, None], moved, point),
                    np.where(taken, there, height),
                )
                steps[:, trait] *= np.exp(2 * (taken - _ACCEPTANCE) / np.sqrt(1 + sweep))
            trail.append(point)
        self._floors = (steps / 10) ** 2
        return np.stack(trail[_SWEEPS // 2 :], axis=1)

    def _fit(self) -> None:
        self._proposals = [
            scipy.stats.multivariate_t(own.mean(axis=0), np.cov(own.T) + np.diag(floor), _FREEDOM)
            for own, floor in zip(self._trail, self._floors, strict=True)
        ]

    def propose(self, count: int) -> tuple[Floats, Floats]:
        """Independent points, and the logarithm of posterior over proposal at each."""
        points = self._dice.standard_normal((CHAINS, count, self._size))
        densities = np.zeros((CHAINS, count))
        for chain, fitted in enumerate(self._proposals if self._size else ()):
            own, near = points[chain], self._dice.random(count) >= _FROM_PRIOR
            own[near] = fitted.rvs(count, self._dice).reshape(count, -1)[near]
            densities[chain] = np.logaddexp(
                np.log(_FROM_PRIOR) + _log_prior(own), np.log1p(-_FROM_PRIOR) + fitted.logpdf(own)
            )
        return points, self._log_posterior(points) - densities


def _log_prior(points: Floats) -> Floats:
    return -(points**2 + np.log(2 * np.pi)).sum(axis=-1) / 2


def _accepted(weights: Floats, dice: np.random.Generator) -> NDArray[np.intp]:
    """``[chain, draw]``: which proposal an independence sampler holds after each step."""
    held = np.zeros(weights.shape, np.intp)
    bars = weights + dice.exponential(size=weights.shape)
    for chain, (own, bar) in enumerate(zip(weights.tolist(), bars.tolist(), strict=True)):
        now = 0
        for step in range(len(own)):
            held[chain, step] = now = step if bar[step] > own[now] else now
    return held


def _jumps(weights: Floats, dice: np.random.Generator) -> tuple[NDArray[np.intp], Floats]:
    """`Sample.chosen` and `chances`, from the weights of proposals ``[chain, draw, candidate]``."""
    chains, seen, chosen = np.arange(CHAINS), weights.copy(), np.zeros(weights.shape[:2], np.intp)
    slack, noise = dice.exponential(size=chosen.shape), dice.gumbel(size=weights.shape)
    now, held = chosen[:, 0], np.full(CHAINS, -np.inf)
    for step in range(weights.shape[1]):
        row = seen[:, step]
        offered = row[chains, now]
        row[chains, now] = np.where(offered + slack[:, step] > held, offered, held)
        chosen[:, step] = now = (row + noise[:, step]).argmax(axis=1)
        held = row[chains, now]
    return chosen[:, _TRIALS:], scipy.special.softmax(seen[:, _TRIALS:], axis=2)


def _summary(
    scorers: list[Scorer], values: list[Floats], weights: Floats, dice: np.random.Generator
) -> Sample:
    chosen, chances = _jumps(weights, dice)
    # Each chain's `chances` depend on its own proposals, so only the visits are comparable.
    visits = [(chosen == own).astype(float) for own in np.unique(chosen)]
    checks = [(r_hat(v), effective_size(v)) for v in visits if not v.all()]
    traits: list[dict[str, Trait]] = [{} for _ in scorers]
    for position, scorer in enumerate(scorers):
        current_budget().check()
        if weights[..., position].max() <= _IMPOSSIBLE:
            continue
        held = _accepted(weights[..., position], dice)[:, _TRIALS:]
        for trait, name in enumerate(scorer.priors):
            draws = np.take_along_axis(values[position][..., trait], held, axis=1)
            checks.append((r_hat(draws), effective_size(draws)))
            traits[position][name] = sampled_trait(draws, *checks[-1])
    r_hats, sizes = zip(*checks or [(1.0, chosen.size)], strict=True)
    return Sample(chosen, chances, traits, max(r_hats), min(sizes))


def sample(
    scorers: list[Scorer], log_prior: Floats, most: int, seed: int
) -> tuple[Sample | None, str | None]:
    """Run until the chains have mixed or have `most` draws each. Also why it stopped.

    A run that has not mixed only improves the proposals of the next, which is twice as long.
    """
    found, count = None, min(BATCH, most)
    try:
        chains = [_Chains(own, stream(seed, "traits", own.family.name)) for own in scorers]
        while True:
            runs = [own.propose(_TRIALS + count) for own in chains]
            weights = np.stack([own for _, own in runs], axis=2) + log_prior
            if weights.max() <= _IMPOSSIBLE:
                raise InputError(IMPOSSIBLE)
            values = [own.values(points) for own, (points, _) in zip(chains, runs, strict=True)]
            found = _summary(scorers, values, weights, stream(seed, "steps", count))
            if count == most or mixed(found.r_hat, found.effective_size):
                return found, None
            for own, run in zip(chains, runs, strict=True):
                own.adapt(*run)
            count = min(2 * count, most)
    except Stopped as stop:
        return found, str(stop)
