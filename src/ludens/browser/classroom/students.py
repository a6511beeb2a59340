"""The routes that are open to the room. A student is known by a secret in a cookie."""

import asyncio
import hashlib
import secrets
import time
from contextlib import suppress
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from ludens.browser.classroom import given, pages
from ludens.browser.classroom.journal import Unsaved
from ludens.browser.classroom.room import Room, Student, name_key
from ludens.browser.guards import Rates
from ludens.browser.web import body_of, page
from ludens.runtime.errors import InputError
from ludens.runtime.limits import classroom as limits

# A page asks for the next change, and is answered after this long even if there is none.
WAIT_SECONDS = 20
_COOKIE, _COOKIE_SECONDS = "ludens-seat", 30 * 24 * 3_600
_BARRED_SECONDS = 10


class Door:
    """The rates at which codes may be guessed, students may join and move, and news is sent."""

    def __init__(self) -> None:
        self.joins, self.moves = Rates(limits.MAX_JOIN_RATE), Rates(limits.MAX_MOVE_RATE)
        self._guesses = Rates(limits.MAX_WRONG_CODES / 60, 60)
        self._barred_until: dict[object, float] = {}
        self._pushing = asyncio.Lock()

    async def turn_to_push(self) -> None:
        """A new round is news to every phone. They are told one by one, and moves go between."""
        async with self._pushing:
            await asyncio.sleep(0)

    def check_code(self, address: object, is_right: bool) -> None:
        """While an address is barred a right code is refused too, or it could go on guessing."""
        now = time.monotonic()
        if self._barred_until.get(address, 0) < now:
            if is_right:
                return
            if self._guesses.allows(address):
                raise HTTPException(404, "No class has this code. Check it on the screen.")
            self._barred_until = {own: t for own, t in self._barred_until.items() if t > now}
            self._barred_until[address] = now + _BARRED_SECONDS
        raise HTTPException(429, "Too many wrong codes were tried. Wait ten seconds.")


def _hashed(token: str) -> str:
    """The file of classes may be passed on, so it holds nothing that would take a seat."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _address(request: Request) -> object:
    return request.client and request.client.host


async def _found(request: Request) -> tuple[Room, Student | None]:
    room = await request.app.state.school.room(request.path_params["code"])
    student = room and room.by_token.get(_hashed(request.cookies.get(_COOKIE, "")))
    if not student:
        request.app.state.door.check_code(_address(request), room is not None)
    return room, student


async def _seated(request: Request, *, acts: bool = False) -> tuple[Room, Student]:
    room, student = await _found(request)
    if student is None or (acts and student.status == "removed"):
        raise HTTPException(403, "You are not in this class. Join it first.")
    if acts and not request.app.state.door.moves.allows(student):
        raise HTTPException(429, "That is too fast. Wait a moment.")
    return room, student


async def answered(request: Request, shown: Any) -> Response:
    """Nobody is told anything that a crash could take back."""
    response = JSONResponse(shown)
    try:
        await request.app.state.school.journal.saved()
    except Unsaved as error:
        raise HTTPException(503, str(error)) from None
    return response


def seat(room: Room, nickname: str) -> tuple[Student, str]:
    """A new student, and the secret by which it is known."""
    token = secrets.token_urlsafe(18)
    room.record("joined", token=_hashed(token), nickname=nickname)
    return room.students[-1], token


def with_seat(response: Response, room: Room, token: str) -> Response:
    path = f"/join/{room.code}"
    response.set_cookie(_COOKIE, token, _COOKIE_SECONDS, path=path, httponly=True, samesite="lax")
    return response


async def _front(request: Request) -> Response:
    if code := "".join(own for own in request.query_params.get("code", "") if own.isalnum()):
        return RedirectResponse(f"/join/{code.upper()[:12]}", 303)
    return page("classroom/code.html", error="")


async def _phone(request: Request) -> Response:
    if (code := request.path_params["code"]) != code.upper() and code.isalnum():
        return RedirectResponse(f"/join/{code.upper()}", 303)
    try:
        room, _ = await _found(request)
    except HTTPException as refusal:
        return page("classroom/code.html", refusal.status_code, error=refusal.detail)
    return page("classroom/phone.html", room=room, terms=pages.terms_text(room))


async def _join(request: Request) -> Response:
    body = await body_of(request, nickname=str)
    room, student = await _found(request)
    if student and student.status != "removed":
        return await answered(request, pages.phone(room, student))
    if not request.app.state.door.joins.allows(_address(request)):
        raise HTTPException(429, "Too many are joining at once. Wait a moment.")
    if room.is_locked or room.is_over or student:
        raise HTTPException(403, "This class is closed to newcomers.")
    limits.MAX_STUDENTS.require(len(room.students) + 1)
    if name_key(nickname := given.nickname_in(body["nickname"])) in room.names:
        raise HTTPException(409, "Somebody has that nickname. Choose another.")
    student, token = seat(room, nickname)
    return with_seat(await answered(request, pages.phone(room, student)), room, token)


async def _state(request: Request) -> Response:
    room, student = await _seated(request)
    await student.signal.past(request.query_params.get("after"), WAIT_SECONDS)
    await request.app.state.door.turn_to_push()
    return await answered(request, pages.phone(room, student))


async def _rules(request: Request) -> Response:
    room, student = await _seated(request)
    return HTMLResponse(room.setup["rules"].get(pages.phone(room, student).get("role"), ""))


async def _move(request: Request) -> Response:
    body = await body_of(request, turn=str, choice=int | str)
    room, student = await _seated(request, acts=True)
    play = room.play_of(student)
    prompt = play and play.prompts.get(student.seat)
    if prompt and body["turn"] == room.turn_of(student):
        room.record("moved", student=student.number, move=given.move_in(body["choice"], prompt))
    elif not _is_repeated(student, body):
        raise HTTPException(409, "It is too late for that move: play has gone on.")
    return await answered(request, pages.phone(room, student))


def _is_repeated(student: Student, body: Any) -> bool:
    """A double tap, or a second try after an answer was lost."""
    turn, move = student.last_move or (None, None)
    choice = body["choice"]
    if isinstance(move, str):
        with suppress(InputError):
            choice = given.move_in(choice, {"actions": (), "low": None, "high": None})
    return (body["turn"], choice) == (turn, move)


async def _presence(request: Request) -> Response:
    body = await body_of(request, present=bool)
    room, student = await _seated(request, acts=True)
    if (status := "present" if body["present"] else "away") != student.status:
        room.record("marked", student=student.number, status=status)
    return await answered(request, pages.phone(room, student))


async def _enter(request: Request) -> Response:
    entry = given.entry_in(await body_of(request))
    room, student = await _seated(request, acts=True)
    if room.terms["activity"] != "tournament" or room.is_over:
        raise HTTPException(409, "This class has no tournament that you can enter.")
    if student.is_being_checked:
        raise HTTPException(429, "Your last rule is still being checked.")
    student.is_being_checked = True
    try:
        await request.app.state.school.check(room, entry)
    finally:
        student.is_being_checked = False
    room.record("entered", student=student.number, entry=entry)
    return await answered(request, pages.phone(room, student))


ROUTES = [
    Route("/join", _front),
    Route("/join/{code}", _phone),
    Route("/join/{code}", _join, methods=["POST"]),
    Route("/join/{code}/state", _state),
    Route("/join/{code}/rules", _rules),
    Route("/join/{code}/move", _move, methods=["POST"]),
    Route("/join/{code}/presence", _presence, methods=["POST"]),
    Route("/join/{code}/entry", _enter, methods=["POST"]),
]
