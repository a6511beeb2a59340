"""An auction whose bidders know each other's values: what bids earn, and the best replies."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any

from ludens.games.auctions.rules import (
    ALL_PAY,
    GENERALISED,
    LOWEST_INDEX,
    SINGLE_ITEM,
    Amount,
    Rivals,
    Rules,
    amount,
    amounts,
    bid_grid,
    bidder_names,
    click_rates,
    for_each_bidder,
)
from ludens.games.profiles import pure_strategy
from ludens.results import Displayable
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.limits.markets import MAX_BIDDERS
from ludens.runtime.options import refuse_options


@dataclass(frozen=True)
class Deviation:
    """A bidder's best reply. If `just_above`, no bid is best, and `gain` is what they approach."""

    bidder: int
    bid: Amount
    gain: Amount
    payoff: Amount
    just_above: bool = False


@dataclass(frozen=True)
class Outcome:
    """Bids and what they earn, in expectation where ties are random.

    Attributes:
        clicks: Each bidder's clicks; for a single item, its chance of winning.
        regret: The most that any bidder gains by deviating.
    """

    bids: tuple[Amount, ...]
    clicks: tuple[Amount, ...]
    payments: tuple[Amount, ...]
    payoffs: tuple[Amount, ...]
    revenue: Amount
    regret: Amount
    grid: tuple[Amount, ...] | None = field(repr=False, compare=False)

    @property
    def strategies(self) -> tuple[Any, ...]:
        """For each bidder, the chance of each bid on the grid, or with real bids the bid itself."""
        if (grid := self.grid) is None:
            return self.bids
        return tuple(pure_strategy(bisect_left(grid, bid), len(grid)) for bid in self.bids)


