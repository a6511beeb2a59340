"""Fitting a learner's parameters to a log, by maximum likelihood."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np

from ludens.catalog.learners import LEARNERS
from ludens.formats.lab_logs.units import Contacts
from ludens.games.numbers import Floats
from ludens.people.inference.individual.attractions import Experience
from ludens.people.inference.individual.profile_likelihood import Surface
from ludens.people.inference.individual.scoring import as_decisions, only, stage_game
from ludens.people.inference.result import Inferred
from ludens.people.inference.roles import in_role, logged_actions, with_payoffs
from ludens.runtime.blas import on_one_thread
from ludens.runtime.budget import Stopped, limited
from ludens.runtime.errors import InputError
from ludens.runtime.names import choose, plain_name, split_parameters

_LIKELIHOODS = {
    "roth-erev": Experience.roth_erev,
    "experience-weighted-attraction": Experience.experience_weighted_attraction,
    "ewa": Experience.experience_weighted_attraction,
}
# These are searched on a logarithmic scale, from 1 / WIDEST to WIDEST. The rest are shares.
_POSITIVE, WIDEST = ("strength", "precision", "experience"), 1_000.0


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% profile interval, which is None if the work stopped before that."""

    value: float
    low: float | None
    high: float | None


@dataclass(frozen=True, kw_only=True)
class LearnerFit(Inferred):
    """The parameters that all the subjects are taken to share.

    Attributes:
        guessing: The log likelihood of choosing uniformly.
        undetermined: Parameters whose interval is their whole range.
        unit: What the intervals take to be independent, such as ``"session"``. There are `units`
            of them. With just one, the intervals trust the learner to explain every choice.
        rising: Parameters whose likelihood still rises where their search ends.
        left_out: The number of decisions that were the other player's.
    """

    learner: str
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


def _parameters(learner: str) -> tuple[dict[str, float], list[str]]:
    """The values that the text fixes, and the names of the others."""
    head, given = split_parameters(learner)
    built = LEARNERS.build(learner)
    entry = next(own for own in LEARNERS if plain_name(head) in (own.name, *own.aliases))
    names = [own.name for own in entry.parameters if own.name in given or own.symbol in given]
    free = [own.name for own in entry.parameters if own.name not in names]
    return {name: getattr(built, name) for name in names}, free


def _value(name: str, place: float) -> float:
    return float(WIDEST ** (2 * place - 1) if name in _POSITIVE else place)


def fit_learner(
    log: Any,
    learner: str,
    *,
    game: Any = None,
    player: int | None = None,
    subject: Any = None,
    unit: Any = None,
    html: str | PathLike[str] | None = None,
    time_limit: float | None = None,
) -> LearnerFit:
    """The likeliest parameters of a learner that starts afresh in each supergame.

    Args:
        learner: ``"roth-erev"`` or ``"ewa"``. Parameters that it gives, as in ``"ewa:kappa=0"``,
            are held fixed.
        player: The role to fit, 1 or 2. A game that is not symmetric needs it.
        subject: Fit this subject alone.
        unit: The column of independent units. By default, the largest that the log shows.
    """
    name = choose("learner to fit", str(learner).partition(":")[0], _LIKELIHOODS)
    fixed, free = _parameters(learner)
    if (stage := stage_game(game)) is None:
        raise InputError("A learner learns from payoffs. Give the game that was played.")
    whole = as_decisions(log, logged_actions(stage))
    contacts = Contacts(whole, unit)
    asked = whole if subject is None else only(whole, subject)
    decisions = in_role(asked, stage, player, subject is None and contacts.partners.size > 0)
    decisions, payoffs = with_payoffs(decisions, stage, player)
    places = {label: place for place, label in enumerate(whole.subjects)}
    units = contacts.among([places[label] for label in decisions.subjects])
    experience = Experience(decisions, payoffs, units.numbers)

    def log_likelihoods(point: Floats) -> Floats:
        values = {own: _value(own, place) for own, place in zip(free, point, strict=True)}
        return _LIKELIHOODS[name](experience, fixed | values)

    sizes = np.bincount(units.numbers[decisions.subject]).astype(float)
    surface, ends, stopped = Surface(log_likelihoods, len(free), sizes), {}, None
    rising: list[str] = []
    # The optimiser's matrices are tiny, and waking threads for them takes most of its time.
    with limited(time_limit), on_one_thread():
        try:
            surface.maximise()
            ends = dict(zip(free, surface.intervals().tolist(), strict=True))
            rising = [
                own for k, own in enumerate(free) if own in _POSITIVE and surface.rises_at_end(k)
            ]
        except Stopped as stop:
            stopped = str(stop)
    parameters = {}
    for own, place in zip(free, surface.point, strict=True):
        low, high = (_value(own, end) for end in ends[own]) if ends else (None, None)
        parameters[own] = Estimate(_value(own, place), low, high)
    result = LearnerFit(
        learner=name,
        decisions=len(decisions),
        parameters=parameters,
        fixed=fixed,
        log_likelihood=surface.height,
        guessing=-len(decisions) * math.log(len(decisions.actions)),
        converged=surface.converged and not (stopped or rising),
        undetermined=[own for own, span in ends.items() if span == [0, 1]],
        unit=units.name if subject is None else "subject",
        units=len(units),
        rising=rising,
        left_out=len(asked) - len(decisions),
        log_notes=decisions.notes,
        unit_notes=contacts.notes if len(units) > 1 else (),
        stopped=stopped,
        settings={"learner": learner, "player": player, "subject": subject, "unit": unit},
    )
    if html:
        result.to_html(html)
    return result
