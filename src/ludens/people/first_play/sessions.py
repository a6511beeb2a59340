"""Simulated sessions of an experiment, in which choices depend on one another.

Each choice has a standard normal score, which is the sum of a part for its session, a part for its
subject and a part of its own, as in a probit with random effects. Its quantile picks the action. So
every action keeps its chance exactly, whatever the correlations.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from ludens.games.numbers import Floats, Integers
from ludens.runtime.budget import current_budget

SESSION_CORRELATION, SUBJECT_CORRELATION = 0.05, 0.5
SIMULATED = 2_000


@dataclass(frozen=True)
class Decision:
    """A choice that the subjects in one role face in every round.

    Attributes:
        scores: What each action counts for in the test. Dependence pushes a subject's choices the
            same way along these scores, which is the case that costs most power.
        people: How many subjects of a session have the `role`.
        reach: The chance that play comes to it.
    """

    chances: Floats
    scores: Floats
    role: int = 0
    people: int = 1
    reach: float = 1.0


@dataclass(frozen=True)
class Laboratory:
    """The correlations are those of the scores of two choices in a session, and by one subject."""

    rounds: int = 1
    session_correlation: float = SESSION_CORRELATION
    subject_correlation: float = SUBJECT_CORRELATION

    def sessions(self, decisions: Sequence[Decision], random: np.random.Generator) -> Floats:
        """``[session, cell]``: how often each action of each decision is taken."""
        shared, personal = self.session_correlation, self.subject_correlation
        moods = np.sqrt(shared) * random.standard_normal((SIMULATED, 1, 1))
        leanings: dict[tuple[int, int], Floats] = {}
        found = []
        for own in decisions:
            current_budget().check()
            if (key := (own.role, own.people)) not in leanings:
                draws = random.standard_normal((SIMULATED, own.people, 1))
                leanings[key] = moods + np.sqrt(personal - shared) * draws
            whims = random.standard_normal((SIMULATED, own.people, self.rounds))
            counts = _counts(own, ndtr(leanings[key] + np.sqrt(1 - personal) * whims), random)
            # Experiments are drawn from these sessions, whose own error would pass for an effect.
            expected = own.chances * own.people * self.rounds * own.reach
            found.append(counts + expected - counts.mean(axis=0))
        return np.hstack(found)


def _counts(decision: Decision, quantiles: Floats, random: np.random.Generator) -> Integers:
    order, width = np.argsort(decision.scores, kind="stable"), len(decision.chances)
    actions = order[decision.chances[order].cumsum()[:-1].searchsorted(quantiles)]
    cells = actions + width * np.arange(SIMULATED)[:, None, None]
    made = cells[random.random(cells.shape) < decision.reach] if decision.reach < 1 else cells
    return np.bincount(made.ravel(), minlength=SIMULATED * width).reshape(-1, width)
