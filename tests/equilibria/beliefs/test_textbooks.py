"""Games from the literature, as Gambit's catalogue writes them."""

import pytest

from ludens import load, verify
from tests.equilibria.beliefs.cases import plays, quasi_perfect, sequential, trembling_hand

MYERSON, SELTEN = "catalog/books/myerson1991", "catalog/journals/ijgt/selten1975"
SHOHAM, WATSON = "catalog/books/shohamleytonbrown2008", "catalog/books/watson2013"
# Where the third player mixes off the path, at the end of a continuum of sequential equilibria.
EDGES = {f"{SELTEN}/fig1": {"R R 1/4R 3/4L"}, f"{SELTEN}/fig3": {"L L L 1/3R 2/3L"}}


@pytest.fixture
def game(public_data):
    return lambda name: load(public_data / "game-files" / "gambit" / f"{name}.efg")


@pytest.mark.parametrize("solve", [sequential, trembling_hand, quasi_perfect])
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (f"{MYERSON}/fig2_1", {"Raise 1/3Raise 2/3Fold 2/3Meet 1/3Pass"}),
        (f"{SELTEN}/fig1", {"R R L"}),
        (f"{SELTEN}/fig2", {"R l R"}),
        (f"{SELTEN}/fig3", {"L L L L", "25/49R 24/49L R 5/8R 3/8L 3/4R 1/4L"}),
        (f"{SHOHAM}/fig5_2", {"A G C F"}),
        (f"{SHOHAM}/fig6_2", {"D D D D D d d d d d"}),
        (f"{WATSON}/fig29_1", {"E N M C", "N N C C"}),
        ("catalog/books/vonstengel2022/fig10.1", {"1/2T 1/2B D 1/4a 3/4b"}),
    ],
)
def test_solutions(game, solve, name, expected):
    edges = EDGES.get(name, set()) if solve is sequential else set()
    assert plays(solve(game(name))) == expected | edges


def test_an_equilibrium_of_agents_is_not_nash(game):
    verdict = verify(game(f"{MYERSON}/fig4_2"), ["B1; Z1", "W2"])
    assert verdict.tests["nash"] is False
    assert verdict.failures[0].reason.endswith("1 by playing A1 at the start and Y1 after A1.")


def test_an_inexact_answer_keeps_to_the_tolerance(game):
    found = sequential(game("contrib/g3"), tolerance=1e-30)
    assert [each.exact for each in found.equilibria] == [True, True]
    assert not found.complete


def test_the_unreasonable_equilibrium_of_the_horse(game):
    tests = verify(game(f"{SELTEN}/fig1"), ["L", "R", "R"]).tests
    assert (tests["subgame_perfect"], tests["sequential"]) == (True, False)


def test_a_threat_inside_a_mixed_subgame_is_refuted(game):
    solution = sequential(game("contrib/wilson1"))
    assert solution.complete
    assert [each.payoffs for each in solution.equilibria] == [(4, 3)]


def test_a_weakly_dominated_move_is_sequential_but_not_perfect(game):
    tree = game(f"{SHOHAM}/fig5_15")
    assert plays(sequential(tree)) == {"L U", "R D"}
    assert plays(trembling_hand(tree)) == plays(quasi_perfect(tree)) == {"R D"}


@pytest.mark.parametrize(
    ("name", "expected"),
    [("e04", {"L L", "A R"}), ("e05", {"R R R"}), ("e06", {"R L L", "A L 6/11R 5/11L"})],
)
def test_the_games_of_kreps_and_wilson(game, name, expected):
    assert plays(sequential(game(f"contrib/{name}"))) == expected


@pytest.mark.parametrize(
    ("name", "profile", "expected"),
    [
        # Player 2 may mix at a belief of 1/3, and deters L by playing R at least 3/5 of the time.
        ("e04", ["A", "3/5, 2/5"], True),
        ("e04", ["A", "0.59, 0.41"], False),
        # Player 2 is off the path, and does better with R at both of its nodes.
        ("e05", ["L", "L", "L"], False),
        # Player 3 mixes at even odds. R deters from 11/21 up, and Player 2 keeps to L up to 2/3.
        ("e06", ["A", "L", "11/21, 10/21"], True),
        ("e06", ["A", "L", "2/3, 1/3"], True),
        ("e06", ["A", "L", "0.52, 0.48"], False),
        ("e06", ["A", "L", "0.67, 0.33"], False),
        # Both mix at a shared belief of 1/11.
        ("e06", ["A", "9/20, 11/20", "11/21, 10/21"], True),
        ("e06", ["A", "1/2, 1/2", "11/21, 10/21"], False),
    ],
)
def test_the_edges_of_their_continua(game, name, profile, expected):
    assert verify(game(f"contrib/{name}"), profile).tests["sequential"] is expected


@pytest.mark.parametrize("solve", [sequential, trembling_hand])
@pytest.mark.parametrize(("name", "count"), [("g1", 1), ("g2", 1), ("g3", 5)])
def test_many_players_with_no_pure_equilibrium(game, solve, name, count):
    found = solve(tree := game(f"contrib/{name}")).equilibria
    assert len(found) == count
    assert all(each.regret < 1e-12 and verify(tree, each).tests["sequential"] for each in found)
