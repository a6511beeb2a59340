"""What every renderer needs to know about text."""

import re

from ludens.results import Table

# Controls, overrides of the writing direction, and code points that no document may hold.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_LINE_BREAKS = re.compile(r"[\t\n\r\u2028\u2029]+")
COMMAND = re.compile(r"`(ludens [^`]*)`")
_NUMBER = re.compile(r"≈?-?[0-9][0-9.,/e+-]*%?")


def printable(text: str) -> str:
    """Text on one line, with the characters that would act instead of showing spelled out."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], _LINE_BREAKS.sub(" ", text))


def numeric_columns(table: Table) -> list[bool]:
    """For each column, whether it holds only numbers, which are set flush right."""
    return [
        column >= table.label_columns
        and all(
            isinstance(cell := row[column], str)
            and (not cell or table.foot or _NUMBER.fullmatch(cell))
            for row in table.rows
        )
        for column in range(len(table.columns))
    ]
