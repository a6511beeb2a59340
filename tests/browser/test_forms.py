"""Every verb's form, through the server's routes."""

import json
import random
import shlex
from pathlib import Path

import pytest

from ludens.browser.forms.fields import fields_of
from ludens.cli.program import run
from ludens.verbs.declarations import declarations
from tests.serving import downloads, encoded, events

FORMS = [name for name in declarations() if name not in ("play", "serve")]


def answered(client, verb, texts, files=None):
    files = {name: encoded(text) for name, text in (files or {}).items()}
    return events(client.post(f"/verbs/{verb}/answer", json={"texts": texts, "files": files}))


def test_every_verb_is_listed_and_has_its_fields(lecturer, stranger):
    contents = lecturer.get("/verbs").text
    for verb in FORMS:
        assert f'href="/verbs/{verb}"' in contents
        form = lecturer.get(f"/verbs/{verb}").text
        assert all(f'name="{name}"' in form for name in fields_of(declarations()[verb]))
    assert lecturer.get("/verbs/play").headers["location"] == "/classes/new?alone"
    for verb in ("play", "serve", "load", "nothing"):
        assert lecturer.post(f"/verbs/{verb}/answer", json={"texts": {}}).status_code == 404
    assert stranger.get("/verbs").status_code == 403


@pytest.mark.parametrize(
    ("verb", "texts"),
    [
        ("exercises", {"problems": "dominance", "key": ".tex", "save_games": "on"}),
        ("solve", {"game": "prisoners-dilemma", "repeat": "inf", "discount": "2/3"}),
        ("tournament", {"strategies": "grim random", "samples": "3", "noise": "5%", "log": ".csv"}),
    ],
)
def test_the_command_and_the_python_repeat_it(lecturer, verb, texts, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shown, *rest = answered(lecturer, verb, texts)
    files = downloads(rest)
    assert {f"{verb}.html", f"{verb}.tex"} <= files.keys()
    assert (
        ("exercises-key.tex" in files) == ("exercises-save-games.zip" in files) == ("key" in texts)
    )
    assert run([*shlex.split(shown["command"])[1:], "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == json.loads(files[f"{verb}.json"])
    exec(shown["python"], names := {})  # noqa: S102
    assert names["answer"].to_dict() == json.loads(files[f"{verb}.json"])


@pytest.mark.parametrize(
    ("texts", "field"),
    [
        ({"strategies": ""}, "strategies"),
        ({"strategies": "grim 'random"}, "strategies"),
        ({"strategies": "grim grimm"}, "strategies"),
        ({"noise": "lots"}, "noise"),
        ({"game": "chiken"}, "game"),
        ({"log": "../log.csv"}, "log"),
        ({"transcript": "grim"}, "transcript"),
    ],
)
def test_an_error_stands_at_its_field(lecturer, texts, field):
    (found,) = answered(lecturer, "tournament", {"strategies": "grim random", **texts})
    assert found["field"] == field


def test_a_sweep_runs_on_uploads(lecturer):
    plan = Path("examples/sweep-hawks.toml").read_text()
    found = answered(lecturer, "sweep", {"file": "s.toml", "out": ".csv"}, {"s.toml": plan})
    assert b"cost" in downloads(found)["sweep-out.csv"]


@pytest.mark.parametrize("name", ["../a.csv", "numpy.py", "matplotlibrc", ".numba_config.yaml"])
def test_an_upload_is_only_data(lecturer, name):
    assert "cannot be taken" in answered(lecturer, "list", {}, {name: ""})[0]["error"]


def test_malformed_requests_are_refused(lecturer):
    bodies = [[], {}, {"texts": []}, {"texts": {"game": 1}}, {"texts": {"game": "a\0"}}]
    for body in bodies:
        assert lecturer.post("/verbs/solve/answer", json=body).status_code == 400
    for name in ("html", "figures", "cluster", "overwrite"):
        assert "no field" in answered(lecturer, "tournament", {name: "local"})[0]["error"]


def test_odd_texts_get_an_answer_or_a_clear_error(lecturer):
    odd = [
        "",
        "-1",
        "0",
        "nan",
        "1/0",
        "'",
        "''",
        "=",
        ":",
        ",",
        "a=b",
        "<b>",
        "é\n",
        "x" * 5_000,
        ".",
    ]
    chance = random.Random(1)
    for verb in FORMS:
        fields = fields_of(declarations()[verb])
        typed = [name for name, own in fields.items() if own.control in ("text", "game")]
        for _ in range(2):
            texts = {n: chance.choice(odd[1:]) for n in typed if not fields[n].parameter.flags}
            texts |= {"time_limit": "0.01"} if "time_limit" in fields else {}
            texts[chance.choice(typed)] = chance.choice(odd)
            found = answered(lecturer, verb, texts)
            assert found
            assert "failed inside" not in found[-1].get("error", ""), (verb, texts)
