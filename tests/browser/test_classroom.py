"""A class over HTTP: who may do and see what, and what survives a crash."""

import random
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

import ludens
from ludens.browser.classroom.journal import Journal
from tests.classes import Class, Phone, ok
from tests.serving import encoded, serving

STORED = Path(__file__).with_name("classes-version-1.sqlite")
SECRET_VALUES = "2 Bidders each draw v from uniform(0, 1000)\n"
SECRET_VALUES += "Bidders each choose b from 0 to 1000\n"
SECRET_VALUES += "Bidders each get v - b when b > max(others.b)"


def play(lesson, moves):
    """One round, in which each of these phones makes its move."""
    number = lesson.do("next")["round"]
    for phone, choice in moves.items():
        phone.move(choice)
    return [
        phone.until(lambda s: s["results"][-1:] and s["results"][-1]["round"] == number)
        for phone in moves
    ]


def test_infer_and_fit_read_what_a_class_played(lecturer, stranger, tmp_path):
    lesson = Class(lecturer, "prisoners-dilemma", rounds=3, robot="tit-for-tat")
    phones = lesson.phones(stranger, "=1+1", "<b>Bo</b>", "NA")
    for _ in range(3):
        play(lesson, dict.fromkeys(phones, 1))
    rows = lesson.rows()
    assert ",".join(rows[0]) == (
        "subject,supergame,round,group,role,observation,choice,other_choice,payoff,robot"
    )
    assert len(rows) == 9
    assert [(own["round"], own["payoff"]) for own in rows if own["other_choice"] == "C"] == [
        ("1", "5.0")
    ]
    assert not any(own["subject"].startswith("=") for own in rows)
    (tmp_path / "log.csv").write_text(lesson.get("/log.csv").text)
    inferred = ludens.infer(tmp_path / "log.csv", ["always-defect", "tit-for-tat"], samples=0)
    assert inferred.to_dict()["groups"]["all"]["shares"]["always-defect"] == pytest.approx(1)
    source = ok(lesson.get("/game"))["source"]
    fitted = ludens.fit(source, tmp_path / "log.csv", models=["level-1"])
    assert "9 choices in Prisoner's dilemma" in str(fitted)
    assert fitted.to_dict()["models"]["level-1"]["accuracy"] == 1
    [panel] = ok(lesson.get("/figures?round=1"))["panels"]
    assert (panel["count"], panel["rows"]) == (3, ["C", "D"])
    assert [own["shares"] for own in panel["columns"][:2]] == [[0, 1], [0, 1]]
    assert ok(lesson.get())["phase"] == "over"


@pytest.mark.parametrize("source", ["ultimatum", "public-goods:players=12", "alternating-offers"])
def test_the_prediction_is_shown_and_fit_reads_the_log(lecturer, stranger, tmp_path, source):
    lesson = Class(lecturer, source, robot="random")
    phones = lesson.phones(stranger, "Ann", "Bob")
    lesson.do("next")
    # The last action is to reject, so that bargaining goes on to its end.
    while not (state := ok(lesson.get()))["revealed"]:
        for phone in phones:
            if prompt := ok(phone.get())["prompt"]:
                phone.move(len(prompt["actions"]) - 1 if prompt["actions"] else "3/7")
        lesson.get(f"/state?after={state['version']}")
    lesson.until(lambda state: state["figures"][2])
    panels = ok(lesson.get("/figures"))["panels"]
    for panel in panels:
        [shares] = [own["shares"] for own in panel["columns"] if own["name"] == "Prediction"]
        assert sum(shares) == pytest.approx(1)
    (tmp_path / "log.csv").write_text(lesson.get("/log.csv").text)
    fitted = ludens.fit(source, tmp_path / "log.csv", models=["level-1"])
    assert f"{len(lesson.rows())} choices" in str(fitted)


