"""The file of classes: for each, how it was set up and every event since, in SQLite.

Events that arrive while one commit is under way share the next, so a hall that moves at once costs
a few writes. Nothing is acknowledged before `saved` returns.
"""

import asyncio
import json
import sqlite3
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ludens.runtime.errors import InputError

VERSION = 1
_APPLICATION = int.from_bytes(b"ludn")
_SCHEMA = f"""
BEGIN;
CREATE TABLE classes (code TEXT PRIMARY KEY, title TEXT, started TEXT, plan TEXT);
CREATE TABLE events (
    code TEXT, number INTEGER, kind TEXT, details TEXT, PRIMARY KEY (code, number)
);
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {VERSION};
COMMIT;
PRAGMA journal_mode = WAL;
"""
# All rows go in one statement. Between several, the thread would wait each time for the busy server
# to give up Python's lock.
_COLUMNS = ", ".join(f"json_extract(value, '$[{k}]')" for k in range(4))
_ROWS = f"SELECT {_COLUMNS} FROM json_each(?)"


class Unsaved(Exception):
    """The file cannot be written. What is waiting is kept, and tried again with the next event."""


class Journal:
    """The file is checked at once if it exists, and is otherwise made for the first class."""

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        self._commit: asyncio.Task[None] | None = None
        self._connection: sqlite3.Connection | None = None
        self._waiting: list[tuple[str, int, str, str]] = []
        self._written = 0
        self.classes: dict[str, tuple[str, str]] = {}
        if path.exists() and (path.is_dir() or path.stat().st_size):
            self._open()

    def _connected(self) -> sqlite3.Connection:
        return sqlite3.connect(self._path, isolation_level=None, check_same_thread=False)

    def _open(self) -> None:
        advice = "Name another file with --classes."
        try:
            self._connection = self._connected()
            marks = "SELECT * FROM pragma_application_id, pragma_user_version"
            [(application, version)] = self._read(marks)
            if application != _APPLICATION:
                raise InputError(f"{self._path} is not a file of ludens's classes. {advice}")
            if version > VERSION:
                raise InputError(
                    f"{self._path} has format version {version}, and this ludens reads up to "
                    f"{VERSION}. Upgrade ludens. {advice.replace('Name', 'Or name')}"
                )
            rows = self._read("SELECT code, title, started FROM classes ORDER BY rowid")
            self.classes = {code: (title, started) for code, title, started in rows}
        except sqlite3.Error as error:
            self.close()
            raise InputError(f"{self._path} cannot be read as classes: {error}. {advice}") from None
        except InputError:
            self.close()
            raise

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()

    def _read(self, query: str, *values: str) -> list[Any]:
        assert self._connection
        with self._lock:
            return self._connection.execute(query, values).fetchall()

    def _write(self, table: str, rows: Sequence[Any]) -> None:
        try:
            with self._lock:
                if self._connection is None:
                    self._connection = self._connected().executescript(_SCHEMA).connection
                self._connection.execute(f"INSERT INTO {table} {_ROWS}", [json.dumps(rows)])
        except sqlite3.Error as error:
            raise Unsaved(f"The file of classes cannot be written: {error}.") from None

    async def begin(self, code: str, title: str, started: str, plan: Any) -> None:
        await asyncio.to_thread(self._write, "classes", [(code, title, started, json.dumps(plan))])
        self.classes[code] = title, started

    def note(self, code: str, number: int, kind: str, details: Any) -> None:
        self._waiting.append((code, number, kind, json.dumps(details)))

    async def saved(self) -> None:
        """Return once all that has been noted so far is on the disk."""
        count = self._written + len(self._waiting)
        while self._written < count:
            self._commit = self._commit or asyncio.create_task(self._save())
            # A request that is cancelled must not leave a commit half accounted for.
            await asyncio.shield(self._commit)

    async def _save(self) -> None:
        batch = self._waiting[:]
        try:
            await asyncio.to_thread(self._write, "events", batch)
        finally:
            self._commit = None
        self._written += len(batch)
        del self._waiting[: len(batch)]

    def story(self, code: str) -> tuple[Any, list[tuple[str, Any]]]:
        """A class's plan and its events."""
        [(plan,)] = self._read("SELECT plan FROM classes WHERE code = ?", code)
        events = self._read("SELECT kind, details FROM events WHERE code = ? ORDER BY number", code)
        return json.loads(plan), [(kind, json.loads(details)) for kind, details in events]