@dataclass(frozen=True, init=False, repr=False)
class PublicValueAuction(Displayable):
    """A sealed-bid auction in which everybody knows every bidder's value.

    Its other arguments are those of `auction`.

    Args:
        players: A name for each bidder.
        title: The game's title.

    Attributes:
        grid: The permitted bids, or None if any real bid is permitted.

    Example:
        >>> from ludens import solve
        >>> game = PublicValueAuction("first-price", [4, 3, 1], bids="0..5")
        >>> game
        <PublicValueAuction first-price with 3 bidders>
        >>> solve(game).equilibria[0].bids
        (2, 0, 2)
    """

    rules: Rules
    players: tuple[str, ...]
    values: tuple[Amount, ...]
    qualities: tuple[Amount, ...]
    grid: tuple[Amount, ...] | None
    title: str = field(compare=False)

    def __init__(
        self,
        format: str,
        values: Any,
        *,
        bids: Any = None,
        bidders: int | None = None,
        reserve: Any = 0,
        ties: str = LOWEST_INDEX,
        clicks: Any = None,
        qualities: Any = None,
        players: Iterable[object] | None = None,
        title: str = "",
    ) -> None:
        rules = Rules.read(format, reserve, ties)
        known = amounts("The values", values, MAX_BIDDERS)
        if len(known) == 1 and not bidders:
            raise InputError("An auction needs at least two bidders. Give a value for each.")
        known = tuple(for_each_bidder(known, bidders))
        if rules.format in SINGLE_ITEM:
            refuse_options("needs the format gsp or vcg", clicks=clicks, qualities=qualities)
        if clicks is not None:
            rules = replace(rules, clicks=click_rates(clicks))
        elif rules.format == GENERALISED:
            raise InputError("Give the clicks of each slot from the top, as in --clicks 200,100.")
        scores: tuple[Amount, ...] = (1,) * len(known)
        if qualities is not None:
            scores = amounts("The qualities", qualities, MAX_BIDDERS)
            if len(scores) != len(known) or not all(scores):
                raise InputError(f"Give each of the {len(known):,} bidders a quality above 0.")
        self.__dict__.update(
            rules=rules,
            players=bidder_names(players, len(known)),
            values=known,
            qualities=scores,
            grid=None if bids is None else bid_grid(bids),
            title=str(title),
        )

    def __repr__(self) -> str:
        return f"<PublicValueAuction {self.rules.format} with {len(self.players):,} bidders>"

    @cached_property
    def bounds(self) -> tuple[tuple[Fraction, Fraction], ...]:
        """Limits on each bidder's payoff. Real bids are taken to stop at the highest value."""
        rules, top = self.rules, self.grid[-1] if self.grid else max(self.values)
        return tuple(
            (
                Fraction(min(0, rules.clicks[0] * (worth * (rules.format != ALL_PAY) - most))),
                Fraction(max(0, rules.clicks[0] * (worth - rules.reserve))),
            )
            for worth, most in zip(self.worths, self.scores([top] * len(self.values)), strict=True)
        )

    @cached_property
    def _replies(self) -> dict[tuple[int, Rivals], tuple[Amount, list[range]]]:
        return {}

    @cached_property
    def worths(self) -> list[Amount]:
        # The values as scores.
        return self.scores(self.values)

    def scores(self, bids: Sequence[Amount]) -> list[Amount]:
        return [amount(bid * quality) for bid, quality in zip(bids, self.qualities, strict=True)]

    def bid_for(self, bidder: int, score: Amount) -> Amount:
        return amount(Fraction(score, self.qualities[bidder]))

    def payoff(self, bidder: int, rivals: Rivals, score: Amount, *, above: bool = False) -> Amount:
        won, paid = self.rules.terms(rivals, score, above=above)
        return won * self.worths[bidder] - paid

    def best_replies(self, bidder: int, rivals: Rivals) -> tuple[Amount, list[range]]:
        # The best payoff on the grid, and the positions of all the bids that earn it. Between
        # rivals' scores a payoff is constant or falls, so only a few bids need a look.
        if (bidder, rivals) not in self._replies:
            grid, quality = self.grid or (), self.qualities[bidder]
            cuts = {0, len(grid)}
            for score in {self.rules.reserve, *(score for score, *_ in rivals)}:
                bid = score if quality == 1 else Fraction(score, quality)
                past = bisect_right(grid, bid)
                cuts |= {bisect_left(grid, bid), past, min(past + 1, len(grid))}
            spans = [range(*ends) for ends in pairwise(sorted(cuts))]
            payoffs = [self.payoff(bidder, rivals, grid[span[0]] * quality) for span in spans]
            best = max(payoffs)
            found = [span for span, payoff in zip(spans, payoffs, strict=True) if payoff == best]
            self._replies[bidder, rivals] = best, found
        return self._replies[bidder, rivals]

    def deviation(self, bidder: int, rivals: Rivals, earned: Amount) -> Deviation | None:
        # The bidder's best reply, if it earns more than this.
        if self.grid is not None:
            best, spans = self.best_replies(bidder, rivals)
            bid, above = self.grid[spans[0][0]], False
        else:
            marks = sorted({0, self.rules.reserve, *(score for score, *_ in rivals)})
            between = [Fraction(low + high, 2) for low, high in pairwise(marks)]
            # The first of equals is reported: a bid that needs no tie, then one that is attained.
            options = [(score, False) for score in (self.worths[bidder], *between, *marks)]
            if self.rules.pays_own_bid:
                options = [(score, over) for over in (False, True) for score in marks]
            payoffs = [self.payoff(bidder, rivals, score, above=over) for score, over in options]
            score, above = options[payoffs.index(best := max(payoffs))]
            bid = self.bid_for(bidder, score)
        if best <= earned:
            return None
        return Deviation(bidder, bid, amount(best - earned), amount(best), above)

    def judge(
        self, bids: Sequence[Amount], *, replies: bool = True
    ) -> tuple[Outcome, list[Deviation]]:
        # What the bids earn, and the best `replies` of the bidders who could do better.
        scores, rows, deviations = self.scores(bids), [], []
        for bidder, rivals in enumerate(self.rules.rivals(scores)):
            current_budget().check()
            won, paid = self.rules.terms(rivals, scores[bidder])
            earned = won * self.worths[bidder] - paid
            rows.append((amount(won * self.qualities[bidder]), amount(paid), amount(earned)))
            if replies and (deviation := self.deviation(bidder, rivals, earned)):
                deviations.append(deviation)
        clicks, payments, payoffs = zip(*rows, strict=True)
        regret = max((deviation.gain for deviation in deviations), default=0)
        revenue = amount(sum(payments))
        outcome = Outcome(tuple(bids), clicks, payments, payoffs, revenue, regret, self.grid)
        return outcome, deviations
