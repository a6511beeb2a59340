"""Fitting a table to a width in characters: text wraps, and further columns continue below."""

from collections.abc import Callable, Iterator, Sequence

from rich.cells import cell_len

_GAP = 3  # A space of padding on each side of a blank border.
_NARROWEST_TEXT = 16
# Longer than any number as it is written for reading, so only labels are ever folded.
WIDEST_UNBROKEN = 32


def least_width(column: Sequence[str], width: Callable[[str], int] = cell_len) -> int:
    natural = max(map(width, column))
    longest = max((width(word) for text in column for word in text.split()), default=1)
    return max(min(longest, WIDEST_UNBROKEN), min(natural, _NARROWEST_TEXT))


def span(widths: Sequence[int]) -> int:
    return sum(widths) + _GAP * (len(widths) - 1)


def parts(least: Sequence[int], labels: int, room: int) -> Iterator[list[int]]:
    """Groups of columns that fit. Each repeats the labels and has at least one other column."""
    part = list(range(labels))
    for index in range(labels, len(least)):
        if len(part) > labels and span([least[i] for i in (*part, index)]) > room:
            yield part
            part = list(range(labels))
        part.append(index)
    yield part


def fitted_widths(least: Sequence[int], natural: Sequence[int], room: int) -> list[int]:
    """The widths that fit when only the widest columns wrap, or else the least ones."""
    for cap in range(room, 0, -1):
        widths = [max(low, min(full, cap)) for low, full in zip(least, natural, strict=True)]
        if span(widths) <= room:
            return widths
    return list(least)
