"""The lecturer's routes, and the classroom's place in the application."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import segno
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from ludens.browser.classroom import exports, figures, given, pages, students
from ludens.browser.classroom.journal import Unsaved
from ludens.browser.classroom.room import Room
from ludens.browser.classroom.school import School, work
from ludens.browser.web import body_of, page
from ludens.runtime.errors import InputError

# However fast the class moves, the projector is sent at most five pages in a second.
_PUSH_SECONDS = 0.2


def prepare(app: Starlette) -> None:
    app.state.school = School(app.state.site.classes, app.state.jobs)
    app.state.door = students.Door()


@asynccontextmanager
async def running(app: Starlette) -> AsyncIterator[None]:
    try:
        yield
    finally:
        await app.state.school.close()


async def _room(request: Request) -> Room:
    if room := await request.app.state.school.room(request.path_params["code"]):
        return room
    raise HTTPException(404, "No class has this code.")


async def _list(request: Request) -> Response:
    classes = reversed(request.app.state.school.journal.classes.items())
    return page("classroom/list.html", classes=list(classes), site=request.app.state.site)


async def _new(request: Request) -> Response:
    return page("classroom/new.html", alone="alone" in request.query_params)


async def _describe(request: Request) -> Response:
    game = given.game_in(await body_of(request, game=dict))
    return JSONResponse(await work(request.app.state.jobs, "describe", game))


async def _start(request: Request) -> Response:
    body = await body_of(request, game=dict)
    game, terms = given.game_in(body), given.terms_in(body)
    setup = await work(request.app.state.jobs, "set_up", game, terms=terms)
    setup["instructions"] |= given.instructions_in(body, setup["roles"])
    try:
        room = await request.app.state.school.start(game, terms, setup)
    except Unsaved as error:
        raise InputError(f"{error} Name another with --classes.") from None
    response = JSONResponse({"code": room.code})
    if terms["mode"] == "class":
        return response
    _, token = students.seat(room, "You")
    room.record("locked", is_locked=True)
    if terms["mode"] == "alone" and terms["activity"] == "play":
        room.open_round()
    return students.with_seat(response, room, token)


async def _projector(request: Request) -> Response:
    room = await _room(request)
    doors = [
        (address.removeprefix("http://"), segno.make_qr(f"{address}/join/{room.code}"))
        for address in request.app.state.site.room_addresses()
    ]
    return page(
        "classroom/projector.html",
        room=room,
        doors=[(address, qr.svg_data_uri(scale=8, light="#fff")) for address, qr in doors],
        terms=pages.terms_text(room),
        files=list(exports.offered(room)),
    )


async def _state(request: Request) -> Response:
    room, after = await _room(request), request.query_params.get("after")
    await room.signal.past(after, students.WAIT_SECONDS)
    await asyncio.sleep(_PUSH_SECONDS * (after is not None))
    return await students.answered(request, pages.projector(room))


async def _figures(request: Request) -> Response:
    room, text = await _room(request), request.query_params.get("round", "all")
    if room.terms["activity"] == "tournament":
        return JSONResponse(figures.standings(room))
    if text != "all" and text not in map(str, range(1, room.revealed + 1)):
        raise InputError("That round has not been revealed.")
    shown = None if text == "all" else int(text)
    return await students.answered(request, await asyncio.to_thread(figures.figures, room, shown))


async def _control(request: Request) -> Response:
    """`next` and `reveal` name the round on the screen, so a double click acts once."""
    body, room = await body_of(request, do=str), await _room(request)
    is_current, is_game = body.get("round") == len(room.rounds), room.terms["activity"] == "play"
    match body["do"]:
        case "next" if is_game:
            if not room.present:
                raise InputError("Nobody is here to play yet.")
            if is_current and not room.is_playing and not room.is_over:
                room.open_round()
        case "reveal" if is_game:
            if is_current and room.is_playing:
                room.record("hurried")
        case "rank" if not is_game:
            await request.app.state.school.rank(room)
        case "remove" if room.students:
            number = given.whole("The student", body.get("student"), 0, len(room.students) - 1)
            room.record("marked", student=number, status="removed")
        case "lock":
            room.record("locked", is_locked=body.get("is_locked") is True)
        case "instruct":
            room.record("instructed", instructions=given.instructions_in(body, room.setup["roles"]))
        case "end":
            room.record("ended")
        case _:
            raise InputError("This class has no such control.")
    return await students.answered(request, pages.projector(room))


async def _game(request: Request) -> Response:
    room = await _room(request)
    return JSONResponse(room.plan["game"] | {"title": room.setup["title"]})


async def _download(request: Request) -> Response:
    room, name = await _room(request), request.path_params["name"]
    if not (rows := exports.offered(room).get(name)):
        raise HTTPException(404, "This class has no such file.")
    text = await asyncio.to_thread(exports.as_csv, rows(room))
    headers = {"Content-Disposition": f'attachment; filename="{room.code}-{name}"'}
    return Response(text, headers=headers, media_type="text/csv")


ROUTES = [
    Route("/classes", _list),
    Route("/classes", _start, methods=["POST"]),
    Route("/classes/new", _new),
    Route("/classes/describe", _describe, methods=["POST"]),
    Route("/classes/{code}", _projector),
    Route("/classes/{code}", _control, methods=["POST"]),
    Route("/classes/{code}/state", _state),
    Route("/classes/{code}/figures", _figures),
    Route("/classes/{code}/game", _game),
    Route("/classes/{code}/{name}", _download),
    *students.ROUTES,
]
