"""Choosing among sets of candidates, and testing whether groups differ."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from ludens.formats.lab_logs.units import Contacts
from ludens.people.inference.population.fit import Fit, criteria
from ludens.people.inference.population.mixture import LOOSE
from ludens.people.inference.treatments import Comparison, Dealer
from ludens.runtime.limits.people import MAX_SEARCHED_CANDIDATES
from ludens.runtime.streams import stream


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
    dealer = Dealer(units, {name: fit.subjects for name, fit in fits.items()})
    every = dealer.every_deal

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
    gain = sum(part.log_likelihood for part in parts) - pooled.log_likelihood
    return dealer.concluded(max(2 * gain, 0.0), observed, found)