@pytest.mark.parametrize(("pie", "share_of", "level"), [(4, "Offer 2", 1), (8, None, 2)])
def test_offers_are_followed_by_the_commonest_or_by_their_mean(lecturer, pie, share_of, level):
    game = Class(lecturer, f"ultimatum:pie={pie}", mode="alone")
    you = Phone(lecturer, game.code)
    assert you.prompt()["known"] == ""
    you.move(2)
    game.until(lambda state: state["revealed"])
    [panel] = ok(game.get("/figures"))["panels"]
    assert (panel["share_of"], panel["by_round"]) == (share_of, [[1, level]])


def test_no_response_holds_another_students_value_or_unrevealed_bid(lecturer, stranger):
    lesson = Class(lecturer, SECRET_VALUES, rounds=2, robot="random")
    ann, bob = lesson.phones(stranger, "Ann", "Bob")
    lesson.do("next")
    value = ann.prompt()["known"].split()[-1]
    bob.prompt()
    before = bob.get().text
    ann.move("123.456")
    assert bob.get().text == before
    seen = [bob.get(path).text for path in ("", "/state", "/rules")]
    seen += [lesson.get(path).text for path in ("", "/state", "/figures", "/log.csv")]
    assert not any(f"v1 = {value}" in text or "123.456" in text for text in seen)
    assert lesson.get("/figures?round=1").status_code == 400
    assert [own[3] for own in ok(lesson.get())["students"]] == [True, False]
    bob.move("1/3")
    [result] = bob.until(lambda state: state["results"])["results"]
    assert (result["others"][0][1], result["points"]) == ("123.456", 0)
    assert set(result) == {"round", "yours", "others", "points", "robot"}
    assert ok(ann.get())["score"] == pytest.approx(float(value) - 123.456)


def test_the_projector_does_not_show_whose_turn_it_is_in_a_tree(lecturer, stranger):
    lesson = Class(lecturer, "entry-deterrence")
    phones = lesson.phones(stranger, "Ann", "Bob")
    lesson.do("next")
    entrant, incumbent = sorted(phones, key=lambda own: ok(own.get())["role"])
    assert incumbent.post("/move", turn="1.0", choice=0).status_code == 409
    entrant.move(entrant.prompt()["actions"].index("Enter"))
    incumbent.prompt()
    assert [own[3] for own in ok(lesson.get())["students"]] == [False, False]


def test_a_move_needs_a_seat_and_counts_once(lecturer, stranger):
    lesson = Class(lecturer, "cournot", rounds=2, automatic=True)
    [ann] = lesson.phones(stranger, "Ann")
    lesson.do("next")
    move = {"turn": ann.prompt()["turn"], "choice": "3,25"}
    assert stranger.post(f"{ann.home}/move", json=move).status_code == 403
    assert stranger.get(f"{lesson.home}/state", headers=ann.headers).status_code == 403
    assert stranger.post(ann.home, json={"nickname": " ANN "}).status_code == 409
    for wrong in "13.01", "-1", "nan", "1e1", "1/0", "1,000", "":
        assert ann.post("/move", turn=move["turn"], choice=wrong).status_code == 400
    with ThreadPoolExecutor(4) as pool:
        assert {*pool.map(lambda _: ann.post("/move", **move).status_code, range(4))} == {200}
    ann.until(lambda state: state["round"] == 2 and state["prompt"])
    assert ok(ann.post("/move", **move))["prompt"]["turn"] == "2.0"
    assert ann.post("/move", turn=move["turn"], choice="5").status_code == 409
    [row] = lesson.rows()
    assert (row["choice"], row["other_choice"], float(row["payoff"])) == ("3.25", "4", 15.4375)


def test_robots_stand_in_and_late_arrivals_join_the_next_round(lecturer, stranger):
    lesson = Class(lecturer, "public-goods:players=5", rounds=3)
    ann, bob, cat, dan = lesson.phones(stranger, "Ann", "Bob", "Cat", "Dan")
    lesson.do("next")
    ann.move(1)
    [eve] = lesson.phones(stranger, "Eve")
    assert not ok(eve.get())["is_seated"]
    ok(bob.post("/presence", present=False))
    lesson.do("remove", student=2)
    assert cat.post("/move", turn="1.0", choice=0).status_code == 403
    lesson.do("reveal")
    assert dan.until(lambda state: state["results"])["results"][0]["robot"]
    marks = {own["subject"]: own["robot"] for own in lesson.rows()}
    assert marks == {"Ann": "0", "Bob": "1", "Cat": "1", "Dan": "1"}
    assert ok(lesson.get("/figures"))["panels"][0]["count"] == 1
    ok(bob.post("/presence", present=True))
    play(lesson, dict.fromkeys([ann, bob, dan, eve], 1))
    assert {own["group"] for own in lesson.rows()} == {"1"}
    assert "Cat" not in lesson.get().text


