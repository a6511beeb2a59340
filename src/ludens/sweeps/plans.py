"""What a sweep will run, read from its file: a command, its options, a grid and seeds."""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property, partial
from hashlib import sha256
from math import prod
from pathlib import Path
from typing import Any

from ludens.formats.documents import toml_document
from ludens.games.numbers import exact
from ludens.library.modules import source_files
from ludens.results.values import listed
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError, quoted, unknown_name
from ludens.runtime.files import named_files, names_a_file, read_bytes, read_text
from ludens.runtime.limits.runs import MAX_SWEEP_NESTING, MAX_SWEEP_RUNS
from ludens.runtime.names import column_name
from ludens.runtime.options import real_number, whole_number
from ludens.runtime.streams import settled_seed
from ludens.sweeps import commands
from ludens.sweeps.commands import as_table, understood
from ludens.sweeps.journal import FILE_SETTING, SEEDS_SETTING
from ludens.sweeps.measures import COLUMNS
from ludens.sweeps.placeholders import filled, is_mentioned, rewritten, texts_in
from ludens.verbs import args

_CODE = re.compile(r"(?:.+?\.py|[\w.]+):\w+")


@dataclass(frozen=True)
class Plan:
    """Runs are numbered along the grid, its last parameter fastest and then the seeds.

    Attributes:
        grid: Each parameter's values.
        passed: The parameters, and perhaps ``seed``, that are options of the command. A name such
            as ``counts.police`` is one entry of an option.
        seeds: Empty if nothing is left to chance.
        measures: Paths into each answer, or none for the command's usual ones.
        folder: Where relative paths start.
        spellings: The parameters' names as they were typed.
    """

    command: str
    options: Mapping[str, Any]
    grid: Mapping[str, Sequence[Any]]
    passed: Sequence[str]
    seeds: Sequence[int]
    measures: Sequence[str]
    folder: Path
    spellings: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def axes(self) -> Mapping[str, Sequence[Any]]:
        return {**self.grid, "seed": self.seeds} if self.seeds else self.grid

    @property
    def runs(self) -> int:
        return prod(map(len, self.axes.values()))

    def point(self, run: int) -> dict[str, Any]:
        chosen = {}
        for name, values in reversed(list(self.axes.items())):
            run, position = divmod(run, len(values))
            chosen[name] = values[position]
        return dict(reversed(chosen.items()))

    def place(self, run: int) -> str:
        """A run in words, such as ``noise 0.01, seed 3``."""
        return ", ".join(f"{name} {label(value)}" for name, value in self.point(run).items())

    def arguments(self, run: int) -> dict[str, Any]:
        """The keywords of a run's call, in which files have their full paths."""
        return _each_rewritten(self._typed(run), self._anchored)

    def _typed(self, run: int) -> dict[str, Any]:
        point = self.point(run)
        typed = _each_rewritten(self.options, partial(filled, point=point))
        arguments = {name: understood(self.command, name, own) for name, own in typed.items()}
        for name in self.passed:
            option, _, entry = name.partition(".")
            value = understood(self.command, name, point[name])
            arguments[option] = {**arguments.get(option, {}), entry: value} if entry else value
        return arguments

    def _anchored(self, text: str) -> str:
        pieces = [text] if _file_in(text, self.inputs.__contains__) else text.split(",")
        for position, piece in enumerate(pieces):
            if name := _file_in(piece, self.inputs.__contains__):
                before, _, after = piece.partition(name)
                pieces[position] = f"{before}{self.inputs[name]}{after}"
        return ",".join(pieces)

    def as_typed(self, text: str) -> str:
        """A text from an answer with its files named as typed, and so the same in any folder."""
        for name, path in self.inputs.items():
            text = text.replace(str(path), name)
        return text

    def _found(self, name: str) -> Path | None:
        paths = (folder / os.path.expanduser(name) for folder in (self.folder, Path.cwd()))
        return next(filter(names_a_file, paths), None) if "." in name else None

    @cached_property
    def inputs(self) -> Mapping[str, Path]:
        """The files that the runs read, by the names typed.

        They are found once, by the caller, since a cluster's workers have other current folders.
        """
        names = sorted({_file_in(piece, self._found) for piece in self._pieces()})
        return {name: path for name in names if (path := self._found(name))}

    def _pieces(self) -> set[str]:
        """Every text of every run, and its parts between commas. This tries every brace."""
        texts: set[str] = set()
        for run in range(self.runs):
            current_budget().check()
            try:
                texts.update(texts_in(list(self._typed(run).values())))
            except InputError as error:
                raise InputError(f"At {self.place(run) or 'the first run'}: {error}") from None
        return {piece for text in texts for piece in (text, *text.split(","))}

    @cached_property
    def code(self) -> Mapping[str, Path]:
        """The source files of the user's agents."""
        files: dict[str, Path] = {}
        # Many runs may name one module, with other parameters after the name.
        for text in {match[0] for own in self._pieces() if (match := _CODE.match(own.strip()))}:
            files |= source_files(text, self.folder)
        return files

    def settings(self) -> dict[str, str]:
        """Everything that decides the runs' answers, by a name that a message can use."""
        files = {**self.inputs, **self.code}
        found = {
            "the command": self.command,
            "the grid": list(self.grid.items()),
            SEEDS_SETTING: list(self.seeds),
            "the measures": self.measures,
            **{f"the option {name}": value for name, value in self.options.items()},
            **{
                f"{FILE_SETTING}{name!r}": sha256(read_bytes(path)).hexdigest()
                for name, path in sorted(files.items())
            },
        }
        return {name: json.dumps(value) for name, value in found.items()}


