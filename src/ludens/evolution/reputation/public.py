"""Public labels in an infinite population of several kinds.

All who follow one norm share one label for each member. So a member's *state* is its label under
each norm, as the bits of a number, and state 0 is good under all. The shares of each kind in each
state are followed from there until they rest. Each norm's errors of assessment are independent of
the other norms' errors.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np

from ludens.evolution.reputation.model import Donations, Outcome, mean_opinion
from ludens.evolution.reputation.resident import Resident
from ludens.games.numbers import Floats
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.limits.societies import MAX_PUBLIC_KINDS, MAX_PUBLIC_NORMS
from ludens.strategies.norms import ACTION_RULES, Norm

# Labels settle in a time of about one over the error. Below this, rounding would decide where.
_LEAST_ERROR = 1e-6
_MAX_STEPS, _AT_REST, _TIE = 20_000, 1e-10, 1e-10


class OneKind:
    """`Mixture` for a single kind, from the closed form."""

    def __init__(self, norm: Norm, donations: Donations) -> None:
        self._norm, self._resident = norm, Resident(norm, donations)

    def outcome(self, counts: Floats) -> Outcome:
        own = self._resident
        helping, opinions = np.array([[own.cooperation]]), np.array([[own.good]])
        return Outcome(np.array([own.score]), own.cooperation, own.good, helping, opinions)

    def advantages(self, counts: Floats) -> dict[Norm, float]:
        found = self._resident.advantages
        return {Norm(self._norm.assessment, action): found[action] for action in found}


class Mixture:
    """Kinds in any proportions. One with no members gets what a rare mutant would."""

    def __init__(self, norms: Sequence[Norm], donations: Donations) -> None:
        self._norms, self._donations = list(norms), donations
        self._judges = list({norm.assessment: None for norm in norms if norm.assessment})
        MAX_PUBLIC_NORMS.require(len(self._judges), "Private labels allow more.")
        MAX_PUBLIC_KINDS.require(len(norms), "Private labels allow more.")
        self._error = min(donations.assessment_error, 1 - donations.assessment_error)
        if self._error < _LEAST_ERROR:
            raise InputError(
                "With several kinds and public labels, the labels need some chance of changing, "
                "or their long-run shares are not unique. Give an assessment error from "
                f"{_LEAST_ERROR:f} to {1 - _LEAST_ERROR}."
            )
        # [state, norm]: whether the label is bad.
        self._bad = np.array(list(product((0, 1), repeat=len(self._judges))))
        self._after_help, self._after_refusal = self._judged(0), self._judged(1)
        self._helps = self._chances_of_help(norms)

    def outcome(self, counts: Floats) -> Outcome:
        shares = counts / counts.sum()
        states = self._at_rest(shares)
        helping = np.einsum("ks,skr,lr->kl", states, self._helps, states)
        scores = self._donations.benefit * shares @ helping
        scores -= self._donations.cost * helping @ shares
        good = dict(zip(self._judges, (states @ (1 - self._bad)).T, strict=True))
        nobody = np.full(len(shares), np.nan)
        opinions = np.array([good.get(norm.assessment, nobody) for norm in self._norms])
        cooperation = float(shares @ helping @ shares)
        return Outcome(scores, cooperation, mean_opinion(opinions, shares), helping, opinions)

    def advantages(self, counts: Floats) -> dict[Norm, float]:
        """How much more the mean member earns than each rare mutant that no member plays like."""
        shares, terms = counts / counts.sum(), self._donations
        present = {_conduct(norm) for norm, own in zip(self._norms, counts, strict=True) if own}
        every = {_conduct(Norm(*pair)): None for pair in product(self._judges, ACTION_RULES)}
        if not (mutants := [norm for norm in every if norm not in present]):
            return {}
        residents = self._at_rest(shares)
        everyone, helps = shares @ residents, self._chances_of_help(mutants)
        states = _stationary(self._transitions(helps, everyone))
        offered = np.einsum("k,ks,skr->r", shares, residents, self._helps)
        given = np.einsum("ks,skr,r->k", states, helps, everyone)
        payoffs = terms.benefit * states @ offered - terms.cost * given
        gaps = (terms.benefit - terms.cost) * offered @ everyone - payoffs
        gaps[np.abs(gaps) < _TIE * (terms.benefit + terms.cost)] = 0
        return dict(zip(mutants, gaps.tolist(), strict=True))

    def _chances_of_help(self, norms: Sequence[Norm]) -> Floats:
        """``[donor's state, donor's kind, recipient's state]``."""
        tables = []
        for norm in norms:
            bad = self._bad[:, self._judges.index(norm.assessment) if norm.assessment else 0]
            tables.append([[norm.helps(donor, recipient) for recipient in bad] for donor in bad])
        return (1 - self._donations.help_error) * np.swapaxes(tables, 0, 1)

    def _judged(self, refused: int) -> Floats:
        """``[donor's state, recipient's state, donor's next state]``, as chances."""
        flip, chances = self._donations.assessment_error, np.ones((len(self._bad),) * 3)
        for assessment, bad in zip(self._judges, self._bad.T, strict=True):
            norm = Norm(assessment, "")
            meant = [[norm.condemns(donor, other, refused) for other in bad] for donor in bad]
            chances *= np.where(np.equal.outer(meant, bad), 1 - flip, flip)
        return chances

    def _transitions(self, helps: Floats, everyone: Floats) -> Floats:
        """``[kind, state, next state]`` for a donor whose recipient is drawn from `everyone`."""
        helped, refused = helps * everyone, (1 - helps) * everyone
        return np.swapaxes(helped @ self._after_help + refused @ self._after_refusal, 0, 1)

    def _at_rest(self, shares: Floats) -> Floats:
        """``[kind, state]``. A mixture may have several rest points, so the path is followed."""
        from scipy.integrate import LSODA

        def change(time: float, flat: Floats) -> Floats:
            # Rescaling draws each kind's total back to 1, from which rounding would drive it.
            states = flat.reshape(len(shares), -1)
            states = states / states.sum(axis=1, keepdims=True)
            moved = states[:, None] @ self._transitions(self._helps, shares @ states)
            return moved.ravel() - flat

        start = np.tile(np.eye(len(self._bad))[0], len(shares))
        path = LSODA(change, 0, start, 1e4 / self._error, rtol=1e-8, atol=1e-11)
        for _ in range(_MAX_STEPS):
            current_budget().check()
            path.step()
            if path.status != "running":
                break
        if path.status != "finished" or np.abs(change(path.t, path.y)).max() > _AT_REST:
            raise InputError("The public labels of this mixture do not come to rest.")
        return path.y.reshape(len(shares), -1)


def _conduct(norm: Norm) -> Norm:
    """One who treats everyone alike plays the same whichever norm it holds."""
    return norm if len(set(norm.action)) > 1 else Norm("", norm.action)


def _stationary(transitions: Floats) -> Floats:
    """The stationary distribution of each of a stack of chains, which errors make unique."""
    kinds, size, _ = transitions.shape
    systems = np.eye(size) - np.swapaxes(transitions, 1, 2) + 1
    return np.linalg.solve(systems, np.ones((kinds, size, 1)))[..., 0].astype(float)
