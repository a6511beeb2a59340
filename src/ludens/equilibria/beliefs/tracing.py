"""A perfect equilibrium for any number of players, found numerically.

Fix a minute tremble ε, and let each information set maximise ``value + t * sum(w log q)`` over the
probabilities q that it means to play. For large t the only equilibrium is w, and for almost every w
a smooth path leads from there to an equilibrium of the trembling game at t = 0. Ties are broken by
powers of ε far below what a float can hold, so the path is followed in long floats.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from fractions import Fraction
from itertools import pairwise
from random import Random
from threading import RLock
from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx

from ludens.equilibria.beliefs.play import ONE, Layout, Play
from ludens.equilibria.beliefs.trembles import Trembles
from ludens.games.rationals import rational
from ludens.numerics.continuation import Curve
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.beliefs import MAX_TRACING_STEPS

# The precision is one setting for the whole process.
_ARITHMETIC = RLock()
_MAX_PATHS = 4
# Along a curved set of near-equilibria, each true step takes several more to get back on it.
_MAX_CORRECTIONS = 60
_SHORTEST_STEP = 1e-8
# Small enough that even a cube root of it is lost in rounding the limit.
_TREMBLE = Fraction(1, 10**36)
# Far above the square root of the rounding in floats, so a true equilibrium lies beside this one.
_LEAST_SINGULAR_VALUE = 1e-4

# Each move has the chance ``factor * ε ** order``, as `Layout.limit_beliefs` takes them.
Limit = tuple[list[Fraction], list[Fraction]]


@contextmanager
def _resolving(logarithm: float) -> Iterator[None]:
    """Long floats that can solve for differences whose logarithm is minus this."""
    with _ARITHMETIC, ctx.workprec(128 + int(3 * max(logarithm, 0))):
        yield


def traced_limits(layout: Layout, *, own_trembles: bool) -> Iterator[Limit]:
    """The ends of some paths. The first has even w, which favours simple fractions."""
    current_budget().report("Following trembles")
    random = Random(0)
    for attempt in range(_MAX_PATHS):
        draws = [Fraction(random.randint(500, 1000) if attempt else 1) for _ in range(layout.size)]
        totals = [sum(draws[move] for move in moves) for moves in layout.moves_at]
        start = [draws[m] / totals[own] for own, moves in enumerate(layout.moves_at) for m in moves]
        if limit := _Path(layout, start, own_trembles).followed():
            yield limit


def ties_are_regular(play: Play, stakes: Sequence[float]) -> bool:
    """Whether the ties among played moves have an invertible Jacobian, in units of the stakes."""
    layout, tremble = play.layout, _tremble(play.layout)
    with _resolving(-_log(tremble)):
        meant = [arb(rational(p)) for p in play.policy]
        slopes = _linearized(Trembles(layout, arb, True), meant, arb(rational(tremble)))[1]
        rows = []
        for player, moves in zip(layout.owners, layout.moves_at, strict=True):
            low, high = layout.tree.bounds[player]
            unit = float(high - low) / (stakes[player] or 1)
            first, *others = (move for move in moves if play.policy[move])
            rows.append([float(p) * (move in moves) for move, p in enumerate(play.policy)])
            rows += [(slopes[move] - slopes[first]).astype(float) * unit for move in others]
    jacobian = np.array(rows)[:, np.array(play.policy, bool)]
    return bool(np.linalg.svd(jacobian, compute_uv=False).min() > _LEAST_SINGULAR_VALUE)


def _log(number: Fraction) -> float:
    return math.log(number.numerator) - math.log(number.denominator)


def _tremble(layout: Layout) -> Fraction:
    """An ε at which no tremble outweighs the least difference of payoffs at the rarest leaf."""
    leaves, weights = layout.tree.leaves.tolist(), Play(layout, [ONE] * layout.size).weights
    levels = (sorted({own[leaf] for leaf in leaves}) for own in layout.payoffs)
    gaps = ((b - a) / (own[-1] - own[0]) for own in levels for a, b in pairwise(own))
    return _TREMBLE * (min(gaps, default=ONE) * min(weights)) ** 2


def _linearized(game: Trembles, meant: Sequence[Any], epsilon: Any) -> Any:
    """Each move's value at its set, and its slope in the logarithm of each of `meant`."""
    layout, reach, size = game.layout, game.reach, game.layout.size
    values, parents, moves = game.evaluate(meant, epsilon), layout.parents, layout.moves
    held, grows = dict[int, Any](), []
    for nodes, own in zip(layout.possible, layout.moves_at, strict=True):
        total = sum(reach[node] for node in nodes)
        held |= {node: reach[node] / total for node in nodes}
        for move in own:
            values[move] /= total
            grows.append((1 - len(own) * epsilon) * meant[move] / game.made[move])
    rows = [[arb(0)] * size for _ in range(size)]
    for node in (node for node in range(1, len(reach)) if moves[node] < size):
        # A later move changes what follows an earlier one, which changes beliefs at the later.
        move, mover = moves[node], layout.owners[layout.sets[parents[node]]]
        surprise = held.get(parents[node], 0) * (game.worth[mover][node] - values[move])
        onward = [
            worth[node] * odds[move] * (grows[move] if game.own_trembles or k != mover else 1)
            for k, (worth, odds) in enumerate(zip(game.worth, game.expected, strict=True))
        ]
        above = parents[node]
        while above:
            earlier, parent = moves[above], parents[above]
            if earlier < size:
                rows[move][earlier] += surprise * grows[earlier]
                player = layout.owners[layout.sets[parent]]
                rows[earlier][move] += held.get(parent, 0) * onward[player]
            onward = [own * odds[earlier] for own, odds in zip(onward, game.expected, strict=True)]
            above = parent
    return values, np.array(rows, dtype=object)


