"""The principal branch of logit quantal responses (McKelvey and Palfrey 1995).

At precision λ each action is played in proportion to exp(λ × its expected payoff). The branch
starts from uniform play at λ = 0 and ends in a Nash equilibrium. It is traced by arc length in the
logarithms of the probabilities (Turocy 2005), so λ may fall for a while. Length is measured in
Fisher's metric and the logarithm of λ, so actions that have died out do not hide the others' turns.
"""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from typing import NamedTuple

import numpy as np

from ludens.equilibria.many_players import logit_kernel as loop
from ludens.equilibria.many_players.mixtures import (
    SMALL_STAKES,
    Expectation,
    as_profile,
    blocks,
    check_actions,
    outlying,
    polished,
    single_answer,
)
from ludens.equilibria.records import Search, assessed
from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.numerics.continuation import Curve
from ludens.results import Solution
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.limits.tables import MAX_LOGIT_STEPS
from ludens.runtime.options import real_number

LOST = "The logit path could not be followed to its end in floating point."

_HIGH_PRECISION = 1e8
_PRECISION_OF_OUTLIERS = 1e4
_LONGEST_MOVE = 0.08
# Past these, NumPy and LAPACK are about as quick as the kernel, and need no loading.
_KERNEL_ACTIONS, _KERNEL_PAYOFFS = 18, 1_000
_KERNEL_POINTS = 1_000


@dataclass(frozen=True)
class Point:
    """A point of the branch: log probabilities followed by λ, and the unit tangent there.

    Attributes:
        stakes: The size of the payoffs that matter late on the branch, as a share of their range.
    """

    position: Floats
    tangent: Floats
    orientation: float
    stakes: float = 1.0

    @property
    def precision(self) -> float:
        return float(self.position[-1])

    @property
    def profile(self) -> Floats:
        return np.exp(self.position[:-1])

    @property
    def metric(self) -> Floats:
        return np.append(self.profile, (1 + self.precision) ** -2)

    @property
    def resolution(self) -> float:
        """The least distance at which branches are told apart. Rounding grows with λ."""
        return min(1e-6 + 1e-12 * self.stakes * self.precision, 0.02)

    @property
    def speed(self) -> float:
        """The share of the tangent's length that changes probabilities."""
        return float(np.sqrt(self.profile @ self.tangent[:-1] ** 2))


class Tracer(Curve[Point]):
    """Iterate for the points of the branch. Afterwards `ended` says whether its end was reached.

    Args:
        shape: The number of actions of each player.
        high: The precision from which a point at rest is taken for the limit.
        until: End where the precision first has this value, if that comes before the limit.
        stakes: As in `Point`.
    """

    def __init__(
        self, shape: Sequence[int], high: float, until: float, stakes: float = 1.0
    ) -> None:
        self.ended, self._stakes = False, stakes
        self._shape, self._high, self._until = np.array(shape, int), high, until
        self._upward = np.append(np.zeros(sum(shape)), 1.0)
        self.origin = -np.log(np.repeat(self._shape, self._shape))

    def __iter__(self) -> Iterator[Point]:
        start = np.append(self.origin, 0.0)
        first = self._point(start, self.equations(start, self._upward)[1])
        for point in chain([first], self.follow(first, loop.FIRST_STEP, MAX_LOGIT_STEPS)):
            yield point
            at_rest = point.precision >= self._high and point.speed < 1e-6
            if at_rest or point.precision >= min(
                self._until, loop.GREATEST_PRECISION / self._stakes
            ):
                self.ended = True
                return
        self.ended = point.precision >= self._high

    def longest_step(self, point: Point) -> float:
        return min(loop.LONGEST_STEP, _LONGEST_MOVE / max(point.speed, 1e-9))

    def shortest_step(self, point: Point) -> float:
        return point.resolution / 4 if point.precision >= self._high else loop.SHORTEST_STEP

    def advanced(self, point: Point, step: float) -> tuple[Point, float] | None:
        guess = point.position + step * point.tangent
        following = self._corrected(guess, point.metric * point.tangent)
        if not following or following.precision < 0:
            return None
        metric = (point.metric + following.metric) / 2
        turn = np.sqrt(metric @ (following.tangent - point.tangent) ** 2)
        drift = np.sqrt(metric @ (following.position - guess) ** 2) / max(step, point.resolution)
        # Tangents are scaled by the local metric, which itself changes by about the step.
        strain = float(max(turn - step, 2 * drift)) / loop.SHARPEST_TURN
        # A change of orientation is a jump to a neighbouring branch, unless it survives however
        # short the step. Then branches truly cross here, and this one goes straight on.
        jumped = following.orientation != point.orientation and step > point.resolution
        if strain > 1 or jumped:
            return None
        if following.precision > self._until:
            share = (self._until - point.precision) / (following.precision - point.precision)
            guess = point.position + share * (following.position - point.position)
            if following := self._corrected(guess, self._upward):
                following.position[-1] = self._until
        return (following, min(max(1.5 * strain, 0.5), 1.5)) if following else None

    def _corrected(self, position: Floats, normal: Floats) -> Point | None:
        """Newton's method within the plane through `position` that has this normal."""
        for _ in range(loop.CORRECTIONS):
            current_budget().check()
            if not position[:-1].max() < 1:
                break
            residual, jacobian = self.equations(position, normal)
            try:
                if np.abs(residual).max() <= 1e-11 + 4e-15 * self._stakes * abs(position[-1]):
                    return self._point(position, jacobian)
                position = position - np.linalg.solve(jacobian, residual)
            except np.linalg.LinAlgError:
                break
        return None

    def _point(self, position: Floats, jacobian: Floats) -> Point:
        totals = np.add.reduceat(np.exp(position[:-1]), np.cumsum(self._shape) - self._shape)
        position[:-1] -= np.repeat(np.log(totals), self._shape)
        tangent = np.linalg.solve(jacobian, self._upward)
        point = Point(position, tangent, np.linalg.slogdet(jacobian).sign, self._stakes)
        point.tangent[:] /= np.sqrt(point.metric @ point.tangent**2)
        return point

    @abstractmethod
    def equations(self, position: Floats, normal: Floats) -> tuple[Floats, Floats]:
        """The residual, which ends in 0, and the Jacobian, whose last row is `normal`."""


