"""Sampled play between machines, in kernels."""

from collections.abc import Iterator
from functools import partial
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.repeated.conditions import Conditions
from ludens.repeated.dispatch import Machines, Pairs, shared_out
from ludens.repeated.plain import Moves
from ludens.repeated.sampling.batches import Batch, Tally, batches, summed
from ludens.repeated.sampling.memory_one_kernel import by_cells, cuts_of, replay_cells
from ludens.runtime.budget import current_budget
from ludens.runtime.streams import stream_key
from ludens.strategies import Machine

_LANES = 32
_BATCH_ROUNDS = 2**22
# What starting a match and a pair cost, in rounds.
_MATCH_COST, _PAIR_COST = 32, 2**15
# A table by pair of states is worth making up to this size, given so many rounds for each pair.
_REMEMBERED_STATES, _ROUNDS_TO_REMEMBER = 2**13, 16
_LEAPING_STATES, _ROUNDS_TO_LEAP = 2**8, 1024


def sample_machines(
    machines: Machines, pairs: Pairs, conditions: Conditions, samples: int, seed: int
) -> Iterator[tuple[Pairs, Tally]]:
    """Pairs and their tallies, as they finish. Raises `Stopped` if the budget ends first."""
    cost = int(conditions.mean_length) + _MATCH_COST + prod(conditions.game.shape)
    size = _LANES * max(1, _BATCH_ROUNDS // (cost * _LANES))
    together = max(1, _BATCH_ROUNDS // (min(size, samples) * cost + _PAIR_COST))
    player = _Player(machines, conditions, seed, cost)
    return summed(shared_out(player, batches(pairs, together, samples, size)), samples)


def sample_moves(
    first: Machine, second: Machine, conditions: Conditions, seed: int, sample: int, most: int
) -> Moves:
    """The first `most` rounds of one of the matches that `sample_machines` plays."""
    from ludens.repeated.sampling.rounds_kernel import replay

    keys, _, length = _begun(first, second, conditions, seed, range(sample, sample + 1))
    if _goes_by_cells(first, second, conditions):
        return replay_cells(cuts_of(first, second, conditions.noise), keys[0], min(most, length))
    rates = conditions.noise, conditions.misperception
    return replay(*_tables(first, second), *rates, keys[0], min(most, length))


def _goes_by_cells(first: Machine, second: Machine, conditions: Conditions) -> bool:
    return bool(
        conditions.rounds
        and conditions.game.shape == (2, 2)
        and not conditions.misperception
        and all((own.transitions == own.transitions[0]).all() for own in (first, second))
        and any((own.outputs % 1).any() for own in (first, second))
    )


class _Player:
    """Plays batches whose matches cost about so many rounds each."""

    def __init__(self, machines: Machines, conditions: Conditions, seed: int, cost: int) -> None:
        self._machines, self._conditions, self._seed, self._cost = machines, conditions, seed, cost
        self._payoffs = np.array(conditions.scaled.reshape(2, -1), order="C")
        slipping = conditions.game.shape == (2, 2) and not conditions.misperception
        slipping &= conditions.noise <= 1 / 4
        self._only_slips = [
            [slipping and own is not None and not (own.outputs % 1).any() for own in seat]
            for seat in machines
        ]

    def __call__(self, batch: Batch) -> Tally:
        from ludens.repeated.sampling.matches_kernel import summarise

        tally = Tally.blank(len(batch.samples), len(batch.pairs), self._conditions.game)
        for position, (one, two) in enumerate(batch.pairs.tolist()):
            counts = self._counts(one, two, batch.samples)
            summarise(counts, self._payoffs, tally.totals[position], tally.moments[position])
        return tally

    def _counts(self, one: int, two: int, samples: range) -> NDArray[np.int64]:
        """``[match, cell]``: the rounds played."""
        from ludens.repeated.sampling.rounds_kernel import by_rounds, by_slips

        first, second = self._machines[0][one], self._machines[1][two]
        assert first is not None
        assert second is not None
        conditions, cells = self._conditions, self._payoffs.shape[1]
        keys, lengths, longest = _begun(first, second, conditions, self._seed, samples)
        counts = np.zeros((len(samples), cells), np.int64)
        matches = keys, lengths, np.zeros_like(keys), counts
        joint, rounds = len(first) * len(second), len(samples) * self._cost
        tabulated = cells < 256 and joint <= min(_REMEMBERED_STATES, rounds // _ROUNDS_TO_REMEMBER)
        play: Any = partial(by_rounds, *_tables(first, second))
        if tabulated and self._only_slips[0][one] and self._only_slips[1][two]:
            play = partial(by_slips, *_tables(first, second))
            terms: Any = conditions.noise, joint <= min(_LEAPING_STATES, rounds // _ROUNDS_TO_LEAP)
        elif _goes_by_cells(first, second, conditions):
            play, terms = by_cells, [cuts_of(first, second, conditions.noise)]
        else:
            remembered = np.zeros(256 * joint * tabulated, np.uint32)
            terms = conditions.noise, conditions.misperception, remembered, _LANES
        stride = _BATCH_ROUNDS // _LANES
        for start in range(0, longest, stride):
            current_budget().check()
            play(*terms, matches, (start, start + stride))
        return counts


def _tables(first: Machine, second: Machine) -> tuple[Any, Any]:
    return (first.outputs, second.outputs), (first.transitions, second.transitions)


def _begun(
    first: Machine, second: Machine, conditions: Conditions, seed: int, samples: range
) -> tuple[NDArray[np.uint64], NDArray[np.int64], int]:
    """The matches' keys and lengths, and the greatest length."""
    from ludens.repeated.sampling.matches_kernel import begin

    key = np.uint64(stream_key(seed, "match", first.name, second.name))
    keys, lengths = np.empty(len(samples), np.uint64), np.empty(len(samples), np.int64)
    ending = conditions.rounds or 0, conditions.continuation
    return keys, lengths, begin(key, samples.start, *ending, _LANES, keys, lengths)
