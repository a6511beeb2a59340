import json
from pathlib import Path

import pytest

from ludens import Tree, analyze, choice, load, solve
from ludens.runtime.budget import limited
from ludens.runtime.limits import analysis as limits
from tests.games.trees.generators import random_tree


@pytest.mark.parametrize(
    ("game", "phrases"),
    [
        (
            "entry-deterrence",
            [
                "for 2 players, with perfect information and no chance",
                "Entrant plays Enter and Incumbent plays Accommodate, which pays 1 each",
                "rest on empty threats",
                "Incumbent plans 'Fight'",
            ],
        ),
        ("beer-quiche", ["a signalling game", "survives D1, Sender plays Beer at 'Strong'"]),
        ("seltens-horse", ["Player 2 plays Across, which pays 1 each", "'Down' would pay 4"]),
    ],
)
def test_the_opening_tells_the_textbook_story(game, phrases):
    opening = " ".join(analyze(game).to_dict()["summary"])
    assert [phrase for phrase in phrases if phrase not in opening] == []


def test_an_equilibrium_with_the_credible_outcome_rests_on_no_threat():
    assert "threat" not in " ".join(analyze("centipede").to_dict()["summary"])


@pytest.mark.parametrize("seed", range(3))
def test_the_answers_are_those_of_solve(seed):
    tree = random_tree(seed)
    analysis = analyze(tree)
    rational = json.loads(json.dumps(analysis.to_dict()))["rational"]
    for concept in "nash", "subgame-perfect", "sequential":
        part = rational if concept == "nash" else rational[concept.replace("-", "_")]
        solved = solve(tree, concept=concept).to_dict()
        assert (part["complete"], part["equilibria"]) == (solved["complete"], solved["equilibria"])
    assert "What rational players do" in str(analysis)


def test_the_equilibrium_that_survives_is_drawn_first():
    first = analyze("beer-quiche").figures()[0]
    assert {node.action for node in first.nodes if node.play == "played"} == {
        *("Strong", "Weak", "Beer", "Retreat")
    }


def test_a_long_list_is_cut_in_print_only():
    analysis = analyze("golden-balls")
    assert "This is only the start of the list." in str(analysis)
    assert len(analysis.to_dict()["rational"]["equilibria"]) > 6


def test_many_mixtures_of_plans_are_left_to_solve():
    rational = analyze("ultimatum").rational
    assert (rational.complete, len(rational.equilibria)) == (False, 33)
    assert rational.subgame_perfect.complete
    assert "mixed ones were not sought" in str(rational)


def test_imperfect_recall_is_explained():
    second = choice("Driver", {"Exit": (4,), "On": (1,)}, knows="junction")
    answer = analyze(Tree(choice("Driver", {"Exit": (0,), "On": second}, knows="junction")))
    rational = answer.to_dict()["rational"]
    assert "'junction'" in rational["unavailable"]
    assert (rational["complete"], rational["equilibria"]) == (False, [])
    assert rational["normal_form"]["equilibria"][0]["payoffs"] == ["4/3"]
    assert "imperfect recall" in str(answer)


def test_subgame_perfect_equilibria_are_shown_when_they_are_all_known():
    answer = analyze(Path(__file__).parents[1] / "equilibria/trees/outside-option.efg")
    assert "exactly 3 subgame-perfect equilibria" in " ".join(answer.to_dict()["summary"])
    assert "Subgame-perfect equilibria" in str(answer)


def test_counts_of_equilibria_do_not_contradict_each_other():
    text = " ".join(str(analyze("beer-quiche")).split())
    assert "2 outcomes" in text
    assert "2 equilibria" not in text


def test_parts_over_their_size_are_named(monkeypatch):
    monkeypatch.setattr(limits, "MAX_NODES_OF_TWO", 10)
    monkeypatch.setattr(limits, "MAX_NODES_WITH_BELIEFS", 10)
    analysis = analyze("golden-balls")
    assert "size: Nash, subgame-perfect and sequential equilibria" in str(analysis)
    assert not analysis.to_dict()["rational"]["complete"]


def test_an_interruption_leaves_the_tree_and_says_so():
    tree = load("beer-quiche")
    with limited() as budget:
        budget.interrupt.set()
        analysis = analyze(tree)
    assert analysis.stopped == "interrupted"
    assert not analysis.rational.complete
    assert "Stopped early (interrupted)." in str(analysis)
    assert "Quiche: Receiver" in str(analysis)


def test_populations_reach_only_part_of_a_continuum_that_can_be_invaded():
    entry = choice(
        "Entrant", {"Out": (0, 2), "In": choice("Firm", {"Fight": (-1, -1), "Share": (1, 1)})}
    )
    summary = analyze(Tree(entry), only="population").population.summary()
    assert "to part of the continuum between (Out, " in summary
