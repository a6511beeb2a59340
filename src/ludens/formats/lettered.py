"""Tables whose cells hold formulas, such as ``(w - g, v - w - h)``.

A cell is payoffs only if it uses a letter that was given a value or left free. Such cells are
marked before the table's layout is looked for, and from then on count as numbers do.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludens.formats.cells import Lettered, is_escaped, is_letter_pair, letters_in, payoffs_in
from ludens.formats.grid import Grid, Row
from ludens.formats.language.settings import Letters, Preamble
from ludens.games.formulas import Formula
from ludens.games.formulas.parser import Span
from ludens.games.formulas.tabulation import Column
from ludens.games.letters import game_written
from ludens.games.validation import distinct_labels
from ludens.games.written import FormulaTable

_PROSE = re.compile(r"[^\W\d]{3}\s+\w|\w\s+[^\W\d]{3}|:")
_TYPESET = re.compile(r"\\(?:cdot|times)\b|\\([a-zA-Z]+)|[α-ωΑ-Ω]|[$€£¥]")


class Formulas:
    """Reads the payoffs of one table, and makes its game."""

    def __init__(self, letters: Letters, source: str) -> None:
        self.letters, self.source, self.preamble = letters, source, Preamble()
        self.given = {*letters.values, *letters.free}
        self.spelled: dict[str, str] = {}

    def marked(self, grids: Sequence[Grid]) -> list[Grid]:
        """Among pairs, a lone formula is a label."""
        cells = {cell for grid in grids for row in grid.rows for cell in row.cells}
        found = {cell: parts for cell in cells if (parts := self._parts(cell))}
        has_pairs = any(len(found.get(cell) or payoffs_in(cell)) > 1 for cell in cells)
        marks = {cell: Lettered.of(cell, own) for cell, own in found.items() if own[has_pairs:]}
        likely = [*filter(is_letter_pair, cells)]
        self.settle([*likely, *(text for cell in marks.values() for text in cell.payoffs)])
        return [
            replace(grid, rows=[Row(r.line, [marks.get(c, c) for c in r.cells]) for r in grid.rows])
            for grid in grids
        ]

    def _parts(self, cell: str) -> list[str]:
        text = self.plain(cell.partition(" #")[0])
        names = {*letters_in(text)}
        is_prose = _PROSE.search(text) and any(len(own) > 2 for own in names - self.given)
        if not names & self.given or is_prose or is_escaped(cell) or payoffs_in(cell):
            return []
        # A star at the end marks a best reply.
        return [own.text.rstrip("*") for own in Span(text.rstrip("*")).listed()]

    def plain(self, text: str) -> str:
        """Without what LaTeX adds. A Greek letter may be given by its name."""

        def word(found: re.Match[str]) -> str:
            if found[0] in self.given:
                return f" {found[0]} "
            if found[0].isalpha():
                name = unicodedata.name(found[0], "").split()[-1:] or [found[0]]
                own = name[0].title() if found[0].isupper() else name[0].lower()
                return f" {own.replace('amda', 'ambda')} "
            return found[1] or ("*" if found[0][0] == "\\" else "")

        return re.sub(r" (?=_)", "", _TYPESET.sub(word, text)).strip()

    def settle(self, texts: Sequence[str]) -> None:
        written = self.preamble.parameters(map(Span, texts))
        self.spelled = self.letters.settle(self.preamble.scope, written, self.source)

    def read(self, texts: Sequence[str], place: Callable[[int], str]) -> tuple[NDArray[Any], int]:
        """As `read_numbers`, with formulas for numerators."""
        known: dict[str, Formula] = {}
        for position, text in enumerate(texts):
            if text not in known:
                known[text] = self.preamble.scope.amount(Span(text, place(position)))
        self.preamble.check_used(self.spelled, self.source)
        return np.array([known[text] for text in texts], object), 1

    def game(self, payoffs: NDArray[Any], _: int, *, actions: Sequence[Any], **labels: Any) -> Any:
        """As `game_over`, or a `GameWithLetters` if some are free."""
        values: dict[Formula, int] = {}
        positions = np.array([values.setdefault(own, len(values)) for own in payoffs.flat], np.intp)
        named = [distinct_labels(own, len(own), "the actions") for own in actions]
        table = FormulaTable(Column([*values], positions.reshape(payoffs.shape)), named, **labels)
        return game_written(table, tuple(self.spelled[own] for own in self.letters.free))
