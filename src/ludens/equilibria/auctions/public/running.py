"""Answering the question that the options ask of an auction with public values."""

from collections.abc import Sequence

from ludens.equilibria.auctions.public import real_bids
from ludens.equilibria.auctions.public.answers import EquilibriumSet, JudgedBids, PureEquilibria
from ludens.equilibria.auctions.public.listing import pure_equilibria
from ludens.equilibria.auctions.public.market import Market
from ludens.equilibria.auctions.rules import GENERALISED, SINGLE_ITEM, Amount, shown
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.markets import MAX_EXAMPLES


def equilibria(market: Market) -> PureEquilibria | EquilibriumSet | JudgedBids:
    """All those on a grid, the set of them for one item, or the standard one of an ad auction."""
    if market.grid is not None:
        found, stopped = pure_equilibria(market, market.grid)
        return PureEquilibria(market=market, equilibria=found, stopped=stopped)
    if market.rules.format in SINGLE_ITEM:
        wins, unsold = real_bids.possible_wins(market), real_bids.may_go_unsold(market)
        examples = [win.bids for win in wins[:MAX_EXAMPLES]] + [(0,) * len(market.names)] * unsold
        outcomes = [market.judge(bids)[0] for bids in dict.fromkeys(examples)]
        return EquilibriumSet(market=market, equilibria=outcomes, wins=wins, unsold=unsold)
    answer = judged(market, real_bids.standard_bids(market), given=False)
    if answer.deviations:
        raise InputError(
            "There is no lowest envy-free equilibrium: equal click rates make two bids tie, and "
            f"{quoted(market.names[answer.deviations[0].bidder])} then gains by deviating. "
            "Make each rate less than the one above."
        )
    return answer


def judged(market: Market, bids: Sequence[Amount], *, given: bool = True) -> JudgedBids:
    """Whether the bids are an equilibrium, and who would deviate."""
    if len(bids) != len(market.values):
        raise InputError(f"There are {len(market.values):,} bidders, but {len(bids):,} bids.")
    if market.grid is not None and (strays := set(bids) - set(market.grid)):
        raise InputError(f"The bid {shown(min(strays))} is not one of the permitted bids.")
    outcome, deviations = market.judge(bids)
    envy_free = None
    if market.rules.format == GENERALISED:
        envy_free = real_bids.is_envy_free(market, outcome.bids, outcome.payoffs)
    return JudgedBids(
        market=market,
        equilibria=[] if deviations else [outcome],
        outcome=outcome,
        deviations=deviations,
        envy_free=envy_free,
        given=given,
    )
