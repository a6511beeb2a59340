"""What public and private labels share: the terms of a donation, and what a generation shows."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ludens.games.numbers import Floats
from ludens.repeated.conditions import Conditions
from ludens.runtime.errors import InputError
from ludens.runtime.names import choose
from ludens.runtime.options import probability

PUBLIC, PRIVATE = "public", "private"
DEFAULT_GAME = "donation:benefit=2,cost=1"
# Without errors nobody in public is ever bad, so nothing would tell the norms apart.
PUBLIC_ERROR = 0.02


def labels_of(labels: str | None, *, observation: float, misperception: float) -> str:
    """Public or private, as the user says, or as the errors of sight imply."""
    views_differ = observation != 1 or misperception != 0
    if labels is None:
        return PRIVATE if views_differ else PUBLIC
    labels = choose("kind of labels", labels, (PUBLIC, PRIVATE))
    if labels == PUBLIC and views_differ:
        raise InputError(
            "Public labels are the same for everyone, so observation and misperception are for "
            "private ones. In public, give an assessment error."
        )
    return labels


@dataclass(frozen=True)
class Donations:
    """What help is worth, and what can go wrong. Build it with `of`.

    Attributes:
        help_error: The chance that intended help fails, and so counts as a refusal.
        assessment_error: The chance that a new label is the opposite of what the norm says.
        observation: In private, the chance that a bystander sees a donation.
        misperception: The chance that a bystander who sees it takes it for the other action.
    """

    benefit: float
    cost: float
    help_error: float
    assessment_error: float
    observation: float = 1.0
    misperception: float = 0.0

    @classmethod
    def of(
        cls,
        labels: str,
        *,
        game: Any,
        kind: str | None,
        help_error: float | None,
        assessment_error: float | None,
        observation: float = 1.0,
        misperception: float = 0.0,
    ) -> "Donations":
        """Check users' options."""
        usual = PUBLIC_ERROR if labels == PUBLIC else 0.0
        return cls(
            *_benefit_and_cost(DEFAULT_GAME if game is None else game, kind),
            probability("The help error", usual if help_error is None else help_error),
            probability(
                "The assessment error", usual if assessment_error is None else assessment_error
            ),
            probability("Observation", observation),
            probability("Misperception", misperception),
        )


def _benefit_and_cost(game: Any, kind: str | None) -> tuple[float, float]:
    stage = Conditions.of(game, kind=kind).game
    if stage.shape == (2, 2) and stage.is_symmetric:
        (reward, sucker), (temptation, punishment) = stage.floats[0].tolist()
        adds_up = abs(reward - temptation - sucker) <= 1e-12 * temptation
        if adds_up and sucker < punishment == 0 < reward:
            return temptation, -sucker
    raise InputError(
        "Norms are played in a donation game, where help gives more than it costs, such as "
        "donation:benefit=5,cost=1."
    )


class Outcome(NamedTuple):
    """A generation, once its labels have settled. What does not apply is NaN.

    Attributes:
        scores: Each kind's payoff from one turn as a donor and one as a recipient.
        cooperation: The share of all donors' turns in which help is given.
        good: The share of labels that are good, among those held by members who judge.
        helping: ``[donor's kind, recipient's kind]``, how often help is given.
        opinions: ``[judge's kind, kind judged]``, the share of labels that are good.
    """

    scores: Floats
    cooperation: float
    good: float
    helping: Floats
    opinions: Floats


def mean_opinion(opinions: Floats, counts: Floats) -> float:
    """The share of good labels that a random judge gives to a random member."""
    weights = np.outer(counts, counts) * np.isfinite(opinions)
    return float(np.nansum(weights * opinions) / weights.sum()) if weights.any() else np.nan
