"""The deviation test itself, for any engine: paired runs of honest play and of each cheat."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.games.stochastic import StochasticGame
from ludens.learning.runs import Tally, in_order
from ludens.learning.unknown.tracks import Track
from ludens.results import Result
from ludens.runtime.budget import Stopped, current_budget

PASSED, FAILED, UNDECIDED = "passed", "failed", "undecided"
_FIRST_RUNS, _LAST_RUNS = 16, 256
# Many cheats are looked at, and each of them repeatedly, so two standard errors would be too few.
ERRORS = 3
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Deviation:
    """What one cheat earns per round, less what the same player earns by honest play.

    Attributes:
        gains: The gain over the rounds up to each of the test's horizons.
        late_gain: The gain in the second half of the rounds, which the verdict rests on.
        late_error: Its standard error: 0 if nothing is sampled, and NaN after one sampled run.
        epsilon: The largest late gain that passes.
    """

    player: str
    cheat: str
    payoff: float
    late_payoff: float
    gains: Sequence[float]
    standard_errors: Sequence[float]
    late_gain: float
    late_error: float
    runs: int
    sampled: bool
    epsilon: float
    verdict: str


@dataclass(frozen=True, kw_only=True)
class DeviationTest(Result):
    """What each of a family of cheats gains against a policy.

    A gain is the cheat's mean payoff less the same player's under honest play, with the same random
    draws. Each round is scored by the expected payoff of its mixtures, which cuts the variance. A
    cheat with no chance in it runs once, and its figures are exact.

    Attributes:
        verdict: ``"failed"`` if some late gain is above epsilon by three standard errors, and
            ``"passed"`` if every one is at most epsilon with three standard errors to spare. It is
            ``"undecided"`` otherwise, or if the time limit left cheats untested.
        deviations: For each player and cheat, its `gains` up to each of the `horizons`, and its
            `late_gain` in the second half of the rounds.
        best: The most successful of those.
        planned: The number of cheats. If the test was stopped, `deviations` has fewer.
    """

    game: NormalForm | StochasticGame
    horizons: Sequence[int]
    planned: int
    deviations: Sequence[Deviation] = field(default=(), repr=False)

    @property
    def best(self) -> Deviation | None:
        """The cheat that comes nearest to paying, or that pays most."""
        return max(self.deviations, key=standing, default=None)

    @property
    def verdict(self) -> str:
        """``"failed"`` if some cheat pays, ``"passed"`` if none does, or ``"undecided"``."""
        verdicts = [deviation.verdict for deviation in self.deviations]
        if FAILED in verdicts:
            return FAILED
        return PASSED if verdicts.count(PASSED) == self.planned else UNDECIDED

    @property
    def complete(self) -> bool:
        """Whether every cheat was tested."""
        return len(self.deviations) == self.planned


def standing(deviation: Deviation) -> tuple[int, float, float]:
    """A key that puts the cheats in order, with the nearest to paying last."""
    rank = (PASSED, UNDECIDED, FAILED).index(deviation.verdict)
    return rank, deviation.late_gain, deviation.gains[-1]


@dataclass(frozen=True)
class Suspect:
    """A player, with its least payoff, what it has at stake, and the gain that passes."""

    position: int
    name: str
    least: float
    spread: float
    epsilon: float


Trial = tuple[Suspect, str, Callable[[int], Track]]


def measure_cheats(
    honest: Callable[[int], Track], trials: Sequence[Trial], runs: int | None
) -> tuple[list[Deviation], str | None]:
    """Each cheat's record, and the budget's reason if it ended the work.

    Args:
        honest: Plays the run of a given number. A cheat's run of that number has the same draws.
        runs: By default 16, doubled up to 256 while a cheat is undecided.
    """
    known: dict[int, Track] = {}  # Only spares time, in whichever process has it.

    def baseline(run: int) -> Track:
        run = run if run and baseline(0).sampled else 0
        track = known.get(run) or _whole(honest(run))
        if run < _LAST_RUNS:
            known[run] = track
        return track

    found: list[Deviation] = []
    try:
        for deviation in in_order(
            lambda at: _measured(baseline, trials[at], runs), range(len(trials))
        ):
            found.append(deviation)
            current_budget().report(f"{len(found)} of {len(trials)} cheats")
    except Stopped as stop:
        return found, str(stop)
    return found, None


def _whole(track: Track) -> Track:
    current_budget().check()
    return track


def _measured(baseline: Callable[[int], Track], trial: Trial, runs: int | None) -> Deviation:
    suspect, name, cheat = trial

    def figures(track: Track) -> Floats:
        return np.append(track.averages[:, suspect.position], track.late[suspect.position])

    gains, payoffs, wanted = Tally(), Tally(), runs or _FIRST_RUNS
    while True:
        straight, crooked = baseline(gains.count), _whole(cheat(gains.count))
        sampled = straight.sampled or crooked.sampled
        payoffs.add(figures(crooked))
        gains.add(figures(crooked) - figures(straight))
        if sampled and gains.count < wanted:
            continue
        rounding = _ROUNDING * suspect.spread
        mean, errors = (
            np.where(abs(each) <= rounding, 0.0, each).tolist()
            for each in (gains.mean, gains.error(sampled))
        )
        excess, margin = mean[-1] - suspect.epsilon - rounding, ERRORS * errors[-1]
        verdict = FAILED if excess > margin else PASSED if excess <= -margin else UNDECIDED
        if verdict != UNDECIDED or runs or wanted >= _LAST_RUNS:
            break
        wanted *= 2
    payoff, late_payoff = (payoffs.mean[-2:] + suspect.least).tolist()
    return Deviation(
        player=suspect.name,
        cheat=name,
        payoff=payoff,
        late_payoff=late_payoff,
        gains=mean[:-1],
        standard_errors=errors[:-1],
        late_gain=mean[-1],
        late_error=errors[-1],
        runs=gains.count,
        sampled=sampled,
        epsilon=suspect.epsilon,
        verdict=verdict,
    )
