import asyncio
from pathlib import Path

import httpx

from ludens import InputError
from ludens.browser.app import application
from ludens.browser.classroom import given, tasks
from ludens.browser.classroom.students import Door
from ludens.browser.site import Site


def flood(allows):
    def refuse():
        if not all(allows("one address") for _ in range(5_000)):
            raise InputError("refused")

    return refuse


def in_a_class(students, path, times):
    """The last answer to so many students who try to join at a path."""

    async def join():
        app = application(Site("127.0.0.1", 1, Path("classes.sqlite")))
        terms = given.terms_in({"mode": "rehearsal", "activity": "tournament"})
        room = await app.state.school.start({}, terms, {"instructions": {}, "answers": []})
        for number in range(students):
            room.record("joined", token=str(number), nickname=str(number))
        transport = httpx.ASGITransport(app)
        async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1:1") as client:
            for _ in range(times):
                response = await client.post(path.format(room.code), json={"nickname": "Ann"})
        raise InputError(response.text)

    return lambda: asyncio.run(join())


CASES = {
    "MAX_STUDENTS": (in_a_class(1_000, "/join/{}", 1), "limit of 1,000"),
    "MAX_WRONG_CODES": (in_a_class(0, "/join/WRONG", 70), "Too many wrong codes"),
    "MAX_CLASS_SEATS": (lambda: next(tasks.describe("public-goods:players=201")), "limit of 200"),
    "MAX_CLASS_ROUNDS": (lambda: given.terms_in({"rounds": 101, "matches": 2}), "limit of 200"),
    "MAX_CLASS_GAME_BYTES": (lambda: given.game_in({"game": {"source": "x" * 2**23}}), "4,194,304"),
    "MAX_NICKNAME": (lambda: given.nickname_in("x" * 25), "limit of 24"),
    "MAX_INSTRUCTIONS": (
        lambda: given.instructions_in({"instructions": {"Row": "x" * 4_001}}, ["Row"]),
        "limit of 4,000",
    ),
    "MAX_ENTERED_RULE": (lambda: given.entry_in({"rule": "x" * 301}), "limit of 300"),
    "MAX_JOIN_RATE": (flood(Door().joins.allows), "refused"),
    "MAX_MOVE_RATE": (flood(Door().moves.allows), "refused"),
}
