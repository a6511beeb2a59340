"""Tournaments of Python code on one thread, beside Axelrod and release 0.2.0."""

import warnings
from functools import partial
from itertools import combinations_with_replacement

import axelrod

import ludens
from benchmarks.release import now_and_then
from benchmarks.timing import duration, print_table, timed

ROUNDS = 200
FUNCTIONS = {
    "Cooperator": lambda own, other: "C",
    "Defector": lambda own, other: "D",
    "TitForTat": lambda own, other: other[-1] if other else "C",
    "Grudger": lambda own, other: "D" if "D" in other else "C",
    "TitFor2Tats": lambda own, other: "D" if list(other[-2:]) == ["D", "D"] else "C",
}
PLAYERS = ["TitForTat", "Grudger", "Random", "GTFT", "Gradual", "Prober", "FirstByJoss", "Adaptive"]
LEARNERS = ["q-learning", "hedge", "regret-matching"]


def by_axelrod(kinds: list[type], repetitions: int, noise: float) -> None:
    peer = axelrod.Tournament(
        [kind() for kind in kinds], turns=ROUNDS, repetitions=repetitions, noise=noise, seed=1
    )
    with warnings.catch_warnings(action="ignore"):  # That no results are kept.
        peer.play(progress_bar=False, build_results=False)


def main() -> None:
    rows = []

    def add(job: str, ours: float, peer: str, theirs: float) -> None:
        rows.append([job, duration(ours), peer, duration(theirs), f"{theirs / ours:.2g}"])

    play = partial(ludens.tournament, rounds=ROUNDS, seed=1, workers=1)
    named = partial(map, partial(getattr, axelrod))
    for job, entrants, kinds, samples, noise in (
        ("Five functions", FUNCTIONS, [*named(FUNCTIONS)], 100, 0),
        ("Five functions, with noise", FUNCTIONS, [*named(FUNCTIONS)], 20, 0.05),
        ("Eight of Axelrod's players", None, [*named(PLAYERS)], 10, 0),
        ("The same, with noise", None, [*named(PLAYERS)], 10, 0.05),
        ("Every third of its quick players", None, axelrod.short_run_time_strategies[::3], 2, 0),
    ):
        entrants = entrants or [kind() for kind in kinds]
        ours, _ = timed(partial(play, entrants, samples=samples, noise=noise))
        theirs, _ = timed(partial(by_axelrod, kinds, samples, noise))
        add(f"{job} ({len(kinds)}), {samples} repetitions", ours, "Axelrod", theirs)

    def learning() -> None:
        for pair in combinations_with_replacement(LEARNERS, 2):
            ludens.learn(
                "prisoners-dilemma", list(pair), rounds=ROUNDS, runs=100, seed=1, workers=1
            )

    add("Three learners", timed(partial(play, LEARNERS))[0], "`learn`", timed(learning)[0])
    now, then = now_and_then("ludens.tournament('all', noise=0.05, seed=1, workers=1)")
    add("`tournament all --noise 0.05`", now.seconds, "0.2.0", then.seconds)
    print_table("Tournaments", ["Job", "ludens", "Peer", "Its time", "Times faster"], rows)
