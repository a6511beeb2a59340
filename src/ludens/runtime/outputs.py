"""Writing files, under one rule about replacing them.

An output may replace an empty file, or one that ludens wrote as the same kind of output. Any other
file, and any that is write-protected, is replaced only on request. Within a command a failed write
is noted instead of raised, so that the answer and the other outputs survive it.
"""

import os
import shutil
import uuid
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ludens.runtime.errors import InputError
from ludens.runtime.files import check_reachable, names_a_file

File = str | os.PathLike[str]

_CHECKSUM = "user.ludens.crc32"


class OutputError(InputError):
    """The work was done, but a file could not be written. The answer is in `result`.

    Example:
        >>> import ludens
        >>> try:
        ...     answer = ludens.solve("chicken", html="chicken.html")
        ... except OutputError as error:  # The disk was full, perhaps.
        ...     answer = error.result
        >>> len(answer.equilibria)
        3
    """

    def __init__(self, message: str, result: Any = None) -> None:
        super().__init__(message)
        self.result = result


@dataclass
class Writes:
    """What one command has written so far, and why any file is missing."""

    overwrite: bool = False
    done: list[Path] = field(default_factory=list)
    failed: dict[Path, str] = field(default_factory=dict)

    def raise_failures(self, result: Any) -> None:
        if self.failed:
            raise OutputError(" ".join(self.failed.values()), result)


_writes: ContextVar[Writes | None] = ContextVar("writes", default=None)


@contextmanager
def recording(writes: Writes) -> Iterator[None]:
    """Note the block's writes and their failures there."""
    token = _writes.set(writes)
    try:
        yield
    finally:
        _writes.reset(token)


def overwriting() -> bool:
    """Whether the running command was asked to replace any file in its way."""
    return bool((writes := _writes.get()) and writes.overwrite)


def check_writes() -> None:
    """Raise any failure of the running command's writes now, before more work depends on them."""
    if (writes := _writes.get()) and writes.failed:
        raise InputError(" ".join(writes.failed.values()))


def expanded(path: File) -> Path:
    check_reachable(path)
    return Path(os.path.expanduser(path))


@dataclass(frozen=True)
class Output:
    """A kind of file that ludens writes.

    Attributes:
        name: As in "is not a log that ludens wrote".
        is_own: Whether an existing file is one. It may raise if the file cannot be read as such.
        suffixes: The extensions that it may have, or none for any.
        is_resumed: Whether work goes on from what the file holds, so that a change is not lost.
    """

    name: str
    is_own: Callable[[Path], bool] = lambda path: False
    suffixes: tuple[str, ...] = ()
    is_resumed: bool = False

    def check(self, file: File, *, overwrite: bool = False) -> Path:
        """The path, refused unless this kind of output may be written there."""
        path, writes = expanded(file), _writes.get() or Writes()
        if self.suffixes and path.suffix.lower() not in self.suffixes:
            kinds = " or ".join(self.suffixes)
            raise InputError(
                f"{self.name.capitalize()} is written as {kinds}, which {path} is not."
            )
        _check_place(path)
        if os.path.isdir(path):
            raise InputError(f"Cannot write {path}: it is a folder.")
        if os.path.isfile(path) and not (overwrite or writes.overwrite or path in writes.done):
            advice = "Name another file, or add --overwrite to replace it."
            # The system lets an administrator write anything, so the mode is read as well.
            if not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
                raise InputError(f"{path} is write-protected. {advice}")
            if not self.is_resumed and _is_edited(path):
                raise InputError(f"{path} was edited after ludens wrote it. {advice}")
            if path.stat().st_size and not self.owns(path):
                raise InputError(f"{path} exists, and is not {self.name} from ludens. {advice}")
        return path

    def owns(self, path: Path) -> bool:
        try:
            return self.is_own(path)
        except Exception:  # Whatever stops a file from being read as ours shows that it is not.
            return False

    def write(self, file: File, content: str | bytes, *, overwrite: bool = False) -> None:
        """Check the path again, since the work may have been long, and replace it in one step."""
        path, writes = expanded(file), _writes.get()
        try:
            write_atomically(self.check(path, overwrite=overwrite), content)
        except InputError as error:
            if writes is None:
                raise
            writes.failed[path] = str(error)
        else:
            if writes is not None:
                writes.failed.pop(path, None)
                writes.done += [path] * (path not in writes.done)


def _check_place(path: Path) -> None:
    try:
        with suppress(FileNotFoundError, NotADirectoryError):
            os.stat(path)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", "no file can have that name")
        raise InputError(f"Cannot write {path}: {cause}.") from None
    if not os.path.isdir(path.parent):
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")


def check_folder(folder: File) -> Path:
    """The path, refused unless it is a folder that takes files or one can be made there."""
    _check_place(path := expanded(folder))
    if os.path.lexists(path) and not path.is_dir():
        raise InputError(f"Cannot write in {path}: it is not a folder.")
    if not os.access(path if path.is_dir() else path.parent, os.W_OK):
        raise InputError(f"Cannot write in {path}: permission denied.")
    return path


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4)


def _is_edited(path: Path) -> bool:
    """A game with one payoff changed still looks like ours, but its checksum is no longer right."""
    try:
        return os.getxattr(path, _CHECKSUM) != _checksum(data := path.read_bytes()) and bool(data)
    except (OSError, AttributeError):
        return False


def check_apart(outputs: Iterable[File], inputs: Iterable[str]) -> None:
    """Refuse outputs that would replace an input or one another, which nobody ever means."""
    written = list(map(expanded, outputs))
    read = list(filter(names_a_file, map(os.path.expanduser, inputs))) if written else []
    for position, path in enumerate(written):
        if os.path.isfile(path) and any(os.path.samefile(path, each) for each in read):
            raise InputError(f"{path} is being read. Write to another file, so nothing is lost.")
        if os.path.realpath(path) in map(os.path.realpath, written[:position]):
            raise InputError(f"{path} is named for two outputs. Give each a file of its own.")


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace a file in one step, so that a failure leaves the old one whole."""
    data = content.encode() if isinstance(content, str) else content
    try:
        if path.exists() and not path.is_file():
            # Renaming onto a device or a pipe would replace it instead of feeding it.
            path.write_bytes(data)
        else:
            _replace(path.resolve(), data)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def _replace(target: Path, data: bytes) -> None:
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        with suppress(OSError, AttributeError):  # Not every system has such attributes.
            os.setxattr(draft, _CHECKSUM, _checksum(data))
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
