"""An auction on a grid of bids as a table, as a game with types, or as something to play."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise, product
from typing import Any

import numpy as np

from ludens.games.auctions.private_values import PrivateValueAuction
from ludens.games.auctions.public_values import PublicValueAuction
from ludens.games.auctions.rules import ALL_PAY, FIRST_PRICE, RANDOM, VCG, Amount
from ludens.games.environments import Actions, Draws, Environment, Feedback, Observation
from ludens.games.labels import amount_label
from ludens.games.normal_form import NormalForm
from ludens.games.sizes import check_exact_size, check_table_size
from ludens.games.typed import TypedGame
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.games import MAX_PLAYERS, MAX_TYPED_STATES
from ludens.runtime.limits.markets import MAX_AUCTION_PAYOFFS, MAX_TYPED_VALUES
from ludens.runtime.streams import pick

Auction = PublicValueAuction | PrivateValueAuction

_OUT = "Out"
# Below every reserve.
_NO_SCORE = -1


def choices(auction: Auction) -> dict[str, Amount]:
    """The bids by name. With private values they are staying out and those that can win."""
    public = isinstance(auction, PublicValueAuction)
    bids = auction.grid if isinstance(auction, PublicValueAuction) else auction.bids
    if bids is None:
        raise InputError(
            "The bids may be any real numbers, so there is no finite list of actions, which this "
            "needs. Give the auction a grid of bids, as in --bids 0..10."
        )
    named = {amount_label(bid): bid for bid in bids if public or bid >= auction.rules.reserve}
    return named if public else {_OUT: _NO_SCORE, **named}


def finite_values(auction: PrivateValueAuction) -> list[dict[Amount, Fraction]]:
    """Each bidder's values with their exact chances."""
    for prior in auction.distributions:
        if prior.sample is None:
            raise InputError(
                f"The distribution {quoted(prior.label)} has infinitely many values, and this "
                "needs a finite list of types. Give a sample, such as sample:1..10, or use "
                "`ludens solve` or `ludens auction --learner`, which take any distribution."
            )
        MAX_TYPED_VALUES.require(len(prior.sample[0]), "Give fewer values.")
    return [auction.distributions[kind].chances for kind in auction.kinds]


def auction_table(auction: PublicValueAuction) -> NormalForm:
    """The table of expected payoffs, in which each bid is an action."""
    shape = [len(choices(auction))] * len(auction.players)
    MAX_PLAYERS.require(len(shape), "That is too many for a table; `ludens learn` needs none.")
    check_table_size(shape)
    return next(_tables(auction, [auction.worths]))


def typed_auction(auction: PrivateValueAuction) -> TypedGame:
    """The game with a state for each profile of values, in which a bidder's value is its type."""
    bids, values, count = choices(auction), finite_values(auction), len(auction.players)
    size = math.prod(map(len, values))
    advice = "Use fewer bidders, values or bids, or `ludens solve`, which needs no table."
    MAX_AUCTION_PAYOFFS.require(size * count * len(bids) ** count, advice)
    MAX_TYPED_STATES.require(size, advice)
    states = list(product(*values))
    return TypedGame(
        list(_tables(auction, states)),
        list(zip(*product(*(range(len(own)) for own in values)), strict=True)),
        [math.prod(chances) for chances in product(*(own.values() for own in values))],
        states=[", ".join(map(amount_label, state)) for state in states],
        type_names=[[f"Value {amount_label(value)}" for value in own] for own in values],
        title=auction.heading(),
    )


