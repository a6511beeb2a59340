"""Every pure equilibrium and some mixed ones, by an interior-point homotopy and Newton's method.

The game is taken as `Adversaries`. With w a point inside the simplices, let everyone maximise
``(1 - t) * value + t * sum(w log z)``. At t = 1 the only equilibrium is w. For almost every w a
smooth path of equilibria leads from there to t = 0, however tied the payoffs are, and at t nobody
can gain more than about t. Floats that it ends in are turned into guesses at their fractions.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from ludens.equilibria.typed.adversaries import Adversaries, Array, unknowns
from ludens.equilibria.typed.backtracking import list_pure
from ludens.equilibria.typed.criteria import TypedProfile, by_player
from ludens.equilibria.typed.listing import ALL_PURE, Claim, TypedListing
from ludens.games.numbers import Floats
from ludens.games.typed import TypedGame
from ludens.numerics.continuation import Curve
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.typed import MAX_REFINED_PAYOFFS, MAX_UNKNOWNS

_MAX_PATH_STEPS = 3_000
_MAX_NEWTON_STEPS = 40
_SHORTEST_STEP, _FIRST_STEP, _LONGEST_STEP = 1e-9, 0.1, 8.0
_FIRST_STOP, _LAST_STOP = 1e-3, 1e-12
_CONVERGED = 2e-14


def path_points(system: Adversaries, start: Floats) -> Iterator[Floats]:
    """Points ever nearer the path's end, until it is reached or lost.

    The unknowns are the logarithms of the probabilities, each owner's value, and log t. In those
    the path straightens as t falls, so that few steps are needed.
    """
    size, owners = system.membership.shape
    here = np.concatenate([np.log(start), np.zeros(owners + 1)])
    heading = -np.eye(1, len(here), len(here) - 1)[0]
    if (first := _corrected(system, start, here, heading)) is None:
        return
    stop = _FIRST_STOP
    for point in _Path(system, start).follow(first, _FIRST_STEP, _MAX_PATH_STEPS):
        if (t := np.exp(point.position[-1])) < stop:
            yield system.normalized(np.exp(point.position[:size]))
            if (stop := t / 30) < _LAST_STOP:
                return


class _Point(NamedTuple):
    """`side` is the sign of the determinant, and `error` how far off the prediction was."""

    position: Floats
    heading: Floats
    side: float
    error: float


class _Path(Curve[_Point]):
    retreat = 3.0

    def __init__(self, system: Adversaries, start: Floats) -> None:
        self._system, self._start = system, start

    def advanced(self, point: _Point, step: float) -> tuple[_Point, float] | None:
        guess = point.position + step * point.heading
        found = _corrected(self._system, self._start, guess, point.heading)
        # A change of side shows a jump to another path.
        if found is None or found.side == -point.side or found.heading @ point.heading < 0.8:
            return None
        return found, 0.5 if found.error < 0.1 else 1

    def longest_step(self, point: _Point) -> float:
        return _LONGEST_STEP

    def shortest_step(self, point: _Point) -> float:
        return _SHORTEST_STEP


def _corrected(system: Adversaries, start: Floats, guess: Floats, heading: Floats) -> _Point | None:
    """The path's point across from a guess."""
    size, members = len(start), system.membership
    here, allowed = guess, 0.5
    for _ in range(6):
        current_budget().check()
        point, t = np.exp(here[:size]), np.exp(here[-1])
        values, slopes = system.linearized(point)
        pull = start / point
        matrix = np.zeros((len(here), len(here)))
        matrix[:size, :size] = (1 - t) * slopes * point - np.diag(t * pull)
        matrix[:size, size:-1], matrix[:size, -1] = -members, t * (pull - 1 - values)
        matrix[size:-1, :size], matrix[-1] = members.T * point, heading
        sides = np.zeros((len(here), 2))
        sides[:size, 0] = (1 - t) * values + t * (pull - 1) - members @ here[size:-1]
        sides[size:-1, 0], sides[-1, 1] = point @ members - 1, 1
        try:
            move, tangent = np.linalg.solve(matrix, sides).T
        except np.linalg.LinAlgError:
            return None
        if not (length := np.abs(move).max()) < allowed:
            return None
        here, allowed = here - move, length / 2
        if length < 1e-4:
            error = float(np.abs(here - guess).max())
            side = np.linalg.slogdet(matrix)[0]
            return _Point(here, tangent / np.linalg.norm(tangent), side, error)
    return None


