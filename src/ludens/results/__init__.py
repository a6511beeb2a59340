"""How answers describe themselves, once, for the terminal, the page, the notebook and JSON."""

from ludens.results.base import Detailed, Displayable, Result, Step
from ludens.results.blocks import (
    Block,
    Cell,
    Equations,
    Figure,
    Marked,
    Math,
    Preformatted,
    Section,
    SideBySide,
    Table,
    Text,
)
from ludens.results.solution import Solution

__all__ = [
    "Block",
    "Cell",
    "Detailed",
    "Displayable",
    "Equations",
    "Figure",
    "Marked",
    "Math",
    "Preformatted",
    "Result",
    "Section",
    "SideBySide",
    "Solution",
    "Step",
    "Table",
    "Text",
]
