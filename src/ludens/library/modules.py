"""A user's own Python object, named as ``module:name`` or ``file.py:name``."""

import ast
import os
import re
import runpy
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, reduce
from importlib import import_module, invalidate_caches
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar

from ludens.runtime.errors import InputError, quoted, unknown_name
from ludens.runtime.files import is_confined, names_a_file, read_bytes, read_text
from ludens.runtime.names import choose, typed_parameters
from ludens.strategies.calls.agent import OutsideAgent
from ludens.strategies.own_code import LIBRARIES
from ludens.strategies.strategy import Named
from ludens.verbs import spellings

_DOTTED = r"[^\W\d]\w*(?:\.\w+)*"
REFERENCE = re.compile(rf"(?s)(?P<module>.+?\.py|{_DOTTED}):(?P<name>{_DOTTED})(?::(?P<rest>.*))?")


def _truth(text: str) -> bool:
    return choose("answer", text, ("true", "false", "yes", "no")) in ("true", "yes")


# The options of an `OutsideAgent`, and how each is typed.
_OPTIONS: dict[str, Any] = {
    "name": str,
    "deterministic": _truth,
    "text": _truth,
    "rules": lambda file: read_text(Path(os.path.expanduser(file))).strip(),
    "history": spellings.whole,
    "fallback": str,
    "concurrency": spellings.whole,
    "retries": spellings.whole,
    "backoff": spellings.real,
}


def imported(reference: re.Match[str]) -> tuple[Any, str]:
    """The object and its name. Options after a second colon make it an `OutsideAgent`."""
    if is_confined():
        raise InputError("In the browser a strategy cannot be code. Use the command line for that.")
    module, name, rest = reference.groups()
    names, (first, *attributes) = _names_in(module), name.split(".")
    if first not in names:
        known = [own for own, value in names.items() if own[0] != "_" and _may_play(value)]
        raise InputError(f"In {quoted(module)}: {unknown_name('name', first, known)}")
    try:
        found = reduce(getattr, attributes, names[first])
    except AttributeError as error:
        raise InputError(f"In {quoted(module)}: {error}.") from None
    if isinstance(found, ModuleType):
        raise InputError(f"{quoted(reference[0])} is a module, and not a strategy.")
    if options := _options(reference[0], rest or ""):
        if isinstance(found, OutsideAgent):
            found = replace(found, **options)
        else:
            is_class = isinstance(found, type) and issubclass(found, Named)
            options.setdefault("name", name)
            found = OutsideAgent(found() if is_class else found, **options)
    is_named = isinstance(found, OutsideAgent) and found.name != "lambda"
    return found, found.name if is_named else name


def _may_play(value: Any) -> bool:
    return callable(value) or isinstance(value, OutsideAgent | Named)


def _options(text: str, rest: str) -> dict[str, Any]:
    options = {}
    for typed, value in typed_parameters(text, rest).items():
        name = choose("option of an outside agent", typed, _OPTIONS)
        try:
            options[name] = _OPTIONS[name](value)
        except InputError as error:
            raise InputError(f"The option {name}: {str(error).rstrip('.')}.") from None
    return options


def _names_in(module: str) -> dict[str, Any]:
    path = Path(os.path.expanduser(module)).absolute()
    is_file = module.endswith(".py")
    if is_file and not path.is_file():
        raise InputError(f"There is no file {quoted(module)}.")
    # As when Python itself runs a file or a module, its neighbours can be imported.
    top = module.partition(".")[0]
    is_here = is_file or Path(f"{top}.py").is_file() or Path(top).is_dir()
    if is_here and (folder := str(path.parent)) not in sys.path:
        sys.path.insert(0, folder)
        invalidate_caches()
    try:
        return _run(path, path.stat().st_mtime_ns) if is_file else vars(import_module(module))
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and error.name in (top, module):
            raise InputError(
                f"{quoted(module)} is neither a strategy nor a Python module that is installed or "
                "in this folder."
            ) from None
        cause = f"{type(error).__name__}: {error}".rstrip(".")
        raise InputError(f"Importing {quoted(module)} raised {cause}.") from error


def source_files(text: str, folder: Path) -> dict[str, Path]:
    """The user's Python files behind a text such as ``module:name``, with all that they import.

    Nothing is run. A ``file.py`` is sought in the folder, and then in the current one.
    """
    if not (reference := REFERENCE.match(text)):
        return {}
    module, own = reference["module"], (p for p in sys.path if not p.startswith(LIBRARIES))
    roots = [Path.cwd(), *map(Path, own)]
    if module.endswith(".py"):
        paths = (place / os.path.expanduser(module) for place in (folder, Path.cwd()))
        waiting = [(module, path) for path in paths if names_a_file(path)][:1]
        roots = [*(path.parent for _, path in waiting), *roots]
    else:
        waiting = _files_of(module, roots)
    found: dict[Path, str] = {}
    while waiting:
        name, path = waiting.pop()
        if path not in found:
            found[path] = name
            for dotted, level in _imports(path):
                places = path.absolute().parents[level - 1 : level] if level else roots
                within = Path(name).parents[level - 1 : level] if level else ()
                waiting += [(Path(*within, n).as_posix(), p) for n, p in _files_of(dotted, places)]
    return {name: path for path, name in found.items()}


class SourceVersions:
    """The texts that some source files have at the start of work that will import them.

    Python imports a module once, so later work in the same process may not run what its file holds.
    """

    # For each file: the `__spec__` of its module, which a reload replaces, and the text that ran.
    _ran: ClassVar[dict[str, tuple[Any, bytes]]] = {}

    def __init__(self, paths: Iterable[Path]) -> None:
        self._texts = {os.path.abspath(path): read_bytes(path) for path in paths}

    def _imported(self) -> Iterator[tuple[str, Any]]:
        for module in [own for own in [*sys.modules.values()] if type(own) is ModuleType]:
            if (file := vars(module).get("__file__")) in self._texts:
                yield file, module.__spec__

    def refuse_stale(self) -> None:
        for file, spec in self._imported():
            known, text = self._ran.get(file, (None, b""))
            if spec and known is spec and text != self._texts[file]:
                raise InputError(
                    f"{Path(file).name} has changed since Python imported it. Reload it and the "
                    "modules that import it with importlib.reload, or start Python again."
                )

    def note_run(self) -> None:
        self._ran.update({file: (spec, self._texts[file]) for file, spec in self._imported()})


def _files_of(module: str, roots: Sequence[Path]) -> list[tuple[str, Path]]:
    """Those of a module and of the packages that hold it, under the first root that has any."""
    steps = module.split(".")
    stems = ["/".join(steps[: depth + 1]) for depth in range(len(steps))]
    names = [stem + ending for stem in stems for ending in (".py", "/__init__.py")]
    for root in roots if steps[0] != "ludens" else ():
        if files := [(name, root / name) for name in names if names_a_file(root / name)]:
            return files
    return []


def _imports(path: Path) -> Iterator[tuple[str, int]]:
    """Each name that may be a module, and the number of dots before it."""
    with suppress(SyntaxError, ValueError):  # Running the file will say what is wrong.
        for node in ast.walk(ast.parse(read_bytes(path))):
            if isinstance(node, ast.Import):
                yield from ((alias.name, 0) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                package = f"{node.module}." if node.module else ""
                yield from ((package + alias.name, node.level) for alias in node.names)


@cache
def _run(path: Path, version: int) -> dict[str, Any]:
    """Once, since a file may load a large model."""
    return runpy.run_path(str(path))
