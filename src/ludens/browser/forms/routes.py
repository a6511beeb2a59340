"""The list of the verbs, the form of each, and its jobs."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from ludens.browser.forms.fields import fields_of, usual_and_other
from ludens.browser.web import body_of, page, streamed
from ludens.runtime.errors import InputError
from ludens.verbs.declarations import THEMES, Declaration, declaration, declarations

# These wait for a person or never end, and the app does their job on pages of its own.
_ELSEWHERE = {"play": "/classes/new?alone", "serve": "/"}


def _declared(request: Request) -> Declaration:
    found = declaration(request.path_params["verb"])
    if not (found and found.has_answer) or found.name in _ELSEWHERE:
        raise HTTPException(404, "There is no such study. The page Studies lists them.")
    return found


def _contents(_: Request) -> Response:
    verbs = [own for own in declarations().values() if own.has_answer or own.name == "play"]
    themes = {title: [v for v in verbs if v.theme == theme] for theme, title in THEMES.items()}
    return page("forms/contents.html", themes=themes, elsewhere=_ELSEWHERE)


def _form(request: Request) -> Response:
    if address := _ELSEWHERE.get(request.path_params["verb"]):
        return RedirectResponse(address, 303)
    declared = _declared(request)
    usual, other = usual_and_other(fields_of(declared))
    return page("forms/form.html", verb=declared, usual=usual, other=other)


async def _suggestions(request: Request) -> Response:
    await body_of(request)
    return streamed(request, "forms.tasks:suggestions", {"verb": _declared(request).name})


async def _answer(request: Request) -> Response:
    verb, body = _declared(request).name, await body_of(request, texts=dict)
    if not all(isinstance(text, str) and "\0" not in text for text in body["texts"].values()):
        raise InputError("Each field is sent as text.")
    arguments = {"verb": verb, "texts": body["texts"]}
    return streamed(request, "forms.tasks:answer", arguments, body.get("files"))


ROUTES = [
    Route("/verbs", _contents),
    Route("/verbs/{verb}", _form),
    Route("/verbs/{verb}/suggestions", _suggestions, methods=["POST"]),
    Route("/verbs/{verb}/answer", _answer, methods=["POST"]),
]
