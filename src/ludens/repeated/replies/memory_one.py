"""The best memory-one strategy against a field: every corner of the cube, then climbs inside it.

A table is five chances of C: after CC, CD, DC and DD (own move first), and in the first round.
Against a machine it makes a Markov chain on pairs of a memory and a state, whose steps are affine
in the table. The gradient comes from one pass backwards through the same computation.
The long-run mean is not continuous in the table, so there the climbs use a continuation of
1 - 1e-7, and their ends are scored in the limit.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from ludens.games.numbers import Floats
from ludens.numerics.chain_systems import factored
from ludens.numerics.mdp import Numbers, Positions
from ludens.repeated.replies.field import ENTRIES, Field, Score, table_machine
from ludens.runtime.blas import on_one_thread
from ludens.runtime.budget import Stopped, current_budget
from ludens.runtime.errors import quoted
from ludens.runtime.limits.repeated import MAX_STEPPED_VALUES
from ludens.strategies import Machine

# The long-run mean jumps at the faces of the cube, so climbs follow a very patient player's.
_PATIENT = 1 - 1e-7
_LARGEST_DENSE = 96
_MAX_BATCHED_ENTRIES = 2**18


@dataclass(frozen=True)
class _Pairs:
    """The chain against one opponent, on the pairs that some table reaches. It starts in pair 0.

    Attributes:
        memories: The entry of the table that applies in each pair.
        targets: ``[pair, event]``, an event being the two moves and how each was seen.
        chances: ``[chosen, pair, event]``.
        rewards: ``[chosen, pair]``, on `Conditions.scales`.
    """

    memories: Positions
    targets: Positions
    chances: Floats
    rewards: Floats

    @classmethod
    def against(cls, opponent: Machine, field: Field) -> "_Pairs":
        conditions, player, start = field.conditions, field.player, field.first_entry
        own, other, own_seen, other_seen = np.array(list(product((0, 1), repeat=4))).T
        sight = conditions.perception(0)
        played = opponent.outputs @ conditions.execution(1 - player)
        luck = played[:, other] * sight[own, own_seen] * sight[other, other_seen]
        chances = conditions.execution(player)[:, None, own] * luck
        codes = opponent.transitions[:, other, own_seen] * len(ENTRIES) + 2 * own + other_seen
        # An impossible event leads back to the start, so as to add no pair.
        codes[luck == 0] = start
        reached, queue, successors = {start: 0}, [start], codes.tolist()
        for code in queue:
            for successor in successors[code // len(ENTRIES)]:
                if reached.setdefault(successor, len(queue)) == len(queue):
                    queue.append(successor)
        states, memories = np.divmod(queue, len(ENTRIES))
        numbers = np.zeros(len(opponent) * len(ENTRIES), np.intp)
        numbers[queue] = range(len(queue))
        payoffs = conditions.scaled[player][(other, own) if player else (own, other)]
        possible, chances = luck.any(axis=0), chances[:, states]
        targets = numbers[codes[states]]
        return cls(memories, targets[:, possible], chances[..., possible], chances @ payoffs)


class _Batch:
    """Small chains side by side. Each matrix holds its rewards in an extra last column."""

    def __init__(self, chains: Sequence[_Pairs], weights: Floats) -> None:
        size = max(len(chain.memories) for chain in chains) + 1
        self.weights, self.memories = weights, np.zeros((len(chains), size), np.intp)
        steps = np.zeros((2, len(chains), size, size))
        for position, chain in enumerate(chains):
            pairs, spare = np.split(np.arange(size), [len(chain.memories)])
            steps[:, position, spare, spare] = 1
            self.memories[position, pairs] = chain.memories
            steps[:, position, pairs, -1] = chain.rewards
            for chosen, chances in enumerate(chain.chances):
                np.add.at(steps[chosen, position], (pairs[:, None], chain.targets), chances)
        self.defecting, self.change = steps[1], steps[0] - steps[1]

    def slopes(self, table: Floats, rounds: int | None, discount: float) -> tuple[Any, Numbers]:
        steps = self.defecting + table[self.memories][..., None] * self.change
        means, adjoint = _powered(steps, rounds) if rounds else _discounted(steps, discount)
        slopes = self.weights[:, None] * (adjoint * self.change).sum(axis=2)
        return self.weights @ means, np.bincount(self.memories.flat, slopes.flat, len(ENTRIES))


def _powered(steps: Floats, rounds: int) -> tuple[Floats, Floats]:
    """The means, by repeated squaring, and their derivatives in each entry of the steps."""
    power, tape = steps, []
    for bit in f"{rounds:b}"[1:]:
        tape.append((power, True))
        power = power @ power
        # A row's rounding error would otherwise double with every squaring.
        power[:, :-1, :-1] /= power[:, :-1, :-1].sum(axis=2, keepdims=True)
        if bit == "1":
            tape.append((power, False))
            power = power @ steps
    adjoint, total = np.zeros_like(steps), np.zeros_like(steps)
    adjoint[:, 0, -1] = 1 / rounds
    for earlier, squared in reversed(tape):
        if squared:
            adjoint = adjoint @ earlier.mT + earlier.mT @ adjoint
        else:
            total += earlier.mT @ adjoint
            adjoint = adjoint @ steps.mT
    return power[:, 0, -1] / rounds, total + adjoint


def _discounted(steps: Floats, discount: float) -> tuple[Floats, Floats]:
    inverse = np.linalg.inv(np.eye(steps.shape[1] - 1) - discount * steps[:, :-1, :-1])
    totals = (inverse @ steps[:, :-1, -1:])[..., 0]
    adjoint, visits = np.zeros_like(steps), (1 - discount) * inverse[:, 0]
    adjoint[:, :-1, :-1] = discount * visits[..., None] * (totals - totals[:, :1])[:, None]
    adjoint[:, :-1, -1] = visits
    return (1 - discount) * totals[:, 0], adjoint


@dataclass(frozen=True)
class _Sparse:
    """One large chain."""

    pairs: _Pairs
    weight: float

    def slopes(self, table: Floats, rounds: int | None, discount: float) -> tuple[Any, Numbers]:
        from scipy.sparse import csr_array, eye_array

        pairs, (size, events) = self.pairs, self.pairs.targets.shape
        layout = pairs.targets.ravel(), np.arange(size + 1) * events
        chance, extra = table[pairs.memories], pairs.rewards[0] - pairs.rewards[1]
        shift = pairs.chances[0] - pairs.chances[1]
        steps, change = (
            csr_array((entries.ravel(), *layout), shape=(size, size))
            for entries in (pairs.chances[1] + chance[:, None] * shift, shift)
        )
        rewards, visits = pairs.rewards[1] + chance * extra, np.eye(1, size)[0]
        if rounds:
            later, slopes, backwards = [np.zeros(size)], np.zeros(size), steps.T
            for _ in range(rounds):
                current_budget().check()
                later.append(rewards + steps @ later[-1])
            for totals in later[-2::-1]:
                current_budget().check()
                slopes += visits * (extra + change @ totals)
                visits = backwards @ visits
            total, weight = later[-1][0], self.weight / rounds
        else:
            factors = factored(eye_array(size) - discount * steps)
            totals = factors.solve(rewards)
            slopes = factors.solve(visits, "T") * (extra + discount * change @ (totals - totals[0]))
            total, weight = totals[0], self.weight * (1 - discount)
        return weight * total, weight * np.bincount(pairs.memories, slopes, len(ENTRIES))


class Landscape:
    """A table's weighted mean against a field, for payoffs from 0 to 1, and its gradient."""

    def __init__(self, field: Field) -> None:
        conditions = field.conditions
        self._rounds = conditions.rounds
        self._discount = _PATIENT if conditions.is_limit else conditions.continuation
        self._parts: list[_Batch | _Sparse] = []
        alike: dict[int, list[tuple[_Pairs, float]]] = {}
        for opponent, weight in zip(field.machines, field.weights.tolist(), strict=True):
            current_budget().check()
            pairs = _Pairs.against(opponent, field)
            size = len(pairs.memories)
            if size <= _LARGEST_DENSE:
                alike.setdefault(max(size, 8).bit_length(), []).append((pairs, weight))
            else:
                most = MAX_STEPPED_VALUES // size
                advice = (
                    f"A memory-one reply to {quoted(opponent.name)} takes up to {most:,} rounds."
                )
                MAX_STEPPED_VALUES.require(size * (self._rounds or 1), advice)
                self._parts.append(_Sparse(pairs, weight))
        for bits, members in alike.items():
            most = _MAX_BATCHED_ENTRIES // 4**bits
            for first in range(0, len(members), most):
                chains, shares = zip(*members[first : first + most], strict=True)
                self._parts.append(_Batch(chains, np.array(shares)))

    def __call__(self, table: Floats) -> tuple[float, Floats]:
        mean, gradient = 0.0, np.zeros(len(ENTRIES))
        for part in self._parts:
            current_budget().check()
            share, slopes = part.slopes(table, self._rounds, self._discount)
            mean, gradient = mean + share, gradient + slopes
        return float(mean), gradient


