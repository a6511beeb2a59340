"""A society over the generations. Each generation plays from an empty history.

Counts grow in proportion to score, after the least stage payoff is subtracted if it is negative. A
kind that falls below one member is gone, and the others share its remainder. With chance or a
network every member plays, so real counts are apportioned for play: all are rounded down, and then
those with the largest remainders up. The real counts are the ones that grow. The nodes of a network
stay put while the kinds that fill them change.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ludens.evolution.ecology import grown
from ludens.evolution.generations import drawn, surviving
from ludens.games.numbers import Floats
from ludens.repeated.societies.engine import Encounters, Kind, Society, Terms, play_generation
from ludens.repeated.societies.engine.record import Frame
from ludens.runtime.budget import current_budget
from ludens.runtime.streams import stream
from ludens.strategies import Seat

_MAX_REMEMBERED_SHARES = 10**7


@dataclass
class Lineage:
    """One run, filled in as it goes, so that stopping loses no finished generation.

    Attributes:
        scores, first: Of generation 0.
        recall: How many of that generation's rounds to keep in `frames`.
    """

    sample: int
    counts: list[Floats] = field(default_factory=list)
    scores: Floats | None = None
    first: Encounters | None = None
    recall: int = 0
    frames: list[Frame] = field(default_factory=list)

    def keep(self, frame: Frame) -> None:
        if len(self.frames) < self.recall:
            self.frames.append(frame.bare())


@dataclass(frozen=True)
class World:
    """What all the runs share. Kinds play in their order here, and some may have no members.

    Attributes:
        finite: Whether each generation is a sample of whole members from the last one's offspring.
        shuffle: Whether members take their places in the network at random.
    """

    kinds: Sequence[Kind]
    terms: Terms
    seat: Seat
    generations: int
    finite: bool
    mutation: float
    shuffle: bool
    seed: int
    _played: dict[Hashable, Encounters] = field(default_factory=dict)

    @property
    def start(self) -> Floats:
        return np.array([kind.count for kind in self.kinds], dtype=np.float64)

    def society(
        self, counts: Floats, sample: int = 0, generation: int = 0, *, everyone: bool = False
    ) -> Society:
        """The kinds that have members, ready to play."""
        terms = replace(self.terms, mistake=None) if generation else self.terms
        if self.shuffle and terms.network is not None:
            places = stream(self.seed, "places", sample, generation).permutation(len(terms.network))
            terms = replace(terms, network=terms.network[places][:, places])
        pairs = zip(self.kinds, counts.tolist(), strict=True)
        living = [replace(kind, count=count) for kind, count in pairs if count]
        return Society(living, terms, self.seat, self.seed, (sample, generation), everyone=everyone)

    def check_growth(self) -> None:
        """Refuse now what would be too costly in a later generation."""
        counts = self.start
        entering = np.ones(len(counts)) if self.mutation else np.sign(counts)
        if self.generations > 1 and entering.sum() > 1:
            total = max(counts.sum(), entering.sum())
            society = self.society(entering * total / entering.sum(), generation=1)
            if society.individual:
                society.check_cost(takeover=True)

    def live(self, lineage: Lineage) -> None:
        """Fill in a run."""
        counts, budget = self.start, current_budget()
        total, payoffs = counts.sum(), self.seat.payoffs[0]
        lineage.counts.append(counts)
        for generation in range(max(self.generations, 1)):
            budget.check()
            scores = np.zeros(len(counts))
            # A lone kind's score changes nothing, and a lone member has none.
            if np.count_nonzero(counts) > 1 or (total >= 2 and not generation):
                society = self.society(counts, lineage.sample, generation)
                if generation:
                    met = self._recalled(society)
                else:
                    met = play_generation(society, lineage.keep)
                scores[counts > 0] = met.scores(payoffs)
                if not generation:
                    lineage.scores, lineage.first = np.where(counts > 0, scores, np.nan), met
            if generation < self.generations:
                shares = grown(counts, scores, payoffs.min()) / total
                if self.finite:
                    dice = stream(self.seed, "births", lineage.sample, generation)
                    counts = drawn(shares, total, self.mutation, dice)
                else:
                    counts = surviving(shares, total)
                lineage.counts.append(counts)
                budget.report(f"Generation {generation + 1:,} of {self.generations:,}")

    def _recalled(self, society: Society) -> Encounters:
        """Exact play depends on the counts only through how many players stand for each kind."""
        if society.individual:
            return play_generation(society)
        key = tuple((society.kinds[g.kind].name, len(g.players)) for g in society.groups)
        if (met := self._played.get(key)) is None:
            met = play_generation(society)
            if len(self._played) * met.defections.size > _MAX_REMEMBERED_SHARES:
                self._played.clear()
            self._played[key] = met
        return replace(met, groups=tuple(society.groups))
