"""Compiling kernels with Numba, here or in the background, and keeping them on disk.

Numba's cache notices a change only in a kernel's own file, so a kernel's name in the cache also
depends on the other files whose kernels it calls. Run as a program, this module compiles what it
is sent.
"""

import atexit
import gc
import inspect
import os
import pickle
import subprocess
import sys
import threading
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import IO, Any, TypeVar, cast

import numba
from numba.core import caching, registry

from ludens.runtime.budget import COMPILING, current_budget

# A kernel's module, its name there, and the types of its arguments.
Request = tuple[str, str, tuple[Any, ...]]

Function = TypeVar("Function", bound=Callable[..., Any])

_POLL_SECONDS = 0.02


def _options(inline: bool, reorder: bool) -> dict[str, Any]:
    return {
        "nopython": True,
        "nogil": True,
        "error_model": "numpy",
        "no_cfunc_wrapper": True,
        # LLVM pastes a function several times sooner than Numba's own `inline` does.
        "forceinline": inline,
        "fastmath": {"reassoc", "contract", "nsz"} if reorder else False,
    }


def callee(function: Function, inline: bool, reorder: bool) -> Function:
    """A function for other kernels to call. It compiles sooner for having no way in from Python."""
    options: Any = _options(inline, reorder) | {"no_cpython_wrapper": True}
    return cast(Function, numba.jit(**options)(function))


class Compiled(registry.CPUDispatcher):
    """The form of a kernel that Python calls. `others` are the other modules that it draws on."""

    def __init__(self, function: Any, inline: bool, reorder: bool, others: set[str]) -> None:
        function.__qualname__ += "".join(map(_checksum, sorted(others)))
        super().__init__(function, targetoptions=_options(inline, reorder))
        self._address = function.__module__, function.__name__
        self._has_cache = False
        with suppress(RuntimeError, OSError):  # No folder for the cache is writable.
            self._cache = _Cache(function)
            self._has_cache = True

    def ready(self, arguments: tuple[Any, ...]) -> bool:
        """As `Kernel.ready`."""
        types = tuple(map(self.typeof_pyval, arguments))
        if types in self.overloads or not self._has_cache:
            return True
        request = (*self._address, types)
        if request not in background.requests and self._is_cached(types):
            return True
        return background.done(request)

    def _is_cached(self, types: tuple[Any, ...]) -> bool:
        return self._has_cache and self._cache.holds(types, self.targetctx)

    def _compile_for_args(self, *arguments: Any, **named: Any) -> Any:
        # Numba calls this when it holds no machine code for the arguments.
        types = tuple(map(self.typeof_pyval, arguments))
        if not self._is_cached(types):
            current_budget().announce(COMPILING)
            if (request := (*self._address, types)) in background.requests:
                background.wait(request)
        return super()._compile_for_args(*arguments, **named)  # type: ignore[misc]


class _Background:
    """One other process at a time, since a thread would take turns with the plain form.

    It outlives a short run, so that the next finds the cache filled. If it fails, its requests
    count as done, and the caller compiles them after all.
    """

    def __init__(self) -> None:
        self.requests: dict[Request, bool] = {}
        self._running: list[Request] = []
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    def done(self, request: Request) -> bool:
        """Whether a request has been dealt with. A new one joins the queue."""
        with self._lock:
            self.requests.setdefault(request, False)
            if not self._process or self._process.poll() is not None:
                self.requests |= dict.fromkeys(self._running, True)
                self._running = []
                self.start()
            return self.requests[request]

    def wait(self, request: Request) -> None:
        while not self.done(request):
            time.sleep(_POLL_SECONDS)

    def start(self) -> None:
        """Hand the requests that are waiting to a new process."""
        if waiting := [
            each for each, done in self.requests.items() if not done and each not in self._running
        ]:
            self._running, self._process = waiting, None
            with suppress(OSError):
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    env=os.environ
                    | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
                    start_new_session=True,
                )
                with cast(IO[bytes], self._process.stdin) as pipe:
                    pickle.dump(waiting, pipe)


background = _Background()
atexit.register(background.start)


@cache
def _checksum(module: str) -> str:
    return f"_{zlib.crc32(inspect.getsource(import_module(module)).encode()):08x}"


class _Cache(caching.FunctionCache):
    """Numba's cache, except that an entry which cannot be read or written is compiled again."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)  # type: ignore[no-untyped-call]
        self._cache_file.__class__ = _CheckedFiles

    def holds(self, sig: Any, target_context: Any) -> bool:
        with suppress(Exception):
            key = self._index_key(sig, target_context.codegen())  # type: ignore[no-untyped-call]
            return key in self._cache_file._load_index()
        return False

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)  # type: ignore[no-untyped-call]
        except Exception:  # Damaged bytes can make unpickling raise anything.
            with suppress(OSError):
                self.flush()  # type: ignore[no-untyped-call]
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):  # The index may be damaged and beyond repair, or the disk full.
            super().save_overload(sig, data)  # type: ignore[no-untyped-call]


class _CheckedFiles(caching.IndexDataCacheFile):
    """Files that end in a checksum, since damaged machine code would crash instead of raising."""

    def _dump(self, obj: Any) -> bytes:
        content = super()._dump(obj)  # type: ignore[no-untyped-call]
        return content + zlib.crc32(content).to_bytes(4)

    def _load_data(self, name: str) -> Any:
        content = Path(self._data_path(name)).read_bytes()  # type: ignore[no-untyped-call]
        if zlib.crc32(content[:-4]).to_bytes(4) != content[-4:]:
            raise ValueError(f"{name} is damaged")
        return super()._load_data(name)  # type: ignore[no-untyped-call]


if __name__ == "__main__":
    gc.disable()
    for module, name, types in pickle.load(sys.stdin.buffer):  # noqa: S301 (from our own parent)
        getattr(import_module(module), name).compiled.compile(types)
