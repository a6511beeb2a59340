"""How answers describe themselves, once, for the terminal, the page, the notebook and JSON."""

from ludens.results.base import Detailed, Displayable, Result
from ludens.results.blocks import Block, Cell, Figure, Marked, Preformatted, Section, Table, Text
from ludens.results.solution import Solution

__all__ = [
    "Block",
    "Cell",
    "Detailed",
    "Displayable",
    "Figure",
    "Marked",
    "Preformatted",
    "Result",
    "Section",
    "Solution",
    "Table",
    "Text",
]
