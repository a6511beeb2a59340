"""`follow`: runs of gradient play, played in shares and added up in order."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.equilibria.forbidden import Allowed, allowed_actions
from ludens.games import NormalForm
from ludens.games.numbers import Floats
from ludens.learning.gradients.derivatives import softmax
from ludens.learning.gradients.orbits import RULES, Climber, GradientRule, Orbit, confirmed
from ludens.learning.profiles import by_player, profile_of
from ludens.learning.result import Learning
from ludens.learning.runs import in_order, shares_of
from ludens.results.values import listed
from ludens.runtime.budget import TIME_LIMIT, Stopped, current_budget
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.learning import MAX_FINAL_PROBABILITIES, MAX_ORBITS, MAX_RUNS
from ludens.runtime.options import whole_number
from ludens.runtime.streams import stream


@dataclass(frozen=True, kw_only=True, eq=False)
class GradientPlay:
    """The details of gradient play.

    A time limit leaves the runs that were finished, or else the first few, all cut at the same
    round. The JSON's ``trajectory`` has the mean strategies at up to 200 points. In Python
    `trajectory` is a method that gives one run's path.

    Attributes:
        regret, average_regret: The most that a player gains by deviating from a run's final or
            average strategies, in the worst run.
        hindsight_regret: The most that one fixed action would have gained per round, which is the
            distance from coarse correlated equilibrium.
        verdict: ``"diverged"`` if any run did, else the verdict that all runs share, or
            ``"undecided"``. `Orbit` states the tests.
        allowed: The actions that count towards the payoff range.
        orbits: Each run's `start`, `final`, `average`, regrets, `verdict` and `reason`. In the JSON
            they are ``runs``.
        marks: The numbers of updates, from 0, at which trajectories have a point.
        tracks: ``[run, point, action]`` for the first runs, with every player's actions in turn.
        means: ``[point, action]`` over all runs. A last column holds the regret, as a share of the
            payoff range.
        errors: The standard errors of `means`.
    """

    allowed: Allowed
    rates: tuple[float, ...]
    orbits: tuple[Orbit, ...]
    marks: NDArray[np.int64]
    tracks: Floats
    means: Floats
    errors: Floats

    @property
    def actions(self) -> Sequence[Sequence[str]]:
        return self.allowed.whole.actions

    @property
    def regret(self) -> float:
        """The most that a player gains by deviating at the end of any run."""
        return max(orbit.regret for orbit in self.orbits)

    @property
    def average_regret(self) -> float:
        """The same from the average strategies."""
        return max(orbit.average_regret for orbit in self.orbits)

    @property
    def hindsight_regret(self) -> float:
        """The most that one fixed action would have gained per round in any run."""
        return max(orbit.hindsight_regret for orbit in self.orbits)

    @property
    def runs(self) -> tuple[Orbit, ...]:
        """The `orbits`, under their name in JSON."""
        return self.orbits

    @property
    def verdict(self) -> str:
        """``"diverged"`` if any run did; else the verdict that all share, or ``"undecided"``."""
        verdicts = {orbit.verdict for orbit in self.orbits}
        if "diverged" in verdicts:
            return "diverged"
        return verdicts.pop() if len(verdicts) == 1 else "undecided"

    def trajectory(self, run: int = 0) -> list[Floats]:
        """For each player, ``[point, action]`` at the `marks`, in one of the first eight runs."""
        return by_player(self.tracks[run], self.allowed.whole.shape)


@dataclass(eq=False)
class _Runs:
    """Runs that are added up: the tracks of the first few, and the moments of all.

    Attributes:
        squares: The sum of the tracks' squared deviations from their `mean`.
    """

    orbits: list[Orbit] = field(default_factory=list)
    tracks: list[Floats] = field(default_factory=list)
    mean: Any = 0.0
    squares: Any = 0.0

    def add(self, other: "_Runs") -> None:
        part, gap = (
            len(other.orbits) / (len(self.orbits) + len(other.orbits)),
            other.mean - self.mean,
        )
        self.mean = self.mean + part * gap
        self.squares = self.squares + other.squares + len(self.orbits) * part * gap**2
        self.orbits += other.orbits
        self.tracks += other.tracks


def follow(
    table: NormalForm, texts: Sequence[str], *, start: Any, rounds: int, runs: int | None, seed: int
) -> Learning[GradientPlay]:
    """Let each player follow a rule from `RULES`, on expected payoffs in the game's own units.

    Args:
        texts: A rule for each player, such as ``"symplectic:rate=0.1"``.
        start: A list of probabilities for each player. Nothing is then left to chance, so there is
            one run. By default each run draws its logits from the standard normal distribution.
        rounds: The number of updates.
        runs: The number of random starts, by default 8.
    """
    rules = _rules(texts)
    most = min(MAX_RUNS, max(MAX_ORBITS, MAX_FINAL_PROBABILITIES // sum(table.shape)))
    runs = whole_number("The number of runs", MAX_ORBITS if runs is None else runs, 1, most)
    given = None
    if start is not None:
        runs, given = 1, [own / own.sum() for own in profile_of(table, start, "The start")]
    allowed = allowed_actions(table)
    # Gradients are in the game's units, so any chance of a forbidden action would fling play about.
    played = allowed if given else allowed_actions(allowed.game)
    climber = Climber(played, rules, rounds, runs)

    def start_of(number: int) -> Floats:
        dice, sizes = stream(seed, "gradient start", number), played.whole.shape
        return np.concatenate(given or [softmax(dice.standard_normal(k)) for k in sizes])

    def climb(share: range) -> _Runs:
        """The share's runs that end within the budget. The very first are kept, however short."""
        found = _Runs()
        for first in share[:: climber.lanes]:
            block = range(first, min(first + climber.lanes, share.stop))
            orbits, tracks = climber.climb(np.array([*map(start_of, block)]))
            if first and _are_cut(orbits, rounds):
                break
            if played.whole is not table:
                orbits, tracks = _widened(allowed, orbits, tracks)
            mean, kept = tracks.mean(axis=0), tracks[: max(0, MAX_ORBITS - first), :, :-1]
            found.add(_Runs(orbits, list(kept), mean, ((tracks - mean) ** 2).sum(axis=0)))
        return found

    found, budget = _Runs(), current_budget()
    with suppress(Stopped):
        shares = shares_of(runs, climber.lanes, climber.seconds, runs)
        for part in in_order(climb, shares, compiled=climber.compiled):
            if part.orbits:
                found.add(part)
            if _are_cut(part.orbits, rounds):
                break
            budget.report(f"{len(found.orbits):,} of {runs:,} runs")
    count, shown = len(found.orbits), climber.marks <= max(orbit.rounds for orbit in found.orbits)
    finished = count == runs and not _are_cut(found.orbits, rounds)
    details = GradientPlay(
        allowed=allowed,
        rates=tuple(rule.rate for rule in rules),
        orbits=confirmed(table, found.orbits),
        marks=climber.marks[shown],
        tracks=np.array(found.tracks)[:, shown],
        means=found.mean[shown],
        errors=np.sqrt(found.squares[shown] / (count * max(1, count - 1))),
    )
    return Learning(
        game=table,
        names=tuple(texts),
        rounds=max(orbit.rounds for orbit in details.orbits),
        average=_mean(table, [orbit.average for orbit in details.orbits]),
        final=_mean(table, [orbit.final for orbit in details.orbits]),
        details=details,
        settings={"learners": list(texts), "rounds": rounds, "runs": runs, "start": given},
        seed=None if given else seed,
        stopped=None if finished else budget.stopped or TIME_LIMIT,
    )


