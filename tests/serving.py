"""A real `ludens serve` on loopback, as a user starts it."""

import base64
import json
import signal
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass

import httpx

# How long a test waits for what must come. Only a failure takes this long.
PATIENCE = 120


@dataclass
class Server:
    process: subprocess.Popen
    lecturers_address: str

    @property
    def address(self):
        return self.lecturers_address.partition("/?")[0]

    @property
    def port(self):
        return int(self.address.rpartition(":")[2])

    def stranger(self):
        """A client without the secret."""
        return httpx.Client(base_url=self.address, trust_env=False, timeout=PATIENCE)

    @contextmanager
    def lecturer(self):
        with self.stranger() as client:
            client.get(self.lecturers_address)
            yield client


@contextmanager
def serving(folder, *arguments, port=0):
    command = [sys.executable, "-m", "ludens", "serve", "--no-browser", "--port", str(port)]
    with subprocess.Popen(
        [*command, *arguments], cwd=folder, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield Server(process, process.stdout.readline().split()[-1])
        finally:
            process.send_signal(signal.SIGINT)
            try:
                process.wait(PATIENCE)
            finally:
                process.kill()


def encoded(text):
    """As an upload is sent."""
    return base64.b64encode(text.encode()).decode()


def downloads(found):
    return {own["download"]: base64.b64decode(own["content"]) for own in found if "download" in own}


def events(response):
    """Those of a job, without its number and its progress."""
    assert response.status_code == 200, response.text
    found = map(json.loads, response.text.splitlines())
    return [event for event in found if not event.keys() & {"job", "progress"}]
