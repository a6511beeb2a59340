"""Every pure equilibrium on a grid of bids, without the table of payoffs.

With one item, only the two highest bids affect anybody. Given those, each other bidder is free to
make any low enough bid, so the equilibria fall into *families*, each a product of ranges. The work
is in proportion to the bids and the families, not to the profiles.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, product
from math import prod

from ludens.games.auctions.public_values import Outcome, PublicValueAuction
from ludens.games.auctions.rules import (
    RANDOM,
    Amount,
    Rivals,
)
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.limits import markets as limits

# For each bidder, positions in the grid.
Family = Sequence[range]


def pure_equilibria(
    game: PublicValueAuction, grid: Sequence[Amount]
) -> tuple[list[Outcome], str | None]:
    """The equilibria in the order of their bids, and why the list is cut short if it is."""
    bidders = len(game.values)
    advice = "Use fewer bids, check one profile, or leave the bids out to permit any real bid."
    limits.MAX_LISTING_BIDDERS.require(
        bidders, "Use --check, or `ludens learn` on the file from --save-game."
    )
    size = f"{bidders} bidders with {len(grid):,} bids each"
    simple = len(game.rules.clicks) == 1 and set(game.qualities) == {1}
    if not simple:
        limits.MAX_SEARCHED_PROFILES.require(len(grid) ** bidders, advice)
    families, count, most = [], 0, limits.MAX_LISTED_BIDS // bidders
    found: list[Outcome] = []
    stopped = None
    try:
        for family in _families(game, grid) if simple else _searched(game, grid):
            families.append(family)
            if (count := count + prod(map(len, family))) > most:
                raise InputError(
                    f"{size} have at least {count:,} pure equilibria, over the limit of "
                    f"{most:,} in a list. {advice}"
                )
        for family in families:
            # The members of a family differ only in bids that affect nothing.
            outcome, deviations = game.judge([grid[span[-1]] for span in family])
            assert not deviations
            _, *rest = vars(outcome).values()
            for bids in product(*(grid[span.start : span.stop] for span in family)):
                current_budget().check()
                found.append(Outcome(bids, *rest))
    except Stopped as stop:
        stopped = str(stop)
    return sorted(found, key=lambda outcome: outcome.bids), stopped


def _families(game: PublicValueAuction, grid: Sequence[Amount]) -> Iterator[Family]:
    everyone, random = range(len(game.values)), game.rules.ties == RANDOM
    eligible = bisect_left(grid, game.rules.reserve)

    def replies(bidder: int, level: int, leader: int, count: int = 1) -> list[range]:
        """The best replies when `count` rivals, of whom `leader` is first, bid most."""
        rivals: Rivals = ((grid[level], leader < bidder and not random, count),)
        return game.best_replies(bidder, rivals if level >= eligible else ())[1]

    def content(bidder: int, level: int, leader: int, count: int = 1) -> int:
        """How many of the lowest bids are best replies that leave the leader in front."""
        end = 0
        for span in replies(bidder, level, leader, count):
            end = span.stop if span.start == end else end
        return min(end, level + (leader < bidder and not random))

    @cache
    def losers(winner: int, top: int) -> list[int]:
        return [content(j, top, winner) if j != winner else 1 for j in everyone]

    for winner in everyone:
        rest, viable = [j for j in everyone if j != winner], []
        for top in range(len(grid)):
            current_budget().check()
            if all(content(j, top, winner) for j in rest):
                viable.append(top)
        # Under random ties it matters how many make the second bid; otherwise, who is first to.
        seconds = [(winner, count) for count in everyone[1:]] if random else [(j, 1) for j in rest]
        for second, (leader, count) in product(range(max(viable, default=-1) + 1), seconds):
            current_budget().check()
            for span in replies(winner, second, leader, count):
                start = max(span.start, second + (random or leader < winner))
                for top in viable[bisect_left(viable, start) : bisect_left(viable, span.stop)]:
                    ends = losers(winner, top)
                    able = [j for j in rest if ends[j] > second and (random or j == leader)]
                    lower = [
                        range(min(end, second + (leader < j and not random)))
                        for j, end in enumerate(ends)
                    ]
                    lower[winner] = range(top, top + 1)
                    yield from _with_tie(lower, able, count, second)
    for top, count in product(range(len(grid)), range(2, len(everyone) + 1) if random else ()):
        current_budget().check()
        able = [j for j in everyone if any(top in span for span in replies(j, top, j, count - 1))]
        if len(able) >= count:
            lower = [range(content(j, top, j, count)) for j in everyone]
            yield from _with_tie(lower, able, count, top)


def _with_tie(others: Family, able: Sequence[int], count: int, level: int) -> Iterator[Family]:
    """Each way for `count` of the able to bid a level while the rest bid from their ranges."""
    forced = {j for j, span in enumerate(others) if not span}
    if len(forced) <= count and forced <= set(able):
        for chosen in combinations([j for j in able if j not in forced], count - len(forced)):
            tied = forced.union(chosen)
            yield [range(level, level + 1) if j in tied else span for j, span in enumerate(others)]


def _searched(game: PublicValueAuction, grid: Sequence[Amount]) -> Iterator[Family]:
    """Try only the last bidder's best replies to each profile of the others."""
    *ladders, last = zip(*(game.scores([bid] * len(game.values)) for bid in grid), strict=True)
    for others in product(range(len(grid)), repeat=len(ladders)):
        scores = [ladder[level] for ladder, level in zip(ladders, others, strict=True)]
        for span in game.best_replies(len(ladders), game.rules.rivals([*scores, 0])[-1])[1]:
            for own in span:
                current_budget().check()
                faced = zip(others, game.rules.rivals([*scores, last[own]]), strict=False)
                if all(
                    any(level in best for best in game.best_replies(bidder, rivals)[1])
                    for bidder, (level, rivals) in enumerate(faced)
                ):
                    yield [range(level, level + 1) for level in (*others, own)]
