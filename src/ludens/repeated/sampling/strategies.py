"""Sampled play between any strategies, on the plain loop."""

from collections.abc import Iterator
from math import prod

from ludens.repeated.conditions import Conditions
from ludens.repeated.dispatch import Pairs, Players, unthreaded
from ludens.repeated.plain import Matches
from ludens.repeated.sampling.batches import Batch, Tally, batches, summed
from ludens.repeated.sampling.recordings import Recorder
from ludens.strategies.calls.ledger import current_ledger

_BATCH_ROUNDS = 2**15
# Matches times cells of the stage game.
_BATCH_COUNTS = 2**20
# What starting a match costs, in rounds.
_MATCH_COST = 100


def sample_strategies(
    players: Players, pairs: Pairs, conditions: Conditions, samples: int, seed: int
) -> Iterator[tuple[Pairs, Tally]]:
    """Pairs and their tallies, as they finish. Raises `Stopped` if the budget ends first."""
    recorders: dict[int, Recorder] = {}

    def work(batch: Batch) -> Tally:
        if batch.group not in recorders:
            recorders.clear()
            recorders[batch.group] = Recorder(conditions)
        return _played(players, batch, conditions, seed, recorders[batch.group])

    size = max(1, _BATCH_ROUNDS // (int(conditions.mean_length) + _MATCH_COST))
    size = min(size, max(1, _BATCH_COUNTS // prod(conditions.game.shape)))
    return summed(unthreaded(work, batches(pairs, 1, samples, size)), samples)


def sample_outside_agents(
    players: Players, pairs: Pairs, conditions: Conditions, samples: int, seed: int
) -> Iterator[tuple[Pairs, Tally]]:
    """The same matches, each as a task of its own, so that their calls can overlap."""

    def work(batch: Batch) -> Tally:
        return _played(players, batch, conditions, seed, Recorder(conditions, varies=True))

    return summed(current_ledger().side_by_side(work, batches(pairs, 1, samples, 1)), samples)


def _played(
    players: Players, batch: Batch, conditions: Conditions, seed: int, recorder: Recorder
) -> Tally:
    pair = [players[seat][k] for seat, k in enumerate(batch.pairs[0])]
    matches = Matches(pair, conditions, seed, batch.samples)
    recording, counts = recorder.record(matches, batch.samples)
    return Tally.counted(counts[None], conditions, recording)
