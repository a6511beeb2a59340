"""What one running server knows of itself."""

import os
import secrets
from dataclasses import dataclass, field
from ipaddress import ip_address
from pathlib import Path
from typing import Any

import ifaddr

from ludens.runtime.outputs import File, expanded

_EVERYWHERE = ("0.0.0.0", "::", "")


@dataclass(frozen=True)
class Site:
    """Where the server listens, and what it was started with.

    Attributes:
        classes: The database of classes, which need not exist yet.
        game: The game to open with, as it was given, or None.
        secret: What the lecturer's browser must show. Each run has a new one.
    """

    host: str
    port: int
    classes: Path
    game: Any = None
    secret: str = field(default_factory=lambda: secrets.token_urlsafe(18), repr=False)

    @classmethod
    def at(cls, host: str, port: int, classes: File, game: Any) -> "Site":
        return cls(host, port, Path(os.path.abspath(expanded(classes))), game)

    def _address(self, host: str) -> str:
        return f"http://{f'[{host}]' if ':' in host else host}:{self.port}"

    @property
    def lecturers_address(self) -> str:
        host = {"0.0.0.0": "127.0.0.1", "": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"{self._address(host)}/?key={self.secret}"

    def room_addresses(self) -> list[str]:
        """Where another device may reach the server, likeliest first. On loopback, nowhere."""
        hosts = [self.host]
        if self.host in _EVERYWHERE:
            found = (own for adapter in ifaddr.get_adapters() for own in adapter.ips)
            # Containers' networks are mostly in 172.16/12, and seldom the room's.
            hosts = sorted(
                (str(own.ip) for own in found if own.is_IPv4), key=lambda ip: ip[:4] == "172."
            )
        return [self._address(host) for host in hosts if not _is_local(host)]


def _is_local(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return host.lower() == "localhost"
    return address.is_loopback or address.is_link_local
