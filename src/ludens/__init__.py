"""Game theory: describe a strategic situation once, then ask what happens in it.

Names load on first use, so that ``import ludens`` and ``ludens --help`` stay quick. The stub
beside this file lists them.
"""

from importlib import import_module
from typing import Any

from ludens.runtime.names import PUBLIC_NAMES

# `list` is left out so that a star import does not hide the built-in.
__all__ = [name for name in PUBLIC_NAMES if name != "list"]


def __getattr__(name: str) -> Any:
    if name not in PUBLIC_NAMES:
        raise AttributeError(f"module 'ludens' has no attribute {name!r}")
    module, attribute = PUBLIC_NAMES[name]
    return getattr(import_module(module), attribute)


def __dir__() -> list[str]:
    return sorted(PUBLIC_NAMES)