def test_a_robot_moves_when_time_is_up(lecturer, stranger):
    lesson = Class(lecturer, "prisoners-dilemma", seconds=1)
    [ann] = lesson.phones(stranger, "Ann")
    lesson.do("next")
    [result] = ann.until(lambda state: state["phase"] == "over")["results"]
    assert (result["yours"], result["robot"]) == ("D", True)


def test_changing_partners_make_each_round_a_supergame(lecturer, stranger):
    lesson = Class(
        lecturer, "chicken", rounds=2, partners="changing", instructions={"Everyone": "Go"}
    )
    phones = lesson.phones(stranger, "Ann", "Bob")
    for _ in range(2):
        assert play(lesson, dict.fromkeys(phones, 0))[0]["instructions"] == "Go"
    assert {(own["supergame"], own["round"]) for own in lesson.rows()} == {("1", "1"), ("2", "1")}


def test_playing_alone_starts_at_once_in_the_chosen_seat_and_is_not_stored(lecturer):
    game = Class(lecturer, "stackelberg", mode="alone", seat=1, continuation=0.5)
    state = Phone(lecturer, game.code).until(lambda state: state["prompt"])
    assert (state["role"], state["prompt"]["known"], state["title"]) == (
        "Follower",
        "lead = 6",
        "Round 1",
    )
    assert game.code not in lecturer.get("/classes").text


def test_a_tournament_of_tables_and_rules(lecturer, stranger):
    lesson = Class(lecturer, "prisoners-dilemma", activity="tournament", rounds=10)
    ann, bob = lesson.phones(stranger, "Ann", "Bob")
    for text in "tit-for-tat", "classes.sqlite", "D(you":
        assert ann.post("/entry", rule=text).status_code == 400
    ok(ann.post("/entry", rule="D(you, me, last)"))
    ok(bob.post("/entry", table=[0] * 5))
    assert "D(you" not in bob.get().text + lesson.get().text
    lesson.do("rank")
    ranking = ok(lesson.get("/figures"))["ranking"]
    assert [(own["name"], round(own["score"], 6)) for own in ranking] == [
        ("Ann", 1.95),
        ("Bob", 1.2),
    ]
    assert ok(bob.get())["results"][0]["share"] < 0.01


def test_a_killed_server_goes_on_with_the_same_deals_and_partners(tmp_path):
    files = {"a.game": encoded(SECRET_VALUES)}
    with serving(tmp_path) as server, server.lecturer() as lecturer, server.stranger() as client:
        assert not (tmp_path / "classes.sqlite").exists()
        lesson = Class(lecturer, "a.game", files=files, rounds=2)
        phones = lesson.phones(client, *"ABCD")
        before = play(lesson, {phone: str(k) for k, phone in enumerate(phones)})
        lesson.do("next")
        prompts = [phone.prompt() for phone in phones]
        phones[0].move("10")
        server.process.kill()
    with serving(tmp_path) as server, server.lecturer() as lecturer, server.stranger() as client:
        for phone in phones:
            phone.client = client
        assert ok(phones[0].get())["has_moved"]
        assert [phone.prompt() for phone in phones[1:]] == prompts[1:]
        for k, phone in enumerate(phones[1:], 11):
            phone.move(str(k))
        for phone, earlier in zip(phones, before, strict=True):
            first, second = phone.until(lambda state: state["phase"] == "over")["results"]
            assert first == earlier["results"][0]
            assert int(second["others"][0][1]) == int(first["others"][0][1]) + 10
        rows = Class(lecturer, code=lesson.code).rows()
        assert {own["observation"] for own in rows[4:]} == {own["known"] for own in prompts}


