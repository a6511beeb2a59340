"""Every verb takes every kind of game, or refuses it for the reason that the manual gives."""

import io
import json
import re
import shutil
from pathlib import Path

import pytest

import ludens
from ludens.cli import run
from ludens.kinds import kind_of, kinds

ROOT = Path(__file__).resolve().parents[1]
PAGE = (ROOT / "docs" / "guides" / "kinds.md").read_text(encoding="utf-8")
HEADER, _, *ROWS = [
    [cell.strip(" `") for cell in line.strip("|").split("|")]
    for line in PAGE.partition("\n\n|")[2].partition("\n\n")[0].splitlines()
]
GAMES, VERBS = [row[1] for row in ROWS], HEADER[2:]
# Each note quotes some words of the refusal.
REASONS = dict(re.findall(r'(?m)^(\d)\. .*?"(.+?)"', PAGE))


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", io.StringIO("1\n0\nch\nf\n" * 9))


def solve(game):
    solution = ludens.solve(game)
    assert type(solution) is type(ludens.solve(game, time_limit=1e-9)) is ludens.Solution
    answer = solution.to_dict()
    assert answer["complete"] is solution.complete
    assert solution.equilibria
    assert all({"strategies", "payoffs", "regret"} <= own.keys() for own in answer["equilibria"])
    return solution


def analyze(game):
    analysis = ludens.analyze(game)
    assert ludens.analyze(game, time_limit=1e-9).stopped
    assert "unavailable" not in analysis.to_dict()["rational"]
    assert {"learners", "population", "people"} <= analysis.to_dict().keys()
    return analysis


def verify(game):
    solution = ludens.solve(game)
    slack = 1.01 * float(solution.equilibria[0].regret) + 1e-9
    Path("solution.json").write_text(json.dumps(solution.to_dict()))
    verdict = ludens.verify(game, "solution.json", tolerance=slack)
    assert verdict.tests["nash"]
    return verdict


def learn(game):
    players = len(ludens.load(game).players)
    learning = ludens.learn(game, ["q-learning"] * players, rounds=50, runs=2, seed=1)
    assert len(learning.to_dict()["average"]) == len(learning.to_dict()["final"]) == players
    assert ludens.learn(game, ["q-learning"] * players, rounds=10**5, time_limit=1e-9).stopped
    return learning


def evolve(game):
    evolution = ludens.evolve(game=game, generations=3)
    paths = (answer := evolution.to_dict())["counts"] or answer["traits"]
    assert {len(own) for own in paths.values()} == {4}
    assert ludens.evolve(game=game, time_limit=1e-9).stopped
    return evolution


def play(game):
    sitting = ludens.play(game, hands=1, seed=1)
    assert len(sitting.hands) == 1
    return sitting


def convert(game):
    conversion = ludens.convert(game, "copy.json")
    assert ludens.convert("copy.json", to="json").text == Path("copy.json").read_text("utf-8")
    assert type(ludens.load("copy.json")) is type(ludens.load(game))
    assert run(["convert", game, "copy.json"]) == 0
    return conversion


def sweep(game):
    swept = ludens.sweep({"command": "solve", "grid": {"game": [game]}}, workers=1)
    assert swept.complete
    assert swept.table["number"].drop_nulls().len()
    return swept


@pytest.mark.parametrize(
    ("game", "verb", "cell"),
    [(row[1], *pair) for row in ROWS for pair in zip(VERBS, row[2:], strict=True)],
)
def test_the_manuals_table(game, verb, cell):
    if note := re.fullmatch(r"no \((\d)\)", cell):
        with pytest.raises(ludens.InputError, match=REASONS[note[1]]):
            globals()[verb](game)
    else:
        assert cell == "yes"
        assert str(globals()[verb](game))


def test_a_limit_that_ends_the_building_of_a_game_is_no_crash():
    spot = ludens.Spot("Ks 7d 2c 9h 3s", out_of_position="77+,AT+", in_position="22-JJ,A8-AQ")
    assert ludens.learn(spot, ["q-learning"] * 2, time_limit=1e-3).stopped
    with pytest.raises(ludens.InputError, match="before it had any answer"):
        ludens.learn(spot, ["hedge"] * 2, time_limit=1e-3)


def test_the_table_has_every_kind():
    # A game with free letters exists only inside `solve --free`.
    every = {k.name for k in kinds()} - {"a game with free letters"}
    assert {kind_of(type(ludens.load(game))).name for game in GAMES} == every
    assert VERBS == ["solve", "analyze", "verify", "learn", "evolve", "play", "convert", "sweep"]


@pytest.mark.parametrize(
    "command", ["reply random --game", "sustain grim --game", "talk", "deviate"]
)
def test_a_stochastic_game_is_never_taken_for_its_table_unasked(command, capsys):
    assert run([*command.split(), "examples/patrol.toml"]) == 2
    assert "a stochastic game, which has no table" in " ".join(capsys.readouterr().err.split())


def test_verify_says_when_a_solution_that_it_rejects_is_approximate():
    verdict = ludens.verify("examples/river.toml", ludens.solve("examples/river.toml"))
    assert any("--tolerance" in note for note in verdict.notes)


def test_a_function_of_one_observation_may_have_defaults_and_bid_a_float():
    bidders = [lambda seen, bid=bid: bid for bid in (2.0, 1.0, 0.0)]
    assert list(ludens.learn("examples/auction.toml", bidders, rounds=5).payoffs) == [2, 0, 0]


def test_convert_says_when_it_writes_another_game(capsys):
    assert run(["convert", "big-match", "--to", "csv"]) == 0
    assert "another game" in capsys.readouterr().err
    assert run(["convert", "big-match", "--to", "toml"]) == 0
    assert not capsys.readouterr().err
    assert run(["convert", "cournot", "--to", "csv"]) == 0
    assert "q from 0 to 13 by 0.5" in capsys.readouterr().err
