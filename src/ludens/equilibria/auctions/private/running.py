"""Setting up a private-value auction, then solving it or letting bidders learn."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ludens.equilibria.auctions.private.answers import BidFunctions
from ludens.equilibria.auctions.private.checking import assess
from ludens.equilibria.auctions.private.learning import REGRET_MATCHING, Learners
from ludens.equilibria.auctions.private.optimal import best_reserve
from ludens.equilibria.auctions.private.priors import Prior, prior_of
from ludens.equilibria.auctions.private.sale import Sale
from ludens.equilibria.auctions.private.solving import candidates
from ludens.equilibria.auctions.rules import Amount, Rules, amount, shown
from ludens.games.numbers import exact
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.executors import interruptibly
from ludens.runtime.limits import markets as limits

_TOLERANCE = 1e-6
_GRID_TOLERANCE = 1e-4
_LEARNERS_BIDS = 50
_LEARNERS_TYPES = 50
_SAMPLED_ROUNDS = 500_000
_EXPECTED_ROUNDS = 2_000


def distinct_priors(given: Sequence[Any]) -> tuple[list[Prior], list[int]]:
    """The different distributions, and which of them each bidder has."""
    if len(given) > limits.MAX_PRIVATE_BIDDERS:
        raise InputError(
            f"With private values there are at most {limits.MAX_PRIVATE_BIDDERS} bidders, "
            f"not {len(given):,}."
        )
    priors: list[Prior] = []
    kinds: dict[int, int] = {}
    for item in {id(item): item for item in given}.values():
        prior = interruptibly(partial(prior_of, item))
        kinds[id(item)] = next((k for k, p in enumerate(priors) if p.equals(prior)), len(priors))
        if kinds[id(item)] == len(priors):
            priors.append(prior)
        if len(priors) > limits.MAX_DISTRIBUTIONS:
            raise InputError(f"There are at most {limits.MAX_DISTRIBUTIONS} distributions.")
    return priors, [kinds[id(item)] for item in given]


def sale_of(
    rules: Rules,
    priors: Sequence[Prior],
    kinds: Sequence[int],
    bids: Sequence[Amount] | None,
    *,
    optimal_reserve: bool,
) -> Sale:
    """The auction, with only the bids that meet its reserve."""
    if optimal_reserve:
        if len(priors) > 1:
            raise InputError(
                "One reserve is optimal only for bidders with the same distribution. Leave the "
                "reserve out, and the answer gives each bidder's reserve in the optimal auction."
            )
        best = best_reserve(priors[0], len(kinds), rules.format)
        rules = replace(rules, reserve=amount(exact(best)))
    grid = None
    if bids is not None:
        if len(bids) > limits.MAX_PRIVATE_BIDS:
            raise InputError(
                f"With private values there are at most {limits.MAX_PRIVATE_BIDS:,} bids. "
                "Leave them out to permit any real bid."
            )
        grid = np.unique([float(bid) for bid in bids if bid >= rules.reserve])
        if not len(grid):
            raise InputError(f"Every bid is below the reserve of {shown(rules.reserve)}.")
    return Sale(rules, [prior.split_at(float(rules.reserve)) for prior in priors], kinds, grid)


def solved(sale: Sale, tolerance: float | None) -> BidFunctions:
    """The first candidate within the tolerance, or failing that the best."""
    best = _nothing_yet(sale, "", tolerance)
    try:
        for method, bidding in candidates(sale):
            found = interruptibly(partial(assess, sale, bidding))
            if found.regret < best.regret:
                best = replace(best, bidding=bidding, assessment=found, method=method)
            if best.converged:
                break
            current_budget().report(f"Regret {best.regret:.1e}, aiming for {best.tolerance:.1e}")
    except Stopped as stop:
        return replace(best, stopped=str(stop))
    return best


def learned(
    sale: Sale, learner: str, rounds: int | None, seed: int, tolerance: float | None
) -> BidFunctions:
    """The average play of bidders who start by bidding at random."""
    grid = sale.grid
    if grid is None:
        top = max(sale.reserve, sale.usual_values[1])
        grid = np.unique(np.linspace(sale.reserve, top, _LEARNERS_BIDS + 1))
        sale = replace(sale, grid=grid)
    learners = Learners(sale, grid, learner, _LEARNERS_TYPES, solving=False)
    rounds = rounds or (_SAMPLED_ROUNDS if learner == REGRET_MATCHING else _EXPECTED_ROUNDS)
    result = _nothing_yet(sale, learner, tolerance)
    try:
        learners.play(rounds, seed)
    except Stopped as stop:
        result = replace(result, stopped=str(stop))
    result = replace(result, rounds=learners.rounds)
    if not result.rounds:
        return result
    habits = learners.average()
    return replace(result, bidding=habits, assessment=assess(sale, habits))


def _nothing_yet(sale: Sale, method: str, tolerance: float | None) -> BidFunctions:
    if tolerance is None:
        tolerance = sale.span * (_TOLERANCE if sale.grid is None else _GRID_TOLERANCE)
    return BidFunctions(
        sale=sale, bidding=None, assessment=None, method=method, tolerance=tolerance
    )
