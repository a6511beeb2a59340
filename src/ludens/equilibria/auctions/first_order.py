"""Equilibria with private values and real bids, from the first-order conditions."""

import numpy as np

from ludens.equilibria.auctions.bid_distributions import Bidding
from ludens.games.auctions.private_values import PrivateValueAuction
from ludens.games.auctions.rules import (
    ALL_PAY,
    FIRST_PRICE,
    SECOND_PRICE,
)
from ludens.games.numbers import Floats
from ludens.runtime.budget import current_budget

# Steps in minus the logarithm of the chance that everybody bids less: fine while that is likely.
_STEPS = np.concatenate([-2 * np.log(np.linspace(1, 0.02, 4_000)), np.arange(7.9, 40, 0.02)])
_MAX_LEVELS = 40_000
# A stage ends where its two closest shots part by this share of the payoff range.
_PARTED = 1e-8
_RARE = 1e-7
_FIXED_STEPS = 20_000
_STEP_ERROR = 1e-6


def equilibrium(game: PrivateValueAuction) -> Bidding:
    """Strategies for `assess` to judge, since shooting can miss with three all-pay bidders."""
    if game.rules.format == SECOND_PRICE:
        bids, quantiles = _truthful(game, np.inf)
        quantiles[:, -1] = 1
    elif len(game.priors) == 1:
        bids, quantiles = _symmetric(game)
    else:
        bids, quantiles = _asymmetric(game)
    bids = np.maximum.accumulate(np.append(game.reserve, bids))
    quantiles = np.maximum.accumulate(np.hstack([quantiles[:, :1], quantiles]), axis=1)
    return Bidding.through(bids, quantiles[list(game.kinds)])


