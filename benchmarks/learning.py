"""Rounds of learning per second in a 10×10 game, beside Nashpy, QuantEcon and OpenSpiel.

A step is one round of both
players. A peer's figure is the best of many short, warm calls in processor time, taken between
ours, so that no slow spell of the machine counts against it. Ours are medians of whole calls of
`learn` by the clock, with its measurements and verdicts. It plays four runs side by side, so a
single run is shown apart.
"""

import time
from collections import deque
from collections.abc import Callable
from functools import partial

import nashpy
import numpy as np
from open_spiel.python.algorithms.regret_matching import regret_matching
from quantecon import game_theory

from benchmarks.timing import peak_memory, print_headline, print_table, timed
from ludens.catalog.learners import LEARNERS
from ludens.games import NormalForm
from ludens.learning.gradients import RULES
from ludens.learning.learn import learn
from ludens.learning.record import nash_distance
from ludens.strategies.learners import View

PEER_STEPS = 2_000
ROUNDS = 500_000
# Runs and threads.
SETTINGS = {"1 run": (1, 1), "8 runs, 1 thread": (8, 1), "8 runs, 2 threads": (8, 2)}


def peers(payoffs: np.ndarray) -> dict[str, Callable[[], object]]:
    theirs = nashpy.Game(*payoffs)
    players = [game_theory.Player(payoffs[0]), game_theory.Player(payoffs[1].T)]
    fictitious = game_theory.FictitiousPlay(game_theory.NormalFormGame(players))
    return {
        "Nashpy, fictitious play": lambda: deque(theirs.fictitious_play(PEER_STEPS), 1),
        "Nashpy, regret minimization": lambda: list(
            theirs.regret_minimization(iterations=PEER_STEPS)
        ),
        "QuantEcon, fictitious play": lambda: fictitious.play(num_reps=PEER_STEPS),
        "OpenSpiel, regret matching": lambda: regret_matching([*payoffs], iterations=PEER_STEPS),
    }


def peer_rate(call: Callable[[], object]) -> float:
    start = time.thread_time()
    call()
    return PEER_STEPS / (time.thread_time() - start)


def main() -> None:
    # Zero-sum, so that play never settles and the answer can be checked.
    table = np.random.default_rng(10).random((10, 10))
    payoffs = np.array([table, -table])
    calls, views = peers(payoffs), [View.of(NormalForm(payoffs), player) for player in (0, 1)]
    theirs, ours = dict.fromkeys(calls, 0.0), {}
    for name in "hedge", "gradient":
        learn(payoffs, [name] * 2, rounds=ROUNDS, runs=1)
    for name in (entry.name for entry in (*LEARNERS, *RULES)):
        theirs = {peer: max(best, peer_rate(calls[peer])) for peer, best in theirs.items()}
        play, ours[name] = partial(learn, payoffs, [name] * 2, rounds=ROUNDS, stable=0, seed=0), []
        for runs, workers in SETTINGS.values():
            seconds, result = timed(partial(play, runs=runs, workers=workers), seconds=0.7)
            ours[name].append(ROUNDS * runs / seconds)
        distance = nash_distance(views, [np.array(own) for own in result.average])
        assert distance < 0.01 or name not in ("regret-matching", "fictitious-play")
    rows = [[peer, f"{rate:,.0f}"] for peer, rate in theirs.items()]
    print_table("Peers' steps per second in a 10×10 game", ["Peer", "Steps"], rows)
    fastest = max(theirs.values())
    rows = [[name, *(f"{rate / fastest:.0f}" for rate in rates)] for name, rates in ours.items()]
    print_table("Times faster than the fastest peer", ["Learner", *SETTINGS], rows)
    peer = {max(theirs, key=theirs.get).partition(",")[0]: 1 / fastest}
    alone = 1 / ours["regret-matching"][1]
    print_headline("Eight runs of regret matching in a 10x10 game", peer, alone)
    program = (
        "from ludens.learning.learn import learn; "
        "learn('shapley', ['regret-matching'] * 2, runs=2, rounds={})"
    )
    rows = [[f"{rounds:,}", peak_memory(program.format(rounds))] for rounds in (10**5, 3 * 10**7)]
    print_table("Memory of learning", ["Rounds", "Peak"], rows)
