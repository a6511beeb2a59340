"""The explorer's requests, and the forms of a game that it keeps in step."""

import base64
import copy
import io
import random
import runpy
import shlex
import zipfile
from dataclasses import asdict

import pytest

import ludens
from ludens.browser.explorer.drafts import draft_of
from ludens.browser.explorer.gallery import CATALOGUE
from ludens.catalog import GAMES
from ludens.cli import run
from ludens.formats.language.writing import outline_of
from tests.serving import downloads, encoded, events, serving

POKER = """\
stake = 1  # the ante
double(x) = 2x
players: Alice, "Bob: Jr"
chance:
    High [1/2]: Alice:
        Raise: "Bob: Jr" [Raised] (adds 1, 0):  # a bet
            Call: double(stake), -2 stake
            Fold: 1, -1
        Check: stake, -stake
    Low [1/2]: "Bob: Jr" [Raised]:
        Call: -2 stake, 2 stake
        Fold: 1, -1
"""
MOVES = (
    "a = 3\nAnn chooses x from {0, 1}\nBob chooses y from {0, 1}\nAnn gets a x y\nBob gets x - y"
)


def upload(name, text, **more):
    return {"file": name, "content": encoded(text), **more}


def ask(client, task, game, **options):
    return events(client.post(f"/explore/{task}", json={"game": game, **options}))


def outline(game):
    return [*outline_of(game)]


def test_the_gallery_has_the_whole_catalogue(lecturer):
    page = lecturer.get("/").text
    assert all(f'href="#name={entry.name}"' in page for entry in GAMES)


@pytest.mark.parametrize("name", sorted({*CATALOGUE} - {"liars-dice", "leduc"}))
def test_each_form_of_a_catalogue_game_is_that_game(name):
    draft = draft_of({"name": name})
    forms = [{"text": draft.text}] * bool(draft.text)
    if sketch := draft.sketch():
        for form in (*forms, {"sketch": asdict(sketch)}):
            assert outline(draft_of(form).game) == outline(ludens.load(name))
    else:
        assert all(repr(draft_of(form).game) == repr(ludens.load(name)) for form in forms)


@pytest.mark.parametrize(
    ("game", "values"),
    [
        ({"text": POKER}, {"stake": "7/2"}),
        ({"text": MOVES}, {"a": "5"}),
        ({"text": MOVES.replace("3", "25%")}, {"a": "50%"}),
        ({"name": "hawk-dove"}, {"cost": "9"}),
        ({"name": "beer-quiche"}, {"strong": "1/4"}),
        ({"name": "meet-or-avoid"}, {"meet": "1/5"}),
    ],
)
def test_parameters_survive_a_sketch(game, values):
    sketch = asdict(draft_of(game).sketch())
    edited = draft_of({"sketch": sketch, "values": values}).game
    assert outline(edited) == outline(draft_of({**game, "values": values}).game)
    assert outline(edited) != outline(draft_of(game).game)


def test_comments_and_functions_survive_a_sketch():
    text = draft_of({"text": POKER}).sketch().text()
    assert sorted(text.splitlines()) == sorted(POKER.splitlines())


def test_all_words_come_before_any_picture(lecturer):
    opened, *rest = ask(lecturer, "answers", {"name": "stag-hunt"})
    assert opened["forms"]["title"] == "Stag hunt"
    assert ["words" in event for event in rest] == [True] * 4 + [False] * 4
    assert "exactly 3 Nash equilibria" in rest[0]["words"]


def test_errors_have_their_place(lecturer):
    assert ask(lecturer, "answers", {"text": MOVES + " +"})[-1]["line"] == 5
    sketch = asdict(draft_of({"name": "hawk-dove"}).sketch())
    sketch["nodes"][3]["payoffs"][0] = "2 +"
    fault = ask(lecturer, "answers", {"sketch": sketch})[-1]
    assert (fault["node"], fault["error"][:17]) == (3, "After Dove, Hawk:")


def test_a_table_with_letters_gets_parameters(lecturer):
    table = upload("a.csv", ',L,R\nU,"(0, -h)","(w, -w)"\nD,"(1, 2)","(w - g, 3)"\n')
    opened = ask(lecturer, "answers", table)[0]
    assert sorted(own["name"] for own in opened["parameters"]) == ["g", "h", "w"]
    assert "w - g, 3" in opened["text"]


