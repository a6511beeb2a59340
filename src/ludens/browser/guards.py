"""What every request must pass before it reaches a page.

Paths under `STUDENTS` are open to whoever can connect, and all others need the lecturer's secret.
It comes once in the printed address, and is then kept in a cookie, out of the projector's sight.
"""

import secrets
import time
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ludens.browser.site import Site
from ludens.runtime.limits.browser import MAX_REQUEST_RATE, MAX_STUDENT_BYTES, MAX_UPLOAD_BYTES

STUDENTS = "/join"
_BURST_SECONDS = 10
_MAX_ADDRESSES = 10_000
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob:; base-uri 'none'; form-action 'self'; frame-ancestors 'self'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


class Rates:
    """A token bucket for each key, such as an address."""

    def __init__(self, per_second: float, burst_seconds: float = _BURST_SECONDS) -> None:
        self._interval, self._burst = 1 / per_second, burst_seconds
        self._full_at: dict[object, float] = {}

    def allows(self, key: object) -> bool:
        now = time.monotonic()
        if len(self._full_at) > _MAX_ADDRESSES:
            self._full_at = {own: due for own, due in self._full_at.items() if due > now}
        due = max(self._full_at.get(key, now), now) + self._interval
        if due > now + self._burst:
            return False
        self._full_at[key] = due
        return True


class Guard:
    """ASGI middleware."""

    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app, self._site, self._rates = app, site, Rates(MAX_REQUEST_RATE)
        # A browser sends a host's cookies to all of its ports.
        self._cookie = f"ludens-{site.port}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        request = Request(scope)
        is_lecturer = self._is_secret(request.cookies.get(self._cookie, ""))
        most = MAX_UPLOAD_BYTES if is_lecturer else MAX_STUDENT_BYTES
        app = self._instead(request, is_lecturer, most) or self._app
        await app(scope, _limited(receive, most), send_with_headers)

    def _instead(self, request: Request, is_lecturer: bool, most: int) -> Response | None:
        """The answer to a request that goes no further."""
        host, path = request.headers.get("host", ""), request.scope["path"]
        if not self._is_own(host):
            return PlainTextResponse(
                "This server does not go by that name. Use the numeric address that ludens shows.",
                400,
            )
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("Another site cannot use this server.", 403)
        if not self._rates.allows(request.client and request.client.host):
            return PlainTextResponse("There are too many requests. Wait a moment.", 429)
        length = request.headers.get("content-length", "0")
        if length.isdigit() and int(length) > most:
            return PlainTextResponse(_too_large(most), 413)
        if path == "/" and self._is_secret(request.query_params.get("key", "")):
            welcome = RedirectResponse("/", 303)
            welcome.set_cookie(self._cookie, self._site.secret, httponly=True, samesite="lax")
            return welcome
        if is_lecturer or f"{path}/".startswith((f"{STUDENTS}/", "/static/")):
            return None
        if path == "/":
            return RedirectResponse(STUDENTS, 303)
        return PlainTextResponse("Open the address that `ludens serve` printed.", 403)

    def _is_secret(self, text: str) -> bool:
        return secrets.compare_digest(text.encode(errors="replace"), self._site.secret.encode())

    def _is_own(self, host: str) -> bool:
        """A stranger's name can be pointed at this computer, but a numeric address cannot."""
        with suppress(ValueError):
            name = urlsplit(f"//{host}").hostname or ""
            return name in ("localhost", self._site.host.lower()) or bool(ip_address(name))
        return False


def _too_large(most: int) -> str:
    return f"The request is over the limit of {most // 2**10:,} kB."


def _limited(receive: Receive, most: int) -> Receive:
    """A body that is sent in chunks declares no length beforehand."""
    received = 0

    async def counted() -> Message:
        nonlocal received
        message = await receive()
        if (received := received + len(message.get("body", b""))) > most:
            raise HTTPException(413, _too_large(most))
        return message

    return counted