def _tables(auction: Auction, states: Sequence[Sequence[Amount]]) -> Iterator[NormalForm]:
    """`Rules.terms` for all profiles at once, in whole numbers, and a table for each state."""
    rules, bids, count = auction.rules, choices(auction), len(auction.players)
    ladders = [[bid * quality for bid in bids.values()] for quality in _qualities(auction)]
    money = {rules.reserve, *(each for row in (*ladders, *states) for each in row)}
    unit, per_click = _denominator(money), _denominator(rules.clicks)
    lots = math.lcm(*range(1, count + 1)) if rules.ties == RANDOM else 1
    clicks = [int(rate * per_click) for rate in rules.clicks]
    largest = 2 * int(max(1, max(money), -min(money)) * unit) * clicks[0] * lots
    check_exact_size(largest.bit_length(), len(states) * count * len(bids) ** count)
    dtype = np.int64 if largest < 2**62 else object

    def whole(amounts: Iterable[Amount]) -> Any:
        return np.array([int(each * unit) for each in amounts], dtype)

    scores = np.stack(np.broadcast_arrays(*np.ix_(*map(whole, ladders))))
    reserve = int(rules.reserve * unit)
    ranked = [*np.maximum(np.sort(scores, axis=0)[::-1], reserve), *[reserve] * len(clicks)]
    drops = [upper - lower for upper, lower in pairwise([*clicks, 0])]
    prices = [
        sum(drop * price for drop, price in zip(drops[slot:], ranked[slot + 1 :], strict=False))
        if rules.format == VCG
        else rate * ranked[slot + (rules.format != FIRST_PRICE)]
        for slot, rate in enumerate(clicks[:count])
    ]
    won, paid = np.zeros_like(scores), np.zeros_like(scores)
    for bidder, own in enumerate(scores):
        current_budget().check()
        first, tied = (scores > own).sum(axis=0), (scores == own).sum(axis=0)
        if rules.ties != RANDOM:
            first, tied = first + (scores[:bidder] == own).sum(axis=0), 1
        for slot, price in enumerate(prices):
            takes = (own >= reserve) & (first <= slot) & (slot < first + tied)
            share = (takes * (lots // tied)).astype(dtype)
            won[bidder] += share * clicks[slot]
            paid[bidder] += share * price
    if rules.format == ALL_PAY:
        paid = scores * (scores >= reserve) * lots
    labels = {"actions": [bids] * count, "players": auction.players, "title": auction.heading()}
    for worths in states:
        current_budget().check()
        payoffs = won * whole(worths).reshape(-1, *[1] * count) - paid
        yield NormalForm.from_integers(payoffs, unit * per_click * lots, **labels)


def _denominator(amounts: Iterable[Amount]) -> int:
    return math.lcm(*(each.denominator for each in amounts))


def _qualities(auction: Auction) -> Sequence[Amount]:
    if isinstance(auction, PublicValueAuction):
        return auction.qualities
    return [1] * len(auction.players)


@dataclass(frozen=True, eq=False)
class AuctionPlay(Environment):
    """One auction after another, settled by the rules. A state is the position of each value.

    As in the table, bidders who tie at random are paid what they expect.
    """

    game: Auction

    def __post_init__(self) -> None:
        _ = self._observed  # Refuses real bids and continuous values before anybody plays.

    @cached_property
    def _values(self) -> list[tuple[list[Amount], list[float]]]:
        """Each bidder's values as scores, and their chances."""
        if isinstance(self.game, PublicValueAuction):
            return [([worth], [1.0]) for worth in self.game.worths]
        return [([*own], [*map(float, own.values())]) for own in finite_values(self.game)]

    @cached_property
    def _bids(self) -> list[Amount]:
        return [*choices(self.game).values()]

    @cached_property
    def _observed(self) -> list[list[Observation]]:
        bids = tuple(choices(self.game))
        if isinstance(self.game, PublicValueAuction):
            return [[Observation(0, "", bids)]] * len(self.players)
        return [
            [Observation(k, f"Value {amount_label(value)}", bids) for k, value in enumerate(own)]
            for own, _ in self._values
        ]

    def observations(self, player: int) -> Sequence[Observation]:
        return self._observed[player]

    def start(self, draws: Draws) -> tuple[int, ...]:
        return tuple(pick(own, next(draws)) if len(own) > 1 else 0 for _, own in self._values)

    def observe(self, state: tuple[int, ...]) -> Sequence[Observation]:
        return [own[kind] for own, kind in zip(self._observed, state, strict=True)]

    def step(
        self, state: tuple[int, ...], actions: Actions, draws: Draws
    ) -> tuple[tuple[int, ...], Sequence[Feedback]]:
        rules, made = self.game.rules, zip(actions, _qualities(self.game), strict=True)
        scores = [self._bids[action or 0] * quality for action, quality in made]
        terms = zip(
            map(rules.terms, rules.rivals(scores), scores), self._values, state, strict=True
        )
        earned = tuple(Fraction(won * own[kind] - paid) for (won, paid), (own, _), kind in terms)
        seen = [Feedback(*own, actions, earned) for own in zip(actions, earned, strict=True)]
        return self.start(draws), seen
