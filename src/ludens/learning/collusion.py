"""Q-learners that explore ever less: the policies on which they settle, and what holds them there.

The study is that of Calvano, Calzolari, Denicolò and Pastorello (2020), for any table.

Example:
    >>> from ludens import inspect, learn
    >>> result = learn("pricing", ["calvano"] * 2, runs=8, seed=1)
    >>> result.deviation.unprofitable > 0.8, result.deviation.response[1] < -0.1
    (True, True)
    >>> result.force(player=1, action="1.428", discount=0.9).gains.shape
    (8,)
    >>> inspect(result.machines(0)[0], game="pricing").traits.memory_depth
    1
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games import NormalForm
from ludens.games.labels import amounts_in, only_count
from ludens.games.numbers import Floats
from ludens.learning.convergence import CONVERGED, UNDECIDED
from ludens.learning.greedy_play import GreedyPlay
from ludens.learning.job import Job, SeatedMachine
from ludens.learning.normal_form import check_size, engine_for
from ludens.learning.plain import PlainEngine
from ludens.learning.profiles import by_player
from ludens.learning.profit_gain import ProfitGain, profit_gain
from ludens.learning.result import Learning
from ludens.learning.stopping import play_until_stable
from ludens.results import Displayable
from ludens.runtime.errors import InputError
from ludens.runtime.limits.learning import MAX_ROUNDS
from ludens.runtime.options import probability, whole_number
from ludens.runtime.outputs import File
from ludens.strategies import Machine
from ludens.strategies.learners import Learner
from ludens.strategies.learners.reinforcement import DecayingQLearning
from ludens.strategies.seat import action_position

STABLE = 100_000
# By default a run is given up when exploration has fallen to exp(-40), and ten stable spells more.
_DECAYS, _SPELLS = 40, 10
_ROUNDS_FOLLOWED = 15
# A gain below this share of the value of the payoff range is rounding.
_ROUNDING = 1e-12


@dataclass(frozen=True, kw_only=True, eq=False)
class ForcedDeviation(Displayable):
    """One player leaves the limit cycle for one round, and then all follow their policies.

    Attributes:
        action: The position of the action that it takes, or None for its best reply in that round.
        moves: ``[run, round, player]``. Round 0 is the one before the deviation.
        usual: The same if nobody deviates.
        gains: By run, what the deviation adds to the player's discounted sum of payoffs.
        returned: By run, whether play comes back to the same cycle.
    """

    game: NormalForm
    player: int
    action: int | None
    discount: float
    moves: NDArray[np.intp]
    usual: NDArray[np.intp]
    gains: Floats
    returned: NDArray[np.bool_]

    @property
    def unprofitable(self) -> float:
        """The share of runs in which it does not pay."""
        return float((self.gains <= 0).mean())

    def paths(self, moves: NDArray[np.intp]) -> tuple[Floats | None, Floats]:
        """The moves as numbers, if all actions are numbers such as prices, and as payoffs."""
        cells = tuple(np.moveaxis(moves, -1, 0))
        payoffs = np.moveaxis(self.game.floats[:, *cells], 0, -1)
        if (amounts := amounts_of(self.game)) is None:
            return None, payoffs
        return np.stack([own[at] for own, at in zip(amounts, cells, strict=True)], -1), payoffs

    @property
    def response(self) -> list[float] | None:
        """The mean change in each player's action in the next round, if actions are numbers."""
        forced, usual = (self.paths(moves[:, 2])[0] for moves in (self.moves, self.usual))
        return None if forced is None or usual is None else (forced - usual).mean(axis=0).tolist()


def amounts_of(game: NormalForm) -> list[Floats] | None:
    """The number for which each action stands, unless some label is none or they only count."""
    amounts = list(map(amounts_in, game.actions))
    if None in amounts or all(map(only_count, game.actions)):
        return None
    return list(map(np.array, amounts))


