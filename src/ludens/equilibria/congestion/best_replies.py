"""What any profile of a congestion game costs, and what each player saves by deviating."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from ludens.equilibria.congestion.prices import PolynomialPrice, reported
from ludens.equilibria.congestion.water_filling import Shares, proposals, true_cost
from ludens.games.congestion import CongestionGame, Polynomial, evaluate
from ludens.games.numbers import Number
from ludens.games.profiles import Assessment
from ludens.games.trees.notation import per_player, placed, positions
from ludens.games.validation import is_list
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import quoted
from ludens.runtime.limits import markets as limits


class _Reply(PolynomialPrice):
    """A link as one player sees it, when the others' load on it is fixed."""

    def __init__(self, terms: Sequence[Fraction], others: Fraction) -> None:
        self._shifted = [
            sum(
                (terms[r] * math.comb(r, k) * others ** (r - k) for r in range(k, len(terms))),
                Fraction(0),
            )
            for k in range(len(terms))
        ]
        self.base = self._shifted[0]

    def _prices(self, players: int) -> list[Fraction]:
        return [(k + 1) * term for k, term in enumerate(self._shifted)]

    def paid(self, share: Fraction, players: int) -> Fraction:
        return evaluate(self._shifted, share)


def assess_congestion(game: CongestionGame, strategies: Any) -> Assessment:
    """Judge a strategy for each player, or one for all. Like players are worked out once."""
    limits.MAX_SEATED.require(game.size, "`ludens solve` gives the regret of its own answer.")
    names = positions(game.resources)
    given = [strategies] if isinstance(strategies, str) else strategies
    alike = is_list(given) and len(given) == 1
    entries = zip(game.players, given if alike else per_player(game.players, given), strict=False)
    profile = [placed(quoted(name), "resource", names, len(names), play) for name, play in entries]
    profile *= game.size if alike else 1
    groups = Counter(profile)
    judge = _split if game.splittable else _picked
    found = {own: judge(game, own, groups - Counter([own])) for own in groups}
    payoffs, gains = zip(*(found[own] for own in profile), strict=True)
    return Assessment(payoffs, gains)


def expected_costs(
    costs: Sequence[Callable[[int], Any]], others: Counter[Shares]
) -> tuple[list[Any], bool]:
    """What each resource costs one who joins the others, and whether that is summed exactly."""
    mixing = sum(count for shares, count in others.items() if not {*shares} <= {0, 1})
    exactly, expected = mixing <= limits.MAX_SUMMED_EXACTLY, []
    for resource, cost in enumerate(costs):
        sure, chances = 1, np.ones(1, object if exactly else float)
        for shares, count in others.items():
            share = reported(shares[resource], exactly=exactly)
            sure += count * (share == 1)
            for _ in range(count if 0 < share < 1 else 0):
                current_budget().check()
                chances = np.convolve(chances, [1 - share, share])
        expected.append(sum(p * cost(load) for load, p in enumerate(chances.tolist(), sure) if p))
    return expected, exactly


def _picked(game: CongestionGame, own: Shares, others: Counter[Shares]) -> tuple[Number, Number]:
    """The payoff and the gain of a player who picks one resource."""
    expected, exactly = expected_costs(game.costs, others)
    paid: Any = sum(share * cost for share, cost in zip(own, expected, strict=True))
    return reported(-paid, exactly=exactly), reported(
        max(paid - min(expected), Fraction(0)), exactly=exactly
    )


def _split(game: CongestionGame, own: Shares, others: Counter[Shares]) -> tuple[Number, Number]:
    """The same for one who divides a job. Its best reply levels its marginal costs."""
    links = [
        _Reply(cost.terms, sum((s[link] * count for s, count in others.items()), Fraction(0)))
        for link, cost in enumerate(game.costs)
        if isinstance(cost, Polynomial)
    ]
    paid = true_cost(links, own, 1)
    least = min(paid, *(true_cost(links, reply, 1) for reply in proposals(links, 1)))
    return -paid, reported(paid - least, exactly=all(link.slope(1) is not None for link in links))
