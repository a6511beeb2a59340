"""Sampled play of learners and counting strategies, in which many matches advance side by side.

In each round an entrant answers for all its matches at once, in arrays. These are the very matches
of the plain loop, which is the oracle.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.games.numbers import Floats
from ludens.repeated.conditions import Conditions
from ludens.repeated.dispatch import Pairs, Players, unthreaded
from ludens.repeated.luck import Counts, match_keys, match_lengths, mistakes, uniforms
from ludens.repeated.plain import Moves
from ludens.repeated.sampling.batches import Batch, Tally, batches, summed
from ludens.runtime.budget import current_budget
from ludens.strategies.learners import Feedback, Learner, View
from ludens.strategies.seat import Seat
from ludens.strategies.strategy import Elementwise, Machine, Strategy, is_built_in

# A round of arrays costs about as much as so many of the plain loop.
LEAST_SAMPLES = 3
# More would fall out of the processor's cache.
_LANES, _DRAWS_AT_ONCE = 2**13, 2**13
_MAX_NUMBERS = 2**22


def takes_arrays(strategy: Strategy, seat: Seat, conditions: Conditions) -> bool:
    if isinstance(strategy, Elementwise):
        return strategy.fits(seat, conditions.horizon or 0)
    return isinstance(strategy, Machine | Learner) and is_built_in(strategy)


def sample_in_step(
    players: Players, pairs: Pairs, conditions: Conditions, samples: int, seed: int
) -> Iterator[tuple[Pairs, Tally]]:
    """Pairs and their tallies, as they finish. Raises `Stopped` if the budget ends first."""
    game = conditions.game

    def work(batch: Batch) -> Tally:
        lanes = _Lanes(players, batch.pairs, conditions, seed, batch.samples)
        counts = np.zeros((prod(game.shape), len(lanes.lengths)), np.int64)
        every = np.arange(len(lanes.lengths))
        for number, (_, played, _) in enumerate(lanes.rounds(lanes.lengths.max())):
            cells = (played[0] * game.shape[1] + played[1]) * len(every) + every
            counts.ravel()[cells] += number < lanes.lengths
        by_pair = counts.reshape(-1, len(batch.pairs), len(batch.samples)).swapaxes(0, 1)
        return Tally.counted(by_pair, conditions)

    widest = prod(game.shape)
    for player, own in enumerate(players):
        for learner in (own[k] for k in np.unique(pairs[:, player])):
            if isinstance(learner, Learner):
                widest = max(widest, prod(learner.scores_shape(View.of(game, player))))
    size = min(_LANES, max(1, _MAX_NUMBERS // widest))
    return summed(unthreaded(work, batches(pairs, max(1, size // samples), samples, size)), samples)


def moves_in_step(
    pair: Sequence[Strategy], conditions: Conditions, seed: int, samples: range, most: int
) -> list[Moves]:
    """The first `most` rounds of some of the matches that `sample_in_step` plays."""
    lanes = _Lanes([[own] for own in pair], np.zeros((1, 2), np.int64), conditions, seed, samples)
    lengths = np.minimum(lanes.lengths, most)
    moves, starts = np.empty((lengths.sum(), 3, 2), np.int32), np.cumsum(lengths) - lengths
    for number, stages in enumerate(lanes.rounds(lengths.max())):
        live = number < lengths
        moves[starts[live] + number] = np.transpose(stages, (2, 0, 1))[live]
    return np.split(moves, starts[1:])


class _Lanes:
    """A lane for each sample of each pair. One whose match is over plays on, unheeded."""

    def __init__(
        self, players: Players, pairs: Pairs, conditions: Conditions, seed: int, samples: range
    ) -> None:
        seated = [(players[0][one], players[1][two]) for one, two in pairs.tolist()]
        keys = [match_keys(seed, [own.name for own in pair], samples) for pair in seated]
        self._keys, self._conditions = np.concatenate(keys), conditions
        self.lengths = match_lengths(self._keys, conditions)
        # In a symmetric game both seats look alike, and one call answers for both.
        sides = (0, 0) if conditions.game.is_symmetric else (0, 1)
        members = [pair[player] for player in (0, 1) for pair in seated]
        groups = defaultdict(list)
        for place, own in enumerate(members):
            side = sides[place // len(pairs)]
            groups[side, None if isinstance(own, Machine) else id(own)].append(place)
        self._crowds = []
        for (side, _), places in groups.items():
            spots = (np.array(places)[:, None] * len(samples) + np.arange(len(samples))).ravel()
            crowd = _crowd([members[k] for k in places], conditions.seat(side), len(samples))
            self._crowds.append((crowd, spots, (spots + len(self._keys)) % (2 * len(self._keys))))

    def rounds(self, count: int) -> Iterator[tuple[Counts, Counts, Counts]]:
        """The moves as chosen, played and seen, each as ``[player, lane]``."""
        keys, conditions, check = self._keys, self._conditions, current_budget().check
        sizes, stride = np.array(conditions.game.shape)[:, None], _DRAWS_AT_ONCE // len(keys) or 1

        def shifted(moves: Counts, shifts: NDArray[Any] | None, number: int) -> Counts:
            if shifts is None:
                return moves
            is_binary = conditions.game.shape == (2, 2)
            return moves ^ shifts[number] if is_binary else (moves + shifts[number]) % sizes

        for start in range(0, count, stride):
            rounds = range(start, min(start + stride, count))
            slips, blurs = (mistakes(keys, rounds, stage, conditions) for stage in (1, 2))
            for number, draws in enumerate(uniforms(keys, rounds, 0)):
                check()
                chosen = np.empty(draws.shape, np.int64)
                for crowd, own, _ in self._crowds:
                    chosen.ravel()[own] = _picked(crowd.weights(), draws.take(own))
                played = shifted(chosen, slips, number)
                seen = shifted(played, blurs, number)
                for crowd, own, other in self._crowds:
                    crowd.update(played.take(own), seen.take(other))
                yield chosen, played, seen


def _picked(weights: Any, draws: Floats) -> Any:
    """The action that each draw falls on, given ``[action][lane]`` in proportion to its chance."""
    if len(weights) == 2:
        return draws * (weights[0] + weights[1]) >= weights[0]
    sums = np.cumsum(weights, axis=0)
    return (sums[:-1] <= draws * sums[-1]).sum(axis=0)


def _crowd(members: list[Any], seat: Seat, samples: int) -> "_Machines | _Learners | _Counters":
    if isinstance(members[0], Machine):
        return _Machines(members, samples)
    if isinstance(members[0], Learner):
        return _Learners(members[0], seat, len(members) * samples)
    return _Counters(members[0], seat)


class _Machines:
    """Any machines, as the states of a single one."""

    def __init__(self, members: list[Machine], samples: int) -> None:
        distinct = list(dict.fromkeys(members))
        firsts = dict(zip(distinct, np.cumsum([0, *map(len, distinct[:-1])]).tolist(), strict=True))
        self._outputs = np.concatenate([own.outputs for own in distinct]).T.copy()
        self._transitions = np.concatenate([own.transitions + firsts[own] for own in distinct])
        self._states = np.repeat([firsts[own] for own in members], samples)

    def weights(self) -> Floats:
        return self._outputs.take(self._states, axis=1)

    def update(self, own: Counts, other: Counts) -> None:
        _, rows, columns = self._transitions.shape
        self._states = self._transitions.take((self._states * rows + own) * columns + other)


class _Learners:
    def __init__(self, learner: Learner, seat: Seat, lanes: int) -> None:
        self._learner, self._needs = learner, learner.needs
        self._memory = learner.begin(learner.start(seat).view, lanes)
        # NumPy is slow along a short axis that is last in memory.
        self._memory.scores = np.asfortranarray(self._memory.scores)

    def weights(self) -> Floats:
        return self._learner.weights(self._memory).T

    def update(self, own: Counts, other: Counts) -> None:
        seen = Feedback.of_moves(self._memory.view, self._needs, own, other)
        self._learner.learn(self._memory, seen)


class _Counters:
    def __init__(self, strategy: Elementwise, seat: Seat) -> None:
        self._strategy, self._seat, self._memory = strategy, seat, strategy.start(seat)

    def weights(self) -> Sequence[Any]:
        return self._strategy.probabilities(self._memory, self._seat)

    def update(self, own: Any, other: Any) -> None:
        self._memory = self._strategy.update(self._memory, own, other, self._seat)