@dataclass(frozen=True, kw_only=True, eq=False)
class PolicyRuns:
    """The details of learning until the policies are stable.

    A greedy action is the one with the highest estimate in its state. After learning everyone plays
    greedily, and play falls into a limit cycle, which `final` and `payoffs` describe. Runs that did
    not converge are left out of the figures, unless none did. After a time limit or Ctrl-C the runs
    that have converged are the quicker ones. The figures are ``deviation`` and ``profit-gain``.

    Attributes:
        stable: For how many rounds no greedy action may change in a run that has converged.
        outcomes: Each run's `rounds`, `converged`, `cycle` and `payoffs`. The result's own `rounds`
            is the length of the longest.
        profit_gain: Its `mean`, `standard_deviation`, `standard_error` and `by_run`, and the ends
            of its scale, `nash` and `monopoly`. It is None if the game has no pure equilibrium, or
            has one that already gives the greatest total.
        deviation: A forced deviation: its `gains` and whether play `returned`, by run; the share of
            runs in which it is `unprofitable`; and each player's `response`, the change in its
            action in the next round. The JSON adds the mean ``actions`` and ``payoffs`` in rounds 0
            to 15.
    """

    job: Job
    stable: int
    outcomes: Sequence[GreedyPlay]

    @property
    def actions(self) -> Sequence[Sequence[str]]:
        return self.job.game.actions

    @property
    def runs(self) -> int:
        return len(self.outcomes)

    @property
    def converged(self) -> int:
        """How many runs did."""
        return sum(run.converged for run in self.outcomes)

    @property
    def verdict(self) -> str:
        """``"converged"`` if every run did, and else ``"undecided"``."""
        return CONVERGED if self.converged == self.runs else UNDECIDED

    @cached_property
    def measured(self) -> Sequence[GreedyPlay]:
        """The runs that the figures describe: those that converged, or all if none did."""
        return [run for run in self.outcomes if run.converged] or self.outcomes

    @property
    def payoffs(self) -> list[float]:
        """Each player's mean per round on the limit cycles."""
        return np.mean([run.payoffs for run in self.measured], axis=0).tolist()

    @cached_property
    def profit_gain(self) -> ProfitGain | None:
        """On the limit cycles, if the game has one."""
        return profit_gain(self.job.game, np.array([run.payoffs for run in self.measured]))

    @property
    def cycle_lengths(self) -> dict[int, int]:
        """How many runs have a limit cycle of each length."""
        return dict(sorted(Counter(len(run.limit.cycle) for run in self.measured).items()))

    @cached_property
    def median_run(self) -> int:
        """The position among the `outcomes` of the run with the median total payoff."""
        ranked = sorted(self.measured, key=lambda run: run.payoffs.mean())
        return self.outcomes.index(ranked[len(ranked) // 2])

    def machines(self, run: int | None = None) -> tuple[Machine, ...]:
        """Each player's policy in a run, counted from 0; by default in the `median_run`.

        The machines start on the limit cycle. States that behave alike are merged, so the 225 of
        the pricing game become at most 15, one for each price.
        """
        run = self.median_run if run is None else whole_number("The run", run, 0, self.runs - 1)
        return self.outcomes[run].machines

    def save_policies(self, path: File, run: int | None = None, *, overwrite: bool = False) -> None:
        """Write the `machines` as a TOML file of strategies."""
        from ludens.formats.strategy_files.machine_writer import write_machines

        write_machines(path, self.machines(run), overwrite=overwrite)

    @cached_property
    def deviation(self) -> ForcedDeviation:
        """The first Q-learner's best reply, at its own discount factor."""
        return self.force()

    def force(
        self, player: int | None = None, action: Any = None, *, discount: float | None = None
    ) -> ForcedDeviation:
        """Force a deviation for one round in every run, where play enters its limit cycle.

        The gain is the deviator's exact discounted sum of payoffs, less what it would have had.

        Args:
            player: Its position. By default the first Q-learner deviates.
            action: A label. By default it is the best reply to what the others are about to play.
            discount: For the deviator's gain. By default it is its own.
        """
        game, learners = self.job.game, self.job.learners
        learning = [own for own in learners if isinstance(own, DecayingQLearning)]
        if player is None:
            player = learners.index(learning[0])
        player = whole_number("The player", player, 0, len(learners) - 1)
        move = None if action is None else action_position(action, game.actions[player])
        if discount is None:
            discount = getattr(learners[player], "discount", learning[0].discount)
        if (discount := probability("The discount", discount)) == 1:
            raise InputError("The discount must be below 1.")
        table, limits = game.floats[player], [run.limit for run in self.measured]
        forced = [run.deviating(player, move) for run in self.measured]
        pairs = list(zip(limits, forced, strict=True))
        gains = np.array([b.value(table, discount) - a.value(table, discount) for a, b in pairs])
        noise = _ROUNDING * np.abs(table).max() / (1 - discount)
        return ForcedDeviation(
            game=game,
            player=player,
            action=move,
            discount=discount,
            moves=np.array([[a.cycle[-1], *b.cells(_ROUNDS_FOLLOWED)] for a, b in pairs]),
            usual=np.array([[a.cycle[-1], *a.cells(_ROUNDS_FOLLOWED)] for a in limits]),
            gains=np.where(np.abs(gains) > noise, gains, 0.0),
            returned=np.array([a.states[0] in b.states for a, b in pairs]),
        )


def has_policy(learner: Learner) -> bool:
    """Whether it takes one action in each of its states, when it does not explore."""
    if isinstance(learner, SeatedMachine):
        return bool((learner.outputs.max(axis=1) == 1).all())
    return type(learner) is DecayingQLearning


def learn_policies(
    job: Job, *, stable: int, rounds: int | None, plain: bool = False
) -> Learning[PolicyRuns]:
    """Play under the current budget, and if `plain` without compiled code."""
    slowest = min(own.decay for own in job.learners if isinstance(own, DecayingQLearning))
    rounds = rounds or min(ceil(_DECAYS / slowest) + _SPELLS * stable, int(MAX_ROUNDS))
    check_size(job, 1)
    engine = PlainEngine(job) if plain else engine_for(job, rounds)
    endings, stopped = play_until_stable(job, engine, stable, rounds)
    details = PolicyRuns(job=job, stable=stable, outcomes=[GreedyPlay(job, e) for e in endings])
    average = np.mean([run.ending.average for run in details.measured], axis=0)
    return Learning(
        game=job.game,
        names=[learner.name for learner in job.learners],
        rounds=max(ending.rounds for ending in endings),
        average=[own.tolist() for own in by_player(average, job.game.shape)],
        final=[_shares(details.measured, *seat) for seat in enumerate(job.game.shape)],
        details=details,
        settings={"rounds": rounds, "runs": job.runs, "stable": stable},
        seed=job.seed,
        stopped=stopped,
    )


def _shares(runs: Sequence[GreedyPlay], player: int, size: int) -> list[float]:
    """Of a player's actions on the limit cycles."""
    played = (np.array(run.limit.cycle)[:, player] for run in runs)
    return np.mean([np.bincount(own, minlength=size) / len(own) for own in played], axis=0).tolist()
