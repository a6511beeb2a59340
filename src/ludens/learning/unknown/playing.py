"""`play_unknown`: policies, and any strategies beside them, over many runs."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ludens.equilibria.forbidden import allowed_actions
from ludens.learning.profiles import by_player
from ludens.learning.sharing import in_order
from ludens.learning.tally import Tally
from ludens.learning.unknown.engine import Played, play
from ludens.learning.unknown.outcome import UnknownPlay
from ludens.learning.unknown.seating import entrant
from ludens.library import load_table
from ludens.planners.agents import PERFECT, mixture
from ludens.planners.monitoring import MONITORING
from ludens.results.values import counted
from ludens.runtime.budget import Stopped, limited
from ludens.runtime.errors import InputError
from ludens.runtime.limits import learning as limits
from ludens.runtime.names import choose
from ludens.runtime.options import whole_number
from ludens.runtime.streams import settled_seed, stream_key

_RUNS = 20


def play_unknown(
    game: Any,
    texts: Sequence[Any],
    *,
    monitoring: str = PERFECT,
    rounds: int = 1_000,
    runs: int | None = None,
    seed: int | None = None,
) -> UnknownPlay:
    """Let one policy or strategy for each player repeat a game, under the current budget.

    Example:
        >>> play_unknown("prisoners-dilemma", ["efficient"] * 2, rounds=100).payoffs
        [1.05, 1.05]
    """
    table = load_table(game)
    monitoring = choose("monitoring", monitoring, MONITORING)
    if len(texts) != len(table.shape):
        players = counted(len(table.shape), "player")
        raise InputError(f"The game has {players}, so name as many learners, not {len(texts)}.")
    chosen = [entrant(text, table, player, monitoring) for player, text in enumerate(texts)]
    rounds = whole_number("The rounds", rounds, 1, limits.MAX_UNKNOWN_ROUNDS)
    runs = whole_number("The runs", _RUNS if runs is None else runs, 1, limits.MAX_UNKNOWN_RUNS)
    key, allowed = settled_seed(seed), allowed_actions(table)

    def play_run(run: int) -> tuple[Played, list[str]]:
        agents = [each.agent(stream_key(key, "dice", run)) for each in chosen]
        played = play(table, agents, rounds, key, run, allowed=allowed)
        return played, [agent.phase for agent in agents]

    curves, late, average, final, payments = (Tally() for _ in range(5))
    phases: list[Counter[str]] = [Counter() for _ in chosen]
    with limited() as budget:
        try:
            for latest, endings in in_order(play_run, range(runs)):
                if (stopped := latest.stopped) and curves.count:
                    break
                track = latest
                curves.add(track.averages)
                late.add(track.late)
                average.add(np.concatenate(track.counts) / track.marks[-1])
                final.add(np.concatenate(list(map(mixture, track.moves, table.shape))))
                payments.add(np.array(track.payments))
                for tally, phase in zip(phases, endings, strict=True):
                    tally.update([phase] * bool(phase))
                if stopped or not track.sampled:
                    break
                budget.report(f"{curves.count:,} of {runs:,} runs")
        except Stopped as stop:
            stopped = str(stop)

    least = [float(low) for low, _ in allowed.bounds]
    names = [each.name for each in chosen]
    return UnknownPlay(
        game=table,
        names=names,
        average=[own.tolist() for own in by_player(average.mean, table.shape)],
        final=[own.tolist() for own in by_player(final.mean, table.shape)],
        marks=track.marks,
        curves=curves.mean + least,
        curve_errors=curves.error(track.sampled),
        late_payoffs=(late.mean + least).tolist(),
        late_errors=late.error(track.sampled).tolist(),
        payments=payments.mean.tolist(),
        phases=[dict(own) for own in phases],
        runs=curves.count,
        sampled=track.sampled,
        settings={"learners": names, "monitoring": monitoring, "rounds": rounds, "runs": runs},
        seed=key if track.sampled else None,
        stopped=stopped,
    )
