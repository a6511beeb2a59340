"""Running the search, and then playing its winners again in the society's own engine."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ludens.catalog.rules import RULES
from ludens.evolution.societies.lineages import Lineage
from ludens.evolution.stages import Stage
from ludens.games.numbers import Floats
from ludens.runtime.budget import Stopped, current_budget, limited
from ludens.runtime.errors import InputError
from ludens.runtime.executors import interruptibly
from ludens.runtime.limits.societies import MAX_TRIAL_STEPS
from ludens.strategies.rules import Rule
from ludens.studies.rule_search.discoveries import NEWCOMERS, Coverage, Discovery
from ludens.studies.rule_search.exploring import Exploration
from ludens.studies.rule_search.programs import decoded, encoded, size_of
from ludens.studies.rule_search.trials import Trial

# Of a time limit, this share and at most so many seconds are kept for checking the winners.
_CHECKING_SHARE, _CHECKING_SECONDS = 0.25, 3
# Two rules play alike if towards each kind they differ in at most this share of the rounds.
_UNLIKE_MOVES = 0.05


def judged(trial: Trial, size: int, extensions: int | None, top: int) -> Iterator[Stage]:
    if any(math.isnan(value) for _, value, _ in trial.values([encoded(Rule("false").formula)])):
        raise InputError(
            f"Trying one rule in this society takes over {MAX_TRIAL_STEPS:.0e} steps, the limit. "
            "Use fewer kinds, rounds or generations, or rules with fewer nested quantifiers."
        )
    budget, exploration = current_budget(), Exploration(trial)
    budget.check()
    left = budget.remaining
    try:
        with limited(max(left * (1 - _CHECKING_SHARE), left - _CHECKING_SECONDS, 1e-9)):
            exploration.exhaust(size)
            exploration.extend(extensions)
    except Stopped as stop:
        yield {"stopped": str(stop)}
    found = [
        Discovery(Rule(decoded(p)), size_of(p), value) for p, value in exploration.winners(top)
    ]
    coverage = exploration.complete, exploration.short, exploration.extended, exploration.skipped
    yield {"rules": tuple(found), "coverage": Coverage(*coverage)}

    shipped = [entry.build({}) for entry in RULES]
    habits = interruptibly(lambda: {rule.name: _habits(trial.lived(rule, 0)) for rule in shipped})
    for place, own in enumerate(found):
        found[place] = interruptibly(partial(_checked, own, trial, habits))
        yield {"rules": tuple(sorted(found, key=lambda own: -own.value))}
    if not trial.watched[-1]:
        alone = interruptibly(lambda: trial.lived(None, trial.generations))
        yield {"unprotected": trial.value(alone.counts)}
    values = {p: value for p, value, _ in trial.values([encoded(rule.formula) for rule in shipped])}
    budget.check()
    yield {"shipped": {rule.name: values[encoded(rule.formula)] for rule in shipped}}


def _habits(lineage: Lineage) -> Floats:
    """``[period, kind]``: the newcomers' defections in generation 0."""
    assert lineage.first
    return lineage.first.defections[:, -1]


def _checked(own: Discovery, trial: Trial, shipped: dict[str, Floats]) -> Discovery:
    lineage = trial.lived(own.rule, trial.generations)
    habits = _habits(lineage)
    names = [kind.name for kind in trial.residents]
    names.append(NEWCOMERS + "'" * sum(name.rstrip("'") == NEWCOMERS for name in names))
    distances = {name: abs(habits - other).mean(axis=0).max() for name, other in shipped.items()}
    nearest = min(_UNLIKE_MOVES, *distances.values())
    assert lineage.first
    shares = np.average(habits, axis=0, weights=np.diff(lineage.first.edges))
    return replace(
        own,
        value=trial.value(lineage.counts),
        counts=dict(zip(names, np.transpose(lineage.counts).tolist(), strict=True)),
        defections=dict(zip(names, shares.tolist(), strict=True)),
        plays_like=tuple(name for name in shipped if distances[name] <= nearest),
    )
