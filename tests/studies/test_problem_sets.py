"""Each generated game has the property that was asked for, by a search that is written here."""

from fractions import Fraction

import numpy as np
import pytest

import ludens
from ludens.cli import run


def games(problem, students=12):
    sheets = ludens.exercises(problem, students=students, seed=3).sheets
    found = [sheet[0].game for sheet in sheets.values()]
    assert len({ludens.convert(own, to="game").text for own in found}) == students
    return found


def rounds_of_pure_dominance(game):
    first, second = game.floats
    for rounds in range(20):
        if first.size == 1:
            return rounds
        rows, columns = (~(t[:, None] > t).all(axis=2).any(axis=0) for t in (first, second.T))
        first, second = (own[np.ix_(rows, columns)] for own in (first, second))
    return None


@pytest.mark.parametrize("rounds", [1, 2, 3, 5, 8])
def test_dominance_takes_the_rounds_asked_for(rounds):
    assert {*map(rounds_of_pure_dominance, games(f"dominance:rounds={rounds}"))} == {rounds}


@pytest.mark.parametrize("count", [0, 1, 3])
def test_pure_equilibria_are_as_many_as_asked(count):
    for first, second in (own.floats for own in games(f"pure:equilibria={count}")):
        assert ((first == first.max(0)) & (second == second.max(1)[:, None])).sum() == count


@pytest.mark.parametrize(("size", "denominator"), [(2, 2), (2, 6), (3, 5)])
def test_the_one_equilibrium_is_mixed_and_tidy(size, denominator):
    for game in games(f"mixed:size={size},denominator={denominator}"):
        (only,) = ludens.solve(game).equilibria
        assert all(
            0 < p < 1 and p.denominator <= denominator for own in only.strategies for p in own
        )


@pytest.mark.parametrize("moves", [2, 4])
def test_a_nash_outcome_rests_on_an_empty_threat(moves):
    for tree in games(f"empty-threat:moves={moves}"):
        (perfect,) = ludens.solve(tree, concept="subgame-perfect").equilibria
        others = [e for e in ludens.solve(tree).equilibria if e.payoffs != perfect.payoffs]
        assert any(own.pure and own.threats for own in others)
        assert tree.depths.max() == moves


@pytest.mark.parametrize("problem", ["cournot", "stackelberg"])
def test_duopolies_come_out_in_whole_numbers(problem):
    for game in games(problem, 6):
        (only,) = ludens.solve(game).equilibria
        assert all(own > 0 and own.denominator == 1 for own in only.choices.values())


def test_the_key_of_a_trigger_has_the_usual_threshold():
    (exercise,) = ludens.exercises("trigger", seed=5).sheets["Student 1"]
    (reward, _), (temptation, punishment) = exercise.game.payoffs[0]
    threshold = Fraction(temptation - reward, temptation - punishment)
    assert str(exercise.answer.subgame_perfect_factors) == f"δ ≥ {threshold}"
    assert exercise.answer.steps


def test_a_seed_repeats_the_set_and_a_new_student_changes_no_other_sheet():
    first, second, third = (
        ludens.exercises(["mixed", "empty-threat"], students=names, seed=seed).to_dict()["sheets"]
        for names, seed in [(["Ada", "Ben"], 1), (["Cy", "Ben", "Ada"], 1), (["Ada", "Ben"], 2)]
    )
    assert first.items() <= second.items()
    assert first != third


def test_the_sheet_gives_nothing_away_and_the_key_has_the_working(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "class.csv").write_text("Game theory\n\nID;Name\n1;O'Neil & <b>\n2;Lee, Ann\n")
    command = "exercises mixed --students class.csv --key key.html --save-games games --seed 1"
    assert run(command.split()) == 0
    sheet, key = capsys.readouterr().out, (tmp_path / "key.html").read_text()
    assert "Lee, Ann" in sheet
    assert "*" not in sheet
    assert "Equating" in key
    assert "&amp; &lt;b&gt;" in key
    ours = ludens.exercises("mixed", students=["Lee, Ann"], seed=1).sheets["Lee, Ann"][0].game
    assert ludens.load("games/sheet-2-problem-1.game") == ours


@pytest.mark.parametrize(
    ("problem", "options", "message"),
    [
        ("dominance:rounds=6,size=3", {}, "at least 4 actions"),
        ("pure:equilibria=4", {}, "at most 3"),
        ("mixd", {}, "Did you mean 'mixed'"),
        ([], {}, "at least one problem"),
        ("mixed", {"students": 0}, "number of students"),
        ("mixed", {"students": ["Ada", "Ada"]}, "Ada"),
        ("mixed", {"key": "key.pdf"}, ".html or .tex"),
    ],
)
def test_bad_requests_are_explained(problem, options, message):
    with pytest.raises(ludens.InputError, match=message):
        ludens.exercises(problem, **options)
