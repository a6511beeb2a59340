import json
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from ludens import InputError, NormalForm, convert, load, save, solve, verify
from ludens import list as list_names
from ludens.library import AmbiguousTable

EXAMPLE = Path(__file__).parents[2] / "examples" / "price-war.csv"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_example():
    game = load(EXAMPLE)
    assert (game.title, game.players) == ("Price war", ("Incumbent", "Entrant"))
    pure = solve(game, method="pure").equilibria
    assert sorted([own.index(1) for own in each.strategies] for each in pure) == [[0, 0], [1, 1]]
    mixed = [[Fraction(n, 10) for n in own] for own in [(5, 5, 0), (6, 4, 0)]]
    assert verify(game, mixed).regret == 0
    assert load(game) is game


def test_payoffs():
    table = np.array([[1, 2], [3, 4]], dtype=np.uint8)
    assert load([table, table]) == NormalForm([table, table])
    assert load(table, kind="Zero Sum") == NormalForm([table, [[-1, -2], [-3, -4]]])
    assert load(table / 10, kind="symmetric") == NormalForm([table / 10, table.T / 10])
    assert load([["1/3"]], kind="zero-sum") == NormalForm([[["1/3"]], [["-1/3"]]])
    with pytest.raises(AmbiguousTable):
        load(table)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("prise-war.csv", "There is no file 'prise-war.csv'. Did you mean 'price-war.csv'"),
        ("price-war", "Did you mean 'price-war.csv'"),
        ("games/war", "There is no file"),
        ("C:\\games\\war", "There is no file"),
        ("chicken.nfg", "There is no file 'chicken.nfg'. The catalogue has 'chicken'"),
        (Path("chicken"), "There is no file"),
        ("chiken", "Unknown game 'chiken'. Did you mean 'chicken'"),
        ("", "Unknown game"),
        ("a\0.csv", "There is no file"),
        pytest.param("x" * 10_000, "Unknown game", id="long"),
        (".", "is a folder"),
        ("tree.efg", "is empty"),
        ("old.xls", "games are read from .game, .nfg, .efg, .json, .toml, .csv, .tsv"),
        (None, "NoneType is not a game"),
        ({"payoffs": 1}, "dict is not a game"),
        ([], "empty"),
        ([[1, 2], [3]], r"ragged: payoffs\[1\] has length 1"),
        ([[1, float("nan")]], r"payoffs\[0\]\[1\]: 'nan' is not a finite"),
    ],
)
def test_bad_sources(source, message):
    for name in ("price-war.csv", "tree.efg", "old.xls"):
        Path(name).touch()
    with pytest.raises(InputError, match=message):
        load(source)


def test_a_file_hides_a_catalogue_name_but_a_folder_does_not():
    Path("chicken").write_text("(1, 2)")
    Path("deadlock").mkdir()
    assert (load("chicken").shape, load("deadlock").title) == ((1, 1), "Deadlock")


def test_convert_to_text_or_to_a_file():
    text = convert(EXAMPLE, to="nfg-outcomes")
    written = convert(EXAMPLE, "war.nfg", to="nfg-outcomes")
    assert Path("war.nfg").read_text() == text.text == str(text)
    assert (written.text, written.to_dict()["output"]) == (None, "war.nfg")
    assert convert([[1]], to="md", kind="zero-sum").format == "markdown"


@pytest.mark.parametrize(
    ("output", "to", "message"),
    [
        (None, None, "Say which format"),
        ("war.doc", None, "names no format"),
        (None, "jsno", "Did you mean 'json'"),
        (None, "xlsx", "Name a file"),
        ("war.json", "csv", "End its name with .csv"),
        ("./war.csv", None, "is being read"),
        ("missing/war.csv", None, "Cannot write"),
    ],
)
def test_bad_conversions_write_nothing(output, to, message):
    save(EXAMPLE, "war.csv")
    before = Path("war.csv").read_bytes()
    with pytest.raises(InputError, match=message):
        convert("war.csv", output, to=to)
    assert [path.read_bytes() for path in Path().iterdir()] == [before]


def test_listing():
    everything = json.loads(json.dumps(list_names().to_dict()))
    hawk_dove = next(game for game in everything["games"] if game["name"] == "hawk-dove")
    assert {p["name"]: p["default"] for p in hawk_dove["parameters"]} == {"value": "2", "cost": "6"}
    assert all(form["readable"] for form in everything["formats"])
    assert [table.title for table in list_names("formats").describe()] == ["Formats"]
    with pytest.raises(InputError, match="Did you mean 'games'"):
        list_names("game")


def test_loading_a_table_imports_nothing_heavy():
    code = f"import sys, ludens; ludens.load({str(EXAMPLE)!r}); print(*sys.modules)"
    output = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"polars", "fastexcel", "xlsxwriter", "numba", "scipy"} & set(output.stdout.split())


def test_a_tree_is_written_as_an_outline():
    assert convert("entry-deterrence", to="game").text.splitlines() == [
        "version: 1",
        "# Written by ludens.",
        "title: Entry deterrence",
        "players: Entrant, Incumbent",
        "Entrant [Start]:",
        "    Stay out: 0, 2",
        "    Enter: Incumbent [Entry]:",
        "        Fight: -1, -1",
        "        Accommodate: 1, 1",
    ]


def test_a_letter_without_a_value_is_named_with_the_fix():
    Path("wages.csv").write_text(",I,T\nS,(0, -h),(w, -w)\nW,(w - 4, 8),(w - 4, 10)")
    with pytest.raises(InputError, match=r"line 2, cell 2.*If 'h' is a parameter.*--free h"):
        load("wages.csv:w=10")


def test_the_steps_of_a_catalogue_game_hold_their_derivatives():
    steps = solve("stackelberg", steps=True).to_dict()["steps"]
    found = [(own["derivative"], own["solution"]) for own in steps if own["kind"] == "first-order"]
    assert found == [("12 - lead - 2*q", "(12 - lead)/2"), ("6 - lead", "6")]