class Branch(Tracer):
    """The branch of a table whose payoffs have a range of at most 1.

    Args:
        stakes: Each player's, where they are far less than the range.
    """

    def __init__(
        self, tables: Floats | Expectation, until: float = np.inf, stakes: Floats | None = None
    ) -> None:
        self.expectation = tables if isinstance(tables, Expectation) else Expectation(tables)
        sizes = map(np.ptp, self.expectation.tables) if stakes is None else stakes.flat
        high = _HIGH_PRECISION / min(filter(None, sizes), default=1.0)
        super().__init__(
            self.expectation.shape, high, until, 1.0 if stakes is None else stakes.max()
        )

    def scores(self, values: Floats, slopes: Floats, precision: float) -> tuple[Floats, ...]:
        """Each action's log weight, with its derivatives by the probabilities and by λ."""
        return precision * values, precision * slopes, values

    def equations(self, position: Floats, normal: Floats) -> tuple[Floats, Floats]:
        """Log odds against each player's likeliest action, whose own row makes the total 1."""
        logs, precision = position[:-1], position[-1]
        profile, game = np.exp(logs), self.expectation
        scores, slopes, growth = self.scores(*game.linearized(profile), precision)
        likeliest = np.array([block.start + logs[block].argmax() for block in game.blocks])
        base, rows = likeliest[game.owner], np.arange(len(logs))
        residual = np.append(logs - logs[base] - (scores - scores[base]), 0.0)
        residual[likeliest] = np.add.reduceat(profile, game.starts) - 1
        jacobian = np.empty((len(position), len(position)))
        jacobian[:-1, :-1] = (slopes[base] - slopes) * profile
        jacobian[:-1, -1] = growth[base] - growth
        jacobian[rows, rows] += 1
        jacobian[rows, base] -= 1
        jacobian[base, rows] = profile
        jacobian[-1] = normal
        if self._stakes < 1:
            # The rows of actions that have died out are so large that they would drown the rest.
            sizes = np.append(1 + logs[base] - logs, 1.0)
            return residual / sizes, jacobian / sizes[:, None]
        return residual, jacobian


class BranchFrom(Branch):
    """The branch that starts at a given profile, to whose probabilities it adds the logit weights.

    It is short if that profile is nearly an equilibrium.
    """

    def __init__(self, expectation: Expectation, start: Floats) -> None:
        super().__init__(expectation)
        self.origin = np.log(start / expectation.totals(start))

    def scores(self, values: Floats, slopes: Floats, precision: float) -> tuple[Floats, ...]:
        return self.origin + precision * values, precision * slopes, values


class Path(NamedTuple):
    """A branch as far as it was traced.

    Attributes:
        positions: A row for each point, as in `Point`.
        stopped: The budget's reason, if it ended.
        tables: The payoffs in units of the stakes at its end, if those are known.
    """

    positions: Floats
    ended: bool
    stopped: str | None = None
    tables: Floats | None = None

    def limit(self, game: NormalForm) -> Floats:
        """The last profile, after Newton's polish."""
        profile = np.exp(self.positions[-1, :-1])
        if self.tables is None:
            return polished(game, profile)
        return Expectation(self.tables).polished(profile)[0]


