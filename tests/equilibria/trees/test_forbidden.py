"""A move that nobody would make changes no answer."""

from fractions import Fraction as F

import pytest

from ludens import Tree, chance, choice, solve
from ludens.equilibria.trees import sequence_programs
from ludens.runtime.limits import Limit

COSTS = [1_000, 999_999, 10**12]


def poker(cost=0, gift=0, cards=3, bonus=0):
    """Kuhn's poker, in which A may also cheat. B sees that, and then has a choice of its own."""

    def hand(a, b):
        win = 1 if a > b else -1
        called = 2 * win + bonus, bonus - 2 * win
        late = choice("A", {"Fold": (-1, 1), "Call": called}, knows=f"{a} bet")
        moves = {
            "Check": choice("B", {"Check": (win, -win), "Bet": late}, knows=f"{b} check"),
            "Bet": choice("B", {"Fold": (1, -1), "Call": called}, knows=f"{b} bet"),
        }
        if cost:
            ends = {"Shrug": (-cost, gift * cost), "Shout": (win - cost, gift * cost - win)}
            moves["Cheat"] = choice("B", ends, knows=f"{b} cheat")
        return choice("A", moves, knows=f"{a}")

    deals = [(a, b) for a in range(cards) for b in range(cards) if a != b]
    return Tree(chance({deal: (F(1, len(deals)), hand(*deal)) for deal in deals}))


@pytest.mark.parametrize(("cost", "gift"), [(1_000, 1), (999_999, 0), (10**12, 1), (10**12, -1)])
@pytest.mark.parametrize(
    "options",
    [
        {"method": "logit"},
        {"concept": "quantal-response"},
        {"concept": "quantal-response", "precision": 2},
    ],
)
def test_logit_paths(cost, gift, options):
    (plain,), (found,) = (
        solve(game, **options).equilibria for game in (poker(), poker(cost, gift))
    )
    assert found.payoffs == pytest.approx(plain.payoffs, abs=1e-6)
    for before, after in zip(plain.strategies, found.strategies, strict=True):
        for label, play in before.items():
            assert after[label][:2] == pytest.approx(play, abs=1e-5)


@pytest.mark.parametrize("cost", COSTS)
@pytest.mark.parametrize("gift", [0, 1])
def test_the_linear_program_in_floats(monkeypatch, cost, gift):
    value = solve(poker(cards=7)).equilibria[0].payoffs[0]
    for module in "sequence_programs", "one_equilibrium":
        monkeypatch.setattr(f"ludens.equilibria.trees.{module}.MAX_CHEAP_SEQUENCES", 0)
    monkeypatch.setattr(sequence_programs, "MAX_EXACT_SEQUENCES", Limit(0, "Sequences."))
    solution = solve(poker(cost, gift, cards=7))
    assert solution.method == "linear-program"
    assert solution.equilibria[0].payoffs[0] == pytest.approx(float(value), abs=1e-9)
    assert solution.equilibria[0].regret < 1e-9
