"""Checkpoints: a run's arrays and a JSON header in one NumPy archive, with no pickles.

The header has the format ``ludens-checkpoint``, version 1, a digest of the game, the method and the
progress. A file of another game or method is refused and left as it is. A run saves every 30
seconds, at the end, and when it is stopped.
"""

import hashlib
import json
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ludens.games.trees import Tree
from ludens.games.trees.pruning import Pruning, pruned
from ludens.runtime.budget import Stopped
from ludens.runtime.errors import InputError
from ludens.runtime.outputs import Output, check_writes, expanded

_FORMAT, _VERSION = "ludens-checkpoint", 1
_SECONDS_BETWEEN_SAVES = 30.0
# The archive's reader raises RuntimeError for bits that claim encryption or an unknown compression.
_DAMAGE = ValueError, LookupError, TypeError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error

Arrays = dict[str, NDArray[Any]]
Progress = dict[str, Any]


class OtherRun(Exception):
    """A checkpoint is of a run that differs in what the message names."""


class Resumable(Protocol):
    """A run that can be taken up where it was left."""

    @property
    def identity(self) -> Mapping[str, Any]:
        """What a checkpoint must share with this run, such as its game and method."""

    def snapshot(self) -> tuple[Progress, Arrays]:
        """All that the run must remember."""

    def restore(self, progress: Progress, arrays: Arrays) -> None:
        """Go back to a snapshot."""


def fingerprint(tree: Tree) -> str:
    """A digest of everything that a run depends on, which labels are not."""
    digest = hashlib.sha256(repr(tree.bounds).encode())
    for whole in (tree.sets, tree.owners, tree.first_moves):
        digest.update(whole.astype("<i4").tobytes())
    for real in (tree.chances(), *map(tree.normalized, range(len(tree.players)))):
        digest.update(real.astype("<f8").tobytes())
    return digest.hexdigest()


def pruned_for(tree: Tree, file: str | PathLike[str] | None) -> Pruning:
    """The tree to work on: the pruned one, unless the checkpoint is of a run on the whole."""
    pruning = pruned(tree)
    if file is not None and pruning.tree is not tree:
        with suppress(OSError, *_DAMAGE), _opened(Path(file)) as (header, _):
            if fingerprint(tree) in dict(header["run"]).values():
                return Pruning(tree, tree)
    return pruning


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, Any]]:
    with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
        yield json.loads(archive["header"].item()), archive


def _is_own(path: Path) -> bool:
    with _opened(path) as (header, _):
        return header["format"] == _FORMAT


CHECKPOINT = Output("a checkpoint", _is_own, is_resumed=True)


@contextmanager
def checkpointed(run: Resumable, file: str | PathLike[str] | None) -> Iterator[Callable[[], None]]:
    """Resume a run from the file, if there is one, and save it when the block ends or is stopped.

    The block gets a function to call between iterations, which saves now and then.
    """
    if file is None:
        yield lambda: None
        return
    path, due = expanded(file), 0.0
    if CHECKPOINT.owns(path):
        _resume(run, path)

    def save_if_due() -> None:
        nonlocal due
        if time.monotonic() >= due:
            _save(run, path)
            due = time.monotonic() + _SECONDS_BETWEEN_SAVES

    # A file that cannot be written should be found out now, and not after hours.
    save_if_due()
    check_writes()
    try:
        yield save_if_due
    except Stopped:
        _save(run, path)
        raise
    _save(run, path)


def _save(run: Resumable, path: Path) -> None:
    progress, arrays = run.snapshot()
    header = {"format": _FORMAT, "version": _VERSION, "run": run.identity, "progress": progress}
    archive, text = BytesIO(), np.array(json.dumps(header).encode())
    np.savez(archive, allow_pickle=False, header=text, **arrays)
    CHECKPOINT.write(path, archive.getvalue())


def _resume(run: Resumable, path: Path) -> None:
    advice = "Name another file, or delete this one to start again."
    try:
        with _opened(path) as (header, archive):
            if header["version"] > _VERSION:
                raise InputError(f"{path} was written by a newer version of ludens. {advice}")
            for name, value in run.identity.items():
                if header["run"].get(name) != value:
                    raise OtherRun(name)
            run.restore(header["progress"], {k: archive[k] for k in archive.files if k != "header"})
    except OtherRun as difference:
        raise InputError(f"{path} is a checkpoint with another {difference}. {advice}") from None
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except _DAMAGE:
        raise InputError(f"{path} is damaged. {advice}") from None
