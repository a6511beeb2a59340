"""`serve`: ludens in a browser."""

import asyncio
import logging
import socket
import webbrowser
from contextlib import suppress
from typing import Any

from ludens.runtime.errors import InputError, quoted
from ludens.runtime.options import whole_number
from ludens.verbs import args, verb

_USUAL_PORT = 8642
_PORTS_TRIED = 20


@verb("main", unswept="runs until it is stopped")
def serve(
    game: args.Game = None,
    *,
    port: int | None = None,
    host: args.Address = "127.0.0.1",
    classes: args.File = "classes.sqlite",
    no_browser: bool = False,
) -> None:
    """Explore games in a browser, and have a class play them on their phones.

    Open the address that is printed. It contains the secret that gives control of the server, so
    keep it off the projector. Ctrl-C stops the server, and a class resumes when you restart it.

    Args:
        game: The game to open with.
        port: The port to listen on. By default 8642, or the next that is free.
        host: The address to listen on. By default only this computer can connect; `0.0.0.0` lets
            the room's phones in.
        classes: The file that stores classes and their moves. The first class creates it.
        no_browser: Do not open the address in a browser.

    Example:
        $ ludens serve stag-hunt

        >>> serve("stag-hunt")  # doctest: +SKIP
    """
    import uvicorn

    from ludens.browser.app import application
    from ludens.browser.site import Site

    with _listening(str(host), port) as listener:
        # Or an answer's body waits some 40 ms for its head to be acknowledged.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        site = Site.at(str(host), listener.getsockname()[1], classes, game)
        server = uvicorn.Server(
            # Pages keep streams open, which would otherwise hold up Ctrl-C.
            uvicorn.Config(
                application(site),
                log_level="error",
                proxy_headers=False,
                server_header=False,
                timeout_graceful_shutdown=1,
            )
        )
        logging.getLogger("uvicorn.error").addFilter(_is_fault)
        print(f"Open {site.lecturers_address}", flush=True)
        print("Press Ctrl-C to stop.", flush=True)
        if not no_browser:
            webbrowser.open(site.lecturers_address)
        with suppress(KeyboardInterrupt):
            server.run([listener])


def _is_fault(record: logging.LogRecord) -> bool:
    """It is none that Ctrl-C cuts off the pages that are waiting for news."""
    error = record.exc_info[1] if record.exc_info else None
    return not isinstance(error, asyncio.CancelledError) and "graceful" not in str(record.msg)


def _listening(host: str, port: Any) -> socket.socket:
    first = _USUAL_PORT if port is None else whole_number("The port", port, 0, 65_535)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for own in range(first, first + (_PORTS_TRIED if port is None else 1)):
        try:
            return socket.create_server((host, own), family=family, backlog=2_048)
        except (OSError, ValueError, TypeError) as error:
            cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
    raise InputError(f"Cannot listen on {quoted(host)} at port {first}: {cause}.")