def settled(system: Adversaries, point: Floats, fixed: Sequence[int] = ()) -> Floats | None:
    """An equilibrium near the point that leaves the `fixed` entries alone, by Newton's method.

    ``z + s - hypot(z, s)`` is zero just when a probability z and its shortfall s are not
    negative and one of them is zero (Fischer and Burmeister), so no support has to be guessed.
    """
    size, members = len(point), system.membership

    def residual(here: Floats, values: Floats) -> Floats:
        own, short = here[:size], members @ here[size:] - values
        return np.concatenate([own + short - np.hypot(own, short), own @ members - 1])

    here = np.concatenate([point, (point * system.values(point)) @ members])
    free = np.delete(np.arange(len(here)), list(fixed))
    for _ in range(_MAX_NEWTON_STEPS):
        current_budget().check()
        point = here[:size]
        values, slopes = system.linearized(point)
        wrong = residual(here, values)
        if np.abs(wrong).max() < _CONVERGED * max(1, np.abs(slopes).max() / 10):
            return system.normalized(np.where(point > 1e-12, point, 0.0))
        short = members @ here[size:] - values
        radius = np.hypot(point, short) + 1e-300
        by_short = (1 - short / radius)[:, None]
        matrix = np.block(
            [
                [np.diag(1 - point / radius) - by_short * slopes, by_short * members],
                [members.T, np.zeros((members.shape[1],) * 2)],
            ]
        )
        move = np.zeros(len(here))
        move[free] = np.linalg.lstsq(matrix[:, free], -wrong, rcond=1e-11)[0]
        for share in 0.5 ** np.arange(6):
            trial = here + share * move
            trial[:size] = trial[:size].clip(0, 2)
            after = residual(trial, system.values(trial[:size]))
            if np.linalg.norm(after) < (1 - share / 10) * np.linalg.norm(wrong):
                break
        else:
            return None
        here = trial
    return None


_TIE, _SINGULAR = 1e-9, 1e-8
_BITS = 400


