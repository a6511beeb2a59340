"""The usual games of a course, in the game language. Their parameters' lines are added to them."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from ludens.catalog.entries import GRID_PARAMETERS, Parameter, not_negative, positive, whole
from ludens.catalog.families import cournot_table
from ludens.catalog.lettered import Amount, LetteredEntry
from ludens.games.formulas import Formula
from ludens.games.numbers import exact_probability
from ludens.runtime.errors import InputError
from ludens.runtime.limits.games import MAX_PLAYERS
from ludens.runtime.limits.language import MAX_GROUP

# Backward induction recurses through the rounds.
_MAX_ROUNDS = 20

_COURNOT = """
title: Cournot competition
players Firms each choose q from 0 to {top}
price = max(intercept - slope * sum(all.q), 0)
Firms each get (price - cost) * q
"""
_STACKELBERG = """
title: Stackelberg competition
Leader chooses lead from 0 to intercept / slope
{followers} q from 0 to intercept / slope knowing lead
price = max(intercept - slope * (lead + {total}), 0)
Leader gets (price - cost) * lead
{paid} (price - cost) * q
"""
_BERTRAND = """
title: Bertrand competition
players Firms each choose p from 0 to intercept
demand = (intercept - p) / slope
Firms each get (p - cost) * demand / count(all.p == p) when p == min(all.p)
"""
# Mirrored in an end of the street, a shop with no neighbour there serves everybody up to that end.
# With five or more shops, `solve` looks only for equilibria in which all choose the same place. A
# grid such as `step=1/8` shows asymmetric ones.
_HOTELLING = """
title: Hotelling's street
players Shops each choose x from 0 to length
left = max(others.x if others.x < x else -x)
right = min(others.x if others.x > x else 2 * length - x)
Shops each get (right - left) / 2 / count(all.x == x)
"""
_CONTEST = """
title: Tullock's contest
players Rivals each choose effort from 0 to prize
share = effort / sum(all.effort) if sum(all.effort) > 0 else 1 / players
Rivals each get prize * share - effort
"""
_COMMONS = """
title: The commons
players Herders each choose herd from 0 to capacity
Herders each get herd * (capacity - sum(all.herd))
"""
_BEAUTY_CONTEST = """
title: Beauty contest
players Guessers each choose guess from 0 to high
miss(x) = abs(x - factor * mean(all.guess))
winners = count(miss(all.guess) == miss(guess))
Guessers each get prize / winners when miss(guess) == min(miss(all.guess))
"""
_MINIMUM_EFFORT = """
title: Minimum effort
players Workers each choose effort from low to high
Workers each get benefit * min(all.effort) - cost * effort
"""
_VOLUNTEERS_DILEMMA = """
title: Volunteer's dilemma
players Bystanders each choose act from {Volunteer, Wait}
Bystanders each get benefit when count(all.act == Volunteer) > 0
Bystanders each get -cost when act == Volunteer
"""
_GROUP_STAG_HUNT = """
title: N-player stag hunt
players Hunters each choose act from {C, D}
helpers = count(all.act == C)
Hunters each get multiplier * cost * helpers / players when helpers >= threshold
Hunters each get -cost when act == C
"""
_OPTIONAL_PUBLIC_GOODS = """
title: Optional public goods with punishment
players Players each choose act from {Cooperate, Defect, Punish, Abstain}
joined = count(all.act != Abstain)
punishers = count(all.act == Punish)
givers = count(all.act == Cooperate) + punishers
plays = act != Abstain and joined > 1
Players each get multiplier * cost * givers / max(joined, 1) if plays else loner
Players each get -cost when plays and act != Defect
Players each get -fine * punishers when act == Defect
Players each get -fee * count(all.act == Defect) when act == Punish
"""
_WAR_OF_ATTRITION = """
title: War of attrition
2 Rivals each choose t from 0 to infinity
Rivals each get prize / count(all.t == t) when t == max(all.t)
Rivals each get -cost * min(all.t)
"""
_LEMONS = """
title: The market for lemons
chance draws quality from uniform(low, high)
Buyer chooses price from 0 to premium * high
Seller chooses reply from {Sell, Keep} knowing price, quality
Buyer gets premium * quality - price when reply == Sell
Seller gets price - quality when reply == Sell
"""
_OFFER = """
{proposer} chooses keep{k} from 0 to pie{when}
{responder} chooses reply{k} from {{Accept, Reject}} knowing keep{k}{when}
{proposer} gets {own}keep{k} when reply{k} == Accept
{responder} gets {other}(pie - keep{k}) when reply{k} == Accept"""
_AGAIN = """
First gets discount^2 * again when reply2 == Reject
Second gets {second}^2 * again when reply2 == Reject"""


def _cournot(step: Fraction | None, grid: None, **market: Any) -> Any:
    if step is None:
        return _COURNOT.format(top="capacity" if market["capacity"] else "intercept / slope")
    if any(isinstance(own, Formula) for own in market.values()):
        raise InputError("A grid needs a number for every parameter, so none can be free.")
    return cournot_table(step=step, **market)


def _stackelberg(players: int, **_: Any) -> str:
    if players == 2:
        return _STACKELBERG.format(followers="Follower chooses", total="q", paid="Follower gets")
    return _STACKELBERG.format(
        followers="(players - 1) Followers each choose",
        total="sum(all.q)",
        paid="Followers each get",
    )


def _alternating_offers(rounds: float, discount: Amount, discount2: Amount | None, **_: Any) -> str:
    second = "discount" if discount2 is None else "discount2"
    text, seats = "title: Alternating offers", [("First", "discount"), ("Second", second)]
    for k in range(2 if rounds == math.inf else int(rounds)):
        own, other = (f"{factor}^{k} * " if k else "" for _, factor in seats)
        when = f" when reply{k} == Reject" if k else ""
        roles = {"proposer": seats[0][0], "responder": seats[1][0]}
        text += _OFFER.format(k=k + 1, when=when, own=own, other=other, **roles)
        seats.reverse()
    if rounds == math.inf and 1 in (discount, discount2):
        raise InputError("With no last round, both discounts must be below 1.")
    return text + _AGAIN.format(second=second) * (rounds == math.inf)


def _rounds(text: str) -> float:
    try:
        return math.inf if text.lower() in ("inf", "infinity", "∞") else whole(1, _MAX_ROUNDS)(text)
    except InputError as error:
        raise InputError(f"{error}, or inf") from None


def _players(default: int, who: str, most: int = MAX_GROUP) -> Parameter:
    return Parameter("players", str(default), f"the number of {who}", whole(2, most), "n")


def _real(
    name: str, summary: str, text: str | Callable[..., Any], *parameters: Parameter, **terms: Any
) -> LetteredEntry:
    """A game with real numbers to choose, which can be played on a grid."""
    grid = [own for key, own in GRID_PARAMETERS.items() if all(p.name != key for p in parameters)]
    builder = text if callable(text) else lambda **_: text
    return LetteredEntry(name, summary, builder, [*parameters, *grid], **terms)


_MARKET = (
    Parameter("intercept", "13", "the price when nothing is sold", positive, "a"),
    Parameter("slope", "1", "the fall in price for each unit sold", positive, "b"),
    Parameter("cost", "1", "the cost of making a unit", not_negative, "c"),
)

ENTRIES = [
    _real(
        "cournot",
        "Firms choose quantities, and the price falls with their total, down to zero.",
        _cournot,
        _players(2, "firms"),
        *_MARKET,
        Parameter(
            "capacity", None, "the largest quantity; with a step, by default a monopoly's", positive
        ),
        Parameter("step", None, "play on a grid with this distance between quantities", positive),
    ),
    _real(
        "stackelberg",
        "One firm chooses its quantity first; the others see it and choose theirs.",
        _stackelberg,
        _players(2, "firms, with the leader", MAX_PLAYERS),
        *_MARKET,
        fixed=["players"],
    ),
    _real(
        "bertrand",
        "Firms set prices, and those with the lowest share all the demand.",
        _BERTRAND,
        _players(2, "firms"),
        *_MARKET,
        order="intercept > cost",
    ),
    _real(
        "hotelling",
        "Shops choose places on a street, and each customer goes to the nearest.",
        _HOTELLING,
        _players(2, "shops"),
        Parameter("length", "1", "the length of the street", positive, "L"),
    ),
    _real(
        "contest",
        "Rivals spend effort, and each wins a prize with a chance equal to its share of the total.",
        _CONTEST,
        _players(2, "rivals"),
        Parameter("prize", "100", "what winning is worth", positive, "V"),
    ),
    _real(
        "commons",
        "Herders share a pasture, and each animal is worth less the more of them graze.",
        _COMMONS,
        _players(3, "herders"),
        Parameter("capacity", "120", "the total at which an animal is worthless", positive, "K"),
    ),
    _real(
        "beauty-contest",
        "The guess that is nearest to a multiple of the mean guess wins a prize.",
        _BEAUTY_CONTEST,
        _players(3, "guessers"),
        Parameter("factor", "2/3", "what the mean is multiplied by", positive, "p"),
        Parameter("high", "100", "the highest guess", positive),
        Parameter("prize", "1", "what the winners share", positive),
    ),
    _real(
        "minimum-effort",
        "Everyone benefits from the lowest effort in the group, and pays for their own.",
        _MINIMUM_EFFORT,
        _players(2, "workers"),
        Parameter("benefit", "2", "what each gains from a unit of the least effort", positive, "b"),
        Parameter("cost", "1", "the cost of a unit of effort", positive, "c"),
        Parameter("low", "1", "the lowest effort", not_negative),
        Parameter("high", "7", "the highest effort", positive),
        order="high > low",
    ),
    LetteredEntry(
        "volunteers-dilemma",
        "All gain if anybody volunteers, and each would rather that another did.",
        lambda **_: _VOLUNTEERS_DILEMMA,
        [
            _players(3, "bystanders"),
            Parameter("benefit", "4", "what each gains if anybody volunteers", positive, "b"),
            Parameter("cost", "1", "what volunteering costs", positive, "c"),
        ],
        fixed=["players"],
    ),
    LetteredEntry(
        "group-stag-hunt",
        "Contributions are multiplied and shared only if enough players make them (Pacheco and "
        "others 2009).",
        lambda **_: _GROUP_STAG_HUNT,
        [
            _players(6, "hunters"),
            Parameter(
                "threshold", "3", "the fewest cooperators who succeed", whole(0, MAX_GROUP), "M"
            ),
            Parameter(
                "multiplier", "5", "what their contributions are multiplied by", positive, "F"
            ),
            Parameter("cost", "1", "what a cooperator contributes", positive, "c"),
        ],
        fixed=["players", "threshold"],
    ),
    LetteredEntry(
        "optional-public-goods",
        "Public goods in which players may also punish defectors or abstain (after Hauert and "
        "others 2007).",
        lambda **_: _OPTIONAL_PUBLIC_GOODS,
        [
            _players(5, "players"),
            Parameter("multiplier", "3", "what the pot is multiplied by", positive, "r"),
            Parameter("cost", "1", "what a cooperator or punisher contributes", positive, "c"),
            Parameter(
                "loner", "1", "the payoff for abstaining, or for joining alone", not_negative
            ),
            Parameter("fine", "1", "what a defector loses to each punisher", not_negative),
            Parameter("fee", "0.3", "what a punisher pays for each defector", not_negative),
        ],
        fixed=["players"],
    ),
    _real(
        "war-of-attrition",
        "Two rivals pay for every moment until one gives up, and the other takes a prize.",
        _WAR_OF_ATTRITION,
        Parameter("prize", "4", "what winning is worth", positive, "V"),
        Parameter("cost", "1", "what each pays for a unit of time", positive, "c"),
    ),
    _real(
        "lemons",
        "A buyer names a price for a car whose uniformly drawn quality only the seller knows.",
        _LEMONS,
        Parameter("low", "0", "the least that the car may be worth to the seller", not_negative),
        Parameter("high", "100", "the most that it may be worth to the seller", positive),
        Parameter(
            "premium", "1.5", "the buyer's value as a multiple of the seller's", positive, "k"
        ),
        order="high > low",
    ),
    _real(
        "alternating-offers",
        "Two take turns to say how much of a pie they would keep; a refusal delays agreement.",
        _alternating_offers,
        Parameter("pie", "1", "the amount to divide", positive),
        Parameter(
            "rounds",
            "3",
            f"the number of offers, up to {_MAX_ROUNDS}, or inf for no last one",
            _rounds,
        ),
        Parameter("discount", "0.9", "the discount factor for each round", exact_probability, "d"),
        Parameter(
            "discount2",
            None,
            "the second player's discount factor, if it differs",
            exact_probability,
            "d2",
        ),
        fixed=["rounds"],
    ),
]
