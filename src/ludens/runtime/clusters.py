"""Joining a Dask cluster, or starting one on this machine."""

import json
import logging
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from typing import Any

from ludens.runtime.errors import InputError, missing_extra, quoted
from ludens.runtime.files import is_confined

_ADDRESS = re.compile(r"\S+:\d{1,5}")
_CONNECT_SECONDS = 10
_RECOUNT_SECONDS = 1.0
_LOST = "The connection to the cluster's scheduler was lost."


class Cluster:
    """A connection to a scheduler, whose workers may come and go."""

    def __init__(self, client: Any) -> None:
        self.client = client
        self._threads, self._counted = 0, -float("inf")

    @property
    def threads(self) -> int:
        """How many tasks the workers can run at once, as of about a second ago."""
        if time.monotonic() - self._counted > _RECOUNT_SECONDS:
            self.check()
            try:
                self._threads = sum(self.client.nthreads().values())
            except OSError:
                raise InputError(_LOST) from None
            self._counted = time.monotonic()
        return self._threads

    def check(self) -> None:
        """Raise `InputError` if the scheduler has gone."""
        if self.client.status != "running":
            raise InputError(_LOST)


@contextmanager
def joined(cluster: Any, workers: int) -> Iterator[Cluster]:
    """The cluster that a user means: ``"local"``, an address, or a client, which is left open.

    Args:
        workers: The number of processes in a local cluster.
    """
    if is_confined():
        raise InputError("The browser cannot use a cluster. Run the command in a terminal.")
    if not (find_spec("distributed") and find_spec("cryptography")):
        raise InputError(missing_extra("A cluster", "Dask", "cluster"))
    from distributed import Client

    with ExitStack() as stack:
        if isinstance(cluster, Client):
            client = cluster
        elif isinstance(cluster, str) and cluster.strip().casefold() == "local":
            client = stack.enter_context(_connected(*stack.enter_context(_started(workers))))
        elif isinstance(cluster, str) and _ADDRESS.fullmatch(cluster.strip()):
            client = stack.enter_context(_connected(cluster.strip()))
        else:
            raise InputError(
                "The cluster is local, or a scheduler's address such as tls://10.0.0.1:8786, "
                f"not {quoted(cluster)}."
            )
        yield Cluster(client)


@contextmanager
def _connected(address: str, security: Any = None) -> Iterator[Any]:
    """A client. With no `security`, Dask's own configuration gives the TLS settings."""
    from distributed import Client

    try:
        client = Client(address, security=security, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, RuntimeError, TypeError, ValueError) as error:
        hint = " Check Dask's settings under distributed.comm.tls." if "tls:" in address else ""
        reason = str(error).rstrip(".")
        raise InputError(f"Cannot join the cluster at {quoted(address)}: {reason}.{hint}") from None
    try:
        yield client
    finally:
        # Closing while it tries to reconnect logs a traceback, which adds nothing to our message.
        logger = logging.getLogger("distributed.client")
        was_disabled, logger.disabled = logger.disabled, True
        client.close()
        logger.disabled = was_disabled


@contextmanager
def _started(workers: int) -> Iterator[tuple[str, Any]]:
    """The address and credentials of a new local cluster.

    It is a program of its own, so that the caller's script needs no ``__main__`` guard and the
    scheduler does not share the caller's interpreter lock. Its own session spares it Ctrl-C.
    """
    from distributed import Security

    with subprocess.Popen(
        [sys.executable, "-P", "-m", "ludens.runtime.local_cluster", str(workers)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        # Workers import a user's strategies from wherever the caller could.
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        start_new_session=True,
    ) as process:
        assert process.stdout
        greeting = json.loads(process.stdout.readline() or '{"failure": "it ended at once"}')
        if "failure" in greeting:
            raise InputError(f"Cannot start a local cluster: {greeting['failure']}.")
        yield greeting["address"], Security(**greeting["security"])
