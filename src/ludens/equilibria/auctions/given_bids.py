"""What the bids that a user gives to `verify` earn, and what each bidder gains by deviating.

A bidder's entry in a solution's `strategies`, which `verify` reads back, is:

- with public values and a grid, the probability of each bid;
- with public values and real bids, the bid;
- with finitely many private values and a grid, for each value from the lowest, the probabilities
  of ``Out`` and of each bid;
- otherwise, the ``bids`` made at ``quantiles`` of the value, joined by straight lines. The gain
  that is reported is then an upper bound.

A very long answer uses the second or the last form instead of lists of probabilities.
"""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np

from ludens.equilibria.auctions import bid_distributions
from ludens.equilibria.auctions.bid_distributions import Bidding, Habits
from ludens.equilibria.auctions.public_values import judged
from ludens.games.auctions.grids import auction_table, choices, finite_values
from ludens.games.auctions.priors import Prior
from ludens.games.auctions.private_values import PrivateValueAuction
from ludens.games.auctions.public_values import PublicValueAuction
from ludens.games.auctions.rules import Amount, one_amount, shown
from ludens.games.congestion import evaluate
from ludens.games.labels import amount_label
from ludens.games.numbers import Floats, exact
from ludens.games.profiles import Assessment, assess
from ludens.games.trees.notation import per_player, placed, positions, typed_plays
from ludens.games.validation import is_list, located
from ludens.results.values import counted
from ludens.runtime.errors import InputError, quoted

# For all the different bid functions together. With few, that is finer than the cells of a prior.
_LEVELS = 2**16
# A chance of bidding between the bids of a grid that is more than rounding.
_STRAY = 1e-6


def assess_public(game: PublicValueAuction, strategies: Any) -> Assessment:
    """Sure bids are judged by the rules, and mixtures in the table."""
    bids, profile = [], []
    names = {} if game.grid is None else positions([*choices(game)])
    for name, play in zip(game.players, per_player(game.players, strategies), strict=True):
        if game.grid is None:
            bids.append(one_amount(f"The bid of {quoted(name)}", play))
            continue
        profile.append(mixture := _mixture(quoted(name), names, play))
        if 1 in mixture:
            bids.append(game.grid[mixture.index(1)])
    if len(bids) < len(game.players):
        return assess(auction_table(game), profile)
    found = judged(game, bids).details
    gains = {deviation.bidder: deviation.gain for deviation in found.deviations}
    return Assessment(
        tuple(map(Fraction, found.outcome.payoffs)),
        tuple(Fraction(gains.get(bidder, 0)) for bidder in range(len(bids))),
    )


def _mixture(place: str, names: Mapping[str, int], play: Any) -> tuple[Fraction, ...]:
    with suppress(InputError):  # A sure bid may be any spelling of its number.
        play = amount_label(exact(play))
    if isinstance(play, str) and play not in names and re.fullmatch(r"[\d./]+", play):
        raise InputError(f"For {place}: {play} is not one of the permitted bids.")
    return placed(place, "bid", names, len(names), play)


def assess_private(game: PrivateValueAuction, strategies: Any) -> Assessment:
    """For a play for each value the gains themselves, and for bid functions bounds on them."""
    given = per_player(game.players, strategies)
    if all(map(_is_function, given)):
        bidding = _from_functions(game, given)
    elif game.grid is not None and all(prior.sample for prior in game.priors):
        bidding = _from_tables(game, game.grid, given)
    else:
        raise InputError(
            "With real bids or continuous values, give each bid as a polynomial in the value v, "
            "such as v/2, or give what `ludens solve --json` printed."
        )
    found = bid_distributions.assess(game, bidding)
    return Assessment(tuple(found.payoffs.tolist()), tuple(found.gains.tolist()))


def _is_function(play: Any) -> bool:
    if isinstance(play, str):
        return bool(re.search(r"(?<![A-Za-z])v(?![A-Za-z])", play))
    return isinstance(play, Mapping) and play.keys() == {"quantiles", "bids"}


