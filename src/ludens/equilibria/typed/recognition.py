"""From an equilibrium in floats to guesses at its fractions, which the caller checks exactly."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from ludens.equilibria.typed.adversaries import Adversaries, Array
from ludens.equilibria.typed.paths import settled
from ludens.games.numbers import Floats
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.typed import MAX_REFINED_PAYOFFS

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
