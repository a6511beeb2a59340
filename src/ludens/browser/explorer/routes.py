"""The explorer's page, and the requests that it makes."""

import base64
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from ludens.browser.explorer.gallery import CATALOGUE, GROUPS, title_of
from ludens.browser.web import body_of, page, streamed
from ludens.runtime.files import read_bytes
from ludens.runtime.limits.browser import MAX_UPLOAD_BYTES
from ludens.runtime.names import plain_name, split_parameters, typed_parameters

# What each task takes besides the game.
_TASKS: dict[str, dict[str, Any]] = {
    "answers": {"start": list | None},
    "path": {"start": list},
    "steps": {"concept": str},
    "details": {},
    "export": {"what": str},
}


def prepare(app: Starlette) -> None:
    """Check the game that the server was started with, and describe it as a request would."""
    game = app.state.site.game
    app.state.opening = None if game is None else _opening(game)


def _opening(given: Any) -> dict[str, Any]:
    from ludens.formats.language import is_game_text
    from ludens.library import AmbiguousTable, load
    from ludens.library.saving import convert

    with suppress(AmbiguousTable):  # The page asks.
        load(given)
    if isinstance(given, str | os.PathLike):
        text = os.path.expanduser(given)
        file, _, values = (text, "", "") if os.path.isfile(text) else text.rpartition(":")
        if os.path.isfile(file):
            return _upload(Path(file).name, read_bytes(Path(file)), typed_parameters(text, values))
        if entry := CATALOGUE.get(plain_name(text.partition(":")[0])):
            typed = split_parameters(text)[1].items()
            return {"name": entry.name, "values": {entry.parameter(k).name: v for k, v in typed}}
        return {"text": text} if is_game_text(text) else _upload("pasted.txt", text.encode(), {})
    return _upload("game.json", str(convert(given, to="json").text).encode(), {})


def _upload(name: str, content: bytes, values: dict[str, str]) -> dict[str, Any]:
    MAX_UPLOAD_BYTES.require(len(encoded := base64.b64encode(content).decode()))
    return {"file": name.replace(":", "-"), "content": encoded, "values": values}


async def _page(request: Request) -> Response:
    opening = request.app.state.opening
    return page("explorer/page.html", groups=GROUPS, title_of=title_of, opening=opening)


def _route(task: str, kinds: dict[str, Any]) -> Route:
    async def run(request: Request) -> Response:
        body = await body_of(request, game=dict, **kinds)
        game = body["game"]
        content = game.pop("content", None)
        files = {game["file"]: content} if isinstance(game.get("file"), str) else None
        arguments = {name: body.get(name) for name in ("game", *kinds)}
        return streamed(request, f"explorer.tasks:{task}", arguments, files)

    return Route(f"/explore/{task}", run, methods=["POST"])


ROUTES = [Route("/", _page), *(_route(task, kinds) for task, kinds in _TASKS.items())]
