"""Formulas of the game language: building, reading, writing and evaluating them."""

from ludens.games.formulas.formula import (
    ONE,
    UNDEFINED,
    UNMADE,
    ZERO,
    Formula,
    label,
    make,
    name,
    number,
    rounded,
    substituted,
)

__all__ = [
    "ONE",
    "UNDEFINED",
    "UNMADE",
    "ZERO",
    "Formula",
    "label",
    "make",
    "name",
    "number",
    "rounded",
    "substituted",
]
