"""Bidders who minimise regret on a grid of bids, separately for each of their values.

Learners start at random and may overbid. They use the auction's bids, or else 51 bids up to the
highest value that is no outlier, and tell apart 50 ranges of a continuous value. Under
``regret-matching`` each round is one draw of values and bids. The variants of CFR see the expected
payoffs for every value. Their regret is measured on the grid.
"""

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.auctions.bid_distributions import Bidding, Habits
from ludens.equilibria.cfr.rules import RULES
from ludens.games.auctions.priors import Prior
from ludens.games.auctions.private_values import PrivateValueAuction
from ludens.games.auctions.rules import (
    ALL_PAY,
    RANDOM,
    SECOND_PRICE,
    SINGLE_ITEM,
)
from ludens.games.numbers import Floats
from ludens.runtime.budget import current_budget
from ludens.runtime.executors import interruptibly
from ludens.runtime.limits import markets as limits
from ludens.runtime.streams import stream

REGRET_MATCHING = "regret-matching"
LEARNERS = (REGRET_MATCHING, *RULES)
_UPDATES_PER_SLICE = 5_000_000
# Learners may overbid, but one try of a bid this many ranges too high would outweigh all the rest.
_RUINOUS = 16


def types_of(prior: Prior, bins: int) -> NDArray[np.intp]:
    """The type of each cell: itself if the values are few, otherwise one of equally likely bins."""
    if len(prior.lows) <= limits.MAX_SEPARATE_VALUES:
        return np.arange(len(prior.lows))
    return np.unique((prior.edges[:-1] * bins).astype(int), return_inverse=True)[1]


class Learners:
    """A table of regrets for each bidder.

    Args:
        bins: How many types stand for a continuous distribution or a large sample.
        solving: Leave out dominated bids, and let bidders in the same position share a table.
    """

    def __init__(
        self, game: PrivateValueAuction, grid: Floats, rule: str, bins: int, *, solving: bool
    ) -> None:
        self.game, self.grid, self.rule, self.rounds = game, grid, rule, 0
        random, bidders = game.rules.ties == RANDOM, len(game.kinds)
        shared = solving and random
        priors = game.priors if shared else game.bidders
        self._owners = np.array(game.kinds) if shared else np.arange(bidders)
        self._cells = [types_of(prior, bins) for prior in priors]
        shape = len(priors), max(cells[-1] for cells in self._cells) + 1, len(grid) + 1
        limits.MAX_REGRETS.require(size := int(np.prod(shape)), "Use fewer bids.")
        self._types = np.zeros((*shape[:2], 2))
        for types, cells, prior in zip(self._types, self._cells, priors, strict=True):
            masses = np.bincount(cells, prior.masses)
            means = np.bincount(cells, prior.masses * prior.means) / masses
            types[: len(masses), 0] = prior.means if len(masses) == len(cells) else means
            types[: len(masses), 1] = masses
        self._spans = self._choices(self._types[..., 0], solving)
        self._state = np.zeros((3, *shape))
        choices = np.arange(shape[2])
        for current, spans in zip(self._state[1], self._spans, strict=True):
            current[:] = ((spans[:, :1] <= choices) & (choices < spans[:, 1:])) / np.diff(spans)
        self._totals = self._running_totals(self._state[1])
        nodes, weights = np.polynomial.legendre.leggauss((bidders + 1) // 2)
        self._lots = np.stack([nodes + 1, weights], 1) / 2 if random else np.array([[-1.0, 1.0]])
        # The rough cost of one round, in updates of a regret.
        self.work = size + len(priors) * len(grid) * bidders * len(self._lots) * 3 + 200

    def _choices(self, values: Floats, solving: bool) -> NDArray[np.intp]:
        """The first choice of each value, and one past the last."""
        grid, form = self.grid, self.game.rules.format
        if not solving:
            first = ((grid[0] == 0) & (values >= 0)).astype(np.intp)
            most = values.clip(self.game.usual_values[1]) + _RUINOUS * self.game.span
            return np.stack([first, np.searchsorted(grid, most, "right").clip(first) + 1], axis=-1)
        affordable, profitable = (np.searchsorted(grid, values, s) for s in ("right", "left"))
        if form == SECOND_PRICE:
            return np.stack([affordable, (profitable + 1).clip(max=len(grid)) + 1], axis=-1)
        first = affordable.clip(max=0 if form == ALL_PAY and grid[0] else 1)
        return np.stack([first, np.maximum(first, profitable) + 1], axis=-1)

    def _running_totals(self, tables: Floats) -> Floats:
        return np.einsum("it,itc->ic", self._types[..., 1], tables).cumsum(axis=1)

    def play(self, rounds: int, seed: int = 0) -> None:
        """Play on until this many rounds are done in all. Raises `Stopped` if the budget ends."""
        interruptibly(lambda: self._play(rounds, seed))

    def _play(self, rounds: int, seed: int) -> None:
        from ludens.equilibria.auctions.learning_kernel import (
            expected_rounds,
            sampled_rounds,
        )

        rules, bidders = self.game.rules, len(self._owners)
        bids, form = np.append(self.game.reserve, self.grid), SINGLE_ITEM.index(rules.format)
        sampled = self.rule == REGRET_MATCHING
        work = bidders * (8 * len(bids) + 2 * bidders) if sampled else self.work
        while self.rounds < rounds:
            current_budget().check()
            count = min(rounds - self.rounds, max(1, _UPDATES_PER_SLICE // work))
            if sampled:
                draws = stream(seed, "auction", self.rounds).random((count, 2, bidders))
                drawn = np.empty((count, bidders), np.intp)
                for bidder, prior in enumerate(self.game.bidders):
                    cells = np.searchsorted(prior.edges[1:-1], draws[:, 0, bidder], "right")
                    drawn[:, bidder] = self._cells[bidder][cells]
                luck, random = draws[:, 1].copy(), rules.ties == RANDOM
                sampled_rounds(
                    self._types, self._spans, bids, form, random, drawn, luck, self._state
                )
            else:
                rates = RULES[self.rule].rates(self.rounds, count)
                expected_rounds(
                    self._types,
                    self._spans,
                    self._owners,
                    bids,
                    form,
                    self._lots,
                    rates,
                    self._state,
                    self._totals,
                )
            self.rounds += count

    def current(self) -> Bidding:
        """The latest distribution of bids."""
        return Bidding.on_grid(self.grid, self._totals[self._owners])

    def average(self) -> Habits:
        """The average strategies. A type that never came up bids at random."""
        sums = self._state[2].sum(axis=2, keepdims=True)
        tables = np.divide(self._state[2], sums, out=self._state[1].copy(), where=sums > 0)
        bidding = Bidding.on_grid(self.grid, self._running_totals(tables)[self._owners])
        own = [tables[owner] for owner in self._owners]
        cells = [self._cells[owner] for owner in self._owners]
        return Habits(self.grid, bidding.below, bidding.up_to, own, cells)
