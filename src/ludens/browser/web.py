"""What the routes share: reading a request, filling in a page, and streaming a job's events."""

import json
from collections.abc import AsyncIterator, Mapping
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse, StreamingResponse

from ludens.browser.jobs import Jobs
from ludens.runtime.errors import InputError
from ludens.runtime.version import __version__


@cache
def _templates() -> Environment:
    loader = PackageLoader("ludens.browser")
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    templates.globals["version"] = __version__
    return templates


def page(template: str, status: int = 200, **values: Any) -> HTMLResponse:
    return HTMLResponse(_templates().get_template(template).render(values), status)


async def body_of(request: Request, **kinds: Any) -> dict[str, Any]:
    """The JSON object that was posted, in which each entry that is named has that type."""
    # No page of another site can send this type without asking first.
    if request.headers.get("content-type", "").partition(";")[0] != "application/json":
        raise InputError("Send the request as JSON.")
    try:
        body = json.loads(await request.body())
        json.dumps(body, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError):
        raise InputError("The request is not valid JSON.") from None
    if not isinstance(body, dict):
        raise InputError("The request is not a JSON object.")
    for name, kind in kinds.items():
        if not isinstance(body.get(name), kind):
            raise InputError(f"The request's {name} is missing, or of the wrong type.")
    return body


def streamed(
    request: Request, task: str, arguments: Mapping[str, Any], files: Any = None
) -> StreamingResponse:
    """A job's events as lines of JSON. The job is cancelled if the browser stops listening.

    Args:
        task: As ``module:function`` within `ludens.browser`. It never comes from a request.
        files: Uploads, as a mapping from names to base64.
    """
    jobs: Jobs = request.app.state.jobs

    async def lines() -> AsyncIterator[str]:
        async for event in jobs.run(task, arguments, files):
            yield json.dumps(event) + "\n"

    return StreamingResponse(lines(), media_type="application/x-ndjson")
