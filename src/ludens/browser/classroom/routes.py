from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.applications import Starlette
from starlette.routing import Route

ROUTES: list[Route] = []


def prepare(app: Starlette) -> None:
    pass


@asynccontextmanager
async def running(app: Starlette) -> AsyncIterator[None]:
    yield
