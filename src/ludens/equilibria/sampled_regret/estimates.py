"""Average play and its payoffs, where there is no tree to measure them in."""

import time
from dataclasses import dataclass, field

import numpy as np

from ludens.equilibria.sampled_regret.draws import Draws
from ludens.equilibria.sampled_regret.source import check_depth
from ludens.equilibria.sampled_regret.table import Table
from ludens.games.trees import CHANCE
from ludens.games.trees.tree import made_distinct
from ludens.runtime.budget import current_budget
from ludens.runtime.streams import pick

_PLAYS = 10_000
_SECONDS_ONCE_STOPPED = 0.3


@dataclass(frozen=True)
class EstimatedProfile:
    """Play at the sets that were met. It is uniform at all others.

    Attributes:
        payoffs: Means over `plays` sampled plays, or None if there was no time for any.
        regret: Always None: measuring it takes the whole tree.
    """

    strategies: tuple[dict[str, tuple[float, ...]], ...] = field(repr=False)
    actions: tuple[dict[str, tuple[str, ...]], ...] = field(repr=False)
    payoffs: tuple[float, ...] | None
    standard_errors: tuple[float, ...] | None
    plays: int
    regret: None = None


def estimated(table: Table, seed: int) -> EstimatedProfile:
    source, strategies, actions = table.source, [], []
    for player in range(len(source.players)):
        own = [entry for entry in table.entries.values() if entry.owner == player]
        labels = made_distinct([entry.label for entry in own], range(1, len(own) + 1))
        pairs = list(zip(labels, own, strict=True))
        strategies.append({label: tuple(entry.average()) for label, entry in pairs})
        actions.append({label: entry.actions for label, entry in pairs})
    paid, means, errors = np.array(_plays(table, seed)), None, None
    if len(paid) > 1:
        centres, spreads = np.array([source.centres, source.spreads], np.float64)
        means = tuple((centres + spreads * paid.mean(axis=0)).tolist())
        errors = tuple((spreads * paid.std(axis=0, ddof=1) / len(paid) ** 0.5).tolist())
    return EstimatedProfile(tuple(strategies), tuple(actions), means, errors, len(paid))


def _plays(table: Table, seed: int) -> list[tuple[float, ...]]:
    source, draw, budget = table.source, Draws(seed, "payoffs").draw, current_budget()
    paid, deadline = list[tuple[float, ...]](), None
    trail: int | None
    while len(paid) < _PLAYS:
        state, trail, depth = source.rules.start(), 0, 0
        while (mover := source.mover(state)) is not None:
            if not depth % 64 and budget.stopped:
                deadline = deadline or time.monotonic() + _SECONDS_ONCE_STOPPED
                if time.monotonic() > deadline:
                    return paid
            check_depth(depth := depth + 1)
            if mover == CHANCE:
                actions, chances = source.chances(state)
            else:
                actions, entry = list(source.rules.actions(state)), table.find(state, mover, trail)
                chances = entry.average() if entry else [1 / len(actions)] * len(actions)
            position = pick(chances, draw())
            state, trail = (
                source.rules.after(state, actions[position]),
                table.onward(trail, position),
            )
        paid.append(source.payoffs(state))
    return paid
