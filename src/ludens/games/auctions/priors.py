"""Distributions of values, as tables of quantiles that bracket the true values."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from ludens.games.auctions.rules import Amount, amount, amounts, one_amount, shown
from ludens.games.labels import amount_label
from ludens.games.numbers import Floats, exact
from ludens.runtime.errors import InputError, quoted, unknown_name
from ludens.runtime.limits.markets import MAX_SAMPLE_VALUES, MAX_TYPED_VALUES
from ludens.runtime.names import plain_name

_CELLS = 8_192
_TAIL = 1e-12
# Leaves room to divide values by the chance of the least cell.
_LARGEST = 1e280
_ALIASES = {"normal": "norm", "exponential": "expon", "binomial": "binom"}


@dataclass(frozen=True, eq=False)
class Prior:
    """A distribution, cut into cells.

    The values between quantiles ``edges[c]`` and ``edges[c + 1]`` lie from ``lows[c]`` to
    ``highs[c]``. Each value of a small sample is one cell.

    Attributes:
        cdf: The true chance of a value no greater than each of the given ones.
        tail: The expected distance by which a value lies outside all the cells.
        top: The highest value, or the 99th percentile where there is no highest.
        text: What `prior_of` reads back, if there is such a text.
        sample: If the values are finitely many, those, and their weights unless they are equal.
    """

    label: str
    edges: Floats
    lows: Floats
    highs: Floats
    means: Floats
    cdf: Callable[[Any], Floats]
    top: float
    discrete: bool
    tail: float = 0.0
    text: str | None = None
    sample: tuple[Any, Any] | None = None

    @cached_property
    def chances(self) -> dict[Amount, Fraction]:
        """The exact chance of each value in `sample`, in ascending order."""
        values, weights = self.sample or ((), ())
        if weights is None:
            values, weights = np.unique(values, return_counts=True)
        totals: dict[Amount, Fraction] = {}
        for value, weight in zip(map(exact, values), weights, strict=True):
            # SciPy's last digits are noise, which would make a half no longer a half.
            weight = f"{weight:.13g}" if isinstance(weight, float) else weight
            totals[value] = totals.get(value, 0) + exact(weight)
        total = sum(totals.values())
        return {amount(value): own / total for value, own in sorted(totals.items()) if own}

    @property
    def written(self) -> str | dict[str, Fraction] | None:
        """The distribution as a file holds it, or None if it is only a Python object."""
        return (
            self.text or {amount_label(value): own for value, own in self.chances.items()} or None
        )

    @cached_property
    def masses(self) -> Floats:
        return np.diff(self.edges)

    def chance_below(self, values: Any) -> Floats:
        """The chance of a value strictly less than each of these."""
        return self.cdf(np.nextafter(values, -np.inf) if self.discrete else values)

    def value_at(self, quantiles: Floats) -> Floats:
        """The values at quantiles, interpolated within their cells."""
        cells = np.searchsorted(self.edges[1:-1], quantiles, "right")
        along = (quantiles - self.edges[cells]) / self.masses[cells]
        return self.lows[cells] + along * (self.highs - self.lows)[cells]

    def split_at(self, value: float) -> "Prior":
        """The same distribution with an edge at a value, such as the reserve."""
        quantile = float(self.cdf(value))
        cell = int(np.searchsorted(self.edges[1:-1], quantile))
        inside = self.lows[cell] < value < self.highs[cell]
        if self.discrete or not (inside and self.edges[cell] < quantile < self.edges[cell + 1]):
            return self
        lows, highs = np.insert(self.lows, cell + 1, value), np.insert(self.highs, cell, value)
        edges = np.insert(self.edges, cell + 1, quantile)
        return replace(self, edges=edges, lows=lows, highs=highs, means=(lows + highs) / 2)

    def equals(self, other: "Prior") -> bool:
        return np.array_equal(self.edges, other.edges) and np.array_equal(self.means, other.means)


@cache
def _quantiles() -> Floats:
    """Where cells are cut: evenly, and ever more finely in the tails."""
    tails = np.geomspace(_TAIL, 2**-8, 640)
    return np.unique(np.concatenate([np.linspace(0, 1, _CELLS + 1), tails, 1 - tails]))


def prior_of(given: Any) -> Prior:
    """From a SciPy distribution, its name, a sample, or a mapping of values to chances."""
    if isinstance(given, Prior):
        return given
    if isinstance(given, str):
        return replace(_from_text(given.strip()), text=given.strip())
    if hasattr(given, "cdf"):
        name = getattr(getattr(given, "dist", given), "name", None) or type(given).__name__
        named = (f"{key}={value}" for key, value in getattr(given, "kwds", {}).items())
        parameters = ",".join([*map(str, getattr(given, "args", ())), *named])
        prior = _from_scipy(f"{name}:{parameters}".rstrip(":"), given)
        return replace(prior, text=_scipy_text(name, given))
    if isinstance(given, Mapping):
        chances = [one_amount("A probability", chance) for chance in given.values()]
        if abs(float(sum(chances)) - 1) > 1e-9:
            raise InputError(f"The probabilities sum to {shown(sum(chances))}, not 1.")
        values = [exact(value) if isinstance(value, str) else value for value in given]
        return _from_sample(f"{len(given):,} values", values, chances)
    if hasattr(given, "__len__"):
        if isinstance(given, range):  # Its length may be too great for `len`.
            MAX_SAMPLE_VALUES.require((given.stop - given.start) // given.step)
        return _from_sample(f"a sample of {len(given):,}", given)
    raise InputError(
        f"{quoted(given)} is not a distribution. Give every bidder a number, or every bidder a "
        "distribution; a known value among distributions is written as sample:4."
    )


def _from_text(text: str) -> Prior:
    name, _, rest = text.partition(":")
    if "(" in name:
        # SciPy's uniform(1, 2) ends at 3 and a textbook's at 2, so neither is guessed.
        raise InputError(
            f"Write {quoted(text)} with a colon, as in norm:10,2, or uniform:LOW,HIGH."
        )
    name = plain_name(name).replace("-", "_")
    if name == "sample":
        return _from_sample(text, amounts("The sample", rest, MAX_TYPED_VALUES))

    from scipy import stats

    kinds = stats.rv_continuous | stats.rv_discrete
    families = {key: family for key, family in vars(stats).items() if isinstance(family, kinds)}
    if (family := families.get(_ALIASES.get(name, name))) is None:
        message = str(unknown_name("distribution", name, [*families, *_ALIASES, "sample"]))
        advice = "Use a name from scipy.stats, as in uniform:0,1."
        raise InputError(message.replace("`ludens list` shows the names.", advice))
    if ":" in rest:
        raise InputError(f"{quoted(text)} is several distributions. Repeat --values for each.")
    items = [item.rpartition("=") for item in rest.split(",") if item.strip()]
    try:
        listed = [float(exact(number)) for key, _, number in items if not key]
        named = {key.strip(): float(exact(number)) for key, _, number in items if key}
    except InputError as error:
        raise InputError(f"In {quoted(text)}, {error}.") from None
    if name == "uniform" and listed:
        # People give the ends of the interval, where SciPy wants its start and its width.
        if len(listed) != 2 or listed[0] >= listed[1]:
            raise InputError(f"Write {quoted(text)} as uniform:LOW,HIGH, with LOW below HIGH.")
        listed[1] -= listed[0]
    elif (
        isinstance(family, stats.rv_continuous)
        and np.isfinite(family.a)
        and len(listed) == family.numargs + 1
        and listed[-1] > 0
        and not named
    ):
        # To SciPy the last number is a shift, which few mean where the values have a least one.
        *shapes, last = (number.strip() for _, _, number in items)
        scaled, shifted = (",".join([*shapes, f"{key}={last}"]) for key in ("scale", "loc"))
        raise InputError(
            f"{quoted(text)} has two readings. Write {name}:{scaled} to multiply the values by "
            f"{last}, or {name}:{shifted} to add {last} to them."
        )
    try:
        return _from_scipy(text, family(*listed, **named))
    except TypeError:
        last = "loc" if isinstance(family, stats.rv_discrete) else "loc, scale"
        order = ", ".join(filter(None, [family.shapes, last]))
        raise InputError(f"In {quoted(text)}, the parameters of {name} are {order}.") from None


def _scipy_text(name: str, distribution: Any) -> str | None:
    """The name and parameters of a frozen distribution, if its family is one of SciPy's own."""
    from scipy import stats

    family: Any = getattr(distribution, "dist", None)
    if not hasattr(stats, name) or type(family) is not type(getattr(stats, name)):
        return None
    keys = [*(family.shapes or "").replace(",", " ").split(), "loc", "scale"]
    parameters = dict(zip(keys, distribution.args, strict=False)) | distribution.kwds
    try:
        named = [f"{key}={amount_label(exact(value))}" for key, value in parameters.items()]
    except InputError:
        return None
    return f"{name}:{','.join(named)}".rstrip(":")


