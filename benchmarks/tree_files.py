"""Reading large .efg files, against pygambit, and holding a tree of ten million nodes."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import ludens
from benchmarks.release import now_and_then
from benchmarks.timing import duration, peak_memory, print_table, timed
from ludens.games.trees import Menu, Tree

PEER_SECONDS = 30
# In a process of its own, because it may not finish or may overflow its stack.
GAMBIT = """
import os, sys, time, pygambit
start = time.perf_counter()
game = pygambit.read_efg(sys.argv[1])
print(time.perf_counter() - start, len(game.nodes), flush=True)
os._exit(0)
"""


def bushy(depth: int, width: int, *, outcomes: int | None = None, hidden: bool = False) -> Tree:
    """Two players alternate. Each leaf has its own outcome, unless their number is given.

    Args:
        hidden: Nobody sees any move, so that there is one set for each depth.
    """
    levels = np.array([-1], np.int32)
    for level in reversed(range(depth)):
        levels = np.append(np.int32(level), np.tile(levels, width))
    leaves = levels < 0
    count = outcomes or width**depth
    numerators = np.random.default_rng(0).integers(-99, 100, (count + 1, 2))
    numerators[0] = 0
    owners = (np.arange(depth) if hidden else levels[~leaves]) % 2
    return Tree.from_arrays(
        players=["A", "B"],
        sets=levels if hidden else np.cumsum(~leaves, dtype=np.int32) * ~leaves - 1,
        outcomes=(np.cumsum(leaves, dtype=np.int32) % count + 1) * leaves,
        owners=owners,
        set_menus=np.zeros_like(owners),
        menus=[Menu(tuple("abcdefghij"[:width]))],
        numerators=numerators,
    )


def chain(depth: int) -> Tree:
    """One move after another, with no choice."""
    return Tree.from_arrays(
        players=["A"],
        sets=np.append(np.arange(depth), -1),
        outcomes=np.arange(depth + 1) == depth,
        owners=np.zeros(depth),
        set_menus=np.zeros(depth),
        menus=[Menu(("on",))],
        numerators=np.array([[0], [1]]),
    )


def gambit(path: Path, nodes: int, ours: float) -> list[str]:
    command = [sys.executable, "-c", GAMBIT, str(path)]
    try:
        done = subprocess.run(command, capture_output=True, check=True, timeout=PEER_SECONDS)
    except subprocess.TimeoutExpired:
        return [f"unfinished at {PEER_SECONDS} s", f"over {PEER_SECONDS / ours:.0f}"]
    except subprocess.CalledProcessError as error:
        return [f"fails with status {error.returncode}", ""]
    seconds, count = map(float, done.stdout.split())
    assert count == nodes
    return [duration(seconds), f"{seconds / ours:.1f}"]


# The setup and the job, for trees as users make them.
BUILDS = {
    "797,161 nodes by `choice`": (
        "from random import randrange as draw\n"
        "def node(depth):\n"
        "    if not depth: return draw(100), draw(100)\n"
        "    return ludens.choice('AB'[depth % 2], {a: node(depth - 1) for a in 'xyz'})",
        "ludens.Tree(node(12))",
    ),
    "OpenSpiel's tic-tac-toe": ("import pyspiel", "ludens.load(pyspiel.load_game('tic_tac_toe'))"),
    "OpenSpiel's liar's dice": ("import pyspiel", "ludens.load(pyspiel.load_game('liars_dice'))"),
}


def building() -> None:
    rows = []
    for name, (setup, job) in BUILDS.items():
        now, then = now_and_then(job, f"{setup}\nludens.load('kuhn')")
        times = duration(now.seconds), duration(then.seconds), f"{then.seconds / now.seconds:.1f}"
        rows.append([name, *times, f"{now.megabytes:.0f} MB", f"{then.megabytes:.0f} MB"])
    columns = ["Tree", "Now", "0.2.0", "Times faster", "Memory now", "In 0.2.0"]
    print_table("Building a tree in Python", columns, rows)


def main() -> None:
    building()
    cases = {
        "Binary, perfect information, an outcome per leaf": bushy(19, 2),
        "Ten actions, six sets, 100 outcomes": bushy(6, 10, outcomes=100, hidden=True),
        "A chain": chain(10**6),
    }
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "tree.efg"
        for name, tree in cases.items():
            writing, _ = timed(lambda tree=tree: ludens.save(tree, path, overwrite=True))
            reading, back = timed(lambda: ludens.load(path))
            assert back == tree
            ours = [duration(writing), duration(reading)]
            rows.append([name, f"{len(tree):,}", *ours, *gambit(path, len(tree), reading)])
    columns = ["Tree", "Nodes", "ludens writes", "ludens reads", "pygambit reads", "Ratio"]
    print_table("Large .efg files", columns, rows)
    rows = []
    for depth, width in ((19, 2), (23, 2), (7, 10)):
        seconds, tree = timed(lambda depth=depth, width=width: bushy(depth, width))
        program = f"from benchmarks.tree_files import bushy; bushy({depth}, {width})"
        rows.append([str(width), f"{len(tree):,}", duration(seconds), peak_memory(program)])
    print_table("Building a tree from arrays", ["Actions", "Nodes", "Time", "Peak memory"], rows)
