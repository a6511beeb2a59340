"""Adding up a generation: how often each group defected on each, and what that paid."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ludens.games.numbers import Floats
from ludens.repeated.societies.engine.bits import tally
from ludens.repeated.societies.engine.record import Frame
from ludens.repeated.societies.engine.rounds import Society
from ludens.repeated.societies.engine.terms import Group
from ludens.runtime.budget import current_budget
from ludens.runtime.limits.societies import MAX_PERIODS, MAX_REPORTED_SHARES

# The search for a repeat starts afresh when it holds so much.
_TRAIL_BYTES, _BYTES_PER_ROUND = 2**27, 2_000


@dataclass(frozen=True)
class Encounters:
    """What happened between groups. Entries for a group of one with itself are zero.

    Attributes:
        edges: Period p covers the rounds after ``edges[p]`` up to ``edges[p + 1]``. Each period is
            one round, unless there are more than a thousand, or very many groups.
        defections: ``[period, g, h]``, the share of g's moves towards h that were defections.
        outcomes: ``[g, h, own move, other's move]``, as shares of all rounds.
        final: The last round, over the players of `groups`.
    """

    groups: tuple[Group, ...]
    sampled: bool
    edges: NDArray[np.int64]
    defections: Floats
    outcomes: Floats
    final: Frame

    @property
    def partners(self) -> Floats:
        """``[g, h]``: how many members of h each member of g meets."""
        counts = np.array([group.count for group in self.groups], dtype=np.float64)
        return np.maximum(counts - np.eye(len(counts)), 0)

    def scores(self, payoffs: Floats) -> Floats:
        """Each kind's mean payoff per round and partner, given ``payoffs[own move, other's]``."""
        partners = self.partners
        totals = ((self.outcomes * payoffs).sum(axis=(2, 3)) * partners).sum(axis=1)
        kinds = [group.kind for group in self.groups]
        counts = np.array([group.count for group in self.groups], dtype=np.float64)
        met = np.bincount(kinds, counts * partners.sum(axis=1))
        return np.bincount(kinds, counts * totals) / met


def play_generation(society: Society, watch: Callable[[Frame], None] | None = None) -> Encounters:
    """Play a society of at least two. Once exact play repeats itself, the rest is arithmetic.

    `watch` is shown each round that is played, which in a sampled society is every round.
    """
    rounds, groups, budget = society.terms.rounds, society.groups, current_budget()
    starts = np.array([group.players.start for group in groups] + [society.players])
    step = -(-rounds // min(MAX_PERIODS, MAX_REPORTED_SHARES // len(groups) ** 2))
    edges = np.append(np.arange(0, rounds, step), rounds)
    running = np.zeros((2, len(groups), len(groups)))
    at_edges = np.zeros((len(edges), *running.shape))
    settled = society.terms.mistake.round if society.terms.mistake else 0
    held = 0
    seen: dict[tuple[bytes | int, ...], int] = {}
    trail: list[tuple[Floats, Frame]] = []
    for number, frame in enumerate(society, 1):
        running = running + tally(frame.matrix("D"), frame.matrix("D", True), starts)
        at_edges[-(-number // step)] = running
        if watch:
            watch(frame)
        if society.individual:
            budget.report(f"Playing round {number:,} of {rounds:,}")
        if not society.sampled and settled <= number < rounds:
            if held > _TRAIL_BYTES:
                seen, trail, held = {}, [], 0
            trail.append((running, frame))
            state = society.fingerprint()
            size = sum(len(part) for part in state if isinstance(part, bytes))
            held += 2 * size + running.nbytes + _BYTES_PER_ROUND
            first = seen.setdefault(state, len(trail) - 1)
            if period := len(trail) - 1 - first:
                sums = np.array([own for own, _ in trail[first:]])
                later = edges >= number
                laps, into = np.divmod(edges[later] - number, period)
                at_edges[later] = sums[into] + np.multiply.outer(laps + 1, sums[-1] - sums[0])
                frame = trail[first + 1 + (rounds - number - 1) % period][1]
                break

    sizes = np.diff(starts)
    pairs = np.maximum(sizes[:, None] * (sizes - np.eye(len(sizes))), 1)
    defections = np.diff(at_edges[:, 0], axis=0) / pairs / np.diff(edges)[:, None, None]
    own, mutual = at_edges[-1]
    meetings = sizes[:, None] * (sizes - np.eye(len(sizes))) * rounds
    cells = [[meetings - own - own.T + mutual, own.T - mutual], [own - mutual, mutual]]
    outcomes = np.transpose(cells, (2, 3, 0, 1)) / (pairs * rounds)[:, :, None, None]
    return Encounters(tuple(groups), society.sampled, edges, defections, outcomes, frame)
