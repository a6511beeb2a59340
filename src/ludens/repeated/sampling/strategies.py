"""Sampled play between any strategies, on the plain engine."""

from collections.abc import Iterator

from ludens.repeated import plain
from ludens.repeated.conditions import Conditions
from ludens.repeated.dispatch import Pairs, Players, unthreaded
from ludens.repeated.sampling.batches import Batch, Tally, batches, record, summed
from ludens.runtime.errors import quoted
from ludens.runtime.limits.repeated import MAX_PLAIN_ROUNDS

_BATCH_ROUNDS = 2**12
# Matches times cells of the stage game.
_BATCH_COUNTS = 2**20
# What starting a match costs, in rounds.
_MATCH_COST = 16


def sample_strategies(
    players: Players,
    pairs: Pairs,
    conditions: Conditions,
    samples: int,
    seed: int,
) -> Iterator[tuple[Pairs, Tally]]:
    """Pairs and their tallies, as they finish. Raises `Stopped` if the budget ends first."""
    if len(pairs):
        names = " against ".join(quoted(players[seat][k].name) for seat, k in enumerate(pairs[0]))
        MAX_PLAIN_ROUNDS.require(samples * conditions.mean_length, f"That is for {names}.")

    def work(batch: Batch) -> Tally:
        ((one, two),), some = batch.pairs, batch.samples
        matches = (plain.play(players[0][one], players[1][two], conditions, seed, k) for k in some)
        recording, counts = record(matches, some, conditions)
        totals = (counts[:, None] * conditions.scaled.reshape(2, -1)).sum(axis=2)
        return Tally.of(totals, counts, recording)

    size = max(1, _BATCH_ROUNDS // (int(conditions.mean_length) + _MATCH_COST))
    size = min(size, max(1, _BATCH_COUNTS // conditions.game.floats[0].size))
    return summed(unthreaded(work, batches(pairs, 1, samples, size)), samples)
