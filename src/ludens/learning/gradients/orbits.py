"""The gradient rules by name, and their orbits with a verdict on each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial, reduce
from math import ceil, prod

import numpy as np
from numpy.typing import NDArray

from ludens.catalog.entries import Catalog, Entry, Parameter, positive
from ludens.equilibria.forbidden import Allowed
from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.games.stakes import may_have_outliers, stakes
from ludens.learning.convergence import NEAR, Flags, replies_well
from ludens.learning.gradients import steps
from ludens.learning.gradients.derivatives import advantages
from ludens.learning.lanes import blank, lanes_for, narrowed
from ludens.learning.profiles import by_player
from ludens.results import Displayable
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.learning import MAX_POINTS, MAX_TRACKED_PROBABILITIES


@dataclass(frozen=True)
class GradientRule:
    """How one player steps: a code from `steps`, and the rate."""

    code: int
    rate: float


def _rule(code: int, rate: Fraction) -> GradientRule:
    return GradientRule(code, float(rate))


_RATE = Parameter("rate", "0.1", "The step in the logits per unit of gradient", positive, "eta")
_SUMMARIES = {
    "gradient": (steps.PLAIN, "Climbs its own expected payoff."),
    "symplectic": (steps.SYMPLECTIC, "Gradient ascent, corrected for the rotation of the game."),
    "optimistic-gradient": (steps.OPTIMISTIC, "Expects the gradient to go on changing as it did."),
    "extragradient": (steps.EXTRA, "Follows the gradient found one step ahead."),
}
RULES = Catalog(
    "gradient rule",
    [Entry(name, text, partial(_rule, code), [_RATE]) for name, (code, text) in _SUMMARIES.items()],
)


# The regret within which play may count as converged, as a share of a player's `stakes`.
TOLERANCE = 1e-3
_ROUNDING = 1e-12
# A cycle's regret falls by less than this share from one quarter of the run to the next.
_STEADY = 1e-3
# Play that nears its end as any power of time covers less than this share of the quarter before.
_SLOWING = 0.75
# Any other finding leaves a run undecided.
_VERDICTS = {
    "settled": "converged",
    "circling": "cycling",
    "spiralling out": "cycling",
    "overflow": "diverged",
    "overshoot": "diverged",
}
_CELLS_JUDGED_AT_ONCE = 2**20
_SLICE_SECONDS = 0.02
# For each unit of work in a block of runs, and for what a run costs beside its updates.
_PLAIN_SECONDS, _COMPILED_SECONDS, _RUN_SECONDS = 3e-6, 1e-9, 5e-4
# A lone run needs no arrays.
_LONE_SECONDS = 7e-7
# About what loading Numba costs.
_LOADING_SECONDS = 0.5
_PLAIN_LANES = 64
# A logit that stands for −∞, so that any infinite one is an overflow.
_NEVER = -1e300


@dataclass(frozen=True, eq=False)
class Orbit(Displayable):
    """Where one run began and ended. Vectors hold every player's probabilities in turn.

    A run has converged if, throughout the last quarter, every regret is within 0.1% of its player's
    payoff range and the greatest is no more than in the quarter before. It has also converged if
    regret ends within 0.1%, and that greatest is within 1% and has at least halved. In both cases
    play must be slowing down or going round, each player must put 95% on best replies, and the
    final regret must be within 0.1% of what the final play puts at stake.

    It is cycling if each of the last two quarters holds a full lap, and the greatest regret does
    not fall between them. It has diverged if a step overflowed, when the last finite point is
    reported, or if a step drove a better action below a probability of 1e-12.

    Attributes:
        rounds: The updates that were made.
        regret: The most that a player gains by deviating from `final`.
        average_regret: The same from `average`.
        hindsight_regret: The most that a player would have gained per round by one fixed action.
        finding: What the `verdict` rests on, which `reason` puts in words.
    """

    start: Floats
    final: Floats
    average: Floats
    rounds: int
    regret: float
    average_regret: float
    hindsight_regret: float
    finding: str

    @property
    def verdict(self) -> str:
        return _VERDICTS.get(self.finding, "undecided")

    @property
    def reason(self) -> str:
        return self._view.summary()


class Climber:
    """Runs of one length under given rules.

    Attributes:
        marks: The numbers of updates after which a trajectory has a point.
        compiled: Whether the kernel plays. The job alone decides, so a seed gives the same digits.
        lanes: The runs that are played side by side.
        seconds: About how long all the runs take.
    """

    def __init__(
        self, allowed: Allowed, rules: Sequence[GradientRule], rounds: int, runs: int
    ) -> None:
        game, normalized = allowed.whole, allowed.normalized
        self._game, self._rounds, self._size = allowed, rounds, sum(game.shape)
        players, self._spreads = len(game.shape), allowed.spreads
        self.marks = _marks(rounds, min(MAX_POINTS, MAX_TRACKED_PROBABILITIES // self._size))
        table, firsts = normalized.reshape(players, -1, game.shape[-1]), [0, *game.shape]
        moves = np.indices((*game.shape[:-1], 1), np.int32).reshape(players, -1).T
        self._setting = (
            # One kind of array for every game, and so one compilation.
            np.array(table, order="C"),
            np.cumsum(firsts, dtype=np.int64),
            np.ascontiguousarray(moves + np.cumsum(firsts[:-1]), np.int32),
            self._spreads,
            np.array([rule.code for rule in rules], np.int64),
            np.array([rule.rate for rule in rules]),
            self.marks,
        )
        passes = 1 + len({steps.SYMPLECTIC, steps.EXTRA} & {rule.code for rule in rules})
        work = passes * (normalized.size * players // 2 + 10 * self._size)
        blocks, plain = ceil(runs / _PLAIN_LANES), _PLAIN_SECONDS if runs > 1 else _LONE_SECONDS
        self.compiled = plain * work * rounds * blocks > _LOADING_SECONDS
        self.lanes = lanes_for(runs) if self.compiled else min(runs, _PLAIN_LANES)
        update = work * (_COMPILED_SECONDS if self.compiled else plain)
        self._slice = ceil(_SLICE_SECONDS / update)
        self.seconds = update * rounds * ceil(runs / self.lanes) + _RUN_SECONDS * runs

    def climb(self, starts: Floats) -> tuple[list[Orbit], Floats]:
        """Up to `lanes` runs, cut short if the budget ends, and their tracks."""
        size, budget = self._size, current_budget()
        advance = steps.advance if self.compiled else steps.advance.plain
        state = blank(steps.GROUPS, max(size, 2), self.lanes)
        track = blank(len(self.marks), size + 1, self.lanes)
        quarters, done = blank(4, 2 * size + 2, self.lanes), 0
        going = state[steps.PROGRESS, 0, : len(starts)]
        quarters[:, :size], going[:] = 1, 1
        written = narrowed(state), narrowed(track), narrowed(quarters)
        with np.errstate(all="ignore"):
            # Logits matter only up to a constant per player, so the pinned one may sit at −∞.
            state[steps.LOGITS, :size, : len(starts)] = np.maximum(np.log(starts.T), _NEVER)
            state[steps.SEEN, :size, : len(starts)] = starts.T
            while done < self._rounds and going.any() and not budget.stopped:
                until, mark = min(self._rounds, done + self._slice), self.marks.searchsorted(done)
                advance(*self._setting, *written, done, until, int(mark))
                done = until
        tracks = np.moveaxis(track, 2, 0)[: len(starts)].copy()
        return [
            self._orbit(start, state[..., lane], quarters[..., lane], tracks[lane])
            for lane, start in enumerate(starts)
        ], tracks

    def _orbit(self, start: Floats, state: Floats, quarters: Floats, track: Floats) -> Orbit:
        """Also fills the track, from the last update on, with where the run stood."""
        shape = self._game.whole.shape
        going, done = state[steps.PROGRESS, :2].astype(int).tolist()
        final, summed, missed = state[[steps.SEEN, steps.SUMMED, steps.MISSED], : self._size]
        played = done + (not going)
        average = summed / played if played else final
        gains, on_average = (advantages(self._game, by_player(p, shape)) for p in (final, average))
        peaks = np.array([[max(0, own.max()) for own in each] for each in (gains, on_average)])
        track[self.marks.searchsorted(done) :] = np.append(final, peaks[0].max())
        if not going:
            finding = "overflow"
        elif done < self._rounds:
            finding = "cut short"
        else:
            small = np.repeat(self._tolerances(final, peaks[0]), shape)
            neglects = any(
                own.max() > 10 * TOLERANCE and chances[own.argmax()] < NEAR / len(own)
                for own, chances in zip(gains, by_player(final, shape), strict=True)
            )
            finding = _finding(start, final, np.concatenate(gains) > small, neglects, quarters)
        regret, average_regret = (peaks * self._spreads).max(axis=1).tolist()
        hindsight = (missed * np.repeat(self._spreads / max(1, played), shape)).max(initial=0)
        return Orbit(start, final, average, done, regret, average_regret, float(hindsight), finding)

    @cached_property
    def _wide(self) -> list[bool]:
        return [may_have_outliers(own) for own in self._game.normalized]

    def _tolerances(self, play: Floats, regrets: Floats) -> Floats:
        """The gain that is small for each player at this play, as a share of its range."""
        small = np.full(len(regrets), TOLERANCE)
        for player, regret in enumerate(regrets.tolist()):
            if 0 < regret <= TOLERANCE and self._wide[player]:
                chances = reduce(np.multiply.outer, by_player(play, self._game.whole.shape))
                small[player] *= min(stakes(self._game.normalized[player], chances), 1)
        return small


def confirmed(game: NormalForm, orbits: Sequence[Orbit]) -> tuple[Orbit, ...]:
    """The runs, of which none has converged while someone is far from a best reply."""
    found = list(orbits)
    claims = [place for place, orbit in enumerate(found) if orbit.verdict == "converged"]
    batch = ceil(_CELLS_JUDGED_AT_ONCE / prod(game.shape))
    for first in range(0, len(claims), batch):
        places = np.array(claims[first : first + batch])
        well = replies_well(game, np.array([found[place].final for place in places]))
        for place in places[~well.all(axis=1)]:
            found[place] = replace(found[place], finding="still moving")
    return tuple(found)


def _marks(rounds: int, most: int) -> NDArray[np.int64]:
    if rounds < most:
        return np.arange(rounds + 1, dtype=np.int64)
    # Play changes fastest at first, so most of the points go there.
    spaced = np.linspace(0, rounds, 2 + most // 4), np.geomspace(1, rounds, most // 2)
    return np.unique(np.concatenate(spaced).round().astype(np.int64))


def _finding(start: Floats, final: Floats, better: Flags, neglects: bool, quarters: Floats) -> str:
    """The key of the run's verdict and reason.

    Args:
        better: The actions that gain more than a little at the end.
        neglects: Whether some player hardly plays a best reply that would gain much.
    """
    size = len(start)
    travelled, (earlier, later) = quarters[2:, -2], quarters[2:, -1]
    extent = (quarters[2:, size:-2] - quarters[2:, :size]).sum(axis=1)
    # No slack for growth, which a small rate would hide in.
    stayed = not better.any() and later <= TOLERANCE and later <= max(earlier, _ROUNDING)
    arrived = not better.any() and later <= min(earlier / 2, 10 * TOLERANCE)
    # In one lap every probability crosses its range twice.
    laps = travelled >= 2 * extent
    # Small regret is not enough: a small gain moves play as far as a large one, only slowly.
    slows = extent[1] <= min(_SLOWING * extent[0] + _ROUNDING, NEAR)
    if (stayed or arrived) and (slows or laps[1]):
        return "settled"
    if laps.all() and extent.min() > TOLERANCE and later >= (1 - _STEADY) * earlier:
        return "spiralling out" if later > (1 + _STEADY) * earlier else "circling"
    if (better & (start > _ROUNDING) & (final < _ROUNDING)).any():
        return "overshoot"
    if (better & (start == 0)).any():
        return "untried"
    if travelled[1] <= _ROUNDING and better.any():
        return "stalled"
    if stayed or arrived:
        return "still moving"
    # There the gradient all but vanishes, so a fall in regret promises nothing.
    if neglects:
        return "cornered"
    return "falling" if later < earlier else "not falling"
