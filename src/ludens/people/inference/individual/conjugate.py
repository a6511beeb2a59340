"""The posterior of a trait: exact where the prior is conjugate, and otherwise from draws.

The likelihood is then a product of terms θ^a (1 − θ)^b, one for each trait, and a Beta prior stays
a Beta. A strategy is a black box, so that form is recognised by trying values of its traits.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import scipy

from ludens.games.numbers import Floats
from ludens.people.inference.individual.families import TREMBLE
from ludens.people.inference.individual.scoring import Scorer, tremble_term

TAILS = (0.025, 0.975)


@dataclass(frozen=True, kw_only=True, eq=False)
class Trait:
    """A posterior, given that the player follows the candidate which has this trait.

    Attributes:
        low: With `high`, the central 95% interval.
        form: Such as ``"Beta(7, 5)"``, if it is exact.
        r_hat: With `effective_size`, the diagnostics of `draws`, which are ``[chain, draw]``.
        curve: Values and the density at them, for drawing.
    """

    mean: float
    low: float
    high: float
    form: str | None = None
    r_hat: float | None = None
    effective_size: float | None = None
    draws: Floats | None = field(default=None, repr=False)
    curve: tuple[Floats, Floats] = field(repr=False)


def sampled_trait(draws: Floats, r_hat: float, effective_size: float) -> Trait:
    low, high = np.quantile(draws, TAILS).tolist()
    counts, edges = np.histogram(draws, 30, tuple(np.quantile(draws, [0.001, 0.999])))
    return Trait(
        mean=float(draws.mean()),
        low=low,
        high=high,
        r_hat=r_hat,
        effective_size=effective_size,
        draws=draws,
        curve=((edges[1:] + edges[:-1]) / 2, counts / draws.size / np.diff(edges)),
    )


_PROBES = 64
_EDGE = 1e-4
_GRID, _CURVE = 4001, 201
# A density this many natural logarithms below its peak adds nothing to an integral.
_NEGLIGIBLE = 40

Exact = tuple[float, dict[str, Trait]]


def _shape(prior: Any) -> tuple[float, float, float, float] | None:
    """The prior as Beta(a, b) cut to [low, high], if it is one."""
    low, high = map(float, prior.support())
    if prior.dist.name == "uniform" and 0 <= low < high <= 1:
        return 1, 1, low, high
    if prior.dist.name == "beta" and (low, high) == (0, 1):
        given = dict(zip("ab", prior.args, strict=False)) | prior.kwds
        return float(given["a"]), float(given["b"]), low, high
    return None


def updated(prior: Any, hits: float, misses: float) -> tuple[float, Trait]:
    """The logarithm of the prior mean of θ^hits (1 − θ)^misses, and the posterior of θ."""
    shape = _shape(prior)
    assert shape
    a, b, low, high = shape[0] + hits, shape[1] + misses, *shape[2:]
    form = f"Beta({a:.10g}, {b:.10g})"
    if (low, high) == (0, 1):
        evidence = scipy.special.betaln(a, b) - scipy.special.betaln(*shape[:2])
        mean, ends = a / (a + b), scipy.special.betaincinv(a, b, TAILS)
        left, right = scipy.special.betaincinv(a, b, [_EDGE, 1 - _EDGE])
        values = np.linspace(left, right, _CURVE)
        curve = values, scipy.stats.beta.pdf(values.clip(1e-12, 1 - 1e-12), a, b)
    else:
        # The incomplete Beta function underflows when the evidence points outside the interval.
        form, values = f"{form} on [{low:g}, {high:g}]", np.linspace(low, high, _GRID)
        for _ in range(2):
            logs = tremble_term(hits, misses, values)
            first, last = np.flatnonzero(logs > logs.max() - _NEGLIGIBLE)[[0, -1]]
            values = np.linspace(values[max(first - 1, 0)], values[min(last + 1, _GRID - 1)], _GRID)
        logs = tremble_term(hits, misses, values)
        density, step = np.exp(logs - logs.max()), values[1] - values[0]
        below = scipy.integrate.cumulative_simpson(density, dx=step, initial=0)
        evidence, density = logs.max() + np.log(below[-1] / (high - low)), density / below[-1]
        mean = scipy.integrate.simpson(values * density, dx=step)
        ends = np.interp(TAILS, below / below[-1], values)
        curve = values[:: _GRID // _CURVE], density[:: _GRID // _CURVE]
    trait = Trait(mean=float(mean), low=float(ends[0]), high=float(ends[1]), form=form, curve=curve)
    return float(evidence), trait


def is_conjugate(prior: Any) -> bool:
    return _shape(prior) is not None


def exact_posterior(scorer: Scorer) -> Exact | None:
    """The log evidence and each trait's posterior, or None if they have no closed form."""
    if not all(map(is_conjugate, scorer.priors.values())):
        return None
    priors, dice = scorer.family.priors, np.random.default_rng(0)
    spread = np.linspace(_EDGE, 1 - _EDGE, _PROBES)
    columns = [np.interp(dice.permutation(spread), [0, 1], p.support()) for p in priors.values()]
    probes = np.transpose(columns) if priors else np.empty((1, 0))
    terms = np.column_stack([np.ones(len(probes)), probes, 1 - probes])
    first = scorer.factors(probes[0])
    multiples = first[0] / terms[0][:, None]
    fits = np.ones(multiples.shape, bool)
    for probe, own in zip(probes[1:], terms[1:], strict=True):
        found = scorer.factors(probe)
        fits &= np.isclose(multiples * own[:, None], found[0], rtol=1e-10, atol=0)
        if not (fits.any(axis=0).all() and np.array_equal(found[1:], first[1:])):
            return None
    term = fits.argmax(axis=0)
    evidence = np.log(multiples[term, np.arange(len(term))]).sum()
    counts = np.bincount(term, minlength=len(multiples))[1:].reshape(2, -1).T.tolist()
    counts.append(first[1:].sum(axis=1).tolist())
    if TREMBLE not in scorer.priors:
        slipped, kept = counts.pop()
        evidence += tremble_term(slipped, kept, scorer.tremble)
    traits = {}
    for (name, prior), count in zip(scorer.priors.items(), counts, strict=True):
        part, traits[name] = updated(prior, *count)
        evidence += part
    return float(evidence), traits
