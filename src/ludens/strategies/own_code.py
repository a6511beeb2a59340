"""What a user's code says and what it keeps, read from its byte code without running it.

A trial would cost calls, and miss what happens only late in a match. Installed libraries are not
read, and their objects, such as clients, models and random generators, are never copied.
"""

import copy
import dis
import sys
import sysconfig
from collections import deque
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from types import CellType, CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

_MAX_VALUES, _MAX_ITEMS = 20_000, 1_000
LIBRARIES = (*map(sysconfig.get_path, ("stdlib", "purelib", "platlib")), "<frozen")
MUTABLE = (list, dict, set, deque, np.ndarray)
# Stands for a parameter, which may be any of the data.
_ANY = "*"
_RESETTING = {"clear", "fill", "update"}
_CHANGING = {*_RESETTING, "add", "append", "appendleft", "extend", "insert", "pop", "setdefault"}


class OwnCode:
    """The code that a function, or some methods of an object, can reach.

    Attributes:
        texts: The strings in that code and in its data.
        reset: The names that it assigns anew or empties. These belong to one match, whereas what
            only grows, such as a log or a cache, is meant to outlast it.
        sets_attributes, changes_containers: Whether it does so anywhere.
    """

    def __init__(self, root: Any, methods: Iterable[str] = ()) -> None:
        self.texts: set[str] = set()
        self.reset: set[str] = set()
        self.sets_attributes = self.changes_containers = False
        self._package, self._names = _package(root), {"__call__", *methods}
        seen: dict[int, Any] = {}
        queue, spaces = deque([root]), list[Any]()
        while queue and len(seen) < _MAX_VALUES:
            if id(value := queue.popleft()) not in seen:
                seen[id(value)] = value
                if issubclass(type(value), type | ModuleType):
                    spaces += map(vars, filter(self._is_own, getattr(value, "__mro__", [value])))
                else:
                    queue += self._parts(value)
            if not queue:
                named = (space[name] for space in spaces for name in self._names & space.keys())
                queue += (member for member in named if id(member) not in seen)

    def _is_own(self, value: Any) -> bool:
        if (package := _package(value)) in ("ludens", "builtins"):
            return False
        file = getattr(sys.modules.get(package), "__file__", None) or ""
        is_standard = package in sys.stdlib_module_names
        return not is_standard and (package == self._package or not file.startswith(LIBRARIES))

    def _is_holder(self, kind: type) -> bool:
        return kind is SimpleNamespace or self._is_own(kind)

    def _parts(self, value: Any) -> Iterable[Any]:
        if issubclass(kind := type(value), str):
            self.texts.add(str.__str__(value))
        elif issubclass(kind, dict):
            return [part for item in islice(value.items(), _MAX_ITEMS) for part in item]
        elif issubclass(kind, tuple | list | set | frozenset):
            return list(islice(value, _MAX_ITEMS))
        elif kind is MethodType:
            return value.__func__, value.__self__
        elif kind is partial:
            return value.func, value.args, value.keywords
        elif kind in (staticmethod, classmethod, property):
            return [value.fget if kind is property else value.__func__]
        elif kind is FunctionType and self._is_own(value):
            return self._read(value)
        elif kind is FunctionType:
            return [vars(value).get("__wrapped__")]
        elif self._is_holder(kind):
            return kind, *getattr(value, "__dict__", {}).values()
        return ()

    def _read(self, function: FunctionType) -> Iterator[Any]:
        yield function.__defaults__, function.__kwdefaults__, vars(function)
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # A variable that has no value yet.
                yield cell.cell_contents
        for code in _codes(function.__code__):
            self._names.update(code.co_names)
            self._note_changes(code, function.__code__.co_freevars)
            yield from code.co_consts
            yield from map(function.__globals__.get, code.co_names)

    def _note_changes(self, code: CodeType, lasting: Container[str]) -> None:
        """Of the code's variables, only the `lasting` ones outlive a call."""
        parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        loaded, is_in_place, is_keyed = "", False, False
        for step in dis.get_instructions(code):
            operation, name = step.opname, step.argval
            if operation in ("SWAP", "EXTENDED_ARG"):
                continue
            is_named = step.opcode in dis.hasname
            is_item = operation in ("STORE_SUBSCR", "STORE_SLICE", "DELETE_SUBSCR")
            self.sets_attributes |= operation == "STORE_ATTR"
            self.changes_containers |= is_item or (is_named and name in _CHANGING)
            if (is_item and not is_in_place) or (is_named and name in _RESETTING):
                is_reset = loaded != _ANY or is_keyed or name == "clear"
                self.reset.update([loaded] if loaded and is_reset else ())
            elif is_named or "FAST" in operation or "DEREF" in operation:
                name = name[-1] if isinstance(name, tuple) else name
                loaded = name if is_named or name in lasting else _ANY * (name in parameters)
                is_stored = operation in ("STORE_ATTR", "STORE_GLOBAL", "STORE_DEREF")
                self.reset.update(
                    [name] if loaded == name and is_stored and not is_in_place else ()
                )
            is_keyed = operation == "LOAD_CONST"
            is_in_place = operation == "BINARY_OP" and step.argrepr.endswith("=")

    def copied(self, root: Any, *, is_whole: bool = False) -> Any:
        """A copy that has its own of all that is `reset`, or of all its data if it `is_whole`."""
        made: dict[int, Any] = {}
        is_whole |= _ANY in self.reset

        def of(value: Any, is_state: bool = False) -> Any:
            if id(value) in made:
                return made[id(value)]
            if (kind := type(value)) is tuple:
                return tuple(of(part, is_state) for part in value)
            if kind is MethodType:
                return MethodType(of(value.__func__), of(value.__self__))
            if kind is partial:
                return partial(of(value.func), *of(value.args), **named(value.keywords))
            if kind is FunctionType:
                return function(value) if self._is_own(value) else value
            if issubclass(kind, MUTABLE):
                return container(value) if is_state or is_whole else value
            # The end of a copy could close what the original still uses.
            if self._is_holder(kind) and not (isinstance(value, type) or hasattr(kind, "__del__")):
                twin = made[id(value)] = copy.copy(value)
                if twin is not value and hasattr(twin, "__dict__"):
                    vars(twin).update(named(vars(value)))
                return twin
            return value

        def named(values: dict[str, Any]) -> dict[str, Any]:
            return {name: of(own, name in self.reset) for name, own in values.items()}

        def container(value: Any) -> Any:
            twin = made[id(value)] = copy.copy(value)
            if isinstance(value, dict | list):
                for key in value if isinstance(value, dict) else range(len(value)):
                    twin[key] = of(value[key], True)
            return twin

        def function(value: FunctionType) -> FunctionType:
            code, cells = value.__code__, value.__closure__ or ()
            if id(value.__globals__) not in made:
                made[id(value.__globals__)] = dict(value.__globals__)
            space = made[id(value.__globals__)]
            closure = tuple(made.setdefault(id(cell), CellType()) for cell in cells)
            twin = made[id(value)] = FunctionType(code, space, closure=closure)
            for name, cell, own in zip(code.co_freevars, cells, closure, strict=True):
                with suppress(ValueError):
                    own.cell_contents = of(cell.cell_contents, name in self.reset)
            used = {name for own in _codes(code) for name in own.co_names} & space.keys()
            space.update({name: of(value.__globals__[name], name in self.reset) for name in used})
            twin.__defaults__ = of(value.__defaults__)
            twin.__kwdefaults__ = named(value.__kwdefaults__ or {})
            vars(twin).update(named(vars(value)))
            return twin

        return of(root)


def _package(value: Any) -> str:
    while type(value) is partial:
        value = value.func
    if type(value) is FunctionType:  # A decorator may have given it another function's module.
        name = value.__globals__.get("__name__")
    else:
        name = getattr(value, "__name__" if isinstance(value, ModuleType) else "__module__", None)
    return str(name).partition(".")[0]


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)
