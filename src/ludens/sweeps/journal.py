"""The finished runs of a sweep, in an SQLite file that a kill at any moment leaves whole.

Its ``user_version`` is the format's version, 1. The table ``settings`` holds what is compared on
resuming, ``runs`` has each run's rows as JSON with the version of ludens that made them, and
``files`` has the SHA-256 of the table and of the picture.
"""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from ludens.results.values import abridged, counted
from ludens.runtime.errors import InputError

FORMAT_VERSION = 1
FILE_SETTING, SEEDS_SETTING = "the file ", "the seeds"
_APPLICATION = int.from_bytes(b"lude")
_TABLES = (
    "CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE IF NOT EXISTS runs"
    " (run INTEGER PRIMARY KEY, rows TEXT NOT NULL, warning TEXT, version TEXT NOT NULL)",
    "CREATE TABLE IF NOT EXISTS files (name TEXT PRIMARY KEY, sha256 TEXT)",
)


class Entry(NamedTuple):
    """One run: its number, its rows as JSON, and the version of ludens that made them."""

    run: int
    rows: str
    warning: str | None
    version: str


class Journal:
    def __init__(self, database: sqlite3.Connection, path: Path | None) -> None:
        self._database, self._path = database, path

    def finished(self) -> set[int]:
        return {run for (run,) in self._database.execute("SELECT run FROM runs")}

    def versions(self) -> list[str]:
        """Those of ludens that made the runs."""
        query = "SELECT DISTINCT version FROM runs ORDER BY version"
        return [version for (version,) in self._database.execute(query)]

    def entries(self) -> Iterator[Entry]:
        return map(Entry._make, self._database.execute("SELECT * FROM runs ORDER BY run"))

    def add(self, entry: Entry) -> None:
        with self._database:
            self._database.execute("INSERT INTO runs VALUES (?, ?, ?, ?)", entry)

    def owns(self, path: Path) -> bool:
        """Whether a file is as the sweep left it."""
        query = "SELECT 1 FROM files WHERE name = ? AND (sha256 IS NULL OR sha256 = ?)"
        return bool(self._database.execute(query, (path.name, _digest(path))).fetchone())

    @contextmanager
    def writing(self, path: Path) -> Iterator[None]:
        """Around the writing of a file, which stays the sweep's own after a kill meanwhile."""
        self._note(path, None)
        try:
            yield
        finally:
            self._note(path, _digest(path))

    def _note(self, path: Path, digest: str | None) -> None:
        with self._database:
            self._database.execute("REPLACE INTO files VALUES (?, ?)", (path.name, digest))

    def begin(self, settings: Mapping[str, str], *, restart: bool) -> None:
        """Adopt the settings, unless finished runs were made under others. Seeds may be added."""
        stored = dict(self._database.execute("SELECT name, value FROM settings"))
        # A file that was missing is free to appear, since no finished run can have read it.
        compared = {
            name: own for name, own in settings.items() if not name.startswith(FILE_SETTING)
        }
        changed = [name for name in compared | stored if stored.get(name) != settings.get(name)]
        old, new = (json.loads(own.get(SEEDS_SETTING, "[]")) for own in (stored, settings))
        if has_more_seeds := changed == [SEEDS_SETTING] and old and {*old} <= {*new}:
            changed = []
        if changed and not restart and (count := len(self.finished())):
            raise InputError(
                f"{self._path} holds {counted(count, 'run')} made under other settings: "
                f"{abridged(changed, 3)} changed. Undo the change to resume, give another --out, "
                "or add --restart to discard them."
            )
        with self._database:
            if restart:
                self._database.execute("DELETE FROM runs")
            elif has_more_seeds:
                self._renumber(old, new)
            self._database.execute("DELETE FROM settings")
            self._database.executemany("INSERT INTO settings VALUES (?, ?)", settings.items())

    def _renumber(self, old: list[int], new: list[int]) -> None:
        """Runs are numbered with the seed fastest. Passing below 0 keeps the numbers distinct."""
        places = {seed: place for place, seed in enumerate(new)}
        moves = [
            (-1 - run // len(old) * len(new) - places[old[run % len(old)]], run)
            for run in self.finished()
        ]
        self._database.executemany("UPDATE runs SET run = ? WHERE run = ?", moves)
        self._database.execute("UPDATE runs SET run = -1 - run")


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


@contextmanager
def opened(path: Path | None) -> Iterator[Journal]:
    """The journal at a path, which no other sweep can open meanwhile, or one in memory."""
    try:
        with closing(sqlite3.connect(path or ":memory:", timeout=0)) as database:
            # Holding the lock also lets the write-ahead log work on a network's file system.
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
            _check_format(database, path)
            database.execute("PRAGMA journal_mode = WAL")
            database.execute("PRAGMA synchronous = NORMAL")
            database.execute(f"PRAGMA application_id = {_APPLICATION}")
            database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            for table in _TABLES:
                database.execute(table)
            yield Journal(database, path)
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise InputError(f"Another sweep is using {path}.") from None
        raise InputError(f"Cannot keep the sweep's progress in {path}: {error}.") from None


def _check_format(database: sqlite3.Connection, path: Path | None) -> None:
    application, version, tables = database.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if tables and application != _APPLICATION:
        raise InputError(f"{path} is not the progress of a sweep. Give another --out.")
    if version > FORMAT_VERSION:
        raise InputError(f"{path} was written by a later version of ludens.")
