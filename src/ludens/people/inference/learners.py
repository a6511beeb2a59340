"""Fitting a learner's parameters to a log, by maximum likelihood."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any

import numpy as np

from ludens.formats.lab_logs import names_in
from ludens.formats.lab_logs.units import Contacts
from ludens.people.inference.earnings import with_earnings
from ludens.people.inference.individual.attractions import POSITIVE, Experience, OpenLearner
from ludens.people.inference.individual.profile_likelihood import Surface
from ludens.people.inference.individual.scoring import as_decisions, only
from ludens.people.inference.result import Inferred
from ludens.people.inference.roles import in_role, logged_actions, round_game
from ludens.people.inference.treatments import Comparison, compared_in, members_of, score_test
from ludens.people.tabulated import Tabulated
from ludens.runtime.blas import on_one_thread
from ludens.runtime.budget import Stopped, current_budget, limited
from ludens.runtime.errors import InputError
from ludens.runtime.limits.people import MAX_SAMPLES
from ludens.runtime.options import whole_number
from ludens.runtime.streams import settled_seed


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% profile interval, which is None if the work stopped before that.

    A value at the end of its range, or on which the likelihood is flat, has no standard error.
    """

    value: float
    low: float | None
    high: float | None
    standard_error: float | None = None


@dataclass(frozen=True, kw_only=True)
class LearnerFit(Inferred, Tabulated):
    """The parameters that all the subjects are taken to share.

    Attributes:
        parameters: Each `Estimate`, with an interval from the profile likelihood. That is widened
            as far as the units disagree, as with a cluster-robust standard error.
        converged: False if a fresh start from the estimate still gains likelihood, or if any
            parameter is `rising`.
        guessing: The log likelihood of choosing uniformly.
        undetermined: Parameters whose interval is their whole range.
        unit: What the intervals take to be independent, such as ``"session"``. There are `units`
            of them. With just one, the intervals trust the learner to explain every choice.
        rising: Parameters whose likelihood still rises where their search ends.
        left_out: The number of decisions that were the other player's.
    """

    learner: str
    subjects: int
    decisions: int
    parameters: Mapping[str, Estimate]
    fixed: Mapping[str, float]
    log_likelihood: float
    guessing: float
    converged: bool
    undetermined: Sequence[str]
    unit: str
    units: int
    rising: Sequence[str] = ()
    left_out: int = 0

    @property
    def aic(self) -> float:
        return 2 * len(self.parameters) - 2 * self.log_likelihood

    @property
    def bic(self) -> float:
        return math.log(self.decisions) * len(self.parameters) - 2 * self.log_likelihood


@dataclass(frozen=True, kw_only=True)
class LearnerFits(Inferred, Tabulated):
    """A fit for each of `groups`, which are treatments or roles, and any test between them."""

    learner: str
    groups: Mapping[str, LearnerFit]
    comparison: Comparison | None = None


class _Study:
    """One role's decisions with their payoffs, of which any subjects can be fitted."""

    def __init__(
        self, log: Any, learner: str, game: Any, payoff: Any, player: Any, subject: Any, unit: Any
    ) -> None:
        self.learner = OpenLearner(learner)
        self.settings = {"learner": learner, "player": player, "subject": subject, "unit": unit}
        self.settings["payoff"] = payoff
        if (game is None) == (payoff is None):
            raise InputError(
                "A learner learns from payoffs. Give the game that was played, or else a formula "
                "for the payoff."
            )
        if game is None and player is not None:
            raise InputError("A formula gives one role's payoff. Keep its rows with --select.")
        stage = round_game(game)
        whole = as_decisions(log, None if stage is None else logged_actions(stage))
        contacts = Contacts(whole, unit)
        asked = kept = whole if subject is None else only(whole, subject)
        if stage is not None:
            kept = in_role(asked, stage, player, subject is None and contacts.partners.size > 0)
        self.log, self._table, self._rows = with_earnings(kept, stage, payoff, player)
        self.contacts, self.left_out = contacts.for_subjects(kept.subjects), len(asked) - len(kept)

    def experience(self, subjects: Any) -> tuple[Experience, Any]:
        """The likelihood for these subjects, and the place among them of each decision's maker."""
        places = np.full(len(self.log.subjects), -1)
        places[subjects] = np.arange(len(subjects))
        kept = places[self.log.subject] >= 0
        experience = Experience(self.learner, self.log.where(kept), self._table, self._rows[kept])
        return experience, places[self.log.subject[kept]]

    # The optimiser's matrices are tiny, and waking threads for them takes most of its time.
    @on_one_thread()
    def fit(self, subjects: Any) -> LearnerFit:
        learner, units = self.learner, self.contacts.among(subjects)
        experience, makers = self.experience(subjects)
        surface = Surface(experience, len(learner.free), units.numbers[makers])
        unknown: dict[str, Any] = dict.fromkeys(learner.free)
        lows = highs = errors = unknown
        flat, rising, stopped = list[str](), list[str](), None
        try:
            surface.maximise()
            ends = surface.intervals()
            lows, highs = map(learner.values, ends.T)
            is_flat = (ends == [0, 1]).all(axis=1)
            flat = [name for k, name in enumerate(learner.free) if is_flat[k]]
            rising = [
                own
                for k, own in enumerate(learner.free)
                if own in POSITIVE and surface.rises_at_end(k)
            ]
            spreads = surface.standard_errors(~is_flat) * learner.stretches(surface.point)
            errors = {n: float(e) or None for n, e in zip(learner.free, spreads, strict=True)}
        except Stopped as stop:
            stopped = str(stop)
        return LearnerFit(
            learner=learner.name,
            subjects=len(subjects),
            decisions=len(makers),
            parameters={
                name: Estimate(value, lows[name], highs[name], errors[name])
                for name, value in learner.values(surface.point).items()
            },
            fixed=learner.fixed,
            log_likelihood=surface.height,
            guessing=-len(makers) * math.log(len(self.log.actions)),
            converged=surface.converged and not (stopped or rising),
            undetermined=flat,
            unit=units.name if self.settings["subject"] is None else "subject",
            units=len(units),
            rising=rising,
            stopped=stopped,
            settings=self.settings,
        )

    @on_one_thread()
    def compare(self, groups: Mapping[str, Any], samples: int, seed: int) -> Comparison:
        subjects = np.concatenate(list(groups.values()))
        experience, makers = self.experience(subjects)
        surface = Surface(experience, len(self.learner.free), makers)
        surface.maximise()
        slopes = dict(zip(self.learner.free, experience(surface.point)[1], strict=True))
        return score_test(groups, self.contacts.among(subjects), slopes, makers, samples, seed)


