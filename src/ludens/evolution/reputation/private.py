"""Private labels in a finite population, simulated (Hilbe, Schmid and others 2018).

Everyone starts out good. In each round a random donor meets a random recipient, and each member who
sees it judges the donor by its own norm and its own opinions. The second half of the rounds counts.
The donor and the recipient always see what really happened. Only bystanders can miss or misread it.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ludens.evolution.reputation.model import Donations, Outcome, mean_opinion
from ludens.evolution.reputation.private_kernel import donate
from ludens.games.numbers import Floats, Integers
from ludens.runtime.budget import current_budget
from ludens.strategies.norms import Norm

GOOD, BAD, NO_OPINION = 0, 1, 2
_PERIODS = 100
_PICTURED_PERIODS = (1, 10, _PERIODS)
_JUDGEMENTS_PER_SLICE = 5_000_000
# Plain Python takes about this many of `Kernel.over`'s steps for a judgement.
_STEPS_PER_JUDGEMENT = 10


class Course(NamedTuple):
    """How a generation went.

    Attributes:
        ends: The last round of each period.
        cooperation: The rate of help in each period.
        labels: After some rounds, ``[judge, member judged]``, with the members kind by kind.
    """

    ends: Integers
    cooperation: Floats
    labels: dict[int, Integers]


class Village:
    """Whole members and their opinions of each other.

    Args:
        order: The kinds in the order in which their members are numbered for the random draws.
    """

    def __init__(
        self, norms: Sequence[Norm], counts: Integers, order: Integers, donations: Donations
    ) -> None:
        self._counts, self._donations = counts, donations
        self._kinds = np.repeat(order, counts[order])
        self._judges = np.array([bool(norm.assessment) for norm in norms])
        helps = [[norm.helps(*case) for case in np.ndindex(2, 2)] for norm in norms]
        condemns = [[norm.condemns(*case) for case in np.ndindex(2, 2, 2)] for norm in norms]
        self._helps = np.array(helps, np.uint8).reshape(-1, 2, 2)[self._kinds]
        self._condemns = np.array(condemns, np.uint8).reshape(-1, 2, 2, 2)[self._kinds]
        self._bad = np.zeros((len(self._kinds),) * 2, np.uint8)

    def live(self, rounds: int, key: int, *, pictured: bool) -> tuple[Outcome, Course]:
        """Play a generation. Opinions are counted at the end of each period."""
        periods, kinds = min(rounds, _PERIODS), len(self._counts)
        edges = np.arange(periods + 1) * rounds // periods
        turns, opinions = np.zeros((kinds, kinds, 2)), np.zeros((kinds, kinds))
        rates, labels = [], {}
        for period, (start, stop) in enumerate(pairwise(edges.tolist()), 1):
            played = self._play(start, stop, key, rounds)
            rates.append(played[..., 0].sum() / (stop - start))
            if period > periods // 2:
                turns += played
                opinions += self._opinions()
            if pictured and period in (*_PICTURED_PERIODS, periods):
                labels[stop] = self._labels()
        outcome = self._outcome(turns, opinions / (periods - periods // 2))
        return outcome, Course(edges[1:], np.array(rates), labels)

    def _play(self, start: int, stop: int, key: int, rounds: int) -> Integers:
        terms, size = self._donations, len(self._kinds)
        errors = [terms.help_error, terms.assessment_error, terms.observation, terms.misperception]
        members = self._bad, self._kinds, self._helps, self._condemns
        turns = np.zeros((len(self._counts), len(self._counts), 2), np.int64)
        play = donate.over(_STEPS_PER_JUDGEMENT * rounds * size)
        length = _JUDGEMENTS_PER_SLICE // size
        for first in range(start, stop, length):
            current_budget().check()
            span = np.array([first, min(first + length, stop)])
            play(*members, np.array(errors), np.uint64(key), span, turns)
        return turns

    def _opinions(self) -> Floats:
        """``[judge's kind, kind judged]``, the share of good labels."""
        firsts = np.flatnonzero(np.diff(self._kinds, prepend=-1))
        living = self._kinds[firsts]
        by_judges = np.add.reduceat(self._bad, firsts, axis=1, dtype=np.int32)
        bad = np.add.reduceat(by_judges, firsts).T
        shares = np.full((len(self._counts),) * 2, np.nan)
        shares[np.ix_(living, living)] = 1 - bad / np.outer(*[self._counts[living]] * 2)
        shares[~self._judges] = np.nan
        return shares

    def _labels(self) -> Integers:
        labels = np.where(self._judges[self._kinds, None], self._bad.T, NO_OPINION)
        places = np.argsort(self._kinds, kind="stable")
        return labels[np.ix_(places, places)]

    def _outcome(self, turns: Floats, opinions: Floats) -> Outcome:
        helped, met = turns[..., 0], turns.sum(axis=2)
        received = helped.sum(axis=0) / np.maximum(met.sum(axis=0), 1)
        given = helped.sum(axis=1) / np.maximum(met.sum(axis=1), 1)
        scores = self._donations.benefit * received - self._donations.cost * given
        return Outcome(
            scores=np.where(self._counts > 0, scores, np.nan),
            cooperation=helped.sum() / met.sum(),
            good=mean_opinion(opinions, self._counts),
            helping=helped / np.where(met > 0, met, np.nan),
            opinions=opinions,
        )
