"""Jobs are stopped, cancelled and killed, and leave nothing behind."""

import json
import os
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.serving import PATIENCE, events, serving

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Workers are found in /proc.")
LONG = {"game": "leduc", "method": "cfr", "iterations": "1e8", "exploitability": "1e-15"}


@contextmanager
def working(client):
    with client.stream("POST", "/verbs/solve/answer", json={"texts": LONG}) as response:
        heard = map(json.loads, response.iter_lines())
        job = next(heard)["job"]
        while "xploitab" not in (event := next(heard)).get("progress", ""):
            assert "progress" in event, event
        yield job, heard


def quick(client):
    return events(client.post("/verbs/compute/answer", json={"texts": {"function": "a and b"}}))


def workers(server):
    lists = Path(f"/proc/{server.process.pid}/task").glob("*/children")
    return [int(pid) for own in lists for pid in own.read_text().split()]


def folder_of(pid):
    return Path(Path(f"/proc/{pid}/cmdline").read_text().split("\0")[-2])


def has_ended(pid):
    try:
        return not Path(f"/proc/{pid}/cmdline").read_text()
    except OSError:
        return True


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_stopped_job_gives_what_it_has(lecturer):
    with working(lecturer) as (job, heard):
        lecturer.post(f"/jobs/{job}/stop")
        assert [own["stopped"] for own in heard if "view" in own] == ["interrupted"]


def test_several_jobs_each_get_their_answer(lecturer):
    with ThreadPoolExecutor(5) as pool:
        assert all("view" in found[0] for found in pool.map(quick, [lecturer] * 5))


def test_nothing_outlives_its_job_or_its_server(tmp_path):
    with serving(tmp_path) as server, server.lecturer() as client:
        with working(client):
            (pid,) = workers(server)
            folder = folder_of(pid)
            assert any(folder.iterdir())
        eventually(lambda: not any(folder.glob("*")))
        with working(client) as (_, heard):
            (folder,) = (own for own in map(folder_of, workers(server)) if any(own.iterdir()))
            for pid in workers(server):
                os.kill(pid, signal.SIGKILL)
            assert "ended before" in list(heard)[-1]["error"]
        assert not folder.exists()
        with working(client):
            left = {pid: folder_of(pid) for pid in workers(server)}
            server.process.kill()
            eventually(lambda: all(map(has_ended, left)))
        assert left
        assert not any(own.exists() for own in left.values())
