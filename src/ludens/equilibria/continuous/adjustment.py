"""What players who adjust real choices step by step need to know of a game, in floating point."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ludens.equilibria.continuous.groups import Flat
from ludens.equilibria.continuous.numerical import FloatGame
from ludens.games.description import Description, numbered
from ludens.games.formulas import Formula
from ludens.games.formulas.derivatives import is_smooth
from ludens.games.formulas.evaluation import floats
from ludens.games.numbers import Floats
from ludens.runtime.errors import InputError

JUMPS = "the game's payoffs jump"
# Choices of this size have run away.
FAR = 1e8
_PROBES, _JOINT_PROBES, _SWEEPS = 16, 512, 40
# A payoff that changes by the second share over the first share of a set has jumped.
_BESIDE, _JUMP = 1e-11, 1e-3
_TIE = 1e-15


def why_no_terrain(game: Description) -> str:
    """The reason that `Terrain.of` gives None, as a clause."""
    if any(move.is_draw for move in game.moves):
        return "the game has a chance move"
    if any(move.knows or move.needs for move in game.moves):
        return "some move depends on an earlier one"
    if all(move.is_real for move in game.moves):
        return "some move is never made"
    return "some choice is from a finite set"


class Terrain:
    """A `FloatGame` with best replies for whole players. A profile is ``[row, column]``.

    Attributes:
        points: For each row, the only values that a reply may take; by default any.
    """

    def __init__(self, flat: Flat, game: FloatGame) -> None:
        self.flat, self.game = flat, game
        self.points: Sequence[Floats] = ()
        self.rows = [[game.names.index(own.name) for own in each.moves] for each in game.movers]

    @classmethod
    def of(cls, flat: Flat) -> "Terrain | None":
        """None unless all choose real numbers at once, from sets that are fixed."""
        return cls(flat, game) if (game := FloatGame.of(flat)) else None

    def profiles(self, count: int) -> Floats:
        """Scattered ones, which are always the same."""
        return self.game.starts(count, np.random.default_rng(0))

    @cached_property
    def widths(self) -> Floats:
        """Those of the sets, with 10 for one that has no end."""
        widths = np.diff(self.game.ends)[:, 0]
        return np.where(np.isfinite(widths) & (widths > 0), widths, 10)

    def payoff(self, mover: int, profile: Floats, own: Mapping[int, Any] | None = None) -> Floats:
        """With the mover's `own` values for some rows, which its twins do not copy."""
        values = self.game.values(profile)
        values |= {self.game.names[row]: value for row, value in (own or {}).items()}
        (found,) = floats([self.game.movers[mover].payoff], values)
        return found + 0 * profile[0] + sum(0 * value for value in (own or {}).values())

    def _height(self, mover: int, profile: Floats, own: Mapping[int, Any]) -> Floats:
        return np.nan_to_num(self.payoff(mover, profile, own), nan=-np.inf, neginf=-np.inf)

    def _best_of(self, mover: int, profile: Floats, own: Mapping[int, Floats], row: int) -> Floats:
        """The best value for one row, or the present one if that is as good."""
        if self.points:
            options = self.points[row]
            best = options[self._height(mover, profile, {**own, row: options[:, None]}).argmax(0)]
        else:
            best = self.game.best_reply(row, profile, {self.game.names[k]: own[k] for k in own})
        now, then = (
            self._height(mover, profile, {**own, row: value}) for value in (own[row], best)
        )
        return np.where(now >= then - _TIE * np.abs(np.nan_to_num(then)), own[row], best)

    def reply(self, mover: int, profile: Floats) -> dict[int, Floats]:
        """A mover with several choices improves each in turn, from the best of a joint scan."""
        own = {row: profile[row] for row in self.rows[mover]}
        if len(own) > 1 and not self.points:
            tried = {
                row: np.vstack([own[row], self._scattered[row, :, None] + 0 * own[row]])
                for row in own
            }
            best = self._height(mover, profile, tried).argmax(axis=0)
            own = {row: values[best, np.arange(len(best))] for row, values in tried.items()}
        for _ in range(_SWEEPS if len(own) > 1 else 1):
            before = dict(own)
            for row in own:
                own[row] = self._best_of(mover, profile, own, row)
            if all(np.allclose(own[row], before[row], 1e-7, 0) for row in own):
                break
        return own

    @cached_property
    def _scattered(self) -> Floats:
        return self.profiles(_JOINT_PROBES)

    def gains(self, profile: Floats) -> Floats:
        """``[mover, column]``: what a best reply adds to a payoff."""
        with np.errstate(invalid="ignore"):
            found = [
                self._height(k, profile, self.reply(k, profile)) - self._height(k, profile, {})
                for k in range(len(self.rows))
            ]
        return np.nan_to_num(found, nan=np.inf, posinf=np.inf).clip(0)

    def is_equilibrium(self, profile: Floats, gains: Floats) -> Any:
        """For each column, whether no gain is above a millionth of what choices put at stake."""
        paid = np.abs([self.payoff(k, profile) for k in range(len(self.rows))])
        return (gains <= 1e-6 * np.nan_to_num(paid) + 1e-9 * self._stakes[:, None]).all(axis=0)

    @cached_property
    def _stakes(self) -> Floats:
        paid = [self.payoff(k, self.profiles(_PROBES)) for k in range(len(self.rows))]
        return np.median(np.abs(np.nan_to_num(paid)), axis=1)

    def has_jumps(self) -> bool:
        """Whether a best reply to some scattered profile lies at a cliff, as an undercut does."""
        profile = self.profiles(_PROBES)
        for mover, rows in enumerate(self.rows):
            payoff = self.game.movers[mover].payoff
            if is_smooth(payoff, frozenset(self.game.names[row] for row in rows)):
                continue
            own = self.reply(mover, profile)
            for row in rows:
                beside = own[row] + _BESIDE * self.widths[row] * np.array([[-1], [0], [1]])
                paid = self.payoff(mover, profile, {**own, row: beside.clip(*self.game.ends[row])})
                if (np.ptp(paid, axis=0) > _JUMP * np.abs(paid).max(axis=0) + 1e-6).any():
                    return True
        return False

    def jacobian(self, point: Floats) -> Floats:
        """``[i, j]``: how the slope in row i changes with row j, by central differences."""
        steps = 1e-5 * (np.abs(point) + 1e-3 * self.widths)
        up, down = (self.game.clipped(point[:, None] + k * np.diag(steps)) for k in (1, -1))
        rise = self.game.gradient(up) - self.game.gradient(down)
        return np.nan_to_num(rise / np.maximum(np.diag(up - down), 1e-300))

    def choices(self, point: Floats) -> dict[str, Any]:
        """By the game's own moves: a list for a group, unless its members play alike."""
        values, whole, found = self.game.values(point.tolist()), self.flat.whole, {}
        for move in whole.moves:
            own = [values[name] for name in self._spelled(whole, move.name, str(move.owner))]
            is_alike = np.ptp(own) <= 1e-5 * np.abs(own).max()
            found[move.name] = float(np.mean(own)) if is_alike else own
        return found

    def _spelled(self, whole: Description, move: str, owner: str) -> list[str]:
        if owner not in whole.groups:
            return [move]
        count = 1 if owner in self.flat.alike else whole.size(owner)
        return [numbered(move, k) for k in range(count)]

    def checked(self, given: Mapping[str, Any]) -> Floats:
        """The profile in which each row has the number, or the formula for one, that is given."""
        values = []
        for name, (low, high) in zip(self.game.names, self.game.ends, strict=True):
            own = given[name]
            values.append(float(floats([own], {})[0]) if isinstance(own, Formula) else own)
            if not (isinstance(values[-1], int | float) and low <= values[-1] <= high):
                raise InputError(
                    f"The start of {name.partition(' ')[0]} must be a number from {low:g} to "
                    f"{high:g}."
                )
        return np.array(values, float)
