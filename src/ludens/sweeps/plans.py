"""What a sweep will run: a command, its options, a grid and seeds."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from hashlib import sha256
from math import prod
from pathlib import Path
from typing import Any

from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError
from ludens.runtime.files import named_files, read_bytes
from ludens.sweeps.commands import understood
from ludens.sweeps.journal import FILE_SETTING
from ludens.sweeps.placeholders import filled, rewritten, texts_in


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
    """

    command: str
    options: Mapping[str, Any]
    grid: Mapping[str, Sequence[Any]]
    passed: Sequence[str]
    seeds: Sequence[int]
    measures: Sequence[str]
    folder: Path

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
        return next(filter(os.path.isfile, paths), None) if "." in name else None

    @cached_property
    def inputs(self) -> Mapping[str, Path]:
        """The files that the runs read, by the names typed. Finding them tries every brace.

        They are found once, by the caller, since a cluster's workers have other current folders.
        """
        texts: set[str] = set()
        for run in range(self.runs):
            current_budget().check()
            try:
                texts.update(texts_in(list(self._typed(run).values())))
            except InputError as error:
                raise InputError(f"At {self.place(run) or 'the first run'}: {error}") from None
        pieces = {piece for text in texts for piece in (text, *text.split(","))}
        names = sorted({_file_in(piece, self._found) for piece in pieces})
        return {name: path for name in names if (path := self._found(name))}

    def settings(self) -> dict[str, str]:
        """Everything that decides the runs' answers, by a name that a message can use."""
        found = {
            "the command": self.command,
            "the grid": list(self.grid.items()),
            "the seeds": list(self.seeds),
            "the measures": self.measures,
            **{f"the option {name}": value for name, value in self.options.items()},
            **{
                f"{FILE_SETTING}{name!r}": sha256(read_bytes(path)).hexdigest()
                for name, path in self.inputs.items()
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