def _from_scipy(label: str, distribution: Any) -> Prior:
    from scipy.integrate import quad

    family = getattr(distribution, "dist", distribution)
    # SciPy has two generations of distribution classes, which name things differently.
    inverse = getattr(distribution, "ppf", None) or getattr(distribution, "icdf", None)
    ancestors = {kind.__name__ for kind in type(family).__mro__}
    discrete = bool(ancestors & {"rv_discrete", "DiscreteDistribution"})
    try:
        with np.errstate(all="ignore"):
            ends = np.array(distribution.support(), dtype=float)
            mean = np.asarray(distribution.mean(), dtype=float)
    except (TypeError, AttributeError):
        inverse = None
    if inverse is None or ends.shape != (2,) or np.isnan(ends).any():
        raise InputError(f"{quoted(label)} has missing or impossible parameters.")
    if not np.isfinite(mean):
        raise InputError(f"{quoted(label)} has no finite mean, so bidders' payoffs are undefined.")
    if hasattr(family, "xk"):
        return _from_sample(label, family.xk + (ends[0] - family.xk[0]), family.pk)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        if discrete:
            return _from_lattice(label, distribution, inverse, ends, float(mean))
        values = inverse(_quantiles()[1:-1])
    low, high = np.where(np.isinf(ends), values[[0, -1]], ends)
    top = float(high if np.isfinite(ends[1]) else inverse(0.99))
    if not (np.abs([*values, low, high]).max() < _LARGEST and high - low > 1 / _LARGEST):
        raise InputError(f"The quantiles of {quoted(label)} are beyond floating point.")
    # SciPy's quantiles can be rough in the tails, so they only choose where the cells are cut.
    values = np.sort(values).clip(low, high)
    reached = np.maximum.accumulate(np.hstack([0, distribution.cdf(values), 1]))
    edges, kept = np.unique(reached, return_index=True)
    values = np.append(np.append(low, values)[kept[:-1]], high)
    upper = getattr(distribution, "isf", None) or distribution.iccdf
    distances = (lambda p: low - inverse(p * _TAIL), lambda p: upper(p * _TAIL) - high)
    tail = sum(
        _TAIL * quad(distance, 0, 1, epsrel=1e-3, full_output=True)[0]
        for distance, end in zip(distances, ends, strict=True)
        if np.isinf(end)
    )
    lows, highs = values[:-1], values[1:]
    means = (lows + highs) / 2
    return Prior(label, edges, lows, highs, means, distribution.cdf, top, False, abs(tail))


