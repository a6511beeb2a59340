"""Reading an outline: a tree by indentation, with an action and what follows it on each line."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from ludens.formats.language.settings import CHANCE_NAMES, Letters, Preamble
from ludens.games.formulas import ZERO, Formula, rounded
from ludens.games.formulas.labels import unquoted
from ludens.games.formulas.parser import Span, suggestion
from ludens.games.formulas.tabulation import Column
from ludens.games.trees.builder import Assembler
from ludens.games.trees.menus import CHANCE, distribution
from ludens.games.written import FormulaTree
from ludens.results.values import abridged, counted
from ludens.runtime.budget import current_budget
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.games import MAX_PLAYERS
from ludens.runtime.limits.language import MAX_NESTING, MAX_WRITTEN_NODES

_LABEL = r'"[^"]*+"'
_ACTION = re.compile(rf"(?:{_LABEL}|\[[^][]*+\]|[^:])*+(?=:)|.*?(?=-+>|=>|→)")
_MOVER = re.compile(
    rf"((?:{_LABEL}|(?!\((?:adds|pays) )[^][{{}}:])++)\s*+"
    rf"(?:[\[{{]((?:{_LABEL}|[^][{{}}])*+)[\]}}])?\s*+(?:\(adds (.*)\))?\s*+:?"
)
_CHANCE = re.compile(rf"((?:{_LABEL}|[^[])*+)\[(.*)\]|((?:{_LABEL}|[^(])*+)\((.*)\)")
_BULLET = re.compile(r"[-*•]\s")

# Payoffs as positions among the outline's distinct formulas.
_Paid = tuple[int, ...]


@dataclass(slots=True)
class _Node:
    """`after` is the payoffs, or the mover if there are `branches`."""

    action: Span
    after: Span
    indent: str
    branches: list["_Node"] = field(default_factory=list)
    branch_indent: str = ""


def read_outline(
    lines: Sequence[tuple[str, Span]], preamble: Preamble, letters: Letters
) -> tuple[FormulaTree, dict[str, str]]:
    """The tree in lines that each have their indentation, and the spelling of each letter."""
    MAX_WRITTEN_NODES.require(len(lines))
    nodes, source = outline_nodes(lines), lines[0][1].source
    spans = (span for node in nodes for span in _formulas(node))
    spelled = letters.settle(preamble.scope, preamble.parameters(spans) if letters else (), source)
    preamble.scope.read_definitions()
    tree = OutlineReader(preamble).tree(nodes)
    preamble.check_used(spelled, source)
    return tree, spelled


def _formulas(node: _Node) -> list[Span]:
    """The pieces of a line, and of its branches, in which a parameter may stand."""
    if not node.branches:
        return [node.after]
    chances = [own.action[k:] for own in node.branches if (k := chance_start(own.action)) > 0]
    return [*chances, Span(node.after.text.partition("(adds ")[2])]


def chance_start(action: Span) -> int:
    found = _CHANCE.fullmatch(action.text) if action.text.endswith(("]", ")")) else None
    return found.start(found.lastindex or 0) if found else -1


def outline_nodes(lines: Sequence[tuple[str, Span]]) -> list[_Node]:
    """The nodes from top to bottom, which is depth first."""
    (indent, line), *rest = lines
    nodes = [_Node(line[:0], line, indent)]
    path, has_bullets = nodes.copy(), all(_BULLET.match(line.text) for _, line in rest)
    for indent, line in rest:
        line = line[1:] if has_bullets else line
        while path and not (indent != path[-1].indent and indent.startswith(path[-1].indent)):
            path.pop()
        if not path:
            raise line.error(
                f"{quoted(line.text)} is not indented under line {nodes[0].after.line}, where the "
                "tree starts"
            )
        parent = path[-1]
        if parent.branches and indent != parent.branch_indent:
            raise line.error(
                f"the indentation differs from that of line {parent.branches[0].action.line}. "
                "Indent a mover's actions alike, with either spaces or tabs"
            )
        if not parent.after.text:
            # The mover may have a line of its own, below the action.
            parent.after, parent.indent = line, indent
            continue
        found = _ACTION.match(line.text)
        end = found.end() if found else len(line.text)
        start = end + 1 if line.text[end : end + 1] in ":→" else line.text.index(">", end) + 1
        nodes.append(node := _Node(line[:end], line[start:], indent))
        parent.branches.append(node)
        parent.branch_indent = indent
        path.append(node)
    return nodes


class OutlineReader:
    def __init__(self, preamble: Preamble) -> None:
        self.preamble, self.scope = preamble, preamble.scope
        self.players = [unquoted(own.text) for own in preamble.players]
        self.movers: dict[str, tuple[int, str | None, slice]] = {}
        self.formulas: dict[Formula, int] = {ZERO: 0}
        self.values = [ZERO]
        self.known: dict[str, _Paid] = {}
        self.amounts: dict[str, Formula] = {}
        self.chances: dict[object, Sequence[Formula]] = {}

    def tree(self, nodes: Sequence[_Node]) -> FormulaTree:
        for node in nodes:
            if node.branches:
                self._mover(node)
        if not self.players:
            raise nodes[0].after.error(
                "no player moves. Indent the mover's actions below, or name the players above"
            )
        assembler, budget = Assembler(self.players), current_budget()
        nothing = (0,) * len(self.players)
        by_node, by_leaf, waiting = list[_Paid](), list[_Paid](), [nothing]
        for node in nodes:
            if len(by_node) % 4096 == 4095:
                budget.check()
            paid, earned = nothing, waiting.pop()
            if node.branches:
                owner, label, added = self.movers[node.after.text]
                self._fork(assembler, node, owner, label)
                paid = self._payoffs(node.after[added]) if added.stop > 0 else nothing
                waiting += [self._sum(earned, paid, node)] * len(node.branches)
            else:
                assembler.leaf(None)
                by_leaf.append(self._sum(earned, paid := self._ending(node), node))
            by_node.append(paid)
        arrays = assembler.arrays()
        _forget_numbers(arrays["labels"], arrays["owners"])
        adds = any(own.stop > 0 for *_, own in self.movers.values())
        return FormulaTree(
            arrays,
            Column(self.values, np.array(by_leaf, np.intp).T),
            list(self.chances.values()),
            self.preamble.title,
            by_node=Column(self.values, np.array(by_node, np.intp).T) if adds else None,
        )

    def _mover(self, node: _Node) -> None:
        span = node.after
        if span.text in self.movers:
            return
        if not (found := _MOVER.fullmatch(span.text)) or span.listed()[1:]:
            raise span.error(
                f"lines are indented under {quoted(span.text)}, so it should name who moves next, "
                "as in 'Raise: Bob:' or 'Raise: Bob [Raised]:'. A label with a colon needs quotes"
            )
        label = unquoted(found[2].strip()) if found[2] else None
        self.movers[span.text] = self._owner(span[: found.end(1)]), label, slice(*found.span(3))

    def _owner(self, span: Span) -> int:
        name = unquoted(span.text)
        if span.text.lower() in CHANCE_NAMES:
            return CHANCE
        alike = [
            own for own in self.players if own.casefold().split() == span.text.casefold().split()
        ]
        if name not in self.players and alike:
            name = alike[0]
        if name not in self.players:
            if self.preamble.players:
                near = suggestion(name, self.players)
                raise span.error(f"{quoted(name)} is not among the players.{near}")
            self.players.append(name)
            with span.blamed():
                MAX_PLAYERS.require(len(self.players))
        return self.players.index(name)

    def _fork(self, assembler: Assembler, node: _Node, owner: int, label: str | None) -> None:
        spans = [own.action for own in node.branches]
        if owner == CHANCE:
            spans, chances = zip(*map(self._draw, spans), strict=True)  # type: ignore[assignment]
        actions, seen = tuple(unquoted(span.text) for span in spans), set()
        for span in spans:
            # Quotes allow what other formats do: labels that are empty or repeated.
            if not span.text.startswith('"') and (not span.text or span.text in seen):
                raise span.error(
                    f"{quoted(span.text)} is here twice. Give each action its own name"
                    if span.text
                    else "name the action"
                )
            if owner != CHANCE and span.text.endswith("]"):
                raise span.error(
                    "only chance's branches have probabilities, and the label of an information "
                    "set follows the player, as in 'Raise: Bob [Raised]:'"
                )
            seen.add(span.text)
        try:
            if owner != CHANCE:
                assembler.decision(owner, actions, label)
                return
            key = (label, actions, chances) if label else len(assembler)
            self.chances[key] = chances
            if not any(own.names for own in chances):
                distribution(map(rounded, chances))
            even = (Fraction(1, len(actions)),) * len(actions)
            assembler.chance(actions, even, label=label or "", information=key)
        except InputError as error:
            raise node.after.error(error) from None

    def _draw(self, action: Span) -> tuple[Span, Formula]:
        if (start := chance_start(action)) < 0:
            raise action.error("give the probability in square brackets, as in High [1/2]")
        return action[: start - 1], self._amount(action[start:-1])

    def _amount(self, span: Span) -> Formula:
        if span.text not in self.amounts:
            self.amounts[span.text] = self.scope.amount(span)
        return self.amounts[span.text]

    def _ending(self, node: _Node) -> _Paid:
        span = node.after
        if not span.text:
            raise node.action.error(
                f"{quoted(node.action.text)} needs a colon, and then payoffs or who moves next"
            )
        if span.text.endswith(":") or span.text in self.players:
            raise span.error(f"the actions of {quoted(span.text.rstrip(':'))} go below, indented")
        return self._payoffs(span)

    def _payoffs(self, span: Span) -> _Paid:
        if (paid := self.known.get(span.text)) is None:
            parts = span.listed()
            if len(parts) != len(self.players):
                advice = "Give one for each player, with commas between"
                if len(parts) > len(self.players) and not self.preamble.players:
                    advice = "If somebody never moves, name everyone above, as in players: Ann, Bob"
                raise span.error(
                    f"found {counted(len(parts), 'payoff')} for "
                    f"{abridged(list(map(quoted, self.players)), 6)}. {advice}"
                )
            paid = self.known[span.text] = tuple(self._position(self._amount(own)) for own in parts)
        return paid

    def _position(self, formula: Formula) -> int:
        if formula not in self.formulas:
            self.formulas[formula] = len(self.values)
            self.values.append(formula)
        return self.formulas[formula]

    def _sum(self, earned: _Paid, paid: _Paid, node: _Node) -> _Paid:
        if not any(earned) or not any(paid):
            return earned if any(earned) else paid
        with node.after.blamed():
            totals = [self.values[a] + self.values[b] for a, b in zip(earned, paid, strict=True)]
            MAX_NESTING.require(max(own.depth for own in totals))
        return tuple(map(self._position, totals))


def _forget_numbers(labels: list[str], owners: Sequence[int]) -> None:
    """A set that is written as ``#3``, and is its owner's third, is one without a label."""
    counts = dict.fromkeys(owners, 0)
    for position, owner in enumerate(owners):
        counts[owner] += 1
        if labels[position] == f"#{counts[owner]}":
            labels[position] = ""
