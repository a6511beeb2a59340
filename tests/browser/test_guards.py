"""Who may ask the server what."""

import socket

import pytest

import ludens
from ludens.cli import run
from ludens.runtime.files import confined


def test_the_secret_opens_the_controls_and_leaves_the_address(server, stranger):
    assert stranger.post("/jobs/1/stop").status_code == 403
    assert stranger.get("/?key=wrong").headers["location"] == "/join"
    welcome = stranger.get(server.lecturers_address)
    assert welcome.headers["location"] == "/"
    assert "HttpOnly" in welcome.headers["set-cookie"]
    assert stranger.post("/jobs/1/stop").status_code == 204


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1"}, 204),
        ({"Host": "example.test"}, 400),
        ({"Host": "127.0.0.1.example.test"}, 400),
        ({"Origin": "http://example.test"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_host_and_origin_are_checked(lecturer, headers, status):
    cookie = {"Cookie": "; ".join(f"{k}={v}" for k, v in lecturer.cookies.items())}
    assert lecturer.post("/jobs/1/stop", headers=headers | cookie).status_code == status


def test_static_files_are_open_and_nothing_beside_them_is(stranger):
    assert (
        "default-src 'self'" in stranger.get("/static/base.css").headers["content-security-policy"]
    )
    for path in "/static/%2e%2e/app.py", "/joined", "/join/%2e%2e/classes":
        assert stranger.get(path).status_code in (403, 404)


def test_a_students_request_is_small(stranger):
    assert stranger.post("/join", content=b" " * 20_000).status_code == 413


def test_a_job_reads_only_its_own_folder(tmp_path, monkeypatch):
    (tmp_path / "uploads").mkdir()
    for path in "secret.csv", "uploads/game.csv":
        (tmp_path / path).write_text(",L\nT,(1, 2)\n")
    monkeypatch.chdir(tmp_path / "uploads")
    with confined():
        assert ludens.load("game.csv").shape == (1, 1)
        for path in "../secret.csv", "../absent.csv", tmp_path / "secret.csv":
            with pytest.raises(ludens.InputError, match="is uploaded"):
                ludens.load(path)
        with pytest.raises(ludens.InputError, match="is uploaded"):
            ludens.infer("../secret.csv")


def test_a_port_in_use_is_a_plain_error(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert run(["serve", "--no-browser", "--port", str(taken.getsockname()[1])]) == 2
    assert "already in use" in capsys.readouterr().err