def _from_lattice(label: str, distribution: Any, inverse: Any, ends: Floats, mean: float) -> Prior:
    """A distribution whose values are 1 apart."""
    too_many = InputError(f"{quoted(label)} has over {MAX_SAMPLE_VALUES:,} likely values.")
    if abs(mean) > 2**53:
        raise InputError(f"The values of {quoted(label)} are too large to tell apart.")
    low, high = ends
    if unbounded := np.isinf(ends).any():
        # SciPy may find a quantile by listing every value up to it, so a long tail is felt first.
        if not distribution.pmf(mean // 1 + MAX_SAMPLE_VALUES) * MAX_SAMPLE_VALUES < _TAIL:
            raise too_many
        low, high = np.where(np.isinf(ends), inverse([_TAIL, 1 - _TAIL]), ends)
    if not high - low < MAX_SAMPLE_VALUES:
        raise too_many
    values = low + np.arange(round(high - low) + 1)
    chances = distribution.pmf(values)
    # Some families sum afresh for each cumulative chance, so those are only the second choice.
    if not abs(chances.sum() - 1) < 1e-8:
        chances = np.diff(distribution.cdf(values[:-1]), prepend=0, append=1).clip(0)
    prior = _from_sample(label, values, chances)
    top = float(high if np.isfinite(ends[1]) else inverse(0.99))
    if unbounded:
        tail = abs(mean - float(prior.masses @ prior.means))
        return replace(prior, top=top, tail=tail, sample=None)
    return replace(prior, top=top)


def _from_sample(label: str, sample: Any, weights: Any = None) -> Prior:
    if not len(sample):
        raise InputError("A sample needs at least 1 value.")
    MAX_SAMPLE_VALUES.require(len(sample))
    try:
        drawn = np.array(sample, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"The sample {quoted(sample)} is not a list of numbers.") from None
    if drawn.ndim != 1 or not np.isfinite(drawn).all():
        raise InputError("A sample must be a flat list of finite numbers, with none missing.")
    values, positions = np.unique(drawn, return_inverse=True)
    totals = np.cumsum(
        np.bincount(positions, None if weights is None else np.array(weights, float))
    )
    reached, kept = np.unique(np.append(0, totals / totals[-1]), return_index=True)
    values = values[kept[1:] - 1]
    bounds = np.arange(len(values) + 1)
    if len(values) > _CELLS:
        # Both neighbours of each quantile, so that a frequent value keeps a cell to itself.
        after = np.searchsorted(reached, _quantiles())
        bounds = np.union1d(after, (after - 1).clip(0))
    edges, lows, highs = reached[bounds], values[bounds[:-1]], values[bounds[1:] - 1]
    means = np.add.reduceat(values * np.diff(reached), bounds[:-1]) / np.diff(edges)
    fractions = isinstance(sample, list | tuple) and Fraction in set(map(type, sample))
    return Prior(
        label,
        edges,
        lows,
        highs,
        means.clip(lows, highs),
        partial(_sample_cdf, values, reached),
        float(values[-1]),
        True,
        sample=(np.array([*map(exact, sample)], object) if fractions else drawn, weights),
    )


def _sample_cdf(values: Floats, reached: Floats, at: Any) -> Floats:
    return reached[np.searchsorted(values, at, "right")]