_INNER_STARTS = 64
_DECIMALS = 6
# Of the payoffs' unit. A randomised table must gain more than this to displace a plainer one.
_TIE = 1e-11
SAME_SUMMIT = 1e-7
# Tables tie when they differ only after outcomes that never happen. These are then preferred.
NAMED: dict[tuple[float, ...], str] = {
    (1, 1, 1, 1, 1): "always-cooperate",
    (0, 0, 0, 0, 0): "always-defect",
    (1, 0, 1, 0, 1): "tit-for-tat",
    (1, 0, 0, 0, 1): "grim",
    (1, 0, 0, 1, 1): "win-stay-lose-shift",
    (1, 0, 1, 0, 0): "suspicious-tit-for-tat",
}


@dataclass(frozen=True)
class Candidate:
    """A table of chances of C, in the order of `ENTRIES`, and what it earns.

    Attributes:
        merit: Its mean on `Conditions.scales`.
    """

    table: tuple[float, ...]
    machine: Machine
    score: Score
    merit: float


@dataclass(frozen=True)
class TableSearch:
    """What a search among the memory-one strategies found.

    Attributes:
        best: The best table found.
        deterministic: The best deterministic table, or None if not all of them were tried.
        summits: The tables at which climbs ended, one for each score, best first.
        climbs: The number of climbs that were finished.
    """

    best: Candidate
    deterministic: Candidate | None
    summits: tuple[Candidate, ...]
    climbs: int
    stopped: str | None


