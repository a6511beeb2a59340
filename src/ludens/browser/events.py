"""What a task tells the page: JSON objects, some of which carry a file."""

import base64
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

Event = dict[str, Any]
Events = Iterator[Event]


def download(name: str, content: str | bytes) -> Event:
    data = content.encode() if isinstance(content, str) else content
    return {"download": name, "content": base64.b64encode(data).decode()}


def zipped(folder: Path) -> bytes:
    with TemporaryDirectory(dir=".") as scratch:
        archive = shutil.make_archive(f"{scratch}/all", "zip", folder.parent, folder.name)
        return Path(archive).read_bytes()