class _Path(Curve[tuple[Any, Any]]):
    """A point is a place and a heading. A place holds the logarithms of the meant play and of t."""

    retreat = 3.0

    def __init__(self, layout: Layout, start: Sequence[Fraction], own_trembles: bool) -> None:
        self._layout, tremble = layout, _tremble(layout)
        # A tie can last through a tremble at every move of a path, and t must end below that.
        self._power = int(layout.tree.depths.max()) + 2
        self._end = self._power * _log(tremble)
        with _resolving(-2 * self._end):
            self._game, self._epsilon = Trembles(layout, arb, own_trembles), arb(rational(tremble))
            self._start = [arb(rational(p)) for p in start]

    def followed(self) -> Limit | None:
        """None if the path is lost."""
        guess = np.array([*(p.log().mid() for p in self._start), arb(2)])
        heading = np.array([arb(0)] * len(self._start) + [arb(-1)])
        if not (first := self.advanced((guess, heading), 0.0)):
            return None
        for here, _ in self.follow(first[0], 0.5, MAX_TRACING_STEPS):
            if (level := float(here[-1])) < self._end:
                with _resolving(-2 * self._end), suppress(ZeroDivisionError):
                    return self._limit(here)
            if not self._end <= level <= 3:
                break
        return None

    def advanced(self, point: tuple[Any, Any], step: float) -> tuple[tuple[Any, Any], float] | None:
        here, heading = point
        with _resolving(step - float(here[-1])):
            found = self._corrected(here + step * heading, heading)
            if found is None or (step and float(found[1] @ heading) < 0.7):
                return None
        return found[:2], 0.5 if found[2] < 0.1 else 1

    def longest_step(self, point: tuple[Any, Any]) -> float:
        level = float(point[0][-1])
        return 3 + min(abs(level) / 2, level - self._end)

    def shortest_step(self, point: tuple[Any, Any]) -> float:
        return _SHORTEST_STEP

    def _corrected(self, guess: Any, heading: Any) -> tuple[Any, Any, float] | None:
        """The path's point across from a guess, its direction, and the guess's error."""
        here, size = guess, len(guess)
        for _ in range(_MAX_CORRECTIONS):
            wrong, rows, miss = self._equations(here, self._epsilon)
            sides = [[own, 0] for own in wrong] + [[0, 1]]
            try:
                solved = arb_mat([*rows, list(heading)]).solve(arb_mat(sides), algorithm="approx")
            except ZeroDivisionError:
                return None
            move, tangent = (np.array([solved[k, j] for k in range(size)]) for j in (0, 1))
            if not (length := np.abs(move.astype(float)).max()) < 1:
                return None
            here = np.array([own.mid() for own in here - move])
            if length < 1e-2 and miss < 1e-2:
                error = float(np.abs((here - guess).astype(float)).max())
                return here, tangent / (tangent @ tangent).sqrt().mid(), error
        return None

    def _equations(self, here: Any, epsilon: Any) -> tuple[list[Any], list[list[Any]], float]:
        """Residuals, their Jacobian, and the worst residual as a share of its barrier's pull.

        Each move ties with the likeliest at its set, whose own row keeps the total at 1.
        """
        *meant, t = (own.exp() for own in here)
        values, slopes = _linearized(self._game, meant, epsilon)
        pulls = [t * w / q for w, q in zip(self._start, meant, strict=True)]
        wrong, rows, miss = [], [], 0.0
        for moves in self._layout.moves_at:
            base = max(moves, key=lambda move: float(here[move]))
            wrong.append(sum(meant[move] for move in moves) - 1)
            rows.append([meant[move] if move in moves else 0 for move in range(len(here))])
            for move in (move for move in moves if move != base):
                wrong.append(values[move] - values[base] + pulls[move] - pulls[base])
                rows.append([*(slopes[move] - slopes[base]), pulls[move] - pulls[base]])
                rows[-1][move] -= pulls[move]
                rows[-1][base] += pulls[base]
                miss = max(miss, abs(float(wrong[-1] / pulls[move])))
        return wrong, rows, miss

    def _limit(self, here: Any) -> Limit | None:
        """Orders are read from how the chances change when ε, and t with it, shrinks a little."""
        logs, flat = [], np.array([0] * (len(here) - 1) + [1])
        nudge = (here[-1].exp() * 1e-12).mid()
        for shift in (0, nudge):
            epsilon, here = self._epsilon * (-arb(shift)).exp(), here - self._power * shift * flat
            for _ in range(2 * _MAX_CORRECTIONS):
                wrong, rows, _ = self._equations(here, epsilon)
                sides = arb_mat([[own] for own in (*wrong, 0)])
                move = arb_mat([*rows, flat.tolist()]).solve(sides, algorithm="approx").entries()
                here = np.array([own.mid() for own in here - np.array(move)])
                if max(abs(float(own / nudge)) for own in move) < 1e-9:
                    break
            else:
                return None
            logs.append(np.array([own.log() for own in self._game.made]))
        slopes = ((logs[0] - logs[1]) / nudge).astype(float)
        orders = [Fraction(own).limit_denominator(60) for own in slopes]
        scale = self._epsilon.log()
        factors = [
            (own - rational(k) * scale).exp() for own, k in zip(logs[0], orders, strict=True)
        ]
        # Fractions, since a factor can be too great or too small for a float.
        return orders, [Fraction(own.str(17, radius=False)) for own in factors]