def _truthful(game: PrivateValueAuction, ceiling: float) -> tuple[Floats, Floats]:
    """Bids equal to values, from the reserve to below the ceiling."""
    values = np.unique(np.concatenate([end for p in game.priors for end in (p.lows, p.highs)]))
    values = np.append(values[: -1 : len(values) // _MAX_LEVELS + 1], values[-1])
    levels = np.append(game.reserve, values[(values > game.reserve) & (values < ceiling)])
    pairs = [np.stack([p.chance_below(levels), p.cdf(levels)], axis=1) for p in game.priors]
    return levels.repeat(2), np.array(pairs).reshape(len(pairs), -1)


def _symmetric(game: PrivateValueAuction) -> tuple[Floats, Floats]:
    """By revenue equivalence, a bidder pays the integral of value over its chance of winning."""
    (prior,), reserve, rivals = game.priors, game.reserve, len(game.kinds) - 1
    entry = float(prior.chance_below(reserve))
    if game.rules.format == ALL_PAY and reserve:
        # The least bidder to enter just breaks even by paying the reserve.
        low, high = entry, 1.0
        while low < (entry := (low + high) / 2) < high:
            loses = prior.value_at(np.array(entry)) * entry**rivals < reserve
            low, high = (entry, high) if loses else (low, entry)
    quantiles = np.union1d(prior.edges, np.exp(-_STEPS / (rivals + 1)))
    quantiles = np.append(entry, quantiles[quantiles > entry])
    quantiles = _refined(game, quantiles, rivals)
    values = prior.value_at((quantiles[:-1] + quantiles[1:]) / 2)
    if game.rules.format == ALL_PAY:
        bids = reserve + np.cumsum(np.append(0, values * np.diff(quantiles**rivals)))
        return bids, quantiles[None]
    least = reserve if entry else max(reserve, prior.lows[0])
    # In logarithms, because with many rivals the chance of winning underflows.
    with np.errstate(divide="ignore"):
        wins = rivals * np.log(quantiles)
        terms = np.log((values - least).clip(0)) + wins[1:] + np.log(-np.expm1(-np.diff(wins)))
    bids = least + np.append(0, np.exp(np.logaddexp.accumulate(terms) - wins[1:]))
    return bids, quantiles[None]


def _refined(game: PrivateValueAuction, quantiles: Floats, rivals: int) -> Floats:
    """Finer steps under an outlying value, since a step errs by the value times its square."""
    values = game.priors[0].value_at((quantiles[:-1] + quantiles[1:]) / 2)
    excess = (values - game.usual_values[1]).clip(0) / game.span
    extra = np.diff(quantiles**rivals) * np.sqrt(excess / _STEP_ERROR)
    extra *= _MAX_LEVELS / max(extra.sum(), _MAX_LEVELS)
    ends = np.append(0, np.cumsum(1 + extra.astype(int)))
    return np.interp(np.arange(ends[-1] + 1), ends, quantiles)


def _asymmetric(game: PrivateValueAuction) -> tuple[Floats, Floats]:
    path = _descent(game)
    last = path[-1, 1]
    # Those who would still profit bid a shade more than the last bid, and so beat those who
    # would not. With discrete values no exact equilibrium may exist without that shade.
    pool = max(last, game.reserve) + max(1e-9 * game.span, 8 * np.spacing(last))
    if game.rules.format == FIRST_PRICE:
        # What the shot does within the shade is rounding, and would pool those who cannot profit.
        path = path[: np.count_nonzero(path[:, 1] >= pool) + 1]
        bids, quantiles = _truthful(game, pool)
        unprofitable = np.array([prior.chance_below(pool) for prior in game.priors])
    else:
        counts, left = np.bincount(game.kinds), path[-1, 2:]
        wins = np.prod(left ** (counts - np.eye(len(counts))), axis=1)
        # Look past the sliver of an atom of values that the shot has all but used up.
        values = [p.value_at(q) for p, q in zip(game.priors, (left - 1e-6).clip(0), strict=True)]
        keenest, unprofitable = int(np.argmax(values * wins)), left.copy()
        if counts[keenest] == 1 and wins[keenest] > 0:
            unprofitable[keenest] = game.priors[keenest].chance_below(pool / wins[keenest])
        out = unprofitable if game.reserve else [p.chance_below(0.0) for p in game.priors]
        bids, quantiles = np.full(2, game.reserve), np.stack([out, unprofitable], axis=1)
    start = np.minimum(np.hstack([quantiles, unprofitable[:, None]]), path[-1, 2:, None])
    rising = path[::-1]
    return np.hstack([bids, pool, rising[:, 1].clip(pool)]), np.hstack([start, rising[:, 2:].T])


def _descent(game: PrivateValueAuction) -> Floats:
    """Shoot down from the highest bid, found by bisection. Rows are those of `shoot`.

    Errors grow as the chance of winning falls (Fibich and Gavish 2011), so wherever the two
    closest shots part, the bisection starts afresh from there.
    """
    from ludens.equilibria.auctions.shooting_kernel import shoot

    priors, all_pay, reserve = game.priors, game.rules.format == ALL_PAY, game.reserve
    counts = np.bincount(game.kinds).astype(float)
    starts = np.cumsum([0, *(len(prior.lows) for prior in priors)])
    # A step must end at each jump in a bidder's values.
    jumps = [np.where(np.append(False, p.lows[1:] > p.highs[:-1]), p.edges[:-1], 0) for p in priors]
    cells = np.hstack(
        [
            [p.edges[:-1], p.edges[1:], p.lows, p.highs, np.maximum.accumulate(jump)]
            for p, jump in zip(priors, jumps, strict=True)
        ]
    ).T.copy()
    buffer = np.empty((_FIXED_STEPS + 2 * sum(map(np.count_nonzero, jumps)), 2 + len(priors)))

    def shot(state: Floats, bid: float) -> tuple[Floats, bool]:
        current_budget().check()
        buffer[0], buffer[0, 1] = state, bid
        rows, too_low = shoot(cells, starts, counts, all_pay, reserve, buffer)
        return buffer[:rows], too_low

    ceiling = max(reserve, sorted(prior.highs[-1] for prior in game.bidders)[-2])
    state = np.array([0, ceiling, *np.ones(len(priors))])
    stages: list[Floats] = []
    while True:
        low, high = reserve, state[1] + 100 * _PARTED * game.span
        while high - low > 1e-16 * game.span and low < (middle := (low + high) / 2) < high:
            low, high = (middle, high) if shot(state, middle)[1] else (low, middle)
        under, over = shot(state, low)[0].copy(), shot(state, high)[0].copy()
        if all_pay:
            # Here a whole atom of values may just break even, and only the lower shot keeps it.
            return under
        apart = np.abs(over[:, 1] - np.interp(over[:, 0], under[:, 0], under[:, 1]))
        cut = int(np.argmax(apart > _PARTED * game.span)) - 1
        state = over[cut]
        if cut < 10 or state[2:].min() < _RARE or state[1] - reserve < _RARE * game.span:
            # Where one bidder is almost sure to bid more, the rest of the shot is only its error.
            likely = np.count_nonzero(over[:, 2:].min(axis=1) >= _RARE / 10)
            return np.vstack([*stages, over[: max(1, likely)]])
        stages.append(over[:cut])
