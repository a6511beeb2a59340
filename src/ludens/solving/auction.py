"""`auction`: reading the options, and choosing the question that they ask."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from ludens.equilibria.auctions.minimax import MinimaxRegret, minimax_regret
from ludens.equilibria.auctions.private.answers import BidFunctions
from ludens.equilibria.auctions.private.comparison import Comparison
from ludens.equilibria.auctions.public.answers import EquilibriumSet, JudgedBids, PureEquilibria
from ludens.equilibria.auctions.public.market import Market
from ludens.equilibria.auctions.public.running import equilibria, judged
from ludens.equilibria.auctions.reading import amounts, bid_grid, click_rates, one_amount
from ludens.equilibria.auctions.rules import (
    GENERALISED,
    LOWEST_INDEX,
    RANDOM,
    SECOND_PRICE,
    SINGLE_ITEM,
    TITLES,
    VCG,
    Amount,
    Rules,
)
from ludens.formats.bidders import read_bidders
from ludens.results import Block, Result, Text
from ludens.runtime.budget import Stopped, limited
from ludens.runtime.errors import InputError
from ludens.runtime.limits import markets as limits
from ludens.runtime.limits.repeated import MAX_ROUNDS
from ludens.runtime.names import choose, plain_name
from ludens.runtime.options import real_number, whole_number
from ludens.runtime.streams import settled_seed
from ludens.verbs import args, verb

_COMPARE = "compare"
_MINIMAX_REGRET = "minimax-regret"
_ALIASES = {"gsp": GENERALISED, "generalized-second-price": GENERALISED, "vickrey": SECOND_PRICE}
# A name, alone or before `:` or `(`. The first letter rules out numbers, and the second a drive.
_DISTRIBUTION = re.compile(r"(?!(?i:nan|inf|infinity)$)[A-Za-z][\w -]+(?:[:(].*)?", re.DOTALL)


class Unfinished(Result):
    """Work that was stopped before it had anything to show."""

    def content(self) -> dict[str, Any]:
        return {"complete": False, "equilibria": []}

    def heading(self) -> str:
        return "Auction"

    def describe(self) -> list[Block]:
        return [Text(f"Stopped ({self.stopped}) before there was an answer.", "warning")]


Public = PureEquilibria | EquilibriumSet | JudgedBids | MinimaxRegret
Private = BidFunctions | Comparison


@verb(
    "mechanisms", measures=("revenue", "efficiency", "equilibria.*.revenue", "equilibria.*.payoffs")
)
def auction(
    format: str,
    *,
    values: args.Texts,
    bids: args.List = None,
    bidders: int | None = None,
    reserve: Any = 0,
    ties: str = "lowest-index",
    clicks: args.List = None,
    qualities: args.List = None,
    check: args.List = None,
    concept: str = "nash",
    learner: args.ListedNames = None,
    rounds: int | None = None,
    tolerance: float | None = None,
    seed: args.Seed = None,
    time_limit: args.TimeLimit = None,
    **_files: Unpack[args.Files],
) -> Public | Private | Unfinished:
    """Solve a sealed-bid auction, judge given bids, or let bidders learn.

    Args:
        format: One of `first-price`, `second-price`, `all-pay`, `gsp` (generalised second price)
            and `vcg`; or `compare`, for the first three side by side with private values.
        values: Public values such as `4,3,1`, or a table of bidders (.csv, .xlsx). Or private ones,
            for all bidders or for each, such as `uniform:0,1`, `lognorm:0.5`, `sample:1..10` or
            `sample:FILE`. In Python, also numbers, a SciPy distribution, a sample, or a mapping of
            values to probabilities.
        bids: The permitted bids, such as `0..5` or `0..1:0.05`; by default any.
        bidders: How many share one value or distribution; by default 2.
        reserve: The least bid that can win, or with private values `optimal`.
        ties: Who wins a tie: `lowest-index` or `random`.
        clicks: For `gsp` and `vcg`, the clicks of each slot from the top, such as `200,100`.
        qualities: For those, each bidder's quality score.
        check: Say whether these bids are an equilibrium.
        concept: Either `nash`, or `minimax-regret` if bidders know only their own values.
        learner: Let bidders learn by `regret-matching` or a variant of `cfr`. A comparison takes
            several.
        rounds: How long the learners play.
        tolerance: The most that a bidder with private values may gain by deviating.

    Returns:
        For public values: `PureEquilibria` on a grid, `EquilibriumSet` for one item with real
        bids, `JudgedBids` for `check` and for ad auctions with real bids, or `MinimaxRegret`. For
        private values `BidFunctions`, or a `Comparison` of several. `Unfinished` if work stopped.

    Example:
        $ ludens auction first-price --values 4,3,1 --bids 0..5

        >>> len(auction("first-price", values=[4, 3, 1], bids=range(6)).equilibria)
        21
    """
    form = choose("format", _ALIASES.get(plain_name(str(format)), format), [*TITLES, _COMPARE])
    ties = choose("tie rule", ties, [LOWEST_INDEX, RANDOM])
    concept = choose("concept", concept, ["nash", _MINIMAX_REGRET])
    optimal = isinstance(reserve, str) and plain_name(reserve) == "optimal"
    rules = Rules(form, 0 if optimal else one_amount("The reserve", reserve or 0), ties)
    grid = None if bids is None else bid_grid(bids)
    if tolerance is not None:
        tolerance = real_number("The tolerance", tolerance, 0)
    if bidders is not None:
        bidders = whole_number("The number of bidders", bidders, 2, limits.MAX_BIDDERS)
    if isinstance(values, Iterable) and not isinstance(values, str | Mapping | range):
        values = list(values)
        if len(values) == 1 and isinstance(values[0], str | os.PathLike):
            values = values[0]
    listed = values if isinstance(values, list | range) else [values]
    settings: dict[str, Any] = {"format": form, "ties": ties, "bids": grid, "concept": concept}
    settings["reserve"] = "optimal" if optimal else rules.reserve
    result: Public | Private | Unfinished
    with limited(time_limit):
        try:
            if not isinstance(listed, range) and any(map(_is_distribution, listed)):
                if concept == _MINIMAX_REGRET:
                    raise InputError(
                        "Minimax regret uses no distribution. Give the bidders' own values, "
                        "such as 10,6: each is taken to know nothing of the others'."
                    )
                _refuse("public values", check=check, clicks=clicks, qualities=qualities)
                given = _for_each_bidder(listed, bidders)
                result = _private(rules, given, grid, optimal, learner, rounds, tolerance, seed)
            else:
                private = "private values, such as uniform:0,1, or sample:4 for a known value"
                _refuse(private, learner=learner or None, rounds=rounds, tolerance=tolerance)
                if optimal or form == _COMPARE:
                    raise InputError(
                        f"{'That reserve' if optimal else 'Comparing'} needs {private}."
                    )
                market = _market(rules, values, bidders, grid, clicks, qualities)
                settings |= {"clicks": market.rules.clicks, "qualities": market.qualities}
                result = _public(market, concept, check)
        except Stopped as stop:
            result = Unfinished(stopped=str(stop))
    return replace(result, settings=settings)


def _is_distribution(item: Any) -> bool:
    if isinstance(item, str):
        return bool(_DISTRIBUTION.fullmatch(item.strip())) and not os.path.isfile(item)
    return hasattr(item, "cdf") or hasattr(item, "__len__")


def _refuse(needed: str, **options: object) -> None:
    for name, value in options.items():
        if value is not None:
            raise InputError(f"The option {name} needs {needed}.")


def _for_each_bidder(given: Sequence[Any], bidders: int | None) -> list[Any]:
    if len(given) == 1:
        return [*given] * (bidders or 2)
    if bidders not in (None, len(given)):
        raise InputError(
            f"There are {bidders:,} bidders but {len(given):,} values. Give one each, or one for "
            "all. A sample for all is written sample:1,2,3, or in Python as a list within a list."
        )
    return list(given)


def _market(
    rules: Rules,
    values: Any,
    bidders: int | None,
    grid: tuple[Amount, ...] | None,
    clicks: Any,
    qualities: Any,
) -> Market:
    names: list[str] = []
    typed_file = isinstance(values, str) and (
        os.path.isfile(values) or re.search(r"\.[A-Za-z]+$", values)
    )
    if typed_file or isinstance(values, os.PathLike):
        rows = read_bidders(Path(os.path.expanduser(values)))
        names, values = [row.name for row in rows], [row.value for row in rows]
        if any(row.quality != 1 for row in rows):
            _refuse("a table without a quality column", qualities=qualities)
            qualities = [row.quality for row in rows]
    known = amounts("The values", values, limits.MAX_BIDDERS)
    if len(known) == 1 and not bidders:
        raise InputError("An auction needs at least two bidders. Give a value for each.")
    known = tuple(_for_each_bidder(known, bidders))
    if rules.format in SINGLE_ITEM:
        _refuse("the format gsp or vcg", clicks=clicks, qualities=qualities)
    elif clicks is not None:
        rules = replace(rules, clicks=click_rates(clicks))
    elif rules.format == GENERALISED:
        raise InputError("Give the clicks of each slot from the top, as in --clicks 200,100.")
    scores: tuple[Amount, ...] = (1,) * len(known)
    if qualities is not None:
        scores = amounts("The qualities", qualities, limits.MAX_BIDDERS)
        if len(scores) != len(known) or not all(scores):
            raise InputError(f"Give each of the {len(known):,} bidders a quality above 0.")
    names = names if len(names) == len(known) else [""] * len(known)
    named = tuple(name or f"Bidder {number}" for number, name in enumerate(names, 1))
    return Market(rules, named, known, scores, grid)


def _public(market: Market, concept: str, check: Any) -> Public:
    if concept == _MINIMAX_REGRET:
        _refuse("the concept nash", check=check)
        if market.rules.format not in SINGLE_ITEM:
            raise InputError("Minimax regret is for first-price, second-price and all-pay.")
        return minimax_regret(market)
    if check is None:
        return equilibria(market)
    return judged(market, amounts("The bids to check", check, limits.MAX_BIDDERS))


def _private(
    rules: Rules,
    given: Sequence[Any],
    grid: tuple[Amount, ...] | None,
    optimal: bool,
    learner: str | Sequence[str] | None,
    rounds: int | None,
    tolerance: float | None,
    seed: int | None,
) -> Private:
    from ludens.equilibria.auctions.private import running
    from ludens.equilibria.auctions.private.learning import LEARNERS, REGRET_MATCHING

    if rules.format == GENERALISED:
        raise InputError("Generalised second price needs public values.")
    named = learner.split(",") if isinstance(learner, str) else learner or []
    learners = list(dict.fromkeys(choose("learner", name, LEARNERS) for name in named))
    if len(learners) > 1 and rules.format != _COMPARE:
        raise InputError("Give one learner, or the format compare to see several.")
    if not learners:
        _refuse("a learner", rounds=rounds)
    elif rounds is not None:
        rounds = whole_number("The rounds", rounds, 1, MAX_ROUNDS)
    seed = settled_seed(seed) if REGRET_MATCHING in learners else None
    priors, kinds = running.distinct_priors(given)
    outcomes = []
    for form in {_COMPARE: SINGLE_ITEM, VCG: [SECOND_PRICE]}.get(rules.format, [rules.format]):
        own = replace(rules, format=form)
        sale = running.sale_of(own, priors, kinds, grid, optimal_reserve=optimal)
        if rules.format == _COMPARE or not learners:
            outcomes.append(running.solved(sale, tolerance))
        outcomes += [running.learned(sale, name, rounds, seed or 0, tolerance) for name in learners]
    if rules.format != _COMPARE:
        return replace(outcomes[0], seed=seed)
    stopped = next((outcome.stopped for outcome in outcomes if outcome.stopped), None)
    return Comparison(outcomes=outcomes, seed=seed, stopped=stopped)
