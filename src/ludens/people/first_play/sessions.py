"""Simulated sessions of an experiment, in which choices depend on one another.

Each choice has a standard normal score, which is the sum of a part for its session, a part for its
subject and a part of its own, as in a probit with random effects. Its quantile picks the action. So
every action keeps its chance exactly, whatever the correlations. Choices are less correlated than
their normal scores, so the parts are sized for each decision to give the correlations asked for.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import eval_hermitenorm, factorial, ndtr, ndtri

from ludens.games.numbers import Floats, Integers
from ludens.runtime.budget import current_budget

SESSION_CORRELATION, SUBJECT_CORRELATION = 0.05, 0.5
SIMULATED = 2_000
_DEGREES = np.arange(150)[:, None]
_LATENT = np.sin(np.linspace(0, np.pi / 2, 201))
_POWERS = _LATENT ** np.vstack([_DEGREES + 1, [3 * len(_DEGREES)]])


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

    def latent(self, correlations: Sequence[float]) -> Floats:
        """The correlations of two normal scores that give these between the `scores` chosen.

        A choice is a step function of its normal score, so by Mehler's formula the covariance of
        two is a power series. One high power stands for the terms that are left out.
        """
        order = np.argsort(self.scores)
        below, steps = self.chances[order].cumsum()[:-1], np.diff(self.scores[order])
        inner = (below > 1e-12) & (below < 1 - 1e-12)
        if not steps[inner].any():
            return np.array(correlations, float)
        below, steps = below[inner], steps[inner] / steps[inner].max()
        cuts = ndtri(below)
        heights = eval_hermitenorm(_DEGREES, cuts) / np.sqrt(2 * np.pi * factorial(_DEGREES + 1))
        terms = (heights @ (steps * np.exp(-(cuts**2) / 2))) ** 2
        variance = steps @ (np.minimum.outer(below, below) - np.outer(below, below)) @ steps
        reached = np.append(terms, max(variance - terms.sum(), 0)) @ _POWERS / variance
        return np.interp(correlations, reached, _LATENT)


@dataclass(frozen=True)
class Laboratory:
    """The correlations are between two subjects' choices in a session, and two of one subject."""

    rounds: int = 1
    session_correlation: float = SESSION_CORRELATION
    subject_correlation: float = SUBJECT_CORRELATION

    def sessions(self, decisions: Sequence[Decision], random: np.random.Generator) -> Floats:
        """``[session, cell]``: how often each action of each decision is taken."""
        moods = random.standard_normal((SIMULATED, 1, 1))
        leanings: dict[tuple[int, int], Floats] = {}
        found = []
        for own in decisions:
            current_budget().check()
            if (key := (own.role, own.people)) not in leanings:
                leanings[key] = random.standard_normal((SIMULATED, own.people, 1))
            shared, personal = own.latent([self.session_correlation, self.subject_correlation])
            whims = random.standard_normal((SIMULATED, own.people, self.rounds))
            lasting = np.sqrt(shared) * moods + np.sqrt(personal - shared) * leanings[key]
            counts = _counts(own, ndtr(lasting + np.sqrt(1 - personal) * whims), random)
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