def trace(game: NormalForm, weights: Floats | None = None, until: float = np.inf) -> Path:
    """The principal branch, up to a precision or to its limit.

    A branch that leads where the stakes are small is traced again, now that their size is known.

    Args:
        weights: Each player's range of payoffs, at most 1. By default all have equal stakes.
    """
    scale = 1.0 if weights is None else weights.reshape(-1, *[1] * len(weights))
    tables, size = game.normalized * scale, sum(game.shape)
    if size <= _KERNEL_ACTIONS and tables.size <= _KERNEL_PAYOFFS and not current_budget().stopped:
        rows, positions = tables.reshape(len(tables), -1), np.empty((_KERNEL_POINTS, size + 1))
        high = _HIGH_PRECISION / min(filter(None, rows.max(axis=1).tolist()), default=1.0)
        follow = loop.follow.over(250 * (size**3 // 2 + 3 * rows.size * len(rows)))
        pace, layout = (high, _LONGEST_MOVE, 0.0), loop.layout_of(game.shape)
        count, ended = follow(rows, layout, np.array([until]), pace, positions)
        if ended and not outlying(game, np.exp(positions[count - 1, :-1])):
            return Path(positions[:count], True, tables=game.normalized)
    branch = Branch(tables, until)
    assumed = np.ones([len(game.shape), *[1] * len(game.shape)])
    points: list[Point] = []

    def smaller_stakes(point: Point) -> tuple[Floats, Floats] | None:
        found = outlying(game, point.profile)
        return found if found and (found[1] < SMALL_STAKES * assumed).any() else None

    try:
        while True:
            found = None
            for point in branch:
                points.append(point)
                due = point.precision > _PRECISION_OF_OUTLIERS and len(points) % 32 == 0
                if due and (found := smaller_stakes(point)):
                    break
            if not (found := found or smaller_stakes(points[-1])):
                return Path(np.array([own.position for own in points]), bool(branch.ended))
            tables, assumed = found[0], np.minimum(found[1], assumed)
            scale = assumed.min() / assumed if weights is None else scale
            branch = Branch(tables * scale, until, assumed * scale)
            points.clear()
    except Stopped as stop:
        return Path(np.array([own.position for own in points]), False, str(stop))


def logit_equilibrium(game: NormalForm, tolerance: float | None) -> Search:
    """The limit of the principal logit branch, with each player's payoffs mapped onto [0, 1]."""
    check_actions(game)
    path = trace(game)
    if not (path.ended or path.stopped):
        return Search([], gap=LOST)
    profile = path.limit(game) if path.ended else np.exp(path.positions[-1, :-1])
    return single_answer(game, profile, tolerance, path.stopped)


@dataclass(frozen=True, kw_only=True)
class QuantalResponse:
    """The principal branch of logit quantal responses, in the order in which it is traced.

    The solution's one equilibrium is the first point with the `precision` asked for, or else the
    limit. Its `regret` is its regret as a Nash equilibrium. The path of a symmetric game stays
    symmetric. In JSON, ``path`` lists the points, each with ``precision`` and ``strategies``.

    Attributes:
        precisions: λ at each point, per unit of payoff. It falls where the branch bends back.
        probabilities: For each player, ``probabilities[player][point, action]``.
    """

    precisions: Floats
    probabilities: tuple[Floats, ...]


def quantal_response(
    game: NormalForm, *, precision: float | None = None, tolerance: float | None = None
) -> Solution[QuantalResponse]:
    """Trace logit quantal responses from uniform play (McKelvey and Palfrey 1995).

    The solution's one equilibrium is the response at the precision asked for, or else the Nash
    equilibrium that the path leads to. It has none if the path ended before that.

    Args:
        precision: End where λ first has this value, instead of going on to the limit. It is per
            unit of payoff, so doubling every payoff halves the λ of the same response.
        tolerance: The regret allowed at the limit; by default 1e-6 of each player's stakes.

    Example:
        >>> game = NormalForm([[[3, 0], [2, 2]], [[3, 2], [0, 2]]])
        >>> round(quantal_response(game, precision=1).equilibria[0].strategies[0][0], 4)
        0.1958
    """
    if precision is not None:
        precision = real_number("The precision", precision, 0)
    check_actions(game)
    ranges = [high - low for low, high in game.bounds]
    unit = max(*ranges, Fraction(1, 10**290)) if any(ranges) else Fraction(1)
    weights = np.array([float(own / unit) for own in ranges])
    until = np.inf if precision is None else precision * float(unit)
    positions, ended, stopped, _ = traced = trace(game, weights, until)

    precisions, path = positions[:, -1] / float(unit), np.exp(positions[:, :-1])
    ends, gap = [], ""
    if not ended:
        gap = "The path was stopped before its end." if stopped else LOST
    elif precision is not None and positions[-1, -1] == until:
        ends, precisions[-1] = [as_profile(game.shape, path[-1])], precision
    else:
        search = single_answer(game, traced.limit(game), tolerance)
        ends, gap = list(search.profiles), search.gap
    probabilities = tuple(path[:, block] for block in blocks(game.shape))
    return Solution(
        game=game,
        concept="quantal-response",
        method="logit",
        details=QuantalResponse(precisions=precisions, probabilities=probabilities),
        equilibria=tuple(assessed(game, end) for end in ends),
        gap=gap,
        stopped=stopped,
        settings={"precision": precision, "tolerance": tolerance},
    )
