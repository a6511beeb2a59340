"""Whether beliefs are a limit of Bayes's rule under trembles, decided exactly.

They are just when each slip can be given a chance ``factor * ε ** order`` that yields them (Kreps
and Wilson 1982; Kohlberg and Reny 1997). The two parts separate. Orders must be equal at the nodes
that are believed and greater at the rest, which is a linear program. Factors must give the right
odds, which is a linear system in their logarithms: it can be solved unless some whole combination
of its equations cancels on the left and not on the right.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from flint import fmpz, fmpz_mat

from ludens.equilibria.beliefs.play import ONE, ZERO, Beliefs, Item, Play, watched
from ludens.equilibria.linear import Infeasible, Program, maximize
from ludens.runtime.limits.beliefs import MAX_ORDER_CELLS


class Undecided(Exception):
    """Neither proved nor refuted. The message is a sentence that says why."""


@dataclass(frozen=True)
class Odds:
    """The limit of the chance of the slips `top` over that of the slips `bottom`."""

    top: frozenset[int]
    bottom: frozenset[int]
    ratio: Fraction

    @classmethod
    def of(cls, top: frozenset[int], bottom: frozenset[int], ratio: Fraction) -> "Odds":
        return cls(top - bottom, bottom - top, ratio)


def linked(items: Iterable[Item], slips: Callable[[Item], Iterable[int]]) -> list[list[Item]]:
    """The items in groups that share no slip, and so can be decided apart."""
    leaders: dict[int, int] = {}

    def leader(move: int) -> int:
        while (above := leaders.setdefault(move, move)) != move:
            leaders[move] = leaders[above]
            move = above
        return move

    keyed = [(item, list(slips(item)) or [-1]) for item in items]
    for _, moves in keyed:
        for move in moves:
            leaders[leader(move)] = leader(moves[0])
    groups: dict[int, list[Item]] = {}
    for item, moves in keyed:
        groups.setdefault(leader(moves[0]), []).append(item)
    return list(groups.values())


def _rows(odds: Sequence[Odds]) -> list[list[int]]:
    moves = sorted({move for one in odds for move in one.top | one.bottom}) or [-1]
    if len(moves) * len(odds) > MAX_ORDER_CELLS:
        raise Undecided(f"The beliefs link {len(moves):,} unplayed moves, which is too many.")
    return [[(move in one.top) - (move in one.bottom) for move in moves] for one in odds]


def orders_exist(odds: Sequence[Odds]) -> bool:
    """Whether orders of at least 1 make just those ratios vanish that are 0."""
    rows, bounds = [], []
    for one, row in zip(odds, _rows(odds), strict=True):
        # The variables are the orders less 1.
        rows.append([-entry for entry in row])
        bounds.append(sum(row) - (not one.ratio))
        if one.ratio:
            rows.append(row)
            bounds.append(-sum(row))
    if min(bounds, default=0) >= 0:
        return True
    try:
        maximize(Program(np.array(rows), np.array(bounds), np.full(len(rows[0]), -1)))
    except Infeasible:
        return False
    return True


def _cancellations(ties: Sequence[Odds]) -> Iterator[list[int]]:
    """A basis of the powers to which the odds can be raised so that every slip cancels."""
    if ties:
        basis, count = fmpz_mat(_rows(ties)).transpose().nullspace()
        for column in watched(range(count)):
            powers = [int(basis[row, column]) for row in range(len(ties))]
            shared = math.gcd(*powers)
            yield [power // shared for power in powers]


def _product(ties: Sequence[Odds], powers: Sequence[int]) -> Fraction:
    pairs = zip(ties, powers, strict=True)
    return math.prod((one.ratio**power for one, power in pairs if power), start=ONE)


def factors_exist(odds: Sequence[Odds], rounding: Fraction = ZERO) -> bool:
    """Whether positive factors give all the ratios that are not 0, to within this share."""
    ties = [one for one in odds if one.ratio]
    return all(abs(_product(ties, powers) - 1) <= rounding for powers in _cancellations(ties))


def implied_ratio(
    odds: Sequence[Odds], top: frozenset[int], bottom: frozenset[int]
) -> Fraction | None:
    """The ratio that the odds force on these slips, if they force one and it is a fraction."""
    ties = [*(one for one in odds if one.ratio), Odds.of(top, bottom, ONE)]
    for powers in _cancellations(ties):
        if degree := abs(powers[-1]):
            power = _product(ties, powers) ** (-1 if powers[-1] > 0 else 1)
            root = Fraction(*(int(fmpz(part).root(degree)) for part in power.as_integer_ratio()))
            return root if root**degree == power else None
    return None


def inconsistent_set(play: Play, beliefs: Beliefs, rounding: Fraction = ZERO) -> int | None:
    """A set whose belief no trembles yield along with those at earlier sets, or None.

    Raises:
        Undecided: If the program is over the limit of size.
    """
    sources: dict[Odds, int] = {}
    for own in watched(range(len(play.layout.owners))):
        belief, nodes = beliefs[own], play.layout.possible[own]
        if own in play.bayes or len(nodes) == 1:
            if belief != play.bayes.get(own, {nodes[0]: ONE}):
                return own
            continue
        if not belief.keys() <= set(nodes):
            return own
        anchor = min(belief)
        slips, unit = play.slips(anchor), play.weights[anchor] / belief[anchor]
        for node in watched(nodes):
            ratio = unit * belief.get(node, 0) / play.weights[node]
            sources.setdefault(Odds.of(play.slips(node), slips, ratio), own)
    for group in linked(sources, lambda one: one.top | one.bottom):
        if _clash(group, rounding):
            return sources[group[_first_clash(group, rounding)]]
    return None


def _clash(odds: Sequence[Odds], rounding: Fraction) -> bool:
    return not (orders_exist(odds) and factors_exist(odds, rounding))


def _first_clash(odds: Sequence[Odds], rounding: Fraction) -> int:
    return bisect_left(range(len(odds)), True, key=lambda last: _clash(odds[: last + 1], rounding))