def fit_learner(
    log: Any,
    learner: str,
    *,
    game: Any = None,
    payoff: str | None = None,
    player: int | None = None,
    subject: Any = None,
    unit: Any = None,
    html: str | PathLike[str] | None = None,
    time_limit: float | None = None,
) -> LearnerFit:
    """The likeliest parameters of a learner that starts afresh in each supergame.

    Payoffs are scaled to run from 0 to 1. With a formula, the ends are the least and the greatest
    that any choice in the log could have earned. A forbidden action that nobody took is left out.
    ``strength``, ``precision`` and ``experience`` are sought from 0.001 to 1,000.

    Args:
        learner: ``"roth-erev"`` or ``"ewa"``. Parameters that it gives, as in ``"ewa:kappa=0"``,
            are held fixed.
        payoff: In place of a game, a formula in ``choice``, ``others`` (the total of the others'
            choices), ``players`` and the log's columns. Of two moves that are not numbers, the
            first counts 1 and the second 0.
        player: The role to fit, 1 or 2. A game that is not symmetric needs it.
        subject: Fit this subject alone.
        unit: The column of independent units. By default, the largest that the log shows.

    Example:
        >>> from ludens import tournament
        >>> _ = tournament(["roth-erev:phi=0.1"], rounds=40, samples=20, seed=1, log="learned.csv")
        >>> fit = fit_learner("learned.csv", "roth-erev:epsilon=0", game="prisoners-dilemma")
        >>> fit.parameters["forgetting"].low < 0.1 < fit.parameters["forgetting"].high
        True
    """
    study = _Study(log, learner, game, payoff, player, subject, unit)
    with limited(time_limit):
        result = study.fit(np.arange(len(study.log.subjects)))
    result = replace(
        result,
        left_out=study.left_out,
        log_notes=study.log.notes,
        unit_notes=study.contacts.notes if result.units > 1 else (),
    )
    if html:
        result.to_html(html)
    return result


def fit_learners(
    log: Any,
    learner: str,
    *,
    by: Any = None,
    game: Any = None,
    payoff: str | None = None,
    player: int | None = None,
    unit: Any = None,
    compare: Any = None,
    samples: int = 1000,
    seed: int | None = None,
) -> LearnerFits:
    """`fit_learner` for each value of the columns `by`. See `infer`."""
    samples = whole_number("The number of samples", samples, 0, MAX_SAMPLES)
    study = _Study(log, learner, game, payoff, player, None, unit)
    members = members_of(study.log, by)
    compared = {name: members[name] for name in compared_in(compare, list(members), samples)}
    if compared and not study.learner.free:
        raise InputError("Every parameter is fixed, so the groups have nothing to differ in.")
    seed, groups, test, stopped = settled_seed(seed) if compared else None, {}, None, None
    try:
        for done, (name, subjects) in enumerate(members.items()):
            current_budget().check()
            current_budget().report(f"Fitting group {done + 1} of {len(members)}")
            groups[name] = study.fit(subjects)
            stopped = groups[name].stopped
        if seed is not None:
            test = study.compare(compared, samples, seed)
    except Stopped as stop:
        stopped = str(stop)
    return LearnerFits(
        learner=study.learner.name,
        groups=groups,
        comparison=test,
        log_notes=study.log.notes,
        unit_notes=study.contacts.notes,
        seed=seed,
        stopped=stopped,
        settings=study.settings | {"by": names_in(by), "samples": samples},
    )
