"""Trees with imperfect recall."""

from fractions import Fraction as F

import pytest

from ludens import InputError, Tree, choice, solve


def drive(*others):
    second = choice("Driver", {"Exit": (4, *others), "On": (1, *others)}, knows="junction")
    return choice("Driver", {"Exit": (0, *others), "On": second}, knows="junction")


def forgetful_pennies():
    """A wins by repeating its own forgotten move, unless B guesses it."""

    def again(first, guess):
        wins = {a: 1 - 2 * (guess == first) if a == first else -5 for a in "lr"}
        return choice("A", {a: (win, -win) for a, win in wins.items()}, knows="again")

    return choice("A", {a: choice("B", {b: again(a, b) for b in "lr"}, knows="") for a in "lr"})


@pytest.mark.parametrize("concept", ["maximin", "nash", "spe", "correlated", "trembling-hand"])
def test_the_absent_minded_driver_mixes_at_each_move(concept):
    answer = solve(Tree(drive()), concept=concept).to_dict()
    assert answer["equilibria"][0]["payoffs"] == ["4/3"]
    assert answer["plans"][0][-1] == {"junction": ["1/3", "2/3"]}


def test_an_absent_minded_rival_punishes_harder():
    second = choice("Driver", {"Exit": (0, -4), "On": (0, -1)}, knows="junction")
    tree = Tree(choice("Driver", {"Exit": (0, 0), "On": second}, knows="junction"), ["Driver", "B"])
    assert solve(tree, concept="maximin").values == (0, F(-4, 3))


def test_an_irrational_optimum_is_not_called_exact():
    node = (0,)
    for payoff in (2, 1, 0):
        node = choice("Driver", {"Exit": (payoff,), "On": node}, knows="junction")
    (found,) = solve(Tree(node)).equilibria
    on = (1 + 7**0.5) / 6
    assert found.payoffs[0] == pytest.approx(on * (1 - on) * (1 + 2 * on), abs=1e-9)
    assert not found.exact


def test_a_mixture_of_whole_plans_is_found_and_announced():
    solution = solve(Tree(forgetful_pennies()))
    assert solution.complete
    assert solution.equilibria[0].strategies[0] == (F(1, 2), 0, 0, F(1, 2))
    assert "solved in whole plans" in " ".join(str(solution).split())
    assert "whole plans" in " ".join(solution.to_dict()["remarks"])


def test_subgames_are_solved_in_whole_plans_too():
    entry = choice("B", {"Out": (2, F(-1, 2)), "In": forgetful_pennies()})
    (found,) = solve(Tree(entry, ["A", "B"]), concept="subgame-perfect").equilibria
    assert (found.payoffs, found.regret) == ((0, 0), 0)
    hired = choice("Boss", {"Walk": (0, -1), "Hire": drive(0)})
    (found,) = solve(Tree(hired, ["Driver", "Boss"]), concept="subgame-perfect").equilibria
    assert found.payoffs == (F(4, 3), 0)


@pytest.mark.parametrize(
    "options", [{"concept": "sequential"}, {"method": "cfr"}, {"policy": "never-written.json"}]
)
def test_what_needs_recall_is_refused(options):
    with pytest.raises(InputError, match="recall"):
        solve(Tree(drive()), **options)


def test_a_textbook_game(public_data):
    path = public_data / "game-files/gambit/catalog/books/shohamleytonbrown2008/fig5_12.efg"
    answer = solve(path).to_dict()
    own, _ = answer["equilibria"][0]["strategies"]
    assert answer["plans"][0][own.index("1")] == {"#1": ["49/99", "50/99"]}
