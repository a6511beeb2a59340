"""Societies: the head count, a dense NumPy baseline, memory, rounds, and a new rule's first run."""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np

import ludens
from benchmarks.timing import duration, peak_memory, print_table, timed
from ludens.catalog.rules import RULE_TEXTS

COUNTS = {"always-cooperate": 500, "police": 400, "absolutist": 100, "bully": 50}
NOISE = 0.01
ROUNDS = 200
SAMPLES = 20
TURNS = 5

Times = Iterator[tuple[str, float]]


def dense(counts: dict[str, int], noise: float, rounds: int, seed: int) -> np.ndarray:
    """The four kinds' scores from Boolean matrices, as one would write it for just these rules.

    It keeps running summaries and no history, works out each rule only for its own kind's rows,
    and hands the quantifiers over players to BLAS.
    """
    size, dice = sum(counts.values()), np.random.default_rng(seed)
    ends = np.cumsum(list(counts.values()))
    rows = {name: slice(end - counts[name], end) for name, end in zip(counts, ends, strict=True)}
    police, absolutists, bullies = rows["police"], rows["absolutist"], rows["bully"]
    last, guilty = np.zeros((size, size), bool), np.zeros(size, bool)
    differed, punished = last[absolutists].copy(), last[bullies].copy()
    payoffs, totals = np.array([[3, 0], [5, 1]], np.int8), np.zeros(size)
    for _ in range(rounds):
        moves = np.zeros((size, size), bool)
        moves[police] = last.T[police] | (last & ~guilty).any(axis=1)
        moves[absolutists] = differed
        moves[bullies] = ~punished
        moves ^= dice.random((size, size)) < noise
        np.fill_diagonal(moves, False)
        own = moves.view(np.uint8)
        totals += payoffs[own, own.T].sum(axis=1) - payoffs[0, 0]
        numbers = moves.astype(np.float32)
        made = numbers.sum(axis=1)
        differed |= made[absolutists, None] + made > 2 * (numbers[absolutists] @ numbers.T)
        punished |= moves.T[bullies]
        last, guilty = moves, last.any(axis=1)
    return np.array([totals[own].mean() for own in rows.values()]) / rounds / (size - 1)


def scaled(total: int) -> dict[str, int]:
    return {name: round(count * total / sum(COUNTS.values())) for name, count in COUNTS.items()}


def head_count() -> Times:
    for total in 10**3, 10**9:
        yield f"{total:,} players without noise", timed(partial(ludens.society, scaled(total)))[0]


def against_dense() -> Times:
    play = partial(ludens.society, COUNTS, noise=NOISE, rounds=ROUNDS, seed=0, workers=1)
    baseline = partial(dense, COUNTS, NOISE, ROUNDS, 0)
    # In turn, so that a slow spell of the machine falls on both alike.
    turns = [(timed(play, seconds=1), timed(baseline, seconds=1)) for _ in range(TURNS)]
    ours, theirs = (np.median([turn[side][0] for turn in turns]) for side in (0, 1))
    scores = turns[0][1][1]
    yield f"1,050 players, noise {NOISE}, {ROUNDS} rounds", ours
    yield f"The same in dense NumPy ({theirs / ours:.0f} times slower)", theirs
    result = play(samples=SAMPLES)
    spreads = np.array(list(result.standard_errors["scores"].values())) * SAMPLES**0.5
    gaps = (scores - result.means) / spreads
    exact = ludens.society(COUNTS, rounds=20).means
    if np.abs(gaps).max() > 5 or not np.allclose(exact, dense(COUNTS, 0, 20, 0), rtol=1e-12):
        raise SystemExit("The baseline and ludens disagree.")


def memory() -> Times:
    start = time.perf_counter()
    peak = peak_memory(f"import ludens; ludens.society({scaled(10_000)}, noise={NOISE})")
    yield f"10,000 players with noise, as a whole process of {peak}", time.perf_counter() - start


def rounds() -> Times:
    for count in 500, 2_000:
        play = partial(ludens.society, noise=NOISE, rounds=count, seed=0)
        times = (timed(partial(play, {name: 200}), seconds=0.5)[0] for name in RULE_TEXTS)
        yield f"The slowest built-in rule, 200 players with noise, {count:,} rounds", max(times)


def new_rule() -> Times:
    rule = "exists j: D(you, j, last) and not D(j, you, before(last))"
    play = partial(ludens.society, {**COUNTS, "new": 50}, noise=NOISE, seed=0)
    play(define={"new": "false"})
    start = time.perf_counter()
    play(define={"new": rule})
    yield "The first run of a new rule", time.perf_counter() - start
    yield "A later run", timed(partial(play, define={"new": rule}))[0]


def main() -> None:
    times = (*head_count(), *against_dense(), *memory(), *rounds(), *new_rule())
    print_table("One generation", ["Job", "Time"], [[job, duration(own)] for job, own in times])
