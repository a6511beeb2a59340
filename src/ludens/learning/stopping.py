"""Playing each run until its greedy policies have stopped changing.

An engine notes the last round that changed a policy, so the earliest round at which a run can end
is known, and play goes straight there. A run ends at exactly that round, whatever its neighbours,
the workers or the lengths of the legs.
"""

from collections.abc import Sequence
from functools import partial
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ludens.games.numbers import Floats
from ludens.learning.job import Job
from ludens.learning.plain import PlainEngine
from ludens.learning.record import SLICE_SECONDS, Engine, totals
from ludens.learning.runs import in_order
from ludens.runtime.budget import Budget, Stopped, current_budget, under

# A stop loses the legs under way.
_LEG_SECONDS = 0.7


class Ending(NamedTuple):
    """A run after so many rounds.

    Attributes:
        average: The share of rounds in which each action was played, for all players end to end.
        policies: For each player, the greedy action in each of its states.
        states: Each player's state.
    """

    rounds: int
    converged: bool
    average: Floats
    policies: Sequence[NDArray[np.int64]]
    states: tuple[int, ...]


class _Share(NamedTuple):
    """Runs that are played together. Those that have not converged have their latest `Ending`."""

    runs: range
    done: int = 0
    state: Any = None
    endings: Sequence[Ending] = ()


def play_until_stable(
    job: Job, engine: Engine, stable: int, rounds: int
) -> tuple[list[Ending], str | None]:
    """Each run's end, after at most `rounds`, and the budget's reason if it ended the work.

    Runs that had not begun by then are left out.
    """
    size, numbers = engine.together, range(job.runs)
    shares = {first: _Share(numbers[first : first + size]) for first in numbers[::size]}
    leg, pending, stopped = partial(_leg, job, engine, stable, rounds), list(shares.values()), None
    try:
        while pending:
            current_budget().check()
            for share in in_order(leg, pending, compiled=engine.compiled):
                shares[share.runs.start] = share
                current_budget().report(f"run {share.runs.stop:,} of {job.runs:,}")
            pending = [share for share in shares.values() if share.state is not None]
    except Stopped as stop:
        stopped = str(stop)
    if not shares[0].endings:
        with under(Budget()):
            shares[0] = _leg(job, PlainEngine(job), stable, 1, shares[0])
    return [ending for share in shares.values() for ending in share.endings], stopped


def _leg(job: Job, engine: Engine, stable: int, rounds: int, share: _Share) -> _Share:
    """Play on for a while. The share comes back without a state if all its runs are over."""
    done, seconds = share.done, engine.round_seconds(len(share.runs))
    state = share.state if done else engine.begin(share.runs)
    last, stride = min(rounds, done + ceil(_LEG_SECONDS / seconds)), ceil(SLICE_SECONDS / seconds)
    endings = dict(enumerate(share.endings))
    going = [run for run in range(len(share.runs)) if not (done and endings[run].converged)]
    target = max(done + 1, stable)
    while going and done < last:
        while done < min(target, last):
            current_budget().check()
            first, done = done, min(target, last, done + stride)
            engine.advance(state, first, done)
        seats = [engine.policies(state, player) for player in range(len(job.learners))]
        due = stable + np.max([own.changed for own in seats], axis=0)
        for run in [run for run in going if due[run] <= done or done == last]:
            endings[run] = Ending(
                done,
                bool(due[run] <= done),
                totals(job, engine.joint(state)[run])[0] / done,
                [own.actions[run].copy() for own in seats],
                tuple(int(own.states[run]) for own in seats),
            )
        going = [run for run in going if due[run] > done]
        target = int(due[going].min(initial=last))
    is_over = not going or done == rounds
    ordered = [endings[run] for run in sorted(endings)]
    return _Share(share.runs, done, None if is_over else state, ordered)
