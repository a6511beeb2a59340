"""Counterfactual regret minimisation beside NoRegret and LiteEFG, which need Python 3.12.

Every time runs from a game that is already built to an answer, with the checks on the way.
ludens's time also includes arranging the tree and the independent check of its answer.
"""

import contextlib
import io
import os
import tempfile
import time
from functools import partial
from unittest import mock

import numpy as np
import pyspiel

import ludens
from benchmarks.timing import duration, peak_memory, print_headline, print_table, timed
from ludens.equilibria.cfr.engine import Engine
from ludens.equilibria.cfr.rules import DEFAULT_RULE, RULES
from ludens.runtime.budget import limited

GOOFSPIEL = "goofspiel(num_cards=5,imp_info=True,points_order=descending)"
# Our name, OpenSpiel's, and the value.
GAMES = [
    ("leduc", "leduc_poker", -0.085606),
    ("liars-dice", "liars_dice", -0.027132),
    ("goofspiel:cards=5", f"turn_based_simultaneous_game(game={GOOFSPIEL})", 0.0),
]
LARGE = "leduc:ranks=27"
# A peer that has not reached the target by then is stopped, and its ratio is a lower bound.
PEER_SECONDS = 20


def _ours(name: str, value: float, target: float, workers: int = 1) -> tuple[float, int]:
    options = {"method": DEFAULT_RULE, "exploitability": target, "workers": workers}
    solve = partial(ludens.solve, ludens.load(name), **options)
    solve()  # Compiles.
    seconds, solution = timed(solve)
    assert solution.exploitability <= target
    assert abs(solution.equilibria[0].payoffs[0] - value) <= 2 * target + 1e-6
    return seconds, solution.iterations


def _noregret(name: str, target: float) -> tuple[float, str]:
    """The quickest of its variants, each checked every 20 iterations."""
    import noregret

    kernel = noregret.FPKer()
    game = noregret.to_efg(kernel, noregret.OpenSpielGame(kernel, name))
    variants = {
        "CFR+": (noregret.CFR_plus, False),
        "DCFR": (noregret.DCFR, False),
        "PCFR+": (partial(noregret.CFR_plus, gamma=2), True),
    }
    best = float(PEER_SECONDS), "CFR+, DCFR and PCFR+"
    for label, (minimiser, prediction) in variants.items():
        sides = game.row_sequence_form_polytope, game.column_sequence_form_polytope
        minimisers = [minimiser(kernel, side) for side in sides]
        start = time.perf_counter()
        profile = noregret.rm(
            game,
            *minimisers,
            alternation=True,
            prediction=prediction,
            iteration_count=None,
            target_exploitability=target,
            checkpoints=range(19, 10**9, 20),
            update=lambda end=start + best[0]: time.perf_counter() > end,
            progress_bar=False,
        )
        if game.exploitability(*profile) <= target:
            best = min(best, (time.perf_counter() - start, label))
    return best


def _liteefg(name: str, target: float) -> float:
    import LiteEFG
    from LiteEFG.baselines import CFRplus

    # It writes its copy of the game into the home folder, and prints as it goes.
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.dict(os.environ, HOME=folder),
        contextlib.redirect_stdout(io.StringIO()),
    ):
        graph = CFRplus.graph()
        environment = LiteEFG.OpenSpielEnv(pyspiel.load_game(name))
        environment.set_graph(graph)
    start, strategy = time.perf_counter(), graph.current_strategy()
    while time.perf_counter() - start < PEER_SECONDS:
        for _ in range(100):
            graph.update_graph(environment)
            environment.update_strategy(strategy)
        if sum(environment.exploitability(strategy, "linear-avg-iterate")) / 2 <= target:
            return time.perf_counter() - start
    return PEER_SECONDS


def to_a_target() -> None:
    rows = []
    for name, theirs, value, target in [*((*game, 1e-4) for game in GAMES), (*GAMES[0], 1e-6)]:
        seconds, iterations = _ours(name, value, target)
        if target < 1e-4:
            peer, label = _liteefg(theirs, target), "LiteEFG CFR+"
        else:
            peer, variant = _noregret(theirs, target)
            label = f"NoRegret {variant}"
            if name == "leduc":
                job = f"Leduc poker to exploitability 1e-4 ({duration(seconds)})"
                peers = {"NoRegret": peer, "LiteEFG": _liteefg(theirs, target)}
                print_headline(job, peers, seconds)
        row = [f"`{name}`", f"{target:.0e}", f"{iterations:,}", duration(seconds), label]
        over = "over " * (peer == PEER_SECONDS)
        rows.append([*row, over + duration(peer), f"{over}{peer / seconds:.0f}"])
    columns = ["Game", "Exploitability", "Iterations", "ludens", "Peer", "Its time", "Ratio"]
    print_table("Regret minimisation", columns, rows)


def bandwidth() -> None:
    """Bytes count each array once for every pass that reads or writes it."""
    # Both are filled, so that the first touch of their pages is not timed.
    source, copy = np.ones((2, 2**25))
    speed = 2 * source.nbytes / timed(partial(np.copyto, copy, source), seconds=0.5)[0] / 1e9
    rows = []
    for name, workers in [("leduc", 1), ("liars-dice", 1), (LARGE, 1), (LARGE, 2)]:
        engine = Engine(ludens.load(name), RULES[DEFAULT_RULE])
        layout = engine.layout
        parts = [part for own in layout.parts for part in own]
        indices = sum(2 * p.above.nbytes + p.rows.nbytes + p.lengths.nbytes for p in parts)
        # Values, regrets, plan and average are read and written; the strategy is also read again.
        moved = 12 * layout.terms + indices + 8 * 12 * layout.size
        with limited(workers=workers), engine.running():
            start = time.perf_counter()
            while time.perf_counter() - start < 1:
                engine.advance(10**9)
            each = (time.perf_counter() - start) / engine.standing.iterations
        rate = moved / each / 1e9
        row = [f"`{name}`", str(workers), f"{each * 1e6:,.1f} µs", f"{moved / 1e6:.3g} MB"]
        rows.append([*row, f"{rate:.1f} GB/s", f"{rate / speed:.2f}"])
    columns = ["Game", "Threads", "An iteration", "Moves", "Rate"]
    print_table("Memory traffic", [*columns, f"Over one thread's copy, {speed:.1f} GB/s"], rows)


def building() -> None:
    def walk(state: pyspiel.State) -> int:
        return 1 + sum(walk(state.child(action)) for action in state.legal_actions())

    ours, tree = timed(partial(ludens.load, "liars-dice"), seconds=0.5)
    theirs, nodes = timed(lambda: walk(pyspiel.load_game("liars_dice").new_initial_state()))
    assert len(tree) == nodes
    row = [f"{nodes:,}", duration(ours), duration(theirs), f"{theirs / ours:.1f}"]
    print_table("Liar's dice", ["Nodes", "ludens builds it", "OpenSpiel walks it", "Ratio"], [row])


def large_games() -> None:
    jobs = {
        f"`{LARGE}`, {len(ludens.load(LARGE)):,} nodes, to the default": f"solve({LARGE!r})",
    }
    rows = []
    for job, call in jobs.items():
        start = time.perf_counter()
        memory = peak_memory(f"import ludens; assert ludens.{call}.converged")
        rows.append([job, duration(time.perf_counter() - start), memory])
    print_table("Large games, as whole processes", ["Job", "Time", "Peak memory"], rows)


def main() -> None:
    to_a_target()
    bandwidth()
    building()
    large_games()
