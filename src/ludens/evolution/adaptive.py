"""Adaptive dynamics: a trait moves by small mutations in the direction that selection favours.

A mutant's fitness is its payoff among residents less a resident's. Where its slope in the mutant's
trait vanishes lies a singular point, classed as by Geritz, Kisdi, Meszéna and Metz (1998).
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np

from ludens.equilibria.continuous.adjustment import FAR, Terrain
from ludens.equilibria.continuous.groups import Flat, like_twins, playing_alike
from ludens.games.continuous import ContinuousGame
from ludens.games.formulas.derivatives import derivative
from ludens.games.formulas.evaluation import floats
from ludens.games.numbers import Floats
from ludens.results import Result
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.limits.evolution import MAX_SEARCHED_TRAITS

ADAPTIVE = "adaptive"
CONTINUOUSLY_STABLE, BRANCHING = "continuously stable strategy", "branching point"
GARDEN_OF_EDEN, REPELLER, DEGENERATE = "Garden of Eden", "repeller", "degenerate"
END = "end of the set"

_SCAN, _HALVINGS, _PROBES = 16, 60, 48
# Shares of a trait's size: a step to the other side of a kink, and one that leaves rounding behind.
_BESIDE, _AWAY = 1e-10, 1e-5
_FLAT = 1e-7
_TRIES = 24


@dataclass(frozen=True)
class RestPoint:
    """Traits at which selection stops. A test is None where it needs higher derivatives.

    Attributes:
        at_end: Whether selection only stops since it presses each trait against an end of its set.
        convergence_stable: Whether populations nearby evolve towards it; for several traits, when
            all mutate equally fast.
        evolutionarily_stable: Whether every nearby mutant does worse than the residents.
        nash: Whether no mutant does better, however far from the residents.
    """

    traits: Mapping[str, float]
    at_end: bool
    convergence_stable: bool | None
    evolutionarily_stable: bool | None
    nash: bool

    @property
    def kind(self) -> str:
        if self.at_end:
            return END
        if self.convergence_stable is None or self.evolutionarily_stable is None:
            return DEGENERATE
        if self.convergence_stable:
            return CONTINUOUSLY_STABLE if self.evolutionarily_stable else BRANCHING
        return GARDEN_OF_EDEN if self.evolutionarily_stable else REPELLER


@dataclass(frozen=True, kw_only=True, eq=False)
class Adaptation(Result):
    """How real-valued traits evolve.

    Identical players form one population, named by the first one's moves. A trait starts a tenth of
    the way up its range unless a start is given. A generation has no natural length, and a
    selection of 2 doubles the pace. The JSON has ``traits``, ``singular_points`` and the ``ends``
    of ranges at which selection stops; its ``counts`` are empty. The figures are ``traits`` and
    ``invasibility``.

    Attributes:
        history: ``[generation, trait]``, the residents' values.
        rest_points: Those that a search found, which may not be all; None if it was stopped.
        singular_points: Those of them that are not at an end of a range. The `kind` of one that is
            convergence stable is a continuously stable strategy if it is also evolutionarily
            stable, and else a branching point. Any other is a Garden of Eden if it is
            evolutionarily stable, and else a repeller.
        stretches: For one trait, the ranges throughout which selection stands still.
        reached: The rest point at which the `history` ends, if it does.

    Example:
        >>> from ludens import evolve
        >>> evolved = evolve(game="examples/snowdrift.game:b2=-0.5,b1=3.4,c2=-1.5,c1=4")
        >>> [(point.traits, point.kind) for point in evolved.singular_points], evolved.final
        ([({'x': 0.6}, 'repeller')], {'x': 0.0})
    """

    game: ContinuousGame
    terrain: Terrain
    names: Sequence[str]
    history: Floats
    rest_points: Sequence[RestPoint] | None = None
    stretches: Sequence[tuple[float, float]] = ()
    reached: RestPoint | None = None
    dynamics: str = ADAPTIVE

    @property
    def singular_points(self) -> list[RestPoint]:
        """The `rest_points` that are not merely at the end of a set."""
        return [own for own in self.rest_points or () if not own.at_end]

    @property
    def traits(self) -> dict[str, list[float]]:
        """Each trait's values, generation 0 first."""
        return dict(zip(self.names, self.history.T.tolist(), strict=True))

    @property
    def final(self) -> dict[str, float]:
        """Each trait's value in the last generation."""
        return dict(zip(self.names, self.history[-1].tolist(), strict=True))

    def invasion_fitness(self, residents: Floats, mutants: Floats) -> Floats:
        """``[mutant, resident]``, for one trait."""
        own = self.terrain.payoff(0, residents[None], {0: mutants[:, None]})
        return own - self.terrain.payoff(0, residents[None])

    def summary(self) -> str:
        """Where the traits go, in a few sentences."""
        return self._view.summary()

    def __repr__(self) -> str:
        return f"<Adaptation of {', '.join(self.names)} in {self.game!r}>"


