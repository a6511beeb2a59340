"""A class on a real server, as its lecturer and its students' phones reach it."""

import csv
import time
from io import StringIO

from tests.serving import PATIENCE


def ok(response):
    assert response.status_code == 200, response.text
    return response.json()


def _until(get, holds):
    state, deadline = ok(get()), time.monotonic() + PATIENCE
    while not holds(state):
        assert time.monotonic() < deadline, f"Nothing more happens: {state}"
        state = ok(get(f"/state?after={state['version']}"))
    return state


class Phone:
    """All phones share one client, and each sends its own cookie.

    Without a nickname it is the seat that the client already has, as when one plays alone.
    """

    def __init__(self, client, code, nickname=None):
        self.client, self.home, self.nickname = client, f"/join/{code}", nickname
        self.headers = {}
        if nickname is None:
            return
        response = client.post(self.home, json={"nickname": nickname})
        ok(response)
        self.headers = {"Cookie": f"ludens-seat={response.cookies['ludens-seat']}"}
        client.cookies.clear()

    def get(self, path="/state"):
        return self.client.get(self.home + path, headers=self.headers)

    def post(self, path, **body):
        return self.client.post(self.home + path, json=body, headers=self.headers)

    def until(self, holds):
        return _until(self.get, holds)

    def prompt(self):
        return self.until(lambda state: state["prompt"])["prompt"]

    def move(self, choice):
        return ok(self.post("/move", turn=self.prompt()["turn"], choice=choice))


class Class:
    def __init__(self, lecturer, source=None, *, code=None, files=None, **terms):
        body = {"game": {"source": source, "files": files}, **terms}
        self.lecturer, self.code = (
            lecturer,
            code or ok(lecturer.post("/classes", json=body))["code"],
        )
        self.home = f"/classes/{self.code}"

    def phones(self, client, *nicknames):
        return [Phone(client, self.code, nickname) for nickname in nicknames]

    def get(self, path="/state"):
        return self.lecturer.get(self.home + path)

    def until(self, holds):
        return _until(self.get, holds)

    def do(self, action, **more):
        body = {"do": action, "round": ok(self.get())["round"], **more}
        return ok(self.lecturer.post(self.home, json=body))

    def rows(self):
        return list(csv.DictReader(StringIO(self.get("/log.csv").text)))
