import numpy as np
import pytest
from hypothesis import given, settings

from ludens import InputError, Tree, chance, choice, solve
from ludens.equilibria.trees.quantal_response import Agents
from tests.equilibria.trees import oracles
from tests.games.trees.generators import trees


def respond(game, **options):
    return solve(game, concept="quantal-response", **options)


def horse():
    def third(right, left):
        return choice("3", {"R": right, "L": left}, knows="down")

    second = choice("2", {"R": (1, 1, 1), "L": third((4, 4, 0), (0, 0, 1))})
    return Tree(choice("1", {"R": second, "L": third((3, 2, 2), (0, 0, 0))}))


@pytest.mark.parametrize(
    ("precision", "gambit"),
    [(1, [0.580915894, 0.195821018, 0.603155197]), (5, [0.776643775, 0.253505675, 0.304000090])],
)
def test_selten_s_horse_as_in_gambit(precision, gambit):
    (found,) = respond(horse(), precision=precision).equilibria
    assert found.policy[::2] == pytest.approx(gambit, abs=1e-7)


def test_the_limit_keeps_its_beliefs_off_the_path():
    answer = respond(horse())
    (found,) = answer.equilibria
    assert list(found.policy) == [1, 0, 1, 0, 0, 1]
    assert found.content()["beliefs"][2]["down"] == pytest.approx([2 / 3, 1 / 3], abs=1e-4)
    assert len(answer.to_dict()["path"]) == len(answer.precisions)
    assert "Along the path" in str(answer)
    assert answer.figures()[0].name == "quantal-response"


@settings(max_examples=7)
@given(trees(players=3, depth=4))
def test_each_agent_replies_by_logit(tree):
    (found,) = respond(tree, precision=2).equilibria
    play = dict(enumerate(found.policy))
    for own in oracles.player_sets(tree):
        values = sum(
            found.beliefs[node]
            * np.array(
                [oracles.worth(tree, play, c, tree.owners[own]) for c in tree.children(node)]
            )
            for node in np.flatnonzero(tree.sets == own)
        ).astype(float)
        odds = np.exp(2 * values)
        assert found.policy[tree.moves_at(own)] == pytest.approx(odds / odds.sum(), abs=1e-8)


@settings(max_examples=7)
@given(trees(players=3))
def test_the_limit_is_subgame_perfect(tree):
    assert oracles.is_subgame_perfect(tree, respond(tree).equilibria[0].policy, 1e-5)


def test_slopes_are_derivatives():
    agents, logs = Agents(horse(), np.ones(3)), np.log([0.2, 0.8, 0.6, 0.4, 0.3, 0.7])
    values, slopes, _ = agents.linearized(logs)
    nudged = np.array([agents.linearized(logs + step)[0] for step in 1e-7 * np.eye(6)])
    assert pytest.approx(slopes, abs=1e-6) == (nudged - values).T / 1e-7


def test_what_chance_never_does_is_not_believed():
    def guess(*payoffs):
        return choice("A", dict(zip("lr", payoffs, strict=True)), knows="")

    tree = Tree(chance({"never": (0, guess((9,), (0,))), "always": (1, guess((0,), (1,)))}))
    (found,) = respond(tree).equilibria
    assert list(found.policy) == [0, 1]
    assert found.content()["beliefs"][0] == {"#1": [0, 1]}


@pytest.mark.parametrize("concept", ["nash", "subgame-perfect", "quantal-response"])
def test_a_tree_in_which_nobody_moves(concept):
    tree = Tree(chance({"h": ("1/2", (1, 0)), "t": ("1/2", (0, 3))}), ["A", "B"])
    solution = solve(tree, concept=concept)
    assert solution.equilibria[0].payoffs == (0.5, 1.5)
    assert "Payoffs" in str(solution)


def test_a_bad_precision_is_refused():
    with pytest.raises(InputError, match="precision"):
        respond(horse(), precision=-1)


def test_a_path_that_forks_in_several_subgames_at_once(public_data):
    (found,) = respond(public_data / "game-files/gambit/contrib/w_ex2.efg").equilibria
    assert found.regret == 0