class Equations:
    """Near an equilibrium: the best choices tie, and each owner's probabilities sum to 1.

    The unknowns are the probabilities at `free`, and each owner's value.
    """

    def __init__(self, system: Adversaries, point: Floats, pins: dict[int, Fraction]) -> None:
        self.system, self.point, self.pins = system, point, pins
        self._values, slopes = system.linearized(point)
        members = system.membership
        self.tied = np.flatnonzero(system.shortfalls(self._values) < _TIE)
        self.free = np.setdiff1d(np.flatnonzero(point), list(pins))
        self.matrix = np.block(
            [
                [slopes[np.ix_(self.tied, self.free)], -members[self.tied]],
                [members[self.free].T, np.zeros((members.shape[1],) * 2)],
            ]
        )

    def loose_entry(self) -> int | None:
        """A type's probability that can move while the equations hold, if there is one."""
        _, spectrum, directions = np.linalg.svd(self.matrix)
        own = self.free[self.free < self.system.played]
        freedom = np.linalg.norm(directions[(spectrum > _SINGULAR).sum() :, : len(own)], axis=0)
        return int(own[freedom.argmax()]) if freedom.max(initial=0) > 1e-5 else None

    def pinned(self) -> "Equations":
        """On a continuum, a point that simple values of some probabilities single out."""
        here = self
        while (entry := here.loose_entry()) is not None:
            near = Fraction(here.point[entry])
            for value in dict.fromkeys(map(near.limit_denominator, (1, 2, 4, 10, 100, 10**4))):
                start, pins = here.point.copy(), {**here.pins, entry: value}
                start[entry] = value
                if (moved := settled(self.system, start, list(pins))) is not None:
                    here = Equations(self.system, moved, pins)
                    break
            else:
                break
        return here

    def guesses(self) -> Iterator[Array]:
        """The types' probabilities as fractions: simple ones, and then long ones."""
        own = self.point[: self.system.played]
        simple = np.array([Fraction(chance).limit_denominator(10**4) for chance in own])
        if np.abs(simple - own).max() < 1e-5:
            yield simple
        if self.system.game.payoffs.size <= MAX_REFINED_PAYOFFS and (fine := self._refined()):
            long = [chance.limit_denominator(2 ** (_BITS // 2 - 30)) for chance in fine]
            # An irrational number would use nearly all the digits that it is allowed.
            if max(chance.denominator for chance in long) < 2 ** (_BITS // 2 - 50):
                yield np.array(long)

    def _refined(self) -> list[Fraction] | None:
        """Newton's method with exact residuals, each step of which adds some ten digits."""
        system, inverse = self.system, np.linalg.pinv(self.matrix, rcond=_SINGULAR)
        point = np.array([self.pins.get(k, Fraction(p)) for k, p in enumerate(self.point)])
        levels = np.array([Fraction(v) for v in (self.point * self._values) @ system.membership])
        before = np.inf
        while True:
            current_budget().check()
            ties = (system.values(point) - levels[system.owner])[self.tied]
            sums = np.add.reduceat(point, system.starts) - 1
            wrong = np.concatenate([ties, sums]).astype(np.float64)
            if (error := np.abs(wrong).max()) < 2.0**-_BITS:
                return list(point[: system.played])
            if error > before / 100:
                return None
            move = np.array([Fraction(each) for each in inverse @ wrong])
            point[self.free] -= move[: len(self.free)]
            levels, before = levels - move[len(self.free) :], error


_MAX_PATHS = 30
# Newton's method starts from this many points, and from fewer as the unknowns pass `_FEW`.
_STARTS, _FEW = 24, 50
_SAME, _DUST = 1e-6, 1e-4


def pure_and_mixed(game: TypedGame, listing: TypedListing) -> Claim:
    """A path leads to one equilibrium. Newton's method also finds those to which no path leads."""
    size = unknowns(game, listing.concept)
    if size > MAX_UNKNOWNS:
        limit = f"that takes {size:,} unknowns, and the limit is {MAX_UNKNOWNS:,}"
        return Claim(
            "pure", gap=f"{_pure(game, listing)} Mixed equilibria were not sought: {limit}."
        )
    current_budget().report("Seeking mixed equilibria")
    search = _Search(game, listing)
    # The path goes first, because it is sure to give something and the other searches are not.
    for _ in range(_MAX_PATHS):
        search.follow_path()
        if listing.equilibria:
            break
    starts = min(_STARTS, _STARTS * _FEW**2 // size**2)
    # Newton's method keeps a start's symmetry. These go before pure ones can fill the list.
    if listing.alike != list(range(len(game.players))):
        for start in search.symmetric_points(max(starts, 4)):
            search.try_newton(start)
    pure = _pure(game, listing)
    for _ in range(starts):
        search.try_newton(search.random_point(spread=1.0))
    return Claim("homotopy", gap=f"{pure} The search for mixed equilibria is not exhaustive.")


def _pure(game: TypedGame, listing: TypedListing) -> str:
    current_budget().report("Listing pure equilibria")
    every = list_pure(game, listing)
    return ALL_PURE if every else "Not every pure profile could be tried."


class _Search:
    def __init__(self, game: TypedGame, listing: TypedListing) -> None:
        self._system, self._listing = Adversaries(game, listing.concept), listing
        # A fixed seed keeps the answer a function of the game.
        self._generator = np.random.default_rng(0)
        self._seen: list[Floats] = []
        self._continua: set[bytes] = set()

    def random_point(self, spread: float) -> Floats:
        draws = self._generator.normal(0, spread, len(self._system.owner))
        return self._system.normalized(np.exp(draws))

    def symmetric_points(self, count: int) -> Iterator[Floats]:
        """Players who can trade places play alike. Wide spreads leave some types nearly pure."""
        system, game = self._system, self._system.game
        for turn in range(2 * count):
            point = np.ones(len(system.owner))
            draws = [
                self._generator.normal(0, 1 + turn % 3, size * len(own))
                for size, own in zip(game.shape, game.possible, strict=True)
            ]
            point[: system.played] = np.exp(np.concatenate([draws[k] for k in self._listing.alike]))
            yield system.normalized(point)

    def follow_path(self) -> None:
        last = None
        for last in path_points(self._system, self.random_point(spread=0.3)):
            if self.try_newton(last):
                return
        if last is not None and not self._listing.equilibria:
            self._offer(last)

    def try_newton(self, start: Floats) -> bool:
        """Whether an equilibrium was reached, which is listed if it is a new one."""
        if (point := settled(self._system, start)) is None:
            return False
        # At a multiple root, probabilities that should be zero are only small.
        if (dust := point < _DUST)[point > 0].any():
            start = self._system.normalized(np.where(dust, 0.0, point))
            swept = settled(self._system, start, np.flatnonzero(dust).tolist())
            point = point if swept is None else swept
        if self._is_known(point):
            return True
        equations = Equations(self._system, point, {})
        if equations.loose_entry() is not None:
            # One point of a continuum stands for the rest.
            if (used := (point[: self._system.played] > 0).tobytes()) in self._continua:
                return True
            self._continua.add(used)
            equations = equations.pinned()
            if self._is_known(equations.point):
                return True
        if not (any(map(self._offer, equations.guesses())) or self._offer(equations.point)):
            return False
        self._seen.append(equations.point[: self._system.played])
        return True

    def _is_known(self, point: Floats) -> bool:
        return any(np.abs(point[: len(own)] - own).max() < _SAME for own in self._seen)

    def _offer(self, point: Array) -> bool:
        system = self._system
        cuts = system.starts[(system.starts > 0) & (system.starts < system.played)]
        strategies: list[Any] = [tuple(x.tolist()) for x in np.split(point[: system.played], cuts)]
        if point.dtype == object and any(sum(own) != 1 or min(own) < 0 for own in strategies):
            return False
        profile: TypedProfile = by_player(system.game, strategies)
        return self._listing.offer(profile) is not None