def _from_tables(game: PrivateValueAuction, grid: Floats, given: Sequence[Any]) -> Habits:
    names, tables, totals = positions([*choices(game)]), [], []
    bidders = zip(game.players, game.bidders, finite_values(game), given, strict=True)
    for name, prior, values, play in bidders:
        if len(values) != len(prior.lows) or len(names) != len(grid) + 1:
            raise InputError("The values or bids are too many or too close to judge one by one.")
        rows = _for_each_value(quoted(name), [*values], play)
        table = [
            _mixture(f"{quoted(name)} at the value {shown(v)}", names, rows[v]) for v in values
        ]
        tables.append(np.array(table, float))
        totals.append((prior.masses @ tables[-1]).cumsum())
    overall = Bidding.on_grid(grid, np.array(totals))
    types = [np.arange(len(table)) for table in tables]
    return Habits(grid, overall.below, overall.up_to, tables, types)


def _for_each_value(name: str, values: Sequence[Amount], play: Any) -> Mapping[Any, Any]:
    """From plays in the order of the values, or by value, as in ``1: Out; 3: 2``."""
    if isinstance(play, str):
        play = typed_plays(play)
    if isinstance(play, Mapping):
        with located(f"Among the values of {name}"):
            rows = {exact(str(key).lower().removeprefix("value")): own for key, own in play.items()}
        if sorted(rows) == values:
            return rows
    elif is_list(play) and len(play) == len(values):
        return dict(zip(values, play, strict=True))
    raise InputError(
        f"{name} has {counted(len(values), 'value')}. Give a bid or a mixture for each, from the "
        "lowest up and parted by semicolons, as in '0; 1/2 on 1, 1/2 on 2'."
    )


def _from_functions(game: PrivateValueAuction, given: Sequence[Any]) -> Bidding:
    curves = []
    for name, prior, play in zip(game.players, game.bidders, given, strict=True):
        with located(f"For {quoted(name)}"):
            curves.append(_curve(prior, play))
    levels = game.grid
    if levels is None:
        # The bound on the gains is tight only where neighbouring levels are close.
        count = _LEVELS // max(2, len({bids.tobytes() for _, bids in curves})) + 1
        made = [np.append(b, np.interp(np.linspace(0, 1, count), q, b)) for q, b in curves]
        levels = np.unique(np.concatenate([[game.reserve], *made]).clip(game.reserve))
        levels = np.union1d(levels, np.linspace(levels[0], levels[-1], count))
    up_to = np.array([np.interp(levels, b, q) for q, b in curves])
    below = np.array([np.interp(-levels, -b[::-1], q[::-1]) for q, b in curves])
    if game.grid is None:
        return Bidding(levels, below, up_to)
    entered = np.array([np.interp(-game.reserve, -b[::-1], q[::-1]) for q, b in curves])
    if (1 - entered - (up_to - below).sum(axis=1)).max() > _STRAY:
        raise InputError("These functions make bids that are not among the permitted bids.")
    return Bidding.on_grid(levels, np.hstack([below[:, :1], up_to]))


def _curve(prior: Prior, play: Any) -> tuple[Floats, Floats]:
    """Quantiles, and the bids made at them."""
    if isinstance(play, str):
        from ludens.games.polynomials import read_polynomial

        try:
            terms = [float(term) for term in read_polynomial(play.replace("v", "x"))]
        except (InputError, OverflowError):
            raise InputError(f"{quoted(play)} is not a polynomial in v, such as v/2") from None
        values = np.stack([prior.lows, prior.highs], axis=1).ravel()
        quantiles, bids = prior.edges.repeat(2)[1:-1], evaluate(terms or [0.0], values)
    else:
        try:
            quantiles, bids = np.array([play["quantiles"], play["bids"]], float).reshape(2, -1)
        except (TypeError, ValueError):
            raise InputError("the quantiles and bids are two lists of as many numbers") from None
    if not (
        len(bids) and np.isfinite(bids).all() and (np.diff(bids) >= -1e-12 * np.ptp(bids)).all()
    ):
        raise InputError("the bids must be finite and never fall as the value rises")
    if not ((np.diff(quantiles, prepend=0) >= -1e-12).all() and abs(quantiles[-1] - 1) < _STRAY):
        raise InputError("the quantiles must rise to 1")
    return np.maximum.accumulate(quantiles), np.maximum.accumulate(bids)
