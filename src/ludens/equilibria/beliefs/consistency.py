"""Consistent beliefs: the exact test, and the search for ones that support a policy.

Beliefs are consistent if chances ``factor * ε ** order`` for the slips yield them (Kreps and
Wilson 1982; Kohlberg and Reny 1997). The two parts separate. Orders must be equal at the nodes
that are believed and greater at the rest, which is a linear program. Factors must give the right
odds, which is a linear system in their logarithms: it can be solved unless some whole combination
of its equations cancels on the left and not on the right.

With consistent beliefs it is enough to compare single moves (Hendon, Jacobsen and Sloth 1996). Off
the path, a set's nodes fall into *explanations*: those behind the same slips, whose odds among
themselves the policy fixes. The search tries each choice of explanations to believe. Whether their
orders fit is always decided. Their odds are chosen set by set, so where sets constrain each other's
odds a failure proves nothing.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import chain, combinations
from typing import Literal, NamedTuple

import numpy as np
from flint import fmpz, fmpz_mat

from ludens.equilibria.beliefs.play import ONE, ZERO, Beliefs, Play, normalized
from ludens.equilibria.linear import Infeasible, Program, maximize
from ludens.equilibria.linear.solver import best_point
from ludens.equilibria.records import Item, watched
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.beliefs import MAX_ORDER_CELLS, MAX_SUPPORTS


class Doubt(NamedTuple):
    """Beliefs link too many `moves`, too many `supports` were tried, or not all `odds` were."""

    cause: Literal["moves", "supports", "odds"]
    number: int = 0


class Undecided(Exception):
    """Neither proved nor refuted. A test of beliefs says why."""

    def __init__(self, doubt: Doubt | None = None) -> None:
        self.doubt = doubt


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
        raise Undecided(Doubt("moves", len(moves)))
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


Slips = frozenset[int]
Rows = Sequence[Sequence[Fraction]]


class Unsupported(Exception):
    """It is proved that no consistent beliefs support the play at these sets together."""

    def __init__(self, sets: Sequence[int]) -> None:
        self.sets = sets


def some_weights(gains: Rows, size: int) -> tuple[Fraction, ...] | None:
    """Weights, not all 0, at which no row gains."""
    point = best_point([*([*row, ZERO] for row in gains), [ONE] * (size + 1)], [1] * size)
    return point if point and any(point) else None


def _positive_weights(gains: Rows, ties: Rows, size: int, strict: bool) -> list[Fraction] | None:
    """Weights, all positive, at which no row of `gains` gains, or with `strict` each loses."""
    if size == 1:
        return [ONE] if all(row[0] < 0 if strict else row[0] <= 0 for row in gains) else None
    # The constraints hold for any multiple, so the variables are the weights less 1.
    rows = [[*row, -sum(row, Fraction(strict))] for row in gains]
    rows += [
        [sign * entry for entry in (*row, -sum(row, ZERO))] for row in ties for sign in (1, -1)
    ]
    point = best_point(rows or [[ZERO] * (size + 1)], [-1] * size)
    return None if point is None else [1 + extra for extra in point]


@dataclass
class _Puzzle:
    """The sets that have the same explanations, with what each action gains under each."""

    explanations: list[Slips]
    nodes: dict[int, list[list[int]]] = field(default_factory=dict)
    gains: list[list[Fraction]] = field(default_factory=list)


def supporting_beliefs(
    play: Play, *, slack: Sequence[Fraction] | None = None, strict: bool = False
) -> Beliefs:
    """Beliefs that make the policy a sequential equilibrium.

    Args:
        slack: Per player, a gain that does not count.
        strict: For a pure policy, every other action must lose.

    Raises:
        Unsupported, Undecided: If none are found.
    """
    layout = play.layout

    def gains(own: int, weights: dict[int, Fraction]) -> list[Fraction]:
        allowed = slack[layout.owners[own]] * sum(weights.values()) if slack else 0
        pairs = zip(layout.moves_at[own], play.gains(own, weights), strict=True)
        return [gain - allowed for move, gain in pairs if play.policy[move] != 1]

    def holds(own: int, belief: dict[int, Fraction]) -> bool:
        return all(gain < 0 if strict else gain <= 0 for gain in gains(own, belief))

    for own, belief in watched(list(play.bayes.items())):
        if not holds(own, belief):
            raise Unsupported([own])
    beliefs = play.even_beliefs()
    off_path = [own for own in beliefs if own not in play.bayes]
    failing = {own for own in watched(off_path) if not holds(own, beliefs[own])}
    puzzles: dict[frozenset[Slips], _Puzzle] = {}
    for own in watched(off_path if failing else []):
        behind = _explanations(play, own)
        if len(behind) == 1:
            if own in failing:
                raise Unsupported([own])
            continue
        puzzle = puzzles.setdefault(frozenset(behind), _Puzzle(list(behind)))
        puzzle.nodes[own] = [behind[slips] for slips in puzzle.explanations]
        columns = (gains(own, {n: play.weights[n] for n in nodes}) for nodes in puzzle.nodes[own])
        puzzle.gains += map(list, zip(*columns, strict=True))
    for puzzle in puzzles.values():
        if not some_weights(puzzle.gains, len(puzzle.explanations)):
            raise Unsupported(list(puzzle.nodes))
    doubt = None
    for group in linked(puzzles.values(), lambda puzzle: chain(*puzzle.explanations)):
        if all(failing.isdisjoint(puzzle.nodes) for puzzle in group):
            continue
        try:
            for puzzle, factors in zip(group, _Search(strict).solve(group), strict=True):
                for own, nodes in puzzle.nodes.items():
                    beliefs[own] = normalized(
                        {n: factor * play.weights[n] for k, factor in factors for n in nodes[k]}
                    )
        except Undecided as error:
            doubt = error
    if doubt:
        raise doubt
    return beliefs


def any_belief(play: Play, own: int, slack: Fraction) -> dict[int, Fraction] | None:
    """A belief, consistent or not, under which no plan from this set on gains; or None if none is.

    Single moves are ruled out first, and then each plan that would gain under the belief in hand.
    """
    layout = play.layout
    nodes, player = layout.members[own], layout.owners[own]
    columns = [[gain - slack for gain in play.gains(own, {n: ONE})] for n in watched(nodes)]
    gains: list[Sequence[Fraction]] = list(zip(*columns, strict=True))
    while weights := some_weights(gains, len(nodes)):
        belief = normalized(dict(zip(nodes, weights, strict=True)))
        if (plan := play.better_plan(player, belief)).gain <= slack:
            return belief
        policy = play.policy.copy()
        for changed, action in plan.changes.items():
            for place, move in enumerate(layout.moves_at[changed]):
                policy[move] = Fraction(place == action)
        after, before = Play(layout, policy).values[player], play.values[player]
        gains.append([after[node] - before[node] - slack for node in nodes])
    return None


def weak_beliefs(play: Play, *, slack: Sequence[Fraction] | None = None) -> Beliefs:
    """Beliefs that make the policy a weak perfect Bayesian equilibrium, or raise `Unsupported`."""
    layout, beliefs = play.layout, dict(play.bayes)
    allowed = slack or [ZERO] * len(layout.payoffs)
    if any(play.better_plan(k, {0: ONE}).gain > most for k, most in enumerate(allowed)):
        raise Unsupported(list(beliefs))
    for own, player in enumerate(layout.owners):
        if not (belief := beliefs.get(own) or any_belief(play, own, allowed[player])):
            raise Unsupported([own])
        beliefs[own] = belief
    return beliefs


def _explanations(play: Play, own: int) -> dict[Slips, list[int]]:
    """A set's nodes by their slips, without those that need all of another's slips and more."""
    behind: dict[Slips, list[int]] = {}
    for node in play.layout.possible[own]:
        behind.setdefault(play.slips(node), []).append(node)
    least = [slips for slips in watched(list(behind)) if not any(s < slips for s in behind)]
    shared = frozenset.intersection(*least)
    return {slips - shared: behind[slips] for slips in least}


# The positions of the explanations that are believed, each with its factor.
Factors = list[tuple[int, Fraction]]


class _Search:
    """Backtracking through linked puzzles."""

    def __init__(self, strict: bool) -> None:
        self._strict, self._tried, self._proved = strict, 0, True

    def solve(self, puzzles: Sequence[_Puzzle]) -> list[Factors]:
        stack = [self._choices(puzzles[0], [])]
        chosen: list[Factors] = []
        while stack:
            del chosen[len(stack) - 1 :]
            if (step := next(stack[-1], None)) is None:
                stack.pop()
                continue
            chosen.append(step[0])
            if len(chosen) == len(puzzles):
                return chosen
            stack.append(self._choices(puzzles[len(chosen)], step[1]))
        if self._proved:
            raise Unsupported(sorted(own for puzzle in puzzles for own in puzzle.nodes))
        raise Undecided(Doubt("odds"))

    def _choices(self, puzzle: _Puzzle, known: list[Odds]) -> Iterator[tuple[Factors, list[Odds]]]:
        slips, places = puzzle.explanations, range(len(puzzle.explanations))

        def odds(believed: Sequence[int], weights: Sequence[Fraction]) -> list[Odds]:
            ratios = {k: weight / weights[0] for k, weight in zip(believed, weights, strict=True)}
            first, rest = slips[believed[0]], (k for k in places if k != believed[0])
            return known + [Odds.of(slips[k], first, ratios.get(k, ZERO)) for k in rest]

        for believed in chain.from_iterable(combinations(places, k + 1) for k in places):
            current_budget().check()
            self._tried += 1
            if self._tried > MAX_SUPPORTS:
                raise Undecided(Doubt("supports", MAX_SUPPORTS))
            gains = [[row[k] for k in believed] for row in puzzle.gains]
            weights = _positive_weights(gains, [], len(believed), self._strict)
            if not weights or not orders_exist(odds(believed, weights)):
                continue
            if not factors_exist(odds(believed, weights)):
                ties = _forced_ties(known, [slips[k] for k in believed])
                weights = _positive_weights(gains, ties, len(believed), self._strict)
                if not weights or not factors_exist(odds(believed, weights)):
                    self._proved = False
                    continue
            yield list(zip(believed, weights, strict=True)), odds(believed, weights)


def _forced_ties(known: Sequence[Odds], believed: Sequence[Slips]) -> Rows:
    """Rows that vanish at weights which keep to the odds already chosen."""
    rows = []
    for first, second in combinations(range(len(believed)), 2):
        if ratio := implied_ratio(known, believed[first], believed[second]):
            rows.append([ZERO] * len(believed))
            rows[-1][first], rows[-1][second] = -ONE, ratio
    return rows
