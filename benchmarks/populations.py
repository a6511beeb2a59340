"""Steps of finite populations per second, and exact long runs, beside EGTtools.

Mutation keeps the populations changing, so every step that is counted is simulated.
"""

from functools import partial

import egttools
import numpy as np
from scipy.sparse import identity
from scipy.sparse.linalg import spsolve

import ludens
from benchmarks.timing import duration, peak_memory, print_table, timed

SIZE = 120
SELECTION = 1.0
MUTATION = 0.01
MAX_DENSE_STATES = 1_500
PEER_STEPS = 200_000
GENERATIONS = 20_000
RUNS = 8
PUNISHMENT = "optional-public-goods"


def compare(strategies: int) -> list[list[str]]:
    payoffs = np.random.default_rng(strategies).random((strategies, strategies))
    start = np.full(strategies, SIZE // strategies, dtype=np.uint64)
    holder = egttools.games.Matrix2PlayerGameHolder(strategies, payoffs)
    peer = egttools.numerical.PairwiseComparisonNumerical(SIZE, holder, 1_000_000)
    seconds, _ = timed(lambda: peer.evolve(PEER_STEPS, SELECTION, MUTATION, start))
    theirs = PEER_STEPS / seconds
    evolve = partial(
        ludens.evolve,
        {str(action + 1): int(count) for action, count in enumerate(start)},
        game=[payoffs, payoffs.T],
        generations=GENERATIONS,
        selection=SELECTION,
        mutation=MUTATION,
        runs=RUNS,
        seed=0,
    )
    rows = []
    for dynamics in "pairwise-comparison", "moran":
        row = [str(strategies), dynamics, f"{theirs:,.0f}"]
        for workers in 1, 2:
            seconds, result = timed(partial(evolve, dynamics=dynamics, workers=workers))
            ours = result.sample.steps / seconds
            row.append(f"{ours / 1e6:.1f} million ({ours / theirs:.0f}x)")
        rows.append(row)
    return rows


def peer_game(name: str, actions: list[str]) -> "egttools.games.AbstractGame":
    """The game's payoffs by the make-up of a whole group, in the peer's order."""
    game = ludens.load(name)
    size, places = len(game.players), [game.actions[0].index(own) for own in actions]
    payoffs = np.zeros((len(actions), egttools.calculate_nb_states(size, len(actions))))
    for column in range(payoffs.shape[1]):
        counts = np.zeros(len(game.actions[0]), np.int64)
        counts[places] = egttools.sample_simplex(column, size, len(actions))
        for action, paid in game.paid([counts.tolist()])[0].items():
            payoffs[places.index(action), column] = paid
    return egttools.games.MatrixNPlayerGameHolder(len(actions), size, payoffs)


def exact_row(actions: list[str], size: int, mutation: float) -> list[str]:
    """EGTtools gives the transition matrix, and its dense solver or SciPy's sparse one the rest."""
    holder, rest = peer_game(PUNISHMENT, actions), size - len(actions) + 1
    counts = dict.fromkeys(actions, 1) | {actions[0]: rest}
    terms = {"dynamics": "pairwise-comparison", "selection": SELECTION, "mutation": mutation}
    game = ludens.load(PUNISHMENT)
    ours, result = timed(
        lambda: ludens.evolve(counts, game=game, generations=0, **terms), seconds=1
    )
    states = [
        egttools.sample_simplex(k, size, len(actions)) for k in range(len(result.long_run.counts))
    ]

    def matrix() -> "np.ndarray":
        peer = egttools.analytical.PairwiseComparison(size, holder)
        return peer.calculate_transition_matrix(SELECTION, mutation).T

    def sparse() -> np.ndarray:
        system = (matrix() - identity(len(states))).tocsc()
        masses = np.append(1, spsolve(system[1:, 1:], -system[1:, [0]].toarray()))
        return masses / masses.sum()

    quick, chances = timed(sparse, seconds=1)
    assert np.allclose(chances @ states / size, [*result.long_run.shares.values()], atol=1e-6)
    row = [f"{len(actions)} among {size}", f"{len(states):,}", duration(ours), ""]
    if len(states) <= MAX_DENSE_STATES:
        own, _ = timed(
            lambda: egttools.utils.calculate_stationary_distribution(matrix()), seconds=1
        )
        row[-1] = f"{duration(own)} ({own / ours:.0f}x)"
    return [*row, f"{duration(quick)} ({quick / ours:.1f}x)"]


def main() -> None:
    columns = ["Strategies", "Process", "EGTtools, pairwise comparison", "1 thread", "2 threads"]
    print_table(f"Steps per second among {SIZE} individuals", columns, compare(3) + compare(8))
    three, four = ["Cooperate", "Defect", "Abstain"], ["Cooperate", "Defect", "Punish", "Abstain"]
    jobs = (three, 50), (three, 100), (three, 200), (four, 30)
    print_table(
        "The exact stationary distribution, in groups of five",
        ["Strategies", "States", "ludens", "EGTtools", "EGTtools with SciPy's sparse solver"],
        [exact_row(actions, size, MUTATION) for actions, size in jobs],
    )
    program = (
        "import ludens; ludens.evolve(game='hawk-dove', dynamics='moran', mutation=0.01, runs=1, "
        "generations={})"
    )
    rows = [[f"{50 * n:,}", peak_memory(program.format(n))] for n in (10**4, 10**6)]
    print_table("Memory of a simulation", ["Steps", "Peak"], rows)
