from starlette.applications import Starlette
from starlette.routing import Route

ROUTES: list[Route] = []


def prepare(app: Starlette) -> None:
    pass
