"""An outline as plain data that an editor can change, with its formulas as they were typed."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ludens.formats.language.files import DRAWN, body_lines
from ludens.formats.language.outlines import OutlineReader, chance_start, outline_nodes
from ludens.formats.language.settings import Preamble, lines_of, quoted_label
from ludens.games.formulas.labels import unquoted
from ludens.games.formulas.parser import Span
from ludens.games.numbers import exact
from ludens.games.trees import CHANCE
from ludens.games.written import FormulaTable, FormulaTree
from ludens.runtime.errors import InputError

_SOURCE = "The game"
_HEADER = re.compile(r"(?i)\s*(?:(?:title|players|version|form)\s*:|# Written by ludens)")


@dataclass
class Node:
    """One line of an outline.

    Attributes:
        action: The move that leads here, and `chance` its probability if chance makes it.
        mover: A player's position, `CHANCE`, or None where the game ends.
        label: That of the information set.
        payoffs: Where somebody moves, those that are paid on the way, if any.
    """

    depth: int
    action: str = ""
    chance: str = ""
    mover: int | None = None
    label: str = ""
    payoffs: list[str] = field(default_factory=list)
    comment: str = ""


@dataclass
class Sketch:
    """The `nodes` are in depth-first order, and `head` has the definitions and comments."""

    title: str
    players: list[str]
    form: str
    head: list[str]
    nodes: list[Node]

    def text(self) -> str:
        """The outline, whose last lines are the nodes. A letter without a value is given 1."""
        lines = [f"title: {quoted_label(self.title)}"] * bool(self.title)
        lines += [f"players: {', '.join(map(quoted_label, self.players))}"]
        lines += [f"form: {self.form}"] * bool(self.form)
        lines += [*self.head, *(f"{name} = 1" for name in self._undefined())]
        return "".join(f"{line}\n" for line in [*lines, *map(self._line, self.nodes)])

    def path_to(self, position: int) -> list[str]:
        """The moves that lead to a node."""
        path: list[str] = []
        for node in self.nodes[1 : position + 1]:
            path[node.depth - 1 :] = [node.action]
        return path

    def put_formulas(self, written: FormulaTable | FormulaTree, values: Mapping[str, str]) -> None:
        """In place of numbers, which are those of the same game at these values."""
        self.head += [f"{name} = {value}" for name, value in values.items()]
        leaves = [node for node in self.nodes if node.mover is None]
        positions = written.payoffs.positions.reshape(len(self.players), -1).T
        for leaf, paid in zip(leaves, positions, strict=True):
            leaf.payoffs = [str(written.payoffs.values[own]) for own in paid]
        draws, waiting = iter(getattr(written, "chances", ())), dict[int, Iterator[Any]]()
        for node in self.nodes:
            if node.chance:
                node.chance = str(next(waiting[node.depth]))
            if node.mover == CHANCE:
                waiting[node.depth + 1] = iter(next(draws))

    def _undefined(self) -> list[str]:
        preamble = _preamble("\n".join(self.head))
        formulas = (Span(own) for node in self.nodes for own in (node.chance, *node.payoffs))
        used = Preamble().parameters(formulas)
        return sorted(used - {*preamble.typed, *preamble.scope.functions})

    def _line(self, node: Node) -> str:
        after = ", ".join(node.payoffs)
        if node.mover is not None:
            mover = "chance" if node.mover == CHANCE else quoted_label(self.players[node.mover])
            label = f" [{quoted_label(node.label)}]" * bool(node.label)
            after = mover + label + f" (adds {after})" * bool(after) + ":"
        action = quoted_label(node.action) + f" [{node.chance}]" * bool(node.chance)
        line = f"{'    ' * node.depth}{action}: {after}" if node.depth else after
        return line + f"  # {node.comment}" * bool(node.comment)


def sketch_of(text: str) -> Sketch | None:
    """That of an outline which can be read. Lines of moves and printed trees have none."""
    if DRAWN.search(text):
        return None
    lines, is_outline = body_lines(text, _SOURCE, preamble := Preamble())
    if not is_outline:
        return None
    reader, rest = OutlineReader(preamble), dict(enumerate(text.splitlines(), 1))
    for indent, line in lines:
        rest[line.line] = rest[line.line][len(indent) + len(line.text) :]
    nodes, waiting = [], [(0, False)]
    for own in outline_nodes(lines):
        (depth, is_drawn), action, chance = waiting.pop(), own.action, ""
        if is_drawn:
            start = chance_start(action)
            action, chance = action[: start - 1], action[start:-1].text
        node, paid = Node(depth, unquoted(action.text), chance), own.after
        if own.branches:
            reader._mover(own)
            node.mover, label, added = reader.movers[own.after.text]
            node.label, paid = label or "", own.after[added] if added.stop > 0 else Span("")
            waiting += [(depth + 1, node.mover == CHANCE)] * len(own.branches)
        node.payoffs = [each.text for each in paid.listed()] if paid.text else []
        node.comment = rest.pop(own.after.line).strip().removeprefix("#").strip()
        nodes.append(node)
    head = [line.strip() for line in rest.values() if line.strip() and not _HEADER.match(line)]
    form = preamble.form.text.lower() if preamble.form else ""
    return Sketch(preamble.title, reader.players, form, head, nodes)


def _preamble(text: str) -> Preamble:
    """As much of it as can be read, since the reader of the whole game reports any slip."""
    preamble = Preamble()
    with suppress(InputError):
        if any(line.text.endswith(":") for line in lines_of(text, _SOURCE)):
            body_lines(text, _SOURCE, preamble)
        else:
            for line in lines_of(text, _SOURCE):
                preamble.takes(line)
    return preamble


def parameters_in(text: str) -> dict[str, str]:
    """The names that a game's text defines as plain numbers, with those numbers."""
    found = {}
    for name, span in _preamble(text).typed.items():
        with suppress(InputError):
            exact(span.text.removesuffix("%"))
            found[name] = span.text
    return found


def with_parameters(text: str, values: Mapping[str, str]) -> str:
    """The text with these values typed in, for those of them that are its parameters."""
    known = parameters_in(text)
    given = {name: value for name, value in values.items() if name in known}
    for name, value in given.items():
        with Span(value, f"The value of {name}").blamed():
            exact(value.removesuffix("%"))
    return _preamble(text).with_values(text, given)
