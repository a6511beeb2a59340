"""Every script in examples/ runs, and those in published/ print the published figures."""

import re
import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
PUBLISHED = EXAMPLES / "published"
# The scripts that match in every row: their number of rows, and the public data that they read.
MATCHING = {
    "auctions": (11, None),
    "collusion": (5, None),
    "game_files": (9, "game-files/gambit"),
    "groups": (7, None),
    "leading_eight": (14, None),
    "learners": (9, None),
    "networks": (7, None),
    "outside_agents": (4, None),
    "peacekeepers": (18, None),
    "poker": (8, None),
    "ratings": (6, None),
    "refinements": (8, None),
    "repeated_dilemma": (6, None),
    "stationary": (2, None),
    "strategy_frequencies": (6, "repeated-play/df2011"),
    "unknown_opponents": (10, None),
}


@pytest.fixture
def printed(monkeypatch, capsys):
    def run(script, *arguments):
        monkeypatch.syspath_prepend(script.parent)
        monkeypatch.setattr("sys.argv", [script.name, *map(str, arguments)])
        runpy.run_path(str(script), run_name="__main__")
        return capsys.readouterr().out

    return run


def tables(text):
    """For each table, a mapping from what is compared to (ours, the published figure)."""
    cells = ([re.split(r" {3,}", line) for line in t.splitlines()[2:]] for t in text.split("\n\n"))
    return [{what: (ours, theirs) for what, ours, theirs in rows} for rows in cells if rows]


def gaps(table):
    return {what: float(ours) - float(theirs) for what, (ours, theirs) in table.items()}


def test_every_script_has_a_test_and_the_published_ones_are_in_the_manual():
    published = {*MATCHING, "first_tournament", "first_play"}
    others = {"beside", "commute", "imperfect_information"}
    assert {script.stem for script in EXAMPLES.rglob("*.py")} == published | others
    manual = (EXAMPLES.parent / "docs" / "published.md").read_text(encoding="utf-8")
    assert set(re.findall(r"published/(\w+)\.py", manual)) == published


@pytest.mark.parametrize("name", MATCHING)
def test_published_figures_are_matched(name, printed, request):
    count, data = MATCHING[name]
    arguments = [request.getfixturevalue("public_data") / data] if data else []
    found = tables(printed(PUBLISHED / f"{name}.py", *arguments))
    rows = [(what, *figures) for table in found for what, figures in table.items()]
    assert len(rows) == count
    assert [(what, ours, theirs) for what, ours, theirs in rows if ours != theirs] == []


def test_the_first_tournament_is_matched_only_once_two_entries_are_amended(printed):
    found = tables(printed(PUBLISHED / "first_tournament.py"))
    matches, ranks, amended_matches, amended_ranks = map(gaps, found)
    assert (
        matches["tit-for-tat against downing"] == amended_matches["nydegger against downing"] == 0
    )
    assert {what for what, gap in matches.items() if abs(gap) > 60} == set(amended_matches)
    assert max(map(abs, amended_matches.values())) <= 60
    assert ranks["tit-for-tat"] == 3
    assert amended_ranks["tit-for-tat"] <= 1


def test_first_play_is_within_a_standard_error(printed, public_data):
    folder = public_data / "initial-play" / "lab"
    (table,) = tables(printed(PUBLISHED / "first_play.py", folder, "--shuffles", 1))
    assert (table["level-1"], table["uniform-nash"]) == (("0.72", "0.72"), ("0.43", "0.42"))
    assert abs(gaps(table)["level-1-alpha"]) < 0.055
    assert 0 <= gaps(table)["bagged-trees"] < 0.09


def test_commute(printed):
    assert "With 40 players and the number known, each pays" in printed(EXAMPLES / "commute.py")


def test_imperfect_information(printed):
    rows = printed(EXAMPLES / "imperfect_information.py", 1, 1).splitlines()[2:]
    scores = dict(row.split(" | ")[:2] for row in rows)
    assert len(scores) == 14
    assert scores["| Every move is public"] == "2.86, 2.91, 3.00"
    assert scores["| Observation 0"] == "2.86, 3.00, 3.95"


def test_the_tutorial_shows_its_file():
    tutorial = (EXAMPLES.parent / "docs" / "tutorials" / "lecturer.md").read_text(encoding="utf-8")
    assert (EXAMPLES / "bakeries.game").read_text(encoding="utf-8") in tutorial
