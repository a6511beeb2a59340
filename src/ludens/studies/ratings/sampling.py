"""Playing only the pairs that are in doubt: ResponseGraphUCB (Rowland et al. 2019).

A pair is settled when its confidence interval leaves out one half, or lies within a margin of it.
The intervals are Robbins's (1970) mixtures of likelihood ratios, which hold at all times at once.
So looking after every batch costs nothing, and all the verdicts are right together with the
confidence that was asked for.
"""

import inspect
import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from numbers import Real
from typing import Any

import numpy as np

from ludens.formats.matches import Results
from ludens.runtime.budget import AGENT_FAILED, current_budget
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.executors import Run
from ludens.runtime.streams import stream
from ludens.studies.ratings.graphs import reachable

Pair = tuple[int, int]
# Each batch adds this share to a pair's matches, so little is played past the deciding one.
_GROWTH = 0.1


@dataclass(frozen=True)
class Sampling:
    """How far the sampling came.

    Attributes:
        even: The pairs whose win rate is known to be within the margin of one half.
        unsettled: The pairs that matter and are still in doubt.
        failure: What the simulator raised, if that ended the sampling.
    """

    matches: int
    even: tuple[tuple[str, str], ...]
    unsettled: tuple[tuple[str, str], ...]
    stopped: str | None = None
    failure: str | None = None

    @property
    def settled(self) -> bool:
        return not self.unsettled


class Sampler:
    """With `top`, it settles only which agents beat all the rest, and the pairs among those."""

    def __init__(
        self, agents: Mapping[str, Any], confidence: float, margin: float, *, top: bool
    ) -> None:
        self.agents, self.names, self.margin, self.top = agents, tuple(agents), margin, top
        size = len(agents)
        self.points, self.draws = np.zeros((2, size, size))
        self.played = dict.fromkeys(combinations(range(size), 2), 0)
        self.threshold = math.log(len(self.played) / (1 - confidence))
        self.doubtful, self.even = set(self.played), list[Pair]()
        self.beats = np.zeros((size, size), bool)

    def run(
        self, simulator: Callable[..., Any], budget: int, seed: int
    ) -> tuple[Results, Sampling]:
        work = partial(_play, simulator, _takes_rng(simulator), list(self.agents.items()), seed)
        stopped = failure = None
        while not stopped and (tasks := self._batch(budget - sum(self.played.values()))):
            run = Run(work, tasks, portable=True)
            for (pair, _), (shares, error) in run:
                self._enter(pair, shares)
                if error and not failure:
                    failure, run.stopped = error, AGENT_FAILED
            stopped = run.stopped
            current_budget().report(f"{len(self.doubtful):,} pairs in doubt")
        matches = sum(self.played.values())
        if failure and not matches:
            raise InputError(failure)
        even, unsettled = (
            tuple((self.names[first], self.names[second]) for first, second in sorted(pairs))
            for pairs in (self.even, self._wanted())
        )
        results = Results(self.names, self.points, self.draws + self.draws.T, counted=True)
        return results, Sampling(matches, even, unsettled, stopped, failure)

    def _wanted(self) -> list[Pair]:
        if not self.top:
            return sorted(self.doubtful)
        may_lead = np.asarray(reachable(~self.beats.T).all(axis=1))
        return [pair for pair in sorted(self.doubtful) if may_lead[list(pair)].any()]

    def _batch(self, left: int) -> list[tuple[Pair, range]]:
        """The numbers of each pair's next matches, in twos so that each agent has each seat."""
        wanted, tasks = sorted(self._wanted(), key=self.played.__getitem__), []
        share = max(left // 2 // max(len(wanted), 1), 1)
        for pair in wanted[: left // 2]:
            done = self.played[pair]
            more = 2 * min(max(int(done * _GROWTH / 2), 1), share)
            tasks.append((pair, range(done, done + more)))
        return tasks

    def _enter(self, pair: Pair, shares: list[float]) -> None:
        self.played[pair] += len(shares)
        self.points[pair] += sum(shares)
        self.points[pair[::-1]] += len(shares) - sum(shares)
        self.draws[pair] += sum(4 * share * (1 - share) for share in shares)
        won, lost = self.points[pair], self.points[pair[::-1]]
        if _evidence(won, lost, 0.5) > self.threshold:
            self.beats[pair if won > lost else pair[::-1]] = True
            self.doubtful.remove(pair)
        elif self._is_even(max(won, lost), min(won, lost)):
            self.even.append(pair)
            self.doubtful.remove(pair)

    def _is_even(self, more: float, fewer: float) -> bool:
        edge = 0.5 + self.margin
        return more < edge * (more + fewer) and _evidence(more, fewer, edge) > self.threshold


def _evidence(won: float, lost: float, rate: float) -> float:
    """The log of how much better a uniform mixture of rates explains the results than this one."""
    mixture = math.lgamma(won + 1) + math.lgamma(lost + 1) - math.lgamma(won + lost + 2)
    return mixture - won * math.log(rate) - lost * math.log(1 - rate)


def _takes_rng(simulator: Callable[..., Any]) -> bool:
    with suppress(TypeError, ValueError):
        return "rng" in inspect.signature(simulator).parameters
    return False


def _play(
    simulator: Callable[..., Any],
    takes_rng: bool,
    agents: list[tuple[str, Any]],
    seed: int,
    task: tuple[Pair, range],
) -> tuple[list[float], str | None]:
    """The results of the pair's first agent, and what went wrong if they are cut short."""
    (pair, numbers), shares = task, list[float]()
    names, seated = zip(*(agents[own] for own in pair), strict=True)
    keywords = {"rng": stream(seed, "match", *names, numbers.start)} if takes_rng else {}
    for number in numbers:
        if current_budget().stopped:
            break
        order = -1 if number % 2 else 1
        try:
            share = _share(simulator(*seated[::order], **keywords))
        except Exception as error:
            cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            match = " against ".join(map(quoted, names[::order]))
            return shares, f"The simulator failed on {match}: {str(cause).rstrip('.')}."
        shares.append(share if order == 1 else 1 - share)
    return shares, None


def _share(result: Any) -> float:
    if isinstance(result, Real | np.bool_) and 0 <= float(result) <= 1:
        return float(result)
    is_pair = isinstance(result, tuple | list | np.ndarray) and np.shape(result) == (2,)
    if is_pair and math.isfinite(lead := float(result[0]) - float(result[1])):
        return (np.sign(lead).item() + 1) / 2
    raise InputError(
        f"it returned {quoted(result)}, and not 1, 0.5 or 0 for the first agent, or two scores"
    )
