import json

import numpy as np
import pytest
from hypothesis import given, settings

from ludens import NormalForm, analyze, solve
from ludens.equilibria import concepts
from ludens.runtime.budget import current_budget
from tests.generators import games


def opening(game):
    return " ".join(analyze(game).to_dict()["summary"])


@pytest.mark.parametrize(
    ("game", "phrases"),
    [
        (
            "prisoners-dilemma",
            [
                "This is a prisoner's dilemma game.",
                "each player plays D, which pays 1 each",
                "not Pareto efficient: the cell (C, C) would pay 3 each instead of 1 each",
            ],
        ),
        ("deadlock", ["That outcome is Pareto efficient"]),
        (
            "stag-hunt",
            [
                "each player mixes (2/3 Stag, 1/3 Hare)",
                "(Stag, Stag) pays best (it is payoff-dominant), but (Hare, Hare) is the safest",
                "only (Stag, Stag) is Pareto efficient",
            ],
        ),
        ("split-or-steal", ["infinitely many", "Only equilibrium (Steal, Steal) survives"]),
        ("rock-paper-scissors", ["symmetric zero-sum game", "value of the game to Row is 0"]),
        ("travellers-dilemma", ["exactly one Nash equilibrium", "100 each instead of 2 each"]),
        ("public-goods:players=5", ["5 players", "(everyone: Give 10) would pay 15 each"]),
        ([[[2, 0], [0, 1]], [[0, 2], [2, 1]]], ["value of the game to Row is 2/3"]),
        ([[[1, 2, 3]], [[3, 2, 1]]], ["with 1 and 3 actions", "always add up to 4"]),
        (np.zeros((2, 2, 2)), ["Every way of playing is a Nash equilibrium."]),
        (NormalForm([[1, 3, 3]], [["a", "b", "c"]]), ["The best choice, paying 3: b and c."]),
    ],
)
def test_the_opening(game, phrases):
    text = opening(game)
    assert [phrase for phrase in phrases if phrase not in text] == [], text


@settings(max_examples=20)
@given(games(players=(1, 3), actions=(1, 2)) | games())
def test_any_small_game_gets_the_equilibria_of_solve(game):
    analysis = analyze(game)
    answer, solved = json.loads(json.dumps(analysis.to_dict())), solve(game).to_dict()
    assert all(answer["rational"][key] == solved[key] for key in ("complete", "equilibria"))
    assert len(answer["people"]["probabilities"]) == len(game.players)
    assert answer["learners"].keys() & {"outcomes", "unavailable"}
    assert ("unavailable" in answer["population"]) == (len(game.players) == 1)
    assert answer["summary"][0] in " ".join(str(analysis).split())


def test_the_other_concepts_are_in_the_json():
    rational = analyze([[[6, 2], [7, 0]], [[6, 7], [2, 0]]]).to_dict()["rational"]
    assert rational["correlated"]["greatest_welfare"] == "21/2"
    assert rational["maximin"]["values"] == ["2", "2"]
    assert rational["pareto"]["cells"] == [[0, 0], [0, 1], [1, 0]]
    assert rational["efficiency"]["price_of_anarchy"] == "4/3"
    assert rational["second_leads"]["equilibria"][0]["payoffs"] == ["2", "7"]


def test_costly_parts_are_left_out_and_named():
    analysis = analyze("travellers-dilemma")
    assert analysis.rational.correlated is None
    assert "too large" in analysis.to_dict()["rational"]["correlated"]["unavailable"]
    assert "size: weak dominance, correlated equilibria" in " ".join(str(analysis).split())
    assert analysis.stopped is None


def test_an_interruption_keeps_what_is_done(monkeypatch):
    def interrupted(game):
        current_budget().interrupt.set()
        current_budget().check()

    monkeypatch.setattr(concepts, "maximin", interrupted)
    analysis = analyze("stag-hunt")
    rational = analysis.rational
    assert analysis.stopped == "interrupted"
    assert (rational.complete, len(rational.equilibria)) == (True, 3)
    assert (bool(rational.dominance), rational.maximin, rational.correlated) == (True, None, None)
    assert "Not done before the work ended: maximin, correlated" in str(analysis)


def test_a_time_limit_that_allows_nothing_claims_nothing():
    analysis = analyze("random:size=12", time_limit=1e-9)
    assert (analysis.stopped, analysis.rational.complete) == ("time limit", False)
    assert "Stopped early (time limit)." in str(analysis)


def test_the_page_has_the_figures(tmp_path, monkeypatch):
    # Each kind of figure is drawn in the tests of hostile labels.
    monkeypatch.setattr("ludens.report.drawing.svg_panels", lambda figure: ["<svg></svg>"])
    analyze("split-or-steal", html=tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert page.count("<svg") == 6
    assert all(title in page for title in ["Best replies", "Payoff region"])


def test_public_files_are_answered_in_full(public_data):
    paths = sorted(public_data.glob("game-files/**/*.nfg"))
    assert paths
    for path in paths[::4]:
        analysis = analyze(path)
        assert analysis.rational.equilibria, path
        assert analysis.rational.complete or len(analysis.game.players) > 2, path
        assert set(analysis.rational.unavailable) <= {"first_leads", "second_leads"}, path
        assert "* marks a best reply" in str(analysis), path
        assert analysis.figures(), path