def _file_in(text: str, is_file: Callable[[str], object]) -> str:
    return next(filter(is_file, named_files(text.strip())), "")


def _each_rewritten(options: Mapping[str, Any], change: Any) -> dict[str, Any]:
    return {name: rewritten(value, change) for name, value in options.items()}


def label(value: Any) -> str:
    """A parameter's value as text."""
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        return ", ".join(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


_KEYS = ("command", "options", "grid", "seeds", "measures")
_RANGE = ("from", "to", "step")


def read_plan(source: Any) -> Plan:
    if isinstance(source, Mapping):
        return _plan(source, Path.cwd())
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"A sweep is a TOML file or a mapping, not {quoted(source)}.")
    path = Path(os.path.expanduser(source))
    document = toml_document(read_text(path), path)
    try:
        return _plan(document, path.absolute().parent)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _plan(document: Mapping[str, Any], folder: Path) -> Plan:
    fields = _table("The sweep", _plain(document))
    for key in fields:
        if key not in _KEYS:
            hint = "A command's options go under [options] or [grid]."
            raise InputError(f"{unknown_name('entry', key, _KEYS)} {hint}")
    if "command" not in fields:
        raise InputError('Name the command to run, as in command = "society".')
    command = commands.command_named(fields["command"])
    options = _table("[options]", fields.get("options", {}))
    grid = dict(_axes(_table("[grid]", fields.get("grid", {}))))
    known = commands.parameters(command)
    for name in (
        known.keys() & {name.partition(".")[0] for name in grid if "." in name} & {*options}
    ):
        options[name] = as_table(command, name, options[name])
    passed = _passed(command, known, options, grid)
    for name in passed:
        # As numbers, such values as 5% give the table a column of numbers and the picture an axis.
        values = [(own, understood(command, name, own)) for own in grid[name]]
        grid[name] = _values(
            name, [new if isinstance(new, int | float) else own for own, new in values]
        )
    given = {*options, *(name.partition(".")[0] for name in passed)}
    if missing := [name for name, own in known.items() if own.required and name not in given]:
        raise InputError(f"{command} needs {listed(missing)} under [options] or [grid].")
    seeds: Sequence[int] = ()
    if "seed" in known or is_mentioned("seed", options):
        seeds = _seeds(fields.get("seeds", 1))
        passed += ["seed"] * ("seed" in known)
    elif "seeds" in fields:
        raise InputError(f"{command} leaves nothing to chance, so it takes no seeds.")
    _check_runs(prod(map(len, grid.values())) * max(1, len(seeds)))
    measures = _measures(fields.get("measures"))
    spellings = {column_name(key): key for key in fields.get("grid", {}) if key.isidentifier()}
    return Plan(command, options, grid, passed, seeds, measures, folder, spellings)


def _plain(value: Any, depth: int = 0) -> Any:
    """The value in TOML's types, which can be stored and compared when the sweep resumes."""
    if depth > MAX_SWEEP_NESTING:
        raise InputError(f"Lists and tables are nested over the limit of {MAX_SWEEP_NESTING} deep.")
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(part, depth + 1) for key, part in value.items()}
    if isinstance(value, range):
        _check_runs(len(value[: MAX_SWEEP_RUNS + 1]))
    if isinstance(value, list | tuple | range):
        return [_plain(part, depth + 1) for part in value]
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if value is None or isinstance(value, str | int | float):
        return value
    raise InputError(f"{quoted(value)} is not text, a number, a list or a table.")


