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
from inspect import getattr_static, ismemberdescriptor
from itertools import islice
from numbers import Number
from types import CellType, CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

_MAX_VALUES, _MAX_ITEMS = 20_000, 1_000
LIBRARIES = (*map(sysconfig.get_path, ("stdlib", "purelib", "platlib")), "<frozen")
MUTABLE = (list, dict, set, deque, np.ndarray)
# Stands for a parameter, which may be any of the data.
_ANY = "*"
_RESETTING = {"clear", "fill", "update"}
_RECORDING = {"add", "append", "appendleft", "extend"}
_CHANGING = {*_RESETTING, *_RECORDING, "insert", "pop", "popleft", "remove", "setdefault"}
_ITEM_STORES = ("STORE_SUBSCR", "STORE_SLICE", "DELETE_SUBSCR")
_FIXED_KEYS = ("LOAD_CONST", "LOAD_SMALL_INT", "LOAD_COMMON_CONSTANT", "BUILD_SLICE")


class OwnCode:
    """The code that a function, or some methods of an object, can reach.

    Attributes:
        texts: The strings in that code and in its data.
        read: The names that it reads, other than to add to a log or a counter.
        reset: Those of them that it assigns anew or empties. These belong to one match, whereas
            what only builds on itself, such as a cache or an estimate, is meant to outlast it.
        assigned: The attributes that it sets in any way.
        changes_containers: Whether it does so anywhere.
    """

    def __init__(self, root: Any, methods: Iterable[str] = ()) -> None:
        self.texts: set[str] = set()
        self.read: set[str] = {_ANY}
        self.reset: set[str] = set()
        self.assigned: set[str] = set()
        self.changes_containers = False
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
        self.read |= self.texts  # For `getattr`.
        self.reset &= self.read - {""}

    def attributes(self, value: Any) -> dict[str, Any]:
        """An object's own, with its slots and the containers of its class that the code names."""
        shared = {
            name: vars(base)[name] for base in type(value).__mro__[::-1] for name in vars(base)
        }
        found = {
            name: own
            for name, own in shared.items()
            if name in self._names and isinstance(own, MUTABLE)
        }
        found |= {name: getattr(value, name) for name in _filled_slots(value)}
        return found | getattr(value, "__dict__", {})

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
        elif self._is_holder(kind):
            data = getattr(value, "__dict__", {})
            if any(_is_installed(base) for base in kind.__mro__ if not self._is_own(base)):
                self.read.update(data)  # Inherited methods may read any of them.
            return kind, *data.values(), *map(partial(getattr, value), _filled_slots(value))
        elif callable(value):
            return [getattr_static(value, "__wrapped__", None)]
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
        steps = [s for s in dis.get_instructions(code) if s.opname not in ("SWAP", "EXTENDED_ARG")]
        # What the statement has loaded so far: the names of data, and everything as it is written.
        loaded, written = [""], [""]
        for before, step, after in zip(steps, steps[1:], steps[2:], strict=False):
            operation = step.opname
            name = step.argval[-1] if "FAST_" in operation and "," in step.argrepr else step.argval
            if step.is_jump_target:
                loaded, written = [""], [""]
            is_method = operation in ("LOAD_ATTR", "LOAD_METHOD") and name in _CHANGING
            self.changes_containers |= is_method or operation in _ITEM_STORES
            if operation in _ITEM_STORES:
                is_named_key = before.opname in ("LOAD_GLOBAL", "LOAD_DEREF") and any(loaded[:-1])
                is_named_key &= loaded[-1] not in ("", _ANY)
                changed = loaded[-2 if is_named_key else -1]
                builds = written[-1] in written[:-1] and changed in loaded[: -1 - is_named_key]
                if (is_named_key or before.opname in _FIXED_KEYS) and not builds:
                    self.reset.add(changed)
            elif is_method and name in _RESETTING and (loaded[-1] != _ANY or name == "clear"):
                self.reset.add(loaded[-1])
            elif operation in ("STORE_ATTR", "STORE_GLOBAL", "STORE_DEREF"):
                is_attribute = operation == "STORE_ATTR"
                self.assigned.update([name] * is_attribute)
                builds = (f"{written[-1]}.{name}" if is_attribute else name) in written
                builds |= before.opname == "BINARY_OP" and before.argrepr.endswith("=")
                if not builds and (operation != "STORE_DEREF" or name in lasting):
                    self.reset.add(name)
            if "STORE" in operation or "JUMP" in operation or operation == "POP_TOP":
                loaded, written = [""], [""]
            if operation in _FIXED_KEYS:
                written.append(step.argrepr or repr(name))
            elif "LOAD" in operation and isinstance(name, str):
                is_named = step.opcode in dis.hasname or name in lasting
                loaded.append(name if is_named else _ANY * (name in parameters))
                written.append(f"{written[-1]}.{name}" if operation == "LOAD_ATTR" else name)
                # An augmented assignment copies the object before it loads the attribute.
                is_counted = before.opname == "COPY" and operation == "LOAD_ATTR"
                is_logged = after.opcode in dis.hasname and after.argval in _RECORDING
                self.read.update([name] * (is_named and not is_counted and not is_logged))

    def copied(self, root: Any, *, is_whole: bool = False) -> Any:
        """A copy that has its own of all that is `reset`, or of all that is `read` if it
        `is_whole`. It shares the rest with the original, except for global variables.
        """
        made: dict[int, Any] = {}
        private = self.read if is_whole else self.reset
        # Without a name, any container that is read may be the one that is reset.
        has_any = is_whole or _ANY in self.reset
        containers = self.read if has_any else self.reset

        def of(value: Any, is_state: bool = has_any) -> Any:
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
                return container(value) if is_state else value
            # The end of a copy could close what the original still uses.
            if self._is_holder(kind) and not (isinstance(value, type) or hasattr(kind, "__del__")):
                return holder(value)
            return value

        def named(values: dict[str, Any]) -> dict[str, Any]:
            return {name: of(own, name in containers) for name, own in values.items()}

        def holder(value: Any) -> Any:
            twin = made[id(value)] = copy.copy(value)
            if twin is not value:
                for name, own in named(self.attributes(value)).items():
                    object.__setattr__(twin, name, own)
                if not is_whole:
                    _share(twin, value, self.assigned - private)
            return twin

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
            names = dict(zip(code.co_freevars, cells, strict=True))
            # A shared cell lets the copy add to the original's counter.
            own_cells = {
                name: made.setdefault(id(cell), CellType())
                for name, cell in names.items()
                if name in private or not _holds_number(cell)
            }
            closure = tuple((names | own_cells).values())
            twin = made[id(value)] = FunctionType(code, space, closure=closure)
            for name, own in own_cells.items():
                with suppress(ValueError):
                    own.cell_contents = of(names[name].cell_contents, name in containers)
            used = {name for own in _codes(code) for name in own.co_names} & space.keys()
            space.update(named({name: value.__globals__[name] for name in used}))
            twin.__defaults__ = of(value.__defaults__)
            twin.__kwdefaults__ = named(value.__kwdefaults__ or {})
            vars(twin).update(named(vars(value)))
            return twin

        return of(root)