def test_a_file_of_version_1_opens_and_its_class_goes_on(tmp_path):
    shutil.copy(STORED, tmp_path / "classes.sqlite")
    with closing(Journal(tmp_path / "classes.sqlite")) as journal:
        [code] = journal.classes
    with serving(tmp_path) as server, server.lecturer() as lecturer, server.stranger() as client:
        lesson = Class(lecturer, code=code)
        assert [own[3] for own in ok(lesson.get())["students"]] == [True, False, False]
        lesson.do("reveal")
        lesson.until(lambda state: state["revealed"] == 2)
        rows = sorted(
            (own["round"], own["subject"], own["choice"], own["robot"]) for own in lesson.rows()
        )
        assert [" ".join(own) for own in rows] == [
            *("1 Ann C 0", "1 Bob D 0", "1 Cat C 0", "2 Ann C 0", "2 Bob D 1", "2 Cat D 1")
        ]
        # This server is its own, since guessing bars the address.
        ann = Phone(client, code, "Late")
        statuses = (client.get(f"/join/GUESS{k}").status_code for k in range(500))
        assert next(statuses) == 404
        assert 429 in statuses
        assert client.get(ann.home).status_code == 429
        assert ann.get().status_code == 200


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("user_version = 2", "format version 2"),
        ("application_id = 0", "not a file of"),
        ("", "cannot be read"),
    ],
)
def test_a_foreign_or_newer_file_is_refused_and_left_alone(tmp_path, change, message):
    path = tmp_path / "classes.sqlite"
    path.write_bytes(STORED.read_bytes() if change else b"name,mark\n" * 50)
    if change:
        with closing(sqlite3.connect(path)) as connection:
            connection.execute(f"PRAGMA {change}")
    content = path.read_bytes()
    with pytest.raises(ludens.InputError, match=message):
        Journal(path)
    assert path.read_bytes() == content


def test_malformed_requests_get_clear_refusals(lecturer, stranger):
    dice = random.Random(20)
    odd = [
        None,
        True,
        -1,
        0,
        1.5,
        10**400,
        "",
        "x" * 500,
        "\0",
        "²",
        [],
        [1] * 5,
        {},
        {"a": 1},
        [[]],
    ]
    lesson = Class(lecturer, "cournot", rounds=50)
    [ann] = lesson.phones(stranger, "Ann")
    lesson.do("next")
    terms = ("rounds", "matches", "continuation", "robot", "seconds", "seat", "mode", "activity")
    start = dict.fromkeys([*terms, "partners", "instructions"]) | {"game": {"source": "chicken"}}
    posts = [
        (lecturer, "/classes", start),
        (lecturer, "/classes/describe", {"game": None}),
        *(
            (
                lecturer,
                lesson.home,
                {"do": own, "student": None, "instructions": None, "round": None},
            )
            for own in ("remove", "instruct", "reveal", "rank", "next")
        ),
        (stranger, ann.home, {"nickname": None}),
        (stranger, f"{ann.home}/move", {"turn": "1.0", "choice": None}),
        (stranger, f"{ann.home}/entry", {"rule": None, "table": None}),
        (stranger, f"{ann.home}/presence", {"present": None}),
    ]
    for client, path, fields in [*posts * 8, *posts[:1] * 30]:
        body = {name: own for name, own in fields.items() if own is not None}
        body[dice.choice(list(fields))] = dice.choice(odd)
        if "game" in fields and dice.random() < 0.2:
            body["game"] = {"source": dice.choice([*odd, "no.csv"]), "files": dice.choice(odd)}
        headers = ann.headers if path.startswith(f"{ann.home}/") else {}
        response = client.post(path, json=body, headers=headers)
        assert response.status_code < 500, (path, body)
        assert "inside ludens" not in response.text, (path, body)
    for path in "/figures?round=²", "/figures?round=-1", "/nothing.csv", "X/state":
        assert lesson.get(path).status_code in (400, 404)