def _mean(game: NormalForm, vectors: list[Floats]) -> list[list[float]]:
    # A sum over very many rounds drifts from 1 by rounding.
    mean = np.mean(vectors, axis=0)
    return [(own / own.sum()).tolist() for own in by_player(mean, game.shape)]


def _rules(texts: Sequence[Any]) -> list[GradientRule]:
    for text in texts:
        if not isinstance(text, str) or text not in RULES:
            raise InputError(
                f"Gradient rules read the others' mixed strategies, so they play only each other, "
                f"and {quoted(getattr(text, 'name', text))} is not one of "
                f"{listed([entry.name for entry in RULES])}."
            )
    return [RULES.build(text) for text in texts]


def _widened(allowed: Allowed, orbits: list[Orbit], tracks: Floats) -> tuple[list[Orbit], Floats]:
    """Runs of the game without its forbidden actions, as runs of the whole."""
    wide = allowed.widened
    return (
        [
            replace(o, start=wide(o.start), final=wide(o.final), average=wide(o.average))
            for o in orbits
        ],
        np.concatenate([wide(tracks[..., :-1]), tracks[..., -1:]], axis=-1),
    )


def _are_cut(orbits: Sequence[Orbit], rounds: int) -> bool:
    return any(orbit.rounds < rounds and orbit.verdict != "diverged" for orbit in orbits)
