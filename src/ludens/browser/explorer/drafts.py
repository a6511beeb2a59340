"""The game that the explorer has open, in each of the forms in which it can be edited.

A request gives one of ``name``, ``text``, ``sketch`` and ``file``, with the sliders' ``values``.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from ludens.browser.explorer.gallery import CATALOGUE
from ludens.catalog.entries import GRID_PARAMETERS, Parameter, not_negative, positive
from ludens.formats.language import Letters, read_game_text, text_of
from ludens.formats.language.sketches import Node, Sketch, parameters_in, sketch_of, with_parameters
from ludens.formats.language.writing import outline_of
from ludens.games import NormalForm
from ludens.games.description import Description
from ludens.games.numbers import exact_probability
from ludens.games.trees import Tree
from ludens.games.typed import TypedGame
from ludens.games.written import written_form
from ludens.library import load
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.files import read_text

TEXT_FILE = "my-game.game"
# Larger games are solved all the same, but nobody would edit them by hand.
_MAX_DRAWN_NODES, _MAX_WRITTEN_NODES = 500, 3_000
_PLACE = re.compile(r"The game, line (\d+)(?:, column \d+)?: ")
_WANTED = re.compile(r"or solve with --free (\S+)\.")
_UNSET = re.compile(r"If it is a parameter, give it one after .* --free (\S+)\.")
_RANGES = {exact_probability: "probability", positive: "positive", not_negative: "positive"}


@dataclass
class Draft:
    """A game as text, which need not be readable yet."""

    typed: str
    values: dict[str, str]
    kind: str | None = None
    notice: str = field(default="", init=False)

    @cached_property
    def text(self) -> str:
        return with_parameters(self.typed, self.values)

    @cached_property
    def game(self) -> Any:
        return read_game_text(self.text, "The game", Letters())

    @property
    def source(self) -> str:
        """What stands for it in a command."""
        return TEXT_FILE

    def parameters(self) -> list[dict[str, str]]:
        groups = re.findall(r"(?m)^\s*(\S+) .* each (?:choose|draw)", self.typed)
        return [
            {"name": name, "default": value, "meaning": "", "range": "whole" * (name in groups)}
            for name, value in parameters_in(self.typed).items()
        ]

    def sketch(self) -> Sketch | None:
        """What the grid and the tree edit, if the game is small and can keep its parameters."""
        if not 0 < len(self.text.splitlines()) <= _MAX_DRAWN_NODES:
            return None
        if sketch := sketch_of(self.text):
            return sketch
        outline = _in_formulas(self.game, self.text, parameters_in(self.text))
        if not 0 < outline.count("\n") <= _MAX_DRAWN_NODES:
            return None
        self.notice = (
            "An edit to the table or the tree rewrites the text, with a line for each move."
        )
        return sketch_of(outline)

    def fault(self, error: InputError) -> dict[str, Any]:
        place = _PLACE.match(str(error))
        message = re.sub("^The game, line", "Line", str(error))
        # In the editor there is no file's name for a value to follow.
        message = _UNSET.sub(r"If it is a parameter, add a line such as \1 = 2.", message)
        return {"error": message, "line": place and int(place[1])}


class Sketched(Draft):
    """A game from the grid or the tree, whose errors are placed by moves and not by lines."""

    def __init__(self, drawn: Sketch, values: dict[str, str]) -> None:
        super().__init__(drawn.text(), values)
        self.drawn = drawn

    def fault(self, error: InputError) -> dict[str, Any]:
        fault = super().fault(error)
        node = (fault["line"] or 0) - 1 - self.typed.count("\n") + len(self.drawn.nodes)
        if not fault["line"] or node < 0:
            return fault
        place = f"After {', '.join(self.drawn.path_to(node))}: " if node else "At the start: "
        return fault | {"error": place + _PLACE.sub("", str(error)), "node": node}


class Loaded(Draft):
    """A game that `load` finds by the name in `typed`. Its text is written from it."""

    @cached_property
    def game(self) -> Any:
        return load(self.source, kind=self.kind)

    @property
    def source(self) -> str:
        return _with_values(self.typed, self.values)

    def letters(self) -> dict[str, str]:
        """The parameters that can stay as letters in the text, with their values."""
        return self.values

    @cached_property
    def text(self) -> str:
        if typed := text_of(self.game):
            return typed
        letters = self.letters()
        fixed = {own: value for own, value in self.values.items() if _letter(own) not in letters}
        source = _with_values(self.typed, fixed)
        return _in_formulas(self.game, source, letters, self.kind) or in_numbers(self.game)


class Named(Loaded):
    """A game of the catalogue."""

    def letters(self) -> dict[str, str]:
        entry = CATALOGUE[self.typed]
        if not hasattr(entry, "fixed"):
            return {}
        fixed = (*entry.fixed, *GRID_PARAMETERS)
        values = {own: self.values.get(own.name, own.default) for own in entry.parameters}
        return {own.keyword: text for own, text in values.items() if text and own.name not in fixed}

    def parameters(self) -> list[dict[str, str]]:
        return [
            {"name": p.name, "default": p.default or "", "meaning": p.meaning, "range": _range(p)}
            for p in CATALOGUE[self.typed].parameters
        ]


class Uploaded(Loaded):
    """A file, in which a letter without a value is given 1."""

    @cached_property
    def game(self) -> Any:
        while True:
            try:
                return load(self.source, kind=self.kind)
            except InputError as error:
                wanted = _WANTED.search(str(error))
                if not wanted or not (new := {*wanted[1].split(",")} - {*self.values}):
                    raise
                self.values |= dict.fromkeys(sorted(new), "1")
                self.notice = "The table has letters, which start at 1. Set them under Parameters."

    def parameters(self) -> list[dict[str, str]]:
        names = sorted(self.values)
        return [{"name": own, "default": "1", "meaning": "", "range": ""} for own in names]


def in_numbers(game: Any) -> str:
    """The outline of a finite game that is small enough to edit, and otherwise nothing."""
    is_table = isinstance(game, NormalForm)
    size = game.numerators[0].size if is_table else len(game) if isinstance(game, Tree) else 0
    if size <= _MAX_WRITTEN_NODES:
        with suppress(InputError):
            if isinstance(game, NormalForm | Tree | TypedGame):
                return "\n".join(outline_of(game)) + "\n"
    return ""


def _in_formulas(game: Any, source: str, letters: dict[str, str], kind: str | None = None) -> str:
    """The game's outline with these parameters as letters, or nothing if they cannot stay."""
    if not (numbers := in_numbers(game)) or not letters:
        return numbers
    with suppress(InputError, ValueError, StopIteration):  # The two may differ in shape.
        written = load(source, kind=kind, free=[*letters]).written
        if isinstance(written, Description):
            if not written.is_finite:
                return ""
            written = written_form(written)
        sketch = sketch_of(numbers)
        assert sketch
        sketch.put_formulas(written, letters)
        if in_numbers(Draft(text := sketch.text(), {}).game) == numbers:
            return text
    return ""


