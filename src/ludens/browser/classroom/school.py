"""The classes of one server, and the work that keeps each of them going."""

import asyncio
import secrets
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from ludens.browser.classroom.journal import Journal, Unsaved
from ludens.browser.classroom.room import Room
from ludens.browser.jobs import Chores, Jobs
from ludens.runtime.errors import InputError
from ludens.runtime.limits.classroom import MAX_REHEARSALS

# No vowels, so no words, and nothing that is misread from the back of a hall.
_LETTERS, _CODE_LENGTH = "BCDFGHJKLMNPQRSTVWXZ", 6
# Moves that arrive within this time are dealt together.
_BATCH_SECONDS = 0.05
_TICK_SECONDS, _RETRY_SECONDS = 0.5, 2
_HOUSE = {
    "Tit for tat (robot)": [100, 100, 0, 100, 0],
    "Always the second (robot)": [0] * 5,
    "Always the first (robot)": [100] * 5,
    "Coin toss (robot)": [50] * 5,
}


async def work(jobs: Jobs, task: str, game: Mapping[str, Any], **arguments: Any) -> Any:
    """A task's one answer."""
    arguments["source"] = game["source"]
    run = jobs.run(f"classroom.tasks:{task}", arguments, game["files"])
    last = [event async for event in run if not event.keys() & {"job", "progress"}][-1]
    if "error" in last:
        raise InputError(last["error"])
    return next(iter(last.values()))


class School:
    """A stored class is read when it is first asked for. Rehearsals are not stored."""

    def __init__(self, path: Path, jobs: Jobs) -> None:
        self.journal, self._jobs = Journal(path), jobs
        # Dealing has a worker of its own, so that no analysis can hold up a round.
        self._dealers, self._dealing = Jobs(), asyncio.Lock()
        self._checking, self._reading = asyncio.Lock(), asyncio.Lock()
        self._rooms: dict[str, Room] = {}
        self._chores = Chores()

    async def close(self) -> None:
        self._chores.cancel()
        with suppress(Unsaved):
            await self.journal.saved()
        await self._dealers.close()
        self.journal.close()

    async def room(self, code: str) -> Room | None:
        if code not in self._rooms and code in self.journal.classes:
            async with self._reading:
                if code not in self._rooms:
                    self._open(await asyncio.to_thread(self._replayed, code))
        return self._rooms.get(code)

    def _replayed(self, code: str) -> Room:
        plan, events = self.journal.story(code)
        room = Room(code, plan)
        for event in events:
            room.apply(*event)
        return room

    async def start(self, game: Any, terms: Any, setup: Any) -> Room:
        code = "".join(secrets.choice(_LETTERS) for _ in range(_CODE_LENGTH))
        if code in self._rooms or code in self.journal.classes:
            return await self.start(game, terms, setup)
        plan = {"game": game, "terms": terms, "setup": setup, "seed": secrets.randbits(62)}
        room = Room(code, plan)
        if terms["mode"] == "class":
            await self.journal.begin(code, setup["title"], time.strftime("%Y-%m-%d %H:%M"), plan)
        self._open(room)
        unstored = [own for own in self._rooms if own not in self.journal.classes]
        for old in unstored[:-MAX_REHEARSALS]:
            self._rooms.pop(old).signal.fire()
        return room

    def _open(self, room: Room) -> None:
        self._rooms[room.code] = room
        if room.code in self.journal.classes:
            room.note = partial(self.journal.note, room.code)
        if room.terms["activity"] == "play":
            self._chores.add(self._conduct(room))
            if not room.is_compared:
                self._chores.add(self._compare(room))

    async def _compare(self, room: Room) -> None:
        with suppress(InputError):
            room.record("compared", answers=await work(self._jobs, "compare", room.plan["game"]))

    async def _conduct(self, room: Room) -> None:
        is_warm = False
        while not room.is_over and room.code in self._rooms:
            version = room.signal.version
            if overdue := room.overdue():
                room.record("lapsed", groups=overdue)
            if room.ripe or not is_warm:  # The first deal is of nobody, to start the worker.
                await self._deal(room)
                is_warm = True
            elif room.terms["automatic"] and room.rounds and not room.is_playing and room.present:
                room.open_round()
                continue
            await room.signal.past(version, _TICK_SECONDS)
            await asyncio.sleep(_BATCH_SECONDS * (len(room.groups) > 1))

    async def _deal(self, room: Room) -> None:
        robots = [room.setup[name] for name in ("robot", "policy", "is_solved")]
        try:
            async with self._dealing:
                ripe = sorted(room.ripe)
                arguments = {
                    "code": room.code,
                    "robots": robots,
                    "groups": [*map(room.to_deal, ripe)],
                }
                deals = await work(self._dealers, "deal", room.plan["game"], **arguments)
        except InputError as error:
            room.trouble = f"The round cannot go on, and is being tried again. {error}"
            room.signal.fire()
            await asyncio.sleep(_RETRY_SECONDS)
            return
        room.trouble = ""
        if ripe:
            room.record("dealt", deals=list(zip(ripe, deals, strict=True)))

    async def check(self, room: Room, entry: Mapping[str, Any]) -> None:
        """Rules wait in one line, so a class cannot fill the lecturer's workers with them."""
        if "rule" in entry:
            async with self._checking:
                await work(
                    self._jobs, "check", room.plan["game"], entry=entry, terms=_lengths(room)
                )

    async def rank(self, room: Room) -> None:
        entered = [own for own in room.students if own.entry and own.status != "removed"]
        field: list[Any] = [(own.number, own.nickname, own.entry) for own in entered]
        if len(field) < 2:
            field += [(None, name, {"table": table}) for name, table in _HOUSE.items()]
        arguments = {"entries": [own[2] for own in field], "seed": room.plan["seed"]}
        ranking = await work(
            self._jobs, "rank", room.plan["game"], terms=_lengths(room), **arguments
        )
        for own in ranking:
            own["student"], own["name"], own["entry"] = field[own["entry"]]
        room.record("ranked", ranking=ranking)


def _lengths(room: Room) -> dict[str, Any]:
    return {name: room.terms[name] for name in ("rounds", "continuation")}
