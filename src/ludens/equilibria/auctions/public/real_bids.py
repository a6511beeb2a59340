"""Pure equilibria when any real bid is permitted."""

from dataclasses import dataclass
from fractions import Fraction

from ludens.equilibria.auctions.public.market import Market
from ludens.equilibria.auctions.rules import ALL_PAY, FIRST_PRICE, RANDOM, SECOND_PRICE, VCG, Amount

CONDITIONS = {
    FIRST_PRICE: "The winning bid is at most the winner's value and at least every other value, "
    "and it is either the reserve or matched by another bid.",
    SECOND_PRICE: "The winning bid is at least every other value, and the price is at most the "
    "winner's value.",
    ALL_PAY: "The winner bids just the reserve, which is at most its value and at least every "
    "other value, and the rest pay nothing.",
}


@dataclass(frozen=True)
class Win:
    """A bidder who wins in some equilibrium, the prices it may pay, and bids for the least."""

    winner: int
    lowest_price: Amount
    highest_price: Amount
    bids: tuple[Amount, ...]


def possible_wins(market: Market) -> list[Win]:
    """Who can win a single item, and at what prices."""
    values, rules, wins = market.values, market.rules, []
    first, second = sorted(values, reverse=True)[:2]
    reserve, random = rules.reserve, rules.ties == RANDOM
    for winner, value in enumerate(values):
        if value < reserve:
            continue
        rival = second if value == first else first
        least, bids = max(reserve, rival), list[Amount]([0] * len(values))
        if rules.format == SECOND_PRICE:
            bids[winner] = max(least, value) or 1
            wins.append(Win(winner, reserve, value, tuple(bids)))
            continue
        if value < rival:
            continue
        # Without a reserve nobody can stay out, so a bid of 0 is tied with all the others.
        alone = least == reserve and (reserve > 0 or (not value if random else winner == 0))
        if rules.format == ALL_PAY:
            matcher = None
        elif random:
            matcher = next((j for j, v in enumerate(values) if v == value and j != winner), None)
        else:
            matcher = winner + 1 if winner + 1 < len(values) and value else None
        if not alone and matcher is None:
            continue
        # Prices just over 0 are then possible too, but the example needs one that is.
        bids[winner] = least if alone else least or value
        if not alone and matcher is not None:
            bids[matcher] = bids[winner]
        wins.append(Win(winner, least, least if matcher is None else value, tuple(bids)))
    return wins


def may_go_unsold(market: Market) -> bool:
    """Whether it is an equilibrium for everyone to bid below the reserve."""
    return market.rules.reserve > 0 and max(market.values) <= market.rules.reserve


def standard_bids(market: Market) -> tuple[Amount, ...]:
    """Truthful bids under VCG, and otherwise the lowest envy-free equilibrium.

    In that, each winner below the top is indifferent between its slot and the one above at its
    own bid (Varian 2007; Edelman, Ostrovsky and Schwarz 2007). The others bid their values.
    """
    if market.rules.format == VCG:
        return market.values
    worths, clicks, bids = market.worths, market.rules.clicks, list(market.values)
    ranked = [i for i in range(len(bids)) if worths[i] >= market.rules.reserve]
    ranked.sort(key=worths.__getitem__, reverse=True)
    score = worths[ranked[len(clicks)]] if len(ranked) > len(clicks) else market.rules.reserve
    for slot in range(min(len(clicks), len(ranked)) - 1, 0, -1):
        worth = worths[ranked[slot]]
        score = worth - Fraction(clicks[slot], clicks[slot - 1]) * (worth - score)
        bids[ranked[slot]] = market.bid_for(ranked[slot], score)
    return tuple(bids)


def is_envy_free(market: Market, bids: tuple[Amount, ...], payoffs: tuple[Amount, ...]) -> bool:
    """Whether nobody prefers any slot at its present price, or none at all."""
    scores = sorted(market.scores(bids), reverse=True)[1:] + [0] * len(market.rules.clicks)
    prices = [max(score, market.rules.reserve) for score in scores]
    slots = [(0, 0), *zip(market.rules.clicks, prices, strict=False)]
    return all(
        payoff >= clicks * (worth - price)
        for worth, payoff in zip(market.worths, payoffs, strict=True)
        for clicks, price in slots
    )
