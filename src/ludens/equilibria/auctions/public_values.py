"""Nash equilibria of an auction with public values, on a grid or with real bids.

`solve` lists the pure equilibria on a grid, and the list counts as complete only under the method
``pure``, which is what `auction` asks for. If a small grid has none, `solve` finds mixed ones in
the payoff table, and any other method goes to the table too. In JSON a whole amount is a number,
and any other is a string such as ``"5/2"``.

With real bids the conditions differ from those on a grid, where outbidding costs a whole step.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any

from ludens.equilibria.auctions.grid_equilibria import pure_equilibria
from ludens.games.auctions.public_values import Deviation, Outcome, PublicValueAuction
from ludens.games.auctions.rules import (
    ALL_PAY,
    GENERALISED,
    RANDOM,
    SECOND_PRICE,
    SINGLE_ITEM,
    VCG,
    Amount,
    shown,
)
from ludens.results import Solution
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits import markets as limits

# A larger table may take long to solve, so it waits to be asked for.
_MAX_CELLS_UNASKED = 2_500


@dataclass(frozen=True)
class Win:
    """A bidder who wins in some equilibrium, the prices it may pay, and bids for the least."""

    winner: int
    lowest_price: Amount
    highest_price: Amount
    bids: tuple[Amount, ...]


@dataclass(frozen=True)
class PureEquilibria:
    """The details of a list of the pure equilibria on a grid, which adds nothing to the list."""


@dataclass(frozen=True)
class EquilibriumSet:
    """The pure equilibria for one item with real bids. `equilibria` has only examples.

    Attributes:
        unsold: Whether there are also equilibria in which nobody meets the reserve.
    """

    wins: Sequence[Win]
    unsold: bool


@dataclass(frozen=True)
class JudgedBids:
    """One profile of bids: the user's, or the standard equilibrium of an ad auction.

    Attributes:
        deviations: The best reply of each bidder who could do better.
        envy_free: For generalised second price, whether nobody prefers another slot at its price.
        given: Whether the bids are the user's.
    """

    outcome: Outcome
    deviations: Sequence[Deviation]
    envy_free: bool | None
    given: bool

    @property
    def is_equilibrium(self) -> bool:
        return not self.deviations


def nash(game: PublicValueAuction, method: str | None = None) -> Solution[Any]:
    """The pure equilibria on a grid, their set for one item, or the standard one of an ad auction.

    Args:
        method: With ``"pure"`` only pure equilibria are asked for, so their list can be complete.
    """
    solution = _pure(game)
    if method:
        return replace(solution, concept="pure-nash")
    small = game.grid and len(game.grid) ** len(game.players) <= _MAX_CELLS_UNASKED
    if small and not (solution.equilibria or solution.stopped):
        from ludens.equilibria.nash import nash_equilibria
        from ludens.games.auctions.grids import auction_table

        return nash_equilibria(auction_table(game))
    return replace(
        solution, complete=False, gap=solution.gap or "Mixed equilibria were not sought."
    )


def _pure(game: PublicValueAuction) -> Solution[Any]:
    answer = partial(Solution, game=game, concept="nash", method="pure")
    if game.grid is not None:
        found, stopped = pure_equilibria(game, game.grid)
        return answer(
            equilibria=found, complete=not stopped, stopped=stopped, details=PureEquilibria()
        )
    if game.rules.format in SINGLE_ITEM:
        wins, unsold = possible_wins(game), may_go_unsold(game)
        examples = [win.bids for win in wins[: limits.MAX_EXAMPLES]]
        examples += [(0,) * len(game.players)] * unsold
        return answer(
            equilibria=[game.judge(bids)[0] for bids in dict.fromkeys(examples)],
            complete=not examples,
            gap="These are examples from a continuum." * bool(examples),
            details=EquilibriumSet(wins, unsold),
        )
    standard = judged(game, standard_bids(game), given=False)
    if standard.deviations:
        raise InputError(
            "There is no lowest envy-free equilibrium: equal click rates make two bids tie, and "
            f"{quoted(game.players[standard.deviations[0].bidder])} then gains by deviating. "
            "Make each rate less than the one above."
        )
    return replace(standard, gap="This is the standard equilibrium, among others.")


def judged(
    game: PublicValueAuction, bids: Sequence[Amount], *, given: bool = True
) -> Solution[JudgedBids]:
    """Whether the bids are an equilibrium, and who would deviate."""
    if len(bids) != len(game.values):
        raise InputError(f"There are {len(game.values):,} bidders, but {len(bids):,} bids.")
    if game.grid is not None and (strays := set(bids) - set(game.grid)):
        raise InputError(f"The bid {shown(min(strays))} is not one of the permitted bids.")
    outcome, deviations = game.judge(bids)
    envy_free = None
    if game.rules.format == GENERALISED:
        envy_free = is_envy_free(game, outcome.bids, outcome.payoffs)
    details = JudgedBids(outcome, deviations, envy_free, given)
    found = [] if deviations else [outcome]
    return Solution(game=game, concept="nash", equilibria=found, details=details)


def possible_wins(game: PublicValueAuction) -> list[Win]:
    """Who can win a single item, and at what prices."""
    values, rules, wins = game.values, game.rules, []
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


def may_go_unsold(game: PublicValueAuction) -> bool:
    """Whether it is an equilibrium for everyone to bid below the reserve."""
    return game.rules.reserve > 0 and max(game.values) <= game.rules.reserve


def standard_bids(game: PublicValueAuction) -> tuple[Amount, ...]:
    """Truthful bids under VCG, and otherwise the lowest envy-free equilibrium.

    In that, each winner below the top is indifferent between its slot and the one above at its
    own bid (Varian 2007; Edelman, Ostrovsky and Schwarz 2007). The others bid their values.
    """
    if game.rules.format == VCG:
        return game.values
    worths, clicks, bids = game.worths, game.rules.clicks, list(game.values)
    ranked = [i for i in range(len(bids)) if worths[i] >= game.rules.reserve]
    ranked.sort(key=worths.__getitem__, reverse=True)
    score = worths[ranked[len(clicks)]] if len(ranked) > len(clicks) else game.rules.reserve
    for slot in range(min(len(clicks), len(ranked)) - 1, 0, -1):
        worth = worths[ranked[slot]]
        score = worth - Fraction(clicks[slot], clicks[slot - 1]) * (worth - score)
        bids[ranked[slot]] = game.bid_for(ranked[slot], score)
    return tuple(bids)


def is_envy_free(
    game: PublicValueAuction, bids: tuple[Amount, ...], payoffs: tuple[Amount, ...]
) -> bool:
    """Whether nobody prefers any slot at its present price, or none at all."""
    scores = sorted(game.scores(bids), reverse=True)[1:] + [0] * len(game.rules.clicks)
    prices = [max(score, game.rules.reserve) for score in scores]
    slots = [(0, 0), *zip(game.rules.clicks, prices, strict=False)]
    return all(
        payoff >= clicks * (worth - price)
        for worth, payoff in zip(game.worths, payoffs, strict=True)
        for clicks, price in slots
    )
