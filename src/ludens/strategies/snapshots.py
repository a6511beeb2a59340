"""All that a piece of Python code can reach besides its arguments, as a value to compare.

Code that leaves its snapshot as it found it will answer the same arguments in the same way again.
No trial could show that, since dice may matter once in a million rounds. So the byte code is read
for every name that it uses. Whatever is not known to be harmless, such as a generator of random
numbers, a clock, a file or an import, means that there is no snapshot.
"""

import builtins
import collections
import dis
import itertools
import math
import statistics
from collections.abc import Container
from enum import Enum
from fractions import Fraction
from functools import lru_cache, partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

_MAX_VALUES = 20_000
_SCALARS = {type(None), bool, int, float, complex, str, bytes, range, Fraction}
_CONTAINERS = {tuple, list, set, frozenset}
_PURE_NAMES = {
    builtins: "abs all any bool dict divmod enumerate filter float frozenset int isinstance iter "
    "len list map max min next pow range reversed round set slice sorted str sum super tuple zip "
    "AssertionError Exception IndexError KeyError ValueError ZeroDivisionError",
    collections: "Counter defaultdict deque",
    itertools: "accumulate chain count cycle groupby islice pairwise product repeat takewhile",
    math: " ".join(name for name in vars(math) if not name.startswith("_")),
    statistics: "fmean mean median",
    np: "argmax argmin array asarray clip dot max mean min ones sum where zeros",
}
_PURE = {id(Fraction)} | {
    id(getattr(module, name)) for module, names in _PURE_NAMES.items() for name in names.split()
}
# Attributes that lead from a value to the interpreter's frames, classes or addresses.
_ESCAPES = ("__", "gi_", "cr_", "ag_", "tb_", "ctypes", "mro")
_BOOKKEEPING = ("__dict__", "__weakref__", "__annotat", "__dataclass_")
_UNSET = object()


class _Unknown(Exception):
    """The code can reach something whose behaviour is not known."""


def snapshot(value: object, *, bases: Container[type] = ()) -> list[Any] | None:
    """What a function, object or class can reach, or None if that is not all known.

    Args:
        bases: Classes that are known to keep nothing, and so may be inherited from.

    Example:
        >>> import random
        >>> snapshot(lambda own, other: other[-1] if other else "C") is None
        False
        >>> snapshot(lambda own, other: random.choice("CD")) is None
        True
    """
    walk = _Walk(bases)
    try:
        walk.visit(value)
    except (_Unknown, RecursionError):
        return None
    return walk.found


class _Walk:
    def __init__(self, bases: Container[type]) -> None:
        self.found: list[Any] = []
        self._bases = bases
        # Holding on to a value keeps its id from being used again.
        self._seen: dict[int, tuple[int, Any]] = {}

    def visit(self, value: Any) -> None:
        kind = type(value)
        if len(self.found) > _MAX_VALUES:
            raise _Unknown
        if kind in _SCALARS or id(value) in _PURE or _is_constant(value):
            self.found.append((kind, value))
        elif id(value) in self._seen:
            self.found.append(self._seen[id(value)][0])
        else:
            self._seen[id(value)] = len(self._seen), value
            parts = self._parts(value)
            self.found.append((kind, len(parts)))
            for part in parts:
                self.visit(part)

    def _parts(self, value: Any) -> list[Any]:
        kind = type(value)
        if kind in _CONTAINERS and len(value) <= _MAX_VALUES:
            return [*value]
        if kind is dict and len(value) <= _MAX_VALUES:
            return [*value, *value.values()]
        if kind is np.ndarray and value.dtype.kind in "biuf" and value.size <= _MAX_VALUES:
            return [value.shape, value.dtype.str, value.tobytes()]
        if kind is FunctionType:
            return self._reach(value)
        if kind is MethodType:
            return [value.__func__, value.__self__]
        if kind is partial:
            return [value.func, value.args, value.keywords, vars(value)]
        if kind is staticmethod or kind is classmethod:
            return [value.__func__]
        if kind is property:
            return [value.fget, value.fset, value.fdel]
        if issubclass(kind, type):
            return self._members(value)
        if not hasattr(kind, "__weakref__"):
            raise _Unknown
        # A class that is compiled or has slots has members that are not known.
        self.visit(kind)
        return [vars(value)]

    def _members(self, kind: type) -> list[Any]:
        inherited = [base for base in kind.__mro__[1:-1] if base in self._bases]
        if kind in self._bases or type(kind) not in (type, *map(type, inherited)):
            raise _Unknown
        return [
            {name: part for name, part in vars(own).items() if not name.startswith(_BOOKKEEPING)}
            for own in kind.__mro__[:-1]
            if own not in inherited
        ]

    def _reach(self, function: FunctionType) -> list[Any]:
        if (paths := _paths(function.__code__)) is None:
            raise _Unknown
        self.found.append(function.__code__)
        try:
            parts = [cell.cell_contents for cell in function.__closure__ or ()]
        except ValueError:  # A variable that has no value yet.
            raise _Unknown from None
        for name, *attributes in paths:
            value = function.__globals__.get(name, vars(builtins).get(name, _UNSET))
            while attributes and type(value) is ModuleType:
                value = vars(value).get(attributes.pop(0), _UNSET)
            parts.append(value)
        return [*parts, function.__defaults__, function.__kwdefaults__, vars(function)]


def _is_constant(value: Any) -> bool:
    """Whether it is one of NumPy's numbers or elementwise functions, or Axelrod's actions."""
    kind = value if type(value) is type(Enum) else type(value)
    if kind is np.ufunc:
        return getattr(np, value.__name__, None) is value
    return issubclass(kind, np.number) or (kind.__module__, kind.__name__) == _ACTION


_ACTION = "axelrod.action", "Action"


@lru_cache(maxsize=1_024)
def _paths(code: CodeType) -> list[list[str]] | None:
    """Each global that the code names, with the attributes that it then reads from it."""
    paths: list[list[str]] = []
    follows = False
    for step in dis.get_instructions(code):
        name, operation = step.argval, step.opname
        if type(name) is CodeType:
            if (inner := _paths(name)) is None:
                return None
            paths += inner
        if step.opcode not in dis.hasname:
            follows = False
        elif "IMPORT" in operation:
            return None
        elif "ATTR" not in operation and "METHOD" not in operation:
            paths.append([name])
            follows = True
        # A player that reads or sets a seed is about to make dice of its own.
        elif (name.startswith(_ESCAPES) and name != "__init__") or "seed" in name:
            return None
        elif follows := follows and operation.startswith("LOAD"):
            paths[-1].append(name)
    return paths
