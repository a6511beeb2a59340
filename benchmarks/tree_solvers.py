"""Backward induction on large trees, and the sequence-form linear program against HiGHS alone."""

from fractions import Fraction
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np

import ludens
from benchmarks.timing import duration, peak_memory, print_table, timed
from ludens.equilibria.trees.sequence_programs import by_linear_program
from ludens.games.trees import CHANCE, Menu, Tree
from ludens.games.trees.sequence_form import sequence_form

LEDUC_FILE = Path(__file__).parents[2] / "shared/data/game-files/open-spiel/leduc_poker.efg"
GENERAL_SUM_FILE = Path(__file__).parents[2] / "shared/slow/general-sum-4573.efg"


def from_shape(inner: np.ndarray, owners: np.ndarray) -> Tree:
    """A tree of two-way moves with random payoffs, given which nodes move and who moves there."""
    payoffs = np.random.default_rng(0).integers(0, 10**6, (np.count_nonzero(~inner) + 1, 2))
    payoffs[0] = 0
    return Tree.from_arrays(
        players=["A", "B"],
        sets=np.where(inner, np.cumsum(inner, dtype=np.int32) - 1, -1),
        outcomes=np.cumsum(~inner, dtype=np.int32) * ~inner,
        owners=owners,
        set_menus=owners == CHANCE,
        menus=[Menu(("l", "r")), Menu(("h", "t"), (Fraction(1, 3), Fraction(2, 3)))],
        numerators=payoffs,
    )


def bushy(nodes: int, movers: tuple[int, ...] = (0, 1)) -> Tree:
    """A balanced tree of about so many nodes, in which the movers take turns from the bottom up."""

    @cache
    def heights(leaves: int) -> np.ndarray:
        if leaves == 1:
            return np.zeros(1, np.int8)
        left, right = heights(leaves - leaves // 2), heights(leaves // 2)
        return np.concatenate([left[:1] + 1, left, right])

    own = heights(nodes // 2 + 1)
    return from_shape(own > 0, np.array(movers, np.int8)[own[own > 0] % len(movers)])


def chain(depth: int) -> Tree:
    inner = np.append(np.tile([True, False], depth), False)
    return from_shape(inner, np.arange(depth) % 2)


def induction() -> None:
    rows = []
    for shape, build, arguments in (
        ("balanced", bushy, (10**5,)),
        ("balanced", bushy, (10**6,)),
        ("balanced", bushy, (10**7,)),
        ("balanced, with chance", bushy, (10**7, (0, 1, CHANCE))),
        ("chain", chain, (10**6,)),
    ):
        tree = build(*arguments)
        seconds, answer = timed(partial(ludens.solve, tree, concept="subgame-perfect"))
        assert answer.equilibria[0].exact
        rows.append([shape, f"{len(tree):,}", duration(seconds)])
        rows[-1].append(f"{seconds / len(tree) * 1e9:.0f} ns")
        del tree, answer
        program = f"ludens.solve({build.__name__}{arguments}, concept='subgame-perfect')"
        rows[-1].append(peak_memory(f"from benchmarks.tree_solvers import *\n{program}"))
    columns = ["Tree", "Nodes", "`solve`, with its check", "Per node", "Peak memory, with building"]
    print_table("Backward induction", columns, rows)


def highs_alone(tree: Tree) -> tuple[float, float]:
    """The time that HiGHS takes over the textbook program, once it is built, and the value."""
    import highspy
    from scipy.sparse import block_array

    form = sequence_form(tree)
    own, other = form.constraints(0), form.constraints(1)
    payoffs = form.matrix(0)
    scale = payoffs.max()
    matrix = block_array([[-payoffs.T / scale, other.T], [own, None]], format="csr")
    height, width = matrix.shape
    upper = (np.arange(height) == other.shape[1]) * 1.0
    lower = np.where(np.arange(height) < other.shape[1], -np.inf, upper)
    floors = np.where(np.arange(width) < own.shape[1], 0, -np.inf)

    def run() -> float:
        solver = highspy.Highs()
        solver.setOptionValue("output_flag", False)
        solver.addVars(width, floors, np.full(width, np.inf))
        solver.changeColCost(own.shape[1], -1)
        solver.addRows(height, lower, upper, matrix.nnz, matrix.indptr, matrix.indices, matrix.data)
        solver.run()
        return -solver.getObjectiveValue() * scale

    seconds, share = timed(run)
    low, high = tree.bounds[0]
    return seconds, float(low + (high - low) * share)


def linear_programs() -> None:
    trees = {"Leduc, suits merged (.efg)": ludens.load(LEDUC_FILE)} if LEDUC_FILE.exists() else {}
    if find_spec("pyspiel"):
        import pyspiel

        trees["Leduc (OpenSpiel)"] = ludens.load(pyspiel.load_game("leduc_poker"))
    rows = []
    for name, tree in trees.items():
        program, _ = timed(partial(by_linear_program, tree, (0, 1), lambda _: True))
        whole, answer = timed(partial(ludens.solve, tree, method="linear-program"))
        alone, value = highs_alone(tree)
        found = answer.equilibria[0]
        assert abs(found.payoffs[0] - value) < 1e-7
        times = [f"{duration(each)} ({each / alone:.2f}×)" for each in (program, whole)]
        rows.append([name, f"{value:.6f}", f"{found.regret:.0e}", duration(alone), *times])
    columns = [
        "Game",
        "Value",
        "Regret",
        "HiGHS alone",
        "Tree to policy",
        "`solve`, with its check",
    ]
    print_table("Sequence-form linear program", columns, rows)


def general_sum() -> None:
    if GENERAL_SUM_FILE.exists():
        seconds, answer = timed(partial(ludens.solve, GENERAL_SUM_FILE, workers=1))
        row = [f"{len(answer.game):,}", duration(seconds), str(answer.equilibria[0].regret)]
        print_table("Lemke's method in a general-sum tree", ["Nodes", "Time", "Regret"], [row])


def main() -> None:
    general_sum()
    induction()
    linear_programs()
