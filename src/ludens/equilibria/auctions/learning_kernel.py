"""Regret minimisation in an auction of one item, without its tree.

Choice 0 is staying out, and ``bids[0]`` is the reserve. Tables are ``[table, type, choice]``.
"""

from typing import Any

import numpy as np

from ludens.runtime.jit import kernel

FIRST_PRICE, SECOND_PRICE, ALL_PAY = range(3)


@kernel
def _prospects(
    totals: Any, owners: Any, bidder: int, bids: Any, form: int, lots: Any, wins: Any, payments: Any
) -> None:
    """Overwrite each bid's chance of winning and expected payment."""
    beaten = paid = 0.0
    for choice in range(len(bids)):
        reached = 1.0
        for rival in range(len(owners)):
            if rival != bidder:
                reached *= totals[owners[rival], choice]
        win = 0.0
        for lot in range(len(lots) if choice else 0):
            chance = lots[lot, 1]
            for rival in range(len(owners)):
                if rival != bidder:
                    low, high = totals[owners[rival], choice - 1], totals[owners[rival], choice]
                    lucky = lots[lot, 0] if lots[lot, 0] >= 0 else 1.0 if bidder < rival else 0.0
                    chance *= low + lucky * (high - low)
            win += chance
        wins[choice] = win
        if choice == 0:
            payments[choice] = 0.0
        elif form == SECOND_PRICE:
            payments[choice] = paid + (win - beaten) * bids[choice]
        else:
            payments[choice] = bids[choice] * (win if form == FIRST_PRICE else 1.0)
        paid, beaten = paid + (reached - beaten) * bids[choice], reached


@kernel(reorder=True)
def expected_rounds(
    types: Any,
    spans: Any,
    owners: Any,
    bids: Any,
    form: int,
    lots: Any,
    rates: Any,
    state: Any,
    totals: Any,
) -> None:
    """Counterfactual regret minimisation: one iteration for each row of `rates`.

    Args:
        types: ``[table, type]``, a value and its chance.
        spans: ``[table, type]``, the first choice open to it and one past the last.
        owners: The table of each bidder. The first bidder to use a table updates it.
        lots: Points and weights for integrating over a bidder's lot in a tie. A negative point
            gives ties to the lowest index.
        state: The regrets, the current strategies and the average ones, updated in place.
        totals: ``[table, choice]``, the running totals of current play, also updated.
    """
    wins, payments, scores = np.empty(len(bids)), np.empty(len(bids)), np.empty(len(bids))
    for turn in range(len(rates)):
        positive, negative = rates[turn, 0], rates[turn, 1]
        kept, prediction = rates[turn, 2], rates[turn, 3]
        table = -1
        for bidder in range(len(owners)):
            if owners[bidder] <= table:
                continue
            table = owners[bidder]
            _prospects(totals, owners, bidder, bids, form, lots, wins, payments)
            played = totals[table]
            for choice in range(len(bids)):
                played[choice] = 0.0
            for kind in range(types.shape[1]):
                value, mass = types[table, kind, 0], types[table, kind, 1]
                first, end = np.uint64(spans[table, kind, 0]), np.uint64(spans[table, kind, 1])
                regrets, current = state[0, table, kind], state[1, table, kind]
                average = state[2, table, kind]
                earned = total = 0.0
                for k in range(first, end):
                    earned += current[k] * (value * wins[k] - payments[k])
                for k in range(first, end):
                    latest = value * wins[k] - payments[k] - earned
                    regrets[k] = regrets[k] * (positive if regrets[k] > 0 else negative) + latest
                    scores[k] = max(0.0, regrets[k] + prediction * latest)
                    total += scores[k]
                scale, even = (1 / total, 0.0) if total > 1e-290 else (0.0, 1 / (end - first))
                for k in range(first, end):
                    average[k] = kept * average[k] + (1 - kept) * current[k]
                    current[k] = scores[k] * scale + even
                    played[k] += mass * current[k]
            for choice in range(1, len(bids)):
                played[choice] += played[choice - 1]


@kernel
def sampled_rounds(
    types: Any, spans: Any, bids: Any, form: int, random: bool, drawn: Any, luck: Any, state: Any
) -> None:
    """Regret matching on play as it happened. Every bidder has a table of its own.

    Args:
        drawn: ``[round, bidder]``, the types.
        luck: ``[round, bidder]``, uniform numbers that pick the bids.
        state: The regrets, unused, and the sums of the strategies, updated in place.
    """
    bidders = drawn.shape[1]
    chosen, payoffs = np.empty(bidders, np.int64), np.zeros(len(bids))
    for turn in range(len(drawn)):
        for bidder in range(bidders):
            kind = drawn[turn, bidder]
            first, end = spans[bidder, kind, 0], spans[bidder, kind, 1]
            regrets, total, passed = state[0, bidder, kind], 0.0, 0.0
            for k in range(first, end):
                total += max(0.0, regrets[k])
            for k in range(first, end):
                chance = max(0.0, regrets[k]) / total if total > 0 else 1 / (end - first)
                state[2, bidder, kind, k] += chance
                if chance > 0 and passed <= luck[turn, bidder]:
                    chosen[bidder] = k
                passed += chance
        for bidder in range(bidders):
            top, tied, earlier = 0, 0, False
            for rival in range(bidders):
                if rival != bidder and chosen[rival] > top:
                    top, tied, earlier = chosen[rival], 1, rival < bidder
                elif rival != bidder and chosen[rival] == top:
                    tied += 1
            share = 1 / (tied + 1) if random else 0.0 if earlier else 1.0
            kind = drawn[turn, bidder]
            for k in range(1, len(bids)):
                win = 1.0 if k > top else share if k == top else 0.0
                price = bids[top] if form == SECOND_PRICE else bids[k]
                payoffs[k] = win * types[bidder, kind, 0] - price * (
                    1.0 if form == ALL_PAY else win
                )
            for k in range(spans[bidder, kind, 0], spans[bidder, kind, 1]):
                state[0, bidder, kind, k] += payoffs[k] - payoffs[chosen[bidder]]
