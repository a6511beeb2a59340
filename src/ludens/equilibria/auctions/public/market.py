"""What a profile of bids earns, and each bidder's best replies to it.

Everything is worked in *scores*, bids times qualities. A bidder of quality q in a slot of c clicks
gets cq clicks, and pays for them c times a score, so it behaves as one of value qv bidding a score.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

from ludens.equilibria.auctions.rules import (
    ALL_PAY,
    FIRST_PRICE,
    RANDOM,
    VCG,
    Amount,
    Rules,
    amount,
)
from ludens.runtime.budget import current_budget

# The rivals who can affect a bidder, from the top: a score, whether it wins a tie, and how many
# make it. Only the last entry may stand for several, and at most one slot takes its price.
Rivals = tuple[tuple[Amount, bool, int], ...]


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


@dataclass(frozen=True, eq=False)
class Market:
    """An auction with known values. `grid` has the permitted bids, or is None for real ones."""

    rules: Rules
    names: tuple[str, ...]
    values: tuple[Amount, ...]
    qualities: tuple[Amount, ...]
    grid: tuple[Amount, ...] | None
    _replies: dict[tuple[int, Rivals], tuple[Amount, list[range]]] = field(default_factory=dict)

    @cached_property
    def worths(self) -> list[Amount]:
        """The values as scores."""
        return self.scores(self.values)

    def scores(self, bids: Sequence[Amount]) -> list[Amount]:
        return [amount(bid * quality) for bid, quality in zip(bids, self.qualities, strict=True)]

    def bid_for(self, bidder: int, score: Amount) -> Amount:
        return amount(Fraction(score, self.qualities[bidder]))

    def rivals(self, scores: Sequence[Amount]) -> list[Rivals]:
        """What each bidder faces."""
        slots, random = len(self.rules.clicks), self.rules.ties == RANDOM
        eligible = [i for i, score in enumerate(scores) if score >= self.rules.reserve]
        eligible.sort(key=scores.__getitem__, reverse=True)
        leaders = eligible[: slots + 1]
        # Under random ties, every tied bidder dilutes the others' chances.
        tied = {i for i in eligible[slots + 1 :] if random and scores[i] == scores[leaders[slots]]}
        faced = []
        for i in range(len(scores)):
            rivals = [(scores[j], j < i and not random, 1) for j in leaders if j != i]
            if more := len(tied) - (i in tied):
                rivals.append((scores[leaders[slots]], False, more))
            faced.append(tuple(rivals))
        return faced

    def price(self, slot: int, rivals: Rivals) -> Amount:
        """The score that must be matched to take a slot."""
        return rivals[slot][0] if slot < len(rivals) else self.rules.reserve

    def terms(self, rivals: Rivals, score: Amount, *, above: bool = False) -> tuple[Amount, Amount]:
        """The slot's clicks and the payment for a score, or for one just `above` it."""
        rules, clicks = self.rules, self.rules.clicks
        if score < rules.reserve:
            return 0, 0
        first = tied = 0
        for other, precedes, count in rivals:
            if other > score or (other == score and precedes and not above):
                first += count
            elif other == score and not above and rules.ties == RANDOM:
                tied += count
            else:
                break
        won: Amount = 0
        paid: Amount = 0
        for slot in range(first, min(first + tied + 1, len(clicks))):
            won += clicks[slot]
            if rules.format == VCG:
                drops = enumerate(pairwise((*clicks[slot:], 0)), slot)
                paid += sum((upper - lower) * self.price(s, rivals) for s, (upper, lower) in drops)
            else:
                unit = score if rules.format == FIRST_PRICE else self.price(slot, rivals)
                paid += clicks[slot] * unit
        if tied:
            won, paid = Fraction(won, tied + 1), Fraction(paid, tied + 1)
        return won, score if rules.format == ALL_PAY else paid

    def payoff(self, bidder: int, rivals: Rivals, score: Amount, *, above: bool = False) -> Amount:
        won, paid = self.terms(rivals, score, above=above)
        return won * self.worths[bidder] - paid

    def best_replies(self, bidder: int, rivals: Rivals) -> tuple[Amount, list[range]]:
        """The best payoff on the grid, and the positions of all the bids that earn it.

        Between rivals' scores a payoff is constant or falls, so only a few bids need a look.
        """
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
        """The bidder's best reply, if it earns more than this."""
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

    def judge(self, bids: Sequence[Amount]) -> tuple[Outcome, list[Deviation]]:
        """What the bids earn, and the best reply of each bidder who could do better."""
        scores, rows, deviations = self.scores(bids), [], []
        for bidder, rivals in enumerate(self.rivals(scores)):
            current_budget().check()
            won, paid = self.terms(rivals, scores[bidder])
            earned = won * self.worths[bidder] - paid
            rows.append((amount(won * self.qualities[bidder]), amount(paid), amount(earned)))
            if deviation := self.deviation(bidder, rivals, earned):
                deviations.append(deviation)
        clicks, payments, payoffs = zip(*rows, strict=True)
        regret = max((deviation.gain for deviation in deviations), default=0)
        outcome = Outcome(tuple(bids), clicks, payments, payoffs, amount(sum(payments)), regret)
        return outcome, deviations