def populations_of(game: ContinuousGame) -> Terrain | None:
    """A mover for each population, or None unless all choose real numbers at once."""
    whole = game.description
    if whole.is_endless or not game.is_simultaneous:
        return None
    return Terrain.of(
        playing_alike(whole) if whole.groups else Flat(whole, whole, like_twins(whole))
    )


def adapt(
    game: ContinuousGame, terrain: Terrain, start: Mapping[str, Any], generations: int, pace: float
) -> Adaptation:
    """Under the current budget. A trait that has no start begins a tenth of the way up its set."""
    names = [own.partition(" ")[0] for own in terrain.game.names]
    low, high = terrain.game.ends.T
    usual = np.where(np.isfinite(low), low, np.minimum(high, 5) - 5) + terrain.widths / 10
    first = terrain.checked(
        {
            row: start.get(own, value)
            for row, own, value in zip(terrain.game.names, names, usual.tolist(), strict=True)
        }
    )
    history, selection = [first], _Selection(terrain, names)
    result = Adaptation(game=game, terrain=terrain, names=names, history=first[None])
    with suppress(Stopped), np.errstate(all="ignore"):
        for point in selection.path(first, generations, pace):
            history.append(point)
        if len(names) == 1:
            rests, stretches = selection.scanned()
            result = replace(result, stretches=stretches)
        else:
            rests = selection.searched(history[-1])
        points = [selection.classed(own) for own in rests]
        ends = (
            p
            for p, own in zip(points, rests, strict=True)
            if selection.is_near(own, history[-1], 1e-3)
        )
        result = replace(result, rest_points=points, reached=next(ends, None))
    stopped = current_budget().stopped if result.rest_points is None else None
    return replace(result, history=np.array(history), stopped=stopped)