@pytest.mark.parametrize(
    "game",
    [
        {"name": "hawk-dove", "values": {"cost": "7/2"}},
        {"text": MOVES, "values": {"a": "-2"}},
        upload("my table.csv", ",L,R\nU,3,0\nD,1,2\n", kind="zero-sum"),
    ],
)
def test_the_command_and_the_python_repeat_the_page(lecturer, tmp_path, monkeypatch, capsys, game):
    opened, rational, *_ = ask(lecturer, "answers", game)
    forms = opened["forms"]
    monkeypatch.chdir(tmp_path)
    if forms["needs"]:
        (tmp_path / forms["needs"]).write_text(opened["text"])
    if "file" in game:
        (tmp_path / game["file"]).write_bytes(base64.b64decode(game["content"]))
    (tmp_path / "repeat.py").write_text(forms["python"])
    runpy.run_path("repeat.py")
    printed = capsys.readouterr().out
    assert run(shlex.split(forms["command"])[1:]) == 0
    output = capsys.readouterr().out
    assert output.split()[:60] == printed.split()[:60]
    sentence = rational["words"].partition('<p class="body">')[2].partition("</p>")[0]
    assert sentence
    assert sentence in " ".join(printed.split())


def test_downloads(lecturer):
    game = {"name": "entry-deterrence"}
    files = {}
    for what in ("efg", "game", "report", "svg", "page"):
        [(name, content)] = downloads(ask(lecturer, "export", game, what=what)).items()
        files[name.removeprefix("entry-deterrence")] = content
    assert files[".efg"].decode() == ludens.convert("entry-deterrence", to="efg").text
    assert b"<svg" in files[".html"]
    assert b"monopoly = 2" in files[".game"]
    assert b"\\begin{document}" in files["-analysis.tex"]
    assert "game-figures/flow.svg" in zipfile.ZipFile(io.BytesIO(files["-figures.zip"])).namelist()


def test_a_path_ends_in_the_basin_of_its_start():
    from ludens.analysis.population import followed

    population = ludens.analyze("stag-hunt", only="population").population
    ends = [followed(population, [stag, 1 - stag]).path[-1, 0] for stag in (0.6, 0.7)]
    assert ends == pytest.approx([0, 1], abs=1e-6)


@pytest.mark.parametrize("key", ["name", "file", "text"])
def test_a_request_names_no_file(lecturer, tmp_path, key):
    (path := tmp_path / "secret.game").write_text(MOVES)
    assert "error" in ask(lecturer, "answers", {key: str(path)})[-1]


def test_the_server_opens_with_its_game(tmp_path, capsys):
    (tmp_path / "own.game").write_text(MOVES)
    with serving(tmp_path, "own.game:a=4") as server, server.lecturer() as client:
        assert encoded(MOVES) in client.get("/").text
    assert run(["serve", "stag-hnt", "--no-browser", "--port", "0"]) == 2
    assert "stag-hunt" in capsys.readouterr().err


def _spoiled(value, rng):
    junk = [None, True, -1, 1.0, 10**30, "", "\n", "1/0", "#", "a,b=", "\0", "<b>", [], [[]], {}]
    if not isinstance(value, dict | list) or not value or rng.random() < 0.1:
        return rng.choice(junk)
    key = rng.choice([*value] if isinstance(value, dict) else range(len(value)))
    value[key] = _spoiled(value[key], rng)
    return value


def test_malformed_requests_are_refused_clearly(lecturer):
    rng, sketch = random.Random(0), asdict(draft_of({"text": POKER}).sketch())
    games = [
        *[{"sketch": sketch}] * 4,
        {"name": "hawk-dove", "values": {"cost": "3"}},
        {"text": MOVES, "values": {"a": "1"}},
        upload("a.csv", "1,2\n3,4", kind="zero-sum", values={}),
    ]
    spoilable = {"answers": {"start": [0.5, 0.5]}, "path": {"start": [0.5, 0.5]}}
    for turn in range(150):
        task, options = "export", {"what": "json"}
        if turn % 30 == 0:
            task, options = rng.choice([*spoilable.items(), ("steps", {"concept": "nash"})])
        body = _spoiled(copy.deepcopy({"game": rng.choice(games), **options}), rng)
        response = lecturer.post(f"/explore/{task}", json=body)
        assert response.status_code in (200, 400), body
        assert "failed inside ludens" not in response.text, body
