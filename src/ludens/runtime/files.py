"""Reading whole files, with failures reported as bad input."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.files import MAX_FILE_BYTES

_encoding: ContextVar[str] = ContextVar("encoding", default="utf-8")
_confinements: list[Path] = []


@contextmanager
def confined() -> Iterator[None]:
    """Within a block, no thread uses a file outside the working folder, or a cluster."""
    _confinements.append(Path.cwd().resolve())
    try:
        yield
    finally:
        _confinements.pop()


def is_confined() -> bool:
    return bool(_confinements)


def _is_reachable(path: str | os.PathLike[str]) -> bool:
    if not _confinements:
        return True
    # A way out and back in would show which folders exist, and a tilde which users do.
    if ".." in Path(path).parts or os.fspath(path).startswith("~"):
        return False
    return Path(os.path.abspath(path)).is_relative_to(_confinements[-1])


def check_reachable(path: str | os.PathLike[str]) -> None:
    """Refuse a path that leaves the folder of a `confined` block, whether or not it exists."""
    if not _is_reachable(path):
        raise InputError("In the browser a file is uploaded, and cannot be named by its place.")


def names_a_file(path: str | os.PathLike[str]) -> bool:
    """Whether there is such a file. Outside the folder of a `confined` block there is none."""
    return _is_reachable(path) and os.path.isfile(path)


def read_bytes(path: Path) -> bytes:
    """The content of a file that is within the size limit."""
    check_reachable(path)
    try:
        if (size := path.stat().st_size) <= MAX_FILE_BYTES:
            with path.open("rb") as file:
                # A pipe has no size to check beforehand.
                content = file.read() if path.is_file() else file.read(MAX_FILE_BYTES + 1)
            size = len(content)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except ValueError:
        raise InputError(f"No file can have the name {quoted(path)}.") from None
    if size > MAX_FILE_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_FILE_BYTES // 2**20} MB.")
    return content


def read_text(path: Path, errors: str = "strict") -> str:
    """The text of a file: by its byte-order mark, or in the encoding asked for, or in UTF-8."""
    content = read_bytes(path)
    marked = json.detect_encoding(content)  # The standard library's reader of byte-order marks.
    encoding = _encoding.get() if marked == "utf-8" else marked
    try:
        return content.decode(encoding, errors)
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        # No guess is made: in a short file, a wrong one turns a sign into another without a word.
        raise InputError(
            f"{path}, line {line}: the text is not in the {encoding.upper()} encoding. Name "
            "its encoding, as in --encoding cp1252 for Excel on Windows in Western Europe and the "
            "Americas, or save it as UTF-8 (in Excel, 'CSV UTF-8')."
        ) from None


@contextmanager
def decoding(name: str | None) -> Iterator[None]:
    """Read text files in this encoding within a block. None changes nothing."""
    if name is not None:
        try:
            "".encode(name)  # Refuses the codecs that are not for text, such as zlib.
        except (LookupError, TypeError, ValueError):
            raise InputError(
                f"Unknown encoding {quoted(name)}. Usual ones are utf-8, cp1252, cp1250, cp1251, "
                "mac-roman, shift-jis and gbk."
            ) from None
    token = _encoding.set(name or _encoding.get())
    try:
        yield
    finally:
        _encoding.reset(token)


def current_encoding() -> str:
    return _encoding.get()


def named_files(text: str) -> tuple[str, ...]:
    """The parts of a text that may be files: all of it, or as in FILE:NAME and sample:FILE."""
    return text, text.rpartition(":")[0], text.partition(":")[2].strip()