class _Selection:
    def __init__(self, terrain: Terrain, names: Sequence[str]) -> None:
        self.terrain, self.game, self.names = terrain, terrain.game, names
        self.low, self.high = self.game.ends.T

    def _size(self, profile: Floats) -> Floats:
        return (np.abs(profile).T + 1e-3 * self.terrain.widths).T

    def is_near(self, first: Floats, second: Floats, share: float) -> bool:
        return bool((np.abs(first - second) <= share * self._size(first)).all())

    def _slopes(self, profile: Floats, row: int, share: float) -> Floats:
        """Those of the fitness of mutants just below the residents, and just above."""
        mutants = profile[row] + share * self._size(profile)[row] * np.array([[-1], [1]])
        values = {**self.game.values(profile), self.game.names[row]: mutants}
        return np.nan_to_num(
            floats([self.game.slopes[row]], values)[0] + 0 * mutants, posinf=FAR, neginf=-FAR
        )

    def gradient(self, profile: Floats) -> Floats:
        """At a kink, such as the least of all efforts has, each side's mutants count for it."""
        if len(profile) > MAX_SEARCHED_TRAITS:
            # So many can afford only the slopes at the residents, which share their sums.
            slopes = np.nan_to_num(self.game.gradient(profile), posinf=FAR, neginf=-FAR)
            return slopes * np.where(
                slopes < 0, (self.low < profile.T).T, (self.high > profile.T).T
            )
        found = []
        for row, own in enumerate(profile):
            below, above = self._slopes(profile, row, _BESIDE)
            down, up = (
                below.clip(max=0) * (own > self.low[row]),
                above.clip(0) * (own < self.high[row]),
            )
            found.append(down + up)
        return np.array(found)

    def path(self, point: Floats, generations: int, pace: float) -> Iterator[Floats]:
        """The canonical equation, by Heun's method. Time runs slower where that needs tiny steps.

        At a pace of 1, the usual selection moves a trait by an eighth of its set in a generation.
        """
        widths = self.terrain.widths
        usual = np.abs(self.gradient(self.terrain.profiles(_PROBES))).T / widths
        span = step = pace / 8 / (np.median(usual[usual > 0]) if usual.any() else 1)
        here, is_moving = self.gradient(point[:, None])[:, 0], True
        for _ in range(generations):
            current_budget().check()
            left, before = span, point
            for _ in range(_TRIES * is_moving):
                step = min(step, left, 0.02 * (self._reach(point) / np.abs(here)).min())
                there = self.gradient(self.game.clipped(point + step * here)[:, None])[:, 0]
                stops = np.abs(there) == 0
                if np.linalg.norm((there - here) * ~stops) > 0.2 * np.linalg.norm(here):
                    step /= 2
                    continue
                point = self.game.clipped(point + step * np.where(stops, here, (here + there) / 2))
                here, left, step = self.gradient(point[:, None])[:, 0], left - step, 1.5 * step
                if left <= 0 or not here.any():
                    break
            is_moving = is_moving and bool(here.any()) and np.abs(point).max() < FAR
            is_moving = is_moving and (left > 0 or not self.is_near(point, before, 1e-12))
            yield point

    def _reach(self, point: Floats) -> Floats:
        return np.maximum(self.terrain.widths, np.abs(point))

    def scanned(self) -> tuple[list[Floats], list[tuple[float, float]]]:
        """Where one trait's selection changes sign or stops, and the ranges where there is none."""
        coarse = self.game.scan(0)
        points = np.unique(np.linspace(coarse[:-1], coarse[1:], _SCAN + 1))
        if np.isfinite(self.low[0]):
            # In a crowd, all that matters can happen very near the low end.
            near = self.low[0] + (points[1] - points[0]) * np.geomspace(1e-6, 1, 64)
            points = np.unique(np.r_[points, near])
        points = points[np.isfinite(self.terrain.payoff(0, points[None]))]
        signs = np.sign(self.gradient(points[None])[0])
        rests, stretches = [], []
        for sign, run in groupby(range(len(points)), signs.__getitem__):
            first, last = (places := list(run))[0], places[-1]
            if sign and last + 1 < len(points) and signs[last + 1]:
                rests.append(self._edge(points[last], points[last + 1]))
            elif not sign and last - first < 2:
                rests.append(points[first])
            elif not sign:
                low = self._edge(points[first], points[max(first - 1, 0)])
                stretches.append(
                    (low, self._edge(points[last], points[min(last + 1, len(points) - 1)]))
                )
        return [np.array([own]) for own in rests], stretches

    def _edge(self, inside: float, outside: float) -> float:
        """Where the sign of selection stops being the one that it has `inside`."""
        sign = np.sign(self.gradient(np.array([[inside]])))
        for _ in range(_HALVINGS // 4):
            points = np.linspace(inside, outside, 17)
            change = int((np.sign(self.gradient(points[None])) != sign).argmax()) or 16
            inside, outside = points[change - 1 : change + 1]
        return float(f"{inside:.9g}") if abs(inside) > 1e-12 * self.terrain.widths[0] else 0.0

    def searched(self, last: Floats) -> list[Floats]:
        """By Newton's method from many starts."""
        found: list[Floats] = []
        starts = self.terrain.profiles(_PROBES * (len(last) <= MAX_SEARCHED_TRAITS))
        for point in filter(np.size, map(self.game.newton, [last, *starts.T])):
            is_new = not any(self.is_near(point, own, 1e-4) for own in found)
            if is_new and np.isfinite(self.terrain.payoff(0, point[:, None])).all():
                found.append(np.where(np.abs(point) < 1e-9 * self.terrain.widths, 0, point))
        return sorted(found, key=tuple)

    def classed(self, point: Floats) -> RestPoint:
        profile = point[:, None]
        slopes, usual = self.game.gradient(profile)[:, 0], self._usual(point)
        pressed = ((point <= self.low) & (slopes < -_FLAT * usual)) | (
            (point >= self.high) & (slopes > _FLAT * usual)
        )
        return RestPoint(
            dict(zip(self.names, point.tolist(), strict=True)),
            bool(pressed.all()),
            self._attracts(point, ~pressed),
            self._resists(point, ~pressed),
            bool(self.terrain.is_equilibrium(profile, self.terrain.gains(profile))[0]),
        )

    def _usual(self, point: Floats) -> Floats:
        """The size of each slope a little way off."""
        around = point[:, None] + 0.1 * self._size(point)[:, None] * np.array([-1, 1])
        return np.abs(self.gradient(self.game.clipped(around))).max(axis=1)

    def _attracts(self, point: Floats, is_free: Any) -> bool | None:
        if len(point) == 1:
            around = self.game.clipped(
                point + 100 * _AWAY * self._size(point) * np.array([[-1, 1]])
            )
            sides = (np.sign(self.gradient(around)) * np.sign(point - around))[around != point]
            return bool((sides > 0).all()) if sides.all() else None
        jacobian = self.terrain.jacobian(point)[np.ix_(is_free, is_free)]
        return _is_negative(
            np.linalg.eigvals(jacobian).real, 1e-6 * np.abs(jacobian).max(initial=0)
        )

    def _jumps_up(self, point: Floats, mover: int) -> bool:
        """Whether the least mutation gains much, as when it wins a contest that nobody enters."""
        profile = point[:, None]
        paid, steps = self.terrain.payoff(mover, profile), _BESIDE * self._size(point)
        for row in self.terrain.rows[mover]:
            mutants = (point[row] + steps[row] * np.array([[-1], [1]])).clip(*self.game.ends[row])
            if (
                self.terrain.payoff(mover, profile, {row: mutants}) - paid > 1e-3 * (1 + abs(paid))
            ).any():
                return True
        return False

    def _resists(self, point: Floats, is_free: Any) -> bool | None:
        """By the curvature of each mutant's fitness, or by its slopes where it has a kink."""
        found, values = [], self.game.values(point)
        scale = np.abs(self.terrain.jacobian(point)).max()
        for mover, rows in enumerate(self.terrain.rows):
            if self._jumps_up(point, mover):
                return False
            if len(rows := [row for row in rows if is_free[row]]) == 1:
                below, above = self._slopes(point[:, None], rows[0], _AWAY)[:, 0]
                curvatures = (above - below) / (2 * _AWAY * self._size(point)[rows])
            else:
                second = [
                    derivative(self.game.slopes[a], self.game.names[b]) for a in rows for b in rows
                ]
                hessian = np.nan_to_num(np.reshape(floats(second, values), (len(rows),) * 2))
                curvatures = np.linalg.eigvalsh(hessian)
            found += list(curvatures)
        return _is_negative(np.array(found), _FLAT * scale)


def _is_negative(values: Floats, rounding: float) -> bool | None:
    """Whether all are below zero; None if none is above it, and some are zero."""
    if (values > rounding).any():
        return False
    return True if (values < -rounding).all() else None