@on_one_thread()
def memory_one_reply(field: Field) -> TableSearch:
    """Raises `Stopped` only if no table at all was scored."""
    from scipy.optimize import minimize

    landscape, first = Landscape(field), field.first_entry

    def candidate(point: Floats) -> Candidate:
        # Rounded so that the table's name is the table, and earns the score that is reported.
        table = tuple((point[[0, 1, 2, 3, first]].round(_DECIMALS) + 0.0).tolist())
        machine = table_machine(table)
        shares = field.shares(machine)
        return Candidate(table, machine, field.score(machine.name, shares), field.merit(shares))

    def descent(point: Floats) -> tuple[float, Floats]:
        mean, gradient = landscape(point)
        return -mean, -gradient

    corners = [*NAMED, *product((1, 0), repeat=len(ENTRIES))]
    corners = [corner for corner in dict.fromkeys(corners) if corner[-1] == corner[first]]
    tried: list[Candidate] = []
    summits: dict[int, Candidate] = {}
    climbs, stopped, budget = 0, None, current_budget()
    try:
        for corner in corners:
            budget.check()
            tried.append(candidate(np.array(corner, float)))
        for start in (*np.array(corners, float), *_inner_points()):
            budget.report(f"Climb {climbs + 1} of {len(corners) + _INNER_STARTS}")
            options = {"ftol": 1e-14, "gtol": 1e-10, "maxfun": 400}
            bounds = [(0, 1)] * len(ENTRIES)
            # L-BFGS-B does as well, but sets the BLAS threads spinning, at several times the cost.
            end = minimize(descent, start, method="TNC", jac=True, bounds=bounds, options=options)
            if (height := round(end.fun / _TIE / 100)) not in summits:
                summits[height] = candidate(end.x)
            climbs += 1
    except Stopped as stop:
        if not tried:
            raise
        stopped = str(stop)
    return TableSearch(
        best=_first_best([*tried, *summits.values()]),
        deterministic=_first_best(tried) if len(tried) == len(corners) else None,
        summits=tuple(_distinct(sorted(summits.values(), key=lambda summit: -summit.merit))),
        climbs=climbs,
        stopped=stopped,
    )


def _inner_points() -> Floats:
    """The centre, then points spread by irrational steps and drawn towards the faces.

    Scores change fastest near a face, where a rare move decides how a long match ends.
    """
    spread = (0.5 + np.arange(_INNER_STARTS)[:, None] * np.sqrt([2, 3, 5, 7, 11])) % 1
    return np.sin(spread * np.pi / 2) ** 2


def _first_best(candidates: Sequence[Candidate]) -> Candidate:
    top = max(one.merit for one in candidates)
    return next(one for one in candidates if one.merit >= top - _TIE)


def _distinct(descending: Sequence[Candidate]) -> Iterator[Candidate]:
    last = np.inf
    for one in descending:
        if one.merit < last - SAME_SUMMIT:
            last = one.merit
            yield one