def _share(twin: Any, original: Any, names: set[str]) -> None:
    """Have the twin read and write these attributes on the original, even from another thread."""
    kind: Any = type(twin)
    if not (names := {own for own in names if getattr_static(original, own, kind) is not kind}):
        return

    def read(self: Any, name: str) -> Any:
        is_shared = name in names or name == "__class__"
        return getattr(original, name) if is_shared else kind.__getattribute__(self, name)

    def write(self: Any, name: str, value: Any) -> None:
        kind.__setattr__(original if name in names else self, name, value)

    members = {"__slots__": (), "__getattribute__": read, "__setattr__": write}
    with suppress(TypeError):  # Not every class allows it.
        object.__setattr__(twin, "__class__", type(kind.__name__, (kind,), members))


def _holds_number(cell: CellType) -> bool:
    with suppress(ValueError):
        return isinstance(cell.cell_contents, Number)
    return False


def _filled_slots(value: Any) -> Iterator[str]:
    members = (item for base in type(value).__mro__ for item in vars(base).items())
    slots = (name for name, own in members if ismemberdescriptor(own) and name[:2] != "__")
    return (name for name in slots if hasattr(value, name))


def _is_installed(kind: type) -> bool:
    return _package(kind) not in ("ludens", *sys.stdlib_module_names)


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