def _table(what: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"{what} must be a table of names and values.")
    table = {}
    for key, part in value.items():
        if column_name(key.removeprefix("--")) in table:
            raise InputError(f"{what} has {quoted(key)} twice.")
        table[column_name(key.removeprefix("--"))] = part
    return table


def _axes(grid: Mapping[str, Any]) -> Iterator[tuple[str, list[Any]]]:
    for name, values in grid.items():
        if not name.isidentifier():
            raise InputError(f"Name the parameter {quoted(name)} with letters, digits and _.")
        if name in COLUMNS:
            raise InputError(f"The table has a column {name}. Give that parameter another name.")
        if isinstance(values, dict) and not {*map(column_name, values)} & {*_RANGE}:
            for entry, own in values.items():
                yield f"{name}.{entry}", _values(f"{name}.{entry}", own)
        else:
            yield name, _values(name, values)


def _values(name: str, given: Any) -> list[Any]:
    values = _range(name, _table(name, given)) if isinstance(given, dict) else given
    if not isinstance(values, list) or not values:
        raise InputError(
            f"In [grid], give {name} a list such as [0, 0.5, 1] or a range such as "
            "{ from = 0, to = 1, step = 0.1 }. A single value goes under [options]."
        )
    seen = set()
    for value in values:
        if (key := value if isinstance(value, int | float) else label(value)) in seen:
            raise InputError(f"In [grid], {name} has {quoted(label(value))} twice.")
        seen.add(key)
    return values


def _range(name: str, given: Mapping[str, Any]) -> list[Any]:
    if not {"from", "to"} <= given.keys() <= {*_RANGE}:
        raise InputError(f"The range of {name} takes from, to and perhaps step, and nothing else.")
    ends = {key: commands.reading(name, args.PLAIN["float"].value, given[key]) for key in given}
    start, end, step = (
        exact(real_number(f"In the range of {name}, {key}", ends.get(key, 1))) for key in _RANGE
    )
    if not step or (end - start) / step < 0:
        raise InputError(f"The step of {name} does not lead from its start to its end.")
    _check_runs(count := (end - start) // step + 1)
    kind = int if start.denominator == step.denominator == 1 else float
    return [kind(start + position * step) for position in range(count)]


def _passed(
    command: str, known: Mapping[str, object], options: Mapping[str, Any], grid: Mapping[str, Any]
) -> list[str]:
    """Check the names of options and parameters, and return the parameters that are options."""
    for name in options:
        commands.check_option(command, name)
        if name in _KEYS and name not in known:
            raise InputError(f"Move {name} to the top of the file, above [options] and [grid].")
        if name not in known:
            raise unknown_name(f"option of {command}", name, known)
    passed = []
    for name in grid:
        option, _, entry = name.partition(".")
        if option == "seed" or option in known:
            commands.check_option(command, option)
        if entry and option in known:
            others = options.get(option, {})
            is_free = isinstance(others, dict) and entry not in others
        else:
            is_free = option not in options
        if option in known and is_free:
            passed.append(name)
        elif is_mentioned(name, options.get(option) if option in known else options):
            continue
        elif option in known:
            raise InputError(f"{name} is under both [options] and [grid]. Keep one.")
        elif option in _KEYS:
            raise InputError(f"Move {option} to the top of the file, above [options] and [grid].")
        else:
            raise InputError(
                f"{unknown_name(f'option of {command}', option, known)} A parameter of your own "
                f"must stand in an option, as {{{option}}}."
            )
    return passed


def _seeds(given: Any) -> Sequence[int]:
    if isinstance(given, list | dict):
        return [settled_seed(seed) for seed in _values("seeds", given)]
    count = whole_number("The number of seeds", given, 1)
    _check_runs(count)
    return range(1, count + 1)


def _measures(given: Any) -> list[str]:
    measures = [] if given is None else given if isinstance(given, list) else [given]
    if not all(isinstance(measure, str) and measure.strip() for measure in measures):
        raise InputError('Measures are names from the answer, as in measures = ["scores"].')
    return list(dict.fromkeys(measure.strip() for measure in measures))


def _check_runs(count: int) -> None:
    if count > MAX_SWEEP_RUNS:
        raise InputError(f"The sweep is over the limit of {MAX_SWEEP_RUNS:,} runs.")
