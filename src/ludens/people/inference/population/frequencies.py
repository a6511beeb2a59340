"""Strategy frequency estimation, from the decisions to the estimates for each group."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ludens.formats.lab_logs import Decisions, names_in
from ludens.formats.lab_logs.units import Contacts
from ludens.games import NormalForm
from ludens.people.inference.likelihood import HISTORIES
from ludens.people.inference.population.bootstrap import Fit, Group
from ludens.people.inference.population.candidates import gather, load_candidates
from ludens.people.inference.population.comparisons import Comparison, comparison, selection
from ludens.people.inference.result import Inferred
from ludens.people.tabulated import Tabulated
from ludens.results.values import counted
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.executors import interruptibly
from ludens.runtime.limits.people import MAX_GROUPS, MAX_SAMPLES, MAX_STARTS
from ludens.runtime.names import choose, column_name
from ludens.runtime.options import real_number, whole_number
from ludens.runtime.streams import settled_seed
from ludens.strategies import Seat


@dataclass(frozen=True, kw_only=True, repr=False)
class Frequencies(Inferred, Tabulated):
    """How common each candidate is, in each of `groups`: a value of the column, or ``"all"``.

    Attributes:
        left_out: The catalogue's entries that ``"all"`` passed over, as they cannot play here.
        pools_roles: Whether the log has several roles, which are estimated together.
    """

    groups: Mapping[str, Group]
    comparison: Comparison | None = None
    left_out: Sequence[str] = ()
    pools_roles: bool = False

    def __repr__(self) -> str:
        return f"<Frequencies of strategies in {counted(len(self.groups), 'group')}>"


def estimate_frequencies(
    decisions: Decisions,
    strategies: Any = None,
    *,
    by: Any = None,
    unit: Any = None,
    game: NormalForm | None = None,
    history: str = "played",
    starts: int = 20,
    samples: int = 1000,
    level: float = 0.95,
    select: str | None = None,
    compare: Any = None,
    seed: int | None = None,
) -> Frequencies:
    """See `infer`."""
    history, seed = choose("history", history, HISTORIES), settled_seed(seed)
    starts = whole_number("The number of starts", starts, 1, MAX_STARTS)
    samples = whole_number("The number of samples", samples, 0, MAX_SAMPLES)
    level = real_number("The level", level, 0.5, 0.999)
    select = select and choose("criterion", select, ("aic", "bic"))
    actions, budget = len(decisions.actions), current_budget()
    candidates, left_out = load_candidates(
        strategies, Seat(decisions.actions, decisions.actions, game)
    )
    members = _members(decisions, [column_name(column) for column in names_in(by)])
    compared = _compared(compare, list(members), samples)
    contacts = Contacts(decisions, unit)
    roles = decisions.frame.get_column("role", default=None)
    has_roles = roles is not None and roles.n_unique() > 1
    fits: dict[str, Fit] = {}
    groups: dict[str, Group] = {}
    test, stopped = None, None
    # Every group gets its estimates before any gets its intervals, in case time runs out.
    try:
        evidence = interruptibly(partial(gather, candidates, decisions, history, game))
        for name, subjects in members.items():
            fits[name] = interruptibly(partial(Fit, evidence, subjects, actions, starts))
            groups[name] = fits[name].group(decisions.subjects, contacts.among(subjects))
        for done, (name, fit) in enumerate(fits.items()):
            budget.report(f"Resampling group {done + 1} of {len(fits)}")
            units, key = contacts.among(fit.subjects), (seed, "bootstrap", name)
            groups[name] = fit.with_intervals(groups[name], units, samples, level, *key)
            if groups[name].samples < samples:
                budget.check()
            if select:
                groups[name] = replace(groups[name], selection=selection(fit, select))
        if compared:
            budget.report("Comparing the groups")
            chosen = {name: fits[name] for name in compared}
            test = comparison(chosen, contacts, actions, starts, samples, seed)
            if test is None or (test.samples < samples and not test.exact):
                budget.check()
    except Stopped as stop:
        stopped = str(stop)
    return Frequencies(
        groups=groups,
        comparison=test,
        left_out=left_out,
        pools_roles=has_roles and "role" not in map(column_name, names_in(by)),
        log_notes=decisions.notes,
        unit_notes=contacts.notes if samples else (),
        seed=seed,
        stopped=stopped,
        settings={
            "strategies": [candidate.name for candidate in candidates],
            "by": names_in(by),
            "unit": names_in(unit),
            "history": history,
            "starts": starts,
            "samples": samples,
            "level": level,
            "select": select,
        },
    )


def _members(decisions: Decisions, by: Sequence[str]) -> dict[str, Any]:
    """The subjects of each group."""
    if not by:
        return {"all": np.arange(len(decisions.subjects))}
    by = [choose("column", column, decisions.frame.columns) for column in by]
    firsts = decisions.subject.searchsorted(np.arange(len(decisions.subjects), dtype=np.int32))
    rows = decisions.frame.select(*dict.fromkeys(by))
    people = rows[firsts]
    if not rows.equals(people[decisions.subject]):
        raise InputError("A subject is in several groups. Give `by` to read_decisions as well.")
    MAX_GROUPS.require(people.n_unique())
    groups = people.with_row_index("#person").group_by(people.columns).agg("#person")
    return {
        "/".join(value or "(blank)" for value in values): np.array(subjects)
        for *values, subjects in groups.sort(people.columns).iter_rows()
    }


def _compared(compare: Any, groups: list[str], samples: int) -> list[str]:
    if not compare:
        return []
    if compare is not True and compare != "all":
        named = (choose("group", n, groups) for n in names_in(compare))
        groups = [*dict.fromkeys(named)]
    if len(groups) < 2 or not samples:
        raise InputError("A comparison needs samples, and at least two of the groups of --by.")
    return groups
