"""`play_unknown`: policies, and any strategies beside them, over many runs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ludens.equilibria.forbidden import allowed_actions
from ludens.games import NormalForm
from ludens.games.environments import Monitoring, TablePlay
from ludens.games.numbers import Floats
from ludens.learning.profiles import by_player
from ludens.learning.result import Learning
from ludens.learning.runs import Tally, record_runs
from ludens.learning.unknown.tracks import Played, track_table
from ludens.library.strategies import load_agent
from ludens.planners.unknown_games import Policy
from ludens.runtime.limits import learning as limits
from ludens.runtime.options import whole_number
from ludens.strategies.adapters import admitted
from ludens.strategies.agents import Agent, mixture


@dataclass(frozen=True, kw_only=True, eq=False)
class UnknownPlay:
    """Means over runs. Payoffs are per round, with side payments included.

    Attributes:
        curves: ``[mark, player]``, the mean payoff over the rounds up to each of `marks`.
        late_payoffs: The mean payoffs in the second half of the rounds.
        late_errors: Their standard errors.
        payments: What each player paid in the last round.
        phases: For each policy, the number of runs that it ended in each phase.
        sampled: Whether chance had a part. If not, one run stands for all.
    """

    marks: Sequence[int]
    curves: Floats = field(repr=False)
    curve_errors: Floats = field(repr=False)
    late_payoffs: Sequence[float]
    late_errors: Sequence[float]
    payments: Sequence[float]
    phases: Sequence[Mapping[str, int]]
    runs: int
    sampled: bool

    @property
    def payoffs(self) -> list[float]:
        """The mean payoffs over all rounds."""
        return self.curves[-1].tolist()

    @property
    def standard_errors(self) -> list[float]:
        """Those of `payoffs`."""
        return self.curve_errors[-1].tolist()


def entrant(source: Any, table: TablePlay, player: int, monitoring: Monitoring) -> Agent:
    """What `source` names, in a player's seat. It is refused if it cannot play on these terms."""
    if isinstance(agent := load_agent(source), Policy):
        agent.check(table, monitoring)
    return admitted(agent, table, player, monitoring)


def play_unknown(
    table: NormalForm, texts: Sequence[Any], *, monitoring: str, rounds: int, runs: int, seed: int
) -> Learning[UnknownPlay]:
    """Let one policy or strategy for each player repeat a game, under the current budget."""
    environment, shown = TablePlay(table, side_payments=True), Monitoring.named(monitoring)
    chosen = [entrant(text, environment, player, shown) for player, text in enumerate(texts)]
    rounds = whole_number("The rounds", rounds, 1, limits.MAX_UNKNOWN_ROUNDS)
    allowed = allowed_actions(table)

    def play_run(run: int) -> Played:
        return track_table(environment, allowed, chosen, rounds, seed, run)

    curves, late, average, final, payments = (Tally() for _ in range(5))
    phases: list[Counter[str]] = [Counter() for _ in chosen]

    def record(run: Played) -> None:
        curves.add(run.averages)
        late.add(run.late)
        average.add(np.concatenate(run.counts) / run.marks[-1])
        final.add(np.concatenate(list(map(mixture, run.moves, table.shape))))
        payments.add(np.array(run.payments))
        for tally, phase in zip(phases, run.phases, strict=True):
            tally.update([phase] * bool(phase))

    track, stopped = record_runs(play_run, runs, record)
    least = [float(low) for low, _ in allowed.bounds]
    names = [each.name for each in chosen]
    details = UnknownPlay(
        marks=track.marks,
        curves=curves.mean + least,
        curve_errors=curves.error(track.sampled),
        late_payoffs=(late.mean + least).tolist(),
        late_errors=late.error(track.sampled).tolist(),
        payments=payments.mean.tolist(),
        phases=[dict(own) for own in phases],
        runs=curves.count,
        sampled=track.sampled,
    )
    return Learning(
        game=table,
        names=names,
        rounds=track.marks[-1],
        average=[own.tolist() for own in by_player(average.mean, table.shape)],
        final=[own.tolist() for own in by_player(final.mean, table.shape)],
        details=details,
        settings={"learners": names, "monitoring": shown.label, "rounds": rounds, "runs": runs},
        seed=seed if track.sampled else None,
        stopped=stopped,
    )
