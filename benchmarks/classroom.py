"""A hall of simulated students plays on loopback, while the lecturer analyses game after game.

Each phone waits for news as the page does, and moves within two seconds of being asked.
"""

import asyncio
import json
import random
import sqlite3
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from benchmarks.timing import duration, print_table
from tests.classes import Class
from tests.serving import Server, serving

STUDENTS, ROUNDS, THINKING_SECONDS = 500, 10, 2.0
GAMES = {"prisoners-dilemma": (0, 1), "cournot": ("3.5", "4.25")}
ANALYSED = ["leduc", "random:size=12", "travellers-dilemma"]


async def ask(port: int, path: str, cookie: str = "", body: Any = None) -> tuple[str, bytes]:
    """The head and body of an answer. A full HTTP client would take more time than the server."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    content = "" if body is None else json.dumps(body)
    writer.write(
        f"{'POST' if content else 'GET'} {path} HTTP/1.0\r\nHost: 127.0.0.1:{port}\r\n"
        f"Cookie: {cookie}\r\nContent-Type: application/json\r\n"
        f"Content-Length: {len(content)}\r\n\r\n{content}".encode()
    )
    with closing(writer):
        head, _, answer = (await reader.read()).partition(b"\r\n\r\n")
    assert head.split()[1] == b"200", (head, answer)
    return head.decode(), answer


class Hall:
    def __init__(self, server: Server, secret: str, code: str, choices: tuple[Any, ...]) -> None:
        self.port, self.secret, self.code, self.choices = server.port, secret, code, choices
        self.process = psutil.Process(server.process.pid)
        self.waits: list[float] = []
        self.sent = Counter[tuple[str, int]]()
        self.memory = self.analyses = 0

    async def student(self, number: int) -> None:
        dice, home = random.Random(number), f"/join/{self.code}"
        await asyncio.sleep(dice.uniform(0, 2))
        head, answer = await ask(self.port, home, body={"nickname": f"Student {number}"})
        cookie = head.partition("set-cookie: ")[2].partition(";")[0]
        async with asyncio.TaskGroup() as taps:
            while (state := json.loads(answer))["phase"] != "over":
                if state["prompt"]:
                    taps.create_task(self.move(state, cookie, dice))
                _, answer = await ask(self.port, f"{home}/state?after={state['version']}", cookie)

    async def move(self, state: Any, cookie: str, dice: random.Random) -> None:
        await asyncio.sleep(dice.uniform(0, THINKING_SECONDS))
        move = {"turn": state["prompt"]["turn"], "choice": dice.choice(self.choices)}
        began = time.perf_counter()
        await ask(self.port, f"/join/{self.code}/move", cookie, move)
        self.waits.append(time.perf_counter() - began)
        self.sent[state["nickname"], state["round"]] += 1

    async def projector(self) -> None:
        home, version = f"/classes/{self.code}", -1
        while True:
            _, answer = await ask(self.port, f"{home}/state?after={version}", self.secret)
            version = (state := json.loads(answer))["version"]
            if state["phase"] != "playing" and len(state["students"]) == STUDENTS:
                await ask(self.port, f"{home}/figures", self.secret)
                await ask(self.port, home, self.secret, {"do": "next", "round": state["round"]})

    async def analyst(self) -> None:
        while True:
            texts = {"game": ANALYSED[self.analyses % len(ANALYSED)]}
            _, answer = await ask(self.port, "/verbs/analyze/answer", self.secret, {"texts": texts})
            assert b'{"error"' not in answer, answer
            self.analyses += 1

    async def meter(self) -> None:
        while True:
            with suppress(psutil.Error):
                family = [self.process, *self.process.children(recursive=True)]
                self.memory = max(self.memory, sum(own.memory_info().rss for own in family))
            await asyncio.sleep(0.2)

    async def play(self) -> None:
        async with asyncio.TaskGroup() as group:
            others = [
                group.create_task(own()) for own in (self.projector, self.analyst, self.meter)
            ]
            await asyncio.gather(*map(self.student, range(STUDENTS)))
            for task in others:
                task.cancel()


def measured(game: str) -> tuple[int, float, float, float, int]:
    """Moves lost, the median and 95th percentile of the waits, megabytes, and analyses."""
    with TemporaryDirectory() as folder, serving(folder) as server, server.lecturer() as lecturer:
        lesson = Class(lecturer, game, rounds=ROUNDS)
        secret = "; ".join(f"{name}={value}" for name, value in lecturer.cookies.items())
        hall = Hall(server, secret, lesson.code, GAMES[game])
        asyncio.run(hall.play())
        rows = [own for own in lesson.rows() if own["robot"] == "0"]
        assert Counter((own["subject"], int(own["round"])) for own in rows) == hall.sent
        with closing(sqlite3.connect(Path(folder, "classes.sqlite"))) as stored:
            [(kept,)] = stored.execute("SELECT count(*) FROM events WHERE kind = 'moved'")
    cuts = quantiles(hall.waits, n=20)
    return STUDENTS * ROUNDS - kept, cuts[9], cuts[18], hall.memory / 2**20, hall.analyses


def main() -> None:
    results = {game: measured(game) for game in GAMES}
    rows = [
        [f"`{game}`", str(lost), duration(median), duration(slow), f"{memory:.0f} MB", str(count)]
        for game, (lost, median, slow, memory, count) in results.items()
    ]
    columns = ["Game", "Moves lost", "Median answer", "95% within", "Peak memory", "Analyses done"]
    print_table(f"{STUDENTS} students, {ROUNDS} rounds", columns, rows)


if __name__ == "__main__":
    main()
