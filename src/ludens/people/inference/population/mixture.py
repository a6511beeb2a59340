"""The finite mixture of candidates, and its maximum likelihood by EM.

A point is a column: the candidates' shares, then the rates, which are the trembles and the free
probabilities. Many points, each with its own weights on the subjects, move at once, so a block of
bootstrap samples takes a few array operations a step and nothing needs compiling. Where candidates
are nearly alike, EM needs tens of thousands of steps to divide their share. So after a few, the
shares, in which the likelihood is concave, take primal-dual interior-point steps instead (Koenker
and Mizera 2014). The rates keep their EM steps.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games.numbers import Floats
from ludens.people.inference.population.candidates import Evidence
from ludens.runtime.blas import on_one_thread
from ludens.runtime.budget import current_budget
from ludens.runtime.executors import Run
from ludens.runtime.limits.people import MAX_EM_STEPS
from ludens.runtime.streams import stream

TIGHT, LOOSE = 1e-10, 1e-7
_FLOOR = 1e-14
_PLAIN_STEPS = 4
_MAX_DENSE_KINDS = 24
_BLOCK_CELLS = 2**18
_LARGEST_BLOCK = 500
# The exponential is slow where it underflows.
_LEAST_LOG = -200.0


@dataclass(frozen=True)
class Maxima:
    """Where each of several runs ended."""

    points: Floats
    log_likelihoods: Floats
    converged: NDArray[np.bool_]

    @classmethod
    def joined(cls, parts: Sequence["Maxima"]) -> "Maxima":
        return cls(*map(np.hstack, zip(*(vars(part).values() for part in parts), strict=True)))


class Mixture:
    """Some subjects' evidence. Subjects whose counts agree are one pattern, with a weight.

    Attributes:
        patterns: Each subject's pattern.
        trembles: How many there are: one for all, or one for each candidate.
        levels: The probabilities that candidates give, once for each tremble that blurs them.
        blurs: ``[tremble, level]``, whether it does.
        ceilings: The most that each rate may be.
        owners: The candidate of each free probability.
        twins: For each candidate, the first that has the same counts.
    """

    def __init__(self, evidence: Sequence[Evidence], subjects: Any, actions: int) -> None:
        rows = np.hstack([own.counts[subjects] for own in evidence])
        _, firsts, self.patterns, self.weights = np.unique(
            rows.view(f"V{rows[0].nbytes}").ravel(), True, True, True
        )
        self.size, self.actions, people = len(evidence), actions, len(firsts)
        pairs = [(own.tremble or 0, level) for own in evidence for level in own.levels.tolist()]
        places = {pair: place for place, pair in enumerate(sorted(set(pairs)))}
        self.trembles = 1 + (evidence[-1].tremble or 0)
        self._sources = np.array([tremble for tremble, _ in places], int)
        self.levels = np.array([level for _, level in places])[:, None]
        # No tremble changes the chance of a move that is as likely as by guessing.
        self.blurs = np.equal.outer(range(self.trembles), self._sources) * 1.0
        self.blurs[:, np.isclose(self.levels[:, 0], 1 / actions, rtol=0, atol=1e-11)] = 0
        self.owners = np.repeat(np.arange(self.size), [len(own.free) for own in evidence])
        # With a larger tremble a candidate would stand for its own opposite.
        self.ceilings = np.repeat([1 - 1 / actions, 1 - _FLOOR], [self.trembles, len(self.owners)])
        width = len(self.levels) + 2 * len(self.owners)
        blocks: list[Any] = []
        seen: dict[bytes, int] = {}
        self.twins = []
        for position, own in enumerate(evidence):
            free = len(self.levels) + np.flatnonzero(self.owners == position)
            fixed = np.array([places[own.tremble or 0, p] for p in own.levels.tolist()], int)
            columns = np.r_[fixed, free, free + len(self.owners)]
            counts = own.counts[subjects[firsts]]
            used = counts.any(axis=0)
            key = (
                np.r_[own.levels, -1 - free, -1 - free][used].tobytes() + counts[:, used].tobytes()
            )
            self.twins.append(seen.setdefault(key, position))
            blocks.append(_spread(counts, columns, width))
        if width > _MAX_DENSE_KINDS:
            from scipy.sparse import vstack

            self.counts = vstack(blocks, "csr")
        else:
            self.counts = np.vstack(blocks)
        self._block = int(np.clip(_BLOCK_CELLS // (self.size * people + width), 1, _LARGEST_BLOCK))

    def tally(self, times: Any) -> Floats:
        """The patterns' weights if each subject counts so many times."""
        return np.bincount(self.patterns, times, len(self.weights)).astype(float)

    def starts(self, count: int) -> Floats:
        """Equal shares, and then points at random. They are the same in every run."""
        generator = stream(0, "starts")
        shares = generator.dirichlet(np.ones(self.size), count).T
        rates = generator.uniform(0.02, 0.98, (len(self.ceilings), count))
        rates[: self.trembles] /= 2
        shares[:, 0], rates[: self.trembles, 0] = 1 / self.size, 0.1
        return np.vstack([shares, rates])

    def near(self, point: Floats) -> Floats:
        """A start beside a maximum, from which every candidate can come back."""
        shares, rates = point[: self.size], point[self.size :]
        return np.r_[0.9 * shares + 0.1 / self.size, rates.clip(0.01, 0.99)][:, None]

    def ratios(self, points: Floats) -> tuple[Floats, Floats]:
        """Likelihoods as ``[candidate, pattern, point]`` over the mixture's, and its logarithm."""
        shares, free = points[: self.size], points[self.size + self.trembles :]
        chances = np.vstack([sum(self._ways(points)), free, 1 - free])
        ratios = (self.counts @ np.log(chances)).reshape(self.size, len(self.weights), -1)
        if not shares.all():
            np.copyto(ratios, -np.inf, where=shares[:, None] == 0)
        top = ratios.max(axis=0)
        ratios -= top
        np.exp(np.maximum(ratios, _LEAST_LOG, out=ratios), out=ratios)
        total = np.einsum("kpb,kb->pb", ratios, shares)
        ratios *= 1 / total
        return ratios, top + np.log(total)

    def _ways(self, points: Floats) -> tuple[Floats, Floats]:
        """The chance of a choice at each level by design, and by a tremble from another move."""
        tremble = points[self.size + self._sources]
        return self.levels * (1 - tremble), (1 - self.levels) * tremble / (self.actions - 1)

    def expected(self, weighted: Floats, points: Floats) -> tuple[Floats, Floats]:
        """Each rate's expected successes and trials, from posteriors times their weights."""
        totals = self.counts.T @ weighted.reshape(-1, points.shape[1])
        fixed, (hits, misses) = totals[: len(self.levels)], np.split(totals[len(self.levels) :], 2)
        meant, slipped = self._ways(points)
        trembles = self.blurs @ (fixed * slipped / (meant + slipped))
        return np.vstack([trembles, hits]), np.vstack([self.blurs @ fixed, hits + misses])

    @on_one_thread()
    def climb(self, starts: Floats, weights: Any, tolerance: float) -> Maxima:
        """Climb from each start, with its column of weights. Either may be one column for all.

        A share that starts at exactly zero stays there.
        """
        count, size = max(starts.shape[1], weights.shape[1]), self.size
        points, weights = (np.broadcast_to(a, (len(a), count)) * 1.0 for a in (starts, weights))
        found = Maxima(points.copy(), np.empty(count), np.zeros(count, bool))
        running, slack = np.arange(count), np.full((size, count), 0.1)
        for step in range(MAX_EM_STEPS):
            current_budget().check()
            (ratios, logs), people = self.ratios(points), weights.sum(axis=0)
            growth = np.einsum("kpb,pb->kb", ratios, weights) / people
            posteriors = np.multiply(ratios, points[:size, None], out=ratios)
            weighted = posteriors * weights
            hits, trials = self.expected(weighted, points)
            rates = np.divide(hits, trials, out=points[size:].copy(), where=trials > 0)
            rates = rates.clip(_FLOOR, self.ceilings[:, None])
            # A rate that next to no decision depends on may drift for ever.
            drift = (np.abs(rates - points[size:]) * np.minimum(trials, 1)).max(axis=0)
            # At a maximum no share would grow, however small it is.
            distance = np.maximum(drift, growth.max(axis=0) - 1)
            found.points[:, running], found.converged[running] = points, distance <= tolerance
            found.log_likelihoods[running] = np.einsum("pb,pb->b", logs, weights)
            if not (on := distance > tolerance).any():
                break
            shares = points[:size]
            if step < _PLAIN_STEPS:
                shares = shares * growth
            else:
                shares, slack = _newton(shares, slack, growth, drift, posteriors, weights / people)
            shares = np.maximum(shares, _FLOOR) * (points[:size] > 0)
            points = np.vstack([shares / shares.sum(axis=0), rates])
            points, weights, running, slack = (
                own.compress(on, axis=-1) for own in (points, weights, running, slack)
            )
        return found

    def best(self, starts: Floats) -> Maxima:
        """A tight maximum for these subjects from each start."""
        weights = self.weights[:, None]
        found = [
            *self.in_blocks(lambda s: self.climb(starts[:, s], weights, TIGHT), starts.shape[1])
        ]
        if sum(len(part.converged) for part in found) < starts.shape[1]:
            current_budget().check()
        return Maxima.joined(found)

    def in_blocks(self, work: Callable[[slice], Any], count: int) -> Iterator[Any]:
        """The outcomes, in order, of the blocks of `count` runs that end within the budget.

        Several blocks go to the budget's cluster, if it has one.
        """
        blocks = [slice(at, min(at + self._block, count)) for at in range(0, count, self._block)]
        run = Run(work, blocks, portable=len(blocks) > 1)
        done = {block.start: outcome for block, outcome in run}
        return (done[start] for start in sorted(done))


