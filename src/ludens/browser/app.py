"""The web application: its parts, behind one guard."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from ludens.browser.classroom import routes as classroom
from ludens.browser.explorer import routes as explorer
from ludens.browser.forms import routes as forms
from ludens.browser.guards import Guard
from ludens.browser.jobs import Jobs
from ludens.browser.site import Site
from ludens.runtime.errors import InputError


def application(site: Site) -> Starlette:
    """Routes find the `site` and the `jobs` in ``request.app.state``."""
    app = Starlette(
        routes=[
            *explorer.ROUTES,
            *forms.ROUTES,
            *classroom.ROUTES,
            Route("/jobs/{job}/stop", _stop, methods=["POST"]),
            Mount("/static", StaticFiles(packages=[("ludens.browser", "static")])),
        ],
        middleware=[Middleware(Guard, site=site)],
        exception_handlers={
            InputError: _refusal,
            ClientDisconnect: _refusal,
            404: _not_found,
            405: _not_found,
        },
        lifespan=_lifespan,
    )
    app.state.site, app.state.jobs = site, Jobs()
    # Before the server starts, so that a bad game or database is an error of the command's.
    explorer.prepare(app)
    classroom.prepare(app)
    return app


@asynccontextmanager
async def _lifespan(app: Starlette) -> AsyncIterator[None]:
    await app.state.jobs.start()
    try:
        async with classroom.running(app):
            yield
    finally:
        await app.state.jobs.close()


async def _stop(request: Request) -> Response:
    request.app.state.jobs.stop(request.path_params["job"])
    return Response(status_code=204)


async def _not_found(_: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    is_bare = error.detail == HTTPStatus(error.status_code).phrase
    text = "There is no page at this address. Check its spelling." if is_bare else error.detail
    return PlainTextResponse(text, error.status_code, error.headers)


async def _refusal(_: Request, error: Exception) -> Response:
    return PlainTextResponse(str(error), 400)
