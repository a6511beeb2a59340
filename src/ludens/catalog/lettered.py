"""Entries whose parameters can be left as letters.

A builder returns text in the game language, or works out its payoffs by arithmetic, which serves
numbers and formulas alike. The second way spares the small games the start-up of the parser.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain
from typing import Any

import numpy as np

from ludens.catalog.entries import GRID_PARAMETERS, Entry, Parameter, positive
from ludens.formats.language import Letters, read_game_text
from ludens.games import NormalForm
from ludens.games.formulas import ONE, ZERO, Formula, make, name, number
from ludens.games.formulas.parser import NAME
from ludens.games.formulas.tabulation import Column
from ludens.games.labels import amount_label
from ludens.games.letters import GameWithLetters
from ludens.games.numbers import exact, exact_probability
from ludens.games.trees import Tree
from ludens.games.trees.builder import Assembler, Fork
from ludens.games.written import FormulaTable, FormulaTree
from ludens.results.values import listed
from ludens.runtime.errors import InputError, quoted
from ludens.runtime.limits.language import MAX_LETTERED_CELLS

Amount = Fraction | Formula


@dataclass(frozen=True)
class LetteredEntry(Entry[Any]):
    """Its builder gets a `Formula` for each parameter that is free.

    Attributes:
        order: Comparisons of parameters that define the game, such as ``T > R ≥ P``. Numbers that
            break them are refused, and letters are assumed to meet them.
        fixed: The parameters that need numbers, since they set the size or the labels.
    """

    order: str = ""
    fixed: Sequence[str] = ()

    def build(self, given: Mapping[str, str], free: Sequence[str] = ()) -> Any:
        with self.blamed():
            letters = self._letters(free, given)
            values = self.values(given) | {own.keyword: name(x) for own, x in letters.items()}
            ordered = self._ordered(values)
            game = self.builder(**values)
            if isinstance(game, str):
                unknown = Letters(free=[*letters.values()])
                game = read_game_text(_with_parameters(game, values), "The game", unknown)
        if not letters:
            return game
        if not isinstance(game, GameWithLetters):
            game = GameWithLetters(game, tuple(letters.values()))
        # A payoff that is usually zero or less, or that only its order defines, has either sign.
        signed = [
            letter
            for own, letter in letters.items()
            if own.read is exact
            and (own.symbol in self.order.split() or exact(own.default or 1) <= 0)
        ]
        ranges = chain(*(_range(own, name(letter)) for own, letter in letters.items()))
        return replace(game, assumed=(*ordered, *ranges), signed=tuple(signed))

    def _letters(self, free: Sequence[str], given: Mapping[str, str]) -> dict[Parameter, str]:
        """Each free parameter's letter, spelled as it was typed and so as in an assumption."""
        letters: dict[Parameter, str] = {}
        for typed in free:
            own = self.parameter(typed)
            if own.name in (fixed := (*self.fixed, *GRID_PARAMETERS)):
                others = [each.name for each in self.parameters if each.name not in fixed]
                advice = f" You can leave {listed(others, 'or')} free." if others else ""
                raise InputError(f"The game needs a number for {own.name}.{advice}")
            if own in map(self.parameter, given):
                raise InputError(f"{quoted(typed)} is given a value, so it cannot be free.")
            if own in letters:
                raise InputError(f"The parameter {own.name} is given twice.")
            letters[own] = typed if re.fullmatch(NAME, typed) else own.keyword
        return letters

    def _ordered(self, values: Mapping[str, Any]) -> list[Formula]:
        """The comparisons of `order` that depend on a letter."""
        words = self.order.replace("≥", ">=").split()
        known = {
            word: values[own.keyword]
            for own in self.parameters
            for word in (own.symbol, own.name)
            if word in words
        }
        links = [
            make(relation, number(known[left]), number(known[right]))
            for left, relation, right in zip(words[::2], words[1::2], words[2::2], strict=False)
        ]
        if ZERO in links:
            texts = ", ".join(map(_text, known.values()))
            raise InputError(f"The game needs {self.order}, but {', '.join(known)} are {texts}.")
        return [own for own in links if own is not ONE]


def _range(parameter: Parameter, letter: Formula) -> list[Formula]:
    above = [make(">", letter, ZERO)] * (parameter.read in (positive, exact_probability))
    return above + [make("<", letter, ONE)] * (parameter.read is exact_probability)


def _text(value: Amount) -> str:
    return str(value) if isinstance(value, Formula) else amount_label(Fraction(value))


def _with_parameters(text: str, values: Mapping[str, Any]) -> str:
    """A whole file, with a line for each parameter under the title."""
    title, _, body = text.strip().partition("\n")
    used = {*re.findall(NAME, body)}
    lines = [f"{own} = {_text(value)}" for own, value in values.items() if own in used]
    return "\n".join([title, *lines, body])


def _column(payoffs: Any) -> Column:
    return Column([*map(number, payoffs.flat)], np.arange(payoffs.size).reshape(payoffs.shape))


def table(
    title: str, payoffs: Any, actions: Sequence[str], players: Sequence[str] | None = None
) -> NormalForm | FormulaTable:
    """A table for two players with the same actions."""
    cells = np.array(payoffs, dtype=object)
    if any(isinstance(own, Formula) for own in cells.flat):
        return FormulaTable(_column(cells), [actions] * 2, players, title)
    return NormalForm(cells, [actions] * 2, players, title)


def tree(title: str, root: Fork, players: Sequence[str], *amounts: Amount) -> Tree | FormulaTree:
    """The tree whose payoffs and probabilities were worked out from these amounts."""
    if not any(isinstance(own, Formula) for own in amounts):
        return Tree(root, players, title=title)
    MAX_LETTERED_CELLS.require(root.size)
    assembler, waiting, leaves, chances = Assembler(players), list[Any]([root]), [], []
    while waiting:
        if not isinstance(node := waiting.pop(), Fork):
            assembler.leaf(None)
            leaves.append(node)
            continue
        actions = node.actions
        if node.chances:
            assembler.chance(actions, (Fraction(1, len(actions)),) * len(actions))
            chances.append([*map(number, node.chances)])
        else:
            assembler.decision(players.index(node.player), actions, node.information)
        waiting += reversed(node.following)
    return FormulaTree(
        assembler.arrays(), _column(np.array(leaves, dtype=np.object_).T), chances, title
    )