def _newton(
    shares: Floats, slack: Floats, growth: Floats, drift: Floats, posteriors: Floats, parts: Floats
) -> tuple[Floats, Floats]:
    """One step towards ``growth + slack = 1`` with ``shares * slack`` small."""
    size, gaps = len(shares), shares * slack
    # While the rates still move, no share should be pressed to zero.
    barrier = np.maximum(0.1 * np.maximum(gaps.mean(axis=0), 0.01 * drift / size), _FLOOR)
    rows = np.ascontiguousarray((posteriors * np.sqrt(parts)).transpose(2, 0, 1))
    curvature = rows @ rows.transpose(0, 2, 1)
    curvature[:, range(size), range(size)] += np.maximum(gaps.T, _FLOOR / 10)
    pull = (shares * (growth - 1) + barrier) * (shares > 0)
    change = np.linalg.solve(curvature, pull.T[..., None])[..., 0].T
    loosening = (barrier / np.maximum(gaps, _FLOOR**2) - 1 - change) * (shares > 0)
    # A logarithm is far from its parabola once a subject's likelihood falls by more than half.
    fall = -(np.einsum("kpb,kb->pb", posteriors, change) * (parts > 0)).min(axis=0)
    primal = np.maximum(np.maximum(-change.min(axis=0) / 0.99, 2 * fall), 1)
    dual = np.maximum(-loosening.min(axis=0) / 0.99, 1)
    return shares * (1 + change / primal), slack * (1 + loosening / dual)


def _spread(counts: NDArray[np.int32], columns: NDArray[np.intp], width: int) -> Any:
    """The counts, moved to these columns of a wider matrix."""
    if width > _MAX_DENSE_KINDS:
        from scipy.sparse import csr_array

        rows, kinds = counts.nonzero()
        return csr_array((counts[rows, kinds] * 1.0, (rows, columns[kinds])), (len(counts), width))
    block = np.zeros((len(counts), width))
    block[:, columns] = counts
    return block
