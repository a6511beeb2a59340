"""Strategy frequency estimation, from the decisions to the estimates for each group."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ludens.formats.lab_logs import Decisions, names_in
from ludens.formats.lab_logs.units import Contacts
from ludens.games import NormalForm
from ludens.people.inference.likelihood import HISTORIES, seat_of
from ludens.people.inference.population.candidates import gather, load_candidates
from ludens.people.inference.population.comparisons import comparison, selection
from ludens.people.inference.population.fit import Fit, Group
from ludens.people.inference.result import Inferred
from ludens.people.inference.roles import in_role, seen_by
from ludens.people.inference.treatments import Comparison, compared_in, members_of
from ludens.people.tabulated import Tabulated
from ludens.results.values import counted
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.executors import interruptibly
from ludens.runtime.limits.people import MAX_SAMPLES, MAX_STARTS
from ludens.runtime.names import choose, column_name
from ludens.runtime.options import real_number, whole_number
from ludens.runtime.streams import settled_seed


@dataclass(frozen=True, kw_only=True, repr=False)
class Frequencies(Inferred, Tabulated):
    """How common each candidate is, in each of `groups`: a value of the column, or ``"all"``.

    Attributes:
        left_out: The catalogue's entries that ``"all"`` passed over, as they cannot play here.
        pools_roles: Whether the log has several roles, which are estimated together.
        grim_watches: Whose defection triggers the candidate `grim`, if that is among the defaults
            (``"both"``) or was named (``"other"``).
    """

    groups: Mapping[str, Group]
    comparison: Comparison | None = None
    left_out: Sequence[str] = ()
    pools_roles: bool = False
    grim_watches: str | None = None

    def __repr__(self) -> str:
        return f"<Frequencies of strategies in {counted(len(self.groups), 'group')}>"


def estimate_frequencies(
    decisions: Decisions,
    strategies: Any = None,
    *,
    by: Any = None,
    unit: Any = None,
    game: NormalForm | None = None,
    player: int | None = None,
    covariates: Any = None,
    trembles: str = "common",
    switching: bool = False,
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
    trembles, covariates = choose("trembles", trembles, ("common", "each")), names_in(covariates)
    if covariates and (select or compare):
        raise InputError(
            "With covariates, candidates are not ranked and groups are not compared. To compare "
            "treatments, make their column a covariate."
        )
    contacts = Contacts(decisions, unit)
    if player is not None:
        if game is None:
            raise InputError("A player is a role in a game. Give the game, or use --by role.")
        decisions = in_role(decisions, game, player, contacts.partners.size > 0)
        decisions, game = seen_by(decisions, game, player)
    people = decisions.subjects
    if switching:
        people = tuple(people[own] for own in decisions.subject[decisions.starts])
        decisions = decisions.by_supergame()
    contacts = contacts.for_subjects(people)
    actions, budget = len(decisions.actions), current_budget()
    candidates, left_out = load_candidates(strategies, seat_of(decisions, game))
    members = members_of(decisions, by)
    compared = compared_in(compare, list(members), samples)
    if covariates:
        from ludens.people.inference.population.regression import Regression, covariates_of

        values = covariates_of(decisions, covariates)
    roles = decisions.frame.get_column("role", default=None)
    has_roles = player is None and roles is not None and roles.n_unique() > 1
    fits: dict[str, Fit] = {}
    groups: dict[str, Group] = {}
    test, stopped = None, None
    # Every group gets its estimates before any gets its intervals, in case time runs out.
    try:
        evidence = interruptibly(partial(gather, candidates, decisions, history, game))
        if trembles == "each":
            evidence = [replace(own, tremble=k) for k, own in enumerate(evidence)]
        for name, subjects in members.items():
            fits[name] = interruptibly(partial(Fit, evidence, subjects, actions, starts))
            groups[name] = fits[name].group(decisions.subjects, contacts.among(subjects))
        for done, (name, fit) in enumerate(fits.items()):
            units, key = contacts.among(fit.subjects), (seed, "bootstrap", name)
            if covariates:
                groups[name] = Regression(fit, values, starts).group(groups[name], units, level)
                continue
            budget.report(f"Resampling group {done + 1} of {len(fits)}")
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
        grim_watches="both" if strategies is None else "other" if "grim" in strategies else None,
        log_notes=decisions.notes,
        unit_notes=contacts.notes if samples else (),
        seed=seed,
        stopped=stopped,
        settings={
            "strategies": [candidate.name for candidate in candidates],
            "by": names_in(by),
            "unit": names_in(unit),
            "player": player,
            "covariates": covariates,
            "trembles": trembles,
            "switching": switching,
            "history": history,
            "starts": starts,
            "samples": samples,
            "level": level,
            "select": select,
        },
    )
