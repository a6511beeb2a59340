"""Pure equilibria of moves made at once, in floating point, where algebra gives out.

Candidates come from best replies and from Newton's method on the first-order conditions. Interval
arithmetic then bounds what each player could gain anywhere in its set.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from ludens.equilibria.continuous.best_replies import Mover
from ludens.equilibria.continuous.groups import Flat
from ludens.games.description import Interval as Reals
from ludens.games.description import Move
from ludens.games.formulas import Formula, number, rounded, substituted
from ludens.games.formulas.derivatives import derivative
from ludens.games.formulas.evaluation import floats
from ludens.games.formulas.formula import truth
from ludens.games.numbers import Floats
from ludens.numerics.intervals import Interval, maximum_bound
from ludens.runtime.budget import current_budget

_SCAN, _ZOOM, _ZOOMS = 257, 17, 13
_STARTS, _FEW_STARTS, _MANY = 12, 2, 12
_ROUNDS, _NEWTON_STEPS = 40, 60
_STEP_LENGTHS = 0.5 ** np.arange(12)
# A set with no end is scanned from the smallest of these distances to the largest.
_NEAREST, _FARTHEST = 1e-6, 1e9
_SAME = 1e-6


def float_ends(move: Move) -> Interval:
    """Those of a set of real numbers that depends on nothing."""
    assert isinstance(move.among, Reals)
    ends = ((move.among.low, -math.inf), (move.among.high, math.inf))
    return Interval(*(float(rounded(end)) if end else missing for end, missing in ends))


class FloatGame:
    """Real choices from fixed sets, made at once. A profile has a row for each of `names`."""

    def __init__(self, movers: Sequence[Mover], twins: Mapping[str, str]) -> None:
        self.movers, self.twins = movers, twins
        self.names = [move.name for mover in movers for move in mover.moves]
        self.payoffs = [mover.payoff for mover in movers for _ in mover.moves]
        self.ends = np.array([float_ends(move) for mover in movers for move in mover.moves])

    @classmethod
    def of(cls, flat: Flat) -> "FloatGame | None":
        """None if there is chance, an order, an unmade move, or a finite or changing set."""
        if flat.whole.is_endless or any(
            own.is_draw or own.needs or own.knows or not own.is_real or not truth(own.when)
            for own in flat.game.moves
        ):
            return None
        game = flat.subgame
        movers = [
            Mover(position, moves, game.payoffs[position])
            for position, player in enumerate(game.players)
            if (
                moves := tuple(
                    own
                    for own in game.choices
                    if own.owner == player and own.name not in flat.twins
                )
            )
        ]
        return cls(movers, flat.twins)

    @cached_property
    def slopes(self) -> list[Formula]:
        return list(map(derivative, self.payoffs, self.names))

    def values(self, profile: Any) -> dict[str, Any]:
        own = dict(zip(self.names, profile, strict=True))
        return own | {twin: own[name] for twin, name in self.twins.items()}

    def gradient(self, profile: Floats) -> Floats:
        """The slope of each mover's payoff in its own choice."""
        return np.array(
            np.broadcast_arrays(profile[0], *floats(self.slopes, self.values(profile)))[1:]
        )

    def clipped(self, profile: Floats) -> Floats:
        return np.clip(profile.T, *self.ends.T).T

    def scan(self, row: int) -> Floats:
        low, high = self.ends[row]
        if math.isfinite(low) and math.isfinite(high):
            return np.linspace(low, high, _SCAN)
        far = np.geomspace(_NEAREST, _FARTHEST, _SCAN)
        centre = low if math.isfinite(low) else high if math.isfinite(high) else 0
        return np.unique(np.clip(centre + np.concatenate([-far, [0], far]), low, high))

    def best_reply(self, row: int, profile: Floats, own: Mapping[str, Any] | None = None) -> Floats:
        """For each column of the profile, the best of a scan of the set, zoomed in on.

        Args:
            own: Values for the mover's other choices, which its twins do not copy.
        """
        values, columns = {**self.values(profile), **(own or {})}, np.arange(profile.shape[1])
        points = self.scan(row)[:, None] + np.zeros(len(columns))
        for _ in range(_ZOOMS):
            (payoffs,) = floats([self.payoffs[row]], {**values, self.names[row]: points})
            best = np.nan_to_num(payoffs + 0 * points, nan=-np.inf).argmax(axis=0)
            found = points[best, columns]
            low, high = (points[np.clip(best + k, 0, len(points) - 1), columns] for k in (-1, 1))
            points = np.linspace(low, high, _ZOOM)
        return found

    def starts(self, count: int, generator: np.random.Generator) -> Floats:
        """Random profiles, some of them small, since in a crowd each choice often is."""
        low, high = self.ends.T[:, :, None]
        origin = np.where(np.isfinite(low), low, np.where(np.isfinite(high), high - 10, -5))
        width = np.where(np.isfinite(high - low), high - low, 10)
        scales = np.resize([1 / (1 + len(low) + len(self.twins)), 1, 1], count)
        return origin + width * scales * generator.random((len(low), count))

    def candidates(self) -> Iterator[Floats]:
        is_large = len(self.names) > _MANY
        starts = self.starts(_FEW_STARTS if is_large else _STARTS, np.random.default_rng(0))
        yield from filter(np.size, map(self.newton, starts.T))
        for turn in range(_ROUNDS // 10 if is_large else _ROUNDS):
            current_budget().check()
            before = starts.copy()
            for row in range(len(starts)):
                starts[row] += (self.best_reply(row, starts) - starts[row]) / (1 + turn % 2)
            if np.allclose(before, starts, rtol=1e-7, atol=1e-12):
                break
        for profile in starts.T:
            yield from filter(np.size, [self.newton(profile), profile])

    def _residual(self, profile: Floats) -> Floats:
        """Fischer and Burmeister's function: zero where the first-order conditions hold."""
        low, high = self.ends.T[:, :, None]
        pull = -np.nan_to_num(self.gradient(profile), nan=1e9, posinf=1e9, neginf=-1e9)
        for gap, side in ((high - profile, -1), (profile - low, 1)):
            room = np.where(np.isfinite(gap), gap, 0)
            pull = np.where(np.isfinite(gap), pull + side * (room - np.hypot(room, pull)), pull)
        return pull

    def newton(self, profile: Floats) -> Floats:
        """The point that it converges to, or an empty array."""
        for _ in range(_NEWTON_STEPS):
            current_budget().check()
            steps = 1e-7 * (np.abs(profile) + 1e-3) * np.where(profile < self.ends[:, 1], 1, -1)
            residuals = self._residual(profile[:, None] + np.c_[0 * steps, np.diag(steps)])
            here, jacobian = residuals[:, 0], (residuals[:, 1:] - residuals[:, :1]) / steps
            try:
                step = np.linalg.solve(jacobian, -here)
            except np.linalg.LinAlgError:
                step = -here
            trials = self.clipped(profile[:, None] + step[:, None] * _STEP_LENGTHS)
            with np.errstate(over="ignore"):  # An infinite residual is no improvement.
                sizes = np.linalg.norm(self._residual(trials), axis=0)
                if not sizes.min() < np.linalg.norm(here):
                    break
            profile = trials[:, sizes.argmin()]
        if not np.abs(here).max() < 1e-8 * (1 + np.abs(profile).max()):
            return np.empty(0)
        for end in self.ends.T:
            profile = np.where(np.abs(profile - end) < 1e-12, end, profile)
        return profile

    def gain_bound(
        self,
        mover: Mover,
        values: Mapping[str, Formula],
        allowed: float,
        *,
        until_beaten: bool = True,
    ) -> float:
        """A proved bound on what a mover gains, as `maximum_bound` finds it."""
        box = {move.name: float_ends(move) for move in mover.moves}
        alone = substituted(
            mover.payoff, {name: values[name] for name in mover.payoff.names - box.keys()}
        )
        (reached,) = floats([alone], {name: np.float64(float(values[name].value)) for name in box})
        if not math.isfinite(reached):
            return math.inf
        return maximum_bound(
            alone, box, float(reached), allowed, until_beaten=until_beaten
        ) - float(reached)

    def _stake(self, mover: Mover, profile: Floats) -> float:
        """The largest of a mover's own payoffs, which may all be tiny beside another's."""
        values, largest = self.values(profile), 0.0
        for move in mover.moves:
            points = np.append(self.scan(self.names.index(move.name)), values[move.name])
            sizes = np.abs(floats([mover.payoff], {**values, move.name: points})[0] + 0 * points)
            largest = max(largest, sizes[np.isfinite(sizes)].max(initial=0))
        return float(largest) or math.inf

    def equilibria(self, tolerance: float | None) -> Iterator[tuple[dict[str, float], float]]:
        """Each with a bound on its regret. By default that is at most 1e-9 of the payoffs."""
        seen: list[Floats] = []
        for profile in self.candidates():
            if any(
                np.allclose(profile, own, rtol=_SAME, atol=_SAME * np.abs(own).max())
                for own in seen
            ):
                continue
            seen.append(profile)
            values = self.values(profile.tolist())
            exact = {name: number(Fraction(own)) for name, own in values.items()}
            sizes = floats([mover.payoff for mover in self.movers], self.values(profile))
            regret, usual = 0.0, max(*np.abs(sizes), 1e-3)
            for mover in self.movers:
                allowed = tolerance or 1e-9 * min(float(usual), self._stake(mover, profile))
                if not (gain := self.gain_bound(mover, exact, allowed / 2)) <= allowed:
                    break
                regret = max(regret, gain)
            else:
                yield values, regret
                if len(self.names) > _MANY:
                    return
