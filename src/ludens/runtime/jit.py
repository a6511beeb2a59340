"""The one decorator that compiles kernels.

Importing this module loads Numba, which takes about half a second. So kernels live in modules
named ``*_kernel``, imported inside the function that needs them. Numba's cache notices a change
only in a kernel's own file, so its name in the cache also depends on the kernel modules it imports.
"""

import inspect
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast, overload

import numba
from numba.core import caching

Function = TypeVar("Function", bound=Callable[..., Any])


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(*, inline: bool = ..., reorder: bool = ...) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, *, inline: bool = False, reorder: bool = False) -> Any:
    """Compile a function to run without the interpreter lock, cached on disk where possible.

    Args:
        inline: Paste the function into its callers, which spares small helpers that take arrays
            the cost of counting references.
        reorder: Let sums be regrouped and fused, so that they use vector instructions.
    """
    options = {
        "nogil": True,
        "error_model": "numpy",
        "inline": "always" if inline else "never",
        "fastmath": {"reassoc", "contract", "nsz"} if reorder else False,
    }

    def decorate(plain: Function) -> Function:
        njit: Any = numba.njit
        plain.__qualname__ += _stamp(plain)
        compiled = njit(**options)(plain)
        with suppress(RuntimeError, OSError):  # No folder for the cache is writable.
            compiled._cache = _Cache(plain)
        return cast(Function, compiled)

    return decorate if function is None else decorate(function)


class _Cache(caching.FunctionCache):
    """Numba's cache, except that an entry which cannot be read or written is compiled again."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)  # type: ignore[no-untyped-call]
        self._cache_file.__class__ = _CheckedFiles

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


def _stamp(function: Callable[..., Any]) -> str:
    modules = {
        inspect.getmodule(value) for value in function.__globals__.values() if _is_code(value)
    }
    others = modules - {inspect.getmodule(function)}
    return "".join(sorted(_checksum(m) for m in others if m and m.__name__.endswith("_kernel")))


def _is_code(value: object) -> bool:
    return inspect.ismodule(value) or callable(value)


@cache
def _checksum(module: Any) -> str:
    return f"_{zlib.crc32(inspect.getsource(module).encode()):08x}"
