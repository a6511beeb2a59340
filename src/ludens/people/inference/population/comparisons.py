"""Choosing among sets of candidates, and testing whether groups differ."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from ludens.formats.lab_logs.units import Contacts, Units
from ludens.people.inference.population.bootstrap import Fit, criteria
from ludens.people.inference.population.mixture import LOOSE
from ludens.runtime.limits.people import MAX_SEARCHED_CANDIDATES
from ludens.runtime.streams import stream

_TIE = 1e-3
# Up to this many deals are all tried, in place of a sample of them.
_FEW_DEALS = 1_000


@dataclass(frozen=True)
class Comparison:
    """A test of whether groups have the same shares, tremble and free probabilities.

    Attributes:
        statistic: Twice the log likelihood that is gained by fitting the groups apart.
        p_value: How often units that are dealt to the groups at random gain as much, or None if
            there is just one way to deal them.
        least_p_value: The least that any choices could have given with these units and samples.
        unit: What is dealt, such as ``"session"``. Of the `units`, `paired` are in several groups.
        exact: Whether the samples are all the ways to deal.
    """

    groups: Sequence[str]
    statistic: float
    p_value: float | None
    samples: int
    least_p_value: float
    unit: str
    units: int
    paired: int
    exact: bool


def selection(fit: Fit, criterion: str) -> list[dict[str, Any]]:
    """The best set of each size, ordered by the criterion."""
    count = len(fit.names)
    if count <= MAX_SEARCHED_CANDIDATES:
        models = _scored(fit, np.array([*product([True, False], repeat=count)][:-1]), criterion)
    else:
        models = _scored(fit, np.ones((1, count), bool), criterion)
        for _ in range(count - 1):
            kept = np.isin(fit.names, models[-1]["strategies"])
            models += _scored(fit, kept & ~np.eye(count, dtype=bool)[kept], criterion)[:1]
    best: dict[int, dict[str, Any]] = {}
    for model in sorted(models, key=lambda model: model[criterion]):
        best.setdefault(len(model["strategies"]), model)
    return list(best.values())


def _scored(fit: Fit, subsets: Any, criterion: str) -> list[dict[str, Any]]:
    """Each subset of the entries, from the full fit and from equal shares, best first."""
    mixture, allowed = fit.mixture, (subsets @ fit.members).T
    starts = np.hstack([mixture.near(fit.point), mixture.starts(1)]).repeat(len(subsets), axis=1)
    starts[: mixture.size] *= np.tile(allowed, 2)
    starts[: mixture.size] /= starts[: mixture.size].sum(axis=0)
    values = mixture.best(starts).log_likelihoods.reshape(2, -1).max(axis=0).tolist()
    models: list[dict[str, Any]] = [
        {
            "strategies": [fit.names[entry] for entry in np.flatnonzero(kept)],
            "log_likelihood": value,
            **criteria(value, fit.parameters(kept), len(fit.subjects)),
        }
        for kept, value in zip(subsets, values, strict=True)
    ]
    return sorted(models, key=lambda model: model[criterion])


class _Dealer:
    """Deals the groups afresh to parts, a part being those of a unit's subjects in one group.

    Units with equally many parts trade their groups, and each shuffles them among its own parts.
    So units in one group each get a permutation test, and units in two get a paired one.

    Attributes:
        parts: Each subject's part.
        groups: Each part's real group.
    """

    def __init__(self, units: Units, groups: Any) -> None:
        (owners, self.groups), self.parts = np.unique(
            [units.numbers, groups], axis=1, return_inverse=True
        )
        widths = np.bincount(owners)
        self.paired = int((widths > 1).sum())
        self._tables = [
            np.flatnonzero(widths[owners] == width).reshape(-1, width)
            for width in np.unique(widths)
        ]

    def deal(self, generator: np.random.Generator) -> Any:
        dealt = np.empty_like(self.groups)
        for table in self._tables:
            dealt[table] = generator.permuted(generator.permutation(self.groups[table]), axis=1)
        return dealt

    def every_deal(self) -> list[Any] | None:
        """The deals that differ in more than the groups' names, unless there are too many."""
        logarithm = 0.0
        for table in self._tables:
            alike = Counter(map(bytes, self.groups[table])).values()
            logarithm += math.lgamma(len(table) + 1) - sum(math.lgamma(n + 1) for n in alike)
            logarithm += len(table) * math.lgamma(table.shape[1] + 1)
        if logarithm > math.log(_FEW_DEALS):
            return None
        generator, seen = stream(0, "deals"), dict[bytes, Any]()
        while len(seen) < round(math.exp(logarithm)):
            seen.setdefault(bytes(dealt := self.deal(generator)), dealt)
        distinct: dict[bytes, Any] = {}
        for dealt in self.groups, *seen.values():
            distinct.setdefault(bytes(np.unique(dealt, return_index=True)[1][dealt]), dealt)
        return list(distinct.values())


def comparison(
    fits: dict[str, Fit], contacts: Contacts, actions: int, starts: int, samples: int, seed: int
) -> Comparison | None:
    """A permutation test of the likelihood ratio, or None if the budget ends too soon for one.

    Shares of zero lie on the boundary, where the ratio does not have its usual χ² distribution.
    """
    parts = list(fits.values())
    pooled = Fit(parts[0].evidence, np.concatenate([p.subjects for p in parts]), actions, starts)
    mixture, units = pooled.mixture, contacts.among(pooled.subjects)
    start = mixture.near(pooled.point)
    dealer = _Dealer(units, np.repeat(np.arange(len(parts)), [len(p.subjects) for p in parts]))
    every = dealer.every_deal()

    def apart(deals: Sequence[Any]) -> Any:
        """The summed log likelihood of the groups, for each deal."""
        total: Any = 0
        for group in range(len(parts)):
            weights = np.array([mixture.tally((deal == group)[dealer.parts]) for deal in deals])
            total += mixture.climb(start, weights.T, LOOSE).log_likelihoods
        return total

    def dealt(block: slice) -> Any:
        generator = stream(seed, "permutations", block.start)
        return apart(
            every[block] if every else [dealer.deal(generator) for _ in range(samples)[block]]
        )

    # The test is exact only if the real groups are fitted just as the dealt ones are.
    observed = apart([dealer.groups])[0]
    found = np.concatenate([[], *mixture.in_blocks(dealt, len(every) if every else samples)])
    if len(found) < len(every or [None]):
        return None
    # The real deal counts as one of the deals, and is already the first of a full list.
    reached = np.append(found[bool(every) :], observed) >= observed - _TIE
    gain = sum(part.log_likelihood for part in parts) - pooled.log_likelihood
    return Comparison(
        groups=list(fits),
        statistic=max(2 * gain, 0.0),
        p_value=float(reached.mean()) if len(reached) > 1 else None,
        samples=len(found),
        least_p_value=1 / len(reached),
        unit=units.name,
        units=len(units),
        paired=dealer.paired,
        exact=bool(every),
    )