def _letter(name: str) -> str:
    return name.replace("-", "_")


def _with_values(name: str, values: Mapping[str, str]) -> str:
    return f"{name}:{','.join(map('='.join, values.items()))}" if values else name


def _range(parameter: Parameter) -> str:
    is_whole = parameter.read.__qualname__.startswith("whole.")
    return "whole" if is_whole else _RANGES.get(parameter.read, "")


def draft_of(game: Mapping[str, Any]) -> Draft:
    """What a request describes."""
    values, kind = game.get("values", {}), game.get("kind")
    if not isinstance(values, dict) or not _are_lines([*values.values(), kind or ""]):
        raise InputError("The game's values and its kind are sent as text.")
    match game:
        case {"sketch": sketch}:
            return Sketched(_sketch(sketch), values)
        case {"text": str(text)}:
            return Draft(re.sub("\r\n?", "\n", text), values)
        case {"name": str(name)}:
            if name not in CATALOGUE:
                raise InputError(f"The catalogue has no game {quoted(name)}.")
            return Named(name, values)
        case {"file": str(name)} if name in {own.name for own in Path().iterdir()}:
            if name.lower().endswith(".game"):
                return Draft(read_text(Path(name)), values)
            return Uploaded(name, values, kind or None)
    raise InputError("Send a game's name, its text, a sketch of it or a file.")


def _are_lines(texts: Any) -> bool:
    """Whether this is a list of texts without line breaks."""
    return isinstance(texts, list) and all(
        isinstance(own, str) and "".join(own.splitlines()) == own for own in texts
    )


def _sketch(sent: Any) -> Sketch:
    malformed = InputError("The sketch of the game is malformed.")
    try:
        sketch = Sketch(**{**sent, "nodes": [Node(**own) for own in sent["nodes"]]})
    except (TypeError, KeyError):
        raise malformed from None
    if not (_are_lines([sketch.form]) and _are_lines(sketch.head)):
        raise malformed
    if not isinstance(sketch.players, list) or len(sketch.nodes) > _MAX_WRITTEN_NODES:
        raise malformed
    labels, deepest = [sketch.title, *sketch.players], 0
    for node in sketch.nodes:
        labels += [node.action, node.label]
        movers = (None, *range(-1, len(sketch.players)))
        is_placed = type(node.depth) is int and 0 <= node.depth <= deepest
        if not is_placed or node.mover not in movers or isinstance(node.mover, float):
            raise malformed
        if not (_are_lines(node.payoffs) and _are_lines([node.chance, node.comment])):
            raise malformed
        if any("#" in own for own in (node.chance, *node.payoffs)):
            raise InputError("A payoff or a probability cannot have # in it.")
        deepest = node.depth + 1
    if not all(isinstance(own, str) for own in labels):
        raise malformed
    return sketch
