"""All-pay equilibria among unlike bidders with a few values each, whose bids may have gaps.

On a fine grid each value has a chance of each bid and a shortfall from its best payoff, and one of
the two must vanish. An interior-point method shrinks all their products together, so no support
has to be guessed. Neighbouring bids' equations, subtracted, make Newton's system banded.

A rival's chance of a bid counts as half below it and half above. Real bids that are spread evenly
between the grid's then have a regret that falls with the square of its step.
"""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import solve_banded

from ludens.equilibria.auctions.bid_distributions import Bidding
from ludens.games.auctions.private_values import PrivateValueAuction
from ludens.games.numbers import Floats
from ludens.runtime.budget import current_budget

_GRIDS = (100, 400, 1_600, 3_200)
_STEPS = 120
# As a share of the range of payoffs, and far below the error of the grid.
_SETTLED = 1e-8
# Steps shrink like this where the path bends back, and it cannot be followed round.
_STUCK = 1e-3


def refinements(game: PrivateValueAuction) -> Iterator[Bidding]:
    """Strategies for `assess` to judge, from ever finer grids."""
    highest = max(prior.top for prior in game.priors)
    for bids in _GRIDS:
        bidding = _on_grid(game, highest, bids)
        yield bidding
        # The next grid ends a little above the highest bid that is made.
        last = int(np.argmax(bidding.up_to.min(axis=0) > 1 - 1e-6))
        highest = bidding.levels[min(last + 3, bids - 1)]


def _on_grid(game: PrivateValueAuction, highest: float, bids: int) -> Bidding:
    priors = game.priors
    # The grid is finest at the reserve, where a bidder may have an atom that rivals just outbid.
    grid = game.reserve + (highest - game.reserve) * np.linspace(0, 1, bids) ** 2
    unit = abs(max(prior.top for prior in priors)) or 1.0
    values = np.concatenate([prior.means for prior in priors]) / unit
    owners = np.repeat(np.arange(len(priors)), [len(prior.means) for prior in priors])
    masses = np.eye(len(priors))[owners] * np.concatenate([p.masses for p in priors])[:, None]
    rivals = (np.bincount(game.kinds) - np.eye(len(priors)))[owners]
    # Tables are ``[choice, value]``, where choice 0 is staying out.
    costs = np.append(0, grid)[:, None] / unit
    chances = np.full((bids + 1, len(values)), 1 / (bids + 1))
    shortfalls, step = np.full_like(chances, 2), 0.0
    for _ in range(_STEPS):
        current_budget().check()
        beaten = (chances.cumsum(axis=0) - chances / 2) @ masses
        prizes = values * np.exp(np.log(beaten) @ rivals.T)
        prizes[0] = 0
        # In equilibrium this is each value's best payoff, whatever the choice.
        best = prizes - costs + shortfalls
        mean = (chances * shortfalls).mean()
        if max(mean * bids, np.ptp(best, axis=0).max()) < _SETTLED:
            break
        slopes = prizes[:, :, None] * rivals / beaten[:, None] @ masses.T
        stiffness = shortfalls / chances
        slack = mean * (0.3 if step > 0.5 else 0.8) / chances - shortfalls
        moves = _newton_step(slopes / 2, stiffness, best + slack)
        changes = slack - stiffness * moves
        step = 0.9 / max(0.9, (-moves / chances).max(), (-changes / shortfalls).max())
        if step < _STUCK:
            break
        chances += step * moves
        shortfalls += step * changes
    quantiles = np.vstack([chances[0] @ masses, beaten[1:-1], np.ones(len(priors))]).clip(0, 1)
    return Bidding.through(np.append(game.reserve, grid), quantiles.T[list(game.kinds)])


def _newton_step(slopes: Floats, stiffness: Floats, payoffs: Floats) -> Floats:
    """The changes in chances that level each value's `payoffs`, and sum to 0 for each.

    The unknowns are their running totals t. A choice c adds ``slopes[c] @ (t[c] + t[c - 1])`` to
    the payoffs and takes away ``stiffness[c] * (t[c] - t[c - 1])``.
    """
    size = stiffness.shape[1]
    diagonal = stiffness[:, :, None] * np.eye(size)
    by_own, by_last = slopes - diagonal, slopes + diagonal
    middle, (rows, columns) = 2 * size - 1, np.indices((size, size))
    bands, at = np.zeros((2 * middle + 1, len(payoffs) - 1, size)), middle + rows - columns
    bands[at - size, 1:, columns] = np.moveaxis(by_own[1:-1], 0, 2)
    bands[at, :, columns] = np.moveaxis(by_last[1:] - by_own[:-1], 0, 2)
    bands[at + size, :-1, columns] = np.moveaxis(-by_last[1:-1], 0, 2)
    uneven = -np.diff(payoffs, axis=0).ravel()
    totals = solve_banded((middle, middle), bands.reshape(len(bands), -1), uneven)
    return np.diff(totals.reshape(-1, size), axis=0, prepend=0, append=0)
