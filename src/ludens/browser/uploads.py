"""The files that come with a request, as a mapping from their names to base64."""

import base64
import re
from pathlib import Path
from typing import Any

from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.browser import MAX_UPLOADS

# Python, Matplotlib and Numba may take such a file in the working folder as code or settings.
_NOT_DATA = re.compile(r"\..*|matplotlibrc|.*\.(py[cwd]?|pth|so|dll|dylib)", re.I | re.S)
_NOT_IN_A_NAME = re.compile(r"[/\\:\x00]")


def uploads_in(sent: Any) -> dict[str, bytes]:
    """Each file's content, by a name that is safe to give it. None stands for no files."""
    files = {} if sent is None else sent
    if not isinstance(files, dict) or not all(isinstance(own, str) for own in files.values()):
        raise InputError("Files are sent as names with their contents.")
    MAX_UPLOADS.require(len(files))
    return {name: _content(name, encoded) for name, encoded in files.items()}


def _content(name: str, encoded: str) -> bytes:
    if _NOT_DATA.fullmatch(name):
        raise _refusal(name, "The browser runs no code and reads no settings. Upload a data file.")
    if not name or _NOT_IN_A_NAME.search(name):
        raise _refusal(name, "Give it a name without a colon or a slash.")
    try:
        return base64.b64decode(encoded, validate=True)
    except ValueError:
        raise _refusal(name, "It arrived damaged. Upload it again.") from None


def save_uploads(sent: Any) -> None:
    """Write them into the working folder."""
    for name, content in uploads_in(sent).items():
        try:
            Path(name).write_bytes(content)
        except (OSError, ValueError):
            raise _refusal(name, "Give it a shorter or plainer name.") from None


def _refusal(name: str, advice: str) -> InputError:
    return InputError(f"The upload {quoted(name)} cannot be taken. {advice}")
