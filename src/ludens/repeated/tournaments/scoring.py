"""Scoring every pair by the best method that it allows."""

from dataclasses import replace
from itertools import chain

import numpy as np

from ludens.games.numbers import Floats
from ludens.repeated.dispatch import Pairs
from ludens.repeated.exact.batches import evaluate_machines, evaluate_strategies
from ludens.repeated.sampling.machines import sample_machines
from ludens.repeated.sampling.recordings import Recording
from ludens.repeated.sampling.strategies import sample_strategies
from ludens.repeated.tournaments.entrants import Entrants
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.repeated import MAX_RECORDED_BYTES


class Scores:
    """What is known so far, as ``[player, first entrant, second entrant]``; NaN where nothing is.

    Attributes:
        stakes: The size of the payoffs behind a score, and so of its rounding errors.
        reached: The cells of the stage game that some match can reach.
        recordings: The matches of each pair that was sampled on the plain engine.
        twin_covariances: Of the two seats' estimates when an entrant meets itself.
    """

    def __init__(self, entrants: Entrants, total: int) -> None:
        size = len(entrants.names)
        self.payoffs, self.cooperation, self.errors, self.stakes = np.full(
            (4, 2, size, size), np.nan
        )
        self.exact = np.zeros((size, size), bool)
        self.twin_covariances = np.zeros(size)
        self.reached = np.zeros(entrants.conditions.game.shape, bool)
        self.recordings: dict[tuple[int, ...], list[Recording]] = {}
        self._units = np.array([[float(unit)] for _, unit in entrants.conditions.scales])
        self._game, self._symmetric = entrants.conditions.game, entrants.symmetric
        self._done, self._total = 0, total

    def record(self, pairs: Pairs, frequencies: Floats, covariances: Floats | None = None) -> None:
        """Enter pairs that are exact or, with the covariances of their two payoffs, sampled."""
        first, second = pairs.T
        reached = frequencies.any(axis=0)
        self.reached |= reached | reached.T if self._symmetric else reached
        # Measured from the likeliest outcome, so that shifting the payoffs loses no digits.
        cells, table = frequencies.reshape(len(pairs), -1), self._game.floats.reshape(2, -1)
        usual = table[:, cells.argmax(axis=1)]
        terms = (table[:, None] - usual[..., None]) * cells
        payoffs = usual + terms.sum(axis=2)
        stakes = np.maximum(self._units, np.abs(terms).sum(axis=2))
        cooperation = np.array([frequencies[:, 0].sum(axis=1), frequencies[:, :, 0].sum(axis=1)])
        variances, twins = np.zeros((2, len(pairs))), first == second
        if covariances is not None:
            variances += covariances.diagonal(axis1=1, axis2=2).T
            self.twin_covariances[first[twins]] = covariances[twins, 0, 1]
        if self._symmetric and twins.any():
            # Both seats estimate the same score.
            payoffs[:, twins] = payoffs[:, twins].mean(axis=0)
            cooperation[:, twins] = cooperation[:, twins].mean(axis=0)
            stakes[:, twins] = stakes[:, twins].max(axis=0)
            if covariances is not None:
                pooled = covariances[twins].mean(axis=(1, 2))
                variances[:, twins] = self.twin_covariances[first[twins]] = pooled
        for matrix, values in (
            (self.payoffs, payoffs),
            (self.stakes, stakes),
            (self.cooperation, np.minimum(cooperation, 1)),
            (self.errors, np.sqrt(np.maximum(variances, 0))),
        ):
            matrix[:, first, second] = values
            if self._symmetric:
                matrix[:, second, first] = values[::-1]
        self.exact[first, second] = covariances is None
        if self._symmetric:
            self.exact[second, first] = covariances is None
        self._done += len(pairs)
        current_budget().report(f"{self._done:,} of {self._total:,} pairs")


def score_exactly(entrants: Entrants, pairs: Pairs, scores: Scores) -> Pairs:
    """Record the pairs that have an exact answer, and return the rest."""
    conditions, machines = entrants.conditions, entrants.are_machines(pairs)
    # These first, so that a strategy's fault or a refusal does not come after the long work.
    for some, frequencies in chain(
        evaluate_strategies(entrants.players, pairs[~machines], conditions),
        evaluate_machines(entrants.machines, pairs[machines], conditions),
    ):
        if len(some):
            scores.record(some, frequencies)
    return pairs[~scores.exact[pairs[:, 0], pairs[:, 1]]]


def score_by_sampling(
    entrants: Entrants, pairs: Pairs, scores: Scores, samples: int, seed: int, *, logged: bool
) -> None:
    """Record the pairs' estimates. All moves are kept if they are to be `logged`."""
    conditions, machines = entrants.conditions, entrants.are_machines(pairs)
    terms, room = (conditions, samples, seed), int(MAX_RECORDED_BYTES)
    for some, tally in chain(
        sample_strategies(entrants.players, pairs[~machines], *terms),
        sample_machines(entrants.machines, pairs[machines], *terms),
    ):
        if kept := tally.recordings:
            room -= sum(own.size for own in kept)
            if room < 0 and not logged:
                kept[1:] = [replace(own, packed=None) for own in kept[1:]]
            scores.recordings[tuple(some[0].tolist())] = kept
        scores.record(some, tally.frequencies(conditions.game), tally.covariances(conditions))
