"""Games with more equilibria than can be printed, and games with a forbidden move."""

from fractions import Fraction as F
from itertools import combinations, product

import numpy as np
import pytest

from ludens import TypedGame, solve


def jury(size):
    """Conviction needs every vote, and each juror's signal is right three times in four."""
    cells = list(product((0, 1), repeat=size))
    convicts = np.array(list(map(all, cells))).reshape([2] * size)
    states = list(product((0, 1), cells))
    payoffs = [[(convicts == guilt).astype(int)] * size for guilt, _ in states]
    prior = [F(3 ** signals.count(guilt), 2 * 4**size) for guilt, signals in states]
    return TypedGame(np.array(payoffs), np.array([own for _, own in states]).T.tolist(), prior)


def test_a_jury_lists_each_equilibrium_once_and_shows_the_symmetric_one():
    solution = solve(jury(3))
    points = [np.array(each.strategies, float) for each in solution.equilibria]
    assert min(np.abs(a - b).max() for a, b in combinations(points, 2)) > 1e-3
    assert points[1][:, :, 1] == pytest.approx(np.array([[0.30217, 1]] * 3), abs=1e-5)
    assert "0.302169" in str(solution)
    outcomes = [each.outcome for each in solution.equilibria]
    assert len(set(outcomes[: len(set(outcomes))])) == len(set(outcomes))


def test_a_full_list_keeps_every_pure_outcome(monkeypatch):
    whole = {each.outcome for each in solve(jury(3), method="pure").equilibria}
    for module in ("listing", "backtracking"):
        monkeypatch.setattr(f"ludens.equilibria.typed.{module}.MAX_EQUILIBRIA", 8)
    monkeypatch.setattr("ludens.equilibria.typed.backtracking._LISTED_AT_ONCE", 1)
    assert {each.outcome for each in solve(jury(3), method="pure").equilibria} == whole


def test_the_lead_says_that_no_pure_equilibrium_exists():
    pennies = np.array([[[1, -1], [-1, 1]], [[-1, 1], [1, -1]]])
    game = TypedGame([pennies, pennies * 2], [[0, 0], [0, 0]])
    assert solve(game, concept="minimax-regret").summary().startswith("No pure minimax-regret")


@pytest.mark.parametrize(
    "concept", ["nash", "ex-post", "safety-level", "minimax-regret", "competitive-ratio"]
)
@pytest.mark.parametrize("forbidden", ["always", "by a mixture", "for one type"])
def test_a_forbidden_move_changes_no_equilibrium(concept, forbidden):
    random = np.random.default_rng(3)
    payoffs, types = random.integers(1, 20, (2, 3, 2, 2, 2)), [[0, 1], [0, 0], [0, 1]]

    def outcomes(size):
        extra = random.integers(-3, 4, payoffs[:, :, :1].shape) * size
        extra[:, 0] = -size
        table = np.concatenate([extra, payoffs], axis=2).astype(object)
        if forbidden == "by a mixture":
            table[:, 0, 0] = payoffs[:, 0].sum(axis=1) * F(1, 2) - F(1, 10)
        if forbidden == "for one type":
            table[1, :, 0] = payoffs[1, :, 0] % 7 + 3
        game = TypedGame(table if size else payoffs, types, ["1/3", "2/3"])
        return np.array([e.payoffs for e in solve(game, concept=concept).equilibria], float)

    plain = outcomes(1_000 if forbidden == "for one type" else 0)
    assert outcomes(10**12) == pytest.approx(plain)
